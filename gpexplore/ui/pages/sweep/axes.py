"""The controls that choose which settings a sweep varies, and over which values."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

import panel as pn
import param

from gpexplore.runtime.errors import UserError
from gpexplore.runtime.registry import Settings
from gpexplore.scenario import Scenario
from gpexplore.scenario.values import as_text
from gpexplore.ui.components import markup
from gpexplore.ui.components.inputs import MultiChoice, Select, TextInput

# A browser names data sets and never locates them, and neither of these reads well along an axis.
VARIABLE = {name: p for name, p in Scenario.declared().items() if name not in ("genotypes", "test_set")}
ROLES = ("Across", "Lines or rows", "Panels")
NOTHING = "Nothing"
SUGGESTED = (5, 4, 3)

# Each varied setting's values, as typed.
Axes = Mapping[str, str]


class AxisEditor(pn.viewable.Viewer):
    """`suggest` gives the values that a newly chosen setting starts with, for its place among the axes."""

    def __init__(self, changed: Callable[[Axes], None], suggest: Callable[[str, int], str]) -> None:
        super().__init__()
        self._changed, self._suggest = changed, suggest
        self._axes: Axes = {}
        self._showing = False
        self._slots = [_Slot(place, self._choose, self._type) for place in range(len(ROLES))]
        self._layout = pn.Column(*(slot.layout for slot in self._slots), sizing_mode="stretch_width")

    def __panel__(self) -> pn.Column:
        return self._layout

    def show(self, axes: Axes, applicable: Collection[str], problem: UserError | None) -> None:
        self._axes, self._showing = axes, True
        names = list(axes)
        offered = {p.label: name for name, p in VARIABLE.items() if name in applicable or name in axes}
        try:
            for place, slot in enumerate(self._slots):
                name = names[place] if place < len(names) else ""
                slot.layout.visible = place <= len(names)
                message = str(problem) if problem and problem.setting == name else ""
                slot.show(name, axes.get(name, ""), {NOTHING: NOTHING} | offered if place else offered, message)
        finally:
            self._showing = False

    def _choose(self, place: int, name: str) -> None:
        if self._showing or not name:
            return
        axes = list(self._axes.items())
        if name in self._axes:  # the two change places
            other, place = list(self._axes).index(name), min(place, len(axes) - 1)
            axes[place], axes[other] = axes[other], axes[place]
        else:
            axes[place : place + 1] = [] if name == NOTHING else [(name, self._suggest(name, place))]
        self._changed(dict(axes))

    def _type(self, place: int, text: str) -> None:
        if not self._showing and place < len(self._axes):
            self._changed({**self._axes, list(self._axes)[place]: text})


class _Slot:
    def __init__(self, place: int, choose: Callable[[int, str], None], typed: Callable[[int, str], None]) -> None:
        common = {"sizing_mode": "stretch_width"}
        values = {"label": "Values", "margin": (6, 0, 4, 0), "css_classes": [f"values-{place + 1}"], **common}
        self._setting = Select(
            label=ROLES[place],
            options=[NOTHING],
            margin=(10, 0, 4, 0),
            css_classes=[f"vary-{place + 1}"],
            **common,
        )
        self._numbers = TextInput(placeholder="100, 200, 500 or 0.1:0.9:0.2", **values)
        self._choices = MultiChoice(**values)
        self._message = markup.html(visible=False)
        self.layout = pn.Column(self._setting, self._numbers, self._choices, self._message, sizing_mode="stretch_width")
        self._setting.param.watch(lambda event: choose(place, event.new), "value")
        self._numbers.param.watch(lambda event: typed(place, event.new), "value")
        self._choices.param.watch(lambda event: typed(place, ",".join(event.new)), "value")

    def show(self, name: str, text: str, offered: Mapping[str, str], message: str) -> None:
        self._setting.param.update(options=dict(offered), value=name or NOTHING)
        choices = _choices(VARIABLE[name]) if name else {}
        self._numbers.visible, self._choices.visible = bool(name and not choices), bool(choices)
        if choices:
            chosen = [part for part in text.replace(" ", "+").split(",") if part in choices.values()]
            self._choices.param.update(options=choices, value=chosen)
        else:
            self._numbers.value = text
        self._message.param.update(object=markup.note(message, error=True), visible=bool(message))


def suggested_values(name: str, place: int, settings: Settings, works: Callable[[str, Any], bool]) -> str:
    """A few values that suit the other settings, spread around the present one."""
    parameter, count = VARIABLE[name], SUGGESTED[place]
    if choices := _choices(parameter):
        return ",".join([*filter(partial(works, name), choices.values())][: count + 1] or [as_text(settings[name])])
    if not (stops := parameter.metadata.get("stops")):
        return f"1:{count}" if isinstance(parameter, param.Integer) else "1, 2"
    usable = [stop for stop in stops if works(name, stop)] or [settings[name]]
    # The largest sizes are slow, so a first try stays near the present one.
    nearest = min(range(len(usable)), key=lambda index: abs(usable[index] - settings[name]))
    step = max(1, len(usable) // (count + 1))
    last = min(len(usable) - 1, max(nearest, step * (count - 1)))
    return ", ".join(map(as_text, usable[last::-step][:count][::-1]))


def _choices(parameter: param.Parameter) -> dict[str, str]:
    if isinstance(parameter, param.Boolean):
        return {"Yes": "true", "No": "false"}
    return dict(parameter.names) if type(parameter) is param.Selector else {}
