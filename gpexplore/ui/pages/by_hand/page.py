"""By hand: a few editable animals, and every matrix that follows from them."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import panel as pn
import param

from gpexplore.pipeline.tasks import Plan, Results
from gpexplore.plots.board import NoOptions
from gpexplore.plots.pages.by_hand import likelihood
from gpexplore.plots.pages.by_hand.exercise import exercise_of, printed
from gpexplore.plots.pages.by_hand.grid import WorkedTopic
from gpexplore.plots.pages.by_hand.topics import TOPICS, ByHandOptions
from gpexplore.plots.render.documents import render
from gpexplore.runtime.errors import UserError
from gpexplore.studies.by_hand.herd import ANIMALS, MARKERS, Herd, read_phenotype
from gpexplore.ui.components import markup
from gpexplore.ui.components.cards import Card, row, send_file
from gpexplore.ui.components.controls import Controls, section_head
from gpexplore.ui.page import Page, page_layout
from gpexplore.ui.scripted import Scripted
from gpexplore.ui.session import Session

HERE = Path(__file__).parent
STYLES = [markup.PARTS_CSS, (HERE / "by_hand.css").read_text(encoding="utf-8")]


class Animals(Scripted):
    herd = param.Dict({})

    script = "pages/animals.js"


class Sums(Scripted):
    topics = param.Dict({name: topic.title for name, topic in TOPICS.items()})
    topic = param.String("")
    grids = param.String("")

    script = "pages/sums.js"


class ByHandPage(Page):
    key, title, order = "by-hand", "By hand", 4.7
    waiting = "Working…"
    setting_set, option_set = NoOptions, ByHandOptions

    def __init__(self, session: Session) -> None:
        super().__init__(session)

        def heard(message: dict[str, Any]) -> None:
            session.soon(partial(self._heard, message))

        self._animals = Animals(heard, stylesheets=STYLES, sizing_mode="stretch_width", margin=(0, 12))
        filling = {"flex": "1 1 0", "min-height": "0", "min-width": "0", "height": "auto"}
        self._sums = Sums(
            heard, stylesheets=STYLES, css_classes=["filling"], sizing_mode="stretch_both", margin=0, styles=filling
        )
        self._refusals = 0
        self._curve = Card(session, likelihood.TITLE, likelihood.ABOUT, 0.8)
        self._controls = Controls(session, ByHandOptions.declared(), self.set_option)
        head = markup.html(section_head("The animals", "", False), margin=(8, 16, 4, 16))
        self.sidebar = pn.Column(head, self._animals, self._controls, sizing_mode="stretch_width")
        self.main = page_layout(self.banner, row(self._sums, self._curve))
        self._curve.__panel__().visible = False

    @property
    def options(self) -> ByHandOptions:
        return ByHandOptions(**self.view.options)

    def adopt(self, problems: list[UserError]) -> list[UserError]:
        try:
            _ = self.options.herd
        except UserError as error:
            self.view, problems = self.view.without("animals"), [*problems, error]
        return problems

    def set_option(self, name: str, value: Any) -> None:
        if name == "exercise":
            self.view = self.view.without("animals")
        super().set_option(name, value)

    def cards(self) -> list[Card]:
        return [self._curve] if self._curve.__panel__().visible else []

    def show(self) -> None:
        options = self.options
        self._controls.show(options.settings, ByHandOptions.applicable(options.settings))
        self._sums.topic = options.topic
        self._show_herd()
        downloads = {
            label: self.session.action((self, label), partial(self._send_exercise, with_key))
            for label, with_key in (("Exercise to print", False), ("Exercise with its key", True))
        }
        buttons = [
            markup.button("Copy link", markup.copies(), "link"),
            markup.button("Download", 'popovertarget="takeaway"', "download") + markup.menu("takeaway", downloads),
        ]
        self.banner.buttons.object = f'<div class="buttons">{"".join(buttons)}</div>'

    def refresh(self) -> None:
        self.show()
        self.banner.outdate()
        self.runner.start(Plan({"sheet": partial(_work_out, self.options)}), self._draw)

    def fail(self, error: UserError) -> None:
        super().fail(error)
        self.remark()
        self._sums.grids, self._curve.__panel__().visible = "", False

    def _draw(self, results: Results, done: bool) -> None:
        (sheet, self._sums.grids), options = results["sheet"], self.options
        herd = options.herd
        self._curve.__panel__().visible = sheet.chart is not None
        if sheet.chart:
            self._curve.show(sheet.chart)
        source = f"Exercise {options.exercise}" if options.exercise else "The worked example"
        recorded = sum(animal.phenotype is not None for animal in herd.animals)
        design = [source + ", edited" * bool(options.animals), f"{herd.n} animals", f"{recorded} records"]
        self.banner.state(sheet.headline, design)
        self.remark(herd.oddities())

    def _show_herd(self, refused: bool = False) -> None:
        options = self.options
        self._refusals += refused  # a new number, so that the browser hears of it and takes back what was typed
        self._animals.herd = {
            "animals": [asdict(animal) for animal in options.herd.animals],
            "limits": [[sizes[0], sizes[-1]] for sizes in (ANIMALS, MARKERS)],
            "edited": bool(options.animals),
            "refused": self._refusals * refused,
        }

    def _heard(self, message: dict[str, Any]) -> None:
        try:
            if "topic" in message:
                self.set_option("topic", message["topic"])
            elif "reset" in message:
                self.change(self.view.without("animals"))
            else:
                self.change(replace(self.view, options={**self.view.options, "animals": str(self._edited(message))}))
        except UserError as error:
            self.session.toast(error)
            self._show_herd(refused=True)

    def _edited(self, message: dict[str, Any]) -> Herd:
        herd = self.options.herd
        if "grow" in message:
            n, m = herd.n + message["grow"][0], herd.m + message["grow"][1]
            return herd.resized(n, m) if n in ANIMALS and m in MARKERS else herd
        if (index := message["animal"]) >= herd.n:  # removed while the edit was on its way
            return herd
        if "phenotype" in message:
            return herd.edited(index, phenotype=read_phenotype(message["phenotype"]))
        if "call" in message:
            calls = enumerate(herd.animals[index].calls)
            return herd.edited(index, calls=tuple(message["call"] if k == message["marker"] else c for k, c in calls))
        return herd.edited(index, **{name: message[name] for name in ("sire", "dam", "genotyped") if name in message})

    def _send_exercise(self, with_key: bool) -> None:
        options = self.options

        def make() -> bytes:
            exercise = exercise_of(options)
            return printed([exercise], [exercise] * with_key)

        send_file(self.session, f"by-hand-{options.exercise}{'-key' * with_key}.html", make)


def _work_out(options: ByHandOptions) -> tuple[WorkedTopic, str]:
    sheet = options.sheet()
    return sheet, render("by_hand/grids.html.jinja", grids=sheet.grids, remark=sheet.remark).decode()
