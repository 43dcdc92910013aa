"""Run every combination of some settings' values. The same command goes on from where it was stopped."""

import argparse
from pathlib import Path

from gpexplore.cli.options import add_settings, given_settings, print_notes, split_assignment
from gpexplore.cli.workers import add_workers, placement_for, resumable
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import marked


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser)
    parser.add_argument(
        "--vary",
        action="append",
        default=[],
        metavar="NAME=V1,V2,...",
        help="a setting's values, or a range as FIRST:LAST:STEP; may be repeated. A file from Sweeps has its own",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.csv", help="where to write, and resume from")
    add_workers(parser)


def main(options: argparse.Namespace) -> None:
    from gpexplore.cli.simulation_files import check_files
    from gpexplore.io.results.destinations import check_writable
    from gpexplore.studies.sweep.batches import fit_cache_to
    from gpexplore.studies.sweep.engine import fill
    from gpexplore.studies.sweep.grid import Grid
    from gpexplore.studies.sweep.progress import ProgressBar
    from gpexplore.studies.sweep.ranges import split_values

    check_files(options.scenario, options.out)
    axes: dict[str, list[str]] = {}
    for name, text in (split_assignment(text, "--vary") for text in options.vary or _saved_axes(options.scenario)):
        if name in axes:
            raise UserError(f"{name} is varied twice. Give all its values after one --vary.")
        if name in (split_assignment(text, "--set")[0] for text in options.set):
            raise UserError(f"{name} is given by both --set and --vary. Leave one out.")
        axes[name] = split_values(name, text)
    where = placement_for(options)
    check_writable(options.out, [options.scenario])
    grid = Grid(given_settings(options), axes)
    print_notes(grid.notes)
    fit_cache_to(grid.cells.shared_memory)
    with resumable(options.out), ProgressBar(grid.cells.rows) as bar:
        table = fill(grid.cells, where, options.out, bar.start, bar.advance)
    print_notes(table.notes())
    if table.failures:
        raise UserError(f"{marked(table.failure_report())}\nThe other {table.done.sum():,} rows are in {options.out}.")


def _saved_axes(scenario: Path | None) -> list[str]:
    """As --vary would give them."""
    from gpexplore.scenario.files import read_view_fields

    shown = sorted(read_view_fields(scenario)) if scenario else []
    if not (axes := [text.replace(":", "=", 1) for name, text in shown if name.startswith("vary")]):
        raise UserError("sweep needs a setting to vary, as in --vary H2=0.2,0.5,0.8.")
    return axes
