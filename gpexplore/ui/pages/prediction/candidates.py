"""The sortable, searchable table of predictions."""

from typing import Any

import param

from gpexplore.plots.pages.prediction.ranking import ranking_reading, shown_columns
from gpexplore.studies.prediction.predict import Prediction
from gpexplore.ui.pages.prediction.parts import FILLING, STYLES
from gpexplore.ui.scripted import Scripted


class Candidates(Scripted):
    table = param.Dict({}, doc="What `candidate_columns` gives.")

    script = "pages/candidates.js"

    def __init__(self) -> None:
        super().__init__(stylesheets=STYLES, css_classes=["candidates"], **FILLING)


def candidate_columns(prediction: Prediction) -> dict[str, Any]:
    shown, table = shown_columns(prediction), prediction.table
    rounded = table[[each.key for each in shown]].round({each.key: each.digits + 3 for each in shown}).astype(object)
    values = rounded.where(rounded.notna(), None)
    return {
        "id": table.id.tolist(),
        "phenotyped": prediction.phenotyped.tolist(),
        "columns": [vars(each) | {"values": values[each.key].tolist()} for each in shown],
        "unit": "crosses" if prediction.columns.parents else "individuals",
        "reading": ranking_reading(prediction),
    }
