"""A figure that is rendered once and then only has data pushed to it, which is ten times cheaper."""

from typing import Any

import holoviews as hv
import numpy as np

from gpexplore.plots.chart import KINDS, Chart, Mark
from gpexplore.plots.columns import Columns, layer_columns
from gpexplore.plots.overlay import glyph_data, kinds_in, overlay, padded, set_axes, set_look
from gpexplore.plots.palette import Look


class LiveFigure:
    def __init__(self, chart: Chart, look: Look, kinds: set[type[Mark]]) -> None:
        self.kinds = kinds | kinds_in(chart)
        self.figure: Any = hv.renderer("bokeh").get_plot(overlay(chart, look, self.kinds, titled=False)).state
        self._chart, self._look = chart, look

    def can_show(self, chart: Chart) -> bool:
        """Layers and log scales are fixed when a figure is made."""
        return kinds_in(chart) <= self.kinds and (chart.x.log, chart.y.log) == (self._chart.x.log, self._chart.y.log)

    def show(self, chart: Chart, look: Look) -> None:
        if look != self._look:
            set_look(self.figure, look)
        set_axes(self.figure, chart, look, self._chart)
        for kind in KINDS:
            if kind in self.kinds:
                source = self.source(kind)
                data = glyph_data(kind, layer_columns(padded(chart, kind, len(source.data.get("x", ()))), kind, look))
                if not _same(source.data, data):
                    source.data = data
        self._chart, self._look = chart, look

    def renderer(self, kind: type[Mark]) -> Any:
        return next(renderer for renderer in self.figure.renderers if renderer.name == kind.__name__)

    def source(self, kind: type[Mark]) -> Any:
        return self.renderer(kind).data_source


def _same(first: Any, second: Any) -> bool:
    if isinstance(second, dict):
        columns: Columns = second
        return all(_same(first[name], column) for name, column in columns.items())
    if isinstance(second, list) and second and isinstance(second[0], np.ndarray):
        return len(first) == len(second) and all(map(_same, first, second))
    return np.array_equal(first, second) if isinstance(second, np.ndarray) else list(first) == second
