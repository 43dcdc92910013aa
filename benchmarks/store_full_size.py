"""Compute Morgante's whole-genome figures at the published size, and store them for the Papers page.

    python benchmarks/store_full_size.py DIR SLOW_REPLICATES [FIGURE...]

DIR is the folder of `gpexplore reproduce`, whose finished rows are used.
"""

import sys
from pathlib import Path

from gpexplore.cli.commands.reproduce import ROWS
from gpexplore.cli.main import main
from gpexplore.studies.papers.finished_rows import FinishedRows
from gpexplore.studies.papers.stored import FOLDER, stored_text
from gpexplore.studies.papers.work import FigureWork, Request

WHOLE_GENOME = [f"morgante-{each}" for each in (5, 6, 7, *(f"s{k}" for k in range(4, 15)), "table-s1", "table-s2")]

if __name__ == "__main__":
    folder, slow, *names = sys.argv[1:]
    request = Request(tuple(names or WHOLE_GENOME), "paper", slow_replicates=int(slow))
    if status := main(["reproduce", *request.figures, "--scale", "paper", "--slow-replicates", slow, "--out", folder]):
        sys.exit(status)
    with FinishedRows(Path(folder, ROWS)).opened() as filed:
        rows = FigureWork(request.designs(), request, filed).rows
    for name in request.figures:
        (FOLDER / f"{name}.json").write_text(stored_text(name, int(slow), rows), encoding="utf-8")
