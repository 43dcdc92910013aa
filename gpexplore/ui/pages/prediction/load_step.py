"""The first step: the user's own files, the options for reading them, and the data sets on offer."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import panel as pn

from gpexplore.io.public.sets import PUBLIC_SETS
from gpexplore.pipeline.example import EXAMPLE
from gpexplore.scenario.sources import PUBLIC_PREFIX
from gpexplore.ui.components.cards import row
from gpexplore.ui.components.inputs import Select, TextInput
from gpexplore.ui.pages.prediction.choices import READING
from gpexplore.ui.pages.prediction.limits import stated_limits
from gpexplore.ui.pages.prediction.loading import BUILT_IN
from gpexplore.ui.pages.prediction.parts import FILLING, heading, html, tall_card
from gpexplore.ui.server.hosting import HOSTING
from gpexplore.ui.session import Session
from gpexplore.ui.view import UPLOADED, View

UNDECIDED = "From the file"


class LoadStep:
    def __init__(self, session: Session, zones: Any, changed: Callable[[str, Any], None]) -> None:
        self._session, self._changed = session, changed
        self._widgets: dict[str, Any] = {}
        self._all_options = False
        self._last: tuple[View, str | None, bool] = View(), None, False
        self._options = pn.FlexBox(align_items="center", sizing_mode="stretch_width", margin=0, styles={"flex": "none"})
        self._toggle, self._sets = html(margin=(0, 0, 4, 0)), html(**FILLING)
        private = "Only this browser tab can see them, and they are gone when it closes."
        own = html(heading("Your files", f"{stated_limits()} {private}"), margin=(0, 0, 8, 0))
        self.layout = row(tall_card(own, zones, self._options, self._toggle, flex=3), tall_card(self._sets, flex=2))

    def show(self, view: View, unsettled: str | None, has_files: bool) -> None:
        """`unsettled` names the reading option that a refusal asks for."""
        self._last = view, unsettled, has_files
        names = [name for name in READING if self._all_options or name == unsettled or view.text(name)]
        names.sort(key=lambda name: "choices" in READING[name])
        widgets = [self._widget(name, view.text(name), name == unsettled) for name in names]
        if widgets != self._options.objects:
            self._options.objects = widgets
        action = self._session.action((self, "options"), self._toggle_options)
        self._toggle.object = (
            f'<div class="section"><hr><button {action} aria-expanded="{str(self._all_options).lower()}">'
            f"Reading options {'▴' if self._all_options else '▾'}</button></div>"
        )

        def button(name: str, label: str, about: str = "") -> str:
            action = self._session.action((self, "set", name), partial(self._changed, "data", name))
            pressed = str(name == view.text("data")).lower()
            text = f"{escape(label)}<small>{escape(about)}</small>"
            return f'<button class="set" {action} aria-pressed="{pressed}">{text}</button>'

        served = [button(name, name) for name in HOSTING.data_sets if name not in (*BUILT_IN, UPLOADED)]
        public = [
            button(PUBLIC_PREFIX + name, about.label, about.citation.partition(". Copy")[0])
            for name, about in PUBLIC_SETS.items()
        ]
        self._sets.object = "".join(
            [
                '<div class="prose">',
                heading("Or start from a data set"),
                button(UPLOADED, "Your files", "Go back to what you uploaded")
                * (has_files and view.text("data") != UPLOADED),
                button(EXAMPLE, "Simulated example", "A small breeding programme with a pedigree; needs no network"),
                *(["<h3>On this server</h3>", *served] if served else []),
                "<h3>Public, downloaded once</h3>",
                *public,
                "</div>",
            ]
        )

    def unfold(self) -> None:
        self._all_options = True

    def _toggle_options(self) -> None:
        self._all_options = not self._all_options
        self.show(*self._last)

    def _widget(self, name: str, given: str, asked_for: bool) -> Any:
        about = READING[name]
        empty = UNDECIDED if "choices" in about else ""
        if name not in self._widgets:
            kind = partial(Select, options=[UNDECIDED, *about["choices"]]) if empty else TextInput
            widget = self._widgets[name] = kind(
                label=about["label"], description=about["help"], value=empty, width=168,
                margin=(8, 10, 4, 0), css_classes=[f"setting-{name}"],
            )  # fmt: skip

            def picked(event: Any) -> None:
                if (value := "" if event.new == empty else event.new) != self._last[0].text(name):
                    self._changed(name, value)

            widget.param.watch(picked, "value")
        self._widgets[name].param.update(value=given or empty, invalid=asked_for)
        return self._widgets[name]
