"""What a person waits for, in Chromium and at the prompt: python benchmarks/waits.py [GPEXPLORE...]

Each GPEXPLORE is the command of an installation, so that versions can stand side by side. Kernels must be compiled.
"""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page, sync_playwright

REPEATS = 3
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
# Resolves in the frame after `count` elements are in sight whose text is not `old`. Playwright's own waits look only
# twice a second.
PAINTED = """([selector, count, old]) => new Promise(function look(done) {
    const within = (root) => [...root.querySelectorAll("*")].flatMap((each) =>
        each.matches(selector) ? [each] : each.shadowRoot ? within(each.shadowRoot) : [])
    const isNew = (each) => each.checkVisibility({visibilityProperty: true}) && each.textContent !== old
    if (within(document).filter(isNew).length < count) setTimeout(look, 25, done)
    else requestAnimationFrame(() => setTimeout(done))
})"""
# Seconds from the next key to the first frame after the curve has been painted with new data.
REDRAW = """() => {
    const view = [...Bokeh.index.all_views()].find((view) => view.model.type === "Figure" && view.el.offsetParent)
    window.redrawn = new Promise((done) => addEventListener("keydown", ({timeStamp}) => {
        const stop = () => done((performance.now() - timeStamp) / 1000)
        const painted = () => requestAnimationFrame(() => setTimeout(stop))
        const changed = () => view.repainted.connect(painted)
        for (const renderer of view.model.renderers) renderer.data_source.change.connect(changed)
    }, {capture: true, once: true}))
}"""
SENT = "() => performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)"


def timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def headline(page: Page, address: str | None = None, old: str | None = None) -> None:
    if address:
        page.goto(address, wait_until="commit")
    page.evaluate(PAINTED, [".headline.result", 1, old])


def opening(browser: Browser, address: str) -> tuple[float, float]:
    page = browser.new_page()
    stated = timed(lambda: headline(page, address))
    drawn = stated + timed(lambda: page.evaluate(PAINTED, [".bk-Figure", 4, None]))
    page.close()
    return stated, drawn


def finished(page: Page) -> None:
    page.locator('.progress:not([aria-valuenow="100"]):visible').wait_for(state="hidden")


def after_keys(page: Page) -> tuple[float, float]:
    first, whole = [], []
    for _ in range(REPEATS + 2):
        finished(page)
        page.wait_for_timeout(500)
        page.locator(".setting-H2:visible").get_by_role("slider").focus()
        page.evaluate(REDRAW)
        started = time.perf_counter()
        page.keyboard.press("ArrowLeft")
        first.append(page.evaluate("() => redrawn"))
        finished(page)
        whole.append(time.perf_counter() - started)
    return median(first), median(whole)


def in_the_app(command: str, browser: Browser) -> dict[str, float]:
    found, page = {}, browser.new_page()
    started = time.perf_counter()
    words = [command, "serve", "--no-browser", "--port", "0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            headline(page, address)
            found["`gpexplore` to the headline, s"] = time.perf_counter() - started
            found["Sent to a new browser, MB"] = page.evaluate(SENT) / 1e6
            page.wait_for_timeout(4000)
            found["A key on H² to the repainted curve, s"] = after_keys(page)[0]
            stated, drawn = map(median, zip(*(opening(browser, address) for _ in range(REPEATS)), strict=True))
            found |= {"A link on a warm server, to the headline, s": stated, "– to all four plots, s": drawn}
            for title in ("Mapping", "Breeding"):
                if (tab := page.get_by_role("tab", name=title)).count():
                    before, started = page.locator(".headline:visible").text_content(), time.perf_counter()
                    tab.dispatch_event("click")
                    headline(page, old=before)
                    found[f"First visit to {title}, s"] = time.perf_counter() - started
                    finished(page)
                    found[f"– {title} finished, s"] = time.perf_counter() - started
            if "First visit to Breeding, s" in found:
                found["A key on H², Breeding: repainted, s"], found["– Breeding done, s"] = after_keys(page)
                headline(page, f"{address}/?model=bayes-c")
                found["A key on H², BayesC: repainted, s"], found["– BayesC done, s"] = after_keys(page)
        finally:
            server.terminate()
            page.close()
    return found


def at_the_prompt(command: str, folder: Path) -> dict[str, float]:
    def run(*words: object) -> None:
        subprocess.run([command, *map(str, words)], check=True, capture_output=True)

    files = "--genotypes", folder / "genotypes.bed", "--phenotypes", folder / "phenotypes.csv", "--trait", "phenotype"
    with TemporaryDirectory() as out:
        small = median(timed(lambda: run("predict", *files, "--out", out)) for _ in range(REPEATS))
    return {"`predict` on 60 individuals, s": small}


def main() -> None:
    own = shutil.which("gpexplore", path=Path(sys.executable).parent)
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        subprocess.run([own, "simulate", "--set", "n=60", "--set", "thin_to=120", "--out", folder], check=True)
        browser = playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, BROWSERS))))
        columns = [in_the_app(each, browser) | at_the_prompt(each, Path(folder)) for each in sys.argv[1:] or [own]]
    for name in dict.fromkeys(name for column in columns for name in column):
        print(f"| {name} |", *(f"{column[name]:.2f} |" if name in column else "|" for column in columns))


if __name__ == "__main__":
    main()
