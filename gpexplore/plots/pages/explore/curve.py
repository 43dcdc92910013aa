"""The learning curve, and the sentence that states its result."""

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gpexplore.models.terms import MODELS
from gpexplore.models.terms.alphabet import BayesianModel
from gpexplore.pipeline.tasks import Results
from gpexplore.plots.chart import (
    Axis,
    Chart,
    Dots,
    Line,
    Mark,
    Sentence,
    Span,
    Text,
    linear_axis,
    log_axis,
    number,
)
from gpexplore.plots.chart.palette import DASHES, FAINT, INK, MUTED, PAPER
from gpexplore.plots.chart.series import EndLabel, Series, end_labels, estimate_line, with_error
from gpexplore.plots.chart.wording import differences, not_apart, so_far, value_label, without_verdict
from gpexplore.scenario import Scenario
from gpexplore.scenario.trial_design import environment_can_be_predicted, leaves_out_environments
from gpexplore.studies.estimates import clearly_above, estimate, paired_difference
from gpexplore.studies.explore.curve import Curve

TITLE = "Accuracy against sample size"
# By the setting along the x axis: the title, the axis's label, and what it counts.
ALONG = {
    "n": (TITLE, "Individuals (training and test, log scale)", "individuals"),
    "n_qtl": ("Accuracy against the number of QTL", "QTL (log scale)", "QTL"),
}
# Letters to a line, in a pin's label.
PIN_LETTERS = 16


@dataclass(frozen=True)
class Measure:
    """`reference` is the value to hold it against, and `from_theory` its value given acc² and H²."""

    label: str
    symbol: str
    axis: str
    reference: Callable[[float], float]
    reference_label: str
    from_theory: Callable[[float, float], float] | None = None
    limit: str = "out of a possible {}"


MEASURES = {
    "r2": Measure(
        "r² with phenotype", "r²", "Accuracy (r² of prediction and phenotype)",
        lambda h2: h2, "Ceiling: heritability H² = {}", lambda acc2, h2: h2 * acc2,
    ),
    "r": Measure(
        "r with phenotype", "r", "Predictive ability (r of prediction and phenotype)",
        math.sqrt, "Ceiling: √H² = {}", lambda acc2, h2: math.sqrt(h2 * acc2),
    ),
    "accuracy": Measure(
        "r with genetic value", "accuracy", "Accuracy (r of prediction and true genetic value)",
        lambda h2: 1.0, "Ceiling: {}", lambda acc2, h2: math.sqrt(acc2),
    ),
    "h2": Measure("Estimated h²", "ĥ²", "Heritability estimated in training (ĥ²)", lambda h2: h2, "True H² = {}"),
    "slope": Measure("Slope (bias)", "slope", "Slope of phenotype on prediction", lambda h2: 1.0, "Unbiased: {}"),
}  # fmt: skip
FORMULAS = {"spectral": "Theory", "corrected": "Corrected", "daetwyler": "Daetwyler"}


