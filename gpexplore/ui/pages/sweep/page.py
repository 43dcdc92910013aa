"""Sweeps: accuracy over a grid of up to three settings."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from html import escape
from typing import Any

import panel as pn

from gpexplore.plots.chart import message_chart
from gpexplore.plots.pages.breeding.board import BreedingBoard
from gpexplore.plots.pages.explore.curve import MEASURES
from gpexplore.plots.pages.sweep import FINAL_GAIN, TITLE, sweep_chart, sweep_headline
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import Message, marked, setting
from gpexplore.runtime.registry import Settings
from gpexplore.scenario import Scenario
from gpexplore.scenario.base import SettingSet
from gpexplore.scenario.declare import DISPLAY, choice
from gpexplore.scenario.sources import portable
from gpexplore.scenario.values import as_text
from gpexplore.studies.sweep.recipes import OUT, command_for, python_for
from gpexplore.studies.sweep.saved import Saved
from gpexplore.studies.sweep.surface import Surface
from gpexplore.ui.components import markup
from gpexplore.ui.components.cards import Card, card_frame, column, row, send_file
from gpexplore.ui.components.controls import Controls
from gpexplore.ui.components.takeaway import SCRIPT, data_comment, scenario_file, takeaway_buttons
from gpexplore.ui.page import page_layout
from gpexplore.ui.pages.sweep.axes import ROLES, VARIABLE, Axes, AxisEditor, suggested_values
from gpexplore.ui.pages.sweep.command_and_results import SavedResults, recipe
from gpexplore.ui.pages.sweep.job import SweepJob, duration, limit_text, read_axes
from gpexplore.ui.places import News
from gpexplore.ui.server.hosting import HOSTING
from gpexplore.ui.session import Fields, Session
from gpexplore.ui.settings_page import SettingsPage
from gpexplore.ui.view import POPULATION_CHOICES, UPLOADED, LinkText, NotLoaded, View, query_text

ABOUT = (
    "A sweep runs every combination of the chosen values; each combination is a cell. A cell's result is the mean "
    "over its simulated traits, with a standard error of SD/√(traits). All cells use the same seed, so they are "
    "compared on the same random draws. Click a point or a tile to open its cell in Explore."
)
VARY_FIELDS = ("vary", "vary2", "vary3")
FIRST_AXES = {"n": "100, 205, 500, 1000", "H2": "0.2, 0.4, 0.6, 0.9"}
# A link starts its sweep unasked only if that is over about as soon as the page is read.
UNASKED_SECONDS = 5
JOBS_KEPT = 4
_WHOLE_ON_A_PHONE = "@media (max-width: 820px) { :host(.card.card) { height: auto !important; } }"


class SweepOptions(SettingSet):
    measure = choice("r2", {name: about.label for name, about in MEASURES.items()}, "Measure", "", DISPLAY)
    chart = choice("lines", {"lines": "Lines", "heat": "Heat map"}, "Chart", "", DISPLAY)


class SweepsPage(SettingsPage):
    """Shows either a job for the present settings or a saved file that has those settings.

    A running sweep goes on out of sight, so that a cell can be looked at in Explore meanwhile.
    """

    key, title, order = "sweeps", "Sweeps", 6
    waiting = "Planning…"
    option_set, texts = SweepOptions, tuple(map(LinkText, VARY_FIELDS))

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._planned: tuple[object, SweepJob | UserError] | None = None
        self._job: SweepJob | None = None
        self._private_jobs: dict[str, SweepJob] = {}
        self._saved: Saved | None = None
        self._surface: Surface | None = None
        self._from_link = self._asking = False
        self._reader = SavedResults(session, self._show_saved, lambda error: self.remark([error]))
        self.sidebar = self._controls = Controls(session, Scenario.declared(), self.set_setting)
        self._editor = AxisEditor(lambda axes: self.change(_with_axes(self.view, axes)), self._suggest)
        widgets = [self.option_widget("measure", 175), self.option_widget("chart", 115)]
        self._measure_widget = widgets[0]
        self._card = Card(session, TITLE, ABOUT, flex=7, controls=widgets, on_pick=self._open_cell)
        self._recipe, self._python = markup.html(margin=(0, 0, 6, 0)), ""
        self._varied: Settings = {}
        # A pane of its own: the click that leaves a text field replans, and a button redrawn meanwhile would miss it.
        self._start = markup.html(sizing_mode=None)
        heading = markup.html('<div class="card-head"><h2>Settings to vary</h2></div>', align="center")
        hint = "Type 100, 200, 500 or first:last:step. " + limit_text() * HOSTING.shared
        side = card_frame(
            pn.Row(heading, self._start, sizing_mode="stretch_width"),
            markup.html(f'<p class="reading">{escape(hint)}</p>', margin=(2, 0, 2, 0)),
            self._editor,
            self._reader,
            self._recipe,
        )
        side.styles = {**side.styles, "overflow-y": "auto"}
        side.stylesheets = [*side.stylesheets, _WHOLE_ON_A_PHONE]
        self.main = page_layout(self.banner, row(self._card, column(side, flex=3)), min_height=460)

    def adopt(self, problems: list[UserError]) -> list[UserError]:
        view = self.view
        varied = [view.text(field).partition(":")[::2] for field in VARY_FIELDS if view.text(field)]
        if len(view.models) > 1:
            varied.append(("model", ",".join(view.models)))
            view = view.without("model")
        axes: dict[str, str] = {}
        for name, text in varied:
            if name not in VARIABLE:
                problems.append(UserError(f"{name[:40]} cannot be varied here."))
            elif len(axes) == len(ROLES) and name not in axes:
                problems.append(UserError(f"This page varies up to three settings, so not {setting(name)}."))
            else:
                axes[name] = text
        axes = axes or {name: text for name, text in FIRST_AXES.items() if name not in view.given} or FIRST_AXES
        self.view, self._from_link = _with_axes(replace(view, pins=()), axes), True
        return problems

    def fields(self) -> Fields:
        return self.view.without(*self._axes).fields()

    def shared(self) -> dict[str, str]:
        return {name: text for name, text in super().shared().items() if name not in self._axes}

    def follow(self, news: News) -> None:
        if self._saved or (self._job and (self._job.ended or self._job.wanted)):
            own = self.shared()
            if any(text != own.get(name) for name, text in news.items() if name not in self._axes):
                self.remarks = ["This sweep keeps its settings, whatever has been chosen on other pages since."]
            return
        before = self.view
        super().follow(news)
        if any(before.given.get(name) != self.view.given.get(name) for name in POPULATION_CHOICES):
            self.view = self._with_sizes_that_fit(self.view)

    def scenarios_of(self, view: View) -> Sequence[Scenario]:
        if len(view.models) > 1:
            raise UserError("To compare models, vary them.", "model")
        scenario = Scenario(**view.without(*_axes_of(view)).settings)
        HOSTING.check(scenario)
        return [scenario]

    def applicable(self, view: View) -> set[str]:
        return super().applicable(view) - _axes_of(view).keys()

    def refuse(self, error: UserError) -> None:
        self._show_controls(error)

    def change(self, view: View, remarks: Sequence[str] = ()) -> None:
        other_genotypes = any(view.given.get(name) != self.view.given.get(name) for name in POPULATION_CHOICES)
        self._reader.cancel()
        super().change(self._with_sizes_that_fit(view) if other_genotypes else view, remarks)

    def files(self) -> dict[str, tuple[str, str]]:
        if not self._python:
            return {}
        rest, command = (
            View(options=self.view.options, texts=self.view.texts),
            f"gpexplore sweep sweep.toml --out {OUT}",
        )
        return {
            "Scenario file": ("sweep.toml", scenario_file(self.key, self._base, rest, command, self._varied)),
            SCRIPT: ("sweep_script.py", self._python),
        }

    def interrupt(self) -> None:
        """A sweep runs on until it is cancelled, or its page is given another."""

    def data_replaced(self) -> None:
        super().data_replaced()
        if UPLOADED not in self.session.sources:
            self._private_jobs.clear()

    def show(self) -> None:
        """Take up the job for the present settings. One that was begun with the same settings keeps its rows."""
        self._asking, planned = False, self._plan()
        job = self._jobs.get(planned.identity, planned) if isinstance(planned, SweepJob) else None
        if job is not self._job:
            self.runner.cancel()
            if self._job:
                self._job.wanted = False
        self._job, self._saved = job, self._files.get(self._key)
        self._show_recipe()
        if isinstance(planned, UserError) and not self._saved:
            self.fail(planned)
        else:
            self._show_controls()

    def refresh(self) -> None:
        if self.await_data():
            return
        asked, self._from_link = self._from_link, False
        self.show()
        if (job := self._job) and not job.finished and not self._saved:
            short = asked and not job.ended and job.seconds_left(running=False) <= UNASKED_SECONDS
            if short or job.wanted:
                self._run()
                return
        self._draw()

    def progress(self, share: float, activity: str) -> None:
        running = self._job and self.runner.running
        self.banner.progress(min(0.99, self._job.ended / self._job.cells.rows) if self._job and running else 1, "")

    def fail(self, error: UserError) -> None:
        if self._job:
            self._job.wanted = False
        super().fail(error)
        self._show_controls(error)
        self._show_buttons()

    @property
    def _axes(self) -> Axes:
        return _axes_of(self.view)

    @property
    def _base(self) -> Settings:
        return self.view.without(*self._axes).settings

    @property
    def _key(self) -> str:
        return query_text(sorted(replace(self.view.without(*self._axes), options={}).fields()))

    @property
    def _jobs(self) -> dict[str, SweepJob]:
        """Those that were begun. All but those on uploads outlast a reload."""
        private = str(self._base.get("genotypes")) == UPLOADED
        return self._private_jobs if private else self.session.kept.setdefault("sweeps", {})

    @property
    def _files(self) -> dict[str, Saved]:
        """By their settings, opened results that this page cannot go on from."""
        return self.session.kept.setdefault("opened sweeps", {})

    def _plan(self) -> SweepJob | UserError:
        key = self._key, self._base.get("genotypes")
        if not self._planned or self._planned[0] != key:
            try:
                if data := dict(self.view.waiting).get("genotypes"):
                    raise NotLoaded(data)
                # By its address, as the command must be able to finish the table.
                self._planned = key, SweepJob(portable(self._base), self._axes)
            except UserError as error:
                self._planned = key, error.with_traceback(None)
        return self._planned[1]

    def _with_sizes_that_fit(self, view: View) -> View:
        axes = _axes_of(view)
        base = view.without(*axes).settings
        with suppress(UserError):
            if "n" in axes and not all(_works(base, "n", n) for n in read_axes({"n": axes["n"]})["n"]):
                sizes = suggested_values("n", list(axes).index("n"), _resolved(base), partial(_works, base))
                return _with_axes(view, {**axes, "n": sizes})
        return view

    def _suggest(self, name: str, place: int) -> str:
        return suggested_values(name, place, self._resolved(), partial(_works, self._base))

    def _resolved(self) -> Settings:
        return _resolved({**self._job.grid.base, **self._base} if self._job else self._base)

    def _run(self) -> None:
        job = self._job
        if job is None or (job.finished and not self._saved):
            self.session.toast("This sweep is complete. Change a setting first." if job else "Mend the settings first.")
        elif self._saved and not self._asking:
            self._asking = True
        elif not self.runner.running:
            self._files.pop(self._key, None)
            self._saved, self._asking, job.wanted = None, False, True
            _keep(self._jobs, job.identity, job)
            self._show_recipe()
            self.runner.start(job.plan(), lambda results, done: self._draw())
        self._draw()

    def _cancel(self) -> None:
        self.runner.cancel()
        self._asking = False
        if self._job:
            self._job.wanted = False
        self._draw()

    def _draw(self) -> None:
        options, job = SweepOptions.resolve(self.view.options), self._job
        self.progress(0, "")
        self._show_buttons()
        notes = self._saved.notes if self._saved else [*job.grid.notes, *_failures(job)] if job else []
        question = "Running these settings replaces the opened results on this page. The file stays as it is."
        self.remark([*notes, *[question] * self._asking])
        self._surface = self._saved.surface if self._saved else job.surface() if job else None
        if self._surface is None:
            if self._card.content is None:
                self._card.show(message_chart(TITLE, "Nothing to draw yet"))
            self._card.outdate()
            return
        running, bred = self.runner.running, FINAL_GAIN in self._surface.scores
        options, self._measure_widget.visible = {**options, **({"measure": FINAL_GAIN} if bred else {})}, not bred
        message = "" if not job or job.finished else "Simulating…" if running else "Press Start"
        self._card.show(sweep_chart(self._surface, options["measure"], options["chart"] == "heat", message))
        if self._saved:
            design = [f"From {self._saved.name}", *self._data_title(), f"{len(self._surface.cell):,} rows"]
            self.banner.state(sweep_headline(self._surface, options["measure"]), [*design, _click(self._surface)])
        elif job:
            self._state(job, self._surface, options["measure"])

    def _state(self, job: SweepJob, surface: Surface, measure: str) -> None:
        running, cells = self.runner.running, job.cells
        size = f"{len(cells):,} cell{'s' * (len(cells) > 1)}"
        replicates = cells.levels["replicates"]
        size += f" × {replicates[0]:,} simulated trait{'s' * (replicates[0] > 1)}" * (len(replicates) == 1)
        size = " · ".join([*[f"From {job.file_name}"] * bool(job.file_name), *self._data_title(), size])
        count, left = f"{job.ended:,} of {cells.rows:,} rows", duration(job.seconds_left(running))
        if job.finished:
            self.banner.state(sweep_headline(surface, measure), [size, _click(surface)])
        elif running:
            self.banner.state([f"Sweeping: {left} left…"], [size, count], kind="waiting")
        elif job.ended:
            self.banner.state([f"Stopped part-way. The rest will take {left}."], [size, count])
        else:
            self.banner.state([f"This sweep will take {left}. Press Start to run it."], [size])

    def _data_title(self) -> list[str]:
        source = self._base.get("genotypes")
        return [source.title] if source else []

    def _show_buttons(self) -> None:
        job, action = self._job, self.session.action
        if self.runner.running:
            self._start.object = markup.button("Cancel", action((self, "cancel"), self._cancel), "close")
        elif self._asking:
            keep = markup.button("Keep", action((self, "cancel"), self._cancel))
            again = markup.button("Replace", action((self, "run"), self._run), kind="primary")
            self._start.object = f'<div class="buttons">{again}{keep}</div>'
        else:
            label = "Resume" if job and job.ended and not job.finished and not self._saved else "Start"
            self._start.object = markup.button(label, action((self, "run"), self._run), kind="primary")
        buttons = takeaway_buttons(self, {"Table (CSV)": action((self, "table"), self._download)})
        self.banner.buttons.object = f'<div class="buttons">{"".join(buttons)}</div>'

    def _show_controls(self, problem: UserError | None = None) -> None:
        settings = self._resolved()
        applicable = Scenario.applicable(settings)
        if self._job:
            applicable = {name for name in Scenario.declared() if self._job.cells.used_values(name)}
        own = [problem] if problem and problem.setting not in self._axes else []
        self._controls.show(settings, (applicable | {"cycles"}) - self._axes.keys(), own)
        self._editor.show(self._axes, applicable, problem)

    def _show_recipe(self) -> None:
        try:
            axes = self._saved.surface.axes if self._saved else read_axes(self._axes)
        except UserError:
            self._recipe.object = self._python = ""
            return
        base = self._saved.base if self._saved else portable(self._base)
        base = {name: value for name, value in base.items() if name not in axes}
        if self.view.waiting and not self._saved:
            self._recipe.object = self._python = ""
            return
        # The command goes on from a file that it can, and leaves any other alone.
        out = "sweep-again.csv" if self._saved else (self._job and self._job.file_name) or OUT
        self._varied = axes
        self._python = "\n".join([*([] if self._saved else data_comment([base])), python_for(base, axes)])
        self._recipe.object = recipe(command_for(base, axes, out), self._python)

    def _download(self) -> None:
        if self._saved:
            self.session.download(OUT, self._saved.content)
        elif self._job and self._job.table.done.any():
            send_file(self.session, self._job.file_name or OUT, self._job.table.file_bytes)
        else:
            self.session.toast("There are no results yet. Press Start.")

    def _open_cell(self, cells: list[int]) -> None:
        if self._surface and not self._card.stale:
            with suppress(KeyError, IndexError):  # a tile that the file has no rows for
                fields = self._fields_of(self._surface.given(cells[0]))
                measure = [("measure", self.view.options["measure"])] if "measure" in self.view.options else []
                if FINAL_GAIN in self._surface.scores:
                    self.session.open_page("breeding", self._fields_of(_unpreset(self._surface.given(cells[0]))))
                else:
                    self.session.open_page("explore", [*fields, *measure])

    def _fields_of(self, settings: Settings) -> Fields:
        """A table names its data by their address, and a link by what this session calls them."""
        names = {source.address: name for name, source in self.session.sources.items()}
        texts = {name: as_text(value) for name, value in settings.items()}
        return [(name, names.get(text, text) if name == "genotypes" else text) for name, text in texts.items()]

    def _show_saved(self, saved: Saved) -> None:
        """The controls take the file's settings, so that the link and the command repeat it."""
        axes = {name: ",".join(map(as_text, values)) for name, values in saved.surface.axes.items() if name in VARIABLE}
        chosen = _with_axes(View(options=self.view.options), axes)
        self.load([*chosen.fields(), *self._fields_of(saved.base)])
        self.remarks, self._from_link = [], False
        self._files.pop(self._key, None)
        if (job := self._job) and not self.runner.running and job.take(saved):
            _keep(self._jobs, job.identity, job)
        else:
            self._cancel()
            _keep(self._files, self._key, saved)
        self.start()


