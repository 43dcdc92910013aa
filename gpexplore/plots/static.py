"""Charts as SVG and PNG, drawn by matplotlib without a browser or any global state."""

import math
import textwrap
import threading
from collections.abc import Sequence
from io import BytesIO
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from gpexplore.plots.chart import Band, Boxes, Chart, Dots, Heat, Line, Text
from gpexplore.plots.columns import Columns, layer_columns
from gpexplore.plots.palette import FAINT, GRID, INK, MUTED, Look

POINTS_PER_PIXEL = 0.8
PANEL_INCHES = (8.0, 5.2)
_MARKERS = {
    "circle": "o", "triangle": "^", "square": "s", "diamond": "d", "inverted_triangle": "v", "hex": "H", "plus": "P",
}  # fmt: skip
_BASELINES = {"middle": "center", "top": "top", "bottom": "bottom"}
# matplotlib's font and text caches are not safe to share between threads.
_drawing = threading.Lock()


def figure_bytes(
    charts: Chart | Sequence[Chart], kind: str, title: str = "", footer: str = "", columns: int | None = None
) -> bytes:
    """One chart, or several as panels under `title`, as "svg" or "png"."""
    panels = [charts] if isinstance(charts, Chart) else charts
    columns = columns or (2 if len(panels) == 4 else min(3, len(panels)))
    rows, shrink = math.ceil(len(panels) / columns), 1 if len(panels) == 1 else 0.72
    width = PANEL_INCHES[0] * columns * shrink
    with _drawing:
        figure = Figure(
            (width, PANEL_INCHES[1] * rows * shrink + 0.4 * bool(title) + 0.3 * bool(footer)), layout="constrained"
        )
        figure.get_layout_engine().set(w_pad=0.12, h_pad=0.1)  # type: ignore[union-attr, call-arg]
        for place, chart in enumerate(panels, start=1):
            _draw(figure.add_subplot(rows, columns, place), chart, int(width / columns * 12))
        if title:
            wrapped = textwrap.fill(title, int(width * 7.5))
            figure.suptitle(wrapped, x=0.012, ha="left", size=15, weight="bold", color=INK, parse_math=False)
        if footer:
            wrapped = textwrap.fill(footer, int(width * 14))
            figure.supxlabel(wrapped, x=0.012, ha="left", size=9, color=MUTED, parse_math=False)
        figure.savefig(buffer := BytesIO(), format=kind, dpi=160, metadata={"Date": None} if kind == "svg" else None)
    return buffer.getvalue()


def _draw(axes: Axes, chart: Chart, characters: int) -> None:
    for order, (kind, painter) in enumerate(_PAINTERS.items(), start=2):
        painter(axes, layer_columns(chart, kind, Look()), order)
    axes.set(xscale="log" if chart.x.log else "linear", yscale="log" if chart.y.log else "linear")
    for axis, drawn in ((chart.x, axes.xaxis), (chart.y, axes.yaxis)):
        drawn.set_ticks(list(axis.ticks), list(axis.ticks.values()), parse_math=False)
        drawn.set_label_text(axis.label, color=MUTED, size=10.5, parse_math=False)
    axes.set(xlim=(chart.x.low, chart.x.high), ylim=(chart.y.low, chart.y.high))
    axes.minorticks_off()
    axes.tick_params(length=0, pad=5, labelcolor=MUTED, labelsize=10)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set(color=FAINT, visible=bool(chart.x.ticks))
    if chart.grid:
        axes.grid(axis="y", color=GRID, zorder=0)
    reading = textwrap.wrap(chart.reading, characters)
    axes.set_title(
        chart.title, loc="left", size=12.5, weight="bold", color=INK, pad=10 + 12 * len(reading), parse_math=False
    )
    placed: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "bottom"}
    axes.annotate("\n".join(reading), (0, 1), (0, 6), size=9.5, color=MUTED, parse_math=False, **placed)


def _rows(columns: Columns) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _colors(columns: Columns, chosen: Any) -> dict[str, Any]:
    return {
        "facecolors": to_rgba_array([columns["color"][k] for k in chosen], columns["alpha"][chosen]),
        "edgecolors": [columns["outline"][k] or "none" for k in chosen],
    }


def _heat(axes: Axes, columns: Columns, order: int) -> None:
    for row in _rows(columns):
        extent = row["left"], row["right"], row["bottom"], row["top"]
        axes.imshow(row["rgba"], origin="lower", extent=extent, aspect="auto", interpolation="none", zorder=order)


def _bands(axes: Axes, columns: Columns, order: int) -> None:
    for row in _rows(columns):
        axes.fill(row["x"], row["y"], color=row["color"], alpha=row["alpha"], linewidth=0, zorder=order)


def _boxes(axes: Axes, columns: Columns, order: int) -> None:
    left, bottom, right, top = (columns[side] for side in ("left", "bottom", "right", "top"))
    if len(left):
        corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top]]).transpose(2, 0, 1)
        axes.add_collection(
            PolyCollection(list(corners), linewidths=0.8, zorder=order, **_colors(columns, np.arange(len(left))))
        )


def _lines(axes: Axes, columns: Columns, order: int) -> None:
    for row in _rows(columns):
        style = {"color": row["color"], "linestyle": row["dash"], "alpha": row["alpha"], "zorder": order}
        axes.plot(row["x"], row["y"], linewidth=row["width"] * POINTS_PER_PIXEL, **style)


def _dots(axes: Axes, columns: Columns, order: int) -> None:
    for marker, run in groupby(range(len(columns["x"])), columns["marker"].__getitem__):
        chosen = np.array(list(run))
        sizes = (columns["size"][chosen] * POINTS_PER_PIXEL) ** 2
        style = {"marker": _MARKERS[marker], "linewidths": 1, "zorder": order, **_colors(columns, chosen)}
        axes.scatter(columns["x"][chosen], columns["y"][chosen], sizes, **style)


def _text(axes: Axes, columns: Columns, order: int) -> None:
    for row in _rows(columns):
        axes.annotate(
            row["text"], (row["x"], row["y"]), (row["dx"] * POINTS_PER_PIXEL, row["dy"] * POINTS_PER_PIXEL),
            textcoords="offset points", color=row["color"], ha=row["align"], va=_BASELINES[row["baseline"]],
            size=row["size"] * POINTS_PER_PIXEL * 0.92, weight="bold" if row["style"] == "bold" else "normal",
            style="italic" if row["style"] == "italic" else "normal", zorder=order, parse_math=False,
        )  # fmt: skip


_PAINTERS: dict[Any, Any] = {Heat: _heat, Band: _bands, Boxes: _boxes, Line: _lines, Dots: _dots, Text: _text}
