"""The Plan step: how many individuals to phenotype."""

from typing import Any

from gpexplore.pipeline.columns import Columns
from gpexplore.pipeline.tasks import Plan, Results
from gpexplore.plots.chart import Sentence, Span, Table, number
from gpexplore.plots.pages.prediction import planning
from gpexplore.scenario.base import SettingSet
from gpexplore.scenario.declare import DISPLAY, real
from gpexplore.studies.prediction.overview import Overview
from gpexplore.studies.prediction.planning import LEVEL, Outlook, advise
from gpexplore.studies.prediction.predict import outlook_from
from gpexplore.ui.components.cards import Card, row
from gpexplore.ui.pages.prediction.limits import check_size
from gpexplore.ui.pages.prediction.step import Draw, ResultStep
from gpexplore.ui.pages.prediction.study import Study

ABOUT_PLANNING = (
    "The dots predict the same test sets from ever more of your individuals. The dashed line has their height, and "
    "the shape that their relationships lead one to expect: differences between subpopulations are learnt early, "
    "the rest slowly. It supposes that new individuals come from the same population and are measured as well."
)
ABOUT_OUTLOOK = "The dashed line and its interval at multiples of the individuals that you have phenotyped."


class PlanOptions(SettingSet):
    target_r = real(
        0.5, (0.01, 0.99), "Target r", "", DISPLAY, stops=[k / 100 for k in range(5, 100)], live=True, digits=2
    )


class PlanStep(ResultStep):
    key, title, order = "plan", "Plan", 40
    option_set = PlanOptions
    waiting = "Tracing the learning curve…"

    @classmethod
    def applies(cls, overview: Overview | None, columns: Columns) -> bool:
        return not columns.other_traits

    def lay_out(self) -> None:
        target = self.page.option_widget("target_r", 220)
        self.cards = [
            Card(self.page.session, planning.PLANNING_TITLE, ABOUT_PLANNING, flex=7, controls=[target]),
            Card(self.page.session, "What to expect", ABOUT_OUTLOOK, flex=4),
        ]
        self.layout = row(*self.cards)

    def keywords(self) -> dict[str, Any]:
        return {"target_r": self.page.option("target_r")}

    def plan(self, study: Study) -> tuple[Plan, Draw]:
        def compute() -> Outlook:
            return study.outlook or outlook_from(study.loaded.source, study.columns, study.analysis, check_size)

        def draw(results: Results, done: bool) -> None:
            outlook = study.outlook = results["outlook"]
            # Until the user sets one, the target is what doubling the data would bring.
            doubled = max(0.05, round(outlook.at(2 * outlook.learning.n_phenotyped)[1], 2))
            self.page.suggest("target_r", min(doubled, 0.99))
            advice = study.advice = advise(outlook, self.page.option("target_r"))
            self.cards[0].show(planning.planning_chart(advice))
            self.cards[1].show(_outlook_table(outlook))
            self.page.banner.state([f"{advice.verdict}."], [advice.detail])

        return Plan({"outlook": compute}), draw


def _outlook_table(outlook: Outlook) -> Table:
    table = outlook.table()
    rows: list[list[Sentence | Span]] = [
        [[number(each.n_training)], Span(number(each.expected_r, 2)), [f"{each.low:.2f}–{each.high:.2f}"]]
        for each in table[table.n_training >= outlook.learning.n_phenotyped].itertuples()
    ]
    reading = f"With no limit on numbers, r would still stay below {outlook.ceiling:.2f}"
    return Table("What to expect", reading, ["Phenotyped", "r", f"{LEVEL:.0%} interval"], rows, table)
