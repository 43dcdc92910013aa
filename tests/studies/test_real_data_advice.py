"""The example, the unfitted-column hint, comparisons and planning."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import fdtrc

from gpexplore import Scenario, UserError, predict
from gpexplore.models.fitting import everyone
from gpexplore.models.methods.reml import kernels_of, reduction_of
from gpexplore.models.theory import corrected_daetwyler, spectral
from gpexplore.pipeline import example
from gpexplore.pipeline.observations import Columns
from gpexplore.pipeline.simulated_trial import simulate
from gpexplore.runtime.cache import ByteCache
from gpexplore.runtime.steps import SHARED_CACHE
from gpexplore.scenario import Analysis
from gpexplore.scenario.example_data import simulated_example
from gpexplore.scenario.sources import private_source
from gpexplore.studies.estimates import Estimate
from gpexplore.studies.prediction.comparison import plan_comparison, rivals_of
from gpexplore.studies.prediction.learning import learning_curve
from gpexplore.studies.prediction.omitted_columns import SIGNIFICANCE, is_significant
from gpexplore.studies.prediction.overview import overview_of
from gpexplore.studies.prediction.planning import advise, outlook_of
from gpexplore.studies.prediction.potential import HERITABILITIES
from gpexplore.studies.prediction.predict import outlook_from, predict_from

EXAMPLE = example.example_source()
WITH_SEX = Columns("weight", ("sex",))


def with_columns(**cells):
    """The example with its phenotype columns replaced, in a cache of its own."""
    dataset = EXAMPLE.step()
    columns = tuple(tuple(map(str, column)) for column in cells.values())
    table = replace(dataset.phenotypes.table, names=tuple(cells), columns=columns)
    changed = replace(dataset, phenotypes=replace(dataset.phenotypes, table=table))
    return private_source("changed", changed, ByteCache(2**28))


def column(name):
    return np.array(EXAMPLE.step().phenotypes.labels(name))


def test_the_example_is_the_same_every_time_and_its_sires_are_male():
    first, second = EXAMPLE.step(), simulated_example()
    assert_array_equal(first.genotypes.calls(), second.genotypes.calls())
    assert first.phenotypes.table.columns == second.phenotypes.table.columns
    sex = dict(zip(first.phenotypes.ids, column("sex"), strict=True))
    assert {sex.get(first.ids[sire]) for sire in first.pedigree.sire if sire >= 0} == {"M", None}
    assert_allclose(overview_of(EXAMPLE).missing_by_individual, np.isnan(first.genotypes.calls()).mean(axis=0))


def test_unfitted_sex_is_pointed_out_with_the_h2_that_fitting_it_gives():
    plain, adjusted = (predict_from(EXAMPLE, columns, Analysis()) for columns in (Columns("weight"), WITH_SEX))
    hint = plain.unfitted
    assert (hint.column, hint.h2_without, hint.h2_with) == ("sex", plain.summary["h2"], adjusted.summary["h2"])
    assert hint.share == pytest.approx(
        np.corrcoef(column("weight").astype(float), column("sex") == "M")[0, 1] ** 2, abs=0.01
    )
    assert str(hint) in plain.notes
    assert adjusted.unfitted is None  # though the families differ


@pytest.mark.parametrize(("name", "named"), [("Sex code", True), ("score", False)])
def test_a_column_of_numbers_is_another_trait_unless_its_name_says_otherwise(name, named):
    weight = column("weight").astype(float)
    source = with_columns(weight=weight, weight_year_2=1.07 * weight, **{name: 1 + (column("sex") == "M")})
    hint = predict_from(source, Columns("weight"), Analysis()).unfitted
    assert (hint and hint.column) == (name if named else None)


def test_sex_is_named_in_the_mice_and_subpopulation_is_not_in_the_maize(shared):
    def hint(name, trait):
        folder = shared / "data" / name
        return predict(folder / "genotypes.bed", folder / "phenotypes.csv", trait=trait, validation="holdout").unfitted

    assert "sex" in (text := str(hint("mice", "weight")))
    assert "from 0.60 to 0.46" in text
    assert hint("maize", "days_to_pollen") is None


def compared(analysis):
    rivals = rivals_of("model", analysis, has_pedigree=True)
    chosen = tuple(entry for entry in rivals if entry.name in ("add", "pedigree"))
    return plan_comparison(EXAMPLE, WITH_SEX, analysis, "model", chosen).run()


def test_rivals_meet_the_folds_of_predict_and_repeats_add_no_certainty():
    once, often = compared(Analysis()), compared(Analysis(repeats=4))
    assert_allclose(list(once["add"].r.values()), predict_from(EXAMPLE, WITH_SEX, Analysis()).folds.r)
    assert once["add"].r.keys() == once["pedigree"].r.keys()
    gains = [often["add"].r[fold] - r for fold, r in often["pedigree"].r.items()]
    assert often["add"].gain_over(often["pedigree"]).se == pytest.approx(np.std(gains, ddof=1) / np.sqrt(5))


@pytest.fixture(scope="module")
def unlinked():
    return simulate(Scenario(population="unlinked", n=400, n_qtl=300, H2=0.6), 0).trial


def test_theory_is_spectral_in_hand_and_the_textbook_beyond_for_unlinked_loci(unlinked):
    index, whole = 30, everyone(unlinked)
    h2, (at_hand, beyond) = HERITABILITIES[index], learning_curve(unlinked).potential.r([400, 1600])[index]
    assert at_hand**2 / h2 == pytest.approx(spectral(reduction_of(kernels_of(whole)[0], whole)(), h2), abs=0.01)
    assert beyond**2 / h2 == pytest.approx(corrected_daetwyler(1600, h2, 300), abs=0.02)


def test_a_curve_that_follows_theory_is_continued_along_it(unlinked):
    learning = learning_curve(unlinked)
    learning = replace(learning, potential=replace(learning.potential, support=np.eye(len(HERITABILITIES))[25]))
    exact = learning.potential.r([*learning.observed, 1200])[25]
    observed = {size: Estimate(r, 0.03, 5) for size, r in zip(learning.observed, exact, strict=False)}
    advice = advise(outlook_of(replace(learning, observed=observed)), exact[-1])
    assert advice.fewest < advice.needed == 1200
    assert advice.outlook.ceiling**2 == pytest.approx(HERITABILITIES[25])
    assert str(advise(advice.outlook, 0.95)).startswith("r = 0.95 is not reachable")
    assert "already" in str(advise(advice.outlook, exact[0]))


def test_the_curve_ends_at_the_reported_r_and_keeps_nothing_in_the_shared_cache():
    source = with_columns(weight=column("weight"), sex=column("sex"))
    before = set(SHARED_CACHE._entries)
    found = predict_from(source, WITH_SEX, Analysis(), target_r=0.55)
    observed = found.advice.outlook.learning.observed
    assert observed[288].mean == pytest.approx(found.summary["cv_r"])
    assert observed[36].mean < observed[288].mean
    assert set(SHARED_CACHE._entries) <= before


def test_noise_promises_nothing_and_a_handful_is_refused():
    noise = np.random.default_rng(0).normal(size=len(column("sex"))).round(3)
    assert advise(outlook_from(with_columns(y=noise), Columns(), Analysis()), 0.5).needed is None
    with pytest.raises(UserError, match="at least 50"):
        outlook_from(with_columns(y=[*noise[:30], *[""] * (len(noise) - 30)]), Columns(), Analysis())


def test_the_bound_on_the_tail_of_f_changes_no_verdict():
    for extra, dof, f_ratio in product((1, 2, 9, 200), (3, 30, 3000), np.geomspace(1.01, 1e4, 60)):
        assert is_significant(f_ratio, extra, dof) == (fdtrc(extra, dof, f_ratio) < SIGNIFICANCE)
