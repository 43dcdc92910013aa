"""A cache bounded in bytes, which computes each key once however many threads ask."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from gpexplore.runtime.job import checkpoint

T = TypeVar("T")

# The key, the wrappers around the arrays and the cache's own records.
ENTRY_OVERHEAD = 4096


def _freeze_and_measure(value: object) -> dict[int, int]:
    """Make the arrays in `value` read-only, and give the sizes of the buffers behind them."""
    buffers, parts = {}, [value]
    for part in parts:  # which grows meanwhile
        if isinstance(part, np.ndarray):
            part.setflags(write=False)
            owner = part.base if isinstance(part.base, np.ndarray) else part
            buffers[id(owner)] = owner.nbytes
        elif part is None or isinstance(part, (str, int, float)):
            continue
        elif isinstance(part, (tuple, list)):
            parts += part
        elif isinstance(part, dict):
            parts += part.values()
        elif is_dataclass(part):
            parts += vars(part).values()
    return buffers


class ByteCache:
    """Drops the least recently used first. A buffer that several entries share counts once."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.size = 0
        # The live steps that it serves, by call. A table outside the cache would keep their inputs, and it, alive.
        self.steps: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
        self._entries: OrderedDict[Hashable, tuple[Any, dict[int, int]]] = OrderedDict()
        self._buffer_users: Counter[int] = Counter()
        self._in_flight: dict[Hashable, threading.Event] = {}
        self._reserved: list[int] = []
        self._last_reserved = 0
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], T], sources: Callable[[], Iterable[Hashable]] = tuple) -> T:
        """`sources` gives the keys that the value derives from, which are the last to make room for it."""
        while True:
            with self._lock:
                if (entry := self._entries.get(key)) is not None:
                    self._entries.move_to_end(key)
                    return entry[0]
                running = self._in_flight.get(key)
                if running is None:
                    self._in_flight[key] = threading.Event()
                    break
            # If its owner fails or is cancelled, the next turn of the loop takes the key over.
            while not running.wait(0.05):
                checkpoint()
        try:
            value = compute()
            self._store(key, value, sources)
            return value
        finally:
            with self._lock:
                self._in_flight.pop(key).set()

    @contextmanager
    def room_for(self, size: int) -> Iterator[None]:
        """Let the cache hold `size` bytes while a large job runs, so that its replicates share a genome."""
        self._reserved.append(size)
        try:
            yield
        finally:
            # The next replicate is likely to follow at once, so the room stays until a smaller job has run.
            self._last_reserved = size
            self._reserved.remove(size)

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self._buffer_users.clear()
            self.size = 0

    def _store(self, key: Hashable, value: object, sources: Callable[[], Iterable[Hashable]]) -> None:
        buffers = _freeze_and_measure(value)
        with self._lock:
            if sum(buffers.values()) > self.limit / 64:  # a small value pushes out too little to matter
                for source in filter(self._entries.__contains__, sources()):
                    self._entries.move_to_end(source)
            self._entries[key] = value, buffers
            self.size += ENTRY_OVERHEAD + sum(n for b, n in buffers.items() if b not in self._buffer_users)
            self._buffer_users.update(buffers.keys())
            while self.size > max([self.limit, self._last_reserved, *self._reserved]) and len(self._entries) > 1:
                self._drop_oldest()

    def _drop_oldest(self) -> None:
        _, (_, buffers) = self._entries.popitem(last=False)
        self.size -= ENTRY_OVERHEAD
        for buffer, size in buffers.items():
            self._buffer_users[buffer] -= 1
            if not self._buffer_users[buffer]:
                del self._buffer_users[buffer]
                self.size -= size
