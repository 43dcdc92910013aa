"""Gain, accuracy and inbreeding over time, a line to each scheme; and the sentence that says which leads."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gpexplore.pipeline.tasks import Results
from gpexplore.plots.chart import Axis, Chart, Dots, Line, Mark, Sentence, Span, Text, axis_around, linear_axis, number
from gpexplore.plots.chart.palette import FAINT, INK, MUTED
from gpexplore.plots.chart.series import EndLabel, Series, end_labels, estimate_line
from gpexplore.plots.chart.wording import differences, not_apart, so_far, without_verdict
from gpexplore.scenario import Scenario
from gpexplore.simulation.breeding.criteria import CRITERIA
from gpexplore.studies.breeding.comparison import Course, StrategyComparison
from gpexplore.studies.estimates import Estimate, clearly_above, estimate

GAIN_TITLE, ACCURACY_TITLE, INBREEDING_TITLE = "Genetic gain", "Accuracy", "Inbreeding"
GAIN_LABEL = "Gain (founders' additive SD)"
VALUE_LABEL = "Mean genetic value"


def series_of(select_on: str) -> Series:
    return Series.numbered(CRITERIA[select_on].label, CRITERIA[select_on].order - 1)


def time_axis(comparison: StrategyComparison, count: int = 4) -> Axis:
    label = "Years" if comparison.in_years else "Cycles"
    return linear_axis(label, 0, comparison.end, min(count, max(1, int(comparison.end))), pad=0.015)


def until_the_end(
    comparison: StrategyComparison, course: Course, results: Results, measure: str
) -> dict[float, Estimate]:
    """A cycle that runs past the end is cut there."""
    line = course.line(results, measure)
    kept = {time: found for time, found in line.items() if time <= comparison.end}
    if len(kept) < len(line) and comparison.end not in kept:
        kept[comparison.end] = estimate(course.at(results, measure, comparison.end).values())
    return kept


def unfinished(courses: Iterable[Course], results: Results) -> str:
    listed = list(courses)
    return so_far((course.finished(results) for course in listed), listed[0].scenario)


def gain_chart(comparison: StrategyComparison, results: Results) -> Chart | None:
    lines = _lines(comparison, results, "gain")
    if not (histories := comparison.focus.histories(results).values()):
        return None
    pinned = [(pin, line) for pin in comparison.pinned if (line := until_the_end(comparison, pin, results, "gain"))]
    limit = estimate(history.limit for history in histories).mean
    value = _mean_value(comparison, results)
    drawn = (*lines.values(), *(line for _, line in pinned), value)
    means = [found.mean for line in drawn for found in line.values()]
    top = max(0.5, *means, np.nan_to_num(limit))
    y = linear_axis(GAIN_LABEL, min(0, *means), 1.08 * top, 5)
    marks: list[Mark] = []
    labels = _end_labels(lines)
    for index, (pin, line) in enumerate(pinned):
        marks.append(Line(list(line), [found.mean for found in line.values()], FAINT, 2, name=f"Pin {index + 1}"))
        differing = differences(pin.scenario, comparison.focus.scenario)
        text = f"Pin {index + 1}: {', '.join(differing[:2])}" if differing else f"Pin {index + 1}"
        labels.append(EndLabel(line[max(line)].mean, text, MUTED, "normal"))
    if value:
        color = series_of(comparison.focus.scenario.select_on).color
        marks.append(Line(list(value), [found.mean for found in value.values()], color, 2, "dashed", name=VALUE_LABEL))
        labels.append(EndLabel(value[max(value)].mean, VALUE_LABEL, color, "normal"))
    if np.isfinite(limit):
        marks.append(Line([0, comparison.end], [limit, limit], INK, 1.2, name="Limit"))
        marks.append(Text(0, limit, "Limit: every good allele fixed", baseline="bottom", size=12, dx=4, dy=3))
    marks += _breeders_equation(comparison, estimate(history.first_response for history in histories).mean, 0.86 * top)
    marks += [*_marks(lines, 6), end_labels(labels, comparison.end)]
    reading = "Mean breeding value; a mark to each cycle, and bands of ±1 SE" + unfinished(comparison.courses, results)
    return Chart(GAIN_TITLE, reading, time_axis(comparison, 7), y, marks, _table(comparison, lines, "gain"))


def accuracy_chart(comparison: StrategyComparison, results: Results) -> Chart | None:
    if not (lines := _lines(comparison, results, "accuracy")):
        return None
    y = axis_around("Accuracy", [[0, 1], [found.mean for line in lines.values() for found in line.values()]], 3, 0.02)
    focus = comparison.focus
    reading = "Correlation of rank and truth"
    if len(line := lines.get(focus.scenario.select_on, {})) > 1:
        first, second = (found.mean for found in list(line.values())[:2])
        reading = (
            f"{CRITERIA[focus.scenario.select_on].label}: {number(first, 2)}, and {number(second, 2)} a cycle later"
        )
    table = _table(comparison, lines, "accuracy")
    return Chart(
        ACCURACY_TITLE,
        reading + unfinished(comparison.courses, results),
        time_axis(comparison),
        y,
        _marks(lines, 4),
        table,
    )


def inbreeding_chart(comparison: StrategyComparison, results: Results) -> Chart | None:
    if not (lines := _lines(comparison, results, "inbreeding")):
        return None
    ends = {name: line[max(line)].mean for name, line in lines.items()}
    y = axis_around("1 − H/H₀", [[0], [found.mean for line in lines.values() for found in line.values()]], 3, 0.04)
    most = max(ends, key=ends.__getitem__)
    reading = f"{CRITERIA[most].label} loses {max(0, ends[most]):.0%} of the diversity"
    table = _table(comparison, lines, "inbreeding")
    return Chart(
        INBREEDING_TITLE,
        reading + unfinished(comparison.courses, results),
        time_axis(comparison),
        y,
        _marks(lines, 4),
        table,
    )


def lead_headline(comparison: StrategyComparison, results: Results) -> Sentence | None:
    """The lead is judged a third of the way through and at the end: times fixed before the result is seen."""
    breeders = [course for course in comparison.courses if not CRITERIA[course.scenario.select_on].knows_truth]
    courses = breeders if len(breeders) > 1 else comparison.courses
    early, end = float(np.ceil(comparison.end / 3)) if comparison.end >= 3 else comparison.end, comparison.end
    at = {time: {each.scenario: each.at(results, "gain", time) for each in courses} for time in (early, end)}
    if not all(at[end].values()):
        return None

    def mean(scheme: Scenario, time: float) -> float:
        return estimate(at[time][scheme].values()).mean

    def against(time: float, *schemes: Scenario) -> Sentence:
        one, other = (Span(number(mean(each, time), 1), series_of(each.select_on).color) for each in schemes)
        return [one, " against ", other]

    def after(time: float) -> str:
        return f"{number(time)} {'year' if comparison.in_years else 'cycle'}{'s' * (time != 1)}"

    def leads(one: Scenario, other: Scenario, time: float) -> bool:
        return clearly_above(at[time][one], at[time][other], len(courses) - 1)

    first = max(at[early], key=lambda scheme: mean(scheme, early))
    name = _phrase(first)
    if len(courses) == 1:
        soon, last = (Span(number(mean(first, time), 1), series_of(first.select_on).color) for time in (early, end))
        start: Sentence = [soon, f" SD in {after(early)}, and "] if early < end else []
        gained = [f"{_capital(name)} gains ", *start, last, f"{' SD' * (not start)} in {after(end)}."]
        if not (value := _mean_value(comparison, results)):
            return gained
        return [*gained, " The mean genetic value changes by ", Span(number(value[max(value)].mean, 1)), "."]
    second, rival = (max(set(at[time]) - {first}, key=lambda s: (mean(s, time), s.select_on)) for time in (early, end))
    if not estimate(at[end][rival].values()).can_be_judged:
        gains = f"After {after(end)}, {name} and {_phrase(rival)} gain "
        return [gains, *against(end, first, rival), " SD", without_verdict(first)]
    if leads(first, second, early):
        opening: Sentence = [f"{_capital(name)} leads after {after(early)}, ", *against(early, first, second), " SD"]
        if early == end:
            return [*opening, "."]
        if leads(first, rival, end):
            later = [f", and still does after {number(end)}, ", *against(end, first, rival)]
        else:
            standing = "is ahead" if leads(rival, first, end) else "has caught up"
            later = [f", but after {number(end)} {_phrase(rival)} {standing}, ", *against(end, rival, first)]
        by_scheme = {course.scenario: course for course in courses}
        return [*opening, *later, ".", *_price(by_scheme[first], by_scheme[rival], results, end)]
    best, next_best = sorted(at[end], key=lambda scheme: -mean(scheme, end))[:2]
    if leads(best, next_best, end):
        opening = [f"No scheme leads after {after(early)}, but after {number(end)} {_phrase(best)} does, "]
        return [*opening, *against(end, best, next_best), " SD."]
    opening = [f"{_capital(_phrase(best))} and {_phrase(next_best)} {not_apart(at[end][best], at[end][next_best])}: "]
    return [*opening, *against(end, best, next_best), f" SD after {after(end)}."]


def _price(leader: Course, rival: Course, results: Results, end: float) -> Sentence:
    """What the early lead has cost, where that is clear."""
    lost = [course.at(results, "inbreeding", end) for course in (leader, rival)]
    if not clearly_above(lost[0], lost[1], 1):
        return []
    one, other = (
        Span(f"{max(0, estimate(each.values()).mean):.0%}", series_of(course.scenario.select_on).color)
        for each, course in zip(lost, (leader, rival), strict=True)
    )
    return [" The lead has cost ", one, " of the diversity, against ", other, "."]


def _mean_value(comparison: StrategyComparison, results: Results) -> dict[float, Estimate]:
    """Of the scheme in detail, where dominance or epistasis parts it from the mean breeding value."""
    value, gain = (until_the_end(comparison, comparison.focus, results, name) for name in ("mean_value", "gain"))
    return value if any(abs(value[time].mean - gain[time].mean) > 0.05 for time in value) else {}


def _phrase(scheme: Scenario) -> str:
    return CRITERIA[scheme.select_on].phrase


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _lines(comparison: StrategyComparison, results: Results, measure: str) -> dict[str, dict[float, Estimate]]:
    found = {each.scenario.select_on: until_the_end(comparison, each, results, measure) for each in comparison.courses}
    return {name: line for name, line in found.items() if line}


def _marks(lines: dict[str, dict[float, Estimate]], size: int) -> list[Mark]:
    marks = [mark for name, line in lines.items() for mark in estimate_line(series_of(name), line)]
    return [replace(mark, size=size) if isinstance(mark, Dots) else mark for mark in marks]


def _end_labels(lines: dict[str, dict[float, Estimate]]) -> list[EndLabel]:
    return [EndLabel(line[max(line)].mean, CRITERIA[name].label, series_of(name).color) for name, line in lines.items()]


def _breeders_equation(comparison: StrategyComparison, response: float, highest: float) -> list[Mark]:
    """The first cycle's i·r·σ, repeated at the scheme's average pace as if nothing wore out."""
    if not response > 0.01:
        return []
    slope = response * comparison.focus.last / comparison.focus.times[-1]
    stop = min(comparison.end, highest / slope)
    x, y = [0, stop], [0, slope * stop]
    label = Text(stop, y[-1], "Breeder's equation", align="right", style="italic", size=12, dx=-8)
    return [Line(x, y, INK, 1.4, "dashed", name="Breeder's equation"), label]


def _table(
    comparison: StrategyComparison, lines: dict[str, dict[float, Estimate]], measure: str
) -> list[dict[str, object]]:
    unit = "year" if comparison.in_years else "cycle"
    return [
        {"select_on": name, unit: time, measure: found.mean, "se": found.se}
        for name, line in lines.items()
        for time, found in line.items()
    ]
