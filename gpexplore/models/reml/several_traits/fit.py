"""Several traits fitted together, as one ordinary `Fit` for each and the covariances among them."""

from dataclasses import dataclass

import numpy as np
import scipy

from gpexplore.models.effects import Effect
from gpexplore.models.fit import ERROR, Fit, StandardErrors
from gpexplore.models.records import Records, Training, dense
from gpexplore.models.reml.several_traits.equations import TraitEquations, unit_matrices
from gpexplore.models.reml.several_traits.rotation import MAX_EQUATIONS, Layer, rotate_records
from gpexplore.models.reml.several_traits.search import Optimum, maximise
from gpexplore.runtime.arrays import Floats, Ints, blocks
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.job import checkpoint

# Of a trait's variance. A correlation with less is one of rounding errors.
NO_VARIANCE = 1e-6
BLOCK_CELLS = 2**21


@dataclass(frozen=True, eq=False)
class JointUncertainty:
    errors: tuple[StandardErrors, ...]
    correlation: Floats  # the standard errors of the genetic correlations
    explained: Floats  # individuals × traits × traits: the covariance of the predictions
    prior: Floats  # and that of the genetic values
    unsteady: Floats  # traits × traits: what estimating the covariances adds to the errors, summed over individuals

    def reliabilities(self, weights: Floats) -> Floats:
        """Of a weighted sum of the traits, with the errors of the fixed effects and of the covariances included."""
        explained, prior = self.explained @ weights @ weights, self.prior @ weights @ weights
        if_known = np.clip(explained / np.where(prior > 1e-12 * prior.max(), prior, np.inf), 0, 1)
        return self.kept(weights) * if_known

    def kept(self, weights: Floats) -> float:
        """The share of a reliability at known covariances that estimating them leaves: noise added to a prediction
        dilutes its squared correlation with the truth so. Pooled, as one individual's own rests on its phenotypes.
        """
        explained = float(self.explained.sum(axis=0) @ weights @ weights)
        return explained / (explained + float(self.unsteady @ weights @ weights)) if explained > 0 else 1.0


@dataclass(frozen=True, eq=False)
class JointFit:
    fits: tuple[Fit, ...]
    covariances: dict[str, Floats]  # by term, and ERROR
    genetic_correlation: Floats  # NaN for a trait without genetic variance
    weights: dict[str, Floats]  # for each genetic term, the w (traits × individuals) of which its values are Kw
    converged: bool
    uncertainty: JointUncertainty | None


@dataclass(frozen=True, eq=False)
class _Levels:
    """An effect's levels among the training records."""

    effect: Effect
    individual: Ints
    within: Ints
    layer: Layer


