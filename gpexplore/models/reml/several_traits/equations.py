"""The mixed-model equations at given covariance matrices: the likelihood, its slope and the average information."""

from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
import scipy

from gpexplore.compiled.lapack import cholesky_in_place, invert_cholesky_in_place, solve_with_cholesky
from gpexplore.genetics.kernel import mirror_upper
from gpexplore.models.reml.several_traits.rotation import Rotated
from gpexplore.runtime.arrays import Floats


def unit_matrices(traits: int) -> Floats:
    """One symmetric matrix for each free entry of a covariance matrix, in the order of `np.triu_indices`."""
    rows, columns = np.triu_indices(traits)
    units = np.zeros((len(rows), traits, traits))
    units[np.arange(len(rows)), rows, columns] = units[np.arange(len(rows)), columns, rows] = 1
    return units


class TraitEquations:
    """`covariances` holds each layer's Σ and then Σ_e.

    The work is done on canonical traits, among which Σ_e and the widest layer's Σ are both diagonal. Random effects
    are scaled by a root of their Σ, which is never inverted and so may be singular.
    """

    def __init__(self, data: Rotated, covariances: Floats) -> None:
        self.data, self.covariances = data, covariances
        whiten = np.linalg.inv(np.linalg.cholesky(covariances[data.widest] + covariances[-1]))
        shares, turn = np.linalg.eigh(whiten @ covariances[data.widest] @ whiten.T)
        self.canonical = turn.T @ whiten
        self.precision = 1 / (np.outer(shares.clip(0), data.d) + (1 - shares)[:, None])  # traits × rows
        self.products = [(scaled := data.columns * np.sqrt(row)[:, None]).T @ scaled for row in self.precision]
        self.loadings = self._loadings()
        self.factor = np.ascontiguousarray(
            sum(each @ (each @ product).T for each, product in zip(self.loadings, self.products, strict=True))
        )
        self.n_random = len(self.factor) - len(data.free_column)
        self.factor[np.diag_indices(self.n_random)] += 1
        cholesky_in_place(self.factor)

        self.solution, residuals = self._solved(data.response)
        weighted = self.precision * residuals
        self.weights = weighted.T @ self.canonical  # Py, as rows × traits
        log_determinant = (
            2 * np.log(self.factor.diagonal()).sum()
            - np.log(self.precision).sum(axis=0) @ data.dimensions
            - 2 * np.log(whiten.diagonal()).sum() * data.dimensions.sum()
        )
        # y′Py as a sum of squares, which keeps its digits where a gap's weight is large.
        squares = np.vdot(weighted, residuals) + np.sum(self.solution[: self.n_random] ** 2)
        self.log_likelihood = -float(log_determinant + squares) / 2

    def inverse(self) -> Floats:
        inverse = self.factor.copy()
        invert_cholesky_in_place(inverse)
        return mirror_upper(inverse)

    def slope_and_information(self) -> tuple[Floats, Floats]:
        """Over the free entries of every covariance matrix."""
        pushed, units = self._pushed, unit_matrices(len(self.canonical))
        slopes = self.weights.T @ pushed - self.canonical.T @ self._traces() @ self.canonical
        working = (self.canonical @ units @ pushed.transpose(0, 2, 1)[:, None]).reshape(-1, *self.precision.shape)
        sides = self._right_sides(working.transpose(1, 0, 2))
        flat = (working * np.sqrt(self.precision)).reshape(len(working), -1)
        information = flat @ flat.T - solve_with_cholesky(self.factor, sides) @ sides.T
        return np.einsum("jab,pab->jp", slopes, units).ravel() / 2, (information + information.T) / 4

    def explained(self, across: Floats) -> Floats:
        """C′PC for each candidate, from its covariances C as traits × candidates × its own traits × rows."""
        turned = np.tensordot(self.canonical, across, 1)
        sides = self._right_sides(turned.reshape(len(turned), -1, turned.shape[-1]))
        solved, shape = solve_with_cholesky(self.factor, sides), (*turned.shape[1:3], -1)
        plain = ((turned * self.precision[:, None, None]) @ turned.swapaxes(2, 3)).sum(axis=0)
        return plain - solved.reshape(shape) @ sides.reshape(shape).swapaxes(1, 2)

    def change_of_weights(self, change: Floats) -> Floats:
        """The derivative of Py as the covariance matrices move by `change`: −P·dV·Py."""
        return -(self.precision * self._solved((self._pushed @ change).sum(axis=0))[1]).T @ self.canonical

    @cached_property
    def _pushed(self) -> Floats:
        """K·Py for each layer and the error."""
        data = self.data
        random = data.columns[:, : data.spectra.shape[1]]
        by_column = random.T @ self.weights
        pushed = np.array([*(random @ (spectrum[:, None] * by_column) for spectrum in data.spectra), self.weights])
        pushed[data.widest] = data.d[:, None] * self.weights
        return pushed

    def _solved(self, values: Floats) -> tuple[Floats, Floats]:
        """For rows × traits: the unknowns, and what they leave of each canonical trait."""
        response = self.canonical @ values.T
        solution = solve_with_cholesky(self.factor, self._right_sides(response[:, None]))[0]
        return solution, response - np.array([solution @ each for each in self.loadings]) @ self.data.columns.T

    def _loadings(self) -> "list[scipy.sparse.csr_array]":
        """For each canonical trait, how much of its column each unknown adds to it."""
        data, traits = self.data, len(self.canonical)
        values, vectors = np.linalg.eigh(np.tensordot(data.spectra.T, self.covariances[:-1], 1))
        column, axis = np.nonzero(values > 1e-14)
        roots = vectors[column, :, axis] * np.sqrt(values[column, axis])[:, None]
        amounts = self.canonical @ np.vstack([roots, np.eye(traits)[data.free_trait]]).T
        column = np.append(column, data.free_column)
        shape = len(column), data.columns.shape[1]
        return [scipy.sparse.csr_array((amount, column, np.arange(len(column) + 1)), shape) for amount in amounts]

    def _right_sides(self, vectors: Floats) -> Floats:
        """W′R⁻¹v as vectors × unknowns, from canonical traits × vectors × rows."""
        parts = zip(self.loadings, vectors, self.precision, strict=True)
        return np.transpose(sum(each @ ((part * row) @ self.data.columns).T for each, part, row in parts))

    def _traces(self) -> Floats:
        """tr(P_cd·K) for each layer and the error, and each pair of canonical traits."""
        data, inverse, count = self.data, self.inverse(), self.data.spectra.shape[1]
        traces = np.zeros_like(self.covariances)
        halves = [np.ascontiguousarray((each.T @ inverse).T) for each in self.loadings]
        for c, d in combinations_with_replacement(range(len(self.canonical)), 2):
            middle = self.loadings[c].T @ halves[d]
            by_row = -np.einsum("rq,rq->r", data.columns @ middle, data.columns) * self.precision[c] * self.precision[d]
            by_column = -np.einsum("kq,kq->k", self.products[c][:count] @ middle, self.products[d][:count])
            if c == d:
                by_row += data.dimensions * self.precision[c]
                by_column += self.products[c].diagonal()[:count]
            found = np.append(data.spectra @ by_column, by_row.sum())
            found[data.widest] = data.d @ by_row
            traces[:, c, d] = traces[:, d, c] = found
        return traces
