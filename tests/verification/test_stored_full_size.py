"""Today's code still gives the stored full-size results: the first replicate of a marker scan and of a pair scan."""

import pytest

from gpexplore.runtime.steps import SHARED_CACHE
from gpexplore.studies.papers.stored import stored


def test_a_replicate_on_the_whole_genome():
    reproduction = stored("morgante-7").reproduction
    cell = next(cell for cell in reproduction.design.cells if cell.subject.model == "add+epi")
    try:
        assert cell.function(cell.subject, 0)["r2"] == pytest.approx(reproduction.rows[cell, 0]["r2"], abs=1e-5)
    finally:
        SHARED_CACHE.clear()
