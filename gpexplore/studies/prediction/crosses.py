"""The decisions that follow a prediction: which crosses to make, and how much each parent should contribute."""

from dataclasses import dataclass
from itertools import product
from numbers import Integral

import numpy as np
import pandas as pd

from gpexplore.genetics.contributions import optimal_contributions
from gpexplore.genetics.crosses import cross_variances, is_inbred
from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.grm.weighted import heterozygosity
from gpexplore.genetics.linkage import linkage_notes
from gpexplore.io.dataset import Dataset
from gpexplore.io.pedigrees.parents import PedigreeRows
from gpexplore.runtime.arrays import Array, Bools, Floats, Ints
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import Message, option, setting
from gpexplore.runtime.threads import serial_blas

# The selection intensity of keeping the best tenth of a cross's lines.
INTENSITY = 1.755
# As a share of a typical individual's coancestry with itself. Half sibs expect 0.25 and full sibs 0.5, ± 0.1.
CLOSE_KIN = 0.2
# Of more candidates than this only the best are crossed, since the pairs grow as the square.
MOST_PARENTS = 1000
USUAL_COUNT = 20
MOST_CROSSES = MOST_PARENTS * (MOST_PARENTS - 1) // 2


@dataclass(frozen=True, eq=False)
class Merits:
    """What crosses are judged by, for each genotyped individual in the order of the data."""

    values: Floats
    sign: int  # −1 where lower is better
    panel: Genotypes
    effects: tuple[Genotypes, Floats] | None  # of markers on `values`


@dataclass(frozen=True, eq=False)
class Parents:
    """The candidates for crossing, best first. `sd` is of the doubled haploids of each pair, where it is known."""

    ids: Array
    values: Floats
    sign: int
    coancestry: Floats
    close_kin: Bools
    sd: Floats | None
    base: tuple[float, float]  # the mean value and the mean coancestry of all the genotyped
    notes: tuple[str, ...]

    def crosses(self, count: int) -> pd.DataFrame:
        first, second = np.triu_indices(len(self.ids), 1)
        mean = (self.values[first] + self.values[second]) / 2
        sd = np.full(len(mean), np.nan) if self.sd is None else self.sd[first, second]
        usefulness = mean + self.sign * INTENSITY * sd
        best = np.argsort(-self.sign * (mean if self.sd is None else usefulness), kind="stable")[:count]
        coancestry = self.coancestry[first[best], second[best]]
        parents = {"parent1": self.ids[first[best]], "parent2": self.ids[second[best]]}
        numbers = {"mean": mean[best], "sd": sd[best], "usefulness": usefulness[best], "coancestry": coancestry}
        return pd.DataFrame({**parents, **numbers, "close_kin": self.close_kin[first[best], second[best]]})

    def shares(self, delta_f: float) -> Floats:
        with serial_blas():
            return optimal_contributions(
                self.sign * self.values, self.coancestry, self.base[1] + delta_f * (1 - self.base[1])
            )

    def outcome(self, shares: Floats) -> tuple[float, float]:
        """The change in the mean that these contributions are expected to bring, and their rate of inbreeding."""
        value, coancestry = self.base
        return float(shares @ self.values - value), float(
            (shares @ self.coancestry @ shares - coancestry) / (1 - coancestry)
        )

    def contributions(self, shares: Floats) -> pd.DataFrame:
        table = pd.DataFrame({"id": self.ids, "contribution": shares, "predicted": self.values})
        return table[shares > 0].sort_values("contribution", ascending=False, kind="stable", ignore_index=True)


@dataclass(frozen=True, eq=False)
class MatingPlan:
    crosses: pd.DataFrame  # parent1, parent2, mean, sd, usefulness, coancestry, close_kin
    contributions: pd.DataFrame  # id, contribution, predicted
    gain: float
    delta_f: float  # what the contributions come to
    limit: float  # what was allowed
    notes: tuple[str, ...]


