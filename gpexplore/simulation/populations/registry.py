"""What a population must provide."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.pedigree import Pedigree
from gpexplore.runtime.arrays import Array, Bools, Floats, Ints, Words
from gpexplore.runtime.registry import Entry, Registry, Settings
from gpexplore.simulation.haplotypes import Segments

# Samples are the first n of the next size up, so that a learning curve compares like with like.
BASE_SIZES = (1000, 2500, 5000, 10_000)


@dataclass(frozen=True, eq=False)
class Population:
    """Genotypes at every locus, causal or not, and whatever else is known of the individuals."""

    genotypes: Genotypes
    group: Ints | None = None  # indexes group_names
    group_names: tuple[str, ...] = ()
    admixed: Bools | None = None
    pedigree: Pedigree | None = None
    meioses: Segments | None = None
    qtl_sites: Ints | None = None  # loci set aside as QTL, which are on no marker panel
    off_chip: Ints | None = None  # where there is a chip: the loci that are not on it, of which the causal are drawn
    # Loci × packed individuals: the allele on each one's first haplotype, if the function was asked for `phased`.
    first_strand: Words | None = None
    ids: Array | None = None  # of real individuals

    def head(self, n: int) -> "Population":
        if n == self.genotypes.n:
            return self
        return replace(
            self,
            genotypes=self.genotypes.head(n),
            group=None if self.group is None else self.group[:n],
            admixed=None if self.admixed is None else self.admixed[:n],
            ids=None if self.ids is None else self.ids[:n],
        )

    @property
    def phenotyped(self) -> Ints:
        """Everyone, but for a pedigree's founders."""
        return np.arange(self.genotypes.n) if self.pedigree is None else np.flatnonzero(self.pedigree.sire >= 0)


def next_base_size(settings: Settings) -> int:
    return next((size for size in BASE_SIZES if size >= settings["n"]), settings["n"])


@dataclass(frozen=True, eq=False, kw_only=True)
class PopulationEntry(Entry):
    """Its function takes the replicate (0 unless `redrawn`) and returns a Population of the base size."""

    # Expected numbers of loci, and of loci fit to be causal (None if unknown), for checks before any work.
    loci: Callable[[Settings], float]
    pool: Callable[[Settings], float | None] = lambda settings: None
    # How many times larger than expected the pool may turn out; 1 where it is known exactly.
    pool_margin: float = 1
    # Memory that drawing it takes beside its own genotypes.
    more_bytes: Callable[[Settings], float] = lambda settings: 0
    base_size: Callable[[Settings], int] = next_base_size
    smallest: Callable[[Settings], int] = lambda settings: 20
    largest: Callable[[Settings], int | None] = lambda settings: None
    # Expected r² at distances in Morgans, where theory has one.
    expected_ld: Callable[[Settings, Floats], Floats] | None = None
    redrawn: bool = False
    # The labels that it can give to validation schemes and models: "groups", "admixed", "pedigree".
    provides: tuple[str, ...] = ()
    # Whether its loci are drawn fit to be causal, so that there is nothing to prune.
    all_eligible: bool = False


POPULATIONS = Registry[PopulationEntry]()
