"""The errors and warnings that rlearn raises, and the helpers that word them."""

import sys
import threading
import traceback
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import FrameType, TracebackType


class RlearnError(Exception):
    """Base of every error that rlearn raises for bad input.

    >>> try:
    ...     lm("mpg ~ weight", data("mtcars"))
    ... except RlearnError as error:
    ...     print(type(error).__name__)
    FormulaError
    """


class FormulaError(RlearnError, ValueError):
    """A formula or R expression is malformed, or names something that does not exist.

    >>> lm("mpg ~ wt +", data("mtcars"))
    Traceback (most recent call last):
    rlearn.errors.FormulaError: The text ends too early...
    """


class DataError(RlearnError, ValueError):
    """The data cannot be used as they are.

    >>> lm("mpg ~ log(am)", data("mtcars"))
    Traceback (most recent call last):
    rlearn.errors.DataError: log(am) is infinite in 19 rows...
    """


class ArgumentError(RlearnError, TypeError, ValueError):
    """An argument is unknown, missing or has a value that is not allowed.

    >>> fit("mpg ~ wt", data("mtcars"), method="LM")
    Traceback (most recent call last):
    rlearn.errors.ArgumentError: There is no method 'LM'. Did you mean 'lm'?...
    """


class LimitError(RlearnError, ValueError):
    """The input is past a stated limit of size or nesting.

    >>> lm("mpg ~ " + "(" * 500 + "wt" + ")" * 500, data("mtcars"))
    Traceback (most recent call last):
    rlearn.errors.LimitError: The expression is nested more than 100 levels deep.
    """


class MissingExtraError(RlearnError, ImportError):
    """An optional library is not installed."""


class UnknownNameError(RlearnError, AttributeError):
    """rlearn, or one of its objects, has nothing under this name.

    >>> rlearn.TukeyHSD
    Traceback (most recent call last):
    rlearn.errors.UnknownNameError: rlearn has no 'TukeyHSD'. Did you mean 'tukey_hsd'?
    """

    def __init__(self, *arguments: object) -> None:
        super().__init__(*arguments)
        self.name = None  # left unset, Python 3.12 and later would add a second suggestion


class RlearnWarning(UserWarning):
    """A result was computed, but needs care.

    >>> import warnings
    >>> warnings.simplefilter("ignore", RlearnWarning)
    """


def _users_depth() -> int:
    """The `stacklevel` at which our caller's warning points to the user's line, or else to the first outside rlearn."""
    frames = [frame for frame, _ in traceback.walk_stack(sys._getframe(1))]
    outside = {depth: frame for depth, frame in enumerate(frames, 1) if not _is_on_our_behalf(frame)}
    users = [depth for depth, frame in outside.items() if not _is_installed(frame)]
    return min(users or outside, default=1)


def _is_on_our_behalf(frame: FrameType) -> bool:
    return is_ours(frame) or frame.f_globals.get("__name__") == "contextlib"


def _is_installed(frame: FrameType) -> bool:
    """Whether the code is Python's own or a library's, such as `DataFrame.pipe`."""
    file = frame.f_code.co_filename
    return file.startswith((sys.prefix, sys.base_prefix, "<frozen ")) or "site-packages" in file


def is_ours(frame: FrameType) -> bool:
    # A docstring example runs under its module's name, but from a file called "<doctest ...>".
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    return package == "rlearn" and not frame.f_code.co_filename.startswith("<doctest")


def shorten_traceback(error: RlearnError) -> None:
    """End the traceback at the user's own last line. `python -X dev` keeps it whole."""
    if sys.flags.dev_mode:
        return
    steps, step = [], error.__traceback__
    while step is not None:
        steps.append(step)
        step = step.tb_next
    error.__traceback__ = None
    for step in reversed(steps):
        if not is_ours(step.tb_frame) and not _is_installed(step.tb_frame):
            error.__traceback__ = TracebackType(error.__traceback__, step.tb_frame, step.tb_lasti, step.tb_lineno)


_collector = threading.local()


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Gather this thread's warnings instead of showing them."""
    outer, _collector.messages = getattr(_collector, "messages", None), []
    try:
        yield _collector.messages
    finally:
        _collector.messages = outer


@contextmanager
def distinct_warnings() -> Iterator[None]:
    """Give each warning once, however often it is raised."""
    with collected_warnings() as messages:
        yield
    for message in dict.fromkeys(messages):
        warn(message)


def warn(message: str) -> None:
    """Warn at the user's own line."""
    if (collected := getattr(_collector, "messages", None)) is not None:
        collected.append(message)
        return
    warnings.warn(message, RlearnWarning, stacklevel=_users_depth())


def require(module: str, user: str, extra: str) -> None:
    """Say what to install if an optional library is missing."""
    import importlib.util

    if importlib.util.find_spec(module) is None:
        library = {"skimage": "scikit-image"}.get(module, module)
        raise MissingExtraError(
            f'{user} needs {library}: pip install {library}, or install rlearn with its "{extra}" extra.'
        )


def suggest(name: object, candidates: Iterable[object]) -> str:
    """The sentence " Did you mean 'x'?" for the nearest candidate, or nothing when none is near."""
    import difflib

    def skeleton(text: object) -> str:
        return "".join(character for character in str(text)[:100].casefold() if character.isalnum())

    by_skeleton = {skeleton(candidate): str(candidate) for candidate in candidates}
    nearest = difflib.get_close_matches(skeleton(name), by_skeleton, n=1, cutoff=0.6)
    return f" Did you mean {by_skeleton[nearest[0]]!r}?" if nearest else ""


def listing(items: Iterable[object], most: int = 12) -> str:
    """Items joined by commas, cut short when there are many."""
    words = [str(item) for item in items]
    rest = f", and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def counted(count: int, noun: str) -> str:
    """ "1 row", "3 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
