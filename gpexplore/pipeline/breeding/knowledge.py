"""What a breeder has paid to know, and the breeding values that the common models make of it.

Nothing here is given a true value or a QTL's effect, which keeps them from every estimate.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from gpexplore.genetics.bit_product import centred_product
from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.pedigree import Pedigree
from gpexplore.genetics.relatives import Relatives
from gpexplore.models.fitting import everyone, fit_of, method_of
from gpexplore.models.records import Records
from gpexplore.models.scores import varies
from gpexplore.models.selection import RULES
from gpexplore.models.terms import model_of
from gpexplore.models.trial import Trial
from gpexplore.pipeline.breeding.founders import Genome
from gpexplore.runtime.arrays import Bools, Floats, Ints, Words
from gpexplore.runtime.cache import ByteCache
from gpexplore.runtime.steps import Step, private
from gpexplore.simulation.breeding.meiosis import as_genotypes, scores

# Ancestors born this many cycles before the oldest records are forgotten, so that the pedigree stops growing.
PEDIGREE_DEPTH = 10
# A small trial may by chance show no genetic variance. A breeder would still rank by it, and not draw lots.
LOW_HERITABILITY = {"variances": "known", "H2": 0.05}


@dataclass(frozen=True, eq=False)
class CandidateBatch:
    """One cycle's candidates. `numbers` count up through the whole programme."""

    cycle: int
    numbers: Ints
    haplotypes: Words
    genotyped: Bools
    phenotypes: Floats  # NaN where none was taken

    def recorded(self) -> "CandidateBatch":
        kept = np.isfinite(self.phenotypes)
        haplotypes = self.haplotypes[kept.repeat(2)]
        return CandidateBatch(self.cycle, self.numbers[kept], haplotypes, self.genotyped[kept], self.phenotypes[kept])


@dataclass(frozen=True, eq=False)
class Studbook:
    pedigree: Pedigree
    numbers: Ints
    born: Ints

    @classmethod
    def of_founders(cls, n: int, inbred: bool) -> "Studbook":
        return cls(Pedigree(np.full(n, -1), np.full(n, -1), inbred), np.arange(n), np.zeros(n, np.int64))

    def places(self, numbers: Ints) -> Ints:
        return np.searchsorted(self.numbers, numbers)

    def with_offspring(
        self, young: CandidateBatch, parents: Ints, remembered: tuple[CandidateBatch, ...]
    ) -> "Studbook":
        """Of the others, only the remembered and the ancestors stay."""
        sire, dam = self.places(parents).T
        pedigree = replace(
            self.pedigree, sire=np.append(self.pedigree.sire, sire), dam=np.append(self.pedigree.dam, dam)
        )
        numbers, born = np.append(self.numbers, young.numbers), np.append(self.born, np.full(len(sire), young.cycle))
        wanted = (*remembered, young)
        kept = pedigree.with_ancestors(np.isin(numbers, np.concatenate([batch.numbers for batch in wanted])))
        kept &= born >= wanted[0].cycle - PEDIGREE_DEPTH
        return Studbook(pedigree.restricted_to(kept), numbers[kept], born[kept])


@dataclass(frozen=True, eq=False)
class Estimates:
    """`effects`, by locus, score later candidates without another fit; not every model has them."""

    values: Floats
    effects: Floats | None = None


