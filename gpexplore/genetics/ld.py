"""Linkage disequilibrium between neighbouring markers."""

import numpy as np

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.runtime.arrays import Floats, blocks
from gpexplore.runtime.threads import spread

SCORE_WINDOW = 50


def neighbour_correlations(genotypes: Genotypes, lags: int) -> Floats:
    """r[lag − 1, j] between markers j and j + lag; 0 across chromosomes and past the end."""
    r = np.zeros((lags, genotypes.m))
    chromosome = genotypes.map.chromosome

    def fill(block: slice) -> None:
        reach = slice(block.start, block.stop + lags)
        unit, on = genotypes.unit_variance(reach), chromosome[reach]
        size = block.stop - block.start
        product = unit[:size] @ unit.T * (on[:size, None] == on) / genotypes.n
        padded = np.pad(product, ((0, 0), (0, size + lags - len(unit))))
        r[:, block] = padded[np.arange(size), np.arange(size) + np.arange(1, lags + 1)[:, None]]

    spread(fill, blocks(genotypes.m, 96), "Measuring LD")
    return r


def ld_scores(genotypes: Genotypes) -> Floats:
    """Each marker's sum of r² with its 50 neighbours on either side."""
    r2 = np.square(neighbour_correlations(genotypes, SCORE_WINDOW))
    return r2.sum(axis=0) + sum(np.roll(row, lag) for lag, row in enumerate(r2, start=1))


def r2_matrix(genotypes: Genotypes) -> Floats:
    unit = genotypes.unit_variance()
    return np.square(unit @ unit.T / genotypes.n)
