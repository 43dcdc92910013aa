"""Papers: any figure of the three papers, recomputed, with what the paper states beside what we find."""

import math
from functools import partial
from pathlib import Path

from gpexplore.pipeline.tasks import Plan, Results
from gpexplore.plots.board import NoOptions
from gpexplore.plots.chart import Span
from gpexplore.plots.pages.papers.figure import VERDICTS_TITLE, contents, file_content, tally, verdict_table
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.shell import command_line
from gpexplore.scenario.sources import Source
from gpexplore.studies.papers.catalogue import FIGURES, PAPERS, figures_named
from gpexplore.studies.papers.cells import Part, Row, Rows, batches
from gpexplore.studies.papers.claims import SIMILAR
from gpexplore.studies.papers.figure import Figure, FigureDesign, Live, Panel
from gpexplore.studies.papers.reproduction import Reproduction, check_fits, parts_of
from gpexplore.studies.papers.scales import PAPER, QUICK, SCALES
from gpexplore.studies.papers.stored import is_stored, stored
from gpexplore.ui.components import markup
from gpexplore.ui.components.cards import Card, column, row, send_file
from gpexplore.ui.components.takeaway import SCRIPT, scenario_file, takeaway_buttons
from gpexplore.ui.data_sets import paper_data
from gpexplore.ui.page import Page, page_layout
from gpexplore.ui.pages.papers.figure_picker import FigureChoices, FigurePicker
from gpexplore.ui.server.hosting import HOSTING
from gpexplore.ui.session import Fields, Session
from gpexplore.ui.view import LinkText, View

ABOUT_PANEL = (
    "Computed from ordinary scenarios, by the same steps as on the other pages. Bands and whiskers are one "
    "standard error either side of the mean over replicates. The CSV gives each point's settings."
)
ABOUT_VERDICTS = (
    "A number agrees if it lies within our 95% interval, widened for the paper's own sampling error and rounding; "
    "numbers are judged only at the published size. For an ordering (> 0), ours is the paired difference, and the "
    "least of them if there are several: it agrees if all are clearly above 0, and differs if one is clearly below. "
    "So for a rising curve it is the smallest step, not the whole rise. "
    f"Similar (≈ 0) means clearly within {SIMILAR}. Anything else is within noise. "
    "Whole genomes take hours at full size, so those results are stored, with the command that made them."
)
DOWNLOADS = {
    "Slide as SVG": ".svg",
    "Slide as PNG": ".png",
    "Values as CSV": ".csv",
    "Verdicts as CSV": "-comparison.csv",
}
PANEL_ROW_PIXELS = 250


