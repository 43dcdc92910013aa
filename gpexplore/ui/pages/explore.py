"""The Explore page."""

from functools import partial

from gpexplore.plots.pages.explore.board import ExploreBoard
from gpexplore.ui.components import markup
from gpexplore.ui.components.cards import column, row
from gpexplore.ui.page import page_layout
from gpexplore.ui.scenario_page import ScenarioPage
from gpexplore.ui.session import Session


class ExplorePage(ScenarioPage):
    kind = ExploreBoard
    key, title, order = kind.key, "Explore", 1
    pinning = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        curve = self.card("curve", 7, {"measure": 180, "theory": 125})
        portrait = column(self.card("ld"), self.card("relatedness"), self.card("pca"), flex=3)
        self.main = page_layout(self.banner, row(curve, portrait))

    def buttons(self) -> list[str]:
        label, other = ("By QTL", "n_qtl") if self.option("along") == "n" else ("By sample size", "n")
        switch = self.session.action((self, "along"), partial(self.set_option, "along", other))
        return [markup.button(label, f'{switch} title="Change the curve\'s x axis"'), *super().buttons()]
