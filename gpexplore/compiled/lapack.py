"""LAPACK routines that NumPy lacks. SciPy's wrappers hold the GIL and would freeze every page."""

import ctypes
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

import numpy as np

from gpexplore.runtime.arrays import Array, Floats, Ints
from gpexplore.runtime.scipy_routines import ROUTINES

# A C-ordered symmetric matrix is its own Fortran-ordered transpose: LAPACK's lower triangle is our upper.
_LOWER = b"L"
_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


# The order up to which LAPACK inverts a triangle as quickly as products of its halves would.
_SMALL_TRIANGLE = 128


@cache
def _routine(name: str, arguments: int) -> Callable[..., None]:
    capsule = ROUTINES[name]
    address = _capsule_pointer(capsule, _capsule_name(capsule))
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * arguments)(address)


def _pointers(arguments: Iterable[bytes | int | Array]) -> list[object]:
    return [
        a.ctypes.data if isinstance(a, np.ndarray) else ctypes.byref(ctypes.c_int(a)) if isinstance(a, int) else a
        for a in arguments
    ]


def _call(name: str, *arguments: bytes | int | Array) -> None:
    status = ctypes.c_int()
    _routine(name, len(arguments) + 1)(*_pointers(arguments), ctypes.byref(status))
    if status.value:
        raise np.linalg.LinAlgError(f"{name} failed with status {status.value}")


def _call_blas(name: str, *arguments: bytes | int | Array) -> None:
    _routine(name, len(arguments))(*_pointers(arguments))


def tridiagonalise(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """Overwrite a symmetric matrix with Householder reflectors; return diagonal, off-diagonal and their scales."""
    n = len(matrix)
    diagonal, off_diagonal, scales, work = np.empty(n), np.zeros(n), np.zeros(n), np.empty(64 * n)
    _call("dsytrd", _LOWER, n, matrix, n, diagonal, off_diagonal, scales, work, len(work))
    return diagonal, off_diagonal, scales


def reflect_rows(rows: Floats) -> Floats:
    """Overwrite some rows of a matrix with the QR form of their transpose; return the T of Q = I − VTV′."""
    count = min(rows.shape)
    triangle, work = np.zeros((count, count)), np.empty(count * len(rows))
    _call("dgeqrt", rows.shape[1], len(rows), count, rows, rows.strides[0] // 8, triangle, count, work)
    return np.triu(triangle.T)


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
    invert_triangle_in_place(factor)
    _call("dlauum", _LOWER, len(factor), factor, len(factor))


def invert_triangle_in_place(upper: Floats) -> None:
    """By halves, which runs twice as fast as OpenBLAS's own routine. `upper` may be a corner of a larger matrix."""
    n, stride = len(upper), upper.strides[0] // upper.itemsize
    if n <= _SMALL_TRIANGLE:
        _call("dtrtri", _LOWER, b"N", n, upper, max(stride, 1))
        return
    half = n // 16 * 8
    for side, corner, sign in ((b"R", upper[:half, :half], 1.0), (b"L", upper[half:, half:], -1.0)):
        invert_triangle_in_place(corner)
        shape = side, _LOWER, b"N", b"N", n - half, half
        _call_blas("dtrmm", *shape, np.array(sign), corner, stride, upper[:half, half:], stride)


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
        invert_triangle_in_place(inverse)
    return root, order[: len(upper)], inverse
