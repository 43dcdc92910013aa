"""The mixed-model scan: a score test of each marker, with variances from one fit without any (Kang et al. 2010)."""

import math

import numpy as np

from gpexplore.compiled.lapack import cholesky_in_place
from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.packed_calls import calls_of
from gpexplore.models.effects import Effect
from gpexplore.models.methods.reml import solution_of
from gpexplore.models.records import Training
from gpexplore.models.reml.blup import projector_at
from gpexplore.models.reml.one_kernel import Solution
from gpexplore.models.reml.routes.dense import Cholesky
from gpexplore.models.scans.markers import Scan
from gpexplore.models.selection import SCANS, MarkerTest
from gpexplore.models.terms import effects_of
from gpexplore.models.trial import Fold
from gpexplore.runtime.arrays import Floats, blocks
from gpexplore.runtime.steps import Step
from gpexplore.runtime.threads import spread

__all__ = ["SCANS", "null_model"]

MARKERS_AT_ONCE, COLUMNS_AT_ONCE = 1024, 256
# A marker of which the fixed effects leave less than this share cannot be tested.
CONFOUNDED = 1e-5


def null_model(fold: Fold) -> Fold:
    """The additive model on all markers, with the trial's other terms, fitted to the records that select."""
    trial = fold.trial.with_settings(model="add", markers="all", variances="estimated")
    return Fold(trial, fold.selection, fold.selection)


@SCANS.register("mixed", MarkerTest(label="Mixed model", citation="Kang et al. 2010", order=2, fits_relationships=True))
def mixed(fold: Fold) -> Step[Scan]:
    """Each marker is tested beside the relationships of all markers, so that structure does not pass for a QTL."""
    null = null_model(fold)
    return Step(score_tests, null.trial.panel, effects_of(null), solution_of(null), null.training)


def score_tests(panel: Genotypes, effects: tuple[Effect, ...], solution: Solution, training: Training) -> Scan:
    """effect = x′Py/x′Px, with variance V_e/x′Px, for P in units of 1/V_e."""
    rows = np.flatnonzero((training.loading > 0) & (training.individual < panel.n))
    members, column = np.unique(training.individual[rows], return_inverse=True)
    incidence = np.zeros((len(members), len(training.loading)))
    incidence[column, rows] = training.loading[rows]

    def by_member(by_row: Floats) -> Floats:
        if len(rows) == len(members):
            ordered = rows[np.argsort(column)]
            return np.take(by_row, ordered, axis=-1) * training.loading[ordered]
        return by_row @ incidence.T

    projector = projector_at(effects, solution.ratios, training)
    if isinstance(projector.inverse, Cholesky) and len(rows) == len(members):
        whole = projector.inverse.dense()
        whole -= projector.solved_fixed.T @ np.linalg.solve(projector.information, projector.solved_fixed)
        among = by_member(by_member(whole).T)
    else:
        among = by_member(projector.apply(incidence))
    # x′Px as the squared length of x′L keeps its digits in single precision, and L's zeros halve the work.
    # P is singular, so it is factored with a ridge, whose part is taken off again.
    calls, ridge = calls_of(panel, members), 1e-6 * among.diagonal().max()
    among = np.ascontiguousarray(among)
    among[np.diag_indices(calls.n)] += ridge
    cholesky_in_place(among)
    factor = np.triu(among.astype(np.float32)).T
    information = -ridge * calls.squared().by_marker(np.ones(calls.n))

    def add_up(block: slice) -> None:
        x = calls.rows(block)
        for part in blocks(calls.n, COLUMNS_AT_ONCE):
            whitened = x[:, part.start :] @ factor[part.start :, part]
            information[block] += np.einsum("ij,ij->i", whitened, whitened)

    spread(add_up, blocks(panel.m, MARKERS_AT_ONCE), "Testing markers")
    squares = calls.squared().by_marker(training.scatter(training.loading, training.individual.max() + 1)[members])
    left = squares - sum(calls.by_marker(fixed) ** 2 for fixed in by_member(training.basis.T))
    testable = (left > CONFOUNDED * squares) & (solution.residual_variance > 0)
    se = np.sqrt(solution.residual_variance / np.where(testable, information, np.nan))
    effect = calls.by_marker(by_member(solution.weights)) / np.where(testable, information, np.nan)
    return Scan(np.nan_to_num(effect / se), math.inf, se)
