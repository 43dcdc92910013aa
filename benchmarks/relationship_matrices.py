"""Time and memory of the six relationship matrices: on the rice, and on ever more simulated markers.

Each case runs in a process of its own, so that its peak memory is its own.
"""

import argparse
import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.grm import GRMS, relationship_kernel
from gpexplore.genetics.marker_map import MarkerMap
from gpexplore.io.dataset import read_dataset
from gpexplore.runtime.arrays import Array, blocks
from gpexplore.runtime.registry import arguments_for
from gpexplore.runtime.threads import serial_blas
from gpexplore.scenario import Analysis

CHROMOSOMES = 10
# Each simulated marker redraws this share of the calls of the one before: r is 0.9, so none is a duplicate.
REDRAWN = 0.1


def linked_calls(n: int, m: int) -> Iterator[Array]:
    rng = np.random.default_rng(1)
    for block in blocks(m, 2000):
        shape = (block.stop - block.start, n)
        latest = np.where(rng.random(shape) < REDRAWN, np.arange(shape[0])[:, None], 0)
        fresh = rng.integers(2, size=(2, *shape), dtype=np.int8).sum(axis=0, dtype=np.int8)
        yield np.take_along_axis(fresh, np.maximum.accumulate(latest), axis=0)


def simulated(n: int, m: int) -> Genotypes:
    index = np.arange(m)
    marker_map = replace(
        MarkerMap.unmapped(m),
        chromosome=index * CHROMOSOMES // m,
        chromosome_names=tuple(map(str, range(1, CHROMOSOMES + 1))),
        bp=1000.0 * index,
    )
    return Genotypes.from_calls(linked_calls(n, m), marker_map)


def measure(grm: str, source: Path | tuple[int, int]) -> str:
    """From genotypes in memory to the normalised matrix, with the kernels already compiled."""
    function = GRMS[grm].function
    arguments = arguments_for(function, Analysis().settings)
    genotypes = read_dataset(source, None).genotypes if isinstance(source, Path) else simulated(*source)
    with serial_blas():
        relationship_kernel(function(simulated(20, 200), **arguments))
        cpu, wall = time.process_time(), time.perf_counter()
        relationship_kernel(function(genotypes.take(genotypes.common(0.05)), **arguments))
        cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    name = source.parent.name if isinstance(source, Path) else "simulated"
    return (
        f"| {name} | {genotypes.n:,} × {genotypes.m:,} | `{grm}` | {cpu:.2f} | {wall:.2f} "
        f"| {1e6 * cpu / genotypes.m:.0f} | {peak:.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="a folder that holds rice/genotypes.bed")
    parser.add_argument("--individuals", type=int, default=413)
    parser.add_argument("--markers", type=int, nargs="*", default=[20_000, 100_000, 500_000])
    parser.add_argument("--grm", nargs="+", choices=list(GRMS), default=[entry.name for entry in GRMS.in_order()])
    options = parser.parse_args()
    cases: list[tuple[str, Path | tuple[int, int]]] = []
    if options.data:
        rice = options.data / "rice" / "genotypes.bed"
        if not rice.is_file():
            parser.error(f"there is no {rice}")
        cases += [(grm, rice) for grm in options.grm]
    cases += [(grm, (options.individuals, m)) for grm in options.grm for m in options.markers]

    print("| data | individuals × markers | matrix | CPU s | wall s | CPU µs per marker | peak GiB |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for case in cases:
            print(pool.submit(measure, *case).result(), flush=True)


if __name__ == "__main__":
    main()
