"""Each kind of control, worked by the keyboard alone. test_looks.py sees that Tab reaches them on every page."""

import re

from headless import small_link
from playwright.sync_api import expect
from walk import link_of

from gpexplore import Scenario
from gpexplore.ui.view import query_fields


def press(tab, *keys):
    for key in keys:
        tab.page.keyboard.press(key)


def test_lists_sliders_and_help_answer_to_keys(tab):
    page = tab.open("?population=unlinked&n=100&replicates=1").page
    press(tab, "Tab")
    box = tab.control("architecture").get_by_role("combobox")
    box.focus()
    press(tab, "Shift+Tab")
    expect(page.get_by_role("tooltip", name="How loci combine")).to_be_visible()
    press(tab, "Tab", "Enter")
    expect(page.locator("option:focus")).to_have_text("Additive")
    press(tab, "Escape")
    expect(page.locator("select:open")).to_have_count(0)
    expect(box).to_be_focused()
    press(tab, "ArrowDown")
    expect(page.locator("option:focus")).to_have_text("Additive")
    with tab.changing():
        press(tab, "s", "Enter")
    assert "architecture=sign" in page.url
    expect(box).to_be_focused()
    slider = tab.control("H2").get_by_role("slider")
    slider.focus()
    with tab.changing():
        press(tab, "PageUp", "End", "ArrowRight", "Home", "ArrowLeft", "ArrowRight", "ArrowUp")
    expect(slider).to_have_attribute("aria-valuetext", "0.10")
    expect(page).to_have_url(re.compile(r"H2=0\.1\b"))
    tab.control("n").get_by_role("slider").focus()
    with tab.changing():
        press(tab, "Home", "ArrowLeft", "ArrowRight", "ArrowRight", "ArrowRight")
    page.get_by_role("tab", name="Explore").focus()
    with tab.changing():
        press(tab, "End", "Enter")
    expect(page.get_by_role("tab").last).to_have_attribute("aria-selected", "true")
    expect(page.get_by_role("tab").last).to_be_focused()


def test_several_choices_are_added_and_removed_by_keys(tab):
    page = tab.open(small_link("sweeps", vary2="model:add")).page
    values = page.locator(".values-2:visible")
    values.get_by_role("combobox").focus()
    press(tab, "Enter")
    with tab.changing():
        values.get_by_role("option", name="Epistatic", exact=True).press("Enter")
    assert "vary2=model:add,epi" in page.url
    with tab.changing():
        values.get_by_role("button", name="Remove Additive").press("Enter")
    assert "vary2=model:epi" in page.url
    expect(values.get_by_role("combobox")).to_be_focused()


def test_a_mark_is_picked_by_keys(tab):
    page = tab.open("?page=pedigree&replicates=1&markers_per_chromosome=20&model=add").page
    press(tab, "Tab")
    page.get_by_role("application").focus()
    with tab.changing():
        press(tab, "Home", "ArrowRight", "ArrowRight", "Enter")
    assert "individual=3" in page.url
    expect(page.locator(".card-pedigree .reading")).to_contain_text("No. 3 ")


def test_a_box_moved_by_keys_chooses_the_test_set(tab):
    page = tab.open(small_link("relationships")).page
    plot = page.get_by_role("application")
    plot.focus()
    press(tab, *["ArrowLeft"] * 7, *["ArrowUp"] * 7, *["Shift+ArrowDown"] * 14, *["Shift+ArrowRight"] * 4)
    count = int(plot.get_by_role("status").inner_text().split()[0])
    dots = tab.figures()["pca"]["Dots"]
    from_the_left = [int(key) + 1 for _, key in sorted(zip(dots["x"], dots["key"], strict=True)) if key >= 0]
    with tab.changing():
        press(tab, "Enter")
    fields = dict(query_fields(link_of(tab)))
    assert fields["validation"] == "chosen"
    assert list(Scenario.convert("test_set", fields["test_set"])) == sorted(from_the_left[:count])


def test_a_lesson_has_a_way_back_and_no_numbers_for_other_settings(tab):
    page = tab.open("?lesson=epistasis:1:1").page
    explanation = page.locator(".explanation")
    expect(explanation).to_contain_text("r² falls from")
    tab.nudge("H2")
    expect(explanation).to_contain_text("no longer the question's")
    with tab.changing():
        page.get_by_role("button", name="Restore the settings").press("Enter")
    expect(explanation).to_contain_text("r² falls from")
    with tab.changing():
        page.get_by_role("button", name="Next question").dblclick(delay=60)
    expect(page.locator(".lesson small")).to_contain_text("question 2 of 3 · predict first")
    with tab.changing():
        page.get_by_role("button", name="Previous").press("Enter")
    expect(explanation).to_contain_text("r² falls from")
