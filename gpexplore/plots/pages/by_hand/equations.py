"""The mixed-model equations for animals and for markers, cell by cell."""

import numpy as np

from gpexplore.plots.chart import Sentence, Span
from gpexplore.plots.pages.by_hand.grid import (
    INVERSE_DIGITS,
    Worked,
    WorkedTopic,
    Working,
    animal_names,
    factor,
    marker_names,
    products,
    short,
)
from gpexplore.plots.pages.by_hand.relationships import a_grid, g_grid, z_grids
from gpexplore.runtime.arrays import Floats
from gpexplore.studies.by_hand.herd import Herd
from gpexplore.studies.by_hand.matrices import MATRICES, genomic_relationships
from gpexplore.studies.by_hand.solutions import (
    Equations,
    Solved,
    animal_equations,
    marker_effects,
    marker_equations,
    solve,
)

SIDE = "right"


def animal_sheet(herd: Herd, h2: float, matrix: str) -> WorkedTopic:
    solved = solve(herd, MATRICES[matrix](herd), h2)
    related, equations = solved.related, animal_equations(solved)
    symbol, names, inverse = related.symbol, animal_names(related.members), np.linalg.inv(equations.left)
    is_singular, k = equations.inverse_of_k is None, related.matrix
    # The prediction error variances, in units of V_e.
    errors = (1 - solved.reliabilities) * k.diagonal() / solved.shrinkage

    def result(i: int, j: int) -> Working:
        name = names[i]
        if j == 0:
            return _solution(f"Value of {name}", i + 1, solved.values[i], equations, ["mean", *names])
        if j == 2:
            if k[i, i] < 1e-9:
                return f"{symbol}({name},{name}) is 0, so there is nothing to predict.", [f"{symbol}.{name}.{name}"]
            working = f"1 − {short(solved.shrinkage)}×{short(errors[i])} ÷ {short(k[i, i])}"
            sources = [f"S.{name}.error", f"{symbol}.{name}.{name}"]
            return f"Reliability of {name} = {working} = {short(solved.reliabilities[i])}", sources
        if not is_singular:
            return f"Its error variance is {short(errors[i])} Ve, from the diagonal of C⁻¹.", [f"C⁻¹.{name}.{name}"]
        return (
            f"Error variance ÷ Ve = {products(inverse[i + 1, 1:], k[:, i])} = {short(errors[i])}",
            [source for other in names for source in (f"C⁻¹.{name}.{other}", f"{symbol}.{other}.{name}")],
        )

    table = np.column_stack([solved.values, errors, solved.reliabilities])
    formula = f"C⁻¹ × right; the mean is {{}}\nerror = the diagonal of C⁻¹{f' × {symbol}' * is_singular}"
    formula += f"\nreliability = 1 − λ × error ÷ {symbol}(i,i)"
    grids = [
        _animal_system(solved, equations),
        Worked(
            "S", "Solutions", formula, names, ["value", "error", "reliability"], table, result, results=[solved.mean]
        ),
        _inverse_grid("C", ["mean", *names], equations.left),
        *([] if is_singular else [_inverse_grid(symbol, names, k)]),
        *_source_grids(herd, solved),
    ]
    best = int(np.round(solved.values, 9).argmax())
    record = herd.animals[related.members[best]].phenotype
    side = "above" if (record or 0) >= solved.mean else "below"
    evidence = (
        ", from its relatives alone."
        if record is None
        else f", from a record that is {short(abs(record - solved.mean))} {side} the mean."
    )
    headline: Sentence = [
        f"Animal {names[best]} ranks first with a breeding value of ",
        Span(short(solved.values[best])),
        evidence,
    ]
    if np.ptp(solved.values) < 1e-9:
        headline = [Span("No animal stands out"), ": these records and relationships predict the mean for all."]
    remark = (
        f"{symbol} has no inverse: its rank is {np.linalg.matrix_rank(k, tol=1e-9)} for {len(k)} animals. So the "
        f"animals' rows are multiplied through by {symbol}, which leaves the solutions as they are."
    )
    values = {"mean": solved.mean, "lambda": solved.shrinkage} | _by_name("a", names, solved.values)
    return WorkedTopic(
        headline, grids, values | _by_name("reliability", names, solved.reliabilities), remark * is_singular
    )


