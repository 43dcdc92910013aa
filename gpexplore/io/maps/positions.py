"""Marker positions: from the columns of a genotype file, or from a map joined by marker name."""

import re
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from gpexplore.genetics.marker_map import MarkerMap
from gpexplore.io.options import ReadOptions
from gpexplore.io.tables import column_names
from gpexplore.io.tables.cells import MISSING_LABELS, MISSING_NUMBERS
from gpexplore.io.tables.numbers import parse_numbers
from gpexplore.io.tables.rows import read_rows
from gpexplore.io.tables.table import TextTable, read_table
from gpexplore.io.wording import counted, examples, shortened
from gpexplore.runtime.arrays import Array, Floats
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import Message, option

UNMAPPED = "unmapped"
# No chromosome is this long in cM or Mb, and no map in base pairs ends before it.
SHORTEST_IN_BP = 2000


def text_array(texts: Sequence[str]) -> Array:
    """Of fixed width, unless one long indel or name would make that wasteful."""
    return np.array(texts, str if max(map(len, texts), default=0) <= 32 else object)


def numbered_markers(count: int) -> list[str]:
    return [f"marker {number}" for number in range(1, count + 1)]


def marker_names(markers: MarkerMap) -> list[str]:
    return numbered_markers(len(markers.bp)) if markers.names is None else markers.names.tolist()


def named_by_position(markers: MarkerMap) -> bool:
    return all(name == f"marker {number}" for number, name in enumerate(marker_names(markers), 1))


def build_map(
    names: Sequence[str],
    chromosomes: Sequence[str] | None = None,
    bp: Floats | None = None,
    cm: Floats | None = None,
    alleles: Sequence[str] | None = None,
    others: Sequence[str] | None = None,
) -> MarkerMap:
    """In file order, with chromosomes numbered in natural order and placeholder positions as NaN."""
    size = len(names)
    both = [np.full(size, "") if side is None else text_array(side) for side in (alleles, others)]
    if chromosomes is None:
        chromosomes = [UNMAPPED] * size
    labels = {name: _chromosome_label(name) for name in set(chromosomes)}
    order = sorted(set(labels.values()), key=_natural_order)
    index = {name: position for position, name in enumerate(order)}
    chromosome = np.array([index[labels[name]] for name in chromosomes], np.int32)
    unknown = np.full(size, np.nan)
    bp = unknown if bp is None else np.where(bp > 0, bp, np.nan)
    cm = unknown if cm is None or not (cm > 0).any() else np.where(cm >= 0, cm, np.nan)
    return MarkerMap(chromosome, tuple(order), bp, cm, text_array(names), *both)


def _chromosome_label(name: str) -> str:
    name = name.removesuffix(".0") if name[:-2].isdigit() else name  # from a column of floats
    # PLINK's chromosome 0 is for markers that have not been placed.
    return UNMAPPED if name == "0" or name.lower() in MISSING_LABELS else name


