"""Frames, series and arrays as a data set. Those with an index join by it, and bare arrays by position."""

import csv
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from gpexplore.io import limits
from gpexplore.io.dataset import Dataset, cells_of, check_present, read_genotyped, with_tables
from gpexplore.io.genotypes.genotype_file import BLOCK_CALLS, GenotypeFile, checked_ids, pack_calls
from gpexplore.io.maps.positions import build_map
from gpexplore.io.options import INDIVIDUALS_IN_ROWS, ReadOptions
from gpexplore.io.relationships import checked_relationships
from gpexplore.io.tables.rows import WORKBOOK
from gpexplore.io.tables.table import TextTable
from gpexplore.runtime.arrays import Array, blocks
from gpexplore.runtime.errors import UserError

GENOTYPES = Path("genotypes")
ID_NAMES = {"id", "iid", "taxa", "unnamed: 0"}
_DIGITS = "%.10g"


def in_memory(given: Any) -> bool:
    """Whether it holds data, and not the names of files."""
    names = given if isinstance(given, list | tuple) else [given]
    return given is not None and not all(isinstance(name, str | PathLike) for name in names)


def assemble_dataset(
    genotypes: Any, phenotypes: Any, marker_map: Any, pedigree: Any, relationships: Any, options: ReadOptions
) -> Dataset:
    """Each part is in memory, or the path of a file."""
    id_column = options.id_column
    if isinstance(phenotypes, Mapping):  # of ids to values, or of names to columns
        has_columns = any(map(pd.api.types.is_list_like, phenotypes.values()))
        phenotypes = pd.DataFrame(phenotypes) if has_columns else pd.Series(phenotypes)
    rows = relationships if genotypes is None else genotypes
    if in_memory(rows):
        rows = _indexed(rows, phenotypes)
    records: Sequence[Path] | TextTable = _paths(phenotypes)
    marker_map, pedigree = _labelled(marker_map, "marker_map", "marker"), _labelled(pedigree, "pedigree", "id")
    check_present(*_paths(phenotypes), marker_map, pedigree)

    def clues() -> list[set[str]]:
        if isinstance(phenotypes, pd.Series | pd.DataFrame):
            return _cells_in(phenotypes)
        return cells_of(next(iter(_paths(phenotypes)), None if in_memory(phenotypes) else pedigree), options)

    with TemporaryDirectory() as folder:
        calls: Any = _paths(genotypes)
        if in_memory(genotypes):
            calls = _numeric_calls(rows, options) or _as_file(rows, Path(folder))
            options = replace(options, orientation=INDIVIDUALS_IN_ROWS)
        matrix = _matrix(_indexed(relationships, phenotypes)) if in_memory(relationships) else _path(relationships)
        genotyped = read_genotyped(calls, matrix, options, clues)
    factors = frozenset[str]()
    if in_memory(phenotypes):
        frame = _records(phenotypes, rows.index if in_memory(rows) else pd.Index(genotyped.file.ids), id_column)
        factors = frozenset(str(name) for name, kind in frame.dtypes.items() if kind == "category")
        records = _as_table(frame, "phenotypes")
        options = replace(options, id_column=records.names[0], decimal=options.decimal or "point")
    dataset = with_tables(genotyped, records, marker_map, pedigree, options)
    if not (table := dataset.phenotypes):
        return dataset
    # Only a column that the user named settles whether the records are of hybrids.
    as_given = replace(table.options, id_column=id_column)
    return replace(dataset, phenotypes=replace(table, options=as_given, factors=table.factors | factors))


def _cells_in(phenotypes: pd.Series | pd.DataFrame) -> list[set[str]]:
    """Those of its index and of each column that may hold ids, to tell which way a table of genotypes lies."""
    frame = pd.DataFrame(phenotypes)
    levels = [] if _only_counts(frame.index) else map(frame.index.get_level_values, range(frame.index.nlevels))
    return [set(_texts(each)) for each in (*levels, *(column for _, column in frame.iloc[:, :50].items()))]


