"""Lazy, cached calls. A step's cache key is the call itself, so it cannot depend on anything else."""

import threading
from collections import deque
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from gpexplore.runtime.cache import ByteCache
from gpexplore.runtime.job import checkpoint
from gpexplore.runtime.machine import MIB, spare_memory
from gpexplore.runtime.registry import Settings, arguments_for

T = TypeVar("T", covariant=True)
V = TypeVar("V")

SHARED_CACHE = ByteCache(limit=int(min(512 * MIB, spare_memory() / 5)))

_lock = threading.RLock()


class Step(Generic[T]):
    """`function(*inputs, **settings)`, where inputs are hashable values, steps or tuples of them.

    Of `settings`, only those that the function declares (its keyword-only parameters) are passed and keyed.
    """

    __slots__ = ("__weakref__", "_arguments", "_function", "_inputs", "cache")
    _function: Callable[..., T]
    _inputs: tuple[Any, ...]
    _arguments: dict[str, Any]
    cache: ByteCache

    def __new__(cls, function: Callable[..., T], *inputs: Any, settings: Settings | None = None) -> "Step[T]":
        # Equal calls give the same object, so that comparing two steps never walks their inputs.
        arguments = arguments_for(function, settings or {})
        call = (function, inputs, *arguments.values())
        cache = _cache_of(inputs)
        with _lock:
            step = cache.steps.get(call)
            if step is None:
                step = cache.steps[call] = cls._make(function, inputs, arguments, cache)
        return step

    @classmethod
    def _make(
        cls, function: Callable[..., V], inputs: tuple[Any, ...], arguments: dict[str, Any], cache: ByteCache
    ) -> "Step[V]":
        step: Any = object.__new__(cls)
        step._function, step._inputs, step._arguments, step.cache = function, inputs, arguments, cache
        return step

    def __call__(self) -> T:
        return self.cache.get(self, self._compute, self._sources)

    def _sources(self) -> list["Step[Any]"]:
        """The steps behind this one, nearest first."""
        found: dict[Step[Any], None] = {}
        waiting = deque(self._inputs)
        while waiting:
            if type(item := waiting.popleft()) is tuple:
                waiting += item
            elif isinstance(item, Step) and item not in found:
                found[item] = None
                waiting += item._inputs
        return list(found)

    def _compute(self) -> T:
        inputs = _evaluate(self._inputs)
        checkpoint()
        return self._function(*inputs, **self._arguments)


def private(value: V, cache: ByteCache) -> Step[V]:
    """A user's data as a step. Whatever is derived from it lives in `cache`, and goes when that does."""
    # Step() would remember this function, and so the value, for the life of the process.
    return Step._make(lambda: value, (), {}, cache)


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
