"""Finished rows on the disk, so that a long reproduction goes on from where it stopped."""

import hashlib
import json
import threading
from functools import lru_cache
from pathlib import Path

from gpexplore import __version__
from gpexplore.runtime.errors import UserError
from gpexplore.scenario.values import as_text
from gpexplore.studies.papers.cells import Cell, Part, Row
from gpexplore.studies.papers.materials import Fitted, fingerprint


class Journal:
    """One line of JSON to a row, under a digest of all that it depends on: rows of other settings never mix in."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._rows: dict[tuple[str, int], Row] = {}
        content = path.read_bytes() if path.is_file() else b""
        for line in content.splitlines():
            try:
                key, part, row = json.loads(line)
                self._rows[key, part] = dict(row)
            except (ValueError, TypeError):  # torn by a kill, and so computed again
                continue
        self._unfinished_line = not content.endswith(b"\n") and bool(content)

    def get(self, part: Part) -> Row | None:
        return self._rows.get((_digest(part[0]), part[1]))

    def add(self, part: Part, row: Row) -> None:
        key = _digest(part[0]), part[1]
        with self._lock:
            try:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with self._path.open("a", encoding="utf-8") as file:
                    file.write("\n" * self._unfinished_line + json.dumps([*key, row]) + "\n")
            except OSError as error:
                raise UserError(f"{self._path} cannot be written: {error.strerror}.") from None
            self._rows[key], self._unfinished_line = row, False


@lru_cache(maxsize=4096)
def _digest(cell: Cell) -> str:
    subject = cell.subject
    if scenario := cell.scenario:
        # A replicate does not depend on how many there are, so a later run can add more.
        named = sorted((name, as_text(value)) for name, value in scenario.given.items() if name != "replicates")
        subject = named, scenario.genotypes and fingerprint(scenario.genotypes)
    elif isinstance(subject, Fitted):
        subject = subject.identity
    return hashlib.sha256(repr((__version__, cell.function.__name__, subject)).encode()).hexdigest()[:20]
