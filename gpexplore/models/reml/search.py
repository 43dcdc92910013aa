"""Average-information REML for any number of terms, correct on the boundary.

The scale has a closed form, which leaves the shares of the variance: a point in a simplex. Each step maximises the
quadratic model over that simplex, so a share can rest at 0 and leave it again.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpexplore.compiled.tridiagonal import MAX_RATIO
from gpexplore.models.records import Training
from gpexplore.models.reml.one_kernel import Solution, without_variance
from gpexplore.models.reml.projector import Ratios, Route
from gpexplore.runtime.arrays import Floats
from gpexplore.runtime.job import checkpoint

MIN_ERROR_SHARE = 1 / (1 + MAX_RATIO)
MIN_GAIN = 1e-7
# A step that gains less than this is short enough for the likelihood to be quadratic along it.
NEAR_THE_PEAK = 0.05
MAX_STEPS = 200
# Several terms can fit a small sample almost exactly, which may raise a second peak near h² = 1.
FEW_DEGREES_OF_FREEDOM = 60


@dataclass(frozen=True, eq=False)
class Point:
    """What a step needs to know about one set of variance ratios."""

    residual_form: float  # y′Py
    log_determinant: float  # log|H| + log|F′H⁻¹F|
    # tr PK_j, y′PK_jPy and y′PK_jPK_lPy; asked for only where the search goes on from this point.
    derivatives: Callable[[], tuple[Floats, Floats, Floats]] | None
    weights: Callable[[], Floats]  # Py


Evaluate = Callable[[Ratios], Point]


def points_on(route: Route, phenotypes: Floats) -> Evaluate:
    training = route.training
    y = route.enter(training.less_fixed(training.response(phenotypes))[None])

    def evaluate(ratios: Ratios) -> Point:
        checkpoint("Estimating the variances")
        projector = route.at(ratios)
        weights = projector.apply_inside(y)

        def derivatives() -> tuple[Floats, Floats, Floats]:
            pushed = route.times(weights)[:, 0]
            products = projector.apply_inside(pushed) @ pushed.T
            return projector.traces(), pushed @ weights[0], products

        return Point(float(y[0] @ weights[0]), projector.log_determinant, derivatives, lambda: route.leave(weights)[0])

    return evaluate


def fit_on(route: Route, phenotypes: Floats) -> Solution:
    """From a start at which error has half of the variance, and the terms equal parts of the rest."""
    count, y = len(route.effects), route.training.response(phenotypes)
    if nothing := without_variance(y, route.training.less_fixed(y), count):
        return nothing
    return maximise(points_on(route, phenotypes), route.training, [0.5 / count] * count)


def fit_pair(evaluate: Callable[[], Evaluate], training: Training, alone: tuple[Solution, Solution]) -> Solution:
    """From the two terms' own fits, which it is never less likely than."""
    fallback = better_alone(alone)
    if not fallback.residual_variance:
        return fallback
    start = np.array([max(solution.h2, 0.01) for solution in alone])
    if start.sum() > 1 and training.dof >= FEW_DEGREES_OF_FREEDOM:
        # The two compete for the same variance, and the likelier is apt to keep most of it.
        start = np.array(fallback.ratios) / (1 + sum(fallback.ratios))
    found = maximise(evaluate(), training, list(start / max(1.0, start.sum() / 0.95)))
    return fallback if found.log_likelihood <= fallback.log_likelihood + MIN_GAIN else found


def better_alone(alone: tuple[Solution, Solution]) -> Solution:
    """The likelier one-kernel fit, as a two-kernel one."""
    first, second = alone
    best = first if first.log_likelihood >= second.log_likelihood else second
    ratios = (best.ratios[0], 0.0) if best is first else (0.0, best.ratios[0])
    return Solution(ratios, best.weights, best.residual_variance, best.log_likelihood)


def maximise(evaluate: Evaluate, training: Training, start: Sequence[float]) -> Solution:
    """`start` holds the terms' shares of the variance."""
    starts = [start] + [[0.99 / len(start)] * len(start)] * (training.dof < FEW_DEGREES_OF_FREEDOM)
    peaks = (_climb(evaluate, training.dof, np.array([*shares, 1 - sum(shares)])) for shares in starts)
    return max(peaks, key=lambda peak: peak.log_likelihood)


