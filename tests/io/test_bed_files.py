import numpy as np
import pytest
from bed_reader import to_bed

from gpexplore.io.dataset import read_dataset


@pytest.mark.parametrize("n", [21, 32, 63, 64, 65, 130])
@pytest.mark.parametrize("values", [(0, 2), (0, 1, 2), (0, 2, np.nan), (0, 1, 2, np.nan)])
def test_calls_are_those_that_another_library_wrote(tmp_path, n, values):
    calls = np.random.default_rng(n).choice(np.array(values, float), (n, 50))
    to_bed(tmp_path / "g.bed", calls)
    genotypes = read_dataset(tmp_path / "g.bed").genotypes
    np.testing.assert_array_equal(genotypes.calls(), calls.T)
    np.testing.assert_allclose(genotypes.mean, np.nanmean(calls, axis=0))
    assert len(genotypes.planes) == len(values) - 1
