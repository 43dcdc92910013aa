"""Carré et al. 2013: pedigree and markers together."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from gpexplore.genetics.pedigree import Pedigree
from gpexplore.models.fitting import fit_of, folds_of, method_of
from gpexplore.models.scores import correlation
from gpexplore.models.terms import MODELS
from gpexplore.models.trial import Trial
from gpexplore.pipeline.simulated_trial import simulate
from gpexplore.pipeline.workload import working_on_scenario
from gpexplore.scenario import Scenario
from gpexplore.scenario.sources import Source
from gpexplore.studies.papers.cells import Cell, Row, described, scored
from gpexplore.studies.papers.claims import NOT_AVAILABLE, Claim, Number, Ordering, Similar, descending, unavailable
from gpexplore.studies.papers.figure import FigureDesign, Live, Panel, PicturePanel, Place
from gpexplore.studies.papers.quantities import CellMeasure, Quantity, average
from gpexplore.studies.papers.scales import PAPER, Scale
from gpexplore.studies.run import score_folds

NAMES = {"M": "add", "MI": "mi", "MS": "ms", "II": "pedigree"}
SETS = {"Training": "train_accuracy", "Test": "accuracy"}
SHARES = (0.1, 0.5, 0.9)
REPLICATES = PAPER.pedigree_replicates
# 100 × MS/M in training and test data, by QTL share, for the sparse and the dense panel.
PUBLISHED_RATIOS = {0.1: ((103, 112), (102, 108)), 0.5: ((100, 100), (100, 98)), 0.9: ((99, 95), (97, 97))}
# For M, MI, MS and II.
PUBLISHED_CORRELATIONS = {
    ("Training, with genetic value", "train_accuracy"): ("0.87", "0.84", "0.94", "0.69"),
    ("Training, with phenotype", "train_r"): ("0.59", "0.77", "0.53", "0.74"),
    ("Test, with genetic value", "accuracy"): ("0.81", "0.77", "0.94", "0.43"),
    ("Test, with phenotype", "r"): ("0.46", "0.46", "0.55", "0.27"),
}
PUBLISHED_EFFECTS = {"M": "0.56", "MI": "0.56", "MS": "0.69"}
# Five individuals and three markers, as in the paper; the parents and genotypes are our own.
EXAMPLE = (-1, -1, -1, 0, 3), (-1, -1, -1, 1, 2), ((2, 1, 0), (1, 1, 1), (0, 2, 1), (2, 0, 1), (1, 1, 2))


def inheritance(example: Any, part: int) -> Row:
    sire, dam, genotypes = (np.array(column) for column in example)
    pedigree, is_founder = Pedigree(sire, dam), sire < 0
    shares = np.column_stack([pedigree.inherit(unit) for unit in np.eye(len(sire))[is_founder]])
    sampling = genotypes - np.column_stack([pedigree.parent_average(column) for column in genotypes.T.astype(float)])
    return {
        "parents": np.column_stack([sire, dam]).tolist(),
        "generation": pedigree.generations().tolist(),
        "founder_shares": shares.tolist(),
        "genotypes": genotypes.tolist(),
        "sampling": sampling.tolist(),
    }


def look_alike_scores(scenario: Scenario, replicate: int) -> Row:
    """The usual scores, the fit to the training phenotypes, and how well marker effects show the QTL's sizes."""
    with working_on_scenario(scenario):
        simulation = simulate(scenario, replicate)
        trial = _with_full_variances(simulation.trial)
        (tested,) = folds_of(trial)
        fit, train = fit_of(tested.fold), tested.split.train
        row = {"train_r": correlation(fit.predicted[trial.records().individual[train]], trial.phenotypes()[train])}
        if found := method_of(trial).marker_effects(tested.fold):
            markers, effects = found
            qtl = simulation.sample().genotypes.take(simulation.causal().qtl).map
            apart = np.abs(qtl.cm[:, None] - markers.map.cm)
            nearest = np.where(qtl.chromosome[:, None] == markers.map.chromosome, apart, np.inf).argmin(axis=1)
            row["effects_r"] = correlation(np.abs(effects[nearest]), np.abs(simulation.genetic().qtl_effects))
        found_scores = score_folds(scenario, simulation, [tested])
        return row | {name: getattr(found_scores, name) for name in ("r", "accuracy", "train_accuracy")}


