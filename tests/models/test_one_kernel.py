from types import SimpleNamespace

import numpy as np
import pytest
from naive_fit import MAX_H2, MixedModel, plain_training, random_kernel, shares_of
from numpy.testing import assert_allclose

from gpexplore.genetics.kernel import empty_kernel, from_features, from_matrix
from gpexplore.models.effects import Effect
from gpexplore.models.records import Records, prepare_training
from gpexplore.models.reml.blup import predict_everyone, solve_known
from gpexplore.models.reml.one_kernel import fit_one_kernel
from gpexplore.models.reml.reduction import reduce_kernel
from gpexplore.models.reml.uncertainty import uncertainty_of
from gpexplore.runtime.errors import UserError

N = 45


def effects(kernels):
    return tuple(Effect(f"term {index}", kernel) for index, kernel in enumerate(kernels))


def reliabilities(kernels, solution, training):
    return uncertainty_of(effects(kernels), solution, training).reliabilities


def fit(kernel, training, y):
    solution = fit_one_kernel(reduce_kernel(kernel, training), y)
    return SimpleNamespace(solution=solution, **vars(predict_everyone(effects((kernel,)), solution, training, y)))


def design(rng, kind):
    individual = rng.integers(0, N - 5, 90) if "repeats" in kind else rng.permutation(N)
    size = len(individual)
    fixed = np.ones((size, 1))
    if "covariates" in kind:
        fixed = np.c_[fixed, rng.standard_normal(size), np.arange(size) % 2]
    return Records(individual, fixed, rng.uniform(0.3, 4, size) if "weights" in kind else np.ones(size))


@pytest.mark.parametrize("rank", [1, 2, 12, 40, 100])
@pytest.mark.parametrize("kind", ["plain", "covariates", "weights", "repeats", "repeats weights covariates"])
def test_reml_and_blup_equal_those_of_the_full_covariance(rank, kind):
    rng = np.random.default_rng([rank, len(kind)])
    (kernel, features), records = random_kernel(rng, rank, N), design(rng, kind)
    g = rng.standard_normal(rank) @ features
    y = 50 + records.fixed.sum(axis=1) + (g / g.std())[records.individual] + rng.normal(0, records.weights**-0.5)
    train = np.arange(len(y) - 9)
    training = prepare_training(records, train)
    found = fit(kernel, training, y)
    solution = found.solution
    naive = MixedModel(
        [kernel.dense()], y[train], *(column[train] for column in (records.individual, records.fixed, records.weights))
    )

    best = naive.best_shares()
    assert solution.h2 == pytest.approx(best[0], abs=1e-4)
    assert naive.likelihood([solution.h2]) >= naive.likelihood(best) - 1e-8
    predicted, reliability, coefficients, scale = naive.blup(solution.variances, solution.residual_variance)
    assert scale == pytest.approx(1, abs=1e-6)
    assert_allclose(found.predicted, predicted, atol=1e-6)
    assert_allclose(found.coefficients, coefficients, atol=1e-6)
    assert_allclose(reliabilities((kernel,), solution, training), reliability, atol=1e-6)


def test_the_maximum_is_global_in_small_samples():
    for seed in range(60):
        rng = np.random.default_rng(seed)
        n, rank = rng.integers(8, 25), rng.integers(1, 30)
        features = rng.standard_normal((rank, n)) * rng.lognormal(0, 1, (rank, 1))
        kernel = from_features([features], rank, n)
        y = rng.standard_normal(n) + rng.choice([0, 0.3, 3]) * rng.standard_normal(rank) @ features
        naive, solution = MixedModel([kernel.dense()], y), fit(kernel, plain_training(n), y).solution
        assert naive.likelihood(shares_of(solution)) >= naive.likelihood(naive.best_shares()) - 1e-6, seed


@pytest.mark.parametrize("by_features", [False, True])
def test_four_pairs_of_twins_give_the_analysis_of_variance(by_features):
    families = np.kron(np.eye(4), np.ones(2))
    kernel = from_features([families], 4, 8) if by_features else from_matrix(families.T @ families)
    training = plain_training(8)
    found = fit(kernel, training, np.array([1.0, 2, 4, 6, 5, 6, 3, 5]))
    assert kernel.scale == pytest.approx(6 / 7)
    assert (*found.solution.variances, found.solution.residual_variance) == pytest.approx((61 / 28, 5 / 4), rel=1e-5)
    assert found.solution.h2 == pytest.approx(61 / 96, abs=1e-6)
    assert found.predicted[0] == pytest.approx(-2.0066, abs=1e-4)
    assert_allclose(reliabilities((kernel,), found.solution, training), 0.6020, atol=1e-4)

    unrelated = fit(kernel, training, np.array([1.0, 6, 2, 5, 3, 6, 4, 5]))
    assert unrelated.solution.h2 == 0
    assert not unrelated.predicted.any()
    assert not reliabilities((kernel,), unrelated.solution, training).any()


