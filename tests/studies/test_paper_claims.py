"""Verdicts and standard errors, on rows made by hand."""

import math

import numpy as np
import pytest

from gpexplore.studies.papers.cells import Cell, scores
from gpexplore.studies.papers.claims import Number, Ordering, Similar, Verdict, descending, unavailable
from gpexplore.studies.papers.quantities import CellMeasure, LeftOut, average, best

# Mean 0 and standard error 1; Student's t at 3 degrees of freedom puts the 95% margin at 3.182.
NOISE = np.array([-1, -1, 1, 1]) * math.sqrt(3)


@pytest.fixture
def rows():
    return {}


@pytest.fixture
def measure(rows):
    def make(values, kind=CellMeasure, exact=False):
        cell = Cell(scores, len(rows), len(values), exact)
        rows.update({(cell, part): {"value": value} for part, value in enumerate(values)})
        return kind(cell, "value")

    return make


@pytest.mark.parametrize(
    ("published", "replicates", "verdict"),
    [
        ("0.33", None, Verdict.AGREES),  # 0.03 < 0.0318 + 0.005
        ("0.34", None, Verdict.DIFFERS),
        ("0.336", None, Verdict.DIFFERS),  # a third digit leaves less to rounding
        ("0.34", 4, Verdict.AGREES),  # as noisy as ours: the margin grows by √2
        ("0.36", 4, Verdict.DIFFERS),
        ("−0.30", 4, Verdict.DIFFERS),
    ],
)
def test_a_number_agrees_within_both_errors_and_rounding(rows, measure, published, replicates, verdict):
    finding = Number("", published, measure(0.3 + 0.01 * NOISE), replicates).judge(rows, reduced=False)
    assert (finding.verdict, finding.published) == (verdict, published)
    assert (finding.ours.mean, finding.ours.se) == pytest.approx((0.3, 0.01))


def test_a_shared_sampling_error_excuses_no_gap(rows, measure):
    ours = measure(0.3 + 0.1 * NOISE)
    verdicts = [Number("", value, ours, same_sample=True).judge(rows, False).verdict for value in ("0.33", "0.34")]
    assert verdicts == [Verdict.AGREES, Verdict.DIFFERS]


def test_numbers_are_judged_only_at_full_size_on_the_papers_data(rows, measure):
    ours = measure(0.3 + 0.01 * NOISE)
    assert Number("", "0.9", ours).judge(rows, reduced=True).verdict == Verdict.REDUCED
    assert Number("", "0.9", ours, other_data=True).judge(rows, reduced=False).verdict == Verdict.OTHER_DATA
    assert Number("", "0.9", None).judge(rows, reduced=False).verdict == Verdict.NOT_COMPUTED
    assert unavailable().judge(rows, reduced=False).verdict == Verdict.UNPUBLISHED
    assert Ordering("", [ours]).judge(rows, reduced=True).verdict == Verdict.AGREES


@pytest.mark.parametrize(
    ("means", "verdict"),
    [
        ([3.3], Verdict.AGREES),
        ([3.1], Verdict.UNDECIDED),
        ([-3.1], Verdict.UNDECIDED),
        ([-3.3], Verdict.DIFFERS),
        ([9, 1], Verdict.UNDECIDED),
        ([9, -3.3], Verdict.UNDECIDED),  # one of two must pass 4.177
        ([9, -4.3], Verdict.DIFFERS),
    ],
)
def test_an_ordering_needs_every_difference_to_be_clear(rows, measure, means, verdict):
    finding = Ordering("", [measure(mean + NOISE) for mean in means]).judge(rows, reduced=False)
    assert (finding.verdict, finding.ours.mean) == (verdict, pytest.approx(min(means)))


@pytest.mark.parametrize(
    ("mean", "se", "verdict"),
    [(0.02, 0.001, Verdict.AGREES), (0, 0.02, Verdict.UNDECIDED), (-0.04, 0.001, Verdict.DIFFERS)],
)
def test_noise_does_not_pass_for_similarity(rows, measure, mean, se, verdict):
    assert Similar("", [measure(mean + se * NOISE)]).judge(rows, reduced=False).verdict == verdict


def test_one_replicate_decides_nothing_unless_it_is_exact(rows, measure):
    assert Ordering("", [measure([5.0])]).judge(rows, False).verdict == Verdict.UNDECIDED
    assert Number("", "5", measure([5.0])).judge(rows, False).verdict == Verdict.UNDECIDED
    assert Ordering("", [measure([5.0], exact=True) - 6]).judge(rows, False).verdict == Verdict.DIFFERS
    assert Ordering("", [measure([np.nan])]).judge(rows, False).verdict == Verdict.NOT_COMPUTED


def test_shared_noise_cancels_in_differences(rows, measure):
    ladder = [measure(step + 10 * NOISE + 0.01 * step * NOISE[[0, 2, 1, 3]]) for step in (3, 2, 1)]
    finding = Ordering("", descending(ladder)).judge(rows, False)
    assert (finding.verdict, finding.ours.mean, finding.ours.se) == ("agrees", pytest.approx(1), pytest.approx(0.01))
    assert average(ladder).estimate(rows).mean == pytest.approx(2)
    assert best(ladder).estimate(rows).mean == pytest.approx(3)


def test_a_rival_with_few_replicates_is_the_best_only_if_it_clearly_leads(rows, measure):
    many = measure(5 + NOISE)
    by_luck, clearly = (best([many, measure(values)]).estimate(rows) for values in ([9, 4], [9, 9.1]))
    assert (by_luck.mean, by_luck.se, by_luck.count) == (pytest.approx(5), pytest.approx(1), 4)
    assert (clearly.mean, clearly.count) == (pytest.approx(9.05), 2)


def test_a_ratio_is_one_of_means_with_the_delta_methods_error(rows, measure):
    top, bottom = np.random.default_rng(1).normal([[2], [4]], 0.5, (2, 400))
    found, ratio = (measure(top) / measure(bottom)).estimate(rows), top.mean() / bottom.mean()
    assert found.mean == pytest.approx(ratio)
    assert found.se == pytest.approx((top - ratio * bottom).std(ddof=1) / bottom.mean() / 20, rel=1e-3)


def test_the_jackknife_of_a_mean_gives_its_usual_error(rows, measure):
    sample = 5 + NOISE
    found = measure([sample.mean(), *((sample.sum() - sample) / 3)], LeftOut).estimate(rows)
    assert (found.mean, found.se) == pytest.approx((5, 1))
