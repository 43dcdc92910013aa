import numpy as np
import pandas as pd
import pytest
from headless import Visitor

from gpexplore.ui.server.hosting import HOSTING


@pytest.fixture
def visit(caplog):
    """Opens tabs without a browser. A computation that fails unexpectedly fails the test."""
    visitors = []

    def make(query="", **how):
        visitors.append(Visitor(query, **how))
        return visitors[-1]

    yield make
    for visitor in visitors:
        visitor.close()
    assert [record.exc_text for record in caplog.get_records("call") if record.exc_info] == []


@pytest.fixture
def herd(tmp_path):
    """Writes a data set's folder: a genotype table, its map, and phenotypes."""

    def write(name, n=90, seed=0):
        rng, folder = np.random.default_rng(seed), tmp_path / "sets" / name
        folder.mkdir(parents=True)
        ids, markers = [f"{name}{k}" for k in range(n)], [f"snp{k}" for k in range(400)]
        calls = rng.binomial(2, rng.uniform(0.3, 0.7, 400), (n, 400))
        pd.DataFrame(calls, pd.Index(ids, name="id"), markers).to_csv(folder / "genotypes.csv")
        where = {"marker": markers, "chromosome": rng.integers(1, 3, 400), "bp": rng.permutation(400) * 50_000 + 1}
        pd.DataFrame(where).to_csv(folder / "map.csv", index=False)
        genetic = calls[:, :20] @ rng.normal(size=20)
        traits = {trait: (genetic - genetic.mean() + rng.normal(0, 2, n)).round(2) for trait in ("weight", "height")}
        others = {"age, days": rng.normal(50, 5, n).round(1), "sex": rng.choice(["F", "M"], n)}
        pd.DataFrame({"id": ids, **traits, **others}).to_csv(folder / "phenotypes.csv", index=False)
        return folder

    return write


@pytest.fixture
def served(herd, monkeypatch):
    """The folder of a data set called flock, which the server offers as under `--data`."""
    folder = herd("flock")
    monkeypatch.setattr(HOSTING, "data_sets", HOSTING.data_sets_in(folder.parent))
    return folder
