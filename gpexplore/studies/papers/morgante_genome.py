"""Morgante et al. 2018, Figs 5–7, S4–S14 and Tables S1–S2: prediction from whole genomes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

from gpexplore.scenario import Scenario
from gpexplore.scenario.sources import Source
from gpexplore.studies.papers import descriptions
from gpexplore.studies.papers.cells import Cell, described, scored
from gpexplore.studies.papers.claims import SIMILAR, Claim, Number, Ordering, Similar, descending, unavailable
from gpexplore.studies.papers.figure import FigureDesign, Live, Panel, PicturePanel, Place
from gpexplore.studies.papers.morgante_known import EPISTASES, HIGH_H2, LOW_H2, R2
from gpexplore.studies.papers.quantities import CellMeasure, Quantity, average, best
from gpexplore.studies.papers.scales import PAPER, Scale

THRESHOLDS = {"P < 10⁻³": 1e-3, "P < 10⁻⁵": 1e-5, "P < 10⁻⁷": 1e-7, "P < 10⁻⁹": 1e-9}
LOOSEST = next(iter(THRESHOLDS))
REPLICATES = PAPER.genome_replicates
SHORT_NAMES = {"additive": "QTL", "sign": "sign", "variance": "var."}
TRAITS = "QTL, or pairs with sign or variance epistasis"


class Trait(NamedTuple):
    architecture: str
    loci: int

    @property
    def label(self) -> str:
        """Short enough to stand under one of eight groups of bars."""
        return f"{self.loci:,}\n{SHORT_NAMES[self.architecture]}"

    @property
    def name(self) -> str:
        return f"{self.loci:,} {'QTL' if self.architecture == 'additive' else f'{self.architecture} pairs'}"

    @property
    def settings(self) -> dict[str, Any]:
        return {"architecture": self.architecture, "n_qtl" if self.architecture == "additive" else "n_pairs": self.loci}


@dataclass(frozen=True)
class GenomeStudy:
    """The paper's genome, with causal loci that are common or, if `rare`, from its relaxed pool."""

    scale: Scale
    H2: float = LOW_H2
    rare: bool = False

    @property
    def additive(self) -> list[Trait]:
        return [Trait("additive", count) for count in self.scale.qtl]

    @property
    def epistatic(self) -> list[Trait]:
        return [*self.of_kind("sign"), *self.of_kind("variance")]

    @property
    def traits(self) -> list[Trait]:
        return self.additive + self.epistatic

    @property
    def settings(self) -> dict[str, Any]:
        return {
            "population": "coalescent", "ne": 1_000_000, "chromosomes": 3, "length_mb": self.scale.length_mb,
            "n": self.scale.lines, "H2": self.H2, "grm": "standardized", "validation": "holdout",
            "causal_maf": 0.05 if self.rare else 0.25, "causal_r2": 0.2 if self.rare else 0.05,
            "replicates": self.scale.genome_replicates,
        }  # fmt: skip

    @property
    def extent(self) -> str:
        return f"{self.scale.lines:,} lines, 3 × {self.scale.length_mb:g} Mb, Ne = 10⁶"

    def of_kind(self, kind: str) -> list[Trait]:
        return [Trait(kind, count) for count in self.scale.pairs]

    def measure(self, trait: Trait, name: str = "r2", **analysis: Any) -> Quantity:
        settings = {**self.settings, **trait.settings, **analysis}
        many = analysis.get("top_t", 0) >= self.scale.lines or analysis.get("p_threshold") == THRESHOLDS[LOOSEST]
        if many or (self.rare and "top_q" in analysis):
            settings["replicates"] = self.scale.slow_replicates
        return CellMeasure(scored(Scenario(**settings)), name)

    def top(self, trait: Trait, top_t: int | None = None, name: str = "r2") -> Quantity:
        return self.measure(trait, name, markers="top", top_t=top_t or self.scale.top_t[0])

    def best_top(self, trait: Trait) -> Quantity:
        return best(self.top(trait, top_t) for top_t in self.scale.top_t)

    def passing(self, trait: Trait, threshold: float, name: str = "r2") -> Quantity:
        return self.measure(trait, name, markers="threshold", p_threshold=threshold)

    def count_passing(self, trait: Trait, threshold: float) -> Quantity:
        scenario = Scenario(**self.settings, **trait.settings, markers="threshold", p_threshold=threshold)
        return CellMeasure(Cell(descriptions.selected_count, scenario, scenario.replicates), "n_markers")

    def best_passing(self, trait: Trait) -> Quantity:
        return best(self.passing(trait, threshold) for threshold in THRESHOLDS.values())

    def pairs(self, trait: Trait, model: str, top_q: int | None = None, name: str = "r2") -> Quantity:
        counts = {"top_t": self.scale.top_t[0], "top_q": top_q or self.scale.top_q[0]}
        return self.measure(trait, name, markers="top", model=model, **counts)

    def best_pairs(self, trait: Trait, model: str) -> Quantity:
        return best(self.pairs(trait, model, top_q) for top_q in self.scale.top_q)

    def live(self, page: str, trait: Trait, **analysis: Any) -> Live:
        return Live(page, {**self.settings, **trait.settings, **analysis})

    def design(self, panels: Sequence[Panel], claims: Sequence[Claim], live: Live) -> FigureDesign:
        design = FigureDesign(panels, claims, "", live, self.scale.reduced)
        counts = sorted({cell.parts for cell in design.cells})
        basis = f"{self.extent}, 20% held out, {counts[-1]} replicate{'s' * (counts[-1] > 1)}"
        slow = [cell.subject for cell in design.cells if cell.parts < counts[-1]]
        bars = [f"t ≥ {self.scale.lines:,}"] * any(each.markers == "top" and each.model == "add" for each in slow)
        bars += [LOOSEST] * any(each.markers == "threshold" for each in slow)
        bars += ["pairs of rarer loci"] * any(each.model != "add" for each in slow)
        return replace(design, basis=basis + f" ({counts[0]} for {' and '.join(bars)})" * bool(slow))


