import numpy as np
import pytest
from naive_fit import KINDS, filled, packed, random_calls
from numpy.testing import assert_allclose, assert_array_equal

from gpexplore.genetics.genotypes import Genotypes


def assert_holds(genotypes, calls):
    assert_array_equal(genotypes.calls(), calls)
    assert_allclose(genotypes.filled(), filled(calls))
    assert_allclose(genotypes.frequency, np.nanmean(calls, axis=1) / 2)
    assert_allclose(genotypes.variance, filled(calls).var(axis=1), atol=1e-14)
    assert_array_equal(genotypes.n_missing, np.isnan(calls).sum(axis=1))


@pytest.mark.parametrize("kind", [*KINDS, "dosages"])
@pytest.mark.parametrize("n", [9, 63, 64, 65, 131])
def test_calls_survive_packing_and_subsetting(kind, n):
    rng = np.random.default_rng(n)
    calls = random_calls(rng, 23, n, kind)
    genotypes, markers, chosen = packed(calls), rng.permutation(23)[:7], rng.permutation(n)[:6]
    assert_holds(genotypes, calls)
    assert_holds(genotypes.take(markers).head(n - 2), calls[markers, :-2])
    assert_holds(genotypes.take(markers).individuals(chosen), calls[markers][:, chosen])
    assert_holds(genotypes.hard_calls(), np.rint(calls))
    assert_holds(genotypes, calls)


@pytest.mark.parametrize("kinds", [("inbred", "outbred-missing"), ("inbred-missing", "dosages", "outbred")])
def test_blocks_of_different_kinds_join(kinds):
    blocks = [random_calls(np.random.default_rng(1), 4, 70, kind) for kind in kinds]
    assert_holds(Genotypes.from_calls(blocks), np.concatenate(blocks))


@pytest.mark.parametrize(("kind", "bits"), [("inbred", 1), ("outbred", 2), ("outbred-missing", 3)])
def test_a_call_takes_no_more_bits_than_it_needs(kind, bits):
    assert packed(random_calls(np.random.default_rng(1), 10, 128, kind)).store.nbytes * 8 == bits * 10 * 128


@pytest.mark.parametrize("kind", [*KINDS, "dosages"])
def test_products_with_the_centred_genotypes(kind):
    rng = np.random.default_rng(2)
    calls = random_calls(rng, 11, 70, kind)
    z = filled(calls) - np.nanmean(calls, axis=1, keepdims=True)
    per_marker, per_individual = rng.random(11), rng.random(70)
    assert_allclose(packed(calls).by_marker(per_individual), z @ per_individual)
    assert_allclose(packed(calls).by_individual(per_marker), per_marker @ z)


def test_a_frequency_on_the_threshold_stays_and_constant_markers_go():
    rare = np.r_[2, np.zeros(19)]
    genotypes = packed([rare, 2 - rare, rare / 2, np.zeros(20), np.ones(20), np.full(20, np.nan)])
    assert genotypes.common(0.05).tolist() == [True, True, False, False, False, False]
    assert genotypes.common(0).tolist() == [True, True, True, False, False, False]
