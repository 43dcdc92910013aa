"""Columns named as A:B, whose levels are the combinations of A and B: the blocks within each site, or site-years."""

from collections.abc import Iterable
from dataclasses import replace

from gpexplore.io.phenotypes.records import Phenotypes
from gpexplore.pipeline.cohort import labels_of

NESTED = ":"


def with_nested(table: Phenotypes, names: Iterable[str]) -> Phenotypes:
    """The table with a factor for each name that joins its columns. A column with that very name comes first."""
    for name in dict.fromkeys(names):
        parts = name.split(NESTED)
        if name not in table.columns and all(part in (table.id_name, *table.columns) for part in parts):
            rows = zip(*(labels_of(table, part) for part in parts), strict=True)
            cells = tuple("" if None in row else NESTED.join(row) for row in rows)
            wider = replace(table.table, names=(*table.table.names, name), columns=(*table.table.columns, cells))
            table = replace(table, table=wider, factors=table.factors | {name})
    return table
