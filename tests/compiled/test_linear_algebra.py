import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import eigvalsh_tridiagonal

from gpexplore.compiled.bits import transpose
from gpexplore.compiled.lapack import cholesky_in_place, invert_cholesky_in_place, solve_with_cholesky
from gpexplore.compiled.tridiagonal_form import TridiagonalForm
from gpexplore.genetics.genotypes import pack, unpack
from gpexplore.runtime import threads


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


@pytest.mark.parametrize("by_bands", [False, True])
@pytest.mark.parametrize("n", [1, 2, 3, 65, 66, 70, 330])
def test_the_tridiagonal_form_solves_shifted_systems(monkeypatch, n, by_bands):
    monkeypatch.setattr("gpexplore.compiled.tridiagonal_form.BANDS_PAY_FROM", 1 if by_bands else 1000)
    matrix = positive_definite(n)
    form, q = TridiagonalForm.of(matrix.copy()), np.eye(n)
    form.rotate(q, back=False)
    solved, product, log_det, trace = form.solve(0.7, q.T)
    shifted = np.eye(n) + 0.7 * matrix
    assert_allclose(q @ solved, np.linalg.inv(shifted), atol=1e-12)
    assert_allclose(q @ product, np.linalg.solve(shifted, matrix), atol=1e-11)
    assert log_det == pytest.approx(np.linalg.slogdet(shifted)[1])
    assert trace == pytest.approx(np.linalg.solve(shifted, matrix).trace())
    form.rotate(q, back=True)
    assert_allclose(q, np.eye(n), atol=1e-12)


@pytest.mark.parametrize("rank", [0, 3, 200])
def test_bands_keep_the_eigenvalues_of_a_singular_matrix_on_any_number_of_cores(monkeypatch, rank):
    monkeypatch.setattr("gpexplore.compiled.tridiagonal_form.BANDS_PAY_FROM", 1)
    features = np.repeat(np.random.default_rng(4).integers(0, 3, (rank, 300)), 2, axis=1).astype(float)
    matrix, forms = features.T @ features, []
    for cores in (1, 2):
        monkeypatch.setattr(threads, "CORES", cores)
        with threads.serial_blas():
            forms.append(TridiagonalForm.of(matrix.copy()))
    assert_array_equal(forms[0].reflectors, forms[1].reflectors)
    values = eigvalsh_tridiagonal(forms[0].diagonal, forms[0].off_diagonal[:-1])
    assert_allclose(values, np.linalg.eigvalsh(matrix), atol=1e-13 * matrix.trace())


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
