"""The measured check of a page: overlapping cards, cut or overprinted labels, and axe-core's serious findings."""

from pathlib import Path
from urllib.parse import urlencode

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from small_boards import SMALL

from gpexplore.ui.pages import PAGES

# Width, height, and whether the type is the projector's.
SCREENS = {"laptop": (1280, 720, False), "projector": (1280, 800, True), "phone": (390, 720, False)}
# Resolves when the plots' labels have not moved for a while: a new size goes to the server, and its layout comes back.
_AT_REST = """async () => {
    for (let before, calm = 0; calm < 3; ) {
        await new Promise((resume) => setTimeout(resume, 150))
        const now = JSON.stringify(paintedTexts())
        ;[before, calm] = [now, now === before ? calm + 1 : 0]
    }
}"""

# The controls in sight that no press of Tab has reached.
_UNREACHED = """() => shownElements()
    .filter((each) => each.matches("button, input, select, [data-action], .caption > .term, [role=application]"))
    .filter((each) => !each.reached && !each.matches(":disabled, [aria-disabled=true], [tabindex='-1']"))
    .map((each) => each.outerHTML.slice(0, 120))"""
_WITH_RESULTS = {
    "data": "data=example&step=predict",
    "sweeps": "population=unlinked&n_qtl=10&replicates=3&vary=n:60,100&vary2=H2:0.2,0.9",
    "papers": "figure=carre-2&run=1",
}


def link_to(page):
    """A view of the page that shows results, and soon."""
    small = urlencode(SMALL[page] | {"replicates": 3}) if page in SMALL else ""
    return f"?page={page}&{_WITH_RESULTS.get(page, small)}"


LINKS = {page: link_to(page) for page in PAGES}


def watch(tab):
    """Call before the tab opens a page."""
    tab.page.add_init_script(path=Path(__file__).with_suffix(".js"))
    return tab


def show_on(tab, screen, dark):
    width, height, large = SCREENS[screen]
    tab.page.set_viewport_size({"width": width, "height": height})
    for name, wanted in (("Projector mode", large), ("Dark theme", dark)):
        switch = tab.page.locator(f'button[aria-label="{name}"]')
        if switch.get_attribute("aria-pressed") != str(wanted).lower():
            switch.dispatch_event("click")
            expect(switch).to_have_attribute("aria-pressed", str(wanted).lower())


def layout_faults(tab, patience=4):
    """A busy machine may take longer over the new layout, so a fault counts only if it stays."""
    for _ in range(patience):
        tab.page.evaluate(_AT_REST)
        if not (faults := tab.page.evaluate("measuredFaults()")):
            break
    return faults


def keyboard_faults(tab):
    """Tab goes once round the page."""
    for _ in range(25):
        for _ in range(10):
            tab.page.keyboard.press("Tab")
        if not (missed := tab.page.evaluate(_UNREACHED)):
            break
    return [f"Tab does not reach {control}" for control in missed]


def axe_faults(tab):
    """Colours take a moment to follow a new theme, so a finding counts only if it stays."""
    return _axe_findings(tab) and _axe_findings(tab)


def _axe_findings(tab):
    if not tab.page.evaluate("'axe' in window"):
        tab.page.evaluate(Axe().axe_script)
    found = tab.page.evaluate("axe.run({resultTypes: ['violations']}).then((results) => results.violations)")
    return [
        f"{violation['id']}: {node['html'][:160]} {node['any'][0]['message'] if node['any'] else ''}"
        for violation in found
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
