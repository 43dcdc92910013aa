"""A phenotype table as records to fit: the trait, its fixed effects, weights and groups."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from gpexplore.io.dataset import Dataset
from gpexplore.io.phenotypes.records import Phenotypes
from gpexplore.io.wording import counted, examples
from gpexplore.models.records import INDIVIDUAL, Records
from gpexplore.models.trial import DesignTerm
from gpexplore.pipeline.cohort import Cohort, labels_of
from gpexplore.pipeline.columns import Columns
from gpexplore.pipeline.fixed_effects import Factor, FixedEffect, design_of
from gpexplore.pipeline.hybrids import check_not_hybrids
from gpexplore.pipeline.nesting import NESTED, with_nested
from gpexplore.pipeline.trait_values import far_value_notes, trait_candidates, trait_values
from gpexplore.runtime.arrays import Array, Bools, Floats, Ints
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import option

MIN_INDIVIDUALS = 8
MAX_ENVIRONMENTS = 50
GXE = "gxe"
# In standard deviations of the trait: two values this close differ only in how they were rounded.
ROUNDING = 5e-3


@dataclass(frozen=True, eq=False)
class Observations:
    trait: str
    rows: Ints  # of the phenotype table
    values: Floats  # of the first trait; with several, NaN where a record has only the others
    all_values: Floats  # records × traits
    phenotypes: Floats  # individuals × traits: the weighted means, NaN without a record
    records: Records
    fixed_effects: tuple[FixedEffect, ...]  # one for each column of records.fixed
    design: tuple[DesignTerm, ...]
    # The environments, or a fixed factor that looks like them.
    environment_column: str | None
    environment: Factor | None
    group: Ints | None  # indexes group_names; −1 always trains
    group_names: tuple[str, ...]
    notes: tuple[str, ...]


def choose_trait(table: Phenotypes, columns: Columns) -> str:
    others = columns.design
    if columns.trait is not None:
        if columns.trait in others:
            raise UserError(f"{columns.trait} is the trait, so it cannot also be a covariate or the like.", "trait")
        return columns.trait
    candidates = [name for name in trait_candidates(table) if name not in others]
    if not candidates:
        raise UserError(f"No column of the phenotypes holds numbers; they are {examples(table.columns, 20)}.", "trait")
    if len(candidates) > 1:
        raise UserError(
            f"The phenotypes have several traits; choose one with {option('trait')}: {examples(candidates, 60)}.",
            "trait",
        )
    return candidates[0]


def observe(dataset: Dataset, cohort: Cohort, columns: Columns) -> Observations:
    table = dataset.phenotypes
    if table is None:
        raise UserError("These data have no phenotypes. Give a phenotype file.", "phenotypes")
    table = with_nested(table, columns.design)
    notes: list[str] = []

    def numbers(column: str, otherwise: str = "") -> Floats:
        values, said = table.numbers(column, otherwise)
        notes.extend(said)
        return values

    def factor(column: str) -> Factor:
        found = Factor.of(labels_of(table, column))
        notes.extend(_case_notes(column, found.names))
        return found

    def require(known: Bools, lacking: str) -> None:
        if dropped := int(np.count_nonzero(used & ~known)):
            notes.append(f"Left out {counted(dropped, 'record')} without {lacking}.")
            used[~known] = False

    if not columns.parents:
        check_not_hybrids(table, set(cohort.ids), (*columns.traits, *columns.design))
    traits = [choose_trait(table, columns.for_trait(name)) for name in columns.traits] or [choose_trait(table, columns)]
    for trait in traits:
        table.check_one_trait(trait, [part for name in columns.design for part in (name, *name.split(NESTED))])
    read = [trait_values(table, trait) for trait in traits]
    individual, values = cohort.of_row, np.column_stack([found for found, _ in read])
    notes += (note for _, said in read for note in said)
    used = individual >= 0
    require(np.isfinite(values).sum(axis=1) > 0, f"a value for {' or '.join(traits)}")
    covariates: dict[str, Floats | Factor] = {}
    for name in columns.fixed:
        # A column that is numbers but for a remark is refused, not turned into a factor.
        is_slope = name not in (*columns.factors, columns.environment) and table.is_numeric(name)
        advice = f" If its values are labels, give {name} to {option('factors')}."
        covariates[name] = numbers(name, advice) if is_slope else factor(name)
    random = {name: factor(name) for name in columns.random}
    described = [*covariates.items(), *random.items()]
    for name, column in described:
        require(column.codes >= 0 if isinstance(column, Factor) else np.isfinite(column), f"a value for {name}")
    weights = numbers(columns.weights) if columns.weights else np.ones(len(values))
    if (negative := np.flatnonzero(used & (weights < 0))).size:
        row = negative[0]
        raise UserError(
            f"{columns.weights} is {weights[row]:g} for {table.ids[row]}, but a weight cannot be negative.",
            "weights",
        )
    require(weights > 0, f"a positive weight in {columns.weights}")

    design_keys = [each.codes if isinstance(each, Factor) else each for _, each in described]
    rows = _without_copies(np.flatnonzero(used), [individual, *design_keys], values, notes)
    rows = _without_copies(rows, [individual], values, notes)
    for trait, of_trait in zip(traits, values.T, strict=True):
        known = rows[np.isfinite(of_trait[rows])]
        _check_enough(trait, of_trait[known], individual[known], cohort.n_genotyped)
        if not cohort.crosses:
            _check_not_a_marker(dataset, trait, of_trait[known], individual[known])
        notes += far_value_notes(table, trait, of_trait[known], [cohort.ids[each] for each in individual[known]])
    covariates = {
        name: each.take(rows) if isinstance(each, Factor) else each[rows] for name, each in covariates.items()
    }
    fixed, fixed_effects = design_of(covariates, len(rows), notes)
    environment_column = columns.environment or _environment_among(covariates, individual[rows])
    environment = covariates[environment_column] if environment_column else None
    assert not isinstance(environment, np.ndarray)
    random = {name: each.take(rows) for name, each in random.items()}
    design, levels = _design_terms(cohort, individual[rows], random, columns.environment, environment, notes)

    groups = Factor.of(table.labels(columns.groups)).take(rows) if columns.groups else None
    if columns.groups and groups:
        notes += _case_notes(columns.groups, groups.names)
        if ungrouped := int(np.count_nonzero(groups.codes < 0)):
            notes.append(f"{counted(ungrouped, 'record')} without a {columns.groups} are never tested.")
    return Observations(
        traits[0],
        rows,
        values[rows, 0],
        values[rows],
        _mean_phenotypes(values, weights, individual, rows, len(cohort.ids)),
        Records(individual[rows], fixed, weights[rows], levels),
        fixed_effects,
        design,
        environment_column,
        environment,
        groups.codes if groups else None,
        groups.names if groups else (),
        tuple(notes),
    )


def _design_terms(
    cohort: Cohort,
    individual: Ints,
    random: dict[str, Factor],
    gxe_column: str | None,
    environment: Factor | None,
    notes: list[str],
) -> tuple[tuple[DesignTerm, ...], dict[str, Ints]]:
    terms, levels = [], {}
    if repeated := len(individual) - len(np.unique(individual)):
        terms.append(DesignTerm(INDIVIDUAL, INDIVIDUAL, len(cohort.ids)))
        notes.append(
            f"{counted(repeated, 'record')} repeat an individual, so what its records share beyond the model's "
            "genetics has a variance of its own."
        )
    for name, factor in random.items():
        terms.append(DesignTerm(f"random_{name}", f"random_{name}", len(factor.names)))
        levels[f"random_{name}"] = factor.codes
        notes.append(f"Fitted {name} as a random effect with {counted(len(factor.names), 'level')}.")
    if gxe_column and environment:
        if len(environment.names) < 2:
            raise UserError(
                f"{gxe_column} is {environment.names[0]} in every record, so genotype × environment (var_gxe) cannot "
                f"be told from the additive term. Leave out {option('environment')}.",
                "environment",
            )
        terms.append(DesignTerm(GXE, "environment", len(environment.names), is_genomic=True))
        levels["environment"] = environment.codes
    return tuple(terms), levels


def level_codes(labels: tuple[str | None, ...]) -> tuple[Ints, tuple[str, ...]]:
    factor = Factor.of(labels)
    return factor.codes, factor.names


def _case_notes(column: str, levels: tuple[str, ...]) -> list[str]:
    spellings = Counter(map(str.casefold, levels))
    alike = sorted((level for level in levels if spellings[level.casefold()] > 1), key=str.casefold)
    return [f"Levels of {column} that differ only in case are kept apart ({examples(alike, 6)})."] * bool(alike)


def _check_not_a_marker(dataset: Dataset, trait: str, values: Floats, individual: Ints) -> None:
    """In one file of traits and calls, a score of 0, 1 or 2 passes for a marker, and would predict itself."""
    genotypes, typed = dataset.genotypes, individual < len(dataset.ids)
    if not genotypes.m or genotypes.map.names is None or not (named := np.asarray(genotypes.map.names) == trait).any():
        return
    calls = genotypes.take(named).filled()[0][individual[typed]]
    if np.ptp(calls) and np.ptp(values[typed]) and abs(np.corrcoef(calls, values[typed])[0, 1]) > 0.99:
        raise UserError(
            f"{trait} is also a marker in the genotypes, so it would predict itself. Remove it there.", "trait"
        )


def _check_enough(trait: str, values: Floats, individual: Ints, n_genotyped: int) -> None:
    count = len(np.unique(individual[individual < n_genotyped]))
    if count < MIN_INDIVIDUALS:
        raise UserError(
            f"{trait} has a value for {counted(count, 'genotyped individual')}; {MIN_INDIVIDUALS} are needed.",
            "trait",
        )
    if not np.ptp(values):
        raise UserError(
            f"{trait} has the same value, {values[0]:g}, in every record, so there is nothing to predict.",
            "trait",
        )


def _without_copies(rows: Ints, keys: list[Array], values: Floats, notes: list[str]) -> Ints:
    """Where all rows with the same keys agree in their values, they were entered twice: no plots agree so well."""
    cells = np.column_stack([key[rows] for key in keys])
    _, first, which = np.unique(cells, axis=0, return_index=True, return_inverse=True)
    own, copies = values[rows], len(rows) - len(first)
    if not copies:
        return rows
    spread = np.ma.masked_invalid(own).std(axis=0).filled(0)
    agree = (np.abs(own - own[first][which]) <= ROUNDING * spread) | (np.isnan(own) & np.isnan(own[first][which]))
    if not agree.all():
        return rows
    notes.append(f"Left out {counted(copies, 'row')} that only repeat the value of an individual's earlier record.")
    return rows[np.sort(first)]


def _mean_phenotypes(values: Floats, weights: Floats, individual: Ints, rows: Ints, size: int) -> Floats:
    """Over the records that are fitted; for an individual without any, over those that were left out."""
    means = np.full((size, values.shape[1]), np.nan)
    for chosen, weight in ((np.flatnonzero(individual >= 0), np.ones(len(weights))), (rows, weights)):
        for mean, trait in zip(means.T, values.T, strict=True):
            known = chosen[np.isfinite(trait[chosen])]
            total = np.bincount(individual[known], weight[known], size)
            share = weight[known] / total[individual[known]]
            mean[total > 0] = np.bincount(individual[known], share * trait[known], size)[total > 0]
    return means


def _environment_among(covariates: dict[str, Floats | Factor], individual: Ints) -> str | None:
    """A factor in several levels of which most individuals have records, as sites and years are."""
    for name, column in covariates.items():
        if isinstance(column, Factor) and len(column.names) <= MAX_ENVIRONMENTS:
            cells = np.unique(individual * len(column.names) + column.codes)
            if np.mean(np.unique(cells // len(column.names), return_counts=True)[1] > 1) >= 0.5:
                return name
    return None
