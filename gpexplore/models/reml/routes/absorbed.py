"""Many rows on few levels: with the fixed effects absorbed, all that is random lies in the span of the levels.

With M the projection off the fixed effects and W′MW = R′R, the columns of Q = MWR⁻¹ are orthonormal, each term is
RKR′ in that basis, and P = M + Q(H_Q⁻¹ − I)Q′.
"""

import math
from dataclasses import dataclass

import scipy

from gpexplore.compiled.lapack import pivoted_root
from gpexplore.models.effects import Effect
from gpexplore.models.records import Training
from gpexplore.models.reml.projector import Inverse, Ratios, Route
from gpexplore.models.reml.routes.dense import Cholesky
from gpexplore.models.reml.routes.incidence import incidence_of, is_interaction, width
from gpexplore.runtime.arrays import Floats, Ints


def absorbed_cost(effects: tuple[Effect, ...], training: Training) -> float:
    """A step costs the cube of the levels, and setting up about as much as all the steps."""
    return math.inf if any(map(is_interaction, effects)) else 2.0 * width(effects, training) ** 3


class Absorbed(Route):
    def __init__(self, effects: tuple[Effect, ...], training: Training) -> None:
        super().__init__(effects, training)
        self.fixed = self.fixed[:0]
        incidence = incidence_of(effects, training)
        root, leading, self.inverse_root = _root(incidence.matrix, training.basis)
        self.incidence = incidence.matrix[:, leading]
        self.blocks = []
        for index, columns in incidence.columns.items():
            part = root[:, columns]
            self.blocks.append((part @ incidence.kernels[index] if index in incidence.kernels else part) @ part.T)

    def inverse(self, ratios: Ratios) -> Inverse:
        terms = zip(ratios, self.blocks, strict=True)
        return _Projection(self, Cholesky.of(len(self.inverse_root), terms, self.blocks))


def _root(incidence: "scipy.sparse.csr_array", basis: Floats) -> tuple[Floats, Ints, Floats]:
    cross, on_fixed = (incidence.T @ incidence).toarray(order="C"), incidence.T @ basis
    size = cross.diagonal().max()
    cross -= on_fixed @ on_fixed.T
    return pivoted_root(cross, size)


@dataclass(frozen=True, eq=False)
class _Projection:
    """P itself, which leaves the route no fixed effects to take out."""

    route: Absorbed
    inside: Cholesky

    @property
    def log_determinant(self) -> float:
        return self.inside.log_determinant

    def solve(self, rows: Floats) -> Floats:
        route = self.route
        coordinates = (route.training.less_fixed(rows) @ route.incidence) @ route.inverse_root
        change = (self.inside.solve(coordinates) - coordinates) @ route.inverse_root.T
        return route.training.less_fixed(rows + change @ route.incidence.T)

    def traces(self) -> Floats:
        return self.inside.traces()
