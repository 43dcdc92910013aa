"""Population structure: principal components, clusters and who lies between them."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans, vq
from scipy.sparse.linalg import LinearOperator, eigsh

from gpexplore.genetics.kernel import Kernel
from gpexplore.runtime.arrays import Bools, Floats, Ints
from gpexplore.runtime.random import Stream, generator

# An individual with less than this share from any one cluster counts as admixed.
PURE_SHARE = 0.8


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
        operator = LinearOperator((n, n), matvec=kernel.times, dtype=np.float64)
        values, vectors = eigsh(operator, count, which="LA", v0=np.cos(np.arange(n)), tol=1e-10)
    leading = np.argsort(-values)[:count]
    values = np.where(values[leading] > 1e-9, values[leading], 0)
    scores = vectors[:, leading] * np.sqrt(values)
    # An eigenvector's sign is arbitrary; fixing it keeps plots from flipping.
    scores *= np.where((scores**3).sum(axis=0) < 0, -1, 1)
    return Components(scores, values / max(float(kernel.diagonal().sum()), 1.0))


def cluster_individuals(components: Components, *, clusters: int, seed: int) -> Ints:
    """Seeded k-means on the leading components, numbered along the first."""
    centres, _ = kmeans(components.scores, clusters, iter=10, seed=generator(seed, Stream.CLUSTERS))
    return vq(components.scores, centres[np.argsort(centres[:, 0])])[0].astype(np.int64)


def between_clusters(components: Components, cluster: Ints) -> Bools:
    """Who is admixed, judged by writing each individual as a mixture of the clusters' centres."""
    labels = np.unique(cluster)
    scores = components.scores[:, : max(1, len(labels) - 1)]
    centres = np.array([np.median(scores[cluster == label], axis=0) for label in labels])
    corners = np.vstack([centres.T, np.ones(len(labels))])
    shares = np.linalg.lstsq(corners, np.vstack([scores.T, np.ones(len(scores))]))[0]
    return shares.max(axis=0) < PURE_SHARE
