"""What every page shares: a view that its link holds, controls that change it, a banner, and one job at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import panel as pn

from gpexplore.plots.board import NoOptions
from gpexplore.runtime.errors import UserError
from gpexplore.scenario import Scenario
from gpexplore.scenario.base import SettingSet
from gpexplore.ui.components import markup
from gpexplore.ui.components.banner import Banner
from gpexplore.ui.components.cards import Card
from gpexplore.ui.components.widgets import Control, option_control
from gpexplore.ui.places import News
from gpexplore.ui.runner import Runner
from gpexplore.ui.session import Session
from gpexplore.ui.view import Fields, LinkText, NotLoaded, View, read_view
from gpexplore.ui.wording import plainly


class Page:
    """A subclass with a `key` appears in the navigation. Its constructor lays out, and work begins in `refresh`.

    All that the user chose is in `view`, and only `change` or a link replaces that. The address, Back, reload and
    the files to take away then need nothing more of a page.
    """

    registered: ClassVar[list[type["Page"]]] = []
    key: ClassVar[str]
    title: ClassVar[str]
    order: ClassVar[float]
    # The page whose tab stands for this one too, if it has none of its own.
    under: ClassVar[str] = ""
    waiting: ClassVar[str] = "Simulating…"
    # What its link may hold.
    setting_set: ClassVar[type[SettingSet]] = Scenario
    option_set: ClassVar[type[SettingSet]] = NoOptions
    texts: ClassVar[Sequence[LinkText]] = ()

    sidebar: Any
    main: Any

    def __init_subclass__(cls) -> None:
        if "key" in vars(cls):
            Page.registered.append(cls)

    def __init__(self, session: Session) -> None:
        self.session = session
        self.view = View()
        self.banner = Banner(session, self.waiting)
        self.runner = Runner(session, self.progress, self.fail)
        self.remarks: list[str] = []  # on how the view came about; they go with the next change
        self.in_sight = False
        self._option_controls: dict[str, Control] = {}
        self._suggested: dict[str, Any] = {}
        self._start_due = False

    def load(self, fields: Fields) -> None:
        """Take the view from a link's fields."""
        self.view, problems = read_view(fields, self.option_set, self.session.sources, self.setting_set, self.texts)
        problems = self.adopt(problems)
        self.remarks = [f"Ignored: {plainly(problem)}" for problem in problems if not isinstance(problem, NotLoaded)]
        self.show_options()
        self.show()

    def open(self, fields: Fields) -> None:
        """Take a view that the app brings: a lesson's, a sweep's cell, a figure's or a scenario file's."""
        self.load(fields)

    def shared(self) -> dict[str, str]:
        """The settings, as text, that should follow the user to other pages."""
        return {}

    def follow(self, news: News) -> None:
        """Take what applies of the choices made on other pages."""

    def data_replaced(self) -> None:
        """A data set of the session has gone, or its name stands for other data."""

    def files_replaced(self) -> None:
        """The view dates from earlier uploads: drop what spoke of those in particular."""

    def adopt(self, problems: list[UserError]) -> list[UserError]:
        """Make a link's view one that this page can show. Returns all that was wrong with the link."""
        return problems

    def fields(self) -> Fields:
        return self.view.fields()

    def files(self) -> dict[str, tuple[str, str]]:
        """By label, the name and the text of each file that repeats the present view."""
        return {}

    def cards(self) -> list[Card]:
        """Those in sight, for a snapshot."""
        return self.session.cards

    def show(self) -> None:
        """Bring the controls in line with a link's view, before any work may start."""

    def refresh(self) -> None:
        """Bring the controls in line with the view, and start the work that it needs."""
        raise NotImplementedError

    def start(self) -> None:
        """The page has come into sight, or its view has changed while in sight."""
        self.in_sight = True
        self.show_options()
        self.refresh()
        self.session.view_changed()

    def stop(self) -> None:
        """The page has gone out of sight."""
        self.in_sight = False
        self.interrupt()

    def interrupt(self) -> None:
        """End the work for a view that is no longer wanted."""
        self.runner.cancel()

    def change(self, view: View, remarks: Sequence[str] = ()) -> None:
        """Changes that come faster than the event loop turns start one job between them."""
        self.view, self.remarks = view, list(remarks)
        self.interrupt()
        if not self._start_due:
            self._start_due = True
            self.session.soon(self._restart)

    def set_option(self, name: str, value: Any) -> None:
        self.change(replace(self.view, options={**self.view.options, name: self.option_set.convert(name, value)}))

    def option(self, name: str) -> Any:
        return self.option_set.resolve({**self._suggested, **self.view.options})[name]

    def suggest(self, name: str, value: Any) -> None:
        """A default for an option that follows from a result."""
        self._suggested[name] = value
        self.show_options()

    def option_widget(self, name: str, width: int) -> Any:
        """The control for one of the page's options, to stand in a card's heading. It follows the view."""
        control = option_control(self.option_set.declared()[name], width, self.set_option, self.session)
        control.show(self.option(name))
        self._option_controls[name] = control
        return control.widget

    def show_options(self) -> None:
        for name, control in self._option_controls.items():
            control.show(self.option(name))

    def progress(self, share: float, activity: str) -> None:
        self.banner.progress(share, activity)

    def remark(self, notes: Iterable[str | Exception] = ()) -> None:
        """Show these notes on the result, after those on the view."""
        self.banner.remark([*map(plainly, (*self.remarks, *notes))])

    def fail(self, error: UserError) -> None:
        self.banner.progress(1, "")
        self.banner.state([plainly(error)], kind="error")

    def _restart(self) -> None:
        self._start_due = False
        if self.in_sight:
            self.start()


def page_layout(*objects: Any, min_height: int = 560) -> pn.Column:
    """Fills the window, and scrolls where the window is lower than `min_height`."""
    styles = {"padding": "14px 18px", "box-sizing": "border-box", "min-height": f"{min_height}px"}
    return pn.Column(
        *objects, sizing_mode="stretch_both", css_classes=["page"], stylesheets=[markup.PARTS_CSS], styles=styles
    )
