"""Mapping: scan markers and pairs in the training set, then predict from those selected."""

from collections.abc import Sequence
from typing import ClassVar

from gpexplore.models.terms import MODELS
from gpexplore.plots import mapping, scans
from gpexplore.plots.wording import design_of
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.registry import Settings
from gpexplore.scenario import Scenario
from gpexplore.scenario.base import SettingSet
from gpexplore.scenario.declare import DISPLAY, switch, whole
from gpexplore.studies.mapping import MappingStudy
from gpexplore.studies.tasks import Plan, Results, by_replicate
from gpexplore.ui.cards import row
from gpexplore.ui.hosting import HOSTING
from gpexplore.ui.page import page_layout
from gpexplore.ui.scenario_page import Draw, ScenarioPage
from gpexplore.ui.session import Session

ABOUT_MANHATTAN = (
    "Each marker is tested alone, by regressing the training phenotypes on it: t = r√((N − 2)/(1 − r²)). Peaks stand "
    "where a large QTL lies (a bigger triangle is a bigger effect), and the dashed line is your threshold. This is "
    "the first training set of the first trait; every other one has its own scan. Markers that would overlap are "
    "drawn once."
)
ABOUT_DILUTION = (
    "Accuracy from the best markers or pairs of each training set. Too few miss real loci, and too many drown them "
    "in noise, down to the level of all markers. Leakage shows a classic mistake: choosing markers on all the data "
    "before validating. The test set then helps to pick its own predictors, and even pure noise looks predictable."
)
ABOUT_PAIRS = (
    "All pairs of LD-pruned markers are tested for an interaction: the product term in y ~ 1 + a + b + a·b. Dots are "
    "the best pairs, green where they are true ones; an empty square is a true pair that was missed. Click either "
    "to see its genotype means."
)
ABOUT_TWO_LOCUS = (
    "Mean training phenotype for each combination of two genotypes, ±1 SE. Parallel lines mean no interaction. Lines "
    "that cross mean sign epistasis, and lines that fan out mean variance epistasis. A pair that won among many "
    "looks interactive even by chance."
)
ABOUT_CAPTURE = (
    "For four kinds of trait, the heritability that all markers capture in training, V_g/(V_g + V_e), beside the r² "
    "that they reach in the test set. Markers can explain all of an additive trait's variance and still predict "
    "little of it, because each one's effect is poorly estimated."
)
ABOUT_BIAS = (
    "Test phenotypes against their predictions, for the first test set. A slope of 1 means that predicted "
    "differences come true on average. Selected markers were partly lucky, so their predictions are too bold and "
    "the slope falls below 1."
)


class MappingOptions(SettingSet):
    leakage = switch(False, "Leakage", "", DISPLAY)
    pair = whole(1, (1, 1_000_000), "Pair shown", "", DISPLAY)


class Mapping(ScenarioPage):
    key, title, order = "mapping", "Mapping", 2
    preset: ClassVar = {
        "ne": 30_000,
        "n_qtl": 20,
        "H2": 0.5,
        "markers": "threshold",
        "p_threshold": 1e-5,
        "validation": "holdout",
    }
    options = MappingOptions

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._manhattan = self.card(scans.MANHATTAN_TITLE, ABOUT_MANHATTAN, flex=11)
        self._dilution = self.card(
            mapping.DILUTION_TITLE, ABOUT_DILUTION, flex=9, controls=[self.option_widget("leakage", 100)]
        )
        self._pairs = self.card(scans.PAIRS_TITLE, ABOUT_PAIRS, on_pick=lambda keys: self.set_option("pair", min(keys)))
        self._two_locus = self.card(scans.TWO_LOCUS_TITLE, ABOUT_TWO_LOCUS)
        self._capture = self.card(mapping.CAPTURE_TITLE, ABOUT_CAPTURE, flex=1.2)
        self._bias = self.card(scans.BIAS_TITLE, ABOUT_BIAS)
        self.main = page_layout(
            self.banner,
            row(self._manhattan, self._dilution, flex=1.2),
            row(self._pairs, self._two_locus, self._capture, self._bias),
        )

    def check(self, scenario: Scenario) -> None:
        if not MODELS[scenario.model].uses_markers:
            raise UserError("The pedigree model uses no markers, so there is nothing to map. Choose another.", "model")
        HOSTING.check(scenario.replace(markers="all"))

    def study(self, scenarios: Sequence[Scenario], options: Settings) -> tuple[Plan, Draw]:
        scenario, pair = scenarios[0], options["pair"]
        study = MappingStudy(scenario, options["leakage"])

        def draw(results: Results, done: bool) -> None:
            self.show_once(self._manhattan, results, "manhattan", scans.manhattan_chart)
            self.show_once(self._bias, results, "tested", scans.bias_chart)
            self.show_once(self._pairs, results, "pairs", lambda pairs: scans.pair_map_chart(pairs, pair))
            self.show_once(self._two_locus, results, "pairs", lambda pairs: scans.two_locus_chart(pairs, pair))
            if done or any((each, 0) in results for each in study.diluted.values()):
                self._dilution.show(mapping.dilution_chart(study, results))
            if done or any((each, 0) in results for each in study.traits.values()):
                self._capture.show(mapping.capture_chart(study, results))
            if sentence := mapping.mapping_headline(study, results):
                finished = len(by_replicate(results, (scenario,), "r2"))
                self.banner.state(sentence, [f"{scenario.n:,} individuals", *design_of(scenario, finished)])

        return study.plan(), draw
