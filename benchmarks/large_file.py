"""`gpexplore predict` from a PLINK .bed to all its results, at the target size and at a tenth of it each way."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from bed_reader import create_bed

SIZES = [(500, 100_000), (5000, 10_000), (5000, 100_000)]
FOUNDER_HAPLOTYPES, SEGMENTS = 40, 200
# Any missing call rules out the product of bits, so this is the slower and the usual case.
MISSING_SHARE, MISSING = 0.01, -127
H2, CANDIDATE_SHARE = 0.5, 0.1


def write_data(folder, n, m):
    """Each segment of the genome descends from a few founders, and holds one QTL."""
    rng, genetic, width = np.random.default_rng(1), np.zeros(n), m // SEGMENTS
    ids = [f"line{k}" for k in range(n)]
    with create_bed(folder / "genotypes.bed", iid_count=n, sid_count=m, properties={"iid": ids}) as bed:
        for _ in range(SEGMENTS):
            founders = (rng.random((width, FOUNDER_HAPLOTYPES)) < rng.uniform(0.2, 0.8, (width, 1))).astype(np.int8)
            calls = sum(founders.take(rng.integers(FOUNDER_HAPLOTYPES, size=n), axis=1) for _ in range(2))
            genetic += rng.normal() * calls[0]
            calls.flat[rng.integers(calls.size, size=round(MISSING_SHARE * calls.size))] = MISSING
            for marker in calls:
                bed.write(marker)
    values = np.sqrt(H2) * genetic / genetic.std() + rng.normal(0, np.sqrt(1 - H2), n)
    table = pd.DataFrame({"id": ids, "yield": values})
    table[round(CANDIDATE_SHARE * n) :].to_csv(folder / "phenotypes.csv", index=False)


def measure(folder):
    """CPU seconds, wall seconds and peak GiB of the command, from its start to its exit."""
    command = [Path(sys.executable).with_name("gpexplore"), "predict", "--out", "results"]
    files = ["--genotypes", "genotypes.bed", "--phenotypes", "phenotypes.csv"]
    started = time.perf_counter()
    with subprocess.Popen([*command, *files], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        messages = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(messages.decode())
    peak = usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - started, peak


def main():
    print("| individuals | markers | .bed MB | h² | r | CPU s | wall s | peak GiB |")
    print("| --- | --- | --- | --- | --- | --- | --- | --- |")
    for n, m in SIZES:
        with TemporaryDirectory() as name:
            write_data(folder := Path(name), n, m)
            cpu, wall, peak = measure(folder)
            summary = json.loads((folder / "results/summary.json").read_text())
            megabytes = (folder / "genotypes.bed").stat().st_size / 1e6
        print(
            f"| {n:,} | {m:,} | {megabytes:.0f} | {summary['h2']:.2f} | {summary['cv_r']:.2f} "
            f"| {cpu:.0f} | {wall:.0f} | {peak:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
