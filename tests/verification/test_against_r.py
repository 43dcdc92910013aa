"""REML and BLUP against rrBLUP and gaston on random problems. R builds its own G from the calls."""

import os
import shutil
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from naive_fit import KINDS
from numpy.testing import assert_allclose
from verification.mixed_problems import DESIGNS, ROUTES, Problem, family_calls, random_records

from gpexplore.models.fitting import fit_of, method_of
from gpexplore.runtime.threads import serial_blas

CASES = list(product(ROUTES, DESIGNS, KINDS))
# Phenotypes have a variance near 1, and the peers stop their searches at about a tenth of this.
TOLERANCE = 1e-3


def draw(case):
    route, design, kind = case
    rng = np.random.default_rng(CASES.index(case))
    n, m = rng.integers(120, 200), rng.integers(40, 300 if route == "one kernel" else 90)
    problem = Problem(family_calls(rng, m, n, kind), random_records(rng, n, design), route)
    variances = rng.uniform(0.3, 0.8, len(problem.matrices)) / len(problem.matrices)
    return problem, problem.draw(rng, variances, 1 - variances.sum())[1]


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    """A folder for each case, with what the peers found."""
    if not shutil.which("Rscript"):
        pytest.skip("needs Rscript on the PATH")
    if subprocess.run(["Rscript", "-e", "library(rrBLUP); library(gaston)"], capture_output=True).returncode:
        pytest.skip("needs the R packages rrBLUP and gaston")
    root = tmp_path_factory.mktemp("peers")
    folders = {case: root / str(index) for index, case in enumerate(CASES)}
    for case, folder in folders.items():
        with serial_blas():  # as in the tests: more threads may flip an eigenvector, and so change the draw
            problem, y = draw(case)
        records = problem.records
        folder.mkdir()
        np.savetxt(folder / "calls", problem.calls, "%g")
        np.savetxt(folder / "records", np.c_[records.individual, records.weights, y, records.fixed])
        for matrix in problem.matrices[1:]:
            np.savetxt(folder / "second", matrix)
    script = Path(__file__).with_name("peers.R")
    serial = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    finished = subprocess.run(["Rscript", script, root], capture_output=True, text=True, env=serial)
    assert finished.returncode == 0, finished.stderr
    return folders


@pytest.mark.parametrize("case", CASES, ids=", ".join)
def test_variances_predictions_and_reliabilities(answers, case):
    problem, y = draw(case)
    fold = problem.fold(y)
    fit = fit_of(fold)
    found = np.r_[list(fit.variances.values()), fit.predicted]
    assert_allclose(found, np.loadtxt(answers[case] / "gaston"), atol=TOLERANCE)
    if len(problem.matrices) == 1:
        reliability = method_of(fold.trial).reliabilities(fold)
        assert_allclose(np.r_[found, reliability], np.loadtxt(answers[case] / "rrBLUP"), atol=TOLERANCE)
