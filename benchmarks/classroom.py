"""A class on one server: Chromium tabs that come, move sliders on every page and go.

    python benchmarks/classroom.py [--students 30] [--minutes 20] [--heavy]

It starts its own server, with the limits of --lan but on loopback alone. The browsers share its cores.
Students arrive within a minute. Each visit is a new session, and ends as its tab goes on to the next link.
"""

import argparse
import asyncio
import random
import sys
import time
from dataclasses import dataclass, field

import numpy as np
import psutil
from browsing import CHROMIUM, PAINTED, REDRAW, running
from playwright.async_api import Browser, Page, async_playwright

SHARED_SERVER = "from gpexplore.ui.server.serve import serve; serve(0, False, False, None, None, shared=True)"
# The largest job that a shared server accepts: dense two-kernel fits at its limits of size and replicates.
HEAVY = "n=1500&model=add,epi,add%2Bepi&architecture=additive%2Bsign&replicates=200"
ARRIVAL_SECONDS, PAUSE_SECONDS, CHANGES_IN_A_VISIT, PATIENCE_SECONDS = 60, 10, (6, 18), 120
# Where students go, how often, and which sliders they move there, where those are in sight.
PLACES = {
    "page=explore": (6, ("H2", "H2", "n", "n_qtl")),
    "page=explore&architecture=sign&markers=causal&model=add,epi": (2, ("H2", "n", "n_pairs")),
    "page=explore&model=bayes-c": (1, ("H2", "n_qtl")),
    "page=mapping": (2, ("H2", "n_qtl")),
    "page=priors": (1, ("H2", "n_qtl")),
    "page=relationships": (1, ("H2",)),
    "page=pedigree": (1, ("H2",)),
    "page=breeding": (1, ("H2", "n_qtl")),
    "page=data&data=example&step=predict": (1, ()),
    "page=papers&figure=morgante-6&scale=paper": (0.5, ()),
    "page=sweeps": (0.5, ()),
    "page=by-hand": (0.5, ()),
    "page=breeder": (0.5, ()),
    "page=course": (0.5, ()),
}


@dataclass
class Record:
    """Pairs of when, and how long or how much."""

    openings: list[tuple[float, float]] = field(default_factory=list)
    changes: list[tuple[float, float]] = field(default_factory=list)
    memory: list[tuple[float, float]] = field(default_factory=list)
    by_place: dict[str, list[float]] = field(default_factory=dict)


async def opened(page: Page, link: str) -> None:
    await page.goto(link, wait_until="commit", timeout=1000 * PATIENCE_SECONDS)
    await asyncio.wait_for(page.evaluate(PAINTED, [".headline.result", 1, None]), PATIENCE_SECONDS)


async def moved(page: Page, name: str, rng: random.Random) -> float:
    """Seconds from a key on a slider to the first repainted plot."""
    slider = page.locator(f".setting-{name}:visible").get_by_role("slider")
    place, last = await slider.evaluate("(input) => (input.focus(), [+input.value, +input.max])")
    # The last stops of a size are past a shared server's limits.
    key = "ArrowLeft" if place > 0.6 * last else "ArrowRight" if place < 3 else rng.choice(["ArrowLeft", "ArrowRight"])
    await page.evaluate(REDRAW, 9)
    await page.keyboard.press(key)
    return await asyncio.wait_for(page.evaluate("() => redrawn"), PATIENCE_SECONDS)


async def student(browser: Browser, address: str, seed: int, end: float, record: Record) -> None:
    rng, page = random.Random(seed), await browser.new_page()
    page.on("pageerror", lambda error: print(error, flush=True))
    await asyncio.sleep(rng.uniform(0, ARRIVAL_SECONDS))
    while (started := time.monotonic()) < end:
        place = rng.choices(list(PLACES), [often for often, _ in PLACES.values()])[0]
        try:
            await opened(page, f"{address}/?{place}")
        except TimeoutError:
            print(f"No result at {place}", flush=True)
        record.openings.append((started, time.monotonic() - started))
        sliders = [name for name in PLACES[place][1] if await page.locator(f".setting-{name}:visible").count()]
        for _ in range(rng.randint(*CHANGES_IN_A_VISIT) if sliders else 2):
            await asyncio.sleep(PAUSE_SECONDS * rng.uniform(0.5, 1.5))
            if sliders and (started := time.monotonic()) < end:
                try:
                    record.changes.append((started, wait := await moved(page, name := rng.choice(sliders), rng)))
                    record.by_place.setdefault(place, []).append(wait)
                except TimeoutError:
                    print(f"No plot followed {name} at {page.url}", flush=True)
            if time.monotonic() > end:
                break


async def lesson(address: str, server: psutil.Process, students: int, seconds: float, heavy: bool) -> Record:
    record = Record()

    async def watch() -> None:
        while True:
            record.memory.append((time.monotonic(), server.memory_info().rss / 2**30))
            await asyncio.sleep(1)

    async def burden(browser: Browser) -> None:
        await asyncio.sleep(seconds / 2)
        for seed in range(sys.maxsize):
            page = await browser.new_page()
            await page.goto(f"{address}/?{HEAVY}&seed={seed}")
            await asyncio.sleep(seconds / 8)
            await page.close()

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM)
        await opened(await browser.new_page(), address)  # the lecturer
        chores, end = [asyncio.create_task(watch())], time.monotonic() + seconds
        chores += [asyncio.create_task(burden(browser))] if heavy else []
        await asyncio.gather(*(student(browser, address, seed, end, record) for seed in range(students)))
        for chore in chores:
            chore.cancel()
    return record


def report(record: Record, seconds: float) -> None:
    print("| minutes | changes | median, s | 95th percentile, s | pages opened | median, s | server's peak, GiB |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for start in np.arange(4) * seconds / 4:
        changes, openings, memory = (
            [value for when, value in pairs if 0 <= when - record.memory[0][0] - start < seconds / 4] or [np.nan]
            for pairs in (record.changes, record.openings, record.memory)
        )
        print(
            f"| {start / 60:g} to {(start + seconds / 4) / 60:g} | {len(changes)} | {np.median(changes):.2f} "
            f"| {np.percentile(changes, 95):.2f} | {len(openings)} | {np.median(openings):.1f} | {max(memory):.2f} |"
        )
    for place, waits in record.by_place.items():
        print(f"{place}: {len(waits)} changes, median {np.median(waits):.2f} s, longest {max(waits):.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--heavy", action="store_true", help="from half time, keep the largest job allowed running")
    options = parser.parse_args()
    seconds = 60 * options.minutes
    with running(sys.executable, "-c", SHARED_SERVER) as (address, server):
        record = asyncio.run(lesson(address, psutil.Process(server), options.students, seconds, options.heavy))
    report(record, seconds)


if __name__ == "__main__":
    main()
