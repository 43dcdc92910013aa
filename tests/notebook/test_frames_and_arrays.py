import numpy as np
import pandas as pd
import pytest

import gpexplore as gp
from gpexplore.cli.main import main
from gpexplore.io import dataset
from gpexplore.models.fitting import everyone, fit_of
from gpexplore.pipeline import simulated_trial

SMALL = gp.Scenario(n=80, chromosomes=3, length_mb=0.2, n_qtl=8, inbred=False)
SIM = gp.simulate(SMALL)
CALLS, Y = SIM.genotypes, SIM.individuals.phenotype


def predicted(*data, **options):
    return gp.predict(*data, **options).table.set_index("id").predicted


@pytest.fixture(scope="module")
def expected():
    return predicted(CALLS, Y)[CALLS.index].to_numpy()


@pytest.mark.parametrize(
    "settings",
    [
        {"population": "coalescent", "length_mb": 0.2, "hide_causal": True, "grm": "mahalanobis"},
        {"population": "unlinked", "n_loci": 200, "markers": "all"},
        {"population": "structured", "length_mb": 0.2},
        {"population": "biparental", "markers_per_chromosome": 20, "grm": "mahalanobis-decay"},
        {"population": "pedigree", "markers_per_chromosome": 40, "variances": "estimated", "model": "pedigree"},
    ],
    ids=lambda settings: settings["population"],
)
def test_predict_on_a_simulation_is_the_fit_that_run_makes(settings):
    scenario = gp.Scenario(n=85, n_qtl=6, **settings)
    sim, inside = gp.simulate(scenario, replicate=2), fit_of(everyone(simulated_trial.simulate(scenario, 1).trial))
    found = predicted(
        sim.genotypes,
        sim.individuals.phenotype,
        marker_map=sim.markers if scenario.grm != "vanraden" else None,
        pedigree=sim.pedigree,
        grm=scenario.grm,
        model=scenario.model,
    )
    assert found[sim.individuals.index].to_numpy() == pytest.approx(inside.predicted, abs=1e-5)


def test_the_listed_qtl_give_the_genetic_values():
    values = SIM.qtl_genotypes[SIM.qtl.index] @ SIM.qtl.effect
    assert (values - values.mean()).to_numpy() == pytest.approx(SIM.individuals.genetic_value.to_numpy())
    assert SIM.individuals.genetic_value.var(ddof=0) == pytest.approx(SMALL.H2)
    assert not gp.simulate(SMALL.replace(hide_causal=True)).qtl.on_panel.any()


def test_the_listed_pairs_give_the_genetic_values():
    sim = gp.simulate(gp.Scenario(population="unlinked", n=50, architecture="sign", n_pairs=4))
    first, calls = sim.qtl[sim.qtl.first_of_pair], sim.qtl_genotypes - 1
    values = -(calls[first.index].to_numpy() * calls[first.partner].to_numpy()) @ first.effect.to_numpy()
    assert values - values.mean() == pytest.approx(sim.individuals.genetic_value.to_numpy())


def test_the_command_writes_what_python_gives(tmp_path, expected):
    words = [f"--set={name}={value}" for name, value in SMALL.given.items()]
    assert main(["simulate", *words, "--out", str(tmp_path)]) == 0
    found = predicted(tmp_path / "genotypes.bed", tmp_path / "phenotypes.csv", trait="phenotype")
    assert found[CALLS.index].to_numpy() == pytest.approx(expected)
    assert predicted(tmp_path / "genotypes.bed", Y.to_numpy())[CALLS.index].to_numpy() == pytest.approx(expected)
    assert pd.read_csv(tmp_path / "qtl.csv").marker.tolist() == SIM.qtl.index.tolist()


