"""Long work: a progress bar where somebody is watching, and threads on all cores."""

import functools
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeVar

from rlearn.errors import collected_warnings, warn

T = TypeVar("T")
R = TypeVar("R")
SECONDS_BEFORE_BAR = 2
_FEW_ROWS, _FEW_COLUMNS = 3_000, 200

_state = threading.local()
_in_charge = threading.RLock()


def is_watched() -> bool:
    return "ipykernel" in sys.modules or bool(getattr(sys.stderr, "isatty", bool)())


@contextmanager
def progress(total: int | None, title: str) -> Iterator[Callable[[int], None]]:
    """Yields `advance(steps)`. A bar appears after two seconds, on a terminal or in a notebook, for the outermost task.

    Return to Python and advance at least every half second or so: that is also when Ctrl-C takes effect.
    """
    nested, start, done, bar = getattr(_state, "busy", False), time.monotonic(), 0, None
    lock = threading.Lock()  # threads that advance at once would each open a bar

    def advance(steps: int) -> None:
        nonlocal done, bar
        with lock:
            done += steps
            if bar is not None:
                bar.update(steps)
            elif not nested and time.monotonic() - start > SECONDS_BEFORE_BAR and is_watched():
                from tqdm import tqdm

                bar = tqdm(total=total, initial=done, desc=title, leave=False, unit="")

    _state.busy = True
    try:
        yield advance
    finally:
        _state.busy = nested
        if bar is not None:
            bar.close()


def cores() -> int:
    """The threads that this task may use: one, if it is itself one of several threads."""
    if getattr(_state, "worker", False):
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def _blas_libraries(with_scipy: bool) -> Any:
    """scipy has a BLAS of its own, which must be loaded to be found. Work that has no use for it does not load it."""
    from threadpoolctl import ThreadpoolController

    if with_scipy:
        import scipy.linalg  # noqa: F401  another thread may be halfway through loading it

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def _one_thread() -> Iterator[None]:
    """The setting may be the whole process's, so one thread at a time is in charge of lowering and restoring it."""
    if not _in_charge.acquire(blocking=False):
        yield
        return
    try:
        with _blas_libraries("scipy.linalg.blas" in sys.modules).limit(limits=1):
            yield
    finally:
        _in_charge.release()


def one_blas_thread(wanted: bool = True) -> AbstractContextManager[None]:
    """BLAS threads cost more than they give on cache-sized blocks, and beside threads of our own."""
    import scipy.linalg  # noqa: F401

    return _one_thread() if wanted else nullcontext()


def threads_for(rows: int, columns: int) -> AbstractContextManager[None]:
    """One BLAS thread for small data. On a busy machine each small product would wait for a thread's turn to run."""
    return _one_thread() if rows <= _FEW_ROWS and columns <= _FEW_COLUMNS else nullcontext()


def _with_warnings(work: Callable[[T], R], item: T) -> tuple[R, list[str]]:
    """A worker's stack has no line of the user's, so its warnings are left to the calling thread."""
    with collected_warnings() as messages:
        return work(item), messages


def each(work: Callable[[T], R], items: Iterable[T], title: str, parallel: bool = True) -> list[R]:
    """`work` of each item, in order, with progress. Threads pay only where the work releases the interpreter's lock.

    Draw whatever is random beforehand, so that the result does not depend on the number of cores.
    """
    items, results = list(items), []
    with progress(len(items), title) as advance:
        if not parallel or min(cores(), len(items)) < 2:
            for item in items:
                results.append(work(item))
                advance(1)
            return results
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(cores(), initializer=lambda: vars(_state).update(busy=True, worker=True))
        try:
            with one_blas_thread():
                for result, messages in pool.map(functools.partial(_with_warnings, work), items):
                    for message in messages:
                        warn(message)
                    results.append(result)
                    advance(1)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
    return results