@pytest.mark.parametrize("by_features", [False, True])
def test_a_trait_without_noise_reaches_the_upper_limit(by_features):
    rng = np.random.default_rng(1)
    kernel, features = random_kernel(rng, 8, N)
    g = rng.standard_normal(8) @ features
    found = fit(kernel if by_features else from_matrix(kernel.dense()), plain_training(N, np.arange(35)), g + 3)
    assert found.solution.h2 == pytest.approx(MAX_H2, abs=1e-12)
    assert_allclose(found.predicted, g, atol=1e-4)


def test_a_constant_trait_or_an_empty_kernel_predicts_the_mean():
    rng = np.random.default_rng(2)
    for kernel, y in [(random_kernel(rng, 5, N)[0], np.full(N, 0.1)), (empty_kernel(N), rng.standard_normal(N))]:
        found = fit(kernel, plain_training(N), y)
        assert found.solution.h2 == 0
        assert not found.predicted.any()
        assert found.coefficients[0] == pytest.approx(y.mean())
        assert found.solution.residual_variance == pytest.approx(y.var(ddof=1))


@pytest.mark.parametrize(("unit", "origin"), [(1e-9, 0), (1e9, 0), (1, 1e8)])
def test_the_unit_and_origin_of_the_trait_do_not_matter(unit, origin):
    rng = np.random.default_rng(3)
    kernel, features = random_kernel(rng, 10, N)
    y = features[:2].sum(axis=0) + rng.standard_normal(N)
    plain, moved = (fit(kernel, plain_training(N), values) for values in (y, unit * y + origin))
    assert 0 < moved.solution.h2 == pytest.approx(plain.solution.h2, abs=1e-5)
    assert_allclose(moved.predicted / unit, plain.predicted, atol=1e-5)


def test_redundant_covariates_change_nothing():
    rng = np.random.default_rng(4)
    kernel, features = random_kernel(rng, 10, N)
    x = rng.standard_normal(N)
    y = features[:2].sum(axis=0) + 2 * x + rng.standard_normal(N)
    designs = np.c_[np.ones(N), x], np.c_[np.ones(N), x + 1, 2 * x, np.zeros(N)]
    plain, other = (
        fit(kernel, prepare_training(Records(np.arange(N), fixed, np.ones(N)), np.arange(N)), y) for fixed in designs
    )
    assert_allclose(other.predicted, plain.predicted, atol=1e-5)
    assert_allclose(designs[1] @ other.coefficients, designs[0] @ plain.coefficients, atol=1e-5)


def test_known_variances_give_the_textbook_blup():
    rng = np.random.default_rng(5)
    kernels = tuple(random_kernel(rng, rank, N)[0] for rank in (6, 80))
    records = design(rng, "repeats weights covariates")
    y = rng.standard_normal(len(records.individual))
    training = prepare_training(records, np.arange(len(y)))
    solution = solve_known(effects(kernels), (0.3, 0.1), 0.6, training, y)
    naive = MixedModel([kernel.dense() for kernel in kernels], y, records.individual, records.fixed, records.weights)
    predicted, reliability, *_ = naive.blup((0.3, 0.1), 0.6)
    assert_allclose(predict_everyone(effects(kernels), solution, training, y).predicted, predicted, atol=1e-10)
    assert_allclose(reliabilities(kernels, solution, training), reliability, atol=1e-10)


def test_too_few_records_are_refused():
    with pytest.raises(UserError, match="too few to estimate"):
        plain_training(3)


@pytest.mark.parametrize("variance", [1e-7, 0.012, 1, 1e4])
def test_reliabilities_of_the_recorded_and_the_unrecorded_agree_with_the_plain_formula(variance):
    rng = np.random.default_rng(3)
    kernel, size = random_kernel(rng, 90, N)[0], 50
    records = Records(rng.integers(0, 38, size), np.c_[np.ones(size), rng.random(size)], rng.uniform(0.3, 2, size))
    y, training = rng.standard_normal(size), prepare_training(records, np.arange(size))
    solution = solve_known(effects((kernel,)), (variance,), 1.0, training, y)
    naive = MixedModel([kernel.dense()], y, records.individual, records.fixed, records.weights)
    assert_allclose(reliabilities((kernel,), solution, training), naive.blup((variance,), 1.0)[1], rtol=1e-8)
