"""A saved model, and what it says of a new batch."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gpexplore.genetics.marker_map import MarkerMap
from gpexplore.io.genotypes.alignment import align
from gpexplore.io.results.outputs import csv_text, workbook_bytes
from gpexplore.io.wording import counted, examples
from gpexplore.pipeline.inputs import take_source
from gpexplore.runtime.arrays import Floats
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import in_a_command, worded
from gpexplore.runtime.threads import serial_blas
from gpexplore.scenario.sources import Source
from gpexplore.studies.display import Displayed, Glance
from gpexplore.studies.saved_model.batch import Batch
from gpexplore.studies.saved_model.parts import Part

# With fewer of its markers, a model says too little of a batch.
LEAST_MATCHED = 0.5
MODEL_NAME = "the model"


@dataclass(frozen=True, eq=False)
class Column:
    """A column of predictions: the constant, plus some of the model's parts, each times a weight."""

    constant: float
    weights: Floats  # one to a part


@dataclass(frozen=True, eq=False, repr=False)
class Applied(Displayed):
    table: pd.DataFrame  # id, the model's columns of predictions, rank, distance, missing
    summary: dict[str, Any]
    notes: tuple[str, ...]

    @property
    def result(self) -> str:
        summary = self.summary
        return (
            f"{summary['trait']}: predicted {counted(summary['n'], 'individual')} from "
            f"{summary['n_markers'] - summary['n_markers_missing']:,} of the model's {summary['n_markers']:,} markers."
        )

    def glance(self) -> Glance:
        return Glance(self.result, {"table": self.table}, self.notes)

    def files(self) -> dict[str, bytes]:
        notes = [worded(note, in_a_command) for note in self.notes]
        return {
            "predictions.csv": csv_text(self.table).encode(),
            "predictions.xlsx": workbook_bytes(self.table, "Predictions"),
            "summary.json": (json.dumps({**self.summary, "notes": notes}, indent=2) + "\n").encode(),
        }


@dataclass(frozen=True, eq=False, repr=False)
class SavedModel:
    """`about` holds trait, model, version, n_training, ploidy, ranked_by, lower_is_better and farthest."""

    about: Mapping[str, Any]
    markers: MarkerMap
    mean: Floats
    variance: Floats
    parts: tuple[Part, ...]
    columns: Mapping[str, Column]

    def __repr__(self) -> str:
        about = self.about
        return (
            f"<saved model of {about['trait']}: {about['model']}, {len(self.mean):,} markers, "
            f"trained on {about['n_training']:,} individuals>"
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """For `load_model` and `gpexplore apply`. It replaces no file but another saved model."""
        from gpexplore.studies.saved_model.archive import save_model

        save_model(self, path)

    def predict(self, genotypes: Any, **reading: Any) -> Applied:
        """For a file in any format, a list of files, a DataFrame or an array.

        Keywords say how to read it; `pedigree` names the newcomers' parents, for a model that was fitted with one.
        """
        source = take_source(genotypes, None, reading)
        if reading:
            raise TypeError(f"predict takes no keyword {next(iter(reading))}: the model is already fitted.")
        return self.apply(source)

    def apply(self, source: Source) -> Applied:
        dataset, about = source.step(), self.about
        batch, ids = dataset.genotypes, np.array(dataset.ids, object)
        if batch.ploidy != about["ploidy"]:
            raise UserError(f"The model is for ploidy {about['ploidy']}, but {source.name} is read as {batch.ploidy}.")
        aligned = align(batch, self.markers, self.mean / about["ploidy"], source.name, MODEL_NAME)
        found = aligned.found.copy()
        found[found] = aligned.genotypes.n_missing < batch.n
        self._check_enough(found, source.name)
        asked = Batch(dataset.ids, aligned.genotypes, aligned.found, self.mean, dataset.pedigree)
        with serial_blas():
            table = pd.DataFrame({"id": ids, **self.values(asked)})
            distance, called = asked.distances(np.flatnonzero(found), self.variance)
        missing = 1 - called / len(found)
        # Too few calls would pull a prediction to the mean, where it would pass for an average individual.
        failed = missing > 1 - LEAST_MATCHED
        table.loc[failed, list(self.columns)] = np.nan
        merit = table[about["ranked_by"]]
        rank = np.round(merit / (merit.abs().max() or 1), 10).rank(ascending=about["lower_is_better"], method="min")
        table = table.assign(rank=rank.astype("Int64"), distance=distance, missing=missing)
        far = ~failed & (distance > about["farthest"])
        summary = {
            **{name: about[name] for name in ("trait", "model", "n_training")},
            "n": batch.n,
            "n_markers": len(found),
            "n_markers_missing": int(np.count_nonzero(~found)),
            "mean_distance": float(np.nanmean(distance)),
            "farthest_in_training": about["farthest"],
            "n_beyond_training": int(far.sum()),
        }
        of_parts = dict.fromkeys(note for part in self.parts for note in part.notes(asked))
        notes = (*dataset.notes, *aligned.notes, *_notes(summary, ids[far].tolist(), ids[failed].tolist()), *of_parts)
        return Applied(table.sort_values("rank", kind="stable", ignore_index=True), summary, notes)

    def values(self, batch: Batch) -> dict[str, Floats]:
        by_part = np.array([part.values(batch) for part in self.parts])
        return {name: column.constant + column.weights @ by_part for name, column in self.columns.items()}

    def _check_enough(self, found: np.ndarray, name: str) -> None:
        if found.mean() < LEAST_MATCHED:
            raise UserError(
                f"{name} has calls at only {int(found.sum()):,} of the model's {len(found):,} markers, and at least "
                "half are needed. Impute it to the model's markers, or fit the model again on those that both have."
            )


def _notes(summary: Mapping[str, Any], far: list[str], failed: list[str]) -> list[str]:
    lacking, markers = summary["n_markers_missing"], summary["n_markers"]
    notes = [
        f"Missing, and so held at the training set's mean: {lacking:,} of the model's {markers:,} markers."
        if lacking
        else f"All {markers:,} of the model's markers were found.",
        f"The new individuals lie at a mean distance of {summary['mean_distance']:.2f} from the training set's centre; "
        f"its own lie at about 1, and at most {summary['farthest_in_training']:.2f}.",
    ]
    if far:
        notes.append(
            f"Farther out than any training individual, and so predicted less surely: "
            f"{counted(len(far), 'individual')} ({examples(far)})."
        )
    if failed:
        notes.append(
            f"Left without a prediction, for lack of calls at half of the model's markers: "
            f"{counted(len(failed), 'individual')} ({examples(failed)})."
        )
    return notes
