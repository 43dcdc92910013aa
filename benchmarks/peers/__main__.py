"""Each core job beside the program that the field uses for it: same input, same cores, answers checked first.

    python benchmarks/peers [JOB]... [--alone]

The peers are optional, and a missing one is marked as not measured. To install them:

    apt-get install plink1.9 plink2
    micromamba create -n peers -c conda-forge r-rrblup r-gaston    # then put its Rscript on PATH
    pip install msprime
"""

import argparse
import platform
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from hardware import describe_rates
from jobs import JOBS, Job
from programs import NotInstalled

from gpexplore.runtime.steps import SHARED_CACHE
from gpexplore.runtime.threads import CORES, serial_blas


def best_time(job: Job) -> tuple[float, object]:
    """The fastest of up to seven runs from an empty cache, the first of which may load compiled kernels."""
    times: list[float] = []
    while len(times) < 2 or (len(times) < 7 and sum(times) < 3):
        SHARED_CACHE.clear()
        started = time.perf_counter()
        with serial_blas():
            answer = job.ours()
        times.append(time.perf_counter() - started)
    return min(times), answer


def measure(name: str, alone: bool, data: Path | None) -> list[str]:
    with TemporaryDirectory() as scratch:
        try:
            job = JOBS[name](Path(scratch), 1, data)
        except NotInstalled as missing:
            return [f"| {name} | not measured: {missing} |"]
        ours, answer = best_time(job)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
        outcomes = []
        for peer in job.peers:
            try:
                if alone:
                    raise NotInstalled("--alone")
                seconds, theirs = peer.run()
            except NotInstalled as missing:
                outcomes.append(f"{peer.name} | not measured ({missing}) | | {peer.target}×")
                continue
            job.check(answer, theirs)
            outcomes.append(f"{peer.name} | {seconds:.3g} | **{seconds / ours:,.1f}×** | {peer.target}×")
        growth = f"{best_time(JOBS[name](Path(scratch), 10, data))[0] / ours:.1f}× ({job.grows})" if job.grows else ""
    return [f"| {job.title} | {ours:.3g} | {outcome} | {peak:.0f} | {growth} |" for outcome in outcomes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--alone", action="store_true", help="time gpexplore only")
    parser.add_argument("--mice", type=Path, metavar="DIR", help="the mice as genotypes.bed and phenotypes.csv")
    options = parser.parse_args()
    print(f"{platform.machine()}, {CORES} cores. {describe_rates()}\n")
    print("| job | ours, s | peer | peer, s | ratio | target | our peak, MiB | our time at 10× the size |")
    print("| --- | --- | --- | --- | --- | --- | --- | --- |")
    # A process to a job keeps one job's memory out of the next one's peak.
    for name in options.jobs or JOBS:
        with ProcessPoolExecutor(1, get_context("fork")) as pool:
            print("\n".join(pool.submit(measure, name, options.alone, options.mice).result()), flush=True)


if __name__ == "__main__":
    main()
