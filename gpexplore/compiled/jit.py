"""The one place that sets compiler options."""

import platform
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.core.codegen import get_host_cpu_features
from numba.core.runtime import rtsys
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Serial on purpose: `parallel=True` aborts the process when two threads enter it."""
    return _cached(numba.njit(**_OPTIONS)(function))


def summing_kernel(function: F) -> F:
    """A kernel whose floating-point sums may be reordered into vector instructions."""
    return _cached(numba.njit(fastmath={"reassoc", "contract"}, **_OPTIONS)(function))


class _ForgivingCache(FunctionCache):
    """A cache saves time, and its faults must cost no more than that."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # numba's own would first import and register all that it can compile, which loading does not need.
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        except Exception:  # damaged pickles raise almost anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def _cached(dispatcher: Any) -> Any:
    """numba's `cache=True`, which has no public way to choose the class."""
    with suppress(RuntimeError, OSError):  # no folder can be written
        dispatcher._cache = _ForgivingCache(getattr(dispatcher, "py_func", dispatcher))
    return dispatcher


@cache
def cpu_has(feature: str) -> bool:
    """Of the CPU that kernels are compiled for, by LLVM's name for the feature."""
    features = numba.config.CPU_FEATURES if numba.config.CPU_NAME else get_host_cpu_features()
    return f"+{feature}" in (features or "").split(",")


def has_vector_popcount() -> bool:
    """ARM has one, and x86 only from AVX-512 on."""
    return cpu_has("avx512vpopcntdq") or platform.machine().lower() in ("arm64", "aarch64")


@intrinsic
def _ctpop(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.int64(numba.uint64), generate


# Inside kernels only. LLVM picks the best instruction for the CPU, and vectorises where it can.
popcount: Callable[[Any], int] = _ctpop
