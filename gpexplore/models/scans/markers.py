"""A scan of single markers, and the plainest: y ~ 1 + x, with missing calls at the marker's mean."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from gpexplore.genetics.genotypes import Genotypes, summing_tables
from gpexplore.runtime.arrays import Floats, Ints, blocks, deviations
from gpexplore.runtime.threads import spread


@dataclass(frozen=True, eq=False)
class Quantiles:
    """−log₁₀ P at ranks that thin out towards the bulk, and λ: the median χ² over that of chance."""

    expected: Floats
    observed: Floats
    inflation: float


@dataclass(frozen=True, eq=False)
class Scan:
    """Each marker's effect is t × se. Where it cannot be tested, t is 0 and se NaN. A normal t has infinite `dof`."""

    t: Floats
    dof: float
    se: Floats

    def quantiles(self) -> Quantiles:
        size = np.sort(np.abs(self.t[np.isfinite(self.se)]))[::-1]
        if not len(size):
            return Quantiles(size, size, math.nan)
        ranks = np.unique(np.geomspace(1, len(size), 300).round().astype(np.int64))
        median = scipy.special.ndtri_exp(
            -np.log(10) * minus_log10_p(np.median(size, keepdims=True), self.dof)[0] - np.log(2)
        )
        expected = -np.log10((ranks - 0.5) / len(size))
        return Quantiles(
            expected, minus_log10_p(size[ranks - 1], self.dof), float(median**2 / scipy.special.chdtri(1, 0.5))
        )

    def best(self, count: int) -> Ints:
        """The `count` markers with the largest |t|, ties going by position, in genome order."""
        size = np.abs(self.t)
        cut = np.partition(size, -count)[-count] if count < len(size) else 0
        tied = np.flatnonzero(size == cut) if cut else np.zeros(0, np.int64)
        above = np.flatnonzero(size > cut)
        return np.sort(np.concatenate([above, tied[: count - len(above)]]))

    def passing(self, p_threshold: float) -> Ints:
        # Where the quantile overflows, SciPy gives an infinity of the wrong sign.
        limit = (
            scipy.special.ndtri(p_threshold / 2)
            if math.isinf(self.dof)
            else scipy.special.stdtrit(self.dof, p_threshold / 2)
        )
        return np.flatnonzero(np.abs(self.t) > abs(limit))


def minus_log10_p(t: Floats, dof: float) -> Floats:
    """The two-sided P-value on the scale of a Manhattan plot, past the point where P underflows."""
    if math.isinf(dof):
        return -(np.log(2) + scipy.special.log_ndtr(-np.abs(t))) / np.log(10) + 0.0
    p = 2 * scipy.special.stdtr(dof, -np.abs(t))
    tiny = p < 1e-290
    log_p = np.log(np.where(tiny, 1, p))
    a, x = dof / 2, dof / (dof + t[tiny] ** 2)
    log_p[tiny] = (
        a * np.log(x)
        + 0.5 * np.log1p(-x)
        - np.log(a)
        - scipy.special.betaln(a, 0.5)
        + np.log(scipy.special.hyp2f1(a + 0.5, 1, a + 1, x))
    )
    return -log_p / np.log(10)


def t_from_r2(r2: Floats, dof: int) -> Floats:
    # Rounding makes ties exact where two markers differ only in the allele counted.
    r2 = np.minimum(np.round(r2, 12), 1 - 1e-12)
    return np.sqrt(dof * r2 / (1 - r2))


def scan_markers(genotypes: Genotypes, individuals: Ints, y: Floats) -> Scan:
    y = deviations(y)
    _, spread_of_x, with_y = marker_moments(genotypes, individuals, y)
    scale = spread_of_x * (y @ y)
    testable, dof = (spread_of_x > 1e-9) & (scale > 0), len(y) - 2
    t = t_from_r2(np.divide(with_y**2, scale, out=np.zeros(genotypes.m), where=testable), dof)
    return Scan(np.sign(with_y) * t, dof, np.sqrt((y @ y) / np.where(testable, spread_of_x * (dof + t**2), np.nan)))


def marker_moments(genotypes: Genotypes, individuals: Ints, y: Floats) -> tuple[Floats, Floats, Floats]:
    """Σx, Σ(x − x̄)² and Σxy of each marker over these individuals."""
    total, squares, with_y = np.empty((3, genotypes.m))
    tables = summing_tables(genotypes.n, individuals, y)

    def add_up(block: slice) -> None:
        part = genotypes.take(block)
        if not part.planes:
            calls = part.filled()[:, individuals]
            total[block], squares[block], with_y[block] = calls.sum(axis=1), (calls**2).sum(axis=1), calls @ y
            return
        values, (counts, sums) = part.plane_values, part.by_plane(*tables)
        total[block], squares[block] = (values * counts).sum(axis=1), (values**2 * counts).sum(axis=1)
        with_y[block] = (values * sums).sum(axis=1)

    spread(
        add_up,
        blocks(genotypes.m, 4096) if genotypes.planes else genotypes.marker_blocks(),
        "Testing markers",
    )
    return total, squares - total**2 / len(individuals), with_y
