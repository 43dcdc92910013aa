"""Work that is best done before anyone waits for it."""

from collections.abc import Iterator
from functools import partial

from gpexplore.pipeline.tasks import Task
from gpexplore.scenario import Scenario
from gpexplore.studies.breeding.history import history_of
from gpexplore.studies.explore.curve import Curve, plan_curves
from gpexplore.studies.run import score_replicate

_SMALL = {"n": 60, "chromosomes": 2, "replicates": 1}
_OTHER_KERNELS = (
    {"model": "bayes-c"},
    {"markers": "top", "top_t": 5, "top_q": 5, "model": "add+epi"},
    {"population": "structured", "grm": "mahalanobis"},
    {"population": "pedigree", "markers_per_chromosome": 20, "model": "ms"},
)


def compute_first_picture() -> None:
    """That of the default view, into the cache."""
    for task in plan_curves([Curve(Scenario())]).first.values():
        task()


def kernel_tasks() -> Iterator[Task]:
    """Small jobs that compile or load the kernels of the other views."""
    for settings in _OTHER_KERNELS:
        yield partial(score_replicate, Scenario(**_SMALL, **settings), 0)
    yield partial(history_of, Scenario(**_SMALL, cycles=1, candidates=20), 0)
