"""Where results go. They arrive together or not at all, and replace only what gpexplore wrote."""

import csv
import hashlib
import json
import os
import shutil
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import pandas as pd

from gpexplore.io.results.locks import exclusive
from gpexplore.io.results.outputs import csv_text
from gpexplore.io.results.unlisted import UNLISTED
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import option

LISTING, LISTING_FORMAT = ".gpexplore.json", 1
PATIENCE_SECONDS = 60
# Naming one file of such a set, or only their prefix, reads the others too.
_FILE_SETS = (".bed", ".bim", ".fam", ".ped", ".map", ".pgen", ".pvar", ".psam")
_ELSEWHERE = f"It is left as it is: move it, or choose another {option('out')}."

Inputs = Iterable[str | os.PathLike[str] | None]
# By command, the digest of each file that it wrote.
Listing = dict[str, dict[str, str]]


class ResultFolder:
    """Make it before the work, so that a hopeless destination is refused at once; `write` when the work is done.

    A hidden file lists what each command wrote, with digests. A file that is not on it, or has changed since, is the
    user's. `expected` may name files that are sure to come, to be refused now instead of after the work.
    """

    def __init__(self, path: Path, command: str, inputs: Inputs = (), expected: Collection[str] = ()) -> None:
        self.path, self._command, self._inputs = Path(path), command, _with_companions(inputs)
        if self.path.exists() and not self.path.is_dir():
            raise UserError(f"{self.path} is a file; give a folder.")
        check_writable(self.path / LISTING)
        with explained(self.path):
            if expected and self.path.is_dir():
                with self._locked():
                    self._check(expected, self._listing())

    def write(self, files: Mapping[str, bytes], keep_earlier: bool = False) -> None:
        """The command's earlier files that are not among these go, unless `keep_earlier`."""
        with self.drafting(keep_earlier) as draft:
            for name, content in files.items():
                (draft / name).write_bytes(content)

    @contextmanager
    def drafting(self, keep_earlier: bool = False) -> Iterator[Path]:
        """As `write`, for files too large to hold: those put in the folder that this gives arrive when it ends."""
        with explained(self.path), _scratch_in(self.path) as scratch:
            (new := scratch / "new").mkdir()
            yield new
            digests = {path.name: _digest(path) for path in sorted(new.iterdir())}
            with self._locked():
                listing = self._listing()
                self._check(digests, listing)
                earlier = listing.get(self._command, {})
                outdated = [name for name in earlier if name not in digests and self._may_go(name, earlier)]
                listing[self._command] = (earlier if keep_earlier else {}) | digests
                stored = {"format": LISTING_FORMAT, "files": listing}
                (new / LISTING).write_text(json.dumps(stored, indent=1, sort_keys=True), encoding="utf-8")
                going = [*digests, *([] if keep_earlier else outdated), LISTING]
                # In this order, whatever a kill leaves is of one run, and is on the list beside it.
                moves = [(self.path / name, scratch / f"old-{name}") for name in going if (self.path / name).exists()]
                _move_all([*moves, *((new / name, self.path / name) for name in [LISTING, *digests])], self.path)

    def _locked(self) -> AbstractContextManager[None]:
        busy = f"Another run is writing to {self.path}. Wait for it, or choose another {option('out')}."
        return exclusive(self.path / ".gpexplore.lock", busy, PATIENCE_SECONDS)

    def _listing(self) -> Listing:
        try:
            stored = json.loads((self.path / LISTING).read_bytes())["files"]
            listing = {
                command: {name: digest for name, digest in files.items() if Path(name).name == name}
                for command, files in stored.items()
            }
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            listing = {}
        listed = {name for files in listing.values() for name in files}
        for command in UNLISTED.keys() - listing.keys():
            if found := {path.name: _digest(path) for path in UNLISTED[command](self.path) if path.name not in listed}:
                listing[command] = found
        return listing

    def _check(self, names: Iterable[str], listing: Listing) -> None:
        own = listing.get(self._command, {})
        for name in names:
            if not os.path.lexists(path := self.path / name):
                continue
            _check_not_read(path, self._inputs)
            if _is_as_listed(path, own):
                _check_not_protected(path)
                continue
            if other := next((command for command, files in listing.items() if _is_as_listed(path, files)), None):
                raise UserError(f"{path} is one of the results of {other}. Choose another {option('out')}.")
            reason = "has been changed since gpexplore wrote it" if name in own else "was not written by gpexplore"
            raise UserError(f"{path} {reason}. {_ELSEWHERE}")

    def _may_go(self, name: str, earlier: Mapping[str, str]) -> bool:
        path = self.path / name
        return _is_as_listed(path, earlier) and not _is_read(path, self._inputs) and not _is_protected(path)


