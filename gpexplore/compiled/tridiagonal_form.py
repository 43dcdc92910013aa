"""A symmetric matrix as QTQ′ with T tridiagonal, by whichever way suits its size."""

from dataclasses import dataclass

import numpy as np

from gpexplore.compiled.bands import BAND, rotate_within_band, tridiagonalise_by_bands
from gpexplore.compiled.lapack import tridiagonalise
from gpexplore.compiled.tridiagonal import rotate, solve_shifted
from gpexplore.runtime.arrays import Floats, frozen

# From this order, a matrix is well beyond the processor's cache.
BANDS_PAY_FROM = 2500


@dataclass(frozen=True, eq=False)
class TridiagonalForm:
    diagonal: Floats
    off_diagonal: Floats
    scales: Floats
    reflectors: Floats
    by_bands: bool

    @classmethod
    def of(cls, matrix: Floats) -> "TridiagonalForm":
        """It overwrites `matrix`, and keeps it."""
        by_bands = len(matrix) >= BANDS_PAY_FROM
        reduce = tridiagonalise_by_bands if by_bands else tridiagonalise
        diagonal, off_diagonal, scales = map(frozen, reduce(matrix) if len(matrix) else np.zeros((3, 0)))
        return cls(diagonal, off_diagonal, scales, frozen(matrix), by_bands)

    def rotate(self, rows: Floats, back: bool) -> None:
        """Multiply each row by Q′ in place, or by Q if `back`."""
        if self.by_bands and back:
            rotate_within_band(self.reflectors, rows, back)
        rotate(self.reflectors, self.scales, rows, back, BAND if self.by_bands else 1)
        if self.by_bands and not back:
            rotate_within_band(self.reflectors, rows, back)

    def solve(self, ratio: float, columns: Floats) -> tuple[Floats, Floats, float, float]:
        """(I + λT)⁻¹·columns, T times that, log|I + λT| and tr((I + λT)⁻¹T)."""
        return solve_shifted(self.diagonal, self.off_diagonal, float(ratio), frozen(columns))
