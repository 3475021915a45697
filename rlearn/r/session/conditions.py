"""Raising and catching errors and warnings."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from rlearn.errors import RlearnError, RlearnWarning, warn
from rlearn.language.registry import Lazy, base, helper, items, last_invisible
from rlearn.language.values import RError, Vector, record_of, text, vec
from rlearn.r.session.state import current, invisible, pushed


class UnsupportedError(RlearnError, NotImplementedError):
    """A part of an R script that the porter could not translate has been reached."""


@helper
def unsupported(line: int, what: str) -> Any:
    """Stands where the porter left R untranslated."""
    raise UnsupportedError(f"Line {line} of the R script was not ported, because of {what}.")


def _sentence(parts: tuple[Any, ...]) -> str:
    """A condition stands for its message."""
    messages = (part.values[0] if "condition" in getattr(part, "classes", ()) else part for part in parts)
    return "".join(word for message in messages for word in vec(message).words())


@base("stop", shown="no")
def stop(*parts: Any, call: bool = True) -> None:  # noqa: ARG001 (Python's traceback always shows the call)
    raise RError(_sentence(parts))


@base("warning", shown="no")
def warning(*parts: Any, call: bool = True) -> str:  # noqa: ARG001
    warn(_sentence(parts))
    return _sentence(parts)


@base("stopifnot", shown="no")
def stopifnot(*dots: Any, **named: Any) -> None:
    """A condition's name is its message."""
    for number, (message, condition) in enumerate(items(dots, named), 1):
        if not (vec(condition).values == 1).all():
            raise RError(message or f"Condition {number} of stopifnot is not all TRUE.")


def _condition(kind: str, problem: BaseException) -> Vector:
    return record_of({"message": str(problem), "call": None}, classes=(f"simple{kind.title()}", kind, "condition"))


base("simpleError")(lambda message: _condition("error", RError(message)))
base("simpleWarning")(lambda message: _condition("warning", RError(message)))
base("conditionMessage")(lambda c: c.values[0])


@base("tryCatch", shown="sometimes")
def try_catch(expr: Lazy, *, error: Any = None, warning: Any = None, finally_: Lazy = None) -> Any:
    """A part that was not ported is never caught, or its handler would give a wrong result."""
    try:
        with nullcontext() if warning is None else warnings.catch_warnings(action="error", category=RlearnWarning):
            return expr()
    except UnsupportedError:
        raise
    except RlearnWarning as problem:
        if warning is None:
            raise
        return warning(_condition("warning", problem))
    except RlearnError as problem:
        if error is None:
            raise
        return error(_condition("error", problem))
    finally:
        if finally_ is not None:
            finally_()


@base("try", shown="sometimes")
def try_(expr: Lazy, silent: bool = False) -> Any:
    def failed(condition: Vector) -> Any:
        if not silent:
            print(f"Error: {condition.values[0]}", file=sys.stderr)
        return invisible(text([f"Error : {condition.values[0]}\n"], classes=("try-error",)))

    return try_catch(expr, error=failed)


@base("suppressWarnings", shown="sometimes")
def without_warnings(expr: Lazy) -> Any:
    with warnings.catch_warnings(action="ignore", category=RlearnWarning):
        return expr()


@base("message", shown="no")
def message(*parts: Any, append_lf: bool = True) -> None:
    if not current().muted:
        print(_sentence(parts), end="\n" if append_lf else "", file=sys.stderr)


@base("suppressMessages", shown="sometimes")
def without_messages(expr: Lazy) -> Any:
    with pushed(current().muted, expr):
        return expr()


@base("suppressPackageStartupMessages", shown="sometimes")
def without_startup_messages(expr: Lazy) -> Any:
    """A port loads no packages, so there are none to hide."""
    return expr()


@helper
@contextmanager
def exiting() -> Iterator[Callable[..., None]]:
    """Surrounds the body of a function, and gives it R's `on.exit`."""
    pending: list[Callable[[], Any]] = []

    def on_exit(expr: Lazy = None, add: Any = False, after: Any = True) -> None:
        if not add:
            pending.clear()
        if expr is not None:
            pending.insert(len(pending) if after else 0, expr)

    try:
        yield on_exit
    finally:
        hidden = list(last_invisible)
        for expr in pending:
            expr()
        last_invisible[:] = hidden
