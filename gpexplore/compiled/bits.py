"""Sums and cross-products over packed genotypes.

`bits[marker, plane, word]` holds disjoint indicator planes, 64 individuals to a word, with zero padding.
`rows` picks the markers, so that subsets need no copy.
"""

import numpy as np

from gpexplore.compiled.jit import kernel, popcount
from gpexplore.runtime.arrays import Array, Bools, Floats, Ints, Words

# Not a power of two, at which a column would fall into one set of the cache.
_MARKERS_AT_ONCE = 520


@kernel
def transpose(source: Words, target: Words) -> None:
    """Turn markers × individual-words into individuals × marker-words, 64 × 64 bits at a time."""
    tile = np.empty(64, np.uint64)
    for marker_word in range(target.shape[1]):
        for word in range(source.shape[1]):
            for k in range(64):
                marker = 64 * marker_word + k
                tile[k] = source[marker, word] if marker < source.shape[0] else np.uint64(0)
            width = 32
            mask = np.uint64(0xFFFFFFFF)
            while width:
                shift = np.uint64(width)
                for start in range(0, 64, 2 * width):
                    for k in range(start, start + width):
                        swapped = ((tile[k] >> shift) ^ tile[k + width]) & mask
                        tile[k] ^= swapped << shift
                        tile[k + width] ^= swapped
                width >>= 1
                mask ^= mask << np.uint64(width)
            for k in range(64):
                target[64 * word + k, marker_word] = tile[k]


@kernel
def add_filled_products(
    calls: Array, mean: Floats, marker: Ints, individual: Ints, first_of: Ints, total: Floats, chosen: Ints
) -> None:
    """For each chosen missing call, add its marker's mean × (the calls, with half that mean where missing) to its row.

    Missing calls are listed by `marker` and `individual`, those of marker j from first_of[j].
    """
    for missing in chosen:
        j = marker[missing]
        row, known, fill = total[individual[missing]], calls[j], mean[j]
        for i in range(row.shape[0]):
            row[i] += fill * np.int32(known[i])
        for other in range(first_of[j], first_of[j + 1]):
            row[individual[other]] += 0.5 * fill * fill


@kernel
def plane_sums(bits: Words, rows: Ints, members: Words, byte_sums: Floats, counts: Ints, sums: Floats) -> None:
    """For each marker and plane, count its `members` and sum their values.

    `byte_sums[w, 256b + v]` is the sum of the values of the individuals set in value v of byte b of word w.
    """
    words, byte = bits.shape[2], np.uint64(255)
    # One word's tables fit the first-level cache, so they serve many markers in turn.
    by_word, totals = np.empty((words, _MARKERS_AT_ONCE), np.uint64), np.empty(_MARKERS_AT_ONCE)
    for plane in range(bits.shape[1]):
        for first in range(0, rows.shape[0], _MARKERS_AT_ONCE):
            size = min(_MARKERS_AT_ONCE, rows.shape[0] - first)
            for j in range(size):
                row, count = bits[rows[first + j], plane], 0
                for w in range(words):
                    count += popcount(row[w] & members[w])
                for w in range(words):
                    by_word[w, j] = row[w]
                counts[first + j, plane], totals[j] = count, 0.0
            for w in range(words):
                tables, column = byte_sums[w], by_word[w]
                for j in range(size):
                    word, part = column[j], 0.0
                    for k in range(8):
                        part += tables[np.uint64(256 * k) + ((word >> np.uint64(8 * k)) & byte)]
                    totals[j] += part
            for j in range(size):
                sums[first + j, plane] = totals[j]


@kernel
def _r2(bits: Words, rows: Ints, values: Floats, mean: Floats, variance: Floats, n: int, a: int, b: int) -> float:
    product = 0.0
    for p in range(bits.shape[1]):
        for q in range(bits.shape[1]):
            left, right = bits[rows[a], p], bits[rows[b], q]
            shared = 0
            for w in range(left.shape[0]):
                shared += popcount(left[w] & right[w])
            product += values[a, p] * values[b, q] * shared
    covariance = product / n - mean[a] * mean[b]
    return covariance * covariance / (variance[a] * variance[b])


@kernel
def prune(
    bits: Words,
    rows: Ints,
    values: Floats,
    mean: Floats,
    variance: Floats,
    n: int,
    maf: Array,
    limit: float,
    window: int,
    start: int,
    stop: int,
    kept: Bools,
) -> None:
    """Compare each survivor in [start, stop) with the survivors in its window; drop the rarer of a close pair."""
    for a in range(start, stop):
        for b in range(a + 1, min(a + window, rows.shape[0])):
            if not kept[a]:
                break
            if kept[b] and _r2(bits, rows, values, mean, variance, n, a, b) > limit:
                kept[a if maf[a] < maf[b] else b] = False
