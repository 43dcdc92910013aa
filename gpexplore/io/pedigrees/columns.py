"""Which columns of a pedigree hold the individual, its sire and its dam."""

from collections.abc import Collection

from gpexplore.io.tables import column_names
from gpexplore.io.tables.cells import MISSING_NUMBERS
from gpexplore.io.tables.headers import counts_rows
from gpexplore.io.tables.table import TextTable
from gpexplore.io.wording import examples
from gpexplore.runtime.errors import UserError

UNKNOWN_PARENTS = MISSING_NUMBERS | {"0", "0.0", "-9", "-999", "*", "unknown", "unk", "founder"}


def pedigree_columns(table: TextTable, known: Collection[str]) -> tuple[int, int | None, int | None]:
    """By heading, else by which columns repeat the ids; by position only where there is no header."""
    names = table.names
    sire = _headed(table, column_names.SIRE, "pollen parent", known)
    dam = _headed(table, column_names.DAM, "seed parent", known)
    others = [index for index in range(len(names)) if index not in (sire, dam)]
    named = sire != dam and (len(names) == 2 or None not in (sire, dam))
    if named and others:
        return _own(table, others, known), sire, dam
    if len(names) < 3:
        raise UserError(f"{table.path.name} needs three columns, id, sire and dam, but has {len(names)}.")
    if not table.has_header:
        start = int(len(names) > 3 and _starts_with_family(table))
        if not _is_sex(table.columns[start + 1], table.columns[start]):
            return start, start + 1, start + 2
    own = _own(table, list(range(len(names))), known)
    ids = {*table.columns[own], *known}
    parents = [
        index
        for index, cells in enumerate(table.columns)
        if index != own and not _numbers_rows(table, index) and _holds_parents(cells, table.columns[own], ids)
    ]
    if len(parents) != 2:
        raise UserError(
            f"In {table.path.name}, neither the headings ({examples(filter(None, names), 8) or 'none'}) nor the ids "
            "show which two columns hold the parents. Give each parent a column, and head them id, sire and dam."
        )
    first, second = parents[::-1] if dam == parents[0] or sire == parents[1] else parents
    return own, first, second


def _headed(table: TextTable, meaning: frozenset[str], in_plants: str, known: Collection[str]) -> int | None:
    """The exact heading; else, of those with it as a word (Sire tag, Sire breed), the one that holds ids."""
    if (exact := column_names.find(table.names, meaning | {column_names.plain(in_plants)})) is not None:
        return exact
    found = [index for index, name in enumerate(table.names) if not _words(name).isdisjoint(meaning)]
    if len(found) > 1:
        found = [index for index in found if any(cell in known for cell in table.columns[index])]
    return found[0] if len(found) == 1 else None


def _words(name: str) -> set[str]:
    return set(column_names.in_words(name).split())


def _own(table: TextTable, candidates: list[int], known: Collection[str]) -> int:
    def merit(index: int) -> tuple[bool | int, ...]:
        name, distinct = table.names[index], set(table.columns[index])
        return (
            column_names.plain(name) == "iid",
            column_names.names_individuals(name) and any(cell in known for cell in distinct),
            not _numbers_rows(table, index),
            sum(cell in known for cell in distinct),
            column_names.names_individuals(name),
            len(distinct),
        )

    return max(candidates, key=merit)


def _numbers_rows(table: TextTable, index: int) -> bool:
    return table.has_header and not table.names[index] and counts_rows(list(table.columns[index]))


def _holds_parents(cells: tuple[str, ...], own: tuple[str, ...], ids: set[str]) -> bool:
    stated = {cell for cell in cells if cell.lower() not in UNKNOWN_PARENTS}
    # Small numbers, such as codes for sex, can equal ids; but then somebody is their own parent, or nobody a founder.
    if any(cell == name for cell, name in zip(cells, own, strict=True)) or stated == set(cells) <= set(own):
        return False
    return 2 * len(stated & ids) >= len(stated) > 0


def _is_sex(cells: tuple[str, ...], own: tuple[str, ...]) -> bool:
    return {cell.lower() for cell in cells} in ({"m", "f"}, {"male", "female"}) and set(cells).isdisjoint(own)


def _starts_with_family(table: TextTable) -> bool:
    if table.path.suffix.lower() in (".fam", ".ped") and len(table.columns) >= 6:
        return True
    # In PLINK's layout the second column never repeats, whereas sires do and founders have none.
    second = table.columns[1]
    return len(set(second)) == len(second) and UNKNOWN_PARENTS.isdisjoint(map(str.lower, second))
