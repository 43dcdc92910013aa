"""Covariates as the columns of a design."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gpexplore.io.wording import counted
from gpexplore.models.records import Design, indicators, rank_of, side_by_side
from gpexplore.runtime.arrays import Floats, Ints
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import Message, option

MAX_FIXED_EFFECTS = 5000
# Records that the fixed effects must leave over.
SPARE_RECORDS = 4


@dataclass(frozen=True, eq=False)
class Factor:
    codes: Ints  # index `names`; −1 where the cell is empty
    names: tuple[str, ...]

    @classmethod
    def of(cls, labels: tuple[str | None, ...]) -> "Factor":
        names = tuple(sorted({label for label in labels if label is not None}))
        index = {name: code for code, name in enumerate(names)}
        return cls(np.array([-1 if label is None else index[label] for label in labels], np.int64), names)

    def take(self, rows: Ints) -> "Factor":
        """These rows, with only the levels that occur in them."""
        return Factor.of(tuple(self.names[code] if code >= 0 else None for code in self.codes[rows].tolist()))


@dataclass(frozen=True)
class FixedEffect:
    """What one column of the design stands for. Its coefficient ÷ `unit` is in the covariate's own units."""

    column: str
    level: str = ""
    unit: float = 1.0


def design_of(
    covariates: Mapping[str, Floats | Factor], size: int, notes: list[str]
) -> tuple[Design, tuple[FixedEffect, ...]]:
    """The intercept, a standardised slope for each numeric covariate and a column for each later factor level."""
    design: Design = np.ones((size, 1))
    effects, rank = [FixedEffect("intercept")], 1
    for name, column in covariates.items():
        added: Design
        if isinstance(column, Factor):
            count = len(column.names)
            if design.shape[1] + count > min(MAX_FIXED_EFFECTS, size - SPARE_RECORDS):
                raise UserError(
                    f"{name} has {count:,} levels in {size:,} records, too many to fit as fixed effects. "
                    f"Give it to {option('random')} instead.",
                    "covariates",
                )
            added = indicators(column.codes)[:, 1:]
            named = [FixedEffect(name, level) for level in column.names[1:]]
            note = f"Fitted {name} as a factor with {counted(count, 'level')}."
        else:
            unit = float(column.std()) if np.ptp(column) else np.inf
            added, named = ((column - column.mean()) / unit)[:, None], [FixedEffect(name, unit=unit)]
            advice = "" if (column % 1).any() else f" If its numbers are labels, give it to {option('factors')}."
            note = Message(f"Fitted {name} as a slope.{advice}")
        wider = side_by_side(design, added)
        if (wider_rank := rank_of(wider)) == rank:
            note = f"Dropped the covariate {name}, which is constant or follows from the others."
        else:
            design, rank, effects = wider, wider_rank, effects + named
        notes.append(note)
    return design, tuple(effects)
