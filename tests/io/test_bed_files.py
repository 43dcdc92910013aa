import numpy as np
import pytest
from bed_reader import open_bed, to_bed

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.io.dataset import read_dataset
from gpexplore.io.genotypes.plink_writer import write_plink


@pytest.mark.parametrize("n", [21, 32, 63, 64, 65, 130])
@pytest.mark.parametrize("values", [(0, 2), (0, 1, 2), (0, 2, np.nan), (0, 1, 2, np.nan)])
def test_calls_are_those_that_another_library_wrote(tmp_path, n, values):
    calls = np.random.default_rng(n).choice(np.array(values, float), (n, 50))
    to_bed(tmp_path / "g.bed", calls)
    genotypes = read_dataset(tmp_path / "g.bed").genotypes
    np.testing.assert_array_equal(genotypes.calls(), calls.T)
    np.testing.assert_allclose(genotypes.mean, np.nanmean(calls, axis=0))
    assert len(genotypes.planes) == len(values) - 1


@pytest.mark.parametrize("n", [1, 4, 7, 65])
@pytest.mark.parametrize("values", [(0, 2), (0, 1, 2, np.nan), (0.2, 0.9, 1.7, np.nan)])
def test_another_library_reads_the_calls_that_were_written(tmp_path, n, values):
    calls = np.random.default_rng(n).choice(np.array(values, float), (50, n))
    path = write_plink(tmp_path / "g", [f"i{k}" for k in range(n)], Genotypes.from_calls([calls]))
    with open_bed(path) as bed:
        np.testing.assert_array_equal(bed.read().T, np.rint(calls))