def _climb(evaluate: Evaluate, dof: int, shares: Floats) -> Solution:
    """The last share is the error's. It is carried along, as 1 less the others would lose six digits of it."""
    least = np.append(np.zeros(len(shares) - 1), MIN_ERROR_SHARE)

    def likelihood(point: Point) -> float:
        if point.residual_form <= 0:
            return -math.inf
        return -0.5 * (dof * math.log(point.residual_form) + point.log_determinant)

    def improved(point: Point, shares: Floats) -> Point | None:
        candidate = evaluate(_ratios(shares))
        return candidate if likelihood(candidate) > likelihood(point) else None

    point = evaluate(_ratios(shares))
    step: Floats = np.zeros(len(shares))
    gain, earlier_slope = math.inf, step
    for _ in range(MAX_STEPS):
        slope, curvature = _quadratic_model(point, shares, dof)
        if gain < NEAR_THE_PEAK:
            curvature = _as_observed(curvature, step, earlier_slope - slope)
        (step, gain), earlier_slope = _best_step(slope, curvature, shares - least), slope
        point = replace(point, derivatives=None)  # which frees its factor of H before the next is made
        while gain > MIN_GAIN:
            moved = least + np.maximum((shares - least) + step, 0)
            if better := improved(point, moved):
                shares, point, better = moved, better, None
                break
            step, gain = step / 2, gain / 2
        else:
            break
    return Solution(_ratios(shares), point.weights(), point.residual_form / dof, likelihood(point))


def _ratios(shares: Floats) -> Ratios:
    return tuple((shares[:-1] / shares[-1]).tolist())


def _quadratic_model(point: Point, shares: Floats, dof: int) -> tuple[Floats, Floats]:
    """The likelihood's slope and its average information, by share."""
    assert point.derivatives is not None
    traces, forms, products = point.derivatives()
    forms = forms / point.residual_form
    score = 0.5 * (dof * forms - traces)
    information = 0.5 * dof * (products / point.residual_form - forms[:, None] * forms)
    jacobian = np.column_stack([np.eye(len(score)), -shares[:-1] / shares[-1]]) / shares[-1]
    curvature = jacobian.T @ information @ jacobian
    # Near h² = 1 the error's own entry is the difference of large numbers, and rounding may leave it negative.
    curvature[-1, -1] = abs(curvature[-1, -1])
    return score @ jacobian, curvature


def _as_observed(curvature: Floats, step: Floats, fall: Floats) -> Floats:
    """Corrected along the last step by the `fall` of the slope there (BFGS), unless the two are far apart."""
    expected = curvature @ step
    predicted, observed = step @ expected, step @ fall
    if not 0.5 * predicted < observed < 2 * predicted:
        return curvature
    return curvature - np.outer(expected, expected) / predicted + np.outer(fall, fall) / observed


def _best_step(slope: Floats, curvature: Floats, room: Floats) -> tuple[Floats, float]:
    """The best step that sums to 0 and lowers no share by more than its room, and its gain: an active-set search."""
    size = len(room)
    step, free, axes = np.zeros(size), room > 0, np.eye(size)
    # Terms that the rows cannot tell apart leave the curvature singular.
    damped = curvature + np.diag(1e-12 * np.abs(curvature.diagonal()) + 1e-100)
    for _ in range(5 * size):
        # The largest share pays for the changes in the others, which keeps the system well scaled.
        payer = np.argmax(room + step)
        directions = axes[free & (axes[payer] == 0)] - axes[payer]
        move = np.linalg.solve(directions @ damped @ directions.T, directions @ (slope - damped @ step)) @ directions
        blocked = np.flatnonzero(room + step + move < 0)
        if len(blocked):
            reach = (room + step)[blocked] / -move[blocked]
            first = blocked[reach.argmin()]
            step += reach.min() * move
            step[first], free[first] = -room[first], False
            continue
        step += move
        pull = slope - damped @ step
        pull = np.where(free, 0, pull - pull[payer])
        if pull.max() <= 0:
            break
        free[pull.argmax()] = True
    return step, float(slope @ step - step @ curvature @ step / 2)
