"""The files of an analysis, the same as `gpexplore predict` writes."""

from dataclasses import replace

from gpexplore.io.results.outputs import csv_text, workbook_bytes
from gpexplore.plots.pages.prediction.report import report_html
from gpexplore.runtime.errors import UserError
from gpexplore.studies.prediction.decisions import model_from
from gpexplore.studies.prediction.files import REPORT
from gpexplore.studies.saved_model.archive import FILE_NAME, model_bytes
from gpexplore.studies.saved_model.saving import CannotSave
from gpexplore.ui.pages.prediction.step import Downloads
from gpexplore.ui.pages.prediction.study import Study


def _report(study: Study) -> bytes:
    """With the comparisons, the plan and the crosses that the user has looked at."""
    prediction = replace(study.predict(), advice=study.advice, mating=study.found.get("mating"))
    return report_html(prediction, study.loaded.overview, study.loaded.origin, [*study.comparisons.values()])


def _model(study: Study) -> bytes:
    try:
        return model_bytes(model_from(study.loaded.source, study.predict()))
    except CannotSave as reason:
        raise UserError(f"This model cannot be saved: {reason}.") from None


DOWNLOADS: Downloads = {
    "Report (HTML)": (REPORT, _report),
    "Predictions (CSV)": ("predictions.csv", lambda study: csv_text(study.predict().table).encode()),
    "Predictions (Excel)": ("predictions.xlsx", lambda study: workbook_bytes(study.predict().table, "Predictions")),
    "Saved model (for new batches)": (FILE_NAME, _model),
}
