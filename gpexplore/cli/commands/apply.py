"""Predict a new batch of genotypes from the model that predict saved."""

import argparse
from dataclasses import fields
from pathlib import Path

from gpexplore.cli.options import add_reading_options, print_notes
from gpexplore.io.options import ReadOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL.npz", help="the model.npz among predict's results")
    parser.add_argument(
        "--genotypes", type=Path, metavar="FILE", action="append", required=True, help="in any format; may be repeated"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="the folder for the results")
    parser.add_argument("--pedigree", type=Path, metavar="FILE", help="id, sire and dam, for a model fitted with one")
    add_reading_options(parser)


def main(options: argparse.Namespace) -> None:
    from gpexplore.cli.progress import with_progress
    from gpexplore.io.dataset import DatasetFiles
    from gpexplore.io.results.destinations import ResultFolder
    from gpexplore.studies.saved_model.archive import load_model

    model = load_model(options.model)
    inputs = [options.model, *DatasetFiles.of(options.genotypes, None, None, options.pedigree).paths()]
    out = ResultFolder(options.out, "apply", inputs, expected=["predictions.csv", "summary.json"])
    reading = {option.name: getattr(options, option.name) for option in fields(ReadOptions)}
    applied = with_progress(lambda finished: model.predict(options.genotypes, pedigree=options.pedigree, **reading))
    out.write(applied.files())
    print_notes(applied.notes)
    print(f"{applied.result} Results in {options.out}")
