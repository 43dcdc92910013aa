"""The sweep engine from Python: its numbers, its order of work, and its file."""

import csv
import io
from collections import Counter
from concurrent.futures import BrokenExecutor, Future
from itertools import product

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from gpexplore import Scenario, UserError, __version__, run, sweep
from gpexplore.io.results.outputs import csv_text
from gpexplore.runtime.steps import SHARED_CACHE, Step
from gpexplore.studies.run import score_replicate
from gpexplore.studies.sweep import pools, run_cells
from gpexplore.studies.sweep.dispatch import DIED
from gpexplore.studies.sweep.engine import fill
from gpexplore.studies.sweep.grid import Grid
from gpexplore.studies.sweep.ranges import split_values
from gpexplore.studies.sweep.saved import read_saved
from gpexplore.studies.sweep.table import file_columns

SMALL = Scenario(population="unlinked", n=60, n_loci=50, n_qtl=5, replicates=3)
AXES = {"n": [80, 60], "H2": [0.3, 0.9]}
LIMITS = (100, 100, 6)


@pytest.fixture
def out(tmp_path):
    sweep(SMALL, out=tmp_path / "sweep.csv", **AXES)
    return tmp_path / "sweep.csv"


def test_each_row_is_what_run_gives_in_the_table_and_in_the_file(out):
    cells = [SMALL.replace(n=n, H2=h2) for n, h2 in product(*AXES.values())]
    expected = pd.concat(map(run, cells), ignore_index=True)
    table = sweep(SMALL, **AXES)
    assert_frame_equal(table.drop(columns=["cell", "version"]), expected, check_exact=True)
    assert table.cell.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3]
    written, wanted = (list(csv.reader(text.splitlines())) for text in (out.read_text(), csv_text(table)))
    assert [fields[:-4] for fields in written] == wanted
    assert [path.name for path in out.parent.iterdir()] == [out.name]


def test_run_cells_takes_unlike_scenarios_and_counts_every_row(tmp_path):
    cells = [SMALL, Scenario(population="pedigree", markers_per_chromosome=10, replicates=2), SMALL]
    for resumed in (0, 8):
        counted = []
        table = run_cells(cells, out=tmp_path / "cells.csv", workers=1, on_row=lambda: counted.append(1))  # noqa: B023
        assert (len(counted), table.attrs["resumed"]) == (8, resumed)
        assert table.r2.tolist() == [r2 for cell in cells for r2 in run(cell).r2]


def test_what_cells_share_is_computed_once_in_a_cache_too_small_for_all(monkeypatch):
    base = {"n": 200, "chromosomes": 2, "length_mb": 1, "n_qtl": 5, "replicates": 2}
    cells = Grid(base, {"H2": [0.3, 0.6], "grm": ["vanraden", "standardized"], "seed": range(6)}).cells
    computed, compute = Counter(), Step._compute

    def counting(step):
        if step._function.__name__ != "_score_replicate":
            computed[step] += 1
        return compute(step)

    def repeats(rows):
        SHARED_CACHE.clear()
        computed.clear()
        for row in rows:
            score_replicate(cells.scenario(cells.cell_of_row[row]), int(cells.replicate_of_row[row]))
        return sum(computed.values()) - len(computed)

    monkeypatch.setattr(Step, "_compute", counting)
    monkeypatch.setattr(SHARED_CACHE, "limit", 5 * 2**20)
    assert repeats(cells.order) == 0
    assert repeats(range(cells.rows)) > 0