def _indexed(given: Any, phenotypes: Any) -> pd.DataFrame:
    """Genotypes or relationships with their ids as the index. A bare array takes those of its phenotypes."""
    if isinstance(given, pd.DataFrame):
        if isinstance(phenotypes, pd.Series | pd.DataFrame) and not _only_counts(phenotypes.index):
            known = set(_texts(phenotypes.index))
            if _matches(given.columns, known) > _matches(given.index, known) == 0:
                raise UserError("The genotypes have their individuals in columns. Give their transpose, .T.")
        first = given.iloc[:, 0] if given.shape[1] else pd.Series()
        is_id = str(first.name).lower() in ID_NAMES or (first.dtype.kind == "O" and first.is_unique)
        return given.set_index(first.name) if _only_counts(given.index) and is_id else given
    array = _array(given, "genotypes")
    if array.ndim != 2:
        raise UserError("The genotypes must have a row for each individual and a column for each marker.")
    if phenotypes is not None and not in_memory(phenotypes):
        raise UserError("A bare array has no ids to find in a file. Give a DataFrame that has them as its index.")
    index = None
    if isinstance(phenotypes, pd.Series | pd.DataFrame):
        _check_one_each(len(phenotypes), len(array))
        index = phenotypes.index
    return pd.DataFrame(array, index, [f"m{number + 1}" for number in range(array.shape[1])], copy=False)


