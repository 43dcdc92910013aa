"""What the commands that turn one scenario into one table share."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from gpexplore.cli.options import add_settings, given_settings, print_notes, split_assignment


def add_table_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser)
    parser.add_argument("--out", type=Path, metavar="FILE.csv", help="where to write (default: standard output)")


def write_table(
    options: argparse.Namespace, settle: Callable[..., Any], compute: Callable[..., Any], scores: Sequence[str]
) -> None:
    """`settle` makes the scenario from its settings, and `compute` its table, whose last columns are `scores`."""
    import pandas as pd

    from gpexplore.cli.progress import with_progress
    from gpexplore.cli.simulation_files import check_files
    from gpexplore.cli.terminal import print_table
    from gpexplore.io.results.destinations import ResultTable
    from gpexplore.io.results.outputs import csv_text

    check_files(options.scenario, options.out)
    given = given_settings(options)
    scenario, *others = scenarios = [settle(**given | model) for model in _models(options)]
    inputs = [options.scenario, scenario.genotypes and scenario.genotypes.name]
    out = options.out and ResultTable(options.out, [*scenario.declared(), "replicate", *scores], inputs)
    total = sum(each.replicates for each in scenarios)
    tables = with_progress(
        lambda finished: [compute(each, on_replicate=finished) for each in scenarios], total, "replicates"
    )
    print_notes(dict.fromkeys(note for table in tables for note in table.attrs["notes"]))
    table = pd.concat(tables, ignore_index=True) if others else tables[0]
    if out:
        out.write(table)
    else:
        print_table(csv_text(table))


def _models(options: argparse.Namespace) -> list[dict[str, str]]:
    """Each of those that the page which saved the file compared, unless --set names one."""
    from gpexplore.scenario.files import read_view_fields

    shown = dict(read_view_fields(options.scenario)).get("model") if options.scenario else None
    if not shown or "model" in (split_assignment(text, "--set")[0] for text in options.set):
        return [{}]
    return [{"model": name} for name in shown.split(",")]
