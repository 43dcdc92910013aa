"""The full-size results that the Papers page shows without computing them."""

import json
import re
from pathlib import Path

import pytest

from gpexplore.cli.main import build_parser
from gpexplore.plots.pages.papers.figure import contents, ours_text
from gpexplore.studies.papers.catalogue import FIGURES
from gpexplore.studies.papers.scales import QUICK
from gpexplore.studies.papers.stored import FOLDER, is_stored, stored, stored_text
from gpexplore.studies.papers.work import Request

STORED = [name for name in FIGURES if is_stored(name)]
MANUAL = Path(__file__).parents[2] / "docs/reproduction-tables.md"


def test_every_whole_genome_figure_is_stored():
    morgante = (figure for figure in FIGURES.values() if figure.paper == "morgante")
    assert [figure.name for figure in morgante if " Mb" in figure.design(QUICK, {}).basis] == STORED


@pytest.mark.parametrize("name", STORED)
def test_a_stored_figure_is_that_of_its_command_and_has_the_manuals_verdicts(name):
    found, text = stored(name), (FOLDER / f"{name}.json").read_text(encoding="utf-8")
    options, reproduction = build_parser().parse_args(found.arguments), found.reproduction
    (design,) = Request(tuple(options.figures), options.scale, slow_replicates=options.slow_replicates).designs()
    assert design.cells == reproduction.design.cells
    assert reproduction.sizes.startswith("Full size: 10,000 lines")
    assert all(len(panel.data()) for panel in contents(reproduction))

    # Fails once a figure's settings change, until it is stored anew.
    again = json.loads(stored_text(name, options.slow_replicates or 30, reproduction.rows))
    assert again | {"version": ""} == json.loads(text) | {"version": ""}

    section = re.search(rf"## `{name}`.*?(?=\n## |\Z)", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[0]
    for finding in (each for each in reproduction.findings if each.verdict.is_judgement):
        assert f"| {ours_text(finding.ours)} | {finding.verdict} |" in section.replace("**", "")
