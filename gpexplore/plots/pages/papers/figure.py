"""A whole figure: its panels, its verdicts and its files."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from string import ascii_lowercase

import pandas as pd

from gpexplore.io.results.outputs import csv_text
from gpexplore.plots.chart import Chart, Sentence, Span, Table, message_chart
from gpexplore.plots.chart.palette import GREEN, MUTED, VERMILION
from gpexplore.plots.chart.series import with_error
from gpexplore.plots.pages.papers import panels
from gpexplore.plots.pages.papers.pictures import PICTURES
from gpexplore.studies.estimates import Estimate
from gpexplore.studies.papers.catalogue import heading
from gpexplore.studies.papers.cells import Rows
from gpexplore.studies.papers.claims import Finding, Verdict
from gpexplore.studies.papers.figure import Panel, PicturePanel
from gpexplore.studies.papers.reproduction import Reproduction

VERDICTS_TITLE = "Published beside ours"
FILE_ENDINGS = (".svg", ".png", ".csv", "-comparison.csv")
_PANELS: dict[str, Callable[[Panel, Rows], Chart | Table]] = {
    draw.__name__: draw for draw in (panels.lines, panels.bars, panels.boxes, panels.table)
}
_MARKS = {Verdict.AGREES: ("✓ ", GREEN), Verdict.DIFFERS: ("✗ ", VERMILION)}


def contents(reproduction: Reproduction) -> list[Chart | Table]:
    drawn = [
        _content(panel, reproduction.rows)
        for panel in panels.on_one_axis(reproduction.design.panels, reproduction.rows)
    ]
    if reproduction.unfinished:  # a panel can be saved on its own
        drawn = [
            replace(each, reading=". ".join(filter(None, (reproduction.unfinished, each.reading)))) for each in drawn
        ]
    if len(drawn) == 1:
        return drawn
    return [
        replace(each, title=f"({letter}) {each.title}") for letter, each in zip(ascii_lowercase, drawn, strict=False)
    ]


def verdict_table(reproduction: Reproduction, full_size: Reproduction | None = None) -> Table:
    """`full_size` is the same figure as stored, to set beside a reduced one."""
    shown = [reproduction, full_size] if full_size else [reproduction]

    def cells(findings: Sequence[Finding]) -> list[Sentence | Span]:
        row: list[Sentence | Span] = [[findings[-1].claim], [findings[-1].published]]
        for finding in findings:
            mark, color = _MARKS.get(finding.verdict, ("", MUTED))
            plain = "…" if finding.verdict == Verdict.UNFINISHED else finding.verdict.value
            row += [[ours_text(finding.ours)], Span(mark + finding.verdict, color) if mark else [plain]]
        return row

    by_claim = zip(*(each.findings for each in shown), strict=True)
    judged_first = sorted(by_claim, key=lambda findings: not findings[-1].verdict.is_judgement)
    ours = ["Quick ± SE", "Quick verdict", "Full size ± SE", "Verdict"] if full_size else ["Ours ± SE", "Verdict"]
    table = pd.concat([each.comparison() for each in shown], ignore_index=True)
    source = full_size.design.caveat if full_size else ""
    return Table(
        VERDICTS_TITLE, source, ["What the paper states", "Published", *ours], [*map(cells, judged_first)], table
    )


def tally(findings: Sequence[Finding]) -> Sentence:
    counts = Counter(finding.verdict for finding in findings)
    agree, differ, undecided = (counts[each] for each in (Verdict.AGREES, Verdict.DIFFERS, Verdict.UNDECIDED))
    if not (judged := agree + differ + undecided):
        return ["nothing to judge"]
    agreeing = f"{agree} of {judged} {'claims agree' if judged > 1 else 'claim agrees'}"
    sentence: list[str | Span] = [Span(agreeing, GREEN if agree else None)]
    if differ:
        sentence += [", ", Span(f"{differ} differ{'s' * (differ == 1)}", VERMILION)]
    return sentence + [f", {undecided} within noise"] * bool(undecided)


def ours_text(found: Estimate) -> str:
    digits = 0 if abs(found.mean) >= 200 else 1 if abs(found.mean) >= 10 else 3
    return with_error(found, digits)


def file_content(reproduction: Reproduction, ending: str) -> bytes:
    if ending == "-comparison.csv":
        return csv_text(reproduction.comparison()).encode()
    drawn, design = contents(reproduction), reproduction.design
    if ending == ".csv":
        tables = [each.data().assign(panel=panel.title) for panel, each in zip(design.panels, drawn, strict=True)]
        table = pd.concat(tables, ignore_index=True)
        return csv_text(table[["panel", *table.columns.drop("panel")]]).encode()
    from gpexplore.plots.render.matplotlib_slides import figure_bytes

    has_errors = any(isinstance(panel, Panel) and panel.kind in ("lines", "bars") for panel in design.panels)
    footer = " ".join(filter(None, (f"{reproduction.sizes}.", "Errors are ±1 SE." * has_errors, design.caveat)))
    return figure_bytes(drawn, ending[1:], heading(reproduction.figure), footer)


def _content(panel: Panel | PicturePanel, rows: Rows) -> Chart | Table:
    if isinstance(panel, Panel):
        return _PANELS[panel.kind](panel, rows)
    row = rows.get((panel.cell, 0))
    return PICTURES[panel.kind](panel.title, row) if row else message_chart(panel.title, "Not computed yet")
