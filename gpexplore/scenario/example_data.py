"""A small simulated breeding programme, so that there is something to predict with no files at hand."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.io.dataset import Dataset, ReadOptions
from gpexplore.io.pedigrees.parents import PedigreeRows
from gpexplore.io.phenotypes.records import Phenotypes
from gpexplore.io.tables.table import TextTable
from gpexplore.runtime.arrays import Floats
from gpexplore.runtime.random import Stream, generator
from gpexplore.simulation.populations.pedigree import pedigree

EXAMPLE = "example"
SEED = 1
FOUNDERS, GENERATIONS, OFFSPRING = 50, 4, 120
MISSING_CALLS = 0.01


def simulated_example() -> Dataset:
    n = FOUNDERS + GENERATIONS * OFFSPRING
    population = pedigree(
        0, n=n, founders=FOUNDERS, generations=GENERATIONS, sires=10, dams=30, chromosomes=8, length_cm=100,
        markers_per_chromosome=150, n_qtl=64, seed=SEED,
    )  # fmt: skip
    parents, generation, sites = population.pedigree, population.group, population.qtl_sites
    assert parents is not None and generation is not None and sites is not None
    rng, loci = generator(SEED, Stream.NOISE), population.genotypes
    ids = tuple(f"G{generation[index]}-{index + 1:03}" for index in range(n))
    is_male = rng.random(n) < 0.5
    is_male[parents.sire[FOUNDERS:]], is_male[parents.dam[FOUNDERS:]] = True, False

    def trait(h2: float) -> Floats:
        genetic = rng.normal(size=len(sites)) @ loci.centred(sites)
        return np.sqrt(h2) * genetic / genetic.std() + rng.normal(0, np.sqrt(1 - h2), n)

    cells = {
        "weight": [f"{value:.1f}" for value in 42 + 4 * trait(0.5) + 5 * is_male],
        "backfat": [f"{value:.1f}" for value in 12 + 2 * trait(0.25)],
        "sex": ["M" if male else "F" for male in is_male],
        "family": [f"{ids[sire]} × {ids[dam]}" for sire, dam in zip(parents.sire, parents.dam, strict=True)],
    }
    recorded = np.flatnonzero((generation > 0) & (generation < GENERATIONS))
    columns = tuple(tuple(column[row] for row in recorded) for column in cells.values())
    table = TextTable(Path(EXAMPLE), ",", tuple(cells), columns, tuple(range(2, len(recorded) + 2)))

    panel = loci.take(np.delete(np.arange(loci.m), sites))
    calls = panel.calls()
    calls[rng.random(calls.shape) < MISSING_CALLS * rng.gamma(2, 0.5, n)] = np.nan
    names = np.array([f"snp{number + 1}" for number in range(panel.m)], object)
    markers = replace(panel.map, names=names, counted_alleles=np.full(panel.m, "B", object))
    note = (
        f"These data are simulated: {FOUNDERS} founders and {GENERATIONS} generations of {OFFSPRING} animals, with a "
        "pedigree. The founders and the youngest generation have no phenotypes."
    )
    return Dataset(
        ids,
        Genotypes.from_calls([calls], markers),
        Phenotypes(tuple(ids[row] for row in recorded), table, ReadOptions()),
        PedigreeRows(ids, parents.sire, parents.dam),
        (note,),
    )
