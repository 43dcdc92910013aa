"""A, G and H, cell by cell."""

import numpy as np

from gpexplore.genetics.relatives import BLEND
from gpexplore.plots.chart import Sentence, Span
from gpexplore.plots.pages.by_hand.grid import (
    Worked,
    WorkedTopic,
    Working,
    animal_names,
    factor,
    marker_names,
    products,
    short,
)
from gpexplore.studies.by_hand.herd import Herd
from gpexplore.studies.by_hand.matrices import Genomic, expected_relationships, genomic_relationships, single_step
from gpexplore.studies.by_hand.solutions import solve


def a_grid(herd: Herd, asked: bool = True) -> Worked:
    matrix, order, names = expected_relationships(herd).matrix, herd.ancestors_first(), animal_names(range(herd.n))

    def work(i: int, j: int) -> Working:
        # The rule needs an animal that is no ancestor of the other. A student takes the later one where that will do.
        older, younger = sorted((i, j), key=order.index)
        if not _descends(herd, min(i, j), max(i, j)):
            older, younger = min(i, j), max(i, j)
        parents, said = herd.parents(younger), f"A({i + 1},{j + 1})"
        sources = [f"sire.{younger + 1}", f"dam.{younger + 1}"]
        if i == j and len(parents) < 2:
            return f"{said} = 1: animal {i + 1} has an unknown parent, and is taken not to be inbred.", sources
        if not parents:
            return f"{said} = 0: animal {younger + 1} has no known parents, and is taken to be unrelated.", sources
        if i == j:
            s, d = parents
            working = f"1 + ½ A({s + 1},{d + 1}) = 1 + ½×{short(matrix[s, d])} = {short(matrix[i, i])}"
            return f"{said} = {working}: one plus its inbreeding.", [*sources, f"A.{s + 1}.{d + 1}"]
        cells = " + ".join(f"A({older + 1},{parent + 1})" for parent in parents) + " + 0" * (len(parents) == 1)
        values = " + ".join(short(matrix[older, parent]) for parent in parents) + " + 0" * (len(parents) == 1)
        return (
            f"{said} = ½ [{cells}] = ½ ({values}) = {short(matrix[i, j])}: the mean of animal {older + 1}'s "
            f"relationships to the parents of {younger + 1}.",
            [*sources, *(f"A.{older + 1}.{parent + 1}" for parent in parents)],
        )

    formula = "A(i,j) = ½ [A(i, sire of j) + A(i, dam of j)]\nA(j,j) = 1 + ½ A(sire, dam)"
    return Worked("A", "A, from the pedigree", formula, names, names, matrix, work, asked, shaded=True)


def z_grids(genomic: Genomic, asked: bool = True) -> list[Worked]:
    genotypes, animals = genomic.genotypes, animal_names(genomic.related.members)
    calls, p, markers = genotypes.calls(), genotypes.frequency, marker_names(genotypes.m)
    table = np.array([p, 2 * p * (1 - p)])

    def frequency(row: int, j: int) -> Working:
        if row:
            return f"2p(1−p) = 2×{short(p[j])}×{short(1 - p[j])} = {short(table[1, j])}", [f"p.p.{markers[j]}"]
        total = " + ".join(map(short, calls[j]))
        return (
            f"p = ({total}) ÷ (2×{genotypes.n}) = {short(p[j])}: the counted allele's share of all copies.",
            [f"X.{animal}.{markers[j]}" for animal in animals],
        )

    def centred(i: int, j: int) -> Working:
        working = f"{short(calls[j, i])} − 2×{short(p[j])} = {short(calls[j, i] - 2 * p[j])}"
        return f"Z({animals[i]},{markers[j]}) = {working}", [f"X.{animals[i]}.{markers[j]}", f"p.p.{markers[j]}"]

    formula, rows = "p = copies ÷ 2n\nk = Σ 2p(1−p) = {}", ["p", "2p(1−p)"]
    return [
        Worked("p", "Allele frequencies", formula, rows, markers, table, frequency, asked, results=[genomic.divisor]),
        Worked("Z", "Z, the centred calls", "Z = calls − 2p", animals, markers, genotypes.centred().T, centred, asked),
    ]


def g_grid(genomic: Genomic, asked: bool = True) -> Worked:
    z, matrix, animals = genomic.genotypes.centred().T, genomic.related.matrix, animal_names(genomic.related.members)
    markers = marker_names(z.shape[1])

    def work(i: int, j: int) -> Working:
        working = f"[{products(z[i], z[j])}] ÷ {short(genomic.divisor)} = {short(matrix[i, j])}"
        sources = [f"{start}.{m}" for start in (f"Z.{animals[i]}", f"Z.{animals[j]}", "p.2p(1−p)") for m in markers]
        return f"G({animals[i]},{animals[j]}) = {working}", sources

    return Worked("G", "G, from the markers", "G = ZZ′ ÷ k", animals, animals, matrix, work, asked, shaded=True)


def pedigree_sheet(herd: Herd, h2: float, matrix: str) -> WorkedTopic:
    grid = a_grid(herd)
    inbreeding = grid.numbers.diagonal() - 1
    most = int(np.round(inbreeding, 9).argmax())
    if inbreeding[most] < 1e-9:
        return WorkedTopic([Span("No animal is inbred"), ": no two mates share an ancestor."], [grid], _entries(grid))
    sire, dam = herd.parents(most)
    cause = f", half the relationship of its parents {sire + 1} and {dam + 1}." if sire != dam else ", from selfing."
    return WorkedTopic(
        [f"Animal {most + 1} is inbred: ", Span(f"F = {short(inbreeding[most])}"), cause], [grid], _entries(grid)
    )


