"""How many to phenotype: spectral theory, fitted to the observed learning curve and carried beyond it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy

from gpexplore.runtime.arrays import Floats
from gpexplore.runtime.errors import UserError
from gpexplore.studies.prediction.learning import Learning

LEVEL = 0.9
# The curve is carried to this many times the individuals in hand, and was tested at three times.
HORIZON, TESTED_REACH = 20, 3
# The SD of the exponent by which the effective number of segments keeps growing beyond the data.
GROWTH_SD = 0.1


@dataclass(frozen=True, eq=False)
class Outlook:
    """The expected r, with its interval, for each number of phenotyped individuals in `sizes`."""

    learning: Learning
    sizes: Floats
    expected: Floats
    low: Floats
    high: Floats
    ceiling: float  # which the expected curve never passes

    def at(self, size: float) -> tuple[float, float, float]:
        curves = self.low, self.expected, self.high
        low, expected, high = (float(np.interp(np.log(size), np.log(self.sizes), curve)) for curve in curves)
        return low, expected, high

    def table(self) -> pd.DataFrame:
        observed, n = self.learning.observed, self.learning.n_phenotyped
        rows = [
            (size, *((observed[size].mean, observed[size].se) if size in observed else (np.nan,) * 2), *self.at(size))
            for size in sorted({*observed, *(round(n * times) for times in (1, 1.5, 2, 3, 5, 10, HORIZON))})
        ]
        return pd.DataFrame(rows, columns=["n_training", "observed_r", "observed_se", "low", "expected_r", "high"])


@dataclass(frozen=True, eq=False)
class Advice:
    """Individuals to phenotype in all for an r of `target`; None where the horizon is not enough."""

    outlook: Outlook
    target: float
    needed: int | None
    fewest: int | None
    most: int | None

    @property
    def verdict(self) -> str:
        n = self.outlook.learning.n_phenotyped
        if self.needed is None:
            return f"r = {self.target:.2f} is {'probably ' * (self.fewest is not None)}not reachable"
        if self.needed <= n:
            return f"Your {n:,} phenotyped individuals should already reach r = {self.target:.2f}"
        return f"To reach r = {self.target:.2f}, phenotype about {self.needed:,} individuals in all"

    @property
    def detail(self) -> str:
        outlook, n = self.outlook, self.outlook.learning.n_phenotyped
        if self.needed is None:
            best = f" At best it would take {self.fewest:,}." if self.fewest else ""
            reached = outlook.expected[-1]
            return f"Even {HORIZON * n:,} individuals, {HORIZON} times yours, would give about {reached:.2f}.{best}"
        most = f"{self.most:,}" if self.most else f"more than {HORIZON * n:,}"
        far = f" Beyond {TESTED_REACH * n:,} this is a rough guide." if self.needed > TESTED_REACH * n else ""
        if self.most == self.fewest:
            return f"About {most} or fewer are enough."
        return f"{LEVEL:.0%} interval: {self.fewest:,} to {most}; you have {n:,}.{far}"

    def __str__(self) -> str:
        return f"{self.verdict}. {self.detail}"

    def plain(self) -> dict[str, Any]:
        counts = {"n_needed": self.needed, "n_needed_low": self.fewest, "n_needed_high": self.most}
        return {"target_r": self.target, **counts, "level": LEVEL, "answer": str(self)}


def check_target(target: float) -> None:
    if not 0 < target < 1:
        raise UserError(f"The target r is a correlation between 0 and 1, not {target:g}.", "target_r")


def advise(outlook: Outlook, target: float) -> Advice:
    def size_for(curve: Floats) -> int | None:
        if curve[-1] < target:
            return None
        size = np.exp(np.interp(target, np.maximum.accumulate(curve), np.log(outlook.sizes)))
        return round(float(f"{size:.2g}"))  # more digits would claim too much

    check_target(target)
    return Advice(outlook, target, size_for(outlook.expected), size_for(outlook.high), size_for(outlook.low))


def outlook_of(learning: Learning) -> Outlook:
    """Theory gives the curve's shape, averaged over the h² that REML allows, and the observed points its height.

    The height is set on Fisher's z scale, where the error of r is even and no curve can pass 1.
    """
    potential, support = learning.potential, learning.potential.support
    seen = np.array(list(learning.observed), float)
    weights = seen**2 / np.sum(seen**2)  # small training sets are noisy, and lose more to estimating variances
    level = float(np.clip(weights @ [found.mean for found in learning.observed.values()], 0, 1 - 1e-6))
    sizes = np.geomspace(min(seen[0], learning.n_phenotyped / 8), HORIZON * learning.n_phenotyped, 120)
    at_level = np.arctanh(potential.r(seen) @ weights)[:, None]
    shapes, slower = (np.arctanh(potential.r(sizes, growth)) / at_level for growth in (0, GROWTH_SD))
    shape = support @ shapes
    shape_error = np.hypot(np.sqrt(support @ (shapes - shape) ** 2), support @ slower - shape)

    # Each phenotype serves in training as well as in testing, which doubles the variance of a weak r.
    reuse = np.sqrt(2 - min(1, level**2 / float(support @ potential.limits**2)))
    # A trait with long tails or two humps makes r less certain than a normal one would.
    last = learning.observed[max(learning.observed)]
    error = reuse * np.fmax(learning.n_tested**-0.5, learning.error / max(1 - last.mean**2, 1e-6))
    if not learning.random_folds:
        error = np.fmax(error, last.se / (1 - level**2))
    height = np.arctanh(level)
    margin = scipy.special.ndtri((1 + LEVEL) / 2) * np.hypot(error * shape, height * shape_error)
    low, expected, high = np.tanh([height * shape - margin, height * shape, height * shape + margin])
    # No curve passes what REML's h² and its error allow, unless the observed one already has.
    allowed = float(potential.limits[np.searchsorted(support.cumsum(), (1 + LEVEL) / 2)])
    at_hand = np.searchsorted(sizes, learning.n_phenotyped)
    low, expected, high = (curve.clip(0, max(allowed, curve[at_hand])) for curve in (low, expected, high))
    return Outlook(learning, sizes, np.maximum.accumulate(expected), low, high, max(allowed, float(expected.max())))
