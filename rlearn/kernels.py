"""Loops that run as plain Python on small inputs and compiled by numba on large ones, from one source.

A student's first call must not wait for a compiler, and a million rows must not wait for an interpreter.
"""

import contextlib
import functools
import sys
import types
from collections.abc import Callable
from typing import Any

# About the number of simple loop steps that Python does in the time that it takes to load a compiled kernel.
WORTH_COMPILING = 1_000_000


class Kernel:
    """Calling a kernel interprets it. `kernel.sized(steps)` gives the form that suits that much work.

    A kernel may call other kernels of its own file. numba's cache does not notice changes in other files.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.__doc__ = function.__doc__

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    def sized(self, steps: float) -> Callable[..., Any]:
        worth = WORTH_COMPILING / 25 if "numba" in sys.modules else WORTH_COMPILING  # most of the cost is the import
        return self.compiled if steps > worth or "compiled" in vars(self) else self.function

    @functools.cached_property
    def compiled(self) -> Callable[..., Any]:
        """Compiled once for each machine, and free of the interpreter's lock, so that threads run it in parallel."""
        import numba

        function, scope = self.function, dict(self.function.__globals__)
        for name in function.__code__.co_names:
            if isinstance(scope.get(name), Kernel):
                scope[name] = scope[name].compiled
        twin = types.FunctionType(function.__code__, scope, function.__name__, function.__defaults__)
        dispatcher: Any = numba.njit(twin, nogil=True, error_model="numpy")
        with contextlib.suppress(RuntimeError, OSError):  # no folder for the cache can be written
            dispatcher.enable_caching()
            dispatcher._cache = _OptionalCache(dispatcher._cache)
        return dispatcher


class _OptionalCache:
    """numba's cache of one kernel, where a file that cannot be read or written costs only a compilation."""

    def __init__(self, cache: Any) -> None:
        self._cache = cache

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return self._cache.load_overload(*arguments)
        except Exception:  # unpickling a damaged file can raise anything
            with contextlib.suppress(OSError):
                self._cache.flush()  # so that the next save replaces it
            return None

    def save_overload(self, *arguments: Any) -> None:
        with contextlib.suppress(Exception):
            self._cache.save_overload(*arguments)


def kernel(function: Callable[..., Any]) -> Kernel:
    return Kernel(function)
