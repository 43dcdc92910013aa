"""Long tables, in which one column names the traits and another holds their values."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from gpexplore.io import limits
from gpexplore.io.phenotypes.trait_labels import Doubt, heading_of, numeric_columns, traits_by_content
from gpexplore.io.tables import column_names
from gpexplore.io.tables.cells import is_number
from gpexplore.io.tables.table import TextTable
from gpexplore.io.wording import examples
from gpexplore.runtime.errors import UserError


def widened(
    table: TextTable, id_index: int, known: Collection[str], notes: list[str], doubts: list[Doubt]
) -> tuple[TextTable, int]:
    """The table with a column to each trait, if it is long; and the ids' column."""
    if (trait := _trait_column(table, id_index)) is None:
        trait, value = traits_by_content(table, id_index, known, doubts) or (None, None)
    else:
        value = _value_column(table, trait, id_index)
    if trait is None or value is None:
        return table, id_index
    usual = {name.casefold(): name for name, _ in reversed(Counter(table.columns[trait]).most_common())}
    names, values = tuple(usual[name.casefold()] for name in table.columns[trait]), table.columns[value]
    if respelled := sorted(set(table.columns[trait]).difference(names)):
        notes.append(f"Trait names that differ only in case are one trait ({examples(respelled)}).")
    if "" in names and (row := next((r for r, name in enumerate(names) if not name and values[r]), None)) is not None:
        raise UserError(f"{table.place(row)} has a value but names no trait.")
    others = [index for index in range(len(table.names)) if index not in (trait, value)]
    keys = [index for index in others if index == id_index or not _describes_values(table, index, trait)]
    records: dict[tuple[object, ...], dict[str, int]] = {}
    seen: Counter[tuple[str, ...]] = Counter()
    for row, key in enumerate(zip(names, *(table.columns[index] for index in keys), strict=True)):
        seen[key] += 1
        records.setdefault((*key[1:], seen[key]), {})[names[row]] = row
    traits = [name for name in dict.fromkeys(names) if name]
    limits.check_limit(table.path, len(traits) * len(records), limits.TABLE_CELLS, "cells with a column to each trait")
    first = table.take([min(rows.values()) for rows in records.values()])
    columns = [first.columns[index] for index in keys]
    columns += [tuple(values[rows[name]] if name in rows else "" for rows in records.values()) for name in traits]
    notes.append(
        f"{table.path.name} names its traits under {heading_of(table, trait)} and gives their values under "
        f"{heading_of(table, value)}; each is read as a column of its own ({examples(traits, 10)})."
    )
    if unused := [heading_of(table, index) for index in others if index not in keys]:
        notes.append(f"Its columns about single values are not used ({examples(unused, 10)}).")
    # Columns without a heading keep the numbers that they have in the file.
    headings = [heading_of(table, index) if index > id_index else table.names[index] for index in keys]
    return replace(first, names=(*headings, *traits), columns=tuple(columns)), keys.index(id_index)


def _trait_column(table: TextTable, id_index: int) -> int | None:
    """A vague heading, or numbers for names, count only beside a plain value, and where individuals share several."""
    ids, has_value = table.columns[id_index], column_names.find(table.names, column_names.PLAIN_VALUE) is not None
    for headings in (column_names.TRAIT_NAME, column_names.VAGUE_TRAIT_NAME):
        for index, (heading, names) in enumerate(zip(table.names, table.columns, strict=True)):
            if index == id_index or column_names.plain(heading) not in headings:
                continue
            are_words = any(name and not is_number(name) for name in set(names))
            if are_words and headings is column_names.TRAIT_NAME:
                return index
            are_shared = len(set(names)) < len(set(ids)) < len(set(zip(ids, names, strict=True)))
            if has_value and are_shared and (are_words or all(map(str.isdecimal, names))):
                return index
    return None


def _value_column(table: TextTable, trait: int, id_index: int) -> int | None:
    """By its heading; else, if individuals have several traits, the one column of numbers after the names."""
    if (named := column_names.find(table.names, column_names.VALUE)) is not None:
        return named
    ids, names = table.columns[id_index], table.columns[trait]
    if len(set(zip(ids, names, strict=True))) == len(set(ids)):
        return None
    if not (numeric := numeric_columns(table, id_index)):
        return None
    later = [index for index in numeric if index > trait] or numeric
    if len(later) != 1:
        raise UserError(
            f"{table.path.name} names several traits under {table.names[trait]}, but not which column holds their "
            "values. Head that column value."
        )
    return later[0]


def _describes_values(table: TextTable, index: int, trait: int) -> bool:
    """A unit or a time stamp belongs to one value, not to the plot or the animal that all its traits share."""
    words = set(column_names.in_words(table.names[index]).split())
    cells, names = table.columns[index], table.columns[trait]
    follows_trait = len(set(zip(names, cells, strict=True))) == len(set(names)) and len(set(cells)) > 1
    numbers_rows = not table.names[index] and len(set(cells)) == len(cells)
    return follows_trait or numbers_rows or not words.isdisjoint(column_names.ABOUT_VALUES)
