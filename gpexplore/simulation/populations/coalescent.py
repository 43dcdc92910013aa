"""Unrelated individuals with the LD of one randomly mating population."""

import math

import numpy as np

from gpexplore.genetics.genotypes import HETEROZYGOUS, HOMOZYGOUS, Genotypes, pack, unpack
from gpexplore.genetics.ld_decay import hill_weir
from gpexplore.runtime.arrays import Words
from gpexplore.runtime.registry import Settings
from gpexplore.simulation.haplotypes import doubled
from gpexplore.simulation.populations.registry import POPULATIONS, Population, PopulationEntry, next_base_size
from gpexplore.simulation.sequences import expected_variants, simulate_sequences


def expected_loci(settings: Settings, maf: float | None = None) -> float:
    haplotypes = next_base_size(settings) * (1 if settings["inbred"] else 2)
    genome = settings["chromosomes"], settings["length_mb"], settings["ne"]
    return expected_variants(haplotypes, *genome, settings["rarest"] if maf is None else maf)


def expected_pool(settings: Settings) -> float:
    """Roughly: the share of common variants that survives pruning is near 0.6·r² at the paper's limits."""
    share = min(1.0, 0.58 * settings["causal_r2"] ** 0.95) if settings["causal_r2"] < 1 else 1.0
    candidates = expected_loci(settings, settings["causal_maf"])
    return min(candidates, max(share * candidates, math.ceil(settings["chromosomes"])))


@POPULATIONS.register(
    "coalescent",
    PopulationEntry(
        label="One population, with LD",
        citation="Morgante et al. 2018",
        order=1,
        loci=expected_loci,
        pool=expected_pool,
        expected_ld=lambda settings, morgans: hill_weir(4 * settings["ne"] * morgans, settings["n"]),
    ),
)
def coalescent(
    replicate: int,
    *,
    n: int,
    inbred: bool,
    chromosomes: int,
    length_mb: float,
    ne: int,
    rarest: float,
    seed: int,
) -> Population:
    """Whole sequences from the coalescent with recombination. A larger Ne gives more variants and less LD."""
    if inbred:
        haplotypes, marker_map = simulate_sequences(n, chromosomes, length_mb, ne, rarest, seed)
        return Population(doubled(haplotypes, n, marker_map))

    def pair_up(batch: Words) -> Words:
        alleles = unpack(batch, 2 * n)
        first, second = pack(alleles[:, :n]), pack(alleles[:, n:])
        return np.stack([first & second, first ^ second], axis=1)

    bits, marker_map = simulate_sequences(2 * n, chromosomes, length_mb, ne, rarest, seed, pair_up)
    return Population(Genotypes.from_bits(bits, (HOMOZYGOUS, HETEROZYGOUS), n, marker_map))
