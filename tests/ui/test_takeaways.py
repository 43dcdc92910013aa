"""What a page hands out runs as given, in a process of its own, and gives the numbers that the page showed."""

import io
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from headless import small_link

from gpexplore import Scenario, sweep
from gpexplore.cli.main import main
from gpexplore.runtime.steps import SHARED_CACHE
from gpexplore.scenario.sources import file_source
from gpexplore.ui.components.inputs import FileButton
from gpexplore.ui.pages import PAGES
from gpexplore.ui.pages.sweep.command_and_results import SavedResults
from gpexplore.ui.server.hosting import HOSTING
from gpexplore.ui.settings_page import SettingsPage

# In each folder: the command in the scenario file's first line, and the script, whose tables are then saved.
RUN_ALL = """
import contextlib, os, pathlib, runpy, shlex, sys
import holoviews as hv
import pandas as pd
from gpexplore.cli.main import main

for folder in sorted(path for path in pathlib.Path(sys.argv[1]).iterdir()):
    os.chdir(folder)
    words = shlex.split(next(folder.glob("*.toml")).read_text(encoding="utf-8").splitlines()[0])[2:]
    with open("printed.csv", "w", encoding="utf-8") as out, contextlib.redirect_stdout(out):
        assert main(words + ["--workers", "1"] * (words[0] == "sweep")) == 0, folder
    (folder / "script").mkdir()
    for upload in folder.glob("cows*"):
        (folder / "script" / upload.name).write_bytes(upload.read_bytes())
    os.chdir("script")
    for name, value in runpy.run_path(str(next(folder.glob("*.py")))).items():
        if isinstance(table := getattr(value, "table", value), pd.DataFrame):
            table.to_csv(f"{name}.csv")
        for card, figure in value.items() if name == "figures" else ():
            pd.concat(figure.traverse(lambda part: part.dframe(), [hv.Dataset])).to_csv(f"{card}.csv")
"""
ON_FLOCK = {"population": "data", "genotypes": "flock", "n": 60}
OWN = {
    "explore": {
        "model": "add,epi",
        "pin1": "population:data;genotypes:example;n:50;replicates:1",
        "grm": "mahalanobis",
    },
    "data": {"data": "flock", "trait": "height", "covariates": "age, days", "covariate": "sex", "step": "predict"},
    "papers": {"figure": "mathew-1"},
}


def view_of(key):
    on_data = issubclass(PAGES[key], SettingsPage) and "population" not in PAGES[key].fixed
    return small_link(key, **(ON_FLOCK if on_data else {}), **OWN.get(key, {}))


def telling_numbers(table):
    """Its values, and their means by each column that labels rows, less those that could agree by chance."""
    numbers = table.select_dtypes("number")
    labels = [table[name] for name in ("cell", "cycle", "model") if name in table]
    means = [numbers.mean().to_numpy(), *(numbers.groupby(label).mean().to_numpy().ravel() for label in labels)]
    values = np.concatenate([numbers.to_numpy(float, na_value=np.nan).ravel(), *means])
    return {f"{value:.9g}" for value in values[np.isfinite(values)] if len(f"{value:.9g}") > 8}


def on_screen(visitor):
    tables = [card.content.data() for card in visitor.page.cards() if card.content]
    if "Predictions (CSV)" in visitor.buttons():
        tables = [pd.read_csv(io.BytesIO(visitor.download("Predictions (CSV)")[1]))[["predicted"]]]
    return set().union(*map(telling_numbers, tables))


def tables_in(paths):
    for path in paths:
        if (
            path.stat().st_size
            and not path.name.startswith("cows")
            and path.read_text(encoding="utf-8").count("\n") > 1
        ):
            yield pd.read_csv(path)


