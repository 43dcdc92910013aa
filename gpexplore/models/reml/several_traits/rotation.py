"""Records turned so that the error and the widest random term are independent from row to row.

All else becomes columns: the other terms' eigenvectors, the fixed effects, and one more fixed effect for each gap,
which takes that cell out of the likelihood exactly. Complete records with one term thus need no large matrix.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import scipy

from gpexplore.runtime.arrays import Floats, Ints
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.job import checkpoint

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Each round of REML inverts a matrix of this order, which takes 0.5 GB.
MAX_EQUATIONS = 8000


@dataclass(frozen=True, eq=False)
class Layer:
    """A random term as the training records see it."""

    incidence: "csr_array"  # records × the levels that they use, one to a record
    kernel: Floats | None  # among those levels; None is the identity


@dataclass(frozen=True, eq=False)
class Rotated:
    """A row's covariance among traits is Σ_e + d·Σ_widest, and a random column's is Σ spectra[j]·Σ_j."""

    response: Floats  # rows × traits
    columns: Floats  # rows × columns: the random ones, the fixed effects and then the records with gaps
    d: Floats
    dimensions: Floats  # how many of the records' dimensions each row stands for
    spectra: Floats  # layers × random columns
    free_column: Ints  # each fixed effect and gap, as a column and the trait that it acts on
    free_trait: Ints
    widest: int
    turn: "csr_array | Floats"  # from the widest layer's levels to the first rows
    spans: dict[int, tuple[slice, Floats | None]]  # each other layer's columns, and their eigenvectors

    def onto_rows(self, layer: int, by_level: Floats) -> Floats:
        """The layer's incidence matrix, weighted and turned, times columns in the range of its kernel."""
        if layer == self.widest:
            return np.pad(self.turn @ by_level, ((0, len(self.d) - self.turn.shape[0]), (0, 0)))
        span, vectors = self.spans[layer]
        return self.columns[:, span] @ (by_level if vectors is None else vectors.T @ by_level)

    def onto_levels(self, layer: int, by_row: Floats) -> Floats:
        """The transpose of `onto_rows`."""
        if layer == self.widest:
            return self.turn.T @ by_row[: self.turn.shape[0]]
        span, vectors = self.spans[layer]
        inside = self.columns[:, span].T @ by_row
        return inside if vectors is None else vectors @ inside


def rotate_records(layers: Sequence[Layer], fixed: Floats, weights: Floats, values: Floats) -> Rotated:
    """`values` is records × traits, with NaN for a gap."""
    checkpoint("Decomposing the relationship matrix")
    roots, traits, observed = np.sqrt(weights), values.shape[1], np.isfinite(values)
    widest = max(range(len(layers)), key=lambda j: (layers[j].incidence.shape[1], layers[j].kernel is not None))
    groups = _sharing_columns(layers, widest)
    gap_record, gap_trait = np.nonzero(~observed)
    with_gaps, gap_column = np.unique(gap_record, return_inverse=True)
    widths = [layers[group[0]].incidence.shape[1] for group in groups]
    bases = [_basis(layers, group) for group in groups]
    _check_size(traits * (sum(len(values) for values, _ in bases) + fixed.shape[1]), len(gap_record))

    gaps = scipy.sparse.eye_array(len(roots), format="csc")[:, with_gaps]
    plain = [*(layers[group[0]].incidence for group in groups), fixed, gaps, np.nan_to_num(values)]
    weigh = scipy.sparse.diags_array(roots)
    design = weigh @ scipy.sparse.hstack([scipy.sparse.csr_array(part) for part in plain], format="csr")
    levels = weigh @ layers[widest].incidence
    lengths = np.sqrt(levels.power(2).sum(axis=0))
    between = (levels.T @ design).toarray() / lengths[:, None]
    d, vectors = _eigenvectors(layers[widest].kernel, lengths)
    rows, within = vectors.T @ between, len(roots) - len(lengths)
    dimensions = np.ones(len(d))
    if within:
        rest = _within_levels((design.T @ design).toarray(), between)
        rows, d = np.vstack([rows, rest]), np.pad(d, (0, len(rest)))
        dimensions = np.append(dimensions, np.full(len(rest), within / len(rest)))

    *raw, last = np.split(rows, np.cumsum(widths), axis=1) if widths else [rows]
    random, spectra, spans = _random_columns(len(layers), groups, bases, raw)
    first = spectra.shape[1]
    estimable = [_independent(fixed[seen]) for seen in observed.T]
    return Rotated(
        last[:, -traits:],
        np.hstack([*random, last[:, :-traits]]),
        d,
        dimensions,
        spectra,
        first + np.concatenate([*estimable, fixed.shape[1] + gap_column]),
        np.append(np.repeat(np.arange(traits), [len(kept) for kept in estimable]), gap_trait),
        widest,
        vectors.T @ scipy.sparse.diags_array(lengths),
        spans,
    )