def test_a_default_that_shrinks_is_held_and_others_are_named():
    defaults = [Scenario(length_mb=length).n_qtl for length in (0.1, 2)]
    grid = Grid({}, {"length_mb": [0.1, 2]})
    assert defaults[0] < defaults[1]
    assert grid.cells.levels["n_qtl"] == defaults[:1]
    assert f"n_qtl is held at {defaults[0]}" in grid.notes[0]
    assert "markers (all, causal)" in Grid({}, {"population": ["coalescent", "unlinked"]}).notes[0]
    assert "n_pairs makes no difference" in Grid({}, {"n_pairs": [1, 2]}).notes[0]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"H2": [0.5, 1.5]}, "H2 must be"),
        ({"h2": [0.5]}, "Did you mean H2"),
        ({"H2": []}, "no values"),
        ({"H2": [0.5, "0.50"]}, "twice"),
        ({"H2": [0.5], "model": ["add", "ms"]}, "With H2=0.5, model=ms: .* needs a pedigree"),
        ({"seed": range(2000), "n": range(20, 2000)}, "at most"),
        ({"H2": [0.5], "workers": 0}, "workers must be"),
    ],
)
def test_a_bad_grid_is_refused_before_any_work(tmp_path, values, message):
    with pytest.raises(UserError, match=message):
        sweep(SMALL, out=tmp_path / "sweep.csv", **values)
    assert not list(tmp_path.iterdir())


def test_a_failing_cell_is_reported_and_tried_again_on_resuming(tmp_path, monkeypatch):
    def fragile(scenario, replicate):
        if scenario.H2 == 0.3:
            raise ZeroDivisionError
        return score_replicate(scenario, replicate)

    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="2 of 4 cells failed:\n  n=80, H2=0.3: Zero"):
        patch.setattr("gpexplore.studies.sweep.kinds.score_replicate", fragile)
        table = sweep(SMALL, out=tmp_path / "sweep.csv", **AXES)
    assert (list(table.attrs["failures"]), set(table.cell)) == ([0, 2], {1, 3})
    assert_frame_equal(sweep(SMALL, out=tmp_path / "sweep.csv", **AXES), sweep(SMALL, **AXES), check_exact=True)


def test_a_cell_that_kills_its_worker_is_given_up_and_the_rest_go_on():
    class Fragile(pools.Threads):
        largest_batch = 8

        def submit(self, process, orders):
            if any(("H2", 0.5) in order.arguments for order in orders):
                (death := Future()).set_exception(BrokenExecutor())
                return death
            return super().submit(process, orders)

        def recover(self, process, error):
            pass

    table = fill(Grid(SMALL.given, {"H2": [0.1, 0.3, 0.5, 0.7]}).cells, lambda cells, rows: Fragile())
    assert table.failures == {2: DIED}
    assert table.frame().r2.tolist() == sweep(SMALL, H2=[0.1, 0.3, 0.7]).r2.tolist()


