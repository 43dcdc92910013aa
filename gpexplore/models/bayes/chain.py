"""The Gibbs sampler: a sweep over the markers, then the prior's parameters and the error variance."""

import math

import numpy as np

from gpexplore.compiled.gibbs import sweep
from gpexplore.models.bayes.draws import normals, uniforms
from gpexplore.models.bayes.priors import DEGREES, HALF_OF_TOTAL, Prior, PriorDraw
from gpexplore.models.bayes.regression import Regression
from gpexplore.runtime.arrays import Floats, frozen

# Genetic values follow the effects in single precision, and are summed afresh after this many sweeps.
REFRESH = 250


class Chain:
    """The phenotypes, less their fixed effects, enter through `totals` (each individual's weighted sum) and `squares`,
    which has `dof` degrees of freedom. `effects`, `genetic` and `error` are the current draw.
    """

    def __init__(
        self, regression: Regression, totals: Floats, squares: float, dof: int, prior: Prior, rng: np.random.Generator
    ) -> None:
        prior.start()
        self.regression, self.prior, self.rng = regression, prior, rng
        self._totals, self._squares, self._dof = totals, squares, dof
        self.effects, self.error = np.zeros(prior.m), 0.5
        self.genetic: Floats = np.zeros(len(totals))
        self.sweeps = 0
        self._weights = frozen(regression.calls.padded(regression.weights))
        self._residuals = regression.calls.padded(totals)
        self._uniforms, self._normals = uniforms(rng, prior.m), normals(rng, prior.m)
        self._markers, self._drawn = np.zeros(prior.m, np.int64), np.zeros(prior.m)
        self.included = self._markers[:0]

    def advance(self) -> None:
        regression, prior, rng = self.regression, self.prior, self.rng
        calls = regression.calls
        before = self._residuals[: calls.n].copy()
        if prior.selects:
            self._uniforms = uniforms(rng, prior.m)
        by_class = np.zeros((2, len(prior.multiples)))
        count = sweep(
            calls.codes, calls.values, self._weights, regression.on_fixed, regression.squares, self._residuals,
            prior.relative, prior.multiples * (prior.scale / self.error), prior.shares, self.error,
            self._uniforms, self._normals, self.effects, self._markers, self._drawn, by_class,
        )  # fmt: skip
        self._normals[:count] = normals(rng, count)
        self.sweeps += 1
        self.included = self._markers[:count]
        if self.sweeps % REFRESH == 0 or not count:
            self.genetic = calls.by_individual(self.effects)
        else:
            self.genetic += (before - self._residuals[: calls.n]) / regression.weights
        prior.update(rng, PriorDraw(self.included, self._drawn[:count], *by_class), self.error)

        explained = regression.information(self.genetic)
        with_y, with_itself = float(self._totals @ self.genetic), float(explained @ self.genetic)
        factor = self._stretch(with_y, with_itself)
        self._draw_error(self._squares - 2 * factor * with_y + factor**2 * with_itself)
        self._residuals[: calls.n] = self._totals - factor * explained

    def _stretch(self, with_y: float, with_itself: float) -> float:
        """Multiply all effects, and the prior's SD, by one factor (a group move: Liu and Sabatti 2000).

        Thousands of effects pin the prior's scale, so without this it would creep by a fraction of a percent a sweep.
        """
        if with_itself < 1e-8 * self.error:
            return 1.0
        prior = self.prior
        factor = self.rng.normal(with_y / with_itself, math.sqrt(self.error / with_itself))
        gain = prior.log_density(prior.scale * factor**2, self.error) - prior.log_density(prior.scale, self.error)
        if not self._accepts(gain - math.log(abs(factor))):
            return 1.0
        prior.scale *= factor**2
        self.effects *= factor
        self.genetic *= factor
        return factor

    def _draw_error(self, residual_squares: float) -> None:
        """Always accepted, unless the prior of the effects depends on the error variance."""
        prior = self.prior
        error = (HALF_OF_TOTAL + residual_squares) / self.rng.chisquare(DEGREES + self._dof)
        if self._accepts(prior.log_density(prior.scale, error) - prior.log_density(prior.scale, self.error)):
            self.error = error

    def _accepts(self, log_ratio: float) -> bool:
        return self.rng.standard_exponential() >= -log_ratio
