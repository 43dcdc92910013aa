import numpy as np
import pytest
from naive_fit import MixedModel, plain_training, random_kernel, shares_of
from numpy.testing import assert_allclose

from gpexplore.genetics.kernel import hadamard_square
from gpexplore.models.effects import Effect
from gpexplore.models.records import Records, prepare_training
from gpexplore.models.reml.blup import predict_everyone
from gpexplore.models.reml.chooser import fit_dense_pair
from gpexplore.models.reml.one_kernel import fit_one_kernel
from gpexplore.models.reml.reduction import reduce_kernel
from gpexplore.models.reml.thin_second import fit_thin_second, project_second

# Standard deviations of the two genetic terms and the error.
TRAITS = {
    "both": (1, 1, 1),
    "first only": (1, 0, 1),
    "second only": (0, 1, 1),
    "noise": (0, 0, 1),
    "no noise": (1, 1, 0),
    "little noise": (1, 0.3, 0.05),
}


def both_routes(kernels, training, y):
    reductions = [reduce_kernel(kernel, training) for kernel in kernels]
    alone = tuple(fit_one_kernel(reduction, y) for reduction in reductions)
    solutions = [fit_dense_pair(kernels, reductions[0], alone, y)]
    if kernels[1].features is not None:
        solutions.append(fit_thin_second(reductions[0], project_second(reductions[0], kernels[1]), alone, y))
    return alone, solutions


def small_case(seed, trait):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(15, 45))
    kernels, features = zip(*(random_kernel(rng, int(rng.integers(1, top)), n) for top in (60, 22)), strict=True)
    parts = [rng.standard_normal(len(each)) @ each for each in features] + [rng.standard_normal(n)]
    return kernels, sum(sd * part / part.std() for sd, part in zip(TRAITS[trait], parts, strict=True))


@pytest.mark.parametrize("trait", TRAITS)
def test_both_routes_reach_the_likelihood_of_a_brute_force_search(trait):
    # Seeds 5, 233 and 240 give some traits two peaks; 0, 53 and 139 end at h² = 1, where digits are scarce.
    for seed in (*range(13), 53, 139, 233, 240):
        kernels, y = small_case(seed, trait)
        naive = MixedModel([kernel.dense() for kernel in kernels], y)
        best = naive.likelihood(naive.best_shares())
        alone, solutions = both_routes(kernels, plain_training(len(y)), y)
        for solution in solutions:
            assert min(solution.ratios) >= 0
            assert solution.log_likelihood >= max(each.log_likelihood for each in alone)
            assert naive.likelihood(shares_of(solution)) >= best - 1e-4, seed


@pytest.mark.parametrize("first_rank", [10, 100])
def test_predictions_with_weights_repeats_and_covariates(first_rank):
    rng = np.random.default_rng(first_rank)
    n, size = 40, 100
    kernels, features = zip(*(random_kernel(rng, rank, n) for rank in (first_rank, 5)), strict=True)
    records = Records(rng.integers(0, 35, size), np.c_[np.ones(size), rng.random(size)], rng.uniform(0.5, 3, size))
    g = sum(each.sum(axis=0) / np.sqrt(len(each)) for each in features)
    y = 7 + 3 * records.fixed[:, 1] + g[records.individual] + rng.normal(0, records.weights**-0.5)
    training = prepare_training(records, np.arange(size))
    naive = MixedModel([kernel.dense() for kernel in kernels], y, records.individual, records.fixed, records.weights)
    best = naive.best_shares()
    for solution in both_routes(kernels, training, y)[1]:
        assert min(solution.ratios) > 0
        assert_allclose(shares_of(solution), best, atol=1e-3)
        predicted, _, coefficients, scale = naive.blup(solution.variances, solution.residual_variance)
        found = predict_everyone(tuple(map(Effect, "ab", kernels)), solution, training, y)
        assert scale == pytest.approx(1)
        assert_allclose(found.predicted, predicted, atol=1e-8)
        assert_allclose(found.coefficients, coefficients, atol=1e-8)


def test_identical_kernels_give_the_one_kernel_fit():
    rng = np.random.default_rng(1)
    kernel, features = random_kernel(rng, 8, 50)
    y = features[:3].sum(axis=0) + rng.standard_normal(50)
    alone, solutions = both_routes((kernel, kernel), plain_training(50), y)
    for solution in solutions:
        assert solution.h2 == pytest.approx(alone[0].h2, abs=1e-4)
        assert_allclose(solution.weights, alone[0].weights, atol=1e-4)


def test_a_kernel_that_explains_nothing_gets_exactly_no_variance():
    rng = np.random.default_rng(2)
    (first, features), (second, others) = random_kernel(rng, 6, 60), random_kernel(rng, 6, 60)
    span = np.linalg.qr(np.vstack([features, others]).T)[0]
    noise = rng.standard_normal(60)
    noise -= span @ (noise @ span)
    for solution in both_routes((first, second), plain_training(60), noise + features.sum(axis=0))[1]:
        assert solution.ratios[0] > solution.ratios[1] == 0
    for y in (noise, np.full(60, 0.1)):
        for solution in both_routes((first, second), plain_training(60), y)[1]:
            assert solution.ratios == (0, 0)


@pytest.mark.parametrize("trait", TRAITS)
def test_kernels_that_compete_for_the_same_variance_reach_the_likelihood_of_a_brute_force_search(trait):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        first, features = random_kernel(rng, 30, 90)
        second = hadamard_square(first)
        parts = rng.standard_normal(30) @ features, np.linalg.cholesky(second.square) @ rng.standard_normal(90)
        y = sum(sd * part / part.std() for sd, part in zip(TRAITS[trait], (*parts, rng.normal(size=90)), strict=True))
        naive = MixedModel([first.dense(), second.dense()], y)
        (solution,) = both_routes((first, second), plain_training(90), y)[1]
        assert naive.likelihood(shares_of(solution)) >= naive.likelihood(naive.best_shares()) - 1e-5, seed
