from io import BytesIO

import numpy as np
import pandas as pd
from openpyxl import load_workbook
from python_calamine import CalamineWorkbook

from gpexplore.io.results.outputs import workbook_bytes

IDS = ["007", "=1+1", "1e5", " a ", "<r>x</r>", "<b>&", "http://a.b", "é\x01", "_x0041_"]


def test_every_id_comes_back_as_typed_and_as_text():
    written = workbook_bytes(pd.DataFrame({"id": IDS, "value": 1.5}), "Predictions")
    rows = CalamineWorkbook.from_filelike(BytesIO(written)).get_sheet_by_name("Predictions").to_python()
    assert rows == [["id", "value"], *([name, 1.5] for name in IDS)]
    assert {(cell.data_type, cell.number_format) for cell in load_workbook(BytesIO(written)).active["A"]} == {
        ("s", "@")
    }


def test_numbers_keep_their_kind_and_gaps_stay_empty():
    table = pd.DataFrame({"a": [0.1, np.nan], "b": pd.array([None, 2], "Int64"), "c": [True, False], "d": [None, "x"]})
    sheet = load_workbook(BytesIO(workbook_bytes(table, "Predictions"))).active
    assert list(sheet.values) == [("a", "b", "c", "d"), (0.1, None, True, None), (None, 2, False, "x")]
    assert sheet.freeze_panes == "A2"
