"""Schemes side by side, from the same founders. Histories are keyed (scenario, cycle reached, replicate)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from gpexplore.pipeline.tasks import Plan, Results, variant
from gpexplore.runtime.arrays import Floats
from gpexplore.scenario import Scenario
from gpexplore.scenario.declare import BREEDING
from gpexplore.scenario.programme import has_trial
from gpexplore.studies.breeding.history import History, history_of
from gpexplore.studies.estimates import Estimate, estimate

FRONTIER_RATES = (0.005, 0.02, 0.05)
FRONTIER_REPLICATES = 4
# The first replicate is drawn as it goes, in this many stages.
STAGES = 4


def without_idle(scenario: Scenario) -> Scenario:
    """So that a scheme is not run again for a change that only concerns another."""
    applies, declared = Scenario.applicable(scenario.settings), Scenario.declared()
    # n follows `candidates`, even where a budget decides how many later cycles have.
    idle = (
        {name for name in scenario.given if declared[name].metadata["section"] == BREEDING} - applies - {"candidates"}
    )
    return Scenario(**{name: value for name, value in scenario.given.items() if name not in idle}) if idle else scenario


def years_of(scenario: Scenario) -> Floats:
    """When each cycle's candidates are born."""
    waits = [bool(cycle) and has_trial(scenario.settings, cycle) for cycle in range(scenario.cycles)]
    return np.round(np.append(0, np.cumsum(scenario.cycle_years + scenario.trial_years * np.array(waits))), 9)


@dataclass(frozen=True, eq=False)
class Course:
    """A scheme as far as it is shown: `times` are its cycles' years, or their numbers."""

    scenario: Scenario
    times: Floats
    replicates: int

    @property
    def last(self) -> int:
        return len(self.times) - 1

    def histories(self, results: Results) -> dict[int, History]:
        """The finished replicates or, until there is one, the first as far as it has got."""
        found = {k: results[key] for k in range(self.replicates) if (key := (self.scenario, self.last, k)) in results}
        begun = [results[key] for cycle in self.stages if (key := (self.scenario, cycle, 0)) in results]
        return found or ({0: begun[-1]} if begun else {})

    def finished(self, results: Results) -> int:
        return sum((self.scenario, self.last, replicate) in results for replicate in range(self.replicates))

    @property
    def stages(self) -> tuple[int, ...]:
        return tuple(sorted({-(-self.last * (stage + 1) // STAGES) for stage in range(STAGES)}))

    def line(self, results: Results, measure: str) -> dict[float, Estimate]:
        by_cycle = np.array([history[measure] for history in self.histories(results).values()]).T
        return {float(time): estimate(values) for time, values in zip(self.times, by_cycle, strict=False)}

    def at(self, results: Results, measure: str, time: float) -> dict[int, float]:
        """By replicate, for those that have got so far; between cycles, in proportion."""
        return {
            replicate: float(np.interp(time, self.times[: history.cycles + 1], history[measure]))
            for replicate, history in self.histories(results).items()
            if self.times[history.cycles] >= time
        }


class StrategyComparison:
    """In years, the quickest scheme runs all its cycles, and the others until they have caught up with it in time."""

    def __init__(self, scenarios: Sequence[Scenario], focus: int, pins: Sequence[Scenario], in_years: bool) -> None:
        self.in_years = in_years
        self.end = float(min(self._times(scenario)[-1] for scenario in scenarios))
        self.courses = [self._course(scenario, scenario.replicates) for scenario in scenarios]
        self.focus = self.courses[focus]
        self.pinned = [self._course(pin, pin.replicates) for pin in pins]
        # At one budget, optimal contributions may have to buy genotypes, and so afford too few candidates.
        optimal = {rate: variant(scenarios[focus], mating="optimal", delta_f=rate) for rate in FRONTIER_RATES}
        replicates = min(FRONTIER_REPLICATES, scenarios[focus].replicates)
        self.frontier = {rate: self._course(each, replicates) for rate, each in optimal.items() if each}

    def plan(self) -> Plan:
        plan = Plan()
        for stage in range(STAGES):
            for course in self.courses:
                if stages := course.stages[: stage + 1]:
                    tasks = plan.rest if stage else plan.first
                    if (key := (course.scenario, stages[-1], 0)) not in plan.first:
                        tasks[key] = partial(history_of, course.scenario, 0, stages)
        plan.pressing = set(plan.rest)
        for group in (self.pinned, self.courses, self.frontier.values()):
            for replicate in range(max((course.replicates for course in group), default=0)):
                for course in group:
                    if (
                        replicate < course.replicates
                        and (key := (course.scenario, course.last, replicate)) not in plan.first
                    ):
                        plan.rest.setdefault(key, partial(history_of, course.scenario, replicate, (course.last,)))
        return plan

    def _times(self, scenario: Scenario) -> Floats:
        return years_of(scenario) if self.in_years else np.arange(scenario.cycles + 1.0)

    def _course(self, scenario: Scenario, replicates: int) -> Course:
        times = self._times(scenario)
        return Course(without_idle(scenario), times[: np.searchsorted(times, self.end) + 1], replicates)
