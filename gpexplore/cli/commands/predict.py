"""Predict genetic values from your own genotypes and phenotypes."""

import argparse
from dataclasses import fields
from pathlib import Path

from gpexplore.cli.options import add_settings, given_settings, print_notes
from gpexplore.io.options import ReadOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--genotypes", type=Path, required=True, metavar="FILE", help="PLINK, VCF, HapMap or a table")
    parser.add_argument("--phenotypes", type=Path, required=True, metavar="FILE", help="a table with a column of ids")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    parser.add_argument("--trait", metavar="NAME", help="the column to predict, where there are several")
    parser.add_argument("--covariates", default="", metavar="A,B", help="columns to fit as fixed effects")
    parser.add_argument("--weights", metavar="COLUMN", help="a record's error variance is divided by its weight")
    parser.add_argument("--groups", metavar="COLUMN", help="validate by leaving out one of its values at a time")
    parser.add_argument("--map", type=Path, metavar="FILE", help="marker positions")
    parser.add_argument("--pedigree", type=Path, metavar="FILE", help="id, sire and dam")
    add_settings(parser, scenario_file=False)
    reading = parser.add_argument_group("for files with more than one reading")
    for option in fields(ReadOptions):
        reading.add_argument(f"--{option.name.replace('_', '-')}", help=option.metadata["help"], metavar="VALUE")


def main(options: argparse.Namespace) -> None:
    from gpexplore.cli.progress import with_progress
    from gpexplore.io.dataset import DatasetFiles
    from gpexplore.io.outputs import check_writable, write_whole
    from gpexplore.scenario import Analysis
    from gpexplore.scenario.sources import files_source
    from gpexplore.studies.observations import Columns
    from gpexplore.studies.predict import predict_from
    from gpexplore.studies.prediction_files import FILE_NAMES, prediction_files

    analysis = Analysis(**given_settings(options))
    files = DatasetFiles(options.genotypes, options.phenotypes, options.map, options.pedigree)
    reading = ReadOptions(**{option.name: getattr(options, option.name) for option in fields(ReadOptions)})
    covariates = tuple(name.strip() for name in options.covariates.split(",") if name.strip())
    columns = Columns(options.trait, covariates, options.weights, options.groups)
    check_writable([options.out / name for name in FILE_NAMES], vars(files).values())

    source = files_source(str(options.genotypes), files, reading)
    prediction = with_progress(lambda finished: predict_from(source, columns, analysis))
    write_whole({options.out / name: content for name, content in prediction_files(prediction).items()})
    print_notes(prediction.notes)
    summary = prediction.summary
    print(
        f"{summary['trait']}: h² {summary['h2']:.3f}, cross-validated r {summary['cv_r']:.3f}. Results in {options.out}"
    )
