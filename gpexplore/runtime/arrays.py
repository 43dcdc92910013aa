"""Names for the array types in use."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Words = NDArray[np.uint64]

A = TypeVar("A", bound=Array)


def frozen(array: A) -> A:
    """A contiguous, read-only view.

    numba compiles once per combination of writable and read-only arguments, so arrays that may or may not
    have come through the cache pass through here on their way to a kernel.
    """
    view: Any = np.ascontiguousarray(array).view()
    view.setflags(write=False)
    return view


def deviations(values: Floats) -> Floats:
    """Values less their mean: exactly 0 for a constant, whose computed mean may be a digit off."""
    shifted = values - values[:1]
    return shifted - shifted.mean()


def blocks(total: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover range(total)."""
    size = max(1, size)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]
