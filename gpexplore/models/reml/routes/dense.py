"""The general case: a Cholesky factor of H itself."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from gpexplore.compiled.lapack import (
    cholesky_in_place,
    invert_cholesky_in_place,
    invert_triangle_in_place,
    solve_with_cholesky,
)
from gpexplore.compiled.triangles import add_multiple, trace_of_product
from gpexplore.genetics.kernel import mirror_upper
from gpexplore.models.effects import Effect
from gpexplore.models.records import Training
from gpexplore.models.reml.projector import Inverse, Ratios, Route
from gpexplore.runtime.arrays import Floats, frozen


def dense_cost(training: Training) -> float:
    """Operations for one step of the search, as in the other routes."""
    rows, fixed = training.basis.shape
    return rows**3 + 8.0 * fixed * rows**2


@dataclass(frozen=True, eq=False)
class Cholesky:
    factor: Floats
    log_determinant: float
    blocks: Sequence[Floats]

    @classmethod
    def of(cls, size: int, terms: Iterable[tuple[float, Floats]], blocks: Sequence[Floats]) -> "Cholesky":
        matrix = np.eye(size)
        for ratio, block in terms:
            add_multiple(matrix, float(ratio), frozen(block))
        cholesky_in_place(matrix)
        return cls(matrix, 2 * float(np.log(matrix.diagonal()).sum()), blocks)

    def solve(self, rows: Floats) -> Floats:
        return solve_with_cholesky(self.factor, rows)

    def dense(self) -> Floats:
        """The inverse. It uses up the factor."""
        invert_cholesky_in_place(self.factor)
        return mirror_upper(self.factor)

    def diagonal(self) -> Floats:
        """Of the inverse. It uses up the factor."""
        invert_triangle_in_place(self.factor)
        return np.einsum("ij,ij->i", self.factor, self.factor)

    def traces(self) -> Floats:
        invert_cholesky_in_place(self.factor)
        return np.array([trace_of_product(frozen(self.factor), frozen(block)) for block in self.blocks])


class Dense(Route):
    def __init__(self, effects: tuple[Effect, ...], training: Training, keeps_blocks: bool = True) -> None:
        super().__init__(effects, training)
        self.blocks = [effect.block(training) for effect in effects] if keeps_blocks else []

    def inverse(self, ratios: Ratios) -> Inverse:
        terms = (
            (ratio, self.blocks[index] if self.blocks else self.effects[index].block(self.training))
            for index, ratio in enumerate(ratios)
            if ratio
        )
        return Cholesky.of(len(self.training.individual), terms, self.blocks)

    def times(self, rows: Floats) -> Floats:
        return np.array([rows @ block for block in self.blocks]) if self.blocks else super().times(rows)