def marker_sheet(herd: Herd, h2: float, matrix: str) -> WorkedTopic:
    genomic = genomic_relationships(herd)
    solved = solve(herd, genomic.related, h2)
    equations, effects = marker_equations(genomic, solved), marker_effects(genomic, solved)
    z, g = genomic.genotypes.centred().T, genomic.related.matrix
    names, markers, recorded = (
        animal_names(genomic.related.members),
        marker_names(herd.m),
        animal_names(solved.recorded),
    )
    unknowns, design = (
        ["mean", *markers],
        np.column_stack([np.ones(len(recorded)), solved.incidence @ z, solved.records]),
    )
    penalty, summed = solved.shrinkage * genomic.divisor, genomic.genotypes.by_individual(effects)
    system = np.column_stack([equations.left, equations.right])

    def cells_of(column: int) -> list[str]:
        if column > herd.m:
            return [f"y.{name}" for name in recorded]
        return [f"Z.{name}.{markers[column - 1]}" for name in recorded] if column else []

    def entry(i: int, j: int) -> Working:
        if i == j == 0:
            return f"There are {len(recorded)} records.", cells_of(herd.m + 1)
        words, shrunk = ("Σz² + λk = ", f" + {short(penalty)}") if i == j else ("", "")
        return f"{words}{products(design[:, i], design[:, j])}{shrunk} = {short(system[i, j])}", [
            *cells_of(i),
            *cells_of(j),
        ]

    def effect(i: int, j: int) -> Working:
        return _solution(f"Effect of {markers[i]}", i + 1, effects[i], equations, unknowns)

    def value(i: int, j: int) -> Working:
        if j == 0:
            sources = [cell for marker in markers for cell in (f"Z.{names[i]}.{marker}", f"β.{marker}.effect")]
            return f"Z × effects = {products(z[i], effects)} = {short(summed[i])}", sources
        places = np.flatnonzero(solved.incidence.any(axis=0))
        return (
            f"G × weights = {products(g[i, places], solved.weights[places])} = {short(solved.values[i])}. The "
            "weights are (G + λI)⁻¹ (y − mean) over the animals with records; no marker effect is needed.",
            [cell for name in recorded for cell in (f"G.{names[i]}.{name}", f"y.{name}")],
        )

    formula = "C = [1 Z]′[1 Z] + λk on the markers' diagonal; right = [1 Z]′y\nover the animals with records; λk = {}"
    shrunk = genomic.related.among(solved.recorded) + solved.shrinkage * np.eye(len(recorded))
    both = np.column_stack([summed, solved.values])
    grids = [
        Worked("C", "The markers' equations", formula, unknowns, [*unknowns, SIDE], system, entry, results=[penalty]),
        Worked(
            "β",
            "Marker effects",
            "β = C⁻¹ × right\nthe mean is {}",
            markers,
            ["effect"],
            effects,
            effect,
            results=[solved.mean],
        ),
        Worked(
            "S", "Breeding values, two ways", "Zβ = G (G + λI)⁻¹ (y − mean)", names, ["SNP-BLUP", "G-BLUP"], both, value
        ),
        _inverse_grid("C", unknowns, equations.left),
        _inverse_grid("(G + λI)", recorded, shrunk, "G"),
        *z_grids(genomic, asked=False),
        g_grid(genomic, asked=False),
    ]
    gap = float(np.abs(summed - solved.values).max())
    headline: Sentence = [
        f"SNP-BLUP solves for {herd.m} marker{'s' * (herd.m > 1)} and G-BLUP for {len(names)} animals. ",
        "Their breeding values ",
        Span(f"differ by {short(gap)}"),
        ": they are one model.",
    ]
    values = (
        _by_name("snp", names, summed) | _by_name("a", names, solved.values) | _by_name("effect_", markers, effects)
    )
    return WorkedTopic(headline, grids, values | {"gap": gap, "mean": solved.mean})


