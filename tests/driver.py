"""Starts the app as a user would, and drives it in a browser."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlparse

from playwright.sync_api import expect

PATIENCE_MS = int(os.environ.get("GPEXPLORE_TEST_PATIENCE_MS", 60_000))
expect.set_options(timeout=PATIENCE_MS)
# The shell draws no window around each page, which makes it the cheapest.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome")

# What each figure on the visible page holds, by the figure's name and the kind of mark.
_FIGURES = """() => Object.fromEntries([...Bokeh.index.all_views()]
    .filter((view) => view.model.type === "Figure" && view.el.offsetParent !== null)
    .map(({model}) => [model.name, Object.fromEntries(model.renderers.map((renderer) => [renderer.name,
        JSON.parse(JSON.stringify(renderer.data_source.data, (key, v) => (ArrayBuffer.isView(v) ? [...v] : v)))]))]))"""
_PLACE = """([name, x, y]) => {
    const view = [...Bokeh.index.all_views()].find((v) => v.model.name === name && v.el.offsetParent !== null)
    const box = view.el.getBoundingClientRect()
    return [box.left + view.frame.x_scale.compute(x), box.top + view.frame.y_scale.compute(y)]
}"""
# The server answers in order, so the answer to a ping comes after those to all that was done before it.
_ANSWERED = """(patience) => new Promise((done, fail) => {
    const {model} = document.getElementById("browser")
    const ping = -Date.now()
    model.on("message", (message) => message.pong === ping && requestAnimationFrame(() => setTimeout(done)))
    requestAnimationFrame(() => setTimeout(() => model.send_msg({ping}), 60))
    setTimeout(() => fail(Error("The server does not answer")), patience)
})"""


def find_browser():
    return next(filter(None, map(shutil.which, BROWSERS)), None)


@contextmanager
def running_server(log, *arguments, port=0, command=None):
    """Yields the address of `gpexplore serve`, on a free port unless given one."""
    command = command or [shutil.which("gpexplore", path=Path(sys.executable).parent)]
    with log.open("a") as errors:
        words = [*command, "serve", "--no-browser", "--port", str(port), *map(str, arguments)]
        process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=errors, text=True)
    try:
        line = process.stdout.readline()
        found = re.search(r"http://\S+", line)
        assert found, log.read_text()
        yield found[0]
    finally:
        process.terminate()
        process.wait()
        process.stdout.close()


class Tab:
    """A browser tab that records console errors and requests to other hosts in `faults`."""

    def __init__(self, browser, address, width=1440, height=900):
        self.address, self.faults = address, []
        self.context = browser.new_context(viewport={"width": width, "height": height})
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = page = self.context.new_page()
        self._devtools = self.context.new_cdp_session(page)
        page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("request", lambda request: self._check_host(request.url))

    def open(self, query=""):
        self.page.goto(f"{self.address}/{query}")
        self.hurry_animations()
        return self.settle()

    def settle(self):
        """Wait until the visible page has stated a current result, or an error, and has no work left."""
        self.page.locator(".headline.result:visible, .headline.error:visible").wait_for()
        expect(self.page.locator('.progress:not([aria-valuenow="100"]):visible')).to_have_count(0)
        self.answered()  # plots report their sizes, and their labels are then placed anew
        return self

    def answered(self):
        """Wait until the server has dealt with all that it was sent, though the work that this starts may go on."""
        self.page.evaluate(_ANSWERED, PATIENCE_MS)

    def hurry_animations(self):
        """Until the next load. Without a graphics card, painting their frames is much of a browser's work."""
        self._devtools.send("Animation.setPlaybackRate", {"playbackRate": 50})

    @contextmanager
    def changing(self):
        """Wait, after the block, for the link to change and the page to settle."""
        before = self.page.url
        yield
        self.page.wait_for_function("(before) => location.href !== before", arg=before)
        self.answered()
        self.settle()

    @property
    def headline(self):
        return self.page.locator(".headline:visible").inner_text()

    def pick(self, label):
        """An entry of the open list."""
        self.page.get_by_role("option", name=label, exact=True).locator("visible=true").click()

    def figures(self):
        return self.page.evaluate(_FIGURES)

    def place(self, figure, x, y):
        """Where a point of a figure is on the screen."""
        return self.page.evaluate(_PLACE, [figure, x, y])

    def control(self, name):
        return self.page.locator(f".setting-{name}:visible")

    def choose(self, name, label):
        with self.changing():
            self.control(name).get_by_role("combobox").click()
            self.pick(label)

    def nudge(self, name, key="ArrowLeft"):
        """Move a slider by one stop."""
        with self.changing():
            self.control(name).get_by_role("slider").press(key)

    def press(self, label):
        with self.changing():
            self.page.get_by_role("button", name=label, exact=True).locator("visible=true").click()

    def more(self, section):
        button = self.page.get_by_role("button", name=f"More {section} settings").locator("visible=true")
        button.click()
        expect(button).to_have_attribute("aria-expanded", "true")

    def download(self, *labels):
        """Click these buttons in turn, and return the name and the bytes of the file that comes."""
        with self.page.expect_download() as waiting:
            for label in labels:
                self.page.get_by_role("button", name=label, exact=True).locator("visible=true").click()
        return waiting.value.suggested_filename, Path(waiting.value.path()).read_bytes()

    def _check_host(self, url):
        if urlparse(url).scheme.startswith("http") and urlparse(url).netloc != urlparse(self.address).netloc:
            self.faults.append(f"request to {url}")
