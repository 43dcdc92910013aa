"""A few generations bred from founders with LD, by meiosis with recombination."""

from itertools import pairwise
from typing import Any

import numpy as np

from gpexplore.genetics.genotypes import FREQUENCY_TOLERANCE, pack, unpack
from gpexplore.genetics.pedigree import Pedigree
from gpexplore.runtime.arrays import Bools, Floats, Ints, Words
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.job import checkpoint
from gpexplore.runtime.messages import setting
from gpexplore.runtime.random import Stream, generator
from gpexplore.runtime.registry import Settings
from gpexplore.simulation.haplotypes import first_strand, genetic_map, genotypes_of, meioses
from gpexplore.simulation.populations.registry import POPULATIONS, Population, PopulationEntry

HISTORY_GENERATIONS = 100
HISTORY_SIZE = 100
FOUNDER_MAF = 0.05

DESIGNS: dict[str, dict[str, Any]] = {
    "carre": {
        "founders": 25, "generations": 4, "offspring": 40, "sires": 0, "dams": 0, "chromosomes": 2,
        "markers_per_chromosome": 2000, "n_qtl": 20, "qtl_share": 0.5, "H2": 0.4,
    },
    "qtlmas-lookalike": {
        "founders": 165, "generations": 3, "offspring": 1500, "sires": 15, "dams": 150, "chromosomes": 6,
        "markers_per_chromosome": 1000, "n_qtl": 50, "qtl_share": 1.0, "H2": 0.3,
    },
}  # fmt: skip


def _smallest(settings: Settings) -> int:
    return settings["founders"] + settings["generations"] * max(4, settings["sires"] + settings["dams"])


def _check(settings: Settings) -> None:
    sires, dams = settings["sires"], settings["dams"]
    if settings["inbred"]:
        raise UserError(f"The pedigree population is outbred: set {setting('inbred', 'false')}.", "inbred")
    if settings["architecture"] != "additive":
        raise UserError(
            f"The pedigree population has additive traits only: set {setting('architecture', 'additive')}.",
            "architecture",
        )
    if bool(sires) != bool(dams):
        raise UserError(
            f"Give both {setting('sires')} and {setting('dams')}, or 0 of each for random mating.",
            "dams" if sires else "sires",
        )
    if sires > dams:
        raise UserError(
            f"Each dam has one sire, so {dams} dams cannot use {sires} sires. Lower {setting('sires')}.", "sires"
        )
    if sires + dams > settings["founders"]:
        raise UserError(f"{sires} sires and {dams} dams need at least {sires + dams} founders.", "founders")
    if settings["offspring"] != (settings["n"] - settings["founders"]) // settings["generations"]:
        raise UserError(
            f"{setting('n')} must be founders + generations × offspring: give {setting('n')} or "
            f"{setting('offspring')}, not both.",
            "offspring",
        )


