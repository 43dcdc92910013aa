"""The cross-product of centred genotypes, without unpacking them to floats."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from gpexplore.compiled.bits import add_filled_products, transpose
from gpexplore.compiled.jit import has_vector_popcount
from gpexplore.compiled.lookup import GROUPS, add_shared_by_lookup
from gpexplore.compiled.shared_bits import PANEL, WEIGHT_BITS, count_shared, in_panels
from gpexplore.compiled.vectors import aligned_zeros
from gpexplore.genetics.genotypes import HETEROZYGOUS, MISSING, Genotypes, unpack
from gpexplore.genetics.kernel import BUILDING, mirror_upper
from gpexplore.runtime.arrays import Array, Floats, Ints, Words, blocks
from gpexplore.runtime.job import checkpoint
from gpexplore.runtime.threads import spread

# With fewer individuals, building the look-up tables costs more than they save.
LOOKUP_PAYS_FROM = 1200
# Beyond this share of missing calls, making up for them costs more than a product of floats.
MAX_MISSING = 0.04
# Weights are rounded to WEIGHT_BITS of the largest, which must leave the smallest ten digits.
MAX_WEIGHT_RATIO = 2**13
# Counting a word with a vector instruction costs about as much as this many products of floats.
PRODUCTS_PER_WORD = 2
MARKER_BITS_PAY_FROM = 400
CHUNK = 64 * 512


def product_by_bits(genotypes: Genotypes, weights: Floats) -> Floats | None:
    """Z·diag(weights)·Z′, or None where a product of floats is quicker."""
    n, m, missing = genotypes.n, genotypes.m, genotypes.n_missing.sum()
    if not genotypes.planes or m < n or missing > MAX_MISSING * n * m:
        return None
    if not np.ptp(weights):
        total = centred_product(genotypes)
        total *= weights[0]
        return total
    if missing or not 0 < weights.max() <= MAX_WEIGHT_RATIO * weights.min():
        return None
    unit = weights.max() / (2**WEIGHT_BITS - 1)
    markers, word_weights = _words_of_one_weight(np.rint(weights / unit).astype(np.uint64))
    slowdown = (3 if HETEROZYGOUS in genotypes.planes else 1) * (1 if has_vector_popcount() else 4) * (1 + 300 / n)
    if len(word_weights) * PRODUCTS_PER_WORD * slowdown > m:
        return None
    total = np.zeros((n, n))
    for chunk, plane, worth in _planes(genotypes, markers):
        _by_popcount(plane, worth * unit, total, word_weights[chunk.start // 64 : chunk.stop // 64])
    return _centred(mirror_upper(total))


def centred_product(genotypes: Genotypes) -> Floats:
    """ZZ′ by counting shared bits."""
    n = genotypes.n
    total = np.zeros((n, n))
    count = _by_popcount if n < LOOKUP_PAYS_FROM or has_vector_popcount() else _by_lookup
    for _, plane, worth in _planes(genotypes, np.arange(genotypes.m)):
        count(plane, worth, total)
    mirror_upper(total)
    if genotypes.n_missing.any():
        _add_filled_calls(genotypes.take(genotypes.n_missing > 0), total)
    return _centred(total)


def marker_products(genotypes: Genotypes) -> Floats | None:
    """Z′Z for fewer markers than individuals, or None where a product of floats is quicker."""
    n, m = genotypes.n, genotypes.m
    if not (genotypes.planes and MARKER_BITS_PAY_FROM * len(genotypes.planes) ** 2 <= m < n):
        return None
    bits = np.zeros((len(genotypes.planes), -(-m // PANEL) * PANEL, genotypes.store.shape[2]), np.uint64)
    bits[:, :m] = genotypes.store[genotypes.rows].swapaxes(0, 1)
    values, ones = genotypes.plane_values.T, np.ones(bits.shape[2], np.uint32)
    total, counts = np.outer(-n * genotypes.mean, genotypes.mean), np.empty((bits.shape[1],) * 2, np.int64)
    for columns, column_values in zip(map(in_panels, bits), values, strict=True):
        for rows, row_values in zip(bits, values, strict=True):
            count_shared(rows, columns, ones, counts)
            total += counts[:m, :m] * row_values[:, None] * column_values
    return mirror_upper(total)


def _planes(genotypes: Genotypes, markers: Ints) -> Iterator[tuple[slice, Words, float]]:
    """Planes of bits whose shared counts, times their worth, sum to XX′. Marker −1 is padding."""
    for chunk in blocks(len(markers), CHUNK):
        checkpoint(BUILDING, chunk.start / len(markers))
        bits = genotypes.store[genotypes.rows[markers[chunk]]]
        bits[markers[chunk] < 0] = 0
        terms: list[tuple[Words, float]] = [(bits[:, 0], 4.0)]
        if HETEROZYGOUS in genotypes.planes:
            # x·y = 2[both 2] + 2[both at least 1] − [both 1]
            terms = [(bits[:, 0], 2.0), (bits[:, 0] | bits[:, 1], 2.0), (bits[:, 1], -1.0)]
        for plane, worth in terms:
            yield chunk, np.ascontiguousarray(plane), worth


def _centred(total: Floats) -> Floats:
    """Centring the markers is a rank-two correction to XX′."""
    means = total.mean(axis=1)
    total -= means
    total -= (means - means.mean())[:, None]
    return total


def _words_of_one_weight(weights: Words) -> tuple[Ints, Words]:
    """Markers in words of 64 that share a weight, padded with −1, and those weights.

    Where few markers share theirs, each enters once for every digit of it, in the base that fills the fewest words.
    """
    distinct, kind, repeats = np.unique(weights, return_inverse=True, return_counts=True)

    def digits(width: int) -> Words:
        return distinct & np.array([[(2**width - 1) << shift] for shift in range(0, WEIGHT_BITS, width)], np.uint64)

    def words_for(width: int) -> float:
        parts = digits(width)
        sizes = np.bincount(np.unique(parts.ravel(), return_inverse=True)[1], np.tile(repeats, len(parts)))
        return float(np.ceil(sizes / 64).sum())

    parts = digits(min((WEIGHT_BITS, 12, 8, 6, 4), key=words_for))[:, kind].ravel()
    order = np.argsort(parts, kind="stable")[np.count_nonzero(parts == 0) :]
    values, starts, sizes = np.unique(parts[order], return_index=True, return_counts=True)
    words = -(-sizes // 64)
    markers = np.full(64 * words.sum(), -1)
    markers[np.arange(len(order)) + np.repeat(64 * (words.cumsum() - words) - starts, sizes)] = order % len(weights)
    return markers, np.repeat(values, words)


def _by_individual(plane: Words, words: int) -> Words:
    """Individuals × markers, padded to a multiple of `words`."""
    rows = np.empty((64 * plane.shape[1], -(-len(plane) // (64 * words)) * words), np.uint64)
    transpose(plane, rows)
    return rows


def _by_popcount(plane: Words, worth: float, total: Floats, word_weights: Array | None = None) -> None:
    rows, n = _by_individual(plane, 1), len(total)
    panels = in_panels(rows)
    weights = np.ones(rows.shape[1], np.uint32) if word_weights is None else word_weights

    def add_rows(tile: slice) -> None:
        counts = np.empty((64, len(rows) - tile.start), np.int64)
        count_shared(rows[tile.start : tile.start + 64], panels[tile.start // PANEL :], weights, counts)
        total[tile, tile.start :] += worth * counts[: tile.stop - tile.start, : n - tile.start]

    spread(add_rows, blocks(n, 64))


def _by_lookup(plane: Words, worth: float, total: Floats) -> None:
    rows = _by_individual(plane, GROUPS // 8)
    picks = np.ascontiguousarray(rows.view(f"V{GROUPS}").T).view(np.uint8).reshape(-1, len(rows), GROUPS)

    def add_word(word: int) -> None:
        tables = aligned_zeros(256 * GROUPS, 8)
        add_shared_by_lookup(plane[:, word].copy(), picks, 64 * word, worth, tables, total)

    spread(add_word, range(plane.shape[1]))


def _add_filled_calls(genotypes: Genotypes, total: Floats) -> None:
    """So far a missing call counted as 0. With F the means that fill them, add C + C′, where C = F(X + F/2)′."""
    n = genotypes.n
    half = np.zeros((n, n))
    for block in blocks(genotypes.m, 2048):
        checkpoint("Filling in missing calls", block.start / genotypes.m)
        flags = unpack(genotypes.store[genotypes.rows[block]], n)
        calls = 2 * flags[:, 0] + (flags[:, 1] if HETEROZYGOUS in genotypes.planes else np.uint8(0))
        marker, individual = np.divmod(np.flatnonzero(flags[:, genotypes.planes.index(MISSING)].view(bool)), n)
        by_individual = np.argsort(individual, kind="stable")
        first_of = np.searchsorted(marker, np.arange(len(calls) + 1))
        # Shares end between individuals, so that no two threads write to one row.
        shares = np.split(by_individual, np.searchsorted(individual[by_individual], range(256, n, 256)))
        spread(
            partial(add_filled_products, calls, genotypes.mean[block].copy(), marker, individual, first_of, half),
            shares,
        )
    total += half
    total += half.T
