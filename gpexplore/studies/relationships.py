"""Every relationship matrix on the same genotypes, traits and folds."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from gpexplore.genetics.grm import GRMS
from gpexplore.genetics.kernel import Kernel
from gpexplore.genetics.ld import r2_matrix
from gpexplore.genetics.structure import Components, relatives_together
from gpexplore.models.fitting import everyone, fit_of
from gpexplore.pipeline.markers import clusters, components
from gpexplore.pipeline.simulated_trial import simulate
from gpexplore.pipeline.tasks import Plan, in_rounds, variant
from gpexplore.pipeline.workload import working_on_scenario
from gpexplore.runtime.arrays import Array, Floats, Ints
from gpexplore.runtime.steps import Step
from gpexplore.scenario import Scenario
from gpexplore.studies.explore import genotype_summary
from gpexplore.studies.run import score_replicate

WINDOW_MARKERS = 240
HEAT_INDIVIDUALS = 240


@dataclass(frozen=True)
class Variances:
    var_g: float
    var_e: float
    h2: float


@dataclass(frozen=True, eq=False)
class Structure:
    """The components of the VanRaden matrix, the k-means clusters on them, and the first trait."""

    components: Components
    cluster: Ints
    phenotype: Floats  # NaN where there is none
    ids: Array | None  # of real individuals


@dataclass(frozen=True, eq=False)
class LocalLd:
    r2: Floats
    first: str
    last: str


class MatrixStudy:
    """Fits on everyone are keyed ("whole", scenario, replicate), and cross-validations (scenario, replicate).

    As in Mathew et al., low LD is the same genome with its markers pruned.
    """

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        matrices = {entry.name: variant(scenario, grm=entry.name) for entry in GRMS.in_order()}
        self.high_ld = {name: each for name, each in matrices.items() if each}
        self.low_ld = {name: each.replace(markers="pruned") for name, each in self.high_ld.items()}

    def plan(self, window: float = 0.5) -> Plan:
        scenario, plan = self.scenario, Plan()
        plan.first["structure"] = partial(structure, scenario)
        plan.first["heat"] = partial(clustered_matrix, scenario)
        plan.rest["linkage"] = partial(genotype_summary.linkage, scenario)
        plan.rest["local"] = partial(local_ld, scenario, window)
        for name, each in self.high_ld.items():
            plan.rest["spread", name] = partial(genotype_summary.spread, each)
        variants = [*self.high_ld.values(), *self.low_ld.values()]
        for replicate, each in in_rounds(variants, scenario.replicates, scenario.n):
            tasks = plan.rest if replicate else plan.first
            tasks["whole", each, replicate] = partial(fit_on_everyone, each, replicate)
            if each.markers != "pruned":
                plan.rest[each, replicate] = partial(score_replicate, each, replicate)
        return plan


def fit_on_everyone(scenario: Scenario, replicate: int) -> Variances:
    with working_on_scenario(scenario):
        fit = fit_of(everyone(simulate(scenario, replicate).trial))
        return Variances(fit.var_g, fit.var_e, fit.h2)


def structure(scenario: Scenario) -> Structure:
    with working_on_scenario(scenario):
        simulation = simulate(scenario, 0)
        trial, ids = simulation.trial, simulation.sample().ids
        phenotype = np.full(scenario.n, np.nan)
        phenotype[trial.records().individual] = trial.phenotypes()
        return Structure(components(trial.panel, 2)(), clusters(trial.panel, scenario.settings)(), phenotype, ids)


def clustered_matrix(scenario: Scenario) -> Floats | None:
    with working_on_scenario(scenario):
        return Step(_clustered, genotype_summary.matrix_in_use(scenario))()


def local_ld(scenario: Scenario, window: float) -> LocalLd:
    """The markers `window` of the way along the genome."""
    with working_on_scenario(scenario):
        markers = simulate(scenario, 0).trial.panel()
        start = round(window * max(0, markers.m - WINDOW_MARKERS))
        shown = markers.take(slice(start, start + WINDOW_MARKERS))
        return LocalLd(r2_matrix(shown), shown.map.name_of(0), shown.map.name_of(shown.m - 1))


def _clustered(kernel: Kernel) -> Floats | None:
    """A sample of individuals, with relatives side by side."""
    if kernel.is_empty:
        return None
    chosen = genotype_summary.some_individuals(kernel.n, HEAT_INDIVIDUALS)
    matrix = kernel.between(chosen, chosen)
    order = relatives_together(matrix)
    return matrix[np.ix_(order, order)]
