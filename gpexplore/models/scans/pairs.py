"""The all-pairs interaction scan, and the kernel of chosen pairs."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gpexplore.compiled.bits import transpose
from gpexplore.compiled.pair_scan import BATCH, COUNT_BITS, LEVELS, TILE, product_sums, scan_pairs
from gpexplore.compiled.shared_bits import PANEL, in_panels
from gpexplore.compiled.vectors import aligned_zeros
from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.kernel import Kernel, from_features
from gpexplore.models.scans.markers import marker_moments, t_from_r2
from gpexplore.runtime.arrays import Floats, Ints, Words, blocks, deviations
from gpexplore.runtime.threads import spread

# A new word starts where phenotypes have risen by this many SDs. It sets the speed, not the result.
WORD_RANGE = 0.14
# The most markers that are screened in one go, and against how many tiles; and pairs that may wait for their score.
ROWS, TILES, MAX_DOUBTFUL = 128, 64, 4_000_000
# The columns that the screening kernel writes.
PAIR, ROUGH, BOUND, OFFSET, SCALE = range(5)


@dataclass(frozen=True, eq=False)
class PairScan:
    """The best pairs of markers as rows, best first, with the |t| of their product term."""

    pairs: Ints
    t: Floats
    dof: int


def scan_all_pairs(genotypes: Genotypes, individuals: Ints, y: Floats, count: int) -> PairScan:
    """The `count` pairs with the largest |t| in y ~ 1 + a + b + a·b, ties going by position.

    Pairs whose product follows from their members are skipped. Dosages are rounded.
    """
    m, n = genotypes.m, len(y)
    y = deviations(y)
    if m < 2 or n <= 4 or not y.any():
        return PairScan(np.zeros((0, 2), np.int64), np.zeros(0), n - 4)
    genotypes, order = genotypes.hard_calls(), np.argsort(y, kind="stable")
    individuals, y = individuals[order], y[order] / np.linalg.norm(y)
    slot = _slots(y, WORD_RANGE / np.sqrt(n))
    words = int(slot[-1]) // 64 + 1
    word_means = np.bincount(slot // 64, y, words) / np.maximum(np.bincount(slot // 64, minlength=words), 1)
    level_size = (y[-1] - y[0]) / LEVELS
    levels = np.rint((word_means - y[0]) / level_size).astype(np.uint32)
    rounded = levels[slot // 64] * level_size
    level_zero = -rounded.mean()
    rounded += level_zero

    bits = _in_slots(genotypes, individuals, slot, words)
    margins = np.array([*marker_moments(genotypes, individuals, y), marker_moments(genotypes, individuals, rounded)[2]])
    margins[1, margins[1] < 1e-9] = 0
    values, margins = _in_tiles(genotypes.plane_values), _in_tiles(margins.T)
    panels = in_panels(bits.reshape(-1, words)).reshape(len(bits), -1, TILE // PANEL, words, PANEL)
    weights, spaced_y = (levels << COUNT_BITS | 1).astype(np.uint32), np.zeros(64 * words)
    spaced_y[slot] = y
    error = float(np.linalg.norm(y - rounded)) + 1e-9
    best = _Best(count)

    def score_exactly(candidates: Floats) -> None:
        pairs, sums = candidates[:, PAIR].astype(np.int64), np.empty(len(candidates))
        product_sums(bits, values, spaced_y, pairs // m, pairs % m, sums)
        best.add(pairs, (sums - candidates[:, OFFSET]) ** 2 / candidates[:, SCALE])

    def screen(area: tuple[slice, slice]) -> Floats:
        """Score the promising pairs, which raises the threshold, and return those that it may yet rule out."""
        block, tiles = area
        found = np.empty(((block.stop - block.start) * (tiles.stop - tiles.start) * TILE, 5))
        packed = aligned_zeros(len(bits), len(bits), BATCH, TILE).view(np.int64)
        moments = aligned_zeros(5, TILE).view(np.float64)
        size = scan_pairs(
            bits, panels, values, margins, weights, n, m, level_zero, level_size, error,
            block.start, block.stop, tiles.start, tiles.stop, best.threshold, packed, moments, found,
        )  # fmt: skip
        found = found[:size]
        promising = np.flatnonzero(found[:, ROUGH] >= best.threshold)
        promising = promising[np.argpartition(-found[promising, ROUGH], min(count, len(promising)) - 1)[:count]]
        score_exactly(found[promising])
        found[promising, BOUND] = -1
        found = found[found[:, BOUND] >= best.threshold]
        if len(found) * len(areas) > MAX_DOUBTFUL:  # a trait with extreme outliers must cost time, not memory
            score_exactly(found)
            return found[:0].copy()
        return found

    areas = list(_areas(m, min(m, 2 + 4 * count // m)))
    doubtful = [screen(areas[0]), *spread(screen, areas[1:], "Testing pairs of markers")]
    left = np.concatenate([found[found[:, BOUND] >= best.threshold] for found in doubtful])
    spread(lambda block: score_exactly(left[block]), blocks(len(left), 2048))
    return PairScan(np.column_stack(np.divmod(best.pairs, m)), t_from_r2(best.scores, n - 4), n - 4)


def pair_kernel(genotypes: Genotypes, pairs: Ints) -> Kernel:
    """EE′, where E has a standardised column (a − 1)(b − 1) for each pair (Ober et al. 2015)."""

    def columns() -> Iterator[Floats]:
        for block in blocks(len(pairs), 512):
            product = (genotypes.filled(pairs[block, 0]) - 1) * (genotypes.filled(pairs[block, 1]) - 1)
            sd = product.std(axis=1)
            varying = product[sd > 1e-9]
            yield (varying - varying.mean(axis=1, keepdims=True)) / sd[sd > 1e-9, None]

    return from_features(columns(), len(pairs), genotypes.n)


class _Best:
    """The best pairs so far. Whatever order threads add them in, the final list is the same."""

    def __init__(self, count: int) -> None:
        self.pairs: Ints = np.zeros(0, np.int64)
        self.scores: Floats = np.zeros(0)
        self.threshold = 0.0
        self._count = count
        self._lock = threading.Lock()

    def add(self, pairs: Ints, scores: Floats) -> None:
        kept = scores >= self.threshold
        pairs, scores = pairs[kept], scores[kept]
        with self._lock:
            pairs, scores = np.append(self.pairs, pairs), np.append(self.scores, np.round(scores, 12))
            order = np.lexsort((pairs, -scores))[: self._count]
            self.pairs, self.scores = pairs[order], scores[order]
            if len(order) == self._count:
                self.threshold = float(self.scores[-1]) - 1e-11


def _areas(m: int, rows: int) -> Iterator[tuple[slice, slice]]:
    """Blocks of markers, with the tiles of later ones. The first are small, and set a threshold for the rest."""
    start = 0
    while start < m:
        block, first = slice(start, min(start + rows, m)), start // TILE
        for tiles in blocks(-(-m // TILE) - first, TILES):
            yield block, slice(first + tiles.start, first + tiles.stop)
        start, rows = block.stop, min(ROWS, BATCH * (1 + 2 * block.stop // BATCH))


def _slots(sorted_y: Floats, reach: float) -> Ints:
    """Each individual's bit, such that no word spans more than `reach`."""
    slots, start, word = [], 0, 0
    while start < len(sorted_y):
        stop = min(start + 64, int(np.searchsorted(sorted_y, sorted_y[start] + reach, side="right")))
        slots.append(64 * word + np.arange(stop - start))
        start, word = stop, word + 1
    return np.concatenate(slots)


def _in_slots(genotypes: Genotypes, individuals: Ints, slot: Ints, words: int) -> Words:
    """[plane, marker, word], with each individual in its slot. Whole tiles, and one more for a batch to run into."""
    size = (-(-genotypes.m // TILE) + 1) * TILE
    bits = np.zeros((len(genotypes.planes), size, words), np.uint64)
    by_individual = np.empty((64 * genotypes.store.shape[2], size // 64), np.uint64)
    by_slot = np.zeros((64 * words, size // 64), np.uint64)
    for plane, target in enumerate(bits):
        transpose(genotypes.store[genotypes.rows, plane], by_individual)
        by_slot[slot] = by_individual[individuals]
        transpose(by_slot, target)
    return bits


def _in_tiles(by_marker: Floats) -> Floats:
    """Zero-padded tiles with the marker as the last axis, along which the kernel's loops vectorise."""
    padded = np.zeros((-(-len(by_marker) // TILE) * TILE, by_marker.shape[1]))
    padded[: len(by_marker)] = by_marker
    tiles = aligned_zeros(len(padded) // TILE, padded.shape[1], TILE).view(np.float64)
    tiles[:] = padded.reshape(-1, TILE, padded.shape[1]).swapaxes(1, 2)
    return tiles
