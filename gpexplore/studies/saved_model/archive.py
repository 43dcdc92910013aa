"""model.npz: plain arrays and one JSON text, with a format number. Nothing in it is ever unpickled."""

import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import numpy as np

from gpexplore.genetics.marker_map import MarkerMap
from gpexplore.io.maps.positions import text_array
from gpexplore.io.results.destinations import check_writable, replace_file
from gpexplore.runtime.arrays import Array
from gpexplore.runtime.errors import UserError
from gpexplore.studies.saved_model.model import Column, SavedModel
from gpexplore.studies.saved_model.parts import PARTS, Part

FILE_NAME = "model.npz"
# New kinds of part may be added under one format; to change what an array means is a new one.
FORMAT = 1
MOST_BYTES = 4 * 2**30
_ABOUT = {
    "trait": str, "model": str, "version": str, "n_training": int, "ploidy": int, "ranked_by": str,
    "lower_is_better": bool, "farthest": float,
}  # fmt: skip
_TEXTS = ("names", "counted_alleles", "other_alleles")


def model_bytes(model: SavedModel) -> bytes:
    where = model.markers
    about = {
        **model.about,
        "chromosomes": where.chromosome_names,
        "parts": [part.kind for part in model.parts],
        "columns": {name: [column.constant, *column.weights.tolist()] for name, column in model.columns.items()},
    }
    arrays: dict[str, Any] = {
        "format": FORMAT,
        "about": json.dumps(about),
        "mean": model.mean,
        "variance": model.variance,
    }
    arrays |= {"chromosome": where.chromosome, "bp": where.bp, "cm": where.cm}
    arrays |= {name: np.array(texts.tolist(), str) for name in _TEXTS if (texts := getattr(where, name)) is not None}
    for index, part in enumerate(model.parts):
        arrays |= {f"part{index}_{name}": array for name, array in part.arrays().items()}
    np.savez_compressed(file := BytesIO(), **arrays)
    return file.getvalue()


def save_model(model: SavedModel, path: str | os.PathLike[str]) -> None:
    target = Path(path).expanduser()

    def check() -> None:
        if target.is_file() and target.stat().st_size:
            try:
                load_model(target)
            except UserError:
                raise UserError(f"{target} exists, and is not a saved model. Choose another name.") from None

    check_writable(target)
    replace_file(target, model_bytes(model), check)


def load_model(path: str | os.PathLike[str]) -> SavedModel:
    """The model.npz that `predict` saved. Its `predict` takes new genotypes."""
    path = Path(path).expanduser()
    try:
        with path.open("rb") as file:
            return read_model(file, path.name)
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None


def read_model(file: IO[bytes], name: str, most_bytes: float = MOST_BYTES) -> SavedModel:
    try:
        with zipfile.ZipFile(file) as entries, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            if (size := sum(entry.file_size for entry in entries.infolist())) > most_bytes:
                raise UserError(f"{name} unpacks to {size / 2**20:,.0f} MB; the limit is {most_bytes / 2**20:,.0f} MB.")
            if (version := int(arrays["format"])) != FORMAT:
                raise UserError(
                    f"{name} has format {version}, but this version reads format {FORMAT}. Update gpexplore."
                )
            return _model_of(arrays, name)
    except UserError:
        raise
    except (ValueError, TypeError, KeyError, IndexError, AttributeError, EOFError, zipfile.BadZipFile, zlib.error):
        raise UserError(f"{name} is not a model that predict saved, or it is damaged. Save it again.") from None


def _model_of(arrays: Mapping[str, Array], name: str) -> SavedModel:
    about = json.loads(str(arrays["about"]))
    if unknown := set(about["parts"]) - set(PARTS):
        raise UserError(f"{name} holds a kind of term ({min(unknown)[:20]}) that this version lacks. Update gpexplore.")
    mean, variance, bp, cm = (arrays[key].astype(np.float64) for key in ("mean", "variance", "bp", "cm"))
    texts = {key: text_array(arrays[key].tolist()) for key in _TEXTS if key in arrays}
    chromosome, chromosomes = arrays["chromosome"], tuple(map(str, about["chromosomes"]))
    parts = tuple(_part(PARTS[kind], arrays, index, len(mean)) for index, kind in enumerate(about["parts"]))
    numbers = {str(column): np.array(values, float) for column, values in about["columns"].items()}
    _require(
        all(isinstance(about[key], kind) for key, kind in _ABOUT.items()),
        all(each.shape == (len(mean),) for each in (mean, variance, bp, cm, chromosome, *texts.values())),
        _indexes(chromosome, len(chromosomes)),
        np.isfinite(mean).all() and (variance > 0).all() and len(mean) and about["ploidy"] > 0,
        parts and about["ranked_by"] in numbers,
        all(values.shape == (1 + len(parts),) for values in numbers.values()),
    )
    columns = {column: Column(float(values[0]), values[1:]) for column, values in numbers.items()}
    markers = MarkerMap(chromosome, chromosomes, bp, cm, **texts)
    return SavedModel({key: about[key] for key in _ABOUT}, markers, mean, variance, parts, columns)


def _part(kind: type[Part], arrays: Mapping[str, Array], index: int, markers: int) -> Part:
    own = {name: arrays[f"part{index}_{name}"] for name in kind.shapes}
    sizes = {"2": 2}
    for name, axes in kind.shapes.items():
        _require(*(sizes.setdefault(axis, size) == size for axis, size in zip(axes, own[name].shape, strict=True)))
        if name in kind.texts:
            _require(own[name].dtype.kind == "U", len(set(own[name].tolist())) == len(own[name]) > 0)
        else:
            _require(np.isfinite(own[name]).all())
    _require(_indexes(own["markers"], markers))
    return kind(**own)


def _indexes(array: Array, count: int) -> bool:
    return array.dtype.kind in "iu" and bool(((array >= 0) & (array < count)).all())


def _require(*conditions: object) -> None:
    if not all(conditions):
        raise ValueError
