"""One replicate of a scenario as tables: the very markers and phenotypes that `run` scores."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from pathlib import Path

import numpy as np
import pandas as pd

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.genetics.marker_map import MarkerMap
from gpexplore.io.genotypes.plink_writer import write_plink
from gpexplore.io.results.outputs import csv_text
from gpexplore.pipeline import simulated_trial
from gpexplore.pipeline.allowance import check_scenario_fits
from gpexplore.pipeline.workload import working_on_scenario
from gpexplore.runtime.arrays import Floats, Ints
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.machine import spare_memory
from gpexplore.runtime.messages import setting
from gpexplore.scenario import Scenario, trial_design
from gpexplore.simulation.populations import Population
from gpexplore.simulation.traits import Causal, GeneticValues
from gpexplore.studies.display import Displayed, Glance

FILE_NAMES = ("genotypes.bed", "genotypes.bim", "genotypes.fam", "phenotypes.csv", "qtl.csv")


@dataclass(frozen=True, eq=False, repr=False)
class Simulated(Displayed):
    scenario: Scenario
    replicate: int
    individuals: pd.DataFrame  # by id: mean phenotype, genetic_value, and any group, admixed, sire and dam
    records: pd.DataFrame  # by id, which may repeat: phenotype, genetic_value, and any environment, pen or second trait
    markers: pd.DataFrame  # by marker: chromosome, bp, cm, frequency
    qtl: pd.DataFrame  # by marker: the same, effect, whether it is on_panel, and any partner or dominance
    _panel: Genotypes
    _causal: Genotypes

    @cached_property
    def genotypes(self) -> pd.DataFrame:
        """Copies of the counted allele, individuals × markers."""
        return self._calls(self._panel)

    @cached_property
    def qtl_genotypes(self) -> pd.DataFrame:
        """The same at the causal loci, which need not be among the markers."""
        return self._calls(self._causal)

    @property
    def pedigree(self) -> pd.DataFrame | None:
        return self.individuals[["sire", "dam"]] if "sire" in self.individuals else None

    def glance(self) -> Glance:
        sentence = (
            f"Replicate {self.replicate} of {self.scenario}: .genotypes has {len(self.individuals):,} individuals and "
            f"{len(self.markers):,} markers."
        )
        shown = ("individuals", *["records"] * trial_design.has_design(self.scenario.settings), "markers", "qtl")
        return Glance(sentence, {name: getattr(self, name) for name in (*shown, "pedigree")})

    def _calls(self, loci: Genotypes) -> pd.DataFrame:
        if (size := 8 * loci.n * loci.m) > spare_memory() / 2:
            raise UserError(
                f"As a table these calls would take {size / 2**30:,.0f} GiB. Use fewer markers "
                f"({setting('thin_to')}), or write PLINK files with gpexplore simulate.",
                "thin_to",
            )
        return pd.DataFrame(loci.calls().T, self.individuals.index, pd.Index(loci.map.names, name="marker"), copy=False)


def simulate(scenario: Scenario | None = None, /, replicate: int = 1) -> Simulated:
    """The population and trait behind one row of `run`.

    >>> simulate(Scenario(population="unlinked", n=50, n_loci=200)).genotypes.shape
    (50, 200)
    """
    scenario = Scenario() if scenario is None else scenario
    if not isinstance(scenario, Scenario):
        raise TypeError(f"simulate takes a Scenario, as in simulate(Scenario(n=300)), not a {type(scenario).__name__}.")
    if isinstance(replicate, bool) or not isinstance(replicate, Integral) or replicate < 1:
        raise UserError(f"Replicates are counted from 1, so there is no replicate {replicate}.", "replicate")
    # Nothing is fitted, so only the genome has to fit in memory.
    unfitted = {"model": "add", "markers": "causal", "variances": "estimated", "grm": "vanraden", "fit_design": False}
    light = scenario.replace(**unfitted, hide_causal=False)
    check_scenario_fits(light)
    with working_on_scenario(light):
        steps = simulated_trial.simulate(scenario, int(replicate) - 1)
        sample, causal, genetic, panel = steps.sample(), steps.causal(), steps.genetic(), steps.trial.panel()
        size = np.sqrt(scenario.H2 * trial_design.common_share(scenario.settings))
        individuals = _individuals(sample, size * genetic.values)
        records = _records(scenario, steps, individuals.index)
    individuals["phenotype"] = records.phenotype.groupby("id").mean()
    loci = replace(sample.genotypes, map=_named(sample.genotypes.map))
    panel = replace(panel, map=loci.map.take(np.flatnonzero(np.isin(loci.rows, panel.rows))))
    qtl = _causal_table(loci, causal, genetic, size)
    qtl["on_panel"] = qtl.index.isin(panel.map.names)
    return Simulated(
        scenario, int(replicate), individuals, records, _marker_table(panel), qtl, panel, loci.take(_listed(causal))
    )


def write_simulated(simulated: Simulated, folder: Path) -> None:
    """Into an empty folder. PLINK's ids can hold no space."""
    individuals, records = (
        table.rename(index=lambda name: "_".join(name.split())) for table in (simulated.individuals, simulated.records)
    )
    write_plink(folder / "genotypes", list(individuals.index), simulated._panel)
    phenotypes = individuals.drop(columns=["sire", "dam"], errors="ignore")
    if trial_design.has_design(simulated.scenario.settings):
        phenotypes = records.join(phenotypes.drop(columns=["phenotype", "genetic_value"]))
    tables = {"phenotypes.csv": phenotypes, "qtl.csv": simulated.qtl}
    if simulated.pedigree is not None:
        tables["pedigree.csv"] = simulated.pedigree.fillna("0")
    for name, table in tables.items():
        (folder / name).write_bytes(csv_text(table.reset_index()).encode())


