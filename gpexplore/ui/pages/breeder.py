"""Be the breeder: the Breeding page's game."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from gpexplore.pipeline.tasks import Results
from gpexplore.plots.board import Board
from gpexplore.plots.chart import number
from gpexplore.plots.pages.breeder.board import BreederBoard
from gpexplore.plots.pages.breeder.charts import records_of
from gpexplore.runtime.errors import UserError
from gpexplore.scenario import Scenario
from gpexplore.scenario.declare import BREEDING
from gpexplore.studies.breeding.game import FEWEST_PARENTS, Game, Move, Turn, moves_text
from gpexplore.ui.assets import stylesheet
from gpexplore.ui.components import markup
from gpexplore.ui.components.cards import card_frame, column, row, wrapping_row
from gpexplore.ui.page import page_layout
from gpexplore.ui.places import News
from gpexplore.ui.scenario_page import ScenarioPage
from gpexplore.ui.session import Session

# Records are bought this many at a time, or all at once.
LOT = 10
GAME_CSS = stylesheet("game.css")
_RECORDS = {"genotyped": "Genotype", "phenotyped": "Phenotype"}


class BreederPage(ScenarioPage):
    kind = BreederBoard
    key, title, order = kind.key, "Be the breeder", 4.6
    main_settings = ("cycles", "candidates", "genotype_cost", "phenotype_cost", "population", "genotypes", "H2", "seed")
    under, first_section, command = "breeding", BREEDING, "breed"
    # Any other setting makes other candidates.
    picks: ClassVar = {"moves": tuple(Scenario.declared())}

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._turns: list[Turn] = []
        self._head, self._moves = markup.html(), markup.html()
        self._picks = markup.html(sizing_mode="stretch_both", styles={"min-height": "0"})
        for pane in (self._moves, self._picks):
            pane.stylesheets = [*pane.stylesheets, GAME_CSS]
        plot = self.card("candidates", 1.25, on_pick=lambda keys: self._toggle(keys[0]))
        lower = wrapping_row(self.card("progress"), self.card("ledger", 1.15, {"purse": 170}))
        self._table = card_frame(self._head, self._picks)
        self.main = page_layout(self.banner, self._moves, row(column(plot, lower, flex=2.3), self._table))

    def shared(self) -> dict[str, str]:
        return {}

    def follow(self, news: News) -> None:
        """A game keeps its founders, whatever is chosen on other pages."""

    def set_option(self, name: str, value: Any) -> None:
        self.view = self.view.without("moves")
        super().set_option(name, value)

    def buttons(self) -> list[str]:
        action = self.session.action
        compare = markup.button(
            "Compare schemes", action((self, "back"), lambda: self.session.open_page("breeding", None))
        )
        again = markup.button("Start again", action((self, "again"), lambda: self.change(self.view.without("moves"))))
        return [compare, again, *super().buttons()]

    def drawn(self, board: Board, results: Results) -> None:
        if isinstance(board, BreederBoard) and "turns" in results:
            game, self._turns = board.game, results["turns"]
            self._table.visible = self._moves.visible = not game.is_over
            if not game.is_over:
                self._moves.object = self._moves_html(game)
                self._head.object = (
                    '<div class="card-head"><h2>Ranking</h2></div><p class="reading">Best estimate first</p>'
                )
                self._picks.object = self._picks_html(game, self._turns[-1])

    def _moves_html(self, game: Game) -> str:
        move, parts = game.moves[-1], []
        for field, verb in _RECORDS.items() if game.cycle else ():
            rest = game.size(game.cycle) - getattr(move, field)
            parts.append(f"<span>{verb}</span>")
            for label, count in ((f"{LOT} more", LOT), ("all", rest)):
                price = game.price(Move(**{field: min(count, rest)}))
                state = f'aria-label="{verb} {label}"' + " disabled" * (not rest or price > game.left + 1e-9)
                parts.append(
                    self._button(f"{label} · {number(price)}", (field, label), partial(self._buy, field, count), state)
                )
        best, picked = game.scenario.parents, len(move.parents)
        parts.append(self._button(f"Pick the best {best}", "best", self._pick_best, kind="onward"))
        state = " disabled" * (picked < FEWEST_PARENTS)
        parts.append(self._button("Mate them", "mate", partial(self._mate, game.cycle), state, "primary"))
        return f'<div class="buttons moves">{"".join(parts)}</div>'

    def _picks_html(self, game: Game, turn: Turn) -> str:
        records, genotyped, rows = records_of(game, turn), turn.generation.candidates.genotyped, []
        for k in np.argsort(-turn.estimates, kind="stable").tolist():
            action = self.session.action((self, k), partial(self._toggle, k + 1))
            pressed = str(k + 1 in game.moves[-1].parents).lower()
            cells = [
                f'<button {action} aria-pressed="{pressed}" aria-label="Candidate {k + 1}">{k + 1}</button>',
                number(turn.estimates[k], 2),
                number(records[k], 2),
                "✓" if genotyped[k] else "–",
                "{} × {}".format(*turn.parents[k]) if game.cycle else "–",
            ]
            rows.append(f"<tr><td>{'</td><td>'.join(cells)}</td></tr>")
        head = "</th><th>".join(("Pick", "Estimate", "Phenotype", "DNA", "Parents"))
        body = f"<thead><tr><th>{head}</th></tr></thead><tbody>{''.join(rows)}</tbody>"
        return f'<div id="cycle-{game.cycle}" class="table picks" tabindex="0"><table>{body}</table></div>'

    def _button(self, label: str, key: object, act: Callable[[], None], state: str = "", kind: str = "") -> str:
        return markup.button(label, f"{self.session.action((self, key), act)} {state}", kind=kind)

    def _game(self) -> Game | None:
        """As the view has it, which after quick clicks is ahead of what is drawn."""
        try:
            game = self.board and Game(self.board.scenario, self.option("purse"), self.option("moves"))
        except UserError:
            return None
        return game if game and not game.is_over and len(self._turns) == len(game.moves) else None

    def _make(self, game: Game, *last: Move) -> None:
        text = moves_text((*game.moves[:-1], *last))
        view = self.view.without("moves")
        self.change(replace(view, options={**view.options, "moves": text}) if text else view)

    def _buy(self, field: str, count: int) -> None:
        if (game := self._game()) and game.cycle:
            move = game.moves[-1]
            bought = replace(move, **{field: min(game.size(game.cycle), getattr(move, field) + count)})
            if game.price(bought) - game.price(move) <= game.left + 1e-9:
                self._make(game, bought)

    def _toggle(self, candidate: int) -> None:
        if game := self._game():
            self._make(game, replace(game.moves[-1], parents=tuple(sorted({*game.moves[-1].parents} ^ {candidate}))))

    def _pick_best(self) -> None:
        if game := self._game():
            best = np.argsort(-self._turns[-1].estimates, kind="stable")[: game.scenario.parents] + 1
            self._make(game, replace(game.moves[-1], parents=tuple(sorted(best.tolist()))))

    def _mate(self, cycle: int) -> None:
        if (game := self._game()) and game.cycle == cycle and len(game.moves[-1].parents) >= FEWEST_PARENTS:
            self._make(game, game.moves[-1], Move())
