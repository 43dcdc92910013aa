import numpy as np
import pytest
from naive_matrices import linked_calls, normalised, packed, raw_matrix
from scipy.cluster.vq import kmeans

from gpexplore.genetics.grm import relationship_kernel
from gpexplore.genetics.grm.weighted import vanraden
from gpexplore.genetics.kernel import from_matrix
from gpexplore.genetics.structure import between_clusters, cluster_individuals, principal_components, settled_centres


def components_of(calls, count):
    return principal_components(relationship_kernel(vanraden(packed(calls))), count)


def diverged(ancestry, m=1500):
    rng = np.random.default_rng(0)
    return rng.binomial(2, ancestry @ rng.beta(2, 2, (ancestry.shape[1], m))).astype(float)


@pytest.mark.parametrize(("n", "m"), [(50, 200), (50, 20), (260, 400), (260, 30), (1010, 60)])
def test_components_are_the_leading_eigenvectors(n, m):
    calls = linked_calls(n, m, missing=0.02)
    values, vectors = np.linalg.eigh(normalised(raw_matrix("vanraden", calls)))
    found = components_of(calls, 4)
    np.testing.assert_allclose(np.abs(found.scores), np.abs(vectors * np.sqrt(np.abs(values)))[:, :-5:-1], atol=1e-6)
    np.testing.assert_allclose(found.shares, values[:-5:-1] / values.sum())
    np.testing.assert_allclose(components_of(calls[::-1], 4).scores, found.scores[::-1], atol=1e-6)


@pytest.mark.parametrize(("copies", "m"), [(10, 50), (80, 50), (80, 300)])
def test_components_and_clusters_stop_at_the_number_of_distinct_individuals(copies, m):
    found = components_of(linked_calls(3, m).repeat(copies, axis=0), 5)
    assert found.shares[:2].sum() == pytest.approx(1)
    assert not found.shares[2:].any() and not found.scores[:, 2:].any()
    cluster = cluster_individuals(found, clusters=6, seed=1)
    assert np.bincount(cluster).tolist() == [copies] * 3
    assert not between_clusters(found, cluster).any()


@pytest.mark.parametrize("sizes", [(30, 30), (100, 20, 8), (20,) * 6, (120, 60, 15, 10, 10, 8), (15,) * 12], ids=str)
def test_clusters_are_the_subpopulations_whatever_the_seed(sizes):
    group = np.repeat(np.arange(len(sizes)), sizes)
    found = components_of(diverged(np.eye(len(sizes))[group]), max(2, len(sizes) - 1))
    for seed in range(8):
        cluster = cluster_individuals(found, clusters=len(sizes), seed=seed)
        assert np.array_equal(np.equal.outer(cluster, cluster), np.equal.outer(group, group))
        assert (np.diff([found.scores[cluster == k, 0].mean() for k in range(len(sizes))]) > 0).all()


def test_the_admixed_lie_between_the_clusters():
    ancestry = np.vstack([np.eye(3).repeat(40, axis=0), np.repeat([[0.5, 0.5, 0], [0.3, 0.3, 0.4]], 6, axis=0)])
    found = components_of(diverged(ancestry), 2)
    admixed = between_clusters(found, cluster_individuals(found, clusters=3, seed=1))
    assert np.array_equal(admixed, ancestry.max(axis=1) < 1)


@pytest.mark.parametrize("seed", range(5))
def test_centres_settle_where_scipys_do(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(300, 4)) + rng.integers(3, size=(300, 1))
    start = np.vstack([points[:5], np.full(4, 100.0)])  # the last attracts nobody
    np.testing.assert_allclose(settled_centres(points, start), kmeans(points, start)[0], atol=1e-12)


@pytest.mark.parametrize("families", [3, 10, 60])
def test_equal_families_give_their_repeated_eigenvalue_as_often_as_it_occurs(families):
    kernel = from_matrix(np.kron(np.eye(families), np.ones((300 // families,) * 2)) + np.eye(300))
    values = np.linalg.eigvalsh(kernel.square)[:-6:-1]
    found = principal_components(kernel, 5)
    np.testing.assert_allclose(found.scores.T @ found.scores, np.diag(values), atol=1e-8)
    np.testing.assert_allclose(kernel.square @ found.scores, found.scores * values, atol=1e-8)
