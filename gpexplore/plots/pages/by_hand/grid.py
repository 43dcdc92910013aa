"""A matrix whose cells can say where they came from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gpexplore.plots.chart import Chart, Sentence, Span, Table, number

# A cell's arithmetic, and the cells that it reads, each named as in "A.4.5" or, in the herd's table, "y.4".
Working = tuple[str, Iterable[str]]
# An inverse multiplies totals of records, and needs more decimals for the product to have three.
DIGITS, INVERSE_DIGITS = 3, 6


@dataclass(frozen=True)
class WorkedCell:
    name: str
    text: str
    working: str
    sources: str
    shade: float  # from −1 to 1


@dataclass(frozen=True, eq=False)
class Worked:
    """`work` takes a row and a column. `results` fill the formula's braces.

    An `asked` grid is left blank in an exercise, and so are its results.
    """

    key: str
    title: str
    formula: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: ArrayLike
    work: Callable[[int, int], Working]
    asked: bool = True
    shaded: bool = False
    results: Sequence[float] = ()

    def caption(self, blank: bool = False) -> str:
        return self.formula.format(*("________" if blank else short(result) for result in self.results))

    @property
    def numbers(self) -> np.ndarray:
        return np.reshape(np.asarray(self.values, float), (len(self.rows), len(self.columns)))

    def cells(self, digits: int = DIGITS) -> list[list[WorkedCell]]:
        values = self.numbers
        largest = np.nanmax(np.abs(values), initial=1e-9) if self.shaded else np.inf

        def cell(i: int, j: int) -> WorkedCell:
            working, sources = self.work(i, j)
            shade = round(float(np.nan_to_num(values[i, j] / largest)), 2)
            name = f"{self.key}.{self.rows[i]}.{self.columns[j]}"
            return WorkedCell(name, short(values[i, j], digits), working, "|".join(dict.fromkeys(sources)), shade)

        return [[cell(i, j) for j in range(len(self.columns))] for i in range(len(self.rows))]

    def table(self) -> Table:
        rows: list[list[Sentence | Span]] = [
            [Span(name), *([short(x)] for x in row)] for name, row in zip(self.rows, self.numbers, strict=True)
        ]
        frame = pd.DataFrame(self.numbers, pd.Index(self.rows, name="row"), list(self.columns)).reset_index()
        return Table(self.title, self.caption(), ["", *self.columns], rows, frame)


@dataclass(frozen=True, eq=False)
class WorkedTopic:
    """One topic, worked out. `values` are the numbers that a lesson may quote."""

    headline: Sentence
    grids: Sequence[Worked]
    values: dict[str, float]
    remark: str = ""
    chart: Chart | None = None


def short(value: float, digits: int = DIGITS) -> str:
    """Rounded as at school, where 0.3125 is 0.313, and without the zeros that one would not write."""
    text = number(value * (1 + 1e-11), digits)
    return text.rstrip("0").rstrip(".") if "." in text else text


def factor(value: float, digits: int = DIGITS) -> str:
    text = short(value, digits)
    return f"({text})" if text.startswith("−") else text


def products(first: Iterable[float], second: Iterable[float], digits: int = DIGITS) -> str:
    pairs = [f"{factor(a, digits)}×{factor(b, digits)}" for a, b in zip(first, second, strict=True)]
    return " + ".join(pairs) or "0"


def animal_names(indices: Iterable[int]) -> list[str]:
    return [str(index + 1) for index in indices]


def marker_names(count: int) -> list[str]:
    return [f"m{index + 1}" for index in range(count)]