class ResultTable:
    """One CSV file, which may replace an earlier table of these `columns` (or of most of them) and nothing else."""

    def __init__(self, path: Path, columns: Collection[str], inputs: Inputs = ()) -> None:
        self.path, self._columns = Path(path), set(columns)
        check_writable(self.path, inputs)
        self._check()

    def write(self, table: pd.DataFrame) -> None:
        replace_file(self.path, csv_text(table).encode(), self._check)

    def _check(self) -> None:
        if not self.path.is_file():  # reading a pipe would block
            return
        with explained(self.path), self.path.open("rb") as file:
            header = file.readline(2**16).decode(errors="replace")
        found = set(header.removesuffix("\n").removesuffix("\r").split(","))
        if "sweep_format" in found:
            raise UserError(f"{self.path} holds the results of a sweep. {_ELSEWHERE}")
        if header and not (found <= self._columns and 2 * len(found) > len(self._columns)):
            raise UserError(f"{self.path} exists, and is not an earlier result of this command. {_ELSEWHERE}")
        _check_not_protected(self.path)
        if header and not self._has_only_results():
            raise UserError(f"{self.path} has been changed since gpexplore wrote it. {_ELSEWHERE}")

    def _has_only_results(self) -> bool:
        """A remark or a row of means that the user has added lacks a replicate."""
        with explained(self.path), self.path.open(encoding="utf-8", errors="replace", newline="") as file:
            try:
                header, *rows = csv.reader(file)
            except csv.Error:
                return False
        column = header.index("replicate") if "replicate" in header else None
        return all(len(row) == len(header) and (column is None or row[column].isdecimal()) for row in rows if row)


def replace_file(path: Path, content: bytes, check: Callable[[], None]) -> None:
    """Whole or not at all. `check` refuses, at the last moment, to replace a file that must stay."""
    with explained(path):
        if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
            path.write_bytes(content)
            return
        target = path.resolve()
        with _scratch_in(target.parent) as scratch:
            (scratch / "new").write_bytes(content)
            check()
            _move_all([(scratch / "new", target)], target.parent)


def check_writable(path: Path, inputs: Inputs = ()) -> None:
    """Refuse a file that could not be made, or that the job reads."""
    if path.is_dir():
        raise UserError(f"{path} is a folder; give a file name.")
    _check_not_read(path, _with_companions(inputs))
    if path.exists() and not path.is_file():
        return
    nearest = next(parent for parent in path.absolute().parents if parent.exists())
    if not nearest.is_dir():
        raise UserError(f"Nothing can be written in {path.parent}, because {nearest} is a file.")
    if not os.access(nearest, os.W_OK):
        raise UserError(f"Nothing can be written in {path.parent}: no permission for {nearest}.")


def _with_companions(inputs: Inputs) -> list[Path]:
    paths = []
    for given in (Path(each).expanduser() for each in inputs if each):
        prefix = given.with_suffix("") if given.suffix.lower() in _FILE_SETS else given
        paths += [given, *(Path(f"{prefix}{ending}") for ending in _FILE_SETS)]
    return [path for path in paths if os.path.exists(path)]  # noqa: PTH110  (which, unlike Path's, never raises)


def _is_read(path: Path, inputs: Iterable[Path]) -> bool:
    return path.exists() and any(other.exists() and path.samefile(other) for other in inputs)


def _check_not_read(path: Path, inputs: Iterable[Path]) -> None:
    if _is_read(path, inputs):
        raise UserError(f"{path} is one of the inputs, and would be overwritten. Choose another {option('out')}.")


def _is_protected(path: Path) -> bool:
    return not path.stat().st_mode & stat.S_IWUSR


def _check_not_protected(path: Path) -> None:
    """Replacing a file needs only its folder's permission, but a user who made it read-only means to keep it."""
    if _is_protected(path):
        raise UserError(f"{path} is read-only. {_ELSEWHERE}")


def _is_as_listed(path: Path, digests: Mapping[str, str]) -> bool:
    return path.name in digests and path.is_file() and _digest(path) == digests[path.name]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _move_all(moves: Iterable[tuple[Path, Path]], folder: Path) -> None:
    """All, or none. Windows will not move a file that another program has open."""
    done: list[tuple[Path, Path]] = []
    try:
        for source, target in moves:
            with explained(source if source.parent == folder else target):
                source.replace(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            with suppress(OSError):
                target.replace(source)
        raise


@contextmanager
def _scratch_in(folder: Path) -> Iterator[Path]:
    """A hidden folder on the same disk. If the work fails, the folders that were made for it go too."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    # Not by mkdtemp: on Windows, files would keep its owner-only permissions.
    scratch = folder / f".gpexplore-{os.urandom(6).hex()}.part"
    try:
        scratch.mkdir()
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        with suppress(OSError):
            for path in made:
                path.rmdir()


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        hint = " Is it open in another program, such as Excel?" * (
            isinstance(error, PermissionError) and path.is_file()
        )
        raise UserError(f"{path} cannot be written: {error.strerror}.{hint}") from None
