"""Small work runs on one BLAS thread, and no call leaves the process's setting changed."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import scipy.linalg  # noqa: F401
from threadpoolctl import threadpool_info, threadpool_limits

import rlearn as rl
from rlearn.engines import least_squares, scoring
from rlearn.running import one_blas_thread

CARS = rl.data("mtcars")


def thread_counts():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


@pytest.fixture(autouse=True)
def two_threads():
    with ThreadPoolExecutor(1) as pool:  # threadpoolctl obeys only the thread that set a limit, while that lives
        limit = pool.submit(threadpool_limits, 2, "blas").result()
    with limit:
        if thread_counts() != {2}:
            pytest.skip("This BLAS has no threads to set.")
        yield


def test_the_first_call_in_may_be_the_first_out():
    entered, may_leave = threading.Event(), threading.Event()

    def second():
        with one_blas_thread():
            entered.set()
            may_leave.wait(30)

    thread = threading.Thread(target=second)
    with one_blas_thread():
        thread.start()
        entered.wait(30)
    may_leave.set()
    thread.join()
    assert thread_counts() == {2}


def test_concurrent_fits_and_failures_leave_the_setting():
    def work(number):
        if number % 3:
            return rl.confint(rl.glm("am ~ wt", rl.binomial, CARS))
        with pytest.raises(rl.DataError):
            return rl.glm("mpg ~ wt", rl.binomial, CARS)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(16)))
    assert thread_counts() == {2}


@pytest.mark.parametrize(
    ("module", "name", "work"),
    [
        (least_squares, "_solution", lambda: rl.step(rl.lm("mpg ~ wt + qsec + drat", CARS), trace=0)),
        (scoring, "solve", lambda: rl.glm("am ~ wt", rl.binomial, CARS).confint()),
    ],
)
def test_small_work_has_one_thread(module, name, work, monkeypatch):
    seen, original = set(), getattr(module, name)

    def watched(*arguments, **options):
        seen.update(thread_counts())
        return original(*arguments, **options)

    monkeypatch.setattr(module, name, watched)
    work()
    assert seen == {1}


def test_a_blas_that_loads_during_a_call_is_limited_and_restored():
    program = """
import numpy
from threadpoolctl import threadpool_info
from rlearn.running import one_blas_thread, threads_for
counts = lambda: {library["num_threads"] for library in threadpool_info()}
before = counts()
with threads_for(10, 2), one_blas_thread():
    assert counts() == {1}
assert counts() == before
"""
    subprocess.run([sys.executable, "-c", program], check=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "2"})
