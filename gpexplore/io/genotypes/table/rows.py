"""Which rows of a genotype table hold calls."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np

from gpexplore.io.genotypes.call_codes import mostly_fractions
from gpexplore.io.genotypes.genotype_file import NotGenotypes
from gpexplore.io.genotypes.grid import CallGrid
from gpexplore.io.genotypes.table.layout import EDGE, TableLayout
from gpexplore.io.tables import column_names
from gpexplore.io.tables.cells import clean
from gpexplore.io.tables.headers import SUMMARY_ROWS, extent, ragged
from gpexplore.io.tables.rows import Row, Rows
from gpexplore.io.wording import counted, examples


def drop_statistics(grid: CallGrid) -> None:
    """Below whole calls, closing rows of fractions summarise the columns, whatever they are called."""
    file, end = grid.file, len(grid.rows)
    if not end:
        raise NotGenotypes(f"{file.path.name} has no rows with a name and calls below its header.")
    earliest = max(end - EDGE, 0)
    while (
        end > earliest
        and grid.labels[end - 1] not in file.known
        and mostly_fractions(grid.rows[end - 1][:2000].tolist())
    ):
        end -= 1
    if 2 * end > len(grid.rows) > end and all(row.dtype == np.int8 for row in grid.rows[:end]):
        file.notes.append(
            f"Skipped the closing fractions in {file.path.name} ({examples(grid.labels[end:])}), which are not calls."
        )
        del grid.labels[end:], grid.lines[end:], grid.rows[end:]


def data_rows(
    rows: Rows, body: Iterable[Row], names: list[str], layout: TableLayout, known: Collection[str]
) -> Iterator[Row]:
    """Without comments, totals, repeated headers and rows that describe columns; none is ragged."""
    skipped: list[str] = []
    lone: list[Row] = []  # a name without calls is a footer, unless calls follow it
    started = False

    def checked(row: Row) -> Row:
        if len(row.cells) < max(layout.calls.stop, extent(names)) or extent(row.cells) > len(names):
            raise ragged(rows, row, len(names))
        return row

    for row in body:
        lead = next(filter(None, map(clean, row.cells)))
        word = column_names.plain(lead).rstrip(":")
        label = clean(row.cells[layout.label]) if layout.label < len(row.cells) else lead
        is_lone = extent(row.cells) <= 1
        comment = lead.startswith("#") and (is_lone or len(row.cells) != len(names) or not lead[1:2].isalnum())
        is_summary = word in SUMMARY_ROWS or word in column_names.STATISTICS
        describes_columns = not started and (
            not label or (word in column_names.ABOUT_MARKERS and not (is_summary and lead in known))
        )
        repeats_header = label == names[layout.label] and row.cells[-3:] == names[-3:]
        if repeats_header or describes_columns or (lead not in known and (comment or is_summary)):
            skipped.append(lead)
        elif is_lone and lead not in known and (row.finished or " " in lead):
            lone.append(row)
        else:
            yield from map(checked, [*lone, row])
            lone, started = [], True
    skipped += [clean(row.cells[0]) for row in lone]
    if skipped:
        rows.notes.append(
            f"Skipped {counted(len(skipped), 'row')} without calls in {rows.path.name} ({examples(skipped)})."
        )
