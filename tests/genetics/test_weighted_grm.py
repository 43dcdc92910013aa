import numpy as np
import pytest
from naive_fit import KINDS, packed, random_calls, relationships
from numpy.testing import assert_allclose

from gpexplore.genetics import bit_product
from gpexplore.genetics.grm import GRMS, relationship_kernel
from gpexplore.genetics.kernel import hadamard_square
from gpexplore.models.scans.pairs import pair_kernel


def kernel_of(genotypes, grm):
    return relationship_kernel(GRMS[grm].function(genotypes))


@pytest.mark.parametrize("grm", ["vanraden", "standardized"])
@pytest.mark.parametrize("kind", [*KINDS, "dosages"])
@pytest.mark.parametrize(("m", "n"), [(5, 30), (64, 64), (131, 67), (300, 130), (400, 261)])
def test_the_matrix_is_the_plain_cross_product(grm, kind, m, n):
    calls = random_calls(np.random.default_rng(m), m + 3, n, kind)
    genotypes = packed(calls)
    used = np.flatnonzero(genotypes.varies)[3:]
    kernel, expected = kernel_of(genotypes.take(used), grm), relationships(calls[used], grm == "standardized")
    assert_allclose(kernel.dense(), expected, atol=1e-11)
    assert_allclose(kernel.diagonal(), expected.diagonal())
    assert_allclose(kernel.times(np.arange(n)), expected @ np.arange(n), atol=1e-8)
    assert_allclose(kernel.between(np.array([4, 1]), np.arange(3)), expected[[4, 1], :3], atol=1e-11)


@pytest.mark.parametrize("by_lookup", [False, True])
@pytest.mark.parametrize("missing", [0, 0.02])
@pytest.mark.parametrize(("m", "n", "values"), [(33_001, 13, [0, 1, 2]), (2500, 300, [0, 1, 2]), (129, 65, [0, 2])])
def test_both_ways_of_counting_bits_with_and_without_missing_calls(monkeypatch, by_lookup, missing, m, n, values):
    monkeypatch.setattr(bit_product, "LOOKUP_PAYS_FROM", 0)
    monkeypatch.setattr(bit_product, "has_vector_popcount", lambda: not by_lookup)
    rng = np.random.default_rng(1)
    calls = np.where(rng.random((m, n)) < missing, np.nan, rng.choice(values, (m, n)))
    calls[:, :2] = 0, 2
    assert bit_product.product_by_bits(packed(calls), np.ones(m)) is not None
    assert_allclose(kernel_of(packed(calls), "vanraden").dense(), relationships(calls), atol=1e-11)


@pytest.mark.parametrize("kinds", [3, 900, 40_000])
@pytest.mark.parametrize(("m", "n", "values"), [(40_000, 330, [0, 2]), (3001, 401, [0, 2]), (9000, 700, [0, 1, 2])])
def test_counting_bits_with_a_weight_for_each_marker(monkeypatch, kinds, m, n, values):
    monkeypatch.setattr(bit_product, "has_vector_popcount", lambda: True)
    monkeypatch.setattr(bit_product, "PRODUCTS_PER_WORD", 0)
    rng = np.random.default_rng(2)
    calls, weights = rng.choice(values, (m, n)).astype(float), rng.choice(rng.uniform(0.01, 5, kinds), m) / m
    centred = calls - calls.mean(axis=1, keepdims=True)
    found = bit_product.product_by_bits(packed(calls), weights)
    assert_allclose(found, centred.T * weights @ centred, atol=1e-11, rtol=0)


@pytest.mark.parametrize(("missing", "values"), [(0, [0, 2]), (0, [0, 1, 2]), (0.1, [0, 1, 2])])
def test_products_of_markers_by_counting_bits(monkeypatch, missing, values):
    monkeypatch.setattr(bit_product, "MARKER_BITS_PAY_FROM", 1)
    rng = np.random.default_rng(3)
    genotypes = packed(np.where(rng.random((45, 131)) < missing, np.nan, rng.choice(values, (45, 131))))
    assert bit_product.marker_products(genotypes) is not None
    kernel = kernel_of(genotypes, "standardized")
    assert_allclose(kernel.square, kernel.features @ kernel.features.T, atol=1e-11)
    assert kernel.features.var(axis=1, ddof=1).sum() == pytest.approx(1)


def test_four_individuals_worked_by_hand():
    genotypes = packed(np.array([[0, 0, 1, 2], [1, 0, 2, 1], [1, 1, 0, 0], [2, 1, 1, 0]]).T)
    vanraden, standardized = kernel_of(genotypes, "vanraden"), kernel_of(genotypes, "standardized")
    assert (vanraden.scale, standardized.scale) == pytest.approx((1.4011, 1.3778), abs=1e-4)
    for kernel, upper in [
        (vanraden, [1.0887, 0.2177, -0.4597, 0.5081, -0.5565, 0.7016]),
        (standardized, [1.0887, 0.2419, -0.4839, 0.5081, -0.5565, 0.7016]),
        (hadamard_square(standardized), [3.2767, 0.1618, 0.6472, 0.7136, 0.8560, 1.3608]),
        (pair_kernel(genotypes, np.array([[0, 1], [2, 3]])), [1.25, -0.25, -0.75, 0.25, -0.25, 1.25]),
    ]:
        assert_allclose(kernel.dense()[np.triu_indices(3)], upper, atol=1e-4)


@pytest.mark.parametrize("grm", ["vanraden", "standardized"])
def test_no_markers_give_an_empty_kernel(grm):
    assert kernel_of(packed([[0, 1, 2]]).take(slice(0)), grm).is_empty
