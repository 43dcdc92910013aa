from dataclasses import replace

import numpy as np
import pytest
from naive_fit import KINDS, filled, packed, random_calls

from gpexplore.genetics.thinning import pruned


def on_chromosomes(calls, chromosome):
    genotypes = packed(calls)
    return replace(genotypes, map=replace(genotypes.map, chromosome=chromosome, chromosome_names=("1", "2")))


def plain_walk(calls, chromosome, maf, limit):
    p = np.nanmean(calls, axis=1) / 2
    minor, r2 = np.round(np.minimum(p, 1 - p), 12), np.corrcoef(filled(calls)) ** 2
    kept = minor > maf
    for a in range(len(calls)):
        for b in range(a + 1, len(calls)):
            if kept[a] and kept[b] and chromosome[a] == chromosome[b] and r2[a, b] > limit:
                kept[a if minor[a] < minor[b] else b] = False
    return np.flatnonzero(kept).tolist()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("maf", "r2"), [(0.25, 0.05), (0.05, 0.2), (0, 0.8)])
def test_pruning_is_the_walk_from_left_to_right(kind, maf, r2):
    rng = np.random.default_rng(1)
    calls, chromosome = random_calls(rng, 120, 101, kind), np.repeat([0, 1], [70, 50])
    for marker in range(1, 120):
        copied = rng.random(101) < rng.choice([0.3, 0.8, 1])
        calls[marker, copied] = calls[marker - 1, copied]
    expected = plain_walk(calls, chromosome, maf, r2)
    assert 5 < len(expected) < 110
    assert pruned(on_chromosomes(calls, chromosome), maf, r2).tolist() == expected


@pytest.mark.parametrize(("distance", "survives"), [(999, False), (1000, True)])
def test_a_copy_is_dropped_only_within_the_window(distance, survives):
    calls = random_calls(np.random.default_rng(2), 1001, 128)
    calls[distance] = 2 - calls[0]
    kept = pruned(packed(calls), 0, 0.9)
    assert 0 in kept
    assert (distance in kept) == survives


def test_the_frequency_limit_is_strict():
    assert pruned(packed([[2, 0, 0, 0], [0, 2, 2, 2], [2, 2, 0, 0]]), 0.25, 1).tolist() == [2]
