"""Genotypes as a PLINK file set."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.io.genotypes.formats.plink_bed import BED_START
from gpexplore.io.maps.positions import UNMAPPED
from gpexplore.runtime.arrays import Array, Floats
from gpexplore.runtime.job import checkpoint


def write_plink(prefix: Path, ids: Sequence[str], genotypes: Genotypes) -> Path:
    """Write prefix.bed, .bim and .fam, and return the first. Fractional dosages are rounded.

    The counted allele is PLINK's first; alleles without a name are written as A and B.
    """
    markers, m = genotypes.map, genotypes.m
    genotypes.require_diploid("A PLINK file")
    alleles, others = (
        [""] * m if side is None else side.tolist() for side in (markers.counted_alleles, markers.other_alleles)
    )
    chromosomes = ["0" if name == UNMAPPED else name for name in markers.chromosome_names]
    bp, cm = np.nan_to_num(markers.bp), np.nan_to_num(markers.cm)
    bed = Path(f"{prefix}.bed")
    with bed.open("wb") as file:
        file.write(BED_START)
        for block in genotypes.marker_blocks():
            checkpoint("Writing genotypes", block.start / m)
            file.write(_four_to_a_byte(genotypes.mapped(block, _codes, np.nan)).tobytes())
    with bed.with_suffix(".fam").open("w", encoding="utf-8", newline="\n") as fam:
        fam.writelines(f"{name}\t{name}\t0\t0\t0\t-9\n" for name in ids)
    with bed.with_suffix(".bim").open("w", encoding="utf-8", newline="\n") as bim:
        for marker, (allele, other) in enumerate(zip(alleles, others, strict=True)):
            name = f"m{marker + 1}" if markers.names is None else markers.names[marker]
            place = f"{chromosomes[markers.chromosome[marker]]}\t{name}\t{cm[marker]:.10g}\t{bp[marker]:.0f}"
            bim.write(f"{place}\t{allele or ('0' if other else 'A')}\t{other or ('A' if allele == 'B' else 'B')}\n")
    return bed


def _codes(calls: Floats) -> Floats:
    copies = np.rint(calls)
    return np.select([copies == 0, copies == 1, copies == 2], [3.0, 2.0, 0.0], 1.0)


def _four_to_a_byte(codes: Floats) -> Array:
    padded = np.zeros((len(codes), -(-codes.shape[1] // 4) * 4), np.uint8)
    padded[:, : codes.shape[1]] = codes
    fours = padded.view(np.uint32)
    return (fours | fours >> 6 | fours >> 12 | fours >> 18).astype(np.uint8)
