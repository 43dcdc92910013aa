"""The REML likelihood as a curve over h², and at a few values by hand."""

import numpy as np

from gpexplore.plots.chart import Chart, Dots, Line, Mark, Sentence, Span, Text, axis_around, linear_axis, number
from gpexplore.plots.chart.palette import MUTED
from gpexplore.plots.chart.series import Series
from gpexplore.plots.pages.by_hand.grid import Worked, WorkedTopic, Working, factor, short
from gpexplore.studies.by_hand.herd import Herd
from gpexplore.studies.by_hand.matrices import MATRICES
from gpexplore.studies.by_hand.solutions import likeliest_h2, likelihoods

TITLE = "The likelihood of each h²"
ABOUT = (
    "REML asks how probable the differences among the records are under each h². The estimate is the top of the "
    "curve. Any h² above the dashed line is compatible with the records, at the 95% level."
)
# Half of chi-squared's 95% point on one degree of freedom.
DROP = 1.92
HIGHEST = 0.99


def likelihood_sheet(herd: Herd, h2: float, matrix: str) -> WorkedTopic:
    related = MATRICES[matrix](herd)
    across = np.linspace(0, HIGHEST, 100)
    curve = np.array([point.value for point in likelihoods(herd, related, across.tolist())])
    best = likeliest_h2(herd, related)
    peak, chosen = likelihoods(herd, related, [min(best, HIGHEST), h2])
    plausible = across[curve >= peak.value - DROP]
    low, high = float(plausible.min()), 1.0 if plausible.max() == HIGHEST else float(plausible.max())
    rows = likelihoods(herd, related, sorted({0.0, 0.2, 0.4, 0.6, 0.8, h2}))
    names = [short(row.h2) for row in rows]
    records = [f"y.{index + 1}" for index in related.members if herd.animals[index].phenotype is not None]
    dof = len(records) - 1

    def work(i: int, j: int) -> Working:
        row = rows[i]
        v = f"V = {short(row.h2)} {related.symbol} + {short(1 - row.h2)} I"
        if j == 0:
            squares = short(row.variance * dof)
            return f"With {v}: (y − mean)′ V⁻¹ (y − mean) ÷ {dof} = {squares} ÷ {dof} = {short(row.variance)}", records
        if j == 1:
            return (
                f"With {v}: log|V| + log(1′V⁻¹1) = {short(row.log_determinants)}. The records' values play no part.",
                [],
            )
        working = f"−½ [{dof}×log {short(row.variance)} + {factor(row.log_determinants)} + {dof}] = {short(row.value)}"
        return working, [f"L.{names[i]}.variance", f"L.{names[i]}.log det"]

    table = [[row.variance, row.log_determinants, row.value] for row in rows]
    formula = f"V = h² {related.symbol} + (1 − h²) I, and N records\nlog L = −½ [(N−1) log variance + log det + (N−1)]"
    grid = Worked("L", "At a few values of h²", formula, names, ["variance", "log det", "log L"], table, work)
    color, floor = Series.of_model("add").color, peak.value - DROP
    marks: list[Mark] = [
        Line([0, 1], [floor, floor], MUTED, 1.5, "dashed", name="95% limit"),
        Text(0.02, floor, "Compatible above this line", MUTED, baseline="bottom", dy=3),
        Line(across, curve, color, name="Log likelihood"),
        Dots([peak.h2, h2], [peak.value, chosen.value], [color, MUTED], size=10, tip=["The estimate", "Your h²"]),
    ]
    y = axis_around("Log likelihood", [np.maximum(curve, floor - 2), [floor]], pad=0.1)
    reading = f"Blue dot: the estimate. Grey dot: your h² of {short(h2)}."
    chart = Chart(TITLE, reading, linear_axis("h²", 0, 1, pad=0.02), y, marks, {"h2": across, "log_likelihood": curve})
    doubt = f", but any value from {number(low, 2)} to {number(high, 2)} is compatible with them."
    headline: Sentence = [f"These {dof + 1} records are likeliest at ", Span(f"h² = {number(best, 2)}", color), doubt]
    if np.ptp(curve) < 1e-9:
        headline = [
            Span("Every h² is as likely"),
            ": animals that are all equally related cannot tell genes from noise.",
        ]
    return WorkedTopic(headline, [grid], {"h2": best, "h2_low": low, "h2_high": high}, chart=chart)
