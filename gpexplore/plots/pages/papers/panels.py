"""Panels of estimates: lines, bars, boxes and tables. Each draws whatever rows are in so far."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from gpexplore.plots.chart import (
    Chart,
    Dots,
    Line,
    Mark,
    Sentence,
    Span,
    Table,
    Text,
    axis_around,
    category_axis,
    linear_axis,
    log_axis,
    number,
)
from gpexplore.plots.chart.palette import INK, MUTED, PAPER
from gpexplore.plots.chart.series import (
    EndLabel,
    Series,
    box_plot,
    end_labels,
    estimate_bar,
    estimate_line,
    legend_above,
    with_error,
)
from gpexplore.studies.estimates import Estimate
from gpexplore.studies.papers.cells import Rows
from gpexplore.studies.papers.figure import Panel, PicturePanel, Place
from gpexplore.studies.papers.reproduction import panel_records


def on_one_axis(all_panels: Sequence[Panel | PicturePanel], rows: Rows) -> list[Panel | PicturePanel]:
    """Curves of one measure are read against each other, so their panels get the height of the tallest."""
    curves = [panel for panel in all_panels if isinstance(panel, Panel) and panel.kind == "lines"]
    tops: dict[str, float] = {}
    for curve in curves:
        tops[curve.y_label] = max(tops.get(curve.y_label, 0), _highest(curve, _estimates(curve, rows)))
    return [
        replace(panel, top=tops[panel.y_label]) if isinstance(panel, Panel) and panel.kind == "lines" else panel
        for panel in all_panels
    ]


def lines(panel: Panel, rows: Rows) -> Chart:
    found, all_series = _estimates(panel, rows), _series(panel)
    sizes = [float(at) for at in _positions(panel)]
    x, y = log_axis(panel.x_label, sizes), linear_axis(panel.y_label, 0, 1.17 * _highest(panel, found), 4)
    x = replace(x, low=x.low / 1.08)
    marks, labels = _ceiling(panel, x.low, sizes[-1], x.low, _highest(panel, found)), []
    for series in all_series:
        points = {at: found[series.label, at] for at in sizes if found[series.label, at].count}
        if points:
            marks += estimate_line(series, points, " lines")
            labels.append(EndLabel(points[max(points)].mean, series.label, series.color))
    marks.append(end_labels(labels, sizes[-1], size=12))
    return Chart(panel.title, "", x, y, marks, panel_records(panel, rows))


def bars(panel: Panel, rows: Rows) -> Chart:
    found, all_series, groups = _estimates(panel, rows), _series(panel), _positions(panel)
    keys = [replace(series, marker="square") for series in all_series] if len(all_series) > 1 else []
    keys += [Series("Published", INK, "diamond outline")] * bool(panel.published)
    keys += [Series(panel.dots_label, INK, "circle outline")] * bool(panel.dots)
    y = linear_axis(panel.y_label, 0, 1.1 * _highest(panel, found))
    x = category_axis([str(group) for group in groups], panel.x_label)
    marks, width = _ceiling(panel, x.low, x.high, x.high, panel.ceiling or 0), 0.8 / max(1.3, len(all_series))
    for index, series in enumerate(all_series):
        for at, group in enumerate(groups):
            place, tip = at + width * (index - (len(all_series) - 1) / 2), f"{series.label}, {_flat(group)}"
            marks += estimate_bar(place, 0.92 * width, found[series.label, group], series.color, tip)
            if value := panel.published.get((series.label, group)):
                marks.append(Dots(place, float(value), PAPER, "diamond", 12, outline=INK, tip=f"Published: {value}"))
            other = panel.dots[series.label, group].estimate(rows) if panel.dots else None
            if other and other.count and other.mean != found[series.label, group].mean:
                marks.append(Dots(place, other.mean, PAPER, size=5, outline=INK, tip=with_error(other)))
    return Chart(panel.title, "", x, y, marks + legend_above(keys, x, y), panel_records(panel, rows))


def boxes(panel: Panel, rows: Rows) -> Chart:
    values = [list(quantity.values(rows).values()) for quantity in panel.points.values()]
    x = category_axis([series.label for series in _series(panel)], panel.x_label)
    marks: list[Mark] = [Line([x.low, x.high], [0, 0], INK, 1.2, "dashed")]
    for place, (series, each) in enumerate(zip(_series(panel), values, strict=True)):
        marks += box_plot(place, 0.5, each, series.color, series.label)
    y = axis_around(panel.y_label, [[0], *values])
    return Chart(panel.title, "Above the dashed line, h² is overestimated", x, y, marks, panel_records(panel, rows))


def table(panel: Panel, rows: Rows) -> Table:
    found, columns = _estimates(panel, rows), [series.label for series in _series(panel)]

    def cell(place: Place) -> Sentence:
        if place not in found or not found[place].count:
            return ["–"]
        # Variances in a trait's own units may run to hundreds, beside an h².
        digits = 0 if abs(found[place].mean) >= 200 else panel.digits
        published = [Span(f" ({panel.published[place]})", MUTED)] if place in panel.published else []
        return [with_error(found[place], digits), *published]

    body = [[[_flat(at)], *(cell((column, at)) for column in columns)] for at in _positions(panel)]
    source = "published values in brackets" if panel.published else "published values not available"
    reading = f"{panel.y_label} ± standard error; {source}"
    return Table(panel.title, reading, [panel.x_label, *columns], body, panel_records(panel, rows))


def _estimates(panel: Panel, rows: Rows) -> dict[Place, Estimate]:
    return {place: quantity.estimate(rows) for place, quantity in panel.points.items()}


def _series(panel: Panel) -> list[Series]:
    return [Series.numbered(name, index) for index, name in enumerate(dict.fromkeys(name for name, _ in panel.points))]


def _positions(panel: Panel) -> list[str | float]:
    return list(dict.fromkeys(at for _, at in panel.points))


def _flat(label: str | float) -> str:
    return str(label).replace("\n", " ")


def _highest(panel: Panel, found: dict[Place, Estimate]) -> float:
    tops: Iterable[float] = (each.mean + (each.se if each.count > 1 else 0) for each in found.values() if each.count)
    return max(
        [
            *tops,
            *map(float, panel.published.values()),
            panel.ceiling or panel.top,
            panel.top if panel.kind == "lines" else 0,
        ]
    )


def _ceiling(panel: Panel, start: float, end: float, label_at: float, label_above: float) -> list[Mark]:
    if panel.ceiling is None:
        return []
    align, shift = ("left", 4) if label_at == start else ("right", -4)
    label = Text(
        label_at, label_above, f"H² = {number(panel.ceiling)}", MUTED, align, "bottom", size=11, dx=shift, dy=2
    )
    return [Line([start, end], [panel.ceiling] * 2, MUTED, 1.2, "dashed"), label]
