import pickle

import numpy as np
import pytest

from gpexplore import Scenario, UserError, run
from gpexplore.scenario import Analysis
from gpexplore.scenario.files import read_scenario, scenario_text
from gpexplore.scenario.values import as_text


def test_text_and_numbers_of_any_type_mean_the_same():
    typed = Scenario(n=500, H2=0.5, inbred=False, model="add+epi", ne=20_000)
    for other in [
        Scenario(n=" 500", H2=".5", inbred="False", model="Add Epi", ne="2e4"),
        Scenario(n=np.int32(500), H2=np.float32(0.5), inbred=np.False_, model="add+epi", ne=2e4),
        pickle.loads(pickle.dumps(typed)),
    ]:
        assert other == typed
        assert hash(other) == hash(typed)
        assert (type(other.n), type(other.H2), type(other.inbred)) == (int, float, bool)


def test_defaults_suit_the_other_settings_and_follow_a_change():
    default = Scenario()
    assert (default.population, default.markers, default.grm, default.model) == ("coalescent", "all", "vanraden", "add")
    assert (default.maf, default.causal_maf, default.causal_r2, default.test_share) == (0.05, 0.25, 0.05, 0.2)
    assert default.replace(population="unlinked").markers == "causal"
    assert Scenario(markers="all").replace(population="unlinked").markers == "all"
    assert Scenario(population="unlinked", n_qtl=5000).n_loci == 5000
    assert Scenario(causal_r2=0.3).scan_r2 == 0.3
    assert Scenario(chromosomes=1, length_mb=0.5).n_qtl < default.n_qtl


def test_only_settings_that_make_a_difference_apply():
    def applicable(**given):
        return Scenario.applicable(Scenario(**given).settings)

    assert {"n_qtl", "ne", "folds"} <= applicable()
    assert not {"n_pairs", "top_t", "top_q", "p_threshold", "test_share", "n_loci"} & applicable()
    assert {"n_pairs", "top_q", "p_threshold"} <= applicable(architecture="sign", markers="threshold", model="add+epi")
    assert "p_threshold" not in applicable(markers="threshold", model="epi")


def test_a_scenario_does_not_change():
    with pytest.raises(TypeError, match="replace"):
        Scenario().H2 = 0.1


@pytest.mark.parametrize(
    ("given", "setting", "words"),
    [
        ({"h2": 0.4}, None, "Did you mean H2"),
        ({"modle": "add"}, None, "Did you mean model"),
        ({"grm": "vanraiden"}, "grm", "Did you mean vanraden"),
        ({"H2": 1.5}, "H2", "from 0 to 1"),
        ({"H2": "nan"}, "H2", "from 0 to 1"),
        ({"H2": True}, "H2", "from 0 to 1"),
        ({"H2": None}, "H2", "from 0 to 1"),
        ({"H2": "0,4"}, "H2", "without commas"),
        ({"n": 100.5}, "n", "whole number"),
        ({"n": 10**400}, "n", "whole number"),
        ({"n": [100, 200]}, "n", "whole number"),
        ({"n": ""}, "n", "not empty"),
        ({"inbred": "maybe"}, "inbred", "true or false"),
        ({"test_set": "9-3"}, "test_set", "1-20,35"),
        ({"n": 20, "folds": 10}, "folds", "Lower folds"),
        ({"n": 20, "validation": "holdout", "test_share": 0.05}, "test_share", "too few"),
        ({"model": "mi"}, "model", "needs a pedigree"),
        ({"validation": "generation"}, "validation", "population=pedigree"),
        ({"n_qtl": 100_000}, "n_qtl", "causal loci"),
        ({"population": "unlinked", "n_loci": 50, "architecture": "sign"}, "n_pairs", "has 50"),
        ({"n": 40, "pcs": 20}, "pcs", "too many"),
    ],
)
def test_a_refusal_names_its_setting_and_the_cause(given, setting, words):
    with pytest.raises(UserError, match=words) as refusal:
        Scenario(**given)
    assert refusal.value.setting == setting


@pytest.mark.parametrize("given", [{"H2": 0.4}, {"markers": "causal"}, {"variances": "known"}])
def test_real_data_refuse_what_only_a_simulation_knows(given):
    with pytest.raises(UserError) as refusal:
        Analysis(**given)
    assert refusal.value.setting in given


@pytest.mark.parametrize("name", Scenario.declared())
def test_each_setting_is_described_and_survives_as_text(name):
    parameter = Scenario.declared()[name]
    assert parameter.label
    assert parameter.doc
    for value in (parameter.default, *parameter.metadata.get("stops", ())):
        assert Scenario.convert(name, as_text(value)) == value


def test_a_scenario_survives_a_file(tmp_path):
    scenario = Scenario(H2=1, p_threshold=1e-12, inbred=False, validation="chosen", test_set=[9, 1, 2, 3])
    for settings in (scenario.given, scenario.plain()):
        (tmp_path / "a.toml").write_text(scenario_text(settings, view="page=mapping"), encoding="utf-8")
        assert Scenario(**read_scenario(tmp_path / "a.toml")) == scenario


def test_paths_in_a_file_start_from_its_folder(tmp_path):
    (tmp_path / "a.toml").write_text('genotypes = "lines.bed"', encoding="utf-8-sig")
    assert read_scenario(tmp_path / "a.toml") == {"genotypes": tmp_path / "lines.bed"}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"model = epi", "not valid TOML"),
        (b"[trait]\nH2 = 0.4", r"table \[trait\]"),
        (b"format = 2", "format 2"),
        ("H2 = 0.4".encode("utf-16"), "not UTF-8"),
        (None, "cannot be read"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, content, words):
    if content:
        (tmp_path / "bad.toml").write_bytes(content)
    with pytest.raises(UserError, match=f"bad.toml.*{words}"):
        read_scenario(tmp_path / "bad.toml")


def test_notes_name_a_lowered_default_and_a_setting_without_effect():
    assert Scenario(H2=0.3).notes() == []
    assert Scenario(chromosomes=5).notes()[0].startswith("n_qtl is 50 instead of 100")
    assert "p_threshold makes no difference" in Scenario(p_threshold=0.01).notes()[0]
    assert Scenario(p_threshold=0.01, markers="threshold").notes() == []


def test_a_mistyped_attribute_is_not_taken_silently():
    with pytest.raises(UserError, match="Did you mean H2"):
        Scenario().h2 = 0.3


def test_a_trait_that_the_pool_can_hold_is_not_refused_on_an_estimate():
    limits = {"chromosomes": 3, "n": 50, "replicates": 1, "markers": "causal"}
    for settings in ({"causal_maf": 0.45, "n_qtl": 55}, {"population": "structured", "fst": 0.5, "n_qtl": 250}):
        assert run(Scenario(**limits, **settings)).n_markers[0] > 50
