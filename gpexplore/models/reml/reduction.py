"""A training kernel in tridiagonal form. It depends on genotypes alone, so all traits share it."""

from dataclasses import dataclass, replace

import numpy as np

from gpexplore.compiled.bands import BAND, rotate_within_band, tridiagonalise_by_bands
from gpexplore.compiled.lapack import tridiagonalise
from gpexplore.compiled.tridiagonal import rotate, solve_shifted
from gpexplore.genetics.kernel import Kernel
from gpexplore.models.effects import Effect
from gpexplore.models.records import Training
from gpexplore.runtime.arrays import Floats, frozen
from gpexplore.runtime.job import checkpoint

# From this order, a matrix is well beyond the cache.
BANDS_PAY_FROM = 2500


@dataclass(frozen=True, eq=False)
class Reduction:
    """QTQ′ is the p × p cross-product where `features` are given, and the N × N kernel otherwise."""

    training: Training
    features: Floats | None
    reflectors: Floats
    scales: Floats
    diagonal: Floats
    off_diagonal: Floats

    def with_fixed_effects_of(self, other: Training) -> "Reduction | None":
        """None unless `other` has the same rows."""
        own = self.training
        same = np.array_equal(own.individual, other.individual) and np.array_equal(own.loading, other.loading)
        return replace(self, training=other) if same else None

    def project(self, rows: Floats) -> Floats:
        """Vectors over the training rows, one to a row, as columns in the basis of T."""
        if self.features is None:
            inside = np.array(rows, order="C")
        else:
            inside = self.training.scatter(rows, self.features.shape[1]) @ self.features.T
        self._rotate(inside, back=False)
        return frozen(inside.T)

    def solve(self, ratio: float, columns: Floats) -> tuple[Floats, Floats, float, float]:
        """(I + λT)⁻¹·columns, T times that, log|I + λK| and tr((I + λK)⁻¹K)."""
        return solve_shifted(self.diagonal, self.off_diagonal, float(ratio), frozen(columns))

    def forms(self, ratio: float, plain: Floats, projected: Floats, solved: Floats) -> Floats:
        """W′(I + λK)⁻¹W, from W′W, project(W) and its solution."""
        return projected.T @ solved if self.features is None else plain - ratio * (projected.T @ solved)

    def restore(self, ratio: float, vector: Floats, solved: Floats) -> Floats:
        """(I + λK)⁻¹·vector, from the solution of its projection."""
        inside = np.array([solved])
        self._rotate(inside, back=True)
        if self.features is None:
            return inside[0]
        return vector - ratio * self.training.gather(inside[0] @ self.features)

    def _rotate(self, rows: Floats, back: bool) -> None:
        banded = len(self.diagonal) >= BANDS_PAY_FROM
        if banded and back:
            rotate_within_band(self.reflectors, rows, back)
        rotate(self.reflectors, self.scales, rows, back, BAND if banded else 1)
        if banded and not back:
            rotate_within_band(self.reflectors, rows, back)


def reduce_kernel(kernel: Kernel, training: Training) -> Reduction:
    checkpoint("Decomposing the relationship matrix")
    features = kernel.features
    if features is None or len(features) >= len(training.individual):
        features, matrix = None, Effect("", kernel).block(training)
    elif (training.loading == 1).all() and 2 * len(training.individual) > kernel.n:
        held_out = features.compress(np.bincount(training.individual, minlength=kernel.n) == 0, axis=1)
        matrix = kernel.square - held_out @ held_out.T
    else:
        used = training.gather(features)
        matrix = used @ used.T
    reduce = tridiagonalise_by_bands if len(matrix) >= BANDS_PAY_FROM else tridiagonalise
    diagonal, off_diagonal, scales = reduce(matrix) if len(matrix) else (np.zeros(0),) * 3
    return Reduction(training, features, *map(frozen, (matrix, scales, diagonal, off_diagonal)))
