"""The sampler's parts, and its posterior against quadrature."""

from itertools import product

import numpy as np
import pytest
from naive_priors import ALPHABET, ERROR_VARIANCE, chain_on, naive_prior
from scipy import stats

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.packed_calls import calls_of
from gpexplore.models.bayes import draws
from gpexplore.models.bayes.chain import Chain
from gpexplore.models.bayes.posterior import Length, summarise
from gpexplore.models.records import Records
from gpexplore.models.terms import MODELS


@pytest.mark.parametrize("n", [5, 64, 131])
@pytest.mark.parametrize("values", [(0, 2), (0, 2, np.nan), (0, 1, 2, np.nan), (0, 0.3, 1.7, np.nan)])
def test_packed_products_equal_plain_ones(n, values):
    rng = np.random.default_rng(n)
    genotypes = Genotypes.from_calls([rng.choice(values, (150, n))]).take(slice(7, None))
    members = np.sort(rng.choice(n, n - 2, replace=False))
    calls, centred = calls_of(genotypes, members), genotypes.centred()[:, members]
    vector, effects = rng.standard_normal(len(members)), rng.standard_normal(genotypes.m)
    assert calls.rows(slice(3, 9)) == pytest.approx(centred[3:9], abs=1e-6)
    assert calls.by_marker(vector) == pytest.approx(centred @ vector, abs=1e-5)
    assert calls.by_individual(effects) == pytest.approx(effects @ centred, abs=2e-5)
    assert calls.squared().by_marker(vector) == pytest.approx(centred**2 @ vector, abs=2e-5)


def test_quick_draws_follow_their_distributions():
    rng, count = np.random.default_rng(0), 100_001
    for found, wanted in [
        (draws.uniforms(rng, count), stats.uniform()),
        (draws.normals(rng, count), stats.norm()),
        (draws.chi_squares(rng, 5, count), stats.chi2(5)),
        (draws.chi_squares(rng, 6, count), stats.chi2(6)),
    ]:
        assert len(found) == count
        assert stats.kstest(found, wanted.cdf).pvalue > 0.001


