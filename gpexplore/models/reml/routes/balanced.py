"""Every individual equally often in every environment: H is a Kronecker product, and each step costs O(rows).

With the kernel reduced to a tridiagonal T, H is a·I + b·T on the individuals' means and I + c·T on each
environment's deviations from them. Replicated plots are the case of one environment.
"""

import math

import numpy as np

from gpexplore.compiled.tridiagonal_form import TridiagonalForm
from gpexplore.models.effects import Effect
from gpexplore.models.records import INDIVIDUAL, Training
from gpexplore.models.reml.projector import Inverse, Ratios, Route
from gpexplore.models.reml.routes.incidence import is_interaction
from gpexplore.runtime.arrays import Floats, Ints

# Beyond this many fixed effects, absorbing them is quicker than carrying them through each step.
MAX_FIXED = 100


def balanced_grid(effects: tuple[Effect, ...], training: Training) -> Ints | None:
    """The training rows by environment and individual, if this route suits them."""
    kernel, rows = effects[0].kernel, np.flatnonzero(training.loading)
    factors = {effect.within for effect in effects if is_interaction(effect)}
    of_one_kernel = all(each.kernel is kernel if each.kernel else each.within == INDIVIDUAL for each in effects)
    if (
        kernel is None
        or not of_one_kernel
        or all(each.is_genetic for each in effects)
        or set(training.levels) != factors
    ):
        return None
    if np.ptp(training.loading[rows]) > 1e-12 * training.loading.max() or training.basis.shape[1] > MAX_FIXED:
        return None
    environment = training.codes(factors.pop())[rows] if factors else np.zeros(len(rows), np.int64)
    shape = len(np.unique(environment)), len(np.unique(training.individual[rows]))
    if len(rows) != math.prod(shape):
        return None
    return rows[np.lexsort((training.individual[rows], environment))].reshape(shape)


class Balanced(Route):
    def __init__(self, effects: tuple[Effect, ...], training: Training, grid: Ints) -> None:
        super().__init__(effects, training)
        assert effects[0].kernel is not None
        individuals = training.individual[grid[0]]
        self.grid, self.weight = grid, float(training.loading.max()) ** 2
        self.form = TridiagonalForm.of(effects[0].kernel.between(individuals, individuals))
        # Each term's multiples of I on the means, of T on the means, and of T on the deviations.
        on_means = self.weight * len(grid)
        self.multiples = np.array(
            [
                (0, self.weight, self.weight)
                if is_interaction(effect)
                else (0, on_means, 0)
                if effect.kernel
                else (on_means, 0, 0)
                for effect in effects
            ]
        )
        self.fixed = self.enter(self.fixed)

    def enter(self, rows: Floats) -> Floats:
        return self._rotated(rows, back=False)

    def leave(self, rows: Floats) -> Floats:
        return self._rotated(rows, back=True)

    def inverse(self, ratios: Ratios) -> Inverse:
        return _Shifted(self, *(np.array(ratios) @ self.multiples))

    def times(self, rows: Floats) -> Floats:
        cells = rows[:, self.grid]
        bent = cells * self.form.diagonal
        bent[..., 1:] += cells[..., :-1] * self.form.off_diagonal[:-1]
        bent[..., :-1] += cells[..., 1:] * self.form.off_diagonal[:-1]
        means, bent_means = cells.mean(axis=1, keepdims=True), bent.mean(axis=1, keepdims=True)
        products = np.zeros((len(self.effects), *rows.shape))
        for product, (plain, of_means, of_deviations) in zip(products, self.multiples, strict=True):
            product[:, self.grid] = plain * means + of_means * bent_means + of_deviations * (bent - bent_means)
        return products

    def shifted(self, ratio: float, cells: Floats) -> tuple[Floats, float, float]:
        """cells·(I + λT)⁻¹, with log|I + λT| and tr((I + λT)⁻¹T)."""
        solved, _, log_determinant, trace = self.form.solve(ratio, cells.reshape(-1, cells.shape[-1]).T)
        return solved.T.reshape(cells.shape), log_determinant, trace

    def _rotated(self, rows: Floats, back: bool) -> Floats:
        cells, rotated = np.ascontiguousarray(rows[:, self.grid]), rows.copy()
        self.form.rotate(cells.reshape(-1, cells.shape[-1]), back)
        rotated[:, self.grid] = cells
        return rotated


class _Shifted:
    def __init__(self, route: Balanced, plain: float, of_means: float, of_deviations: float) -> None:
        self.route, self.scale, self.of_deviations = route, 1 + plain, of_deviations
        self.of_means = of_means / self.scale
        environments, n = route.grid.shape
        _, means, mean_trace = route.shifted(self.of_means, np.zeros((1, n)))
        _, deviations, trace = route.shifted(of_deviations, np.zeros((1, n)))
        self.log_determinant = n * math.log(self.scale) + means + (environments - 1) * deviations
        self._traces = (
            (n - self.of_means * mean_trace) / self.scale,
            mean_trace / self.scale,
            (environments - 1) * trace,
        )

    def solve(self, rows: Floats) -> Floats:
        route, solved = self.route, rows.copy()
        cells = rows[:, route.grid]
        means = cells.mean(axis=1, keepdims=True)
        deviations = route.shifted(self.of_deviations, cells - means)[0] if self.of_deviations else cells - means
        solved[:, route.grid] = route.shifted(self.of_means, means)[0] / self.scale + deviations
        return solved

    def traces(self) -> Floats:
        return self.route.multiples @ self._traces
