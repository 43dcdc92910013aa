from gpexplore.plots.boards import BOARDS
from gpexplore.studies.papers.catalogue import FIGURES
from gpexplore.studies.papers.scales import QUICK
from gpexplore.ui.view import read_view


def test_every_figures_live_scenario_is_taken_whole_by_its_page():
    for name, figure in FIGURES.items():
        live = figure.design(QUICK, {}).live
        kind = BOARDS[live.page]
        view, problems = read_view(live.fields(), kind.option_set, {})
        assert not problems, name
        assert kind(view.given, view.models, view.options).scenarios
        assert dict(view.fields()) == dict(live.fields()), name
