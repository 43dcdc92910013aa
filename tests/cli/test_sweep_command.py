"""Sweeps as real processes: killed, interrupted, robbed of workers, and on Dask."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from gpexplore import Scenario, run, sweep
from gpexplore.cli.main import main
from gpexplore.runtime.steps import SHARED_CACHE

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")

GPEXPLORE = shutil.which("gpexplore", path=Path(sys.executable).parent)
ROWS = 900
SETTINGS = {"population": "unlinked", "n": 60, "n_loci": 50, "n_qtl": 5, "replicates": 10}
SWEEP = ["sweep", *(f"--set={name}={value}" for name, value in SETTINGS.items())]
GRID = ["--vary", "H2=0.1:0.9:0.1", "--vary", "seed=1:10"]
PATIENCE_SECONDS = 120


def gpexplore(*words):
    limit = SHARED_CACHE.limit  # the command sizes its process's cache
    try:
        return main([*map(str, words)])
    finally:
        SHARED_CACHE.limit = limit


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def rows_in(path):
    return max(0, path.read_bytes().count(b"\n") - 1) if path.exists() else 0


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    """From one worker, undisturbed."""
    out = tmp_path_factory.mktemp("sweep") / "expected.csv"
    assert gpexplore(*SWEEP, *GRID, "--out", out, "--workers", 1) == 0
    assert rows_in(out) == ROWS
    return out.read_bytes()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "sweep.csv"


@pytest.fixture
def spawn():
    started = []

    def start(*words, **options):
        # A test run in the background ignores Ctrl-C, and its children would inherit that.
        inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
        started.append(psutil.Popen([*map(str, words)], start_new_session=True, text=True, **options))
        signal.signal(signal.SIGINT, inherited)
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


@pytest.mark.parametrize("how", ["kill -9", "Ctrl-C"])
def test_a_stopped_sweep_leaves_no_workers_and_resumes_to_the_same_table(spawn, out, expected, how, capsys):
    process = spawn(GPEXPLORE, *SWEEP, *GRID, "--out", out, "--workers", 2, stderr=subprocess.PIPE)
    until(lambda: rows_in(out) > 20)
    children = process.children(recursive=True)
    if how == "kill -9":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGINT)
    errors = process.communicate(timeout=PATIENCE_SECONDS)[1]
    assert len(children) >= 2
    until(lambda: all(map(has_ended, children)))
    if how == "Ctrl-C":
        assert process.returncode == 130
        assert "Traceback" not in errors
        assert "Warning" not in errors
    assert 20 < (kept := rows_in(out)) < ROWS

    assert gpexplore(*SWEEP, *GRID, "--out", out) == 0
    assert f"resumed {kept} rows" in capsys.readouterr().err
    assert out.read_bytes() == expected
    assert [path.name for path in out.parent.iterdir()] == [out.name]


def test_an_unguarded_script_outlives_a_killed_worker(spawn, tmp_path, out, expected):
    script = tmp_path / "script.py"
    script.write_text(
        "from gpexplore import Scenario, sweep\n"
        f"table = sweep(Scenario(**{SETTINGS}), H2=[k / 10 for k in range(1, 10)], seed=range(1, 11), "
        f"workers=2, out={str(out)!r})\n"
        "print(len(table))\n"
    )
    process = spawn(sys.executable, script, stdout=subprocess.PIPE)
    until(lambda: rows_in(out) > 20)
    max(process.children(), key=lambda child: child.cpu_times().user).kill()
    assert rows_in(out) < ROWS
    assert process.communicate(timeout=PATIENCE_SECONDS)[0] == f"{ROWS}\n"
    assert out.read_bytes() == expected


def test_dask_gives_the_same_table_though_a_worker_is_stopped(spawn, tmp_path, out, expected):
    distributed = pytest.importorskip("distributed")
    contact = tmp_path / "scheduler.json"
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    dask, quiet = [sys.executable, "-m", "dask"], {"stderr": subprocess.DEVNULL}
    spawn(*dask, "scheduler", *loopback, "--port", 0, "--scheduler-file", contact, **quiet)
    address = json.loads(until(lambda: contact.exists() and (text := contact.read_text()).endswith("}") and text))[
        "address"
    ]
    alone = ["--nthreads", 1, "--no-nanny", "--local-directory", tmp_path]
    workers = [spawn(*dask, "worker", address, *loopback, *alone, **quiet) for _ in range(2)]
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=PATIENCE_SECONDS)
        process = spawn(GPEXPLORE, *SWEEP, *GRID, "--out", out, "--scheduler", address, stderr=subprocess.PIPE)

        def both_have_worked():
            return all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

        until(both_have_worked)
        workers[0].kill()
        assert rows_in(out) < ROWS
        assert (process.communicate(timeout=PATIENCE_SECONDS)[1], process.returncode) == ("", 0)
        assert out.read_bytes() == expected

        scenario = Scenario(**SETTINGS)
        assert sweep(scenario, client=client, H2=[0.6]).r2.tolist() == run(scenario).r2.tolist()
        assert len(client.nthreads()) == 1


def test_a_failing_cell_is_named_and_the_rest_are_written(out, capsys):
    genome = ["--set=n=60", "--set=chromosomes=1", "--set=length_mb=0.2", "--set=replicates=2"]
    assert gpexplore("sweep", *genome, "--vary", "n_qtl=1,25,2", "--out", out) == 2
    assert "1 of 3 cells failed:\n  n_qtl=25: " in capsys.readouterr().err
    assert rows_in(out) == 4


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--vary", "H2=0.1", "--vary", "H2=0.2"], "varied twice"),
        (["--vary", "n=50,70"], "both --set and --vary"),
        (["--vary", "H2"], "NAME=VALUE"),
        (["--vary", "H2=0.1", "--workers", "2", "--scheduler", "tcp://127.0.0.1:1"], "not allowed with"),
        ([], "--vary"),
    ],
)
def test_mistakes_get_one_message_and_no_file(out, capsys, words, message):
    assert gpexplore(*SWEEP, *words, "--out", out) == 2
    assert message in (errors := capsys.readouterr().err)
    assert errors.count("\n") == 1
    assert not out.exists()