def _numeric_calls(frame: pd.DataFrame, options: ReadOptions) -> GenotypeFile | None:
    """Where the numbers can only be allele counts. Any other coding is for the reader of tables to make out."""
    limits.check_size(GENOTYPES, *frame.shape)
    ids = checked_ids(GENOTYPES, _texts(frame.index))
    if options.missing_call or not _is_numeric(frame):
        return None
    calls, ploidy = _numbers(frame).T, int(options.ploidy or 2)
    if not (np.fmin.reduce(calls, None) >= 0 and 1 < np.fmax.reduce(calls, None) <= ploidy):
        return None
    parts = (np.array(calls[block], np.float32, order="C") for block in blocks(len(calls), BLOCK_CALLS // len(ids)))
    genotypes = replace(pack_calls(GENOTYPES, parts, ploidy), map=build_map(_texts(frame.columns)))
    return GenotypeFile(ids, genotypes, "in memory", GENOTYPES.name)


def _as_file(frame: pd.DataFrame, folder: Path) -> Path:
    named = frame.set_axis(_texts(frame.index)).set_axis(
        [f"m{n}" if n.isdigit() else n for n in _texts(frame.columns)], axis=1
    )
    path = folder / GENOTYPES
    if not _is_numeric(frame):
        named.to_csv(path, index_label="id", na_rep="NA", float_format=_DIGITS)
        return path
    # pandas would format each of millions of calls, where there are only three or four distinct ones.
    numbers = _numbers(frame)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerow(["id", *named.columns])
        for block in blocks(len(frame), BLOCK_CALLS // frame.shape[1]):
            codes, distinct = pd.factorize(numbers[block].ravel())
            texts = np.array([*(_DIGITS % value for value in distinct), "NA"], object)
            for name, row in zip(named.index[block], texts[codes].reshape(-1, frame.shape[1]), strict=True):
                quoted = name.replace('"', '""')
                file.write(f'"{quoted}",{",".join(row.tolist())}\r\n')
    return path


def _is_numeric(frame: pd.DataFrame) -> bool:
    return bool(frame.size) and all(kind.kind in "iuf" for kind in set(frame.dtypes))


def _numbers(frame: pd.DataFrame) -> Array:
    plain = all(isinstance(kind, np.dtype) for kind in set(frame.dtypes))
    return frame.to_numpy() if plain else frame.to_numpy(float, na_value=np.nan)


def _matrix(frame: pd.DataFrame) -> Any:
    ids = checked_ids(Path("relationships"), _texts(frame.index))
    if frame.shape[0] != frame.shape[1]:
        raise UserError("The relationships must have a row and a column for each individual.")
    if set(across := _texts(frame.columns)) == set(ids):
        frame = frame.set_axis(across, axis=1)[list(ids)]
    return checked_relationships(ids, frame.to_numpy(float), "relationships")


def _records(given: Any, genotyped: pd.Index, id_column: str | None) -> pd.DataFrame:
    """The phenotypes with their ids as the first column."""
    if not isinstance(given, pd.Series | pd.DataFrame):
        array = _array(given, "phenotypes")
        _check_one_each(len(array) if array.ndim else 0, len(genotyped))
        array = array.reshape(len(array), -1)
        names = ["phenotype"] if array.shape[1] == 1 else [f"phenotype{k + 1}" for k in range(array.shape[1])]
        given = pd.DataFrame(array, genotyped, names)
    if isinstance(given, pd.Series):
        given = given.to_frame("phenotype" if given.name is None else given.name)
    frame = given.reset_index() if given.index.nlevels > 1 else given
    if id_column is None and not frame.index.equals(genotyped):
        id_column = _id_column(frame, genotyped)
    if id_column is not None and id_column != frame.index.name:
        if id_column not in frame:
            raise UserError(f"The phenotypes have no column {id_column}.", "id_column")
        frame = frame.set_index(id_column)
    name = frame.index.name
    return frame.rename_axis("(id)" if name is None or name in frame else name).reset_index()


def _id_column(frame: pd.DataFrame, genotyped: pd.Index) -> Any:
    """The column that names the individuals, where the index only numbers the rows."""
    if _only_counts(genotyped) or frame.index.name is not None or frame.index.dtype.kind not in "iu":
        return None
    known = set(_texts(genotyped))
    found = {name: _matches(column, known) for name, column in frame.items()}
    best = max(found, key=lambda name: found[name], default=None)
    if best is not None and 2 * found[best] > _matches(frame.index, known):
        return best
    if _only_counts(frame.index):
        raise UserError(
            "The genotypes have ids and the phenotypes only row numbers. Put the ids in their index, or give "
            ".to_numpy() to join them by position."
        )
    return None


def _labelled(given: Any, what: str, label: str) -> Path | TextTable | None:
    if not in_memory(given):
        return _path(given)
    if not isinstance(given, pd.DataFrame):
        raise UserError(f"{what} takes a path or a DataFrame, not a {type(given).__name__}.")
    numbered = given.index.name is None and given.index.dtype.kind in "iu"
    return _as_table(given if numbered or label in given else given.rename_axis(label).reset_index(), what)


def _as_table(frame: pd.DataFrame, name: str) -> TextTable:
    if frame.empty:
        raise UserError(f"There is nothing in {name}.")
    columns = tuple(tuple(_texts(column)) for _, column in frame.items())
    return TextTable(Path(name), WORKBOOK, tuple(_texts(frame.columns)), columns, tuple(range(1, len(frame) + 1)))


def _texts(values: pd.Index | pd.Series) -> list[str]:
    """As a file would hold them, so that the id 7 is the same whether it came as 7, 7.0 or "7"."""
    return [
        "" if gap else repr(value + 0.0).removesuffix(".0") if isinstance(value, float | bool) else str(value).strip()
        for value, gap in zip(values.tolist(), np.asarray(pd.Series(values.tolist()).isna()), strict=True)
    ]


def _matches(values: pd.Index | pd.Series, known: Collection[str]) -> int:
    return sum(text in known for text in set(_texts(values)))


def _only_counts(index: pd.Index) -> bool:
    return index.name is None and index.dtype.kind in "iu" and index.equals(pd.RangeIndex(len(index)))


def _array(given: Any, what: str) -> Any:
    if hasattr(given, "toarray"):  # SciPy's sparse arrays
        return given.toarray()
    if isinstance(given, np.ma.MaskedArray):
        return np.ma.filled(given.astype(float), np.nan)
    try:
        return np.asarray(given)
    except ValueError as error:
        raise UserError(f"The {what} are no array: {error}") from None


def _check_one_each(phenotypes: int, individuals: int) -> None:
    if phenotypes != individuals:
        raise UserError(
            f"An array joins by position, but there are {phenotypes:,} phenotypes for {individuals:,} rows of "
            "genotypes. Give one for each individual, with NaN where it is not known."
        )


def _paths(given: Any) -> Sequence[Path]:
    if given is None or in_memory(given):
        return []
    return [Path(path) for path in (given if isinstance(given, list | tuple) else [given])]


def _path(given: Any) -> Path | None:
    return None if given is None or in_memory(given) else Path(given)
