"""What takes the place of the clock and of the picture files in a trial, so that runs are quick and alike."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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
