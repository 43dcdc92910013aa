"""Several genotype files as one: by marker where the individuals are the same, and by individual where they differ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from gpexplore.genetics.genotypes import BLOCK_CELLS, Genotypes
from gpexplore.genetics.marker_map import MarkerMap
from gpexplore.io import limits
from gpexplore.io.families import ids_of_pairs
from gpexplore.io.genotypes.alignment import align, names_alleles
from gpexplore.io.genotypes.genotype_file import MOST_ERRORS, GenotypeFile
from gpexplore.io.maps.positions import build_map, marker_names, named_by_position, numbered_markers
from gpexplore.io.wording import counted, examples
from gpexplore.runtime.arrays import Floats, blocks
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.job import checkpoint


def join_genotypes(files: Sequence[GenotypeFile], notes: list[str]) -> GenotypeFile:
    if len(files) == 1:
        return files[0]
    for file in files:
        if file.genotypes.ploidy != files[0].genotypes.ploidy:
            raise UserError(
                f"{files[0].name} has a ploidy of {files[0].genotypes.ploidy} and {file.name} of "
                f"{file.genotypes.ploidy}, so they cannot be joined."
            )
    files = _with_distinct_ids(files)
    groups: list[list[GenotypeFile]] = []
    for file in files:
        if home := next((group for group in groups if _adds_markers(group, file)), None):
            home.append(file)
        else:
            groups.append([file])
    joined = _by_individual([_by_marker(group, notes) for group in groups], notes)
    pairs = {name: pair for file in files for name, pair in zip(file.ids, file.families, strict=False)}
    return replace(joined, families=tuple(pairs.get(name, (name, name)) for name in joined.ids) if pairs else ())


def _with_distinct_ids(files: Sequence[GenotypeFile]) -> list[GenotypeFile]:
    """Two herds may each have an animal 101. An FID of 0, or one that repeats the IID, names no family."""
    pairs = list(dict.fromkeys(pair for file in files for pair in file.families if pair[0] not in ("0", pair[1])))
    named = dict(zip(pairs, ids_of_pairs(pairs), strict=True))
    return [
        replace(file, ids=tuple(map(named.get, file.families, file.ids))) if file.families else file for file in files
    ]


def _adds_markers(group: list[GenotypeFile], file: GenotypeFile) -> bool:
    """Also if a few individuals are absent, as when each chromosome was filtered on its own."""
    ours, theirs = set(group[0].ids), set(file.ids)
    if ours == theirs:
        return True
    names = set(marker_names(file.genotypes.map))
    mostly_the_same = 2 * len(ours & theirs) > max(len(ours), len(theirs))
    return mostly_the_same and all(names.isdisjoint(marker_names(each.genotypes.map)) for each in group)


def _calls_of(file: GenotypeFile, ids: Sequence[str], block: slice) -> Floats:
    """Missing for those of `ids` that the file lacks."""
    checkpoint()
    calls = file.genotypes.calls(block)
    if ids == file.ids:
        return calls
    column = {name: index for index, name in enumerate(file.ids)}
    return np.column_stack([calls, np.full(len(calls), np.nan)])[:, [column.get(name, -1) for name in ids]]


def _everyone(files: Sequence[GenotypeFile], markers: int) -> tuple[tuple[str, ...], str]:
    ids, name = tuple(dict.fromkeys(chain.from_iterable(file.ids for file in files))), examples(f.name for f in files)
    limits.check_size(Path(f"The join of {name}"), len(ids), markers)
    if not all(file.genotypes.planes for file in files):
        limits.check_dosages(Path(f"The join of {name}"), len(ids) * markers)
    return ids, name


def _by_marker(files: list[GenotypeFile], notes: list[str]) -> GenotypeFile:
    if len(files) == 1:
        return files[0]
    unnamed = all(named_by_position(file.genotypes.map) for file in files)
    parts: list[GenotypeFile] = []
    for file in files:
        for earlier in () if unnamed else parts:
            file = _without_repeats(file, earlier, notes)
        parts.append(file)
    markers = _concatenated([part.genotypes.map for part in parts], unnamed)
    ids, name = _everyone(parts, len(markers.bp))
    calls = (
        _calls_of(part, ids, block) for part in parts for block in blocks(part.genotypes.m, BLOCK_CELLS // len(ids))
    )
    genotypes = Genotypes.from_calls(calls, markers, files[0].genotypes.ploidy)
    notes.append(f"Joined {name} by marker: {counted(genotypes.m, 'marker')} in all.")
    for file in files:
        if absent := sorted(set(ids).difference(file.ids)):
            notes.append(f"{file.name} has no calls for {counted(len(absent), 'individual')} ({examples(absent)}).")
    strands = [p.first_strand[p.genotypes.rows] for p in parts if p.first_strand is not None and p.ids == ids]
    first_strand = np.concatenate(strands) if len(strands) == len(parts) else None
    return GenotypeFile(ids, genotypes, "joined files", name, first_strand=first_strand)


def _without_repeats(file: GenotypeFile, earlier: GenotypeFile, notes: list[str]) -> GenotypeFile:
    seen = set(marker_names(earlier.genotypes.map))
    repeats = np.array([name in seen for name in marker_names(file.genotypes.map)], bool)
    if not repeats.any():
        return file
    first = earlier.genotypes
    aligned = align(file.genotypes.take(repeats), first.map, first.frequency, file.name, earlier.name)
    twice = replace(file, genotypes=aligned.genotypes)
    differing = compared = 0
    for block in aligned.genotypes.marker_blocks():
        gaps = np.abs(first.take(aligned.found).calls(block) - _calls_of(twice, earlier.ids, block))
        differing, compared = differing + int((gaps > 0.5).sum()), compared + int(np.isfinite(gaps).sum())
    which = f"{counted(int(repeats.sum()), 'marker')} ({examples(marker_names(aligned.genotypes.map))})"
    if differing > MOST_ERRORS * compared:
        raise UserError(
            f"{earlier.name} and {file.name} both have {which} for the same individuals, but "
            f"{differing / compared:.0%} of the calls differ. Keep one of the files, or rename what is distinct."
        )
    notes.append(f"{file.name} repeats {which}; {earlier.name} is used, from which {differing:,} of the calls differ.")
    return replace(file, genotypes=file.genotypes.take(~repeats))


def _concatenated(maps: list[MarkerMap], unnamed: bool) -> MarkerMap:
    names = [name for each in maps for name in marker_names(each)]
    chromosomes = [each.chromosome_names[index] for each in maps for index in each.chromosome.tolist()]
    bp, cm = np.concatenate([each.bp for each in maps]), np.concatenate([each.cm for each in maps])
    alleles, others = (
        [a for each in maps for a in ([""] * len(each.bp) if getattr(each, side) is None else getattr(each, side))]
        for side in ("counted_alleles", "other_alleles")
    )
    names = numbered_markers(len(names)) if unnamed else names
    return build_map(names, chromosomes, bp, cm, alleles, others)


def _by_individual(files: list[GenotypeFile], notes: list[str]) -> GenotypeFile:
    if len(files) == 1:
        return files[0]
    parts = [files[0]]
    for file in files[1:]:
        first = parts[0].genotypes
        if names_alleles(first.map) != names_alleles(file.genotypes.map):
            raise UserError(
                f"Only one of {files[0].name} and {file.name} names its alleles, so they may count different alleles. "
                "Give both as VCF, PLINK files or letters, or both as numbers from one coding."
            )
        aligned = align(file.genotypes, first.map, first.frequency, file.name, files[0].name)
        notes += aligned.notes
        markers = aligned.genotypes.map
        parts = [replace(part, genotypes=replace(part.genotypes.take(aligned.found), map=markers)) for part in parts]
        parts.append(replace(file, genotypes=aligned.genotypes))
    ids, name = _everyone(parts, len(markers.bp))
    differing, compared = np.zeros(len(ids), int), np.zeros(len(ids), int)

    def calls() -> Iterator[Floats]:
        for block in blocks(len(markers.bp), BLOCK_CELLS // len(ids)):
            merged = _calls_of(parts[0], ids, block)
            disputed = np.zeros(merged.shape, bool)
            for part in parts[1:]:
                more = _calls_of(part, ids, block)
                gaps = np.abs(merged - more)
                disputed |= gaps > 0.5
                compared[:] += np.isfinite(gaps).sum(axis=0)
                np.copyto(merged, more, where=np.isnan(merged))
            differing[:] += disputed.sum(axis=0)
            yield np.where(disputed, np.nan, merged)

    genotypes = Genotypes.from_calls(calls(), markers, files[0].genotypes.ploidy)
    if strangers := [ids[index] for index in np.flatnonzero(differing > MOST_ERRORS * compared)]:
        raise UserError(
            f"{name} share {counted(len(strangers), 'id')} whose calls differ at more than {MOST_ERRORS:.0%} of the "
            f"markers ({examples(strangers)}). Keep one set of calls for each individual, or give each its own id."
        )
    notes.append(
        f"Joined {name} by individual: {len(ids):,} in all, at the {counted(genotypes.m, 'marker')} they share."
    )
    notes += [
        f"Dropped {counted(file.genotypes.m - genotypes.m, 'marker')} of {file.name} that not all files have."
        for file in files
        if file.genotypes.m > genotypes.m
    ]
    if twice := [ids[index] for index in np.flatnonzero(compared)]:
        notes.append(
            f"Merged the calls of {counted(len(twice), 'individual')} typed more than once ({examples(twice)}); "
            f"the {differing.sum():,} that disagree are missing."
        )
    return GenotypeFile(ids, genotypes, "joined files", name)
