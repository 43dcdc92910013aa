"""Prepares what users are likely to ask for next, in the moments when nobody waits for anything."""

import time
from collections.abc import Iterator

from gpexplore.pipeline.tasks import Task, optional
from gpexplore.plots.boards import BOARDS
from gpexplore.runtime.threads import serial_blas
from gpexplore.studies.warm_up import kernel_tasks
from gpexplore.ui.server.scheduler import SCHEDULER

# For the first browser to open its page.
FIRST_PAUSE_SECONDS = 1.5
# Someone who has just moved a control may well move it again.
QUIET_SECONDS = 0.4
# The boards behind the header's tabs, from the left.
FIRST_PICTURES = ("mapping", "relationships", "pedigree", "breeding")


def warm_when_idle() -> None:
    time.sleep(FIRST_PAUSE_SECONDS)
    for task in _tasks():
        while SCHEDULER.idle_seconds < QUIET_SECONDS:
            time.sleep(QUIET_SECONDS / 4)
        with serial_blas():
            optional(task)()


def _tasks() -> Iterator[Task]:
    for key in FIRST_PICTURES:
        yield from BOARDS[key]({}).plan().first.values()
    yield from kernel_tasks()
