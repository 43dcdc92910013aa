"""Columns of the phenotype table that explain much of the trait and are not fitted."""

import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import scipy

from gpexplore.io.phenotypes.records import Phenotypes
from gpexplore.io.tables.column_names import in_words
from gpexplore.io.wording import examples
from gpexplore.models.effects import Effect
from gpexplore.models.fitting import everyone, fit_of
from gpexplore.models.methods.reml import by_reml, reduction_of, sole_kernel, solution_of
from gpexplore.models.records import Records, Training, prepare_training
from gpexplore.models.reml.blup import predict_everyone, projector_at
from gpexplore.models.reml.one_kernel import Solution, fit_one_kernel
from gpexplore.models.reml.reduction import Reduction
from gpexplore.models.terms import effects_of
from gpexplore.models.trial import Fold
from gpexplore.pipeline.columns import Columns
from gpexplore.pipeline.observations import Observations, level_codes
from gpexplore.pipeline.real_trial import MOST_SCREENED_CELLS, MOST_SCREENED_LEVELS, RealTrial, real_trial
from gpexplore.runtime.arrays import Floats, Ints
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import Message, option
from gpexplore.runtime.steps import Step
from gpexplore.scenario.sources import Source

# Of the variance that is left once relationships are allowed for.
NOTABLE_SHARE = 0.1
SIGNIFICANCE = 1e-3
# Hundreds of families that each add a little are significant, but as fixed effects they would discard genetics.
MIN_F_RATIO = 5
MAX_TESTED = 4
# With fewer, whole numbers under a name such as yield_year_2 are measurements.
RECORDS_TO_A_CODE = 15
# A column of numbers is taken for another trait unless its name says that it describes the design.
DESIGN_WORDS = re.compile(
    r"\b(age|batch|block|cohort|env|environment|farm|field|gender|generation|herd|loc|location|month|parity|pen|"
    r"place|plate|rep|replicate|season|sex|site|station|treatment|trial|year)\b"
)


@dataclass(frozen=True)
class Unfitted:
    column: str
    share: float  # of the trait's variance, net of the effects that are fitted
    h2_without: float
    h2_with: float
    role: str = "covariates"  # the option that would fit it
    trait: str = "the trait"

    def __str__(self) -> str:
        return (
            f"{self.column} explains {self.share:.0%} of {self.trait}'s variance and is not fitted. As a "
            f"{self.role.removesuffix('s')} it moves h² from {self.h2_without:.2f} to {self.h2_with:.2f}."
        )


def strongest_unfitted(source: Source, real: RealTrial) -> Unfitted | None:
    """The column that adds most to the mixed model, so families that the markers already tell apart are passed over."""
    table, columns, whole = source.step().phenotypes, real.columns, everyone(by_reml(real.trial))
    assert table is not None
    solution = solution_of(whole)()
    reduction = (kernel := sole_kernel(whole)) and reduction_of(kernel, whole)
    fitted = whole.training, effects_of(whole), solution, reduction
    ranked = Step(_ranked, table, _unused(table, real), real.observations, real.trial.records, *fitted)
    for name, share in ranked():
        try:
            role = "factors" if _is_coded(table, name, real.observations.rows) else "covariates"
            wider = real_trial(
                source, Columns.of(**columns.given() | {role: (*getattr(columns, role), name)}), real.analysis
            )
            return Unfitted(name, share, fit_of(whole).h2, _h2_beside(whole, everyone(by_reml(wider.trial))), role)
        except UserError:  # it could not be a covariate, so there is nothing to advise
            continue
    return None


def _h2_beside(whole: Fold, wider: Fold) -> float:
    """More fixed effects need no new decomposition."""
    kernel = sole_kernel(whole)
    reduction = reduction_of(kernel, whole)() if kernel and kernel is sole_kernel(wider) else None
    if not (shared := reduction and reduction.with_fixed_effects_of(wider.training())):
        return fit_of(wider).h2
    effects, values = tuple(effect() for effect in effects_of(wider)), wider.trial.phenotypes()
    return predict_everyone(effects, fit_one_kernel(shared, values), shared.training, values).h2


def unscreened_notes(source: Source, real: RealTrial) -> list[str]:
    """Names the columns that `strongest_unfitted` passes over only because the trial is so large."""
    table, rows = source.step().phenotypes, real.observations.rows
    if table is None or len(rows) * MOST_SCREENED_LEVELS <= MOST_SCREENED_CELLS:
        return []
    skipped = []
    for name in _unused(table, real):
        with suppress(UserError):
            codes = _codes(table, name, rows)
            if codes is not None and len(np.unique(codes)) * len(rows) > MOST_SCREENED_CELLS:
                skipped.append(name)
    note = Message(
        f"With so many records, these columns have too many levels to be tried unasked: {examples(skipped, 10)}. "
        f"If they affect the trait, give them to {option('factors')} or {option('random')}."
    )
    return [note] * bool(skipped)