NUMBERED = CALLS.set_axis(range(1, 81))
SHAPES = {
    "shuffled series": (CALLS, Y.sample(frac=1, random_state=1)),
    "frame and array": (CALLS, Y.to_numpy()),
    "frame and list": (CALLS, Y.tolist()),
    "array and series": (CALLS.to_numpy(np.int8), Y),
    "ids in a column": (CALLS, Y.sample(frac=1, random_state=1).reset_index()),
    "ids in columns of both": (CALLS.reset_index(), Y.reset_index().iloc[::-1]),
    "nullable numbers": (CALLS.astype("Int8"), Y.astype("Float64")),
    "minus one to one": (CALLS - 1, Y),
    "letters": (CALLS.replace({0: "AA", 1: "AG", 2: "GG"}), Y),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_the_same_data_gives_the_same(shape, expected):
    assert predicted(*SHAPES[shape])[CALLS.index].to_numpy() == pytest.approx(expected)


def test_bare_arrays_and_ids_that_are_numbers(expected):
    assert predicted(CALLS.to_numpy(), Y.to_numpy())[list(map(str, range(80)))].to_numpy() == pytest.approx(expected)
    records = pd.DataFrame({"line": np.arange(1.0, 81), "y": Y.to_numpy()})
    assert predicted(NUMBERED, records)[list(map(str, range(1, 81)))].to_numpy() == pytest.approx(expected)


def test_gaps_are_predicted_and_categories_are_factors():
    calls, site = CALLS.copy(), pd.Categorical(np.arange(80) % 4)
    calls.iloc[::7, ::5] = np.nan
    found = gp.predict(calls, pd.DataFrame({"y": Y.where(np.arange(80) >= 10), "site": site}), covariates=["site"])
    assert (found.summary["n_phenotyped"], len(found.table)) == (70, 80)
    assert any("site as a factor" in note for note in found.notes)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ((NUMBERED, pd.Series(Y.to_numpy())), "only row numbers"),
        ((CALLS.to_numpy(), Y.to_numpy()[1:]), "79 phenotypes for 80"),
        ((CALLS.to_numpy(), "trial.csv"), "no ids"),
        ((CALLS.iloc[[0, *range(80)]], Y), "duplicate ids"),
        ((CALLS.T, Y), "individuals in columns"),
        ((Y, Y), "a row for each individual"),
        ((CALLS, Y.replace(Y.iloc[3], np.inf)), "i4"),
    ],
)
def test_what_cannot_be_joined_is_refused(data, words):
    with pytest.raises(gp.UserError, match=words):
        gp.predict(*data)


def test_a_changed_frame_gives_changed_results():
    calls, y = CALLS.copy(), Y.copy()
    before = predicted(calls, y)
    y.iloc[0] += 1
    calls.iloc[0, 0] = 1
    assert not before.equals(predicted(calls, y))


def test_relationships_are_vanradens_normalised(expected):
    centred = (CALLS - CALLS.mean()).to_numpy()
    product = centred @ centred.T
    found = gp.relationships(CALLS)
    assert found.to_numpy() == pytest.approx(product * 79 / np.trace(product))
    assert found.index.tolist() == found.columns.tolist() == CALLS.index.tolist()
    found.iloc[0, 0] = 5  # it is the caller's own
    with pytest.raises(gp.UserError, match="folds makes no difference"):
        gp.relationships(CALLS, folds=3)


def test_results_show_themselves_briefly_and_keep_text_as_text():
    found = gp.predict(CALLS.rename(lambda name: f"<b>{name}"), Y.rename(lambda name: f"<b>{name}").rename("<i>y"))
    assert "cross-validated r" in repr(found)
    assert "&lt;b&gt;i" in found._repr_html_()
    assert "<i>" not in found._repr_html_()
    assert "80 individuals" in SIM._repr_html_()
    assert len(repr(SIM)) < 1500


def test_a_frame_of_hybrids_is_asked_about_and_then_fitted():
    rng = np.random.default_rng(1)
    female, male = np.meshgrid(CALLS.index[:8], CALLS.index[8:14])
    hybrids = pd.DataFrame({"female": female.ravel(), "male": male.ravel(), "y": rng.normal(size=48)})
    with pytest.raises(gp.UserError, match="female,male"):
        gp.predict(CALLS, hybrids)
    assert "i1/i9" in set(gp.predict(CALLS, hybrids, parents=["female", "male"]).table.id)


def test_dictionaries_and_sparse_arrays(expected):
    from scipy.sparse import csr_array

    for given in (Y.to_dict(), {"id": list(Y.index), "weight": list(Y)}):
        assert predicted(CALLS, given)[CALLS.index].to_numpy() == pytest.approx(expected)
    assert predicted(csr_array(CALLS.to_numpy()), Y)[CALLS.index].to_numpy() == pytest.approx(expected)


def test_a_misspelt_option_is_told_its_name():
    with pytest.raises(gp.UserError, match="Did you mean covariates"):
        gp.predict(CALLS, Y, covariate=["sex"])


@pytest.mark.parametrize("lie", [lambda calls: calls, lambda calls: calls.T], ids=["rows", "columns"])
def test_a_file_of_genotypes_is_read_once_and_lies_as_the_phenotypes_in_memory_say(
    tmp_path, monkeypatch, expected, lie
):
    unlabelled = CALLS.set_axis([f"x{k}" for k in range(CALLS.shape[1])], axis=1).rename_axis(None)
    lie(unlabelled).to_csv(path := tmp_path / "calls.csv")
    read, reader = [], dataset.read_genotypes
    monkeypatch.setattr(dataset, "read_genotypes", lambda *given: read.append(given[0]) or reader(*given))
    np.testing.assert_allclose(predicted(path, Y)[CALLS.index], expected, atol=1e-8)
    assert read == [path]


def test_calls_from_minus_one_to_one_keep_their_gaps_and_awkward_ids():
    ids = [f'a "{name}", b' for name in CALLS.index]
    calls = CALLS.set_axis(ids).astype(float).mask(np.random.default_rng(1).random(CALLS.shape) < 0.02)
    pd.testing.assert_series_equal(predicted(calls - 1, Y.set_axis(ids)), predicted(calls, Y.set_axis(ids)))
