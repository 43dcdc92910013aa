import numpy as np
import pytest
from naive_matrices import distinct_markers, linked_calls, map_of, normalised, packed, raw_matrix, scale_of

from gpexplore.genetics import genotypes as storage
from gpexplore.genetics.grm import GRMS, relationship_kernel
from gpexplore.genetics.grm.ld_weighted import ld_weights
from gpexplore.genetics.thinning import evenly_thinned, without_duplicates
from gpexplore.runtime.registry import arguments_for

every_matrix = pytest.mark.parametrize("grm", GRMS)

EXAMPLE = packed([[0, 0, 1, 2], [1, 0, 2, 1], [1, 1, 0, 0], [2, 1, 1, 0]], map_of([0] * 4, cm=np.array([0, 2, 5, 15])))
EXAMPLE_ENTRIES = {
    "vanraden": [1.0887, 0.2177, -0.4597, 0.5081, -0.5565, 0.7016],
    "standardized": [1.0887, 0.2419, -0.4839, 0.5081, -0.5565, 0.7016],
    "ld-weighted": [0.8183, 0.0310, -0.0931, 0.7065, -0.7189, 0.7561],
    "mahalanobis": [0.9189, 0.0585, -0.2446, 0.6638, -0.6347, 0.7381],
    "mahalanobis-paper": [1.0556, 0.1100, -0.3684, 0.5478, -0.5725, 0.7275],
    "mahalanobis-decay": [1.1258, -0.0322, -0.2346, 0.4968, -0.5343, 0.6785],
}


def metric_of(grm, genotypes, **settings):
    function = GRMS[grm].function
    return function(genotypes, **arguments_for(function, {"decay_rate": 26, "fit_decay": False, **settings}))


def matrix_of(grm, genotypes, **settings):
    return relationship_kernel(metric_of(grm, genotypes, **settings)).dense()


def chromosomes_of(*sizes):
    cm = np.concatenate([np.random.default_rng(size).exponential(1, size).cumsum() for size in sizes])
    return map_of(np.repeat(np.arange(len(sizes)), sizes), cm=cm)


def assert_matches_dense(grm, calls, marker_map):
    expected = normalised(raw_matrix(grm, calls, marker_map))
    np.testing.assert_allclose(matrix_of(grm, packed(calls, marker_map)), expected, atol=1e-7)


@every_matrix
def test_worked_example(grm):
    matrix = matrix_of(grm, EXAMPLE)
    assert matrix[np.triu_indices(3)] == pytest.approx(EXAMPLE_ENTRIES[grm], abs=1e-4)
    assert matrix.sum(axis=1) == pytest.approx(0, abs=1e-12)


def test_weights_and_scales_of_the_worked_example():
    assert ld_weights(EXAMPLE) == pytest.approx([0.9113, 0, 0.9623, 0.1279], abs=1e-4)
    scales = [relationship_kernel(metric_of(grm, EXAMPLE)).scale for grm in ("vanraden", "standardized")]
    assert scales == pytest.approx([1.4011, 1.3778], abs=1e-4)


@every_matrix
@pytest.mark.parametrize("kind", [{}, {"inbred": True}, {"missing": 0.1}, {"dosages": True, "missing": 0.05}], ids=str)
@pytest.mark.parametrize("sizes", [(1, 70, 2, 25), (30, 30, 30), (12, 8)], ids=str)
def test_equals_the_dense_computation(grm, kind, sizes):
    assert_matches_dense(grm, linked_calls(40, sum(sizes), **kind), chromosomes_of(*sizes))


@every_matrix
def test_block_size_changes_nothing(grm, monkeypatch):
    calls, marker_map = linked_calls(70, 340, missing=0.002), chromosomes_of(310, 30)
    expected = normalised(raw_matrix(grm, calls, marker_map))
    for markers in (1, 7, 19, 20, 21, 128, 1000):
        monkeypatch.setattr(storage, "BLOCK_CELLS", markers * len(calls))
        np.testing.assert_allclose(matrix_of(grm, packed(calls, marker_map)), expected, atol=1e-7)


