"""Result files: whole or not at all, with users' text kept as text."""

import os
from collections.abc import Iterable, Mapping
from io import BytesIO
from pathlib import Path

import pandas as pd

from gpexplore.runtime.errors import UserError

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_text(table: pd.DataFrame, header: bool = True) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text_columns = table.select_dtypes(exclude=["number", "bool"]).columns
    safe = table.assign(**{name: table[name].map(_inert) for name in text_columns}).rename(columns=_inert)
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def workbook_bytes(table: pd.DataFrame, sheet_name: str) -> bytes:
    """Every text goes in a text cell, exactly as typed."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet(sheet_name)
    sheet.freeze_panes = "A2"
    sheet.column_dimensions["A"].width = 24

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(lambda found: f"_x{ord(found[0]):04X}_", value))
        text.data_type, text.number_format = "s", "@"
        return text

    for row in [table.columns, *table.itertuples(index=False)]:
        sheet.append([cell(value) for value in row])
    workbook.save(buffer := BytesIO())
    return buffer.getvalue()


def check_writable(paths: Iterable[Path], inputs: Iterable[Path | None] = ()) -> None:
    """Refuse before any work what `write_whole` would fail on, or would destroy."""
    read = [path for path in inputs if path and path.exists()]
    for path in paths:
        if path.is_dir():
            raise UserError(f"{path} is a folder; give a file name.")
        if path.exists() and any(path.samefile(other) for other in read):
            raise UserError(f"{path} is one of the inputs, and would be overwritten. Choose another --out.")
        nearest = next(parent for parent in path.absolute().parents if parent.exists())
        if not nearest.is_dir():
            raise UserError(f"{path} cannot be written, because {nearest} is a file.")
        if not os.access(nearest, os.W_OK):
            raise UserError(f"{path} cannot be written: no permission for {nearest}.")


def write_whole(files: Mapping[Path, bytes], outdated: Iterable[Path] = ()) -> None:
    """No file takes its name, and no outdated one is removed, until all of them are on the disk."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
                path.write_bytes(content)
                continue
            path = path.resolve()
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f".{path.name}.{os.getpid()}.part")
            drafts[path].write_bytes(content)
        for path in outdated:
            path.unlink(missing_ok=True)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}. Is it open in another program?") from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
