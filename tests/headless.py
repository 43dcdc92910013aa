"""The app without a server or a browser: its widgets are set, and its buttons pressed, as a browser would."""

import base64
import json
import queue
import re
import time
from contextlib import suppress
from html import unescape
from unittest.mock import patch

import panel as pn
from bokeh.document import Document
from panel.io.state import set_curdoc

from gpexplore.plots.chart import plain_text
from gpexplore.ui import compat
from gpexplore.ui.app import App
from gpexplore.ui.components.inputs import Input
from gpexplore.ui.pages import PAGES
from gpexplore.ui.pages.prediction.uploader import DropZones
from gpexplore.ui.view import query_fields, query_text

PATIENCE_SECONDS = 120
# What keeps each page's work small, where it applies.
SMALL = {
    "n": 100, "chromosomes": 2, "length_mb": 0.5, "ne": 1000, "markers_per_chromosome": 50, "n_qtl": 5,
    "replicates": 2, "cycles": 2, "candidates": 40, "parents": 6,
}  # fmt: skip
_OWN = {"data": {"data": "example"}, "sweeps": {"vary": "H2:0.2,0.8", "vary2": "seed:1,2"}}


def small_link(key, **more):
    """A quick view of any page."""
    page = PAGES[key]
    simulates = "population" in page.setting_set.declared()
    usual = {name: value for name, value in SMALL.items() if simulates and name in page.setting_set.declared()}
    usual = {name: value for name, value in usual.items() if name != "n" or "population" not in page.fixed}
    if not getattr(getattr(page, "kind", None), "preset", {}).get("cycles"):
        usual = {name: value for name, value in usual.items() if name not in ("cycles", "candidates", "parents")}
    return query_text(
        [(name, str(value)) for name, value in {"page": key, **usual, **_OWN.get(key, {}), **more}.items()]
    )


class _Loop:
    """Runs what is due at once when asked to, and drops what would only be due later."""

    def __init__(self):
        self.due = queue.SimpleQueue()

    def add_callback(self, callback, *arguments):
        self.due.put(lambda: callback(*arguments))

    def call_later(self, seconds, callback, *arguments):
        pass


