"""Tables as the bytes of a file, with users' text kept as text."""

from io import BytesIO

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_text(table: pd.DataFrame, header: bool = True) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text_columns = table.select_dtypes(exclude=["number", "bool"]).columns
    safe = table.assign(**{name: table[name].map(_inert) for name in text_columns}).rename(columns=_inert)
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def workbook_bytes(table: pd.DataFrame, sheet_name: str) -> bytes:
    """Every text goes in a text cell, exactly as typed."""
    from xlsxwriter import Workbook

    with Workbook(buffer := BytesIO(), {"in_memory": True, "nan_inf_to_errors": True}) as workbook:
        sheet, as_text = workbook.add_worksheet(sheet_name), workbook.add_format({"num_format": "@"})
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, 0, 24)
        for column, (name, values) in enumerate(table.items()):
            for row, value in enumerate([name, *values.tolist()]):
                if isinstance(value, str) and value.startswith("<r>"):  # which write_string would take for XML
                    sheet.write_rich_string(row, column, *value[:2], value[2:], as_text)
                elif isinstance(value, str):
                    sheet.write_string(row, column, value, as_text)
                elif not pd.isna(value):
                    sheet.write(row, column, value)
    return buffer.getvalue()


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
