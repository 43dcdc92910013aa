"""The Papers page's sidebar: a paper, a scale, and the paper's figures."""

from collections.abc import Callable
from functools import partial
from html import escape

import panel as pn

from gpexplore.scenario.base import SettingSet
from gpexplore.scenario.declare import DISPLAY, choice
from gpexplore.studies.papers.catalogue import FIGURES, PAPERS, figures_named
from gpexplore.studies.papers.figure import Figure
from gpexplore.ui.components import markup
from gpexplore.ui.components.widgets import Control
from gpexplore.ui.session import STATIC, Session

CSS = (STATIC / "papers.css").read_text(encoding="utf-8")


class FigureChoices(SettingSet):
    paper = choice("morgante", PAPERS, "Paper", "Whose figures and tables to list.", DISPLAY)
    # The first to be shown draws without a click.
    figure = choice("morgante-1", {name: name for name in FIGURES}, "Figure", "", DISPLAY)
    scale = choice(
        "quick", {"quick": "Quick (seconds)", "paper": "As published"}, "Size",
        "Quick shrinks genomes, samples and replicates, and so judges orderings only. As published, whole "
        "genomes show stored results at once, and the other figures take minutes to hours.", DISPLAY,
    )  # fmt: skip


class FigurePicker(pn.viewable.Viewer):
    """`changed` gets "figure" or "scale", and its new value."""

    def __init__(self, session: Session, changed: Callable[[str, str], None]) -> None:
        super().__init__()
        self._session, self._changed = session, changed
        declared = FigureChoices.declared()
        self._paper = Control(declared["paper"], FigureChoices.paper, self._choose_paper, session)
        self._scale = Control(declared["scale"], FigureChoices.scale, changed, session)
        self._list = markup.html(margin=(6, 10, 10, 10))
        self._list.stylesheets = [*self._list.stylesheets, CSS]
        self._layout = pn.Column(
            self._paper.widget, self._scale.widget, self._list, sizing_mode="stretch_width", margin=(8, 0, 0, 0)
        )

    def __panel__(self) -> pn.Column:
        return self._layout

    def show(self, chosen: Figure, scale: str) -> None:
        self._paper.show(chosen.paper)
        self._scale.show(scale)
        buttons = "".join(self._button(figure, figure is chosen) for figure in figures_named([chosen.paper]))
        self._list.object = f'<div class="figures" role="group" aria-label="Figures">{buttons}</div>'

    def _button(self, figure: Figure, pressed: bool) -> str:
        action = self._session.action((self, figure.name), partial(self._changed, "figure", figure.name))
        text = f"<b>{escape(figure.label)}</b> {escape(figure.title).replace(' = ', '&nbsp;=&nbsp;')}"
        return f'<button {action} aria-pressed="{str(pressed).lower()}">{text}</button>'

    def _choose_paper(self, name: str, paper: str) -> None:
        self._changed("figure", figures_named([paper])[0].name)
