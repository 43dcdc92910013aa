"""The solver for several traits against a dense one, on designs of every kind."""

import numpy as np
import pytest
from naive_traits import DenseTraits
from numpy.testing import assert_allclose
from scipy import sparse

from gpexplore.models.reml.several_traits.equations import TraitEquations
from gpexplore.models.reml.several_traits.rotation import Layer, rotate_records
from gpexplore.models.reml.several_traits.search import maximise
from gpexplore.runtime.threads import serial_blas

DESIGNS = {
    "one record each": (),
    "repeated records": ("individual",),
    "blocks": ("block",),
    "environments": ("individual", "gxe", "block"),
}


@pytest.fixture(autouse=True)
def one_thread():
    with serial_blas():
        yield


def problem(seed, others, traits=3, gaps=0.2, n=30):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(n, 20))
    kernel = features @ features.T / 20
    who = np.append(np.arange(n), rng.integers(n, size=3 * n * ("individual" in others)))
    site, block = rng.integers(3, size=len(who)), rng.permutation(len(who)) % 7
    cells, cell = np.unique(site * n + who, return_inverse=True)
    within_sites = kernel[np.ix_(cells % n, cells % n)] * np.equal.outer(cells // n, cells // n)
    known = {"individual": (who, np.eye(n)), "gxe": (cell, within_sites), "block": (block, np.eye(7))}
    layers = [(np.eye(len(k))[level], k) for level, k in [(who, kernel), *(known[name] for name in others)]]
    values = rng.normal(size=(len(who), traits))
    for incidence, k in layers:
        effects = rng.multivariate_normal(np.zeros(len(k)), k, 2, method="eigh").T
        values += incidence @ effects @ rng.normal(size=(2, traits)) / 2
    values[:, 1:][rng.random((len(who), traits - 1)) < gaps] = np.nan
    if gaps:
        values[site == 2, -1] = np.nan
    fixed = np.column_stack([np.ones(len(who)), site == 1, site == 2, rng.normal(size=len(who))])
    return layers, fixed, rng.uniform(0.5, 2, len(who)), values


def rotated(layers, *rest):
    return rotate_records(
        [Layer(sparse.csr_array(z), None if (k == np.eye(len(k))).all() else k) for z, k in layers], *rest
    )


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("others", DESIGNS.values(), ids=DESIGNS)
def test_the_likelihood_and_its_slope_are_those_of_the_dense_model(others, gaps):
    given = problem(0, others, gaps=gaps)
    roots = np.random.default_rng(1).normal(size=(2, len(others) + 2, 3, 3))
    roots[:, :-1, :, 0] = 0
    points = roots @ roots.transpose(0, 1, 3, 2)
    ours, dense = [TraitEquations(rotated(*given), at) for at in points], [DenseTraits(*given, at) for at in points]
    assert ours[0].log_likelihood - ours[1].log_likelihood == pytest.approx(
        dense[0].log_likelihood - dense[1].log_likelihood
    )
    rows, columns = np.triu_indices(3)
    expected = dense[0].slopes()[:, rows, columns] * np.where(rows == columns, 1, 2)
    assert_allclose(ours[0].slope_and_information()[0], expected.ravel(), rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("others", DESIGNS.values(), ids=DESIGNS)
def test_the_optimum_meets_the_conditions_for_one_on_the_boundary(others, seed):
    given = problem(seed, others, n=45)
    found = maximise(rotated(*given), np.array([np.eye(3) / 2] * (len(others) + 2)))
    covariances = found.equations.covariances
    slopes = DenseTraits(*given, covariances).slopes()
    assert found.converged
    assert np.linalg.eigvalsh(covariances).min() > -1e-12
    assert np.linalg.eigvalsh(slopes).max() < 0.05  # no direction within the cone gains
    assert np.abs(slopes @ covariances).max() < 0.02


@pytest.mark.parametrize("noise", [0.03, 0.003])
def test_a_trait_that_is_nearly_the_sum_of_two_others_changes_neither(noise):
    *design, values = problem(0, (), traits=2, gaps=0, n=60)
    third = values.sum(axis=1) + noise * np.random.default_rng(0).normal(size=60)
    two, three = (
        maximise(rotated(*design, each), np.array([np.eye(each.shape[1]) / 2] * 2))
        for each in (values, np.column_stack([values, third]))
    )
    assert three.converged
    assert_allclose(three.equations.covariances[:, :2, :2], two.equations.covariances, atol=0.15)
