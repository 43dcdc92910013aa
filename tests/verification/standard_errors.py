"""Comparisons whose tolerance is a number of standard errors, estimated from independent replicates."""

import numpy as np

# A correct normal estimate lies further out about once in 16,000 comparisons.
ALLOWED = 4


def mean_of(values):
    """The mean over the first axis, and its standard error."""
    values = np.asarray(values, float)
    return values.mean(axis=0), values.std(axis=0, ddof=1) / np.sqrt(len(values))


def ratio_of(numerators, denominators):
    """The ratio of two means, and its standard error by the delta method."""
    numerators, denominators = np.asarray(numerators, float), np.asarray(denominators, float)
    ratio = numerators.sum(axis=0) / denominators.sum(axis=0)
    return ratio, mean_of(numerators - ratio * denominators)[1] / denominators.mean(axis=0)


def assert_agrees(found, expected, expected_error=0.0, slack=0.0):
    """`found` is (estimate, standard error). `slack` is for an expected value that is rounded or approximate."""
    estimate, error = found[0], np.hypot(found[1], expected_error)
    report = f"found {np.round(estimate, 4)}, expected {np.round(expected, 4)}, SE {np.round(error, 4)}"
    print(report)
    assert np.all(np.abs(estimate - np.asarray(expected)) <= ALLOWED * error + slack), report
