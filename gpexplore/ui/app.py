"""The frame around the pages: navigation, and the link that reproduces the view."""

from dataclasses import dataclass
from typing import Any

import panel as pn

from gpexplore.runtime.errors import UserError, did_you_mean
from gpexplore.ui.components.cards import Card
from gpexplore.ui.components.header import Header
from gpexplore.ui.components.header_tools import LOOK_FIELDS, look_fields, read_look
from gpexplore.ui.components.lesson_guide import LessonGuide
from gpexplore.ui.components.takeaway import fields_of_file
from gpexplore.ui.components.theme import page_style
from gpexplore.ui.page import Page
from gpexplore.ui.pages import PAGES
from gpexplore.ui.places import Places
from gpexplore.ui.session import Fields, Session
from gpexplore.ui.shell import Shell
from gpexplore.ui.view import query_fields, query_text

HOME = next(iter(PAGES))
TABS = {key: page.title for key, page in PAGES.items() if not page.under}


@dataclass(frozen=True)
class Visited:
    page: Page
    panels: tuple[Any, Any]  # in the sidebar and in the main area
    cards: list[Card]


class App:
    def __init__(self, fields: Fields) -> None:
        self.session = session = Session()
        session.look = read_look(fields)
        session.open_page, session.view_changed, session.open_file = self.open_page, self._write_link, self._open_file
        session.go_back, session.begin = self._go_back, self._begin
        self._visited: dict[str, Visited] = {}
        self._key, self._loaded = HOME, False
        self._places, self._turn = Places(), 0
        self._shared: dict[str, str] = {}  # of the page in sight, when its link was last written
        self._guide = LessonGuide(session)
        session.open_lesson = self._guide.open
        self.sidebar = pn.Column(self._guide.menu, sizing_mode="stretch_width", margin=(6, 0, 0, 0))
        self.main = pn.Column(self._guide.strip, sizing_mode="stretch_both")
        self._header = Header(session, TABS, self.open_page)
        header = pn.Row(*self._header.parts, self._guide.answers, margin=0)
        session.show(header=header, sidebar=self.sidebar, main=self.main)
        self._open_link(fields)
        self._restyle()
        session.param.watch(lambda event: self._restyle(), "look")
        session.param.watch(lambda event: self._data_replaced(), "sources")
        pn.state.on_session_destroyed(lambda context: session.close())

    @property
    def page(self) -> Page:
        """The one in sight."""
        return self._visited[self._key].page

    def open_page(self, key: str, fields: Fields | None = None) -> None:
        """Show a page: with the view in `fields`, or else as it was left and with what the user has chosen since."""
        is_new, page = key not in self._visited, self._turn_to(key)
        if is_new and (fields is None or key in self._places.views):
            page.load(query_fields(self._places.views.get(key, "")))
        news = self._places.news.pop(key, {})
        if fields is not None:
            page.open(fields)
        elif news:
            page.follow(news)
        self._arrive(page, page.shared())

    def _turn_to(self, key: str) -> Page:
        if self._key in self._visited:
            self.page.stop()
        if key != self._key:
            self.session.scroll_to_top()
        self._key, self.session.browser.title = key, f"{PAGES[key].title} · gpexplore"
        if key not in self._visited:
            self.session.cards = []
            page = PAGES[key](self.session)
            sidebar, main = pn.panel(page.sidebar), pn.panel(page.main)
            self._visited[key] = Visited(page, (sidebar, main), self.session.cards)
            self.sidebar.append(sidebar)
            self.main.append(main)
        self.session.cards = self._visited[key].cards
        for other, visited in self._visited.items():
            for panel in visited.panels:
                panel.visible = other == key
        self._header.show(PAGES[key].under or key)
        return self._visited[key].page

    def _arrive(self, page: Page, known: dict[str, str]) -> None:
        """What the page's view holds beyond `known` is the user's own choice, and follows to the other pages."""
        self._shared = known
        if self._loaded:
            page.start()
        self._write_link()

    def _read_link(self, fields: Fields) -> tuple[str, Fields]:
        """The page and its own fields. The lesson's go to its guide."""
        key, remarks = HOME, []
        for name, text in fields:
            try:
                if name == "lesson":
                    self._guide.load(text)
                elif name == "page" and text not in PAGES:
                    raise UserError(f"There is no page called {text[:40]}.{did_you_mean(text, PAGES)}")
                elif name == "page":
                    key = text
            except UserError as error:
                remarks.append(f"Ignored: {error}")
        if remarks:
            self.session.later(1, lambda: self.session.toast(" ".join(remarks)))
        fields = [field for field in fields if field[0] not in dict(LOOK_FIELDS.values())]
        own = [field for field in fields if field[0] not in ("page", "lesson")]
        # A link that the app wrote holds the step and the whole view; one that names only the lesson needs its view.
        lesson = dict(fields).get("lesson")
        if lesson and self._guide.fields() and (":" not in lesson or len(fields) == 1):
            key, usual = self._guide.view()
            own = [*usual, *own]
        return key, own

    def _open_link(self, fields: Fields) -> None:
        key, own = self._read_link(fields)
        page = self._turn_to(key)
        if self._loaded:
            page.open(own)
        else:
            page.load(own)
        self._places.news.pop(key, None)
        self._arrive(page, {})

    def _go_back(self, turn: int, query: str | None, memory: Any) -> None:
        """Return to an entry of the browser's history. After a reload there is no query: the link has been read."""
        session, about = self.session, memory if isinstance(memory, dict) else {}
        places, left = Places.recalled(memory, PAGES), self._places.views
        self._turn, self._places = turn, Places(left | places.views, places.news)
        if query is None:
            if session.take_over(str(about.get("session"))) and self._loaded:
                self.page.start()
            self._write_link()
            return
        fields = query_fields(query)
        if "lesson" not in dict(fields) and self._guide.fields():
            self._guide.load("")
        key, own = self._read_link(fields)
        page, self._places.views[key] = self._turn_to(key), query_text(own)
        other_files = about.get("session") == session.token and about.get("files") != session.files_replaced
        for name, visited in self._visited.items():
            if name == key or self._places.views[name] != left.get(name):
                visited.page.load(query_fields(self._places.views[name]))
                if other_files:
                    visited.page.files_replaced()
        self._shared = page.shared()
        session.look = read_look(fields)
        self._arrive(page, self._shared)
        self._guide.start()

    def _data_replaced(self) -> None:
        for key, visited in self._visited.items() if not self.session.closed else ():
            visited.page.data_replaced()
            self._places.views[key] = query_text(visited.page.fields())

    def _open_file(self, name: str, content: bytes) -> None:
        try:
            self._open_link(fields_of_file(name, content))
        except UserError as error:
            self.session.toast(error)

    def _begin(self) -> None:
        self._loaded = True
        self.page.start()
        self._guide.start()

    def _restyle(self) -> None:
        self.session.browser.page_style = page_style(self.session.look)
        self._write_link()

    def _write_link(self) -> None:
        session, key, page = self.session, self._key, self.page
        self._guide.follow(page)
        before, self._shared = self._shared, page.shared()
        self._places.spread(key, before, self._shared, PAGES)
        self._places.views[key] = query_text(view := page.fields())
        link = [*[("page", key)] * (key != HOME), *view, *self._guide.fields(), *look_fields(session.look)]
        memory = self._places.remembered() | {"session": session.token, "files": session.files_replaced}
        session.browser.place = {"turn": self._turn, "query": query_text(link), "memory": memory}


def create_app() -> Shell:
    arguments = pn.state.session_args.items()
    fields = [(name, value.decode(errors="replace")) for name, values in arguments for value in values]
    return Shell(App([field for field in fields if not field[0].startswith("bokeh-")]).session.look)
