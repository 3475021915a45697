"""Formulas read R strictly: what R would recycle, or turn into NA with a warning, is a mistake in a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rlearn.errors import FormulaError, LimitError, warn

MAX_LEVELS = 100_000
MAX_SEQUENCE = 20_000_000
_strict = ContextVar("strict", default=False)


@contextmanager
def strictly() -> Iterator[None]:
    token = _strict.set(True)
    try:
        yield
    finally:
        _strict.reset(token)


def is_strict() -> bool:
    return _strict.get()


def tolerate(problem: str) -> None:
    """Go on with NA, as R does, unless this is a formula."""
    if is_strict():
        raise FormulaError(f"{problem}.")
    warn(f"{problem}, so the result is NA.")


def check_level_count(count: int) -> None:
    if count > MAX_LEVELS:
        raise LimitError(
            f"it has {count:,} distinct values, and a factor may have {MAX_LEVELS:,} levels. "
            "Is it an identifier? Leave it out of the formula."
        )
