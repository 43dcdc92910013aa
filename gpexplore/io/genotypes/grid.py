"""Calls in rows and columns, from their codes to genotypes. Each layout finds the cells, and a grid does the rest."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.marker_map import MarkerMap
from gpexplore.io import limits
from gpexplore.io.genotypes.alleles import count_minor_alleles
from gpexplore.io.genotypes.call_codes import FIRST_LETTERS, INVALID, MISSING, CallCodes
from gpexplore.io.genotypes.genotype_file import BLOCK_CALLS, pack_calls
from gpexplore.io.genotypes.letter_codings import StrangeCall, alleles_of_calls
from gpexplore.io.genotypes.numeric_codings import Recoding, numeric_coding
from gpexplore.io.genotypes.registry import Candidate
from gpexplore.io.tables.cells import clean
from gpexplore.io.tables.headers import extent, ragged
from gpexplore.io.tables.rows import Row, Rows
from gpexplore.io.tables.text import read_chunks
from gpexplore.io.wording import examples, shortened
from gpexplore.runtime.arrays import Array, blocks
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.job import checkpoint
from gpexplore.runtime.messages import option


@dataclass
class CallGrid:
    file: Candidate
    across: Sequence[str]
    codes: CallCodes
    by_marker: bool | None  # whether rows are markers; None until that is known
    labels: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    rows: list[Array] = field(default_factory=list)
    letters: bool | None = None
    fractional: bool = False
    is_long: bool = False  # the file has a line to each call

    def __post_init__(self) -> None:
        path, width = self.file.path, len(self.across)
        limits.check_size(path, width if self.by_marker else 0, width)
        # Counting lines is far quicker than reading them.
        if not self.is_long and path.stat().st_size > 2 * width * limits.MARKERS:
            lines = sum(chunk.count(b"\n") for chunk in read_chunks(path, "utf-8"))
            limits.check_size(path, 0, lines - 100)

    def add(self, line: int, label: str, cells: Sequence[str]) -> None:
        calls = self.codes.encode(cells)
        if self.letters is None and calls.max() > MISSING:
            self.letters = bool(2 * (calls >= FIRST_LETTERS).sum() > (calls > MISSING).sum())
        foreign = (calls != MISSING) & ((calls == INVALID) | ((calls >= FIRST_LETTERS) != bool(self.letters)))
        if foreign.any():
            column = int(foreign.argmax())
            usual = "letters such as AG" if self.letters else f"a dosage from 0 to {self.codes.highest}"
            problem = (
                f"not one of {', '.join(self.codes.fixed)}" if self.codes.fixed else f"not {usual} like the others"
            )
            raise self.fault(line, label, column, cells[column], problem)
        self.add_codes(line, label, calls)

    def add_codes(self, line: int, label: str, calls: Array) -> None:
        self.labels.append(clean(label))
        self.lines.append(line)
        self.rows.append(calls)
        self.fractional = self.fractional or calls.dtype != np.int8
        size = len(self.rows), len(calls)
        # Until it is known which way round the table is, the shorter axis must fit the individuals.
        limits.check_size(
            self.file.path, *(sorted(size) if self.by_marker is None else size[:: 1 - 2 * self.by_marker])
        )
        (limits.check_dosages if self.fractional else limits.check_table_calls)(self.file.path, size[0] * size[1])

    def fault(self, line: int, label: str, column: int, cell: str, problem: str) -> UserError:
        heading = self.across[column] or f"column {column + 1} of the calls"
        polyploid = f" For a polyploid, give {option('ploidy')}." * (not self.letters and not self.codes.fixed)
        return UserError(
            f'{self.file.place(line)}: the call of {clean(label)} under {heading} is "{shortened(clean(cell))}", which '
            f"is {problem}. Correct it, or give it to {option('missing_call')} if it means no call.{polyploid}",
            "missing_call",
        )

    def genotypes(self, markers: MarkerMap, are_copies: bool = False) -> Genotypes:
        """`are_copies` says that numbers count an allele as they stand, as a program's own codes always do."""
        file = self.file
        if not self.rows:
            raise UserError(f"{file.path.name} has no rows of calls below its header.")
        symbols = {clean(cell) for cell, code in self.codes.items() if code == MISSING} - {"", "NA"}
        if symbols and not self.codes.fixed and any(row.min() == MISSING for row in self.rows):
            file.notes.append(f"In {file.path.name}, these mean no call: {examples(sorted(symbols), 10)}")
        if self.letters:
            return self._from_letters(markers)
        recode: Recoding
        if are_copies or self.codes.fixed:
            recode, ploidy = (lambda block: block), 2 if self.codes.fixed else self.codes.highest
        else:
            recode, ploidy = numeric_coding(
                file.path, self.rows, bool(self.by_marker), self.codes, file.options, file.notes
            )
        numbers = (recode(np.where(block == MISSING, np.float32(np.nan), block)) for block in self._blocks())
        return replace(pack_calls(file.path, numbers, ploidy), map=markers)

    def _blocks(self) -> Iterator[Array]:
        """Markers × individuals."""
        rows = self.rows
        n, m = (len(rows[0]), len(rows)) if self.by_marker else (len(rows), len(rows[0]))
        limits.check_size(self.file.path, n, m)
        for block in blocks(m, 4 * BLOCK_CALLS // n):
            checkpoint()
            yield np.stack(rows[block]) if self.by_marker else np.stack([row[block] for row in rows]).T.copy()

    def _from_letters(self, markers: MarkerMap) -> Genotypes:
        spelled, given = self.codes.spelled, self.file.options.ploidy
        size = FIRST_LETTERS + len(spelled)
        counts = sum((np.bincount(row.clip(0).astype(int), minlength=size) for row in self.rows), np.zeros(size, int))
        try:
            used = {call: int(counts[code]) for call, code in spelled.items() if counts[code]}
            alleles, ploidy = alleles_of_calls(used, int(given) if given else None)
        except StrangeCall as strange:
            row = next(index for index, calls in enumerate(self.rows) if (calls == spelled[strange.call]).any())
            column = int((self.rows[row] == spelled[strange.call]).argmax())
            raise self.fault(
                self.lines[row], self.labels[row], column, "".join(strange.call), strange.problem
            ) from None
        if ploidy > 2:
            limits.check_dosages(self.file.path, len(self.rows) * len(self.rows[0]))
        names = ["", *sorted({allele for call in alleles.values() for allele in call})]
        copies, unnamed = np.zeros((ploidy, size), np.min_scalar_type(len(names))), np.zeros(size, bool)
        for call, its_alleles in alleles.items():
            copies[:, spelled[call]] = [names.index(allele) for allele in its_alleles] or 0
            unnamed[spelled[call]] = not its_alleles
        if unnamed.any():
            self.file.notes.append("H is read as the heterozygote, and each other letter as a homozygote.")
        indices = (block.clip(0).astype(np.intp) for block in self._blocks())
        decoded = (([copy[block] for copy in copies], unnamed[block] if unnamed.any() else None) for block in indices)
        return count_minor_alleles(self.file.path, decoded, names, markers, ploidy, self.file.notes)


def whole_rows(rows: Rows, body: Iterable[Row], width: int) -> Iterator[Row]:
    """A program writes every cell of every row."""
    for row in body:
        if len(row.cells) < width or extent(row.cells) > width:
            raise ragged(rows, row, width)
        yield row


def grid_below(
    file: Candidate,
    header: int,
    calls: slice,
    codes: CallCodes,
    by_marker: bool,
    label: Callable[[Row], str] | None = None,
) -> tuple[CallGrid, list[list[str]]]:
    """The grid under a row of the sample, and by column the cells that lead each row."""
    names = file.rows.sample[header].cells
    width = extent(names)
    grid, leading = CallGrid(file, names[:width][calls], codes, by_marker), []
    if not grid.across:
        raise UserError(f"{file.path.name} has no columns of calls.")
    for row in whole_rows(file.rows, file.rows.after(header), width):
        grid.add(row.line, label(row) if label else row.cells[0], row.cells[:width][calls])
        leading.append([clean(cell) for cell in row.cells[: calls.start]])
    if not leading:
        raise UserError(f"{file.path.name} has no rows of calls below its header.")
    return grid, [list(column) for column in zip(*leading, strict=True)]
