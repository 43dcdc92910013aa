"""Pedigree: what a pedigree predicts, what markers add, and Mendelian sampling made visible."""

from collections.abc import Sequence
from typing import ClassVar

from gpexplore.models.terms import Model
from gpexplore.plots import inheritance, pedigree_accuracy
from gpexplore.plots.wording import design_of
from gpexplore.runtime.registry import Settings
from gpexplore.scenario import Scenario
from gpexplore.scenario.base import SettingSet
from gpexplore.scenario.declare import DISPLAY, choice, whole
from gpexplore.studies.inheritance import Family, PedigreeStudy
from gpexplore.studies.tasks import Plan, Results, by_replicate
from gpexplore.ui.cards import row
from gpexplore.ui.page import page_layout
from gpexplore.ui.scenario_page import Draw, ScenarioPage
from gpexplore.ui.session import Session

ABOUT_SHARE = (
    "The correlation of predicted and true genetic value, as more of the genetic variance comes from QTL that markers "
    "can track and less from an infinitesimal part that only the pedigree follows. With q the QTL share, the "
    "covariances are: Pedigree, A; Additive (Carré's M), G; MI, (1 − q)A + qG; MS, founders' values plus the "
    "Mendelian sampling that markers trace. Between families means parent averages; within, the deviations from them."
)
ABOUT_DENSITY = (
    "The same, as the marker panel grows. Relatives share long stretches of chromosome, so a few dozen markers on "
    "each already track most of them. The pedigree uses no markers; its line moves only because each panel is "
    "simulated anew."
)
ABOUT_REALISED = (
    "The pedigree gives every pair of a kind the same relationship, apart from inbreeding: ½ for full sibs. What they "
    "really share depends on which segments each drew from its parents, and markers measure that. The vertical spread "
    "is the information that lets markers tell full sibs apart. Markers also see kinship among founders, "
    "which the pedigree denies, so even parents and children spread. G is shifted to the mean of A."
)
ABOUT_TREE = (
    "The first simulated pedigree. Founders have no phenotypes, and the last generation is predicted without its own."
)
ABOUT_SEGMENTS = (
    "The chosen individual's first chromosomes, with each stretch numbered by the founder that it came from. Every "
    "meiosis cuts and joins a parent's two strands, about once per 100 cM."
)
ABOUT_SPLIT = (
    "A genetic value is the parents' average plus a Mendelian sampling term, the luck of the meioses. For an "
    "individual without phenotype or offspring, the pedigree predicts that term as 0, and only markers can do better."
)


class PedigreeOptions(SettingSet):
    measure = choice("accuracy", pedigree_accuracy.MEASURES, "Accuracy in", "", DISPLAY)
    individual = whole(0, (0, 200_000), "Individual", "0 for one of the last generation.", DISPLAY)


class Pedigree(ScenarioPage):
    key, title, order = "pedigree", "Pedigree", 4
    preset: ClassVar = {"population": "pedigree", "replicates": 30}
    hidden = ("population", "genotypes", "markers")
    main_settings = (
        "design",
        "offspring",
        "markers_per_chromosome",
        "H2",
        "qtl_share",
        "model",
        "variances",
        "replicates",
    )
    compared = ("add", "pedigree", "mi", "ms")
    options = PedigreeOptions

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        measure = [self.option_widget("measure", 150)]
        self._share = self.card(pedigree_accuracy.SHARE_TITLE, ABOUT_SHARE, flex=1.3, controls=measure)
        self._density = self.card(pedigree_accuracy.DENSITY_TITLE, ABOUT_DENSITY)
        self._realised = self.card(inheritance.REALISED_TITLE, ABOUT_REALISED, flex=1.05)
        self._tree = self.card(
            inheritance.TREE_TITLE,
            ABOUT_TREE,
            flex=1.75,
            on_pick=lambda keys: self.set_option("individual", keys[0] + 1),
        )
        self._segments = self.card(inheritance.SEGMENTS_TITLE, ABOUT_SEGMENTS)
        self._split = self.card(inheritance.SPLIT_TITLE, ABOUT_SPLIT, flex=1.15)
        self.main = page_layout(
            self.banner,
            row(self._share, self._density, self._realised, flex=1.1),
            row(self._tree, self._segments, self._split),
        )

    def offers(self, model: Model, has_pedigree: bool) -> bool:
        return not model.uses_pairs

    def study(self, scenarios: Sequence[Scenario], options: Settings) -> tuple[Plan, Draw]:
        scenario, study, measure = scenarios[0], PedigreeStudy(scenarios), options["measure"]

        def individual(family: Family) -> int:
            last = int((family.generation == family.generation.max()).sum())
            return min(options["individual"] or scenario.n - last // 2, scenario.n) - 1

        def draw(results: Results, done: bool) -> None:
            self.show_once(self._tree, results, "family", lambda f: inheritance.tree_chart(f, individual(f)))
            self.show_once(self._segments, results, "family", lambda f: inheritance.segments_chart(f, individual(f)))
            self.show_once(self._split, results, "family", lambda f: inheritance.split_chart(f, individual(f)))
            self.show_once(self._realised, results, "relationships", inheritance.realised_chart)
            if sentence := pedigree_accuracy.pedigree_headline(study, results, measure):
                self._share.show(pedigree_accuracy.share_chart(study, results, measure))
                self._density.show(pedigree_accuracy.density_chart(study, results, measure))
                finished = len(by_replicate(results, (scenarios[-1],), measure))
                self.banner.state(sentence, [f"{scenario.n:,} animals", *design_of(scenario, finished)])

        return study.plan(), draw
