"""One gene and a few outliers make amylose the hardest of the real traits for a chain."""

import pytest

from gpexplore import predict


def test_bayes_r_settles_and_predicts_as_well_as_g_blup(shared):
    rice = shared / "data" / "rice"
    found = predict(rice / "genotypes.bed", rice / "phenotypes.csv", trait="amylose", groups="fold", model="bayes-r")
    assert found.summary["chain"]["converged"] and not found.cautions
    assert found.summary["cv_r"] == pytest.approx(0.80, abs=0.01)
