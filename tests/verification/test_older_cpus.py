"""The kernels' tests, with numba compiling afresh for the first x86-64 processors: no AVX-512, AVX2, AVX or POPCNT."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parents[1]
KERNEL_TESTS = [
    "breeding/test_decisions.py",
    "breeding/test_parts.py",
    "compiled",
    "genetics/test_matrices.py",
    "genetics/test_pedigree_matrices.py",
    "genetics/test_pruning.py",
    "genetics/test_weighted_grm.py",
    "io/test_genotype_files.py",
    "models/test_gibbs.py",
    "models/test_one_kernel.py",
    "models/test_scans.py",
    "simulation/test_coalescent.py",
    "simulation/test_pedigree_population.py",
]
# Runs the tests, then saves the machine code that they compiled from each module of kernels.
PROGRAM = """
import importlib, pathlib, pkgutil, sys
import numba, pytest
import gpexplore.compiled

status = pytest.main(["-q", "-x", "-p", "no:cacheprovider", *sys.argv[2:]])
for found in pkgutil.iter_modules(gpexplore.compiled.__path__):
    module = importlib.import_module(f"gpexplore.compiled.{found.name}")
    kernels = [each for each in vars(module).values() if numba.extending.is_jitted(each)]
    if own := [each for each in kernels if each.__module__ == module.__name__]:
        code = "".join(text for each in own for text in each.inspect_asm().values())
        pathlib.Path(sys.argv[1], f"{found.name}.s").write_text(code)
sys.exit(status)
"""


@pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="needs an x86-64 processor")
def test_the_kernels_need_no_vector_extension(tmp_path):
    target = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    finished = subprocess.run(
        [sys.executable, "-c", PROGRAM, tmp_path, *(TESTS / name for name in KERNEL_TESTS)],
        env=os.environ | target | {"OPENBLAS_NUM_THREADS": "1"}, capture_output=True, text=True,
    )  # fmt: skip
    print(finished.stdout)
    assert finished.returncode == 0, finished.stderr
    compiled = {path.stem: path.read_text() for path in tmp_path.glob("*.s")}
    assert compiled
    assert not [name for name, code in compiled.items() if not code], "no test reached these modules"
    assert not [name for name, code in compiled.items() if re.search(r"%[yz]mm\d|\tv?popcnt", code)]
