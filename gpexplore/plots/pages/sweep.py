"""A sweep as lines or a heat map. The first setting runs across, the second makes lines or rows, the third panels."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import param

from gpexplore.io.wording import listed
from gpexplore.plots.chart import (
    Axis,
    Band,
    Boxes,
    Chart,
    Dots,
    Line,
    Mark,
    Sentence,
    Span,
    Text,
    linear_axis,
    number,
)
from gpexplore.plots.chart.palette import DASHES, FAINT, GRID, INK, MUTED, PAPER, SERIES_COLORS
from gpexplore.plots.chart.series import EndLabel, Series, end_labels, with_error
from gpexplore.plots.chart.wording import value_label
from gpexplore.plots.pages.explore import curve
from gpexplore.scenario import Scenario
from gpexplore.scenario.values import plain
from gpexplore.studies.estimates import FEWEST_TO_JUDGE, Estimate
from gpexplore.studies.sweep.surface import Surface

TITLE = "Sweep"
# A sweep of breeding programmes is drawn by this.
FINAL_GAIN = "gain"
MEASURES = curve.MEASURES | {
    FINAL_GAIN: curve.Measure("Gain", "gain", "Gain in the last cycle (founders' additive SD)", lambda h2: 0.0, "")
}
MOST_LINES = 12
MOST_PANELS = 6
PANEL_GAP = 0.12
# Not INK and PAPER, which swap in the dark look while the heat map's colours stay.
_ON_LIGHT, _ON_DARK = "#12202e", "#fefefe"


def sweep_chart(surface: Surface, measure: str, heat: bool = False, message: str = "") -> Chart:
    """`message` stands in the middle of a chart that has no results yet."""
    drawing = _Drawing(surface, measure)
    too_many = len(drawing.rows) > MOST_LINES
    x, y, marks, reading = drawing.heat_map() if heat or too_many else drawing.lines()
    if message and not drawing.known:
        marks.append(Text((x.low + x.high) / 2, (y.low + y.high) / 2, message, MUTED, align="center", size=15))
    names = [_name(name) for name in surface.axes]
    symbol = MEASURES[measure].symbol
    title = f"{symbol.capitalize() if len(symbol) > 2 else symbol} by {listed(names)}"
    table = [
        {name: plain(value) for name, value in surface.place(cell).items()}
        | {measure: found.mean, "se": found.se, "replicates_done": found.count}
        for cell, found in enumerate(drawing.estimates)
        if found.count
    ]
    return Chart(title, reading, x, y, marks, table, grid=not (heat or too_many))


def sweep_headline(surface: Surface, measure: str) -> Sentence:
    estimates, symbol = surface.estimates(measure), MEASURES[measure].symbol
    known = [cell for cell, found in enumerate(estimates) if found.count]
    if not known:
        return [f"No cell has a value for {symbol}."]
    lowest, highest = (pick(known, key=lambda cell: estimates[cell].mean) for pick in (min, max))
    low, high = (number(estimates[cell].mean, 2) for cell in (lowest, highest))
    if len(known) == 1:
        return [f"Mean {symbol} is ", Span(high), f" ({_where(surface, highest)})."]
    if surface.extremes_differ(measure, highest, lowest, len(known)):
        first, last = _where(surface, lowest), _where(surface, highest)
        return [f"Mean {symbol} runs from ", Span(low), f" ({first}) to ", Span(high), f" ({last})."]
    span: Sentence = ["is ", Span(low)] if low == high else ["lies between ", Span(low), " and ", Span(high)]
    gap = surface.gap(measure, highest, lowest)
    if not gap.can_be_judged:
        return [
            f"Mean {symbol} ",
            *span,
            f". A verdict needs at least {FEWEST_TO_JUDGE} simulated traits (replicates).",
        ]
    if gap.is_clear(least=0.005):
        return [f"Mean {symbol} ", *span, ". The gap shows in these replicates, but it takes more to be sure of it."]
    return [f"Mean {symbol} ", *span, "; these replicates cannot tell the cells apart."]


class _Drawing:
    """Panels stand side by side on one axis, each a unit wide."""

    def __init__(self, surface: Surface, measure: str) -> None:
        self.surface, self.measure = surface, measure
        self.estimates = surface.estimates(measure)
        self.known = [found for found in self.estimates if found.count]
        self.names = [*surface.axes, "", ""][:3]
        orders = [_in_order(name, surface.axes[name]) if name else [0] for name in self.names]
        self.across, self.rows, self.panels = (
            [surface.axes[name][index] for index in order] if name else [None]
            for name, order in zip(self.names, orders, strict=True)
        )
        self.cells = np.arange(len(self.estimates)).reshape([*surface.shape, 1, 1][:3])[np.ix_(*orders)]
        self.width = len(self.panels) * (1 + PANEL_GAP) - PANEL_GAP

    def lines(self) -> tuple[Axis, Axis, list[Mark], str]:
        places, scale = _places(self.names[0], self.across)
        y = self._value_axis()
        series = [self._series(index) for index in range(len(self.rows))]
        marks: list[Mark] = []
        labels = []
        for panel in range(len(self.panels)):
            for row, look in enumerate(series):
                dodge = 0 if scale != "named" else 0.25 / len(places) * (row - (len(series) - 1) / 2) / len(series)
                cells = self.cells[:, row, panel]
                marks += self._line(look, places + dodge + self._left(panel), cells, joined=scale != "named")
                heights = [self.estimates[cell].mean for cell in cells if self.estimates[cell].count]
                if panel == len(self.panels) - 1 and heights and look.label:
                    labels.append(EndLabel(heights[-1], look.label, look.color))
        marks.append(end_labels(labels, self._left(len(self.panels) - 1) + max(places[-1], 0.9)))
        marks += self._panel_titles(y.high)
        for panel in range(1, len(self.panels)):
            marks.append(Line([self._left(panel) - PANEL_GAP / 2] * 2, [y.low, y.high], FAINT, 1))
        label = Scenario.declared()[self.names[0]].label + ", log scale" * (scale == "log")
        spread = "whiskers" if scale == "named" else "bands"
        reading = [self._replicates(), f"{spread} ±1 SE"]
        if self.names[1] and not isinstance(self.rows[0], str) and not _prefix(self.names[1]):
            reading.append(f"colours: {_name(self.names[1])}")
        return self._across_axis(label, places, self.width), y, marks, "; ".join(reading)

    def heat_map(self) -> tuple[Axis, Axis, list[Mark], str]:
        columns, rows = len(self.across), len(self.rows)
        means = [found.mean for found in self.known] or [0, 1]
        scale = linear_axis("", min(means), max(means))
        column, row, panel = (index.ravel() for index in np.indices(self.cells.shape))
        left, cells = panel * (1 + PANEL_GAP) + column / columns, self.cells.ravel().tolist()
        found = [self.estimates[cell] for cell in cells]
        shares = [(each.mean - scale.low) / (scale.high - scale.low) for each in found]
        marks: list[Mark] = [
            Boxes(
                left, row, left + 1 / columns, row + 1, [_color(share) for share in shares],
                outline=PAPER if max(columns * len(self.panels), rows) <= 40 else None,
                tip=[self._tip(cell) for cell in cells], key=cells,
            ),
            *self._panel_titles(rows),
        ]  # fmt: skip
        if columns * len(self.panels) <= 24 and rows <= 16:
            texts = [number(each.mean, 2) if each.count else "" for each in found]
            inks = [_ON_LIGHT if share > 0.6 else _ON_DARK for share in shares]
            marks.append(Text(left + 0.5 / columns, row + 0.5, texts, inks, "center", size=14, room=0.9 / columns))
        if self.known:
            marks += self._color_bar(scale, rows)
        labels = [_short(self.names[1], value) for value in self.rows] if self.names[1] else []
        ticks = {index + 0.5: label for index, label in enumerate(labels)}
        y_label = Scenario.declared()[self.names[1]].label if self.names[1] else ""
        y = Axis(y_label, 0, rows, ticks)
        x = self._across_axis(
            Scenario.declared()[self.names[0]].label, (np.arange(columns) + 0.5) / columns, 1.06 * self.width
        )
        return x, y, marks, f"{MEASURES[self.measure].axis}. {self._replicates()}"

    def _line(self, series: Series, places: Any, cells: Any, joined: bool) -> list[Mark]:
        """Named values have no order, so their points get whiskers and only a faint line."""
        have = [index for index, cell in enumerate(cells) if self.estimates[cell].count]
        x, cells = places[have], cells[have]
        mean, se = (np.array([getattr(self.estimates[cell], part) for cell in cells]) for part in ("mean", "se"))
        size = 9 if len(places) * len(self.panels) <= 30 else 4
        dots = Dots(x, mean, series.color, series.marker, size, tip=[self._tip(cell) for cell in cells], key=cells)
        if joined:
            return [Band(x, mean - se, mean + se, series.color), Line(x, mean, series.color, dash=series.dash), dots]
        whiskers = [
            Line([at, at], [m - e, m + e], series.color, 2) for at, m, e in zip(x, mean, se, strict=True) if e > 0
        ]
        return [Line(x, mean, series.color, 1.2, "dotted", 0.7), *whiskers, dots]

    def _series(self, index: int) -> Series:
        if not (name := self.names[1]):
            return Series.numbered("", 0)
        if name == "model":
            return Series.of_model(str(self.rows[index]))
        label = _short(name, self.rows[index])
        series = Series.numbered(f"{_prefix(name)} {label}".strip(), index)
        return Series(series.label, series.color, series.marker, DASHES[index // len(SERIES_COLORS)])

    def _value_axis(self) -> Axis:
        spans = [(found.mean, found.se if found.count > 1 else 0) for found in self.known]
        low = min([0.0, *(mean - se for mean, se in spans)])
        high = max(0.05, *(mean + se for mean, se in spans)) if spans else 1.0
        return linear_axis(MEASURES[self.measure].axis, low, high + 0.05 * (high - low))

    def _across_axis(self, label: str, places: Any, width: float) -> Axis:
        texts = [_short(self.names[0], value) for value in self.across]
        ticks = {
            round(self._left(panel) + at, 9): text
            for panel in range(len(self.panels))
            for at, text in zip(places, texts, strict=True)
        }
        return Axis(label, 0, width, ticks, name=self.names[0])

    def _panel_titles(self, height: float) -> list[Mark]:
        if not self.names[2]:
            return []
        describe = _short if isinstance(self.panels[0], str) else _setting
        titles = [describe(self.names[2], value) for value in self.panels]
        centres = [self._left(panel) + 0.5 for panel in range(len(self.panels))]
        return [Text(centres, height, titles, INK, "center", "bottom", "bold", 12, dy=2, room=1 + PANEL_GAP / 2)]

    def _color_bar(self, scale: Axis, rows: int) -> list[Mark]:
        left, right = 1.025 * self.width, 1.05 * self.width
        edges = rows * np.linspace(0.05, 0.95, len(_ramp()) + 1)
        heights = np.interp(list(scale.ticks), [scale.low, scale.high], edges[[0, -1]])
        return [
            Boxes(left, edges[:-1], right, edges[1:], _ramp(), outline=_ramp()),
            Text(np.full(len(heights), right), heights, list(scale.ticks.values()), MUTED, size=12, dx=5),
        ]

    def _left(self, panel: int) -> float:
        return panel * (1 + PANEL_GAP)

    def _tip(self, cell: int) -> str:
        found: Estimate = self.estimates[cell]
        return f"{_where(self.surface, cell)}: {with_error(found) if found.count else 'no result'}"

    def _replicates(self) -> str:
        counts = [found.count for found in self.known] or [0]
        most = f"{'up to ' * (min(counts) < max(counts))}{max(counts):,} " if self.known else ""
        return "One simulated trait" if max(counts) == 1 else f"Means of {most}simulated traits"


def _in_order(name: str, values: Sequence[Any]) -> list[int]:
    return list(range(len(values))) if _is_choice(name) else np.argsort(values).tolist()


def _is_choice(name: str) -> bool:
    return not isinstance(Scenario.declared()[name], param.Number)


def _places(name: str, values: Sequence[Any]) -> tuple[Any, str]:
    """Where values lie across a panel, and on which scale: whichever spaces them more evenly."""
    if _is_choice(name) or len(values) == 1 or name == "seed" or (not values[0] and "zero" in _about(name)):
        return (np.arange(len(values)) + 0.5) / len(values), "named"
    scales = {"linear": np.array(values, float)}
    if values[0] > 0 and values[-1] >= 4 * values[0]:
        scales["log"] = np.log(scales["linear"])
    scales = {scale: (at - at[0]) / (at[-1] - at[0]) for scale, at in scales.items()}
    scale = min(scales, key=lambda scale: np.diff(scales[scale]).max())
    return 0.06 + 0.88 * scales[scale], scale


def _color(share: float) -> str:
    return _ramp()[round(share * (len(_ramp()) - 1))] if math.isfinite(share) else GRID


def _about(name: str) -> Any:
    return Scenario.declared()[name].metadata


def _name(name: str) -> str:
    """A setting's label inside a sentence."""
    label = Scenario.declared()[name].label.partition(":")[0]
    return label if label[1].isupper() else label[0].lower() + label[1:]


def _prefix(name: str) -> str:
    return "n =" if name == "n" else _about(name).get("short", "")


def _short(name: str, value: Any) -> str:
    return value_label(Scenario.declared()[name], value)


def _setting(name: str, value: Any) -> str:
    if isinstance(value, str | bool):
        return f"{_name(name)}: {_short(name, value)}"
    return f"{_prefix(name) or _name(name)} {_short(name, value)}"


def _where(surface: Surface, cell: int) -> str:
    return ", ".join(_setting(name, value) for name, value in surface.place(cell).items())


@cache
def _ramp() -> list[str]:
    from matplotlib import colormaps  # a tenth of the app's start, were it imported at the top

    return [f"#{r:02x}{g:02x}{b:02x}" for r, g, b, _ in colormaps["viridis"](np.linspace(0.05, 0.97, 128), bytes=True)]
