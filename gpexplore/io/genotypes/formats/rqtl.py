"""The calls of an R/qtl cross file, upright (csv, csvs) or rotated (csvr, csvsr)."""

from itertools import chain, islice

from gpexplore.io.genotypes.call_codes import CallCodes
from gpexplore.io.genotypes.genotype_file import GenotypeFile, checked_ids
from gpexplore.io.genotypes.grid import CallGrid
from gpexplore.io.genotypes.registry import BY_CELLS, FORMATS, Candidate, Format
from gpexplore.io.maps.positions import build_map, parse_positions
from gpexplore.io.tables.crosses import is_cross, read_cross

# D is "not BB" and C "not AA", which leave the number of copies open.
PARTIAL = {"c", "d", "not aa", "not bb"}


def _recognises(file: Candidate) -> bool:
    """A table with a column to each individual may have their groups under their ids."""
    if not is_cross(file.rows):
        return False
    first, second = file.rows.sample[:2]
    is_upright = not second.cells[0]
    return not is_upright or all(2 * len(clue.intersection(first.cells)) < len(first.cells) for clue in file.clues())


@FORMATS.register("rqtl", Format(label="R/qtl", order=BY_CELLS, recognises=_recognises))
def read_rqtl(file: Candidate) -> GenotypeFile:
    cross = read_cross(file.rows)
    first = list(islice(cross.records, 200))
    sample = [row.cells[cross.traits : cross.traits + 200] for row in first]
    spellings = {cell.strip().upper() for row in sample for cell in row}
    codes = CallCodes.for_table(sample, file.options)
    if spellings <= set("123") | {"", "-", "NA"} and not file.options.ploidy:
        codes.highest = 3
    partial = PARTIAL if {"A", "B"} <= spellings else PARTIAL - {"c", "d"}
    codes.missing |= partial
    grid = CallGrid(file, cross.names[cross.traits :], codes, False)
    for row in chain(first, cross.records):
        grid.add(row.line, row.cells[cross.id_column], row.cells[cross.traits :])
    if used := sorted(cell for cell in codes if cell.lower() in partial):
        file.notes.append(f"Calls that only rule out one homozygote are read as missing ({', '.join(used)}).")
    cm = parse_positions(file.path, grid.across, cross.positions) if cross.positions else None
    markers = build_map(grid.across, cross.chromosomes, None, cm)
    return GenotypeFile(checked_ids(file.path, grid.labels), grid.genotypes(markers))
