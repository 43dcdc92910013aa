"""The header: the pages' tabs, which become one menu on a narrow screen, and the tools."""

from collections.abc import Callable, Mapping
from functools import partial
from html import escape

from gpexplore.plots.render.layout.lettering import Type
from gpexplore.ui.components import markup
from gpexplore.ui.components.header_tools import header_tools
from gpexplore.ui.session import Session

# On both sides of a tab's title together, in ems.
TAB_PADDING = 1.7


class Header:
    """`titles` are by page. `choose` is called with the key of another page than the one shown."""

    def __init__(self, session: Session, titles: Mapping[str, str], choose: Callable[[str], None]) -> None:
        self._session, self._titles, self._choose = session, titles, choose
        self._key = next(iter(titles))
        self._tabs = markup.html(align="center", styles={"min-width": "0"})
        self._tools = markup.html(header_tools(session), sizing_mode=None, align="center", styles={"flex": "none"})
        self.parts = [self._tabs, self._tools]
        session.param.watch(lambda event: setattr(self._tools, "object", header_tools(session)), "look")

    def show(self, key: str) -> None:
        self._key = key
        tabs, entries = [], []
        for other, title in self._titles.items():
            action, is_shown = self._session.action((self, other), partial(self._chosen, other)), other == key
            state = f'aria-selected="{str(is_shown).lower()}" tabindex="{0 if is_shown else -1}"'
            tabs.append(f'<button role="tab" {state} {action}>{escape(title)}</button>')
            entries.append(
                f'<button aria-current="{"page" if is_shown else "false"}" {action}>{escape(title)}</button>'
            )
        ems = sum(Type(1).width(title) + TAB_PADDING for title in self._titles.values())
        self._tabs.object = (
            f'<div class="tabs" role="tablist" aria-label="Pages" style="--ems: {ems:.1f}">{"".join(tabs)}</div>'
            f'<div class="pages"><button class="primary" popovertarget="pages" aria-label="Page: '
            f'{escape(self._titles[key])}">{escape(self._titles[key])} ▾</button>'
            f'<div id="pages" class="menu" popover>{"".join(entries)}</div></div>'
        )

    def _chosen(self, key: str) -> None:
        if key != self._key:
            self._choose(key)
