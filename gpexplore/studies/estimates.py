"""Means over replicates or folds, and whether two of them can be told apart."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import scipy

from gpexplore.runtime.arrays import Floats

K = TypeVar("K", bound=Hashable)

# With fewer values the noise is itself unknown, so a test says nothing either way.
FEWEST_TO_JUDGE = 3
# A gain that rounds to nothing in three decimals is none, however steady it is.
SMALLEST_GAIN = 0.0005


@dataclass(frozen=True)
class Estimate:
    """`se` is NaN for fewer than two values, and `mean` for none."""

    mean: float
    se: float
    count: int

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return self.margin_among(1)

    def margin_among(self, comparisons: int) -> float:
        """Widened (Bonferroni) where any one of several could stand out by chance."""
        return (
            float(scipy.special.stdtrit(self.count - 1, 1 - 0.025 / comparisons) * self.se)
            if self.count > 1
            else np.inf
        )

    @property
    def can_be_judged(self) -> bool:
        return self.count >= FEWEST_TO_JUDGE

    @property
    def differs_from_zero(self) -> bool:
        return abs(self.mean) > self.margin

    def is_clear(self, least: float = SMALLEST_GAIN, comparisons: int = 1) -> bool:
        """The one rule for calling a paired difference real, in either direction.

        There are enough pairs, its 95% interval excludes 0, and it exceeds `least`.
        """
        return self.can_be_judged and abs(self.mean) > max(self.margin_among(comparisons), least)

    def is_clear_gain(self, least: float = SMALLEST_GAIN, comparisons: int = 1) -> bool:
        return self.mean > 0 and self.is_clear(least, comparisons)


def estimate(values: Iterable[float]) -> Estimate:
    known = np.array([value for value in values if np.isfinite(value)])
    count = len(known)
    se = float(known.std(ddof=1) / np.sqrt(count)) if count > 1 else np.nan
    return Estimate(float(known.mean()) if count else np.nan, se, count)


def paired_difference(first: Mapping[K, float], second: Mapping[K, float]) -> Estimate:
    """first − second over the replicates that both have; they share traits and folds, so noise cancels."""
    return estimate(first[key] - second[key] for key in first if key in second)


def any_differ(values: Floats) -> bool:
    """For groups (rows) on the same replicates (columns): the F test of a two-way analysis of variance, at 1%.

    It pools the noise of all groups, so that few replicates still show much. The level is strict because groups
    are seldom equally noisy.
    """
    groups, replicates = values.shape
    if groups < 2 or replicates < FEWEST_TO_JUDGE:
        return False
    centred = values - values.mean(axis=0)
    means, freedom = centred.mean(axis=1), (groups - 1) * (replicates - 1)
    between = replicates * (means**2).sum() / (groups - 1)
    noise = ((centred - means[:, None]) ** 2).sum() / freedom
    return bool(scipy.special.fdtrc(groups - 1, freedom, between / noise) < 0.01 if noise else between)


def clearly_above(first: Mapping[K, float], second: Mapping[K, float], comparisons: int = 1) -> bool:
    """For two values drawn with ±1 SE bands and stated to two decimals: a clear gain that a reader can also see."""
    bands = estimate(first.values()).se + estimate(second.values()).se
    return paired_difference(first, second).is_clear_gain(max(bands, 0.01), comparisons)
