"""Figures that take hours at the published size, as the rows that `gpexplore reproduce` gave for them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gpexplore import __version__
from gpexplore.runtime.shell import command_line
from gpexplore.scenario.values import as_text
from gpexplore.studies.papers.catalogue import FIGURES
from gpexplore.studies.papers.cells import Cell, Rows
from gpexplore.studies.papers.figure import FigureDesign, PicturePanel
from gpexplore.studies.papers.reproduction import Reproduction
from gpexplore.studies.papers.scales import PAPER

FOLDER = Path(__file__).with_name("full_size")
DIGITS = 6


@dataclass(frozen=True)
class Stored:
    reproduction: Reproduction
    # Of `gpexplore`, to make it again.
    arguments: list[str]


def is_stored(name: str) -> bool:
    return (FOLDER / f"{name}.json").is_file()


@cache
def stored(name: str) -> Stored:
    table = json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
    figure, slow = FIGURES[name], table["slow_replicates"]
    design = figure.design(PAPER.capped(slow=slow), {})
    rows = {
        (cell, part): {measure: np.nan if by[part] is None else by[part] for measure, by in table[label].items()}
        for cell, label in _labels(design.cells)[1].items()
        for part in range(cell.parts)
    }
    label = f"Full size as stored from gpexplore {table['version']}: {table['command']}"
    return Stored(Reproduction(figure, replace(design, caveats=[label]), rows), _arguments(name, slow))


def stored_text(name: str, slow_replicates: int, rows: Rows) -> str:
    """JSON with a line to each cell, which holds each replicate of the measures that the figure reads."""
    design = FIGURES[name].design(PAPER.capped(slow=slow_replicates), {})
    slow = slow_replicates if design.cells != FIGURES[name].design(PAPER, {}).cells else None
    shared, labels = _labels(design.cells)
    table: dict[str, Any] = {
        "command": command_line(["gpexplore", *_arguments(name, slow)]),
        "version": __version__,
        "slow_replicates": slow,
        "settings": shared,
    }
    for cell, label in labels.items():
        table[label] = {
            measure: [_rounded(rows[cell, part][measure]) for part in range(cell.parts)]
            for measure in _measures_read(design, cell, rows)
        }
    lines = (f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in table.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _arguments(name: str, slow: int | None) -> list[str]:
    return [
        "reproduce",
        name,
        "--scale",
        PAPER.name,
        *["--slow-replicates", str(slow)] * bool(slow),
        "--out",
        "figures",
    ]


def _labels(cells: list[Cell]) -> tuple[str, dict[Cell, str]]:
    """The settings that all cells share, and for each cell what it measures and its other settings."""
    given = {
        cell: [f"{name}={as_text(value)}" for name, value in sorted(cell.subject.given.items()) if name != "replicates"]
        for cell in cells
    }
    shared = [each for each in given[cells[0]] if all(each in others for others in given.values())]
    own = {cell: [each for each in settings if each not in shared] for cell, settings in given.items()}
    return " ".join(shared), {cell: " ".join([cell.function.__name__, *rest]) for cell, rest in own.items()}


def _measures_read(design: FigureDesign, cell: Cell, rows: Rows) -> Iterable[str]:
    if any(isinstance(panel, PicturePanel) and panel.cell == cell for panel in design.panels):
        return rows[cell, 0]
    return dict.fromkeys(measure.name for measure in design.measures if measure.cell == cell)


def _rounded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_rounded, value))
    if not isinstance(value, float):
        return value
    return None if np.isnan(value) else float(f"{value:.{DIGITS}g}")
