"""Morgante's whole genome: 10,000 lines and 1.76 million common variants, in one process."""

import resource
import time

from gpexplore import Scenario, run

GENOME = Scenario(
    population="coalescent", inbred=True, ne=1_000_000, n=10_000, chromosomes=3, length_mb=5,
    validation="holdout", H2=0.4, replicates=1,
)  # fmt: skip
CASES = {
    "50 sign pairs, both scans": {"architecture": "sign", "markers": "top", "model": "add+epi"},
    "50 sign pairs, pair scan": {"architecture": "sign", "markers": "top", "model": "epi", "replicates": 4},
    "50 sign pairs, top 100 markers": {"architecture": "sign", "markers": "top", "replicates": 4},
    "20 QTL, top 100 markers": {"n_qtl": 20, "markers": "top", "replicates": 4},
    "20 QTL, all markers": {"n_qtl": 20},
    "20 QTL, all markers, more replicates": {"n_qtl": 20, "replicates": 4},
    "50 sign pairs, all markers": {"architecture": "sign", "replicates": 4},
}


def main() -> None:
    print("| case | replicates | markers | r² | h² | CPU s | wall s | peak GiB so far |")
    print("| --- | --- | --- | --- | --- | --- | --- | --- |")
    for name, settings in CASES.items():
        cpu, wall = time.process_time(), time.perf_counter()
        table = run(GENOME.replace(**settings))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(
            f"| {name} | {len(table)} | {table.n_markers.mean():,.0f} | {table.r2.mean():.3f} "
            f"| {table.h2.mean():.2f} | {time.process_time() - cpu:.0f} | {time.perf_counter() - wall:.0f} "
            f"| {peak:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
