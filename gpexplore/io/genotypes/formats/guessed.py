"""A table of calls in no program's layout, either way round. It is tried last, and refuses where it is unsure."""

from itertools import chain

from gpexplore.io.genotypes.call_codes import CallCodes
from gpexplore.io.genotypes.genotype_file import GenotypeFile, checked_ids
from gpexplore.io.genotypes.grid import CallGrid
from gpexplore.io.genotypes.registry import BY_GUESSING, FORMATS, Candidate, Format
from gpexplore.io.genotypes.table.allele_pairs import join_alleles, paired_names
from gpexplore.io.genotypes.table.header import find_header, with_names_first
from gpexplore.io.genotypes.table.layout import find_layout, find_orientation
from gpexplore.io.genotypes.table.rows import data_rows, drop_statistics
from gpexplore.io.maps.positions import build_map, table_positions
from gpexplore.io.options import MARKERS_IN_ROWS
from gpexplore.io.tables import column_names
from gpexplore.io.tables.cells import clean
from gpexplore.io.tables.headers import COLUMNS_SEEN, filled
from gpexplore.io.tables.table import TextTable
from gpexplore.io.wording import examples


@FORMATS.register("table", Format(label="a table", order=BY_GUESSING, recognises=lambda file: True))
def read_table_of_calls(file: Candidate) -> GenotypeFile:
    path, rows, options, notes = file.path, file.rows, file.options, file.notes
    codes = CallCodes.for_table([row.cells[1:COLUMNS_SEEN] for row in rows.sample[1:]], options)
    names, body, rest = with_names_first(rows, *find_header(rows, codes), codes)
    sample = [row.cells + [""] * (len(names) - len(row.cells)) for row in body if filled(row.cells) > 1]
    layout = find_layout(path, names, sample, codes, file.known, options)
    described = [*range(layout.calls.start), *range(layout.calls.stop, len(names))]
    places: dict[int, list[str]] = {i: [] for i in described if column_names.plain(names[i]) in column_names.PLACES}
    grid = CallGrid(
        file, names[layout.calls], codes, options.orientation == MARKERS_IN_ROWS if options.orientation else None
    )
    for row in data_rows(rows, chain(body, rest), names, layout, file.known):
        grid.add(row.line, row.cells[layout.label], row.cells[layout.calls])
        for index, cells in places.items():
            cells.append(clean(row.cells[index]))
    drop_statistics(grid)
    leading = names[: layout.calls.start]
    orientation = options.orientation or find_orientation(path, leading, grid.labels, grid.across, file.clues())
    if others := [names[index] for index in described if index != layout.label and names[index]]:
        notes.append(f"These columns of {path.name} are not calls: {examples(others, 30)}.")

    grid.by_marker = by_marker = orientation == MARKERS_IN_ROWS
    ids = checked_ids(path, grid.across if by_marker else grid.labels)
    markers, step = list(grid.labels if by_marker else grid.across), 1
    if (stems := paired_names(markers)) and join_alleles(grid, stems):
        notes.append(f"{path.name} has two {'rows' if by_marker else 'columns'} to a marker, read as its two alleles.")
        markers, step = stems, 2
    markers = [name or f"marker {number}" for number, name in enumerate(markers, 1)]
    columns = {names[i]: tuple(cells[: step * len(markers) : step]) for i, cells in places.items() if by_marker}
    table = TextTable(path, rows.separator, tuple(columns), tuple(columns.values()), tuple(grid.lines))
    marker_map = build_map(markers, *table_positions(table, options, notes))
    return GenotypeFile(ids, grid.genotypes(marker_map), f"a table with {orientation.replace('-', ' ')}")
