"""Genotype tables that give each marker two columns, or two rows: one to an allele."""

import re
from itertools import product

import numpy as np

from gpexplore.io.genotypes.call_codes import MISSING
from gpexplore.io.genotypes.grid import CallGrid
from gpexplore.runtime.errors import UserError

_ENDINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(.+?)([\s_.:-]*(?:allele[\s_.-]?)?|[\s_.:-]+[ah])1\n\1(?:\2)2",
        r"(.+?)([\s_.:-]*(?:allele[\s_.-]?)?)a\n\1\2b",
        r"(.+)\n(?:\1(?:[_.][12])?)?",  # repeated, left blank, or made unique by R or pandas
    )
]


def paired_names(names: list[str]) -> list[str] | None:
    """The markers, if the names come in twos throughout."""
    if len(names) < 4 or len(names) % 2:
        return None
    for ending in _ENDINGS:
        stems = []
        for first, second in zip(names[::2], names[1::2], strict=True):
            if not (match := ending.fullmatch(f"{first}\n{second}")):
                break
            stems.append(match[1])
        else:
            return stems
    return None


def join_alleles(grid: CallGrid, markers: list[str]) -> bool:
    """Make one call of each two cells, unless they are whole calls after all."""
    rows, codes = grid.rows, grid.codes
    pairs = list(zip(rows[::2], rows[1::2], strict=True)) if grid.by_marker else [(r[::2], r[1::2]) for r in rows]
    if any(row.dtype != np.int8 for row in rows):
        return False
    used = set().union(*(np.unique(row).tolist() for row in rows)) - {MISSING}
    if grid.letters:
        alleles = {code: call[0] for call, code in codes.spelled.items() if len(call) == 1 and call[0] in "ACGTBDI+"}
        if not used <= set(alleles):
            return False
    elif max(used, default=0) <= 1:
        raise UserError(
            f"{grid.file.path.name} names each marker twice and holds only 0 and 1, which may be its two alleles or "
            "whether each is present. Give one call of 0, 1 or 2 to a marker, or write the alleles as letters."
        )
    # As an allele, 0 is missing, and it seldom comes alone.
    elif sum(np.count_nonzero((a <= 0) != (b <= 0)) for a, b in pairs) > 0.05 * len(pairs) * len(pairs[0][0]):
        return False
    else:
        alleles = {code: str(code) for code in used if code > 0}
    joined = np.full((128, 128), MISSING, np.int8)
    for (first, a), (second, b) in product(alleles.items(), repeat=2):
        joined[first, second] = codes.letters(a, b)
    grid.rows, grid.letters = [joined[a.clip(0), b.clip(0)] for a, b in pairs], True
    if grid.by_marker:
        grid.labels, grid.lines = markers, grid.lines[::2]
    else:
        grid.across = markers
    return True
