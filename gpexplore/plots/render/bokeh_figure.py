"""A Bokeh figure as plain data: the browser builds it once, and is then sent only the properties that change.

Bokeh's own Python models would cost each arriving student a fifth of a second, and HoloViews as much again.
"""

import base64
from typing import Any

import numpy as np

from gpexplore.plots.chart import KINDS, Band, Boxes, Chart, Dots, Heat, Line, Mark, Text
from gpexplore.plots.chart.palette import Look
from gpexplore.plots.render.glyphs import Properties, frame_properties, glyph_data, glyph_style, kinds_in
from gpexplore.plots.render.layout import Sheet, lay_out

_GLYPHS = {Heat: "ImageRGBA", Band: "MultiPolygons", Boxes: "Quad", Line: "MultiLine", Dots: "Scatter", Text: "Text"}


class LiveFigure:
    def __init__(self) -> None:
        self._rows: dict[type[Mark], int] = {}  # of each layer
        self._scales: list[str] = []
        self._sent: Properties = {}

    def changes(self, chart: Chart, look: Look, size: tuple[int, int]) -> dict[str, Any]:
        """What brings the figure up to this chart, if anything. With a `blueprint` it is to be built anew."""
        message: dict[str, Any] = {}
        kinds, scales = kinds_in(chart), ["Log" if axis.log else "Linear" for axis in (chart.x, chart.y)]
        if not kinds <= self._rows.keys() or scales != self._scales:  # these are fixed when a figure is built
            self._rows = {kind: 1 for kind in KINDS if kind in kinds or kind in self._rows}
            self._scales, self._sent = scales, {}
            layers = [{"name": k.__name__, "glyph": _GLYPHS[k], "style": glyph_style(k)} for k in self._rows]
            message["blueprint"] = {"scales": scales, "layers": layers}
        sheet = Sheet(*size, look.scale)
        layout = lay_out(chart, sheet)
        properties = frame_properties(layout, sheet, look)
        for kind, rows in self._rows.items():
            columns = glyph_data(layout.chart, kind, look, rows)
            self._rows[kind] = len(columns.get("x", ()))
            properties[kind.__name__] = {"data": {name: _encoded(column) for name, column in columns.items()}}
        for part, own in properties.items():
            sent = self._sent.get(part, {})
            if changed := {name: value for name, value in own.items() if name not in sent or sent[name] != value}:
                message.setdefault("changes", {})[part] = changed
        self._sent = properties
        return message


def _encoded(column: Any) -> Any:
    if isinstance(column, np.ndarray):
        content = base64.b64encode(column.tobytes()).decode()
        return {"base64": content, "dtype": column.dtype.name, "shape": column.shape}
    return list(map(_encoded, column)) if column and isinstance(column[0], np.ndarray) else column
