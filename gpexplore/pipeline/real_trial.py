"""The steps from a user's data to a trial."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from gpexplore.genetics.carried import carried_scores
from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.hybrids import Crosses
from gpexplore.genetics.kernel import Kernel
from gpexplore.genetics.relatives import Relatives
from gpexplore.genetics.thinning import pruned
from gpexplore.io.dataset import Dataset
from gpexplore.models.records import INDIVIDUAL, Records
from gpexplore.models.terms import MODELS
from gpexplore.models.trial import Hybrids, Trial
from gpexplore.models.validation import SCHEMES
from gpexplore.pipeline.allowance import check_fits
from gpexplore.pipeline.cohort import Cohort, assemble_cohort
from gpexplore.pipeline.given_relationships import check_needs_no_markers, own_kernel
from gpexplore.pipeline.hybrids import cross_cohort
from gpexplore.pipeline.markers import by_record, component_scores, marker_panel, structure_labels, with_components
from gpexplore.pipeline.observations import Columns, Observations, observe
from gpexplore.pipeline.workload import Workload, fitting_workload
from gpexplore.runtime.arrays import Floats, Ints
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import option, setting
from gpexplore.runtime.steps import Step
from gpexplore.scenario import Analysis
from gpexplore.scenario.analysis import map_notes
from gpexplore.scenario.sources import Source

# Refuses a job that is too large for a caller.
SizeCheck = Callable[[Workload], None]
# Of a record's cells, or of a line of results, as Python's strings and lists.
BYTES_PER_ROW, SECONDS_PER_ROW = 1000, 2e-5
# Columns that are not fitted are tried as fixed effects, as far as this many levels and cells of their design.
MOST_SCREENED_LEVELS, MOST_SCREENED_CELLS = 300, 5_000_000
NUMBER = re.compile(r"(^-\d+|\d+)")


@dataclass(frozen=True, eq=False)
class RealTrial:
    trial: Trial
    analysis: Analysis
    columns: Columns  # with lists split at their commas
    cohort: Cohort
    observations: Observations
    footprint: Workload
    notes: tuple[str, ...]
    all_values: Step[Floats]  # records × traits


def real_trial(
    source: Source, columns: Columns, analysis: Analysis, check: SizeCheck | None = None, several_traits: bool = False
) -> RealTrial:
    """Reads and checks everything, and fits nothing. With groups, validation defaults to leaving each out."""
    if columns.groups and "validation" not in analysis.given:
        analysis = analysis.replace(validation="groups")
    dataset, settings, model = source.step(), analysis.settings, MODELS[analysis.model]
    table = dataset.phenotypes
    columns = columns.among((table.id_name, *table.columns) if table else ())
    if columns.other_traits and not several_traits:
        raise UserError(f"This takes one trait at a time, and {option('trait')} names {len(columns.traits)}.", "trait")
    if len(columns.parents) not in (0, 2):
        raise UserError(f"{option('parents')} takes two different columns, one for each parent.", "parents")
    if model.needs_pedigree and dataset.pedigree is None:
        raise UserError(
            f"{setting('model', model.name)} needs a pedigree: give one with {option('pedigree')}.", "model"
        )
    if dataset.relationships:
        check_needs_no_markers(analysis)
    notes = map_notes(settings, dataset.genotypes.map)
    # An interaction or a principal component cannot be carried to a relative without genotypes.
    with_relatives = model.needs_pedigree or (model.reaches_relatives and not analysis.pcs)
    if dataset.pedigree and not with_relatives:
        notes.append("Relatives without genotypes are left out, as this fit needs each individual's own genotypes.")
    cohort = lines = Step(assemble_cohort, source.step, with_relatives, columns.parents)
    if columns.parents and table:
        cohort = Step(cross_cohort, source.step, lines, columns.parents)
    observations = Step(observe, source.step, cohort, columns)
    of_lines = Step(_records_of_parents, observations, cohort) if columns.parents else Step(_records, observations)
    n, relatives = len(dataset.ids), lines().relatives
    core = len(relatives.members) if relatives else n
    ungenotyped = int(np.count_nonzero(of_lines().individual >= n))
    if ungenotyped and analysis.pcs:
        raise UserError(f"Relatives without genotypes have no principal components: set {setting('pcs', 0)}.", "pcs")
    if ungenotyped and model.uses_markers:
        notes.append(f"{ungenotyped:,} records of relatives without genotypes count through single-step H.")

    needed = _workload(dataset, analysis, core, observations())
    rows = max(len(cohort().ids), len(observations().values))
    needed = needed.with_more(
        shared=BYTES_PER_ROW * rows + Step(_screening_bytes, source.step)(), seconds=SECONDS_PER_ROW * rows
    )
    check_fits(needed)
    if check:
        check(needed)

    panel, own = Step(_genotypes, source.step), None
    if dataset.relationships:
        own = Step(_first, mended := Step(own_kernel, source.step))
        notes += mended()[1]
    else:
        panel = Step(marker_panel, panel, None, settings=settings)
    if (scores := component_scores(panel, settings, own)) and relatives:
        scores = Step(carried_scores, scores, Step(_relatives, lines))
    labels = structure_labels(of_lines, panel, settings, own)
    if relatives:
        labels["generation"] = labels["time"] = Step(_generations, of_lines, lines)
    trial = Trial(
        settings,
        n,
        panel,
        pair_pool=Step(_pair_pool, panel, settings=settings),
        records=with_components(of_lines, scores),
        phenotypes=Step(_values, observations),
        labels=labels,
        relatives=Step(_relatives, lines) if relatives else None,
        n_ungenotyped=core - n,
        n_bystanders=len(lines().ids) - core,
        single_step=ungenotyped > 0,
        relationships=own,
        components=scores,
    )
    if columns.parents:
        trial = _of_crosses(trial, observations, cohort, columns.parents)
    trial = replace(trial, design=observations().design, labels={**trial.labels, **_group_labels(observations)})
    _check_validation(analysis, columns, trial, n)
    return RealTrial(
        trial,
        analysis,
        columns,
        cohort(),
        observations(),
        needed,
        (*cohort().notes, *observations().notes, *notes),
        Step(_all_values, observations),
    )


def _workload(dataset: Dataset, analysis: Analysis, n: int, observations: Observations) -> Workload:
    records, design = observations.records, observations.design
    recorded, fixed = len(np.unique(records.individual)), records.fixed.shape[1]
    cells = len(np.unique(np.column_stack([records.individual, *records.levels.values()]), axis=0))
    # The order of the matrices that the cheapest route factorises.
    order = recorded + sum(term.n_levels for term in design if term.within != INDIVIDUAL)
    order = min(cells, order * (1 + any(term.is_genomic for term in design)))
    individuals, from_markers = max(n, recorded), n == len(dataset.ids) and not dataset.relationships
    return fitting_workload(
        analysis.settings,
        individuals,
        dataset.genotypes.m if from_markers else n,
        dataset.genotypes.store.nbytes,
        folds=len(observations.group_names) or None,
        relatives=n > len(dataset.ids),
        records=len(records.individual) if isinstance(records.fixed, np.ndarray) else cells + fixed,
        fixed=fixed,
        levels=(max(0, order - individuals),) * bool(design or recorded > n),
        traits=observations.all_values.shape[1],
        gaps=int(np.isnan(observations.all_values).sum()),
    )


def _screening_bytes(dataset: Dataset) -> float:
    table = dataset.phenotypes
    counts = [len(set(table.labels(name))) for name in table.columns] if table else []
    cells = [count * len(table.ids) for count in counts if table and count <= MOST_SCREENED_LEVELS]
    return 56.0 * min(max(cells, default=0), MOST_SCREENED_CELLS)


def _of_crosses(
    lines: Trial, observations: Step[Observations], cohort: Step[Cohort], columns: tuple[str, ...]
) -> Trial:
    crosses = Step(_crosses, cohort)
    scores = lines.components and Step(_mean_of_parents, lines.components, crosses)
    # A cross is in the cluster of its first parent, and of the generation of its younger one.
    labels = {
        name: Step(_of_first_parent if name in ("clusters", "admixed") else _of_younger_parent, label)
        for name, label in lines.labels.items()
    }
    return Trial(
        lines.settings,
        len(crosses()),
        lines.panel,
        lines.pair_pool,
        with_components(Step(_records, observations), scores),
        lines.phenotypes,
        labels,
        hybrids=Hybrids(crosses, columns, replace(lines, phenotypes=Step(np.tile, lines.phenotypes, 2))),
        relationships=lines.relationships,
        components=scores,
    )


def _group_labels(observations: Step[Observations]) -> dict[str, Step[Ints]]:
    if observations().group is None:
        return {}
    labels = {"groups": Step(_groups, observations), "time": Step(_groups_in_time, observations)}
    if any(map(_means_admixed, observations().group_names)):
        labels["admixed"] = Step(_labelled_admixed, observations)
    return labels


def _check_validation(analysis: Analysis, columns: Columns, trial: Trial, n: int) -> None:
    needed, scheme = SCHEMES[analysis.validation].labels, setting("validation", analysis.validation)
    if needed and needed not in trial.labels:
        groups, pedigree = option("groups"), f"{option('pedigree')}, with an additive model"
        remedy = {"groups": groups, "time": f"a column of years in {groups}, or {pedigree}"}.get(needed, pedigree)
        raise UserError(f"{scheme} needs {remedy}.", "validation")
    if columns.groups and needed not in ("groups", "admixed", "time"):
        raise UserError(f"{option('groups')} decides who is tested, so {scheme} cannot apply.", "validation")
    analysis.check_size(n)


def _first(pair: tuple[Kernel, object]) -> Kernel:
    return pair[0]


def _crosses(cohort: Cohort) -> Crosses:
    assert cohort.crosses is not None
    return cohort.crosses


def _records_of_parents(observations: Observations, cohort: Cohort) -> Records:
    """Each record twice: as one of its first parent, and then as one of its second."""
    records, size = observations.records, len(observations.rows)
    parents, both = _crosses(cohort).parents[:, records.individual], np.tile(np.arange(size), 2)
    return Records(parents.ravel(), records.fixed[both], records.weights[both])


def _mean_of_parents(scores: Floats, crosses: Crosses) -> Floats:
    return scores[crosses.parents].mean(axis=0)


def _of_first_parent(labels: Ints) -> Ints:
    return labels.reshape(2, -1)[0]


def _of_younger_parent(labels: Ints) -> Ints:
    return labels.reshape(2, -1).max(axis=0)


def _groups_in_time(observations: Observations) -> Ints:
    order = {name: place for place, name in enumerate(in_natural_order(observations.group_names))}
    return np.array([*map(order.get, observations.group_names), -1])[_groups(observations)]


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Numbers count by their value, so that cycle 9 comes before cycle 10."""
    return sorted(
        names, key=lambda name: [float(part) if k % 2 else part for k, part in enumerate(NUMBER.split(name.casefold()))]
    )


def _genotypes(dataset: Dataset) -> Genotypes:
    return dataset.genotypes


def _pair_pool(panel: Genotypes, *, scan_maf: float, scan_r2: float) -> Genotypes:
    return panel.take(pruned(panel, scan_maf, scan_r2))


def _records(observations: Observations) -> Records:
    return observations.records


def _values(observations: Observations) -> Floats:
    return observations.values


def _all_values(observations: Observations) -> Floats:
    return observations.all_values


def _groups(observations: Observations) -> Ints:
    assert observations.group is not None
    return observations.group


def _means_admixed(label: str) -> bool:
    return label.lower().startswith("admix")


def _labelled_admixed(observations: Observations) -> Ints:
    return np.array([*map(_means_admixed, observations.group_names), False], np.int64)[_groups(observations)]


def _relatives(cohort: Cohort) -> Relatives:
    assert cohort.relatives is not None
    return cohort.relatives


def _generations(records: Records, cohort: Cohort) -> Ints:
    """Relatives bred after the last genotyped generation with phenotypes are held out along with it."""
    relatives = _relatives(cohort)
    generation = by_record(records, relatives.pedigree.generations()[relatives.members])
    return np.minimum(generation, generation[records.individual < relatives.n_genotyped].max())
