"""A seeded random walk through the app in a browser. After each step, the controls, the link and a fresh page agree."""

import random
import re
import time
from functools import lru_cache
from urllib.parse import urlparse

from driver import PATIENCE_MS
from headless import Visitor, small_link
from playwright.sync_api import Error as BrowserError

from gpexplore.ui.pages import PAGES

# What each control in sight shows, read from the page as it is drawn.
_CONTROLS = """() => {
  const shown = {}
  const visit = (host) => {
    const root = host.shadowRoot, one = (selector) => root.querySelector(selector)
    const all = (selector) => [...root.querySelectorAll(selector)]
    if (!root || !host.checkVisibility()) return
    const name = [...host.classList].find((css) => /^(setting|vary|values)-/.test(css))?.replace(/^setting-/, "")
    if (!name) [...root.children].forEach(visit)
    else if (one("input[type=range]")) shown[name] = one("input[type=range]").getAttribute("aria-valuetext")
    else if (one("input[type=checkbox]")) shown[name] = one("input[type=checkbox]").checked
    else if (one("select[aria-description]")) shown[name] = all(".chip span").map((chip) => chip.textContent)
    else shown[name] = one("select, input").value.trim()
  }
  document.querySelectorAll("#sidebar, #main").forEach(visit)
  return shown
}"""
# Choices that only make the walk slow, or leave the page.
AVOIDED = re.compile(r"Bayes|look-alike|As published|Cattle|Pig|Maize|Wheat|Rice|Mice|^Start$|^Worksheet|lesson$", re.I)


def shown_controls(tab):
    return tab.page.evaluate(_CONTROLS)


@lru_cache(64)
def fresh_page(link):
    """The link and the controls of a new session, which needs no browser to be asked."""
    visitor = Visitor(link, wait=False).unfold()
    visitor.close()
    return visitor.link, visitor.controls()


def link_of(tab):
    query = urlparse(tab.page.url).query
    return f"?{query}" * bool(query)


def disagreement(tab):
    link, shown = link_of(tab), shown_controls(tab)
    fresh_link, fresh = fresh_page(link)
    if fresh_link != link:
        return f"{link} reopens as {fresh_link}"
    wrong = {name: (value, fresh.get(name)) for name, value in shown.items() if value != fresh.get(name)}
    return f"at {link}, shown and fresh differ: {wrong}" if wrong or not shown else ""


def agree(tab, steps):
    """A slider acts after a rest, and controls take time to draw, so a difference counts only if it stays."""
    deadline = time.monotonic() + PATIENCE_MS / 1000
    tab.answered()
    while problem := disagreement(tab):
        assert time.monotonic() < deadline, f"After {steps[-6:]}: {problem}"
        tab.page.wait_for_timeout(250)


def walk(tab, seed, count):
    rng, steps, missed = random.Random(seed), [], 0
    tab.open(small_link("explore"))
    moves = {_turn_page: 3, _slide: 4, _select: 5, _press: 5, _back: 3, _forward: 1, _reload: 1}
    while len(steps) < count:
        move = rng.choices(list(moves), list(moves.values()))[0]
        try:
            done = move(tab, rng)
        except BrowserError as error:  # a redraw took the chosen element away
            missed += 1
            assert "Timeout" in str(error) and missed <= 3 + count // 10, f"After {steps[-6:]}: {error}"
            tab.page.keyboard.press("Escape")
            continue
        if done:
            steps.append(f"{move.__name__[1:]} {done}")
            agree(tab, steps)
            assert not tab.faults, steps[-6:]
    return steps


def _any(locator, rng):
    found = locator.locator("visible=true")
    count = found.count()
    return found.nth(rng.randrange(count)) if count else None


def _turn_page(tab, rng):
    title = rng.choice([page.title for page in PAGES.values() if not page.under])
    tab.page.locator(f'[role=tab]:text-is("{title}")').click(timeout=10_000)
    return title


def _slide(tab, rng):
    if slider := _any(tab.page.locator("[class*='setting-'] input[type=range]:enabled"), rng):
        label = slider.get_attribute("aria-label", timeout=5000)
        slider.press(rng.choice(["ArrowLeft", "ArrowLeft", "ArrowRight"]), timeout=5000)
        return label
    return None


def _select(tab, rng):
    boxes = "[class*='setting-']:not(.setting-lesson), [class*='vary-']"
    if not (box := _any(tab.page.locator(boxes).locator("select:enabled"), rng)):
        return None
    box.click(timeout=5000)
    items = box.locator("option")
    items.first.wait_for(timeout=5000)
    labels = [label for label in items.all_inner_texts() if not AVOIDED.search(label)]
    if label := rng.choice(labels) if labels else None:
        items.filter(has_text=re.compile(f"^{re.escape(label)}$")).first.click(timeout=5000)
    tab.page.keyboard.press("Escape")
    return label


def _press(tab, rng):
    button = _any(
        tab.page.locator("button[data-action]:enabled:not([role=tab]), [class*='setting-'] [role=switch]"), rng
    )
    if not button or AVOIDED.search(label := button.inner_text(timeout=5000)):
        return None
    button.click(timeout=5000)
    return label or "a switch"


def _back(tab, rng):
    return tab.page.evaluate("navigation.canGoBack && (history.back(), 'one')")


def _forward(tab, rng):
    return tab.page.evaluate("navigation.canGoForward && (history.forward(), 'one')")


def _reload(tab, rng):
    tab.page.reload()
    tab.hurry_animations()
    tab.page.locator(".headline:visible").wait_for()
    return link_of(tab) or "home"
