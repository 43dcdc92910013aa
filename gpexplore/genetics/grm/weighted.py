"""Matrices that give each marker a weight of its own: Q is diagonal."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from gpexplore.genetics.genotypes import HETEROZYGOUS, Genotypes
from gpexplore.genetics.grm.registry import GRMS, GrmEntry, Metric
from gpexplore.genetics.kernel import BUILDING, Kernel, from_features, from_matrix, mirror_upper
from gpexplore.kernels.bits import add_shared_bits, transpose
from gpexplore.runtime.arrays import Floats, Words, blocks
from gpexplore.runtime.job import checkpoint
from gpexplore.runtime.threads import spread


@dataclass(frozen=True, eq=False)
class Weighted:
    genotypes: Genotypes
    weights: Floats

    def kernel(self) -> Kernel:
        genotypes, n = self.genotypes, self.genotypes.n
        if genotypes.m >= n and genotypes.planes and not genotypes.n_missing.any() and not np.ptp(self.weights):
            product = _centred_product_of_bits(genotypes)
            product *= self.weights[0]
            return from_matrix(product)
        roots = np.sqrt(self.weights)[:, None]
        parts = (genotypes.centred(block) * roots[block] for block in genotypes.marker_blocks())
        return from_features(parts, genotypes.m, n)

    def weigh(self, by_marker: Floats) -> Floats:
        return self.weights * by_marker


def heterozygosity(genotypes: Genotypes) -> Floats:
    return 2 * genotypes.frequency * (1 - genotypes.frequency)


@GRMS.register("vanraden", GrmEntry(label="VanRaden", citation="VanRaden 2008", order=1))
def vanraden(genotypes: Genotypes) -> Metric:
    """ZZ′/2Σp(1−p): every marker counts alike, so common alleles dominate."""
    return Weighted(genotypes, np.ones(genotypes.m) / (heterozygosity(genotypes).sum() or 1))


@GRMS.register("standardized", GrmEntry(label="Standardized", citation="Yang et al. 2011", order=2))
def standardized(genotypes: Genotypes) -> Metric:
    """WW′/m, with each marker divided by √(2p(1−p)), so rare alleles count for more."""
    return Weighted(genotypes, 1 / (heterozygosity(genotypes) * genotypes.m))


def _centred_product_of_bits(genotypes: Genotypes) -> Floats:
    """ZZ′ by AND and popcount. Centring is a rank-two correction to the whole-number product XX′."""
    n = genotypes.n
    total = np.zeros((n, n))
    for chunk in blocks(genotypes.m, 64 * 512):
        checkpoint(BUILDING, chunk.start / genotypes.m)
        bits = genotypes.store[genotypes.rows[chunk]]
        terms: list[tuple[Words, float]] = [(bits[:, 0], 4.0)]
        if HETEROZYGOUS in genotypes.planes:
            # x·y = 2[both 2] + 2[both at least 1] − [both 1]
            terms = [(bits[:, 0], 2.0), (bits[:, 0] | bits[:, 1], 2.0), (bits[:, 1], -1.0)]
        for plane, weight in terms:
            by_individual = np.empty((64 * plane.shape[1], -(-len(plane) // 64)), np.uint64)
            transpose(np.ascontiguousarray(plane), by_individual)
            spread(partial(_add_tile, by_individual, weight, total), blocks(n, 64))
    means = mirror_upper(total).mean(axis=1)
    total -= means
    total -= (means - means.mean())[:, None]
    return total


def _add_tile(by_individual: Words, weight: float, total: Floats, tile: slice) -> None:
    add_shared_bits(by_individual, tile.start, tile.stop, weight, total)