class Visitor:
    """One browser tab, with its history. `wait=False` stops once the controls stand, before the results do."""

    def __init__(self, query="", wait=True):
        self.entries, self.position, self.wait = [(query, None)], 0, wait
        self.app = None
        self.reload()

    def reload(self):
        if self.app:
            self.close()
        self.toasts, self.files, self._uploads, self._turn = [], {}, [], 0
        self._loop, self._document = _Loop(), Document()
        self._document.add_next_tick_callback = self._loop.add_callback
        query, memory = self.entries[self.position]
        with set_curdoc(self._document), patch.object(compat, "event_loop", return_value=self._loop):
            self.app = App(query_fields(query))
        self.session = self.app.session
        self.session.browser.send = self._receive
        if memory:
            self._recall(None, memory)
        self.session._heard({"ready": True})
        return self._settle(acted=False)

    def close(self):
        self.session.close()

    def back(self, steps=1):
        self.position = min(max(0, self.position - steps), len(self.entries) - 1)
        self._recall(*self.entries[self.position])
        return self._settle(acted=False)

    @property
    def link(self):
        return self.entries[self.position][0]

    @property
    def fields(self):
        return dict(query_fields(self.link))

    @property
    def page(self):
        return self.app.page

    @property
    def headline(self):
        return plain_text(self.page.banner.sentence)

    @property
    def text(self):
        """All that the page says in words."""
        html = " ".join(str(part.object) for part in self._parts() if isinstance(part, pn.pane.HTML))
        return unescape(re.sub(r"<[^>]*>", " ", html))

    def go(self, key):
        self.session.soon(lambda: self.session.open_page(key))
        return self._settle()

    def widgets(self):
        """Those in sight, by the name of their setting."""
        named = ((css, part) for part in self._parts() if isinstance(part, Input) for css in part.css_classes)
        return {css.removeprefix("setting-"): part for css, part in named if re.match("setting-|vary-|values-", css)}

    def controls(self):
        """What each shows."""
        return {name: _shown(widget) for name, widget in self.widgets().items()}

    def set(self, name, value):
        if name not in self.widgets():
            self.unfold()
        self.widgets()[name].value = value
        return self._settle()

    def buttons(self):
        """By label, the token and the attributes of each that runs an action."""
        html = " ".join(str(part.object) for part in self._parts() if isinstance(part, pn.pane.HTML))
        found = re.findall(r'<button([^>]*data-action="(\d+)"[^>]*)>(.*?)</button>', html)
        return {
            unescape(re.sub(r"<span aria-hidden.*?</span>|<small>.*?</small>|<[^>]*>", "", label))
            + _name(attributes): (token, attributes)
            for attributes, token, label in found
            if " disabled" not in attributes
        }

    def press(self, label):
        self.session._heard({"action": self.buttons()[label][0]})
        return self._settle()

    def unfold(self):
        for token, attributes in self.buttons().values():
            if 'aria-expanded="false"' in attributes:
                self.session._heard({"action": token})
        return self._settle()

    def download(self, label):
        self.files.clear()
        self.press(label)
        self._run_until(lambda: self.files)
        return self.files.popitem()

    def open_file(self, name, content):
        self.session._heard({"file": name, "bytes": list(content)})
        return self._settle()

    def upload(self, role, *paths):
        """With no paths, the role's files are removed."""
        zones = self.page.main.select(DropZones)[0]

        def answer(asked):
            content = self._uploads[asked["choice"]][asked["index"]].read_bytes()
            zones.heard({"request": asked["request"], "piece": content[asked["start"] : asked["stop"]]})

        zones.send = answer
        self._uploads.append(paths)
        files = [{"name": path.name, "size": path.stat().st_size} for path in paths]
        zones.heard({"role": role, "choice": len(self._uploads) - 1, "files": files})
        return self._settle()

    def act(self, action):
        """For what comes from a plot, such as a lasso."""
        self.session.soon(action)
        return self._settle()

    def _parts(self):
        def within(part):
            if getattr(part, "visible", True):
                yield part
                for child in part.objects if isinstance(part, pn.layout.ListLike) else ():
                    yield from within(child)

        for area in (self.app.sidebar, self.app.main):
            yield from within(area)

    def _receive(self, message):
        if "base64" in message:
            self.files[message["name"]] = base64.b64decode(message["base64"])
        elif "text" in message:
            self.toasts.append(message["text"])

    def _recall(self, query, memory):
        self._turn += 1
        self.session._heard({"turn": self._turn, "query": query, "memory": memory})

    def _run_until(self, is_done):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (self._loop.due.empty() and is_done()):
            assert time.monotonic() < deadline, f"{self.link} does not settle"
            with suppress(queue.Empty):
                self._loop.due.get(timeout=0.02)()

    def _settle(self, acted=True):
        def is_done():
            loading = self.headline.startswith(("Loading", "Reading", "Preparing", "Tracing"))
            return not self.page.runner.running or not (self.wait or loading)

        self._run_until(is_done)
        place = self.session.browser.place
        if acted and place["query"] != self.link:
            self.position += 1
            self.entries[self.position :] = [None]
        self.entries[self.position] = place["query"], json.loads(json.dumps(place["memory"]))
        return self


def _name(attributes):
    """What tells apart buttons that read alike."""
    found = re.search(r'aria-label="([^"]*)"', attributes)
    return f" ({unescape(found[1])})" if found else ""


def _shown(widget):
    options = getattr(widget, "options", None)
    labels = {value: label for label, value in options.items()} if isinstance(options, dict) else {}
    if isinstance(widget.value, list):
        return [labels.get(value, value) for value in widget.value]
    return widget.value if isinstance(widget.value, bool) else str(labels.get(widget.value, widget.value)).strip()