def fit_traits(
    effects: tuple[Effect, ...], records: Records, training: Training, values: Floats, with_uncertainty: bool
) -> JointFit:
    """`values` is records × traits, with NaN for a gap. Only the training records are read."""
    chosen = training.records
    fixed, weights = dense(records.fixed[chosen]), records.weights[chosen]
    rough, scale, standardised = _standardise(fixed, values[chosen])
    terms = [_levels_of(effect, records, chosen) for effect in effects if not effect.is_empty]
    if not terms:
        raise UserError("The individuals are genetically alike, so their traits have no genetic correlations.", "trait")
    data = rotate_records([term.layer for term in terms], fixed, weights / weights.mean(), standardised)
    optimum = maximise(data, np.array([np.eye(len(scale)) / (len(terms) + 1)] * (len(terms) + 1)))
    at = optimum.equations

    # From standardised traits and weights back to the user's.
    units = np.array([np.outer(scale, scale)] * len(terms) + [np.outer(scale, scale) * weights.mean()])
    names = [*(term.effect.name for term in terms), ERROR]
    covariances = {effect.name: np.zeros_like(units[0]) for effect in effects}
    covariances |= zip(names, at.covariances * units, strict=True)
    n = _size(effects)
    by_term: dict[str, Floats] = {effect.name: np.zeros((len(scale), *_shape(effect, n))) for effect in effects}
    on_individuals: dict[str, Floats] = {
        effect.name: np.zeros((len(scale), n)) for effect in effects if effect.is_genetic
    }
    for j, term in enumerate(terms):
        effect, totals = term.effect, np.zeros((len(scale), term.effect.n_levels, n if term.effect.kernel else 1))
        totals[:, term.within, term.individual] = (data.onto_levels(j, at.weights) @ at.covariances[j] * scale).T
        found = effect.kernel.times_rows(totals.reshape(-1, n)) if effect.kernel else totals
        by_term[effect.name] = found.reshape(by_term[effect.name].shape) + 0.0
        if effect.is_genetic:
            on_individuals[effect.name] = totals[:, 0]
    coefficients = rough + np.nan_to_num(_by_coefficient(at, at.solution, fixed.shape[1])) * scale[:, None]
    fits = tuple(
        Fit(
            np.sum([by_term[name][trait] for name in on_individuals], axis=0),
            coefficients[trait],
            {name: found[trait] for name, found in by_term.items()},
            {name: float(covariance[trait, trait]) for name, covariance in covariances.items()},
            tuple(effect.name for effect in effects if not effect.is_genetic),
        )
        for trait in range(len(scale))
    )
    is_genetic = np.array([*(term.effect.is_genetic for term in terms), False], float)
    correlation = _correlations(np.tensordot(is_genetic, at.covariances, 1))
    uncertainty = None
    if with_uncertainty:
        changes = _standard_changes(optimum)
        variances, h2, of_correlation = _covariance_errors(at.covariances, changes, is_genetic, units)
        of_fixed = np.sqrt(_by_coefficient(at, at.inverse().diagonal(), fixed.shape[1])) * scale[:, None]
        unknown = dict.fromkeys(covariances, np.nan)
        errors = tuple(
            StandardErrors(unknown | dict(zip(names, variances[:, k].tolist(), strict=True)), float(h2[k]), of_fixed[k])
            for k in range(len(scale))
        )
        explained, prior = _explained(at, terms, n)
        unsteady = _unsteadiness(at, changes, terms, n)
        uncertainty = JointUncertainty(
            errors, of_correlation, *(each * units[0] for each in (explained, prior, unsteady))
        )
    return JointFit(fits, covariances, correlation, on_individuals, optimum.converged, uncertainty)


def _size(effects: tuple[Effect, ...]) -> int:
    return next(effect.kernel.n for effect in effects if effect.kernel)


def _shape(effect: Effect, n: int) -> tuple[int, ...]:
    """That of `Effect.values`."""
    return (effect.n_levels,) * (not effect.is_genetic) + (n,) * (effect.kernel is not None)


def _standardise(fixed: Floats, values: Floats) -> tuple[Floats, Floats, Floats]:
    """Least-squares coefficients, the SD that they leave of each trait, and the residuals in those SDs."""
    seen = np.isfinite(values).T
    rough = np.array(
        [np.linalg.lstsq(fixed[rows], column[rows])[0] for column, rows in zip(values.T, seen, strict=True)]
    )
    residuals = values - fixed @ rough.T
    scale = np.sqrt(np.nansum(residuals**2, axis=0) / seen.sum(axis=1).clip(1))
    if (scale <= 1e-10 * np.abs(np.nan_to_num(values)).max(axis=0)).any():
        raise UserError(
            "In a training set, one of the traits has no records or does not vary beyond its fixed effects. "
            "Leave that trait out, or validate in another way.",
            "trait",
        )
    return rough, scale, residuals / scale


def _levels_of(effect: Effect, records: Records, chosen: Ints) -> _Levels:
    zeros = np.zeros(len(chosen), np.int64)
    codes = records.codes(effect.within)[chosen] if effect.within else zeros
    (within, individual), level = np.unique(
        [codes, records.individual[chosen] if effect.kernel else zeros], axis=1, return_inverse=True
    )
    kernel = None
    if effect.kernel:
        if len(within) > 1.5 * MAX_EQUATIONS:
            raise UserError(
                f"The term {effect.name} has {len(within):,} levels with records; for several traits at once the "
                f"limit is {1.5 * MAX_EQUATIONS:,.0f}. Fit the traits one by one.",
                "trait",
            )
        kernel = effect.kernel.between(individual, individual)
        kernel *= within[:, None] == within
    incidence = scipy.sparse.csr_array((np.ones(len(chosen)), (np.arange(len(chosen)), level.ravel())))
    return _Levels(effect, individual, within, Layer(incidence, kernel))


