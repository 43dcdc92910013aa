"""Cross-validation of a real trait, as tables and figures."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from gpexplore.models.fit import ERROR
from gpexplore.models.fitting import Tested
from gpexplore.models.scores import HeldOut, error_of_r, slope, within_groups
from gpexplore.models.validation import SCHEMES
from gpexplore.pipeline.real_trial import RealTrial
from gpexplore.runtime.arrays import Bools, Ints

# The share of the trait's variance, and the individuals to a cluster, from which r within clusters is given.
NOTABLE_STRUCTURE, MIN_CLUSTER = 0.1, 10


def validation_tables(real: RealTrial, found: list[HeldOut]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row for each tested record, and one for each fold."""
    individual, observations = real.trial.records().individual, real.observations
    ids, points, rows = np.array(real.cohort.ids, object), [], []
    group = observations.group if SCHEMES[real.analysis.validation].labels in ("groups", "time") else None
    for number, fold in enumerate(found, start=1):
        name = str(number) if group is None else observations.group_names[group[fold.records[0]]]
        columns = {"id": ids[individual[fold.records]], "observed": fold.observed, "predicted": fold.predicted}
        if environment := observations.environment:
            columns["environment"] = np.array(environment.names, object)[environment.codes[fold.records]]
        points.append(pd.DataFrame({"fold": name, **columns}))
        rows.append((name, len(fold.records), fold.r, fold.slope, fold.fit.h2))
    return pd.concat(points, ignore_index=True), pd.DataFrame(rows, columns=["fold", "n_test", "r", "slope", "h2"])


def validation_figures(real: RealTrial, found: list[HeldOut]) -> dict[str, Any]:
    """Entries of the summary."""
    return _figures(real, found, _ceiling(real, [fold.fit.variances for fold in found], found[0].fit.design_terms))


def index_figures(real: RealTrial, found: list[HeldOut], variances: Mapping[str, float]) -> dict[str, Any]:
    """The same of an index, which has these variances, as cv_r_index, cv_r_index_se and so on."""
    figures = _figures(real, found, _ceiling(real, [variances], found[0].fit.design_terms))
    return {name.replace("cv_r", "cv_r_index"): value for name, value in figures.items() if name.startswith("cv_r")}


def _figures(real: RealTrial, found: list[HeldOut], ceiling: float) -> dict[str, Any]:
    individual, environment = real.trial.records().individual, real.observations.environment
    pooled = (np.concatenate([getattr(fold, name) for fold in found]) for name in ("predicted", "observed"))
    figures = {
        "cv_r": float(np.mean([fold.r for fold in found])),
        "cv_r_se": error_of_r(found, individual, ceiling, not SCHEMES[real.analysis.validation].forward),
        "cv_r_within": _within_clusters(real, found),
        "cv_slope": slope(*pooled),
    }
    if environment:
        by_name = {name: _among(found, environment.codes == code) for code, name in enumerate(environment.names)}
        return figures | {"cv_r_by_environment": by_name}
    return figures


def _ceiling(real: RealTrial, fits: list[Mapping[str, float]], design_terms: tuple[str, ...]) -> float:
    """The share of a record's variance that can be predicted; all of it, for a method that gives no variances."""
    noise = {ERROR, *design_terms} - {term.name for term in real.trial.design if term.is_genomic}
    shares = [
        sum(value for name, value in variances.items() if name not in noise) / total
        for variances in fits
        if (total := sum(variances.values()))
    ]
    return float(np.mean(shares)) if shares else 1.0


def _among(found: list[HeldOut], chosen: Bools) -> float:
    """r among some of the records, each measured from the mean of those in its fold."""
    return within_groups(found, np.where(chosen, 0, -1))[0]


def clusters_of(real: RealTrial) -> Ints | None:
    """By record; None where there are too few individuals."""
    return None if real.trial.panel().n < MIN_CLUSTER * real.analysis.clusters else real.trial.labels["clusters"]()


def _within_clusters(real: RealTrial, found: list[HeldOut]) -> float:
    """NaN unless the clusters of the leading principal components explain enough of the trait to flatter r."""
    if (clusters := clusters_of(real)) is None:
        return np.nan
    r, explained = within_groups(found, clusters)
    return r if explained >= NOTABLE_STRUCTURE else np.nan


def tested_and_trained(real: RealTrial, tested: list[Tested]) -> int:
    """How many individuals are tested by a model that has seen other records of theirs."""
    individual = real.trial.records().individual
    both = [np.intersect1d(individual[each.split.test], individual[each.split.train]) for each in tested]
    return len(np.unique(np.concatenate(both)))
