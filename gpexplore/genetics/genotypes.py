"""Genotypes, packed in bits. A whole genome is never held as floats, unless its calls are fractional or polyploid."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from gpexplore.compiled.bits import plane_sums
from gpexplore.compiled.unpacking import unpack_values
from gpexplore.genetics.marker_map import MarkerMap
from gpexplore.runtime.arrays import Array, Bools, Floats, Ints, Words, blocks, frozen
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import option

# What a set bit means in each plane; a missing call stands for the marker's mean. No bit set means 0.
HOMOZYGOUS, HETEROZYGOUS, MISSING = 2, 1, -1
# Elements in a block of unpacked genotypes.
BLOCK_CELLS = 2**22
# Frequencies that sit exactly on a threshold must not fall to either side by rounding.
FREQUENCY_TOLERANCE = 1e-12
_BITS_OF_BYTE = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(float)


def pack(flags: Array) -> Words:
    """Pack the last axis into zero-padded 64-bit words."""
    n = flags.shape[-1]
    packed = np.zeros((*flags.shape[:-1], -(-n // 64) * 8), np.uint8)
    packed[..., : -(-n // 8)] = np.packbits(flags, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def unpack(words: Words, n: int) -> Array:
    return np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=-1, count=n, bitorder="little")


def summing_tables(n: int, individuals: Ints, values: Floats) -> tuple[Words, Floats]:
    """These individuals as bits, and for each byte of a plane and each of its 256 states, the sum of their values."""
    spaced = np.zeros((2, -(-n // 64) * 64))
    spaced[0, individuals], spaced[1, individuals] = 1, values
    return pack(spaced[0] > 0), (spaced[1].reshape(-1, 8) @ _BITS_OF_BYTE).reshape(-1, 8 * 256)


@dataclass(frozen=True, eq=False)
class Genotypes:
    """Copies of the counted allele for n individuals at the markers `rows` of a shared store.

    `store` is bits[marker, plane, word], with the meaning of each plane in `planes`; or, where `planes` is
    empty, float32 dosages[marker, individual] with NaN for missing. The other arrays follow `rows`.
    """

    n: int
    store: Array
    planes: tuple[int, ...]
    rows: Ints
    map: MarkerMap
    mean: Floats  # ploidy × p, over the calls that are not missing
    variance: Floats  # of the mean-filled calls, with divisor n
    n_missing: Ints
    ploidy: int = 2

    @classmethod
    def from_bits(cls, bits: Words, planes: tuple[int, ...], n: int, marker_map: MarkerMap) -> "Genotypes":
        counts = np.zeros((3, len(bits)), np.int64)
        for block in blocks(len(bits), 2**14):
            for plane, meaning in enumerate(planes):
                counts[max(meaning, 0), block] = np.bitwise_count(bits[block, plane]).sum(axis=1)
        missing, ones, twos = counts
        called, total = np.maximum(n - missing, 1), ones + 2 * twos
        variance = (called * (ones + 4 * twos) - total**2) / (called * n)
        return cls(n, frozen(bits), planes, np.arange(len(bits)), marker_map, total / called, variance, missing)

    @classmethod
    def from_dosages(cls, dosages: Floats, marker_map: MarkerMap, ploidy: int = 2) -> "Genotypes":
        m, n = dosages.shape
        mean, variance, missing = np.empty(m), np.empty(m), np.empty(m, np.int64)
        for block in blocks(m, BLOCK_CELLS // n):
            calls = dosages[block].astype(np.float64)
            if (outside := calls[(calls < 0) | (calls > ploidy)]).size:
                raise UserError(
                    f"A dosage of {outside[0]:g} does not lie between 0 and the ploidy, {ploidy}. "
                    f"Correct it, or give {option('ploidy')}.",
                    "ploidy",
                )
            missing[block] = np.isnan(calls).sum(axis=1)
            mean[block] = np.nansum(calls, axis=1) / np.maximum(n - missing[block], 1)
            variance[block] = np.nansum((calls - mean[block, None]) ** 2, axis=1) / n
        return cls(n, frozen(dosages), (), np.arange(m), marker_map, mean, variance, missing, ploidy)

    @classmethod
    def from_calls(cls, calls: Iterable[Array], marker_map: MarkerMap | None = None, ploidy: int = 2) -> "Genotypes":
        """Build from blocks of markers × individuals, from 0 to the ploidy or NaN for missing, as they stream in."""
        parts: list[Array] = []
        for block in calls:
            n = block.shape[1]
            flags = np.stack([block == 2, block == 1, np.isnan(block)], axis=1)
            whole = ploidy == 2 and np.count_nonzero(flags) + np.count_nonzero(block == 0) == block.size
            parts.append(pack(flags) if whole else block.astype(np.float32))
        marker_map = marker_map or MarkerMap.unmapped(sum(map(len, parts)))
        if any(part.ndim == 2 for part in parts):
            values = np.array([0, 2, 1, np.nan])
            floats = [part if part.ndim == 2 else _unpacked(part, values, n).astype(np.float32) for part in parts]
            return cls.from_dosages(np.concatenate(floats), marker_map, ploidy)
        return cls.from_all_planes(parts, n, marker_map)

    @classmethod
    def from_all_planes(cls, parts: list[Words], n: int, marker_map: MarkerMap) -> "Genotypes":
        """From blocks of markers with a plane for each of these meanings, of which only those in use are kept."""
        meanings = (HOMOZYGOUS, HETEROZYGOUS, MISSING)
        used = [0] + [plane for plane in (1, 2) if any(part[:, plane].any() for part in parts)]
        bits = np.concatenate([part[:, used] for part in parts])
        return cls.from_bits(bits, tuple(meanings[plane] for plane in used), n, marker_map)

    @property
    def m(self) -> int:
        return len(self.rows)

    @property
    def frequency(self) -> Floats:
        return self.mean / self.ploidy

    @property
    def maf(self) -> Floats:
        return np.round(np.minimum(self.mean, self.ploidy - self.mean) / self.ploidy, 13)

    @property
    def varies(self) -> Bools:
        return self.variance > FREQUENCY_TOLERANCE

    @property
    def plane_values(self) -> Floats:
        """What a set bit is worth, by marker and plane."""
        return np.where(np.array(self.planes) == MISSING, self.mean[:, None], np.array(self.planes, float))

    def take(self, markers: Array | slice) -> "Genotypes":
        """These markers, sharing the store."""
        return replace(
            self,
            rows=self.rows[markers],
            map=self.map.take(markers),
            mean=self.mean[markers],
            variance=self.variance[markers],
            n_missing=self.n_missing[markers],
        )

    def common(self, maf: float) -> Bools:
        """Which markers vary and have a minor allele frequency of at least `maf`."""
        return self.varies & (self.maf >= maf - FREQUENCY_TOLERANCE)

    def calls(self, markers: Array | slice = slice(None)) -> Floats:
        """Markers × individuals, with NaN for missing."""
        return self.mapped(markers, lambda calls: calls, missing=np.nan)

    def filled(self, markers: Array | slice = slice(None)) -> Floats:
        """Markers × individuals, with each missing call at its marker's mean."""
        return self.mapped(markers, lambda calls: calls)

    def centred(self, markers: Array | slice = slice(None)) -> Floats:
        return self.mapped(markers, lambda calls: np.subtract(calls, self.mean[markers, None], out=calls))

    def unit_variance(self, markers: Array | slice = slice(None)) -> Floats:
        """Centred and divided by the SD, so that products ÷ n are correlations."""
        mean, sd = self.mean[markers, None], np.sqrt(self.variance[markers, None])
        return self.mapped(markers, lambda calls: np.divide(np.subtract(calls, mean, out=calls), sd, out=calls))

    def mapped(
        self, markers: Array | slice, function: Callable[[Floats], Floats], missing: float | None = None
    ) -> Floats:
        """Markers × individuals: `function` of the calls, which it may overwrite. By default a missing one is the mean.

        It must work element by element, as of packed genotypes it is given only the few calls that a marker can have.
        """
        stored = self.store[self.rows[markers]]
        fill = self.mean[markers, None] if missing is None else np.full((len(stored), 1), missing)
        if self.planes:
            states = np.array([0, *self.planes])
            return _unpacked(stored, function(np.where(states == MISSING, fill, states)), self.n)
        calls = stored.astype(np.float64)
        if self.n_missing[markers].any():
            np.copyto(calls, fill, where=np.isnan(calls))
        return function(calls)

    def by_marker(self, per_individual: Floats) -> Floats:
        """Z′·vector."""
        if not self.planes:
            return np.concatenate([[], *(self.centred(block) @ per_individual for block in self.marker_blocks())])
        sums = self.by_plane(*summing_tables(self.n, np.arange(self.n), per_individual))[1]
        return (self.plane_values * sums).sum(axis=1) - self.mean * per_individual.sum()

    def by_plane(self, members: Words, byte_sums: Floats) -> tuple[Ints, Floats]:
        """For each marker and plane, how many of the members it holds and their values' sum. See `summing_tables`."""
        counts, sums = np.zeros((self.m, len(self.planes)), np.int64), np.zeros((self.m, len(self.planes)))
        plane_sums(self.store, frozen(self.rows), members, byte_sums, counts, sums)
        return counts, sums

    def by_individual(self, per_marker: Floats) -> Floats:
        """Z·vector."""
        return sum((per_marker[block] @ self.centred(block) for block in self.marker_blocks()), np.zeros(self.n))

    def missing_by_individual(self) -> Ints:
        gappy, counts = self.take(self.n_missing > 0), np.zeros(self.n, np.int64)
        for block in gappy.marker_blocks() if gappy.m else ():
            stored = gappy.store[gappy.rows[block]]
            flags = unpack(stored[:, self.planes.index(MISSING)], self.n) if self.planes else np.isnan(stored)
            counts += flags.sum(axis=0, dtype=np.int32)
        return counts

    def marker_blocks(self) -> list[slice]:
        return blocks(self.m, BLOCK_CELLS // self.n)

    def individuals(self, chosen: Ints) -> "Genotypes":
        """These individuals, with frequencies counted afresh."""
        calls = (self.calls(block)[:, chosen] for block in self.marker_blocks())
        return Genotypes.from_calls(calls, self.map, self.ploidy)

    def head(self, n: int) -> "Genotypes":
        """The first n individuals, with frequencies counted afresh."""
        if n == self.n:
            return self
        if not self.planes:
            return self.individuals(np.arange(n))
        members = pack(np.ones(n, bool))
        bits = self.store[self.rows, :, : len(members)]
        bits &= members
        return Genotypes.from_bits(bits, self.planes, n, self.map)

    def require_diploid(self, method: str, setting: str | None = None) -> None:
        if self.ploidy != 2:
            raise UserError(f"{method} needs diploid genotypes, and these have a ploidy of {self.ploidy}.", setting)

    def hard_calls(self) -> "Genotypes":
        """The same genotypes in bits, with dosages rounded."""
        if self.planes:
            return self
        self.require_diploid("Scanning or pruning pairs of markers")
        rounded: Iterator[Floats] = (np.rint(self.calls(block)) for block in self.marker_blocks())
        return Genotypes.from_calls(rounded, self.map)


def _unpacked(bits: Words, values: Floats, n: int) -> Floats:
    """`values` are by marker, or for all alike: that of a call in no plane, and then each plane's."""
    calls = np.empty((len(bits), n))
    unpack_values(frozen(bits), frozen(np.broadcast_to(values, (len(bits), 1 + bits.shape[1]))), calls)
    return calls
