"""Genotypes as a PLINK file set."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.io.maps.positions import UNMAPPED
from gpexplore.runtime.job import checkpoint


def write_plink(prefix: Path, ids: Sequence[str], genotypes: Genotypes) -> Path:
    """Write prefix.bed, .bim and .fam, and return the first. Fractional dosages are rounded.

    The counted allele is PLINK's first; alleles without a name are written as A and B.
    """
    from bed_reader import create_bed

    markers, m = genotypes.map, genotypes.m
    genotypes.require_diploid("A PLINK file")
    alleles, others = (
        [""] * m if side is None else side.tolist() for side in (markers.counted_alleles, markers.other_alleles)
    )
    chromosomes = ["0" if name == UNMAPPED else name for name in markers.chromosome_names]
    bp, cm = np.nan_to_num(markers.bp), np.nan_to_num(markers.cm)
    bed = Path(f"{prefix}.bed")
    # The library's own .bim would hold positions in 32 bits, so both text files are written below.
    with create_bed(bed, iid_count=genotypes.n, sid_count=m, num_threads=1) as writer:
        for block in genotypes.marker_blocks():
            checkpoint("Writing genotypes", block.start / m)
            for calls in np.rint(genotypes.calls(block)):
                writer.write(calls)
    with bed.with_suffix(".fam").open("w", encoding="utf-8", newline="\n") as fam:
        fam.writelines(f"{name}\t{name}\t0\t0\t0\t-9\n" for name in ids)
    with bed.with_suffix(".bim").open("w", encoding="utf-8", newline="\n") as bim:
        for marker, (allele, other) in enumerate(zip(alleles, others, strict=True)):
            name = f"m{marker + 1}" if markers.names is None else markers.names[marker]
            place = f"{chromosomes[markers.chromosome[marker]]}\t{name}\t{cm[marker]:.10g}\t{bp[marker]:.0f}"
            bim.write(f"{place}\t{allele or ('0' if other else 'A')}\t{other or ('A' if allele == 'B' else 'B')}\n")
    return bed
