"""Reports of Diversity Arrays: SNPs in one row or in two, and SilicoDArT's presence and absence."""

import re

import numpy as np

from gpexplore.genetics.marker_map import MarkerMap
from gpexplore.io.genotypes.call_codes import MISSING, CallCodes
from gpexplore.io.genotypes.genotype_file import GenotypeFile, NotGenotypes
from gpexplore.io.genotypes.grid import CallGrid, grid_below
from gpexplore.io.genotypes.registry import BY_CELLS, FORMATS, Candidate, Format
from gpexplore.io.genotypes.repeats import merge_repeats
from gpexplore.io.maps.positions import build_map, parse_positions
from gpexplore.io.tables import column_names
from gpexplore.io.tables.cells import readings
from gpexplore.io.tables.headers import extent
from gpexplore.runtime.errors import UserError

SILICO = "SilicoDArT"
SCORES = {"0": 0, "1": 1, "2": 2, "-": MISSING}
# In one row, 0 is the reference's homozygote, 1 the SNP's, and 2 the heterozygote.
COPIES = np.array([0, 2, 1], np.int8)
_METRIC = re.compile(
    r"alleleid|cloneid|(allele|trimmed)sequence(ref|snp)?|snp|snpposition|(chrom|aln(cnt|evalue)).+\D.+|callrate"
    r"|oneratio(ref|snp)?|freq(homref|homsnp|hets)|pic(ref|snp)?|avg(pic|count(ref|snp)|readdepth)|repavg"
    r"|reproducibility|stdevreaddepth|qpmr|totalpicrepsnptest|rdepth"
)
_ALLELE_ID = re.compile(r"\d+\|F\|\d+-.*:[ACGT]>[ACGT]")
_CHANGE = re.compile(r"([ACGT]+)>([ACGT]+)")


def _header(file: Candidate) -> int | None:
    def is_header(words: list[str]) -> bool:
        metrics = len(set(filter(_METRIC.fullmatch, words)) - {"snp"})
        return "alleleid" in words[:3] or metrics > (1 if "cloneid" in words[:3] else 3)

    if (found := file.find_row(is_header)) is not None:
        return found
    # Where the headings were changed: the stars, or else DArT's names of markers with its dash for no call.
    sample = [row.cells for row in file.rows.sample]
    if len(sample) > 3 and sample[0][0] == sample[1][0] == "*":
        return next((index for index, cells in enumerate(sample) if cells[0] != "*"), None)
    if len(sample) > 1 and all(_ALLELE_ID.fullmatch(cells[0]) for cells in sample[1:]):
        scores = {cell for cells in sample[1:] for cell in cells[1:]}
        return 0 if "-" in scores and scores <= SCORES.keys() else None
    return None


@FORMATS.register("dart", Format(label="DArT", order=BY_CELLS, recognises=lambda file: _header(file) is not None))
def read_dart(file: Candidate) -> GenotypeFile:
    """Counts the SNP allele."""
    header = _header(file) or 0
    start, names = _first_sample(file, header), file.rows.sample[header].cells
    words = [column_names.plain(name) for name in names[:start]]
    label = words.index("alleleid") if "alleleid" in words else words.index("cloneid") if "cloneid" in words else 0
    codes = CallCodes(file.options, gaps=True)
    first_cells = [cell for row in file.rows.sample[header + 1 :] for cell in row.cells[start : start + 100]]
    if len({cell for cell in first_cells if cell.isdecimal()} - SCORES.keys() - codes.missing) > 2:
        raise NotGenotypes(f"{file.path.name} holds counts of reads, not calls. Give DArT's report of SNP scores.")
    if not codes.in_letters(first_cells):
        codes = CallCodes(file.options, SCORES)
    grid, leading = grid_below(file, header, slice(start, None), codes, True, lambda row: row.cells[label])
    about = dict(reversed(list(zip(words, leading, strict=True))))
    kind = "DArT"
    if grid.letters:
        pass
    elif _in_two_rows(grid, about):
        kind, about = "DArT, two rows to a marker", {word: cells[1::2] for word, cells in about.items()}
        _join_rows(grid)
    elif "alleleid" not in about and "snp" not in about and all(row.max() < 2 for row in grid.rows):
        kind, grid.rows = SILICO, [np.where(row < 0, row, 2 * row) for row in grid.rows]
        file.notes.append("A fragment's presence and absence are read as the two homozygotes.")
    elif _was_recoded(grid, about.get("freqhets", [])):
        file.notes.append(
            f"In {file.path.name}, FreqHets shows that 1 is the heterozygote, unlike in DArT's own files."
        )
    else:
        kind, grid.rows = (
            "DArT, one row to a marker",
            [np.where(row < 0, row, COPIES[row.clip(0)]) for row in grid.rows],
        )
        file.notes.append("As DArT defines it, 1 is read as the SNP's homozygote and 2 as the heterozygote.")
    grid = merge_repeats(grid)
    return GenotypeFile(tuple(grid.across), grid.genotypes(_markers(file, grid.labels, about)), kind)


