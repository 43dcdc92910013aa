"""Settings for a process that runs one command. A program that imports gpexplore is left as it is."""

import atexit
import gc
import os

from gpexplore.runtime import accelerate
from gpexplore.runtime.heap import reuse_freed_matrices

# About as many objects as the libraries of a command make when they are imported.
FIRST_OBJECTS = 300_000


def tune_process() -> None:
    # BLAS is held to one thread anyway, and the others would spin for a tenth of a second after it is loaded.
    os.environ.update(accelerate.ONE_THREAD, OPENBLAS_NUM_THREADS="1")
    reuse_freed_matrices()
    _spare_first_objects()
    # Or the interpreter would search them all for cycles, several times, as it exits.
    atexit.register(gc.freeze)


def _spare_first_objects() -> None:
    """They are classes and functions, which live for ever. Searching them for garbage is a fifth of an import."""
    usual = gc.get_threshold()

    def resume(phase: str, details: dict[str, int]) -> None:
        gc.callbacks.remove(resume)
        gc.set_threshold(*usual)

    gc.callbacks.append(resume)
    gc.set_threshold(FIRST_OBJECTS)
