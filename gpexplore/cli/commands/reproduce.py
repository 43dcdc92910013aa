"""Regenerate the figures and tables of three papers, with the published values beside ours."""

import argparse
from contextlib import closing
from pathlib import Path

from gpexplore.cli.options import print_notes
from gpexplore.cli.workers import add_workers, placement_for, resumable
from gpexplore.runtime.errors import UserError

SUMMARY, ROWS = "comparison.csv", "finished-rows.jsonl"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "figures", nargs="*", metavar="FIGURE", help="such as morgante-2 or carre-table-1, or a paper (default: all)"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="the folder for the files; a run in it is resumed")
    parser.add_argument(
        "--scale", choices=("quick", "paper"), default="quick", help="reduced sizes (default), or the published ones"
    )
    parser.add_argument("--data", type=Path, metavar="DIR", help="real sets for Mathew's figures, a folder to each")
    parser.add_argument("--download", action="store_true", help="fetch the public rice, mice and cattle sets if absent")
    parser.add_argument("--replicates", type=int, metavar="N", help="simulate at most this many traits")
    parser.add_argument(
        "--slow-replicates", type=int, metavar="N", help="and at most this many for Morgante's slowest bars"
    )
    parser.add_argument("--repeats", type=int, metavar="N", help="repeat a cross-validation at most this often")
    add_workers(parser)
    parser.add_argument("--list", action="store_true", help="name the figures and stop")


def main(options: argparse.Namespace) -> None:
    from gpexplore.studies.papers.catalogue import figures_named, heading

    figures = figures_named(options.figures)
    if options.list:
        print("\n".join(f"{figure.name:<19}{heading(figure)}" for figure in figures))
        return
    if not options.out:
        raise UserError("reproduce needs a folder to write to: give --out DIR.")
    for name in ("replicates", "slow_replicates", "repeats"):
        if (count := getattr(options, name)) is not None and count < 1:
            raise UserError(f"--{name.replace('_', '-')} must be at least 1, not {count}.")

    from gpexplore.cli.progress import with_progress
    from gpexplore.io.results.destinations import ResultFolder
    from gpexplore.plots.chart import plain_text
    from gpexplore.plots.pages.papers.figure import FILE_ENDINGS, file_content, tally
    from gpexplore.studies.papers.finished_rows import FinishedRows
    from gpexplore.studies.papers.reproduction import Reproduction
    from gpexplore.studies.papers.work import FigureWork, Request
    from gpexplore.studies.sweep.progress import ProgressBar

    out, where, names = options.out, placement_for(options), tuple(figure.name for figure in figures)
    folder = ResultFolder(out, "reproduce", expected=[SUMMARY, *(name + end for name in names for end in FILE_ENDINGS)])
    data = options.data and options.data.absolute()
    request = Request(
        names, options.scale, options.replicates, options.repeats, data, options.download, options.slow_replicates
    )
    designs = with_progress(lambda finished: request.designs())
    print_notes(dict.fromkeys(caveat for design in designs for caveat in design.caveats))

    with resumable(out / ROWS), FinishedRows(out / ROWS).opened() as filed:
        work = FigureWork(designs, request, filed)
        with ProgressBar(len(work.parts)) as bar, closing(work.completed(where, bar.advance)) as completed:
            bar.start(len(work.rows))
            for index in completed:
                reproduction = Reproduction(figures[index], designs[index], work.rows)
                files = {names[index] + ending: file_content(reproduction, ending) for ending in FILE_ENDINGS}
                folder.write(files | {SUMMARY: _all_comparisons(out, files)}, keep_earlier=True)
                bar.say(f"{names[index]:<19}{plain_text(tally(reproduction.findings))}")
    print(f"Results in {out}; {SUMMARY} sets the published values beside ours.")


def _all_comparisons(out: Path, new: dict[str, bytes]) -> bytes:
    """Those of earlier runs too, as a folder may be filled a few figures at a time."""
    from gpexplore.studies.papers.catalogue import FIGURES

    paths = (out / f"{name}-{SUMMARY}" for name in FIGURES)
    tables = [(new.get(p.name) or p.read_bytes()).partition(b"\n") for p in paths if p.name in new or p.is_file()]
    return tables[0][0] + b"\n" + b"".join(body for _, _, body in tables)
