"""Phenotype files whose layout a program defines, and long tables, brought to a row for each record."""

from collections import Counter
from collections.abc import Collection
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from gpexplore.io import limits
from gpexplore.io.files import split_name
from gpexplore.io.options import ReadOptions
from gpexplore.io.tables import column_names
from gpexplore.io.tables.cells import MISSING_NUMBERS, is_number
from gpexplore.io.tables.crosses import is_cross, read_cross
from gpexplore.io.tables.rows import Rows, cleaned, read_rows
from gpexplore.io.tables.table import TextTable, read_table
from gpexplore.io.tables.text import first_text_bytes
from gpexplore.io.wording import counted, examples
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import option

TASSEL_TYPES = {"taxa", "data", "covariate", "factor"}
GENOTYPE_STARTS = (
    b"##fileformat=VCF",
    b"#CHROM\tPOS",
    b"BCF\x02",
    b"\x6c\x1b",
    b"rs#\t",
    b"[Header]",
    b"probeset_id",
    b"AlleleID,",
)


def phenotype_table(
    path: Path, options: ReadOptions, known: Collection[str], notes: list[str]
) -> tuple[TextTable, list[str]]:
    """The table, and the types of its columns where TASSEL declares them."""
    if first_text_bytes(path, 32).removeprefix(b"\xef\xbb\xbf").startswith(GENOTYPE_STARTS):
        raise UserError(f"{path.name} holds genotypes, not phenotypes. Give it to {option('genotypes')}.", "phenotypes")
    is_plinks = split_name(path)[1] in (".fam", ".tfam", ".ped")  # which have no header
    with closing(read_rows(path, options, known, notes)) as rows:
        if is_cross(rows):
            return _traits_of_cross(rows), []
        types = _take_tassel_types(rows)
        _check_upright(rows, known)
        table = read_table(rows, known, (lambda cells: cells[:1] != ["FID"]) if is_plinks else None)
    if not table.has_header and is_plinks and len(table.names) >= 6:
        extra = table.names[6:] if split_name(path)[1] != ".ped" else ()
        table = replace(table, names=(*column_names.PLINK_COLUMNS, *extra), columns=table.columns[: 6 + len(extra)])
    if table.names[:6] == column_names.PLINK_COLUMNS or split_name(path)[1] == ".psam":
        table = _with_case_control(table, options, notes)
    return table, types


def _traits_of_cross(rows: Rows) -> TextTable:
    cross = read_cross(rows)
    records = [cleaned(row._replace(cells=row.cells[: cross.traits])) for row in cross.records]
    if not records:
        raise UserError(f"{rows.path.name} has no individuals below the rows that describe its markers.")
    columns = tuple(zip(*(row.cells for row in records), strict=True))
    return TextTable(
        rows.path, rows.separator, tuple(cross.names[: cross.traits]), columns, tuple(r.line for r in records)
    )


def _with_case_control(table: TextTable, options: ReadOptions, notes: list[str]) -> TextTable:
    """To PLINK, a phenotype of only 0, 1 and 2 is not measured, a control and a case."""
    columns = list(table.columns)
    for index, name in enumerate(table.names):
        stated = {cell.lower() for cell in columns[index]} - MISSING_NUMBERS - {"-9"}
        if name.upper().startswith("PHENO") and stated == {"0", "1", "2"} and options.missing != "none":
            notes.append(
                f"In {table.path.name}, 1 is a control, 2 a case, and 0 not measured, as in PLINK "
                f"({counted(columns[index].count('0'), 'record')})."
            )
            columns[index] = tuple("" if cell == "0" else cell for cell in columns[index])
    return replace(table, columns=tuple(columns))


def widened(table: TextTable, id_index: int, notes: list[str]) -> tuple[TextTable, int]:
    """A column to each trait, where one column names traits and another holds their values; and the ids' column."""
    if (trait := _trait_column(table, id_index)) is None:
        return table, id_index
    value = _value_column(table, trait, id_index)
    if value is None:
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
        f"{table.path.name} names its traits under {table.names[trait]} and gives their values under "
        f"{table.names[value]}; each is read as a column of its own ({examples(traits, 10)})."
    )
    if unused := [table.names[index] for index in others if index not in keys]:
        notes.append(f"Its columns about single values are not used ({examples(unused, 10)}).")
    wide = replace(first, names=(*(table.names[index] for index in keys), *traits), columns=tuple(columns))
    return wide, keys.index(id_index)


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
    numeric = [
        i
        for i, cells in enumerate(table.columns)
        if i != id_index and 2 * sum(map(is_number, cells[:200])) > len(cells[:200])
    ]
    if not numeric:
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


def _check_upright(rows: Rows, known: Collection[str]) -> None:
    across = {cell for cell in rows.sample[0].cells if cell in known}
    below = {cell for row in rows.sample[1:] for cell in row.cells[:3] if cell in known and not is_number(cell)}
    starts_known = any(row.cells[0] in known for row in rows.sample[1:])
    if len(across) > 5 and 2 * len(across) > len(rows.sample[0].cells) and not below and not starts_known:
        raise UserError(f"{rows.path.name} has its individuals in columns. Transpose it, so that each row is a record.")


def _take_tassel_types(rows: Rows) -> list[str]:
    """Remove TASSEL's tag and the row of column types below it from the sample, and return the types."""
    sample = rows.sample
    if len(sample) > 2 and sample[0].cells[0].lower() == "<phenotype>":
        types = [cell.lower() for cell in sample[1].cells if cell]
        if TASSEL_TYPES.issuperset(types):
            del sample[:2]
            return types
    return []
