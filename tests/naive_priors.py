"""The priors of the Bayesian alphabet, written out with SciPy's distributions for a phenotypic variance of 1."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.models.bayes.chain import Chain
from gpexplore.models.bayes.regression import prepare_regression
from gpexplore.models.records import prepare_training
from gpexplore.models.terms import MODELS

ALPHABET = ["bayes-a", "bayes-b", "bayes-c", "bayes-r", "bayes-lasso"]
ERROR_VARIANCE = stats.invgamma(2.5, scale=3.5 / 2)


@dataclass
class NaivePrior:
    hyperparameter: Any  # a distribution
    slabs: Any  # (hyperparameter, error variance) -> the distribution of an effect in each class
    counts: Any  # Dirichlet counts of no effect and of each class; None if every marker has an effect


def naive_prior(model, m, total, share):
    """`total` is the sum of the m markers' variances. With a dozen markers, BayesR's bound is too high to matter."""
    s0, beta = 3.5 / total, [10 * (1 - share), 10 * share]

    def student(scale, error):
        return [stats.t(5, scale=np.sqrt(scale / 5))]

    def normals(*multiples):
        return lambda variance, error: [stats.norm(scale=np.sqrt(variance * each)) for each in multiples]

    return {
        "bayes-a": NaivePrior(stats.gamma(1.1, scale=s0 / 0.1), student, None),
        "bayes-b": NaivePrior(stats.gamma(1.1, scale=s0 / share / 0.1), student, beta),
        "bayes-c": NaivePrior(stats.invgamma(2.5, scale=s0 / share / 2), normals(1), beta),
        "bayes-r": NaivePrior(stats.invgamma(2.5, scale=s0 * m / 2), normals(1e-4, 1e-3, 1e-2), [1, 1, 1, 1]),
        "bayes-lasso": NaivePrior(
            stats.gamma(1.1, scale=total / 0.05),
            lambda penalty, error: [stats.laplace(scale=np.sqrt(error / penalty))],
            None,
        ),
    }[model]


def chain_on(model, calls, records, y, rng):
    """At the prior's usual share, on individuals × markers, with y taken as it is."""
    genotypes, training = Genotypes.from_calls([calls.T]), prepare_training(records, np.arange(len(y)))
    regression, rest = prepare_regression(genotypes, training), training.less_fixed(training.response(y))
    kind = MODELS[model].prior
    prior = kind(genotypes.m, regression.marker_variance, kind.usual_share)
    return Chain(regression, training.scatter(rest, genotypes.n), rest @ rest, training.dof, prior, rng)
