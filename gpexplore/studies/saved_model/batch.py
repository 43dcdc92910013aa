"""The individuals that a saved model is asked about."""

from collections.abc import Callable, Sequence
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
        return self._mapped(markers, lambda calls, found: calls, np.nan)

    def centred(self, markers: Ints) -> Floats:
        """A missing call is the training set's mean, as it was in training."""
        return self._mapped(markers, lambda calls, found: np.nan_to_num(calls - self.mean[found, None], copy=False), 0)

    def distances(self, markers: Ints, variance: Floats) -> tuple[Floats, Floats]:
        """Each individual's root mean square of standardised calls, which is about 1 in training; and its calls."""
        squares, called = np.zeros(self.n), np.zeros(self.n)

        def scaled(calls: Floats, found: Ints) -> Floats:
            return (calls - self.mean[found, None]) ** 2 / variance[found, None]

        for block in self.blocks(len(markers)):
            values = self._mapped(markers[block], scaled, np.nan)
            known = np.isfinite(values)
            squares += values.sum(axis=0, where=known)
            called += known.sum(axis=0, dtype=np.int32)
        return np.sqrt(squares / np.where(called, called, np.nan)), called

    def part(self, some: slice) -> "Batch":
        if some.stop - some.start == self.n:
            return self
        genotypes = self.genotypes.individuals(np.arange(some.start, some.stop))
        return Batch(self.ids[some], genotypes, self.found, self.mean, self.pedigree)

    def _mapped(self, markers: Ints, function: Callable[[Floats, Ints], Floats], absent: float) -> Floats:
        """As `Genotypes.mapped`, with NaN for a missing call. `function` is also told which markers it has."""
        checkpoint()
        is_found = self.found[markers]
        found = markers[is_found]
        known = self.genotypes.mapped(self._places[found], lambda calls: function(calls, found), np.nan)
        if is_found.all():
            return known
        values = np.full((len(markers), self.n), float(absent))
        values[is_found] = known
        return values

    @cached_property
    def _places(self) -> Ints:
        return np.cumsum(self.found) - 1
