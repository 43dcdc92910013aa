"""What a trait with two values adds to a summary. It is fitted on the observed scale, like any other."""

from typing import Any

import numpy as np
import scipy

from gpexplore.models.scores import HeldOut
from gpexplore.runtime.arrays import Bools, Floats


def two_valued_summary(values: Floats, found: list[HeldOut], summary: dict[str, Any]) -> dict[str, Any]:
    """Empty for any other trait. `values` has one to a record, and the higher value is the 1."""
    levels = np.unique(values[np.isfinite(values)])
    if len(levels) != 2:
        return {}
    ones = values == levels[1]
    share = float(ones.sum() / np.isfinite(values).sum())
    areas = [area_under_curve(fold.predicted, ones[fold.records]) for fold in found]
    areas = [area for area in areas if np.isfinite(area)]
    scale = liability_factor(share)
    h2, error = summary["h2"], summary.get("h2_se")
    return {
        "share_of_ones": share,
        "cv_auc": float(np.mean(areas)) if areas else None,
        "h2_liability": None if h2 is None else h2 * scale,
        "h2_liability_se": None if error is None else error * scale,
    }


def liability_factor(share: float) -> float:
    """K(1 − K)/z², with z the normal density at K's quantile."""
    return float(share * (1 - share) * 2 * np.pi * np.exp(scipy.special.ndtri(share) ** 2))


def area_under_curve(predicted: Floats, ones: Bools) -> float:
    """The chance that a 1 is predicted above a 0, ties counting half; NaN without both."""
    zeros = np.sort(predicted[~ones])
    if not len(zeros) or not ones.any():
        return np.nan
    below = np.searchsorted(zeros, predicted[ones], "left") + np.searchsorted(zeros, predicted[ones], "right")
    return float(below.mean() / (2 * len(zeros)))
