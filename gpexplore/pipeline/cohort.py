"""Who takes part in an analysis of real data, and how they are related."""

from dataclasses import dataclass

import numpy as np

from gpexplore.genetics.hybrids import Crosses
from gpexplore.genetics.pedigree import Pedigree
from gpexplore.genetics.relatives import Relatives
from gpexplore.io.dataset import Dataset
from gpexplore.io.phenotypes.records import Phenotypes
from gpexplore.runtime.arrays import Ints
from gpexplore.runtime.errors import UserError

# A is dense among the individuals with data: this many take 1.8 GB. A larger pedigree also keeps only their ancestors.
MAX_PEDIGREE = 15_000


@dataclass(frozen=True, eq=False)
class Cohort:
    """The genotyped in file order, then relatives with records, then the rest of the pedigree. Or crosses of these."""

    ids: tuple[str, ...]
    n_genotyped: int
    of_row: Ints  # who each row of the phenotypes is of; −1 for nobody here
    relatives: Relatives | None = None
    notes: tuple[str, ...] = ()
    crosses: Crosses | None = None
    lines: "Cohort | None" = None  # whom `crosses` are made of


def labels_of(table: Phenotypes, column: str) -> tuple[str | None, ...]:
    """Of any column, that of the ids too."""
    return table.ids if column == table.id_name and column not in table.columns else table.labels(column)


def assemble_cohort(dataset: Dataset, with_relatives: bool, parents: tuple[str, ...] = ()) -> Cohort:
    """`parents` are the columns that name those who have records, if not the ids."""
    rows, table = dataset.pedigree, dataset.phenotypes
    recorded = set().union(*([labels_of(table, column) for column in parents] or [table.ids])) if table else set()

    def rows_among(ids: tuple[str, ...]) -> Ints:
        place = {name: index for index, name in enumerate(ids)}
        return np.array([place.get(name, -1) for name in (table.ids if table else ())], np.int64)

    if rows is None or not with_relatives:
        return Cohort(dataset.ids, len(dataset.ids), rows_among(dataset.ids))
    listed, genotyped = set(rows.ids), set(dataset.ids)
    ids = [*rows.ids, *(name for name in dataset.ids if name not in listed)]
    unknown = np.full(len(ids) - len(rows.ids), -1)
    pedigree = Pedigree(np.append(rows.sire, unknown), np.append(rows.dam, unknown))
    notes = []
    core = (*dataset.ids, *(name for name in ids if name in recorded and name not in genotyped))
    if len(core) > MAX_PEDIGREE:
        raise UserError(
            f"The pedigree has {len(core):,} individuals with genotypes or records; the limit is {MAX_PEDIGREE:,}. "
            "Leave out the oldest records."
        )
    informative = set(core)
    if len(ids) > MAX_PEDIGREE:
        kept = pedigree.with_ancestors(np.array([name in informative for name in ids]))
        notes.append(f"Left out {(~kept).sum():,} members of the pedigree without data or descendants that have any.")
        pedigree, ids = pedigree.restricted_to(kept), [name for name, keep in zip(ids, kept, strict=True) if keep]
    place = {name: index for index, name in enumerate(ids)}
    cohort = (*core, *(name for name in ids if name not in informative))
    members = np.array([place[name] for name in cohort])
    relatives = Relatives(pedigree, members[: len(core)], len(dataset.ids), members[len(core) :])
    return Cohort(cohort, len(dataset.ids), rows_among(cohort), relatives, tuple(notes))
