"""Also fails if numba changes the private names through which a kernel's cache is chosen and read."""

import errno
import subprocess
import sys

import numba
import pytest
from numba.core import caching

from gpexplore.compiled.jit import kernel


def doubled(x):
    return 2 * x


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))


def is_read_from_the_cache():
    fresh = kernel(doubled)
    assert fresh(21) == 42
    return bool(fresh.stats.cache_hits)


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[: len(old) // 2], lambda old: bytes(len(old))])
def test_a_damaged_cache_is_compiled_afresh_and_mended(tmp_path, ending, damage):
    assert not is_read_from_the_cache()
    (file,) = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(damage(file.read_bytes()))
    assert [is_read_from_the_cache(), is_read_from_the_cache()] == [False, True]


@pytest.mark.parametrize(("owner", "name"), [(caching.os, "replace"), (caching.os, "makedirs")])
def test_kernels_run_where_nothing_can_be_written(monkeypatch, owner, name):
    def refuse(*arguments, **options):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(owner, name, refuse)
    assert [is_read_from_the_cache(), is_read_from_the_cache()] == [False, False]


def test_a_new_process_runs_cached_kernels_without_the_compilers_registries():
    script = """
import sys
from gpexplore import Scenario, run
print(run(Scenario(n=40, thin_to=100, replicates=1)).r[0], "numba.np.linalg" in sys.modules)
"""
    command = [sys.executable, "-c", script]
    first, second = (subprocess.run(command, check=True, capture_output=True).stdout.split() for _ in range(2))
    assert second == [first[0], b"False"]
