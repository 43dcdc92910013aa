"""Any valid scenario works or is refused with a reason, in `run`, in `breed` and on every board."""

from itertools import islice

import numpy as np
import pytest
from random_scenarios import (
    draw_around,
    draw_board_settings,
    draw_design,
    draw_settings,
    drawn_cards,
    genotype_files,
    grouped_folder,
    pick,
    runs,
)

from gpexplore import Scenario, run
from gpexplore.plots.boards import BOARDS
from gpexplore.plots.chart import Chart
from gpexplore.plots.render.holoviews_overlay import overlay
from gpexplore.plots.render.matplotlib_slides import figure_bytes
from gpexplore.runtime.errors import UserError
from gpexplore.scenario.trial_design import OFF
from gpexplore.studies.mapping.dilution import MappingStudy

CHOICES = [
    (name, choice)
    for name, parameter in Scenario.declared().items()
    for choice in parameter.metadata.get("registry", ())
]
EDGES = [("H2", 0), ("H2", 1), ("n", 20), ("thin_to", 1), ("maf", 0), ("variances", "known")]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return genotype_files(tmp_path_factory.mktemp("genotypes"))


@pytest.fixture(scope="module")
def grouped(tmp_path_factory):
    return grouped_folder(tmp_path_factory.mktemp("grouped"))


@pytest.mark.parametrize("name", Scenario.declared())
def test_every_setting_is_drawn_where_it_applies_and_gives_sound_results(files, grouped, name):
    rng = np.random.default_rng(list(name.encode()))
    assert any(map(runs, filter(None, (draw_around(rng, files, grouped, name) for _ in range(200)))))


@pytest.mark.parametrize(("name", "value"), CHOICES + EDGES)
def test_a_scenario_gives_sound_results_or_a_reason(files, name, value):
    rng = np.random.default_rng(list(f"{name}={value}".encode()))
    outcomes = (runs(draw_settings(rng, files, {name: value})) for _ in range(20))
    assert len(list(islice(filter(None, outcomes), 3))) == 3


@pytest.mark.parametrize("part", OFF)
def test_a_design_gives_sound_results_or_a_reason(files, part):
    rng = np.random.default_rng(list(part.encode()))
    outcomes = (runs(draw_settings(rng, files, draw_design(rng, part))) for _ in range(40))
    assert len(list(islice(filter(None, outcomes), 4))) == 4
    boards = (drawn_cards(rng, BOARDS["explore"], draw_settings(rng, files, draw_design(rng, part))) for _ in range(20))
    assert any(boards)


@pytest.mark.parametrize("key", BOARDS)
def test_a_board_draws_or_gives_a_reason(files, key):
    rng, kind = np.random.default_rng(list(key.encode())), BOARDS[key]
    outcomes = (drawn_cards(rng, kind, draw_board_settings(rng, files, kind)) for _ in range(20))
    cards = [card for board in islice(filter(None, outcomes), 2) for card in board]
    assert cards
    assert b"</svg>" in figure_bytes(pick(rng, cards), "svg")
    assert len(overlay(pick(rng, [card for card in cards if isinstance(card, Chart)])))


@pytest.mark.parametrize(
    ("settings", "blamed"),
    [
        ({"population": "pedigree", "founders": 4, "generations": 2, "offspring": 4}, "n"),
        ({"population": "pedigree", "generations": 50, "offspring": 20_000}, "n"),
        ({"population": "pedigree", "n": 200_000}, "offspring"),
    ],
)
def test_a_default_that_leaves_its_bounds_is_refused_by_name(settings, blamed):
    with pytest.raises(UserError, match=f"make {blamed} ") as refusal:
        Scenario(**settings)
    assert refusal.value.setting == blamed


def test_mapping_compares_hidden_causal_loci_with_the_true_ones():
    settings = {"population": "unlinked", "n": 100, "n_loci": 20, "n_qtl": 2, "H2": 1, "replicates": 1}
    study = MappingStudy(Scenario(**settings, hide_causal=True))
    assert run(study.true_loci).r2[0] == pytest.approx(1)
    assert run(study.all_markers).r2[0] < 0.3
