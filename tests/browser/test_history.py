"""What only a browser can show of the page's state. The same over all pages, without one, is in tests/ui."""

import json
import sys

import pytest
from driver import running_server
from headless import small_link
from playwright.sync_api import expect
from walk import agree, link_of, shown_controls, walk

# The command line, beside a thread that reports what is still in memory whenever it is asked to.
COUNTING = """
import gc, json, pathlib, sys, threading, time
from gpexplore.cli.main import main
from gpexplore.io.dataset import Dataset

def count(asked=pathlib.Path(sys.argv.pop(1))):
    while not time.sleep(0.1):
        if asked.exists():
            from gpexplore.ui.session import Session
            gc.collect()
            alive = gc.get_objects()
            sessions = sum(type(each) is Session for each in alive)
            uploads = sum(type(each) is Dataset and each.ids[0] == "cow0" for each in alive)
            del alive
            asked.with_suffix(".json").write_text(json.dumps([sessions, uploads]))
            asked.unlink()

threading.Thread(target=count, daemon=True).start()
main(sys.argv[1:])
"""


def turn_to(tab, title):
    with tab.changing():
        tab.page.get_by_role("tab", name=title, exact=True).click()


def test_back_undoes_a_whole_drag_and_a_reload_keeps_the_pins_of_a_page_out_of_sight(tab):
    first = link_of(tab.open(small_link("explore")))
    with tab.changing():
        tab.page.get_by_role("button", name="Pin this run").dblclick()
    pinned = link_of(tab)
    box = tab.control("H2").get_by_role("slider").bounding_box()
    tab.page.mouse.move(box["x"] + 0.6 * box["width"], y := box["y"] + box["height"] / 2)
    tab.page.mouse.down()
    for share in (0.7, 0.8, 0.9):
        with tab.changing():
            tab.page.mouse.move(box["x"] + share * box["width"], y)
    tab.page.mouse.up()
    dragged = link_of(tab)
    assert "pin1=" in dragged and "H2=0.9" in dragged

    turn_to(tab, "Pedigree")
    assert "H2=0.9" in link_of(tab)
    tab.page.reload()
    turn_to(tab.settle(), "Explore")
    assert link_of(tab) == dragged
    for steps, link in ((-2, dragged), (-1, pinned), (-1, first)):
        tab.page.evaluate("(steps) => history.go(steps)", steps)
        expect(tab.page).to_have_url(f"{tab.address}/{link}")
        agree(tab, [steps])
        assert link_of(tab) == link

    tab.more("validation")
    seed = tab.control("seed").locator("input")
    seed.fill("")
    seed.press("Tab")
    expect(seed).to_have_value("1")


def test_controls_switch_back_and_show_the_value_in_force(tab):
    tab.open(small_link("sweeps"))
    for name, there, back in (("chart", "Heat map", "Lines"), ("measure", "r with genetic value", "r² with phenotype")):
        before = tab.figures()["sweep"]
        tab.choose(name, there)
        assert tab.figures()["sweep"] != before
        tab.choose(name, back)
        assert tab.figures()["sweep"]["Dots"]["y"] == before["Dots"]["y"]

    tab.open("?page=data&data=example&step=plan&folds=2")
    target = shown_controls(tab)["target_r"]
    assert target != "0.50" and f"r = {target}" in tab.headline


def test_a_short_random_walk(tab):
    assert len(walk(tab, seed=1, count=10)) == 10


def test_closed_tabs_are_freed_with_their_uploads(new_tab, tmp_path, server_log):
    asked, table = tmp_path / "asked", tmp_path / "cows.csv"
    calls = [",".join(str((row * 7 + marker * row // 3 + marker) % 3) for marker in range(300)) for row in range(60)]
    header = ",".join(f"m{marker}" for marker in range(300))
    table.write_text("\n".join([f"id,{header}", *(f"cow{row},{line}" for row, line in enumerate(calls))]))

    def alive(tab):
        asked.touch()
        while asked.exists():
            tab.page.wait_for_timeout(100)
        return json.loads(asked.with_suffix(".json").read_text())

    with running_server(server_log, command=[sys.executable, "-c", COUNTING, str(asked)]) as address:
        tab = new_tab(address).open(small_link("explore", n=50, n_qtl=1, replicates=1))
        turn_to(tab, "Your data")
        tab.page.get_by_label("Genotypes file").set_input_files(table)
        expect(tab.page.locator(".headline:visible")).to_contain_text("60 individuals")
        turn_to(tab, "Explore")
        tab.choose("population", "From a data set")
        assert alive(tab) == [1, 1]
        tab.page.goto("about:blank")
        for _ in range(15):
            tab.page.wait_for_timeout(2000)
            if (left := alive(tab)) == [0, 0]:
                return
        pytest.fail(f"Sessions and uploads still in memory: {left}")
