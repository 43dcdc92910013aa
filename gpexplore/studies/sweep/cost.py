"""How long a sweep will take, roughly. The pace of the sweep itself corrects this once it runs."""

import numpy as np

from gpexplore.models.selection import RULES
from gpexplore.models.terms import MODELS
from gpexplore.runtime.arrays import Bools, Floats, Ints
from gpexplore.runtime.registry import Settings
from gpexplore.runtime.threads import CORES
from gpexplore.scenario import Scenario
from gpexplore.scenario.analysis import scans_pairs
from gpexplore.simulation.architectures import loci_needed
from gpexplore.simulation.populations import POPULATIONS
from gpexplore.studies.sweep.cells import Cells

# Seconds of one core of a recent machine for each operation.
GENOTYPE = 3e-9
PACKED_PRODUCT = 2e-12
FLOAT_PRODUCT = 5e-11
REDUCTION = 7e-11
TWO_KERNELS = 2.5e-10
ROTATION = 1.5e-9
SCANNED_GENOTYPE = 4e-10
PAIR_SCAN_PER_LOCUS_SQUARED = 3e-14
FOLD = 9e-4
# Threads spend part of their time waiting for the interpreter.
USEFUL_CORES = min(CORES, 8) ** 0.5


def row_seconds(cells: Cells) -> Floats:
    """For each row, on this machine's threads. What rows share is charged to the first that needs it."""
    cell, replicate = cells.cell_of_row, cells.replicate_of_row
    parts = np.array([_parts(cells.settings(index)) for index in range(len(cells))])[cell]
    own_population = replicate * cells.redrawn[cell]
    population, matrix = cells.sharing[cell, 0], cells.sharing[cell, 1]
    seconds = parts[:, 0] * _first(cells, population, own_population)
    seconds += parts[:, 1] * _first(cells, population, own_population, matrix)
    return (seconds + parts[:, 2]) / USEFUL_CORES


def _first(cells: Cells, *keys: Ints) -> Bools:
    ordered = np.column_stack(keys)[cells.order]
    first = np.ones(cells.rows, bool)
    first[cells.order[1:]] = (ordered[1:] != ordered[:-1]).any(axis=1)
    return first


def _parts(chosen: Settings) -> tuple[float, float, float]:
    """Seconds for the population, for the matrix that replicates share, and for each replicate."""
    settings = Scenario.resolve(chosen)
    entry, model, rule = POPULATIONS[settings["population"]], MODELS[settings["model"]], RULES[settings["markers"]]
    n, loci, applies = settings["n"], entry.loci(settings), Scenario.applicable(settings)
    panel = min(loci, settings["thin_to"] or loci)
    selected = settings["top_t"] if "top_t" in applies else 100 + settings["p_threshold"] * panel
    rank = loci_needed(settings) if rule.needs_truth else min(panel, selected) if rule.selects else panel
    folds = (settings["folds"] if "folds" in applies else 1) * (settings["repeats"] if "repeats" in applies else 1)
    width = min(0.8 * n, rank + settings["top_q"] * scans_pairs(settings))
    # Only the default matrix is a product of packed bits.
    product = n * min(n, rank) * rank * (PACKED_PRODUCT if settings["grm"] == Scenario.grm else FLOAT_PRODUCT)
    matrix = product * (folds if rule.selects else 1) + folds * REDUCTION * width**3
    fold = FOLD + ROTATION * n * width + TWO_KERNELS * width**3 * (len(model.terms) > 1)
    fold += rule.selects * SCANNED_GENOTYPE * n * panel
    fold += scans_pairs(settings) * PAIR_SCAN_PER_LOCUS_SQUARED * n * panel**2
    shared = not (rule.selects or rule.needs_truth or settings["hide_causal"])
    return GENOTYPE * loci * entry.base_size(settings), matrix * shared, folds * fold + matrix * (not shared)
