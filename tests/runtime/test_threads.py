from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from gpexplore.runtime.job import Cancelled, Job
from gpexplore.runtime.threads import serial_blas, spread


def test_nested_work_comes_back_in_order():
    def row(i):
        return spread(lambda j: 10 * i + j, range(10), workers=4)

    assert [value for values in spread(row, range(10), workers=4) for value in values] == list(range(100))
    assert spread(row, []) == []


def test_a_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        spread(lambda k: 1 / (k - 37), range(100), workers=3)


def test_cancelling_stops_every_worker_at_its_next_item():
    job, done = Job(), []

    def work(item):
        job.cancelled = True
        done.append(item)

    with job.active(), pytest.raises(Cancelled):
        spread(work, range(100), workers=3)
    assert 1 <= len(done) <= 3


def test_progress_is_reported():
    heard = []
    with Job(lambda *report: heard.append(report)).active():
        spread(str, range(2), "Counting", workers=1)
    assert heard == [("Counting", 0), ("Counting", 0.5)]


def test_blas_stays_serial_until_the_last_overlapping_use_ends():
    def threads():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before, first, second = threads(), serial_blas(), serial_blas()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert threads() <= {1}
        assert threads() == before


def test_blas_is_serial_for_whichever_thread_asks():
    def threads_within():
        with serial_blas():
            return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as other:
        assert threads_within() <= {1}
        assert other.submit(threads_within).result() <= {1}
        assert threads_within() <= {1}
