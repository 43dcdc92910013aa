"""Long tables whose headings do not say that a column names traits, and repeated records that look like them."""

import numpy as np
import pytest

from gpexplore import predict
from gpexplore.io.dataset import read_dataset
from gpexplore.runtime.errors import UserError

IDS = [f"line{k}" for k in range(30)]
NOISE = np.random.default_rng(0).standard_normal((2, len(IDS)))
# Two traits in their own units; two sites that differ much; and two that differ little.
UNITS, SHIFTED, LEVEL = (
    (np.array(means)[:, None] + np.array(sds)[:, None] * NOISE).round(2)
    for means, sds in [((6, 90), (1, 10)), ((4, 9), (0.8, 1.3)), ((6, 6.5), (1, 1))]
)


@pytest.fixture
def read(write):
    calls = write("g.csv", "id,k,l\n" + "".join(f"{name},{k % 3},{k % 2}\n" for k, name in enumerate(IDS)))

    def read(header, labels, values, layout="{0},{1},{2}"):
        rows = [layout.format(name, labels[j], values[j, k]) for k, name in enumerate(IDS) for j in (0, 1)]
        return read_dataset(calls, write("p.csv", "\n".join([*filter(None, [header]), *rows]) + "\n")).phenotypes

    return read


@pytest.mark.parametrize("values", [UNITS, LEVEL])
@pytest.mark.parametrize(
    ("header", "labels", "layout"),
    [
        ("", ("yield", "height"), "{0},{1},{2}"),
        ("", ("GrainYield", "awns"), "{1} {0} {2}"),
        ("", ("trait1", "trait2"), "{0},2023,{1},{2}"),
        ("id,what,value", ("PH", "DTF"), "{0},{1},{2}"),
        ("id,cecha,wynik", ("milk_kg", "fat_kg"), "{0},{1},{2}"),
        ("id,site,item,result,rep", ("protein", "oil"), "{0},Ames,{1},{2},1"),
    ],
)
def test_names_of_traits_give_each_a_column(read, header, labels, layout, values):
    table = read(header, labels, values, layout)
    assert list(table.ids) == IDS
    assert [table.numbers(label)[0].tolist() for label in labels] == values.tolist()


@pytest.mark.parametrize(
    ("header", "labels", "values"),
    [
        ("", ("plon", "wysokosc"), UNITS),
        ("", ("plon", "bialko"), SHIFTED),
        ("", ("1", "2"), UNITS),
        ("id,what,value", ("T1", "T2"), SHIFTED),
        ("id,cecha,wynik", ("plon", "wysokosc"), UNITS),
    ],
)
def test_unknown_labels_on_different_scales_need_a_heading_or_a_role(read, tmp_path, header, labels, values):
    label, value = read(header, labels, values).columns
    files = tmp_path / "g.csv", tmp_path / "p.csv"
    with pytest.raises(UserError, match=rf"p.csv.*\({labels[0]}, {labels[1]}\), which may name different traits"):
        predict(*files, trait=value)
    assert predict(*files, trait=value, environment=label).summary["n_records"] == 2 * len(IDS)
    assert read("id,trait,value", labels, values).numbers(labels[1])[0].tolist() == values[1].tolist()
    assert read("id,environment,value", labels, values).numbers("value")[0].tolist() == values.T.ravel().tolist()


@pytest.mark.parametrize(
    ("header", "labels", "values"),
    [
        ("", ("2022", "2023"), UNITS),
        ("", ("E1", "E2"), UNITS),
        ("", ("Ames_2022", "Ames_2023"), SHIFTED),
        ("", ("1", "2"), SHIFTED),
        ("", ("Ames", "Lincoln"), LEVEL),
        ("id,Trial site,value", ("Ames", "Lincoln"), UNITS),
        ("id,where,yield", ("Ames", "Lincoln"), UNITS),
        ("id,miejsce,plon", ("Radzikow", "Strzelce"), SHIFTED),
        ("id,ration,y", ("low protein", "high protein"), SHIFTED),
        ("id,mate,value", IDS[:2], SHIFTED),
    ],
)
def test_repeated_records_stay_records_of_one_trait(read, header, labels, values):
    table = read(header, labels, values)
    assert list(table.ids) == np.repeat(IDS, 2).tolist()
    assert table.numbers(table.columns[-1])[0].tolist() == values.T.ravel().tolist()
