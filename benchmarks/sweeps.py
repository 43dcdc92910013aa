"""Memory and speed of a sweep of small cells: `python benchmarks/sweeps.py [CELLS]`, on a quiet machine."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

CELL = {"population": "unlinked", "n": 100, "n_loci": 200, "n_qtl": 20, "replicates": 1}
HERITABILITIES = 10
SHARES = (0.1, 0.25, 0.5, 0.75, 1.0)
SAMPLE_SECONDS = 0.25


@dataclass(frozen=True)
class Measured:
    seconds: float
    mebibytes: list[float]  # the most held so far, at each of SHARES of the file
    table: bytes


def resident_bytes(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return sum(member.memory_info().rss for member in [process, *process.children(recursive=True)])
    return 0


def measure(cells: int, workers: int) -> Measured:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "sweep.csv")
        command = [str(Path(sys.executable).with_name("gpexplore")), "sweep", f"--out={out}", f"--workers={workers}"]
        command += [f"--set={name}={value}" for name, value in CELL.items()]
        command += [f"--vary=seed=1:{cells // HERITABILITIES}", "--vary=H2=0.1:1:0.1"]
        samples = []
        started, process = time.perf_counter(), psutil.Popen(command)
        while process.poll() is None:
            samples.append((out.stat().st_size if out.exists() else 0, resident_bytes(process)))
            time.sleep(SAMPLE_SECONDS)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        seconds, table = time.perf_counter() - started, out.read_bytes()
    peaks = [max(held for size, held in samples if size <= share * len(table)) / 2**20 for share in SHARES]
    return Measured(seconds, peaks, table)


def main(cells: int) -> None:
    measure(HERITABILITIES, 1)  # compiles the kernels
    runs = {workers: measure(cells, workers) for workers in (1, 2)}
    if runs[1].table != runs[2].table:
        raise SystemExit("The tables of one and two workers differ.")
    print(f"{cells:,} cells of {CELL}, from start to exit. Memory is the peak so far, over all processes.\n")
    print("| workers | seconds | speed-up |", *(f"MiB at {share:.0%} |" for share in SHARES))
    print("|" + " ---: |" * (3 + len(SHARES)))
    for workers, run in runs.items():
        speed = f"| {workers} | {run.seconds:.1f} | {runs[1].seconds / run.seconds:.2f}× |"
        print(speed, *(f"{held:.0f} |" for held in run.mebibytes))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
