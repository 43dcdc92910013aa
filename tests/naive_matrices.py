"""Dense, direct versions of the relationship matrices and of BLUP, and small data sets to try them on.

Calls are individuals × markers here, with NaN for missing.
"""

from functools import cache

import numpy as np
from scipy.optimize import lsq_linear

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.marker_map import MarkerMap


def linked_calls(n, m, seed=0, *, missing=0.0, dosages=False, inbred=False):
    """Each haplotype mostly repeats its allele at the marker before; some markers repeat it exactly."""
    rng = np.random.default_rng(seed)
    haplotypes = np.empty((2, n, m))
    for j in range(m):
        redrawn = rng.random((2, n)) < (rng.choice([0, 0.1, 0.3, 0.9]) if j else 1)
        haplotypes[..., j] = np.where(redrawn, rng.random((2, n)) < rng.uniform(0.2, 0.8), haplotypes[..., j - 1])
    calls = 2 * haplotypes[0] if inbred else haplotypes.sum(axis=0)
    calls[:2] = [[0], [2]]  # every marker varies
    calls = np.where(rng.random(m) < 0.5, calls, 2 - calls)
    if dosages:
        calls = np.clip(calls + rng.integers(-8, 9, calls.shape) / 64, 0, 2)
    calls[2:][rng.random((n - 2, m)) < missing] = np.nan
    return calls


def map_of(chromosome, cm=np.nan, bp=np.nan):
    chromosome = np.asarray(chromosome)
    names = tuple(str(k + 1) for k in range(chromosome.max() + 1))
    return MarkerMap(chromosome, names, bp + np.zeros(len(chromosome)), cm + np.zeros(len(chromosome)))


def packed(calls, marker_map=None):
    return Genotypes.from_calls([np.asarray(calls, float).T], marker_map)


def centred(calls):
    return np.nan_to_num(calls - np.nanmean(calls, axis=0))


def scale_of(matrix):
    return (np.trace(matrix) - matrix.sum() / len(matrix)) / (len(matrix) - 1)


def normalised(matrix):
    return matrix / scale_of(matrix)


def correlations(calls):
    return np.atleast_2d(np.corrcoef(centred(calls).T))


def distinct_markers(calls, chromosome):
    r, kept = correlations(calls), []
    for j in range(len(r)):
        recent = [k for k in kept if chromosome[k] == chromosome[j]][-50:]
        if not (np.abs(r[j, recent]) > 0.99).any():
            kept.append(j)
    return np.array(kept)


def ld_weights(r):
    weights = []
    for start in range(0, len(r), 100):
        first = max(0, start - 50)
        window = r[first : start + 150, first : start + 150] ** 2
        found = lsq_linear(window, np.ones(len(window)), bounds=(0, np.inf), method="bvls", tol=1e-14).x
        weights.extend(found[start - first :][:100])
    return np.array(weights)


def decay_correlations(r, morgans, rate):
    """Two markers correlate by the product of the steps between them."""
    steps = [
        0 if np.isnan(gap) or abs(r[j, j + 1]) < 1e-12 else np.sign(r[j, j + 1]) * min(0.99, np.exp(-rate * gap))
        for j, gap in enumerate(np.diff(morgans))
    ]
    upper = np.zeros_like(r)
    for j in range(len(r)):
        upper[j, j + 1 :] = np.cumprod(steps[j:])
    return np.eye(len(r)) + upper + upper.T


def raw_matrix(grm, calls, marker_map=None, rate=26):
    z, p = centred(calls), np.nanmean(calls, axis=0) / 2
    if grm == "vanraden":
        return z @ z.T / np.sum(2 * p * (1 - p))
    if grm == "standardized":
        return z / (2 * p * (1 - p)) @ z.T / len(p)
    kept = distinct_markers(calls, marker_map.chromosome)
    total = 0
    for chromosome in np.unique(marker_map.chromosome):
        on = kept[marker_map.chromosome[kept] == chromosome]
        r, pq, part = correlations(calls[:, on]), p[on] * (1 - p[on]), z[:, on]
        lag = np.abs(np.subtract.outer(np.arange(len(on)), np.arange(len(on))))
        if grm == "ld-weighted":
            total += part * ld_weights(r) / (2 * pq) @ part.T
            continue
        if grm == "mahalanobis":
            ld, part = r / 2 * np.maximum(0, 1 - lag / 20), part / part.std(axis=0)
        else:
            ld = {
                "mahalanobis-paper": r * np.sqrt(np.outer(pq, pq)),
                "mahalanobis-decay": decay_correlations(r, marker_map.morgans()[on], rate),
            }[grm]
        total += part @ np.linalg.inv(np.where(lag, ld, 1)) @ part.T
    return total


def random_parents(n, founders, seed=0, *, unknown=0.0, selfed=0.0):
    rng = np.random.default_rng(seed)
    parents = np.array([rng.choice(i, 2, replace=False) if i >= founders else (-1, -1) for i in range(n)])
    parents[:, 1] = np.where(rng.random(n) < selfed, parents[:, 0], parents[:, 1])
    parents[rng.random((n, 2)) < unknown] = -1
    return parents[:, 0], parents[:, 1]


def numerator_matrix(sire, dam):
    """Twice the coancestry, by its recursive definition."""

    @cache
    def coancestry(i, j):
        if i < 0 or j < 0:
            return 0
        if i == j:
            return (1 + coancestry(sire[i], dam[i])) / 2
        younger, older = max(i, j), min(i, j)
        return (coancestry(sire[younger], older) + coancestry(dam[younger], older)) / 2

    return 2 * np.array([[coancestry(i, j) for j in range(len(sire))] for i in range(len(sire))])


def founder_contributions(sire, dam, genotyped):
    """The founders among `genotyped`, as places in it, and T."""
    founders = [i for i in genotyped if sire[i] not in genotyped or dam[i] not in genotyped]

    @cache
    def row(i):
        return np.equal(founders, i) * 1.0 if i in founders else (row(sire[i]) + row(dam[i])) / 2

    return [list(genotyped).index(i) for i in founders], np.array([row(i) for i in genotyped])


def blended(genomic, expected):
    system = [[1, genomic.diagonal().mean()], [1, genomic.mean()]]
    alpha, beta = np.linalg.solve(system, [expected.diagonal().mean(), expected.mean()])
    return 0.95 * (alpha + beta * genomic) + 0.05 * expected


def single_step(genomic, expected):
    """H from its inverse (Aguilar et al. 2010), with the genotyped first."""
    n, inverse = len(genomic), np.linalg.inv(expected)
    inverse[:n, :n] += np.linalg.inv(blended(genomic, expected[:n, :n])) - np.linalg.inv(expected[:n, :n])
    return np.linalg.inv(inverse)


def blup(covariance, residual_variance, individual, y, fixed=None):
    fixed = np.ones((len(y), 1)) if fixed is None else fixed
    inverse = np.linalg.inv(covariance[np.ix_(individual, individual)] + residual_variance * np.eye(len(y)))
    coefficients = np.linalg.solve(fixed.T @ inverse @ fixed, fixed.T @ inverse @ y)
    return covariance[:, individual] @ inverse @ (y - fixed @ coefficients)
