"""All the random terms of a fold: the model's, on lines or on their crosses, and those of the trial's design."""

from collections.abc import Mapping

import numpy as np
import scipy

from gpexplore.genetics.hybrids import Crosses, general_combining, specific_combining
from gpexplore.genetics.kernel import Covariance
from gpexplore.models.effects import Effect
from gpexplore.models.terms.kernels import with_bystanders
from gpexplore.models.terms.registry import Term, model_of
from gpexplore.models.trial import Fold, Hybrids
from gpexplore.runtime.arrays import Floats
from gpexplore.runtime.steps import Step

SCA = "sca"


def effects_of(fold: Fold) -> tuple[Step[Effect], ...]:
    """The genetic terms come first. G×E and SCA are built on the model's first term."""
    trial, terms = fold.trial, model_of(fold.trial).terms
    leading: Step[Covariance] = _kernel(terms[0], fold)
    if hybrids := trial.hybrids:
        genetic = [
            _genetic(name, Step(general_combining, _kernel(term, fold), hybrids.crosses, sides), True)
            for term in terms
            if not term.is_dominance
            for name, sides in gca_terms(hybrids, term, terms).items()
        ]
        genetic.append(_genetic(SCA, Step(specific_combining, leading, hybrids.crosses), False))
        leading = Step(general_combining, leading, hybrids.crosses, (0, 1))
    else:
        genetic = [_genetic(term.name, _kernel(term, fold), term.is_additive) for term in terms]
    design = (
        Step(Effect, term.name, leading if term.is_genomic else None, term.within, term.n_levels)
        for term in trial.design
    )
    return (*genetic, *design)


def gca_terms(hybrids: Hybrids, term: Term, among: tuple[Term, ...]) -> dict[str, tuple[int, ...]]:
    """The names that a term of the lines takes among their crosses, each with the parents that it covers."""
    suffix = "" if term is among[0] else f"_{term.name}"
    if hybrids.crosses().shares_lines:
        return {f"gca{suffix}": (0, 1)}
    return {f"gca_{column}{suffix}": (side,) for side, column in enumerate(hybrids.columns)}


def weights_on_lines(fold: Fold, term: Term, ratios: Mapping[str, float], weights: Floats) -> Floats | None:
    """`onto_lines`, from one trait's variance ratios and its Py."""
    trial = fold.trial
    totals = fold.training().scatter(weights, len(trial.hybrids.crosses()) if trial.hybrids else term.kernel(fold)().n)
    return onto_lines(fold, term, {name: ratio * totals for name, ratio in ratios.items()})


def onto_lines(fold: Fold, term: Term, weights: Mapping[str, Floats]) -> Floats | None:
    """The w for which the term's values are its kernel·w, from each effect's w by individual or by cross.

    Two heterotic groups have no one w.
    """
    hybrids, n = fold.trial.hybrids, term.kernel(fold.of_lines)().n
    if not hybrids:
        return weights[term.name][:n]  # the rest of a pedigree has no records, and so no weight
    crosses: Crosses = hybrids.crosses()
    if not crosses.shares_lines:
        return None
    (name,) = gca_terms(hybrids, term, model_of(fold.trial).terms)
    # A line's own value is twice its GCA, whose kernel is half of the lines'.
    return np.sum([np.bincount(side, weights[name], n) for side in crosses.parents], axis=0)


def gca_by_parent(crosses: Crosses, values: Floats, sides: tuple[int, ...]) -> Floats:
    """Each line's part in the values that a GCA term gives the crosses; 0 for a line on neither of its sides."""
    rows = np.tile(np.arange(len(crosses)), len(sides))
    shape = len(crosses), crosses.parents.max() + 1
    incidence = scipy.sparse.csr_array((np.ones(len(rows)), (rows, crosses.parents[list(sides)].ravel())), shape)
    return scipy.sparse.linalg.lsqr(incidence, values, atol=1e-14, btol=1e-14, iter_lim=10 * shape[1])[0]


def _kernel(term: Term, fold: Fold) -> Step[Covariance]:
    return with_bystanders(term.kernel(fold.of_lines), fold.of_lines.trial)


def _genetic(name: str, kernel: Step[Covariance], is_additive: bool) -> Step[Effect]:
    return Step(Effect, name, kernel, None, 1, is_additive)
