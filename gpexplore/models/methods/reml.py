"""REML and BLUP as a method."""

from collections.abc import Callable

from gpexplore.compiled.tridiagonal import MAX_RATIO
from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.grm import GRMS
from gpexplore.genetics.kernel import Kernel
from gpexplore.models.effects import Effect
from gpexplore.models.fit import Fit
from gpexplore.models.methods.registry import METHODS, Method
from gpexplore.models.records import Training
from gpexplore.models.reml.blup import predict_everyone, solve_known
from gpexplore.models.reml.chooser import fit_effects, fit_kernels
from gpexplore.models.reml.one_kernel import Solution
from gpexplore.models.reml.reduction import Reduction, reduce_kernel
from gpexplore.models.reml.uncertainty import Uncertainty, uncertainty_of
from gpexplore.models.terms import effects_of, model_of
from gpexplore.models.terms.incidence import weights_on_lines
from gpexplore.models.terms.registry import Term
from gpexplore.models.trial import DesignTerm, Fold, Trial
from gpexplore.runtime.arrays import Floats
from gpexplore.runtime.steps import Step


def by_reml(trial: Trial) -> Trial:
    """The trial itself, or with the additive model where another method fits its own."""
    return trial if METHODS[model_of(trial).method].fits_designs else trial.with_settings(model="add")


def kernels_of(fold: Fold) -> tuple[Step[Kernel], ...]:
    """Of the model's own terms, among the lines that have genotypes or a pedigree."""
    return tuple(term.kernel(fold.of_lines) for term in model_of(fold.trial).terms)


def reduction_of(kernel: Step[Kernel], fold: Fold) -> Step[Reduction]:
    return Step(reduce_kernel, kernel, fold.training)


def sole_kernel(fold: Fold) -> Step[Kernel] | None:
    """Where the variance of one kernel is all that there is to estimate, so that its reduction gives the solution."""
    trial = fold.trial
    if trial.settings["variances"] == "known" or trial.design or trial.hybrids:
        return None
    first, *others = kernels_of(fold)
    return None if others else first


def solution_of(fold: Fold) -> Step[Solution]:
    trial = fold.trial
    if trial.settings["variances"] == "known":
        return _known(fold)
    if trial.design or trial.hybrids or len(kernels := kernels_of(fold)) > 2:
        return Step(fit_effects, effects_of(fold), fold.training, trial.phenotypes)
    return fit_kernels(kernels, fold.training, trial.phenotypes)


def _uncertainty(fold: Fold) -> Uncertainty:
    return Step(uncertainty_of, effects_of(fold), solution_of(fold), fold.training, fold.trial.components)()


def marker_effects_from(fold: Fold, on_lines: Callable[[Term], Floats | None]) -> tuple[Genotypes, Floats] | None:
    """`on_lines` gives the w for which a term's values are its kernel·w."""
    if not GRMS[fold.trial.settings["grm"]].has_marker_effects:
        return None
    term = next((term for term in model_of(fold.trial).terms if term.marker_effects), None)
    if term is None or term.marker_effects is None or fold.trial.relationships:
        return None
    weights = on_lines(term)
    return None if weights is None else term.marker_effects(fold.of_lines, weights)


def _marker_effects(fold: Fold) -> tuple[Genotypes, Floats] | None:
    solution = solution_of(fold)()
    ratios = {effect().name: ratio for effect, ratio in zip(effects_of(fold), solution.ratios, strict=True)}
    return marker_effects_from(fold, lambda term: weights_on_lines(fold, term, ratios, solution.weights))


def _build_kernels(fold: Fold) -> None:
    for effect in effects_of(fold):
        effect()


@METHODS.register(
    "reml",
    Method(
        label="REML",
        citation="Patterson and Thompson 1971",
        reliabilities=lambda fold: _uncertainty(fold).reliabilities,
        marker_effects=_marker_effects,
        standard_errors=lambda fold: _uncertainty(fold).errors,
        prepare=_build_kernels,
        fits_designs=True,
    ),
)
def reml(fold: Fold) -> Step[Fit]:
    """Variances by restricted maximum likelihood, and the best linear unbiased predictions at those variances."""
    return Step(predict_everyone, effects_of(fold), solution_of(fold), fold.training, fold.trial.phenotypes)


def _known(fold: Fold) -> Step[Solution]:
    trial = fold.trial
    shares = tuple(term.known_share(trial) for term in model_of(trial).terms)
    founder_scale = trial.truth is not None and trial.truth.founder_scale
    inputs = effects_of(fold), kernels_of(fold), shares, trial.design, founder_scale, fold.training, trial.phenotypes
    return Step(_solve_at_shares, *inputs, settings=trial.settings)


def _solve_at_shares(
    effects: tuple[Effect, ...],
    kernels: tuple[Kernel, ...],
    shares: tuple[float, ...],
    design: tuple[DesignTerm, ...],
    founder_scale: bool,
    training: Training,
    phenotypes: Floats,
    *,
    H2: float,
) -> Solution:
    """G×E is a part of H², and the design's other terms are a part of the rest."""
    scales = [kernel.pedigree_scale if founder_scale else not kernel.is_empty for kernel in kernels]
    common = H2 - sum(term.variance for term in design if term.is_genomic)
    error = 1 - H2 - sum(term.variance for term in design if not term.is_genomic)
    variances = (
        *(common * share * scale for scale, share in zip(scales, shares, strict=True)),
        *(term.variance * (scales[0] if term.is_genomic else 1) for term in design),
    )
    return solve_known(effects, variances, max(error, 1 / MAX_RATIO), training, phenotypes)
