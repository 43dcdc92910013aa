"""A page that follows a board live: every change of a control replaces the work under way."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from gpexplore.models.terms import MODELS, Model
from gpexplore.pipeline.tasks import Results
from gpexplore.plots.board import Board, Painters
from gpexplore.plots.chart import message_chart
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.registry import Settings
from gpexplore.scenario import Scenario
from gpexplore.scenario.trial_design import DESIGN_SETTINGS
from gpexplore.simulation.populations import POPULATIONS
from gpexplore.ui.components import markup
from gpexplore.ui.components.cards import Card
from gpexplore.ui.components.controls import Controls, Toggles
from gpexplore.ui.components.takeaway import SCRIPT, scenario_file, script_for, takeaway_buttons
from gpexplore.ui.server.hosting import HOSTING
from gpexplore.ui.session import Session
from gpexplore.ui.settings_page import SettingsPage
from gpexplore.ui.view import MAX_PINS, Fields, LinkText, NotLoaded, View

MOST_MODELS_IN_SIGHT = 6

# Marks the link of a view that the page refuses, so that it reopens with the same refusal and nothing ignored.
EXACT = "exact"


class ScenarioPage(SettingsPage):
    """A subclass names its kind of board and lays out that board's cards."""

    kind: ClassVar[type[Board]]
    texts: ClassVar[Sequence[LinkText]] = (LinkText(EXACT),)
    # The settings always in sight, if not the usual ones.
    main_settings: ClassVar[Collection[str] | None] = None
    # Settings that the board's variations read, though the scenario itself may not.
    also_offered: ClassVar[Collection[str]] = ()
    # Whether the first redraw is of the leading card alone, where every change alters many that are slow to paint.
    leads_alone: ClassVar[bool] = False

    # The sidebar's section that comes first, if not the usual one.
    first_section: ClassVar[str] = ""
    # Whether runs can be pinned, for the board to draw beside the present one.
    pinning: ClassVar[bool] = False
    # The command that runs its scenario file.
    command: ClassVar[str] = "run"

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.option_set, cls.fixed, cls.shares_model = cls.kind.option_set, cls.kind.fixed, len(cls.kind.compared) < 2
        cls.unoffered = () if cls.kind.shows_designs else DESIGN_SETTINGS

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.board: Board | None = None
        self._cards: dict[str, Card] = {}
        self._problems: list[UserError] = []
        self._brought_pins: Sequence[Settings] = ()
        self._shelved: Fields = []  # the user's pins that a lesson or a file took the place of
        self._toggles = Toggles(session, lambda models: self.change(replace(self.view, models=models)))
        offered = {name: p for name, p in Scenario.declared().items() if name not in (*self.fixed, *self.unoffered)}
        self.sidebar = Controls(
            session, offered, self.set_setting, self.main_settings, self.custom_widgets(), self.first_section
        )

    def custom_widgets(self) -> dict[str, Any]:
        """By setting, what stands in for its usual control."""
        return {"model": self._toggles.pane} if self.kind.compared else {}

    def view_for_file(self) -> View:
        return self.view

    def drawn(self, board: Board, results: Results) -> None:
        """The cards and the headline have been brought up to these results."""

    def buttons(self) -> list[str]:
        if not self.pinning:
            return takeaway_buttons(self)
        action = self.session.action
        unpins = [
            markup.button(name, f'{action((self, name), partial(self._unpin, pin))} title="Remove"', "close", "chip")
            for name, pin in ((f"Pin {number}", pin) for number, pin in enumerate(self.view.pins, start=1))
        ]
        back = [markup.button("Bring back pins", action((self, "unshelve"), self._unshelve))] * bool(self._shelved)
        pin = markup.button("Pin this run", action((self, "pin"), self._pin), "pin", "primary")
        return [*back, *unpins, pin, *takeaway_buttons(self)]

    def pinned(self, board: Board) -> Sequence[Scenario]:
        """The runs that Pin keeps."""
        return board.scenarios

    def open(self, fields: Fields) -> None:
        own = tuple(pin for pin in self.view.pins if pin not in self._brought_pins)
        super().open(fields)
        self._brought_pins = self.view.pins
        if any(pin not in self.view.pins for pin in own):
            self._shelved = View(pins=own).fields()
            self.remarks.append("Your pinned runs are put aside. “Bring back pins” restores them.")

    def offers(self, model: Model, has_pedigree: bool) -> bool:
        return has_pedigree or not model.needs_pedigree

    def card(self, name: str, flex: float = 1, options: dict[str, int] | None = None, **more: Any) -> Card:
        """`options` gives the width of the control for each of the board's options that stands in its heading."""
        widgets = [self.option_widget(option, width) for option, width in (options or {}).items()]
        title, explanation = self.kind.cards[name]
        self._cards[name] = Card(self.session, title, explanation, flex, widgets, **more)
        return self._cards[name]

    def adopt(self, problems: list[UserError]) -> list[UserError]:
        is_exact, self.view = bool(self.view.text(EXACT)), self.view.without(EXACT)
        if not is_exact and ("genotypes" in self.kind.fixed or "genotypes" not in dict(self.view.waiting)):
            # Otherwise the settings wait for the data, as other genotypes would give other results.
            self.view, impossible = self.settled(self.view)
            problems = problems + impossible
        self._problems = problems
        if self._shelved and self._shelved == View(pins=self.view.pins).fields():
            self._shelved = []
        return problems

    def fields(self) -> Fields:
        refused = self.board is None and "genotypes" not in dict(self.view.waiting)
        return [*super().fields(), *[(EXACT, "1")] * refused]

    def files(self) -> dict[str, tuple[str, str]]:
        if not self.board:
            return {}
        scenarios = self.board.scenarios
        models = self.kind.models_of(self.view.models)
        rest = replace(self.view_for_file(), given={}, models=models if len(models) > 1 else ())
        command = f"gpexplore {self.command} {self.key}.toml"
        return {
            "Scenario file": (f"{self.key}.toml", scenario_file(self.key, scenarios[0].given, rest, command)),
            SCRIPT: (f"{self.key}.py", script_for(self.board, self.view)),
        }

    def show(self) -> None:
        try:
            self.board = self._board_of(self.view)
        except UserError as error:
            self.board = None
            self.fail(next((problem for problem in self._problems if problem.setting == error.setting), error))
        else:
            self._show_controls(self._problems)
        self.remark(problem for problem in self._problems if self.board and isinstance(problem, NotLoaded))
        self.banner.buttons.object = f'<div class="buttons">{"".join(self.buttons())}</div>'

    def refresh(self) -> None:
        if self.await_data():
            return
        self.banner.outdate()
        for card in self._cards.values():
            card.outdate()
        self.show()
        if board := self.board:
            is_redraw = any(card.content for card in self._cards.values())
            self.runner.start(board.plan(), partial(self._draw, board, board.painters()), urgent=is_redraw)

    def change(self, view: View, remarks: Sequence[str] = ()) -> None:
        self._problems = []
        super().change(view, remarks)

    def fail(self, error: UserError) -> None:
        super().fail(error)
        self._show_controls([error])
        if isinstance(error, NotLoaded):  # what is drawn may be of data that the user has taken away
            for card in self._cards.values():
                if card.content:
                    card.show(message_chart(card.content.title, "No data"))
                    card.outdate()

    def refuse(self, error: UserError) -> None:
        self._show_controls([error])

    def scenarios_of(self, view: View) -> Sequence[Scenario]:
        return self._board_of(view).scenarios

    def applicable(self, view: View) -> set[str]:
        return super().applicable(view) | set(self.also_offered)

    def _pin(self) -> None:
        if not self.board:
            return
        held = [Scenario(**pin) for pin in self.view.pins]
        new = [dict(scenario.given) for scenario in self.pinned(self.board) if scenario not in held]
        room = MAX_PINS - len(held) - sum(name != "genotypes" for name, _ in self.view.waiting)
        if not new:
            self.session.toast("This run is pinned already. Change a setting, and compare with the grey line.")
        elif len(new) > room:
            advice = "Remove a pin first." if len(new) <= MAX_PINS else "Show fewer lines first."
            self.session.toast(f"There is room for {MAX_PINS} pinned lines, and this would add {len(new)}. {advice}")
        else:
            self.change(replace(self.view, pins=(*self.view.pins, *new)))
            self.session.toast("Pinned. Now change a setting, and compare with the grey line.")

    def _unpin(self, pin: Settings) -> None:
        self.change(replace(self.view, pins=tuple(other for other in self.view.pins if other != pin)))

    def _unshelve(self) -> None:
        self._brought_pins, fields = (), [*replace(self.view, pins=()).fields(), *self._shelved]
        self.load(fields)
        self._shelved = []
        self.start()

    def _draw(self, board: Board, painters: Painters, results: Results, done: bool) -> None:
        leading = self.kind.leading_card
        if self.leads_alone and not done and self._cards[leading].stale:
            painters = {leading: painters[leading]}
        painted = {self._cards[name]: content for name, paint in painters.items() if (content := paint(results))}
        for card, content in painted.items():
            card.show(content)
        if headline := board.headline(results):
            source = board.scenario.genotypes
            self.banner.state(headline[0], [*([source.title] if source else []), *headline[1]])
        self.drawn(board, results)

    def population_of(self, view: View) -> str:
        return {**self.kind.preset, **view.given, **self.kind.fixed}.get("population", Scenario.population)

    def _board_of(self, view: View) -> Board:
        board = self.kind(view.given, view.models, view.options, view.pins)
        for scenario in board.jobs:
            HOSTING.check(scenario)
        return board

    def _show_controls(self, problems: Sequence[UserError]) -> None:
        models, population = self.kind.models_of(self.view.models), POPULATIONS[self.population_of(self.view)]
        if self.board:
            resolved = [scenario.settings for scenario in self.board.scenarios]
        else:
            given = {name: value for name, value in self.view.given.items() if name not in self.kind.fixed}
            if "genotypes" in population.settings and "genotypes" not in given:
                given = {"n": Scenario.n, **given}  # its default waits for the data
            resolved = [Scenario.resolve(self.kind.settings_of(given, self.kind.fixed.get("model", m))) for m in models]
        has_pedigree = "pedigree" in population.provides
        offered = [name for name, model in MODELS.items() if self.offers(model, has_pedigree)]
        rare = [name for name in offered if MODELS[name].is_rare and len(offered) > MOST_MODELS_IN_SIGHT]
        self._toggles.show(models, offered, rare)
        self.sidebar.show(resolved[0], set(self.also_offered).union(*map(Scenario.applicable, resolved)), problems)
