"""A figure's rows, computed or resumed, and the tables made of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from gpexplore.pipeline.allowance import check_scenario_fits
from gpexplore.scenario.values import as_text
from gpexplore.studies.papers.cells import Part, Rows
from gpexplore.studies.papers.claims import NOT_AVAILABLE, Finding, Verdict
from gpexplore.studies.papers.figure import Figure, FigureDesign, Panel
from gpexplore.studies.papers.quantities import Quantity


@dataclass(frozen=True, eq=False)
class Reproduction:
    figure: Figure
    design: FigureDesign
    rows: Rows

    @cached_property
    def findings(self) -> list[Finding]:
        """No verdict is given before all the rows are in."""
        found = self.design.findings(self.rows)
        return [replace(each, verdict=Verdict.UNFINISHED, detail="") for each in found] if self.unfinished else found

    @cached_property
    def unfinished(self) -> str:
        """How far it has come, or nothing once it is complete."""
        parts = parts_of(self.design)
        done = sum(part in self.rows for part in parts)
        return f"Unfinished: {done:,} of {len(parts):,} runs" if done < len(parts) else ""

    @property
    def sizes(self) -> str:
        return self.unfinished or self.design.sizes

    def comparison(self) -> pd.DataFrame:
        """The published numbers and orderings beside ours."""
        return pd.DataFrame(
            {
                "figure": self.figure.name, "claim": each.claim, "kind": each.kind, "published": each.published,
                "ours": each.ours.mean, "se": each.ours.se, "replicates": each.ours.count,
                "verdict": each.verdict.value, "detail": each.detail, "sizes": self.sizes,
                "caveat": self.design.caveat,
            }
            for each in self.findings
        )  # fmt: skip


def check_fits(design: FigureDesign) -> None:
    for cell in design.cells:
        if cell.scenario:
            check_scenario_fits(cell.scenario)


def parts_of(design: FigureDesign) -> list[Part]:
    return [(cell, part) for cell in design.cells for part in range(cell.parts)]


def panel_records(panel: Panel, rows: Rows) -> list[dict[str, Any]]:
    records = []
    drawn = [(panel.y_label, panel.points), (f"{panel.y_label}: {panel.dots_label.lower()}", panel.dots)]
    for measure, (series, x), quantity in ((name, *point) for name, points in drawn for point in points.items()):
        found = quantity.estimate(rows)
        place = {"series": series, "x": x.replace("\n", " ") if isinstance(x, str) else x, "measure": measure}
        values = {"mean": found.mean, "se": found.se, "replicates": found.count}
        published = panel.published.get((series, x), NOT_AVAILABLE)
        records.append({**place, **values, "published": published, "settings": _settings(quantity)})
    return records


def _settings(quantity: Quantity) -> str:
    """What to give `gpexplore run` after --set, where the point is one scenario."""
    cell, *others = quantity.cells
    given = cell.scenario.given if cell.scenario and not others else {}
    return " ".join(f"{name}={as_text(value)}" for name, value in given.items())
