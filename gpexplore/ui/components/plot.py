"""The place of a chart on the page. plot.js draws it with BokehJS."""

from collections.abc import Callable
from typing import Any

import param

from gpexplore.plots.chart import Chart
from gpexplore.plots.chart.palette import Look
from gpexplore.plots.render.bokeh_figure import LiveFigure
from gpexplore.ui.assets import stylesheet
from gpexplore.ui.scripted import Scripted

STYLES = [stylesheet("plot.css")]
MOST_PIXELS = 10_000


class Plot(Scripted):
    """Labels are fitted to the plot's size, so a chart waits until the browser has told that."""

    title = param.String(doc="The name of its Bokeh figure.")
    picking = param.Selector(objects=["", "tap", "lasso"])

    script = "plot.js"

    def __init__(self, picked: Callable[[list[int]], None] | None, **params: Any) -> None:
        super().__init__(self._hear, sizing_mode="stretch_both", margin=0, stylesheets=STYLES, **params)
        self._picked = picked
        self._figure = LiveFigure()
        self._shown: tuple[Chart, Look] | None = None
        self._size: tuple[int, int] | None = None

    def show(self, chart: Chart, look: Look) -> None:
        self._shown = chart, look
        self._draw()

    def _draw(self) -> None:
        if self._shown and self._size and (changes := self._figure.changes(*self._shown, self._size)):
            self.send(changes)

    def _hear(self, message: Any) -> None:
        match message:
            case {"size": [int(width), int(height)]} if 0 < min(width, height) <= max(width, height) < MOST_PIXELS:
                if message.get("blank"):
                    self._figure = LiveFigure()
                self._size = width, height
                self._draw()
            case {"picked": [_, *_] as keys} if self._picked and all(type(key) is int and key >= 0 for key in keys):
                self._picked(list(keys))
