import io
import json
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from bed_reader import to_bed
from naive_fit import MixedModel, random_calls, relationships
from numpy.testing import assert_allclose

from gpexplore import Scenario, run
from gpexplore.cli.main import main

SMALL = ["--set", "population=unlinked", "--set", "n=60", "--set", "n_qtl=5", "--set", "replicates=2"]
PREDICT = ["predict", "--genotypes", "lines.bed", "--phenotypes", "traits.csv", "--out", "out"]
IDS = [f"line{k}" for k in range(90)]


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    """Ninety lines in the working directory, of which the last ten have no phenotype."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(1)
    calls = random_calls(rng, 40, 90, "inbred-missing")
    calls[:3] = 2 * rng.integers(0, 2, (3, 90))
    y = 20 + calls[0] + 2 * (calls[1] - 1) * (calls[2] - 1) + rng.normal(0, 0.5, 90)
    to_bed(tmp_path / "lines.bed", calls.T, {"iid": IDS})
    table = pd.DataFrame({"id": IDS, "height": y, "site": np.resize(["a", "b", "c", "d"], 90)})[:80]
    table.to_csv("traits.csv", index=False)
    return calls, table


def test_run_writes_what_python_returns(capsys):
    assert main(["run", *SMALL]) == 0
    printed = capsys.readouterr()
    table, expected = pd.read_csv(io.StringIO(printed.out)), run(Scenario(**dict(s.split("=") for s in SMALL[1::2])))
    assert not printed.err
    assert list(table)[: len(Scenario.declared()) + 1] == [*Scenario.declared(), "replicate"]
    scores = ["replicate", "r2", "r", "accuracy", "train_accuracy", "slope", "h2"]
    assert_allclose(table[scores], expected[scores], rtol=1e-7)


def test_set_overrides_the_file_and_notes_go_to_standard_error(tmp_path, capsys):
    (tmp_path / "a.toml").write_text('H2 = 0.2\nn = 500\nmarkers = "threshold"\np_threshold = 1e-50')
    assert main(["run", "a.toml", *SMALL, "--out", "a.csv"]) == 0
    printed = capsys.readouterr()
    assert not printed.out
    assert printed.err.startswith("note: No marker passed")
    assert pd.read_csv("a.csv")[["H2", "n"]].to_numpy().tolist() == [[0.2, 60]] * 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "--set", "h2=0.4", "--out", "a.csv"], "Did you mean H2?"),
        (["run", "--set", "H2=2"], "from 0 to 1"),
        (["run", "--set", "H2"], "NAME=VALUE"),
        (["run", "--set", "model=ms"], "needs a pedigree"),
        (["run", "--set", "n=200000", "--set", "ne=1e7", "--set", "length_mb=500"], "memory"),
        (["run", "--set", "length_mb=0.1", "--set", "n_qtl=5000"], "causal loci"),
        (["run", "absent.toml"], "absent.toml"),
        (["run", "--outt", "a.csv"], "--outt"),
        (["run", *SMALL, "--out", "."], "folder"),
        (["rnu"], "rnu"),
        (["predict"], "--genotypes"),
        ([*PREDICT, "--trait", "heigth"], "height"),
        ([*PREDICT, "--groups", "year"], "year"),
        ([*PREDICT, "--genotypes", "absent.bed"], "absent.bed"),
        ([*PREDICT, "--set", "H2=0.4"], "simulations"),
        ([*PREDICT, "--set", "markers=causal"], "not known"),
        ([*PREDICT, "--set", "folds=80"], "fewer folds"),
    ],
)
def test_a_mistake_gets_one_message_status_2_and_no_output(arguments, words, tmp_path, capsys):
    before = set(tmp_path.iterdir())
    assert main(arguments) == 2
    printed = capsys.readouterr()
    assert words in printed.err
    assert printed.err.count("\n") == 1
    assert not printed.out
    assert set(tmp_path.iterdir()) == before


def test_predict_writes_everyones_blup(study, tmp_path):
    calls, traits = study
    assert main([*PREDICT, "--trait", "height", "--set", "maf=0"]) == 0
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    table = pd.read_csv("out/predictions.csv").set_index("id").loc[IDS]
    naive = MixedModel([relationships(calls)], traits.height.to_numpy())
    predicted, reliability, *_ = naive.blup([summary["var_g"]], summary["var_e"])
    assert (summary["n_genotyped"], summary["n_phenotyped"], summary["n_markers"]) == (90, 80, 40)
    assert 0 < summary["h2"] == pytest.approx(naive.best_shares()[0], abs=1e-4)
    assert_allclose(table[["predicted", "reliability"]], np.c_[predicted, reliability], atol=1e-6)
    assert table["rank"].tolist() == table.predicted.rank(ascending=False).tolist()
    assert table.phenotype.isna().tolist() == [False] * 80 + [True] * 10


def test_predict_selects_inside_each_group(study):
    _, traits = study
    mapping = ["--groups", "site", "--set", "markers=top", "--set", "model=add+epi", "--set", "top_t=2"]

    def predictions_for_site_a():
        assert main([*PREDICT, "--trait", "height", *mapping, "--set", "top_q=1"]) == 0
        return pd.read_csv("out/validation.csv").query("fold == 'a'")

    honest = predictions_for_site_a()
    assert honest.predicted.corr(honest.observed) > 0.9
    assert pd.read_csv("out/pairs.csv").iloc[0, :2].tolist() == ["sid2", "sid3"]
    traits.loc[traits.site == "a", "height"] *= 3
    traits.to_csv("traits.csv", index=False)
    assert predictions_for_site_a().predicted.tolist() == honest.predicted.tolist()


def test_neither_the_package_nor_run_imports_the_web_stack():
    script = f"""
import sys, gpexplore
assert "numba" not in sys.modules
from gpexplore.cli.main import main
assert main({["run", *SMALL, "--out", "a.csv"]}) == 0
print(*sys.modules)
"""
    modules = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout.split()
    assert "gpexplore.studies.run" in modules
    assert not {"panel", "bokeh", "holoviews"} & set(modules)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_does_not_wait_for_work_that_never_ends(tmp_path):
    script = """
import signal, threading
from gpexplore.cli.main import main
from gpexplore.studies import run
def stuck(*arguments):
    print("working", flush=True)
    threading.Event().wait()
run.score_replicate = stuck
signal.signal(signal.SIGINT, signal.default_int_handler)
main(["run", "--out", "a.csv"])
"""
    child = subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    try:
        assert "working" in child.stdout.readline()
        child.send_signal(signal.SIGINT)
        _, errors = child.communicate(timeout=120)
    finally:
        child.kill()
    assert (child.returncode, errors.strip()) == (130, "gpexplore: stopped.")
    assert not (tmp_path / "a.csv").exists()
