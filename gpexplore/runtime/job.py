"""Cancellation and progress for the work running in this context."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class Cancelled(Exception):
    """The result is no longer wanted."""


@dataclass(eq=False)
class Job:
    """Long loops call `checkpoint`; whoever started the job listens, and sets `cancelled` to stop it."""

    listener: Callable[[str, float | None], None] = lambda activity, fraction: None
    cancelled: bool = False

    @contextmanager
    def active(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Job | None] = ContextVar("job", default=None)


def checkpoint(activity: str | None = None, fraction: float | None = None) -> None:
    """Stop here if the job was cancelled; otherwise say what it is doing."""
    job = _current.get()
    if job is None:
        return
    if job.cancelled:
        raise Cancelled
    if activity:
        job.listener(activity, fraction)
