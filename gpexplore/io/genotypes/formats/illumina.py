"""GenomeStudio's final reports: a line to each call, or a matrix of markers by samples."""

from collections.abc import Iterator

from gpexplore.io.genotypes.call_codes import CallCodes
from gpexplore.io.genotypes.genotype_file import GenotypeFile
from gpexplore.io.genotypes.grid import CallGrid, whole_rows
from gpexplore.io.genotypes.long_calls import Call, gather
from gpexplore.io.genotypes.registry import BY_CELLS, FORMATS, Candidate, Format
from gpexplore.io.genotypes.repeats import merge_repeats
from gpexplore.io.maps.positions import build_map, parse_positions
from gpexplore.io.tables.cells import clean
from gpexplore.io.tables.headers import extent
from gpexplore.io.tables.rows import SPACES
from gpexplore.runtime.errors import UserError

# Any of them gives the same dosages. Bases come first, as they can be matched with other files.
STRANDS = ("top", "forward", "plus", "ab", "design")


def _header(file: Candidate) -> int | None:
    sections = [row.cells[0] for row in file.rows.sample]
    if "[Header]" in sections and "[Data]" in sections:
        return min(sections.index("[Data]") + 1, len(file.headings) - 1)
    return file.find_row(lambda words: "snpname" in words and any(f"allele1{strand}" in words for strand in STRANDS))


@FORMATS.register(
    "illumina", Format(label="Illumina final report", order=BY_CELLS, recognises=lambda file: _header(file) is not None)
)
def read_final_report(file: Candidate) -> GenotypeFile:
    """Scores are not applied: GenomeStudio has already blanked the calls below its threshold."""
    header = _header(file) or 0
    if file.rows.separator == SPACES and header + 1 < len(file.headings) and "snp" in file.headings[header]:
        raise UserError(f"The columns of {file.path.name} are parted by spaces. Export the report with tabs or commas.")
    is_long = "snpname" in file.headings[header] and any(
        word.startswith(("allele1", "sampleid", "samplename")) for word in file.headings[header]
    )
    read, markers = (_read_long if is_long else _read_matrix)(file, header)
    stated = {words[0]: words[1] for words in file.headings[:header] if len(words) > 1 and words[1].isdecimal()}
    # A sample that was typed twice counts twice in the header, and users take samples out.
    if markers < int(stated.get("numsnps", 0)) and not is_long:
        raise UserError(
            f"{file.path.name} is incomplete: it has {markers:,} markers, but Num SNPs is {stated['numsnps']}."
        )
    for word, found, noun in (("numsnps", markers, "markers"), ("numsamples", len(read.ids), "samples")):
        if found != int(stated.get(word, found)):
            file.notes.append(f"{file.path.name} has {found:,} {noun}, though its header says {stated[word]}.")
    return read


def _read_long(file: Candidate, header: int) -> tuple[GenotypeFile, int]:
    rows, words = file.rows, file.headings[header]
    strand = next((each for each in STRANDS if {f"allele1{each}", f"allele2{each}"} <= set(words)), None)
    named = [words.index(word) for word in ("sampleid", "samplename") if word in words]
    call = [f"allele1{strand}", f"allele2{strand}"] if strand else ["gtype"]
    if call[0] not in words or not named:
        raise UserError(f"{file.path.name} needs the columns SNP Name, Sample ID, and Allele1 and Allele2 of a strand.")
    body = [row.cells for row in rows.sample[header + 1 :]]
    sample = max(named, key=lambda column: any(cells[column] in file.known for cells in body if column < len(cells)))
    marker, first, second = map(words.index, ("snpname", call[0], call[-1]))
    place = [words.index(word) for word in ("chr", "position") if {"chr", "position"} <= set(words)]
    places: dict[str, list[str]] = {}

    def calls() -> Iterator[Call]:
        for line, cells, _ in whole_rows(rows, rows.after(header), extent(rows.sample[header].cells)):
            if place and cells[marker] not in places:
                places[cells[marker]] = [clean(cells[column]) for column in place]
            spelling = f"{cells[first].strip()}/{cells[second].strip()}" if strand else cells[first]
            yield line, cells[sample], cells[marker], spelling

    grid = gather(file, calls(), CallCodes(file.options), is_complete=True)
    markers = build_map(grid.across)
    if places:
        chromosomes, positions = zip(*places.values(), strict=True)
        markers = build_map(grid.across, chromosomes, parse_positions(file.path, grid.across, positions))
    return GenotypeFile(tuple(grid.labels), grid.genotypes(markers)), len(grid.across)


def _read_matrix(file: Candidate, header: int) -> tuple[GenotypeFile, int]:
    """A call may carry its score: AB|0.74."""
    rows = file.rows
    names = rows.sample[header].cells
    below = rows.sample[header + 1 : header + 2]
    is_short = bool(below and names[0]) and extent(below[0].cells) == extent(names) + 1
    ids = names[not is_short : extent(names)]
    grid = CallGrid(file, ids, CallCodes(file.options), True)
    for row in whole_rows(rows, rows.after(header), len(ids) + 1):
        cells = row.cells[1 : len(ids) + 1]
        grid.add(row.line, row.cells[0], [cell.partition("|")[0] for cell in cells] if "|" in cells[0] else cells)
    grid = merge_repeats(grid)
    return GenotypeFile(tuple(grid.across), grid.genotypes(build_map(grid.labels))), len(grid.labels)