def _by_coefficient(at: TraitEquations, by_unknown: Floats, n_fixed: int) -> Floats:
    """Traits × fixed effects, with NaN where a trait's records cannot tell an effect from the others."""
    column = at.data.free_column - at.data.spectra.shape[1]
    is_fixed, found = column < n_fixed, np.full((len(at.canonical), n_fixed), np.nan)
    found[at.data.free_trait[is_fixed], column[is_fixed]] = by_unknown[at.n_random :][is_fixed]
    return found


def _correlations(covariance: Floats) -> Floats:
    sd = np.sqrt(np.where(covariance.diagonal() > NO_VARIANCE, covariance.diagonal(), np.nan))
    found = np.clip(covariance / np.outer(sd, sd), -1, 1)
    np.fill_diagonal(found, 1)
    return (found + found.T) / 2


def _standard_changes(optimum: Optimum) -> Floats:
    """Changes of all the covariance matrices, each of one standard error along an axis of the information."""
    covariances = optimum.equations.covariances
    entries = unit_matrices(covariances.shape[1])
    values, vectors = np.linalg.eigh(optimum.information)
    known = values > 1e-10 * values[-1]
    axes = (vectors[:, known] / np.sqrt(values[known])).reshape(len(covariances), len(entries), -1)
    return np.einsum("jpk,pab->kjab", axes, entries)


def _unsteadiness(at: TraitEquations, changes: Floats, terms: list[_Levels], n: int) -> Floats:
    """The covariance that the estimates' errors give the predictions, by the delta method (Kackar and Harville)."""
    total = np.zeros(at.canonical.shape)
    for change in changes:
        checkpoint("Computing reliabilities")
        of_weights, moved = at.change_of_weights(change), np.zeros((len(total), n))
        for j, term in enumerate(terms):
            if term.effect.is_genetic and term.effect.kernel:
                totals = np.zeros(moved.shape)
                by_row = of_weights @ at.covariances[j] + at.weights @ change[j]
                totals[:, term.individual] = at.data.onto_levels(j, by_row).T
                moved += term.effect.kernel.times_rows(totals)
        total += moved @ moved.T
    return total


def _covariance_errors(
    covariances: Floats, changes: Floats, is_genetic: Floats, units: Floats
) -> tuple[Floats, Floats, Floats]:
    """Those of each term's variances, of h² and of the genetic correlations, by the delta method."""
    variances, moved = np.einsum("jaa->ja", covariances * units), np.einsum("kjaa->kja", changes * units)
    total = variances.sum(axis=0)
    h2 = (is_genetic @ moved - is_genetic @ variances / total * moved.sum(axis=1)) / total

    genetic, change = np.tensordot(is_genetic, covariances, 1), np.tensordot(is_genetic, changes, (0, 1))
    own = np.where(genetic.diagonal() > NO_VARIANCE, genetic.diagonal(), np.nan)
    relative = np.einsum("kaa->ka", change) / own
    correlation = (change - genetic * (relative[:, None] + relative[:, :, None]) / 2) / np.sqrt(np.outer(own, own))
    correlation[:, np.eye(len(own), dtype=bool)] = 0
    return np.linalg.norm(moved, axis=0), np.linalg.norm(h2, axis=0), np.linalg.norm(correlation, axis=0)


def _explained(at: TraitEquations, terms: list[_Levels], n: int) -> tuple[Floats, Floats]:
    genetic = [
        (j, term, kernel) for j, term in enumerate(terms) if term.effect.is_genetic and (kernel := term.effect.kernel)
    ]
    explained, prior = np.zeros((2, n, *at.canonical.shape))
    for j, _, kernel in genetic:
        prior += kernel.diagonal()[:, None, None] * at.covariances[j]
    for block in blocks(n, max(16, BLOCK_CELLS // (at.canonical.size * len(at.data.d)))) if genetic else ():
        checkpoint("Computing reliabilities")
        candidates = np.arange(block.start, block.stop)
        rows = [at.data.onto_rows(j, kernel.between(term.individual, candidates)) for j, term, kernel in genetic]
        covariances = at.covariances[[j for j, _, _ in genetic]]
        explained[block] = at.explained(np.einsum("jab,jrv->avbr", covariances, np.array(rows), optimize=True))
    return explained, prior