def _check_size(effects: int, gaps: int) -> None:
    if effects + gaps > MAX_EQUATIONS:
        raise UserError(
            f"Fitting these traits together takes {effects + gaps:,} equations ({effects:,} effects and {gaps:,} "
            f"gaps), and the limit is {MAX_EQUATIONS:,}. Fit fewer traits at once, or fewer random terms.",
            "trait",
        )


def _sharing_columns(layers: Sequence[Layer], widest: int) -> list[list[int]]:
    """An identity has any eigenvectors, so it shares those of a kernel over the same levels."""
    groups = [[j] for j, layer in enumerate(layers) if j != widest and layer.kernel is not None]
    for j, layer in enumerate(layers):
        if j != widest and layer.kernel is None:
            alike = (group for group in groups if _same(layers[group[0]].incidence, layer.incidence))
            if host := next(alike, None):
                host.append(j)
            else:
                groups.append([j])
    return groups


def _same(one: "csr_array", other: "csr_array") -> bool:
    return one.shape == other.shape and not (one != other).nnz


def _eigenvectors(kernel: Floats | None, lengths: Floats) -> "tuple[Floats, scipy.sparse.csr_array | Floats]":
    """Of the kernel with both sides times `lengths`; block by block where it has blocks, as environments make."""
    if kernel is None:
        return lengths**2, scipy.sparse.eye_array(len(lengths), format="csr")
    block = (
        np.zeros(len(kernel))
        if kernel[0].all()
        else scipy.sparse.csgraph.connected_components(kernel != 0, directed=False)[1]
    )
    d, vectors = np.empty(len(kernel)), np.zeros(kernel.shape)
    for label in np.unique(block):
        members = np.flatnonzero(block == label)
        among = np.ix_(members, members)
        d[members], vectors[among] = np.linalg.eigh(kernel[among] * np.outer(lengths[members], lengths[members]))
    return d.clip(0), vectors


def _within_levels(products: Floats, between: Floats) -> Floats:
    """A few rows with the same sums of squares and products as the records have within the widest term's levels."""
    sizes = np.sqrt(products.diagonal().clip(1e-300))
    within = (products - between.T @ between) / np.outer(sizes, sizes)
    varying = np.flatnonzero(within.diagonal() > 1e-12)
    values, vectors = np.linalg.eigh(within[np.ix_(varying, varying)])
    kept = values > 1e-12
    rows = np.zeros((int(kept.sum()) or 1, len(sizes)))
    rows[: np.count_nonzero(kept), varying] = (vectors[:, kept] * np.sqrt(values[kept])).T
    return rows * sizes


def _basis(layers: Sequence[Layer], group: list[int]) -> tuple[Floats, Floats | None]:
    """The eigenvalues and vectors of the group's first kernel; those of 0 matter only to an identity beside it."""
    first, *identities = (layers[j] for j in group)
    if first.kernel is None:
        return np.ones(first.incidence.shape[1]), None
    values, vectors = np.linalg.eigh(first.kernel)
    kept = (values > 1e-10 * values[-1]) | bool(identities)
    return values[kept].clip(0), vectors[:, kept]


def _random_columns(
    n_layers: int, groups: list[list[int]], bases: list[tuple[Floats, Floats | None]], raw: list[Floats]
) -> tuple[list[Floats], Floats, dict[int, tuple[slice, Floats | None]]]:
    spans: dict[int, tuple[slice, Floats | None]] = {}
    columns, spectra, start = [], [np.zeros((n_layers, 0))], 0
    for group, (values, vectors), part in zip(groups, bases, raw, strict=True):
        columns.append(part if vectors is None else part @ vectors)
        spectra.append(np.zeros((n_layers, len(values))))
        spectra[-1][group], spectra[-1][group[0]] = 1, values
        spans |= dict.fromkeys(group, (slice(start, start + len(values)), vectors))
        start += len(values)
    return columns, np.hstack(spectra), spans


def _independent(fixed: Floats) -> Ints:
    triangle, order = scipy.linalg.qr(fixed, mode="r", pivoting=True)
    sizes = np.abs(triangle.diagonal())
    return np.sort(order[: np.count_nonzero(sizes > 1e-9 * sizes[0])]).astype(np.int64)
