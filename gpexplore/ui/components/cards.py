"""The white cards that hold charts and tables, and the rows and columns that they stand in."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from typing import Any

import panel as pn

from gpexplore.io.results.outputs import csv_text
from gpexplore.pipeline.tasks import Plan
from gpexplore.plots.chart import Chart, Table
from gpexplore.ui.components import markup
from gpexplore.ui.components.glossary import glossed
from gpexplore.ui.components.plot import Plot
from gpexplore.ui.runner import Runner
from gpexplore.ui.session import Session
from gpexplore.ui.wording import plainly

MOST_ROWS_IN_SIGHT = 60


def _box(kind: Any, css_class: str, objects: Sequence[Any], flex: float) -> Any:
    """Its least height is in parts.css."""
    styles = {"flex": f"{flex} 1 0", "min-width": "0", "height": "auto"}
    return kind(
        *objects, css_classes=[css_class], stylesheets=[markup.PARTS_CSS], sizing_mode="stretch_both", styles=styles
    )


def row(*objects: Any, flex: float = 1) -> pn.Row:
    return _box(pn.Row, "cards-row", objects, flex)


def wrapping_row(*cards: Any, flex: float = 1) -> pn.Row:
    """For cards too many to share a line in projector type."""
    wrapping = row(*cards, flex=flex)
    wrapping.css_classes = [*wrapping.css_classes, "wrapping"]
    return wrapping


def column(*objects: Any, flex: float = 1) -> pn.Column:
    return _box(pn.Column, "cards-column", objects, flex)


def card_frame(*objects: Any, flex: float = 1) -> pn.Column:
    return _box(pn.Column, "card", objects, flex)


def file_stem(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower()).strip("-")


def send_file(session: Session, name: str, make: Callable[[], bytes]) -> None:
    """Make a file off the event loop, then hand it to the browser."""
    runner = Runner(session, lambda share, activity: None, lambda error: session.toast(str(error)))
    runner.start(Plan({name: make}), lambda results, done: session.download(name, results[name]))


class Card(pn.viewable.Viewer):
    """Shows a chart or a table. What it shows stays, fading, from `outdate` until the next `show`.

    `on_pick` gets the keys of the dots or boxes that the user taps or, with `lasso`, draws around.
    A card grows to show all of a table, unless that is very long.
    """

    def __init__(
        self,
        session: Session,
        title: str,
        explanation: str,
        flex: float = 1,
        controls: Sequence[Any] = (),
        on_pick: Callable[[list[int]], None] | None = None,
        lasso: bool = False,
    ) -> None:
        super().__init__()
        self.content: Chart | Table | None = None
        self.stale = False
        self.explanation = explanation
        self._session = session
        session.cards.append(self)
        picking = "lasso" if lasso else "tap" if on_pick else ""
        self._plot = Plot(on_pick, title=file_stem(title), picking=picking)
        self._table: pn.pane.HTML | None = None
        self._head = markup.html()
        self._reading = markup.html('<p class="reading"></p>')
        self._body = _box(pn.Column, "card-body", [self._plot], 1)
        top = [self._head, self._reading]
        if controls:
            # The controls go below the title, together, where they would leave it too little room.
            least = {"flex": f"1 1 calc({70 + 80 * len(controls)}px * var(--scale))", "min-width": "0"}
            texts = pn.Column(*top, sizing_mode="stretch_width", styles=least)
            together = pn.Row(
                *controls, margin=(2, 0, 0, -8), styles={"flex": "none", "width": "auto", "flex-wrap": "wrap"}
            )
            styles = {"flex-wrap": "wrap", "gap": "4px 8px"}
            top = [pn.Row(texts, together, sizing_mode="stretch_width", styles=styles)]
        self._frame = card_frame(*top, self._body, flex=flex)
        self._frame.css_classes = ["card", "with-body", f"card-{file_stem(title)}"]
        self._draw_head(title, ("svg", "png", "csv"))
        session.param.watch(lambda event: self.content and self._draw(self.content), "look")

    def __panel__(self) -> pn.Column:
        return self._frame

    def outdate(self) -> None:
        self._set_stale(self.content is not None)

    def show(self, content: Chart | Table) -> None:
        if content is not self.content:
            self._draw(content)
        self.content = content
        self._set_stale(False)

    def _set_stale(self, stale: bool) -> None:
        if stale != self.stale:
            self.stale = stale
            markup.fade(self._frame, stale)

    def _draw(self, content: Chart | Table) -> None:
        look = self._session.look
        self._reading.object = f'<p class="reading">{escape(plainly(content.reading))}</p>'
        self._draw_head(content.title, ("csv",) if isinstance(content, Table) else ("svg", "png", "csv"))
        whole = ["whole"] * (isinstance(content, Table) and len(content.rows) <= MOST_ROWS_IN_SIGHT)
        self._frame.css_classes = [*(name for name in self._frame.css_classes if name != "whole"), *whole]
        if isinstance(content, Table):
            styles = {"min-height": "0", "flex": "1 1 auto", "height": "auto"}
            self._table = self._table or markup.html(sizing_mode="stretch_both", styles=styles)
            self._table.object = markup.table(content.headings, content.rows, look)
        else:
            self._plot.show(content, look)
        if self._body[0] is not (shown := self._table if isinstance(content, Table) else self._plot):
            self._body[0] = shown

    def _draw_head(self, title: str, formats: Sequence[str]) -> None:
        saves = {kind.upper(): self._session.action((self, kind), partial(self._save, kind)) for kind in formats}
        self._head.object = (
            f'<div class="card-head"><h2>{escape(title)}</h2>'
            + markup.icon_button(f"About {title}", 'popovertarget="about"', "info")
            + markup.icon_button(f"Download {title}", 'popovertarget="save"', "download")
            + f'<div id="about" popover>{glossed(self.explanation)}</div>{markup.menu("save", saves)}</div>'
        )

    def _save(self, kind: str) -> None:
        content = self.content
        if content is None or self.stale:
            self._session.toast("This result is not ready yet.")
            return

        def make() -> bytes:
            if kind == "csv" or isinstance(content, Table):
                return csv_text(content.data()).encode()
            from gpexplore.plots.render.matplotlib_slides import figure_bytes

            return figure_bytes(content, kind)

        send_file(self._session, f"{file_stem(content.title)}.{kind}", make)
