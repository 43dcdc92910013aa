"""Matrices that give each marker a weight of its own: Q is diagonal."""

from dataclasses import dataclass

import numpy as np

from gpexplore.genetics.bit_product import marker_products, product_by_bits
from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.grm.registry import GRMS, GrmEntry, Metric
from gpexplore.genetics.kernel import Kernel, from_features, from_matrix
from gpexplore.runtime.arrays import Floats


@dataclass(frozen=True, eq=False)
class Weighted:
    genotypes: Genotypes
    weights: Floats

    def kernel(self) -> Kernel:
        genotypes, n = self.genotypes, self.genotypes.n
        if (product := product_by_bits(genotypes, self.weights)) is not None:
            return from_matrix(product)
        roots = np.sqrt(self.weights)[:, None]
        parts = (genotypes.centred(block) * roots[block] for block in genotypes.marker_blocks())
        square = marker_products(genotypes)
        return from_features(parts, genotypes.m, n, None if square is None else square * roots * roots.T)

    def weigh(self, by_marker: Floats) -> Floats:
        return self.weights * by_marker


def heterozygosity(genotypes: Genotypes) -> Floats:
    """A marker's variance under random mating, which for diploids is the share of heterozygotes."""
    return genotypes.ploidy * genotypes.frequency * (1 - genotypes.frequency)


@GRMS.register("vanraden", GrmEntry(label="VanRaden", citation="VanRaden 2008", order=1))
def vanraden(genotypes: Genotypes) -> Metric:
    """ZZ′/2Σp(1−p): every marker counts alike, so common alleles dominate."""
    return Weighted(genotypes, np.ones(genotypes.m) / (heterozygosity(genotypes).sum() or 1))


@GRMS.register("standardized", GrmEntry(label="Standardized", citation="Yang et al. 2011", order=2))
def standardized(genotypes: Genotypes) -> Metric:
    """WW′/m, with each marker divided by √(2p(1−p)), so rare alleles count for more."""
    return Weighted(genotypes, 1 / (heterozygosity(genotypes) * genotypes.m))