def _natural_order(name: str) -> tuple[bool, list[str | int], str]:
    parts = re.split(r"([0-9]+)", name.lower().removeprefix("chr"))
    return name == UNMAPPED, [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def parse_positions(path: Path, names: Sequence[str], cells: Sequence[str]) -> Floats:
    """Positions in the formats that programs write, which have a decimal point."""
    values = []
    for name, cell in zip(names, cells, strict=True):
        try:
            values.append(float(cell))
        except ValueError:
            if cell.lower() not in MISSING_NUMBERS:
                raise UserError(
                    f'In {path.name}, the position of {name} is "{shortened(cell)}", not a number.'
                ) from None
            values.append(np.nan)
    return np.nan_to_num(np.array(values, float), nan=np.nan, posinf=np.nan, neginf=np.nan)


def table_positions(
    table: TextTable, options: ReadOptions, notes: list[str]
) -> tuple[Sequence[str] | None, Floats | None, Floats | None]:
    """Chromosome, base pairs and cM, from whichever of them the table's column names offer."""

    def numbers(meaning: Collection[str]) -> Floats | None:
        index = column_names.find(table.names, meaning)
        if index is None:
            return None
        return parse_numbers(table, table.columns[index], options, lambda row: f"{table.place(row)}: the position")

    bp, mb, cm = (
        numbers(column_names.BASE_PAIRS),
        numbers(column_names.MEGABASES),
        numbers(column_names.CENTIMORGANS),
    )
    if (position := numbers(column_names.POSITION)) is not None:
        small = (position > 0).any() and not (position >= SHORTEST_IN_BP).any()
        unit = options.map_unit or ("cM" if small and cm is None else "bp")
        if small and not options.map_unit:
            taken = f"The positions in {table.path.name} are taken as {unit}"
            notes.append(Message(f"{taken}; {option('map_unit')} changes that."))
        if unit in ("cM", "M"):
            cm = position if cm is None else cm
        elif bp is None:
            bp = position * (1e6 if unit == "Mb" else 1)
    if cm is None and (morgans := numbers(column_names.MORGANS)) is not None:
        cm = morgans * (1 if options.map_unit == "M" else 100)
    if bp is None and mb is not None:
        bp = mb * 1e6
    chromosome = column_names.find(table.names, column_names.CHROMOSOME)
    return None if chromosome is None else table.columns[chromosome], bp, cm


def join_map(source: Path | TextTable, markers: MarkerMap, options: ReadOptions, notes: list[str]) -> MarkerMap:
    """These markers, in the same order, at the positions that the map file gives their names."""
    assert markers.names is not None
    names: list[str] = markers.names.tolist()
    known = set(names)
    if isinstance(table := source, Path):
        with closing(read_rows(table, options, known, notes)) as rows:
            table = read_table(rows, known)
    path = table.path
    name_index = _name_column(table, known)
    table = _with_meanings(table, name_index)
    chromosomes, bp, cm = table_positions(table, options, notes)
    if chromosomes is None or (bp is None and cm is None):
        raise UserError(f"{path.name} needs the columns marker, chromosome and position (or bp, Mb or cM).")

    if known.isdisjoint(table.columns[name_index]) and named_by_position(markers) and len(table.lines) == len(names):
        notes.append(f"The genotypes name no markers, so these are taken to be in the order of {path.name}.")
        names = list(table.columns[name_index])
    row_of: dict[str, int] = {}
    places = [
        column
        for name, column in zip(table.names, table.columns, strict=True)
        if column_names.plain(name) in column_names.PLACES
    ]
    for row, name in enumerate(table.columns[name_index]):
        first = row_of.setdefault(name, row)
        if first != row and name in known and any(column[first] != column[row] for column in places):
            raise UserError(f"{table.place(row)} gives {name} a second, different position. Keep one of them.")
    chosen = np.array([row_of.get(name, -1) for name in names])
    absent = [name for name in names if name not in row_of]
    if len(absent) == len(names):
        raise UserError(
            f"None of the markers in {path.name} ({examples(row_of)}) match those of the genotypes ({examples(names)})."
        )
    notes.append(f"Placed {counted(len(names) - len(absent), 'marker')} with {path.name}.")
    if absent:
        notes.append(
            f"Kept {counted(len(absent), 'marker')} that it lacks as one more chromosome ({examples(absent)})."
        )
    labels = [*chromosomes, UNMAPPED]
    bp, cm = (None if values is None else np.append(values, np.nan)[chosen] for values in (bp, cm))
    placed = build_map(names, [labels[row] for row in chosen], bp, cm)
    return replace(placed, counted_alleles=markers.counted_alleles, other_alleles=markers.other_alleles)


def _name_column(table: TextTable, known: set[str]) -> int:
    matches = [len(known.intersection(column)) for column in table.columns]
    by_name = column_names.find(table.names, column_names.MARKER | column_names.ANY_ID)
    return by_name if by_name is not None and (matches[by_name] or not any(matches)) else int(np.argmax(matches))


def _with_meanings(table: TextTable, name_index: int) -> TextTable:
    """Name the columns by their order where their headings do not tell."""
    meanings = [column_names.plain(name) in column_names.PLACES for name in table.names]
    width = len(meanings)
    if sum(meanings) >= 2:
        return table
    if name_index == 1 and width in (3, 4, 6) and not table.has_header:  # PLINK's .map and .bim
        return replace(
            table,
            names=("chr", "marker", "bp") if width == 3 else ("chr", "marker", "cm", "bp", "", "")[:width],
        )
    if name_index == 0 and width == 3:
        unit = table.names[2] if meanings[2] else "position"
        return replace(table, names=("marker", "chr", unit))
    return table
