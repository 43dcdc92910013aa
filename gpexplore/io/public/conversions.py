"""Turn each public set, as its publisher ships it, into the ordinary files of a data folder."""

import shutil
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gpexplore.genetics.genotypes import BLOCK_CELLS, Genotypes
from gpexplore.genetics.marker_map import MarkerMap
from gpexplore.io.genotypes.plink_writer import write_plink
from gpexplore.io.maps.positions import build_map, join_map
from gpexplore.io.options import ReadOptions
from gpexplore.runtime.arrays import Array, blocks

if TYPE_CHECKING:
    from pandas import DataFrame


def rice(folder: Path, source: Path, map_file: Path) -> None:
    data = _read_r(source)["RICE"]
    calls = data["RiceGenoN"]
    markers = join_map(map_file, build_map(_texts(calls["dim_1"].values)), ReadOptions(), [])
    _write_genotypes(folder, calls["dim_0"].values, calls.values + 1, markers)
    traits = data["RicePheno"].set_index("geno").drop(columns=["HybID", "NSFTVID"])
    _write_table(folder / "phenotypes.csv", traits)


def wheat(folder: Path, source: Path) -> None:
    """The calls have no row names; they follow the order of the yields."""
    data = _read_r(source)
    calls, yields = data["wheat.X"], data["wheat.Y"].to_pandas()
    _write_genotypes(folder, yields.index, 2 * calls.values, build_map(_texts(calls["dim_1"].values)))
    _write_table(folder / "phenotypes.csv", yields.add_prefix("yield_env"))


def maize(folder: Path, hapmap: Path, traits: Path) -> None:
    shutil.copyfile(hapmap, folder / "genotypes.hmp.txt")
    shutil.copyfile(traits, folder / "phenotypes.txt")


def cattle(folder: Path, source: Path) -> None:
    data = _read_r(source)["cattle"]
    animals, places = data["covar"], data["map"]
    ids = animals["id"][animals["genotyped"]]
    # The matrix arrives as a bare vector in R's order: all animals of one marker, then the next marker.
    letters = data["geno"].reshape(len(places), len(ids)).T
    calls = np.select([letters == "AA", letters == "AB", letters == "BB"], [0, 1, 2], np.nan)
    bp = places["pos"].to_numpy(float) * 1e6
    markers = build_map(_texts(places.index), _texts(places["chr"]), bp, alleles=["B"] * len(places))
    _write_genotypes(folder, ids, calls, markers)
    _write_table(folder / "phenotypes.csv", data["pheno"][:, :, 0].to_pandas().rename(columns=str.lower))
    parents = data["pedigree"].set_index("ID")[["Par1", "Par2"]].set_axis(["sire", "dam"], axis=1)
    _write_table(folder / "pedigree.csv", parents)


def mice(folder: Path, source: Path) -> None:
    data = _read_r(source)
    calls = data["mice.X"]
    headings = _texts(calls["dim_1"].values)
    places = data["mice.map"].set_index("snp_id").loc[headings]
    names, _, alleles = zip(*(heading.rpartition("_") for heading in headings), strict=True)
    # The column is called mbp, but its values are the genetic map's cM.
    markers = build_map(names, _texts(places["chr"]), cm=places["mbp"].to_numpy(float), alleles=alleles)
    _write_genotypes(folder, calls["dim_0"].values, calls.values, markers)
    _write_table(folder / "phenotypes.csv", data["mice.pheno"].set_index("SUBJECT.NAME"))


def _read_r(path: Path) -> Any:
    import rdata

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # R classes without a Python twin arrive as plain lists
        return rdata.read_rda(path)


def _texts(values: Iterable[object]) -> list[str]:
    return [str(value) for value in values]


def _write_genotypes(folder: Path, ids: Iterable[object], calls: Array, markers: MarkerMap) -> None:
    """`calls` is individuals × markers."""
    n, m = calls.shape
    parts = (np.ascontiguousarray(calls[:, block].T, float) for block in blocks(m, BLOCK_CELLS // n))
    write_plink(folder / "genotypes", _texts(ids), Genotypes.from_calls(parts, markers))


def _write_table(path: Path, table: "DataFrame") -> None:
    table.to_csv(path, index_label="id", na_rep="NA", encoding="utf-8")
