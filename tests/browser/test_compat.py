"""Each private name that static/compat.js relies on is still in BokehJS, and still does what it did."""

import socket
import subprocess
import sys
from pathlib import Path

from headless import small_link

from gpexplore.ui.assets import SCRIPTS

APP = Path(__file__).parents[2] / "apps" / "explorer.py"
FIGURE = "const view = [...Bokeh.index.all_views()].find((view) => view.model.name?.startsWith('accuracy'))"


def test_bokeh_reads_its_styles_through_the_method_that_is_replaced(tab):
    page = tab.open(small_link("explore")).page
    assert page.evaluate(f"""() => {{
        {FIGURE}
        const {{prototype}} = Bokeh.require("core/visuals/visual").VisualProperties
        const lettering = view.axis_views[0].visuals.axis_label_text
        const isReplaced = lettering._get_css_value === prototype._get_css_value
        lettering._get_css_value = () => "red"
        return [isReplaced, lettering.get_text_color()]
    }}""") == [True, "red"]


def test_bokeh_takes_the_size_of_an_em_from_the_property_that_is_replaced(tab):
    page = tab.open(small_link("explore")).page
    assert page.evaluate(f"""() => {{
        {FIGURE}
        const replaced = view.base_font_size
        let asked = false
        Object.defineProperty(view, "base_font_size", {{get: () => ((asked = true), null)}})
        view.invalidate_layout()
        return [replaced, asked]
    }}""") == [None, True]


def test_many_changes_give_one_layout_and_one_paint_with_the_new_data(tab):
    page = tab.open(small_link("explore")).page
    assert page.evaluate(f"""async () => {{
        {FIGURE}
        const {{inOnePaint}} = await import("./{SCRIPTS}/compat.js")
        const dots = view.model.renderers.find((renderer) => renderer.name === "Dots"), {{data}} = dots.data_source
        const paints = []
        await new Promise((done) => setTimeout(done, 300))
        view.repainted.connect(() => paints.push([view.frame.bbox.left, view.views.get_one(dots).glyph.y[0]]))
        await inOnePaint(view, () => {{
            for (const border of [80, 90, 100]) view.model.min_border_left = border
            dots.data_source.data = {{...data, y: [...data.y].fill(0.25)}}
        }})
        await new Promise((done) => setTimeout(done, 300))
        return paints
    }}""") == [[100, 0.25]]


def test_a_figure_that_is_built_anew_leaves_nothing_behind(tab):
    page = tab.open(small_link("explore")).page
    assert page.evaluate(f"""async () => {{
        const {{make, showFigure}} = await import("./{SCRIPTS}/compat.js")
        const count = () => [Bokeh.documents.length, Bokeh.index.roots.length]
        const before = count(), {{remove}} = await showFigure(make("Figure"), document.body), during = count()
        remove()
        return [during, count()].map((now) => now.map((number, place) => number - before[place]))
    }}""") == [[1, 1], [0, 0]]


def test_panels_own_command_serves_the_app(new_tab):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = [sys.executable, "-m", "panel", "serve", APP, "--address", "127.0.0.1", "--port", str(port)]
    words += ["--prefix", "/course"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any("Starting Bokeh server with process id" in line for line in server.stderr)
            for path in ("explorer", "explorer/"):
                tab = new_tab(f"http://localhost:{port}/course").open(path + small_link("explore"))
                tab.nudge("H2")
                assert "out of a possible 0.55" in tab.headline and len(tab.figures()) == 4
        finally:
            server.terminate()
