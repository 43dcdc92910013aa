"""Runs one plan at a time for a page, and decides when its results are worth a redraw."""

import logging
import threading
import time
from collections.abc import Callable

from gpexplore.pipeline.tasks import Plan, Results
from gpexplore.runtime.errors import UserError
from gpexplore.ui.server.scheduler import SCHEDULER, QueuedWork
from gpexplore.ui.session import Session

REDRAW_SECONDS = 0.35
# With more plans than this under way, the server draws only first pictures, headlines and final results.
BUSY = 3


class Runner:
    """A new plan replaces the one before. The callbacks run on the session's own thread, and only if still wanted.

    `progress` gets the share of tasks done and what is being done; it gets 1 when nothing is running.
    """

    def __init__(
        self, session: Session, progress: Callable[[float, str], None], fail: Callable[[UserError], None]
    ) -> None:
        self._session, self._progress, self._fail = session, progress, fail
        self._work: QueuedWork | None = None
        self._draw: Callable[[Results, bool], None] = _nothing
        self._drawn = 0
        self._milestones_drawn = 0
        self._due = threading.Event()
        session.on_close(self.cancel)

    @property
    def running(self) -> bool:
        return self._work is not None

    def start(self, plan: Plan, draw: Callable[[Results, bool], None], urgent: bool = False) -> None:
        """`draw` gets the results so far, and whether they are all. `urgent` is as in `QueuedWork`."""
        self.cancel()
        work = self._work = QueuedWork(plan, self._changed, self._session, urgent)
        self._draw, self._drawn, self._milestones_drawn = draw, 0, 0
        self._progress(0, "")
        SCHEDULER.submit(work)
        self._session.later(REDRAW_SECONDS, lambda: self._tick(work))

    def cancel(self) -> None:
        if self._work:
            self._work.cancel()
            self._work = None
        self._draw = _nothing  # which lets go of the data behind the last plan

    def _changed(self, work: QueuedWork) -> None:
        urgent = work.error or work.done or work.plan.milestones_in(work.results) > self._milestones_drawn
        if work is self._work and urgent and not self._due.is_set():
            self._due.set()
            self._session.soon(self._update)

    def _tick(self, work: QueuedWork) -> None:
        if work is not self._work:
            return
        started = time.perf_counter()
        if SCHEDULER.load <= BUSY or work.has_long_tasks:
            self._update()
        # Drawing takes the event loop from everyone, so it gets a fifth of the time at most.
        pause = max(REDRAW_SECONDS * max(1, SCHEDULER.load), 4 * (time.perf_counter() - started))
        self._session.later(pause, lambda: self._tick(work))

    def _update(self) -> None:
        self._due.clear()
        if (work := self._work) is None:
            return
        results = dict(work.results)
        done = len(results) == work.total
        try:
            if work.error:
                raise work.error
            if len(results) > self._drawn or done:
                self._drawn, self._milestones_drawn = len(results), work.plan.milestones_in(results)
                if done:
                    self._work = None
                self._draw(results, done)
        except Exception as error:
            self.cancel()
            self._progress(1, "")
            self._fail(_for_the_user(error))
        else:
            if self._work is None or self._work is work:
                self._progress(len(results) / max(1, work.total) if not done else 1, "" if done else work.activity)


def _nothing(results: Results, done: bool) -> None:
    pass


def _for_the_user(error: Exception) -> UserError:
    if isinstance(error, UserError):
        return error
    if isinstance(error, MemoryError):
        return UserError("The server ran out of memory. Use fewer individuals or a smaller genome.", "n")
    logging.getLogger("gpexplore").error("A computation failed", exc_info=error)
    return UserError("Something went wrong with these settings. The server's log has the details.")
