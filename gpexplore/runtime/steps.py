"""Lazy, cached calls. A step's cache key is the call itself, so it cannot depend on anything else."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from gpexplore.runtime.cache import ByteCache
from gpexplore.runtime.job import checkpoint
from gpexplore.runtime.registry import Settings, arguments_for

T = TypeVar("T", covariant=True)
V = TypeVar("V")

SHARED_CACHE = ByteCache(limit=768 * 2**20)


class Step(Generic[T]):
    """`function(*inputs, **settings)`, where inputs are hashable values, steps or tuples of them.

    Of `settings`, only those that the function declares (its keyword-only parameters) are passed and keyed.
    """

    __slots__ = ("_arguments", "_function", "_hash", "_inputs", "cache")

    def __init__(self, function: Callable[..., T], *inputs: Any, settings: Settings | None = None) -> None:
        self._function = function
        self._inputs = inputs
        self._arguments = arguments_for(function, settings or {})
        self._hash = hash((function, inputs, *self._arguments.values()))
        self.cache = _cache_of(inputs)

    def __call__(self) -> T:
        return self.cache.get(self, self._compute)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Step)
            and self._function is other._function
            and self._arguments == other._arguments
            and self._inputs == other._inputs
        )

    def _compute(self) -> T:
        inputs = _evaluate(self._inputs)
        checkpoint()
        return self._function(*inputs, **self._arguments)


def private(value: V, cache: ByteCache) -> Step[V]:
    """A user's data as a step. Whatever is derived from it lives in `cache`, and goes when that does."""
    step = Step(lambda: value)
    step.cache = cache
    return step


def _cache_of(item: object) -> ByteCache:
    if isinstance(item, Step):
        return item.cache
    if isinstance(item, tuple):
        for part in item:
            if (cache := _cache_of(part)) is not SHARED_CACHE:
                return cache
    return SHARED_CACHE


def _evaluate(item: Any) -> Any:
    if isinstance(item, Step):
        return item()
    return tuple(map(_evaluate, item)) if type(item) is tuple else item
