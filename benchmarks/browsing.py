"""Starting the app and timing it in Chromium."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

OWN = str(Path(sys.executable).with_name("gpexplore"))
SERVE = "serve", "--no-browser", "--port", "0"
CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium")
# Resolves in the frame after `count` elements are in sight whose text is not `old`. Playwright's own waits look only
# twice a second.
PAINTED = """([selector, count, old]) => new Promise(function look(done) {
    const within = (root) => [...root.querySelectorAll("*")].flatMap((each) =>
        each.matches(selector) ? [each] : each.shadowRoot ? within(each.shadowRoot) : [])
    const isNew = (each) => each.checkVisibility({visibilityProperty: true}) && each.textContent !== old
    if (within(document).filter(isNew).length < count) setTimeout(look, 25, done)
    else requestAnimationFrame(() => setTimeout(done))
})"""
# Seconds from the next key to the first frame after one of the first `count` plots has been painted with new data.
REDRAW = """(count) => {
    const views = [...Bokeh.index.all_views()].filter((view) => view.model.type === "Figure" && view.el.offsetParent)
    window.redrawn = new Promise((done) => addEventListener("keydown", ({timeStamp}) => {
        const stop = () => done((performance.now() - timeStamp) / 1000)
        const painted = () => requestAnimationFrame(() => setTimeout(stop))
        for (const view of views.slice(0, count)) {
            const changed = () => view.repainted.connect(painted)
            for (const renderer of view.model.renderers) renderer.data_source.change.connect(changed)
        }
    }, {capture: true, once: true}))
}"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@contextmanager
def running(*command: str | Path) -> Iterator[tuple[str, int]]:
    """A server's address and process id."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0], server.pid
        finally:
            server.terminate()


def timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def headline(page: Page, address: str | None = None, old: str | None = None) -> None:
    if address:
        page.goto(address, wait_until="commit")
    page.evaluate(PAINTED, [".headline.result", 1, old])


def finished(page: Page) -> None:
    page.locator('.progress:not([aria-valuenow="100"]):visible').wait_for(state="hidden", timeout=0)