def curve_chart(
    curves: Sequence[Curve],
    results: Results,
    measure: str = "r2",
    formulas: Sequence[str] = ("spectral",),
    pinned: Sequence[Curve] = (),
) -> Chart:
    scenario, about = curves[0].scenario, _about(measure, curves[0].scenario)
    along, chosen_at = curves[0].along, curves[0].chosen
    title, x_label, unit = ALONG[along]
    found = {
        curve: {n: estimate(values.values()) for n, values in curve.values(results, measure).items()}
        for curve in (*pinned, *curves)
    }
    found = {curve: {n: e for n, e in points.items() if e.count} for curve, points in found.items()}
    sizes = sorted({n for curve in found for n in curve.points})
    reference = about.reference(scenario.H2)
    y = _measure_axis(about.axis, reference, [e.mean for points in found.values() for e in points.values()])
    x = log_axis(x_label, sizes)
    ticks = {n: text for n, text in x.ticks.items() if n in curves[0].points or n == sizes[-1]}
    x, y = replace(x, ticks=ticks, name=along), replace(y, name=measure)

    # Curves come nearest to the ceiling with many individuals or with few QTL, so its label goes to the other end.
    note = Text(x.low, reference, about.reference_label.format(number(reference, 2)), baseline="bottom", dx=8, dy=4)
    marks: list[Mark] = [
        Line([chosen_at] * 2, [y.low, y.high], FAINT, 1),
        Line([x.low, sizes[-1]], [reference] * 2, INK, 1.5, name="Reference"),
        note if along == "n" else replace(note, x=sizes[-1], align="right", dx=0),
    ]
    labels: list[EndLabel] = []
    table = []
    for index, curve in enumerate(pinned):
        points, parts = found[curve], _pin_parts(curve.scenario, [curve.scenario for curve in curves], along)
        name = ", ".join(parts)
        tips = [f"Pinned ({name}), {n:,}: {with_error(e)}" for n, e in points.items()]
        means = [e.mean for e in points.values()]
        marks += [
            Line(list(points), means, FAINT, 2.2, name=f"Pin {index + 1}"),
            Dots(list(points), means, FAINT, size=5, tip=tips),
        ]
        labels += [EndLabel(means[-1], _pin_label(index + 1, parts), MUTED, "normal")] if means else []
        table += [{"series": f"Pinned: {name}", along: n, measure: e.mean, "se": e.se} for n, e in points.items()]
    expected = next((theory for curve in curves if (theory := curve.theory(results))), {})
    for index, formula in enumerate(formulas if expected and about.from_theory else ()):
        assert about.from_theory
        values = {n: about.from_theory(getattr(each, formula), scenario.H2) for n, each in expected.items()}
        marks.append(Line(list(values), list(values.values()), INK, 1.5, DASHES[1 + index], name=FORMULAS[formula]))
        labels.append(EndLabel(values[max(values)], FORMULAS[formula], INK, "italic"))
        table += [{"series": FORMULAS[formula], along: n, measure: value} for n, value in values.items()]
    chosen = []
    for curve in curves:
        series, points = Series.of_model(curve.scenario.model), found[curve]
        marks += estimate_line(series, dict(points.items()), f" {unit}")
        labels += [EndLabel(points[max(points)].mean, series.label, series.color)] if points else []
        chosen += [(series, points[chosen_at].mean)] if chosen_at in points else []
        table += [
            {"series": series.label, along: n, measure: e.mean, "se": e.se, "replicates": e.count}
            for n, e in points.items()
        ]
    marks += [Dots(chosen_at, mean, series.color, series.marker, 15, outline=PAPER) for series, mean in chosen]
    heights, colors = [mean for _, mean in chosen], [series.color for series, _ in chosen]
    texts = [number(mean, 2) for mean in heights]
    align, shift = ("right", -6) if along == "n" else ("left", 6)  # clear of a line that rises, or one that falls
    marks.append(Text(np.full(len(chosen), chosen_at), heights, texts, colors, align, "bottom", "bold", 14, shift, 8))
    marks.append(end_labels(labels, sizes[-1]))

    counts = [len(curve.values(results, measure).get(n, ())) for curve in curves for n in curve.points]
    traits = "One simulated trait"
    if scenario.replicates > 1:
        unfinished = so_far(counts, scenario)
        traits = f"Mean of {f'{scenario.replicates} simulated ' * (not unfinished)}traits{unfinished}; bands show ±1 SE"
    if in_ld := [at for at, point in curves[0].points.items() if point.causal_r2 > scenario.causal_r2]:
        traits += f". From {in_ld[0]:,} on, QTL may be in LD"
    return Chart(title, traits, x, y, marks, table)


def curve_headline(curves: Sequence[Curve], results: Results, measure: str = "r2") -> Sentence | None:
    """None until every model has a result at the chosen size."""
    scenario, about = curves[0].scenario, _about(measure, curves[0].scenario)
    values = {curve.scenario.model: curve.values(results, measure).get(curve.chosen) for curve in curves}
    found = {model: each for model, each in values.items() if each}
    if len(found) < len(curves):
        return None
    lead = f"With {scenario.n:,} individuals, "
    if len(curves) == 1 and min(curves[0].values(results, "empty_folds")[curves[0].chosen].values()) == 1:
        threshold = value_label(Scenario.declared()["p_threshold"], scenario.p_threshold)
        if MODELS[scenario.model].needs_single_markers:
            return [f"{lead}no marker passes P < {threshold}, so everyone is predicted at the mean."]
    means = {model: estimate(each.values()).mean for model, each in found.items()}

    def shown(model: str) -> Span:
        return Span(number(means[model], 2), Series.of_model(model).color)

    listed = [part for model in found for part in (", ", shown(model))][1:]
    if undefined := [model for model, mean in means.items() if math.isnan(mean)]:
        reasons = {"accuracy": "nothing is heritable", "h2": "it estimates no variances"}
        reason = reasons.get(measure, "it predicts everyone at the mean")
        return [f"{lead}{_name(undefined[0])} has no {about.symbol}, because {reason}."]
    if measure == "h2" and scenario.variances == "known":
        return ["The variances are given, so ĥ² only repeats H²: ", *listed, ". Let them be estimated to test it."]
    if scenario.H2 == 0 and measure != "h2" and not environment_can_be_predicted(scenario.settings):
        return [
            f"Nothing is heritable, so any {about.symbol} is chance: ",
            *listed,
            f" with {scenario.n:,} individuals.",
        ]
    reference = number(about.reference(scenario.H2), 2)
    if about.from_theory is None or len(found) == 1:
        subject = f"{_name(scenario.model)} gives" if len(found) == 1 else "the models give"
        ending = about.limit.format(reference) if about.from_theory else f"where {reference} is right"
        return [f"{lead}{subject} {about.symbol} = ", *listed, f", {ending}."]
    baseline, *others = found
    best = max(others, key=means.__getitem__)
    ending = f", {about.limit.format(reference)}"
    both: Sentence = [f"{about.symbol} = ", shown(baseline), " and ", shown(best), ending]
    pair = f"{_name(baseline)} and {_name(best)}"
    if pair.count(" model") == 2:
        pair = f"{_name(baseline).removesuffix(' model')} and {_name(best).removeprefix('the ')}s"
    if not paired_difference(found[best], found[baseline]).can_be_judged:
        return [f"{lead}{pair} give ", *both, without_verdict(scenario)]
    if clearly_above(found[best], found[baseline]):
        lost = _where_the_lead_ends(curves, results, measure, best)
        gain = "modelling interactions" if MODELS[best].uses_pairs > MODELS[baseline].uses_pairs else _name(best)
        return [f"{lead}{gain} lifts {about.symbol} from ", shown(baseline), " to ", shown(best), lost or f"{ending}."]
    if clearly_above(found[baseline], found[best]):
        verdict = f"{lead}{_name(baseline)} does best: {about.symbol} = "
        return [verdict, shown(baseline), " against ", shown(best), f"{ending}."]
    return [f"{lead}{pair} {not_apart(found[best], found[baseline])}: ", *both, "."]


