"""Print the tables of docs/reproduction-tables.md from the folders that `gpexplore reproduce` wrote.

    python benchmarks/reproduction_table.py DIR...

A figure is taken from the last folder that holds it.
"""

import sys
from pathlib import Path

import pandas as pd

from gpexplore.plots.pages.papers.figure import ours_text
from gpexplore.studies.estimates import Estimate
from gpexplore.studies.papers.catalogue import FIGURES
from gpexplore.studies.papers.claims import Verdict


def section(name: str, path: Path) -> str:
    table = pd.read_csv(path, dtype={"published": str, "caveat": str}).fillna({"caveat": ""})
    lines = [f"## `{name}`: {FIGURES[name].title}", "", f"{table.sizes[0]}. {table.caveat[0]}".strip(), ""]
    stated = table[table.verdict != Verdict.UNPUBLISHED]
    if stated.empty:
        return "\n".join([*lines, "The published values are not available.", ""])
    lines += ["| claim | published | ours ± SE | verdict |", "| --- | --- | --- | --- |"]
    for row in stated.itertuples():
        verdict = f"**{row.verdict}**" if row.verdict == Verdict.DIFFERS else row.verdict
        ours, claim = ours_text(Estimate(row.ours, row.se, row.replicates)), row.claim.replace("|", "\\|")
        lines.append(f"| {claim} | {row.published} | {ours} | {verdict} |")
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    for figure in FIGURES:
        if found := [path for folder in sys.argv[1:] if (path := Path(folder, f"{figure}-comparison.csv")).exists()]:
            print(section(figure, found[-1]))
