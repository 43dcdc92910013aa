"""Test each marker for association with a trait, allowing for relatedness."""

import argparse

from gpexplore.cli.columns import add_column_options, given_columns
from gpexplore.cli.data import add_data_options, check_inputs, given_files, open_data
from gpexplore.cli.options import add_reading_options, add_settings, given_settings, print_notes
from gpexplore.pipeline.columns import SCAN_OPTIONS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    add_column_options(parser, SCAN_OPTIONS)
    add_settings(parser, scenario_file=False)
    add_reading_options(parser)


def main(options: argparse.Namespace) -> None:
    check_inputs(options, "gwas")

    from gpexplore.cli.progress import with_progress
    from gpexplore.io.results.destinations import ResultFolder
    from gpexplore.plots.pages.gwas.report import REPORT, SUMMARY, TABLE, scan_files
    from gpexplore.studies.gwas.scan import scan_analysis, scan_from

    analysis, columns = scan_analysis(given_settings(options)), given_columns(options)
    out = ResultFolder(options.out, "gwas", given_files(options).paths(), expected=[TABLE, SUMMARY, REPORT])
    source, origin = open_data(options)
    found = with_progress(lambda finished: scan_from(source, columns, analysis))
    out.write(scan_files(found, origin))
    print_notes([*found.notes, *[f"Cite these data: {origin.citation}"] * bool(origin.citation)])
    print(f"{found.glance().sentence} Results in {options.out}")
