"""Morgante et al. 2018, Figs 1–4 and S1–S3: prediction when the causal loci are known."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from gpexplore.models.terms import MODELS
from gpexplore.scenario import Scenario
from gpexplore.scenario.sources import Source
from gpexplore.simulation.architectures import ARCHITECTURES
from gpexplore.studies.papers.cells import Row, described, scored
from gpexplore.studies.papers.claims import Claim, Number, Ordering, Similar, descending, unavailable
from gpexplore.studies.papers.figure import FigureDesign, Live, Panel, PicturePanel
from gpexplore.studies.papers.quantities import CellMeasure, Quantity, average
from gpexplore.studies.papers.scales import PAPER, Scale

THREE_MODELS = ("add", "epi", "add+epi")
EPISTASES = ("sign", "variance")
SHARES = (0.75, 0.5, 0.25)
LOW_H2, HIGH_H2 = 0.4, 0.9
R2 = "Test-set r²"
KNOWN = {"population": "unlinked", "markers": "causal", "grm": "standardized"}


def interaction(architecture: str, part: int) -> Row:
    """The simulator's own code for each of the four homozygous genotypes, named by the two loci's alleles."""
    first, second = np.array([0.0, 0, 2, 2]), np.array([0.0, 2, 0, 2])
    values = ARCHITECTURES[architecture].function(first, second)
    return {f"{a:.0f} {b:.0f}": value for a, b, value in zip(first, second, values.tolist(), strict=True)}


def kinds_of_epistasis(scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    cells = {kind: described(interaction, kind) for kind in EPISTASES}
    published = {"sign": ("−1", "1", "1", "−1"), "variance": ("−1", "1", "−1", "−1")}
    return FigureDesign(
        [PicturePanel("interaction", ARCHITECTURES[kind].label, cell) for kind, cell in cells.items()],
        [
            Number(
                f"{kind.capitalize()} epistasis: value of genotypes {pair.replace(' ', ' and ')}",
                code,
                CellMeasure(cell, pair),
                rounding=0,
            )
            for kind, cell in cells.items()
            for pair, code in zip(("0 0", "0 2", "2 0", "2 2"), published[kind], strict=True)
        ],
        "two loci in inbred lines, coded as the simulator codes them",
        _live(architecture="sign", H2=LOW_H2),
        reduced=False,
    )


def pure_traits(H2: float, scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    sizes, (few, many) = scale.sizes, scale.known_pairs
    smallest, largest, most = sizes[0], sizes[-1], scale.known_qtl[-1]

    def additive(n_qtl: int, n: int, H2: float = H2) -> Quantity:
        return _r2(scale, H2=H2, n=n, n_qtl=n_qtl)

    def paired(kind: str, pairs: int, model: str, n: int = largest) -> Quantity:
        return _r2(scale, H2=H2, n=n, architecture=kind, n_pairs=pairs, model=model)

    def gain(kind: str, model: str, over: str) -> list[Quantity]:
        return [paired(kind, pairs, model) - paired(kind, pairs, over) for pairs in (few, many)]

    by_qtl = {(f"{count:,} QTL", n): additive(count, n) for count, n in product(scale.known_qtl, sizes)}
    panels = [Panel("lines", "Additive traits", "Lines", R2, dict(by_qtl.items()), H2)] + [
        _by_model(f"{pairs} {kind} pairs", H2, sizes, scale, architecture=kind, n_pairs=pairs)
        for pairs, kind in product((few, many), EPISTASES)
    ]
    hardest, replicates = additive(most, largest), PAPER.known_replicates
    r2, percent = ("0.27", "68") if H2 == LOW_H2 else ("0.87", "97")
    claims: list[Claim] = [
        Number("r² with 1,000 QTL at the largest n", r2, hardest, replicates),
        Number("The same, as % of H²", percent, hardest * (100 / H2), replicates),
        Ordering("With the most QTL, r² rises with n", descending(additive(most, n) for n in reversed(sizes))),
        Ordering("At the smallest n, more QTL lower r²", descending(additive(k, smallest) for k in scale.known_qtl)),
        Ordering("Sign: the epistatic model beats the additive", gain("sign", "epi", "add")),
        Similar("Sign: both terms do as well as the epistatic alone", gain("sign", "add+epi", "epi")),
        Ordering("Variance: the additive model beats the epistatic", gain("variance", "add", "epi")),
        Ordering("Variance: the additive model stays below H²", [H2 - paired("variance", few, "add")]),
        Ordering("Variance: both terms beat the additive alone", gain("variance", "add+epi", "add")),
        Ordering(
            "Variance: both terms beat the sum of the two alone",
            [gain("variance", "add+epi", "add")[0] - paired("variance", few, "epi")],
        ),
        Ordering(
            "Fewer pairs are predicted better",
            [paired(kind, few, "add+epi") - paired(kind, many, "add+epi") for kind in EPISTASES],
        ),
    ]
    if H2 == LOW_H2:
        claims += [
            Number("r² with 1 QTL at n = 205 reaches H²", "0.40", additive(1, smallest), replicates),
            Number("Sign: additive r² at the largest n", "0", paired("sign", few, "add"), replicates, rounding=0.005),
        ]
    else:
        lower = additive(most, sizes[1], LOW_H2) / LOW_H2
        claims.append(Ordering("r²/H² is higher than at H² = 0.4", [additive(most, sizes[1]) / H2 - lower]))
    live = _live(architecture="variance", H2=H2)
    return FigureDesign(
        panels, [*claims, unavailable("The other plotted values")], _basis(scale, sizes), live, scale.reduced
    )


def mixed_traits(kind: str, H2: float, scale: Scale, data: Mapping[str, Source]) -> FigureDesign:
    sizes = scale.mixture_sizes
    trait = {"architecture": f"additive+{kind}", "n_qtl": 100, "n_pairs": 50}

    def r2(share: float, model: str, n: int = sizes[-1]) -> Quantity:
        return _r2(scale, H2=H2, n=n, additive_share=share, model=model, **trait)

    claims: list[Claim] = [
        Ordering(
            f"Both terms beat the {MODELS[alone].label.lower()} alone, in each panel",
            [average(r2(share, "add+epi", n) - r2(share, alone, n) for n in sizes) for share in SHARES],
        )
        for alone in ("add", "epi")
    ]
    claims.append(
        Ordering("The additive model gains with the additive share", descending(r2(s, "add") for s in SHARES))
    )
    if kind == "sign":
        claims.append(
            Ordering("25% additive: the epistatic model beats the additive", [r2(0.25, "epi") - r2(0.25, "add")])
        )
    panels = [
        _by_model(f"{share:.0%} additive, {1 - share:.0%} epistatic", H2, sizes, scale, additive_share=share, **trait)
        for share in SHARES
    ]
    basis = f"100 QTL and 50 pairs; {_basis(scale, sizes)}"
    return FigureDesign(panels, [*claims, unavailable()], basis, _live(H2=H2, **trait), scale.reduced)


def _r2(scale: Scale, **settings: Any) -> Quantity:
    scenario = Scenario(**KNOWN, repeats=scale.known_repeats, replicates=scale.known_replicates, **settings)
    return CellMeasure(scored(scenario), "r2")


def _by_model(title: str, H2: float, sizes: Sequence[int], scale: Scale, **trait: Any) -> Panel:
    points = {
        (MODELS[model].short_label, n): _r2(scale, H2=H2, n=n, model=model, **trait)
        for model, n in product(THREE_MODELS, sizes)
    }
    return Panel("lines", title, "Lines", R2, dict(points.items()), H2)


def _basis(scale: Scale, sizes: Sequence[int]) -> str:
    return (
        f"{sizes[0]:,} to {sizes[-1]:,} lines, unlinked loci, {scale.known_repeats} × 5 folds, "
        f"{scale.known_replicates} replicates"
    )


def _live(**settings: Any) -> Live:
    return Live("explore", {**KNOWN, **settings, "model": ",".join(THREE_MODELS)})
