from bokeh.document import Document
from panel.io.state import set_curdoc

from gpexplore.studies.papers.catalogue import FIGURES
from gpexplore.studies.papers.scales import QUICK
from gpexplore.ui.pages import PAGES
from gpexplore.ui.session import Session


def test_every_figures_live_scenario_is_taken_whole_by_its_page():
    lives = {name: figure.design(QUICK, {}).live for name, figure in FIGURES.items()}
    with set_curdoc(Document()):
        pages = {key: PAGES[key](Session()) for key in {live.page for live in lives.values()}}
        for name, live in lives.items():
            pages[live.page].load(live.fields())
            assert pages[live.page].board, name
            assert dict(pages[live.page].fields()) == dict(live.fields()), name
