"""REML without eigenvectors: with K = QTQ′ and T tridiagonal, each likelihood costs O(n).

With ratio λ = V_g/V_e and H = I + λK, all that REML needs of columns W = [F y] is log|H| and W′H⁻¹W.
Among individuals that is R′(I + λT)⁻¹R with R = Q′W. Among features (K = Z′Z, ZZ′ = QTQ′) it is
W′W − λR′(I + λT)⁻¹R with R = Q′ZW.
"""

import math

import numpy as np

from gpexplore.compiled.jit import kernel, summing_kernel
from gpexplore.runtime.arrays import Floats

# h² stops at 1 − 10⁻⁶.
MAX_RATIO = 1e6 - 1
_GOLDEN = 0.3819660112501051


@summing_kernel
def rotate(reflectors: Floats, scales: Floats, rows: Floats, back: bool, band: int) -> None:
    """Multiply each row by Q′ in place, or by Q if `back`, from reflectors that start `band` off the diagonal."""
    r = rows.shape[1]
    for first in range(0, rows.shape[0], 8):
        for step in range(r - band):
            j = r - band - 1 - step if back else step
            tail = reflectors[j, j + band + 1 :]
            for k in range(first, min(first + 8, rows.shape[0])):
                part = rows[k, j + band + 1 :]
                dot = rows[k, j + band]
                for i in range(tail.shape[0]):
                    dot += tail[i] * part[i]
                dot *= scales[j]
                rows[k, j + band] -= dot
                for i in range(tail.shape[0]):
                    part[i] -= dot * tail[i]


@kernel
def solve_shifted(diagonal: Floats, off: Floats, ratio: float, columns: Floats) -> tuple[Floats, Floats, float, float]:
    """S = (I + λT)⁻¹·columns, TS, log|I + λT| and its derivative tr((I + λT)⁻¹T)."""
    r, k = columns.shape
    solved, product, multiplier = np.empty((r, k)), np.empty((r, k)), np.empty(r)
    pivot, slope, log_det, trace = 1.0, 0.0, 0.0, 0.0
    for i in range(r):
        beside = off[i - 1] if i else 0.0
        multiplier[i] = ratio * beside / pivot
        slope = diagonal[i] - 2 * beside * multiplier[i] + multiplier[i] ** 2 * slope
        pivot = 1 + ratio * (diagonal[i] - beside * multiplier[i])
        log_det += math.log(pivot)
        trace += slope / pivot
        for c in range(k):
            solved[i, c] = (columns[i, c] - (ratio * beside * solved[i - 1, c] if i else 0.0)) / pivot
    for i in range(r - 2, -1, -1):
        for c in range(k):
            solved[i, c] -= multiplier[i + 1] * solved[i + 1, c]
    for i in range(r):
        above, under = off[i - 1] if i else 0.0, off[i] if i + 1 < r else 0.0
        up, down = max(i - 1, 0), min(i + 1, r - 1)
        for c in range(k):
            product[i, c] = above * solved[up, c] + diagonal[i] * solved[i, c] + under * solved[down, c]
    return solved, product, log_det, trace


@kernel
def _likelihood(
    ratio: float, diagonal: Floats, off: Floats, rotated: Floats, plain: Floats, by_features: bool, dof: int
) -> float:
    """The restricted log-likelihood, with the fixed effects and the scale at their best values."""
    r, k = rotated.shape
    forms, row = np.zeros((k, k)), np.zeros(k)
    inverse_pivot, determinant, log_det = 0.0, 1.0, 0.0
    for i in range(r):
        beside = ratio * off[i - 1] if i else 0.0
        multiplier = beside * inverse_pivot
        pivot = 1 + ratio * diagonal[i] - beside * multiplier
        inverse_pivot = 1 / pivot
        determinant *= pivot
        if determinant > 1e200:  # one logarithm for many pivots
            log_det += math.log(determinant)
            determinant = 1.0
        for a in range(k):
            row[a] = rotated[i, a] - multiplier * row[a]
            weighted = row[a] * inverse_pivot
            for b in range(a + 1):
                forms[a, b] += weighted * row[b]
    log_det += math.log(determinant)
    if by_features:
        for a in range(k):
            for b in range(a + 1):
                forms[a, b] = plain[a, b] - ratio * forms[a, b]
    for j in range(k - 1):  # eliminate the fixed effects, which leaves y′Py in the corner
        log_det += math.log(forms[j, j])
        for a in range(j + 1, k):
            for b in range(j + 1, a + 1):
                forms[a, b] -= forms[a, j] * forms[b, j] / forms[j, j]
    return -0.5 * (dof * math.log(max(forms[k - 1, k - 1], 1e-15 * plain[k - 1, k - 1])) + log_det)


@kernel
def best_ratio(
    diagonal: Floats, off: Floats, rotated: Floats, plain: Floats, by_features: bool, dof: int
) -> tuple[float, float]:
    """The most likely λ and its log-likelihood: a grid in log λ, then Brent's method, then both ends."""
    top, spacing, points = math.log(MAX_RATIO), 1.0, 26
    x, fx = top, -np.inf
    at_top = 0.0
    for point in range(points):
        u = top - point * spacing
        fu = _likelihood(math.exp(u), diagonal, off, rotated, plain, by_features, dof)
        if point == 0:
            at_top = fu
        if fu > fx:
            x, fx = u, fu
    low, high = x - spacing, min(x + spacing, top)
    w, fw, v, fv = x, fx, x, fx
    step = earlier_step = 0.0
    tolerance = 1e-7
    while max(x - low, high - x) > 2 * tolerance:
        p, q = (
            (x - v) ** 2 * (fx - fw) - (x - w) ** 2 * (fx - fv),
            2 * ((x - w) * (fx - fv) - (x - v) * (fx - fw)),
        )
        if q != 0 and abs(p / q) < 0.5 * abs(earlier_step) and low + tolerance < x + p / q < high - tolerance:
            earlier_step, step = step, p / q
        else:
            earlier_step = low - x if x - low > high - x else high - x
            step = _GOLDEN * earlier_step
        u = x + (step if abs(step) > tolerance else math.copysign(tolerance, low + high - 2 * x))
        fu = _likelihood(math.exp(u), diagonal, off, rotated, plain, by_features, dof)
        if fu > fx:
            low, high = (x, high) if u > x else (low, x)
            v, fv, w, fw, x, fx = w, fw, x, fx, u, fu
        else:
            low, high = (low, u) if u > x else (u, high)
            if fu > fw or w == x:
                v, fv, w, fw = w, fw, u, fu
            elif fu > fv or v in (x, w):
                v, fv = u, fu
    at_zero = _likelihood(0.0, diagonal, off, rotated, plain, by_features, dof)
    if at_zero >= fx - 1e-9:
        return 0.0, at_zero
    return (MAX_RATIO, at_top) if at_top >= fx - 1e-9 else (math.exp(x), fx)