def by_quadrature(prior, z, fixed, weights, y):
    """Posterior means, mean squares and inclusion of two effects, and the error variance's mean."""
    edges = 0.004 * np.sinh(np.linspace(-7.2, 7.2, 242))
    effect = (edges[1:] + edges[:-1]) / 2
    root = np.sqrt(weights)[:, None]
    columns = np.column_stack([z, y]) * root
    columns -= fixed * root @ np.linalg.lstsq(fixed * root, columns, rcond=None)[0]
    points = np.stack(np.broadcast_arrays(effect[:, None], effect[None], -1.0), axis=-1)
    squares = np.einsum("abi,ij,abj->ab", points, columns.T @ columns, points)

    top = np.geomspace(*prior.hyperparameter.ppf([1e-5, 1 - 1e-7]), 90)
    counts = np.array(prior.counts or [0, 1])
    pairs = (np.outer(counts, counts) + np.diag(counts)) / (counts.sum() * (counts.sum() + 1))
    total, sums = 0, np.zeros(7)
    for error in np.geomspace(0.15, 3, 30):
        likelihood = ERROR_VARIANCE.pdf(error) * error ** (1 - (len(y) - fixed.shape[1]) / 2)
        likelihood = likelihood * np.exp(-squares / (2 * error))
        spike = np.tile(np.arange(len(effect)) == len(effect) // 2, (len(top), 1))
        masses = [spike, *(np.diff(slab.cdf(edges), axis=1) for slab in prior.slabs(top[:, None], error))]
        for a, b in product(range(len(counts)), repeat=2):
            mass = pairs[a, b] * likelihood * ((masses[a].T * (top * prior.hyperparameter.pdf(top))) @ masses[b])
            first, second, whole = mass.sum(axis=1), mass.sum(axis=0), mass.sum()
            total += whole
            moments = first @ effect, second @ effect, first @ effect**2, second @ effect**2
            sums += [*moments, whole * (a > 0), whole * (b > 0), whole * error]
    return sums / total


@pytest.mark.parametrize("model", ALPHABET)
def test_the_posterior_of_two_markers_equals_quadrature(model):
    """With linked markers, missing calls, a covariate, weights and repeated records."""
    rng, n = np.random.default_rng(3), 30
    first = rng.binomial(2, 0.4, n)
    calls = np.column_stack([first, np.where(rng.random(n) < 0.6, first, rng.binomial(2, 0.5, n))]).astype(float)
    calls[:3, 0] = np.nan
    z = np.nan_to_num(calls - np.nanmean(calls, axis=0))
    individual = np.r_[:n, :8]
    fixed = np.column_stack([np.ones(len(individual)), z[individual, 0] + rng.standard_normal(len(individual))])
    weights = rng.uniform(0.5, 2, len(individual))
    y = 3 + fixed[:, 1] + 0.45 * z[individual, 0] + 0.8 * rng.standard_normal(len(individual)) / np.sqrt(weights)

    prior = naive_prior(model, 2, z.var(axis=0).sum() * weights.mean(), 0.5)
    exact = by_quadrature(prior, z[individual], fixed, weights, y)
    chain = chain_on(model, calls, Records(individual, fixed, weights), y, rng)
    found = summarise(chain, Length(24_000, 0, 1), with_errors=False)

    spread = np.sqrt(exact[2:4] - exact[:2] ** 2)
    assert (found.effects - exact[:2]) / spread == pytest.approx([0, 0], abs=0.05)
    assert found.effect_squares == pytest.approx(exact[2:4], rel=0.08)
    assert found.inclusion == pytest.approx(exact[4:6], abs=0.02)
    assert found.trace.var_e[found.trace.kept].mean() == pytest.approx(exact[6], rel=0.01)
    assert found.predicted == pytest.approx(z @ found.effects, abs=1e-5)


def test_the_genetic_variance_of_bayes_r_follows_its_prior_up_to_the_phenotypic_variance():
    """Told that the markers vary hugely, it expects effects too small for the records to say anything about."""
    rng, n, m = np.random.default_rng(0), 20, 400
    calls = rng.binomial(2, 0.4, (n, m)).astype(float)
    chain = chain_on("bayes-r", calls, Records(np.arange(n), np.ones((n, 1)), np.ones(n)), rng.standard_normal(n), rng)
    prior = MODELS["bayes-r"].prior(m, 1e9, 0.75)
    chain, shares = Chain(chain.regression, np.zeros(n), n - 1, n - 1, prior, rng), []
    for _ in range(12_000):
        chain.advance()
        shares.append(prior.scale * 1e9 / m)
    unbounded, quartiles = stats.invgamma(2.5, scale=3.5 / 2), np.array([0.25, 0.5, 0.75])
    assert max(shares) <= 1
    assert np.quantile(shares, quartiles) == pytest.approx(unbounded.ppf(quartiles * unbounded.cdf(1)), abs=0.05)


def test_a_chain_doubles_its_length_until_its_predictions_hold_still():
    rng = np.random.default_rng(0)
    calls = rng.binomial(2, 0.4, (80, 200)).astype(float)
    y = calls[:, :20].sum(axis=1) + 3 * rng.standard_normal(80)
    records = Records(np.arange(80), np.ones((80, 1)), np.ones(80))

    def run(length):
        chain = chain_on("bayes-c", calls, records, y / y.std(), np.random.default_rng(1))
        return summarise(chain, length, with_errors=False)

    cut_short, doubled, long = run(Length(20, 40, 0.003)), run(Length(20, 10_000, 0.003)), run(Length(8000, 0, 1))
    assert (len(cut_short.trace.h2), cut_short.settled) == (40, False)
    assert doubled.settled and 80 <= len(doubled.trace.h2) < 10_000
    actual = np.mean((doubled.predicted - long.predicted) ** 2) / long.trace.var_g.mean()
    assert actual == pytest.approx(doubled.noise, rel=0.6)


@pytest.mark.parametrize("model", ["bayes-b", "bayes-c", "bayes-r"])
def test_before_any_data_a_prior_has_the_share_that_was_asked_for(model):
    """As Bayesian mapping draws it. BayesR's chain starts elsewhere."""
    prior, effects = MODELS[model].prior(20_000, 6000.0, 0.5), np.sinh(np.linspace(-9, 9, 4001)) / 1000
    assert prior.shares[0] == pytest.approx(0.5)
    assert prior.density(effects) @ np.gradient(effects) == pytest.approx(0.5, abs=1e-3)
