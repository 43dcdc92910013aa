"""The individuals that a saved model is asked about."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpexplore.genetics.genotypes import BLOCK_CELLS, Genotypes
from gpexplore.io.pedigrees.parents import PedigreeRows
from gpexplore.runtime.arrays import Bools, Floats, Ints, blocks
from gpexplore.runtime.job import checkpoint


@dataclass(frozen=True, eq=False)
class Batch:
    """`genotypes` hold only those of the model's markers that were `found`. `markers` index all of the model's."""

    ids: Sequence[str]
    genotypes: Genotypes
    found: Bools
    mean: Floats  # in training
    pedigree: PedigreeRows | None = None

    @property
    def n(self) -> int:
        return self.genotypes.n

    def blocks(self, count: int, other: int = 0) -> list[slice]:
        """Of so many markers, few enough at a time that memory does not grow with these or `other` individuals."""
        return blocks(count, max(1, BLOCK_CELLS // max(self.n, other)))

    def calls(self, markers: Ints) -> Floats:
        """Markers × individuals, with NaN for missing."""
        checkpoint()
        values, found = np.full((len(markers), self.n), np.nan), self.found[markers]
        values[found] = self.genotypes.calls(self._places[markers[found]])
        return values

    def centred(self, markers: Ints) -> Floats:
        """A missing call is the training set's mean, as it was in training."""
        values = self.calls(markers) - self.mean[markers, None]
        values[np.isnan(values)] = 0
        return values

    def distances(self, markers: Ints, variance: Floats) -> tuple[Floats, Floats]:
        """Each individual's root mean square of standardised calls, which is about 1 in training; and its calls."""
        squares, called = np.zeros(self.n), np.zeros(self.n)
        for block in self.blocks(len(markers)):
            some = markers[block]
            scaled = (self.calls(some) - self.mean[some, None]) ** 2 / variance[some, None]
            squares += np.nansum(scaled, axis=0)
            called += np.isfinite(scaled).sum(axis=0)
        return np.sqrt(squares / np.where(called, called, np.nan)), called

    def part(self, some: slice) -> "Batch":
        if some.stop - some.start == self.n:
            return self
        genotypes = self.genotypes.individuals(np.arange(some.start, some.stop))
        return Batch(self.ids[some], genotypes, self.found, self.mean, self.pedigree)

    @cached_property
    def _places(self) -> Ints:
        return np.cumsum(self.found) - 1
