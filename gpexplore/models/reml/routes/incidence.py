"""Terms as W·K·W′, where the sparse W says which individual, block or cage each training row has."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import scipy

from gpexplore.models.effects import Effect
from gpexplore.models.records import INDIVIDUAL, Training
from gpexplore.runtime.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def is_interaction(effect: Effect) -> bool:
    """G×E has a level for nearly every row, so nothing is gained by writing it this way."""
    return effect.kernel is not None and effect.within is not None


def levels_in_use(effects: tuple[Effect, ...], training: Training) -> dict[str, Ints]:
    factors = dict.fromkeys(effect.within or INDIVIDUAL for effect in effects if not is_interaction(effect))
    return {factor: np.unique(training.codes(factor)[training.loading > 0]) for factor in factors}


def width(effects: tuple[Effect, ...], training: Training) -> int:
    return sum(map(len, levels_in_use(effects, training).values()))


@dataclass(frozen=True, eq=False)
class Incidence:
    """The terms on one factor share its columns of W."""

    matrix: "csr_array"
    columns: dict[int, slice]  # by the term's place
    kernels: dict[int, Floats]  # among those columns; absent for independent levels


def incidence_of(effects: tuple[Effect, ...], training: Training) -> Incidence:
    levels, rows = levels_in_use(effects, training), np.flatnonzero(training.loading)
    parts, spans, start = [], {}, 0
    for factor, used in levels.items():
        places = rows, np.searchsorted(used, training.codes(factor)[rows])
        parts.append(scipy.sparse.csr_array((training.loading[rows], places), (len(training.loading), len(used))))
        spans[factor], start = slice(start, start + len(used)), start + len(used)
    terms = {index: effect for index, effect in enumerate(effects) if not is_interaction(effect)}
    individuals = levels.get(INDIVIDUAL, rows[:0])
    return Incidence(
        scipy.sparse.hstack(parts, format="csr"),
        {index: spans[effect.within or INDIVIDUAL] for index, effect in terms.items()},
        {index: effect.kernel.between(individuals, individuals) for index, effect in terms.items() if effect.kernel},
    )
