"""Files that arrive in pieces from a browser. Their names are for messages, and never decide where they lie."""

import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from gpexplore.io.dataset import Dataset, ReadOptions, read_dataset
from gpexplore.io.files import SIDE_FILES, DatasetFiles, sort_uploads
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.job import checkpoint

ROLES = ("genotypes", "phenotypes", "pedigree", "map")
MAX_FILES = 12
PIECE_BYTES = 2**21
_ENDING = re.compile(r"(\.[a-z0-9]{1,8})?(\.b?gz)?$")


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


def check_uploads(uploads: Uploads, cap: int, advice: str = "") -> None:
    """Refuse by names and sizes alone, before a byte is sent."""
    total = sum(upload.size for group in uploads.values() for upload in group)
    if total > cap:
        raise UserError(
            f"These files come to {-(-total // 10**6):,} MB, and the limit is {cap // 10**6:,} MB. {advice}".strip()
        )
    for role, group in uploads.items():
        if len(group) > (MAX_FILES if role == "genotypes" else 1):
            raise UserError(f"{len(group)} files are too many for the {role}.")


def named_files(uploads: Uploads) -> DatasetFiles:
    """The files by the names that the user knows, for messages and commands."""
    main = sort_uploads([Path(upload.name) for upload in uploads.get("genotypes", ())])
    others = (uploads.get(role) for role in ("phenotypes", "map", "pedigree"))
    return DatasetFiles(main, *(Path(group[0].name) if group else None for group in others))


def read_uploads(uploads: Uploads, options: ReadOptions) -> Dataset:
    """The readers need paths, so the files have names of ours in a private folder for as long as reading takes."""
    main = named_files(uploads).genotypes.name
    with TemporaryDirectory(prefix="gpexplore-") as folder:
        paths: dict[str, Path] = {}
        names: dict[str, str] = {}
        for role in ROLES:
            for upload in uploads.get(role, ()):
                ending = _ENDING.search(upload.name.lower())[0]  # type: ignore[index]
                if role == "genotypes" and ending in SIDE_FILES:
                    continue
                path = Path(folder, f"uploaded-{role}{ending}")
                upload.copy_to(path)
                names |= {str(path): upload.name, path.name: upload.name}
                if role != "genotypes" or upload.name == main:
                    paths[role] = path
        ours = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))

        def renamed(text: str) -> str:
            return ours.sub(lambda found: names[found[0]], text)

        try:
            others = {"marker_map": paths.get("map"), "pedigree": paths.get("pedigree")}
            dataset = read_dataset(paths["genotypes"], paths.get("phenotypes"), options=options, **others)
        except UserError as error:
            raise UserError(renamed(str(error)), error.setting) from None
    records = dataset.phenotypes
    if records:
        records = replace(records, table=replace(records.table, path=Path(renamed(records.table.path.name))))
    return replace(dataset, phenotypes=records, notes=tuple(map(renamed, dataset.notes)))
