"""One cycle of selection: test the candidates, rank them, choose parents, and mate them."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from gpexplore.genetics.contributions import optimal_contributions
from gpexplore.genetics.genotypes import Genotypes
from gpexplore.models.scores import correlation
from gpexplore.models.terms import MODELS
from gpexplore.pipeline.breeding.founders import founders_of
from gpexplore.pipeline.breeding.knowledge import CandidateBatch, Estimates, Studbook, coancestries, estimate
from gpexplore.runtime.arrays import Floats, Words
from gpexplore.runtime.job import checkpoint
from gpexplore.runtime.random import Stream, generator
from gpexplore.scenario import Scenario
from gpexplore.scenario.programme import candidates_per_cycle, has_trial, optimises, records_in
from gpexplore.simulation.breeding.criteria import CRITERIA, Evidence
from gpexplore.simulation.breeding.mating import matings, truncation
from gpexplore.simulation.breeding.meiosis import as_genotypes, offspring, scores
from gpexplore.simulation.breeding.merit import Merit


class Draw(IntEnum):
    """A stream to each, in every cycle. These numbers decide what a seed means."""

    NOISE = 0
    TRIAL = 1
    LOTS = 2
    MATINGS = 3


@dataclass(frozen=True)
class Standing:
    """Where a programme stands in one cycle: a row of `breed`."""

    gain: float  # mean breeding value, in the founders' additive SD
    var_a: float  # as a share of the founders'
    accuracy: float  # of what ranks these candidates
    inbreeding: float
    lost: float  # the share of the founders' favourable alleles that are gone
    var_genic: float  # what var_a would be with the loci independent, as a share of the founders'
    mean_value: float  # as gain, but with dominance and epistasis
    year: float
    cost: float  # of the genotypes and phenotypes that led here; the founders' are on hand
    n_candidates: float


@dataclass(frozen=True, eq=False)
class Generation:
    """The candidates of one cycle, with all that the next needs of the past."""

    candidates: CandidateBatch
    loci: Genotypes
    polygenes: Floats
    true: Merit
    archive: tuple[CandidateBatch, ...] = ()
    studbook: Studbook | None = None
    estimates: Estimates | None = None
    gain: float = 0.0
    year: float = 0.0
    cost: float = 0.0
    parents_coancestry: float = 0.0

    @property
    def cycle(self) -> int:
        return self.candidates.cycle

    @property
    def size(self) -> int:
        return len(self.polygenes)


class Breeder:
    """Takes one replicate of a scenario from generation to generation. A generation never changes."""

    def __init__(self, scenario: Scenario, replicate: int) -> None:
        self.scenario, self._replicate = scenario, replicate
        self.founders, self._trial = founders_of(scenario, replicate)
        self._criterion = CRITERIA[scenario.select_on]
        # Founders without additive variance leave the phenotypes' genetic SD as the unit.
        self.unit = float(self.founders.merit.breeding.std()) or 1.0
        self._first_loci = as_genotypes(self.founders.haplotypes, self.founders.genome.map)

    def start(self, keep_pedigree: bool = False) -> Generation:
        founders, n = self.founders, len(self.founders.polygenes)
        by_pedigree = not self._criterion.genotypes or MODELS[self.scenario.model].needs_pedigree
        is_kept = keep_pedigree or (self._criterion.fits_model and by_pedigree)
        studbook = Studbook.of_founders(n, self.scenario.inbred) if is_kept else None
        untested = _untested(0, 0, founders.haplotypes)
        return Generation(untested, self._first_loci, founders.polygenes, founders.merit, studbook=studbook)

    def tested(self, generation: Generation, genotyped: int, phenotyped: int) -> Generation:
        """With the first so many of the candidates, in an order drawn by lot, genotyped and phenotyped."""
        turn = np.argsort(self._rng(generation, Draw.TRIAL).permutation(generation.size))
        noise, h2 = self._rng(generation, Draw.NOISE).standard_normal(generation.size), self.scenario.H2
        phenotypes = (
            np.sqrt(h2) * (generation.true.genetic - self.founders.merit.genetic.mean()) + np.sqrt(1 - h2) * noise
        )
        measured = np.where(turn < phenotyped, phenotypes, np.nan)
        known = replace(generation.candidates, genotyped=turn < genotyped, phenotypes=measured)
        return replace(generation, candidates=known)

    def estimated(self, generation: Generation, with_effects: bool = False) -> Estimates:
        candidates, last = generation.candidates, generation.estimates
        has_records = bool(np.isfinite(candidates.phenotypes).any())
        if last and last.effects is not None and not has_records:
            return Estimates(scores(candidates.haplotypes, last.effects), last.effects)
        archive = generation.archive[max(0, len(generation.archive) + has_records - self.scenario.training_sets) :]
        return estimate(self._trial, self.founders.genome, archive, candidates, generation.studbook, with_effects)

    def ranked(self, generation: Generation) -> tuple[Generation, Floats]:
        """The generation as the scenario's own scheme tests it, and each candidate's merit."""
        checkpoint()
        settings, size, criterion = self.scenario.settings, generation.size, self._criterion
        phenotyped = records_in(settings, generation.cycle)
        generation = self.tested(generation, size * criterion.genotypes, phenotyped)
        if criterion.fits_model:
            estimates = self.estimated(generation, with_effects=not has_trial(settings, generation.cycle + 1))
            generation = replace(generation, estimates=estimates)
        evidence = Evidence(
            generation.candidates.phenotypes,
            generation.estimates.values if generation.estimates else None,
            self._rng(generation, Draw.LOTS).random(size),
            generation.true.breeding if criterion.knows_truth else None,
        )
        # Rounding error must not pass for a difference between candidates.
        return generation, np.round(criterion.function(evidence), 10)

    def chosen(self, generation: Generation, merit: Floats) -> tuple[Generation, Floats]:
        """Each candidate's share of the next generation."""
        if not optimises(self.scenario.settings):
            return generation, truncation(self._rng(generation, Draw.LOTS, 1), merit, self.scenario.parents)
        coancestry = coancestries(self.founders.genome, generation.candidates.haplotypes, generation.loci)
        last = generation.parents_coancestry
        shares = optimal_contributions(merit, coancestry, last + self.scenario.delta_f * (1 - last))
        return replace(generation, parents_coancestry=float(shares @ coancestry @ shares)), shares

    def mated(self, old: Generation, shares: Floats) -> Generation:
        scenario, founders, rng = self.scenario, self.founders, self._rng(old, Draw.MATINGS)
        pairs = matings(rng, shares, candidates_per_cycle(scenario.settings))
        haplotypes = offspring(rng, old.candidates.haplotypes, pairs, founders.genome.linkage, scenario.inbred)
        sampling = founders.polygenic_variance * max(0.0, 1 - self._inbreeding(old)) / 2
        polygenes = old.polygenes[pairs].mean(axis=1) + np.sqrt(sampling) * rng.standard_normal(len(pairs))
        true = founders.trait.merit(haplotypes, polygenes)
        response = (
            2 * old.true.effects @ (true.frequency - old.true.frequency) + polygenes.mean() - old.polygenes.mean()
        )

        young, recorded = (
            _untested(old.cycle + 1, old.candidates.numbers[-1] + 1, haplotypes),
            old.candidates.recorded(),
        )
        archive = (*old.archive, recorded)[-scenario.training_sets :] if len(recorded.numbers) else old.archive
        return replace(
            old,
            candidates=young,
            loci=as_genotypes(haplotypes, founders.genome.map),
            polygenes=polygenes,
            true=true,
            archive=archive,
            studbook=old.studbook and old.studbook.with_offspring(young, old.candidates.numbers[pairs], archive),
            gain=old.gain + float(response) / self.unit,
            year=old.year + scenario.cycle_years + scenario.trial_years * bool(old.cycle and len(recorded.numbers)),
            cost=old.cost + self.bill(old),
        )

    def bill(self, generation: Generation) -> float:
        """For a generation's own genotypes and phenotypes."""
        scenario, candidates = self.scenario, generation.candidates
        genotyped = generation.size if optimises(scenario.settings) else candidates.genotyped.sum()
        phenotyped = np.isfinite(candidates.phenotypes).sum()
        return float(genotyped * scenario.genotype_cost + phenotyped * scenario.phenotype_cost) * bool(generation.cycle)

    def standing(self, generation: Generation, merit: Floats) -> Standing:
        true, first = generation.true, self.founders.merit
        good = self.good_frequencies(first) > 0
        return Standing(
            gain=generation.gain,
            var_a=float(true.breeding.var()) / self.unit**2,
            accuracy=float(np.nan_to_num(correlation(merit, true.breeding))),
            inbreeding=self._inbreeding(generation),
            lost=float(np.mean(self.good_frequencies(true)[good] == 0)) if good.any() else 0.0,
            var_genic=self._genic(true, self._inbreeding(generation)) / (self._genic(first, 0) or 1),
            mean_value=float(true.genetic.mean() - first.genetic.mean()) / self.unit,
            year=round(generation.year, 9),
            cost=generation.cost,
            n_candidates=generation.size,
        )

    def good_frequencies(self, true: Merit) -> Floats:
        """Of the allele that was favourable among the founders, at each causal locus."""
        return np.where(self.founders.merit.effects < 0, 1 - true.frequency, true.frequency)

    def _genic(self, true: Merit, inbreeding: float) -> float:
        loci = 2 * true.frequency * (1 - true.frequency) @ true.effects**2
        return float(loci + self.founders.polygenic_variance * (1 - inbreeding))

    def _inbreeding(self, generation: Generation) -> float:
        now, first = (float(loci.mean @ (2 - loci.mean)) for loci in (generation.loci, self._first_loci))
        return 1 - now / first

    def _rng(self, generation: Generation, draw: Draw, part: int = 0) -> np.random.Generator:
        return generator(self.scenario.seed, Stream.BREEDING, self._replicate, generation.cycle, draw, part)


def _untested(cycle: int, first_number: int, haplotypes: Words) -> CandidateBatch:
    n = len(haplotypes) // 2
    return CandidateBatch(cycle, first_number + np.arange(n), haplotypes, np.zeros(n, bool), np.full(n, np.nan))
