"""A training kernel in tridiagonal form. It depends on genotypes alone, so all traits share it."""

from dataclasses import dataclass, replace

import numpy as np

from gpexplore.compiled.tridiagonal_form import TridiagonalForm
from gpexplore.genetics.kernel import Kernel
from gpexplore.models.effects import Effect
from gpexplore.models.records import Training
from gpexplore.runtime.arrays import Floats, frozen
from gpexplore.runtime.job import checkpoint


@dataclass(frozen=True, eq=False)
class Reduction:
    """QTQ′ is the p × p cross-product where `features` are given, and the N × N kernel otherwise."""

    training: Training
    features: Floats | None
    form: TridiagonalForm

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
        self.form.rotate(inside, back=False)
        return frozen(inside.T)

    def forms(self, ratio: float, plain: Floats, projected: Floats, solved: Floats) -> Floats:
        """W′(I + λK)⁻¹W, from W′W, project(W) and its solution."""
        return projected.T @ solved if self.features is None else plain - ratio * (projected.T @ solved)

    def restore(self, ratio: float, vector: Floats, solved: Floats) -> Floats:
        """(I + λK)⁻¹·vector, from the solution of its projection."""
        inside = np.array([solved])
        self.form.rotate(inside, back=True)
        if self.features is None:
            return inside[0]
        return vector - ratio * self.training.gather(inside[0] @ self.features)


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
    return Reduction(training, features, TridiagonalForm.of(matrix))
