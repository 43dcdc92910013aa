"""Observations, and the part of them that a fold may learn from."""

from dataclasses import dataclass

import numpy as np

from gpexplore.runtime.arrays import Floats, Ints, deviations
from gpexplore.runtime.errors import UserError

MIN_DEGREES_OF_FREEDOM = 3


@dataclass(frozen=True, eq=False)
class Records:
    """Everything about the observations but their values, so that traits can share what depends on it."""

    individual: Ints  # who each record is of
    fixed: Floats  # records × fixed effects, the intercept first
    weights: Floats  # a record's error variance is V_e ÷ its weight


@dataclass(frozen=True, eq=False)
class Training:
    """Training records as rows with independent, equal errors: y = basis·b + loading·g[individual] + e.

    Repeated records shrink to one row an individual and a few rows without genetics (loading 0) that keep
    every sum of squares within individuals, so the fit is that of all the records at the cost of one each.
    """

    records: Ints  # indices into Records; nothing else of the phenotypes is ever read
    root_weights: Floats
    row_of_record: Ints
    within_basis: Floats | None
    individual: Ints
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
        if self.within_basis is None:
            return weighted
        means, within = _split(weighted[:, None], self.root_weights, self.row_of_record)
        coordinates = within[:, 0] @ self.within_basis
        remainder = np.linalg.norm(within[:, 0] - self.within_basis @ coordinates)
        return np.concatenate([means[:, 0], coordinates, [remainder]])

    def gather(self, by_individual: Floats) -> Floats:
        return self.loading * by_individual[..., self.individual]

    def scatter(self, by_row: Floats, n: int) -> Floats:
        """The transpose of `gather`."""
        return np.bincount(self.individual, self.loading * by_row, n).astype(np.float64, copy=False)

    def less_fixed(self, y: Floats) -> Floats:
        """What least squares on the fixed effects leaves of a response."""
        return y - self.basis @ (y @ self.basis)

    def residuals(self, phenotypes: Floats, n_genotyped: int) -> tuple[Ints, Floats]:
        """The genotyped training individuals, and each one's mean phenotype less its fixed effects."""
        residual = self.less_fixed(self.response(phenotypes))
        rows = (self.loading > 0) & (self.individual < n_genotyped)
        return self.individual[rows], residual[rows] / self.loading[rows]


def prepare_training(records: Records, chosen: Ints) -> Training:
    root_weights = np.sqrt(records.weights[chosen])
    fixed = records.fixed[chosen] * root_weights[:, None]
    individual, row_of_record = np.unique(records.individual[chosen], return_inverse=True)
    within_basis = None
    if len(individual) == len(chosen):
        individual, loading = records.individual[chosen], root_weights
    else:
        means, within = _split(fixed, root_weights, row_of_record)
        within_basis, triangle = np.linalg.qr(within)
        fixed = np.vstack([means, triangle, np.zeros(fixed.shape[1])])
        extra = (0, len(triangle) + 1)
        individual, loading = (
            np.pad(individual, extra),
            np.pad(np.sqrt(np.bincount(row_of_record, root_weights**2)), extra),
        )
    left, singular, right = np.linalg.svd(fixed, full_matrices=fixed.shape[1] > len(fixed))
    rank = int(np.sum(singular > 1e-9 * singular.max(initial=0)))
    if len(chosen) - rank < MIN_DEGREES_OF_FREEDOM:
        raise UserError(
            f"A training set has {len(chosen)} records for {rank} fixed effects, too few to estimate variances. "
            "Use more individuals, or fewer covariates or principal components."
        )
    basis, to_coefficients = np.ascontiguousarray(left[:, :rank]), right[:rank].T / singular[:rank]
    return Training(
        chosen,
        root_weights,
        row_of_record,
        within_basis,
        individual,
        loading,
        basis,
        to_coefficients,
        right[rank:].T,
    )


def _split(weighted: Floats, root_weights: Floats, row: Ints) -> tuple[Floats, Floats]:
    """Weighted columns as their coordinates on each individual's unit vector, and what is left within."""
    direction = (root_weights / np.sqrt(np.bincount(row, root_weights**2))[row])[:, None]
    means = np.zeros((row.max() + 1, weighted.shape[1]))
    np.add.at(means, row, direction * weighted)
    return means, weighted - direction * means[row]
