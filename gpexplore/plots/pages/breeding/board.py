"""Breeding: which scheme gains most, how soon, and at what cost."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from gpexplore.pipeline.tasks import Plan, Results
from gpexplore.plots.board import Board, Headline, Painters
from gpexplore.plots.chart.wording import genome_words
from gpexplore.plots.pages.breeding import costs, courses
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import setting
from gpexplore.runtime.registry import Settings
from gpexplore.scenario import Scenario
from gpexplore.scenario.base import SettingSet
from gpexplore.scenario.declare import DISPLAY, choice, text
from gpexplore.scenario.programme import optimises
from gpexplore.simulation.breeding.criteria import CRITERIA
from gpexplore.studies.breeding.comparison import StrategyComparison
from gpexplore.studies.genome_size import with_genome_size

ABOUT_GAIN = (
    "Every scheme starts from the same founders, with the same QTL. A cycle that phenotypes its candidates waits for "
    "the trial, so between trainings genomic selection turns cycles faster. The breeder's equation repeats the first "
    "cycle's i·r·σ; real gain falls behind it as accuracy and variance wear out. The limit is the gain if every good "
    "allele that the founders carry were fixed, and is drawn for additive traits. With dominance, inbreeding "
    "pulls the mean genetic value below the mean breeding value."
)
ABOUT_FRONTIER = (
    "Where each scheme ends. Optimal contributions give each candidate the share that gains most while inbreeding "
    "rises by at most ΔF a cycle. A low ΔF gives up gain now and keeps diversity for later. Every point is the mean "
    "of the first four replicates."
)
ABOUT_ACCURACY = (
    "The correlation, among each cycle's candidates, of what ranks them with their true breeding values. A genomic "
    "model decays between trainings: recombination parts markers from QTL, and selection uses up the variance that "
    "the model could see."
)
ABOUT_VARIANCE = (
    "The additive variance as a share of the founders'. Selected parents are alike in total, so good alleles at one "
    "locus come to go with bad ones at another: the Bulmer effect, which recombination undoes. What is lost as "
    "frequencies move towards 0 and 1, by drift or by selection, never returns."
)
ABOUT_INBREEDING = (
    "The share of the founders' expected heterozygosity that is gone, over all loci. Few parents, related parents "
    "and quick cycles all raise it."
)
ABOUT_ALLELES = (
    "The frequency of the favourable allele at the loci with the largest effects, in one replicate. A rare good "
    "allele can be lost by chance, or by lying beside a bad one, and then caps the gain for ever. The share lost is "
    "the mean over all loci and replicates."
)
USUAL_SCHEMES = ("genomic", "phenotype")
# A small breed with a sparse chip, which a page can follow live. A species has its own.
SMALL_BREED: Settings = {"ne": 50, "chip": 1000, "causal_maf": 0.05, "causal_r2": 1.0}


class BreedingOptions(SettingSet):
    select_on = text("Select on", "The schemes to compare, such as genomic,phenotype.", DISPLAY)
    focus = choice("genomic", {entry.name: entry.label for entry in CRITERIA.in_order()}, "In detail", "", DISPLAY)
    against = choice("years", {"years": "Years", "cycles": "Cycles"}, "Against", "", DISPLAY)


def schemes_in(listed: str) -> tuple[str, ...]:
    names = (Scenario.convert("select_on", name) for name in listed.split(",") if name)
    return tuple(dict.fromkeys(names)) or USUAL_SCHEMES


def programme_settings(settings: dict[str, Any], given: Settings) -> dict[str, Any]:
    """A board's settings, without the parts of its preset that would override a species or real genotypes."""
    if "cycles" in given and not Scenario.convert("cycles", given["cycles"]):
        raise UserError(f"A breeding programme needs at least {setting('cycles', 1)}.", "cycles")
    has_own_genome = given.get("genotypes") or given.get("species", Scenario.species) != Scenario.species
    return {
        name: value for name, value in settings.items() if name in given or not (has_own_genome and name in SMALL_BREED)
    }


class BreedingBoard(Board):
    key = "breeding"
    preset: ClassVar = {
        **SMALL_BREED, "n_qtl": 50, "effects": "normal", "H2": 0.5,
        "cycles": 20, "candidates": 100, "parents": 10, "update_every": 3, "trial_years": 3, "replicates": 16,
    }  # fmt: skip
    option_set = BreedingOptions
    leading_card = "gain"
    cards: ClassVar = {
        "gain": (courses.GAIN_TITLE, ABOUT_GAIN),
        "frontier": (costs.FRONTIER_TITLE, ABOUT_FRONTIER),
        "accuracy": (courses.ACCURACY_TITLE, ABOUT_ACCURACY),
        "inbreeding": (courses.INBREEDING_TITLE, ABOUT_INBREEDING),
        "variance": (costs.VARIANCE_TITLE, ABOUT_VARIANCE),
        "alleles": (costs.ALLELES_TITLE, ABOUT_ALLELES),
    }

    def __init__(
        self,
        given: Settings,
        models: Sequence[str] = (),
        options: Settings | None = None,
        pins: Sequence[Settings] = (),
    ) -> None:
        schemes = schemes_in((options or {}).get("select_on", ""))
        super().__init__({**given, "select_on": schemes[0]}, models, options, pins)
        if not all(pin.cycles for pin in self.pins):
            raise UserError("A pin on this page must be a breeding programme.", "pins")
        self.scenarios = [self.scenario.replace(select_on=name) for name in schemes]
        focus = schemes.index(self.options["focus"]) if self.options["focus"] in schemes else 0
        self.comparison = StrategyComparison(self.scenarios, focus, self.pins, self.options["against"] == "years")
        self.jobs = [*self.scenarios, *self.pins, *(course.scenario for course in self.comparison.frontier.values())]

    @classmethod
    def from_keywords(cls, keywords: Settings) -> Self:
        """`select_on` may be a list."""
        listed = keywords.get("select_on")
        joined = {"select_on": ",".join(map(str, listed))} if isinstance(listed, list | tuple) else {}
        return super().from_keywords({**keywords, **joined})

    @classmethod
    def settings_of(cls, given: Settings, model: str) -> dict[str, Any]:
        return programme_settings(super().settings_of(given, model), given)

    def measures(self) -> tuple[str, ...]:
        return ("year", "gain", "inbreeding")

    def plan(self) -> Plan:
        return with_genome_size(self.comparison.plan(), self.scenario)

    def painters(self) -> Painters:
        comparison = self.comparison
        return {
            "gain": lambda results: courses.gain_chart(comparison, results),
            "frontier": lambda results: costs.frontier_chart(comparison, results),
            "accuracy": lambda results: courses.accuracy_chart(comparison, results),
            "inbreeding": lambda results: courses.inbreeding_chart(comparison, results),
            "variance": lambda results: costs.variance_chart(comparison, results),
            "alleles": lambda results: costs.alleles_chart(comparison, results),
        }

    def headline(self, results: Results) -> Headline | None:
        comparison, scenario = self.comparison, self.scenario
        if not (sentence := courses.lead_headline(comparison, results)):
            return None
        finished = min(len(course.histories(results)) for course in comparison.courses)
        among = f"what {scenario.budget:,g} a year buys" if scenario.budget else f"{scenario.candidates:,}"
        parents = "optimal shares" if optimises(scenario.settings) else f"the best {scenario.parents:,}"
        kind = "doubled haploids" if scenario.inbred else "outbred"
        return sentence, [
            f"{parents} of {among}",
            kind,
            *genome_words(results),
            f"{finished} of {scenario.replicates} replicates",
            f"seed {scenario.seed}",
        ]
