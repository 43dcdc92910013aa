"""A table with a line to each call, as databases export it: a sample, a marker, and a genotype or two alleles."""

from gpexplore.io.genotypes.call_codes import CallCodes
from gpexplore.io.genotypes.genotype_file import GenotypeFile
from gpexplore.io.genotypes.grid import whole_rows
from gpexplore.io.genotypes.long_calls import gather
from gpexplore.io.genotypes.registry import BY_CELLS, FORMATS, Candidate, Format
from gpexplore.io.maps.positions import build_map
from gpexplore.io.tables import column_names
from gpexplore.io.tables.headers import extent

CALL = {"call", "genotype", "gt", "dosage", "value", "result"}


def _header(file: Candidate) -> int | None:
    return next((index for index in range(min(len(file.headings), 20)) if _columns(file, index)), None)


def _columns(file: Candidate, header: int) -> list[int]:
    names, words = file.rows.sample[header].cells, file.headings[header]
    call = column_names.find(words, CALL)
    parts = [words.index("allele1"), words.index("allele2")] if {"allele1", "allele2"} <= set(words) else [call]
    marker = column_names.find(words, column_names.MARKER)
    others = (index for index in range(len(words)) if index not in (marker, *parts))
    sample = next((index for index in others if column_names.names_individuals(names[index])), None)
    columns = [column for column in (sample, marker, *parts) if column is not None]
    return columns if len(names) < 20 and len(columns) == 2 + len(parts) else []


@FORMATS.register(
    "long",
    Format(label="a table with a line to each call", order=BY_CELLS, recognises=lambda file: _header(file) is not None),
)
def read_long_table(file: Candidate) -> GenotypeFile:
    rows, header = file.rows, _header(file) or 0
    sample, marker, *parts = _columns(file, header)
    body = whole_rows(rows, rows.after(header), extent(rows.sample[header].cells))
    calls = ((line, cells[sample], cells[marker], "/".join(cells[part] for part in parts)) for line, cells, _ in body)
    spellings = [
        ["/".join(row.cells[part] for part in parts if part < len(row.cells))] for row in rows.sample[header + 1 :]
    ]
    codes = CallCodes.for_table(spellings, file.options)
    codes.missing |= {"/", "na/na", "0/0"} if len(parts) > 1 else set()
    grid = gather(file, calls, codes)
    return GenotypeFile(tuple(grid.labels), grid.genotypes(build_map(grid.across)))