POSITIONS = {
    "tied": map_of([0] * 60, cm=np.arange(60) // 4),
    "all tied": map_of([0] * 60, cm=3),
    "partly missing": map_of([0] * 40 + [1] * 20, cm=np.r_[np.arange(30.0), np.full(30, np.nan)]),
    "base pairs": map_of([0] * 60, bp=np.arange(60) * 7e5),
    "no map": map_of([0] * 60),
    "unlinked": map_of(np.arange(60)),
}


@every_matrix
@pytest.mark.parametrize("positions", POSITIONS)
def test_awkward_maps(grm, positions):
    calls = linked_calls(40, 60, missing=0.03)
    assert_matches_dense(grm, calls, POSITIONS[positions])
    assert np.isfinite(matrix_of(grm, packed(calls, POSITIONS[positions]), fit_decay=True)).all()


@every_matrix
@pytest.mark.parametrize("m", [1, 2, 3])
def test_very_few_markers(grm, m):
    assert_matches_dense(grm, linked_calls(30, m), chromosomes_of(m))


@every_matrix
def test_no_markers_give_an_empty_kernel_and_no_effects(grm):
    metric = metric_of(grm, EXAMPLE.take(slice(0)), fit_decay=True)
    assert relationship_kernel(metric).is_empty
    assert metric.weigh(np.zeros(0)).shape == (0,)


@every_matrix
@pytest.mark.parametrize("n", [3, 4, 6, 10])
def test_singular_ld_gives_a_proper_matrix(grm, n):
    """With so few individuals, and half their calls missing, sample correlations are as singular as can be."""
    calls = linked_calls(n, 400, seed=n, missing=0.5)
    matrix = matrix_of(grm, packed(calls, map_of([0] * 400, cm=np.arange(400) // 50)))
    assert scale_of(matrix) == pytest.approx(1)
    assert np.linalg.eigvalsh(matrix).min() > -1e-9


@every_matrix
@pytest.mark.parametrize("n", [8, 12, 20])
def test_rounding_does_not_choose_between_equally_good_markers(grm, n):
    """Few lines repeat their patterns further apart than duplicates are sought, so LD weights are not unique."""
    rng, marker_map = np.random.default_rng(0), chromosomes_of(500)
    calls, order = linked_calls(n, 500, inbred=True), rng.permutation(n)
    calls[:, 250:] = calls[:, 140:250][:, np.arange(250) % 110]
    recoded = np.where(rng.random(500) < 0.5, 2 - calls, calls)[order]
    expected = matrix_of(grm, packed(calls, marker_map))[np.ix_(order, order)]
    np.testing.assert_allclose(matrix_of(grm, packed(recoded, marker_map)), expected, atol=1e-6)


@every_matrix
def test_weigh_is_the_matrix_between_the_genotypes(grm):
    metric = metric_of(grm, packed(linked_calls(30, 90, missing=0.05), chromosomes_of(70, 20)))
    kernel, z = relationship_kernel(metric), metric.genotypes.centred()
    rebuilt = z.T @ np.column_stack([metric.weigh(column) for column in z.T])
    np.testing.assert_allclose(rebuilt, kernel.dense() * kernel.scale, atol=1e-8)


def test_decay_rate_is_a_setting():
    calls, marker_map = linked_calls(40, 60), chromosomes_of(60)
    expected = normalised(raw_matrix("mahalanobis-decay", calls, marker_map, rate=80))
    np.testing.assert_allclose(matrix_of("mahalanobis-decay", packed(calls, marker_map), decay_rate=80), expected)


def test_duplicates_are_sought_among_the_last_fifty_kept_on_the_chromosome():
    calls = np.random.default_rng(0).integers(3, size=(60, 140)).astype(float)
    calls[:, 50] = 2 - calls[:, 0]  # 50 back, and counting the other allele
    calls[:, 110] = calls[:, 59]  # 51 back
    calls[:, 130] = calls[:, 129]  # across the end of a chromosome
    marker_map = chromosomes_of(130, 10)
    kept = without_duplicates(packed(calls, marker_map)).rows
    assert set(range(140)) - set(kept) == {50}
    assert np.array_equal(kept, distinct_markers(calls, marker_map.chromosome))


@pytest.mark.parametrize("count", [1, 7, 50, 99, 100, 500])
def test_thinning_keeps_markers_at_even_steps(count):
    kept = evenly_thinned(packed(linked_calls(10, 100)), count).rows
    assert len(set(kept)) == min(count, 100)
    assert np.abs(np.diff(kept, append=kept[0] + 100) - 100 / len(kept)).max() < 1
