"""SciPy's table of LAPACK routines, and with it SciPy's own BLAS, without the rest of `scipy.linalg`.

That package takes longer to import than a small analysis takes to run.
"""

import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

import scipy

NAME = "scipy.linalg.cython_lapack"


@cache
def cython_lapack() -> ModuleType:
    if "scipy.linalg" not in sys.modules:
        with suppress(ImportError):
            return _without_its_package()
    return import_module(NAME)


def _without_its_package() -> ModuleType:
    spec = PathFinder.find_spec(NAME, [str(Path(folder, "linalg")) for folder in scipy.__path__])
    if spec is None or spec.loader is None:
        raise ImportError(NAME)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    # Cython has entered it there. A later import of the package must find it afresh, to make it an attribute.
    sys.modules.pop(NAME, None)
    return module
