"""A figure as a declaration: panels of quantities, and the claims that the paper makes about them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from gpexplore.runtime.registry import Settings
from gpexplore.scenario.sources import Source
from gpexplore.scenario.values import as_text
from gpexplore.studies.papers.cells import Cell, Rows
from gpexplore.studies.papers.claims import Claim, Finding
from gpexplore.studies.papers.quantities import CellMeasure, Quantity
from gpexplore.studies.papers.scales import Scale

Place = tuple[str, str | float]  # a series, and where it is along x


@dataclass(frozen=True)
class Panel:
    """In a table, series are columns and x names the rows."""

    kind: Literal["lines", "bars", "boxes", "table"]
    title: str
    x_label: str
    y_label: str
    points: Mapping[Place, Quantity]
    ceiling: float | None = None
    published: Mapping[Place, str] = field(default_factory=dict)
    digits: int = 3
    # The least height of the axis, for panels that are read against each other.
    top: float = 0.1
    # Another reading of each bar, shown as a dot where it differs, and its name.
    dots: Mapping[Place, Quantity] = field(default_factory=dict)
    dots_label: str = ""

    @property
    def quantities(self) -> list[Quantity]:
        return [*self.points.values(), *self.dots.values()]


@dataclass(frozen=True)
class PicturePanel:
    """A panel drawn from the one row of a cell."""

    kind: Literal["interaction", "transmission", "sampling", "decay", "relationships", "components"]
    title: str
    cell: Cell


@dataclass(frozen=True)
class Live:
    """The page, and its settings, that show the figure's scenario."""

    page: str
    settings: Settings

    def fields(self) -> list[tuple[str, str]]:
        return [(name, as_text(value)) for name, value in self.settings.items()]


@dataclass(frozen=True)
class FigureDesign:
    """A figure at one scale. `basis` states its sizes, and `caveats` what stands in for the paper's data."""

    panels: Sequence[Panel | PicturePanel]
    claims: Sequence[Claim]
    basis: str
    live: Live
    reduced: bool
    caveats: Sequence[str] = ()

    @property
    def caveat(self) -> str:
        return " ".join(self.caveats)

    @cached_property
    def measures(self) -> list[CellMeasure]:
        readers: list[Panel | Claim] = [*(panel for panel in self.panels if isinstance(panel, Panel)), *self.claims]
        return [measure for reader in readers for quantity in reader.quantities for measure in quantity.measures]

    @cached_property
    def cells(self) -> list[Cell]:
        pictured = (panel.cell for panel in self.panels if isinstance(panel, PicturePanel))
        return list(dict.fromkeys([*pictured, *(measure.cell for measure in self.measures)]))

    @property
    def sizes(self) -> str:
        return f"{'Reduced size' if self.reduced else 'Full size'}: {self.basis}"

    def findings(self, rows: Rows) -> list[Finding]:
        return [claim.judge(rows, self.reduced) for claim in self.claims]


@dataclass(frozen=True)
class Figure:
    """`design` takes the scale and the real data sets at hand, by name."""

    name: str
    title: str
    design: Callable[[Scale, Mapping[str, Source]], FigureDesign]

    @property
    def paper(self) -> str:
        return self.name.partition("-")[0]

    @property
    def label(self) -> str:
        *kind, number = self.name.split("-")[1:]
        return f"{'Table' if kind else 'Fig.'} {number.upper()}"
