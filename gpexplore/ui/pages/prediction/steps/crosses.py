"""The Crosses step: which pairs to cross, and how much each parent should contribute."""

from functools import partial
from typing import Any, ClassVar

from gpexplore.io.results.outputs import csv_text
from gpexplore.pipeline.columns import Columns
from gpexplore.pipeline.tasks import Plan, Results
from gpexplore.plots.pages.prediction import crosses
from gpexplore.scenario.base import SettingSet
from gpexplore.scenario.declare import DISPLAY, real, whole
from gpexplore.scenario.programme import RATES, Programme
from gpexplore.studies.prediction.crosses import MOST_CROSSES, USUAL_COUNT, MatingPlan, mating_plan
from gpexplore.studies.prediction.decisions import parents_from
from gpexplore.studies.prediction.overview import Overview
from gpexplore.ui.components.cards import Card, column, row
from gpexplore.ui.pages.prediction.step import Draw, ResultStep
from gpexplore.ui.pages.prediction.study import Study

ABOUT_CROSSES = (
    "A cross of two inbred lines gives doubled haploids with the parents' mean, and an SD that follows from the "
    "markers at which they differ and their linkage. Usefulness is the mean plus 1.755 SD: the best tenth. Coancestry "
    "is 0 for a typical pair here and 0.25 for outbred full sibs. Close kin are about as alike as half sibs, or more. "
    "Sexes are not known, so pass over pairs that cannot be mated."
)
ABOUT_TRADE = (
    "Few parents give the most gain now, and use up the diversity that later gain needs. Each point is the best "
    "that contributions can do while the parents' mean coancestry rises by at most ΔF."
)
ABOUT_SHARES = "The optimal contributions at the chosen ΔF. No parent has more than half, which would need selfing."


class CrossOptions(SettingSet):
    crosses = whole(USUAL_COUNT, (1, MOST_CROSSES), "Crosses", "", DISPLAY, stops=(5, 10, 20, 50, 100, 200), live=True)
    delta_f = real(
        Programme.delta_f, (0, 0.5), "Diversity ↔ gain, ΔF", "", DISPLAY, stops=RATES, percent=True, live=True
    )


def _table(name: str, study: Study) -> bytes:
    return csv_text(getattr(_planned(study, **study.found["crosses"]), name)).encode()


class CrossesStep(ResultStep):
    key, title, order = "crosses", "Crosses", 25
    option_set = CrossOptions
    waiting = "Weighing every cross…"
    downloads: ClassVar = {
        f"{name.capitalize()} (CSV)": (f"{name}.csv", partial(_table, name)) for name in ("crosses", "contributions")
    }

    @classmethod
    def applies(cls, overview: Overview | None, columns: Columns) -> bool:
        return not columns.parents

    def lay_out(self) -> None:
        session, widget = self.page.session, self.page.option_widget
        self.cards = [
            Card(session, crosses.CROSSES_TITLE, ABOUT_CROSSES, flex=6, controls=[widget("crosses", 150)]),
            Card(session, crosses.TRADE_TITLE, ABOUT_TRADE, flex=1.1, controls=[widget("delta_f", 200)]),
            Card(session, crosses.SHARES_TITLE, ABOUT_SHARES),
        ]
        self.layout = row(self.cards[0], column(*self.cards[1:], flex=5))

    def keywords(self) -> dict[str, Any]:
        return {name: self.page.option(name) for name in CrossOptions.declared()}

    def plan(self, study: Study) -> tuple[Plan, Draw]:
        def draw(results: Results, done: bool) -> None:
            plan = study.found["mating"] = results["plan"]
            self.cards[0].show(crosses.crosses_table(plan))
            self.cards[1].show(crosses.trade_chart(plan, study.found["frontier"]))
            self.cards[2].show(crosses.shares_table(plan))
            n = len(study.found["parents"].ids)
            self.page.banner.state(crosses.crosses_headline(plan), [f"{n * (n - 1) // 2:,} possible crosses"])
            self.page.remark(study.found["parents"].notes)

        study.found["crosses"] = self.keywords()
        return Plan({"plan": partial(_planned, study, **self.keywords())}), draw


def _planned(study: Study, crosses: int, delta_f: float) -> MatingPlan:
    if "frontier" not in study.found:
        parents = study.found["parents"] = parents_from(study.loaded.source, study.predict())
        study.found["frontier"] = [parents.outcome(parents.shares(rate)) for rate in RATES]
    return mating_plan(study.found["parents"], crosses, delta_f)
