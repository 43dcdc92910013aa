"""Rows that describe genotypes: LD decay, relationships, principal components and counts of markers."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from gpexplore.genetics.ld_decay import observed_decay
from gpexplore.models.fitting import folds_of
from gpexplore.models.terms import genomic_kernel
from gpexplore.models.terms.kernels import selected_markers
from gpexplore.models.trial import Trial
from gpexplore.pipeline.markers import components
from gpexplore.pipeline.simulated_trial import simulate
from gpexplore.pipeline.workload import working_on_scenario
from gpexplore.runtime.errors import UserError
from gpexplore.scenario import Scenario
from gpexplore.studies.explore.genotype_summary import linkage, some_individuals
from gpexplore.studies.papers.cells import Row

HISTOGRAM_BINS = 40
COUSINS = 0.125
FADED_MORGANS = 0.2
RATES = np.geomspace(0.1, 1e6, 2000)


def decay(scenario: Scenario, part: int) -> Row:
    """With theory's curve where the population has one."""
    found = linkage(scenario)
    morgans, r2 = found.decay.morgans, found.decay.r2
    expected = np.interp(morgans, *found.expected).tolist() if found.expected else []
    row = {"morgans": morgans.tolist(), "r2": r2.tolist(), "in_cm": found.in_cm, "near": r2[0], "far": r2[-1]}
    return row | {"curve": expected, "curve_name": "Hill and Weir's expectation"}


def exponential_decay(scenario: Scenario, part: int) -> Row:
    """With the exponential that fits best, and the share of the bins' variance that it leaves unexplained."""
    with _trial(scenario) as trial:
        panel = trial.panel()
        in_cm = bool(panel.map.has_genetic_map)
        found = observed_decay(panel, 4 * FADED_MORGANS if in_cm else None)
    if not len(found.r2):
        raise UserError(f"LD decay needs marker positions, and {scenario.genotypes} has none.", "genotypes")
    # Unlike the decay matrix's, this curve need not start at r² = 1, which no diverse panel does.
    shapes = np.exp(-2 * RATES[:, None] * (found.morgans - found.morgans[0]))
    curves = shapes * (shapes @ found.r2 / (shapes**2).sum(axis=1))[:, None]
    closest = ((curves - found.r2) ** 2).sum(axis=1).argmin()
    rate, curve, beyond = RATES[closest], curves[closest], found.r2[found.morgans > FADED_MORGANS]
    return {
        "morgans": found.morgans.tolist(), "r2": found.r2.tolist(), "in_cm": in_cm,
        "curve": curve.tolist(), "curve_name": "Closest exponential decay",
        "rate": rate, "misfit": float(np.mean((curve - found.r2) ** 2) / found.r2.var()),
        "near": found.r2[0], "far": beyond.mean() if len(beyond) else np.nan,
    }  # fmt: skip


def relationships(scenario: Scenario, part: int) -> Row:
    """The off-diagonal elements, on VanRaden's scale."""
    with _trial(scenario) as trial:
        kernel = genomic_kernel(trial.panel, trial)()
        chosen = some_individuals(kernel.n)
        values = kernel.pedigree_scale * kernel.between(chosen, chosen)[np.tri(len(chosen), k=-1, dtype=bool)]
    counts, edges = np.histogram(values, HISTOGRAM_BINS, tuple(np.quantile(values, [0.0005, 0.9995])))
    return {
        "edges": edges.tolist(),
        "percent": (100 * counts / len(values)).tolist(),
        "sd": values.std(),
        "distant": np.mean(np.abs(values) < COUSINS),
        "close": np.mean(values > 0.5),
        "opposed": np.mean(values < -0.5),
    }


def structure(scenario: Scenario, part: int) -> Row:
    with _trial(scenario) as trial:
        found, panel = components(trial.panel, 2)(), trial.panel()
        admixed = trial.labels["admixed"]() > 0 if scenario.validation == "admixed" else np.zeros(panel.n, bool)
    return {
        "pc1": found.scores[:, 0].tolist(),
        "pc2": found.scores[:, 1].tolist(),
        "shares": found.shares.tolist(),
        "admixed": admixed.tolist(),
        "admixed_share": admixed.mean(),
        "leading": found.shares[0],
        # Marchenko and Pastur's edge: the most that independent markers give unrelated individuals.
        "by_chance": (1 + np.sqrt(panel.n / panel.m)) ** 2 / panel.n,
    }


def variant_counts(scenario: Scenario, chromosome: int) -> Row:
    """Each chromosome's counts, scaled to the genome: chromosomes are independent, so they give a standard error."""
    with _trial(scenario) as trial:
        sets = {"common": trial.panel(), "pool": trial.pair_pool()}
    return {name: scenario.chromosomes * int(np.sum(each.map.chromosome == chromosome)) for name, each in sets.items()}


def selected_count(scenario: Scenario, replicate: int) -> Row:
    """The `n_markers` of `gpexplore run`, without the fit."""
    with _trial(scenario, replicate) as trial:
        return {"n_markers": np.mean([selected_markers(tested.fold)().m for tested in folds_of(trial)])}


@contextmanager
def _trial(scenario: Scenario, replicate: int = 0) -> Iterator[Trial]:
    with working_on_scenario(scenario):
        yield simulate(scenario, replicate).trial
