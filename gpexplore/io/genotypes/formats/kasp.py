"""KASP results from LGC and Intertek: a grid of samples by assays, or a line to each well."""

import re
from collections.abc import Iterator
from itertools import chain

from gpexplore.io.genotypes.call_codes import CallCodes
from gpexplore.io.genotypes.genotype_file import GenotypeFile
from gpexplore.io.genotypes.grid import whole_rows
from gpexplore.io.genotypes.long_calls import Call, gather
from gpexplore.io.genotypes.registry import BY_CELLS, FORMATS, Candidate, Format
from gpexplore.io.maps.positions import build_map
from gpexplore.io.tables.cells import clean
from gpexplore.io.tables.column_names import plain
from gpexplore.io.tables.headers import extent
from gpexplore.io.tables.rows import Row
from gpexplore.io.wording import examples
from gpexplore.runtime.errors import UserError

NO_CALLS = {"bad", "dupe", "ntc", "empty", "short", "over"}
CONTROLS = {"", "ntc", "empty", "blank", "water", "h2o"}
# Calls by dye, where the assay's bases were not entered.
BY_DYE = {"X:X": "AA", "X:Y": "AB", "Y:X": "AB", "Y:Y": "BB"}
CORNER = "dna\\assay"
WELL_COLUMNS = ("subjectid", "snpid", "call")
_ABOUT_SAMPLES = re.compile(r"plate|well|customer|subjectid|samplename|designation|^(remark|comment|note)s?$")


def _is_header(words: list[str]) -> bool:
    return CORNER in words[:3] or set(WELL_COLUMNS) <= set(words)


def _recognises(file: Candidate) -> bool:
    titled = file.headings[0][0].startswith(("kbiosciences", "lgcgenomics", "lgcbiosearch"))
    return titled or file.find_row(_is_header) is not None or _subject_row(file) is not None


def _subject_row(file: Candidate) -> int | None:
    """Intertek's own grid, which leads with plate and well."""

    def is_header(words: list[str]) -> bool:
        return "subjectid" in words[:4] and any("plate" in word or "well" in word for word in words[:4])

    return file.find_row(is_header)


@FORMATS.register("kasp", Format(label="KASP", order=BY_CELLS, recognises=_recognises))
def read_kasp(file: Candidate) -> GenotypeFile:
    """Controls without DNA are left out, and the wells of one sample are merged."""
    rows = file.rows
    body = chain(rows.sample, rows.rest)
    subject_row = _subject_row(file)
    # Lists of plates and assays come first, and may be longer than the sample.
    for index, row in enumerate(body):
        words = [plain(cell) for cell in row.cells[:60]]
        if _is_header(words) or index == subject_row:
            break
    else:
        raise UserError(f"{file.path.name} has neither a grid under DNA \\ Assay nor SubjectID, SNPID and Call.")
    names = row.cells[: extent(row.cells)]
    records, controls = whole_rows(rows, body, len(names)), set()

    def samples(column: int) -> Iterator[Row]:
        for record in records:
            if (name := clean(record.cells[column])).lower() in CONTROLS and (not name or name not in file.known):
                controls.add(name or "no name")
            else:
                yield record

    def calls() -> Iterator[Call]:
        if set(WELL_COLUMNS) <= set(words):
            subject, assay, call = map(words.index, WELL_COLUMNS)
            return ((line, cells[subject], cells[assay], cells[call]) for line, cells, _ in samples(subject))
        subject = words.index(CORNER if CORNER in words else "subjectid")
        assays = [j for j in range(subject + 1, len(names)) if not _ABOUT_SAMPLES.search(plain(names[j]))]
        if others := [name for name in names[subject + 1 :] if _ABOUT_SAMPLES.search(plain(name))]:
            file.notes.append(f"These columns of {file.path.name} are not calls: {examples(others, 30)}.")
        return ((line, cells[subject], names[j], cells[j]) for line, cells, _ in samples(subject) for j in assays)

    codes = CallCodes(file.options, gaps=True)
    codes.missing |= NO_CALLS
    grid = gather(file, ((line, name, assay, BY_DYE.get(c, c)) for line, name, assay, c in calls()), codes)
    if controls:
        file.notes.append(f"Left out the control wells of {file.path.name} ({', '.join(sorted(controls))}).")
    return GenotypeFile(tuple(grid.labels), grid.genotypes(build_map(grid.across)))