def _unused(table: Phenotypes, real: RealTrial) -> tuple[str, ...]:
    columns = real.columns
    used = {real.observations.trait, *columns.fixed, *columns.random, *columns.parents, columns.weights}
    return tuple(name for name in table.columns if name not in used)


def _ranked(
    table: Phenotypes,
    names: tuple[str, ...],
    observations: Observations,
    records: Records,
    base: Training,
    effects: tuple[Effect, ...],
    solution: Solution,
    reduction: Reduction | None,
) -> list[tuple[str, float]]:
    values, rows = observations.values, np.arange(len(observations.values))
    plain = _plain_variance(base, values)
    promising: list[tuple[float, str, Training]] = []
    for name in names if plain > 0 else ():
        try:
            if (added := _as_design(table, name, observations.rows)) is None:
                continue
            wider = prepare_training(records.with_fixed(added), rows)
        except UserError:
            continue
        if wider.dof < base.dof and (share := 1 - _plain_variance(wider, values) / plain) >= NOTABLE_SHARE / 2:
            promising = sorted([*promising, (share, name, wider)], key=lambda entry: -entry[0])[:MAX_TESTED]
    found = []
    for share, name, wider in promising:
        if shared := reduction and reduction.with_fixed_effects_of(wider):
            left = fit_one_kernel(shared, values, solution.ratios[0]).residual_variance
        else:
            y = wider.response(values)
            left = float(y @ projector_at(effects, solution.ratios, wider).apply(y[None])[0]) / wider.dof
        gain, extra = 1 - left / solution.residual_variance, base.dof - wider.dof
        f_ratio = 1 + gain * base.dof / extra / max(1 - gain, 1e-12)
        if gain >= NOTABLE_SHARE and f_ratio >= MIN_F_RATIO and is_significant(f_ratio, extra, wider.dof):
            found.append((gain, name, share))
    return [(name, share) for _, name, share in sorted(found, reverse=True)]


def is_significant(f_ratio: float, extra: int, dof: int) -> bool:
    """For an F above 1. Chernoff's bound on the tail settles a clear case, which then need not wait for SciPy."""
    log_bound = (extra * np.log(f_ratio) - (extra + dof) * np.log((dof + extra * f_ratio) / (dof + extra))) / 2
    return bool(log_bound < np.log(SIGNIFICANCE) or scipy.special.fdtrc(extra, dof, f_ratio) < SIGNIFICANCE)


def _plain_variance(training: Training, values: Floats) -> float:
    residual = training.less_fixed(training.response(values))
    return float(residual @ residual) / training.dof


def _is_coded(table: Phenotypes, name: str, rows: Ints) -> bool:
    """Whether its numbers name sites, years or the like, which have no order that a slope could follow."""
    words = in_words(name)
    if (
        name in table.covariates
        or not DESIGN_WORDS.search(words)
        or "age" in words.split()
        or not table.is_numeric(name)
    ):
        return False
    values = table.numbers(name)[0][rows]
    levels = np.unique(values[np.isfinite(values)])
    return not (levels % 1).any() and 2 < len(levels) <= min(MOST_SCREENED_LEVELS, len(rows) / RECORDS_TO_A_CODE)


def _codes(table: Phenotypes, name: str, rows: Ints) -> Ints | None:
    """Its level at each record; None for a column of measurements, or for a label that few records share."""
    if table.is_numeric(name) and not _is_coded(table, name, rows):
        return None
    labels = table.labels(name)
    codes = level_codes(tuple(labels[row] for row in rows))[0]
    return codes if len(np.unique(codes)) <= min(MOST_SCREENED_LEVELS, len(rows) / 4) else None


def _as_design(table: Phenotypes, name: str, rows: Ints) -> Floats | None:
    """The columns that it would add as a covariate; None for another trait, or for a label that few records share."""
    if (codes := _codes(table, name, rows)) is not None:
        levels = np.unique(codes)
        return (codes[:, None] == levels[1:]).astype(float) if len(levels) * len(rows) <= MOST_SCREENED_CELLS else None
    words = in_words(name)
    if (name not in table.covariates and not DESIGN_WORDS.search(words)) or not table.is_numeric(name):
        return None
    values = table.numbers(name)[0][rows]
    known = values[np.isfinite(values)]
    # Such as yield_year_2: a measurement, whatever its name says.
    is_measured = (known % 1 != 0).any() and name not in table.covariates and not words.startswith("age")
    if len(np.unique(known)) < 2 or is_measured:
        return None
    return np.nan_to_num((values - known.mean()) / known.std())[:, None]
