"""One writer at a time, also on file systems that have no locks."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

from gpexplore.runtime.errors import UserError


@contextmanager
def exclusive(path: Path, busy: str, patience: float = 0) -> Iterator[None]:
    """Hold the lock file `path`, or refuse with `busy` after waiting `patience` seconds for another holder."""
    lock: BaseFileLock = FileLock(path, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        raise UserError(busy) from None
    except (OSError, NotImplementedError):  # NFS, Lustre and others: there the file's existence is the lock
        path = path.with_name(f"{path.name}-held")
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock = SoftFileLock(path, thread_local=False)
        try:
            lock.acquire(timeout=patience)
        except Timeout:
            raise UserError(f"{busy} If none is running, delete {path}.") from None
    try:
        yield
    finally:
        # Removed while held, so that nobody can lock the file that is about to go.
        if not isinstance(lock, SoftFileLock):
            with suppress(OSError):
                path.unlink()
        lock.release()
