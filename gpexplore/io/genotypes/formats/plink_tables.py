"""PLINK's tables of allele counts: .raw with a row to an individual, and .traw with a row to a marker."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from gpexplore.io.families import Pair
from gpexplore.io.genotypes.call_codes import CallCodes
from gpexplore.io.genotypes.genotype_file import GenotypeFile, ids_with_families
from gpexplore.io.genotypes.grid import grid_below
from gpexplore.io.genotypes.plink import marker_map
from gpexplore.io.genotypes.registry import BY_CELLS, FORMATS, Candidate, Format
from gpexplore.io.maps.positions import build_map

RAW = ["fid", "iid", "pat", "mat", "sex", "phenotype"]
TRAW = ["chr", "snp", "cm", "pos", "counted", "alt"]
# The marker, its counted allele and perhaps the other: rs12_A(/G).
_HEADING = re.compile(r"(.+)_([^_(]+)(?:\(/(.*)\))?")


def _raw_header(file: Candidate) -> int | None:
    return file.find_row(lambda words: words[:6] == RAW)


def _traw_header(file: Candidate) -> int | None:
    return file.find_row(lambda words: words[:6] == TRAW)


@FORMATS.register("raw", Format(label="PLINK .raw", order=BY_CELLS, recognises=lambda f: _raw_header(f) is not None))
def read_raw(file: Candidate) -> GenotypeFile:
    codes = CallCodes(file.options)
    grid, leading = grid_below(file, _raw_header(file) or 0, slice(6, None), codes, False, lambda row: row.cells[1])
    pairs = tuple(zip(leading[0], leading[1], strict=True))
    parts = [match.groups("") if (match := _HEADING.fullmatch(name)) else (name, "", "") for name in grid.across]
    names, alleles, others = zip(*parts, strict=True)
    genotypes = grid.genotypes(build_map(names, None, None, None, alleles, others), are_copies=True)
    if "HET" in alleles:
        file.notes.append(f"Skipped the dominance (_HET) columns of {file.path.name}, which follow from the others.")
        genotypes = genotypes.take(np.array([not name.endswith("_HET") for name in grid.across]))
    return GenotypeFile(ids_with_families(file.path, pairs, file.notes), genotypes, families=pairs)


@FORMATS.register("traw", Format(label="PLINK .traw", order=BY_CELLS, recognises=lambda f: _traw_header(f) is not None))
def read_traw(file: Candidate) -> GenotypeFile:
    codes = CallCodes(file.options)
    grid, leading = grid_below(file, _traw_header(file) or 0, slice(6, None), codes, True, lambda row: row.cells[1])
    pairs = _split_headings(grid.across, file.known)
    genotypes = grid.genotypes(marker_map(file.path, leading), are_copies=True)
    return GenotypeFile(ids_with_families(file.path, pairs, file.notes), genotypes, families=pairs)


def _split_headings(headings: Sequence[str], known: Collection[str]) -> tuple[Pair, ...]:
    """A heading is FID_IID, and either may hold underscores of its own. The phenotypes' ids show where to cut."""
    if any(name in known for name in headings) or not all("_" in name for name in headings):
        return tuple((name, name) for name in headings)
    cuts = [[(name[: m.start()], name[m.end() :]) for m in re.finditer("_", name)] for name in headings]
    sure = [next((pair for pair in each if pair[0] == pair[1] or pair[1] in known), None) for each in cuts]
    usual = Counter(pair[1].count("_") for pair in sure if pair).most_common(1)
    families = {pair[0] for pair in sure if pair}

    def likeliest(each: list[Pair]) -> Pair:
        return max(each, key=lambda pair: (pair[0] in families, bool(usual) and pair[1].count("_") == usual[0][0]))

    return tuple(pair or likeliest(each) for pair, each in zip(sure, cuts, strict=True))