def genomic_sheet(herd: Herd, h2: float, matrix: str) -> WorkedTopic:
    genomic = genomic_relationships(herd)
    grid, members = g_grid(genomic), genomic.related.members
    pairs = np.triu_indices(len(members), 1)
    closest = np.round(grid.numbers[pairs], 9).argmax()
    i, j = pairs[0][closest], pairs[1][closest]
    headline: Sentence = [
        f"By their markers, animals {members[i] + 1} and {members[j] + 1} are the most alike: ",
        Span(f"G = {short(grid.numbers[i, j])}"),
        ". A negative value means less alike than the average pair.",
    ]
    remark = "Z is centred on these animals' own frequencies, so each row of G sums to 0, and G has no inverse."
    return WorkedTopic(headline, [*z_grids(genomic), grid], _entries(grid) | {"k": genomic.divisor}, remark)


def single_step_sheet(herd: Herd, h2: float, matrix: str) -> WorkedTopic:
    step, everyone = single_step(herd), list(range(herd.n))
    typed = step.genomic.members
    others = [index for index in everyone if index not in typed]
    a, g, blended, h = (
        step.expected.among(everyone),
        step.genomic.matrix,
        step.blended.matrix,
        step.related.among(everyone),
    )
    names, all_names, change = animal_names(typed), animal_names(everyone), blended - step.expected.among(typed)
    # Each animal as a mix of the genotyped ones, of which a genotyped animal is just itself.
    mix = np.vstack([np.eye(len(typed)), step.regression])[np.argsort(step.related.members)]

    def blend(i: int, j: int) -> Working:
        place = f"{names[i]}.{names[j]}"
        working = (
            f"{1 - BLEND}×({short(step.shift)} + {short(step.stretch)}×{factor(g[i, j])}) + "
            f"{BLEND}×{short(a[typed[i], typed[j]])} = {short(blended[i, j])}"
        )
        return f"G*({names[i]},{names[j]}) = {working}", [f"G.{place}", f"A.{place}"]

    def regress(i: int, j: int) -> Working:
        row, column = a[others[i], typed], np.linalg.inv(step.expected.among(typed))[:, j]
        return (
            f"J({others[i] + 1},{names[j]}) = {products(row, column)} = {short(step.regression[i, j])}: row "
            f"{others[i] + 1} of A times a column of the inverse of A among the genotyped.",
            [f"A.{others[i] + 1}.{name}" for name in names],
        )

    def joint(i: int, j: int) -> Working:
        said, place = f"H({i + 1},{j + 1})", f"{i + 1}.{j + 1}"
        if i in typed and j in typed:
            return f"{said} = G*({i + 1},{j + 1}) = {short(h[i, j])}: both are genotyped.", [f"G*.{place}"]
        used = [np.flatnonzero(np.abs(mix[animal]) > 1e-9) for animal in (i, j)]
        carried = products(mix[i][used[0]], (change @ mix[j])[used[0]])
        sources = [f"G*.{names[k]}.{names[n]}" for k in used[0] for n in used[1]]
        sources += [f"J.{animal + 1}.{names[k]}" for animal, own in zip((i, j), used, strict=True) for k in own]
        return (
            f"{said} = {short(a[i, j])} + [{carried}] = {short(h[i, j])}: A, plus what the markers changed among "
            "its genotyped relatives.",
            [f"A.{place}", *sources],
        )

    scaling = f"G* = {1 - BLEND} (α + βG) + {BLEND} A\n"
    scaling += f"α = {short(step.shift)} and β = {short(step.stretch)} give G the means of A"
    final = Worked("H", "H, from both", "H = A + J (G* − A) J′", all_names, all_names, h, joint, shaded=True)
    borrowed = Worked(
        "J",
        "J, the ungenotyped on the genotyped",
        "J = A(other, typed) A(typed)⁻¹",
        animal_names(others),
        names,
        step.regression,
        regress,
    )
    genomic = genomic_relationships(herd)
    grids = [
        final,
        *[borrowed] * bool(others),
        Worked("G*", "G*, on the pedigree's scale", scaling, names, names, blended, blend, shaded=True),
        a_grid(herd, asked=False),
        g_grid(genomic, asked=False),
        *z_grids(genomic, asked=False),
    ]
    if not others:
        return WorkedTopic(
            ["Every animal is genotyped, so H is G*. ", Span("Untick a genotype"), " to see its relatives stand in."],
            grids,
            _entries(final),
        )
    before, after = (solve(herd, related, h2) for related in (step.expected, step.related))
    moved = max(others, key=lambda animal: round(abs(after.value_of(animal) - before.value_of(animal)), 9))
    old, new = before.value_of(moved), after.value_of(moved)
    headline: Sentence = [
        f"Animal {moved + 1} has no genotype. Its breeding value is ",
        Span(short(old)),
        " from the pedigree, and ",
    ]
    values = {f"a{k + 1}": after.value_of(k) for k in everyone} | {
        f"pedigree{k + 1}": before.value_of(k) for k in everyone
    }
    return WorkedTopic([*headline, Span(short(new)), " with its relatives' markers."], grids, _entries(final) | values)


def _descends(herd: Herd, animal: int, ancestor: int) -> bool:
    return any(parent == ancestor or _descends(herd, parent, ancestor) for parent in herd.parents(animal))


def _entries(grid: Worked) -> dict[str, float]:
    return {
        f"{grid.key}{row}_{column}": float(value)
        for row, values in zip(grid.rows, grid.numbers, strict=True)
        for column, value in zip(grid.columns, values, strict=True)
    }
