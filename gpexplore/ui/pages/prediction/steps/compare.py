"""The Compare step: other models or matrices on the same test sets."""

from gpexplore.io.wording import shortened
from gpexplore.pipeline.columns import Columns
from gpexplore.pipeline.tasks import Plan, Results
from gpexplore.plots.pages.prediction import comparison
from gpexplore.scenario.base import SettingSet
from gpexplore.scenario.declare import DISPLAY, choice
from gpexplore.studies.prediction.comparison import Comparison, plan_comparison, rivals_of
from gpexplore.studies.prediction.overview import Overview
from gpexplore.ui.components.cards import Card, column, row
from gpexplore.ui.pages.prediction.limits import check_size
from gpexplore.ui.pages.prediction.step import Draw, ResultStep
from gpexplore.ui.pages.prediction.study import Study

ABOUT_GAIN = (
    "Each rival's r less that of your choice, fold by fold. They meet the same test sets, so the luck of the split "
    "cancels. Folds share training data, so the interval is somewhat too narrow: distrust a bar that barely clears 0."
)
ABOUT_SCORES = "r is the correlation of prediction and phenotype in the test sets, and h² the training sets' mean."
ABOUT_FOLDS = "Some test sets are harder for every rival. That is why rivals are compared fold by fold."


class CompareOptions(SettingSet):
    compare = choice("model", {"model": "Models", "grm": "Matrices"}, "Compare", "", DISPLAY)


class CompareStep(ResultStep):
    key, title, order = "compare", "Compare", 30
    option_set = CompareOptions
    waiting = "Fitting the rivals…"

    @classmethod
    def applies(cls, overview: Overview | None, columns: Columns) -> bool:
        return not columns.other_traits

    def lay_out(self) -> None:
        what = self.page.option_widget("compare", 125)
        self.cards = [
            Card(self.page.session, comparison.GAIN_TITLE, ABOUT_GAIN, flex=6, controls=[what]),
            Card(self.page.session, comparison.SCORES_TITLE, ABOUT_SCORES),
            Card(self.page.session, comparison.FOLDS_TITLE, ABOUT_FOLDS),
        ]
        self.layout = row(self.cards[0], column(*self.cards[1:], flex=7.5))

    def script(self, study: Study) -> str:
        setting = self.page.option("compare")
        rivals = rivals_of(setting, study.analysis, study.loaded.overview.n_in_pedigree > 0)
        given = {**study.analysis.given, **study.options}
        return study.loaded.origin.script(study.columns, given, {setting: [rival.name for rival in rivals]})

    def plan(self, study: Study) -> tuple[Plan, Draw]:
        setting = self.page.option("compare")
        chosen = study.analysis.settings[setting]
        rivals = rivals_of(setting, study.analysis, study.loaded.overview.n_in_pedigree > 0)

        def draw(results: Results, done: bool) -> None:
            if chosen not in results:
                return
            found = Comparison(setting, chosen, rivals, dict(results))
            if done:
                study.comparisons[setting] = found
            self.cards[0].show(comparison.gain_chart(found))
            self.cards[1].show(comparison.scores_table(found))
            self.cards[2].show(comparison.folds_chart(found))
            design = [shortened(study.columns.trait or ""), f"test sets: {len(results[chosen].r)}, the same for all"]
            self.page.banner.state(
                comparison.comparison_headline(found), [*design, f"{len(results)} of {len(rivals)} done"]
            )

        return plan_comparison(study.loaded.source, study.columns, study.analysis, setting, rivals, check_size), draw
