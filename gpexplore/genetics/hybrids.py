"""Covariances among crosses, from that among their parents. None is ever held whole."""

from dataclasses import dataclass

import numpy as np
import scipy

from gpexplore.genetics.kernel import Covariance
from gpexplore.runtime.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Crosses:
    """`parents` is 2 × crosses. Where lines stand on both sides, A × B and B × A are one cross."""

    parents: Ints
    shares_lines: bool

    def __len__(self) -> int:
        return self.parents.shape[1]


@dataclass(frozen=True, eq=False)
class _AmongCrosses:
    among_lines: Floats
    parents: Ints  # indices into `among_lines`, a row for each side
    features = None
    is_implicit = True

    @property
    def n(self) -> int:
        return self.parents.shape[1]

    @property
    def is_empty(self) -> bool:
        return not self.among_lines.any()


@dataclass(frozen=True, eq=False)
class _General(_AmongCrosses):
    """The sum of the parents' values, scaled so that its variance is that of all the sides together."""

    def times_rows(self, rows: Floats) -> Floats:
        shape = self.n, len(self.among_lines)
        incidence = sum(
            scipy.sparse.csr_array((np.ones(self.n), (np.arange(self.n), side)), shape) for side in self.parents
        )
        return ((rows @ incidence) @ self.among_lines)[..., self.parents].mean(axis=-2)

    def diagonal(self) -> Floats:
        return self.among_lines[self.parents[:, None], self.parents].sum(axis=(0, 1)) / len(self.parents)

    def between(self, rows: Ints, columns: Ints) -> Floats:
        half = self.among_lines[self.parents[:, rows]].mean(axis=0)
        return np.sum([half.take(side, axis=1) for side in self.parents[:, columns]], axis=0)


@dataclass(frozen=True, eq=False)
class _Specific(_AmongCrosses):
    """K_aa′·K_bb′, plus K_ab′·K_ba′ where it is symmetric."""

    is_symmetric: bool = False

    def times_rows(self, rows: Floats) -> Floats:
        both = np.unique(self.parents)
        left, right = (both if self.is_symmetric else np.unique(side) for side in self.parents)
        first, second = np.searchsorted(left, self.parents[0]), np.searchsorted(right, self.parents[1])
        grid = np.zeros((*rows.shape[:-1], len(left), len(right)))
        grid[..., first, second] = rows
        if self.is_symmetric:
            grid = grid + grid.swapaxes(-1, -2)
        product = self.among_lines[np.ix_(left, left)] @ grid @ self.among_lines[np.ix_(right, right)]
        return product[..., first, second]

    def diagonal(self) -> Floats:
        (first, second), lines = self.parents, self.among_lines
        return lines[first, first] * lines[second, second] + self.is_symmetric * lines[first, second] ** 2

    def between(self, rows: Ints, columns: Ints) -> Floats:
        (of_first, of_second), (first, second) = self.among_lines[self.parents[:, rows]], self.parents[:, columns]
        block = of_first.take(first, axis=1) * of_second.take(second, axis=1)
        if self.is_symmetric:
            block += of_first.take(second, axis=1) * of_second.take(first, axis=1)
        return block


def general_combining(lines: Covariance, crosses: Crosses, sides: tuple[int, ...]) -> Covariance:
    """General combining ability (GCA) of the parents on these sides."""
    return _General(*_used(lines, crosses.parents[list(sides)]))


def specific_combining(lines: Covariance, crosses: Crosses) -> Covariance:
    """Specific combining ability (SCA): what a cross has beyond its parents' GCA."""
    return _Specific(*_used(lines, crosses.parents), crosses.shares_lines)


def _used(lines: Covariance, parents: Ints) -> tuple[Floats, Ints]:
    used, places = np.unique(parents, return_inverse=True)
    return lines.between(used, used), places.reshape(parents.shape)
