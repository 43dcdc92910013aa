"""REML with one kernel."""

from dataclasses import dataclass

import numpy as np

from gpexplore.compiled.tridiagonal import best_ratio
from gpexplore.models.reml.reduction import Reduction
from gpexplore.runtime.arrays import Floats


@dataclass(frozen=True, eq=False)
class Solution:
    """With H = I + Σ ratio·K and P its inverse net of fixed effects, `weights` is Py over the training rows."""

    ratios: tuple[float, ...]
    weights: Floats
    residual_variance: float
    log_likelihood: float

    @property
    def variances(self) -> tuple[float, ...]:
        return tuple(ratio * self.residual_variance for ratio in self.ratios)

    @property
    def h2(self) -> float:
        return sum(self.ratios) / (1 + sum(self.ratios))


def without_variance(y: Floats, residual: Floats, n_terms: int) -> Solution | None:
    """The solution where the fixed effects leave nothing of the response."""
    return Solution((0.0,) * n_terms, np.zeros(len(y)), 0.0, np.inf) if residual @ residual <= 1e-20 * (y @ y) else None


def fit_one_kernel(reduction: Reduction, phenotypes: Floats, ratio: float | None = None) -> Solution:
    """At the most likely ratio, unless one is given."""
    training, form = reduction.training, reduction.form
    y = training.response(phenotypes)
    residual = training.less_fixed(y)
    if nothing := without_variance(y, residual, 1):
        return nothing
    rows = np.vstack([training.basis.T, residual])
    plain, projected = rows @ rows.T, reduction.project(rows)
    log_likelihood = np.nan
    if ratio is None:
        ratio, log_likelihood = best_ratio(
            form.diagonal, form.off_diagonal, projected, plain, reduction.features is not None, training.dof
        )
    solved = form.solve(ratio, projected)[0]
    contrast = net_of_fixed(reduction.forms(ratio, plain, projected, solved))
    weights = reduction.restore(ratio, contrast @ rows, solved @ contrast)
    return Solution((ratio,), weights, float(residual @ weights) / training.dof, log_likelihood)


def net_of_fixed(forms: Floats) -> Floats:
    """The c for which Py = H⁻¹[F y]c, from [F y]′H⁻¹[F y]."""
    if len(forms) == 2:
        return np.array([-forms[0, 1] / forms[0, 0], 1.0])
    return np.append(-np.linalg.solve(forms[:-1, :-1], forms[:-1, -1]), 1.0)
