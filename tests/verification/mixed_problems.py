"""Data for which the mixed model is exactly true, fitted by the route that `predict` takes."""

from dataclasses import dataclass

import numpy as np
from naive_fit import normalised, packed, pair_relationships, random_calls, relationships

from gpexplore import Scenario
from gpexplore.models.fitting import everyone
from gpexplore.models.records import Records
from gpexplore.models.trial import Trial, Truth
from gpexplore.runtime.cache import ByteCache
from gpexplore.runtime.steps import private

# The model and marker rule that lead to each way of fitting.
ROUTES = {"one kernel": ("add", "all"), "two dense": ("add+epi", "all"), "one thin": ("add+epi", "causal")}
DESIGNS = ("plain", "covariates", "repeats", "weights", "everything")
PAIRS = np.arange(40).reshape(20, 2)


def family_calls(rng, m, n, kind="outbred"):
    """Markers × individuals in families of eight, whose members copy half their calls from one another."""
    calls = random_calls(rng, m, n, kind)
    calls = np.where(rng.random((m, n)) < 0.5, calls[:, np.arange(n) // 8 * 8], calls)
    calls[:, :2] = 0, 2  # every marker varies
    return calls


def random_records(rng, n, design):
    """The last fifth have no record. Covariates are a factor of two levels and a slope."""
    individual = np.arange(n - n // 5)
    if design in ("repeats", "everything"):
        individual = rng.permutation(individual.repeat(rng.integers(1, 4, len(individual))))
    size = len(individual)
    fixed = np.ones((size, 1))
    if design in ("covariates", "everything"):
        # The factor follows the families, so that its error matters to the reliabilities.
        fixed = np.c_[fixed, individual // 8 % 2, rng.standard_normal(size)]
    return Records(
        individual, fixed, rng.uniform(0.3, 4, size) if design in ("weights", "everything") else np.ones(size)
    )


@dataclass
class Problem:
    calls: np.ndarray
    records: Records
    route: str = "one kernel"

    def __post_init__(self):
        additive = relationships(self.calls)
        self.matrices = [additive]
        if self.route == "two dense":
            self.matrices.append(normalised(additive**2))
        elif self.route == "one thin":
            self.matrices.append(pair_relationships(self.calls, PAIRS))
        self._roots = [vectors * np.sqrt(values.clip(0)) for values, vectors in map(np.linalg.eigh, self.matrices)]
        self._cache = ByteCache(limit=2**27)
        self._panel, self._records, loci, pairs = (
            private(value, self._cache)
            for value in (packed(self.calls), self.records, np.arange(len(self.calls)), PAIRS)
        )
        self._truth = Truth(self._panel, loci, pairs, has_pairs=True, additive_share=None, founder_scale=False)
        self._settings = Scenario(**dict(zip(("model", "markers"), ROUTES[self.route], strict=True))).settings

    def draw(self, rng, variances, residual):
        """Everyone's genetic value, and the records' phenotypes."""
        records = self.records
        g = sum(
            np.sqrt(v) * root @ rng.standard_normal(len(root)) for v, root in zip(variances, self._roots, strict=True)
        )
        error = rng.normal(0, np.sqrt(residual / records.weights))
        return g, records.fixed @ rng.normal(5, 3, records.fixed.shape[1]) + g[records.individual] + error

    def fold(self, y):
        n, phenotypes = self.calls.shape[1], private(y, self._cache)
        return everyone(
            Trial(self._settings, n, self._panel, self._panel, self._records, phenotypes, truth=self._truth)
        )
