"""Shares the cores among browser sessions, one small task at a time.

Anyone's first picture goes before anyone's refinement. Otherwise, whoever is furthest behind a fair share goes next.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from gpexplore.pipeline.allowance import ELSEWHERE, duration
from gpexplore.pipeline.tasks import Plan, Task
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.job import Cancelled, Job
from gpexplore.runtime.threads import CORES, serial_blas

# A task that has run this long stops counting against the cores, so that it holds nobody up.
LONG_SECONDS = 0.4
MAX_LONG_TASKS = 2 * CORES
AWAITED_SECONDS = 3
# A refinement waits for an urgent first picture to be computed, for this long at most, and then to be painted.
MOST_LEAD_SECONDS, PAINT_SECONDS = 0.5, 0.05


class QueuedWork:
    """One plan on its way through the scheduler. `changed` is called from worker threads.

    If it is `urgent`, someone has a hand on a control, and its refinement keeps out of its first picture's way.
    """

    def __init__(
        self, plan: Plan, changed: Callable[["QueuedWork"], None], owner: object, urgent: bool = False
    ) -> None:
        self.submitted = time.monotonic()
        self.refines_from = self.submitted + MOST_LEAD_SECONDS * urgent
        self.plan, self.changed, self.owner = plan, changed, owner
        self.queue = deque(plan.tasks.items())
        self.total = len(self.queue)
        self.results: dict[Hashable, Any] = {}
        self.error: Exception | None = None
        self.activity = ""
        self.seconds = 0.0
        self.has_long_tasks = False
        self.job = Job(self._report)

    @property
    def has_first(self) -> bool:
        return all(key in self.results for key in self.plan.first)

    @property
    def is_awaited(self) -> bool:
        """Whether it lacks its first picture, and is not so heavy that its owner has stopped watching."""
        return not self.has_first and self.seconds < AWAITED_SECONDS

    @property
    def is_pressing(self) -> bool:
        """Whether its next task is for the first picture or the headline."""
        return (key := self.queue[0][0]) in self.plan.first or key in self.plan.pressing

    @property
    def done(self) -> bool:
        return len(self.results) == self.total

    def cancel(self) -> None:
        self.job.cancelled = True

    def _report(self, activity: str, fraction: float | None) -> None:
        self.activity = activity if fraction is None else f"{activity} {fraction:.0%}"


class Scheduler:
    def __init__(self, cores: int = CORES) -> None:
        self._cores = cores
        # For a plan that takes far longer than its estimate, as a user's own model may.
        self.most_seconds = math.inf
        self._pool = ThreadPoolExecutor(64, thread_name_prefix="gpexplore-page")
        self._works: list[QueuedWork] = []
        self._running: list[tuple[QueuedWork, float]] = []
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        self._last_busy = time.monotonic()

    @property
    def load(self) -> int:
        """How many plans are waiting or under way."""
        return len(self._works)

    @property
    def idle_seconds(self) -> float:
        return 0 if self._works or self._running else time.monotonic() - self._last_busy

    def submit(self, work: QueuedWork) -> None:
        with self._lock:
            self._works.append(work)
        self._dispatch()

    def _dispatch(self) -> None:
        with self._lock:
            self._stop_overdue()
            self._works = [work for work in self._works if work.queue and not work.job.cancelled]
            while work := self._next():
                slot = work, time.monotonic()
                self._running.append(slot)
                self._pool.submit(self._run, slot, *work.queue.popleft())
            if (self._works or self._running) and not self._timer:
                self._timer = threading.Timer(LONG_SECONDS / 4, self._tick)
                self._timer.daemon = True
                self._timer.start()

    def _stop_overdue(self) -> None:
        for work, started in self._running:
            if work.seconds + time.monotonic() - started > self.most_seconds and not work.job.cancelled:
                stopped = f"This shared server stops a job after {duration(self.most_seconds)} of work."
                work.error = UserError(f"{stopped} {ELSEWHERE}")
                work.cancel()

    def _tick(self) -> None:
        self._timer = None
        self._dispatch()

    def _next(self) -> QueuedWork | None:
        now = time.monotonic()
        long = [work for work, started in self._running if now - started > LONG_SECONDS]
        for work in long:
            work.has_long_tasks = True
        # A cancelled task ends at its next checkpoint, and the work that replaced it should not wait for that.
        short = [work for work, started in self._running if not work.job.cancelled and now - started <= LONG_SECONDS]
        if len(short) >= self._cores:
            return None
        # In a class, refinements never run out. They give way to first pictures, and leave a core free for the next.
        is_class = len(self._works) > 2 * self._cores
        may_refine = not is_class or (
            len(self._running) < max(1, self._cores - 1) + len(long) and not any(each.is_awaited for each in short)
        )

        def may_start(work: QueuedWork) -> bool:
            if not work.queue:
                return False
            is_first = work.queue[0][0] in work.plan.first
            most_long = MAX_LONG_TASKS * (2 if is_first and work.is_awaited else 1)
            crowded = not (work.is_pressing or may_refine) or (work.has_long_tasks and len(long) >= most_long)
            own = [other for other, _ in self._running if other.owner is work.owner]
            lanes = 1 if work.has_long_tasks and len(self._works) > 1 else self._cores
            is_due = is_first or now >= work.refines_from
            return is_due and own.count(work) < lanes and len(own) < 2 * self._cores and not crowded

        def priority(work: QueuedWork) -> tuple[int, float]:
            if work.queue[0][0] in work.plan.first:
                # Quick first pictures are finished in turn, which keeps the average wait shortest.
                return 0, work.seconds * work.has_long_tasks
            # Waiting earns a fair share, or a stream of newcomers would hold older work back for ever.
            return 2 - work.is_pressing, work.seconds - (now - work.submitted) / len(self._works)

        return min(filter(may_start, self._works), key=priority, default=None)

    def _run(self, slot: tuple[QueuedWork, float], key: Hashable, task: Task) -> None:
        work, started = slot
        try:
            with work.job.active(), serial_blas():
                work.results[key] = task()
        except Cancelled:
            pass
        except Exception as error:
            work.error = work.error or error
            work.cancel()
        with self._lock:
            work.seconds += time.monotonic() - started
            self._last_busy = time.monotonic()
            if key in work.plan.first and work.has_first:
                work.refines_from = min(work.refines_from, time.monotonic() + PAINT_SECONDS)
            self._running.remove(slot)
        self._dispatch()
        work.changed(work)


SCHEDULER = Scheduler()