def _animal_system(solved: Solved, equations: Equations) -> Worked:
    symbol, names, k = solved.related.symbol, animal_names(solved.related.members), solved.related.matrix
    counts, totals, recorded = (
        solved.incidence.sum(axis=0),
        solved.records @ solved.incidence,
        animal_names(solved.recorded),
    )
    system, shrinkage = np.column_stack([equations.left, equations.right]), short(solved.shrinkage)
    records, size, places = [f"y.{name}" for name in recorded], len(names), np.flatnonzero(counts)

    def entry(i: int, j: int) -> Working:
        total = short(system[i, j])
        if i == 0 and j in (0, size + 1):
            return (
                f"{' + '.join(map(factor, solved.records))} = {total}" if j else f"There are {total} records.",
                records,
            )
        if equations.inverse_of_k is None and i:
            row = [f"{symbol}.{names[i - 1]}.{name}" for name in recorded]
            if j in (0, size + 1):
                column = (totals if j else counts)[places]
                return f"{products(k[i - 1, places], column)} = {total}", [*row, *records]
            working = f"{symbol} × records of {names[j - 1]}{' + λ' * (i == j)} = "
            working += f"{factor(k[i - 1, j - 1])}×{counts[j - 1]:.0f}{f' + {shrinkage}' * (i == j)}"
            return f"{working} = {total}", [f"{symbol}.{names[i - 1]}.{names[j - 1]}", f"y.{names[j - 1]}"]
        name = names[(i or j) - 1]
        if j == size + 1:
            return f"The record of animal {name}, or 0 without one: {total}", [f"y.{name}"]
        if not i or not j:
            return f"The number of records of animal {name}: {total}", [f"y.{name}"]
        assert equations.inverse_of_k is not None
        words, own = ("Its records + ", f"{counts[i - 1]:.0f} + ") if i == j else ("", "")
        working = f"{words}λ×{symbol}⁻¹({name},{names[j - 1]}) = "
        working += f"{own}{shrinkage}×{factor(equations.inverse_of_k[i - 1, j - 1])}"
        return f"{working} = {total}", [f"{symbol}⁻¹.{name}.{names[j - 1]}", *[f"y.{name}"] * (i == j)]

    block = f"{symbol}W′W + λI" if equations.inverse_of_k is None else f"W′W + λ{symbol}⁻¹"
    formula = f"C × [mean, values] = right, with {block} for the animals\nW′W counts records; λ = (1 − h²) ÷ h² = {{}}"
    rows = ["mean", *names]
    return Worked(
        "C", "The mixed-model equations", formula, rows, [*rows, SIDE], system, entry, results=[solved.shrinkage]
    )


def _solution(what: str, row: int, value: float, equations: Equations, names: list[str]) -> Working:
    weights = np.linalg.inv(equations.left)[row]
    counts = np.abs(weights * equations.right) > 1e-12
    working = products(weights[counts], equations.right[counts], INVERSE_DIGITS)
    sources = [cell for name in names for cell in (f"C⁻¹.{names[row]}.{name}", f"C.{name}.{SIDE}")]
    return f"{what} = {working} = {short(value)}", sources


def _inverse_grid(of: str, names: list[str], matrix: Floats, source: str = "") -> Worked:
    """`source` is the grid to light, where the matrix has none of its own."""
    key, inverse = f"{of}⁻¹", np.linalg.inv(matrix)

    def work(i: int, j: int) -> Working:
        check = f"{products(inverse[i], matrix[:, j])} = {int(i == j)}"
        sources = [cell for name in names for cell in (f"{key}.{names[i]}.{name}", f"{source or of}.{name}.{names[j]}")]
        return f"Found by elimination. To check it, its row times a column of {of}: {check}", sources

    return Worked(key, f"{key}, the inverse", f"{key} × {of} = I", names, names, inverse, work, asked=False)


def _source_grids(herd: Herd, solved: Solved) -> list[Worked]:
    related, names = solved.related, animal_names(solved.related.members)

    def work(i: int, j: int) -> Working:
        return f"{related.symbol}({names[i]},{names[j]}) is worked out on the tab for {related.symbol}.", []

    if related.symbol == "A":
        return [a_grid(herd, asked=False)]
    return [
        Worked(
            related.symbol, f"{related.symbol}, the relationships", "", names, names, related.matrix, work, False, True
        )
    ]


def _by_name(prefix: str, names: list[str], values: Floats) -> dict[str, float]:
    return {f"{prefix}{name}": float(value) for name, value in zip(names, values, strict=True)}
