"""A study as small tasks, so that a page can draw it while it fills in and a script can run it whole."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from gpexplore.pipeline.workload import LARGE
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.threads import serial_blas, spread
from gpexplore.scenario import Scenario

T = TypeVar("T")

Task = Callable[[], Any]
Results = Mapping[Any, Any]


@dataclass
class Plan:
    """Tasks by key, in the order to run them. `first` gives a first picture and `rest` refines it."""

    first: dict[Hashable, Task] = field(default_factory=dict)
    rest: dict[Hashable, Task] = field(default_factory=dict)
    # The leading keys of `rest` that the headline needs. The first picture does not wait for them.
    pressing: set[Hashable] = field(default_factory=set)

    @property
    def tasks(self) -> dict[Hashable, Task]:
        return self.first | self.rest

    def milestones_in(self, results: Results) -> int:
        """0 before the first picture, 1 before the headline, and then 2."""
        if not all(key in results for key in self.first):
            return 0
        return 1 + all(key in results for key in self.pressing)

    def run(self) -> Results:
        tasks = self.tasks
        with serial_blas():
            return dict(zip(tasks, spread(lambda task: task(), list(tasks.values())), strict=True))


def in_rounds(variants: Sequence[T], replicates: int, individuals: int) -> Iterator[tuple[int, T]]:
    """Each replicate of each variant, so that all variants fill in together.

    Large variants push each other's matrices out of the cache, so each takes ever more replicates at its turn.
    """
    start = 0
    while start < replicates:
        stop = min(replicates, 5 * start + 1 if individuals >= LARGE else start + 1)
        yield from ((replicate, each) for each in variants for replicate in range(start, stop))
        start = stop


def optional(task: Callable[[], T]) -> Callable[[], T | UserError]:
    """For a comparison that may not work with the user's settings: it gives its reason, and the rest goes on."""

    def attempt() -> T | UserError:
        try:
            return task()
        except UserError as error:
            return error.with_traceback(None)

    return attempt


def variant(scenario: Scenario, **changes: Any) -> Scenario | None:
    """The scenario with these changes, or None if they cannot go with its other settings."""
    try:
        return scenario.replace(**changes)
    except UserError:
        return None


def by_replicate(results: Results, key: tuple[Hashable, ...], measure: str) -> dict[int, float]:
    """A measure of each finished result whose key is `key` followed by a replicate."""
    return {
        found[-1]: getattr(result, measure)
        for found, result in results.items()
        if isinstance(found, tuple) and found[:-1] == key and not isinstance(result, UserError)
    }
