"""One browser tab: its look, its private data, and safe ways to reach its page from other threads."""

import base64
import secrets
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import Any

import panel as pn
import param

from gpexplore.pipeline.example import EXAMPLE, example_source
from gpexplore.plots.chart.palette import Look
from gpexplore.runtime.cache import ByteCache
from gpexplore.scenario.sources import Source
from gpexplore.ui import compat
from gpexplore.ui.mirror import Mirror
from gpexplore.ui.scripted import Scripted
from gpexplore.ui.server.hosting import HOSTING
from gpexplore.ui.view import Fields
from gpexplore.ui.wording import plainly

STATIC = Path(__file__).with_name("static")
PRIVATE_CACHE_BYTES = 256 * 2**20
RELOAD_SECONDS = 60

# By session, what its successor may take over after a reload.
_KEPT: dict[str, dict[str, dict[Any, Any]]] = {}


class Browser(Scripted):
    place = param.Dict(doc="The query for the address bar, what to keep in the history, and the turn that it answers.")
    title = param.String(doc="For the tab, its history and bookmarks.")
    page_style = param.String(doc="For the document's root.")
    origin = param.String(doc="The server as other machines know it, for copied links.")

    script = "browser.js"


class Session(param.Parameterized):
    look = param.ClassSelector(class_=Look, default=Look(), instantiate=False)
    sources = param.Dict(doc="The data sets that this session may use, by name. No path ever comes from a browser.")

    def __init__(self) -> None:
        super().__init__(sources={EXAMPLE: example_source(), **HOSTING.data_sets})
        self.browser = Browser(self._heard, origin=HOSTING.lan_url or "")
        # For uploads and all that is computed from them.
        self.cache = ByteCache(PRIVATE_CACHE_BYTES)
        # The app sets these: show a page or a lesson's question; bring the address bar up to date; load a scenario.
        self.open_page: Callable[[str, Fields | None], None] = lambda key, fields: None
        self.open_lesson: Callable[[str, int], None] = lambda name, step: None
        self.view_changed: Callable[[], None] = lambda: None
        self.open_file: Callable[[str, bytes], None] = lambda name, content: None
        self.go_back: Callable[[int, str | None, Any], None] = lambda turn, query, memory: None
        self.begin: Callable[[], None] = lambda: None
        # The cards of the page in sight, which add themselves as they are made.
        self.cards: list[Any] = []
        self._document = pn.state.curdoc
        self._loop = compat.event_loop(self._document)
        self._mirror = Mirror({})
        self._is_ready = False
        self._actions: dict[str, Callable[[], None]] = {}
        self._tokens: dict[Hashable, str] = {}
        self._closing: list[Callable[[], None]] = [self.cache.clear]
        self.token = secrets.token_urlsafe()
        # Results that outlast a reload. Never an upload or what derives from one, and nothing that holds a widget.
        self.kept = _KEPT[self.token] = {}
        self.unavailable: set[str] = set()  # data sets that links named and that could not be fetched
        self.files_replaced = 0  # how often an uploaded file has given way to another, or to none
        self.closed = False

    def show(self, **areas: Any) -> None:
        """Fill the frame's areas, from when the browser first speaks."""
        self._mirror = Mirror({"browser": self.browser, **areas})
        self._document.on_message(compat.CHANNEL, self._receive)

    def offer(self, source: Source) -> None:
        """Make a data set a population on this session's pages."""
        others = {name: other for name, other in self.sources.items() if name != source.name}
        self.sources = others | {source.name: source}

    def withdraw(self, name: str) -> None:
        """Forget an upload, and all that was computed from it."""
        self.sources = {other: source for other, source in self.sources.items() if other != name}
        self.cache.clear()

    def take_over(self, token: str) -> bool:
        """What the session before a reload has kept. False if there is nothing."""
        earlier = _KEPT.pop(token, {}) if token != self.token else {}
        for key, part in earlier.items():
            self.kept.setdefault(key, {}).update(part)
        return any(earlier.values())

    def action(self, key: Hashable, callback: Callable[[], None]) -> str:
        """The attribute that makes an HTML element run `callback` when clicked. A key's newest callback counts."""
        token = self._tokens.setdefault(key, str(len(self._tokens)))
        self._actions[token] = callback
        return f'data-action="{token}"'

    def download(self, name: str, content: bytes) -> None:
        self.browser.send({"name": name, "base64": base64.b64encode(content).decode()})

    def toast(self, text: str | Exception) -> None:
        self.browser.send({"text": plainly(text)})

    def scroll_to_top(self) -> None:
        self.browser.send({"to_top": True})

    def soon(self, callback: Callable[[], None]) -> None:
        """Run on the session's own thread, with its changes sent as one message. Any thread may call this."""
        if not self.closed:
            self._loop.add_callback(self._queue, callback)

    def later(self, seconds: float, callback: Callable[[], None]) -> None:
        if not self.closed:
            self._loop.add_callback(self._loop.call_later, seconds, self._queue, callback)

    def on_close(self, callback: Callable[[], None]) -> None:
        self._closing.append(callback)

    def close(self) -> None:
        """Stop this tab's work and drop its data."""
        if self.closed:
            return
        self.closed = True
        self._loop.add_callback(self._loop.call_later, RELOAD_SECONDS, _KEPT.pop, self.token, None)
        while self._closing:
            self._closing.pop()()
        self._actions.clear()
        self._tokens.clear()
        with param.discard_events(self):
            self.sources = {}

    def _queue(self, callback: Callable[[], None]) -> None:
        if not self.closed:
            self._document.add_next_tick_callback(lambda: self._run(callback))

    def _receive(self, letter: Any) -> None:
        self._run(partial(self._mirror.deliver, letter))

    def _run(self, callback: Callable[[], None]) -> None:
        if self.closed:
            return
        try:
            callback()
        finally:
            if self._is_ready and not self.closed and (changes := self._mirror.changes()):
                compat.send(self._document, changes)

    def _heard(self, message: Any) -> None:
        match message:
            case {"ready": True} if not self._is_ready:
                self._is_ready = True
                self.soon(self.begin)
            case {"action": str(token)} if token in self._actions:
                self.soon(self._actions[token])
            case {"file": str(name), "bytes": list(content)}:
                self.soon(lambda: self.open_file(name, bytes(content)))
            case {"ping": int(number)}:
                self.soon(lambda: self.browser.send({"pong": number}))
            case {"turn": int(turn), "query": str() | None as query}:
                self.soon(lambda: self.go_back(turn, query, message.get("memory")))
            case {"leaving": True}:
                self.close()
                compat.expire(self._document)
