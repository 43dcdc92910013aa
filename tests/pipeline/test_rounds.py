"""The order in which a page fills in its replicates."""

from itertools import groupby, product

import pytest

from gpexplore.pipeline.tasks import in_rounds


@pytest.mark.parametrize(("individuals", "turns"), [(500, 100), (5000, 4)])
def test_large_variants_take_few_turns_and_none_misses_a_replicate(individuals, turns):
    order = list(in_rounds("abc", 100, individuals))
    assert sorted(order) == list(product(range(100), "abc"))
    assert order[:3] == [(0, "a"), (0, "b"), (0, "c")]
    assert [variant for variant, _ in groupby(variant for _, variant in order)] == [*"abc"] * turns
