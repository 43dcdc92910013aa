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


def test_on_a_phone_a_menu_and_a_toast_have_room_and_the_glossary_can_be_closed(new_tab):
    page = new_tab(width=390, height=720).open(f"{LINKS['explore']}&lesson=no-such-lesson-as-this-one").page
    assert page.locator(".gp-toast").bounding_box()["width"] > 300
    page.get_by_role("button", name="Download", exact=True).click()
    entries = [entry.bounding_box() for entry in page.locator(".menu:visible button").all()]
    assert len({round(box["height"]) for box in entries}) == 1 and min(box["x"] for box in entries) >= 0
    page.get_by_role("button", name="Glossary").click()
    page.locator(".glossary dd").last.scroll_into_view_if_needed()
    close = page.get_by_role("button", name="Close", exact=True)
    expect(close).to_be_in_viewport()
    close.click()
    expect(page.locator(".glossary")).to_be_hidden()


def test_a_long_name_without_spaces_stays_on_the_screen(new_tab, tmp_path):
    trait = "grain_yield_adjusted_for_moisture_and_stand_2024_BLUE"
    (calls := tmp_path / "calls.csv").write_text("id,a,b\n" + "".join(f"L{k},{k % 3},{k // 14}\n" for k in range(40)))
    (records := tmp_path / "records.csv").write_text(f"id,{trait}\n" + "".join(f"L{k},{k / 7}\n" for k in range(40)))
    page = new_tab(width=390, height=720).open("?page=data").page
    page.get_by_label("Genotypes file").set_input_files(calls)
    expect(headline := page.locator(".headline:visible")).to_contain_text("Now add the phenotypes")
    page.get_by_label("Phenotypes file").set_input_files(records)
    expect(headline).to_contain_text(trait)
    assert page.get_by_role("main").evaluate("(main) => main.scrollWidth - main.clientWidth") == 0
