"""The six matrices on real genotypes, against values from an independent implementation."""

import os

import numpy as np
import pytest

from gpexplore import Scenario
from gpexplore.genetics.grm import GRMS
from gpexplore.genetics.thinning import without_duplicates
from gpexplore.io.dataset import read_dataset
from gpexplore.models.fitting import everyone, fit_of
from gpexplore.studies.budget import working_on_scenario
from gpexplore.studies.predict import predict
from gpexplore.studies.simulate import simulate

slow = pytest.mark.skipif(os.environ.get("GPEXPLORE_SLOW_TESTS") != "1", reason="set GPEXPLORE_SLOW_TESTS=1")

TRAITS = {"mice": "weight", "rice": "amylose", "cattle": "phenotype1", "maize": "ear_height"}
# h2 and cv_r
REFERENCE = {
    "vanraden": {"mice": (0.4566, 0.4983), "rice": (0.8959, 0.7999)},
    "standardized": {"mice": (0.4492, 0.4964), "rice": (0.8759, 0.7987)},
    "ld-weighted": {"mice": (0.427, 0.507), "rice": (0.895, 0.802)},
    "mahalanobis": {"mice": (0.498, 0.532), "rice": (0.901, 0.807)},
    "mahalanobis-paper": {"mice": (0.466, 0.529), "rice": (0.997, 0.813)},
    "mahalanobis-decay": {"mice": (0.457, 0.500), "rice": (0.915, 0.804)},
}
# With QTL from a pool pruned at r² 0.2, and from all markers.
H2_ERRORS = {
    "vanraden": (0.067, 0.035),
    "standardized": (0.048, 0.014),
    "ld-weighted": (-0.007, -0.122),
    "mahalanobis": (-0.007, -0.038),
    "mahalanobis-paper": (0.017, 0.044),
    "mahalanobis-decay": (0.007, -0.020),
}


def summary_of(shared, name, **settings):
    folder = shared / "data" / name
    found = predict(
        folder / "genotypes.bed", folder / "phenotypes.csv", trait=TRAITS[name], groups="fold",
        covariates=["sex"] if name == "mice" else [], **settings,
    )  # fmt: skip
    assert np.isfinite(found.table.predicted).all()
    assert found.table.reliability.between(0, 1).all()
    print(
        name, settings, f"h2 {found.summary['h2']:.4f} cv_r {found.summary['cv_r']:.4f}", found.folds.r.round(4).values
    )
    return found.summary


@slow
@pytest.mark.parametrize("grm", REFERENCE)
@pytest.mark.parametrize("name", ["mice", "rice"])
def test_heritability_and_accuracy_match_the_reference(shared, name, grm):
    summary = summary_of(shared, name, grm=grm)
    tolerance = 0.005 if GRMS[grm].needs_order else 0.001
    assert (summary["h2"], summary["cv_r"]) == pytest.approx(REFERENCE[grm][name], abs=tolerance)


@slow
def test_dropping_duplicates_alone_helps_the_mice(shared):
    summary = summary_of(shared, "mice", drop_duplicates=True)
    assert summary["n_markers"] == 4781
    assert summary["cv_r"] == pytest.approx(0.509, abs=0.001)


def test_duplicates_in_the_rice(shared):
    genotypes = read_dataset(shared / "data/rice/genotypes.bed", None).genotypes
    common = genotypes.take(genotypes.common(0.05))
    assert (common.m, without_duplicates(common).m) == (34_287, 30_929)


@pytest.mark.parametrize("grm", GRMS)
@pytest.mark.parametrize("name", [pytest.param("cattle", marks=slow), "maize"])
def test_every_matrix_predicts_better_than_chance(shared, name, grm):
    summary = summary_of(shared, name, grm=grm)
    assert summary["var_g"] > 0 and summary["var_e"] > 0
    assert summary["cv_r"] > 2 / np.sqrt(summary["n_phenotyped"])


@pytest.mark.parametrize("grm", H2_ERRORS)
@pytest.mark.parametrize("pool", [0, pytest.param(1, marks=slow)], ids=["pruned", "all"])
def test_heritability_error_on_rice_chromosome_2(shared, pool, grm):
    scenario = Scenario(
        population="data", genotypes=str(shared / "data/rice/genotypes.bed"), only_chromosome="2", effects="normal",
        qtl_fraction=0.1, H2=0.7, causal_r2=(0.2, 1)[pool], drop_duplicates=True, grm=grm,
    )  # fmt: skip
    with working_on_scenario(scenario):
        errors = np.array([fit_of(everyone(simulate(scenario, k).trial)).solution.h2 - 0.7 for k in range(100)])
    print(grm, pool, f"error {errors.mean():+.3f} SD {errors.std(ddof=1):.3f}")
    assert errors.mean() == pytest.approx(H2_ERRORS[grm][pool], abs=4 * 0.07 / np.sqrt(100) + 0.005)
