"""Random small scenarios, drawn from the declarations and registries, and what must hold for any of them."""

import re
import warnings
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import param
from naive_matrices import linked_calls

from gpexplore import Scenario, breed, run
from gpexplore.models.terms import MODELS
from gpexplore.plots.chart import Chart
from gpexplore.runtime.errors import UserError
from gpexplore.scenario.programme import Programme, candidates_per_cycle
from gpexplore.scenario.trial_design import DESIGN_SETTINGS, OFF
from gpexplore.simulation.populations import POPULATIONS
from gpexplore.studies.breeding.history import MEASURES

# What would take long at its default or at its upper bound. Each is always given where it applies.
LARGEST = {
    "n": 90, "ne": 10_000, "chromosomes": 3, "length_mb": 0.4, "markers_per_chromosome": 40, "n_loci": 150,
    "n_qtl": 12, "n_pairs": 6, "founders": 14, "generations": 3, "offspring": 15, "sires": 2, "dams": 4,
    "replicates": 2, "repeats": 2, "folds": 6, "clusters": 6, "pcs": 5, "top_q": 600, "top_t": 600,
    "chip": 300, "iterations": 40, "records_each": 3, "environments": 4, "pen_size": 6,
    "cycles": 3, "candidates": 30, "parents": 6, "training_sets": 3, "update_every": 3,
}  # fmt: skip
# The share of draws that give a setting which applies, and one which does not.
GIVEN, IDLE = 0.5, 0.02
# Values that small genomes and samples can meet. They are favoured, or half of all draws would be refused.
LENIENT = {"causal_r2": 1, "causal_maf": 0.05, "pcs": 0}
FILE_SIZE = 48
# Text that only the data set of `grouped_folder` gives a meaning to.
GROUP_TEXTS = {"group_column": ["", "breed", "herd", "absent"], "only_groups": ["", "B0,B1", "B2", "B0,absent"]}
# A budget can buy more than is quick to breed.
MOST_BOUGHT = 150


