"""Slow, plain NumPy versions of the fast paths. Calls are markers × individuals, with NaN for missing."""

from itertools import combinations

import numpy as np
from scipy.optimize import minimize

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.kernel import from_features
from gpexplore.models.records import Records, prepare_training

MAX_H2 = 1 - 1e-6
KINDS = ("inbred", "outbred", "inbred-missing", "outbred-missing")


def random_calls(rng, m, n, kind="outbred"):
    p = rng.uniform(0.1, 0.9, (m, 1))
    calls = (2 * rng.binomial(1, p, (m, n)) if kind.startswith("inbred") else rng.binomial(2, p, (m, n))).astype(float)
    if kind == "dosages":
        calls = np.clip(calls + rng.normal(0, 0.1, calls.shape), 0, 2).astype(np.float32).astype(float)
    if kind.endswith("missing") or kind == "dosages":
        calls[rng.random(calls.shape) < 0.05] = np.nan
    return calls


def packed(calls):
    return Genotypes.from_calls([np.asarray(calls, float)])


def filled(calls):
    return np.where(np.isnan(calls), np.nanmean(calls, axis=1, keepdims=True), calls)


def normalised(matrix):
    n = len(matrix)
    return matrix * (n - 1) / (np.trace(matrix) - matrix.sum() / n)


def relationships(calls, standardized=False):
    x = filled(calls)
    p = x.mean(axis=1, keepdims=True) / 2
    z = (x - 2 * p) / (np.sqrt(2 * p * (1 - p)) if standardized else 1)
    return normalised(z.T @ z)


def pair_relationships(calls, pairs):
    x = filled(calls) - 1
    columns = [x[a] * x[b] for a, b in pairs]
    e = np.array([(column - column.mean()) / column.std() for column in columns if np.ptp(column)])
    return normalised(e.T @ e)


def random_kernel(rng, rank, n):
    """The product's kernel, and its features."""
    features = rng.standard_normal((rank, n))
    features -= features.mean(axis=1, keepdims=True)
    return from_features([features], rank, n), features


def plain_training(n, chosen=None):
    records = Records(np.arange(n), np.ones((n, 1)), np.ones(n))
    return prepare_training(records, np.arange(n) if chosen is None else chosen)


class MixedModel:
    """y = Fb + g[individual] + e with var(e) = V_e/weight, through the covariance of all the records."""

    def __init__(self, matrices, y, individual=None, fixed=None, weights=None):
        self.matrices, self.y = matrices, y
        self.individual = np.arange(len(y)) if individual is None else individual
        self.fixed = np.ones((len(y), 1)) if fixed is None else fixed
        self.errors = np.diag(np.ones(len(y)) if weights is None else 1 / weights)
        self.blocks = [matrix[np.ix_(self.individual, self.individual)] for matrix in matrices]
        self.dof = self.fixed.shape[0] - self.fixed.shape[1]

    def covariance(self, variances, residual):
        return sum(v * block for v, block in zip(variances, self.blocks, strict=True)) + residual * self.errors

    def likelihood(self, shares):
        """The restricted log-likelihood at the best scale, up to a constant."""
        root = np.linalg.cholesky(self.covariance(shares, 1 - sum(shares)))
        triangle = np.abs(np.linalg.qr(np.linalg.solve(root, np.c_[self.fixed, self.y]), mode="r").diagonal())
        return -(self.dof * np.log(triangle[-1]) + np.log(root.diagonal()).sum() + np.log(triangle[:-1]).sum())

    def best_shares(self):
        """A grid over h² and its split between two kernels, then a bounded search from the best point."""

        def shares(point):
            h2 = 1 - np.exp(-point[0])
            return [h2] if len(point) == 1 else [h2 * point[1], h2 * (1 - point[1])]

        def loss(point):
            return -self.likelihood(shares(point))

        depths = -np.log1p(-np.array([0, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97, 0.997, MAX_H2]))
        splits = [(split,) for split in (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)] if len(self.blocks) == 2 else [()]
        start = min(((depth, *split) for depth in depths for split in splits), key=loss)
        bounds = [(0, depths[-1]), (0, 1)][: len(start)]
        return shares(minimize(loss, start, bounds=bounds, method="L-BFGS-B", options={"ftol": 1e-13, "eps": 1e-7}).x)

    def blup(self, variances, residual):
        """Genetic values, reliabilities, fixed effects, and y′Py per degree of freedom (1 at the best scale)."""
        inverse = np.linalg.inv(self.covariance(variances, residual))
        to_fixed = np.linalg.solve(self.fixed.T @ inverse @ self.fixed, self.fixed.T @ inverse)
        p = inverse - inverse @ self.fixed @ to_fixed
        prior = sum(v * matrix for v, matrix in zip(variances, self.matrices, strict=True))
        c = prior[:, self.individual]
        reliability = np.diag(c @ p @ c.T) / np.where(prior.diagonal() > 0, prior.diagonal(), np.inf)
        return c @ p @ self.y, reliability, to_fixed @ self.y, self.y @ p @ self.y / self.dof


def shares_of(solution):
    return [ratio / (1 + sum(solution.ratios)) for ratio in solution.ratios]


def last_t(columns, y):
    """The t of the last column in a regression with an intercept; None if the design lacks full rank."""
    design = np.column_stack([np.ones(len(y)), *columns])
    q, r = np.linalg.qr(design)
    if np.abs(r.diagonal()).min() < 1e-7:
        return None
    residual = y - q @ (y @ q)
    return np.sign(r[-1, -1]) * (y @ q[:, -1]) / np.sqrt(residual @ residual / (len(y) - design.shape[1]))


def exact_pair_scan(x, y):
    """{pair: |t|} for filled calls, best first, with ties in order of position."""
    tests = {(a, b): last_t([x[a], x[b], x[a] * x[b]], y) for a, b in combinations(range(len(x)), 2)}
    found = {pair: abs(t) for pair, t in tests.items() if t is not None}
    return dict(sorted(found.items(), key=lambda item: (-round(item[1], 8), item[0])))