def _first_sample(file: Candidate, header: int) -> int:
    """Above the header, stars fill the columns that hold no sample. Users often delete those rows."""
    sample = file.rows.sample
    if header and (above := sample[header - 1].cells)[0] == "*":
        return next((index for index, cell in enumerate(above) if cell != "*"), len(above))
    names, codes = sample[header].cells, CallCodes(file.options)
    words = file.headings[header]
    start = 1 + max(index for index, word in enumerate(words) if _METRIC.fullmatch(word) or not index)

    def holds_calls(column: int) -> bool:
        found = [codes[row.cells[column]] for row in sample[header + 1 :] if column < len(row.cells)]
        return 2 * sum(code >= MISSING and code % 1 == 0 for code in found) > len(found)

    return next((column for column in range(start, extent(names)) if holds_calls(column)), start)


def _in_two_rows(grid: CallGrid, about: dict[str, list[str]]) -> bool:
    """The reference's row comes first and names no SNP: 100|F|0--8:A>G, then 100|F|0-8:A>G-8:A>G."""
    if "snp" in about and any(about["snp"]):
        is_reference = [not cell or cell == "NA" for cell in about["snp"]]
    else:
        is_reference = ["--" in label for label in grid.labels]
    if not any(is_reference):
        clones = about.get("cloneid") or [label.partition("|")[0] for label in grid.labels]
        return clones[::2] == clones[1::2] and all(row.max() < 2 for row in grid.rows)
    for index, reference in enumerate([*is_reference, True]):
        if reference == bool(index % 2):
            line = grid.lines[min(index, len(grid.lines) - 1)]
            raise UserError(f"{grid.file.place(line)} lacks its partner in a report with two rows to a marker.")
    return True


def _join_rows(grid: CallGrid) -> None:
    """Each row scores the presence of one allele. With neither, the fragment is absent and there is no call."""
    joined = []
    for index in range(0, len(grid.rows), 2):
        reference, snp = grid.rows[index : index + 2]
        clones = {label.partition("|")[0] for label in grid.labels[index : index + 2]}
        if max(reference.max(), snp.max()) > 1 or (len(clones) > 1 and "|" in grid.labels[index]):
            raise UserError(f"{grid.file.place(grid.lines[index])} and the next are not one marker's rows of 0 and 1.")
        called = (reference >= 0) & (snp >= 0) & (reference + snp > 0)
        joined.append(np.where(called, 1 + snp - reference, MISSING).astype(np.int8))
    grid.rows, grid.labels, grid.lines = joined, grid.labels[1::2], grid.lines[1::2]


def _was_recoded(grid: CallGrid, stated: list[str]) -> bool:
    """Users recode a report to 0/1/2 and keep its columns; its own share of heterozygotes tells."""
    errors = np.zeros(2)
    for row, cell in zip(grid.rows[:2000], stated, strict=False):
        share = next((value for value in readings(cell) if value is not None), None)
        if share is not None and (called := np.count_nonzero(row >= 0)):
            errors += [abs(np.count_nonzero(row == code) / called - share) for code in (1, 2)]
    return bool(3 * errors[0] < errors[1])


def _markers(file: Candidate, names: list[str], about: dict[str, list[str]]) -> MarkerMap:
    def column(pattern: str) -> list[str] | None:
        return next((cells for word, cells in reversed(about.items()) if re.match(pattern, word)), None)

    changes = [_CHANGE.search(cell) for cell in about.get("snp", names)]
    alleles, others = ([change[side] if change else "" for change in changes] for side in (2, 1))
    positions = column("chrompossnp") or column("chrompos")
    bp = parse_positions(file.path, names, positions) if positions else None
    return build_map(names, column("chrom(?!pos)"), bp, None, alleles, others)
