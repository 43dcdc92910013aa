"""A control for each option of `Columns`, chosen by what the option takes. Each is made when it is first shown."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import panel as pn

from gpexplore.io.tables.cells import readings
from gpexplore.io.wording import shortened
from gpexplore.pipeline.columns import COLUMN_OPTIONS, ColumnOption, Columns
from gpexplore.scenario.values import as_text
from gpexplore.studies.prediction.overview import Overview
from gpexplore.ui.components import markup
from gpexplore.ui.components.controls import section_head
from gpexplore.ui.components.inputs import MultiChoice, Select, Switch, TextInput
from gpexplore.ui.session import Session

# No column can have this name, as the reader trims headings.
NONE = "None "
# One option, `trait`, has two controls, so that changing the trait stays one click.
OTHERS = "other_traits"
CONTROLS = {
    "trait": replace(COLUMN_OPTIONS["trait"], takes="column", help="The column to predict."),
    OTHERS: ColumnOption(
        "Together with", "columns", "Traits to fit at once, for their correlations and an index.", True
    ),
    **{name: about for name, about in COLUMN_OPTIONS.items() if name != "trait" and about.takes != "weights"},
}
# The others are under More, until they are set.
MAIN = ("trait", OTHERS, "lower_is_better", "covariates", "groups")
WIDGETS: dict[str, Any] = {"column": Select, "columns": MultiChoice, "nothing": Switch}


class ColumnControls(pn.viewable.Viewer):
    """`changed` gets an option's name and its values as a link holds them."""

    def __init__(self, session: Session, changed: Callable[[str, Any], None]) -> None:
        super().__init__()
        self._session, self._changed = session, changed
        self._showing = self._open = False
        self._widgets: dict[str, Any] = {}
        self._last: tuple[Columns, Overview | None] = Columns(), None
        self._head = markup.html(margin=(8, 16, 4, 16))
        self._layout = pn.Column(sizing_mode="stretch_width", margin=0)

    def __panel__(self) -> pn.Column:
        return self._layout

    def show(self, columns: Columns, overview: Overview | None) -> None:
        """Until the data are here, the columns are those that a link names."""
        self._last = columns, overview
        self._head.object = section_head("Phenotypes", self._session.action(self, self._toggle), self._open)
        given = columns.given()
        names = [name for name in CONTROLS if name in MAIN or name in given or self._open]
        if overview and len(overview.traits) < 2 and not columns.other_traits:
            names.remove(OTHERS)
        self._showing = True
        try:
            widgets = [self._widget(name, columns, overview) for name in sorted(names, key=_place)]
            if columns.other_traits:
                widgets[2:2] = [self._weight(place, columns) for place in range(len(columns.traits))]
        finally:
            self._showing = False
        if [self._head, *widgets] != self._layout.objects:
            self._layout.objects = [self._head, *widgets]

    def _toggle(self) -> None:
        self._open = not self._open
        self.show(*self._last)

    def _widget(self, name: str, columns: Columns, overview: Overview | None) -> Any:
        state = _state(name, columns, overview) | {"disabled": not (overview and overview.traits)}
        if name in self._widgets:
            self._widgets[name].param.update(state)
            return self._widgets[name]
        about = CONTROLS[name]
        margin = (3, 12, 3, 16) if about.takes == "nothing" else (8, 16, 6, 16)
        widget = self._widgets[name] = WIDGETS[CONTROLS[name].takes](
            label=about.label, description=about.help, sizing_mode="stretch_width", css_classes=[f"setting-{name}"],
            margin=margin, **state,
        )  # fmt: skip
        widget.param.watch(partial(self._picked, name), "value")
        return widget

    def _weight(self, place: int, columns: Columns) -> Any:
        """The index takes a number for each trait."""
        trait, name = columns.traits[place], f"index-{place}"
        weight = dict(columns.index).get(trait)
        state = {"label": f"Index weight of {shortened(trait)}", "value": f"{weight:.15g}" if weight else ""}
        if name not in self._widgets:
            self._widgets[name] = TextInput(
                sizing_mode="stretch_width", margin=(8, 16, 6, 28), css_classes=[f"setting-{name}"],
                description="What one unit of this trait is worth. Negative where less is better.", **state,
            )  # fmt: skip
            self._widgets[name].param.watch(partial(self._weighed, place), "value")
        self._widgets[name].param.update(state)
        return self._widgets[name]

    def _weighed(self, place: int, event: Any) -> None:
        columns = self._last[0]
        if not self._showing and place < len(columns.traits):
            typed = {trait: self._widgets[f"index-{k}"].value.strip() for k, trait in enumerate(columns.traits)}
            given = {trait: text for trait, text in typed.items() if text and 0 not in readings(text)}
            self._changed("index", [f"{trait}={_as_number(text)}" for trait, text in given.items()])

    def _picked(self, name: str, event: Any) -> None:
        if self._showing:
            return
        texts, traits = _texts(name, event.new), self._last[0].traits
        if name == OTHERS:
            name, texts = "trait", [*traits[:1], *texts]
        elif name == "trait":  # one of the others comes to the front; any other takes the first one's place
            texts = list(dict.fromkeys([*texts, *(traits if event.new in traits else traits[1:])]))
        self._changed(name, texts)


def _place(name: str) -> int:
    """The traits and their direction come first, then the usual columns."""
    return MAIN.index(name) if name in MAIN else len(MAIN)


def _state(name: str, columns: Columns, overview: Overview | None) -> dict[str, Any]:
    chosen = [as_text(value) for other, value in columns.words() if other == name]
    if name in ("trait", OTHERS):
        chosen = list(columns.other_traits if name == OTHERS else columns.traits[:1])
    if CONTROLS[name].takes == "nothing":
        return {"value": bool(chosen)}
    known = () if not overview else overview.traits if CONTROLS[name].numeric else overview.columns
    offered = [column for column in known if name == "trait" or column not in columns.traits]
    options = list(dict.fromkeys([*offered, *chosen]))
    if CONTROLS[name].takes == "columns":
        return {"options": options, "value": chosen}
    return {"options": options if name == "trait" and chosen else [NONE, *options], "value": [*chosen, NONE][0]}


def _as_number(text: str) -> float | str:
    """A weight is seldom in the thousands, so a comma is a decimal mark. Other text goes on, to be refused."""
    return readings(text.replace(",", "."))[0] or text


def _texts(name: str, value: Any) -> list[str]:
    if CONTROLS[name].takes == "nothing":
        return ["true"] * value
    return list(value) if CONTROLS[name].takes == "columns" else [value] * (value != NONE)