def genotype_files(folder):
    """A VCF with a map and missing calls, and tables without a map: of lines, of dosages, and of one marker."""
    rng = np.random.default_rng(0)
    calls = linked_calls(FILE_SIZE, 70, missing=0.04)
    calls[1], calls[:, 5], calls[:, 9] = calls[0], 0, calls[:, 8]
    ids = [f"line{k}" for k in range(FILE_SIZE)]
    rows = [["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *ids]]
    for j, marker in enumerate(calls.T):
        spelt = [{0: "0/0", 1: "0/1", 2: "1/1"}.get(call, "./.") for call in marker]
        rows.append([str(1 + j // 34), str(1000 * (1 + j // 2)), f"m{j}", "A", "C", ".", ".", ".", "GT", *spelt])
    texts = {"mapped.vcf": "##fileformat=VCFv4.2\n" + "".join("\t".join(row) + "\n" for row in rows)}
    tables = {
        "lines.csv": 2.0 * (rng.random((FILE_SIZE, 30)) < 0.3),
        "dosages.csv": np.clip(calls + rng.normal(0, 0.1, calls.shape), 0, 2).round(2),
        "single.csv": rng.integers(0, 3, (FILE_SIZE, 1)),
    }
    for name, table in tables.items():
        rows = [["id", *(f"m{j}" for j in range(table.shape[1]))]]
        rows += [[who, *(f"{call:g}" for call in row)] for who, row in zip(ids, table, strict=True)]
        texts[name] = "".join(",".join(row) + "\n" for row in rows)
    for name, text in texts.items():
        (folder / name).write_text(text)
    return [str(folder / name) for name in texts]


def grouped_folder(folder):
    """A data set whose phenotypes put its individuals in groups."""
    Path(genotype_files(folder)[0]).rename(folder / "genotypes.vcf")
    rows = "".join(f"line{k},B{k % 3},H{k % 2},{k / 10}\n" for k in range(FILE_SIZE))
    (folder / "phenotypes.csv").write_text("id,breed,herd,y\n" + rows)
    return str(folder)


def pick(rng, values):
    return values[rng.integers(len(values))]


def draw_value(rng, parameter):
    """A bound three times in ten; otherwise a slider's stop, or any value between the bounds."""
    if isinstance(parameter, param.Boolean):
        return bool(rng.integers(2))
    if isinstance(parameter, param.Selector):
        return pick(rng, list(parameter.objects))
    if isinstance(parameter, param.ClassSelector):
        return ",".join(map(str, 1 + rng.choice(30, rng.integers(1, 20), replace=False)))
    if isinstance(parameter, param.String):
        return pick(rng, ["", "", "1", "3"])
    low, high = parameter.bounds[0], LARGEST.get(parameter.name, parameter.bounds[1])
    stops = [stop for stop in parameter.metadata["stops"] if stop <= high]
    if rng.random() < 0.3:
        return pick(rng, [low, high])
    if len(stops) > 3 and rng.random() < 0.7:
        return pick(rng, stops)
    return int(rng.integers(low, high + 1)) if isinstance(parameter, param.Integer) else float(rng.uniform(low, high))


def draw_settings(rng, files, fixed):
    """Settings that `Scenario` accepts, with those in `fixed`. Many tries at a population keep them all as likely."""
    declared = Scenario.declared()
    for attempt in range(2000):
        if attempt % 15 == 0:
            population = pick(rng, list(POPULATIONS))
        given = {name: draw_value(rng, each) for name, each in declared.items() if "registry" in each.metadata}
        given |= {"population": population, **fixed}
        if "genotypes" in POPULATIONS[given["population"]].settings:
            given["genotypes"] = pick(rng, files)
        try:
            converted = {name: Scenario.convert(name, value) for name, value in given.items()}
            applicable = Scenario.applicable(Scenario.resolve(converted))
            for name, parameter in declared.items():
                chance = IDLE if name not in applicable else 1 if name in LARGEST else GIVEN
                if name not in (*given, "genotypes", "cycles", *DESIGN_SETTINGS) and rng.random() < chance:
                    given[name] = draw_value(rng, parameter)
            if "offspring" in given:
                given.pop("offspring" if "n" in fixed else pick(rng, ["n", "offspring"]), None)
            given |= {name: value for name, value in LENIENT.items() if name not in fixed and rng.random() < 0.6}
            Scenario(**given)
        except UserError as refusal:
            assert_gives_a_reason(refusal)
        else:
            return given
    raise AssertionError(f"No valid scenario has {fixed}.")


def draw_design(rng, part):
    """A trial's design with this part switched on, and at times others. `draw_settings` draws none of its own."""
    declared = Scenario.declared()
    for _ in range(100):
        design = {name: draw_value(rng, declared[name]) for name in DESIGN_SETTINGS}
        design |= {name: off for name, off in OFF.items() if name != part and rng.random() < 0.6}
        with suppress(UserError):
            if Scenario(**design).settings[part] != OFF[part]:
                return design
    raise AssertionError(f"No valid design has {part}.")


def draw_around(rng, files, grouped, name):
    """Settings in which this one is drawn, and applies; None if they are refused, or if it does not."""
    declared, fixed = Scenario.declared(), {}
    if name in Programme.declared():
        fixed = {"cycles": 2, "replicates": 1, "budget": 0, "mating": draw_value(rng, declared["mating"])}
    elif name in DESIGN_SETTINGS:
        fixed = draw_design(rng, pick(rng, list(OFF)))
    elif name in GROUP_TEXTS:
        files, fixed = [grouped], {"population": "data", "validation": "groups"}
    given = draw_settings(rng, files, fixed)
    if name != "genotypes":
        given[name] = pick(rng, GROUP_TEXTS[name]) if name in GROUP_TEXTS else draw_value(rng, declared[name])
    try:
        settings = Scenario(**given).settings
    except UserError as refusal:
        assert_gives_a_reason(refusal)
        return None
    is_quick = not settings["cycles"] or candidates_per_cycle(settings) <= MOST_BOUGHT
    return given if name in given and name in Scenario.applicable(settings) and is_quick else None


def draw_board_settings(rng, files, kind):
    """Keywords for a board: a scenario, its options, and at times more models and a pinned scenario."""
    given = draw_settings(rng, files, kind.fixed)
    if kind.compared and rng.random() < 0.5:
        given["model"] = list(dict.fromkeys([given["model"], pick(rng, list(MODELS)[:3])]))
    if rng.random() < 0.2:
        given["pins"] = [draw_settings(rng, files, {})]
    return given | {name: draw_value(rng, each) for name, each in kind.option_set.declared().items()}


def assert_gives_a_reason(refusal):
    assert len(str(refusal).split()) >= 3 and str(refusal).endswith((".", "?")), refusal


@contextmanager
def strictly(settings):
    """Warnings are errors, and a failure shows the settings that repeat it."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            yield
        except Exception as error:
            error.add_note(f"Settings: {settings}")
            raise


def runs(settings):
    """Whether the scenario gave results. They must be sound, and a refusal must have a reason."""
    scenario = Scenario(**settings)
    with strictly(settings):
        try:
            table = (breed if scenario.cycles else run)(scenario)
        except UserError as refusal:
            assert_gives_a_reason(refusal)
            return False
        if scenario.cycles:
            assert np.isfinite(table[list(MEASURES)]).all(axis=None)
            assert table.groupby("replicate").lost.is_monotonic_increasing.all()
            return True
        assert len(table) == scenario.replicates
        assert table[["r2", "h2", "empty_folds"]].stack().between(0, 1 + 1e-9).all()
        assert (table[["r", "accuracy", "train_accuracy"]].abs() <= 1 + 1e-9).all(axis=None)
        assert (table[["var_g", "var_e"]] >= 0).all(axis=None)
        model, bred = MODELS[scenario.model], "pedigree" in POPULATIONS[scenario.population].provides
        explained = {
            "slope": table.r2 == 0,  # constant predictions
            "n_markers": not model.uses_markers or (model.uses_pairs and len(model.terms) == 1),
            "between_accuracy": not bred,
            "within_accuracy": not bred,
        }
        for name, column in table.select_dtypes("number").items():
            assert (np.isfinite(column) | (column.isna() & explained.get(name, False))).all(), name
    return True


def drawn_cards(rng, kind, settings):
    """The board's finished cards, or none if it refuses. It must also draw at any stage on the way."""
    with strictly(settings):
        try:
            board = kind.from_keywords(settings)
            plan = board.plan()
            results = plan.run()
        except UserError as refusal:
            assert_gives_a_reason(refusal)
            return []
        keys, painters = list(results), board.painters()
        assert painters.keys() == kind.cards.keys()
        for count in sorted({0, 1, len(plan.first), *rng.integers(len(keys), size=3)}):
            # Threads finish out of turn, so a slow task may still be missing.
            late = pick(rng, keys[: count + 1])
            _paint(board, painters, {key: results[key] for key in keys[: count + 1] if key != late})
        *cards, headline = _paint(board, painters, results)
        assert headline is not None and None not in cards
    return cards


def _paint(board, painters, results):
    cards, headline = [paint(results) for paint in painters.values()], board.headline(results)
    words = [headline]
    for card in filter(None, cards):
        card.data()
        words.append(card.reading)
        if isinstance(card, Chart):
            words += [np.ravel(getattr(mark, name, "")).tolist() for mark in card.marks for name in ("text", "tip")]
            for axis in (card.x, card.y):
                assert (0 if axis.log else -np.inf) < axis.low < axis.high < np.inf, (card.title, axis)
        else:
            words.append(card.rows)
    unreadable = re.search(r".{,60}\b(nan|inf)\b.{,60}", str(words))
    assert not unreadable, unreadable[0]
    return [*cards, headline]
