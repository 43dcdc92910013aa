"""The drop zones, and the transfer of what is dropped on them, one requested piece at a time."""

from collections.abc import Callable, Mapping
from typing import Any

import param

from gpexplore.io.uploads import PIECE_BYTES, SEVERAL, Upload, after_choosing, check_uploads
from gpexplore.io.wording import examples
from gpexplore.runtime.errors import UserError
from gpexplore.ui.pages.prediction.limits import upload_cap
from gpexplore.ui.pages.prediction.parts import FILLING, STYLES
from gpexplore.ui.scripted import Scripted
from gpexplore.ui.session import Session

HINTS = {
    "genotypes": "Drop or choose VCF, PLINK, HapMap, a laboratory's report or zip, CSV or Excel",
    "phenotypes": "Drop or choose a table with a column of ids and one for each trait",
    "pedigree": "Optional: id, sire and dam",
    "map": "Optional: marker, chromosome and position",
    "relationships": "Instead of genotypes: your own matrix",
}
ELSEWHERE = "Gzip text files, convert them to PLINK .bed, or use the command gpexplore predict."


class DropZones(Scripted):
    slots = param.List([])
    chosen = param.Dict({}, doc="What each role's zone says that it holds.")

    script = "pages/uploader.js"


class Uploader:
    """The browser keeps the files, so the server can drop its copies and ask again when a reading changes."""

    def __init__(
        self,
        session: Session,
        changed: Callable[[], None],
        progress: Callable[[float, str], None],
        fail: Callable[[UserError], None],
        hints: Mapping[str, str] = HINTS,
    ) -> None:
        """`hints` has a drop zone's text for each role; all but the first two are optional."""
        self._roles = tuple(hints)
        slots = [
            {"role": role, "title": role.capitalize(), "hint": hint, "optional": place > 1, "several": role in SEVERAL}
            for place, (role, hint) in enumerate(hints.items())
        ]
        self.uploads: dict[str, list[Upload]] = {}
        self.zones = DropZones(
            lambda message: session.soon(lambda: self._hear(message)), slots=slots, stylesheets=STYLES, **FILLING
        )
        self._changed, self._progress, self._fail = changed, progress, fail
        self._places: dict[Upload, dict[str, int]] = {}  # where the browser keeps each file
        self._request = 0
        self._awaited: Upload | None = None
        self._then: Callable[[], None] = lambda: None
        session.on_close(self.discard)

    def fetch(self, then: Callable[[], None]) -> None:
        """Call `then` once every file is here whole."""
        self._then = then
        self._ask()

    def pause(self) -> None:
        self._awaited = None

    def discard(self) -> None:
        self.pause()
        for upload in self._all():
            upload.discard()

    def _all(self) -> list[Upload]:
        return [upload for group in self.uploads.values() for upload in group]

    def _ask(self) -> None:
        self._request += 1
        files = self._all()
        for upload in files:
            if not upload.is_whole:
                self._awaited = upload
                share = sum(each.received for each in files) / sum(each.size for each in files)
                self._progress(share, f"Uploading {share:.0%}")
                piece = {"start": upload.received, "stop": upload.received + PIECE_BYTES}
                self.zones.send({"request": self._request, **self._places[upload], **piece})
                return
        self.pause()
        self._then()

    def _hear(self, message: Any) -> None:
        try:
            match message:
                case {"role": str(role), "choice": int(choice), "files": list(files)} if role in self._roles:
                    chosen = [Upload(str(file["name"]), max(0, int(file["size"]))) for file in files]
                    self._choose(role, choice, chosen, bool(message.get("adding")))
                case {"request": self._request} if self._awaited:
                    # A browser cannot read a file that was saved again after it was chosen, and sends no piece.
                    self._awaited.append(bytes(message.get("piece", b"")))
                    self._ask()
        except UserError as error:
            self.pause()
            self._fail(error)

    def _choose(self, role: str, choice: int, chosen: list[Upload], adding: bool) -> None:
        group = after_choosing(self.uploads.get(role, ()), chosen, adding)
        uploads = {name: files for name, files in (self.uploads | {role: group}).items() if files}
        check_uploads(uploads, upload_cap(), ELSEWHERE)
        self.pause()
        for upload in set(self.uploads.get(role, ())).difference(group):
            upload.discard()
            self._places.pop(upload, None)
        self._places |= {upload: {"choice": choice, "index": index} for index, upload in enumerate(chosen)}
        self.uploads = uploads
        self.zones.chosen = {name: _describe(files) for name, files in uploads.items()}
        self._changed()


def _describe(group: list[Upload]) -> str:
    size = sum(upload.size for upload in group)
    amount = f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{-(-size // 1000)} kB"
    return f"{examples((upload.name for upload in group), 6)} ({amount})"
