"""Long work on the command line: a progress bar on a terminal, and a prompt answer to Ctrl-C."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from tqdm import tqdm

from gpexplore.runtime.job import Job

T = TypeVar("T")


def with_progress(work: Callable[[Callable[[], object]], T], total: int | None = None, unit: str = "") -> T:
    """Run `work`, handing it a function to call as each of `total` units is finished.

    It runs on another thread because Python sees a signal only between calls, and one call may take a minute.
    """
    layout = "{n_fmt}/{total_fmt} {unit} |{bar:20}| {elapsed}<{remaining} {desc}" if total else "{elapsed} {desc}"
    with tqdm(total=total, unit=unit, bar_format=layout, disable=None, leave=False) as bar:

        def report(activity: str, fraction: float | None) -> None:
            bar.set_description_str(activity if fraction is None else f"{activity} {fraction:.0%}", refresh=False)

        job = Job(report)
        result: Future[T] = Future()

        def run() -> None:
            try:
                with job.active():
                    result.set_result(work(bar.update))
            except BaseException as error:
                result.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        try:
            while not wait([result], timeout=0.2).done:
                bar.refresh()
        finally:
            job.cancelled = True
        return result.result()
