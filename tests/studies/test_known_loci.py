"""Morgante et al. (2018), Fig. 2: unlinked lines at H² = 0.4, against an independent implementation's means."""

import numpy as np
import pytest

from gpexplore import Scenario, run

# One replicate's standard deviation, and how many are run.
SIZES = {205: (0.06, 24), 1000: (0.03, 8)}


@pytest.mark.parametrize(
    ("architecture", "loci", "model", "expected"),
    [
        ("additive", 1, "add", {205: 0.406, 1000: 0.400}),
        ("additive", 20, "add", {205: 0.343, 1000: 0.389}),
        ("additive", 100, "add", {205: 0.190, 1000: 0.328}),
        ("additive", 1000, "add", {205: 0.042}),
        ("sign", 50, "add", {205: 0.023, 1000: 0.030}),
        ("sign", 50, "epi", {205: 0.267, 1000: 0.364}),
        ("sign", 50, "add+epi", {205: 0.262, 1000: 0.363}),
        ("variance", 50, "add", {205: 0.115, 1000: 0.211}),
        ("variance", 50, "epi", {205: 0.072, 1000: 0.124}),
        ("variance", 50, "add+epi", {205: 0.146, 1000: 0.304}),
    ],
)
def test_accuracy_with_the_causal_loci_known(architecture, loci, model, expected):
    trait = {"architecture": architecture, "n_qtl" if architecture == "additive" else "n_pairs": loci, "H2": 0.4}
    for n, r2 in expected.items():
        sd, replicates = SIZES[n]
        if (architecture, model) == ("variance", "epi"):
            sd = max(sd, 0.04)
        found = run(Scenario(population="unlinked", n=n, model=model, replicates=replicates, **trait))
        assert found.r2.mean() == pytest.approx(r2, abs=4 * sd / np.sqrt(replicates) + 0.005), n
