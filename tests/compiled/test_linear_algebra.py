import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gpexplore.compiled.bits import transpose
from gpexplore.compiled.lapack import cholesky_in_place, invert_cholesky_in_place, solve_with_cholesky, tridiagonalise
from gpexplore.compiled.tridiagonal import rotate, solve_shifted
from gpexplore.genetics.genotypes import pack, unpack
from gpexplore.runtime.arrays import frozen


def positive_definite(n):
    root = np.random.default_rng(n).standard_normal((n, n + 2))
    return root @ root.T


@pytest.mark.parametrize("shape", [(1, 1), (64, 64), (70, 129)])
def test_bits_are_transposed(shape):
    flags = np.random.default_rng(1).random(shape) < 0.5
    target = np.empty((64 * -(-shape[1] // 64), -(-shape[0] // 64)), np.uint64)
    transpose(pack(flags), target)
    assert_array_equal(unpack(target, shape[0])[: shape[1]], flags.T)
    assert np.bitwise_count(target).sum() == flags.sum()


@pytest.mark.parametrize("n", [1, 2, 3, 70])
def test_the_tridiagonal_form_solves_shifted_systems(n):
    matrix = positive_definite(n)
    reflectors = matrix.copy()
    diagonal, off, scales = map(frozen, tridiagonalise(reflectors))
    q = np.eye(n)
    rotate(frozen(reflectors), scales, q, False)
    solved, product, log_det, trace = solve_shifted(diagonal, off, 0.7, frozen(q.T))
    shifted = np.eye(n) + 0.7 * matrix
    assert_allclose(q @ solved, np.linalg.inv(shifted), atol=1e-12)
    assert_allclose(q @ product, np.linalg.solve(shifted, matrix), atol=1e-11)
    assert log_det == pytest.approx(np.linalg.slogdet(shifted)[1])
    assert trace == pytest.approx(np.linalg.solve(shifted, matrix).trace())
    rotate(frozen(reflectors), scales, q, True)
    assert_allclose(q, np.eye(n), atol=1e-12)


def test_cholesky_solves_inverts_and_refuses():
    factor = positive_definite(9)
    inverse = np.linalg.inv(factor)
    cholesky_in_place(factor)
    assert_allclose(solve_with_cholesky(factor, np.eye(9)[:2]), inverse[:2])
    invert_cholesky_in_place(factor)
    assert_allclose(np.triu(factor), np.triu(inverse))
    with pytest.raises(np.linalg.LinAlgError):
        cholesky_in_place(-np.eye(2))


@pytest.mark.parametrize("n", [1, 128, 129, 301])
def test_a_large_matrix_is_inverted_by_halves(n):
    matrix = positive_definite(n) + np.eye(n)
    found = matrix.copy()
    cholesky_in_place(found)
    invert_cholesky_in_place(found)
    assert_allclose(np.triu(found), np.triu(np.linalg.inv(matrix)), atol=1e-12)
