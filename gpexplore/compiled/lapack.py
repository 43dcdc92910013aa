"""LAPACK routines that NumPy lacks. SciPy's wrappers hold the GIL and would freeze every page."""

import ctypes
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import numpy as np

from gpexplore.runtime.arrays import Array, Floats, Ints
from gpexplore.runtime.scipy_lapack import cython_lapack

# A C-ordered symmetric matrix is its own Fortran-ordered transpose: LAPACK's lower triangle is our upper.
_LOWER = b"L"
_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@cache
def _routine(name: str, arguments: int) -> Callable[..., None]:
    capsule = cython_lapack().__pyx_capi__[name]
    address = _capsule_pointer(capsule, _capsule_name(capsule))
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * arguments)(address)


def _call(name: str, *arguments: bytes | int | Array) -> None:
    status = ctypes.c_int()
    pointers = [
        a.ctypes.data if isinstance(a, np.ndarray) else ctypes.byref(ctypes.c_int(a)) if isinstance(a, int) else a
        for a in arguments
    ]
    _routine(name, len(pointers) + 1)(*pointers, ctypes.byref(status))
    if status.value:
        raise np.linalg.LinAlgError(f"{name} failed with status {status.value}")


def tridiagonalise(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """Overwrite a symmetric matrix with Householder reflectors; return diagonal, off-diagonal and their scales."""
    n = len(matrix)
    diagonal, off_diagonal, scales, work = np.empty(n), np.zeros(n), np.zeros(n), np.empty(64 * n)
    _call("dsytrd", _LOWER, n, matrix, n, diagonal, off_diagonal, scales, work, len(work))
    return diagonal, off_diagonal, scales


def cholesky_in_place(matrix: Floats) -> None:
    """Overwrite the upper triangle with U, where matrix = U′U."""
    _call("dpotrf", _LOWER, len(matrix), matrix, len(matrix))


def solve_with_cholesky(factor: Floats, rows: Floats) -> Floats:
    """rows · matrix⁻¹, given the result of `cholesky_in_place`."""
    solved = np.array(rows, dtype=np.float64, order="C")
    _call("dpotrs", _LOWER, len(factor), len(solved), factor, len(factor), solved, len(factor))
    return solved


def invert_cholesky_in_place(factor: Floats) -> None:
    """Overwrite the result of `cholesky_in_place` with the upper triangle of the matrix's inverse."""
    _call("dpotri", _LOWER, len(factor), factor, len(factor))


def pivoted_root(matrix: Floats, size: float) -> tuple[Floats, Ints, Floats]:
    """For a cross-product, which may be overwritten: an R with R′R = matrix and as many rows as its rank, the columns
    in which R is a triangle, and that triangle's inverse. What is under 10⁻¹¹ of `size` counts as 0."""
    matrix = np.ascontiguousarray(matrix)
    n, tolerance = len(matrix), np.array([1e-11 * size])
    pivots, rank = np.zeros(n, np.int32), np.zeros(1, np.int32)
    if matrix.diagonal().max() > tolerance[0]:
        with suppress(np.linalg.LinAlgError):  # its way of saying that the rank is not full
            _call("dpstrf", _LOWER, n, matrix, n, pivots, rank, tolerance, np.empty(2 * n))
    order, upper = pivots.astype(np.int64) - 1, matrix[: rank[0]]
    upper[np.tri(len(upper), n, -1, bool)] = 0
    root, inverse = np.empty_like(upper), upper[:, : len(upper)].copy()
    root[:, order] = upper
    if len(inverse):
        _call("dtrtri", _LOWER, b"N", len(inverse), inverse, len(inverse))
    return root, order[: len(upper)], inverse
