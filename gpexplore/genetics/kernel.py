"""Covariance matrices among individuals, held in whichever form is smaller."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np

from gpexplore.runtime.arrays import Floats, Ints, blocks
from gpexplore.runtime.job import checkpoint
from gpexplore.runtime.threads import spread

BUILDING = "Building the relationship matrix"


class Covariance(Protocol):
    """What fitting needs of a symmetric matrix among n individuals."""

    @property
    def n(self) -> int: ...

    @property
    def is_empty(self) -> bool: ...

    @property
    def is_implicit(self) -> bool:
        """Whether it is held in a form whose products cost far less than its rows."""

    @property
    def features(self) -> Floats | None: ...

    def times_rows(self, rows: Floats) -> Floats: ...

    def diagonal(self) -> Floats: ...

    def between(self, rows: Ints, columns: Ints) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Kernel:
    """K ÷ c(K), where c(K) = (tr K − 1′K1/n)/(n − 1) puts every matrix's variance on one scale.

    With `features` (p × n, p < n) the kernel is features′·features and `square` is the p × p product
    features·features′. Without, `square` is the n × n kernel itself.
    """

    square: Floats
    features: Floats | None
    scale: float  # c(K), by which it was divided
    pedigree_scale: float  # c of the same matrix on the scale of A, where a non-inbred founder has 1
    is_implicit = False

    @property
    def n(self) -> int:
        return len(self.square) if self.features is None else self.features.shape[1]

    @property
    def is_empty(self) -> bool:
        return self.scale == 0

    def times(self, vector: Floats) -> Floats:
        return self.square @ vector if self.features is None else (self.features @ vector) @ self.features

    def times_rows(self, rows: Floats) -> Floats:
        return rows @ self.square if self.features is None else (rows @ self.features.T) @ self.features

    def diagonal(self) -> Floats:
        return self.square.diagonal() if self.features is None else (self.features**2).sum(axis=0)

    def dense(self) -> Floats:
        return self.square if self.features is None else self.features.T @ self.features

    def between(self, rows: Ints, columns: Ints) -> Floats:
        """A writable copy of a block."""
        if self.features is not None:
            return self.features[:, rows].T @ self.features[:, columns]
        block = np.empty((len(rows), len(columns)))
        for part in blocks(len(rows), 128):
            np.take(self.square[rows[part]], columns, axis=1, out=block[part], mode="clip")
        return block

    def on_pedigree_scale(self, pedigree_scale: float) -> "Kernel":
        return replace(self, pedigree_scale=pedigree_scale)


def empty_kernel(n: int) -> Kernel:
    return Kernel(np.zeros((0, 0)), np.zeros((0, n)), 0.0, 0.0)


def from_matrix(matrix: Floats, among: int | None = None) -> Kernel:
    """Normalise `matrix` in place, by the scale of its first `among` individuals (by default, of all)."""
    block = matrix[:among, :among]
    trace = float(np.trace(block))
    scale = (trace - float(block.sum()) / len(block)) / (len(block) - 1)
    if scale <= 1e-12 * trace / len(block):
        return empty_kernel(len(matrix))
    matrix /= scale
    return Kernel(matrix, None, scale, scale)


def from_features(parts: Iterable[Floats], p: int, n: int, square: Floats | None = None) -> Kernel:
    """The kernel Σ part′·part, from blocks that hold p features of n individuals between them.

    `square` is features·features′, where the features are centred and it has a quicker way.
    """
    if p >= n:
        return from_matrix(cross_product(parts, p, n))
    features, done = np.empty((p, n)), 0
    for part in parts:
        features[done : done + len(part)] = part
        done += len(part)
    features = features[:done]
    scale = float(n * features.var(axis=1).sum() if square is None else np.trace(square)) / (n - 1)
    if scale <= 1e-20:
        return empty_kernel(n)
    features /= np.sqrt(scale)
    return Kernel(features @ features.T if square is None else square / scale, features, scale, scale)


def cross_product(parts: Iterable[Floats], p: int, n: int) -> Floats:
    """Σ part′·part. Threads share out the result, not the sum, so their number changes no digit."""
    total = np.zeros((n, n))
    panels = blocks(n, 256 if n < 2000 else 512)
    done = 0
    for part in _in_batches(parts):
        checkpoint(BUILDING, done / p)
        spread(partial(_add_panel, total, part), panels)
        done += len(part)
    return mirror_upper(total)


def mirror_upper(matrix: Floats) -> Floats:
    """Copy the upper triangle onto the lower, in place."""
    for panel in blocks(len(matrix), 128):
        matrix[panel.stop :, panel] = matrix[panel, panel.stop :].T
        corner = matrix[panel, panel]
        corner[:] = np.triu(corner) + np.triu(corner, 1).T
    return matrix


def hadamard_square(kernel: Kernel) -> Kernel:
    """G∘G: the additive × additive kernel of all pairs of markers."""
    return kernel if kernel.is_empty else from_matrix(np.square(kernel.dense()))


def _add_panel(total: Floats, part: Floats, panel: slice) -> None:
    columns = part[:, panel]
    total[panel, panel] += columns.T @ columns
    total[panel, panel.stop :] += columns.T @ part[:, panel.stop :]


def _in_batches(parts: Iterable[Floats]) -> Iterator[Floats]:
    """Join thin blocks, such as short chromosomes, on which a matrix product would crawl."""
    waiting: list[Floats] = []
    rows = 0
    for part in parts:
        waiting.append(part)
        rows += len(part)
        if rows >= 200:
            yield part if len(waiting) == 1 else np.concatenate(waiting)
            waiting, rows = [], 0
    if waiting:
        yield np.concatenate(waiting)
