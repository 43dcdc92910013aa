"""The interaction test y ~ 1 + a + b + a·b for all pairs of packed markers.

Individuals are sorted by phenotype, so each word holds nearly equal values and a popcount times the word's
level gives a class's phenotype sum. The test is y's projection on a unit vector, which rounding y to those
levels moves by at most the length of the rounding error. Only pairs that might pass are summed exactly, so
the result is that of an exact scan.
"""

import math

import numpy as np

from gpexplore.compiled.jit import kernel, popcount, summing_kernel
from gpexplore.compiled.shared_bits import ROWS_AT_ONCE, count_shared
from gpexplore.runtime.arrays import Array, Floats, Ints, Words

# Markers are screened BATCH at a time against a TILE of others.
BATCH, TILE = 4 * ROWS_AT_ONCE, 128
# A word's weight is level << COUNT_BITS | 1, so that one multiplication gives both the count and the sum.
COUNT_BITS = 15
LEVELS = 2**15 - 1


@kernel
def product_sums(bits: Words, values: Floats, y: Floats, first: Ints, second: Ints, sums: Floats) -> None:
    """Σa·b·y exactly, for each pair of markers."""
    one = np.uint64(1)
    for k in range(first.shape[0]):
        a, b = first[k], second[k]
        sums[k] = 0.0
        for p in range(bits.shape[0]):
            for q in range(bits.shape[0]):
                total = 0.0
                for w in range(bits.shape[2]):
                    word, part = bits[p, a, w] & bits[q, b, w], 0.0
                    while word:
                        part += y[64 * w + popcount((word - one) & ~word)]
                        word &= word - one
                    total += part
                sums[k] += values[a // TILE, p, a % TILE] * values[b // TILE, q, b % TILE] * total


@kernel
def _joint_moments(packed: Ints, row: int, values: Floats, a: int, tile: int, moments: Floats) -> None:
    """Σab, Σa²b, Σab², Σa²b² and Σab·level of marker a with each marker of a tile, from their planes' counts."""
    planes = values.shape[1]
    for j in range(TILE):
        moments[0, j] = moments[1, j] = moments[2, j] = moments[3, j] = moments[4, j] = 0.0
    for p in range(planes):
        own = values[a // TILE, p, a % TILE]
        for q in range(planes):
            for j in range(TILE):
                other, shared = values[tile, q, j], packed[p, q, row, j]
                both = own * other
                mass = both * np.int32(shared & (2**COUNT_BITS - 1))
                moments[0, j] += mass
                moments[1, j] += mass * own
                moments[2, j] += mass * other
                moments[3, j] += mass * both
                moments[4, j] += both * np.int32(shared >> COUNT_BITS)


@summing_kernel
def _regress(
    own: Floats, margins: Floats, n: int, zero: float, size: float, error: float, threshold: float, moments: Floats
) -> int:
    """Overwrite the moments with the rough r² × v, its bound × v, u and v, and count the bounds that reach `threshold`.

    Branch-free, so that it vectorises.
    """
    mean_a, aa, ay, a_rounded = own[0] / n, own[1], own[2], own[3]
    per_individual, reaching = 1 / n, 0
    for j in range(TILE):
        product, total_b, bb, by = moments[0, j], margins[0, j], margins[1, j], margins[2, j]
        ab = product - mean_a * total_b
        determinant = aa * bb - ab * ab
        inverse, mean_product = 1 / determinant, product * per_individual
        ac, bc = moments[1, j] - mean_a * product, moments[2, j] - total_b * mean_product
        on_a, on_b = (bb * ac - ab * bc) * inverse, (aa * bc - ab * ac) * inverse
        residual = moments[3, j] - product * mean_product - on_a * ac - on_b * bc
        unexplained = 1 - (bb * ay * ay - 2 * ab * ay * by + aa * by * by) * inverse
        testable = (determinant > 1e-9 * aa * bb) & (residual > 1e-9 * moments[3, j]) & (unexplained > 1e-12)
        rough = abs(zero * product + size * moments[4, j] - on_a * a_rounded - on_b * margins[3, j])
        bound = rough + error * math.sqrt(abs(residual))
        moments[0, j], moments[1, j] = rough * rough, bound * bound if testable else -1.0
        moments[2, j], moments[3, j] = on_a * ay + on_b * by, residual * unexplained if testable else 1.0
        reaching += testable & (bound * bound >= threshold * (residual * unexplained))
    return reaching


@kernel
def scan_pairs(
    rows: Words,
    panels: Words,
    values: Floats,
    margins: Floats,
    weights: Array,
    n: int,
    m: int,
    level_zero: float,
    level_size: float,
    rounding_error: float,
    start: int,
    stop: int,
    first_tile: int,
    last_tile: int,
    threshold: float,
    packed: Ints,
    moments: Floats,
    found: Floats,
) -> int:
    """Record each pair a < b, with a in [start, stop) and b in these tiles, whose partial r² may reach `threshold`.

    Returns how many. A row of `found` is a·m + b, the rough r², its upper bound, and u and v such that
    r² = (Σa·b·y − u)²/v.

    `rows[plane, marker]` and `panels[plane, tile]` hold the same bits. `values[tile, plane, marker]` is a bit's worth,
    and `margins[tile, :, marker]` holds Σx, Σ(x − x̄)², Σxy and Σx·(rounded y). y is centred, with Σy² = 1.
    `packed` and `moments` are room to work in.
    """
    planes = rows.shape[0]
    count, threshold = 0, max(threshold, 0.0)
    for tile in range(first_tile, last_tile):
        offset, others = tile * TILE, margins[tile]
        for first in range(start, min(stop, offset + TILE), BATCH):
            for p in range(planes):
                for q in range(planes):
                    count_shared(rows[p][first : first + BATCH], panels[q, tile], weights, packed[p, q])
            for a in range(first, min(first + BATCH, stop)):
                _joint_moments(packed, a - first, values, a, tile, moments)
                own = margins[a // TILE, :, a % TILE]
                if not _regress(own, others, n, level_zero, level_size, rounding_error, threshold, moments):
                    continue
                for j in range(max(a + 1 - offset, 0), min(m - offset, TILE)):
                    scale = moments[3, j]
                    if moments[1, j] >= threshold * scale:
                        found[count, 0], found[count, 1] = a * m + offset + j, moments[0, j] / scale
                        found[count, 2], found[count, 3], found[count, 4] = moments[1, j] / scale, moments[2, j], scale
                        count += 1
    return count
