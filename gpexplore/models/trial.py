"""What an analysis is given, as steps. Simulations and real data both come down to this."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.relatives import Relatives
from gpexplore.models.records import Records, Training
from gpexplore.runtime.arrays import Floats, Ints
from gpexplore.runtime.registry import Settings
from gpexplore.runtime.steps import Step


@dataclass(frozen=True, eq=False)
class Truth:
    """What only a simulation knows."""

    loci: Step[Genotypes]  # every locus, of which the next two hold indices
    causal: Step[Ints]
    pairs: Step[Ints]
    has_pairs: bool
    additive_share: Step[float]  # of the genetic variance: what an epistatic kernel leaves to an additive one
    # Known variances refer to a pedigree's founders where there is one, and otherwise to the sample.
    founder_scale: bool


@dataclass(frozen=True, eq=False)
class Trial:
    settings: Settings
    n_genotyped: int
    panel: Step[Genotypes]  # the markers, filtered
    pair_pool: Step[Genotypes]  # those of them that the pair scan tests
    records: Step[Records]
    phenotypes: Step[Floats]  # one to a record
    # For validation schemes: a label for each record, by kind.
    labels: Mapping[str, Step[Ints]] = field(default_factory=dict)
    relatives: Step[Relatives] | None = None
    n_ungenotyped: int = 0
    # Whether ungenotyped relatives have phenotypes, which calls for single-step blending.
    single_step: bool = False
    truth: Truth | None = None


@dataclass(frozen=True, eq=False)
class Fold:
    """A trial as one training set sees it. Markers are selected from `selection`."""

    trial: Trial
    training: Step[Training]
    selection: Step[Training]