def test_every_pages_script_and_scenario_file_repeat_it_in_a_new_process(visit, served, herd, tmp_path):
    visitors = {key: visit(view_of(key)) for key in PAGES}
    cows, uploader = herd("cows", seed=3), visit("?page=data")
    files = {
        role: (cows / f"{role}.csv").rename(cows / f"cows {role}.csv") for role in ("genotypes", "phenotypes", "map")
    }
    for role, path in files.items():
        uploader.upload(role, path)
    uploader.open_file(
        "s.toml", b'population="data"\ngenotypes="your-files"\nn=50\nreplicates=1\ngrm="mahalanobis-decay"'
    )
    visitors["uploaded"] = uploader

    shown, models, headlines = {}, {}, {key: visitor.headline for key, visitor in visitors.items()}
    for key, visitor in visitors.items():
        if "Scenario file" not in visitor.buttons():
            continue
        (folder := tmp_path / "taken" / key).mkdir(parents=True)
        for name, content in (visitor.download("Python script"), visitor.download("Scenario file")):
            (folder / name).write_bytes(content)
        for path in files.values() if key == "uploaded" else ():
            (folder / path.name).write_bytes(path.read_bytes())
        shown[key], models[key] = on_screen(visitor), visitor.fields.get("model", "")
        assert shown[key], key
        before = visitor.headline, visitor.unfold().controls()
        again = (visitor if key == "uploaded" else visit()).open_file(name, content)
        assert (again.headline, again.unfold().controls()) == before, key
    assert {"explore", "data", "sweeps", "papers", "uploaded"} <= shown.keys()

    done = subprocess.run([sys.executable, "-c", RUN_ALL, tmp_path / "taken"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    unmatched = []
    for key, numbers in shown.items():
        folder = tmp_path / "taken" / key
        by_script = [*(folder / "script").rglob("*.csv")]
        written = [path for path in folder.rglob("*.csv") if path not in by_script and not path.name.startswith("cows")]
        by_command = [path for path in written if path.name != "printed.csv"] or written
        # A game's moves are for the page and the script; the command plays the programme by its rule.
        for paths in [by_script] if key == "breeder" else [by_script, by_command]:
            for model in models[key].split(","):
                own = [
                    table[table.model == model] if model and "model" in table else table for table in tables_in(paths)
                ]
                found = set().union(*map(telling_numbers, own))
                stated = any(f"r² = {table.r2[:2].mean():.2f}" in headlines[key] for table in own if "r2" in table)
                if not (numbers <= found if key == "data" else numbers & found or stated):
                    unmatched.append((key, paths[0].name, model))
    assert not unmatched


def open_results(visitor, name, content):
    upload = visitor.page.main.select(FileButton)[0]
    reader: SavedResults = visitor.page._reader
    visitor.act(lambda: upload.heard({"name": name, "start": 0, "piece": content, "last": True}))
    visitor._run_until(lambda: not reader._runner.running)
    return visitor.act(lambda: None)


def test_a_cancelled_sweep_on_served_data_reopens_unfinished_and_its_command_finishes_it(
    visit, served, tmp_path, monkeypatch
):
    link = small_link("sweeps", **ON_FLOCK, vary="H2:0.2,0.5,0.8", vary2="n_qtl:2,5")
    name, whole = visit(link).download("Table (CSV)")
    header, *rows = whole.splitlines(keepends=True)
    part = b"".join([header, *rows[:3]])
    visitor = open_results(visit("?page=sweeps&vary=n:50", wait=False), name, part)
    assert "Stopped part-way" in visitor.headline and "Resume" in visitor.buttons()
    assert visitor.fields["vary"] == "H2:0.2,0.5,0.8" and visitor.fields["genotypes"] == "flock"

    command = shlex.split(visitor.text[visitor.text.index("gpexplore sweep") :])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(SHARED_CACHE, "limit", SHARED_CACHE.limit)
    Path(name).write_bytes(part)
    assert main([*command[1 : command.index("--out") + 2], "--workers", "1"]) == 0
    assert Path(name).read_bytes() == whole
    visitor.wait = True
    assert visitor.press("Resume").download("Table (CSV)")[1] == whole


def test_a_table_from_python_keeps_its_axes_and_start_asks_before_replacing_it(visit):
    small = Scenario(population="unlinked", n_loci=100, n_qtl=5, replicates=1)
    table = sweep(small, seed=[1, 2], H2=[0.3, 0.9], n=[40, 60], workers=1)
    visitor = open_results(visit("?page=sweeps&vary=n:50", wait=False), "mine.csv", table.to_csv().encode())
    assert [visitor.fields[name] for name in ("vary", "vary2", "vary3")] == ["seed:1,2", "H2:0.3,0.9", "n:40,60"]
    assert "replaces the opened results" in visitor.press("Start").text
    assert "From mine.csv" in visitor.press("Keep").text
    assert "From mine.csv" in visitor.set("n_qtl", 2).back().text
    assert "From mine.csv" not in visitor.press("Start").press("Replace").text


def test_a_figure_on_served_data_has_a_live_link_and_a_script_that_find_them(visit, herd, monkeypatch):
    folder = herd("hapmap3")
    pd.read_csv(folder / "phenotypes.csv").assign(population=["MKK"] * 60 + ["CEU"] * 30).to_csv(
        folder / "phenotypes.csv", index=False
    )
    monkeypatch.setattr(HOSTING, "data_sets", HOSTING.data_sets_in(folder.parent))
    visitor = visit("?page=papers&figure=mathew-3", wait=False)
    assert repr(["--data", os.fspath(folder.parent)])[1:-1] in visitor.page.files()["Python script"][1]
    shown = visitor.press("Open as a live scenario").controls()
    assert shown["genotypes"] == "hapmap3-MKK" and visitor.reload().controls() == shown
    source = visitor.page.board.scenario.genotypes
    assert np.array_equal(file_source(source.address).step().genotypes.calls(), source.step().genotypes.calls())


def test_a_shared_server_keeps_its_paths_to_itself(visit, herd, monkeypatch):
    folder = herd("flock")
    monkeypatch.setattr(HOSTING, "shared", True)
    monkeypatch.setattr(HOSTING, "data_sets", HOSTING.data_sets_in(folder.parent))
    for key in PAGES:
        texts = [text for _, text in visit(view_of(key), wait=False).page.files().values()]
        assert not any(folder.parent.name in text.split() or str(folder.parent) in text for text in texts), key


@pytest.mark.parametrize(
    "view", ["data=example&trait=backfat&covariate=sex&covariate=weight", "data=your-files&trait=height"]
)
def test_predict_reads_a_file_that_the_first_release_saved(view, herd, tmp_path, capsys):
    (path := tmp_path / "analysis.toml").write_text(f'format = 1\nfolds = 2\nview = "page=data&{view}&step=predict"\n')
    folder, words = herd("cows"), ["predict", str(path), "--out", str(tmp_path / "results"), "--set", "folds=3"]
    if "your-files" in view:
        assert main(words) == 2 and "needs --genotypes" in capsys.readouterr().err
        words += ["--genotypes", str(folder / "genotypes.csv"), "--phenotypes", str(folder / "phenotypes.csv")]
    assert main(words) == 0
    summary = json.loads((tmp_path / "results" / "summary.json").read_text(encoding="utf-8"))
    assert f"trait={summary['trait']}" in view and summary["settings"]["folds"] == 3
    assert list(summary["covariates"]) == ["sex", "weight"] * ("example" in view)
