"""Rows scored by the workers of a Dask cluster."""

import math
import time
from collections.abc import Hashable, Sequence
from concurrent.futures import Future
from typing import Any

from gpexplore import __version__
from gpexplore.runtime.errors import UserError
from gpexplore.studies.sweep.pools import portable
from gpexplore.studies.sweep.work import Order, Outcome, score_batch

CONNECT_SECONDS = 10
ROLL_CALL_SECONDS = 1.0


class Cluster:
    """`client` is a `distributed.Client`, which stays open, or the address of a scheduler."""

    largest_batch = 256

    def __init__(self, client: Any) -> None:
        self._owns_client = isinstance(client, str)
        self._client = _connect(client) if self._owns_client else client
        self._lanes: list[tuple[Hashable, int]] = []
        self._counted = -math.inf
        self._futures: set[Future[list[Outcome]]] = set()

    def lanes(self) -> Sequence[tuple[Hashable, int]]:
        if time.monotonic() - self._counted > ROLL_CALL_SECONDS:
            try:
                if self._client.status != "running":
                    raise OSError
                threads = self._client.nthreads()
            except (OSError, RuntimeError):
                raise _no_scheduler() from None
            # With no worker yet, one batch waits in the queue: that is what makes an adaptive cluster grow.
            self._lanes = [(worker, k) for worker, count in threads.items() for k in range(count)] or [(None, 0)]
            self._counted = time.monotonic()
        return self._lanes

    def submit(self, process: str | None, orders: Sequence[Order]) -> Future[list[Outcome]]:
        where = {"workers": [process], "allow_other_workers": True} if process else {}
        # Workers that are threads of this process leave its cache and cores as they are.
        own_process = not self._client.scheduler.address.startswith("inproc")
        batch = _Batch(portable(orders), own_process)
        future = self._client.get_executor(pure=False, **where).submit(batch)
        self._futures = {future, *(earlier for earlier in self._futures if not earlier.done())}
        return future

    def recover(self, process: str | None, error: BaseException) -> None:
        from distributed import KilledWorker

        if isinstance(error, UserError):
            raise error
        self._counted = -math.inf
        self.lanes()
        if not isinstance(error, KilledWorker):
            raise UserError(
                f"The cluster could not run the sweep ({type(error).__name__}: {error}). Check that the scheduler "
                f"is up, and that it and the workers have gpexplore {__version__}."
            ) from error

    def close(self) -> None:
        for future in self._futures:
            future.cancel()
        if self._owns_client:
            self._client.close()


class _Batch:
    """Opaque to Dask, which would search plain arguments for keys and tasks."""

    __name__ = "gpexplore-sweep"

    def __init__(self, orders: Sequence[Order], own_process: bool) -> None:
        self._arguments = orders, __version__, own_process

    def __call__(self) -> list[Outcome]:
        return score_batch(*self._arguments)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise UserError("A sweep on a cluster needs Dask: pip install 'gpexplore[cluster]'.") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        reason = str(error).splitlines()[0].rstrip(".")
        raise UserError(f"No Dask scheduler answers at {address} ({reason}).") from None


def _no_scheduler() -> UserError:
    return UserError("The Dask scheduler went away. Run the same sweep again to go on from its output file.")
