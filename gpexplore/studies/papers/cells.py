"""The units of work behind a figure, and the order that lets them share the most."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain
from typing import Any

from gpexplore.models.selection import RULES
from gpexplore.pipeline.tasks import Task
from gpexplore.scenario import Scenario
from gpexplore.simulation.populations import POPULATIONS
from gpexplore.studies.run import score_replicate

# Measures by name: numbers, or lists of them, so that a row can be saved as JSON.
Row = Mapping[str, Any]
_TRAIT_SETTINGS = ("architecture", "n_qtl", "n_pairs", "causal_maf", "H2")


@dataclass(frozen=True)
class Cell:
    """`function(subject, part)` gives a row for each part: a replicate, a partition or a group left out."""

    function: Callable[[Any, int], Row]
    subject: Any
    parts: int = 1
    # Whether it describes fixed genotypes or a definition, and so has no sampling error.
    exact: bool = False

    @property
    def scenario(self) -> Scenario | None:
        return self.subject if isinstance(self.subject, Scenario) else None


Part = tuple[Cell, int]
Rows = Mapping[Part, Row]


def scored(scenario: Scenario) -> Cell:
    """The rows that `gpexplore run` gives."""
    return Cell(scores, scenario, scenario.replicates)


def described(function: Callable[[Any, int], Row], subject: Any) -> Cell:
    return Cell(function, subject, exact=True)


def scores(scenario: Scenario, replicate: int) -> Row:
    row = asdict(score_replicate(scenario, replicate))
    return row | {"r2_if_selected": float("nan") if row["empty_folds"] else row["r2"]}


def batches(cells: Iterable[Cell]) -> list[dict[Part, Task]]:
    """A batch shares a large matrix or its traits' scans. Within it, each replicate is finished before the next."""
    grouped: dict[Hashable, dict[Hashable, list[Cell]]] = {}
    for cell in dict.fromkeys(cells):
        grouped.setdefault(_shared_by(cell), {}).setdefault(_trait_of(cell), []).append(cell)
    groups = [list(chain.from_iterable(by_trait.values())) for by_trait in grouped.values()]
    return [
        {
            (cell, part): partial(cell.function, cell.subject, part)
            for part in range(max(cell.parts for cell in group))
            for cell in group
            if part < cell.parts
        }
        for group in groups
    ]


def _shared_by(cell: Cell) -> Hashable:
    if (scenario := cell.scenario) is None:
        return getattr(cell.subject, "material", None)
    if RULES[scenario.markers].selects:
        return scenario.population, scenario.n, cell.parts
    one_matrix = scenario.markers == "all" and not POPULATIONS[scenario.population].redrawn
    return scenario.population, scenario.n, scenario.markers, one_matrix and scenario.model


def _trait_of(cell: Cell) -> Hashable:
    return cell.scenario and tuple(cell.scenario.settings[name] for name in _TRAIT_SETTINGS)