def all_markers(H2: float, rare: bool, scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    genome = GenomeStudy(scale, H2, rare)
    sign, variance = (genome.of_kind(kind) for kind in EPISTASES)
    h2, r2 = {t: genome.measure(t, "h2") for t in genome.traits}, {t: genome.measure(t) for t in genome.traits}
    by_model: dict[Place, Quantity] = {("Additive", t.label): r2[t] for t in genome.traits}
    by_model |= {("Epistatic", t.label): genome.measure(t, model="epi") for t in genome.traits}
    explained: dict[Place, Quantity] = {("Additive", t.label): h2[t] for t in genome.traits}
    panels = [
        Panel("bars", "Variance explained in training", TRAITS, "Genomic h²", explained, H2),
        Panel("bars", "Prediction", TRAITS, R2, by_model, H2),
    ]
    additive_h2, additive_r2 = (average(found[t] for t in genome.additive) for found in (h2, r2))
    claims: list[Claim] = [
        Number("Additive traits: h² as % of H²", "100", additive_h2 * (100 / H2), REPLICATES),
        Ordering("r² is below h² for each kind of trait", [
            average(h2[t] - r2[t] for t in kind) for kind in (genome.additive, sign, variance)
        ]),
    ]  # fmt: skip
    if rare:
        common = replace(genome, rare=False)
        claims += [
            Ordering("Sign: h² is higher than with common causal loci", [
                average(h2[t] - common.measure(t, "h2") for t in sign)
            ]),
            Similar("Additive traits: r² is as with common causal loci", [
                additive_r2 - average(map(common.measure, genome.additive))
            ]),
        ]  # fmt: skip
    else:
        claims += [
            Number("Sign, fewer pairs: h² as % of H²", "16", h2[sign[0]] * (100 / H2), REPLICATES),
            Number("Variance, fewer pairs: h² as % of H²", "73", h2[variance[0]] * (100 / H2), REPLICATES),
            Number("Sign: additive r²", "0", average(r2[t] for t in sign), REPLICATES, rounding=0.005),
            Ordering("h²: additive traits above variance, above sign", descending(
                average(h2[t] for t in kind) for kind in (genome.additive, variance, sign)
            )),
            Similar("The number of QTL hardly changes r²", [r2[genome.additive[1]] - r2[genome.additive[-1]]]),
            Similar("The number of pairs hardly changes r²", [r2[few] - r2[many] for few, many in (sign, variance)]),
            Ordering("Except under sign, the additive model beats the epistatic", [
                average(r2[t] - by_model["Epistatic", t.label] for t in kind) for kind in (genome.additive, variance)
            ]),
        ]  # fmt: skip
    if H2 == HIGH_H2:
        lower = average(map(replace(genome, H2=LOW_H2).measure, genome.additive))
        claims.append(Ordering("Additive traits: r² is higher than at H² = 0.4", [additive_r2 - lower]))
    live = genome.live("explore", genome.additive[2], model="add,epi")
    return genome.design(panels, [*claims, unavailable()], live)


def selected_markers(H2: float, rare: bool, scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    genome = GenomeStudy(scale, H2, rare)
    sign, variance = (genome.of_kind(kind) for kind in EPISTASES)

    def gains(traits: Sequence[Trait]) -> list[Quantity]:
        return [genome.best_top(t) - genome.measure(t) for t in traits]

    def dilution(traits: Sequence[Trait]) -> list[Quantity]:
        return descending(average(genome.top(t, top_t) for t in traits) for top_t in scale.top_t[1:])

    by_count: dict[Place, Quantity] = {
        (f"t = {top_t:,}", t.label): genome.top(t, top_t) for top_t, t in product(scale.top_t, genome.traits)
    }
    panels = [Panel("bars", "The best t markers", TRAITS, R2, by_count, H2)]
    claims: list[Claim] = [
        Ordering("Additive traits: selection beats all markers", gains(genome.additive)),
        Ordering("Additive traits: r² falls as more markers are added", dilution(genome.additive)),
        Ordering("Variance: selection beats all markers", gains(variance)),
    ]
    if rare:
        common = replace(genome, rare=False)
        claims += [
            Ordering("Sign: selection beats all markers", gains(sign)),
            Similar("Additive traits: r² is as with common causal loci", [
                average(genome.top(t) - common.top(t) for t in genome.additive)
            ]),
        ]  # fmt: skip
    else:
        # The paper averages only the replicates that select a marker, which flatters strict thresholds.
        if_any, over_all = (
            dict[Place, Quantity](
                ((label, t.label), genome.passing(t, p, name)) for label, p in THRESHOLDS.items() for t in genome.traits
            )
            for name in ("r2_if_selected", "r2")
        )
        title, dots_label = "Markers below P, where any pass", "Over all replicates"
        panels.append(Panel("bars", title, TRAITS, R2, if_any, H2, dots=over_all, dots_label=dots_label))
        claims += [
            Number("Sign: r² at the best t", "0", average(map(genome.best_top, sign)), REPLICATES, rounding=0.005),
            Ordering("Variance: r² falls as more markers are added", dilution(variance)),
            Ordering("Variance: r² is below that of as many additive QTL", [
                genome.best_top(genome.additive[-1]) - genome.best_top(variance[1])
            ]),
            Ordering("Variance: fewer pairs gain more", descending(gains(variance))),
            Similar("The best t and the best threshold do equally well", [
                average(genome.best_top(t) - genome.best_passing(t) for t in genome.additive)
            ]),
        ]  # fmt: skip
    if not rare and H2 == LOW_H2:
        counts = zip(product(sign, ("P < 10⁻⁷", "P < 10⁻⁹")), ("13", "8", "6", "2"), strict=True)
        claims += [
            Number(
                f"Sign, {'fewer' if t == sign[0] else 'more'} pairs: replicates in 30 with a marker at {label}",
                count,
                (1 - genome.passing(t, THRESHOLDS[label], "empty_folds")) * REPLICATES,
                REPLICATES,
            )
            for (t, label), count in counts
        ]
    live = genome.live("mapping", genome.additive[2], markers="top", top_t=scale.top_t[0])
    return genome.design(panels, [*claims, unavailable()], live)


def selected_pairs(H2: float, rare: bool, scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    genome = GenomeStudy(scale, H2, rare)
    sign, variance = (genome.of_kind(kind) for kind in EPISTASES)
    epi, both = ({t: genome.best_pairs(t, model) for t in genome.epistatic} for model in ("epi", "add+epi"))
    markers = {t: genome.best_top(t) for t in genome.epistatic}
    names = {"epi": "{} pairs", "add+epi": f"{{}} pairs + {scale.top_t[0]} markers"}
    points: dict[Place, Quantity] = {
        (name.format(top_q), t.name): genome.pairs(t, model, top_q)
        for (model, name), top_q, t in product(names.items(), scale.top_q, genome.epistatic)
    }
    helped = (sign if rare else []) + (variance if H2 == HIGH_H2 else variance[:1])
    where = "" if rare else "Variance: "
    claims: list[Claim] = [
        Ordering(f"{where}pairs + markers beat {alone} alone".capitalize(), [both[t] - found[t] for t in helped])
        for alone, found in (("markers", markers), ("pairs", epi))
    ]
    if H2 == LOW_H2:
        lead = markers[variance[1]] - both[variance[1]]
        claims.append(
            Ordering("Variance, more pairs: markers alone beat pairs + markers", [lead])
            if rare
            else Ordering(f"Variance, more pairs: adding pairs gains under {SIMILAR}", [lead + SIMILAR])
        )
    if rare:
        claims += [
            Ordering("Selected pairs beat all markers", [epi[t] - genome.measure(t) for t in genome.epistatic]),
            Ordering("Sign, fewer pairs: pairs beat selected markers", [epi[sign[0]] - markers[sign[0]]]),
            Ordering("Otherwise selected markers beat pairs", [markers[t] - epi[t] for t in genome.epistatic[1:]]),
        ]
    else:
        by_q = [average(genome.pairs(t, "epi", top_q) for t in sign) for top_q in scale.top_q]
        cost = [average(epi[t] - both[t] for t in sign)]
        claims += [
            Ordering("Sign: pairs beat selected markers", [epi[t] - markers[t] for t in sign]),
            Ordering("Variance: selected markers beat pairs", [markers[t] - epi[t] for t in variance]),
            Ordering("Sign: r² falls as more pairs are added", descending(by_q))
            if H2 == LOW_H2
            else Similar("Sign: the number of selected pairs hardly matters", [by_q[0] - by_q[-1]]),
            Ordering("Sign: adding markers to pairs lowers r²", cost)
            if H2 == LOW_H2
            else Similar("Sign: adding markers to pairs changes little", cost),
        ]
    panel = Panel("bars", "Models built from the best pairs", "Trait", R2, points, H2)
    live = genome.live("mapping", sign[0], markers="top", model="epi", top_q=scale.top_q[0])
    return genome.design([panel], [*claims, unavailable()], live)


def ld_decay(scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    genome = GenomeStudy(scale)
    strict, relaxed = (Scenario(**GenomeStudy(scale, rare=rare).settings) for rare in (False, True))
    cell = described(descriptions.decay, strict)

    def count(scenario: Scenario, name: str) -> Quantity:
        return CellMeasure(Cell(descriptions.variant_counts, scenario, scenario.chromosomes), name)

    claims: list[Claim] = [
        Ordering(
            "r² falls from the nearest markers to the farthest", [CellMeasure(cell, "near") - CellMeasure(cell, "far")]
        ),
        Number("Variants with MAF > 0.05", "1,761,219", count(strict, "common"), 3),
        Number("Pool at MAF > 0.25 and r² < 0.05", "18,795", count(strict, "pool"), 3),
        Number("Pool at MAF > 0.05 and r² < 0.2", "144,537", count(relaxed, "pool"), 3),
        Number("All variants (rare ones are not kept here)", "5,871,537", None),
        unavailable(),
    ]
    live = genome.live("explore", genome.additive[2])
    return FigureDesign(
        [PicturePanel("decay", "LD between common variants", cell)], claims, genome.extent, live, scale.reduced
    )


def relatedness(scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    genome = GenomeStudy(scale)
    cell = described(descriptions.relationships, Scenario(**genome.settings))
    unrelated = Ordering("Unrelated: over 95% of pairs lie within ±1/8", [CellMeasure(cell, "distant") - 0.95])
    picture = PicturePanel("relationships", "Relationships between different lines", cell)
    live = genome.live("explore", genome.additive[2])
    return FigureDesign([picture], [unrelated, unavailable()], genome.extent, live, scale.reduced)


def markers_passing(scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    panels = []
    for H2 in (LOW_H2, HIGH_H2):
        genome = GenomeStudy(scale, H2)
        points: dict[Place, Quantity] = {
            (label, t.name): genome.count_passing(t, p) for label, p in THRESHOLDS.items() for t in genome.traits
        }
        panels.append(Panel("table", f"H² = {H2}", "Trait", "Markers selected", points, digits=0))
    live = genome.live("mapping", genome.additive[2], markers="threshold")
    return genome.design(panels, [unavailable("The table's values")], live)


def slopes(scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    """The paper does not name its representative traits: these are the ones with about as many causal loci."""
    panels, claims = [], list[Claim]()
    for H2 in (LOW_H2, HIGH_H2):
        points: dict[Place, Quantity] = {}
        for rare in (False, True):
            genome, pool = GenomeStudy(scale, H2, rare), f"MAF > {0.05 if rare else 0.25}"
            traits = [genome.additive[2], *(genome.of_kind(kind)[0] for kind in EPISTASES)]
            for t in traits:
                row = f"{t.label}, {pool}"
                points["All markers", row] = genome.measure(t, "slope")
                points[f"{scale.top_t[0]} markers", row] = genome.top(t, name="slope")
                if t in genome.epistatic:
                    points[f"{scale.top_q[0]} pairs", row] = genome.pairs(t, "epi", name="slope")
            whole = average(genome.measure(t, "slope") for t in traits)
            selected = average(genome.top(t, name="slope") for t in traits)
            claims += [
                Number(f"H² = {H2}, {pool}: slope with all markers", "1", whole, rounding=0),
                Ordering(f"H² = {H2}, {pool}: with selection it is not 1", [abs(selected - 1)]),
            ]
        panels.append(Panel("table", f"H² = {H2}", "Trait", "Slope", points, digits=2))
    live = genome.live("mapping", genome.additive[2], markers="top", top_t=scale.top_t[0])
    return genome.design(panels, [*claims, unavailable("The table's values")], live)