def _click(surface: Surface) -> str:
    return f"click a cell to open it in {'Breeding' if FINAL_GAIN in surface.scores else 'Explore'}"


def _unpreset(cell: Settings) -> Settings:
    """The Breeding page starts from a preset of its own, which must not stand in for a cell's defaults."""
    resolved = _resolved(cell)
    return {name: resolved[name] for name in (*BreedingBoard.preset, "select_on")} | dict(cell)


def _axes_of(view: View) -> dict[str, str]:
    varied = (view.text(field).partition(":")[::2] for field in VARY_FIELDS if view.text(field))
    return {name: text.replace(",", ", ") if text[:1].isdigit() else text for name, text in varied}


def _with_axes(view: View, axes: Axes) -> View:
    texts = [f"{name}:{','.join(map(str.strip, text.split(',')))}" for name, text in axes.items()]
    return replace(view, texts={field: (text,) for field, text in zip(VARY_FIELDS, texts, strict=False)})


def _works(base: Settings, name: str, value: Any) -> bool:
    try:
        HOSTING.check(Scenario(**{**base, name: value}))
    except UserError:
        return False
    return True


def _resolved(given: Settings) -> Settings:
    with suppress(UserError):
        return dict(Scenario.resolve(given))
    return Scenario.resolve({"n": Scenario.n, **given})  # its default waits for the data


def _keep(recent: dict[str, Any], key: str, value: Any) -> None:
    recent.pop(key, None)
    recent[key] = value
    while len(recent) > JOBS_KEPT:
        del recent[next(iter(recent))]


def _failures(job: SweepJob) -> list[str]:
    if not (failures := job.table.failures):
        return []
    cell, reason = next(iter(failures.items()))
    count = f"{len(failures):,} of {len(job.cells):,} cells failed."
    return [Message(f"{count} With {job.cells.label(cell)}: {marked(reason)}")]