def transmission(scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    cell = described(inheritance, EXAMPLE)
    panels = [
        PicturePanel("transmission", "What the pedigree expects", cell),
        PicturePanel("sampling", "What the markers add", cell),
    ]
    claims = [unavailable("The diagram's parents and genotypes")]
    return FigureDesign(panels, claims, "5 individuals and 3 markers, in a family of our own", _live(), reduced=False)


def accuracies(scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    def found(name: str, share: float, where: str = "Test") -> Quantity:
        return _accuracy(scale, name, share, scale.densities[1], where)

    published = {("Training", "M", 0.9): "0.76", ("Training", "MS", 0.9): "0.74"}
    published |= {("Test", "M", 0.1): "0.36", ("Test", "MS", 0.1): "0.40"}
    labels = {"M": "Markers (M)", "MS": "Segregation (MS)"}
    panels = [
        Panel(
            "bars",
            f"{where} data",
            "Genetic variance due to QTL",
            "Accuracy",
            {(labels[name], f"{share:.0%}"): found(name, share, where) for name, share in product(labels, SHARES)},
            published={(labels[n], f"{s:.0%}"): value for (w, n, s), value in published.items() if w == where},
            top=0.8,
        )
        for where in SETS
    ]
    claims: list[Claim] = [
        Number(f"{name}, {where.lower()} data, {share:.0%} QTL", value, found(name, share, where), REPLICATES)
        for (where, name, share), value in published.items()
    ]
    claims += [
        Ordering("10% QTL: MS predicts better than M", [found("MS", 0.1) - found("M", 0.1)]),
        Ordering("90% QTL: M predicts better than MS", [found("M", 0.9) - found("MS", 0.9)]),
        Similar("Over all shares, M and MS are alike", [average(found("MS", s) - found("M", s) for s in SHARES)]),
        Ordering("Accuracy rises with the QTL share", descending(found("M", s) for s in reversed(SHARES))),
        Number("Pedigree alone (II), test data, 10% QTL", NOT_AVAILABLE, found("II", 0.1)),
        unavailable("The other plotted values"),
    ]
    basis = f"{_small_design(scale)}, {scale.densities[1]:,} markers on each"
    return FigureDesign(panels, claims, basis, _live(), scale.reduced)


def relative_accuracies(scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    points: dict[Place, Quantity] = {}
    published: dict[Place, str] = {}
    for share, (panel, markers), (column, where) in product(SHARES, enumerate(scale.densities), enumerate(SETS)):
        place = f"{where} data", f"{share:.0%} QTL, {markers:,} markers"
        ms, m = (_accuracy(scale, name, share, markers, where) for name in ("MS", "M"))
        points[place], published[place] = ms / m * 100, str(PUBLISHED_RATIOS[share][panel][column])
    sparse, dense = scale.densities

    def found(name: str, share: float, markers: int = sparse) -> Quantity:
        return _accuracy(scale, name, share, markers, "Test")

    claims: list[Claim] = [
        Ordering("Sparse panel, 10% QTL: MS predicts better than M", [found("MS", 0.1) - found("M", 0.1)]),
        Ordering("Sparse panel, 90% QTL: M predicts better than MS", [found("M", 0.9) - found("MS", 0.9)]),
        Ordering(
            "Fewer markers lower the accuracy of each model",
            [average(found(name, s, dense) - found(name, s) for s in SHARES) for name in ("M", "MS")],
        ),
        *(Number(f"{row}, {at.lower()}", published[at, row], ratio, REPLICATES) for (at, row), ratio in points.items()),
    ]
    title = "Accuracy of MS as a percentage of M's"
    table = Panel("table", title, "Scenario", "100 × MS/M", points, published=published, digits=1)
    return FigureDesign([table], claims, _small_design(scale), _live(markers_per_chromosome=sparse), scale.reduced)


def look_alike(scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    design = {"design": "qtlmas-lookalike", **scale.look_alike}
    scenario = Scenario(population="pedigree", replicates=scale.look_alike_replicates, **design)
    cells = {
        name: Cell(look_alike_scores, scenario.replace(model=model), scenario.replicates)
        for name, model in NAMES.items()
    }
    points: dict[Place, Quantity] = {}
    published: dict[Place, str] = {}
    for (row, measure), values in PUBLISHED_CORRELATIONS.items():
        for name, value in zip(NAMES, values, strict=True):
            points[name, row], published[name, row] = CellMeasure(cells[name], measure), value
    test, effects = ({name: CellMeasure(cell, of) for name, cell in cells.items()} for of in ("accuracy", "effects_r"))
    claims: list[Claim] = [
        Ordering("Test: MS is more accurate than M", [test["MS"] - test["M"]]),
        Ordering("Test: M is more accurate than MI, and MI than II", descending(test[n] for n in ("M", "MI", "II"))),
        Ordering("MS estimates QTL sizes better than M", [effects["MS"] - effects["M"]]),
        *(Number(f"{name}: {str(row).lower()}", published[name, row], each, 1) for (name, row), each in points.items()),
        # The look-alike's QTL are not markers, so their nearest markers have to speak for them.
        *(
            Number(f"{name}: QTL sizes with their nearest markers'", value, effects[name], other_data=True)
            for name, value in PUBLISHED_EFFECTS.items()
        ),
    ]
    title = "M: markers, MI: markers + pedigree, MS: segregation, II: pedigree"
    table = Panel("table", title, "Data", "Correlation", points, published=published)
    basis = f"{scenario.n:,} individuals, {scenario.chromosomes * scenario.markers_per_chromosome:,} markers"
    caveats = [
        "Look-alike: the QTLMAS XII data are not available, so their design is simulated.",
        "The variances are the simulated ones, and each of the two terms of MI and MS is told the whole genetic "
        "variance. The Pedigree page divides it between them, and so gives other values.",
    ]
    return FigureDesign(
        [table], claims, f"{basis}, {scenario.replicates} replicates", _live(**design), scale.reduced, caveats
    )


def _with_full_variances(trial: Trial) -> Trial:
    """Each of two terms is told the whole genetic variance. Split by the QTL share, which is 1, MI would be M."""
    model = MODELS[trial.settings["model"]]
    if not (model.uses_markers and model.needs_pedigree):
        return trial
    H2 = trial.settings["H2"]
    return replace(trial, settings={**trial.settings, "qtl_share": 0.5, "H2": 2 * H2 / (1 + H2)})


def _accuracy(scale: Scale, name: str, share: float, markers: int, where: str) -> Quantity:
    settings = {"model": NAMES[name], "qtl_share": share, "markers_per_chromosome": markers}
    return CellMeasure(
        scored(Scenario(population="pedigree", replicates=scale.pedigree_replicates, **settings)), SETS[where]
    )


def _small_design(scale: Scale) -> str:
    return f"{scale.pedigree_replicates} replicates of 25 founders, 120 to train and 40 to test, 2 chromosomes"


def _live(**settings: Any) -> Live:
    return Live("pedigree", settings)
