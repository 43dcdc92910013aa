"""The widget for a setting, made from its declaration."""

from collections.abc import Callable
from typing import Any

import param

from gpexplore.plots.chart.wording import value_label
from gpexplore.scenario.values import as_text
from gpexplore.ui.components.inputs import IntInput, Select, StopSlider, Switch, TextInput
from gpexplore.ui.session import Session

NO_DATA = "None loaded"


class Control:
    """`changed` is called with the setting's name and value, and only when the user moved the widget."""

    def __init__(
        self,
        parameter: param.Parameter,
        value: Any,
        changed: Callable[[str, Any], None],
        session: Session,
        **layout: Any,
    ) -> None:
        self._parameter, self._changed, self._session = parameter, changed, session
        self._value, self._showing = value, False
        kind, extra = _kind_of(parameter)
        common = {"label": parameter.label, "description": parameter.doc or "", "sizing_mode": "stretch_width"}
        self.widget = kind(
            css_classes=[f"setting-{parameter.name}"], **{**common, **extra, **self._state(value), **layout}
        )
        self.widget.param.watch(self._commit, "value")

    def show(self, value: Any) -> None:
        state = self._state(value)
        if value != self._value or state.get("options") != getattr(self.widget, "options", None):
            self._value = value
            self._set(state)

    def _set(self, state: dict[str, Any]) -> None:
        self._showing = True
        try:
            self.widget.param.update(**state)
        finally:
            self._showing = False

    def _state(self, value: Any) -> dict[str, Any]:
        parameter = self._parameter
        if stops := parameter.metadata.get("stops"):
            # A value from a link stays on offer while the slider lives.
            offered = {*stops, value, *(self.widget.options.values() if hasattr(self, "widget") else ())}
            return {
                "options": {
                    value_label(parameter, stop): stop for stop in sorted(offered, key=lambda v: (v, v == value))
                },
                "value": value,
            }
        if type(parameter) is param.Selector:
            return {"options": dict(parameter.names), "value": value}
        if type(parameter) is param.Parameter:
            names = {source.title: name for name, source in self._session.sources.items()}
            chosen = as_text(value) if as_text(value) in names.values() else NO_DATA
            return {"options": names if chosen != NO_DATA else {NO_DATA: NO_DATA, **names}, "value": chosen}
        return {"value": as_text(value) if isinstance(value, str | tuple) else value}

    def _commit(self, event: object = None) -> None:
        value = self.widget.value
        if not self._showing and value != self._state(self._value)["value"]:
            self._value = value
            self._changed(self._parameter.name, value)


def option_control(
    parameter: param.Parameter, width: int, changed: Callable[[str, Any], None], session: Session
) -> Control:
    """For a choice about what is drawn, to stand in a card's heading."""
    scaled = f"calc({width}px * var(--scale))"
    styles = {"flex": f"0 0 {scaled}", "min-width": scaled, "max-width": scaled}
    return Control(parameter, parameter.default, changed, session, margin=(4, 0, 0, 8), styles=styles)


def _kind_of(parameter: param.Parameter) -> tuple[Any, dict[str, Any]]:
    if parameter.metadata.get("stops"):
        return StopSlider, {"live": bool(parameter.metadata.get("live")), "margin": (2, 16, 0, 16)}
    if isinstance(parameter, param.Boolean):
        return Switch, {"margin": (3, 12, 3, 16)}
    if isinstance(parameter, param.Integer):
        start, end = parameter.bounds
        return IntInput, {"margin": (8, 16, 6, 16), "start": start, "end": end}
    kind = TextInput if isinstance(parameter, param.String | param.ClassSelector) else Select
    return kind, {"margin": (8, 16, 6, 16)}
