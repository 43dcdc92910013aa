"""Bring a batch of genotypes to the markers and alleles of a reference: another file's, or a saved model's."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.marker_map import MarkerMap
from gpexplore.io.maps.positions import marker_names, named_by_position, text_array
from gpexplore.io.wording import counted, examples
from gpexplore.runtime.arrays import Bools, Floats, Ints
from gpexplore.runtime.errors import UserError

Alleles = tuple[str, str]  # the counted one and the other; "" where it is not named
_COMPLEMENT = {"A": "T", "C": "G", "G": "C", "T": "A"}
# If so many markers are on the other strand and none on the same, the whole file is.
FEWEST_TO_TURN_ALL = 30


@dataclass(frozen=True, eq=False)
class Alignment:
    """The batch's calls at the reference's markers `found`, in the reference's order and counting its alleles."""

    genotypes: Genotypes
    found: Bools
    notes: tuple[str, ...]


def align(batch: Genotypes, reference: MarkerMap, frequency: Floats, name: str, reference_name: str) -> Alignment:
    """Markers match by name, or else by position. `frequency` is that of the reference's counted alleles."""
    source = _matches(batch.map, reference, name, reference_name)
    shared = np.flatnonzero(source >= 0)
    batch, markers = batch.take(source[shared]), reference.take(shared)
    ours, theirs = _alleles(markers), _alleles(batch.map)
    direct = list(map(_merged, ours, theirs))
    merged = [found or _merged(a, _other_strand(b)) for found, a, b in zip(direct, ours, theirs, strict=True)]
    turned = sum(first is None and second is not None for first, second in zip(direct, merged, strict=True))
    if turned >= FEWEST_TO_TURN_ALL and all(not each or _is_either_way(each[0]) for each in direct):
        merged = [_merged(a, _other_strand(b)) for a, b in zip(ours, theirs, strict=True)]
        turned = sum(map(bool, merged))
    elif turned:
        merged = [None if each and _is_either_way(each[0]) else each for each in merged]
    kept = np.array([each is not None for each in merged])
    lost = [markers.name_of(marker) for marker in np.flatnonzero(~kept).tolist()]
    if 2 * len(lost) > len(kept):
        first = int(kept.argmin())
        raise UserError(
            f"{name} and {reference_name} name different alleles at {len(lost):,} of {len(kept):,} markers "
            f"({lost[0]}: {'/'.join(theirs[first])} and {'/'.join(ours[first])}). Export both in one coding."
        )
    pairs, flips = zip(*filter(None, merged), strict=True)
    flipped, (alleles, others) = np.array(flips), map(text_array, zip(*pairs, strict=True))
    markers = replace(markers.take(kept), counted_alleles=alleles, other_alleles=others)
    genotypes = _recounted(replace(batch.take(kept), map=markers), flipped)
    found = np.zeros(len(source), bool)
    found[shared[kept]] = True

    notes = []
    named = [names_alleles(side) for side in (reference, batch.map)]
    if not all(named):
        _check_coding(genotypes, frequency[found], any(named), name, reference_name)
        notes.append(f"{name} and {reference_name} do not both name their alleles, and are taken to count the same.")
    if flipped.any():
        notes.append(f"At {counted(int(flipped.sum()), 'marker')}, {name} counts the other allele, and is recoded.")
    if turned:
        notes.append(f"At {counted(turned, 'marker')}, {name} gives the other strand, and is recoded.")
    if lost:
        notes.append(
            f"Dropped {counted(len(lost), 'marker')} whose alleles in {name} cannot be matched to those in "
            f"{reference_name} ({examples(lost)})."
        )
    return Alignment(genotypes, found, tuple(notes))


def names_alleles(markers: MarkerMap) -> bool:
    return any(map(any, _alleles(markers)))


def _matches(batch: MarkerMap, reference: MarkerMap, name: str, reference_name: str) -> Ints:
    """The batch's marker for each of the reference's, or -1. A name that repeats matches nothing."""
    ours, theirs = marker_names(reference), marker_names(batch)
    if ours == theirs:
        return np.arange(len(ours))
    if named_by_position(batch) and named_by_position(reference):
        raise UserError(
            f"{name} has {counted(len(theirs), 'marker')} and {reference_name} {len(ours):,}, and neither names them."
        )
    for wanted, offered in ((ours, theirs), (_places(reference), _places(batch))):
        uses = Counter(offered) + Counter(wanted)
        index = {key: row for row, key in enumerate(offered) if uses[key] == 2 and key}
        source = np.array([index.get(key, -1) for key in wanted])
        if (source >= 0).any():
            return source
    raise UserError(f"No marker of {name} ({examples(theirs)}) matches one of {reference_name} ({examples(ours)}).")


def _places(markers: MarkerMap) -> list[str]:
    labels = [label.lower().removeprefix("chr") for label in markers.chromosome_names]
    places = zip(markers.chromosome.tolist(), markers.bp.tolist(), strict=True)
    return [f"{labels[chromosome]}:{bp:.0f}" if bp > 0 else "" for chromosome, bp in places]


def _alleles(markers: MarkerMap) -> list[Alleles]:
    sides = (
        [""] * len(markers.bp) if side is None else ["" if a in ("0", ".") else a.upper() for a in side.tolist()]
        for side in (markers.counted_alleles, markers.other_alleles)
    )
    return list(zip(*sides, strict=True))


def _other_strand(alleles: Alleles) -> Alleles:
    return _COMPLEMENT.get(alleles[0], alleles[0]), _COMPLEMENT.get(alleles[1], alleles[1])


def _is_either_way(alleles: Alleles) -> bool:
    """A/T and C/G do not show their strand."""
    return _other_strand(alleles) == alleles[::-1]


@cache
def _merged(ours: Alleles, theirs: Alleles) -> tuple[Alleles, bool] | None:
    """Both alleles as the reference counts them, and whether the batch counts the other; None if there are three."""
    for flipped, offered in ((False, theirs), (True, theirs[::-1])):
        both = ours[0] or offered[0], ours[1] or offered[1]
        agree = all(a == b or not a or not b for a, b in zip(ours, offered, strict=True))
        if agree and (both[0] != both[1] or not both[0]):
            return both, flipped
    return None


def _recounted(genotypes: Genotypes, flipped: Bools) -> Genotypes:
    def calls() -> Iterator[Floats]:
        for block in genotypes.marker_blocks():
            values = genotypes.calls(block)
            yield np.where(flipped[block, None], genotypes.ploidy - values, values)

    return Genotypes.from_calls(calls(), genotypes.map, genotypes.ploidy) if flipped.any() else genotypes


def _check_coding(batch: Genotypes, frequency: Floats, one_is_named: bool, name: str, reference_name: str) -> None:
    """Without names, only the frequencies can show that two files count different alleles."""
    lopsided = (np.abs(frequency - 0.5) > 0.3) & (batch.n_missing < batch.n)
    opposite = np.count_nonzero(lopsided & (np.abs(batch.frequency - frequency) > 0.6))
    # Two tables of numbers usually come from one script; a table beside a program's file often does not.
    if opposite > max(3, (0.15 if one_is_named else 0.3) * lopsided.sum()):
        raise UserError(
            f"{name} and {reference_name} do not both name their alleles, and at {counted(int(opposite), 'marker')} "
            "the allele that is rare in one is common in the other, so they may count different alleles. "
            "Give both as VCF, PLINK files or letters."
        )
