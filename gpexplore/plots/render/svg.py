"""A chart as inline SVG. Loading matplotlib would take longer than most fits, and this keeps the hover tips."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
from markupsafe import Markup, escape

from gpexplore.plots.chart import Axis, Band, Boxes, Chart, Dots, Heat, Line, Text
from gpexplore.plots.chart.palette import GRID, MUTED, Look
from gpexplore.plots.render.columns import layer_columns, rows_of
from gpexplore.plots.render.layout import AXIS_TYPE_SIZE, TICK_GAP, Sheet, lay_out
from gpexplore.plots.render.layout.lettering import LINE_HEIGHT

FONT = AXIS_TYPE_SIZE
# The reader's browser chooses the font, which may be wider than Roboto.
STRETCH = 1.12
_DASHES = {"solid": "none", "dashed": "6 4", "dotted": "2 3", "dashdot": "6 3 2 3"}
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_ABOVE = {"top": 0, "middle": 0.5, "bottom": 1}


def inline_svg(chart: Chart, width: int, height: int) -> Markup:
    """Images, bands, boxes, lines, dots (all round) and text. Every value is escaped."""
    layout = lay_out(chart, Sheet(width, height, stretch=STRETCH))
    chart, frame = layout.chart, layout.frame
    left, top = round(frame.left), round(frame.top)
    right, bottom = left + round(frame.width), top + round(frame.height)

    def x(values: Any) -> Any:
        return np.round(left + (right - left) * _along(chart.x, values), 1)

    def y(values: Any) -> Any:
        return np.round(bottom - (bottom - top) * _along(chart.y, values), 1)

    def points(row: dict[str, Any]) -> str:
        return " ".join(f"{across},{down}" for across, down in zip(x(row["x"]), y(row["y"]), strict=True))

    def rows(kind: Any) -> list[dict[str, Any]]:
        return rows_of(layer_columns(chart, kind, Look()))

    parts = []
    for at, label in chart.y.ticks.items():
        parts.append(_tag("line", x1=left, x2=right, y1=y(at), y2=y(at), stroke=GRID))
        parts.append(_label(label, left - TICK_GAP, y(at), "right", "middle"))
    placing = ("right", "middle") if layout.turned else ("center", "top")
    for at, label in chart.x.ticks.items():
        parts.append(_label(label, x(at), bottom + TICK_GAP, *placing, layout.tick_size, layout.turned))
    parts.append(_label(chart.x.label, (left + right) / 2, height - 3, "center", "bottom"))
    parts.append(_label(chart.y.label, 3, (top + bottom) / 2, "center", "top", turned=True))
    for heat in (mark for mark in chart.marks if isinstance(mark, Heat)):
        high, wide = heat.rgba.shape[:2]
        cell = (x(heat.right) - x(heat.left)) / wide, (y(heat.top) - y(heat.bottom)) / high
        onto = f"translate({x(heat.left)} {y(heat.bottom)}) scale({cell[0]:.4f} {cell[1]:.4f})"
        parts.append(_tag("g", _cells(heat), transform=onto, shape_rendering="crispEdges"))
    parts += [_tag("polygon", points=points(row), fill=row["color"], opacity=row["alpha"]) for row in rows(Band)]
    for row in rows(Boxes):
        corners = {"x": [row["left"], row["right"]] * 2, "y": [row["bottom"]] * 2 + [row["top"]] * 2}
        outline = points({side: np.array(values)[[0, 1, 3, 2]] for side, values in corners.items()})
        parts.append(_tag("polygon", _tag("title", row["tip"]), points=outline, fill=row["color"]))
    for row in rows(Line):
        style = {"stroke": row["color"], "stroke_width": row["width"], "stroke_dasharray": _DASHES[row["dash"]]}
        for piece in filter(str.strip, re.split(r"\S*nan\S*", points(row))):  # NaN breaks a line
            parts.append(_tag("polyline", points=piece.strip(), fill="none", opacity=row["alpha"], **style))
    dots = layer_columns(chart, Dots, Look())
    circle = '<circle cx="{}" cy="{}" r="{}" fill="{}" opacity="{}"><title>{}</title></circle>'
    texts = map(escape, dots["color"]), map(escape, dots["alpha"]), map(escape, dots["tip"])
    parts.append(Markup("".join(map(circle.format, x(dots["x"]), y(dots["y"]), dots["size"] / 2, *texts))))
    for row in rows(Text):
        anchor = x(row["x"]) + row["dx"], y(row["y"]) - row["dy"], row["align"], row["baseline"]
        weight = "bold" if row["style"] == "bold" else "normal"
        parts.append(_label(row["text"], *anchor, row["size"], fill=row["color"], font_weight=weight))
    described = {"role": "img", "aria_label": f"{chart.title}. {chart.reading}"}
    return _tag("svg", Markup().join(parts), viewBox=f"0 0 {width} {height}", font_size=FONT, **described)


def _cells(heat: Heat) -> Markup:
    """One path for each colour, rounded a little, as the report may load no image."""
    squares = defaultdict(list)
    for row, column in np.argwhere(heat.rgba[..., 3]).tolist():
        squares[bytes(heat.rgba[row, column, :3] | 3).hex()].append(f"M{column} {row}h1v1h-1z")
    return Markup().join(_tag("path", d="".join(each), fill=f"#{color}") for color, each in squares.items())


def _along(axis: Axis, values: Any) -> Any:
    scale: Any = np.log if axis.log else np.asarray
    return (scale(values) - scale(axis.low)) / (scale(axis.high) - scale(axis.low))


def _tag(name: str, content: str = "", **attributes: object) -> Markup:
    listed = "".join(f' {key.replace("_", "-")}="{escape(value)}"' for key, value in attributes.items())
    return Markup(f"<{name}{listed}>{escape(content)}</{name}>")


def _label(
    text: str, x: float, y: float, align: str, baseline: str, size: float = FONT, turned: bool = False, **style: object
) -> Markup:
    lines = text.split("\n")
    first = 0.92 - _ABOVE[baseline] * LINE_HEIGHT * len(lines)
    spans = [_tag("tspan", line, x=0, y=round(size * (first + k * LINE_HEIGHT), 1)) for k, line in enumerate(lines)]
    place = f"translate({x:.1f} {y:.1f})" + " rotate(-90)" * turned
    style = {"fill": MUTED, "text_anchor": _ANCHORS[align], "font_size": size, "transform": place, **style}
    return _tag("text", Markup().join(spans), **style)
