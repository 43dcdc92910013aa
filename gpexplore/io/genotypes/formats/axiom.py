"""Axiom arrays, from the Analysis Suite or Array Power Tools: a row to a probeset, with calls and annotations."""

import re

from gpexplore.io.genotypes.call_codes import MISSING, CallCodes
from gpexplore.io.genotypes.genotype_file import GenotypeFile, NotGenotypes
from gpexplore.io.genotypes.grid import CallGrid, whole_rows
from gpexplore.io.genotypes.registry import BY_CELLS, FORMATS, Candidate, Format
from gpexplore.io.genotypes.repeats import merge_repeats
from gpexplore.io.maps.positions import build_map, parse_positions
from gpexplore.io.tables import column_names
from gpexplore.io.tables.cells import clean
from gpexplore.io.tables.headers import extent
from gpexplore.io.wording import counted, examples

# OTV is an off-target variant, which leaves the call unknown.
NO_CALLS = dict.fromkeys(("NOCALL", "-1", "OTV", "-2", "---"), MISSING)
COPIES_OF_B = {"AA": 0, "AB": 1, "BB": 2, "0": 0, "1": 1, "2": 2} | NO_CALLS
# Those of the annotations whose cells could pass for calls.
_ANNOTATION = re.compile(
    r"chr(id|omosome)?|chromosome(start|stop)|start|stop|position|strand|(ref|alt)?allele[ab]?|nclus|n(aa|ab|bb|nc|a|b|cn0|otv)"
    r"|nminorallele|hemizygous|best(probeset|andrecommended)|homhet|cr|(hom)?fld|hetso|homro|minorallelefrequency|hw(p|chi).*"
    r"|specialsnpchr|gendermetrics|callmodified|orderedalleles|.*(confidence|logratio|strength|signal[ab]?)|dbsnp.*"
)
_FILE_ENDING = re.compile(
    r"(\.CEL|\.AxiomGT1\.chp)?([_ ]call([_ ]codes?)?|[_ ]forward[_ ]strand[_ ]base[_ ]calls?)?$", re.IGNORECASE
)


def _header(file: Candidate) -> int | None:
    return file.find_row(lambda words: words[0] == "probesetid" and len(words) > 1)


@FORMATS.register("axiom", Format(label="Axiom", order=BY_CELLS, recognises=lambda file: _header(file) is not None))
def read_axiom(file: Candidate) -> GenotypeFile:
    """Counts allele B, or the rarer where the calls are bases."""
    header, rows = _header(file) or 0, file.rows
    names, body = rows.sample[header].cells, rows.sample[header + 1 :]
    words, bases = [column_names.plain(name) for name in names[: extent(names)]], CallCodes(file.options, gaps=True)
    bases.missing |= {"otv", "-1", "-2"}

    ids_in_use = max(file.clues(), key=lambda clue: len(clue.intersection(names)), default=set())

    def is_sample(column: int) -> bool:
        cells = [row.cells[column] for row in body[:50] if column < len(row.cells)]
        if not words[column] or (_ANNOTATION.fullmatch(words[column]) and names[column] not in ids_in_use):
            return False
        return 2 * sum(bases.is_call(cell) and bases[cell] % 1 == 0 for cell in cells) > len(cells)

    samples = [column for column in range(1, len(words)) if is_sample(column)]
    if with_ending := {column for column in samples if _FILE_ENDING.sub("", names[column]) != names[column]}:
        samples = [column for column in samples if column in with_ending or names[column] in ids_in_use]
    first_cells = [row.cells[column] for row in body[:50] for column in samples[:50] if column < len(row.cells)]
    # Confidences are often written 0.00000, and a table of each probeset's quality has columns of 0 and 1.
    is_quality = "cr" in words[: min(samples, default=0)] and not with_ending and not ids_in_use.intersection(names)
    if not samples or is_quality or 20 * sum(bases[cell] % 1 > 0 for cell in first_cells) > len(first_cells):
        raise NotGenotypes(f"{file.path.name} lists Axiom probesets, but no calls. Give the file of calls.")
    ids = _sample_ids([names[column] for column in samples], file.known)
    if others := [names[column] for column in sorted(set(range(1, len(words))).difference(samples))]:
        file.notes.append(
            f"{counted(len(others), 'column')} of {file.path.name} hold no calls ({examples(others, 30)})."
        )
    in_bases = any(
        re.search("[CGT]/|/[ACGT]|^[ACGT][CGT]$", row.cells[c])
        for row in body
        for c in samples[:20]
        if c < len(row.cells)
    )
    grid = CallGrid(file, ids, bases if in_bases else CallCodes(file.options, COPIES_OF_B), True)
    meanings = ({"chrid", "chr", "chromosome"}, {"start", "chromosomestart", "position"}, {"alleleb"}, {"allelea"})
    columns = [column_names.find(names, meaning) for meaning in meanings]
    about: list[list[str]] = [[] for _ in columns]
    for row in whole_rows(rows, rows.after(header), len(words)):
        grid.add(row.line, row.cells[0], [row.cells[column] for column in samples])
        for cells, column in zip(about, columns, strict=True):
            cells.append("" if column is None or row.cells[column] == "---" else clean(row.cells[column]))
    chromosomes, positions, b, a = about
    bp = parse_positions(file.path, grid.labels, positions)
    alleles, others = ([allele or letter for allele in side] for side, letter in ((b, "B"), (a, "A")))
    markers, grid = build_map(grid.labels, chromosomes, bp, None, alleles, others), merge_repeats(grid)
    return GenotypeFile(tuple(grid.across), grid.genotypes(markers))


def _sample_ids(headings: list[str], known: set[str]) -> list[str]:
    """Without the endings of their files, unless the phenotypes have them too."""
    forms = [
        [_FILE_ENDING.sub("", name) for name in headings],
        [name.removesuffix("_call_code") for name in headings],
        headings,
    ]
    return max(forms, key=lambda ids: len(known.intersection(ids)))
