"""Running the peers. Each returns its seconds and its answer."""

import shutil
import subprocess
import time
from pathlib import Path

import numpy as np

from gpexplore.runtime.threads import CORES

R_SCRIPT = Path(__file__).with_name("peers.R")


class NotInstalled(Exception):
    pass


def _find(program: str) -> str:
    if not (path := shutil.which(program)):
        raise NotInstalled(f"{program} is not on PATH")
    return path


def plink(program: str, folder: Path, *arguments: str) -> float:
    """The whole command, which reads `folder`/in.bed and writes `folder`/out.*."""
    command = [_find(program), "--bfile", "in", "--out", "out", "--threads", str(CORES), *arguments]
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


def r_function(name: str, folder: Path, **matrices: np.ndarray) -> tuple[float, np.ndarray]:
    """A function of peers.R, timed inside R, without R's start or the loading of its input."""
    for label, matrix in matrices.items():
        np.concatenate([matrix.shape[::-1], matrix.ravel()]).astype(np.float64).tofile(folder / f"{label}.bin")
    done = subprocess.run([_find("Rscript"), R_SCRIPT, name], cwd=folder, capture_output=True, text=True)
    if "there is no package called" in done.stderr:
        raise NotInstalled("an R package is missing")
    done.check_returncode()
    result = np.fromfile(folder / "result.bin")
    return result[0], result[1:]
