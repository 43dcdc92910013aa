"""Expected accuracy of additive prediction. All return the squared correlation with the genetic value."""

import math
from typing import TypeVar

import numpy as np

from gpexplore.compiled.tridiagonal import MAX_RATIO
from gpexplore.genetics.kernel import Kernel
from gpexplore.models.reml.reduction import Reduction
from gpexplore.runtime.arrays import Floats

Amount = TypeVar("Amount", float, Floats)


def daetwyler(n_training: float, h2: float, segments: float) -> float:
    theta = n_training * h2 / segments
    return theta / (1 + theta)


def corrected_daetwyler(n_training: Amount, h2: Amount, segments: Amount) -> Amount:
    """Solves acc² = θ/(θ + 1 − h²acc²): what is predicted no longer acts as noise."""
    theta = n_training * h2 / segments
    return 2 * theta / (1 + theta + np.sqrt(np.maximum(0.0, (1 + theta) ** 2 - 4 * h2 * theta)))


def segments_for(n_training: Floats, h2: Floats, reliability: Floats) -> Floats:
    """The Me with which `corrected_daetwyler` gives this reliability."""
    return n_training * h2 * (1 - reliability) / (reliability * (1 - h2 * reliability))


def effective_segments(kernel: Kernel) -> float:
    """Me = 1/var(off-diagonal relationships)."""
    n, diagonal = kernel.n, kernel.diagonal()
    pairs = n * (n - 1)
    mean = (kernel.times(np.ones(n)).sum() - diagonal.sum()) / pairs
    variance = (np.vdot(kernel.square, kernel.square) - diagonal @ diagonal) / pairs - mean**2
    return float(1 / variance) if variance > 1e-15 else math.inf


def spectral(reduction: Reduction, h2: float) -> float:
    """(1 − 1/mean(1/v))/h², with v = h²d + 1 − h² over the training kernel's eigenvalues d."""
    if not h2 or not len(reduction.form.diagonal):
        return 0.0
    ratio = min(h2 / max(1 - h2, 1e-300), MAX_RATIO)
    trace = reduction.form.solve(ratio, np.zeros((len(reduction.form.diagonal), 1)))[3]
    mean_inverse = (1 + ratio) * (1 - ratio * trace / len(reduction.training.individual))
    return float(_reliability(1 / mean_inverse, h2))


def left_out(eigenvalues: Floats, eigenvectors: Floats, h2: Floats) -> Floats:
    """`spectral` for each h², individual by individual: the error of each, left out, is 1/(V⁻¹)_ii.

    A few near twins dominate mean(1/v) when h² is high, and would promise everyone their accuracy.
    """
    squares = eigenvectors**2
    inverse_diagonal = (1 / (np.outer(h2, eigenvalues) + (1 - h2)[:, None])) @ squares.T
    seen = squares.sum(axis=1)
    return _reliability(np.mean(seen[seen > 1e-9] / inverse_diagonal[:, seen > 1e-9], axis=1), h2)


def _reliability(error: Amount, h2: Amount) -> Floats:
    return np.clip((1 - error) / h2, 0.0, 1.0)
