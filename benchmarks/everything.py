"""Every page, command and Python function, on a small input and one ten times as large; the worst wait first.

    python benchmarks/everything.py [pages] [commands] [functions]

The small input has 230 individuals, and the files have 12,000 markers with 1% of calls missing. A page runs 10
replicates, and is timed in Chromium from its link on a running server; a command from its start; and a function after
its imports.
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from browsing import OWN, SERVE, chromium, finished, headline, running, timed
from large_file import write_data

import gpexplore
from gpexplore.runtime.steps import SHARED_CACHE

SIZES, MARKERS = (230, 2300), 12_000
SIMULATED = "population=structured&seed=19&n={n}&replicates=10"
PAGES = {
    **{page: f"page={page}&{SIMULATED}" for page in ("explore", "mapping", "priors", "relationships", "breeding")},
    "breeder": "page=breeder&population=structured&seed=19&n={n}",
    "pedigree": "page=pedigree&seed=19&founders=30&offspring={quarter}&replicates=10",
    "sweeps": f"page=sweeps&{SIMULATED}&vary=H2:0.2,0.5,0.8",
    **{
        f"data: {step}": f"page=data&data=set{{n}}&step={step}"
        for step in ("summary", "predict", "variances", "crosses", "compare", "plan", "gwas")
    },
    # These have one size.
    **{page: f"page={page}" for page in ("apply", "by-hand", "course")},
    "papers": "page=papers&figure=morgante-6&scale=paper",
}
SET = "--set population=structured --set seed=19 --set n={n}"
FILES = "--genotypes set{n}/genotypes.bed --phenotypes set{n}/phenotypes.csv"
COMMANDS = {
    "run": f"{SET} --out run.csv",
    "simulate": f"{SET} --out simulated",
    "breed": f"{SET} --set replicates=3 --out breed.csv",
    "sweep": f"{SET} --set replicates=5 --vary H2=0.2,0.5,0.8 --out sweep{{n}}.csv",
    "predict": f"{FILES} --out predicted",
    "apply": "predicted/model.npz --genotypes set{n}/genotypes.bed --out applied",
    "gwas": f"{FILES} --out scanned",
    "exercises": "--students {tenth} --out exercises",
    "reproduce": "carre-2 --scale paper --replicates {tenth} --out figures{n}",
    "worksheet": "epistasis --out worksheets",
    "--help": "",
}

Timing = tuple[str, int, float]


def sized(text: str) -> Iterator[tuple[int, str]]:
    for n in SIZES if "{" in text else SIZES[:1]:
        yield n, text.format(n=n, quarter=n // 4, tenth=n // 10)


def pages(folder: Path) -> Iterator[Timing]:
    with chromium() as browser, running(OWN, *SERVE, "--data", folder) as (address, _):
        headline(page := browser.new_page(), address)
        finished(page)
        for name, query in PAGES.items():
            for n, link in sized(query):
                first = timed(lambda link=link: headline(page, f"{address}/?{link}"))
                yield f"page {name}: first result", n, first
                yield f"page {name}: finished", n, first + timed(lambda: finished(page))


def commands(folder: Path) -> Iterator[Timing]:
    for n in SIZES:
        for name, text in COMMANDS.items():
            if (words := dict(sized(text)).get(n)) is not None:
                call = [OWN, name, *words.split()]
                seconds = timed(lambda call=call: subprocess.run(call, cwd=folder, check=True, capture_output=True))
                yield f"`gpexplore {name}`", n, seconds


def functions(folder: Path) -> Iterator[Timing]:
    for turn, n in enumerate((SIZES[0], *SIZES)):  # the first turn imports
        for name, seconds in _calls(folder / f"set{n}", n):
            if turn:
                yield f"`{name}()`", n, seconds


def _calls(data: Path, n: int) -> Iterator[tuple[str, float]]:
    scenario = gpexplore.Scenario(population="structured", seed=19, n=n)
    genotypes, phenotypes, model = data / "genotypes.bed", data / "phenotypes.csv", data.parent / "model.npz"
    calls = {
        "run": lambda: gpexplore.run(scenario),
        "simulate": lambda: gpexplore.simulate(scenario).genotypes,
        "breed": lambda: gpexplore.breed(scenario, replicates=3),
        "sweep": lambda: gpexplore.sweep(scenario, H2=[0.2, 0.5, 0.8], replicates=5),
        "relationships": lambda: gpexplore.relationships(genotypes),
        "predict": lambda: gpexplore.predict(genotypes, phenotypes).model.save(model),
        "load_model().predict": lambda: gpexplore.load_model(model).predict(genotypes),
        "gwas": lambda: gpexplore.gwas(genotypes, phenotypes).table,
        "plots.page": lambda: gpexplore.plots.page("explore", **scenario.given),
    }
    for name, call in calls.items():
        SHARED_CACHE.clear()
        yield name, timed(call)
    model.unlink()


def main() -> None:
    found: dict[str, dict[int, float]] = {}
    with TemporaryDirectory() as name:
        for n in SIZES:
            Path(name, f"set{n}").mkdir()
            write_data(Path(name, f"set{n}"), n, MARKERS)
        for kind in sys.argv[1:] or ("pages", "commands", "functions"):
            for what, n, seconds in {"pages": pages, "commands": commands, "functions": functions}[kind](Path(name)):
                print(f"{what}, n = {n}: {seconds:.2f} s", file=sys.stderr)
                found.setdefault(what, {})[n] = seconds
    print("| what | small, s | ten times as large, s |\n| --- | ---: | ---: |")
    for what, by_size in sorted(found.items(), key=lambda item: -max(item[1].values())):
        print(f"| {what} |", *(f"{by_size[n]:.2f} |" if n in by_size else "|" for n in SIZES))


if __name__ == "__main__":
    main()
