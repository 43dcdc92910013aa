"""Mathew's own LD correction, from the observed D between all markers of a chromosome."""

from dataclasses import dataclass

import numpy as np

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.grm.registry import GRMS, GrmEntry, Metric
from gpexplore.genetics.kernel import BUILDING, Kernel, cross_product, from_features, from_matrix
from gpexplore.genetics.thinning import without_duplicates
from gpexplore.runtime.arrays import Floats
from gpexplore.runtime.job import checkpoint


@dataclass(frozen=True, eq=False)
class ObservedLd:
    """G = ZS⁻¹Z′ with S = Λ + Y′Y on each chromosome: Λ = diag(1 − pq) and Y = Z·diag(loading)."""

    genotypes: Genotypes

    def kernel(self) -> Kernel:
        n = self.genotypes.n
        chromosomes = [self.genotypes.take(part) for part in self.genotypes.map.chromosomes()]
        short = [chromosome for chromosome in chromosomes if chromosome.m <= n]
        whitened = (np.linalg.solve(np.linalg.cholesky(_ld_matrix(c)), c.centred()) for c in short)
        if len(short) == len(chromosomes):
            return from_features(whitened, self.genotypes.m, n)
        total = cross_product(whitened, self.genotypes.m, n)
        for index, chromosome in enumerate(chromosomes):
            checkpoint(BUILDING, index / len(chromosomes))
            if chromosome.m > n:  # Woodbury's identity keeps to n × n
                mixed = _product(chromosome, 1)
                total += _product(chromosome, 0)
                total -= mixed @ np.linalg.solve(np.eye(n) + _product(chromosome, 2), mixed)
        return from_matrix((total + total.T) / 2)

    def weigh(self, by_marker: Floats) -> Floats:
        parts = self.genotypes.map.chromosomes()
        return np.concatenate([[], *(_solve(self.genotypes.take(part), by_marker[part]) for part in parts)])


@GRMS.register(
    "mahalanobis-paper",
    GrmEntry(label="Observed LD", citation="Mathew et al. 2018", order=5, needs_order=True),
)
def mahalanobis_paper(genotypes: Genotypes) -> Metric:
    """ZS⁻¹Z′, where S holds the observed disequilibrium D of all pairs on a chromosome, as in the paper."""
    return ObservedLd(without_duplicates(genotypes))


def _diagonal_and_loading(chromosome: Genotypes) -> tuple[Floats, Floats]:
    pq = chromosome.frequency * (1 - chromosome.frequency)
    return 1 - pq, np.sqrt(pq / (chromosome.n * chromosome.variance))


def _ld_matrix(chromosome: Genotypes) -> Floats:
    diagonal, loading = _diagonal_and_loading(chromosome)
    loaded = chromosome.centred() * loading[:, None]
    return np.diag(diagonal) + loaded @ loaded.T


def _product(chromosome: Genotypes, power: int) -> Floats:
    """ZΛ⁻¹Z′, ZΛ⁻¹Y′ or YΛ⁻¹Y′, for power 0, 1 or 2."""
    diagonal, loading = _diagonal_and_loading(chromosome)
    roots = np.sqrt(loading**power / diagonal)[:, None]
    parts = (chromosome.centred(block) * roots[block] for block in chromosome.marker_blocks())
    return cross_product(parts, chromosome.m, chromosome.n)


def _solve(chromosome: Genotypes, vector: Floats) -> Floats:
    if chromosome.m <= chromosome.n:
        return np.linalg.solve(_ld_matrix(chromosome), vector)
    diagonal, loading = _diagonal_and_loading(chromosome)
    inner = np.linalg.solve(
        np.eye(chromosome.n) + _product(chromosome, 2), chromosome.by_individual(loading * vector / diagonal)
    )
    return (vector - loading * chromosome.by_marker(inner)) / diagonal
