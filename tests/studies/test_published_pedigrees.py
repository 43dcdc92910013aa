"""The pedigree models against Carré's simulations and against rrBLUP on real pedigrees."""

import json
import os
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest

from gpexplore import Scenario, run
from gpexplore.cli.main import main
from gpexplore.models.fitting import folds_of
from gpexplore.studies.predict import predict
from gpexplore.studies.run import score_folds
from gpexplore.studies.simulate import simulate

slow = pytest.mark.skipif(os.environ.get("GPEXPLORE_SLOW_TESTS") != "1", reason="set GPEXPLORE_SLOW_TESTS=1")

MODELS = ("pedigree", "add", "mi", "ms")
# By QTL share and markers per chromosome: training and test accuracy of each model, and the slope of ms.
# From 1,000 replicates of an independent implementation.
EXPECTED = {
    (0.1, 2000): ((0.714, 0.657, 0.715, 0.667), (0.486, 0.372, 0.488, 0.405), 1.02),
    (0.5, 2000): ((0.714, 0.713, 0.732, 0.715), (0.485, 0.509, 0.541, 0.503), 0.64),
    (0.9, 2000): ((0.714, 0.765, 0.766, 0.747), (0.484, 0.631, 0.633, 0.607), 0.62),
    (0.1, 200): ((0.714, 0.645, 0.714, 0.661), (0.486, 0.358, 0.488, 0.394), 0.98),
    (0.5, 200): ((0.714, 0.702, 0.729, 0.708), (0.485, 0.490, 0.531, 0.486), 0.62),
    (0.9, 200): ((0.714, 0.755, 0.758, 0.741), (0.484, 0.609, 0.613, 0.587), 0.60),
}
# The paper's Table 1: training and test accuracy of MS as a percentage of M's, in the same order.
PAPER_RATIOS = [(102, 108), (100, 98), (97, 97), (103, 112), (100, 100), (99, 95)]


@cache
def small_design(share, markers, replicates):
    design = Scenario(population="pedigree", qtl_share=share, markers_per_chromosome=markers, replicates=replicates)
    return {model: run(design.replace(model=model)) for model in MODELS}


@pytest.mark.parametrize(
    ("share", "markers", "replicates"), [(0.9, 200, 60), *(pytest.param(*case, 200, marks=slow) for case in EXPECTED)]
)
def test_accuracy_in_the_small_design(share, markers, replicates):
    tables = small_design(share, markers, replicates)
    columns = ["train_accuracy", "accuracy", "slope", "between_accuracy", "within_accuracy"]
    means = pd.DataFrame({model: table[columns].mean() for model, table in tables.items()}).T
    print(share, markers, means.round(4), sep="\n")

    def allowed(sd):
        return 4 * sd / np.sqrt(replicates) + 0.005

    train, test, slope = EXPECTED[share, markers]
    assert means.train_accuracy.tolist() == pytest.approx(train, abs=allowed(0.08))
    assert means.accuracy.tolist() == pytest.approx(test, abs=allowed(0.17))
    assert means.accuracy["ms"] - means.accuracy["add"] == pytest.approx(test[3] - test[1], abs=allowed(0.06))
    assert means.slope["ms"] == pytest.approx(slope, abs=allowed(tables["ms"].slope.std()))
    assert means.within_accuracy["pedigree"] == 0 < means.within_accuracy["add"]


@slow
def test_ms_relative_to_m_is_as_in_the_paper():
    columns, designs = ["train_accuracy", "accuracy"], [small_design(*case, 200) for case in EXPECTED]
    ratios = np.array([100 * tables["ms"][columns].mean() / tables["add"][columns].mean() for tables in designs])
    gap = np.sqrt(np.mean((ratios - PAPER_RATIOS) ** 2))
    print(ratios.round(1), f"RMS gap {gap:.2f}")
    assert gap < 2


@slow
def test_markers_beat_the_pedigree_in_the_large_design():
    """The trait is all QTL. `mi` is told that half is not, or it would equal `add`."""
    design, rows = Scenario(population="pedigree", design="qtlmas-lookalike"), []
    for replicate, model in product(range(8), MODELS):
        simulation = simulate(design.replace(model=model), replicate)
        trial = simulation.trial
        if model == "mi":
            trial = replace(trial, settings={**trial.settings, "qtl_share": 0.5})
        scores = score_folds(design.replace(model=model), replace(simulation, trial=trial), folds_of(trial))
        rows.append({"model": model, "train": scores.train_accuracy, "test": scores.accuracy})
    found = pd.DataFrame(rows).groupby("model")
    print(found.agg(["mean", "std"]).round(3))
    expected = {"pedigree": 0.497, "add": 0.782, "mi": 0.749, "ms": 0.747}
    for model, accuracy in found.test:
        assert accuracy.mean() == pytest.approx(expected[model], abs=4 * accuracy.std() / np.sqrt(8) + 0.005)
    assert found.test.mean().idxmax() == "add"


def test_mi_equals_the_marker_model_where_qtl_are_everything():
    design = Scenario(population="pedigree", qtl_share=1, markers_per_chromosome=50, replicates=2)
    assert run(design.replace(model="mi")).accuracy.tolist() == pytest.approx(run(design).accuracy.tolist())


def pedigree_fit(folder, trait, **options):
    files = folder / "genotypes.bed", folder / "phenotypes.csv"
    return predict(*files, trait=trait, groups="fold", pedigree=folder / "pedigree.csv", model="pedigree", **options)


@pytest.mark.parametrize("name", ["cattle", pytest.param("mice", marks=slow)])
def test_the_pedigree_model_matches_rrblup(shared, name):
    folder = shared / "data" / name
    reference = json.loads((folder / "reference.json").read_text())
    found, expected = pedigree_fit(folder, reference["trait"]), reference["pedigree_model"]
    print(name, {key: found.summary[key] for key in ("h2", "var_g", "var_e", "cv_r", "n_records")})
    for key in ("h2", "var_g", "var_e", "cv_r"):
        assert found.summary[key] == pytest.approx(expected[key], rel=1e-4, abs=1e-4)
    rows = pd.read_csv(folder / "reference_predictions_pedigree.csv", index_col="id")
    table = found.table.set_index("id").loc[rows.index]
    assert table.predicted.values == pytest.approx(rows.predicted.values, abs=1e-4 * table.phenotype.std())
    assert table.reliability.values == pytest.approx(rows.reliability.values, abs=1e-4)


@slow
def test_the_pedigree_model_with_a_covariate_matches_rrblup(shared):
    folder = shared / "data/mice"
    expected = json.loads((folder / "reference.json").read_text())["pedigree_model_with_sex"]
    assert pedigree_fit(folder, "weight", covariates=["sex"]).summary["h2"] == pytest.approx(expected["h2"], abs=1e-4)


def test_pedigree_files_as_users_save_them(shared, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shared / "inputs")
    cases = [case for case in json.loads((shared / "inputs/cases.json").read_text()) if "--pedigree" in case["args"]]
    assert cases
    for case in cases:
        out = tmp_path / case["name"]
        assert main(["predict", *case["args"], "--out", str(out)]) == case["exit"], case["name"]
        said = capsys.readouterr().err.lower()
        if case["exit"]:
            assert any(word in said for word in case["words"]) and not out.exists()
        else:
            predicted = pd.read_csv(out / "predictions.csv", index_col="id").predicted
            assert predicted[list(case["predicted"])].to_dict() == pytest.approx(
                case["predicted"], abs=case["tolerance"]
            )
