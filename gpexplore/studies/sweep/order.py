"""An order of work in which whatever scenarios share is still in the cache when the next one needs it."""

import numpy as np

from gpexplore.models.selection import RULES
from gpexplore.runtime.arrays import Bools, Ints
from gpexplore.runtime.registry import Settings, settings_of
from gpexplore.scenario import Scenario
from gpexplore.scenario.declare import MODEL, TRAIT, VALIDATION
from gpexplore.simulation.populations import POPULATIONS


def _section(section: str, but: tuple[str, ...] = ()) -> list[str]:
    return [name for name, p in Scenario.declared().items() if p.metadata["section"] == section and name not in but]


_PANEL = ["n", "maf", "drop_duplicates", "thin_to", "pcs", *_section(VALIDATION, but=("replicates",))]
_MATRIX = _section(MODEL)
_LOCI = _section(TRAIT, but=("H2", "additive_share", "qtl_share"))
_TRAIT = _section(TRAIT)


def sharing_keys(settings: Settings, applicable: set[str]) -> tuple[tuple[int, int, int, int], bool]:
    """Hashes of the population, what all its replicates share, and two levels of what one replicate's cells share;
    and whether each replicate has a population of its own. A collision would cost time, never a number.
    """

    def key(names: list[str]) -> int:
        return hash(tuple(settings[name] for name in names if name in applicable))

    entry, rule = POPULATIONS[settings["population"]], RULES[settings["markers"]]
    read = {**settings, "n": entry.base_size(settings)}
    population = hash((entry.name, settings["genotypes"], *(read[name] for name in settings_of(entry.function))))
    if rule.selects:  # the scans of a trait serve every threshold, matrix and model
        keys = key(_PANEL), key(_LOCI), key(_TRAIT)
    elif rule.needs_truth or settings["hide_causal"]:  # the matrix of a replicate's loci serves every H²
        keys = key(_PANEL), key(_LOCI), key(_MATRIX)
    else:
        keys = key(_PANEL + _MATRIX), key(_LOCI), key(_TRAIT)
    return (population, *keys), entry.redrawn


def work_order(keys: Ints, redrawn: Bools, cell: Ints, replicate: Ints) -> Ints:
    """The rows, given each cell's `sharing_keys` and each row's cell and replicate."""
    population, matrix, loci, last = (_first_seen(column)[cell] for column in keys.T)
    return np.lexsort((cell, last, loci, replicate, matrix, replicate * redrawn[cell], population))


def _first_seen(hashes: Ints) -> Ints:
    """Groups keep the order in which the user gave them."""
    _, first, group = np.unique(hashes, return_index=True, return_inverse=True)
    return first[group]
