"""Who descends from whom."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import numpy as np

from gpexplore.io.families import Families, ids_among
from gpexplore.io.options import ReadOptions
from gpexplore.io.pedigrees.columns import UNKNOWN_PARENTS, pedigree_columns
from gpexplore.io.pedigrees.renumbered import without_renumbering
from gpexplore.io.tables import column_names
from gpexplore.io.tables.rows import read_rows
from gpexplore.io.tables.table import TextTable, read_table
from gpexplore.io.wording import counted, examples
from gpexplore.runtime.arrays import Ints
from gpexplore.runtime.errors import UserError

Parents = tuple[str | None, str | None]
# How BLUPF90 and DMU write a group of unknown parents.
_GROUP = re.compile(r"-\d+|(upg|phantom)[ _-]?\d+", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class PedigreeRows:
    """Parents come before their offspring. `sire` and `dam` index `ids`, with -1 for unknown."""

    ids: tuple[str, ...]
    sire: Ints
    dam: Ints


def pedigree_table(path: Path, options: ReadOptions, known: Collection[str], notes: list[str]) -> TextTable:
    with closing(read_rows(path, options, known, notes)) as rows:
        uses = Counter(cell for row in rows.sample for cell in set(row.cells))

        def is_record(cells: list[str]) -> bool:
            headed = column_names.find(cells, column_names.SIRE | column_names.DAM) is not None
            if headed or sum(map(bool, cells)) < 2:
                return cells[0] in known
            return any(cell and (cell in known or cell.lower() in UNKNOWN_PARENTS or uses[cell] > 1) for cell in cells)

        return without_renumbering(read_table(rows, known, is_record), known, notes)


def read_pedigree(
    source: Path | TextTable,
    options: ReadOptions,
    known: Collection[str],
    notes: list[str],
    families: Families | None = None,
) -> PedigreeRows:
    table = source if isinstance(source, TextTable) else pedigree_table(source, options, known, notes)
    path = table.path
    parents = _parents_by_id(table, known, families or {}, notes)
    mentioned = dict.fromkeys(parent for pair in parents.values() for parent in pair if parent is not None)
    added = [name for name in mentioned if name not in parents]
    parents |= dict.fromkeys(added, (None, None))
    ids = _parents_first(path, parents)
    notes.append(f"Read a pedigree of {counted(len(ids), 'individual')} from {path.name}.")
    if added:
        notes.append(f"Added {counted(len(added), 'parent')} without a row as founders ({examples(added)}).")
    index: dict[str | None, int] = {None: -1, **{name: position for position, name in enumerate(ids)}}
    sire, dam = (np.array([index[parents[name][side]] for name in ids], np.int64) for side in (0, 1))
    return PedigreeRows(ids, sire, dam)


def _parents_by_id(
    table: TextTable, known: Collection[str], families: Families, notes: list[str]
) -> dict[str, Parents]:
    chosen = pedigree_columns(table, known)
    ids, sires, dams = (("",) * len(table.lines) if index is None else table.columns[index] for index in chosen)
    used = ["none" if index is None else table.names[index] or f"column {index + 1}" for index in chosen]
    if [name.lower() for name in used] != ["id", "sire", "dam"]:
        notes.append(
            f"In {table.path.name}, the id is taken from {used[0]}, the sire from {used[1]} and the dam from {used[2]}."
        )
    family = column_names.find(table.names, {"fid"}) if table.has_header else 0 if chosen[0] == 1 else None
    if family is not None:
        pairs = list(zip(table.columns[family], ids, strict=True))
        named = dict(zip(pairs, ids_among(table.path, pairs, families, known, notes), strict=True))
        ids, sires, dams = (
            tuple(named.get(pair, pair[1]) for pair in zip(table.columns[family], cells, strict=True))
            for cells in (ids, sires, dams)
        )
    groups = {cell for cell in {*sires, *dams} if _GROUP.fullmatch(cell) and cell not in known}
    if listed := sorted(groups - UNKNOWN_PARENTS):
        notes.append(f"These are groups of unknown parents ({examples(listed)}), and count as unknown.")
    # A line called None or Unknown is a parent like any other, but 0 and NA always mean unknown.
    real = {name for name in ids if name in known} - {"0", "NA", ""}

    def parent(cell: str) -> str | None:
        is_unknown = cell.lower() in UNKNOWN_PARENTS or not cell.strip("0") or cell in groups
        return None if is_unknown and cell not in real else cell

    parents: dict[str, Parents] = {}
    for row, (name, sire, dam) in enumerate(zip(ids, sires, dams, strict=True)):
        if not name:
            raise UserError(f"{table.place(row)} has parents but no id.")
        if name in groups:
            continue
        pair = parent(sire), parent(dam)
        earlier = parents.setdefault(name, pair)
        if earlier not in (pair, pair[::-1]):
            first, second = (" × ".join(p or "unknown" for p in each) for each in (earlier, pair))
            raise UserError(f"{table.place(row)} gives {name} the parents {second}, but an earlier row gives {first}.")
    if repeated := len(ids) - len(set(ids)):
        notes.append(f"Skipped {counted(repeated, 'repeated row')} in {table.path.name}.")
    return parents


def _parents_first(path: Path, parents: dict[str, Parents]) -> tuple[str, ...]:
    """In graphlib's order, which itself takes several times as long and so only names a cycle."""
    children: dict[str, list[str]] = defaultdict(list)
    waiting: dict[str, int] = {}
    for name, pair in parents.items():
        waiting[name] = 2 - pair.count(None)
        for parent in filter(None, pair):
            waiting.setdefault(parent, 0)
            children[parent].append(name)
    order = [name for name, count in waiting.items() if not count]
    for parent in order:
        for child in children.get(parent, ()):
            waiting[child] -= 1
            if not waiting[child]:
                order.append(child)
    try:
        TopologicalSorter({name: filter(None, parents[name]) for name in parents if waiting[name]}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        raise UserError(
            f"{path.name} has a cycle that makes {cycle[0]} its own ancestor: {' → '.join(cycle)}, each a parent "
            "of the next. Correct the parents of one of them."
        ) from None
    return tuple(order)
