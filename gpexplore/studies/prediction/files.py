"""The tables and the summary that `predict` writes."""

import json

from gpexplore.io.results.outputs import csv_text, workbook_bytes
from gpexplore.studies.prediction.predict import Prediction
from gpexplore.studies.saved_model.archive import FILE_NAME, model_bytes

REPORT = "report.html"


def prediction_files(prediction: Prediction) -> dict[str, bytes]:
    advice = prediction.advice
    tables = {
        "predictions.csv": prediction.table,
        "validation.csv": prediction.validation,
        "marker_effects.csv": prediction.marker_effects,
        "fixed_effects.csv": prediction.fixed_effects,
        "parents.csv": prediction.parents,
        "crosses.csv": prediction.crosses,
        "contributions.csv": prediction.contributions,
        "pairs.csv": prediction.pairs,
        "learning_curve.csv": advice.outlook.table() if advice else None,
    }
    summary = {**prediction.summary, **({"planning": advice.plain()} if advice else {}), "notes": prediction.notes}
    return {
        **{name: csv_text(table).encode() for name, table in tables.items() if table is not None},
        **({FILE_NAME: model_bytes(prediction.model)} if prediction.model else {}),
        "predictions.xlsx": workbook_bytes(prediction.table, "Predictions"),
        "summary.json": (json.dumps(summary, indent=2, allow_nan=False) + "\n").encode(),
    }
