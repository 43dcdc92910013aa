"""Every figure and table, by name."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from gpexplore.runtime.errors import UserError, did_you_mean
from gpexplore.runtime.messages import option
from gpexplore.studies.papers import carre, mathew, morgante_genome, morgante_known
from gpexplore.studies.papers.figure import Figure, FigureDesign

PAPERS = {"morgante": "Morgante et al. 2018", "carre": "Carré et al. 2013", "mathew": "Mathew et al. 2018"}


def _morgante() -> Iterator[Figure]:
    known: dict[str, Callable[..., FigureDesign]] = {
        "Known causal loci": morgante_known.pure_traits,
        "Known loci, additive + sign": partial(morgante_known.mixed_traits, "sign"),
        "Known loci, additive + variance": partial(morgante_known.mixed_traits, "variance"),
    }
    genome: dict[str, Callable[..., FigureDesign]] = {
        "All markers": morgante_genome.all_markers,
        "Markers selected by GWAS": morgante_genome.selected_markers,
        "Pairs selected by a pair scan": morgante_genome.selected_pairs,
    }

    def three(names: str, H2: float, rare: bool | None = None) -> Iterator[Figure]:
        """The known-loci figures, or with `rare` given, the whole-genome ones."""
        for name, (title, design) in zip(names.split(), (known if rare is None else genome).items(), strict=True):
            arguments = (H2,) if rare is None else (H2, rare)
            yield Figure(
                f"morgante-{name}", f"{title}, H² = {H2}{', rarer loci' if rare else ''}", partial(design, *arguments)
            )

    low, high = morgante_known.LOW_H2, morgante_known.HIGH_H2
    yield Figure("morgante-1", "Two kinds of epistasis", morgante_known.kinds_of_epistasis)
    yield from three("2 3 4", low)
    yield from three("5 6 7", low, rare=False)
    yield from three("s1 s2 s3", high)
    yield Figure("morgante-s4", "LD decay in the simulated genome", morgante_genome.ld_decay)
    yield Figure("morgante-s5", "Relatedness of the simulated lines", morgante_genome.relatedness)
    yield from three("s6 s7 s8", high, rare=False)
    yield from three("s9 s10 s11", low, rare=True)
    yield from three("s12 s13 s14", high, rare=True)
    yield Figure("morgante-table-s1", "Markers that pass each threshold", morgante_genome.markers_passing)
    yield Figure("morgante-table-s2", "Slope of phenotypes on predictions", morgante_genome.slopes)


FIGURES = {
    figure.name: figure
    for figure in (
        *_morgante(),
        Figure("carre-1", "Transmission and Mendelian sampling", carre.transmission),
        Figure("carre-2", "Marker and segregation models compared", carre.accuracies),
        Figure("carre-table-1", "Relative accuracy at two marker densities", carre.relative_accuracies),
        Figure("carre-table-2", "Four models on a QTLMAS XII look-alike", carre.look_alike),
        Figure("mathew-1", "LD decay in maize", mathew.maize_decay),
        Figure("mathew-2", "LD decay in rice", mathew.rice_decay),
        Figure("mathew-3", "Error of h² at low LD", partial(mathew.estimation_errors, False)),
        Figure("mathew-4", "Error of h² at high LD", partial(mathew.estimation_errors, True)),
        Figure("mathew-5", "Population structure", mathew.structure),
        Figure("mathew-6", "Genomic relationships", mathew.relationships),
        Figure("mathew-table-1", "Heritability by relationship matrix", mathew.heritabilities),
        Figure("mathew-table-2", "Prediction by relationship matrix", mathew.accuracies),
    )
}


def figures_named(names: Sequence[str]) -> list[Figure]:
    """A paper's name stands for all its figures, and no name for every figure."""
    chosen: list[Figure] = []
    for typed in names or PAPERS:
        name = typed.lower().replace("é", "e")
        if not (found := [figure for figure in FIGURES.values() if name in (figure.name, figure.paper)]):
            hint = did_you_mean(name, [*FIGURES, *PAPERS])
            raise UserError(f"There is no figure called {typed[:40]}.{hint} {option('list')} names them all.")
        chosen += found
    return list(dict.fromkeys(chosen))


def heading(figure: Figure) -> str:
    return f"{figure.title} (after {PAPERS[figure.paper]}, {figure.label})"
