"""Independent loci: Morgante's design for when the causal loci are known."""

from collections.abc import Iterator

import numpy as np
import scipy

from gpexplore.genetics.genotypes import BLOCK_CELLS, Genotypes
from gpexplore.genetics.marker_map import MarkerMap
from gpexplore.runtime.arrays import Array, blocks
from gpexplore.runtime.job import checkpoint
from gpexplore.runtime.random import Stream, generator
from gpexplore.simulation.architectures import loci_needed
from gpexplore.simulation.haplotypes import chromosome_names
from gpexplore.simulation.populations.registry import POPULATIONS, Population, PopulationEntry


@POPULATIONS.register(
    "unlinked",
    PopulationEntry(
        label="Unlinked loci",
        citation="Morgante et al. 2018",
        order=2,
        defaults={
            "markers": lambda s: "all" if s["hide_causal"] else "causal",
            "n_loci": lambda s: max(2000, loci_needed(s)),
            "n_qtl": 100,
            "n_pairs": 50,
        },
        loci=lambda settings: settings["n_loci"],
        pool=lambda settings: settings["n_loci"],
        all_eligible=True,
    ),
)
def unlinked(replicate: int, *, n: int, inbred: bool, n_loci: int, causal_maf: float, seed: int) -> Population:
    """Loci without LD, whose frequencies follow the neutral spectrum above the causal MAF."""
    rng = generator(seed, Stream.POPULATION)
    edge = scipy.special.logit(max(causal_maf, 0.5 / n))
    frequency = scipy.special.expit(rng.uniform(edge, -edge, n_loci))[:, None]

    def calls() -> Iterator[Array]:
        for block in blocks(n_loci, BLOCK_CELLS // n):
            checkpoint("Simulating the genome", block.start / n_loci)
            first = (rng.random((block.stop - block.start, n), np.float32) < frequency[block]).astype(np.int8)
            yield first + (first if inbred else rng.random(first.shape, np.float32) < frequency[block])

    nowhere = np.full(n_loci, np.nan)
    marker_map = MarkerMap(np.arange(n_loci, dtype=np.int32), chromosome_names(n_loci), nowhere, nowhere)
    return Population(Genotypes.from_calls(calls(), marker_map))
