"""How Bokeh draws a chart that has been laid out."""

from dataclasses import replace
from typing import Any

import numpy as np

from gpexplore.plots.chart import Axis, Band, Boxes, Chart, Dots, Heat, Line, Mark, Text
from gpexplore.plots.chart.palette import FAINT, GRID, MUTED, Look
from gpexplore.plots.render.columns import Columns, layer_columns
from gpexplore.plots.render.layout import AXIS_TYPE_SIZE, TICK_GAP, TITLE_GAP, Layout, Sheet

# By the name of one of a figure's models, the values of its properties.
Properties = dict[str, dict[str, Any]]

FONT = "Roboto, Helvetica, Arial, sans-serif"

# Each glyph property reads a column, so a layer's style never changes and new data need only be pushed.
_BINDINGS: dict[type[Mark], dict[str, str]] = {
    Heat: {"image": "image", "x": "left", "y": "bottom", "dw": "dw", "dh": "dh"},
    Band: {"xs": "x", "ys": "y", "fill_color": "color", "fill_alpha": "alpha"},
    Boxes: {
        "left": "left", "bottom": "bottom", "right": "right", "top": "top",
        "fill_color": "color", "fill_alpha": "alpha", "line_color": "outline",
    },
    Line: {
        "xs": "x", "ys": "y", "line_color": "color", "line_width": "width",
        "line_dash": "dash", "line_alpha": "alpha",
    },
    Dots: {
        "x": "x", "y": "y", "marker": "marker", "size": "size",
        "fill_color": "color", "fill_alpha": "alpha", "line_color": "outline",
    },
    Text: {
        "x": "x", "y": "y", "text": "text", "text_color": "color", "text_align": "align", "text_baseline": "baseline",
        "text_font_style": "style", "text_font_size": "size", "x_offset": "dx", "y_offset": "dy",
    },
}  # fmt: skip
_CONSTANTS: dict[type[Mark], dict[str, Any]] = {
    Band: {"line_color": None},
    Line: {"line_join": "round"},
    Dots: {"line_width": 1.5},
    Text: {"text_font": {"value": FONT}, "text_line_height": 1.0},
}


def kinds_in(chart: Chart) -> set[type[Mark]]:
    """With those that draw a legend's samples."""
    texts = [mark for mark in chart.marks if isinstance(mark, Text)]
    samples = {kind for mark in texts for kind, sample in ((Dots, mark.marker), (Line, mark.dash)) if sample}
    return {type(mark) for mark in chart.marks} | samples


def glyph_style(kind: type[Mark]) -> dict[str, Any]:
    return {name: {"field": column} for name, column in _BINDINGS[kind].items()} | _CONSTANTS.get(kind, {})


def _padded(chart: Chart, kind: type[Mark], least: int) -> Chart:
    """With blank marks added. Bokeh fails on some layers if they are empty, or lose rows while the axes move."""
    own = [mark for mark in chart.marks if type(mark) is kind]
    missing = max(0, least - sum(np.size(mark.x) if isinstance(mark, Text) else 1 for mark in own))
    blanks: dict[type[Mark], list[Mark]] = {
        Text: [Text(np.full(missing, chart.x.low), chart.y.low, "")],
        Line: [Line([], [])] * missing,
        Band: [Band([], [], [])] * missing,
    }
    return replace(chart, marks=[*own, *blanks.get(kind, [])])


def glyph_data(chart: Chart, kind: type[Mark], look: Look, least_rows: int = 1) -> Columns:
    """A layer's columns, in the units that Bokeh's glyphs take."""
    columns = layer_columns(_padded(chart, kind, least_rows), kind, look)
    if kind is Text:
        return columns | {"size": [f"{size:.0f}px" for size in columns["size"]], "dy": -columns["dy"]}
    if kind is Band:  # polygons without holes
        return columns | {name: [[[ring.tolist()]] for ring in columns[name]] for name in ("x", "y")}
    if kind is Heat:
        return {
            "image": [np.ascontiguousarray(rgba).view(np.uint32)[..., 0] for rgba in columns["rgba"]],
            "left": columns["left"],
            "bottom": columns["bottom"],
            "dw": np.subtract(columns["right"], columns["left"]).tolist(),
            "dh": np.subtract(columns["top"], columns["bottom"]).tolist(),
        }
    return columns


def frame_properties(layout: Layout, sheet: Sheet, look: Look) -> Properties:
    """All but the layers: size, ranges, ticks, titles and grid."""
    chart, frame = layout.chart, layout.frame
    borders = {
        "left": frame.left, "right": sheet.width - frame.left - frame.width,
        "top": frame.top, "bottom": sheet.height - frame.top - frame.height,
    }  # fmt: skip
    properties: Properties = {
        "figure": {
            "width": sheet.width,
            "height": sheet.height,
            **dict.fromkeys(("background_fill_color", "border_fill_color", "outline_line_color")),
            **{f"min_border_{side}": max(0, int(pixels)) for side, pixels in borders.items()},
        },
        "grid": {"visible": bool(chart.grid), "grid_line_color": look.color(GRID)},
    }
    for side, axis in (("x", chart.x), ("y", chart.y)):
        properties[f"{side}_range"] = {"start": float(axis.low), "end": float(axis.high)}
        properties[f"{side}_ticker"] = {"ticks": list(map(float, axis.ticks))}
        properties[f"{side}_axis"] = _axis_properties(axis, look)
    properties["x_axis"] |= {
        "axis_line_alpha": float(bool(chart.x.ticks)),
        "major_label_text_font_size": f"{layout.tick_size:.0f}px",
        "major_label_orientation": "vertical" if layout.turned else "horizontal",
    }
    return properties


def _axis_properties(axis: Axis, look: Look) -> dict[str, Any]:
    size = f"{AXIS_TYPE_SIZE * look.scale:.0f}px"
    lettering = {"font": FONT, "color": look.color(MUTED), "font_size": size, "font_style": "normal", "line_height": 1}
    return {
        "axis_label": _literal(axis.label),
        "major_label_overrides": [(float(at), _literal(text)) for at, text in axis.ticks.items()],
        "axis_line_color": look.color(FAINT),
        "axis_line_alpha": 0.0,
        "axis_label_standoff": TITLE_GAP,
        "major_label_standoff": TICK_GAP,
        **dict.fromkeys(("major_tick_in", "major_tick_out", "minor_tick_out"), 0),
        **{f"{part}_text_{name}": value for part in ("axis_label", "major_label") for name, value in lettering.items()},
    }


def _literal(text: str) -> str:
    """Bokeh would take a user's $$…$$ for TeX."""
    return text.replace("$$", "$\u200b$").replace("\\[", "\\\u200b[").replace("\\(", "\\\u200b(")
