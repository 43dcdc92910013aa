"""Records of crosses, whose parents have the genotypes."""

from collections.abc import Collection

import numpy as np

from gpexplore.genetics.hybrids import Crosses
from gpexplore.io.dataset import Dataset
from gpexplore.io.phenotypes.records import Phenotypes
from gpexplore.io.tables.column_names import in_words
from gpexplore.io.wording import counted, examples
from gpexplore.pipeline.cohort import Cohort, labels_of
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import option

# Beyond this many, only the crosses that the phenotypes list are predicted.
MAX_CROSSES = 250_000
PARENT_WORDS = ("parent", "sire", "dam", "father", "mother", "male", "female", "tester", "line", "inbred", "pollen")


def cross_cohort(dataset: Dataset, lines: Cohort, columns: tuple[str, ...]) -> Cohort:
    """Every cross of a line named in one column with one named in the other; of any two, if the columns overlap."""
    assert dataset.phenotypes is not None
    names = [labels_of(dataset.phenotypes, column) for column in columns]
    place = {name: index for index, name in enumerate(lines.ids)}
    listed = np.array([[place.get(name or "", -1) for name in side] for side in names])
    known, notes = (listed >= 0).all(axis=0), list(lines.notes)
    if not known.any():
        raise UserError(f"No record has genotyped lines in both {columns[0]} and {columns[1]}.", "parents")
    if not known.all():
        absent = dict.fromkeys(name or "(empty)" for side in names for name in side if name not in place)
        notes.append(f"Left out {counted(int((~known).sum()), 'record')} of unknown parents ({examples(absent)}).")

    first, second = (np.unique(side[side >= 0]) for side in listed)
    shares_lines, everyone = bool(np.intersect1d(first, second).size), np.union1d(first, second)
    count = len(everyone) * (len(everyone) - 1) // 2 if shares_lines else len(first) * len(second)
    if count > MAX_CROSSES:
        possible = np.zeros((2, 0), np.int64)
        notes.append(f"The parents have {count:,} crosses, so only those that the phenotypes list are predicted.")
    elif shares_lines:
        possible = everyone[np.array(np.triu_indices(len(everyone), 1))]
    else:
        possible = np.array([np.repeat(first, len(second)), np.tile(second, len(first))])
    # The listed crosses come first, so that each keeps the order in which its parents were first written.
    pairs = np.hstack([listed[:, known], possible])
    keys = np.ravel_multi_index(tuple(np.sort(pairs, axis=0)), (len(place),) * 2)
    _, kept, cross = np.unique(keys, return_index=True, return_inverse=True)
    of_row = np.full(listed.shape[1], -1)
    of_row[known] = cross[: known.sum()]
    if shares_lines:
        notes.append(f"Lines stand in both {' and '.join(columns)}, so they share one GCA, and A/B is the same as B/A.")
    ids = tuple(f"{lines.ids[a]}/{lines.ids[b]}" for a, b in pairs[:, kept].T.tolist())
    return Cohort(ids, len(ids), of_row, None, tuple(notes), Crosses(pairs[:, kept], shares_lines), lines)


def check_not_hybrids(table: Phenotypes, known: Collection[str], used: Collection[str]) -> None:
    if not table.options.id_column and (column := second_parent(table, known, used)):
        raise UserError(
            f"Both {table.id_name or 'the ids'} and {column} name genotyped individuals, so the records may be of "
            f"their crosses. If so, give {option('parents', f'{table.id_name},{column}')}; if each record is of "
            f"the individual itself, say which with {option('id_column', table.id_name)}.",
            "parents",
        )


def second_parent(table: Phenotypes, known: Collection[str], used: Collection[str] = ()) -> str | None:
    """Ids that repeat, beside a column of other genotyped ids, may be one of two parents."""
    if len(set(table.ids)) == len(table.ids):
        return None
    for column in (column for column in table.columns if column not in used and table.table.names.count(column) == 1):
        pairs = {(own, other) for own, other in zip(table.ids, table.labels(column), strict=True) if other}
        others = {other for _, other in pairs}
        # The sire of an animal with repeated records is the same in all of them.
        varies_within = len(pairs) > len({own for own, _ in pairs})
        if varies_within and 2 * len(others.intersection(known)) > len(others) and _names_lines(column, others, known):
            return column
    return None


def _names_lines(column: str, values: set[str], known: Collection[str]) -> bool:
    """Where ids are serial numbers, those of blocks or years match them by chance."""
    if not all(map(str.isdecimal, values)) or any(word in in_words(column) for word in PARENT_WORDS):
        return True
    low, high = min(map(int, values)), max(map(int, values))
    by_chance = sum(name.isdecimal() and low <= int(name) <= high for name in known) / (high - low + 1)
    return by_chance < 0.5
