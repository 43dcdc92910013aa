import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gpexplore.runtime.cache import ENTRY_OVERHEAD, ByteCache
from gpexplore.runtime.job import Cancelled, Job, checkpoint
from gpexplore.runtime.steps import SHARED_CACHE, Step, private

ENTRY = 8000 + ENTRY_OVERHEAD
PATIENCE = 60


def computes(cache, key):
    """Whether asking for this key has to compute it."""
    made = []
    cache.get(key, lambda: made.append(key) or np.zeros(1000))
    return bool(made)


def test_the_least_recently_used_entry_goes_first():
    cache = ByteCache(2 * ENTRY)
    assert [computes(cache, key) for key in "abacab"] == [True, True, False, True, False, True]
    assert cache.size == cache.limit


def test_arrays_are_frozen_and_shared_buffers_count_once():
    cache, array = ByteCache(10 * ENTRY), np.zeros(1000)
    view = cache.get("view", lambda: (array[:10], 3))[0]
    cache.get("whole", lambda: array)
    assert cache.size == ENTRY + ENTRY_OVERHEAD
    assert not view.flags.writeable
    assert not array.flags.writeable


def test_arrays_inside_lists_and_dicts_count():
    cache = ByteCache(10 * ENTRY)
    cache.get("nested", lambda: {"name": "text", "parts": [1.5, np.zeros(1000), (np.zeros(1000),)]})
    assert cache.size == ENTRY + 8000


def test_room_for_a_large_job_is_given_back_after_a_smaller_one():
    cache = ByteCache(ENTRY)
    with cache.room_for(3 * ENTRY):
        assert [computes(cache, key) for key in "abcabc"] == [True] * 3 + [False] * 3
    assert [computes(cache, key) for key in "dbc"] == [True, False, False]
    with cache.room_for(0):
        computes(cache, "e")
    computes(cache, "f")
    assert cache.size == ENTRY


class Flight:
    """A computation that holds its key until released, and an asker that is known to be waiting for it."""

    def __init__(self, pool, outcome):
        self.cache, self.release, started, waiting = ByteCache(ENTRY), *(threading.Event() for _ in range(3))

        def slow():
            started.set()
            self.release.wait(PATIENCE)
            return outcome()

        class Watched(Job):
            def __getattribute__(self, name):
                if name == "cancelled":
                    waiting.set()
                return super().__getattribute__(name)

        def ask():
            with self.job.active():
                return self.cache.get("key", lambda: "the waiter's")

        self.job = Watched()
        self.owner = pool.submit(self.cache.get, "key", slow)
        assert started.wait(PATIENCE)
        self.waiter = pool.submit(ask)
        assert waiting.wait(PATIENCE)


@pytest.fixture
def pool():
    with ThreadPoolExecutor(2) as pool:
        yield pool


def test_requests_in_flight_share_one_computation(pool):
    flight = Flight(pool, lambda: "the owner's")
    flight.release.set()
    assert flight.owner.result() == flight.waiter.result() == "the owner's"


def test_a_waiter_takes_over_from_a_cancelled_owner(pool):
    def give_up():
        raise Cancelled

    flight = Flight(pool, give_up)
    flight.release.set()
    assert isinstance(flight.owner.exception(), Cancelled)
    assert flight.waiter.result() == "the waiter's"


def test_a_cancelled_waiter_leaves_the_owner_at_work(pool):
    flight = Flight(pool, lambda: "the owner's")
    flight.job.cancelled = True
    assert isinstance(flight.waiter.exception(PATIENCE), Cancelled)
    flight.release.set()
    assert flight.owner.result() == "the owner's"


def test_a_step_is_keyed_by_its_inputs_and_the_settings_it_declares():
    calls = []

    def scaled(value, *, factor):
        calls.append((value, factor))
        return value * factor

    def twice(**settings):
        return Step(scaled, Step(scaled, 1, settings={"factor": 2}), settings=settings)

    step = twice(factor=3, other=1)
    assert not calls
    assert (step(), twice(factor=3, other=2)(), twice(factor=5)()) == (6, 6, 10)
    assert calls == [(1, 2), (2, 3), (2, 5)]


def test_a_cancelled_job_starts_no_step_and_spoils_none():
    step = Step(lambda: checkpoint() or 1)
    with Job(cancelled=True).active(), pytest.raises(Cancelled):
        step()
    assert step() == 1


def test_private_data_and_what_follows_from_them_go_with_their_cache():
    before, cache, data = SHARED_CACHE.size, ByteCache(10 * ENTRY), np.ones(5)
    result = weakref.ref(Step(lambda pair: pair[0] * pair[1], (2, private(data, cache)))())
    data = weakref.ref(data)
    assert result() is not None
    assert SHARED_CACHE.size == before
    del cache
    gc.collect()
    assert result() is None
    assert data() is None


def test_a_genome_outlasts_the_large_values_that_are_made_of_it():
    made = []

    def genome(source):
        made.append(source)
        return np.zeros(30_000)

    def matrix(panel, number):
        return np.full(30_000, float(number))

    base = Step(genome, private("source", ByteCache(limit=1_000_000)))
    panel = Step(lambda markers: len(markers), base)
    assert [Step(matrix, panel, number)()[0] for number in range(8)] == list(range(8))
    assert len(base()) == 30_000
    assert made == ["source"]
