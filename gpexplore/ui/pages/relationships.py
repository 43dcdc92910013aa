"""Relationships: what the choice of matrix does to heritability and accuracy."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from gpexplore.genetics.grm import GRMS
from gpexplore.models.validation import MIN_TEST
from gpexplore.plots import matrices, structure
from gpexplore.plots.portrait import LD_TITLE, ld_chart
from gpexplore.plots.wording import design_of
from gpexplore.runtime.registry import Settings
from gpexplore.scenario import Scenario
from gpexplore.scenario.base import SettingSet
from gpexplore.scenario.declare import DISPLAY, choice, real, twentieths
from gpexplore.studies.matrices import MatrixStudy
from gpexplore.studies.tasks import Plan, Results, by_replicate
from gpexplore.ui import markup
from gpexplore.ui.cards import row
from gpexplore.ui.page import page_layout
from gpexplore.ui.scenario_page import Draw, ScenarioPage
from gpexplore.ui.session import Session

ABOUT_ERROR = (
    "Each matrix estimates the heritability of the same simulated traits; boxes hold the middle half of the errors. "
    "On markers pruned for LD the matrices hardly differ. With all markers, a stretch of strong LD is counted many "
    "times over, which the LD-aware matrices undo. "
    + " ".join(f"{entry.label}: {entry.description}" for entry in GRMS.in_order())
)
ABOUT_TABLE = (
    "Variances are REML estimates on everyone, with each matrix scaled so that they mean the same thing. Test r is "
    "the cross-validated correlation of prediction and phenotype. All matrices meet the same traits and folds, so "
    "each gain is a mean of paired differences, with the margin of its 95% interval."
)
ABOUT_PCA = (
    "Individuals on the two leading eigenvectors of the VanRaden matrix, coloured by k-means cluster or by the first "
    "trait. Hold the mouse button and draw around some: they become the test set, and the table shows how well the "
    "rest predict them."
)
ABOUT_HEAT = (
    "The matrix chosen in the sidebar, with individuals ordered by Ward clustering. Blocks along the diagonal are "
    "subpopulations or families. Large populations show a sample."
)
ABOUT_SPREADS = "The histogram of relationships between different individuals under each matrix, on one scale."
ABOUT_LD = (
    "Mean r² against distance. The dotted line is the best fit of r = exp(−λd), which the Decaying LD matrix uses "
    "when λ is fitted; real LD seldom falls exponentially, as the gap shows."
)
ABOUT_LOCAL = "r² between neighbouring markers. Dark squares are blocks of markers that say nearly the same thing."


class RelationshipOptions(SettingSet):
    colour = choice("cluster", {"cluster": "Cluster", "trait": "Trait"}, "Colour", "", DISPLAY)
    window = real(0.5, (0, 1), "Along the genome", "", DISPLAY, stops=twentieths(0, 20), percent=True, live=True)


class Relationships(ScenarioPage):
    key, title, order = "relationships", "Relationships", 3
    preset: ClassVar = {
        "population": "structured", "n": 500, "chromosomes": 3, "length_mb": 1, "ne": 5000, "fst": 0.2, "H2": 0.7,
        "effects": "normal", "qtl_fraction": 0.1, "causal_maf": 0.05, "causal_r2": 0.2, "drop_duplicates": True,
        "fit_decay": True, "variances": "estimated", "replicates": 100,
    }  # fmt: skip
    hidden = ("model", "markers", "variances")
    main_settings = (
        "population", "genotypes", "design", "n", "H2", "n_qtl", "n_pairs", "causal_region", "hide_causal", "grm", "pcs",
        "validation", "replicates",
    )  # fmt: skip
    also_offered = ("decay_rate", "fit_decay", "clusters", "scan_r2")
    options = RelationshipOptions

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._errors = self.card(matrices.ERROR_TITLE, ABOUT_ERROR, flex=11)
        self._table = self.card(matrices.TABLE_TITLE, ABOUT_TABLE, flex=9)
        colour = [self.option_widget("colour", 100)]
        self._pca = self.card(
            structure.PCA_TITLE, ABOUT_PCA, flex=1.15, controls=colour, on_pick=self._test, lasso=True
        )
        self._heat = self.card(structure.HEAT_TITLE, ABOUT_HEAT, flex=0.85)
        self._spreads = self.card(matrices.SPREADS_TITLE, ABOUT_SPREADS)
        self._ld = self.card(LD_TITLE, ABOUT_LD)
        self._local = self.card(structure.LOCAL_TITLE, ABOUT_LOCAL, controls=[self.option_widget("window", 170)])
        self.main = page_layout(
            self.banner,
            row(self._errors, self._table),
            row(self._pca, self._heat, self._spreads),
            row(self._ld, self._local, flex=0.85),
            min_height=840,
        )

    def study(self, scenarios: Sequence[Scenario], options: Settings) -> tuple[Plan, Draw]:
        scenario = scenarios[0]
        study, by_trait = MatrixStudy(scenario), options["colour"] == "trait"
        tested = scenario.test_set if "test_set" in Scenario.applicable(scenario.settings) else ()
        left_out = [f"{entry.label} needs a map" for name, entry in GRMS.items() if name not in study.high_ld]
        last = [*study.high_ld][-1]

        def draw(results: Results, done: bool) -> None:
            self.show_once(
                self._pca, results, "structure", lambda found: structure.structure_chart(found, by_trait, tested)
            )
            self.show_once(
                self._heat, results, "heat", lambda found: structure.matrix_chart(found, GRMS[scenario.grm].label)
            )
            self.show_once(self._ld, results, "linkage", lambda found: ld_chart(found, with_fit=True))
            self.show_once(self._local, results, "local", structure.local_ld_chart)
            if all(("spread", name) in results for name in study.high_ld):
                self.show_once(
                    self._spreads, results, ("spread", last), lambda found: matrices.spreads_chart(study, results)
                )
            if sentence := matrices.comparison_headline(study, results):
                self._errors.show(matrices.error_chart(study, results))
                self._table.show(matrices.comparison_table(study, results))
                finished = len(by_replicate(results, (study.high_ld[last],), "r"))
                self.banner.state(sentence, [f"{scenario.n:,} individuals", *design_of(scenario, finished), *left_out])

        return study.plan(options["window"]), draw

    def buttons(self) -> list[str]:
        clear = markup.button("Clear the test set", self.session.action((self, "clear"), self._clear), "close", "chip")
        return [clear] * ("test_set" in self.view.given) + super().buttons()

    def _test(self, individuals: list[int]) -> None:
        if not self.scenarios or not MIN_TEST <= len(individuals) <= self.scenarios[0].n - 10:
            self.session.toast(f"Draw around at least {MIN_TEST} individuals, and leave 10 or more to train on.")
            return
        chosen = {"validation": "chosen", "test_set": tuple(sorted(individual + 1 for individual in individuals))}
        self.change(replace(self.view, given={**self.view.given, **chosen}))

    def _clear(self) -> None:
        self.change(self.view.without("test_set").without("validation"))
