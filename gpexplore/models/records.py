"""Observations, and the part of them that a fold may learn from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np
import scipy

from gpexplore.compiled.lapack import pivoted_root
from gpexplore.runtime.arrays import Array, Floats, Ints, deviations
from gpexplore.runtime.errors import UserError

MIN_DEGREES_OF_FREEDOM = 3
# The factor whose levels are the individuals themselves.
INDIVIDUAL = "individual"
# Designs with more elements than this, which only a factor of many levels gives, are held as sparse arrays.
MAX_DENSE_DESIGN = 500_000

Design: TypeAlias = "Floats | scipy.sparse.csr_array"


def side_by_side(*designs: Design) -> Design:
    rows, columns = designs[0].shape[0], sum(each.shape[1] for each in designs)
    if columns > 100 and rows * columns > MAX_DENSE_DESIGN:
        return scipy.sparse.hstack([scipy.sparse.csr_array(each) for each in designs], format="csr")
    return np.hstack([dense(each) for each in designs])


def indicators(codes: Ints) -> Design:
    """A column for each level."""
    rows, levels = len(codes), codes.max() + 1
    if rows * levels > MAX_DENSE_DESIGN:
        return scipy.sparse.csr_array((np.ones(rows), (np.arange(rows), codes)))
    return (codes[:, None] == np.arange(levels)).astype(float)


def dense(design: Design) -> Floats:
    return design if isinstance(design, np.ndarray) else design.toarray()


@dataclass(frozen=True, eq=False)
class Records:
    """Everything about the observations but their values, so that traits can share what depends on it."""

    individual: Ints  # who each record is of
    fixed: Design  # records × fixed effects, the intercept first
    weights: Floats  # a record's error variance is V_e ÷ its weight
    levels: Mapping[str, Ints] = field(default_factory=dict)  # of the other factors that random terms follow

    def codes(self, factor: str | None) -> Ints:
        return self.individual if factor in (None, INDIVIDUAL) else self.levels[str(factor)]

    def with_fixed(self, columns: Design) -> "Records":
        return replace(self, fixed=side_by_side(self.fixed, columns))


@dataclass(frozen=True, eq=False)
class _Within:
    """An orthonormal basis of the fixed effects' variation within cells: that of `columns`, times `scaling`."""

    columns: Design
    scaling: Floats | None = None

    def split(self, within: Floats) -> Floats:
        """A vector's coordinates in the basis, and then the length of what is left."""
        coordinates = within @ self.columns
        if self.scaling is None:
            return np.append(coordinates, np.linalg.norm(within - self.columns @ coordinates))
        coordinates = coordinates @ self.scaling
        return np.append(coordinates, math.sqrt(max(float(within @ within - coordinates @ coordinates), 0)))


@dataclass(frozen=True, eq=False)
class Training:
    """Training records as rows with independent, equal errors: y = basis·b + loading·g[individual] + e.

    Records of one cell, that is of one individual and one level of each other factor, shrink to one row. A few rows
    without random terms (loading 0) keep every sum of squares within cells, so the fit is that of all the records.
    """

    records: Ints  # indices into Records; nothing else of the phenotypes is ever read
    root_weights: Floats
    row_of_record: Ints
    within: _Within | None
    individual: Ints
    levels: Mapping[str, Ints]
    loading: Floats
    basis: Floats  # orthonormal, spanning the fixed effects
    to_coefficients: Floats  # from coordinates in `basis` to the columns of Records.fixed
    unestimable: Floats  # combinations of those columns about which these records say nothing

    @property
    def dof(self) -> int:
        return len(self.records) - self.basis.shape[1]

    def response(self, phenotypes: Floats) -> Floats:
        """The training phenotypes as rows, less their mean so that a large one costs no digits."""
        weighted = self.root_weights * deviations(phenotypes[self.records])
        if self.within is None:
            return weighted
        means, within = _split(weighted[:, None], self.root_weights, self.row_of_record)
        return np.concatenate([means[:, 0], self.within.split(within[:, 0])])

    def codes(self, factor: str | None) -> Ints:
        return self.individual if factor in (None, INDIVIDUAL) else self.levels[str(factor)]

    def gather(self, by_individual: Floats) -> Floats:
        return self.loading * np.take(by_individual, self.individual, axis=-1)

    def scatter(self, by_row: Floats, n: int) -> Floats:
        """The transpose of `gather`."""
        if len(self.individual) == n and (self.individual == np.arange(n)).all():
            return self.loading * by_row
        return self.totals(by_row, self.individual, n)

    def totals(self, by_row: Floats, codes: Ints, size: int) -> Floats:
        """Z′ times a vector, or times each of several, for a factor with these codes and this many levels."""
        if by_row.ndim == 1:
            return np.bincount(codes, self.loading * by_row, size).astype(np.float64, copy=False)
        return np.array([self.totals(row, codes, size) for row in by_row])

    def less_fixed(self, y: Floats) -> Floats:
        """What least squares on the fixed effects leaves of a response, or of each of several."""
        return y - (self.basis @ (y @ self.basis).T).T

    def residuals(self, phenotypes: Floats, n_genotyped: int) -> tuple[Ints, Floats]:
        """The genotyped training individuals, and each one's mean phenotype less its fixed effects."""
        residual = self.less_fixed(self.response(phenotypes))
        rows = (self.loading > 0) & (self.individual < n_genotyped)
        if not self.levels:
            return self.individual[rows], residual[rows] / self.loading[rows]
        individuals, n = np.unique(self.individual[rows]), self.individual.max() + 1
        return individuals, self.scatter(residual, n)[individuals] / self.scatter(self.loading, n)[individuals]


