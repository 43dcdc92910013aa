import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect


def button(tab, name):
    return tab.page.get_by_role("button", name=name).locator("visible=true")


def test_a_figure_is_started_judged_downloaded_and_linked(new_tab):
    tab = new_tab(width=1280, height=720).open("?page=papers&figure=morgante-1")
    assert "8 of 8 claims agree" in tab.headline
    tab.control("paper").get_by_role("combobox").click()
    tab.page.get_by_text("Carré et al. 2013").click()
    expect(tab.page.locator(".headline:visible")).to_contain_text("Mendelian sampling")
    button(tab, "Fig. 2").click()
    expect(tab.page.locator(".headline:visible")).to_contain_text("models compared: press Start")
    button(tab, "Start").click()
    expect(button(tab, re.compile("^Download$"))).to_be_visible()
    assert "claims agree" in tab.headline
    verdicts = tab.page.locator(".card-published-beside-ours table")
    expect(verdicts.get_by_role("row", name="MS predicts better than M")).to_contain_text("agrees")
    expect(verdicts.get_by_role("row", name="M, test data, 10% QTL 0.36")).to_contain_text("reduced size")
    assert tab.page.locator(".card-published-beside-ours").bounding_box()["y"] < 560

    name, content = tab.download("Download", "Values as CSV")
    test_means = pd.read_csv(io.BytesIO(content)).query("panel == 'Test data'")["mean"].tolist()
    assert name == "carre-2.csv"
    assert tab.figures()["panel-2"]["Boxes"]["top"] == pytest.approx(test_means)
    assert tab.download("Download", "Slide as PNG")[1].startswith(b"\x89PNG")

    judged = tab.headline
    assert tab.open("?" + tab.page.url.partition("?")[2]).headline == judged


def test_cancel_keeps_what_is_done_and_a_link_starts_no_long_work(tab):
    tab.open("?page=papers&figure=morgante-3&scale=paper&run=1&colour=red")
    assert "press Start" in tab.headline
    expect(tab.page.locator(".note:visible")).to_contain_text("no setting called colour")
    button(tab, "Start").click()
    expect(tab.page.locator(".headline:visible")).to_contain_text(re.compile(r"computing, [1-9]"))
    button(tab, "Cancel").click()
    expect(tab.page.locator(".headline:visible")).to_contain_text(re.compile(r"stopped, [1-9]\d* of 810 runs done"))
    expect(button(tab, "Start")).to_be_visible()


def test_a_figure_opens_as_a_live_scenario(tab):
    tab.open("?page=papers&figure=carre-table-1")
    tab.press("Open as a live scenario")
    assert "page=pedigree" in tab.page.url
    assert "markers_per_chromosome=200" in tab.page.url
    expect(tab.page.locator(".note:visible, .headline.error:visible")).to_have_count(0)


def test_a_whole_genome_figure_shows_its_stored_results_at_once(tab):
    tab.open("?page=papers&figure=morgante-7")
    claim = tab.page.locator(".card-published-beside-ours").get_by_role("row", name="Sign: pairs beat selected markers")
    expect(claim).to_contain_text("agrees")
    tab.press("See it at full size")
    assert "claims agree" in tab.headline
    expect(tab.page.get_by_text("stored from gpexplore").locator("visible=true")).to_contain_text("--scale paper")
    assert set(pd.read_csv(io.BytesIO(tab.download("Download", "Values as CSV")[1])).replicates) == {30}
