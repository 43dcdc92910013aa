import base64
import json

import numpy as np
import pandas as pd
import pytest
from bokeh import models

from gpexplore import Scenario, run
from gpexplore.plots.boards import BOARDS
from gpexplore.plots.chart import Axis, Chart, Dots, Line, Text, plain_text
from gpexplore.plots.chart.palette import Look
from gpexplore.plots.pages.explore.curve import curve_headline
from gpexplore.plots.render.bokeh_figure import LiveFigure
from gpexplore.studies.explore.curve import Curve, plan_curves

SIZE = 480, 280
SMALL = {"n": 150, "chromosomes": 2, "replicates": 3}


def charts_of(page, **settings):
    board = BOARDS[page].from_keywords(settings)
    results = board.plan().run()
    return {name: paint(results) for name, paint in board.painters().items()}


def decoded(column):
    if isinstance(column, dict) and "base64" in column:
        return np.frombuffer(base64.b64decode(column["base64"]), column["dtype"]).reshape(column["shape"]).tolist()
    return list(map(decoded, column)) if isinstance(column, list) else column


def drawn(*charts_and_looks):
    """What a browser holds after these, without the blank rows."""
    live, parts = LiveFigure(), {}
    for chart, look in charts_and_looks:
        message = json.loads(json.dumps(live.changes(chart, look, SIZE)))
        parts = {} if "blueprint" in message else parts
        for name, changes in message["changes"].items():
            parts[name] = parts.get(name, {}) | changes
    for name in [name for name, part in parts.items() if "data" in part]:
        rows = pd.DataFrame({heading: decoded(column) for heading, column in parts.pop(name)["data"].items()})
        blank = rows.text == "" if "text" in rows else rows.get("x", rows.iloc[:, 0]).map(np.size) == 0
        parts |= {name: rows[~blank].to_csv(index=False)} if not blank.all() else {}
    return parts


def test_a_pushed_figure_equals_a_fresh_one():
    before = charts_of("explore", **SMALL)
    after = charts_of("explore", **SMALL, H2=0.2, ne=5000, measure="r", markers="causal")
    for name, chart in after.items():
        first, second = (before[name], Look()), (chart, Look(dark=True, large=True))
        assert drawn(first, second) == drawn(second) != drawn(first)


def test_only_what_has_changed_is_sent_and_bokehs_own_models_take_it():
    kinds = {"figure": models.Plot, "grid": models.Grid, "range": models.Range1d}
    kinds |= {"ticker": models.FixedTicker, "axis": models.LinearAxis}
    for chart in charts_of("explore", **SMALL).values():
        live = LiveFigure()
        message = live.changes(chart, Look(), SIZE)
        assert live.changes(chart, Look(), SIZE) == {}
        for layer in message["blueprint"]["layers"]:
            getattr(models, layer["glyph"])(**layer["style"])
            columns = {style["field"] for style in layer["style"].values() if "field" in str(style)}
            assert columns <= message["changes"].pop(layer["name"])["data"].keys()
        for name, properties in message["changes"].items():
            kinds[name.rpartition("_")[2]](**{k: dict(v) if "overrides" in k else v for k, v in properties.items()})


def test_every_point_of_the_curve_is_what_run_gives():
    settings = {**SMALL, "architecture": "additive+sign", "markers": "causal"}
    table = charts_of("explore", **settings, model=["add", "add+epi"])["curve"].data()
    assert len(table) == 12
    for point in table.itertuples():
        model = {"Additive": "add", "Both together": "add+epi"}[point.series]
        expected = run(Scenario(**settings | {"n": point.n, "model": model})).r2
        assert (point.r2, point.se) == pytest.approx((expected.mean(), expected.sem()), rel=1e-12)


@pytest.mark.parametrize(
    ("settings", "models", "words"),
    [
        ({"architecture": "sign"}, ["add", "epi"], "modelling interactions lifts r²"),
        ({"architecture": "additive"}, ["add", "epi"], "the additive model does best"),
        ({"architecture": "additive"}, ["add", "add+epi"], "cannot be told apart"),
        ({"markers": "threshold", "p_threshold": 1e-12, "H2": 0}, ["add"], "no marker passes"),
    ],
)
def test_the_headline_claims_only_differences_beyond_noise(settings, models, words):
    curves = [Curve(Scenario(population="unlinked", n=400, n_qtl=20, n_pairs=10, model=m, **settings)) for m in models]
    for curve in curves:
        curve.points = {400: curve.scenario}
    assert words in plain_text(curve_headline(curves, plan_curves(curves).run()))


def test_a_leak_is_drawn_beside_the_honest_curve_and_never_called_r2():
    settings = {**SMALL, "ne": 10_000, "H2": 0, "markers": "top"}
    assert "leaked_not_an_accuracy" not in charts_of("mapping", **settings)["dilution"].data()
    table = charts_of("mapping", **settings, leakage=True)["dilution"].data().set_index("selected")
    assert table.r2[100] < 0.1 < table.leaked_not_an_accuracy[100]


def test_founder_segments_tile_each_chromosome_and_the_split_adds_up():
    charts = charts_of("pedigree", replicates=1, markers_per_chromosome=20, individual=180)
    segments = charts["segments"].data()
    assert segments.founder.between(1, 25).all()
    lengths = (segments.stop - segments.start).groupby([segments.chromosome, segments.from_parent]).sum()
    assert lengths.tolist() == pytest.approx([1] * 4)
    split, true = charts["split"].data().set_index("source"), charts["tree"].data().true[179]
    assert split.loc["True"].sum() == pytest.approx(true)
    assert split.mendelian_sampling["Pedigree"] == pytest.approx(0, abs=1e-10)


def test_a_users_text_is_not_taken_for_markup():
    chart = Chart("{x}", "", Axis("$$a$$"), Axis(), [Dots(0, 0, tip="<b>"), Line([0], [0]), Text(0, 0, "<i>")])
    assert "$$" not in drawn((chart, Look()))["x_axis"]["axis_label"]
