"""LDAK-style weights, which share out the signal that markers in LD repeat."""

from functools import partial

import numpy as np
from scipy.optimize import nnls

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.grm.registry import GRMS, GrmEntry, Metric
from gpexplore.genetics.grm.weighted import Weighted, heterozygosity
from gpexplore.genetics.thinning import without_duplicates
from gpexplore.runtime.arrays import Floats, blocks
from gpexplore.runtime.threads import spread

CORE = 100
FLANK = 50


@GRMS.register("ld-weighted", GrmEntry(label="LD-weighted", citation="Speed et al. 2012", order=3, needs_order=True))
def ld_weighted(genotypes: Genotypes) -> Metric:
    """Weights w ≥ 0 make each marker's Σw·r² about 1, so that a stretch of strong LD counts once."""
    distinct = without_duplicates(genotypes)
    weights = ld_weights(distinct)
    used = distinct.take(weights > 0)
    return Weighted(used, weights[weights > 0] / heterozygosity(used))


def ld_weights(genotypes: Genotypes) -> Floats:
    cores = [
        (chromosome, slice(chromosome.start + core.start, chromosome.start + core.stop))
        for chromosome in genotypes.map.chromosomes()
        for core in blocks(chromosome.stop - chromosome.start, CORE)
    ]
    return np.concatenate([[], *spread(partial(_core_weights, genotypes), cores, "Weighting markers by LD")])


def _core_weights(genotypes: Genotypes, place: tuple[slice, slice]) -> Floats:
    chromosome, core = place
    window = slice(max(chromosome.start, core.start - FLANK), min(chromosome.stop, core.stop + FLANK))
    unit = genotypes.unit_variance(window)
    r2 = np.square(unit @ unit.T / genotypes.n)
    weights, _ = nnls(r2, np.ones(len(r2)), maxiter=50 * len(r2))
    return weights[core.start - window.start : core.stop - window.start]
