"""Mathew's LD correction from an exponential decay along the map, whose inverse is tridiagonal."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.grm.registry import GRMS, GrmEntry, Metric
from gpexplore.genetics.kernel import Kernel, from_features
from gpexplore.genetics.ld import neighbour_correlations
from gpexplore.genetics.ld_decay import fit_decay_rate, observed_decay
from gpexplore.genetics.thinning import without_duplicates
from gpexplore.runtime.arrays import Floats

# Markers at one position would make S singular.
MAX_CORRELATION = 0.99


@dataclass(frozen=True, eq=False)
class Autoregressive:
    """G = Z*Z*′ with z*_j = (z_j − ρ_j z_{j−1})/√(1 − ρ_j²)."""

    genotypes: Genotypes
    rho: Floats

    def kernel(self) -> Kernel:
        return from_features(self._innovations(), self.genotypes.m, self.genotypes.n)

    def weigh(self, by_marker: Floats) -> Floats:
        scaled = (by_marker - self.rho * np.roll(by_marker, 1)) / (1 - self.rho**2)
        return scaled - np.roll(self.rho * scaled, -1)

    def _innovations(self) -> Iterator[Floats]:
        for block in self.genotypes.marker_blocks():
            centred = self.genotypes.centred(np.arange(block.start - 1, block.stop))
            rho = self.rho[block, None]
            yield (centred[1:] - rho * centred[:-1]) / np.sqrt(1 - rho**2)


@GRMS.register(
    "mahalanobis-decay",
    GrmEntry(label="Decaying LD", citation="Mathew et al. 2018", order=6, needs_order=True, needs_positions=True),
)
def mahalanobis_decay(genotypes: Genotypes, *, decay_rate: float, fit_decay: bool) -> Metric:
    """ZS⁻¹Z′, where correlations fall off as exp(−λ × distance in Morgans)."""
    distinct = without_duplicates(genotypes)
    if fit_decay:
        decay_rate = fit_decay_rate(observed_decay(genotypes)) or decay_rate
    # The sign makes the matrix the same whichever allele is counted; r is 0 across chromosomes.
    r = np.roll(neighbour_correlations(distinct, 1)[0], 1)
    gaps = np.abs(np.diff(distinct.map.morgans(), prepend=np.nan))
    size = np.nan_to_num(np.minimum(MAX_CORRELATION, np.exp(-decay_rate * gaps)))
    return Autoregressive(distinct, size * np.sign(r) * (np.abs(r) >= 1e-12))
