"""Morgante et al. (2018), Fig. 2, whole, against an independent implementation. Each seed has its own genotypes."""

import numpy as np
import pytest
from verification.standard_errors import assert_agrees

from gpexplore import Scenario
from gpexplore.studies.run import score_replicate

# One replicate's standard deviation, and how many are run.
SIZES = {205: (0.06, 80), 1000: (0.03, 30), 2500: (0.025, 16), 5000: (0.015, 8)}
# Mean r² at each size, by architecture, QTL or pairs, and model.
EXPECTED = {
    ("additive", 1, "add"): (0.406, 0.400, 0.399, 0.401),
    ("additive", 20, "add"): (0.343, 0.389, 0.395, 0.398),
    ("additive", 100, "add"): (0.190, 0.328, 0.367, 0.386),
    ("additive", 1000, "add"): (0.042, 0.108, 0.195, 0.277),
    ("sign", 50, "add"): (0.023, 0.030, 0.042, 0.050),
    ("sign", 50, "epi"): (0.267, 0.364, 0.388, 0.393),
    ("sign", 50, "add+epi"): (0.262, 0.363, 0.388, 0.393),
    ("variance", 50, "add"): (0.115, 0.211, 0.245, 0.264),
    ("variance", 50, "epi"): (0.072, 0.124, 0.145, 0.153),
    ("variance", 50, "add+epi"): (0.146, 0.304, 0.356, 0.379),
}


def check_cell(architecture, count, model, n, h2, expected):
    sd, replicates = SIZES[n]
    sd = max(sd, 0.04) if (architecture, model) == ("variance", "epi") else sd
    replicates //= 2 if count == 1000 else 1
    trait = {"n_qtl": count, "n_loci": count} if architecture == "additive" else {"n_pairs": count, "n_loci": 2 * count}
    scenario = Scenario(population="unlinked", architecture=architecture, model=model, n=n, H2=h2, **trait)
    found = [score_replicate(scenario.replace(seed=seed), 0).r2 for seed in range(replicates)]
    assert_agrees((np.mean(found), sd / np.sqrt(replicates)), expected, slack=0.005)


@pytest.mark.parametrize("row", EXPECTED, ids=lambda row: "-".join(map(str, row)))
@pytest.mark.parametrize("n", SIZES)
def test_accuracy_with_the_causal_loci_known(n, row):
    check_cell(*row, n, 0.4, EXPECTED[row][list(SIZES).index(n)])


def test_a_highly_heritable_trait_of_many_loci():
    check_cell("additive", 1000, "add", 5000, 0.9, 0.868)
