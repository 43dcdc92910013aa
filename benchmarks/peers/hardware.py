"""What one core of this machine can do, and how near the kernels come to it."""

import time
from collections.abc import Callable

import numba
import numpy as np

from gpexplore.compiled.jit import popcount
from gpexplore.compiled.lapack import tridiagonalise
from gpexplore.genetics.genotypes import HOMOZYGOUS, Genotypes
from gpexplore.genetics.grm.weighted import vanraden
from gpexplore.genetics.marker_map import MarkerMap
from gpexplore.models.scans.pairs import scan_all_pairs
from gpexplore.runtime.threads import serial_blas


@numba.njit
def _count_shared(first: np.ndarray, second: np.ndarray, turns: int) -> int:
    total = 0
    for turn in range(turns):
        salt = np.uint64(turn)
        for w in range(len(first)):
            total += popcount(first[w] & second[w] ^ salt)
    return total


def _rate(operations: float, work: Callable[[], object]) -> float:
    """Billions per CPU-second, at best."""
    times = []
    for _ in range(3):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return operations / min(times) / 1e9


def _describe() -> str:
    rng = np.random.default_rng(1)
    n, m = 2048, 32_768
    bits = rng.integers(2**64, size=(m, 1, n // 64), dtype=np.uint64)
    lines = Genotypes.from_bits(bits, (HOMOZYGOUS,), n, MarkerMap.unmapped(m))
    words, block = bits.ravel(), rng.normal(size=(2048, n))
    square = block.T @ block
    with serial_blas():
        counting = _rate(1024 * 100_000, lambda: _count_shared(words[:1024], words[1024:2048], 100_000))
        syrk = _rate(2048 * n * n, lambda: block.T @ block)
        matrix = _rate(n * n / 2 * m / 64, lambda: vanraden(lines).kernel())
        some = lines.take(slice(0, 4000))
        scan = _rate(4000**2 / 2 * n / 64, lambda: scan_all_pairs(some, np.arange(n), block[0], 50))
        reduction = _rate(4 / 3 * n**3, lambda: tridiagonalise(square.copy()))
    return (
        f"One core does {counting:.1f} G AND-popcounts/s in its first-level cache, and {syrk:.0f} GFLOP/s in syrk. "
        f"Of the first, the VanRaden matrix reaches {matrix / counting:.0%} and the pair scan {scan / counting:.0%}. "
        f"Of the second, LAPACK's sytrd reaches {reduction / syrk:.0%}."
    )


def describe_rates() -> str:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(1, get_context("fork")) as pool:  # keeps its memory and threads out of the jobs
        return pool.submit(_describe).result()
