"""Accuracy against sample size, with its theory, or against the number of QTL. Each point is an ordinary `run`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from gpexplore.models import theory
from gpexplore.models.fitting import folds_of
from gpexplore.models.methods.reml import reduction_of
from gpexplore.models.selection import RULES
from gpexplore.models.terms import ADDITIVE, MODELS
from gpexplore.models.validation import SCHEMES
from gpexplore.pipeline.simulated_trial import at_size, simulate
from gpexplore.pipeline.tasks import Plan, Results, by_replicate, in_rounds, optional, variant
from gpexplore.pipeline.workload import working_on_scenario
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import setting
from gpexplore.runtime.steps import Step
from gpexplore.scenario import Scenario, trial_design
from gpexplore.simulation.architectures import ARCHITECTURES
from gpexplore.simulation.populations import POPULATIONS
from gpexplore.studies.run import score_replicate

SIZES = (100, 205, 350, 600, 1000, 2500, 5000, 10_000)
USUAL_REACH = 1000
QTL_COUNTS = (3, 20, 100, 500, 3000)
# A usual size this close to the chosen one would crowd it.
NEAR = 1.25


@dataclass(frozen=True)
class Expected:
    """Squared accuracy by each formula."""

    spectral: float
    corrected: float
    daetwyler: float


def _by_size(scenario: Scenario) -> dict[int, Scenario | None]:
    points: dict[int, Scenario | None] = {}
    # A design's fits are slower, and a job's limits are checked only at its own size, so its curve ends there.
    sizes, reach = ((50, *SIZES), 0) if trial_design.has_design(scenario.settings) else (SIZES, USUAL_REACH)
    for n in sizes:
        if n <= max(scenario.n, reach):
            with suppress(UserError):
                points[n] = at_size(scenario, n)
    return points


def _by_qtl(scenario: Scenario) -> dict[int, Scenario | None]:
    """Where a genome has too few independent loci for a count, they may be in LD."""
    applies = Scenario.applicable(scenario.settings)
    if "n_qtl" not in applies:
        raise UserError(
            f"This trait has no number of QTL to vary. Set {setting('architecture', 'additive')} and "
            f"{setting('qtl_fraction', 0)}, or draw against sample size.",
            "architecture",
        )
    room = (POPULATIONS[scenario.population].pool(scenario.settings) or 250) / 2
    relaxed = {"causal_r2": 1, "scan_r2": scenario.scan_r2} if "causal_r2" in applies else {}
    return {count: variant(scenario, n_qtl=count, **relaxed if count > room else {}) for count in QTL_COUNTS}


AXES = {"n": _by_size, "n_qtl": _by_qtl}


class Curve:
    """One scenario at a range of values of the setting `along`. Its results are keyed (that scenario, replicate)."""

    def __init__(self, scenario: Scenario, along: str = "n") -> None:
        self.scenario, self.along, self.chosen = scenario, along, scenario.settings[along]
        others = AXES[along](scenario).items()
        points = {at: point for at, point in others if point and not 1 / NEAR < at / self.chosen < NEAR}
        self.points: dict[int, Scenario] = dict(sorted((points | {self.chosen: scenario}).items()))

    def values(self, results: Results, measure: str) -> dict[int, dict[int, float]]:
        """By size, the finished replicates' values."""
        found = {n: by_replicate(results, (point,), measure) for n, point in self.points.items()}
        return {n: values for n, values in found.items() if values}

    def theory(self, results: Results) -> dict[int, Expected]:
        found = {n: results.get(("theory", point)) for n, point in self.points.items()}
        return {n: expected for n, expected in found.items() if isinstance(expected, Expected)}

    @property
    def has_theory(self) -> bool:
        """The formulas hold for G-BLUP, one additive record each, fixed and true markers, no PCs and random tests."""
        scenario = self.scenario
        scheme = SCHEMES[scenario.validation]
        return (
            ARCHITECTURES[scenario.architecture].additive_share(scenario.settings) == 1
            and any(term.kernel is ADDITIVE.kernel for term in MODELS[scenario.model].terms)
            and not MODELS[scenario.model].needs_pedigree
            and MODELS[scenario.model].uses_matrix
            and not RULES[scenario.markers].selects
            and not scenario.pcs
            and not trial_design.has_design(scenario.settings)
            and not trial_design.miscalls(scenario.settings)
            and scheme.random
            and scheme.labels != "admixed"
        )


def plan_curves(curves: Sequence[Curve], theory_of: Curve | None = None) -> Plan:
    plan = Plan()
    points = sorted(((*point, curve) for curve in curves for point in curve.points.items()), key=lambda each: each[0])
    places = sorted({at for at, _, _ in points})
    # With several models or with chains, a first picture through every other point keeps up with a slider.
    slow = len(curves) > 2 or not all(MODELS[curve.scenario.model].uses_matrix for curve in curves)
    early = {*places[:: 1 + slow], *(curve.chosen for curve in curves)}
    replicates, largest = max(curve.scenario.replicates for curve in curves), max(point.n for _, point, _ in points)
    order = list(in_rounds(points, replicates, largest))
    order[: len(points)] = order[: len(points)][:: -1 if slow else 1]
    for replicate, (at, point, curve) in order:
        if replicate < point.replicates:
            task = partial(score_replicate, point, replicate)
            tasks = plan.first if not replicate and at in early else plan.rest
            tasks[point, replicate] = task if point is curve.scenario else optional(task)
    for at, point in theory_of.points.items() if theory_of else ():
        (plan.first if at in early else plan.rest)["theory", point] = optional(partial(expected_accuracy, point))
    return plan


def expected_accuracy(scenario: Scenario) -> Expected:
    """From the training matrices of the first replicate's folds, which its fit has already decomposed."""
    with working_on_scenario(scenario):
        folds = [tested.fold for tested in folds_of(simulate(scenario, 0).trial)[:5]]
        kernel = ADDITIVE.kernel(folds[0])
        spectral = np.mean([theory.spectral(reduction_of(kernel, fold)(), scenario.H2) for fold in folds])
        training = float(np.mean([len(fold.training().records) for fold in folds]))
        textbook = training, scenario.H2, Step(theory.effective_segments, kernel)()
        return Expected(float(spectral), theory.corrected_daetwyler(*textbook), theory.daetwyler(*textbook))
