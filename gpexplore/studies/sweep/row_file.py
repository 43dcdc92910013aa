"""A file that finished rows are added to, by one run at a time, and that a kill at any moment leaves usable."""

import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Self

from gpexplore.io.results.destinations import Inputs, check_writable, explained
from gpexplore.io.results.locks import exclusive
from gpexplore.runtime.errors import UserError

SYNC_SECONDS = 2.0


class RowFile:
    """`writer` is what to call the run, in messages."""

    def __init__(self, path: Path, writer: str, header: bytes = b"") -> None:
        self.name, self._path, self._writer, self._header = path, path.resolve(), writer, header
        self._synced, self._has_rows = time.monotonic(), False

    @contextmanager
    def opened(self, load: Callable[[BinaryIO], int], inputs: Inputs = ()) -> Iterator[Self]:
        """`load` reads the rows of an earlier run and gives their length, less a last one that was cut short.

        It refuses a file that is not of its kind, which is then left as it is.
        """
        check_writable(self.name, inputs)
        if self.name.exists() and not self.name.is_file():
            raise UserError(f"{self.name} is not an ordinary file, which a {self._writer} needs in order to resume.")
        busy = f"Another {self._writer} is writing {self.name}. Wait for it, or write elsewhere."
        with ExitStack() as held:
            with explained(self.name):
                self._path.parent.mkdir(parents=True, exist_ok=True)
                held.enter_context(exclusive(self._beside("lock"), busy))
                whole, self._has_rows = 0, self._path.exists()
                if self._has_rows:
                    with self._path.open("rb") as file:
                        whole = load(file)
                self._file = self._path.open("ab")
                held.callback(self._close)
                if whole < self._file.tell():
                    self._file.truncate(whole)
                if not whole:
                    self._file.write(self._header)
                    self._file.flush()
            yield self

    def append(self, lines: Iterable[bytes]) -> None:
        with explained(self.name):
            for line in lines:
                self._file.write(line)
                self._has_rows = True
            self._file.flush()
            if time.monotonic() - self._synced > SYNC_SECONDS:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()

    def rewrite(self, lines: Iterable[bytes]) -> None:
        draft = self._beside("part")
        with explained(self.name):
            try:
                with draft.open("wb") as file:
                    file.write(self._header)
                    file.writelines(lines)
                    file.flush()
                    os.fsync(file.fileno())
                shutil.copymode(self._path, draft)
                self._file.close()  # Windows replaces no open file
                draft.replace(self._path)
                self._file = self._path.open("ab")
            finally:
                draft.unlink(missing_ok=True)

    def _close(self) -> None:
        with suppress(OSError):  # a full disk, which has been reported
            self._file.close()
        if not self._has_rows:
            self._path.unlink(missing_ok=True)

    def _beside(self, suffix: str) -> Path:
        return self._path.with_name(f".{self._path.name}.{suffix}")
