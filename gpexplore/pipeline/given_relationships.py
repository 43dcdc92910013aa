"""A user's relationship matrix, in place of one from markers."""

import numpy as np

from gpexplore.compiled.lapack import cholesky_in_place
from gpexplore.compiled.tridiagonal import MAX_RATIO
from gpexplore.genetics.kernel import Kernel, from_matrix, mirror_upper
from gpexplore.io.dataset import Dataset
from gpexplore.models.methods import METHODS
from gpexplore.models.terms import MODELS
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import option, setting
from gpexplore.scenario import Analysis

ABOUT_MARKERS = ("markers", "grm", "drop_duplicates", "thin_to", "maf")


def check_needs_no_markers(analysis: Analysis) -> None:
    model, usual = MODELS[analysis.model], Analysis().settings
    needing = [name for name in ABOUT_MARKERS if analysis.settings[name] != usual[name]]
    if not METHODS[model.method].fits_designs or any(term.is_dominance for term in model.terms):
        needing.insert(0, "model")
    if needing:
        raise UserError(
            f"{setting(needing[0], analysis.settings[needing[0]])} needs markers, and {option('relationships')} takes "
            f"their place. Give {option('genotypes')} instead.",
            needing[0],
        )


def own_kernel(dataset: Dataset) -> tuple[Kernel, tuple[str, ...]]:
    """The nearest matrix that is a covariance, which rounding or missing calls may have kept the file's from being."""
    assert dataset.relationships is not None
    kernel = from_matrix(dataset.relationships.matrix.copy())
    try:
        cholesky_in_place(kernel.square + np.eye(kernel.n) / (2 * MAX_RATIO))
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(kernel.square * kernel.scale)
        lost = -values.clip(max=0).sum() / values.sum()
        note = f"{dataset.relationships.name} has negative eigenvalues ({lost:.1%} of its trace), which are set to 0."
        return from_matrix(mirror_upper((vectors * values.clip(0)) @ vectors.T)), (note,) * bool(lost > 1e-3)
    return kernel, ()
