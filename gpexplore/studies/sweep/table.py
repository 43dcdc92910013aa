"""The table of a sweep: its columns, and its rows in memory and as text."""

import csv
import io
import json
import math
from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from gpexplore import __version__
from gpexplore.io.results.outputs import csv_text
from gpexplore.runtime.arrays import Floats
from gpexplore.runtime.messages import Message, marked
from gpexplore.scenario.values import plain
from gpexplore.studies.sweep.cells import SETTINGS, Cells
from gpexplore.studies.sweep.kinds import ACCURACY, RowKind

# Columns may be added under the same format; to change one's meaning is a new format, and the old stay readable.
FORMAT = 1
SCORES = ACCURACY.scores
# Up to this many cells, each one's first row lists the grid's values, so that an unfinished file still tells them.
LISTED_CELLS = 1000


def file_columns(kind: RowKind = ACCURACY) -> tuple[str, ...]:
    return (*SETTINGS, "replicate", *kind.columns, "cell", "version", "grid", "varied", "sweep_id", "sweep_format")


class SweepTable:
    """The scores so far, and for each cell that failed, the reason at its first failing replicate.

    `scores` has each row's last line, such as a programme's last cycle.
    """

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.columns = file_columns(cells.kind)
        self.header = f"{','.join(self.columns)}\n".encode()
        self.scores = np.full((cells.rows, len(cells.kind.scores)), np.nan)
        self._all_lines: dict[int, Floats] = {}  # of the rows that have several
        self.done = np.zeros(cells.rows, bool)
        self._failed: dict[int, tuple[int, str]] = {}

    def add(self, row: int, outcome: Iterable[float] | str) -> None:
        if isinstance(outcome, str):
            cell = int(self.cells.cell_of_row[row])
            self._failed[cell] = min(self._failed.get(cell, (row, outcome)), (row, outcome))
        else:
            lines = np.array(list(outcome), float).reshape(-1, self.scores.shape[1])
            if len(lines) > 1:
                self._all_lines[row] = lines
            self.scores[row], self.done[row] = lines[-1], True

    def _lines(self, row: int) -> Floats:
        return self._all_lines.get(row, self.scores[row : row + 1])

    @property
    def failures(self) -> dict[int, str]:
        return {cell: reason for cell, (_, reason) in sorted(self._failed.copy().items())}

    def failure_report(self, most: int = 10) -> str:
        lines = [f"  {self.cells.label(cell)}: {marked(why)}" for cell, why in list(self.failures.items())[:most]]
        more = [f"  and {len(self._failed) - most:,} more"] * (len(self._failed) > most)
        return Message("\n".join([f"{len(self._failed):,} of {len(self.cells):,} cells failed:", *lines, *more]))

    def notes(self) -> list[str]:
        if self.cells.kind is not ACCURACY:
            return []
        empty = np.unique(self.cells.cell_of_row[self.scores[:, SCORES.index("empty_folds")] > 0])
        note = f"In {len(empty):,} of {len(self.cells):,} cells some folds selected no marker; see empty_folds."
        return [note] if len(empty) else []

    def frame(self) -> pd.DataFrame:
        cells, rows = self.cells, np.flatnonzero(self.done)
        numbers, counts = self.scores[rows], cells.lines[cells.cell_of_row[rows]]
        counted = {}
        if cells.kind.counter:
            numbers = np.vstack([numbers[:0], *map(self._lines, rows.tolist())])
            counted = {cells.kind.counter: np.arange(len(numbers)) - np.repeat(counts.cumsum() - counts, counts)}
        rows = rows.repeat(counts)
        cell = cells.cell_of_row[rows]
        settings = {
            name: pd.Series([plain(value) for value in values]).array.take(cells.codes(name)[cell])
            for name, values in cells.levels.items()
        }
        scores = counted | dict(zip(cells.kind.scores, numbers.T, strict=True))
        replicate = cells.replicate_of_row[rows] + 1
        return pd.DataFrame({**settings, "replicate": replicate, **scores, "cell": cell, "version": __version__})

    def line(self, row: int) -> bytes:
        """The row in a results file: `run`'s or `breed`'s text for it, then what identifies the sweep."""
        cells, cell = self.cells, int(self.cells.cell_of_row[row])
        settings = [_field(plain(value)) for value in cells.settings(cell).values()]
        replicate, lines = cells.replicate_of_row[row], []
        for index, numbers in enumerate(self._lines(row).tolist()):
            scores = [
                *[index] * bool(cells.kind.counter),
                *("" if math.isnan(each) else repr(each) for each in numbers),
            ]
            grid = self._grid if replicate == index == 0 else ""
            about = cell, __version__, grid, " ".join(cells.varied), cells.identity, FORMAT
            lines.append(f"{','.join(map(str, [*settings, replicate + 1, *scores, *about]))}\n")
        return "".join(lines).encode()

    @cached_property
    def _grid(self) -> object:
        cells = self.cells
        values = {name: [plain(value) for value in cells.levels[name]] for name in cells.varied}
        return _field(json.dumps(values, separators=(",", ":"))) if values and len(cells) <= LISTED_CELLS else ""

    def file_bytes(self) -> bytes:
        return b"".join([self.header, *map(self.line, np.flatnonzero(self.done).tolist())])


def fields_of(line: bytes) -> list[str]:
    return next(csv.reader(io.StringIO(line.decode(errors="replace"), newline="")), [])


def _field(value: object) -> object:
    return _text_field(value) if isinstance(value, str) and value else value


@lru_cache(256)
def _text_field(text: str) -> str:
    return csv_text(pd.DataFrame({"text": [text]}), header=False).removesuffix("\n")