def _named(where: MarkerMap) -> MarkerMap:
    size = len(where.chromosome)
    if where.names is not None:
        return where
    names = np.char.add("m", np.arange(1, size + 1).astype(str))
    # Unlinked loci have a chromosome each, which no program would read.
    return replace(where, names=names) if np.isfinite(where.morgans()).any() else MarkerMap.unmapped(size, names)


def _individuals(sample: Population, values: Floats) -> pd.DataFrame:
    n = sample.genotypes.n
    ids = np.array([f"i{number + 1}" for number in range(n)], object) if sample.ids is None else sample.ids[:n]
    table = pd.DataFrame({"phenotype": np.nan, "genetic_value": values + 0.0}, pd.Index(ids, name="id"))
    if sample.pedigree is not None:
        parents = np.append(ids, np.array([None]))
        return table.assign(
            generation=sample.group, sire=parents[sample.pedigree.sire], dam=parents[sample.pedigree.dam]
        )
    if sample.group is not None:
        table["group"] = np.array(sample.group_names, object)[sample.group]
    if sample.admixed is not None:
        table["admixed"] = sample.admixed
    return table


def _records(scenario: Scenario, steps: simulated_trial.Simulation, ids: pd.Index) -> pd.DataFrame:
    layout = steps.layout()
    values = np.sqrt(scenario.H2) * steps.by_environment()[layout.environment, layout.individual]
    table = pd.DataFrame({"phenotype": steps.trial.phenotypes(), "genetic_value": values + 0.0}, ids[layout.individual])
    if trial_design.has_environments(scenario.settings):
        table["environment"] = [f"e{code + 1}" for code in layout.environment]
    if scenario.records_each > 1:
        table["repeat"] = layout.repeat + 1
    if layout.pen is not None:
        table["pen"] = [f"p{code + 1}" for code in layout.pen]
    if steps.second:
        table["second_phenotype"] = steps.second[1].phenotypes()
        table["second_genetic_value"] = np.sqrt(scenario.second_H2) * steps.second[0]()[0, layout.individual]
    return table


def _marker_table(loci: Genotypes) -> pd.DataFrame:
    where = loci.map
    columns = {
        "chromosome": np.array(where.chromosome_names, object)[where.chromosome],
        "bp": pd.array(np.rint(where.bp), dtype="Int64"),
        "cm": where.cm,
        "frequency": loci.frequency,
    }
    return pd.DataFrame(columns, pd.Index(where.names, name="marker"))


def _listed(causal: Causal) -> Ints:
    return np.concatenate([causal.qtl, causal.pairs.ravel()])


def _causal_table(loci: Genotypes, causal: Causal, genetic: GeneticValues, size: float) -> pd.DataFrame:
    """Each member of a pair has the pair's effect, and names the other."""
    table = _marker_table(loci.take(_listed(causal)))
    table["effect"] = size * np.concatenate([genetic.qtl_effects, np.repeat(genetic.pair_effects, 2)]) + 0.0
    if genetic.dominance_effects is not None:
        table["dominance"] = size * np.pad(genetic.dominance_effects, (0, causal.pairs.size))
    if causal.pairs.size:
        members = table.index[len(causal.qtl) :].to_numpy().reshape(-1, 2)
        table["partner"] = [None] * len(causal.qtl) + members[:, ::-1].ravel().tolist()
        table["first_of_pair"] = [False] * len(causal.qtl) + [True, False] * len(members)
    return table