def _about(measure: str, scenario: Scenario) -> Measure:
    about = MEASURES[measure]
    if (from_theory := about.from_theory) and leaves_out_environments(scenario.settings):
        # Only what environments share carries over, which bounds the squared accuracy.
        shared = partial(from_theory, scenario.environment_correlation)
        about = replace(about, reference=shared, reference_label="Ceiling in a new environment: {}")
    if measure not in ("r2", "r") or not environment_can_be_predicted(scenario.settings):
        return about
    label = about.reference_label.replace("Ceiling", "Genes alone")
    return replace(about, reference_label=label, limit="where genes alone allow {}")


def _where_the_lead_ends(curves: Sequence[Curve], results: Results, measure: str, best: str) -> str:
    if curves[0].along == "n":
        return ""
    baseline = curves[0].values(results, measure)
    leader = next(curve for curve in curves if curve.scenario.model == best).values(results, measure)
    for at in sorted(at for at in baseline.keys() & leader.keys() if at > curves[0].chosen):
        judged = len(baseline[at]) == len(leader[at]) == curves[0].scenario.replicates
        if judged and not clearly_above(leader[at], baseline[at]):
            return f"; at {at:,} QTL it has no clear lead."
    return ""


def _name(model: str) -> str:
    entry = MODELS[model]
    if isinstance(entry, BayesianModel):
        return entry.label if entry.label == entry.short_label else f"the {entry.label}"
    if entry.uses_pairs and any(term.is_additive for term in entry.terms):
        return "the combined model"
    return f"the {entry.short_label if entry.short_label.isupper() else entry.short_label.lower()} model"


def _measure_axis(label: str, reference: float, values: list[float]) -> Axis:
    """The top moves in quarters, so that the curves move while a slider is dragged, and not the axis."""
    top = min(3.0, max(0.25, math.ceil(reference * 4) / 4, math.ceil(max(values, default=0) * 4 - 0.1) / 4))
    bottom = max(-1.0, min(0.0, math.floor(min(values, default=0) * 20) / 20))
    # The reference's label stands on its line, which may be at the top.
    return linear_axis(label, bottom - 0.012 * top, 1.11 * top, 6)


def _pin_parts(pin: Scenario, current: Sequence[Scenario], along: str) -> list[str]:
    same_model = next((scenario for scenario in current if scenario.model == pin.model), current[0])
    named = differences(pin, same_model, (along, "offspring"))
    if len(current) > 1 and same_model.model == pin.model:
        named.insert(0, MODELS[pin.model].short_label)
    return named or ["this run"]


def _pin_label(place: int, parts: Sequence[str]) -> str:
    """Later differences give way whole, so that none is shown without its value."""
    for count in range(len(parts), 0, -1):
        label = _wrapped(f"Pin {place}: {', '.join(parts[:count])}{'…' * (count < len(parts))}", PIN_LETTERS)
        if label.count("\n") < 3:
            break
    return label


def _wrapped(text: str, letters: int) -> str:
    return textwrap.fill(text, letters, break_long_words=False)
