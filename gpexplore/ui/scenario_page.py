"""A page that follows a scenario live: every change of a control replaces the work under way."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from gpexplore.models.terms import MODELS, Model
from gpexplore.plots.chart import Chart, Table
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.registry import Settings
from gpexplore.scenario import Scenario
from gpexplore.scenario.base import SettingSet
from gpexplore.simulation.populations import POPULATIONS
from gpexplore.studies.tasks import Plan, Results
from gpexplore.ui import markup
from gpexplore.ui.banner import Banner
from gpexplore.ui.cards import Card
from gpexplore.ui.controls import Controls, ModelToggles
from gpexplore.ui.hosting import HOSTING
from gpexplore.ui.page import Page
from gpexplore.ui.runner import Runner
from gpexplore.ui.session import Fields, Session
from gpexplore.ui.view import View, read_setting, read_view
from gpexplore.ui.widgets import Control

Draw = Callable[[Results, bool], None]


class NoOptions(SettingSet):
    pass


class ScenarioPage(Page):
    """A subclass lays out its cards and says, in `study`, what to compute and how to draw it."""

    # Settings that the page starts from, and those that it fixes or varies itself and so does not offer.
    preset: ClassVar[Settings] = {}
    hidden: ClassVar[Collection[str]] = ()
    # The settings always in sight, if not the usual ones.
    main_settings: ClassVar[Collection[str] | None] = None
    # Settings that its variations read, though the scenario itself may not.
    also_offered: ClassVar[Collection[str]] = ()
    # The models compared at first; empty for a page that fits one model.
    compared: ClassVar[tuple[str, ...]] = ()
    options: ClassVar[type[SettingSet]] = NoOptions

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view = View()
        self.banner = Banner(session)
        self.cards: list[Card] = []
        self.scenarios: list[Scenario] = []
        self._problems: list[UserError] = []
        self._remarks: list[str] = []
        self._option_controls: dict[str, Control] = {}
        self._shown_for: dict[Card, object] = {}
        self._toggles = ModelToggles(session, lambda models: self.change(replace(self.view, models=models)))
        offered = {name: p for name, p in Scenario.declared().items() if name not in self.hidden}
        custom = {"model": self._toggles.pane} if self.compared else None
        self.sidebar = self._controls = Controls(session, offered, self.set_setting, self.main_settings, custom)
        self._runner = Runner(session, self.banner.progress, self._fail)

    def study(self, scenarios: Sequence[Scenario], options: Settings) -> tuple[Plan, Draw]:
        """The tasks for these scenarios, one to a model, and the function that draws their results so far."""
        raise NotImplementedError

    def check(self, scenario: Scenario) -> None:
        """Raise UserError if the page cannot show this scenario."""

    def buttons(self) -> list[str]:
        return [markup.button("Copy link", markup.copies(), "link")]

    def card(self, title: str, explanation: str, **more: Any) -> Card:
        self.cards.append(Card(self.session, title, explanation, **more))
        return self.cards[-1]

    def option_widget(self, name: str, width: int) -> Any:
        """A control for one of the page's own options, to stand in a card's heading."""
        parameter = self.options.declared()[name]
        layout = {"sizing_mode": None, "width": width, "margin": (4, 0, 0, 8)}
        self._option_controls[name] = Control(parameter, parameter.default, self.set_option, self.session, **layout)
        return self._option_controls[name].widget

    def show_once(self, card: Card, results: Results, key: object, draw: Callable[[Any], Chart | Table]) -> None:
        """Draw a card that rests on one result, when that result is in."""
        if key in results and self._shown_for.get(card) is not self.scenarios:
            card.show(draw(results[key]))
            self._shown_for[card] = self.scenarios

    def load(self, fields: Fields) -> None:
        view, problems = read_view(fields, self.options, self.session.sources)
        for name in {*self.hidden} & {*view.given, *["model"] * bool(view.models)}:
            problems.append(UserError(f"{name} is set by this page itself."))
            view = view.without(name)
        if len(view.models) > 1 and not self.compared:
            problems.append(UserError("This page fits one model at a time.", "model"))
            view = replace(view, models=view.models[:1])
        self.view, impossible = self._settled(view)
        self._problems = problems + impossible
        self._remarks = [f"Ignored in the link: {problem}" for problem in self._problems]
        self._prepare()

    def fields(self) -> Fields:
        return self.view.fields()

    def start(self) -> None:
        self.banner.outdate()
        for card in self.cards:
            card.outdate()
        self._shown_for.clear()
        if self._prepare():
            self._runner.start(*self.study(self.scenarios, self.options(**self.view.options).settings))

    def stop(self) -> None:
        self._runner.cancel()

    def change(self, view: View, remarks: Sequence[str] = ()) -> None:
        self.view, self._problems, self._remarks = view, [], list(remarks)
        self.session.soon(self._restart)

    def set_setting(self, name: str, value: Any) -> None:
        try:
            value = read_setting(name, value, self.session.sources)
        except UserError as error:
            self._show_controls([error])
            return
        if name == "model":
            self.change(replace(self.view, models=(value,)))
            return
        view = replace(self.view, given={**self.view.given, name: value})
        if name in ("n", "offspring"):  # in a pedigree, each follows from the other
            view = view.without("offspring" if name == "n" else "n")
        if name not in ("population", "design", "genotypes"):
            self.change(view)
            return
        # Another population has other limits, and what was chosen for the last one should not stand in its way.
        view, dropped = self._settled(self._for_population(view), keep=name)
        labels = [Scenario.declared()[problem.setting or ""].label for problem in dropped]
        self.change(view, [f"Reset to suit these genotypes: {', '.join(labels)}."] if labels else [])

    def set_option(self, name: str, value: Any) -> None:
        self.change(replace(self.view, options={**self.view.options, name: self.options.convert(name, value)}))

    def _restart(self) -> None:
        self.session.view_changed()
        self.start()

    def _for_population(self, view: View) -> View:
        entry = POPULATIONS[self._settings_of(view)["population"]]
        if "genotypes" not in entry.settings:
            view = view.without("genotypes")
        elif "genotypes" not in view.given and self.session.sources:
            view = replace(view, given={**view.given, "genotypes": [*self.session.sources.values()][-1]})
        return view.without("n").without("offspring") if "n" in entry.defaults else view

    def _settings_of(self, view: View) -> dict[str, Any]:
        """A preset gives way to the defaults of a population that the user chose instead of its own."""
        population = view.given.get("population")
        changed = population and population != self.preset.get("population", Scenario.population)
        own = POPULATIONS[population].defaults if population and changed else {}
        return {**{name: value for name, value in self.preset.items() if name not in own}, **view.given}

    def _models_of(self, view: View) -> tuple[str, ...]:
        return view.models or self.compared or (self.preset.get("model", Scenario.model),)

    def _scenarios_of(self, view: View) -> list[Scenario]:
        scenarios = [Scenario(**{**self._settings_of(view), "model": model}) for model in self._models_of(view)]
        for scenario in scenarios:
            self.check(scenario)
            HOSTING.check(scenario)
        return scenarios

    def _settled(self, view: View, keep: str | None = None) -> tuple[View, list[UserError]]:
        """The view without the settings that cannot go with the others, and why each went."""
        dropped: list[UserError] = []
        while True:
            try:
                self._scenarios_of(view)
            except UserError as error:
                if error.setting and error.setting != keep and view.without(error.setting) != view:
                    view = view.without(error.setting)
                    dropped.append(error)
                    continue
            return view, dropped

    def _prepare(self) -> bool:
        """Bring the controls in line with the view, and say whether it can be computed."""
        self.banner.remark(self._remarks)
        try:
            self.scenarios = self._scenarios_of(self.view)
        except UserError as error:
            self.scenarios = []
            self._runner.cancel()
            self.banner.progress(1, "")
            self._fail(error)
        else:
            self._show_controls(self._problems)
        for name, control in self._option_controls.items():
            control.show(self.options.resolve(self.view.options)[name])
        self.banner.buttons.object = f'<div class="buttons">{"".join(self.buttons())}</div>'
        return bool(self.scenarios)

    def _fail(self, error: UserError) -> None:
        self.banner.state([str(error)], kind="error")
        self._show_controls([error])

    def _show_controls(self, problems: Sequence[UserError]) -> None:
        given, models = self._settings_of(self.view), self._models_of(self.view)
        if (
            "genotypes" in POPULATIONS[given.get("population", Scenario.population)].settings
            and "genotypes" not in given
        ):
            given = {"n": Scenario.n, **given}  # its default waits for the data
        resolved = [scenario.settings for scenario in self.scenarios] or [
            Scenario.resolve({**given, "model": model}) for model in models
        ]
        has_pedigree = "pedigree" in POPULATIONS[resolved[0]["population"]].provides
        self._toggles.show(models, [name for name, model in MODELS.items() if self.offers(model, has_pedigree)])
        self._controls.show(resolved[0], set(self.also_offered).union(*map(Scenario.applicable, resolved)), problems)

    def offers(self, model: Model, has_pedigree: bool) -> bool:
        return has_pedigree or not model.needs_pedigree
