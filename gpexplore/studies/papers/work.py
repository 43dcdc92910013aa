"""The rows of figures, as work for the sweep engine."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from gpexplore.pipeline.workload import Workload, workload_of
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import marked
from gpexplore.runtime.threads import serial_blas
from gpexplore.studies.papers.catalogue import FIGURES
from gpexplore.studies.papers.cells import Cell, Row, Rows, batches
from gpexplore.studies.papers.figure import FigureDesign
from gpexplore.studies.papers.finished_rows import FinishedRows, key_of
from gpexplore.studies.papers.materials import Fitted, data_at_hand
from gpexplore.studies.papers.reproduction import parts_of
from gpexplore.studies.papers.scales import SCALES
from gpexplore.studies.sweep.batches import Order, Task
from gpexplore.studies.sweep.engine import Placement, on_threads, running


@dataclass(frozen=True)
class Request:
    """All that another process needs to make the same designs."""

    figures: tuple[str, ...]
    scale: str
    replicates: int | None = None
    repeats: int | None = None
    data: Path | None = None
    download: bool = False
    slow_replicates: int | None = None

    def designs(self) -> list[FigureDesign]:
        scale = SCALES[self.scale].capped(self.replicates, self.repeats, self.slow_replicates)
        data = data_at_hand(self.data, self.download)
        return [FIGURES[name].design(scale, data) for name in self.figures]


class FigureWork:
    """Without the `request` that the designs came from, it can run only in this process."""

    def __init__(
        self, designs: Sequence[FigureDesign], request: Request | None = None, filed: FinishedRows | None = None
    ) -> None:
        self._designs, self._request, self._filed = designs, request, filed
        self.parts = [part for batch in batches(cell for each in designs for cell in each.cells) for part in batch]
        self.rows = {part: row for part in self.parts if filed and (row := filed.get(part)) is not None}
        numbers = {cell: k for k, cell in enumerate(dict.fromkeys(cell for cell, _ in self.parts))}
        self.cell_of_row = np.array([numbers[cell] for cell, _ in self.parts])
        self._tasks = {cell: _task(cell) for cell in numbers}
        self.largest = max((task.workload for task in self._tasks.values()), key=lambda work: work.peak)
        self.travels = request is not None
        self._edition = hash(tuple(map(key_of, numbers))) if request else 0

    def order(self, row: int, elsewhere: bool) -> Order:
        cell, number = self.parts[row]
        if elsewhere:
            return Order(_task_elsewhere, (self._request, self._edition, key_of(cell)), number)
        return Order(self._tasks.__getitem__, (cell,), number)

    def completed(self, where: Placement, on_rows: Callable[[int], object] = lambda count: None) -> Generator[int]:
        """Each design's index, as soon as `rows` has all of its rows. One that fails does not stop the others."""
        waiting = {k: set(parts_of(design)) - self.rows.keys() for k, design in enumerate(self._designs)}
        rows = np.flatnonzero([part not in self.rows for part in self.parts])
        failures: list[str] = []
        with running(self, rows, where) as dispatch:
            for finished in dispatch:
                failures += [outcome for outcome in finished.values() if isinstance(outcome, str)]
                new = {self.parts[row]: found for row, found in finished.items() if not isinstance(found, str)}
                if self._filed:
                    self._filed.add(new)
                self.rows |= new
                on_rows(len(finished))
                for index in list(waiting):
                    waiting[index].difference_update(new)
                    if not waiting[index]:
                        del waiting[index]
                        yield index
        if failures:
            names = [self._request.figures[index] for index in waiting] if self._request else ["The figure"]
            raise UserError(f"{', '.join(names)} could not be finished. {marked(failures[0])}")


def compute(design: FigureDesign, filed: FinishedRows | None = None) -> Rows:
    """One figure's rows, in this process."""
    work = FigureWork([design], filed=filed)
    list(work.completed(on_threads))
    return work.rows


def _task(cell: Cell) -> Task:
    def row(number: int) -> Row:
        with serial_blas():
            return cell.function(cell.subject, number)

    subject = cell.subject
    scenario = subject.material.scenario() if isinstance(subject, Fitted) else cell.scenario
    return Task(row, workload_of(scenario.settings) if scenario else Workload(0, 0))


def _task_elsewhere(request: Request, edition: int, key: str) -> Task:
    if (cell := _cells_by_key(request, edition).get(key)) is None:
        raise UserError("A worker reads other data than this machine. Give all of them the same files, in one place.")
    return _task(cell)


@lru_cache(maxsize=1)
def _cells_by_key(request: Request, edition: int) -> dict[str, Cell]:
    """`edition` changes with the data, which a cluster's worker may outlive."""
    return {key_of(cell): cell for design in request.designs() for cell in design.cells}
