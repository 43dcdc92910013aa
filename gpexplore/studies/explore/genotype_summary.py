"""What a scenario's genotypes look like: LD decay, the spread of relationships, and principal components."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial

import numpy as np

from gpexplore.genetics.kernel import Kernel
from gpexplore.genetics.ld_decay import Decay, fit_hill_weir, hill_weir, observed_decay
from gpexplore.genetics.structure import Components, principal_components
from gpexplore.models.fitting import folds_of
from gpexplore.models.terms import genomic_kernel, selected_markers
from gpexplore.pipeline.simulated_trial import simulate
from gpexplore.pipeline.tasks import Task
from gpexplore.pipeline.workload import working_on_scenario
from gpexplore.runtime.arrays import Array, Floats, Ints
from gpexplore.runtime.steps import Step
from gpexplore.scenario import Scenario
from gpexplore.simulation.populations import POPULATIONS

# A million pairs draw a histogram as well as fifty million do.
MAX_INDIVIDUALS = 1500
FINE_BINS = 720


@dataclass(frozen=True, eq=False)
class LdSummary:
    decay: Decay
    in_cm: bool
    expected: tuple[Floats, Floats] | None  # Morgans and r²
    is_fitted: bool  # whether that curve is fitted to these data, for want of a theory


@dataclass(frozen=True, eq=False)
class Spread:
    """The off-diagonal relationships of the normalised matrix, in fine bins that a plot joins as it needs."""

    edges: Floats
    shares: Floats
    sd: float


@dataclass(frozen=True, eq=False)
class PcaPoints:
    components: Components
    group: Ints | None
    group_names: tuple[str, ...]
    ids: Array | None  # of real individuals


def portrait_tasks(scenario: Scenario) -> dict[Hashable, Task]:
    return {
        name: partial(task, scenario) for name, task in (("spread", spread), ("layout", layout), ("linkage", linkage))
    }


def linkage(scenario: Scenario) -> LdSummary:
    with working_on_scenario(scenario):
        panel = simulate(scenario, 0).trial.panel
        observed, formula = Step(observed_decay, panel), POPULATIONS[scenario.population].expected_ld
        decay = observed()
        morgans = np.linspace(0, 1, 60) ** 2 * decay.morgans.max(initial=0)
        expected = None
        if len(decay.r2):
            r2 = (
                formula(scenario.settings, morgans)
                if formula
                else hill_weir((Step(fit_hill_weir, observed)() or 0) * morgans, decay.n)
            )
            expected = morgans, r2
        return LdSummary(decay, panel().map.has_genetic_map, expected, formula is None)


def spread(scenario: Scenario) -> Spread | None:
    """None where no marker is selected."""
    with working_on_scenario(scenario):
        return Step(relationship_spread, matrix_in_use(scenario))()


def layout(scenario: Scenario) -> PcaPoints | None:
    with working_on_scenario(scenario):
        kernel, sample = matrix_in_use(scenario), simulate(scenario, 0).sample()
        if kernel().is_empty:
            return None
        return PcaPoints(Step(principal_components, kernel, 2)(), sample.group, sample.group_names, sample.ids)


def matrix_in_use(scenario: Scenario) -> Step[Kernel]:
    """The additive matrix of the first replicate's first fold."""
    trial = simulate(scenario, 0).trial
    return genomic_kernel(selected_markers(folds_of(trial)[0].fold), trial)


def some_individuals(n: int, most: int = MAX_INDIVIDUALS) -> Ints:
    """A sample without a period of its own, as groups may be dealt out in turn."""
    return np.sort(np.argsort(np.arange(n) * (np.sqrt(5) - 1) / 2 % 1)[:most])


def relationship_spread(kernel: Kernel) -> Spread | None:
    if kernel.is_empty:
        return None
    chosen = some_individuals(kernel.n)
    values = kernel.between(chosen, chosen)[np.tri(len(chosen), k=-1, dtype=bool)]
    counts, edges = np.histogram(values, FINE_BINS, (values.min() - 1e-6, values.max() + 1e-6))
    return Spread(edges, counts / len(values), float(values.std()))
