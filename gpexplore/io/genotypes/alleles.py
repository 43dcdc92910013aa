"""From the alleles of each call to copies of the rarer one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.marker_map import MarkerMap
from gpexplore.io.genotypes.genotype_file import note_multi_allelic, pack_calls
from gpexplore.io.maps.positions import text_array
from gpexplore.runtime.arrays import Array, Bools, Floats

# For each copy of the genome, markers × individuals of unsigned allele codes with 0 for missing; and which calls are
# heterozygous without naming their alleles.
AlleleBlock = tuple[Sequence[Array], Bools | None]


def count_minor_alleles(
    path: Path, blocks: Iterable[AlleleBlock], spelled: Sequence[str], markers: MarkerMap, ploidy: int, notes: list[str]
) -> Genotypes:
    """`spelled` names the allele codes. A marker with one allele has no rarer one; those with three are dropped."""
    found: list[tuple[Array, Array, Bools]] = []

    def calls() -> Iterator[Floats]:
        for copies, heterozygous in blocks:
            dosages, minor, major, biallelic = _count(copies)
            if heterozygous is not None:
                dosages[heterozygous] = ploidy / 2
            found.append((minor, major, biallelic))
            yield dosages if biallelic.all() else dosages[biallelic]

    genotypes = pack_calls(path, calls(), ploidy)
    minor, major, kept = map(np.concatenate, zip(*found, strict=True))
    note_multi_allelic([markers.name_of(marker) for marker in np.flatnonzero(~kept).tolist()], notes)
    names = text_array(spelled)
    return replace(genotypes, map=replace(markers, counted_alleles=names[minor], other_alleles=names[major]).take(kept))


def _count(copies: Sequence[Array]) -> tuple[Floats, Array, Array, Bools]:
    called = reduce(np.minimum, copies) > 0
    copies = [copy * called for copy in copies]
    high = reduce(np.maximum, copies).max(axis=1, keepdims=True)
    # Unsigned, a missing allele less one is the largest code of all.
    low = (reduce(np.minimum, copies) - 1).min(axis=1, keepdims=True) + 1
    highs, lows = (reduce(np.add, [(copy == allele).view(np.uint8) for copy in copies]) for allele in (high, low))
    biallelic = ((highs + lows >= len(copies)) | ~called).all(axis=1)
    varies = high != low
    totals = [counts.sum(axis=1, keepdims=True, dtype=np.uint32) for counts in (highs, lows)]
    high_is_rarer = varies & (totals[0] <= totals[1])
    counts = highs * high_is_rarer + lows * (varies & ~high_is_rarer)
    dosages = np.ascontiguousarray(counts).astype(np.float32)
    np.putmask(dosages, np.ascontiguousarray(~called), np.nan)
    minor, major = np.where(high_is_rarer, high, low) * varies, np.where(high_is_rarer, low, high)
    return dosages, minor[:, 0], major[:, 0], biallelic
