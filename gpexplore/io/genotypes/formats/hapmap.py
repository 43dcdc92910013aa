"""HapMap, as TASSEL and GAPIT write it: eleven columns about the marker, then the calls."""

from gpexplore.io.genotypes.call_codes import CallCodes
from gpexplore.io.genotypes.genotype_file import GenotypeFile, checked_ids
from gpexplore.io.genotypes.grid import CallGrid, whole_rows
from gpexplore.io.genotypes.registry import BY_CELLS, FORMATS, Candidate, Format
from gpexplore.io.maps.positions import build_map, parse_positions
from gpexplore.io.tables.cells import clean
from gpexplore.io.tables.headers import extent

LEADING = 11
# At an indel, - is the deletion and 0 the heterozygote.
INDEL_CALLS = {"-": "-/-", "--": "-/-", "0": "+/-"}


def _header(file: Candidate) -> int | None:
    def is_header(words: list[str]) -> bool:
        own = {"strand", "assembly", "center", "protlsid", "assaylsid", "panellsid", "qccode"}.intersection(words[4:11])
        return len(words) > LEADING and (len(own) > 3 or (len(own) > 1 and words[1].startswith("allele")))

    return file.find_row(is_header)


@FORMATS.register("hapmap", Format(label="HapMap", order=BY_CELLS, recognises=lambda file: _header(file) is not None))
def read_hapmap(file: Candidate) -> GenotypeFile:
    """Alleles come from the calls, as the column of alleles is often out of date."""
    header, rows = _header(file) or 0, file.rows
    names = rows.sample[header].cells
    calls = slice(LEADING, extent(names))
    ids = checked_ids(file.path, names[calls])
    codes = CallCodes.for_table([row.cells[LEADING:200] for row in rows.sample[header + 1 :]], file.options)
    grid, chromosomes, positions = CallGrid(file, ids, codes, True), [], []
    codes.gaps = True
    for row in whole_rows(rows, rows.after(header), calls.stop):
        cells = row.cells[calls]
        is_indel = "/" in row.cells[1] and "-" in row.cells[1]
        grid.add(row.line, row.cells[0], [INDEL_CALLS.get(cell, cell) for cell in cells] if is_indel else cells)
        chromosomes.append(clean(row.cells[2]))
        positions.append(clean(row.cells[3]))
    markers = build_map(grid.labels, chromosomes, parse_positions(file.path, grid.labels, positions))
    return GenotypeFile(ids, grid.genotypes(markers))
