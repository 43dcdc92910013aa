import errno
import os
import threading
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from gpexplore.io.results.destinations import ResultFolder, ResultTable
from gpexplore.io.results.locks import exclusive
from gpexplore.runtime.errors import UserError

FIRST = {"a.csv": b"1", "b.xlsx": b"1", "c.csv": b"1"}
SECOND = {"a.csv": b"2", "b.xlsx": b"2", "d.csv": b"2"}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".gpexplore.json"}


def test_a_run_replaces_the_last_one_and_leaves_the_rest(tmp_path):
    (tmp_path / "mine.csv").write_bytes(b"mine")
    ResultFolder(tmp_path, "other").write({"e.csv": b"0"})
    ResultFolder(tmp_path, "fit").write(FIRST)
    ResultFolder(tmp_path, "fit").write(SECOND)
    assert contents(tmp_path) == SECOND | {"mine.csv": b"mine", "e.csv": b"0"}
    ResultFolder(tmp_path, "fit").write({"c.csv": b"3"}, keep_earlier=True)
    assert {"a.csv", "c.csv"} < set(contents(tmp_path))


@pytest.mark.parametrize(
    ("name", "cause"), [("d.csv", "not written by gpexplore"), ("b.xlsx", "has been changed since")]
)
def test_a_users_file_or_edit_is_never_replaced(tmp_path, name, cause):
    ResultFolder(tmp_path, "fit").write(FIRST)
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(UserError, match=f"{name} .*{cause}"):
        ResultFolder(tmp_path, "fit").write(SECOND)
    with pytest.raises(UserError, match=cause):
        ResultFolder(tmp_path, "fit", expected=[name])
    assert contents(tmp_path) == FIRST | {name: b"mine"}


def test_an_outdated_file_stays_if_it_was_edited_or_is_read(tmp_path):
    ResultFolder(tmp_path, "fit").write(FIRST)
    (tmp_path / "c.csv").write_bytes(b"mine")
    ResultFolder(tmp_path, "fit", [tmp_path / "b.xlsx"]).write({"a.csv": b"2"})
    assert contents(tmp_path) == {"a.csv": b"2", "b.xlsx": b"1", "c.csv": b"mine"}


def test_one_command_does_not_overwrite_part_of_anothers_results(tmp_path):
    ResultFolder(tmp_path, "fit").write(FIRST)
    with pytest.raises(UserError, match="results of fit"):
        ResultFolder(tmp_path, "scan").write(SECOND)


@pytest.mark.parametrize("named", ["lines.bed", "lines.bim", "lines"])
def test_the_companions_of_an_input_are_inputs_even_if_gpexplore_wrote_them(tmp_path, named):
    ResultFolder(tmp_path, "simulate").write(dict.fromkeys(["lines.bed", "lines.bim", "lines.fam"], b"1"))
    with pytest.raises(UserError, match="one of the inputs"):
        ResultFolder(tmp_path, "simulate", [tmp_path / named]).write({"lines.fam": b"2"})


@pytest.mark.parametrize("held", FIRST)
def test_a_file_that_is_open_in_excel_leaves_the_earlier_results_whole(tmp_path, monkeypatch, held):
    ResultFolder(tmp_path, "fit").write(FIRST)
    replace = Path.replace

    def as_on_windows(source, target):
        if tmp_path / held in (source, target):
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        with pytest.raises(UserError, match=f"{held} cannot be written.*open in another program"):
            ResultFolder(tmp_path, "fit").write(SECOND)
    assert contents(tmp_path) == FIRST
    ResultFolder(tmp_path, "fit").write(SECOND)
    assert contents(tmp_path) == SECOND


def test_a_full_disk_leaves_not_even_a_folder(tmp_path):
    with pytest.raises(UserError, match="No space"), ResultFolder(tmp_path / "a" / "b", "fit").drafting() as draft:
        (draft / "a.csv").write_bytes(b"1")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert not list(tmp_path.iterdir())


@pytest.fixture(params=[None, errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def any_file_system(request, monkeypatch):
    def refuse(*arguments):
        raise OSError(request.param, os.strerror(request.param))

    if request.param:
        monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)


def test_runs_that_share_a_folder_never_mix(tmp_path, any_file_system):
    together, failures = threading.Barrier(4), []

    def write(run):
        try:
            together.wait()
            ResultFolder(tmp_path, "fit").write({f"{name}.csv": b"%d" % run for name in range(20 + run)})
        except UserError as error:
            failures.append(error)

    for _ in range(3):
        threads = [threading.Thread(target=write, args=(run,)) for run in range(4)]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        (last,) = set(contents(tmp_path).values())
        assert (len(contents(tmp_path)), failures) == (20 + int(last), [])


def test_a_lock_has_one_holder_and_leaves_no_file(tmp_path, any_file_system):
    with exclusive(tmp_path / "lock", "Busy."), pytest.raises(UserError, match="Busy"):
        exclusive(tmp_path / "lock", "Busy.").__enter__()
    assert not list(tmp_path.iterdir())


def test_a_folder_of_the_first_release_is_known_by_its_files(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Predictions"
    book.save(tmp_path / "predictions.xlsx")
    earlier = {
        "predictions.csv": b"id,phenotype,predicted,reliability,rank\na,1,1,1,1\n",
        "pairs.csv": b"marker_a,marker_b,abs_t\n",
        "marker_effects.csv": b"marker,effect\n",
    }
    for name, content in earlier.items():
        (tmp_path / name).write_bytes(content)
    new = {"predictions.csv": b"2", "predictions.xlsx": b"2"}
    ResultFolder(tmp_path, "predict").write(new)
    assert contents(tmp_path) == new | {"marker_effects.csv": b"marker,effect\n"}


@pytest.mark.parametrize(
    ("header", "replaced"),
    [("", True), ("n,H2,replicate,r\n", True), ("n,replicate,r\n", True), ("n\n", False), ("n,H2,r,notes\n", False)],
)
def test_a_table_replaces_only_one_of_its_own_kind(tmp_path, header, replaced):
    (path := tmp_path / "a.csv").write_text(header)
    table = pd.DataFrame([[1, 2, 3, 4]], columns=["n", "H2", "replicate", "r"])
    if replaced:
        ResultTable(path, table.columns).write(table)
    else:
        with pytest.raises(UserError, match="not an earlier result"):
            ResultTable(path, table.columns)
    assert contents(tmp_path) == {"a.csv": (b"n,H2,replicate,r\n1,2,3,4\n" if replaced else header.encode())}
