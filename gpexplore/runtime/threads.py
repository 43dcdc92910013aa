"""Parallel work on one shared pool. Numbers never depend on how many threads take part."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import OpenBLASController, ThreadpoolController

from gpexplore.runtime import accelerate, scipy_routines  # noqa: F401  (loads SciPy's BLAS, for the limit to reach)
from gpexplore.runtime.job import checkpoint
from gpexplore.runtime.machine import usable_cores

T = TypeVar("T")
R = TypeVar("R")

CORES = usable_cores()

_pool = ThreadPoolExecutor(CORES, thread_name_prefix="gpexplore", initializer=accelerate.keep_serial)
_blas_lock = threading.Lock()
_blas_limits: list[Any] = []


def spread(
    function: Callable[[T], R], items: Sequence[T], activity: str | None = None, workers: int | None = None
) -> list[R]:
    """Map `function` over `items`, in order, on the idle cores.

    The caller works through the items too and waits only for those already started, so nested calls
    cannot deadlock.
    """
    results: list[Any] = [None] * len(items)
    queue = iter(range(len(items)))
    failed = threading.Event()

    def work() -> None:
        for index in queue:
            if failed.is_set():
                return
            try:
                checkpoint(activity, index / len(items))
                results[index] = function(items[index])
            except BaseException:
                failed.set()
                raise

    helpers = [_pool.submit(copy_context().run, work) for _ in range(min(workers or CORES, len(items)) - 1)]
    try:
        work()
    finally:
        started = [helper for helper in helpers if not helper.cancel()]
    for helper in started:
        helper.result()
    return results


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def _controlling_blas() -> Iterator[None]:
    """threadpoolctl silently ignores all threads but the first that set a limit, until that one is forgotten."""
    with _blas_lock:
        OpenBLASController.clear_controlling_thread(force=True)
        yield
        OpenBLASController.clear_controlling_thread()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread, which also fixes its order of summation. Uses may overlap across threads."""
    with _controlling_blas():
        _blas_limits.append(None if _blas_limits else _blas().limit(limits=1, user_api="blas"))
    try:
        with accelerate.serial():
            yield
    finally:
        with _controlling_blas():
            if limit := _blas_limits.pop():
                limit.restore_original_limits()