def test_a_file_cut_anywhere_resumes_to_the_same_bytes(out, capsys):
    whole = out.read_bytes()
    header = whole.index(b"\n") + 1
    for length in (0, 9, header - 1, header, header + 30, len(whole) // 2, len(whole) - 2, len(whole) - 1, len(whole)):
        out.write_bytes(whole[:length])
        kept = max(0, whole[:length].count(b"\n") - 1)
        assert sweep(SMALL, out=out, **AXES).attrs["resumed"] == kept
        assert (f"resumed {kept} rows" in capsys.readouterr().err) == bool(kept)
        assert out.read_bytes() == whole


def test_doubled_and_shuffled_rows_are_put_right(out):
    header, *rows = (whole := out.read_bytes()).splitlines(keepends=True)
    out.write_bytes(b"".join([header, *rows[::-2], rows[-1]]))
    sweep(SMALL, out=out, **AXES)
    assert out.read_bytes() == whole


@pytest.mark.parametrize(
    ("edit", "changes", "message"),
    [
        (bytes, {"seed": [2]}, r"different settings \(it varies n, H2\)"),
        (bytes, {"H2": [0.4, 0.9]}, r"different settings \(it has H2=0.3\)"),
        (lambda old: old[:-5], {"H2": [0.3, 0.8]}, "different settings"),
        (lambda old: b"id,yield\nA,1\n", {}, "not a sweep's"),
        (lambda old: b"my notes", {}, "not a sweep's"),
        (lambda old: old.replace(f",{__version__},".encode(), b",0.0.9,"), {}, "written by gpexplore"),
        (lambda old: old.replace(b",n H2,", b",", 1), {}, "Line 2 .* is damaged"),
    ],
)
def test_another_file_is_left_as_it_is(out, edit, changes, message):
    out.write_bytes(before := edit(out.read_bytes()))
    with pytest.raises(UserError, match=message):
        sweep(SMALL, out=out, **AXES | changes)
    assert out.read_bytes() == before


def test_a_file_that_another_sweep_is_writing_is_refused(tmp_path):
    def intrude():
        with pytest.raises(UserError, match="Another sweep is writing"):
            run_cells([SMALL], out=tmp_path / "sweep.csv")

    run_cells([SMALL], out=tmp_path / "sweep.csv", on_row=intrude)
    assert len(pd.read_csv(tmp_path / "sweep.csv")) == 3


def test_changed_genotypes_under_the_same_name_are_different_settings(tmp_path):
    def write(seed):
        calls = np.random.default_rng(seed).integers(0, 3, (40, 30))
        ids = pd.Index([f"line{k}" for k in range(40)], name="id")
        pd.DataFrame(calls, ids, [f"m{k}" for k in range(30)]).to_csv(tmp_path / 'a "b", c.csv')
        return Scenario(population="data", genotypes=tmp_path / 'a "b", c.csv', n_qtl=3, replicates=1)

    first = sweep(write(1), out=tmp_path / "sweep.csv", H2=[0.5, 0.9], workers=1)
    assert first.r2[0] == run(write(1).replace(H2=0.5)).r2[0]
    assert sweep(write(1), out=tmp_path / "sweep.csv", H2=[0.5, 0.9]).attrs["resumed"] == 2
    assert read_saved("x", (tmp_path / "sweep.csv").read_bytes(), LIMITS).base["genotypes"].endswith('"b", c.csv')
    with pytest.raises(UserError, match="genotypes have changed"):
        sweep(write(2), out=tmp_path / "sweep.csv", H2=[0.5, 0.9])


def test_ranges():
    assert [float(text) for text in split_values("H2", "0.05, 0.1:0.3:0.1,")] == [0.05, 0.1, 0.2, 0.3]
    assert split_values("seed", "3:1:-1,7:8") == ["3", "2", "1", "7", "8"]
    for text in ("0.1:0.9", "1:5:0", "5:1", "a:b", "1:2:3:4", "0:1:1e-9", "0:inf", "1,000"):
        with pytest.raises(UserError):
            split_values("H2", text)


def test_saved_results_give_back_their_grid_and_scenarios(out):
    table = pd.read_csv(out)
    for content in (out.read_bytes(), csv_text(sweep(SMALL, **AXES)).encode()):
        saved = read_saved("sweep.csv", content, LIMITS)
        assert saved.surface.axes == AXES
        assert Scenario(**saved.base, n=60, H2=0.9) == Scenario(**saved.surface.given(3)) == SMALL.replace(H2=0.9)
        estimates = saved.surface.estimates("r2")
        assert [found.mean for found in estimates] == pytest.approx(table.groupby("cell").r2.mean().tolist())
        assert [found.se for found in estimates] == pytest.approx(table.groupby("cell").r2.sem().tolist())
    assert len(read_saved("sweep.csv", out.read_bytes()[:-40], LIMITS).surface.cell) == 11


def test_format_1_stays_readable():
    """Users keep such files. This one lacks most columns, as an old file will lack those added later."""
    old = (
        b"population,n,H2,replicate,r2,cell,version,varied,sweep_id,sweep_format\n"
        b"unlinked,60,0.3,1,0.25,0,0.1.0,H2,s0123456789abcde,1\n"
        b"unlinked,60,0.9,1,0.75,1,0.1.0,H2,s0123456789abcde,1\n"
    )
    assert set(pd.read_csv(io.BytesIO(old))) <= set(file_columns())
    saved = read_saved("old.csv", old, LIMITS)
    assert [found.mean for found in saved.surface.estimates("r2")] == [0.25, 0.75]
    assert saved.base == {"population": "unlinked", "n": 60}
    for content, message in (
        (old.replace(b",1\n", b",99\n"), "Update gpexplore"),
        (b"id,y\n", "no column"),
        (b"", "CSV"),
    ):
        with pytest.raises(UserError, match=message):
            read_saved("other.csv", content, LIMITS)