def _offspring(settings: Any) -> int:
    if "n" in settings.given:
        return max(4, (settings["n"] - settings["founders"]) // settings["generations"])
    return DESIGNS[settings["design"]]["offspring"]


def _sires(settings: Any) -> int:
    usual = DESIGNS[settings["design"]]["sires"]
    if "dams" not in settings.given:
        return usual
    return min(usual, settings["dams"]) or -(-settings["dams"] // 2)


def _history_bytes(settings: Settings) -> float:
    """A chromosome's loci, of which three may be drawn for each one kept: as random floats, and in every generation."""
    return 3 * settings["markers_per_chromosome"] * 2 * HISTORY_SIZE * (9 + HISTORY_GENERATIONS / 8)


@POPULATIONS.register(
    "pedigree",
    PopulationEntry(
        label="A breeding pedigree",
        citation="Carré et al. 2013",
        order=5,
        defaults={
            **{name: lambda s, name=name: DESIGNS[s["design"]][name] for name in DESIGNS["carre"]},
            "offspring": _offspring,
            "sires": _sires,
            "dams": lambda s: s["sires"] and (DESIGNS[s["design"]]["dams"] or 2 * s["sires"]),
            "n": lambda s: s["founders"] + s["generations"] * s["offspring"],
            "inbred": False,
            "qtl_fraction": 0.0,  # so that no page's preset applies, as a pedigree draws its own QTL
            "variances": "known",
            "validation": "generation",
            "causal_maf": FOUNDER_MAF,
            "causal_r2": 1.0,
        },
        check=_check,
        also_reads=("design", "offspring", "qtl_share"),
        loci=lambda settings: settings["chromosomes"] * settings["markers_per_chromosome"],
        base_size=lambda settings: settings["n"],
        more_bytes=_history_bytes,
        smallest=_smallest,
        redrawn=True,
        provides=("groups", "pedigree"),
    ),
)
def pedigree(
    replicate: int,
    *,
    n: int,
    founders: int,
    generations: int,
    sires: int,
    dams: int,
    chromosomes: int,
    length_cm: float,
    markers_per_chromosome: int,
    n_qtl: int,
    seed: int,
    phased: bool = False,
) -> Population:
    """Founders carry the LD of 100 generations of drift. The QTL are not among the markers."""
    # The matings have a stream of their own, so that panels of different densities share one pedigree.
    mating, rng = (generator(seed, Stream.POPULATION, replicate, part) for part in (0, 1))
    sizes = [founders, *map(len, np.array_split(np.arange(n - founders), generations))]
    parents = _mate(mating, sizes, sires, dams)
    inherited = meioses(mating, parents.ravel(), 2 * founders, chromosomes, length_cm / 100)

    qtl_counts = np.array([len(part) for part in np.array_split(np.arange(n_qtl), chromosomes)])
    alleles, places, is_qtl = _founders(rng, founders, length_cm / 100, markers_per_chromosome, qtl_counts)
    haplotypes = np.concatenate([alleles, np.zeros((2 * (n - founders), alleles.shape[1]), np.uint64)])
    inherited.copy(haplotypes, places)
    sire, dam = np.concatenate([np.full((founders, 2), -1), parents]).T
    return Population(
        genotypes_of(haplotypes, False, genetic_map(places, chromosomes, length_cm)),
        group=np.repeat(np.arange(len(sizes)), sizes),
        group_names=("Founders", *(f"Generation {g}" for g in range(1, len(sizes)))),
        pedigree=Pedigree(sire, dam),
        meioses=inherited,
        qtl_sites=np.flatnonzero(is_qtl),
        first_strand=first_strand(haplotypes, len(places)) if phased else None,
    )


def _mate(rng: np.random.Generator, sizes: list[int], sires: int = 0, dams: int = 0) -> Ints:
    """Two parents from the generation before for each offspring: at random, or each dam to one sire."""
    pairs, first = [], 0
    for before, size in pairwise(sizes):
        if sires:
            chosen = rng.permutation(before)
            family = np.arange(size) * dams // size
            pair = [chosen[family * sires // dams], chosen[sires + family]]
        else:
            one = rng.integers(before, size=size)
            pair = [one, (one + rng.integers(1, before, size=size)) % before]
        pairs.append(first + np.column_stack(pair))
        first += before
    return np.concatenate(pairs)


def _founders(
    rng: np.random.Generator, count: int, morgans: float, markers: int, qtl_counts: Ints
) -> tuple[Words, Floats, Bools]:
    """Founder haplotypes at the chosen loci, the places of those loci, and which of them are QTL."""
    alleles, places, is_qtl = [], [], []
    sizes = [HISTORY_SIZE] * HISTORY_GENERATIONS + [max(count, HISTORY_SIZE)]
    history = _mate(rng, sizes).ravel()
    for chromosome, qtl in enumerate(qtl_counts):
        wanted, loci = markers + qtl, 2 * (markers + qtl)
        while True:
            checkpoint()
            at = np.sort(rng.random(loci))
            start = pack(rng.random((2 * HISTORY_SIZE, loci)) < 0.5)
            haplotypes = np.concatenate([start, np.zeros((len(history), start.shape[1]), np.uint64)])
            meioses(rng, history, len(start), 1, morgans).copy(haplotypes, at)
            last = unpack(haplotypes[-2 * count :], loci)
            common = np.flatnonzero(np.abs(last.mean(axis=0) - 0.5) <= 0.5 - FOUNDER_MAF + FREQUENCY_TOLERANCE)
            if len(common) >= wanted:
                break
            loci += loci // 2
        drawn = rng.choice(common, wanted, replace=False)
        order = np.argsort(drawn)
        alleles.append(last[:, drawn[order]])
        places.append(chromosome + at[drawn[order]])
        is_qtl.append(order < qtl)
    return pack(np.hstack(alleles)), np.concatenate(places), np.concatenate(is_qtl)
