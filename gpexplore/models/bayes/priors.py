"""The priors of marker effects. They are BGLR's defaults (Pérez and de los Campos 2014), for a variance of 1."""

import math
from typing import NamedTuple

import numpy as np

from gpexplore.models.bayes.draws import chi_squares
from gpexplore.runtime.arrays import Floats, Ints

DEGREES = 5
# A variance drawn as this over χ² has its mode at half of the phenotypic variance.
HALF_OF_TOTAL = (DEGREES + 2) / 2
GAMMA_SHAPE = 1.1


class PriorDraw(NamedTuple):
    """The markers that have an effect and their effects; and by class, their number and sum of squares."""

    markers: Ints
    effects: Floats
    sizes: Floats
    squares: Floats


class Prior:
    """With probability shares[k + 1], marker j's effect is normal with variance scale × relative[j] × multiples[k];
    with shares[0] it is zero. A prior is made from the number of markers, the sum of their variances, and the share
    that is expected to have an effect. It holds the expected shares and the likeliest scale, and then the chain's draw.
    """

    multiples: Floats = np.ones(1)
    # Whether it sets some effects to zero.
    selects = True
    # The share that is expected to have an effect, for a trait of unknown architecture.
    usual_share = 0.5
    # The weight of that expectation, in markers.
    counts = 10.0

    def __init__(self, m: int, marker_variance: float, share: float) -> None:
        self.m, self.marker_variance = m, marker_variance
        self.share = share if self.selects else 1.0
        classes = len(self.multiples)
        self.shares: Floats = np.array([1 - self.share, *[self.share / classes] * classes])
        # With less than one count in a class, a chain that empties it would hardly ever fill it again.
        self.concentration = self.shares * max(self.counts, classes / self.share)
        self.relative: Floats = np.ones(1, np.float32)
        self.scale = self._set_up()

    def start(self) -> None:
        """Move to where a chain starts, if that is elsewhere."""

    def update(self, rng: np.random.Generator, draw: PriorDraw, error: float) -> None:
        """Draw the parameters, given the effects and the error variance."""
        if self.selects:
            sizes = self.m - len(draw.markers), *draw.sizes
            gammas = np.array([rng.standard_gamma(a + b) for a, b in zip(self.concentration, sizes, strict=True)])
            self.shares = gammas / gammas.sum()
        self._update_variances(rng, draw, error)

    def log_density(self, scale: float, error: float) -> float:
        """Of log(scale) given the error variance, up to a constant."""
        raise NotImplementedError

    def density(self, effects: Floats) -> Floats:
        """At the present parameters, without the spike at zero."""
        sds = np.sqrt(self.scale * self.multiples)[:, None]
        return self.shares[1:] @ (self._unit_density(effects / sds) / sds)

    def _unit_density(self, effects: Floats) -> Floats:
        return np.exp(-(effects**2) / 2) / math.sqrt(2 * math.pi)

    def _set_up(self) -> float:
        """Set the hyperparameters, and return the likeliest scale."""
        raise NotImplementedError

    def _update_variances(self, rng: np.random.Generator, draw: PriorDraw, error: float) -> None:
        raise NotImplementedError


class SpikeAndSlab(Prior):
    """BayesC: one variance, scaled inverse χ², for all markers that have an effect."""

    def _set_up(self) -> float:
        self.spread = HALF_OF_TOTAL / (self.marker_variance * self.share)
        return self.spread / (DEGREES + 2)

    def log_density(self, scale: float, error: float) -> float:
        return -DEGREES / 2 * math.log(scale) - self.spread / (2 * scale)

    def _update_variances(self, rng: np.random.Generator, draw: PriorDraw, error: float) -> None:
        self.scale = (self.spread + float(draw.squares @ (1 / self.multiples))) / rng.chisquare(
            DEGREES + len(draw.markers)
        )