def train_on_all(records: Records) -> Training:
    return prepare_training(records, np.arange(len(records.individual)))


def prepare_training(records: Records, chosen: Ints) -> Training:
    root_weights = np.sqrt(records.weights[chosen])
    fixed = records.fixed[chosen] * root_weights[:, None]
    is_sparse = not isinstance(fixed, np.ndarray)
    codes = [each[chosen] for each in (records.individual, *records.levels.values())]
    cell = codes[0]
    for each in codes[1:]:
        cell = np.unique(cell * (each.max() + 1) + each, return_inverse=True)[1]
    first = row_of_record = np.arange(len(cell))
    if (cell[1:] <= cell[:-1]).any():
        _, first, row_of_record = np.unique(cell, return_index=True, return_inverse=True)
    within, loading = None, root_weights
    if len(first) < len(chosen):
        means, triangle, within = (_split_sparse if is_sparse else _split_dense)(fixed, root_weights, row_of_record)
        fixed, extra = np.vstack([means, triangle, np.zeros(fixed.shape[1])]), (0, len(triangle) + 1)
        codes = [np.pad(each[first], extra) for each in codes]
        loading = np.pad(np.sqrt(np.bincount(row_of_record, root_weights**2)), extra)
    basis, to_coefficients, unestimable = (_basis_by_cholesky if is_sparse else _basis_by_svd)(fixed)
    if len(chosen) - basis.shape[1] < MIN_DEGREES_OF_FREEDOM:
        raise UserError(
            f"A training set has {len(chosen)} records for {basis.shape[1]} fixed effects, too few to estimate "
            "variances. Use more individuals, or fewer covariates or principal components."
        )
    levels = dict(zip(records.levels, codes[1:], strict=True))
    return Training(
        chosen, root_weights, row_of_record, within, codes[0], levels, loading, basis, to_coefficients, unestimable
    )


def rank_of(design: Design) -> int:
    if isinstance(design, np.ndarray):
        return int(np.linalg.matrix_rank(design, rtol=1e-9))
    cross = dense(design.T @ design)
    return len(pivoted_root(cross, cross.diagonal().max())[0])


def _basis_by_svd(fixed: Floats) -> tuple[Floats, Floats, Floats]:
    left, singular, right = np.linalg.svd(fixed, full_matrices=fixed.shape[1] > len(fixed))
    rank = int(np.sum(singular > 1e-9 * singular.max(initial=0)))
    return np.ascontiguousarray(left[:, :rank]), right[:rank].T / singular[:rank], right[rank:].T


def _basis_by_cholesky(fixed: Design) -> tuple[Floats, Floats, Floats]:
    """Many times quicker for a factor of many levels, whose cross-product is well conditioned."""
    cross = dense(fixed.T @ fixed)
    root, leading, inverse = pivoted_root(cross, cross.diagonal().max())
    to_coefficients = np.zeros(root.T.shape)
    to_coefficients[leading] = inverse
    dependent = np.setdiff1d(np.arange(len(cross)), leading)
    unestimable = (np.arange(len(cross))[:, None] == dependent) - to_coefficients @ root[:, dependent]
    return fixed @ to_coefficients, to_coefficients, np.linalg.qr(unestimable)[0]


def _directions(root_weights: Floats, row: Ints) -> Floats:
    """Each record's part in its cell's unit vector."""
    return root_weights / np.sqrt(np.bincount(row, root_weights**2))[row]


def _split(weighted: Floats, root_weights: Floats, row: Ints) -> tuple[Floats, Floats]:
    """Weighted columns as their coordinates on each cell's unit vector, and what is left within."""
    direction = _directions(root_weights, row)[:, None]
    means: Array = np.column_stack([np.bincount(row, column) for column in (direction * weighted).T])
    return means, weighted - direction * means[row]


def _split_dense(fixed: Floats, root_weights: Floats, row: Ints) -> tuple[Floats, Floats, _Within]:
    means, within = _split(fixed, root_weights, row)
    basis, triangle = np.linalg.qr(within)
    return means, triangle, _Within(basis)


def _split_sparse(fixed: Design, root_weights: Floats, row: Ints) -> tuple[Floats, Floats, _Within]:
    """The variation within cells comes from cross-products, so the factor's columns are never held."""
    fixed = scipy.sparse.csr_array(fixed)
    means = scipy.sparse.csr_array((_directions(root_weights, row), (row, np.arange(len(row))))) @ fixed
    total = fixed.T @ fixed
    root, leading, inverse = pivoted_root(dense(total - means.T @ means), total.diagonal().max())
    return dense(means), root, _Within(fixed[:, leading], inverse)
