"""What stands in for the clock and for chance in a trial, so that its runs are quick and alike."""

import itertools
import random
import secrets
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

_TICK = 2**-7  # seconds, exact in binary


@contextmanager
def replaced(owner: object, name: str, value: object) -> Iterator[None]:
    before = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)


@contextmanager
def replaced_in_vocabulary(original: object, value: object) -> Iterator[None]:
    """Replace an object under any name that a module of R's vocabulary has for it."""
    modules = [module for name, module in sys.modules.items() if name.startswith(("rlearn.r.", "rlearn.language."))]
    with ExitStack() as stack:
        for module in modules:
            for name in [name for name, held in vars(module).items() if held is original]:
                stack.enter_context(replaced(module, name, value))
        yield


@contextmanager
def without_chance() -> Iterator[None]:
    """The seed of `set.seed(NULL)` and the names of temporary files are the same in every run."""
    seeds, files = random.Random(0), random.Random(0)
    with (
        replaced(secrets, "randbits", seeds.getrandbits),
        replaced(uuid, "uuid4", lambda: uuid.UUID(int=files.getrandbits(128))),
        replaced(tempfile, "mkdtemp", _first_free(tempfile.mkdtemp)),
    ):
        yield


def _first_free(make_folder: Callable[..., str]) -> Callable[..., str]:
    def call(*arguments: Any, **named: Any) -> str:
        folder = Path(make_folder(*arguments, **named))
        places = (folder.with_name(f"rlearn-folder-{number}") for number in itertools.count())
        return str(folder.rename(next(place for place in places if not place.exists())))

    return call


class Clock:
    """The module `time`, with a clock that moves by a tick when it is read, and never makes anyone wait."""

    def __init__(self, start: float) -> None:
        self.start, self.elapsed = start, 0.0

    def perf_counter(self) -> float:
        self.elapsed += _TICK
        return self.elapsed

    process_time = monotonic = perf_counter

    def time(self) -> float:
        return self.start + self.perf_counter()

    def sleep(self, seconds: float) -> None:
        self.elapsed += seconds

    def __getattr__(self, name: str) -> Any:
        return getattr(time, name)
