"""What one scheme's gain costs: variance, good alleles, and diversity along the frontier."""

import numpy as np

from gpexplore.pipeline.tasks import Results
from gpexplore.plots.chart import Axis, Band, Chart, Dots, Line, Mark, Text, axis_around, linear_axis, number
from gpexplore.plots.chart.palette import AMBER, FAINT, INK, MUTED, PAPER, SLATE
from gpexplore.plots.chart.wording import so_far
from gpexplore.plots.pages.breeding.courses import series_of, time_axis, unfinished, until_the_end
from gpexplore.studies.breeding.comparison import FRONTIER_REPLICATES, Course, StrategyComparison
from gpexplore.studies.estimates import estimate

VARIANCE_TITLE, ALLELES_TITLE, FRONTIER_TITLE = "Variance", "Good alleles", "Gain against inbreeding"


def variance_chart(comparison: StrategyComparison, results: Results) -> Chart | None:
    focus = comparison.focus
    lines = [until_the_end(comparison, focus, results, measure) for measure in ("var_a", "var_genic")]
    if not lines[0]:
        return None
    times, series = list(lines[0]), series_of(focus.scenario.select_on)
    left, genic = (np.array([found.mean for found in line.values()]) for line in lines)
    top = np.maximum(left, genic)
    y = _shares("Of the founders'", max(1.0, top.max()))
    tips = [f"{number(time)}: {a:.0%} left, {g - a:.0%} Bulmer" for time, a, g in zip(times, left, genic, strict=True)]
    marks: list[Mark] = [
        Band(times, 0 * left, left, series.color, 0.25),
        Band(times, left, top, AMBER, 0.55),
        Band(times, top, np.maximum(top, 1), FAINT, 0.22),
        Line(times, left, series.color, 2, name="Additive variance"),
        Dots(times, left, series.color, series.marker, 4, tip=tips),
        Text(
            [comparison.end] * 2, [y.high] * 2, ["Drift and fixation", "Bulmer effect"], [MUTED, AMBER], "right", "top",
            "bold", 12, dx=-4, dy=[-8, -24],
        ),
    ]  # fmt: skip
    table = {"time": times, "var_a": left, "var_genic": genic}
    reading = f"{series.label}: {left[-1]:.0%} is left{unfinished([focus], results)}"
    return Chart(VARIANCE_TITLE, reading, time_axis(comparison), y, marks, table)


def alleles_chart(comparison: StrategyComparison, results: Results) -> Chart | None:
    focus = comparison.focus
    if not (histories := focus.histories(results)):
        return None
    series, history = series_of(focus.scenario.select_on), histories[min(histories)]
    times = focus.times[: history.cycles + 1]
    times, paths = times[times <= comparison.end], history.frequencies[times <= comparison.end].T
    lost = (paths[:, 0] > 0) & (paths[:, -1] == 0)
    when = times[np.argmax(paths[lost] == 0, axis=1)]
    tips = [
        f"Locus {rank + 1} by effect: lost at {number(at)}" for rank, at in zip(np.flatnonzero(lost), when, strict=True)
    ]

    def strands(chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One line with gaps costs a browser less than one to each locus."""
        gapped = np.pad(chosen, ((0, 0), (0, 1)), constant_values=np.nan)
        return np.tile(np.append(times, np.nan), len(chosen)), gapped.ravel()

    marks: list[Mark] = [
        Line(*strands(paths[~lost]), series.color, 1, alpha=0.3, name="Kept"),
        Line(*strands(paths[lost]), INK, 1, alpha=0.7, name="Lost"),
        Dots(when, 0 * when, PAPER, "circle", 7, outline=INK, tip=tips, name="Lost"),
    ]
    share = estimate(each["lost"][len(times) - 1] for each in histories.values()).mean
    locus, cycle = np.divmod(np.arange(paths.size), len(times))
    table = {"locus": locus + 1, "cycle": cycle, "frequency": paths.ravel()}
    reading = f"{series.label}: {share:.0%} are lost (○){unfinished([focus], results)}"
    return Chart(ALLELES_TITLE, reading, time_axis(comparison), _shares("Frequency", 1), marks, table)


def frontier_chart(comparison: StrategyComparison, results: Results) -> Chart | None:
    def point(course: Course) -> tuple[float, float] | None:
        """Every point rests on the same replicates."""
        found = [course.at(results, measure, comparison.end) for measure in ("inbreeding", "gain")]
        f, gain = (estimate(v for k, v in values.items() if k < FRONTIER_REPLICATES).mean for values in found)
        return (f, gain) if np.isfinite(gain) else None

    if not comparison.focus.histories(results):
        return None
    frontier = {rate: at for rate, course in comparison.frontier.items() if (at := point(course))}
    schemes = {course.scenario.select_on: at for course in comparison.courses if (at := point(course))}
    everything = np.array([*frontier.values(), *schemes.values()]).reshape(-1, 2)
    x = linear_axis("Inbreeding at the end", 0, max(0.1, 1.12 * everything[:, 0].max(initial=0)), 4)
    y = axis_around("Gain at the end", [everything[:, 1], everything[:, 1] * 0.8], 4, 0.1)
    focus = series_of(comparison.focus.scenario.select_on)
    marks: list[Mark] = []
    if frontier:
        f, gain = np.array(list(frontier.values())).T
        rates = [f"{number(100 * rate)}%" for rate in frontier]
        tips = [
            f"ΔF {rate}: gain {number(g, 2)}, inbreeding {number(at, 2)}"
            for rate, at, g in zip(rates, f, gain, strict=True)
        ]
        marks += [
            Line(f, gain, focus.color, 1.6, "dashed", name="Optimal contributions"),
            Dots(f, gain, PAPER, size=8, outline=focus.color, tip=tips, name="Optimal contributions"),
            Text(f, gain, rates, SLATE, "center", "bottom", size=11, dy=7),
        ]
    for name, (inbreeding, height) in schemes.items():
        series = series_of(name)
        tip = f"{series.label}: gain {number(height, 2)}, inbreeding {number(inbreeding, 2)}"
        marks.append(Dots([inbreeding], [height], series.color, series.marker, 11, tip=tip, name=series.label))
    if named := [series_of(name) for name in schemes]:  # level with their points, as a legend's would pass for more
        labels, colors = [each.label for each in named], [each.color for each in named]
        heights = [height for _, height in schemes.values()]
        marks.append(Text(everything[:, 0].max(), heights, labels, colors, style="bold", size=12, dx=10))
    table = [{"scheme": name, "inbreeding": at[0], "gain": at[1]} for name, at in schemes.items()]
    table += [
        {"scheme": "optimal", "delta_f": rate, "inbreeding": at[0], "gain": at[1]} for rate, at in frontier.items()
    ]
    drawn = [*comparison.courses, *comparison.frontier.values()]
    wanted = comparison.focus.scenario.replace(replicates=min(FRONTIER_REPLICATES, comparison.focus.replicates))
    done = so_far((min(wanted.replicates, course.finished(results)) for course in drawn), wanted)
    return Chart(FRONTIER_TITLE, f"○ {focus.label} with optimal contributions, by ΔF{done}", x, y, marks, table)


def _shares(label: str, top: float) -> Axis:
    return Axis(label, -0.04 * top, 1.03 * top, {0.0: "0", 0.5: "50%", 1.0: "100%"})
