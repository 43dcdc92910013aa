import numpy as np
import pytest
from scipy import special, stats

from gpexplore.simulation.populations.unlinked import unlinked

N, LOCI = 4000, 400


@pytest.fixture(scope="module", params=[True, False])
def sample(request):
    return request.param, unlinked(0, n=N, inbred=request.param, n_loci=LOCI, causal_maf=0.25, seed=1).genotypes


def test_frequencies_are_uniform_on_the_logit_scale(sample):
    logits = special.logit(sample[1].frequency)
    assert stats.kstest(logits, stats.uniform(-np.log(3), 2 * np.log(3)).cdf).pvalue > 0.001


def test_lines_are_homozygous_and_outbreds_in_equilibrium(sample):
    inbred, genotypes = sample
    p = genotypes.frequency
    share = (genotypes.calls() == 1).mean(axis=1) / (2 * p * (1 - p))
    assert share.mean() == pytest.approx(0 if inbred else 1, abs=4 * stats.sem(share))


def test_loci_correlate_only_by_chance(sample):
    r2 = np.corrcoef(sample[1].calls())[np.triu_indices(LOCI, 1)] ** 2
    assert r2.mean() == pytest.approx(1 / (N - 1), abs=4 * stats.sem(r2))
