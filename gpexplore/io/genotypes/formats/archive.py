"""A zip archive, as laboratories send them: files of calls among reports, maps and notes."""

import shutil
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from gpexplore.io import limits
from gpexplore.io.files import COMPANIONS, split_name
from gpexplore.io.genotypes.call_codes import CallCodes
from gpexplore.io.genotypes.formats.dart import SILICO
from gpexplore.io.genotypes.genotype_file import GenotypeFile, NotGenotypes
from gpexplore.io.genotypes.joins import join_genotypes
from gpexplore.io.genotypes.registry import BY_GUESSING, FORMATS, Candidate, Format, format_of
from gpexplore.io.tables.text import first_bytes, open_bytes
from gpexplore.io.tables.workbooks import ZIP_START
from gpexplore.io.wording import examples
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.job import checkpoint
from gpexplore.runtime.messages import marked

DOCUMENTS = {".pdf", ".doc", ".docx", ".html", ".png", ".jpg", ".md", ".log", ".md5", ".tbi", ".csi", ".nosex", ".json"}
MOST_FILES = 1000


def _is_archive(path: Path) -> bool:
    """A workbook is a zip too."""
    if first_bytes(path, 4) != ZIP_START or path.suffix.lower() in (".xlsx", ".xlsm", ".ods", *DOCUMENTS):
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return "[Content_Types].xml" not in archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        return True


@FORMATS.register("zip", Format(label="zip archive", order=0, recognises=lambda file: _is_archive(file.path)))
def read_archive(file: Candidate) -> GenotypeFile:
    """Files in a program's format are read and joined; only if there is none, its tables of calls."""
    with TemporaryDirectory(prefix="gpexplore-") as folder:
        members = _unpack(file.path, Path(folder), [limits.ARCHIVE_BYTES], True)
        companions = {ending for others in COMPANIONS.values() for ending in others}
        paths = [path for path in members if split_name(path)[1] not in companions | DOCUMENTS]
        read = _read_members(file, paths, guessing=False) or _read_members(file, paths, guessing=True)
    if not read:
        raise UserError(f"{file.path.name} holds no genotypes ({examples((path.name for path in members), 8)}).")
    stems = {split_name(path)[0] for path in read}
    file.notes.append(f"In {file.path.name}, the calls are in {examples((path.name for path in read), 8)}.")
    if unused := [p.name for p in members if p not in read and (p in paths or split_name(p)[0] not in stems)]:
        file.notes.append(f"Its other files are not used ({examples(unused, 8)}).")
    joined = join_genotypes(list(read.values()), file.notes)
    return replace(joined, format=f"{joined.format}, zipped")


def _read_members(file: Candidate, paths: list[Path], guessing: bool) -> dict[Path, GenotypeFile]:
    read, notes = {}, {}
    for path in paths:
        member = Candidate(path, file.options, file.clues, [])
        with member.opened:
            try:
                found = format_of(member)
            except UserError:  # not text
                continue
            if (found.order == BY_GUESSING) != guessing or found.function is read_archive:
                continue
            if guessing and not _is_mostly_calls(member):
                continue
            try:
                calls = found.function(member)
            except NotGenotypes:
                continue
            except UserError as error:
                raise UserError(f"In {file.path.name}: {marked(error)}", error.setting) from None
        read[path] = replace(calls, name=path.name, format=calls.format or found.label)
        notes[path] = member.notes
    # DArT sends both reports for one order. Presence is dominant, and scores largely the fragments that carry the SNPs.
    if snps := {path: calls for path, calls in read.items() if calls.format != SILICO}:
        file.notes += [
            f"{path.name} scores only presence and absence (SilicoDArT), so it is not joined to the SNPs. "
            "To use it, unpack it."
            for path in read
            if path not in snps
        ]
        read = snps
    file.notes += [note for path in read for note in notes[path]]
    return read


def _is_mostly_calls(file: Candidate) -> bool:
    sample = [row.cells[1:200] for row in file.rows.sample[1:]]
    codes, cells = CallCodes.for_table(sample, file.options), [cell for row in sample for cell in row if cell]
    return max(map(len, sample), default=0) > 4 and 3 * sum(map(codes.is_call, cells)) > 2 * len(cells)


def _unpack(path: Path, folder: Path, room: list[int], with_inner: bool) -> list[Path]:
    """A member keeps only its own name, in a numbered folder, so no name leads out of `folder`."""
    paths, folders = [], dict[PurePosixPath, Path]()
    with open_bytes(path) as stream:
        try:
            archive = zipfile.ZipFile(stream)
            members = {PurePosixPath(m.filename.replace("\\", "/")): m for m in archive.infolist() if not m.is_dir()}
            room[0] -= sum(member.file_size for member in members.values())
            limits.check_limit(path, limits.ARCHIVE_BYTES - room[0], limits.ARCHIVE_BYTES, "bytes when unpacked")
            limits.check_limit(path, len(members), MOST_FILES, "files")
            for name, member in sorted(members.items()):
                if name.name.startswith(".") or not name.name:
                    continue
                checkpoint()
                home = folders.setdefault(name.parent, folder / str(len(folders)))
                home.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as packed, (target := home / name.name.replace(":", "_")).open("wb") as copy:
                    shutil.copyfileobj(packed, copy)
                paths.append(target)
        except UserError:
            raise
        except RuntimeError:
            raise UserError(f"{path.name} has a password, or an unusual compression. Unpack it first.") from None
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError):
            raise UserError(f"{path.name} is damaged or incomplete: it does not unpack. Copy it again.") from None
    for index, inner in enumerate([each for each in paths if with_inner and _is_archive(each)]):
        paths.remove(inner)
        paths += _unpack(inner, folder / f"inner-{index}", room, False)
    return paths
