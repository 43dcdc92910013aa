"""Files that arrive in pieces from a browser. Their names are for messages, and never decide where they lie."""

import os
import re
import threading
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from gpexplore.io.dataset import Dataset, ReadOptions, read_dataset
from gpexplore.io.files import SET_ENDINGS, DatasetFiles, sort_uploads, split_name
from gpexplore.io.phenotypes.joins import FILE_COLUMN
from gpexplore.io.phenotypes.records import Phenotypes
from gpexplore.io.relationships import PROGRAM_FILE
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.job import checkpoint
from gpexplore.runtime.messages import Message, marked

ROLES = ("genotypes", "phenotypes", "pedigree", "map", "relationships")
SEVERAL = ("genotypes", "phenotypes", "relationships")
MAX_FILES = 120
PIECE_BYTES = 2**21
_ENDING = re.compile(r"(\.012(?=\.indv|\.pos)|\.(?:grm|rel|mibs)(?:\.n)?(?=\.bin|\.id))?(\.[a-z0-9]{1,8})?(\.b?gz)?$")


class Upload:
    """Held in a file without a name, which no other program can open and which goes even if the server is killed."""

    def __init__(self, name: str, size: int) -> None:
        self.name = PurePosixPath(name.replace("\\", "/")).name[-200:] or "unnamed"
        self.size, self.received = size, 0
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    @property
    def is_whole(self) -> bool:
        return self.received == self.size

    def append(self, piece: bytes) -> None:
        if self.received + len(piece) > self.size or not piece:
            raise UserError(f"{self.name} changed while it was being sent. Choose it again.")
        try:
            with self._lock:
                self._file = self._file or TemporaryFile()  # noqa: SIM115  (closed by discard)
                self._file.seek(self.received)
                self._file.write(piece)
        except OSError as error:
            raise UserError(f"The server cannot store {self.name}: {error.strerror}.") from None
        self.received += len(piece)

    def discard(self) -> None:
        with self._lock:
            if self._file:
                self._file.close()
            self._file, self.received = None, 0

    def copy_to(self, path: Path) -> None:
        with path.open("wb") as copy:
            for start in range(0, self.size, PIECE_BYTES):
                checkpoint()
                with self._lock:
                    if self._file is None:
                        raise UserError(f"{self.name} is no longer here. Choose it again.")
                    self._file.seek(start)
                    piece = self._file.read(PIECE_BYTES)
                copy.write(piece)


Uploads = Mapping[str, Sequence[Upload]]


def after_choosing(earlier: Sequence[Upload], chosen: Sequence[Upload], adding: bool) -> list[Upload]:
    """New files replace the earlier ones, unless they complete a set, correct a file of one name, or are added."""

    def unit(upload: Upload) -> str:
        if matrix := PROGRAM_FILE.fullmatch(upload.name):
            return matrix[1]
        stem, extension = split_name(Path(upload.name))
        return stem if extension in SET_ENDINGS else upload.name

    belongs = bool(chosen) and set(map(unit, chosen)) <= set(map(unit, earlier))
    names = {upload.name for upload in chosen}
    return [upload for upload in earlier if (adding or belongs) and upload.name not in names] + list(chosen)


def check_uploads(uploads: Uploads, cap: int, advice: str = "") -> None:
    """Refuse by names and sizes alone, before a byte is sent."""
    total = sum(upload.size for group in uploads.values() for upload in group)
    if total > cap:
        raise UserError(
            f"These files come to {-(-total // 10**6):,} MB, and the limit is {cap // 10**6:,} MB. {advice}".strip()
        )
    for role, group in uploads.items():
        if len(group) > (MAX_FILES if role in SEVERAL else 1):
            raise UserError(f"{len(group)} files are too many for the {role}.")


def named_files(uploads: Uploads) -> DatasetFiles:
    """The files by the names that the user knows, for messages and commands."""
    return _files({role: [Path(upload.name) for upload in group] for role, group in uploads.items()})


def _files(paths: Mapping[str, list[Path]]) -> DatasetFiles:
    marker_map, pedigree = (next(iter(paths.get(role, ())), None) for role in ("map", "pedigree"))
    # GCTA's and PLINK's matrices come with a file of ids.
    matrices = [path for path in paths.get("relationships", ()) if not path.name.lower().endswith((".id", ".n.bin"))]
    if len(matrices) > 1:
        raise UserError("Give one relationship matrix.")
    matrix = next(iter(matrices or paths.get("relationships", [])), None)
    genotypes = sort_uploads(paths.get("genotypes", ())) if "genotypes" in paths or not matrix else ()
    return DatasetFiles(genotypes, tuple(paths.get("phenotypes", ())), marker_map, pedigree, matrix)


def read_uploads(uploads: Uploads, options: ReadOptions) -> Dataset:
    """The readers need paths, so the files have names of ours in a private folder for as long as reading takes."""
    named_files(uploads)
    with TemporaryDirectory(prefix="gpexplore-") as folder:
        paths: dict[str, list[Path]] = {}
        names = {folder + os.sep: ""}
        for role, group in uploads.items():
            for upload in group:
                ending = _ENDING.search(upload.name.lower())[0]  # type: ignore[index]
                stem = upload.name[: len(upload.name) - len(ending)]
                # The files of a set keep one stem.
                alias = f"uploaded-{zlib.crc32(f'{role}/{stem}'.encode(errors='replace')):08x}"
                upload.copy_to(path := Path(folder, alias + ending))
                names |= {path.name: upload.name, alias: stem}
                paths.setdefault(role, []).append(path)
        ours = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))

        def renamed(text: str | Exception) -> Message:
            return Message(ours.sub(lambda found: names[found[0]], marked(text)))

        try:
            dataset = read_dataset(**vars(_files(paths)), options=options)
        except UserError as error:
            raise UserError(renamed(error), error.setting) from None
    records = dataset.phenotypes and _with_own_names(dataset.phenotypes, renamed)
    return replace(dataset, phenotypes=records, notes=tuple(map(renamed, dataset.notes)))


def _with_own_names(records: Phenotypes, renamed: Callable[[str], str]) -> Phenotypes:
    table = replace(records.table, path=Path(renamed(records.table.path.name)))
    if records.parts and FILE_COLUMN in table.names:
        pairs = zip(table.names, table.columns, strict=True)
        columns = tuple(tuple(map(cache(renamed), cells)) if name == FILE_COLUMN else cells for name, cells in pairs)
        table = replace(table, columns=columns)
    return replace(records, table=table, parts=tuple((_with_own_names(p, renamed), rows) for p, rows in records.parts))
