"""Write one replicate of a scenario as PLINK files, with its phenotypes and causal loci."""

import argparse
from pathlib import Path

from gpexplore.cli.options import add_settings, given_settings, print_notes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser)
    parser.add_argument("--replicate", type=int, default=1, metavar="K", help="which row of run (default: 1)")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the files")


def main(options: argparse.Namespace) -> None:
    from gpexplore.cli.progress import with_progress
    from gpexplore.cli.simulation_files import check_files
    from gpexplore.io.results.destinations import ResultFolder
    from gpexplore.scenario import Scenario
    from gpexplore.studies.simulate import FILE_NAMES, simulate, write_simulated

    check_files(options.scenario, None)
    scenario = Scenario(**given_settings(options))
    inputs = [options.scenario, scenario.genotypes and scenario.genotypes.name]
    out = ResultFolder(options.out, "simulate", inputs=inputs, expected=FILE_NAMES)
    simulated = with_progress(lambda finished: simulate(scenario, options.replicate))
    with out.drafting() as folder:
        with_progress(lambda finished: write_simulated(simulated, folder))
    print_notes(scenario.notes())
    print(f"{len(simulated.individuals):,} individuals and {len(simulated.markers):,} markers. Files in {options.out}")
