"""The tables and the summary that `predict` writes."""

import json

from gpexplore.io.outputs import csv_text, workbook_bytes
from gpexplore.studies.predict import Prediction

FILE_NAMES = (
    "predictions.csv",
    "predictions.xlsx",
    "summary.json",
    "validation.csv",
    "marker_effects.csv",
    "pairs.csv",
)


def prediction_files(prediction: Prediction) -> dict[str, bytes]:
    tables = {
        "predictions.csv": prediction.table,
        "validation.csv": prediction.validation,
        "marker_effects.csv": prediction.marker_effects,
        "pairs.csv": prediction.pairs,
    }
    summary = {**prediction.summary, "notes": prediction.notes}
    return {
        **{name: csv_text(table).encode() for name, table in tables.items() if table is not None},
        "predictions.xlsx": workbook_bytes(prediction.table, "Predictions"),
        "summary.json": (json.dumps(summary, indent=2, allow_nan=False) + "\n").encode(),
    }
