"""LD decay, the histogram of relationships, and principal components."""

from collections.abc import Sequence

import numpy as np

from gpexplore.genetics.ld_decay import exponential, fit_decay_rate
from gpexplore.genetics.marker_map import BP_PER_MORGAN
from gpexplore.genetics.structure import Components
from gpexplore.plots.chart import (
    Axis,
    Band,
    Boxes,
    Chart,
    Dots,
    Line,
    Mark,
    Text,
    axis_around,
    linear_axis,
    message_chart,
    number,
)
from gpexplore.plots.chart.palette import INK, SLATE, VERMILION
from gpexplore.plots.chart.series import Series
from gpexplore.runtime.arrays import Array, Floats, Ints
from gpexplore.studies.explore.genotype_summary import LdSummary, PcaPoints, Spread, some_individuals

LD_TITLE, SPREAD_TITLE, PCA_TITLE = "LD decay", "Relatedness (GRM)", "Population structure (PCA)"
NO_MARKERS = "No marker was selected."
# Below this SD of relationships, a typical pair is more distant than cousins.
UNRELATED_SD = 0.1


def distance_unit(morgans: float, in_cm: bool) -> tuple[str, float]:
    """The unit that suits an axis of this length, and how many of it make a Morgan."""
    if in_cm:
        return "cM", 100
    reach = morgans * BP_PER_MORGAN
    unit, size = ("Mb", 1e6) if reach > 3e6 else ("kb", 1e3) if reach >= 3e3 else ("bp", 1)
    return unit, BP_PER_MORGAN / size


def ld_chart(linkage: LdSummary, with_fit: bool = False) -> Chart:
    decay = linkage.decay
    if not len(decay.r2):
        return message_chart(
            LD_TITLE, f"The markers are unlinked or unmapped.\nChance alone gives r² = {1 / decay.n:.2g}."
        )
    unit, per_morgan = distance_unit(decay.morgans[-1], linkage.in_cm)
    distance = decay.morgans * per_morgan
    x = linear_axis(f"Marker distance ({unit})", 0, 1.02 * distance[-1], 4)
    rate, morgans = (with_fit and fit_decay_rate(decay)) or 0.0, np.linspace(0, 1, 60) ** 2 * decay.morgans[-1]
    fitted = (morgans, exponential(morgans, rate, decay.n)) if with_fit else None
    curves = [
        ("fitted (Hill and Weir)" if linkage.is_fitted else "expected", linkage.expected, INK, "dashed"),
        (f"fitted λ = {float(f'{rate:.2g}'):,g}", fitted, VERMILION, "dotted"),
    ]
    highest = max([decay.r2.max(), *(curve[1].max() for _, curve, _, _ in curves[:1] if curve)])
    y = linear_axis("Mean r²", 0, 1.08 * highest, 3)
    tips = [f"{at:.3g} {unit}: r² = {r2:.3f}" for at, r2 in zip(distance, decay.r2, strict=True)]
    marks: list[Mark] = [
        Band(distance, 0, decay.r2, alpha=0.12),
        Line(distance, decay.r2),
        Dots(distance, decay.r2, alpha=0, size=10, tip=tips),
    ]
    table = {f"distance_{unit}": distance, "r2": decay.r2, "pairs": decay.pairs}
    for row, (name, curve, color, dash) in enumerate(entry for entry in curves if entry[1]):
        assert curve
        marks.append(Line(curve[0] * per_morgan, curve[1], color, 1.4, dash))
        sample = "– –" if dash == "dashed" else "···"
        marks.append(Text(x.high, y.high, f"{sample} {name}", color, "right", "top", "italic", 12, dy=-4 - 15 * row))
        table["exponential" if curve is fitted else name.split()[0]] = np.interp(decay.morgans, *curve)
    half = decay.half_distance()
    reading = (
        f"LD between markers halves within {float(f'{half * per_morgan:.2g}'):g} {unit}"
        if half
        else "LD changes little with distance"
    )
    return Chart(LD_TITLE, reading, x, y, marks, table)


def central_range(spreads: Sequence[Spread], tail: float = 0.0005) -> tuple[float, float]:
    ends = [
        spread.edges[np.searchsorted(spread.shares.cumsum(), [tail, 1 - tail]) + np.array([0, 1])] for spread in spreads
    ]
    return float(np.min(ends)), float(np.max(ends))


