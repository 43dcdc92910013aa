"""Real data against rrBLUP 4.6.3 and gaston 1.6."""

import json

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from gpexplore import predict


def fit(folder, **options):
    reference = json.loads((folder / "reference.json").read_text())
    return reference, predict(folder / "genotypes.bed", folder / "phenotypes.csv", trait=reference["trait"], **options)


def assert_matches(found, reference, predictions):
    assert found.summary["h2"] == pytest.approx(reference["h2"], abs=1e-4)
    for name in ("n_genotyped", "n_phenotyped", "var_g", "var_e"):
        assert found.summary[name] == pytest.approx(reference[name], rel=1e-4)
    expected = pd.read_csv(predictions, dtype={"id": str}).set_index("id")
    table = found.table.set_index("id").loc[expected.index]
    assert_allclose(table.predicted, expected.predicted, atol=1e-4 * table.phenotype.std())
    assert_allclose(table.reliability, expected.reliability, atol=1e-4)


@pytest.mark.parametrize("name", ["wheat", "rice", "cattle", "mice"])
def test_g_blup(shared, name):
    folder = shared / "data" / name
    reference, found = fit(folder, groups="fold")
    assert_matches(found, reference, folder / "reference_predictions.csv")
    assert found.summary["n_markers"] == reference["n_markers"]
    assert found.summary["cv_r"] == pytest.approx(reference["cv_r"], abs=1e-4)
    assert found.folds.set_index("fold").r.to_dict() == pytest.approx(reference["cv_r_by_group"], abs=1e-4)


def test_sex_as_a_covariate(shared):
    folder = shared / "data" / "mice"
    reference, found = fit(folder, groups="fold", covariates=["sex"])
    assert_matches(found, reference["with_sex"], folder / "reference_predictions_with_sex.csv")
    expected = reference["with_sex"]["cv_r_variants"]["genetic_value_vs_adjusted_phenotype"]
    assert found.summary["cv_r"] == pytest.approx(expected, abs=1e-4)


def test_two_kernels(shared):
    reference, found = fit(shared / "data" / "wheat", model="add+epi", validation="holdout")
    names = {"var_additive": "var_g", "var_epistatic": "var_gg", "var_e": "var_e", "h2": "h2"}
    for ours, theirs in names.items():
        assert found.summary[ours] == pytest.approx(reference["two_kernel"][theirs], abs=1e-4)
