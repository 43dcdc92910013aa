"""Time and memory of Carré's two designs with all four models, and of A for 10,000 animals.

Each case runs in a process of its own, with the kernels already compiled.
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from gpexplore import Scenario, run
from gpexplore.genetics.pedigree import Pedigree

MODELS = ("pedigree", "add", "mi", "ms")


def accuracies(**settings: object) -> str:
    design = Scenario(population="pedigree", **settings)
    return ", ".join(f"{model} {run(design.replace(model=model)).accuracy.mean():.3f}" for model in MODELS)


def small_design() -> str:
    return accuracies(replicates=200)


def large_design() -> str:
    return accuracies(design="qtlmas-lookalike", replicates=1)


def large_pedigree() -> str:
    """Ten generations of 1,000, with 20 sires in each."""
    rng = np.random.default_rng(1)
    before = (np.arange(10_000) // 1000 - 1) * 1000
    sire, dam = (np.maximum(before + rng.integers(*among, 10_000), -1) for among in ((0, 20), (20, 1000)))
    return f"mean inbreeding {Pedigree(sire, dam).relationships().diagonal().mean() - 1:.3f}"


CASES = {
    "small design: 200 replicates, four models": (small_design, 20),
    "QTLMAS XII look-alike: four models": (large_design, 30),
    "A for 10,000 animals": (large_pedigree, 2),
}


def measure(name: str) -> str:
    job, target = CASES[name]
    accuracies(replicates=1, seed=0)
    cpu, wall = time.process_time(), time.perf_counter()
    result = job()
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return f"| {name} | {result} | {target} | {cpu:.1f} | {wall:.1f} | {peak:.2f} |"


def main() -> None:
    print("| case | result | target s | CPU s | wall s | peak GiB |")
    print("| --- | --- | --- | --- | --- | --- |")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in CASES:
            print(pool.submit(measure, name).result(), flush=True)


if __name__ == "__main__":
    main()
