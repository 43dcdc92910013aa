"""The focus and the scroll, while the page changes under them."""

from headless import small_link
from playwright.sync_api import expect

SCROLLED = "(element) => element.scrollTop"


def button(tab, name):
    return tab.page.get_by_role("button", name=name, exact=True).locator("visible=true")


def test_a_parent_picked_far_down_the_ranking_stays_under_the_pointer_until_the_next_cycle(new_tab):
    tab = new_tab(width=1280, height=720).open(small_link("breeder"))
    pick = tab.page.locator(".picks button").nth(25)
    pick.scroll_into_view_if_needed()
    before = pick.bounding_box()
    with tab.changing():
        pick.click()
    expect(pick).to_have_attribute("aria-pressed", "true")
    assert pick.bounding_box()["y"] == before["y"]
    for label in ("Pick the best 6", "Mate them"):
        tab.press(label)
    assert tab.page.locator(".picks").evaluate(SCROLLED) == 0


def test_the_focus_stays_with_its_button_and_is_never_lost(tab):
    page = tab.open(small_link("explore")).page
    with tab.changing():
        button(tab, "By QTL").press("Enter")
    expect(button(tab, "By sample size")).to_be_focused()
    for last in ("Escape", "Enter"):
        button(tab, "Download").press("Enter")
        for key in ("Tab", "ArrowDown", last):
            page.keyboard.press(key)
        expect(button(tab, "Download")).to_be_focused()
    for title in ("Course", "Mapping"):
        with tab.changing():
            page.get_by_role("tab", name=title).press("Enter")
        expect(page.get_by_role("tab", name=title)).to_be_focused()
        expect(page).to_have_title(f"{title} · gpexplore")
    with tab.changing():
        button(tab, "Bayesian mapping").press("Enter")
    expect(page.get_by_role("main")).to_be_focused()


def test_another_page_or_a_lesson_starts_at_its_top_and_a_setting_does_not(new_tab):
    tab = new_tab(width=390, height=720).open(small_link("explore"))
    main = tab.page.get_by_role("main")
    main.evaluate("(main) => main.scrollTo(0, 200)")
    tab.nudge("H2")
    assert main.evaluate(SCROLLED) > 100
    tab.choose("lesson", "3.1 · Sample size and heritability")
    expect(tab.page.locator(".lesson small")).to_be_in_viewport(ratio=1)
    main.evaluate("(main) => main.scrollTo(0, 200)")
    button(tab, "Page: Explore").click()
    tab.press("Course")
    assert main.evaluate(SCROLLED) == 0


def test_a_file_that_misses_its_drop_zone_does_not_replace_the_page(tab):
    assert tab.open("?page=data").page.evaluate("""() => ["dragover", "drop"].every((type) => {
        const dataTransfer = new DataTransfer()
        dataTransfer.items.add(new File(["id,y"], "records.csv"))
        return !document.body.dispatchEvent(new DragEvent(type, {dataTransfer, bubbles: true, cancelable: true}))
    })""")
