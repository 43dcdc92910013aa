"""A part of the page that a JavaScript module draws."""

from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar

import panel as pn


class Scripted(pn.viewable.Viewable):
    """`script` is a module in `static` whose `render` gets the subclass's parameters. `heard` gets its messages."""

    script: ClassVar[str]

    def __init__(self, heard: Callable[[Any], None] = lambda message: None, **params: Any) -> None:
        super().__init__(**params)
        self.heard = heard
        self.outbox: list[dict[str, Any]] = []

    def properties(self) -> dict[str, Any]:
        """What the script reads. A value is replaced and never changed in place."""
        return {name: getattr(self, name) for name in self._own_parameters()}

    def accept(self, value: Any) -> None:
        """The user has set the property `value`. What is not taken up is put back in the browser."""

    def send(self, message: dict[str, Any]) -> None:
        self.outbox.append(message)

    @classmethod
    @cache
    def _own_parameters(cls) -> list[str]:
        return [name for name in cls.param if name not in pn.viewable.Viewable.param]
