"""What a figure draws or a claim tests: a measure of a cell, or a function of the means of several."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from gpexplore.runtime.arrays import Floats
from gpexplore.studies.estimates import Estimate, estimate
from gpexplore.studies.papers.cells import Cell, Rows


class Quantity:
    @property
    def measures(self) -> list["CellMeasure"]:
        raise NotImplementedError

    @property
    def cells(self) -> list[Cell]:
        return [measure.cell for measure in self.measures]

    def values(self, rows: Rows) -> dict[int, float]:
        """One value for each finished part, whose mean and standard error are the quantity's."""
        raise NotImplementedError

    @property
    def exact(self) -> bool:
        return all(cell.exact for cell in self.cells)

    def estimate(self, rows: Rows) -> Estimate:
        found = estimate(self.values(rows).values())
        return Estimate(found.mean, 0.0, 1) if self.exact and found.count else found

    def __sub__(self, other: "Quantity | float") -> "Quantity":
        return _combined(operator.sub, self, other)

    def __rsub__(self, other: float) -> "Quantity":
        return Derived(lambda mean: other - mean, (self,))

    def __add__(self, other: "Quantity | float") -> "Quantity":
        return _combined(operator.add, self, other)

    def __mul__(self, other: float) -> "Quantity":
        return _combined(operator.mul, self, other)

    def __truediv__(self, other: "Quantity | float") -> "Quantity":
        return _combined(operator.truediv, self, other)

    def __abs__(self) -> "Quantity":
        return Derived(abs, (self,))


@dataclass(frozen=True)
class CellMeasure(Quantity):
    cell: Cell
    name: str

    @property
    def measures(self) -> list["CellMeasure"]:
        return [self]

    def values(self, rows: Rows) -> dict[int, float]:
        found = ((part, rows.get((self.cell, part))) for part in range(self.cell.parts))
        return {part: row[self.name] for part, row in found if row and np.isfinite(row[self.name])}


@dataclass(frozen=True)
class LeftOut(CellMeasure):
    """A fit to everyone (part 0), with the jackknife's error from fits that each leave one group out."""

    def values(self, rows: Rows) -> dict[int, float]:
        found = super().values(rows)
        if len(found) < self.cell.parts:
            return {}
        whole = found.pop(0)
        return dict(zip(found, _pseudo_values(whole, np.array(list(found.values()))), strict=True))


@dataclass(frozen=True)
class Derived(Quantity):
    """Taken over the parts that all its inputs have, so that the noise they share cancels."""

    function: Callable[..., float]
    inputs: tuple[Quantity, ...]

    @property
    def measures(self) -> list[CellMeasure]:
        return [measure for quantity in self.inputs for measure in quantity.measures]

    def values(self, rows: Rows) -> dict[int, float]:
        found = [quantity.values(rows) for quantity in self.inputs]
        parts = [part for part in found[0] if all(part in values for values in found)]
        if not parts:
            return {}
        table = np.array([[values[part] for values in found] for part in parts], float)
        with np.errstate(all="ignore"):
            whole = float(self.function(*table.mean(axis=0)))
            if len(parts) == 1:
                return {parts[0]: whole}
            without_each = (table.sum(axis=0) - table) / (len(parts) - 1)
            left_out = np.array([self.function(*means) for means in without_each])
            return dict(zip(parts, _pseudo_values(whole, left_out), strict=True))


@dataclass(frozen=True)
class Best(Derived):
    """The highest mean. An input with fewer parts than the others counts only if it clearly leads on those."""

    def values(self, rows: Rows) -> dict[int, float]:
        sizes = {quantity: min(cell.parts for cell in quantity.cells) for quantity in self.inputs}
        full = Derived(self.function, tuple(each for each, size in sizes.items() if size == max(sizes.values())))
        leads = {each: (each - full).estimate(rows) for each in self.inputs if each not in full.inputs}
        leaders = (each for each, lead in leads.items() if lead.mean > lead.margin_among(1))
        return Derived(self.function, (*full.inputs, *leaders)).values(rows)


def average(quantities: Iterable[Quantity]) -> Quantity:
    return Derived(lambda *means: sum(means) / len(means), tuple(quantities))


def best(quantities: Iterable[Quantity]) -> Quantity:
    return Best(lambda *means: max(means), tuple(quantities))


def _combined(function: Callable[[float, float], float], first: Quantity, second: Quantity | float) -> Quantity:
    if isinstance(second, Quantity):
        return Derived(function, (first, second))
    return Derived(lambda mean: function(mean, second), (first,))


def _pseudo_values(whole: float, left_out: Floats) -> list[float]:
    """Tukey's, centred on the whole estimate instead of its bias-corrected form."""
    return (whole + (len(left_out) - 1) * (left_out.mean() - left_out)).tolist()
