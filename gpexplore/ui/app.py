"""The frame around the pages: navigation, and the link that reproduces the view."""

from typing import Any

import panel as pn
import panel_material_ui as pmui

from gpexplore.ui.page import Page
from gpexplore.ui.pages import PAGES
from gpexplore.ui.session import STATIC, Fields, Session
from gpexplore.ui.theme import SIDEBAR_WIDTH, page_style, theme_config
from gpexplore.ui.view import query_text

HOME = next(iter(PAGES))
PAGE_CSS = (STATIC / "page.css").read_text(encoding="utf-8")


class Shell(pmui.Page):
    """The stock page sends the server-wide busy flag to every session, which swamps a classroom."""

    @property
    def _synced_params(self) -> list[str]:
        return [name for name in super()._synced_params if name != "busy"]

    def get_root(self, *args: Any, **kwargs: Any) -> Any:
        root = super().get_root(*args, **kwargs)
        root.data._custom_theme = ["Axis", "Grid", "Plot"]  # charts style themselves, the same in files and here
        return root


class App:
    def __init__(self, fields: Fields) -> None:
        self.session = session = Session()
        session.open_page, session.view_changed = self.open_page, self._write_link
        self._pages: dict[str, Page] = {}
        self._panels: dict[str, tuple[pn.viewable.Viewable, pn.viewable.Viewable]] = {}
        self._loaded = False
        key = dict(fields).get("page", HOME)
        self._key = key if key in PAGES else HOME
        self._sidebar = pn.Column(sizing_mode="stretch_width", margin=(6, 0, 0, 0))
        self._main = pn.Column(sizing_mode="stretch_both")
        self._tabs = pmui.TabMenu(
            items=[{"label": page.title} for page in PAGES.values()],
            active=list(PAGES).index(self._key),
            sizing_mode="stretch_width",
            margin=(0, 0, 0, 24),
            styles={"min-width": "0"},
            sx={
                "& .MuiTab-root": {"color": "#c9d6e4"},
                "& .MuiTab-root.Mui-selected, & .MuiTabs-scrollButtons": {"color": "#fff"},
                "& .MuiTabs-indicator": {"backgroundColor": "#f2b134", "height": "3px"},
            },
        )
        self._tabs.param.watch(lambda event: session.soon(self._follow_tab), "active")
        self.shell = Shell(
            title="gpexplore",
            site_url="",
            header=[self._tabs, session.browser],
            sidebar=[self._sidebar],
            main=[self._main],
            sidebar_width=SIDEBAR_WIDTH,
            sidebar_resizable=False,
            busy_indicator=None,
            theme_toggle=False,
            theme_config=theme_config(session.look),
            sx=page_style(session.look),
            raw_css=[PAGE_CSS],
            meta_viewport="width=device-width, initial-scale=1",
        )
        # An unknown page stays among the fields, where it is reported like any other bad one.
        self.open_page(self._key, [field for field in fields if field != ("page", self._key)])
        pn.state.onload(lambda: session.soon(self._begin))
        pn.state.on_session_destroyed(lambda context: session.close())

    def open_page(self, key: str, fields: Fields | None = None) -> None:
        """Show a page: with the view in `fields`, or else as it was left."""
        if self._key in self._pages:
            self._pages[self._key].stop()
        self._key = key
        if key not in self._pages:
            page = self._pages[key] = PAGES[key](self.session)
            sidebar, main = self._panels[key] = pn.panel(page.sidebar), pn.panel(page.main)
            self._sidebar.append(sidebar)
            self._main.append(main)
            fields = fields or []
        if fields is not None:
            self._pages[key].load(fields)
        for other, panels in self._panels.items():
            for panel in panels:
                panel.visible = other == key
        self._tabs.active = list(PAGES).index(key)
        self._write_link()
        if self._loaded:
            self._pages[key].start()

    def _begin(self) -> None:
        self._loaded = True
        self._pages[self._key].start()

    def _follow_tab(self) -> None:
        if self._tabs.active is not None and (key := list(PAGES)[self._tabs.active]) != self._key:
            self.open_page(key)

    def _write_link(self) -> None:
        page = [] if self._key == HOME else [("page", self._key)]
        self.session.browser.search = query_text([*page, *self._pages[self._key].fields()])


def create_app() -> Shell:
    arguments = pn.state.session_args.items()
    fields = [(name, value.decode(errors="replace")) for name, values in arguments for value in values]
    return App([field for field in fields if not field[0].startswith("bokeh-")]).shell