def check_count(count: object) -> None:
    if isinstance(count, bool) or not isinstance(count, Integral) or not 1 <= int(count) <= MOST_CROSSES:
        raise UserError(
            f"{option('crosses')} must be a whole number from 1 to {MOST_CROSSES:,}, not {count}.", "crosses"
        )


def parents_among(dataset: Dataset, merits: Merits) -> Parents:
    n, panel = len(merits.values), merits.panel
    best = np.argsort(-merits.sign * merits.values, kind="stable")[:MOST_PARENTS]
    notes = [f"Crosses and contributions are among the best {MOST_PARENTS:,} of {n:,} candidates."] * (n > MOST_PARENTS)
    with serial_blas():
        if dataset.relationships:
            matrix = dataset.relationships.matrix / 2
            coancestry, base = _without_negative_part(matrix[np.ix_(best, best)]), float(matrix.mean())
        else:
            coancestry, base = _coancestries(panel, best), 0.0
        sd = None
        if merits.effects is None:
            notes.append("This model has no marker effects, so crosses have no SD and are ranked by their mean.")
        elif panel.ploidy != 2 or not is_inbred(panel):
            notes.append("The SD of a cross needs inbred diploid parents, so crosses are ranked by their mean.")
        else:
            sd = np.sqrt(cross_variances(*merits.effects, best))
            notes += linkage_notes(merits.effects[0].map)
    ids = np.array(dataset.ids, object)[best]
    close = coancestry - base >= CLOSE_KIN * (coancestry.diagonal().mean() - base)
    if dataset.pedigree:
        close |= _are_family(dataset.pedigree, ids)
    start = float(merits.values.mean()), base
    return Parents(ids, merits.values[best], merits.sign, coancestry, close, sd, start, tuple(notes))


def mating_plan(parents: Parents, count: int, delta_f: float) -> MatingPlan:
    crosses, shares = parents.crosses(count), parents.shares(delta_f)
    gain, rate = parents.outcome(shares)
    if rate > delta_f + 1e-6:
        raise UserError(
            f"These candidates cannot hold the rate of inbreeding below {rate:.2g}. Raise {setting('delta_f')}.",
            "delta_f",
        )
    notes = [*parents.notes, *[f"There are only {len(crosses):,} crosses."] * (len(crosses) < count)]
    if close := int(crosses["close_kin"].sum()):
        notes.append(
            f"In {close:,} of the {len(crosses):,} crosses the parents are close kin, about as alike as half sibs "
            "or more: see close_kin."
        )
    notes.append(Message(f"The contributions are for {setting('delta_f', f'{delta_f:g}')}."))
    return MatingPlan(crosses, parents.contributions(shares), gain, rate, delta_f, tuple(notes))


def _are_family(pedigree: PedigreeRows, ids: Array) -> Bools:
    """Sibs, half sibs, and parents or grandparents with their young, whatever share of their markers they drew."""
    own = pd.Index(pedigree.ids).get_indexer(pd.Index(ids))
    sides = np.append(pedigree.sire, -1), np.append(pedigree.dam, -1)
    parents = [side[own] for side in sides]
    elders = [*parents, *(side[parent] for side in sides for parent in parents)]
    family = np.zeros((len(ids), len(ids)), bool)
    for one, other in (*product(parents, parents), *product([own], elders)):
        family |= (one[:, None] == other) & (other >= 0)
    return family | family.T


def _coancestries(panel: Genotypes, chosen: Ints) -> Floats:
    """VanRaden's matrix over the ploidy, whatever matrix was fitted: 0 for a typical pair of all the genotyped."""
    total = np.zeros((len(chosen), len(chosen)))
    for block in panel.marker_blocks():
        centred = panel.centred(block)[:, chosen]
        total += centred.T @ centred
    return total / (panel.ploidy * heterozygosity(panel).sum())


def _without_negative_part(matrix: Floats) -> Floats:
    """A matrix that was rounded for a file may not be a covariance any more."""
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * np.maximum(values, 0)) @ vectors.T
