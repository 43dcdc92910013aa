"""The six matrices on the larger real data sets, against values from an independent implementation."""

import pytest
from studies.test_published_matrices import (
    H2_ERRORS,
    check_better_than_chance,
    check_error_on_rice_chromosome_2,
    summary_of,
)

from gpexplore.genetics.grm import GRMS

# h2 and cv_r
REFERENCE = {
    "vanraden": {"mice": (0.4566, 0.4983), "rice": (0.8959, 0.7999)},
    "standardized": {"mice": (0.4492, 0.4964), "rice": (0.8759, 0.7987)},
    "ld-weighted": {"mice": (0.427, 0.507), "rice": (0.895, 0.802)},
    "mahalanobis": {"mice": (0.498, 0.532), "rice": (0.901, 0.807)},
    "mahalanobis-paper": {"mice": (0.466, 0.529), "rice": (0.997, 0.813)},
    "mahalanobis-decay": {"mice": (0.457, 0.500), "rice": (0.915, 0.804)},
}


@pytest.mark.parametrize("grm", REFERENCE)
@pytest.mark.parametrize("name", ["mice", "rice"])
def test_heritability_and_accuracy_match_the_reference(shared, name, grm):
    summary = summary_of(shared, name, grm=grm)
    tolerance = 0.005 if GRMS[grm].needs_order else 0.001
    assert (summary["h2"], summary["cv_r"]) == pytest.approx(REFERENCE[grm][name], abs=tolerance)


def test_dropping_duplicates_alone_helps_the_mice(shared):
    summary = summary_of(shared, "mice", drop_duplicates=True)
    assert summary["n_markers"] == 4781
    assert summary["cv_r"] == pytest.approx(0.509, abs=0.001)


@pytest.mark.parametrize("grm", GRMS)
def test_every_matrix_predicts_the_cattle_better_than_chance(shared, grm):
    check_better_than_chance(shared, "cattle", grm)


@pytest.mark.parametrize("grm", H2_ERRORS)
def test_heritability_error_with_qtl_from_all_markers(shared, grm):
    check_error_on_rice_chromosome_2(shared, 1, grm)
