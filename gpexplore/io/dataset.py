"""Read a user's files and join them by id and marker name."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.io import limits
from gpexplore.io.files import DatasetFiles, find_datasets, main_file, sort_uploads
from gpexplore.io.genotypes.formats import read_genotypes
from gpexplore.io.genotypes.genotype_file import GenotypeFile
from gpexplore.io.genotypes.joins import join_genotypes
from gpexplore.io.maps.centimorgans import with_true_centimorgans
from gpexplore.io.maps.positions import build_map, join_map
from gpexplore.io.matching import check_pedigree_ids, check_phenotype_ids, note_unrecorded
from gpexplore.io.options import ReadOptions
from gpexplore.io.pedigrees.parents import PedigreeRows, read_pedigree
from gpexplore.io.phenotypes.joins import join_phenotypes
from gpexplore.io.phenotypes.records import Phenotypes, read_phenotypes
from gpexplore.io.relationships import Relationships, read_relationships
from gpexplore.io.tables.cells import clean
from gpexplore.io.tables.headers import filled
from gpexplore.io.tables.rows import read_rows
from gpexplore.io.tables.table import TextTable
from gpexplore.io.tables.text import first_bytes
from gpexplore.io.wording import counted, examples
from gpexplore.runtime.arrays import Words
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import option

__all__ = ["Dataset", "DatasetFiles", "ReadOptions", "find_datasets", "read_dataset", "sort_uploads"]

NO_OPTIONS = ReadOptions()
# The share of missing calls beyond which a sample is named.
FAILED = 0.5
Calls = Path | GenotypeFile
Table = Path | TextTable


@dataclass(frozen=True, eq=False)
class Dataset:
    """`ids` are the genotyped individuals, in file order. Markers are unfiltered and in genome order.

    With `relationships`, the ids are those of the matrix, in its order; there are then no markers.
    """

    ids: tuple[str, ...]
    genotypes: Genotypes
    phenotypes: Phenotypes | None
    pedigree: PedigreeRows | None
    notes: tuple[str, ...]
    relationships: Relationships | None = None
    first_strand: Words | None = None  # as in GenotypeFile


@dataclass(frozen=True, eq=False)
class Genotyped:
    """The part of a data set that says who its individuals are."""

    file: GenotypeFile
    relationships: Relationships | None
    notes: tuple[str, ...]


def read_dataset(
    genotypes: Calls | Sequence[Calls] | None,
    phenotypes: Table | Sequence[Table] | None = None,
    *,
    marker_map: Table | None = None,
    pedigree: Table | None = None,
    relationships: Path | Relationships | None = None,
    options: ReadOptions = NO_OPTIONS,
) -> Dataset:
    """Each part is a path, or what reading a file would have given."""
    tables: list[Table] = _several(phenotypes)
    check_present(*tables, marker_map, pedigree)
    genotyped = read_genotyped(
        genotypes, relationships, options, lambda: cells_of(next(iter(tables), pedigree), options)
    )
    return with_tables(genotyped, tables, marker_map, pedigree, options)


def check_present(*tables: Table | None) -> None:
    """A mistyped name should not wait for the genotypes."""
    for path in tables:
        if isinstance(path, Path):
            first_bytes(path, 1)


def read_genotyped(
    genotypes: Calls | Sequence[Calls] | None,
    relationships: Path | Relationships | None,
    options: ReadOptions,
    clues: Callable[[], list[set[str]]],
) -> Genotyped:
    notes: list[str] = []
    if isinstance(relationships, Path):
        relationships = read_relationships(relationships, options, notes)
    if bool(relationships) == bool(genotypes):
        raise UserError(f"Give either {option('genotypes')} or {option('relationships')}, which takes their place.")
    if relationships:
        nothing = Genotypes.from_dosages(np.zeros((0, len(relationships.ids)), np.float32), build_map([]))
        read = GenotypeFile(relationships.ids, nothing, "relationships", relationships.name, relationships.families)
    else:
        read = _genotypes(_several(genotypes), options, cache(clues), notes)
    return Genotyped(read, relationships, tuple(notes))


def with_tables(
    genotyped: Genotyped,
    phenotypes: Table | Sequence[Table],
    marker_map: Table | None,
    pedigree: Table | None,
    options: ReadOptions,
) -> Dataset:
    read, relationships, notes = genotyped.file, genotyped.relationships, list(genotyped.notes)
    calls = read.genotypes
    if marker_map and calls.m:
        calls = replace(calls, map=join_map(marker_map, calls.map, options, notes))
    calls = replace(calls, map=with_true_centimorgans(calls.map, options, notes))
    order = calls.map.genome_order()
    if (np.diff(order) < 0).any():
        calls = calls.take(order)

    families = dict(zip(read.families, read.ids, strict=False))
    relatives = read_pedigree(pedigree, options, set(read.ids), notes, families) if pedigree else None
    if relatives and calls.ploidy != 2:
        notes.append("The pedigree's relationships are those of diploids, which differ only below inbred parents.")
    related = relatives.ids if relatives else ()
    parts = [read_phenotypes(table, options, {*read.ids, *related}, notes, families) for table in _several(phenotypes)]
    for part in parts:
        check_phenotype_ids(part.table.path, part.ids, read.ids, related, notes)
    records = join_phenotypes(parts, notes) if parts else None
    if records:
        note_unrecorded(records.table.path, records.ids, read.ids, notes)
    if pedigree:
        path = pedigree if isinstance(pedigree, Path) else pedigree.path
        check_pedigree_ids(path, related, read.ids, records.ids if records else (), notes)
    return Dataset(read.ids, calls, records, relatives, tuple(notes), relationships, read.first_strand)


def _several(given: Any) -> list[Any]:
    """A file that is named twice counts once."""
    parts = [] if given is None else list(given) if isinstance(given, Sequence) else [given]
    return list({part.resolve() if isinstance(part, Path) else part: part for part in parts}.values())


def _genotypes(
    sources: list[Calls], options: ReadOptions, clues: Callable[[], list[set[str]]], notes: list[str]
) -> GenotypeFile:
    files = []
    mains: list[Calls] = [main_file(each) if isinstance(each, Path) else each for each in sources]
    for source in _several(mains):
        said: list[str] = []
        file = source if isinstance(source, GenotypeFile) else read_genotypes(source, options, clues, said)
        size = f"{counted(file.genotypes.n, 'individual')} and {counted(file.genotypes.m, 'marker')}"
        notes += [f"Read {size} from {file.name} ({file.format}).", *said]
        files.append(file)
    joined = join_genotypes(files, notes)
    notes += _about_calls(joined)
    return joined


def _about_calls(read: GenotypeFile) -> list[str]:
    calls, notes = read.genotypes, []
    if missing := int(calls.n_missing.sum()):
        share = missing / (calls.n * calls.m)
        notes.append(f"There are {counted(missing, 'missing call')} ({share:.1%}), each filled with its marker's mean.")
        shares = calls.missing_by_individual() / calls.m
        if failed := [index for index in np.argsort(-shares, kind="stable") if shares[index] > FAILED]:
            named = examples((f"{read.ids[index]}: {shares[index]:.0%}" for index in failed), 20)
            notes.append(
                f"Most calls are missing for {counted(len(failed), 'individual')} ({named}). Such a sample may have "
                "failed, and its prediction is drawn towards the mean."
            )
    if calls.ploidy != 2:
        kind = {3: "triploid", 4: "tetraploid", 6: "hexaploid", 8: "octoploid"}.get(calls.ploidy, "polyploid")
        notes.append(f"The calls are {kind}: dosages from 0 to {calls.ploidy}.")
    elif not calls.planes:
        notes.append("The calls are fractional dosages, which are used unrounded.")
    return notes


def cells_of(source: Table | None, options: ReadOptions) -> list[set[str]]:
    """The distinct cells of each column of a table whose id column is not known yet."""
    if not isinstance(source, Path):
        return [set(column) for column in source.columns[:50]] if source else []
    try:
        rows = read_rows(source, options, (), [])
    except UserError as error:
        if error.setting == "sheet":  # the genotyped ids may yet settle it
            return []
        raise
    columns: defaultdict[int, set[str]] = defaultdict(set)
    with closing(rows):
        for row in chain(rows.sample, islice(rows.rest, 5 * limits.INDIVIDUALS)):
            is_remark = filled(row.cells) < 2 or row.cells[0].startswith("#")
            for index, cell in enumerate([] if is_remark else row.cells[:50]):
                columns[index].add(cell)
    return [set(map(clean, column)) - {""} for column in columns.values()]
