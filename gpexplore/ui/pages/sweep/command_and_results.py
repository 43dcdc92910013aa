"""The way to and from other machines: the command that repeats a sweep, and the opening of its results."""

import re
from collections.abc import Callable
from html import escape

import panel as pn

from gpexplore.pipeline.tasks import Plan
from gpexplore.runtime.errors import UserError
from gpexplore.studies.sweep.saved import Saved, read_saved
from gpexplore.ui.components import markup
from gpexplore.ui.components.inputs import FileButton
from gpexplore.ui.pages.sweep.job import MOST_VALUES
from gpexplore.ui.runner import Runner
from gpexplore.ui.server.hosting import HOSTING
from gpexplore.ui.session import Session

MOST_MB, SHARED_MOST_MB = 100, 10


class SavedResults(pn.viewable.Viewer):
    def __init__(self, session: Session, opened: Callable[[Saved], None], refused: Callable[[UserError], None]) -> None:
        super().__init__()
        self._opened, self._refused = opened, refused
        self._most_mb = SHARED_MOST_MB if HOSTING.shared else MOST_MB
        self._runner = Runner(session, lambda share, activity: None, refused)
        self._upload = FileButton(
            self._read, label="Open saved results", suffix=".csv", most_bytes=self._most_mb * 2**20,
            sizing_mode="stretch_width", margin=(14, 0, 2, 0),
        )  # fmt: skip

    def __panel__(self) -> pn.Column:
        limit = markup.html(f'<p class="reading">A sweep’s CSV table, of up to {self._most_mb} MB.</p>')
        return pn.Column(self._upload, limit, sizing_mode="stretch_width")

    def cancel(self) -> None:
        self._runner.cancel()

    def _read(self, name: str, content: bytes) -> None:
        name = name[:80]
        if len(content) > self._most_mb * 2**20:
            self._refused(UserError(f"{name} is larger than the {self._most_mb} MB that this page opens."))
            return
        plan = Plan({name: lambda: read_saved(name, content, (10_000, 10_000, MOST_VALUES[2]))})
        self._runner.start(plan, lambda results, done: self._opened(results[name]))


def recipe(command: str, python: str) -> str:
    # Lines break between options, where they can.
    options = (f'<span style="display: inline-block">{escape(part)}</span>' for part in re.split(r" (?=--)", command))
    return (
        '<div class="card-head" style="margin: 12px 0 4px"><h2>Run it elsewhere</h2></div>'
        '<div class="buttons" style="justify-content: flex-start; margin-bottom: 8px">'
        f"{markup.button('Copy command', markup.copies(command))}"
        f"{markup.button('Copy Python', markup.copies(python))}</div>"
        f'<pre style="font-size: 0.9em">{" ".join(options)}</pre>'
    )
