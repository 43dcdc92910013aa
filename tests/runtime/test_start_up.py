"""What a process loads and sets as it starts. Each test needs a new one."""

import subprocess
import sys

from gpexplore.cli.main import main


def printed_by(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()


def test_a_plain_prediction_imports_no_library_that_it_can_do_without(tmp_path):
    assert main(["simulate", "--set", "n=60", "--set", "thin_to=120", "--out", str(tmp_path)]) == 0
    files = "--genotypes", tmp_path / "genotypes.bed", "--phenotypes", tmp_path / "phenotypes.csv"
    script = "import sys; from gpexplore.cli.main import main; assert main() == 0; print(*sys.modules)"
    for _ in range(2):  # the first may have kernels to compile, for which numba imports more
        modules = printed_by(script, "predict", *files, "--trait", "phenotype", "--out", tmp_path / "out")
    slow = {"scipy.linalg", "scipy.sparse", "scipy.special", "scipy.spatial", "matplotlib", "openpyxl", "bed_reader"}
    assert "pandas" in modules
    assert not slow & set(modules)


def test_scipys_linear_algebra_can_be_imported_after_its_table_of_routines():
    script = """
from gpexplore.runtime.scipy_routines import ROUTINES
import scipy.linalg
print(scipy.linalg.cython_lapack.__pyx_capi__.items() <= ROUTINES.items(), scipy.linalg.cholesky([[4.0]])[0, 0])
"""
    assert printed_by(script) == ["True", "2.0"]


def test_scipys_blas_is_held_to_one_thread_though_it_is_imported_later():
    script = """
from gpexplore.runtime.threads import serial_blas
from threadpoolctl import threadpool_info
with serial_blas():
    import scipy.linalg
    print(*(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"))
"""
    assert set(printed_by(script)) <= {"1"}


def test_garbage_is_collected_as_usual_after_the_first_objects():
    script = """
import gc
from gpexplore.runtime.start_up import FIRST_OBJECTS, tune_process
usual = gc.get_threshold()
tune_process()
kept = [[] for _ in range(2 * FIRST_OBJECTS)]
print(gc.get_threshold() == usual, gc.callbacks)
"""
    assert printed_by(script) == ["True", "[]"]
