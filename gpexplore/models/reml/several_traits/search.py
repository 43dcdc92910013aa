"""Average-information REML over positive semi-definite matrices.

Each step maximises the likelihood's quadratic model within the cone of such matrices. That problem is convex, so an
optimum on the boundary is reached as quickly as any other, and a lost rank comes back when the data ask for it.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from gpexplore.compiled.lapack import solve_with_cholesky
from gpexplore.compiled.tridiagonal import MAX_RATIO
from gpexplore.models.reml.several_traits.equations import TraitEquations, unit_matrices
from gpexplore.models.reml.several_traits.rotation import Rotated
from gpexplore.runtime.arrays import Floats
from gpexplore.runtime.job import checkpoint

MAX_ROUNDS, MAX_HALVINGS = 200, 20
# In log likelihood: a step that promises less is a thousandth of a standard error.
ENOUGH = 1e-6
BARRIERS = 10.0 ** -np.arange(0, 10, 1.5)
# Of a trait's variance: what the barrier leaves of an eigenvalue that belongs at 0.
NEGLIGIBLE = 1e-7


@dataclass(frozen=True, eq=False)
class Optimum:
    equations: TraitEquations
    information: Floats
    converged: bool


def maximise(data: Rotated, start: Floats) -> Optimum:
    """Traits should have about unit variance; `start` holds a positive definite Σ for each layer and the error."""
    floor = np.zeros_like(start)
    floor[-1] = np.eye(start.shape[1]) / MAX_RATIO
    at = TraitEquations(data, start)
    for _ in range(MAX_ROUNDS):
        checkpoint("Fitting the traits together")
        slope, information = at.slope_and_information()
        step, promise = _step_in_cone(at.covariances - floor, slope, information)
        for halvings in range(1 if promise < ENOUGH else MAX_HALVINGS):
            tried = TraitEquations(data, _tidied(at.covariances + step / 2**halvings - floor) + floor)
            if tried.log_likelihood >= at.log_likelihood:
                at = tried
                break
        if promise < ENOUGH or at is not tried:
            return Optimum(at, information, promise < 1e-3)
    return Optimum(at, information, False)


def _tidied(covariances: Floats) -> Floats:
    values, vectors = np.linalg.eigh(covariances)
    return (vectors * np.where(values > NEGLIGIBLE, values, 0)[:, None]) @ vectors.transpose(0, 2, 1)


def _step_in_cone(covariances: Floats, slope: Floats, information: Floats) -> tuple[Floats, float]:
    """The best step that keeps every matrix positive semi-definite, and the gain that it promises.

    A barrier method. Each move is D in R(I + D)R′, where RR′ is the matrix so far, so that it stays well conditioned
    as eigenvalues near 0.
    """
    count, traits = covariances.shape[:2]
    units, (rows, columns) = unit_matrices(traits), np.triu_indices(traits)
    sizes = np.sqrt(information.diagonal().clip(0) + 1e-6)
    values, vectors = np.linalg.eigh(information / np.outer(sizes, sizes))
    # The ridge holds still what the data say nothing of, such as errors of traits that share no record.
    root = np.vstack([(vectors * np.sqrt(values.clip(1e-14))).T * sizes, 1e-3 * np.eye(len(sizes))])

    def as_matrices(entries: Floats) -> Floats:
        return np.tensordot(entries.reshape(count, -1), units, 1)

    step = _solve(root, slope)
    if np.linalg.eigvalsh(covariances + as_matrices(step)).min() < 0:
        roots = np.linalg.cholesky(covariances + 0.01 * covariances.sum(axis=0) + 1e-9 * np.eye(traits))
        on_diagonal = np.tile(rows == columns, count)
        for barrier in BARRIERS:
            stiffness = np.diag(np.sqrt(barrier * (2 - on_diagonal)))
            for _ in range(50):
                step = (roots @ roots.swapaxes(1, 2) - covariances)[:, rows, columns].ravel()
                moves = scipy.linalg.block_diag(
                    *(roots[:, None] @ units @ roots.swapaxes(1, 2)[:, None])[..., rows, columns]
                )
                pull = moves @ (slope - root @ step @ root) + barrier * on_diagonal
                move = _solve(np.vstack([root @ moves.T, stiffness]), pull)
                change, axes = np.linalg.eigh(as_matrices(move))
                # No eigenvalue may lose more than nine tenths of itself.
                roots = roots @ axes * np.sqrt(1 + change * 0.9 / max(0.9, -change.min()))[:, None]
                if move @ pull < 0.1 * barrier:
                    break
        step = (roots @ roots.swapaxes(1, 2) - covariances)[:, rows, columns].ravel()
    return as_matrices(step), float(slope @ step - np.sum((root @ step) ** 2) / 2)


def _solve(root: Floats, right_side: Floats) -> Floats:
    """With root′·root, which is never formed as that would square its condition."""
    return solve_with_cholesky(np.ascontiguousarray(np.linalg.qr(root, mode="r")), right_side[None])[0]
