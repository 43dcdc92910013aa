"""Which files belong together."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gpexplore.runtime.errors import UserError

COMPANIONS = {".bed": (".bim", ".fam"), ".ped": (".map",)}
# Indexes and logs that travel with genotype files.
SIDE_FILES = {".tbi", ".csi", ".log", ".nosex", ".md5"}


@dataclass(frozen=True)
class DatasetFiles:
    genotypes: Path
    phenotypes: Path | None = None
    marker_map: Path | None = None
    pedigree: Path | None = None


def split_name(path: Path) -> tuple[str, str]:
    """The stem and the lower-case extension, looking through .gz."""
    bare = Path(path.stem) if path.suffix.lower() in (".gz", ".bgz") else path
    return bare.stem, bare.suffix.lower()


def companion(path: Path, extension: str) -> Path:
    stem, own = split_name(path)
    for ending in (extension, extension.upper(), extension + ".gz"):
        if (candidate := path.with_name(stem + ending)).is_file():
            return candidate
    raise UserError(f"{path.name} needs {stem}{extension} beside it, as a PLINK {own} file is not complete alone.")


def main_file(path: Path) -> Path:
    """The .bed or .ped, where the user named another file of its set or only the prefix."""
    extension = split_name(path)[1]
    for main, others in COMPANIONS.items():
        if extension in others:
            return companion(path, main)
        if not path.exists() and (with_extension := Path(f"{path}{main}")).is_file():
            return with_extension
    return path


def sort_uploads(paths: Sequence[Path]) -> Path:
    """Of genotype files that were given together, the one to read."""
    paths = [path for path in paths if path.suffix.lower() not in SIDE_FILES]
    if not paths:
        raise UserError("No genotype file was given.")
    listing = ", ".join(sorted(path.name for path in paths))
    by_name = {split_name(path): path for path in paths}
    stems = {stem for stem, _ in by_name}
    extensions = {extension for _, extension in by_name}
    problems = []
    for main, others in COMPANIONS.items():
        members = (main, *others)
        if extensions.isdisjoint(members) or not extensions <= {".bed", ".bim", ".fam", ".ped", ".map"}:
            continue
        if len(stems) > 1:
            raise UserError(f"The files of a PLINK set must have one name and differ only in extension: {listing}.")
        stem = next(iter(stems))
        absent = [stem + extension for extension in members if extension not in extensions]
        if not absent:
            return by_name[stem, main]
        problems.append((main not in extensions, absent))
    if problems:
        raise UserError(f"The PLINK set {listing} lacks {' and '.join(min(problems)[1])}. Give its files together.")
    if len(paths) > 1:
        raise UserError(f"Give one genotype file, or the files of one PLINK set, not {listing}.")
    return paths[0]


def find_datasets(folder: Path) -> dict[str, DatasetFiles]:
    """The sub-folders that hold genotypes, by name."""
    try:
        folders = sorted(path for path in folder.iterdir() if path.is_dir())
    except OSError as error:
        raise UserError(f"The data folder {folder} cannot be read: {error.strerror}.") from None
    if not (found := {path.name: files for path in folders if (files := dataset_in(path))}):
        raise UserError(f"{folder} holds no data set: each is a folder with a file named genotypes.*.")
    return found


def dataset_in(folder: Path) -> DatasetFiles | None:
    if not (genotypes := _files(folder, "genotypes")):
        return None
    try:
        others = [_only_file(folder, role) for role in ("phenotypes", "map", "pedigree")]
        return DatasetFiles(sort_uploads(genotypes), *others)
    except UserError as error:
        raise UserError(f"In the data set {folder.name}: {error}") from None


def _files(folder: Path, role: str) -> list[Path]:
    return sorted(path for path in folder.glob(f"{role}.*") if path.is_file())


def _only_file(folder: Path, role: str) -> Path | None:
    files = _files(folder, role)
    if len(files) > 1:
        raise UserError(f"Keep only one of {', '.join(path.name for path in files)}.")
    return files[0] if files else None
