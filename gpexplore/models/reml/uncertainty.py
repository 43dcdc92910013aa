"""How well a solution is known: reliabilities of predictions, and standard errors of estimates."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from gpexplore.genetics.kernel import Covariance
from gpexplore.models.effects import Effect
from gpexplore.models.fit import ERROR, StandardErrors
from gpexplore.models.records import Training
from gpexplore.models.reml.blup import projector_at
from gpexplore.models.reml.one_kernel import Solution
from gpexplore.models.reml.projector import Projector
from gpexplore.models.reml.routes.dense import Cholesky
from gpexplore.runtime.arrays import Floats, Ints, blocks
from gpexplore.runtime.threads import spread

# Elements in a block of right-hand sides.
BLOCK_CELLS = 2**19
# The genetic variance of a row ÷ V_e, below which its reliability would be lost as a difference of numbers near 1.
LEAST_PRIOR = 1e-2
Scaled = list[tuple[float, Covariance]]


@dataclass(frozen=True, eq=False)
class Uncertainty:
    reliabilities: Floats
    errors: StandardErrors


def uncertainty_of(
    effects: tuple[Effect, ...], solution: Solution, training: Training, components: Floats | None = None
) -> Uncertainty:
    """`components` are the individuals' values of the last fixed effects, where those count as genetic."""
    projector = projector_at(effects, solution.ratios, training)
    estimator_of = partial(_estimator, effects, solution, training, projector)
    variances, h2 = _variance_errors(effects, solution, training, projector)
    own = [estimator_of(block)[1].diagonal() for block in blocks(len(training.to_coefficients), 128)]
    coefficients = np.sqrt(np.concatenate(own).clip(0) * solution.residual_variance)

    genetic = [
        (ratio, effect.kernel)
        for effect, ratio in zip(effects, solution.ratios, strict=True)
        if effect.is_genetic and effect.kernel and ratio
    ]
    assert effects[0].kernel is not None
    n = effects[0].kernel.n
    prior = _diagonal(genetic, n)
    explained = np.zeros(n)
    if genetic and components is not None and (count := components.shape[1]):
        estimator, covariance = estimator_of(slice(-count, None))
        with_genes = _times(genetic, training.totals(estimator, training.individual, n)).T
        explained += (components * (2 * with_genes - components @ covariance)).sum(axis=1)
    if genetic:
        explained += _explained(genetic, training, projector, len(genetic) == np.count_nonzero(solution.ratios))
    # 1 − PEV/Γ_ii, with the error of the fixed effects included.
    reliabilities = np.clip(explained / np.where(prior > 1e-12 * prior.max(), prior, np.inf), 0, 1)
    return Uncertainty(reliabilities, StandardErrors(variances, h2, coefficients))


def _diagonal(genetic: Scaled, n: int) -> Floats:
    return sum((ratio * kernel.diagonal() for ratio, kernel in genetic), np.zeros(n))


def _times(genetic: Scaled, rows: Floats) -> Floats:
    return sum((ratio * kernel.times_rows(rows) for ratio, kernel in genetic), np.zeros_like(rows))


def _explained(genetic: Scaled, training: Training, projector: Projector, is_all_genetic: bool) -> Floats:
    """The diagonal of ΓZ′PZΓ. It may use up the projector."""
    n, size = genetic[0][1].n, len(training.individual)
    recorded = np.unique(training.individual[training.loading > 0])

    def by_candidate(rows: Ints) -> Floats:
        covariance = sum(ratio * kernel.between(rows, training.individual) for ratio, kernel in genetic)
        covariance = covariance * training.loading
        return np.einsum("ij,ij->i", covariance, projector.apply(covariance))

    def by_recorded(block: slice) -> Floats:
        units = (recorded[block, None] == np.arange(n)).astype(float)
        solved = training.totals(projector.apply(training.gather(units)), training.individual, n)
        return np.einsum("ij,ij->j", _times(genetic, units), _times(genetic, solved))

    doing = "Computing reliabilities"
    if all(kernel.is_implicit for _, kernel in genetic):
        return np.sum(spread(by_recorded, blocks(len(recorded), BLOCK_CELLS // max(n, size)), doing), axis=0)
    explained, rows, inverse = np.zeros(n), np.zeros(0, np.int64), projector.inverse
    if is_all_genetic and isinstance(inverse, Cholesky):
        prior = np.square(training.loading) * _diagonal(genetic, n)[training.individual]
        rows = np.flatnonzero(prior > LEAST_PRIOR)
    others = np.setdiff1d(np.arange(n), training.individual[rows])
    parts = [others[block] for block in blocks(len(others), min(512, max(16, BLOCK_CELLS // size)))]
    explained[others] = np.concatenate([[], *spread(by_candidate, parts, doing)])
    if len(rows) and isinstance(inverse, Cholesky):
        # Here ZΓZ′ is V = H − I, and VH⁻¹V = V − I + H⁻¹, which takes a sixth of the work of solving for each.
        pushed = projector.route.fixed - projector.solved_fixed
        of_fixed = np.einsum("ij,ij->j", pushed, np.linalg.solve(projector.information, pushed))
        by_row = prior - 1 + inverse.diagonal() - of_fixed
        explained[training.individual[rows]] = by_row[rows] / training.loading[rows] ** 2
    return explained


def _estimator(
    effects: tuple[Effect, ...], solution: Solution, training: Training, projector: Projector, chosen: slice
) -> tuple[Floats, Floats]:
    """The L for which Ly estimates these coefficients, and their covariance ÷ V_e.

    From the least-squares estimator S, whose rows P annihilates: L = S − SVP and LHL′ = SS′ + SVL′, where V = H − I.
    """
    plain = training.to_coefficients[chosen] @ training.basis.T
    pushed = np.zeros(plain.shape)
    for effect, ratio in zip(effects, solution.ratios, strict=True):
        pushed += ratio * effect.times(training, plain)
    estimator = plain - projector.apply(pushed)
    return estimator, plain @ plain.T + pushed @ estimator.T


def _variance_errors(
    effects: tuple[Effect, ...], solution: Solution, training: Training, projector: Projector
) -> tuple[dict[str, float], float]:
    """From the inverse of the average information; that of h² by the delta method."""
    errors = dict.fromkeys([*(effect.name for effect in effects), ERROR], np.nan)
    fitted = [effect for effect in effects if not effect.is_empty]
    pushed = np.array([*(effect.times(training, solution.weights) for effect in fitted), solution.weights])
    information = projector.apply(pushed) @ pushed.T / 2
    size = np.sqrt(information.diagonal().clip(0))
    if not size.all() or np.linalg.eigvalsh(information / np.outer(size, size))[0] < 1e-12:
        return errors, np.nan
    # In units of V_e, so that the trait's own units cannot overflow.
    covariance = np.linalg.inv(information / np.outer(size, size)) / np.outer(size, size) * solution.residual_variance
    found = np.sqrt(covariance.diagonal()) * solution.residual_variance
    errors |= zip([*(effect.name for effect in fitted), ERROR], found.tolist(), strict=True)
    total = 1 + sum(solution.ratios)
    h2 = sum(ratio for effect, ratio in zip(effects, solution.ratios, strict=True) if effect.is_genetic) / total
    gradient = (np.array([*(effect.is_genetic for effect in fitted), False]) - h2) / total
    return errors, float(np.sqrt(gradient @ covariance @ gradient))
