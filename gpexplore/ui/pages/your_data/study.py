"""One analysis of one data set, with the results that its steps have found so far."""

from dataclasses import dataclass

from gpexplore.scenario import Analysis
from gpexplore.studies.comparison import Comparison
from gpexplore.studies.observations import Columns
from gpexplore.studies.planning import Advice, Outlook
from gpexplore.studies.predict import Prediction, predict_from
from gpexplore.ui.pages.your_data.limits import check_size
from gpexplore.ui.pages.your_data.loading import Loaded


@dataclass(eq=False)
class Study:
    loaded: Loaded
    columns: Columns
    analysis: Analysis
    prediction: Prediction | None = None
    comparison: Comparison | None = None
    outlook: Outlook | None = None
    advice: Advice | None = None

    def predict(self) -> Prediction:
        if self.prediction is None:
            self.prediction = predict_from(self.loaded.source, self.columns, self.analysis, check=check_size)
        return self.prediction
