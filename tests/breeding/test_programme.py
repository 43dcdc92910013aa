"""Programmes against theory, and what a scheme may and may not see."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from random_scenarios import draw_settings, genotype_files, runs

from gpexplore import Scenario, UserError, breed, run
from gpexplore.genetics.genotypes import unpack
from gpexplore.pipeline.breeding.generation import Breeder
from gpexplore.pipeline.breeding.knowledge import coancestries
from gpexplore.simulation.breeding.criteria import CRITERIA
from gpexplore.studies.breeding.history import MEASURES, history_of

SMALL = Scenario(cycles=4, chromosomes=3, length_mb=50, ne=100, candidates=40, parents=8, n_qtl=20, replicates=1)
UNLINKED = Scenario(population="unlinked", cycles=1, H2=0.5)


def means(scenario, **changes):
    return breed(scenario, **changes).groupby("cycle")[list(MEASURES)].mean()


def test_response_and_the_bulmer_effect_follow_theory():
    found = means(UNLINKED, n_qtl=1000, candidates=1000, parents=200, select_on="phenotype", cycles=4)
    assert found.gain[1] == pytest.approx(1.4 * 0.5**0.5, abs=3 * 0.05 / 8**0.5)
    assert found.gain[4] == pytest.approx(3.43, abs=3 * 0.1 / 8**0.5)
    np.testing.assert_allclose(found.var_a[1:], [0.80, 0.76, 0.75, 0.75], atol=3 * 0.05 / 8**0.5)
    assert found.var_genic[2] > 0.95


@pytest.mark.parametrize(("inbred", "genomes"), [(False, 40), (True, 20)])
def test_drift_follows_the_number_of_parents(inbred, genomes):
    found = means(UNLINKED, select_on="random", cycles=10, inbred=inbred)
    assert found.inbreeding[10] == pytest.approx(1 - (1 - 1 / genomes) ** 10, rel=0.08)


def test_the_pedigree_of_doubled_haploids_expects_the_alleles_that_they_share():
    scenario = UNLINKED.replace(inbred=True, select_on="pedigree", n_loci=20_000, candidates=30, parents=4, cycles=3)
    breeder = Breeder(scenario, 0)
    generation = breeder.start()
    first = generation.loci.calls()
    for _ in range(3):
        generation = breeder.mated(*breeder.chosen(*breeder.ranked(generation)))
    young = generation.studbook.places(generation.candidates.numbers)
    expected = generation.studbook.pedigree.relationships()[np.ix_(young, young)]
    calls = generation.loci.calls()
    unlike = (calls[:, :, None] != calls[:, None]).mean(axis=0) / (first[:, :-1] != first[:, 1:]).mean()
    np.testing.assert_allclose(2 * (1 - unlike), expected, atol=0.08)


def test_optimal_contributions_keep_to_their_rate_and_beat_truncation_at_it():
    shared = {"select_on": "true", "cycles": 6, "candidates": 100, "n_loci": 1000}
    equal = means(UNLINKED, parents=20, **shared)
    rate = 1 - (1 - equal.inbreeding[6]) ** (1 / 6)
    optimal = means(UNLINKED, mating="optimal", delta_f=rate, **shared)
    assert optimal.inbreeding[6] == pytest.approx(equal.inbreeding[6], abs=0.006)
    assert optimal.gain[6] > equal.gain[6]


def test_optimal_contributions_hold_a_sparse_chip_to_the_rate_and_not_the_loci_between():
    scenario = Scenario(
        cycles=12, candidates=100, mating="optimal", delta_f=0.03, select_on="true", chromosomes=3, chip=60
    )
    breeder = Breeder(scenario, 0)
    first = last = breeder.start()
    for _ in range(scenario.cycles):
        last = breeder.mated(*breeder.chosen(*breeder.ranked(last)))
    before, after = (each.loci.mean * (2 - each.loci.mean) for each in (first, last))
    markers, target = breeder.founders.genome.is_marker, 1 - 0.97**12
    assert 1 - after[markers].sum() / before[markers].sum() == pytest.approx(target, abs=0.03)
    assert 1 - after[~markers].sum() / before[~markers].sum() > target + 0.08


def test_coancestry_is_the_inbreeding_of_a_pairs_gametes():
    breeder = Breeder(SMALL, 0)
    generation = breeder.mated(breeder.start(), np.full(40, 1 / 40))
    markers, first = breeder.founders.genome.is_marker, breeder.founders.genome.loci.frequency
    x = generation.loci.calls()[markers].T / 2
    expected = 1 - (x @ (1 - x).T + (1 - x) @ x.T) / np.sum(2 * (first * (1 - first))[markers])
    found = coancestries(breeder.founders.genome, generation.candidates.haplotypes, generation.loci)
    np.testing.assert_allclose(found, expected, atol=1e-10)


@pytest.mark.parametrize("population", ["coalescent", "structured", "biparental", "pedigree"])
def test_founders_keep_their_simulated_phase_and_values(population):
    scenario = Scenario(population=population, cycles=1, chromosomes=2, n_qtl=5)
    founders = Breeder(scenario, 0).founders
    loci = founders.genome.loci
    alleles = unpack(founders.haplotypes, loci.m).astype(float)
    np.testing.assert_array_equal(alleles[::2] + alleles[1::2], loci.calls().T)
    # Under random mating, haplotypes hold half the covariance of genotypes; at a random phase, a quarter.
    among = [np.abs(np.diag(np.cov(calls[:, :300].T), 1)).sum() for calls in (alleles, loci.calls().T)]
    assert among[0] / among[1] > 0.42


@pytest.mark.parametrize("architecture", ["additive+sign", "variance", "dominance"])
def test_average_effects_are_the_regression_of_genetic_values(architecture):
    scenario = UNLINKED.replace(architecture=architecture, n_qtl=4, n_pairs=3, n_loci=10, candidates=40_000, n=40_000)
    breeder = Breeder(scenario, 0)
    merit = breeder.founders.merit
    calls = breeder.founders.genome.loci.centred(breeder.founders.trait.loci)
    assert merit.genetic.var() == pytest.approx(1)
    np.testing.assert_allclose(np.linalg.lstsq(calls.T, merit.genetic)[0], merit.effects, atol=0.03)


@pytest.mark.parametrize("mating", ["truncation", "optimal"])
@pytest.mark.parametrize("select_on", CRITERIA)
def test_only_the_true_scheme_sees_true_values(select_on, mating):
    """Breeding values and effects are scrambled in every cycle, and with them all that a phenotype does not show."""
    scenario = SMALL.replace(select_on=select_on, mating=mating, delta_f=0.03, update_every=2, phenotyped=0.5)

    def last_haplotypes(scramble):
        breeder, rng = Breeder(scenario, 0), np.random.default_rng(1)
        generation = breeder.start()
        for _ in range(4):
            if scramble:
                measured = np.isfinite(breeder.ranked(generation)[0].candidates.phenotypes)
                noise, true = rng.normal(size=generation.size), generation.true
                genetic = np.where(measured, true.genetic, noise)
                generation = replace(
                    generation, true=replace(true, breeding=noise, effects=-true.effects, genetic=genetic)
                )
            generation = breeder.mated(*breeder.chosen(*breeder.ranked(generation)))
        return generation.candidates.haplotypes

    assert np.array_equal(last_haplotypes(False), last_haplotypes(True)) == (select_on != "true")


def test_marker_effects_score_candidates_as_the_fit_does():
    breeder = Breeder(SMALL.replace(update_every=0), 0)
    generation, merit = breeder.ranked(breeder.start())
    again = breeder.estimated(breeder.tested(generation, 40, 0)).values
    np.testing.assert_allclose(again - again.mean(), merit - merit.mean(), atol=1e-8)
    assert merit.std() > 0


@pytest.mark.parametrize(
    "changes",
    [
        {"model": "add+epi", "architecture": "additive+sign", "n_pairs": 4, "update_every": 2},
        {"model": "epi", "update_every": 0, "markers": "top"},
        {"model": "ms", "update_every": 3},
        {"select_on": "pedigree", "inbred": True, "phenotyped": 0.5},
        {"mating": "optimal", "delta_f": 0.3},
        {"markers": "causal", "H2": 1},
        {"model": "add+dom", "architecture": "dominance", "pcs": 2},
        {"model": "bayes-c", "iterations": 100, "update_every": 3},
        {"model": "gaussian"},
        {"H2": 0, "grm": "standardized"},
    ],
)
def test_a_population_that_runs_out_of_variance_goes_on_flat(changes):
    table = breed(SMALL, cycles=70, chromosomes=1, length_mb=10, n_qtl=3, candidates=20, parents=2, **changes)
    assert np.isfinite(table[list(MEASURES)]).all(axis=None)
    assert table.var_a.iloc[-2:].tolist() == [0, 0] and table.gain.iloc[-1] == table.gain.iloc[-2]


def test_random_programmes_give_sound_results_or_a_reason(tmp_path):
    files, rng = genotype_files(tmp_path), np.random.default_rng(17)
    fixed = {"cycles": 3, "replicates": 1, "budget": 0, "species": "none", "chip": 0}
    assert sum(runs(draw_settings(rng, files, fixed)) for _ in range(12)) >= 8


def test_years_and_costs_follow_the_trials_that_are_waited_for():
    table = breed(SMALL, update_every=2, phenotyped=0.5, cycle_years=0.5, trial_years=2, genotype_cost=1)
    assert table.year.tolist() == [0, 0.5, 1, 3.5, 4]
    assert table.cost.tolist() == [0, 0, 40, 80 + 20 * 50, 120 + 20 * 50]
    bought = {name: breed(SMALL, budget=1000, update_every=0, select_on=name) for name in ("genomic", "phenotype")}
    assert [table.n_candidates.iloc[-1] for table in bought.values()] == [1000 / 20, 2 * 1000 / 50]


@pytest.mark.parametrize(
    ("changes", "blamed"),
    [
        ({"parents": 41}, "parents"),
        ({"parents": 30, "n": 25}, "parents"),
        ({"budget": 10}, "budget"),
        ({"mating": "optimal", "delta_f": 0.001}, "delta_f"),
        ({"phenotyped": 0.05}, "phenotyped"),
        ({"cycles": 0}, "cycles"),
    ],
)
def test_an_impossible_programme_is_refused_before_any_work(changes, blamed):
    with pytest.raises(UserError) as refusal:
        breed(SMALL, on_replicate=pytest.fail, **changes)
    assert refusal.value.setting == blamed


def test_run_does_not_pass_over_cycles():
    with pytest.raises(UserError, match="use breed"):
        run(SMALL)


def test_stages_give_the_same_history():
    whole, staged = history_of(SMALL, 0), history_of(SMALL, 0, (1, 3, 4))
    np.testing.assert_array_equal(whole.standings, staged.standings)


@pytest.mark.parametrize("select_on", ["genomic", "pedigree"])
def test_memory_does_not_grow_with_the_cycles(select_on):
    def peak(cycles):
        tracemalloc.start()
        breed(SMALL, cycles=cycles, select_on=select_on, parents=20)
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    peak(2)
    assert peak(80) < 1.25 * peak(20)
