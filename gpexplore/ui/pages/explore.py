"""Explore: how accuracy grows with sample size, beside a portrait of the genotypes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

from gpexplore.plots import portrait
from gpexplore.plots.curve import FORMULAS, MEASURES, TITLE, curve_chart, curve_headline
from gpexplore.plots.wording import design_of
from gpexplore.runtime.registry import Settings
from gpexplore.scenario import Scenario
from gpexplore.scenario.base import SettingSet
from gpexplore.scenario.declare import DISPLAY, choice
from gpexplore.studies.curve import Curve, plan_curves
from gpexplore.studies.estimates import estimate
from gpexplore.studies.portrait import portrait_tasks
from gpexplore.studies.tasks import Plan, Results
from gpexplore.ui import markup
from gpexplore.ui.cards import column, row
from gpexplore.ui.page import page_layout
from gpexplore.ui.scenario_page import Draw, ScenarioPage
from gpexplore.ui.session import Session
from gpexplore.ui.view import MAX_PINS

ABOUT_CURVE = (
    "Each point is a cross-validation of that many individuals, averaged over simulated traits. Only the genetic "
    "part of a phenotype can be predicted, so r² is bounded by H²; but a small test set adds about 1/(its size) by "
    "chance, which lifts the first points above theory. The dashed line is the expectation from the eigenvalues d "
    "of the training matrix: accuracy² = (1 − 1/mean(1/v))/H², with v = H²d + 1 − H². Daetwyler's formula, θ/(1 + θ) "
    "with θ = N·H²/Me, assumes independent loci. Theory is drawn for additive traits without marker selection."
)
ABOUT_LD = (
    "The mean squared correlation of two markers at each distance. Recombination breaks it down, faster in a larger "
    "population, and markers can only stand in for the causal loci that they are correlated with. The dashed line "
    "is Hill and Weir's expectation at C = 4·Ne·Morgans or, in a cross, (1 − 2c)²."
)
ABOUT_SPREAD = (
    "The relationships between different individuals, in the matrix that the model uses. G-BLUP predicts from "
    "relatives, so the wider the histogram, the more each individual tells about the others. One over its variance "
    "is Me, the effective number of independent segments."
)
ABOUT_PCA = (
    "Each individual on the two leading eigenvectors of the matrix that the model uses. One cloud means a "
    "well-mixed population; clusters mean subpopulations or families."
)


class ExploreOptions(SettingSet):
    measure = choice("r2", {name: about.label for name, about in MEASURES.items()}, "Measure", "", DISPLAY)
    theory = choice(
        "spectral",
        {"spectral": "Spectral", "corrected": "Corrected Daetwyler", "daetwyler": "Daetwyler"}
        | {"all": "All three", "none": "None"},
        "Theory", "", DISPLAY,
    )  # fmt: skip


class Explore(ScenarioPage):
    key, title, order = "explore", "Explore", 1
    compared = ("add",)
    options = ExploreOptions

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        choices = [self.option_widget("measure", 190), self.option_widget("theory", 135)]
        self._curve = self.card(TITLE, ABOUT_CURVE, flex=7, controls=choices)
        self._ld = self.card(portrait.LD_TITLE, ABOUT_LD)
        self._spread = self.card(portrait.SPREAD_TITLE, ABOUT_SPREAD)
        self._pca = self.card(portrait.PCA_TITLE, ABOUT_PCA)
        self._curve_of = lru_cache(maxsize=12)(Curve)
        self.main = page_layout(self.banner, row(self._curve, column(self._ld, self._spread, self._pca, flex=3)))

    def study(self, scenarios: Sequence[Scenario], options: Settings) -> tuple[Plan, Draw]:
        curves = [self._curve_of(scenario) for scenario in scenarios]
        pinned = [self._curve_of(Scenario(**pin)) for pin in self.view.pins]
        formulas = [name for name in FORMULAS if options["theory"] in (name, "all")]
        plan = plan_curves(curves, next((curve for curve in curves if formulas and curve.has_theory), None))
        plan.rest = {**portrait_tasks(scenarios[0]), **plan.rest}
        if pinned:  # as a rule they are in the cache, and so cost nothing
            earlier = {key: task for key, task in plan_curves(pinned).tasks.items() if key not in plan.tasks}
            (plan.first if self._curve.content else plan.rest).update(earlier)

        def draw(results: Results, done: bool) -> None:
            self.show_once(self._ld, results, "linkage", portrait.ld_chart)
            self.show_once(self._spread, results, "spread", portrait.spread_chart)
            self.show_once(self._pca, results, "layout", portrait.pca_chart)
            self._curve.show(curve_chart(curves, results, options["measure"], formulas, pinned))
            if sentence := curve_headline(curves, results, options["measure"]):
                self.banner.state(sentence, _design(curves, results))

        return plan, draw

    def buttons(self) -> list[str]:
        unpins = [
            markup.button(
                f"Pin {index + 1}",
                self.session.action((self, index), partial(self._unpin, index)) + ' title="Remove"',
                "close",
                "chip",
            )
            for index in range(len(self.view.pins))
        ]
        pin = markup.button("Pin this run", self.session.action((self, "pin"), self._pin), "pin", "primary")
        return [*unpins, pin, *super().buttons()]

    def _pin(self) -> None:
        new = [dict(scenario.given) for scenario in self.scenarios]
        kept = [pin for pin in self.view.pins if dict(pin) not in new]
        self.change(replace(self.view, pins=tuple([*kept, *new][-MAX_PINS:])))
        self.session.toast("Pinned. Now change a setting, and compare with the grey line.")

    def _unpin(self, index: int) -> None:
        self.change(replace(self.view, pins=self.view.pins[:index] + self.view.pins[index + 1 :]))


def _design(curves: Sequence[Curve], results: Results) -> list[str]:
    scenario = curves[0].scenario
    empty = [curve.values(results, "empty_folds")[scenario.n] for curve in curves]
    share = max(estimate(values.values()).mean for values in empty)
    remark = [f"no marker selected in {share:.0%} of folds"] if share else []
    return [*design_of(scenario, min(map(len, empty))), *remark]
