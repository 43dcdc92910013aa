"""SciPy's tables of BLAS and LAPACK routines, and with them SciPy's own BLAS, without the rest of `scipy.linalg`.

That package takes longer to import than a small analysis takes to run.
"""

import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

import scipy


def _table(name: str) -> Mapping[str, object]:
    if "scipy.linalg" not in sys.modules:
        with suppress(ImportError, AttributeError):
            return _without_its_package(name).__pyx_capi__
    return import_module(name).__pyx_capi__


def _without_its_package(name: str) -> ModuleType:
    spec = PathFinder.find_spec(name, [str(Path(folder, "linalg")) for folder in scipy.__path__])
    if spec is None or spec.loader is None:
        raise ImportError(name)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    # Cython has entered it there. A later import of the package must find it afresh, to make it an attribute.
    sys.modules.pop(name, None)
    return module


# Capsules that hold the routines' addresses, by name. Loaded now, under Python's import lock, and not by two threads.
ROUTINES = {**_table("scipy.linalg.cython_blas"), **_table("scipy.linalg.cython_lapack")}
