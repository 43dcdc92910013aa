"""The quick part of the measured check. tests/verification/test_every_screen.py has every screen in both themes."""

import pytest
from measured import LINKS, axe_faults, keyboard_faults, layout_faults, show_on, watch
from playwright.sync_api import expect

ROWS_OF_CARDS = ("mapping", "pedigree")


@pytest.mark.parametrize("page", LINKS)
def test_a_page_can_be_read_and_reached(new_tab, page):
    tab = watch(new_tab(width=1280, height=720)).open(LINKS[page])
    assert layout_faults(tab) + keyboard_faults(tab) == []
    if page in ROWS_OF_CARDS:
        show_on(tab, "phone", dark=False)
        assert layout_faults(tab) == []


def test_plots_follow_their_cards_also_when_these_were_out_of_sight(new_tab):
    tab = watch(new_tab(width=1500, height=900)).open(LINKS["explore"])
    with tab.changing():
        tab.page.get_by_role("tab", name="Course").click()
    tab.page.set_viewport_size({"width": 1280, "height": 720})
    with tab.changing():
        tab.page.get_by_role("tab", name="Explore").click()
    assert layout_faults(tab) == []
    for figure, holder in zip(*(tab.page.locator(each).all() for each in (".bk-Figure", ".holder")), strict=True):
        assert figure.bounding_box() == pytest.approx(holder.bounding_box(), abs=1)


@pytest.mark.parametrize("step", ["compare&compare=grm", "plan"])
def test_in_projector_type_a_tables_values_stay_on_one_line_and_in_sight(new_tab, step):
    page = new_tab(width=1280, height=800).open(f"?page=data&data=example&folds=2&projector=true&step={step}").page
    table = page.locator(".table:visible").first
    assert table.evaluate("(table) => table.scrollWidth - table.clientWidth") == 0
    lines = table.locator("td:not(:first-child)").evaluate_all("""(cells) => cells.map((cell) => {
        const text = new Range()
        text.selectNodeContents(cell)
        return Math.round(text.getBoundingClientRect().height / parseFloat(getComputedStyle(cell).lineHeight))
    })""")
    assert max(lines) == 1


def test_on_a_phone_the_dark_drawer_leaves_the_curve_in_sight(new_tab):
    tab = watch(new_tab(width=390, height=720)).open(f"{LINKS['explore']}&theme=dark")
    page = tab.page
    page.get_by_role("button", name="Close drawer").click()
    page.get_by_role("button", name="Open drawer").click()
    expect(page.locator(".bk-Figure").first).to_be_in_viewport(ratio=0.98)
    slider = tab.control("H2")
    slider.scroll_into_view_if_needed()
    plot = page.locator(".bk-Figure").first.bounding_box()
    assert plot["y"] + plot["height"] <= page.locator(".sidebar").bounding_box()["y"] <= slider.bounding_box()["y"]
    assert axe_faults(tab) == []
    with tab.changing():
        page.get_by_role("button", name="Page: Explore").click()
        page.get_by_role("button", name="Papers").click()
    assert "page=papers" in page.url
