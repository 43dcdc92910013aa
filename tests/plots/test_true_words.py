"""What the boards say, against the numbers that they say it of."""

import re
from dataclasses import replace

import numpy as np
import pytest
from small_boards import REPLICATED, View, view_of

from gpexplore.plots.boards import BOARDS
from gpexplore.plots.chart import Text, plain_text
from gpexplore.plots.pages.papers.figure import contents
from gpexplore.plots.pages.relationships.matrices import _gain_verdict
from gpexplore.plots.pages.sweep import sweep_headline
from gpexplore.studies.estimates import Estimate, any_differ
from gpexplore.studies.papers.catalogue import FIGURES
from gpexplore.studies.papers.reproduction import Reproduction
from gpexplore.studies.papers.scales import QUICK
from gpexplore.studies.papers.work import compute
from gpexplore.studies.sweep.surface import Surface


def without_last_replicate(results):
    return {key: value for key, value in results.items() if not (isinstance(key, tuple) and key[-1] == 2)}


@pytest.mark.parametrize("page", REPLICATED)
def test_a_card_or_a_headline_in_mid_run_does_not_pass_for_finished(page):
    view = view_of(page)
    early, changing = without_last_replicate(view.results), []
    for card, final in view.contents().items():
        if (shown := view.board.painters()[card](early)) and not shown.data().equals(final.data()):
            changing.append(card)
            assert re.search(r"\b2 of 3\b", shown.reading) and "so far" not in final.reading, (card, shown.reading)
    sentence, design = view.board.headline(early)
    assert changing or page == "priors"  # whose cards show the first trait alone
    assert any("2 of 3" in part for part in design)
    assert not re.search("clear|lifts|lowers|does best|gains most|told apart", plain_text(sentence))


@pytest.mark.parametrize("page", BOARDS)
def test_no_words_show_a_missing_number(page):
    view = view_of(page)
    words = [view.headline, *view.design, *(content.reading for content in view.contents().values())]
    assert not [text for text in words if re.search(r"\b(nan|inf)\b|= –|\{", text)]


@pytest.mark.parametrize(
    ("gains", "words"),
    [
        ({"standardized": (0.004, 0.0001), "ld-weighted": (0.03, 0.0001)}, "LD-weighted (+0.030) gains most"),
        ({"standardized": (0.004, 0.0001), "ld-weighted": (0.03, 0.1)}, "larger gains are within noise"),
        ({"standardized": (0.004, 0.1), "ld-weighted": (-0.05, 0.001)}, "VanRaden predicts clearly better than LD-w"),
        ({"standardized": (0.004, 0.1), "ld-weighted": (-0.05, 0.1)}, "no matrix predicts clearly better"),
    ],
)
def test_the_matrices_verdict_follows_the_gains(gains, words):
    assert words in plain_text(_gain_verdict("vanraden", {name: Estimate(*gain, 30) for name, gain in gains.items()}))


def test_mapping_points_to_the_epistatic_model_only_where_it_is_missing():
    assert "try the epistatic" in View("mapping", architecture="sign", n_pairs=5).headline
    assert "epistatic" not in view_of("mapping").headline


def test_given_variances_are_never_shown_as_estimates():
    assert "only repeats H²" in View("explore", variances="known", measure="h2", model="add").headline
    captured = View("mapping", population="pedigree", markers_per_chromosome=30, n=185, H2=0.4)["capture"].data().h2
    assert len(captured) and not np.isclose(captured, 0.4).any()


def test_the_scans_table_has_every_marker_and_a_pair_names_its_loci():
    view = view_of("mapping")
    scan, pair = view["manhattan"], view["two_locus"]
    table = scan.data()
    assert f"{table.selected.sum():,} of {len(table):,} markers" in scan.reading and table.bp.notna().all()
    assert f"A is {pair.data().locus_a[0]} and B {view['pairs'].data().second[0]}" in pair.reading


def test_the_test_of_many_groups_keeps_its_level_and_sees_a_gap_in_three_replicates():
    random = np.random.default_rng(1)
    noise = random.normal(0, 0.02, (2000, 12, 3)) + random.normal(0, 0.1, (2000, 1, 3))
    assert np.mean([any_differ(values) for values in noise]) == pytest.approx(0.01, abs=0.007)
    assert all(any_differ(values + np.linspace(0.015, 0.16, 12)[:, None]) for values in noise[:100])


def test_a_sweeps_headline_sees_cells_far_apart_in_three_replicates():
    def headline(means):
        cell, replicate = (index.ravel() for index in np.indices((12, 3)))
        r2 = means[cell] + np.random.default_rng(2).normal(0, 0.025, 36)
        surface = Surface({"n": [100 * k for k in range(1, 13)]}, cell, replicate, {"r2": r2}, dict)
        return plain_text(sweep_headline(surface, "r2"))

    assert "runs from" in headline(np.linspace(0.015, 0.16, 12))
    assert "runs from" not in headline(np.full(12, 0.1))


def test_a_figure_that_was_stopped_gives_no_verdict_and_says_how_far_it_came():
    figure = FIGURES["carre-2"]
    design = figure.design(replace(QUICK, pedigree_replicates=4, densities=(5, 20)), {})
    rows = compute(design)
    stopped = Reproduction(figure, design, {part: row for part, row in rows.items() if part[1] < 3})
    assert set(stopped.comparison().verdict) == {"not judged: unfinished"}
    assert {text[:10] for text in (*stopped.comparison().sizes, *(p.reading for p in contents(stopped)))} == {
        "Unfinished"
    }
    assert "4 replicates" in Reproduction(figure, design, rows).comparison().sizes[0]


def test_the_schemes_on_the_frontier_are_named_level_with_their_points_and_by_no_further_marker():
    chart = view_of("breeding")["frontier"]
    schemes = chart.data().query("scheme != 'optimal'")
    texts = [mark for mark in chart.marks if isinstance(mark, Text)]
    assert all(mark.marker is None for mark in texts)
    assert (texts[-1].text, texts[-1].y) == (["Genomic", "Phenotype"], schemes.gain.tolist())
