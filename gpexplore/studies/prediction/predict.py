"""Predictions from real phenotypes, with their cross-validated accuracy."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from gpexplore.models.fitting import everyone, fit_of, folds_of, method_of
from gpexplore.models.scores import cross_validate
from gpexplore.pipeline.columns import Columns
from gpexplore.pipeline.real_trial import RealTrial, SizeCheck, real_trial
from gpexplore.pipeline.trait_sets import check_index, with_indexed_traits
from gpexplore.pipeline.workload import working_on
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import option
from gpexplore.runtime.steps import Step
from gpexplore.runtime.threads import spread
from gpexplore.scenario import Analysis
from gpexplore.scenario.sources import Source
from gpexplore.studies.prediction.design import design_of, propose
from gpexplore.studies.prediction.design_notes import design_notes
from gpexplore.studies.prediction.design_tables import environments_of, fixed_effects_table, parents_table
from gpexplore.studies.prediction.learning import learning_curve
from gpexplore.studies.prediction.notes import cautions_on, fit_notes, reading_notes
from gpexplore.studies.prediction.omitted_columns import strongest_unfitted, unscreened_notes
from gpexplore.studies.prediction.planning import Outlook, advise, check_target, outlook_of
from gpexplore.studies.prediction.result import Prediction
from gpexplore.studies.prediction.several_traits import predict_traits
from gpexplore.studies.prediction.shrinkage import on_all_markers, selects, shrinkage_of, shrunk
from gpexplore.studies.prediction.summary import summary_of
from gpexplore.studies.prediction.tables import candidate_table, marker_table, pair_table
from gpexplore.studies.prediction.term_names import check_told_apart
from gpexplore.studies.prediction.two_valued import two_valued_summary
from gpexplore.studies.prediction.validation import (
    clusters_of,
    tested_and_trained,
    validation_figures,
    validation_tables,
)


def predict_from(
    source: Source, columns: Columns, analysis: Analysis, target_r: float | None = None, check: SizeCheck | None = None
) -> Prediction:
    if target_r is not None:
        check_target(target_r)
    real = real_trial(source, with_indexed_traits(columns), analysis, check, several_traits=True)
    check_index(real.columns)
    if real.columns.other_traits and target_r is not None:
        raise UserError(f"{option('target_r')} plans for one trait at a time.", "target_r")
    with working_on(real.footprint, source.step.cache):
        found = predict_traits(source, real) if real.columns.other_traits else _predict_one(source, real, target_r)
    proposal = propose(Step(design_of, source.step)(), found.columns)
    return replace(found, notes=(*found.notes, proposal.note)) if proposal else found


def _predict_one(source: Source, real: RealTrial, target_r: float | None) -> Prediction:
    trial, columns, method = real.trial, real.columns, method_of(real.trial)
    tested, whole = folds_of(trial), everyone(trial)
    # Variances come from all markers, as those chosen by phenotype would overstate them.
    unselected = everyone(on_all_markers(trial))
    method.prepare(unselected)
    check_told_apart(trial)
    folds = whole, *[unselected] * selects(trial), *(each.fold for each in tested)
    # The last three fill the time of a core that has no fold left to fit.
    tasks: tuple[Callable[[], Any], ...] = (
        *(partial(fit_of, fold) for fold in folds),
        partial(method.standard_errors, unselected),
        partial(strongest_unfitted, source, real),
        partial(clusters_of, real),
    )
    *_, errors, unfitted, _ = spread(lambda task: task(), tasks, "Fitting the model")
    fit, found = fit_of(whole), cross_validate(tested)
    shrinkage = shrinkage_of(found) if selects(trial) else None
    figures = {"n_tested_and_trained": tested_and_trained(real, tested), "shrinkage": shrinkage}
    summary = summary_of(real, fit_of(unselected), errors, validation_figures(real, found) | figures)
    reported = fit if shrinkage is None else shrunk(fit, shrinkage)
    summary |= two_valued_summary(real.observations.values, found, summary)
    summary |= method.diagnostics(whole) or {}
    cautions = (*cautions_on(real, whole, fit_of(unselected), tested), *(method.cautions(whole) or ()))
    notes = (
        *source.step().notes,
        *real.notes,
        *fit_notes(real, source, tested),
        *reading_notes(summary),
        *design_notes(real, summary),
        *unscreened_notes(source, real),
        *cautions,
    )
    return Prediction(
        candidate_table(real, reported, None if selects(trial) else method.reliabilities(whole)),
        summary,
        *validation_tables(real, found),
        marker_table(whole, 1 if shrinkage is None else shrinkage),
        pair_table(whole),
        (*notes, str(unfitted)) if unfitted else notes,
        cautions,
        replace(columns, trait=real.observations.trait),
        real.analysis,
        unfitted,
        None if target_r is None else advise(outlook_of(learning_curve(trial)), target_r),
        fixed_effects=fixed_effects_table(real, fit_of(unselected), errors),
        parents=parents_table(real, reported),
        environments=environments_of(real),
    )


def outlook_from(source: Source, columns: Columns, analysis: Analysis, check: SizeCheck | None = None) -> Outlook:
    """The learning curve and its continuation, without the predictions."""
    real = real_trial(source, columns, analysis, check)
    with working_on(real.footprint, source.step.cache):
        return outlook_of(learning_curve(real.trial))