def estimate(
    founders: Trial,
    genome: Genome,
    archive: tuple[CandidateBatch, ...],
    candidates: CandidateBatch,
    studbook: Studbook | None,
    with_effects: bool = False,
) -> Estimates:
    """The candidates' breeding values: by the chosen model or, if nobody has genotypes, by the pedigree."""
    batches = (*archive, candidates)
    genotyped = np.concatenate([batch.genotyped for batch in batches])
    order = np.argsort(~genotyped, kind="stable")
    phenotypes = np.concatenate([batch.phenotypes for batch in batches])[order]
    recorded, n = np.flatnonzero(np.isfinite(phenotypes)), int(genotyped.sum()) or len(order)
    with _own_cache() as cache:
        trial = replace(
            founders,
            n_genotyped=n,
            records=private(Records(recorded, np.ones((len(recorded), 1)), np.ones(len(recorded))), cache),
            phenotypes=private(phenotypes[recorded], cache),
            labels={},
            components=None,
            relatives=None,
            n_ungenotyped=len(order) - n,
            single_step=bool(recorded[-1] >= n),
        )
        if studbook:
            members = studbook.places(np.concatenate([batch.numbers for batch in batches])[order])
            trial = replace(trial, relatives=private(Relatives(studbook.pedigree, members, n), cache))
            parents = np.stack([studbook.pedigree.sire[members], studbook.pedigree.dam[members]])
            if model_of(trial).needs_pedigree and not np.isin(parents, members).all(axis=0).any():
                # With no parents in hand there is no segregation to trace, and the pedigree models agree.
                trial = trial.with_settings(model="mi")
        if genotyped.any():
            haplotypes = np.concatenate([batch.haplotypes for batch in batches])[genotyped.repeat(2)]
            trial = _with_markers(trial, genome, private(as_genotypes(haplotypes, genome.map), cache))
            if not trial.panel().m and not RULES[trial.settings["markers"]].needs_truth:
                return Estimates(np.zeros(len(candidates.numbers)))
        else:
            trial = trial.with_settings(model="pedigree")
        if not varies(values := _breeding_values(trial)):
            simplest = "add" if genotyped.any() else "pedigree"
            trial = trial.with_settings(model=simplest, **LOW_HERITABILITY)
            values = _breeding_values(trial)
        return Estimates(
            values[np.argsort(order)][-len(candidates.numbers) :],
            _effects_by_locus(trial, genome) if with_effects else None,
        )


def coancestries(genome: Genome, haplotypes: Words, loci: Genotypes) -> Floats:
    """1 − H/H₀ at the markers, between one allele from each of two candidates.

    So c′·this·c is the inbreeding that contributions c lead to, on the scale on which it is reported.
    """
    markers, start = loci.take(genome.is_marker), genome.loci.frequency[genome.is_marker]
    p, slopes = markers.frequency, genome.is_marker * (1 - loci.mean) / 2
    own = scores(haplotypes, slopes) - slopes @ loci.mean
    differing = np.sum(2 * p * (1 - p)) + own + own[:, None] - centred_product(markers.take(markers.varies)) / 2
    return 1 - differing / np.sum(2 * start * (1 - start))


@contextmanager
def _own_cache() -> Iterator[ByteCache]:
    """No later cycle can use what a fit leaves behind."""
    cache = ByteCache(limit=2**62)
    try:
        yield cache
    finally:
        cache.clear()


def _with_markers(trial: Trial, genome: Genome, loci: Step[Genotypes]) -> Trial:
    panel = Step(_varying_markers, loci, genome)
    truth = trial.truth and replace(trial.truth, loci=loci)
    return replace(trial, panel=panel, pair_pool=Step(_among, panel, genome, trial.pair_pool), truth=truth)


def _varying_markers(loci: Genotypes, genome: Genome) -> Genotypes:
    return loci.take(genome.is_marker & loci.varies)


def _among(panel: Genotypes, genome: Genome, founders_pool: Genotypes) -> Genotypes:
    return panel.take(np.isin(genome.loci.rows[panel.rows], founders_pool.rows))


def _breeding_values(trial: Trial) -> Floats:
    """A model without an additive term has only its whole prediction to offer."""
    fit, terms = fit_of(everyone(trial)), model_of(trial).terms
    if not any(term.is_additive for term in terms):
        return fit.predicted
    return fit.predicted - sum(fit.by_term[term.name] for term in terms if not term.is_additive)


def _effects_by_locus(trial: Trial, genome: Genome) -> Floats | None:
    if model_of(trial).needs_pedigree or not (found := method_of(trial).marker_effects(everyone(trial))):
        return None
    markers, effects = found
    return np.bincount(markers.rows, effects, genome.loci.m).astype(np.float64)
