"""A scenario that is only to be checked."""

import inspect
from typing import Any, cast

from gpexplore.runtime.registry import Settings
from gpexplore.scenario import Scenario


class Draft:
    """Answers as a Scenario does, at a fifth of the cost: Param takes as long to set one up as a small cell to fit."""

    def __init__(self, given: Settings) -> None:
        self.given, self.settings = given, dict(Scenario.resolve(given))
        vars(self).update(self.settings)

    def __getattr__(self, name: str) -> Any:
        return inspect.getattr_static(Scenario, name).__get__(self, Scenario)


def checked_draft(converted: Settings) -> Scenario:
    draft = cast(Scenario, Draft(converted))
    draft.check()
    return draft
