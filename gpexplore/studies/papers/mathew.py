"""Mathew et al. 2018: relationship matrices that correct for LD."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gpexplore.models.fitting import Tested, everyone, fit_of, folds_of
from gpexplore.models.scores import correlation, held_out
from gpexplore.models.trial import Trial
from gpexplore.runtime.arrays import Ints
from gpexplore.scenario import Analysis, Scenario
from gpexplore.scenario.sources import Source
from gpexplore.studies.papers import descriptions
from gpexplore.studies.papers.cells import Cell, Row, described
from gpexplore.studies.papers.claims import Claim, Number, Ordering, Similar, unavailable
from gpexplore.studies.papers.figure import FigureDesign, Live, Panel, PicturePanel, Place
from gpexplore.studies.papers.materials import CATTLE, MAASAI, MAIZE, MICE, RICE, Fitted, Material, material
from gpexplore.studies.papers.quantities import CellMeasure, LeftOut, Quantity, average, best
from gpexplore.studies.papers.scales import PAPER, Scale
from gpexplore.studies.relationships import fit_on_everyone

VANRADEN, GCTA, LDAK, OBSERVED, DECAY = "VanRaden", "GCTA", "LDAK-style", "Observed LD", "LD decay"
RIVALS = (VANRADEN, GCTA, LDAK)
MATRICES = {VANRADEN: "vanraden", GCTA: "standardized", LDAK: "ld-weighted", OBSERVED: "mahalanobis-paper"}
GRMS = MATRICES | {DECAY: "mahalanobis-decay"}
FOUR_SETS = (MAIZE, RICE, MICE, CATTLE)
TRUE_H2 = 0.7
JACKKNIFE_GROUPS = 10
ESTIMATES = {"h2": "h²", "var_g": "Vg", "var_e": "Ve"}
PUBLISHED_MAIZE = {
    VANRADEN: ("0.14", "3.17", "19.73"), GCTA: ("0.14", "3.14", "19.79"), LDAK: ("0.28", "7.30", "18.66"),
    OBSERVED: ("0.22", "4.70", "16.51"), DECAY: ("0.16", "3.67", "19.46"),
}  # fmt: skip
# h² from the observed-LD matrix and from the pedigree.
PUBLISHED_H2 = {"Mice": ("0.63", "0.74"), "Cattle": ("0.27", "0.41")}
# The fit of VanRaden's matrix to its training data, from the subset of markers and from all of them.
PUBLISHED_FIT = {"Rice": ("0.86", "0.88"), "Mice": ("0.77", "0.80"), "Cattle": ("0.83", "0.80")}
PUBLISHED_ADMIXED = {VANRADEN: "0.32", LDAK: "0.32", OBSERVED: "0.38"}


def heritability_error(scenario: Scenario, replicate: int) -> Row:
    error = fit_on_everyone(scenario, replicate).h2 - scenario.H2
    return {"error": error, "absolute_error": abs(error)}


def variance_components(fitted: Fitted, part: int) -> Row:
    """Part 0 fits everyone, and each later one leaves a group out."""
    with fitted.trial() as trial:
        fold = everyone(trial)
        train: Ints = np.arange(len(trial.records().individual))
        if part:
            tested = _folds(trial, folds=JACKKNIFE_GROUPS)[part - 1]
            fold, train = tested.fold, tested.split.train
        found = held_out(fold, train)
        return {"h2": found.fit.h2, "var_g": found.fit.var_g, "var_e": found.fit.var_e, "fit_r": found.r}


def cross_validation(fitted: Fitted, partition: int) -> Row:
    with fitted.trial() as trial:
        folds = _folds(trial, seed=partition + 1)
        return {
            "r": np.mean([held_out(each.fold, each.split.test).r for each in folds]),
            "r_with_fixed": np.mean([_with_fixed_effects(each) for each in folds]),
        }


def maize_decay(scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    maize = material(MAIZE, scale, data)
    cell = _decay(maize, "2")
    claims: list[Claim] = [
        Ordering(
            "Beyond 20 cM, r² is under half of its first value",
            [CellMeasure(cell, "near") * 0.5 - CellMeasure(cell, "far")],
        ),
        Number(
            "Decay rate λ (ours is fitted to LD, not to prediction)", "26", CellMeasure(cell, "rate"), other_data=True
        ),
        unavailable(),
    ]
    return _design([PicturePanel("decay", _where(maize, "2"), cell)], claims, [maize], unthinned=True)


def rice_decay(scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    rice, maize = material(RICE, scale, data), material(MAIZE, scale, data)
    cell = _decay(rice, "12")
    worse = CellMeasure(cell, "misfit") - CellMeasure(_decay(maize, "2"), "misfit")
    claims: list[Claim] = [Ordering(f"An exponential fits worse than in {maize.label.lower()}", [worse]), unavailable()]
    return _design([PicturePanel("decay", _where(rice, "12"), cell)], claims, [rice], unthinned=True)


def estimation_errors(high_ld: bool, scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    used = material(RICE if high_ld else MAASAI, scale, data)
    region: dict[str, Any] = _chromosome(used, "2") if high_ld else {}
    trait = {"H2": TRUE_H2, "qtl_fraction": 0.1, "effects": "normal", "causal_maf": 0.05, "causal_r2": 0.2}
    scenario = used.scenario(replicates=scale.trait_replicates, thin_to=0, **trait, **region)
    cells = {
        name: Cell(heritability_error, scenario.replace(grm=grm), scenario.replicates) for name, grm in MATRICES.items()
    }
    miss = {name: CellMeasure(cell, "absolute_error") for name, cell in cells.items()}
    claims: list[Claim] = (
        [
            Ordering(f"Observed LD has a smaller mean |error| than {name}", [miss[name] - miss[OBSERVED]])
            for name in RIVALS
        ]
        if high_ld
        else [
            Similar(
                "Observed LD errs as much as VanRaden and GCTA", [miss[OBSERVED] - miss[n] for n in (VANRADEN, GCTA)]
            ),
            Ordering("LDAK has the smallest mean |error|", [miss[n] - miss[LDAK] for n in MATRICES if n != LDAK]),
        ]
    )
    points: dict[Place, Quantity] = {(name, name): CellMeasure(cell, "error") for name, cell in cells.items()}
    title = _where(used, "2") if high_ld else used.label
    panel = Panel("boxes", title, "Relationship matrix", f"Estimated h² − {TRUE_H2}", points)
    design = _design([panel], [*claims, unavailable()], [used], f"{scenario.replicates} replicates", unthinned=True)
    return replace(design, live=_live(scenario.replace(replicates=min(30, scenario.replicates))))


def structure(scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    sets = _, rice, *animals = [material(wanted, scale, data) for wanted in FOUR_SETS]
    cells = {
        each: described(descriptions.structure, each.scenario(validation="admixed" if each is rice else "kfold"))
        for each in sets
    }
    claims: list[Claim] = [
        Ordering(
            f"{each.label}: PC1 holds more variance than by chance",
            [CellMeasure(cells[each], "leading") - CellMeasure(cells[each], "by_chance")],
        )
        for each in (rice, *animals)
    ]
    claims.append(
        Ordering(
            f"{rice.label}: a share of lines lies between the clusters", [CellMeasure(cells[rice], "admixed_share")]
        )
    )
    panels = [PicturePanel("components", each.label, cell) for each, cell in cells.items()]
    return _design(panels, [*claims, unavailable()], sets, live=rice)


def relationships(scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    sets = maize, rice, *animals = [material(wanted, scale, data) for wanted in FOUR_SETS]
    cells = {each: described(descriptions.relationships, each.scenario()) for each in sets}
    claims: list[Claim] = [
        Ordering(
            f"Rice has the largest share of {what}",
            [CellMeasure(cells[rice], name) - CellMeasure(cells[other], name) for other in (maize, *animals)],
        )
        for name, what in (("close", "close relatives (above 0.5)"), ("opposed", "pairs below −0.5"))
    ]
    panels = [PicturePanel("relationships", each.label, cell) for each, cell in cells.items()]
    return _design(panels, [*claims, unavailable()], sets, live=rice)


def heritabilities(scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    sets = maize, rice, *animals = [material(wanted, scale, data, with_trait=True) for wanted in FOUR_SETS]
    points: dict[Place, Quantity] = {
        (name, f"{each.label} {symbol}"): _whole(each, measure, grm=GRMS[name])
        for each in sets
        for measure, symbol in ESTIMATES.items()
        for name in (GRMS if each is maize else MATRICES)
    }

    def h2(each: Material, name: str) -> Quantity:
        return points[name, f"{each.label} h²"]

    published: dict[Place, str] = {
        (OBSERVED, f"{each.label} h²"): PUBLISHED_H2[each.name][0] for each in animals if not each.caveat
    }
    claims: list[Claim] = [
        Ordering(
            f"{maize.label}: observed LD gives a higher h² than VanRaden", [h2(maize, OBSERVED) - h2(maize, VANRADEN)]
        ),
        Ordering(
            f"{maize.label}: LDAK gives the highest h²", [h2(maize, LDAK) - h2(maize, n) for n in GRMS if n != LDAK]
        ),
        Similar(f"{rice.label}: observed LD and VanRaden give a like h²", [h2(rice, OBSERVED) - h2(rice, VANRADEN)]),
        Ordering(
            f"{rice.label}: LDAK gives the lowest h²", [h2(rice, n) - h2(rice, LDAK) for n in MATRICES if n != LDAK]
        ),
    ]
    for each in animals:
        observed, by_pedigree = PUBLISHED_H2[each.name]
        claims += [
            Ordering(
                f"{each.label}: observed LD gives the highest h²", [h2(each, OBSERVED) - h2(each, n) for n in RIVALS]
            ),
            _number(each, "h², observed LD", observed, h2(each, OBSERVED)),
            _number(
                each, "h², pedigree", by_pedigree, _whole(each, "h2", model="pedigree") if each.has_pedigree else None
            ),
        ]
    others = average(h2(animals[0], name) for name in RIVALS)
    claims.append(replace(_number(animals[0], "h², the others (0.50 to 0.59)", "0.545", others), rounding=0.05))
    claims += [
        _number(maize, f"{symbol}, {name}", value, points[name, f"{maize.label} {symbol}"])
        for name, values in PUBLISHED_MAIZE.items()
        for symbol, value in zip(ESTIMATES.values(), values, strict=True)
    ]
    title = "REML estimates, with every matrix on one scale"
    table = Panel("table", title, "Data", "Estimate", points, published=published, digits=2)
    basis = f"errors from a {JACKKNIFE_GROUPS}-group jackknife"
    return _design([table], [*claims, unavailable("The table's other values")], sets, basis, live=rice)


def accuracies(scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    sets = maize, rice, *animals = [material(wanted, scale, data, with_trait=True) for wanted in FOUR_SETS]

    def r(each: Material, name: str, partitions: int = scale.partitions, **settings: Any) -> Quantity:
        cell = Cell(cross_validation, _fitted(each, grm=GRMS[name], **settings), partitions)
        return CellMeasure(cell, "r_with_fixed" if "pcs" in settings else "r")

    points: dict[Place, Quantity] = {
        (name, each.label): r(each, name) for each in sets for name in (GRMS if each is maize else MATRICES)
    }
    admixed = {name: r(rice, name, scale.admixed_partitions, validation="admixed") for name in MATRICES}
    balanced = {name: r(rice, name, validation="stratified") for name in MATRICES}
    with_pcs = {name: r(rice, name, pcs=3) for name in MATRICES}
    for row, found in (("3 PCs fitted", with_pcs), ("balanced folds", balanced), ("admixed lines", admixed)):
        points |= {(name, f"{rice.label}, {row}"): quantity for name, quantity in found.items()}
    published: dict[Place, str] = {(n, f"{rice.label}, admixed lines"): value for n, value in PUBLISHED_ADMIXED.items()}
    claims: list[Claim] = [
        *(
            Ordering(f"{each.label}: observed LD predicts best", [r(each, OBSERVED) - r(each, name) for name in RIVALS])
            for each in (rice, *animals)
        ),
        Ordering(
            f"{maize.label}: observed LD is not the best",
            [best(r(maize, name) for name in GRMS if name != OBSERVED) - r(maize, OBSERVED)],
        ),
        Similar(f"{rice.label}: 3 PCs change little", [with_pcs[n] - r(rice, n) for n in MATRICES]),
        Similar(f"{rice.label}: balanced folds change little", [balanced[n] - r(rice, n) for n in MATRICES]),
        Ordering(
            f"{rice.label}, admixed lines: observed LD predicts best",
            [admixed[OBSERVED] - admixed[name] for name in (VANRADEN, LDAK)],
        ),
        *(
            _number(rice, f"r of admixed lines, {name}", value, admixed[name], PAPER.admixed_partitions)
            for name, value in PUBLISHED_ADMIXED.items()
        ),
    ]
    for each in (rice, *animals):
        subset, whole = PUBLISHED_FIT[each.name]
        claims += [
            _number(each, "fit to training data, marker subset", subset, _whole(each, "fit_r", grm="vanraden")),
            _number(
                each,
                "fit to training data, all markers",
                whole,
                _whole(each, "fit_r", thin_to=0, drop_duplicates=False),
            ),
        ]
    title = "Correlation of predictions with held-out phenotypes"
    table = Panel("table", title, "Data", "r", points, published={} if rice.caveat else published)
    basis = f"{scale.partitions} partitions into 5 folds ({scale.admixed_partitions} into 10 for admixed lines)"
    return _design([table], [*claims, unavailable("The table's values")], sets, basis, live=rice)


def _folds(trial: Trial, **changes: int) -> list[Tested]:
    """Other folds of the same genotypes and trait."""
    return folds_of(replace(trial, settings={**trial.settings, **changes}))


def _with_fixed_effects(tested: Tested) -> float:
    """Principal components carry genetic value, so leaving their part out would count against them unfairly."""
    fit, trial, test = fit_of(tested.fold), tested.fold.trial, tested.split.test
    predicted = fit.predicted[trial.records().individual[test]] + trial.records().fixed[test] @ fit.coefficients
    return correlation(predicted, trial.phenotypes()[test])


def _fitted(used: Material, **settings: Any) -> Fitted:
    return Fitted(used, Analysis(**{"drop_duplicates": True, "thin_to": used.markers, **settings}))


def _whole(used: Material, measure: str, **settings: Any) -> Quantity:
    return LeftOut(Cell(variance_components, _fitted(used, **settings), 1 + JACKKNIFE_GROUPS), measure)


def _number(used: Material, what: str, published: str, ours: Quantity | None, replicates: int | None = None) -> Number:
    """A mean over `replicates` partitions, or else one fit."""
    return Number(
        f"{used.label}: {what}",
        published,
        ours,
        replicates,
        other_data=bool(used.caveat),
        same_sample=replicates is None,
    )


def _chromosome(used: Material, name: str) -> dict[str, Any]:
    return {"only_chromosome": name} if used.source else {"chromosomes": 1}


def _where(used: Material, chromosome: str) -> str:
    return f"{used.label}, {f'chromosome {chromosome}' if used.source else 'one chromosome'}"


def _decay(used: Material, chromosome: str) -> Cell:
    return described(descriptions.exponential_decay, used.genotypes.replace(**_chromosome(used, chromosome)))


def _live(scenario: Scenario) -> Live:
    return Live("relationships", scenario.given)


def _design(
    panels: Sequence[Panel | PicturePanel],
    claims: Sequence[Claim],
    sets: Sequence[Material],
    basis: str = "",
    live: Material | None = None,
    unthinned: bool = False,
) -> FigureDesign:
    """An `unthinned` figure uses the same markers at every scale."""
    sizes = [
        f"{each.name.lower()} {each.genotypes.n:,}" + (" individuals" if unthinned else f" × {each.markers:,}")
        for each in sets
    ]
    stated = ", ".join(sizes) + ("" if unthinned else " (individuals × markers at most)")
    caveats = [f"{each.name}: {each.caveat}." for each in sets if each.caveat]
    shown = (live or sets[0]).scenario(replicates=Scenario.replicates)
    reduced = any(each.fewer_individuals or (each.fewer_markers and not unthinned) for each in sets)
    return FigureDesign(panels, claims, "; ".join(filter(None, (stated, basis))), _live(shown), reduced, caveats)
