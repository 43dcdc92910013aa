"""The GWAS step: which markers are associated with the trait."""

from typing import Any, ClassVar

from gpexplore.io.results.outputs import csv_text
from gpexplore.io.wording import shortened
from gpexplore.models.association import SCANS
from gpexplore.pipeline.columns import SCAN_OPTIONS, Columns
from gpexplore.pipeline.tasks import Plan, Results
from gpexplore.plots.chart.quantiles import ABOUT_QQ, QQ_TITLE, qq_chart
from gpexplore.plots.pages.gwas import charts
from gpexplore.plots.pages.gwas.report import TABLE, scan_report
from gpexplore.scenario import Analysis
from gpexplore.scenario.base import SettingSet
from gpexplore.scenario.declare import DISPLAY, choice
from gpexplore.scenario.plugins import plugin_lines
from gpexplore.studies.gwas.scan import SETTINGS, Association, scan_analysis, scan_from
from gpexplore.studies.prediction.overview import Overview
from gpexplore.ui.components.cards import Card, column, row
from gpexplore.ui.pages.prediction.limits import check_size
from gpexplore.ui.pages.prediction.step import Downloads, Draw, ResultStep
from gpexplore.ui.pages.prediction.study import Study


class ScanOptions(SettingSet):
    test = choice("mixed", {scan.name: scan.label for scan in reversed(SCANS.in_order())}, "Test", "", DISPLAY)


def _scan(study: Study) -> Association:
    columns, analysis = study.found[ScanStep.key]
    return scan_from(study.loaded.source, columns, analysis, check_size)


class ScanStep(ResultStep):
    key, title, order = "gwas", "GWAS", 60
    option_set = ScanOptions
    waiting = "Testing the markers…"
    downloads: ClassVar[Downloads] = {
        "Scan report (HTML)": ("gwas.html", lambda study: scan_report(_scan(study), study.loaded.origin)),
        "Every marker (CSV)": (TABLE, lambda study: csv_text(_scan(study).table).encode()),
    }

    @classmethod
    def applies(cls, overview: Overview | None, columns: Columns) -> bool:
        return not columns.parents and (overview is None or overview.n_markers > 0)

    def lay_out(self) -> None:
        session, test = self.page.session, self.page.option_widget("test", 175)
        self.cards = [
            Card(session, charts.MANHATTAN_TITLE, charts.ABOUT_MANHATTAN, controls=[test]),
            Card(session, QQ_TITLE, ABOUT_QQ, flex=4),
            Card(session, charts.MARKERS_TITLE, charts.ABOUT_MARKERS, flex=7),
        ]
        self.layout = column(row(self.cards[0]), row(*self.cards[1:]))

    def script(self, study: Study) -> str:
        columns, analysis = self._asked(study)
        lines = study.loaded.origin.keyword_lines(columns, analysis.given)
        ending = [")", "print(found.summary)", "print(found.strongest(10))", ""]
        return "\n".join(
            ["from gpexplore import gwas", *plugin_lines(analysis.given), "found = gwas(", *lines, *ending]
        )

    def plan(self, study: Study) -> tuple[Plan, Draw]:
        asked = study.found[self.key] = self._asked(study)

        def compute() -> tuple[Any, ...]:
            found = scan_from(study.loaded.source, *asked, check_size)
            return found, charts.manhattan_chart(found), qq_chart(found.scan.quantiles()), charts.markers_table(found)

        def draw(results: Results, done: bool) -> None:
            found, *contents = results["scan"]
            for card, content in zip(self.cards, contents, strict=True):
                card.show(content)
            self.page.banner.state(charts.scan_headline(found), charts.scan_design(found))
            first = [f"A scan takes one trait: {shortened(found.summary['trait'])}."] * bool(study.columns.other_traits)
            self.page.remark([*first, *found.cautions])

        return Plan({"scan": compute}), draw

    def _asked(self, study: Study) -> tuple[Columns, Analysis]:
        """What the sidebar says of predictions alone is passed over."""
        given = study.columns.for_trait(study.columns.trait or "").given()
        settings = {name: value for name, value in study.analysis.given.items() if name in SETTINGS}
        columns = Columns.of(**{name: value for name, value in given.items() if name in SCAN_OPTIONS})
        return columns, scan_analysis(settings | {"scan": self.page.option("test")})
