"""Mathew's LD correction with a tapered, banded LD matrix, which costs time linear in the markers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from gpexplore.compiled.banded import substitute_forward
from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.grm.registry import GRMS, GrmEntry, Metric
from gpexplore.genetics.kernel import Kernel, from_features
from gpexplore.genetics.ld import neighbour_correlations
from gpexplore.genetics.thinning import without_duplicates
from gpexplore.runtime.arrays import Floats, frozen

TAPER = 20


@dataclass(frozen=True, eq=False)
class Banded:
    """G = US⁻¹U′, with S = LL′ and factor[lag, j] = L[j + lag, j]."""

    genotypes: Genotypes
    factor: Floats

    def kernel(self) -> Kernel:
        return from_features(self._whitened(), self.genotypes.m, self.genotypes.n)

    def weigh(self, by_marker: Floats) -> Floats:
        sd = np.sqrt(self.genotypes.variance)
        return scipy.linalg.cho_solve_banded((self.factor, True), by_marker / sd) / sd

    def _whitened(self) -> Iterator[Floats]:
        solved = np.zeros((0, self.genotypes.n))
        for block in self.genotypes.marker_blocks():
            carried = solved[-TAPER:]
            solved = np.concatenate([carried, self.genotypes.unit_variance(block)])
            substitute_forward(frozen(self.factor), block.start - len(carried), len(carried), solved)
            yield solved[len(carried) :]


@GRMS.register(
    "mahalanobis",
    GrmEntry(label="Mahalanobis", citation="after Mathew et al. 2018", order=4, needs_order=True),
)
def mahalanobis(genotypes: Genotypes) -> Metric:
    """US⁻¹U′, where S holds half of each correlation, tapered to 0 over 20 markers."""
    distinct = without_duplicates(genotypes)
    lags = np.arange(1, TAPER)[:, None]
    band = np.vstack([np.ones(distinct.m), 0.5 * (1 - lags / TAPER) * neighbour_correlations(distinct, TAPER - 1)])
    # S is half a tapered correlation matrix plus half of I, so its eigenvalues are at least ½.
    return Banded(distinct, scipy.linalg.cholesky_banded(band, lower=True) if distinct.m else band)