def percent_between(spread: Spread, edges: Floats) -> Floats:
    return 100 * np.diff(np.interp(edges, spread.edges, np.append(0, spread.shares.cumsum())))


def spread_chart(spread: Spread | None) -> Chart:
    if spread is None:
        return message_chart(SPREAD_TITLE, NO_MARKERS)
    edges = np.linspace(*central_range([spread]), 37)
    percent = percent_between(spread, edges)
    tips = [
        f"{number(low, 3)} to {number(high, 3)}: {share:.2f}% of pairs"
        for low, high, share in zip(edges, edges[1:], percent, strict=False)
    ]
    verdict = "Most pairs are barely related" if spread.sd < UNRELATED_SD else "Relationships vary widely"
    return relationship_histogram(SPREAD_TITLE, f"{verdict} (SD {spread.sd:.2g})", edges, percent, tips, 3)


def relationship_histogram(
    title: str, reading: str, edges: Floats, percent: Floats, tips: Sequence[str], y_ticks: int
) -> Chart:
    gap = 0.06 * (edges[1] - edges[0])
    return Chart(
        title,
        reading,
        linear_axis("Genomic relationship", edges[0], edges[-1], 4, pad=0.04),
        linear_axis("% of pairs", 0, 1.06 * percent.max(), y_ticks),
        [Boxes(edges[:-1] + gap, 0, edges[1:] - gap, percent, tip=tips)],
        {"from": edges[:-1], "to": edges[1:], "percent_of_pairs": percent},
    )


def pca_axes(components: Components) -> tuple[Axis, Axis]:
    first, second = (
        axis_around(f"PC{k + 1} ({components.shares[k]:.1%})", [components.scores[:, k]], 4 - k) for k in (0, 1)
    )
    return first, second


def group_series(names: Sequence[str]) -> list[Series]:
    """Groups start from the colours that the first models leave free."""
    return [Series.numbered(name, index + 3) for index, name in enumerate(names)]


def individuals_named(ids: Array | None, n: int) -> tuple[dict[str, Array], Array]:
    """The columns that tell individuals apart in a table, and each one's name for a tip."""
    numbers = {"individual": np.arange(n) + 1}
    if ids is None:
        return numbers, np.array([f"No. {k + 1}" for k in range(n)], object)
    return numbers | {"id": ids}, np.asarray(ids, object)


def grouped_dots(scores: Floats, group: Ints, names: Sequence[str], shown: Ints, tips: Array) -> list[Mark]:
    marks: list[Mark] = []
    for index, series in enumerate(group_series(names)):
        members = shown[group[shown] == index]
        marks.append(
            Dots(
                scores[members, 0],
                scores[members, 1],
                series.color,
                series.marker,
                5,
                0.65,
                tip=[f"{tip}: {series.label}" for tip in tips[members]],
                key=members,
                name=series.label,
            )
        )
    return marks


def pca_chart(layout: PcaPoints | None) -> Chart:
    if layout is None:
        return message_chart(PCA_TITLE, NO_MARKERS)
    scores, group = layout.components.scores, layout.group
    shown = some_individuals(len(scores))
    named, tips = individuals_named(layout.ids, len(scores))
    table = {**named, "pc1": scores[:, 0], "pc2": scores[:, 1]}
    reading = f"Two axes hold {layout.components.shares.sum():.1%} of the variance"
    if group is None:
        marks: list[Mark] = [Dots(scores[shown, 0], scores[shown, 1], SLATE, size=4, alpha=0.5, tip=tips[shown])]
    else:
        marks = grouped_dots(scores, group, layout.group_names, shown, tips)
        table["group"] = np.array(layout.group_names)[group]
        within = sum(scores[group == k].var(axis=0).sum() * np.mean(group == k) for k in np.unique(group))
        separate = within < 0.4 * scores.var(axis=0).sum()
        kind = layout.group_names[1].split()[0].lower()
        reading = f"The {kind}s (colours) {'separate' if separate else 'overlap'}"
    return Chart(PCA_TITLE, reading, *pca_axes(layout.components), marks, table, grid=False)
