"""Simulate a scenario and write its accuracy, one row to a replicate, as CSV."""

import argparse
import sys
from pathlib import Path

from gpexplore.cli.options import add_settings, given_settings, print_notes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser)
    parser.add_argument("--out", type=Path, metavar="FILE.csv", help="where to write (default: standard output)")


def main(options: argparse.Namespace) -> None:
    from gpexplore.cli.progress import with_progress
    from gpexplore.cli.simulation_files import check_files, check_not_a_sweep
    from gpexplore.io.outputs import check_writable, csv_text, write_whole
    from gpexplore.scenario import Scenario
    from gpexplore.studies.run import run

    check_files(options.scenario, options.out)
    scenario = Scenario(**given_settings(options))
    if options.out:
        inputs = [options.scenario, scenario.genotypes and Path(scenario.genotypes.name)]
        check_writable([options.out], inputs)
        check_not_a_sweep(options.out)
    table = with_progress(lambda finished: run(scenario, on_replicate=finished), scenario.replicates, "replicates")
    print_notes(table.attrs["notes"])
    if options.out:
        write_whole({options.out: csv_text(table).encode()})
    else:
        sys.stdout.write(csv_text(table))
