"""The interaction test y ~ 1 + a + b + a·b for all pairs of packed markers.

Individuals are sorted by phenotype, so each word holds nearly equal values and a popcount times the word's
level gives a class's phenotype sum. The test is y's projection on a unit vector, which rounding y to those
levels moves by at most the length of the rounding error. Only pairs that might pass are summed exactly, so
the result is that of an exact scan.
"""

import math

import numpy as np

from gpexplore.kernels.jit import kernel, popcount
from gpexplore.runtime.arrays import Array, Floats, Ints, Words

TILE = 256
# A word's weight is level << COUNT_BITS | 1, so that one multiplication gives both the count and the sum.
COUNT_BITS = 15
LEVELS = 2**17 - 1


@kernel
def product_sums(bits: Words, values: Floats, y: Floats, first: Ints, second: Ints, sums: Floats) -> None:
    """Σa·b·y exactly, for each pair of markers."""
    one = np.uint64(1)
    for k in range(first.shape[0]):
        a, b = first[k], second[k]
        sums[k] = 0.0
        for p in range(bits.shape[1]):
            for q in range(bits.shape[1]):
                total = 0.0
                for w in range(bits.shape[2]):
                    word, part = bits[a, p, w] & bits[b, q, w], 0.0
                    while word:
                        part += y[64 * w + popcount((word - one) & ~word)]
                        word &= word - one
                    total += part
                sums[k] += values[p, a] * values[q, b] * total


@kernel
def scan_pairs(
    tiles: Words,
    values: Floats,
    margins: Floats,
    weights: Array,
    n: int,
    level_zero: float,
    level_size: float,
    rounding_error: float,
    start: int,
    stop: int,
    threshold: float,
    found: Floats,
) -> int:
    """Record each pair a < b, with a in [start, stop), whose partial r² may reach `threshold`; return how many.

    A row of `found` is a·m + b, the rough r², its upper bound, and u and v such that r² = (Σa·b·y − u)²/v.

    `tiles[tile, plane, word, marker in tile]` holds the bits and `values[plane, marker]` their worth. y is
    centred with Σy² = 1. The rows of `margins` are Σx, Σ(x − x̄)², Σxy and Σx·(rounded y).
    """
    m, planes, words = margins.shape[1], tiles.shape[1], tiles.shape[2]
    packed = np.empty(TILE, np.int64)
    moments = np.empty((5, TILE))  # Σab, Σa²b, Σab², Σa²b², Σab·level
    count = 0
    for tile in range(start // TILE, tiles.shape[0]):
        offset = tile * TILE
        for a in range(start, min(stop, offset + TILE)):
            for row in range(5):
                for j in range(TILE):
                    moments[row, j] = 0.0
            for p in range(planes):
                for q in range(planes):
                    for j in range(TILE):
                        packed[j] = 0
                    for w in range(0, words, 2):
                        word0, word1 = tiles[a // TILE, p, w, a % TILE], tiles[a // TILE, p, w + 1, a % TILE]
                        if word0 | word1:
                            row0, row1 = tiles[tile, q, w], tiles[tile, q, w + 1]
                            weight0, weight1 = np.int64(weights[w]), np.int64(weights[w + 1])
                            for j in range(TILE):
                                packed[j] += popcount(word0 & row0[j]) * weight0 + popcount(word1 & row1[j]) * weight1
                    va, partner = values[p, a], values[q, offset : offset + TILE]
                    for j in range(TILE):
                        both = va * partner[j]
                        mass = both * np.int32(packed[j] & (2**COUNT_BITS - 1))
                        moments[0, j] += mass
                        moments[1, j] += mass * va
                        moments[2, j] += mass * partner[j]
                        moments[3, j] += mass * both
                        moments[4, j] += both * (packed[j] >> COUNT_BITS)
            mean_a, aa, ay, a_rounded = margins[0, a] / n, margins[1, a], margins[2, a], margins[3, a]
            for b in range(max(a + 1, offset), min(m, offset + TILE)):
                j = b - offset
                product, bb, by = moments[0, j], margins[1, b], margins[2, b]
                ab = product - mean_a * margins[0, b]
                determinant = aa * bb - ab * ab
                if determinant <= 1e-9 * aa * bb:
                    continue
                inverse, mean_product = 1 / determinant, product * (1 / n)
                ac, bc = moments[1, j] - mean_a * product, moments[2, j] - margins[0, b] * mean_product
                on_a, on_b = (bb * ac - ab * bc) * inverse, (aa * bc - ab * ac) * inverse
                own = moments[3, j] - product * mean_product - on_a * ac - on_b * bc
                unexplained = 1 - (bb * ay * ay - 2 * ab * ay * by + aa * by * by) * inverse
                if own <= 1e-9 * moments[3, j] or unexplained <= 1e-12:
                    continue
                rough = level_zero * product + level_size * moments[4, j] - on_a * a_rounded - on_b * margins[3, b]
                bound, scale = (abs(rough) + rounding_error * math.sqrt(own)) ** 2, own * unexplained
                if bound >= threshold * scale:
                    found[count, 0], found[count, 1], found[count, 2] = a * m + b, rough**2 / scale, bound / scale
                    found[count, 3], found[count, 4] = on_a * ay + on_b * by, scale
                    count += 1
    return count
