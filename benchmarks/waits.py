"""What a person waits for, in Chromium and at the prompt: python benchmarks/waits.py [GPEXPLORE...]

Each GPEXPLORE is the command of an installation, so that versions can stand side by side. Kernels must be compiled.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from browsing import OWN, PAINTED, REDRAW, SERVE, chromium, finished, headline, running, timed
from playwright.sync_api import Browser, Page

REPEATS, CLASS = 3, 30
SENT = "() => performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)"


def opening(browser: Browser, address: str) -> tuple[float, float]:
    page = browser.new_page()
    stated = timed(lambda: headline(page, address))
    drawn = stated + timed(lambda: page.evaluate(PAINTED, [".bk-Figure", 4, None]))
    page.close()
    return stated, drawn


def crowd(browser: Browser, address: str) -> float:
    pages = [browser.new_page() for _ in range(CLASS)]
    started = time.perf_counter()
    for page in pages:
        page.evaluate("(address) => void setTimeout(() => location.assign(address))", address)
    for page in pages:
        page.wait_for_url(f"{address}/**", wait_until="commit", timeout=0)
        page.evaluate(PAINTED, [".bk-Figure", 4, None])
    seconds = time.perf_counter() - started
    for page in pages:
        page.close()
    return seconds


def after_keys(page: Page) -> tuple[float, float]:
    first, whole = [], []
    for _ in range(REPEATS + 2):
        finished(page)
        page.wait_for_timeout(500)
        page.locator(".setting-H2:visible").get_by_role("slider").focus()
        page.evaluate(REDRAW, 1)
        started = time.perf_counter()
        page.keyboard.press("ArrowLeft")
        first.append(page.evaluate("() => redrawn"))
        finished(page)
        whole.append(time.perf_counter() - started)
    return median(first), median(whole)


def in_the_app(command: str, browser: Browser) -> dict[str, float]:
    found, page = {}, browser.new_page()
    started = time.perf_counter()
    with running(command, *SERVE) as (address, _):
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
        page.close()
        found[f"{CLASS} browsers opening one link: the last is drawn, s"] = crowd(browser, address)
    return found


def at_the_prompt(command: str, folder: Path) -> dict[str, float]:
    def run(*words: object) -> None:
        subprocess.run([command, *map(str, words)], check=True, capture_output=True)

    files = "--genotypes", folder / "genotypes.bed", "--phenotypes", folder / "phenotypes.csv", "--trait", "phenotype"
    with TemporaryDirectory() as out:
        small = median(timed(lambda: run("predict", *files, "--out", out)) for _ in range(REPEATS))
    before = os.times()
    for _ in range(REPEATS):
        run("run", "--set", "model=add+epi")
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return {"`predict` on 60 individuals, s": small, "`run` with `model=add+epi`, CPU s": used / REPEATS}


def main() -> None:
    with chromium() as browser, TemporaryDirectory() as folder:
        subprocess.run([OWN, "simulate", "--set", "n=60", "--set", "thin_to=120", "--out", folder], check=True)
        columns = [in_the_app(each, browser) | at_the_prompt(each, Path(folder)) for each in sys.argv[1:] or [OWN]]
    for name in dict.fromkeys(name for column in columns for name in column):
        print(f"| {name} |", *(f"{column[name]:.2f} |" if name in column else "|" for column in columns))


if __name__ == "__main__":
    main()
