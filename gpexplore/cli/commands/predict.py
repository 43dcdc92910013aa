"""Predict genetic values from your own genotypes and phenotypes."""

import argparse
from pathlib import Path

from gpexplore.cli.columns import add_column_options, given_columns
from gpexplore.cli.data import add_data_options, check_inputs, given_files, open_data
from gpexplore.cli.options import add_reading_options, add_settings, given_settings, print_notes
from gpexplore.cli.saved_analysis import fill_from_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    add_column_options(parser)
    parser.add_argument(
        "--relationships", type=Path, metavar="FILE", help="instead of genotypes: a square table, or GCTA's or PLINK's"
    )
    parser.add_argument(
        "--target-r", type=float, metavar="R", help="also say how many to phenotype for this cross-validated r"
    )
    parser.add_argument("--crosses", type=int, metavar="N", help="also list the N best crosses, and contributions")
    parser.add_argument("--delta-f", metavar="RATE", help="the inbreeding that those contributions may add (0.01)")
    parser.add_argument("scenario", nargs="?", type=Path, metavar="ANALYSIS.toml", help="a file saved from Your data")
    add_settings(parser, scenario_file=False)
    add_reading_options(parser)


def main(options: argparse.Namespace) -> None:
    if options.scenario:
        fill_from_file(options, add_arguments)
    check_inputs(options, "predict")

    from gpexplore.cli.progress import with_progress
    from gpexplore.io.results.destinations import ResultFolder
    from gpexplore.plots.pages.prediction.report import report_html
    from gpexplore.scenario import Analysis
    from gpexplore.studies.prediction.decisions import take_crossing, with_decisions
    from gpexplore.studies.prediction.files import REPORT, prediction_files
    from gpexplore.studies.prediction.overview import overview_of
    from gpexplore.studies.prediction.predict import predict_from

    settings = ({} if options.delta_f is None else {"delta_f": options.delta_f}) | given_settings(options)
    columns = given_columns(options)
    crossing = take_crossing(settings, options.crosses, columns)
    analysis = Analysis(**settings)
    inputs = given_files(options).paths()
    out = ResultFolder(options.out, "predict", inputs, expected=["predictions.csv", "summary.json", REPORT])
    source, origin = open_data(options)
    # Taken first, as a large fit may push the genotypes out of the cache.
    overview = with_progress(lambda finished: overview_of(source))
    prediction = with_progress(lambda finished: predict_from(source, columns, analysis, options.target_r))
    prediction = with_progress(lambda finished: with_decisions(source, prediction, *crossing))
    out.write({**prediction_files(prediction), REPORT: report_html(prediction, overview, origin)})

    print_notes([*prediction.notes, *[f"Cite these data: {origin.citation}"] * bool(origin.citation)])
    print(f"{prediction.result} Results in {options.out}")
    if prediction.advice:
        print(prediction.advice)
