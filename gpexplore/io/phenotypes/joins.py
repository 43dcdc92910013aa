"""Several phenotype files as one: by id, and by any other column that they share."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gpexplore.io.phenotypes.records import Phenotypes
from gpexplore.io.tables.cells import is_number, readings
from gpexplore.io.wording import counted, listed
from gpexplore.runtime.errors import UserError

FILE_COLUMN = "file"
Pairs = list[tuple[int, int]]  # for each joined record, its row in each of two tables, or -1


def join_phenotypes(tables: Sequence[Phenotypes], notes: list[str]) -> Phenotypes:
    """Files with the same columns hold more records, and files with other columns more about the same records."""
    alike: dict[frozenset[str], list[Phenotypes]] = defaultdict(list)
    for table in tables:
        alike[frozenset(table.columns)].append(table)
    stacks = [_stacked(group, notes) for group in alike.values()]
    joined = stacks[0]
    for stack in stacks[1:]:
        joined = _combined(joined, stack, _matched(joined, stack, notes))
    return joined


def _stacked(tables: list[Phenotypes], notes: list[str]) -> Phenotypes:
    joined = tables[0]
    if len(tables) == 1:
        return joined
    for table in tables[1:]:
        pairs = [(row, -1) for row in range(len(joined.ids))] + [(-1, row) for row in range(len(table.ids))]
        joined = _combined(joined, table, pairs)
    notes.append(f"{listed([t.table.path.name for t in tables])} have the same columns, so their records add up.")
    if FILE_COLUMN in joined.columns:
        return joined
    notes[-1] += f" The column {FILE_COLUMN} says which each came from."
    paths = [table.table.path for table in tables]
    labels = [path.name for path in paths] if len({path.name for path in paths}) == len(paths) else map(str, paths)
    cells = tuple(label for label, table in zip(labels, tables, strict=True) for _ in table.ids)
    text = replace(joined.table, names=(*joined.table.names, FILE_COLUMN), columns=(*joined.table.columns, cells))
    return replace(joined, table=text)


def _rows_by_key(table: Phenotypes, shared: list[str]) -> dict[tuple[object, ...], list[int]]:
    def value(cell: str | None) -> object:
        """1,5 is 1.5, and 2024.0 is 2024."""
        return next((v for v in readings(cell) if v is not None), cell) if cell and is_number(cell) else cell

    rows = defaultdict(list)
    for row, key in enumerate(zip(table.ids, *(map(value, table.labels(name)) for name in shared), strict=True)):
        rows[key].append(row)
    return rows


def _matched(first: Phenotypes, second: Phenotypes, notes: list[str]) -> Pairs:
    shared = [name for name in first.columns if name in second.columns and name != FILE_COLUMN]
    ours, theirs = _rows_by_key(first, shared), _rows_by_key(second, shared)
    both, key_names = f"{first.table.path.name} and {second.table.path.name}", listed(["id", *shared])
    pairs: Pairs = []
    for key, rows in ours.items():
        others = theirs.get(key, [-1])
        if len(rows) > 1 and len(others) > 1:
            raise UserError(
                f"{both} each have several rows for {key[0]}, and {key_names} cannot tell which belong together. "
                "Give both files a column that names the plot or the record."
            )
        pairs += [(row, other) for row in rows for other in others]
    met = sum(other >= 0 for _, other in pairs)
    notes.append(f"Joined {both} by {key_names}; {counted(met, 'record')} are in both.")
    return sorted(pairs) + sorted((-1, row) for key, rows in theirs.items() if key not in ours for row in rows)


def _combined(first: Phenotypes, second: Phenotypes, pairs: Pairs) -> Phenotypes:
    def merged(ours: Sequence[str] | None, theirs: Sequence[str] | None) -> tuple[str, ...]:
        return tuple(ours[a] if ours and a >= 0 else theirs[b] if theirs and b >= 0 else "" for a, b in pairs)

    ours, theirs = (dict(zip(each.table.names, each.table.columns, strict=True)) for each in (first, second))
    names = tuple(ours | theirs)
    table = replace(
        first.table,
        path=Path(f"{first.table.path.name} + {second.table.path.name}"),
        names=names,
        columns=tuple(merged(ours.get(name), theirs.get(name)) for name in names),
        lines=tuple(first.table.lines[a] if a >= 0 else second.table.lines[b] for a, b in pairs),
    )
    parts = tuple(
        (part, np.append(rows, -1)[chosen])
        for each, chosen in zip((first, second), np.array(pairs).T, strict=True)
        for part, rows in each.parts or [(each, np.arange(len(each.ids)))]
    )
    declared = first.factors | second.factors, first.covariates | second.covariates
    return Phenotypes(merged(first.ids, second.ids), table, first.options, *declared, parts, first.id_name)
