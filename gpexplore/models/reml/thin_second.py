"""Two kernels, of which the second has a low rank."""

import math
from dataclasses import dataclass

import numpy as np

from gpexplore.compiled.lapack import cholesky_in_place, solve_with_cholesky
from gpexplore.genetics.kernel import Kernel
from gpexplore.models.reml.one_kernel import Solution
from gpexplore.models.reml.projector import Ratios
from gpexplore.models.reml.reduction import Reduction
from gpexplore.models.reml.search import Point, fit_pair
from gpexplore.runtime.arrays import Floats


@dataclass(frozen=True, eq=False)
class ThinSecond:
    """The columns [E F] of a low-rank kernel EE′ and the fixed effects, in the other kernel's reduced basis."""

    rows: Floats
    plain: Floats
    projected: Floats


def project_second(reduction: Reduction, kernel: Kernel) -> ThinSecond:
    assert kernel.features is not None
    rows = np.vstack([reduction.training.gather(kernel.features), reduction.training.basis.T])
    return ThinSecond(rows, rows @ rows.T, reduction.project(rows))


def fit_thin_second(
    reduction: Reduction, second: ThinSecond, alone: tuple[Solution, Solution], phenotypes: Floats
) -> Solution:
    """Steps cost O(rank²), by Woodbury's identity around the first kernel's tridiagonal form."""
    training = reduction.training
    y = training.less_fixed(training.response(phenotypes))
    rows = np.vstack([second.rows, y])
    size, q = len(second.rows), len(second.rows) - training.basis.shape[1]
    plain = np.empty((size + 1, size + 1))
    plain[:size, :size] = second.plain
    plain[size] = plain[:, size] = rows @ y
    projected = np.hstack([second.projected, reduction.project(y[None])])
    prior = np.diag((np.arange(size) < q).astype(float))

    def evaluate(ratios: Ratios) -> Point:
        first, other = ratios
        solved, bent, log_determinant, trace = reduction.form.solve(first, projected)
        forms = reduction.forms(first, plain, projected, solved)  # W′H₁⁻¹W
        root = np.ones(size)
        root[:q] = math.sqrt(other)
        factor = forms[:size, :size] * root[:, None] * root + prior
        cholesky_in_place(factor)

        def absorb(rows: Floats) -> Floats:
            """rows·C, where P = H₁⁻¹ − H₁⁻¹XCX′H₁⁻¹. Near h² = 1, y′Py is a millionth of the terms that cancel in
            it, and an explicit C would leave it only four digits."""
            return solve_with_cholesky(factor, rows * root) * root

        contrast = np.append(-absorb(forms[size:, :size])[0], 1.0)
        own = forms @ contrast

        def derivatives() -> tuple[Floats, Floats, Floats]:
            image = bent if reduction.features is None else solved
            once = solved.T @ image  # W′H₁⁻¹K₁H₁⁻¹W
            pulled, effects = once @ contrast, own[:q]
            together = absorb(np.vstack([forms[:q, :size], once[:size, :size], pulled[:size]]))
            absorbed, of_once, of_pulled = together[:q], together[q:-1], together[-1]
            curvature = forms[:q, :q] - absorbed @ forms[:size, :q]  # E′PE
            again = reduction.form.solve(first, (bent @ contrast)[:, None])[0][:, 0]
            of_first = (image @ contrast) @ again - of_pulled @ pulled[:size]
            of_both = effects @ (pulled[:q] - absorbed @ pulled[:size])
            return (
                np.array([trace - of_once.trace(), curvature.trace()]),
                np.array([contrast @ pulled, effects @ effects]),
                np.array([[of_first, of_both], [of_both, effects @ curvature @ effects]]),
            )

        return Point(
            float(own[size]),
            log_determinant + 2 * float(np.log(factor.diagonal()).sum()),
            derivatives,
            lambda: reduction.restore(first, contrast @ rows, solved @ contrast),
        )

    return fit_pair(lambda: evaluate, training, alone)