class PapersPage(Page):
    key, title, order = "papers", "Papers", 7
    waiting = "Preparing…"
    setting_set, option_set, texts = NoOptions, FigureChoices, (LinkText("run"),)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._design: FigureDesign | None = None
        self._live: Live | None = None
        self._cards: list[Card] = []
        self._grid = column(flex=3)
        self._verdicts = Card(session, VERDICTS_TITLE, ABOUT_VERDICTS, flex=0)
        self.sidebar = self._picker = FigurePicker(session, self._choose)
        self.main = page_layout(self.banner, self._grid, self._verdicts)

    @property
    def _figure(self) -> Figure:
        return FIGURES[self.option("figure")]

    @property
    def _started(self) -> bool:
        return self.view.text("run") == "1"

    @property
    def _shows_stored(self) -> bool:
        return self.option("scale") != QUICK.name and is_stored(self._figure.name)

    @property
    def _rows(self) -> dict[Part, Row]:
        """Kept across Cancel and a reload, and between figures, many of which share cells."""
        return self.session.kept.setdefault("papers", {})

    def adopt(self, problems: list[UserError]) -> list[UserError]:
        # A link must not set off days of work.
        started = self._started and self.option("scale") == QUICK.name
        figure = self.view.options.get("figure") or figures_named([self.option("paper")])[0].name
        self.view = View(options={"figure": figure, "scale": self.option("scale")}).with_text("run", "1" * started)
        return problems

    def fields(self) -> Fields:
        return [*self.view.options.items(), *[("run", "1")] * self._started]

    def files(self) -> dict[str, tuple[str, str]]:
        name, served = self._figure.name, next(iter(HOSTING.data_sets.values()), None)
        data = ["--data", str(Path(served.address).parent)] if served else []
        words = ["reproduce", name, "--scale", self.option("scale"), *data, "--out", "figures"]
        words = stored(name).arguments if self._shows_stored else words
        return {
            "Scenario file": (
                f"{name}.toml",
                scenario_file(self.key, {}, self.view, command_line(["gpexplore", *words])),
            ),
            SCRIPT: (f"{name}.py", f"from gpexplore.cli.main import main\n\nmain({words!r})\n"),
        }

    def cards(self) -> list[Card]:
        return [*self._cards, self._verdicts]

    def show(self) -> None:
        self._picker.show(self._figure, self.option("scale"))

    def refresh(self) -> None:
        self.show()
        self._design = None
        self.banner.outdate()
        for card in (*self._cards, self._verdicts):
            card.outdate()
        self.runner.start(Plan({"design": partial(_prepare, self._figure, self.option("scale"))}), self._prepared)

    def _choose(self, name: str, value: str) -> None:
        self.change(View(options={**self.view.options, name: value}))

    def _set_started(self, started: bool) -> None:
        self.view = self.view.with_text("run", "1" * started)
        self.session.view_changed()

    def _prepared(self, results: Results, done: bool) -> None:
        self._design, self._live = design, _ = results["design"]
        self.remark(design.caveats)
        self._lay_out(design)
        # A diagram or a portrait of genotypes takes a moment, and is not worth a click.
        if self._started or (self.option("scale") == QUICK.name and all(cell.exact for cell in design.cells)):
            self._run()
        else:
            self._draw()

    def _lay_out(self, design: FigureDesign) -> None:
        count = len(design.panels)
        self._cards += [Card(self.session, f"Panel {k + 1}", ABOUT_PANEL) for k in range(len(self._cards), count)]
        for spare in self._cards[count:]:
            spare.content = None
        across = count if count <= 4 else 3
        lines = [row(*self._cards[first : min(first + across, count)]) for first in range(0, count, across)]
        height = PANEL_ROW_PIXELS * (math.ceil(count / across) if count > across else 1.35)
        if all(isinstance(panel, Panel) and panel.kind == "table" for panel in design.panels):
            height = 0  # a table's card is as tall as its rows
        flex = f"{int(height > 0)} 0 calc({height:.0f}px * var(--scale))"
        self._grid.param.update(objects=lines, styles={**self._grid.styles, "flex": flex})

    def _press_start(self) -> None:
        if self._design is not None:
            self._set_started(True)
            self._run()

    def _run(self) -> None:
        assert self._design is not None
        tasks = [task for batch in batches(self._design.cells) for task in batch.items() if task[0] not in self._rows]
        if self.option("scale") == QUICK.name:  # all of it fits in the cache, so the whole figure can fill in evenly
            tasks.sort(key=lambda task: task[0][1])
        if tasks:
            self.runner.start(Plan(rest=dict(tasks)), self._advance)
        self._draw()

    def _advance(self, results: Results, done: bool) -> None:
        self._rows.update(results)
        self._draw()

    def _cancel(self) -> None:
        if self._design is not None:
            self.runner.cancel()
            self._set_started(False)
            self.banner.progress(1, "")
            self._draw()

    def _draw(self) -> None:
        assert self._design is not None
        figure, design, parts = self._figure, self._design, parts_of(self._design)
        full_size = stored(figure.name).reproduction if is_stored(figure.name) else None
        rows: Rows = full_size.rows if full_size and self._shows_stored else self._rows
        finished = sum(part in rows for part in parts)
        complete, reproduction = finished == len(parts), Reproduction(figure, design, rows)
        for card, content in zip(self._cards, contents(reproduction), strict=False):
            card.show(content)
        self._verdicts.show(verdict_table(reproduction, None if self._shows_stored else full_size))
        running = self.runner.running and not complete
        state = (
            tally(reproduction.findings)
            if complete
            else [f"{'computing' if running else 'stopped'}, {finished:,} of {len(parts):,} runs done"]
            if running or finished
            else ["press Start"]
        )
        headline = [Span(f"{figure.label}. "), f"{figure.title}: ", *state, "."]
        self.banner.state(headline, [PAPERS[figure.paper], design.sizes], "waiting" if running else "result")
        self._show_buttons(reproduction if complete else None, running)

    def _show_buttons(self, finished: Reproduction | None, running: bool) -> None:
        action = self.session.action
        live = markup.button("Open as a live scenario", action((self, "live"), self._open_live))
        if finished:
            saves = {label: action((self, end), partial(self._save, finished, end)) for label, end in DOWNLOADS.items()}
            self.banner.buttons.object = f'<div class="buttons">{live}{"".join(takeaway_buttons(self, saves))}</div>'
            return
        if running:
            first = markup.button("Cancel", action((self, "cancel"), self._cancel), "close")
        else:
            first = markup.button("Start", action((self, "start"), self._press_start), kind="primary")
        if is_stored(self._figure.name):
            first += markup.button(
                "See it at full size", action((self, "full"), partial(self._choose, "scale", PAPER.name))
            )
        link = markup.button("Copy link", markup.copies(), "link")
        self.banner.buttons.object = f'<div class="buttons">{first}{live}{link}</div>'

    def _save(self, reproduction: Reproduction, ending: str) -> None:
        send_file(self.session, reproduction.figure.name + ending, partial(file_content, reproduction, ending))

    def _open_live(self) -> None:
        if self._design is None or (live := self._live) is None:
            return
        if isinstance(source := live.settings.get("genotypes"), Source):
            self.session.offer(source)
        self.session.open_page(live.page, live.fields())

    def fail(self, error: UserError) -> None:
        super().fail(error)
        self.remark()
        self.banner.buttons.object = ""
        self._set_started(False)


def _prepare(figure: Figure, scale: str) -> tuple[FigureDesign, Live]:
    """A task of its own, as it may read data. The live scenario is always the quick one, which a page can follow."""
    data = paper_data()
    full_size = stored(figure.name).reproduction if is_stored(figure.name) else None
    if full_size and scale != QUICK.name:
        design = full_size.design
    elif HOSTING.shared and scale != QUICK.name:
        raise UserError("This shared server computes the quick size only. Run gpexplore reproduce on your own machine.")
    else:
        check_fits(design := figure.design(SCALES[scale], data))
    return design, (design if scale == QUICK.name else figure.design(QUICK, data)).live