class FourClasses(SpikeAndSlab):
    """BayesR: a marker of average variance explains 0, 10⁻⁴, 10⁻³ or 10⁻² of the genetic variance, which is the scale.

    That cannot pass the phenotypic variance. Unbounded it does, and a chain then holds on to pairs of linked markers
    whose huge and opposite effects fit a few outliers.
    """

    multiples = np.array([1e-4, 1e-3, 1e-2])
    # Together, the flat Dirichlet of Erbe et al. 2012.
    usual_share, counts = 0.75, 4.0

    def _set_up(self) -> float:
        self.spread = HALF_OF_TOTAL * self.m / self.marker_variance
        # The bound is higher where so few markers are expected to have an effect that they could not explain the trait.
        self.largest = max(self.m, 1 / float(self.shares[1:] @ self.multiples)) / self.marker_variance
        return self.spread / (DEGREES + 2)

    def start(self) -> None:
        """Shares drift slowly among many markers, so the three classes start by explaining a sixth each."""
        self.shares[1:] = np.minimum(self.shares[1:], 1 / (3 * self.m * self.multiples))
        self.shares[0] = (1 - self.shares[1:].sum()) * (self.share < 1)
        self.shares /= self.shares.sum()
        self.scale = min(0.5 / (self.marker_variance * (self.shares[1:] @ self.multiples)), self.largest)

    def log_density(self, scale: float, error: float) -> float:
        return super().log_density(scale, error) if scale <= self.largest else -math.inf

    def _update_variances(self, rng: np.random.Generator, draw: PriorDraw, error: float) -> None:
        """A Metropolis step, with the unbounded draw as its proposal."""
        before = self.scale
        super()._update_variances(rng, draw, error)
        if self.scale > self.largest:
            self.scale = before


class SpikeAndStudent(Prior):
    """BayesB: each marker that has an effect has a variance of its own, scale/χ², and the scale is Gamma."""

    def _set_up(self) -> float:
        mode = HALF_OF_TOTAL / (self.marker_variance * self.share)
        self.rate = (GAMMA_SHAPE - 1) / mode
        self.relative = np.full(self.m, 1 / (DEGREES + 2), np.float32)
        return mode

    def log_density(self, scale: float, error: float) -> float:
        return GAMMA_SHAPE * math.log(scale) - self.rate * scale

    def _unit_density(self, effects: Floats) -> Floats:
        peak = math.gamma((DEGREES + 1) / 2) / math.gamma(DEGREES / 2) / math.sqrt(math.pi)
        return peak * (1 + effects**2) ** (-(DEGREES + 1) / 2)

    def _update_variances(self, rng: np.random.Generator, draw: PriorDraw, error: float) -> None:
        markers, effects = draw.markers, draw.effects
        precisions = chi_squares(rng, DEGREES + 1, len(effects)) / (self.scale + effects**2)
        # The other markers' variances are integrated out here, and then drawn from the prior.
        self.scale = rng.standard_gamma(GAMMA_SHAPE + DEGREES * len(effects) / 2) / (self.rate + precisions.sum() / 2)
        own = (1 / self.scale / precisions).astype(np.float32)
        if len(markers) < self.m:
            self.relative = 1 / chi_squares(rng, DEGREES, self.m)
            self.relative[markers] = own
        else:
            self.relative = own


class Student(SpikeAndStudent):
    """BayesA: BayesB with every marker in the model."""

    selects = False


class Laplace(Prior):
    """The Bayesian lasso: variances are exponential with mean `scale` = 2V_e/λ², and λ² is Gamma."""

    selects = False

    def _set_up(self) -> float:
        self.rate = (GAMMA_SHAPE - 1) / (2 * self.marker_variance)
        self.relative = np.ones(self.m, np.float32)
        return 0.5 / self.marker_variance

    def log_density(self, scale: float, error: float) -> float:
        penalty = 2 * error / scale
        return GAMMA_SHAPE * math.log(penalty) - self.rate * penalty

    def _unit_density(self, effects: Floats) -> Floats:
        return np.exp(-math.sqrt(2) * np.abs(effects)) / math.sqrt(2)

    def _update_variances(self, rng: np.random.Generator, draw: PriorDraw, error: float) -> None:
        # The floor keeps the inverse Gaussian's formula from cancelling to zero.
        size = np.maximum(np.abs(draw.effects) / math.sqrt(self.scale), 1e-6)
        variances = self.scale / rng.wald(math.sqrt(2) / size, 2)
        self.scale = (2 * error * self.rate + variances.sum()) / rng.standard_gamma(GAMMA_SHAPE + self.m)
        self.relative = (variances / self.scale).astype(np.float32)
