"""Population structure: principal components, clusters and who lies between them."""

from dataclasses import dataclass

import numpy as np
import scipy

from gpexplore.genetics.kernel import Kernel
from gpexplore.runtime.arrays import Bools, Floats, Ints
from gpexplore.runtime.random import Stream, generator

# An individual with less than this share from any one cluster counts as admixed.
PURE_SHARE = 0.8
# The residual of an eigenvector, as a share of the largest eigenvalue; and the steps between checks of it.
TOLERANCE, STEPS_TO_A_CHECK = 1e-12, 8
RESTARTS = 10
# Individuals drawn for each new centre of a start, of whom the best is taken.
CANDIDATES = 5
# The change in the mean distance to a centre at which k-means stops.
SETTLED = 1e-5


@dataclass(frozen=True, eq=False)
class Components:
    """`scores` (individuals × components) are eigenvectors times √eigenvalue; `shares` are of the trace."""

    scores: Floats
    shares: Floats


def principal_components(kernel: Kernel, count: int) -> Components:
    n = kernel.n
    if n <= max(200, 4 * count) or len(kernel.square) <= count:
        values, vectors = np.linalg.eigh(kernel.dense())
    else:
        values, vectors = _by_lanczos(kernel, count)
    leading = np.argsort(-values)[:count]
    values = np.where(values[leading] > 1e-9, values[leading], 0)
    scores = vectors[:, leading] * np.sqrt(values)
    # An eigenvector's sign is arbitrary; fixing it keeps plots from flipping.
    scores *= np.where((scores**3).sum(axis=0) < 0, -1, 1)
    return Components(scores, values / max(float(kernel.diagonal().sum()), 1.0))


def _by_lanczos(kernel: Kernel, count: int) -> tuple[Floats, Floats]:
    """The largest eigenpairs, from a basis that is kept whole. ARPACK takes longer to import than this to run."""
    n, size = kernel.n, 0
    basis, reduced = np.zeros((0, n)), np.zeros((0, 0))
    fresh = np.random.default_rng(0)
    vector: Floats = fresh.standard_normal(n)
    while True:
        more = min(max(STEPS_TO_A_CHECK, size // 8), n - size)
        basis, reduced = np.pad(basis, ((0, more), (0, 0))), np.pad(reduced, (0, more))
        for row in range(size, size := size + more):
            basis[row] = vector / np.linalg.norm(vector)
            vector, earlier = kernel.times(basis[row]), basis[: row + 1]
            reduced[row, : row + 1] = earlier @ vector
            vector -= reduced[row, : row + 1] @ earlier
            left = np.linalg.norm(vector)
            if left <= TOLERANCE * reduced.diagonal().max():  # the basis holds all that its start can reach
                vector = fresh.standard_normal(n)
                vector -= (earlier @ vector) @ earlier
            vector -= (earlier @ vector) @ earlier
        values, inside = np.linalg.eigh(reduced)
        if size == n or (size > 2 * count and left * np.abs(inside[-1, -count:]).max() <= TOLERANCE * values[-1]):
            return values[-count:], basis.T @ inside[:, -count:]


def cluster_individuals(components: Components, *, clusters: int, seed: int) -> Ints:
    """Seeded k-means on the leading components, numbered along the first. Identical individuals are never parted."""
    rng = generator(seed, Stream.CLUSTERS)
    # Sorted, so that the order of the individuals does not decide where the search starts.
    points = components.scores[np.argsort(components.scores[:, 0])]
    found = (settled_centres(points, _spread_centres(points, clusters, rng)) for _ in range(RESTARTS))
    centres = min(found, key=lambda centres: _squared_distances(centres, points).min(axis=0).sum())
    return _squared_distances(centres[np.argsort(centres[:, 0])], components.scores).argmin(axis=0)


def settled_centres(points: Floats, centres: Floats) -> Floats:
    """Lloyd's algorithm, less any centre that loses all its points. SciPy's takes longer to import than a fit takes."""
    before = np.inf
    while True:
        squares = _squared_distances(centres, points)
        nearest, distance = squares.argmin(axis=0), np.sqrt(squares.min(axis=0)).mean()
        members = nearest == np.flatnonzero(np.bincount(nearest))[:, None]
        centres = members @ points / members.sum(axis=1, keepdims=True)
        if abs(before - distance) <= SETTLED:
            return centres
        before = distance


def _squared_distances(centres: Floats, points: Floats) -> Floats:
    differences = centres[:, :, None] - np.ascontiguousarray(points.T)
    return np.einsum("ikj,ikj->ij", differences, differences)


def between_clusters(components: Components, cluster: Ints) -> Bools:
    """Who is admixed, judged by writing each individual as a mixture of the clusters' centres."""
    labels = np.unique(cluster)
    scores = components.scores[:, : max(1, len(labels) - 1)]
    centres = np.array([np.median(scores[cluster == label], axis=0) for label in labels])
    corners = np.vstack([centres.T, np.ones(len(labels))])
    shares = np.linalg.lstsq(corners, np.vstack([scores.T, np.ones(len(scores))]))[0]
    return shares.max(axis=0) < PURE_SHARE


def _spread_centres(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007). Starts drawn uniformly tend to miss small clusters."""
    chosen = [rng.integers(len(points))]
    nearest = _squared_distances(points[chosen], points)[0]
    while len(chosen) < count and nearest.max() > 1e-12:
        candidates = rng.choice(len(points), CANDIDATES, p=nearest / nearest.sum())
        remaining = np.minimum(nearest, _squared_distances(points[candidates], points))
        best = remaining.sum(axis=1).argmin()
        chosen.append(candidates[best])
        nearest = remaining[best]
    return points[chosen]


def relatives_together(matrix: Floats) -> Ints:
    """An order of a relationship matrix's individuals in which relatives stand side by side."""
    distances = np.sqrt(np.maximum(0, matrix.diagonal()[:, None] + matrix.diagonal() - 2 * matrix))
    return scipy.cluster.hierarchy.leaves_list(
        scipy.cluster.hierarchy.linkage(scipy.spatial.distance.squareform(distances, checks=False), "ward")
    )
