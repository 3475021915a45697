"""The script's variables by their R names, attached frames, options, and errors."""

import sys
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

from rlearn.errors import RlearnError, RlearnWarning, suggest, user_frame, warn
from rlearn.language.frames import column_at
from rlearn.language.registry import MISSING, VOCABULARY, Lazy, Symbol, base, helper, identifier, normal, utils
from rlearn.language.values import RError, Vector, is_data, record_of, text, vec
from rlearn.r.exchange import to_rlearn
from rlearn.report.settings import options as set_options, settings

RESERVED = ("r", "rl", "gg")
_python_names: dict[str, str] = {}
_attached: list[tuple[str, Any]] = []
_within: list[Any] = []


class UnsupportedError(RlearnError, NotImplementedError):
    """A part of an R script that the porter could not translate has been reached."""


@helper
def unsupported(line: int, what: str) -> Any:
    """Stands where the porter left R untranslated."""
    raise UnsupportedError(f"Line {line} of the R script was not ported, because of {what}.")


@helper
def renamed(names: dict[str, str]) -> None:
    """Record the Python names of R's variables, for formulas, `get` and `ls`."""
    _python_names.update(names)


def python_name(name: str) -> str:
    return _python_names.get(name) or identifier(name) + "_" * (name in RESERVED)


def _scopes() -> Iterator[Mapping[str, Any]]:
    """The variables of the running function, of the running functions that define it, and of the script."""
    inner: FrameType = user_frame()[0]
    yield inner.f_locals
    outer = inner.f_back
    while outer is not None:
        if any(constant is inner.f_code for constant in outer.f_code.co_consts):
            yield (inner := outer).f_locals
        outer = outer.f_back
    yield inner.f_globals


def member(container: Any, name: str) -> Any:
    """A frame's column or a list's element by its exact name, or MISSING."""
    if name not in (names := _names_in(container)):
        return MISSING
    position = names.index(name)
    return (
        normal(column_at(container, position))
        if isinstance(container, pd.DataFrame)
        else vec(container).element(position)
    )


def lookup(name: str) -> Any:
    """The script's variable, else an attached column, else MISSING."""
    if _within and (found := member(_within[-1], name)) is not MISSING:
        return found
    wanted = python_name(name)
    for scope in _scopes():
        if scope.get(wanted, MISSING) is not MISSING:
            return scope[wanted]
    return next((found for _, x in reversed(_attached) if (found := member(x, name)) is not MISSING), MISSING)


@base("get")
def get(x: str) -> Any:
    from rlearn.r.loading.datasets import find

    if (found := lookup(x)) is MISSING and (found := find(x)) is MISSING:
        if x in VOCABULARY:
            return VOCABULARY[x].function
        known = [*user_frame()[0].f_globals, *_attached_names()]
        raise RError(f"There is no object {x!r}.{suggest(x, known)}")
    return found


@base("exists")
def exists(x: str) -> bool:
    from rlearn.r.loading.datasets import offered_by

    return lookup(x) is not MISSING or x in VOCABULARY or x in offered_by("datasets")


@base("assign", shown="no")
def assign(x: str, value: Any) -> Any:
    """Python cannot add to a function's variables, so this always assigns at the top level."""
    user_frame()[0].f_globals[python_name(x)] = value
    _python_names.setdefault(x, python_name(x))
    return value


class Workspace:
    """What a formula sees of a ported script: its variables under their R names, in rlearn's types.

    It is no `Mapping`, whose inherited methods would pass for the user's own frame.
    """

    def _found(self, name: str) -> Any:
        from rlearn.r.loading.datasets import find

        return find(name) if (found := lookup(name)) is MISSING else found

    def __contains__(self, name: str) -> bool:
        return self._found(name) is not MISSING

    def __getitem__(self, name: str) -> Any:
        return to_rlearn(self._found(name))

    def get(self, name: str) -> Any:
        return None if (found := self._found(name)) is MISSING else to_rlearn(found)

    def keys(self) -> list[str]:
        names = [name for scope in _scopes() for name in _variables(scope)]
        return [name for name in (*names, *_attached_names()) if lookup(name) is not MISSING]

    def items(self) -> list[tuple[str, Any]]:
        return [(name, self[name]) for name in self.keys()]


def _attached_names() -> list[str]:
    return [name for _, x in _attached for name in _names_in(x)]


def _names_in(container: Any) -> list[str]:
    if isinstance(container, pd.DataFrame):
        return container.columns.tolist()
    return [] if (names := vec(container).names) is None else names.tolist()


def _variables(scope: Mapping[str, Any]) -> list[str]:
    r_names = {python: name for name, python in _python_names.items()}
    ours = (
        name
        for name, value in scope.items()
        if name[0] != "_" and not isinstance(value, type(sys)) and name not in _NOTEBOOK
    )
    return [r_names.get(name, name) for name in ours]


_NOTEBOOK = ("In", "Out", "get_ipython", "exit", "quit", "open")


@base("ls objects")
def ls(*, all_names: bool = False) -> Any:
    from rlearn.language.vectors import sort

    return sort(text(name for name in _variables(user_frame()[0].f_locals) if all_names or not name.startswith(".")))


@base("rm remove", shown="no")
def rm(*names: Symbol, list: Vector | None = None) -> None:
    for name in (*names, *(() if list is None else list.values)):
        if user_frame()[0].f_locals.pop(python_name(name), MISSING) is MISSING:
            warn(f"There is no object {name!r} to remove.")


@base("attach", shown="no", spelled="all")
def attach(what: Any, *, warn_conflicts: bool = True, called: list[str] | None = None) -> None:
    if warn_conflicts and (
        masked := [name for name in _names_in(what) if python_name(name) in user_frame()[0].f_globals]
    ):
        warn(f"The script's own variables hide these attached columns: {', '.join(masked)}.")
    _attached.append(((called or [""])[0], what))


@base("detach", shown="no")
def detach(name: Symbol = None, *, unload: bool = False) -> None:
    if unload or str(name).startswith("package:"):
        return  # a port loads no packages
    places = [i for i, (label, _) in enumerate(_attached) if name in (None, label)]
    if not places:
        raise RError(f"{name or 'Nothing'} is not attached.")
    del _attached[places[-1]]


@contextmanager
def attached_for(data: Any) -> Iterator[None]:
    """Put a frame's columns in front of all variables."""
    _within.append(data)
    try:
        yield
    finally:
        _within.pop()


class Mask:
    """The `d` of `lambda d: d["x"] > 1`: a frame's columns, in front of the script's variables."""

    def __init__(self, data: Any, added: Mapping[str, Any]) -> None:
        self.data, self.added = data, added

    def __getitem__(self, name: str) -> Any:
        found = self.get(name, MISSING)
        if found is MISSING and not exists(name) and isinstance(self.data, pd.DataFrame):
            raise RError(f"There is no column {name!r}.{suggest(name, self.data.columns)}")
        return get(name) if found is MISSING else found

    def get(self, name: str, variable: Any) -> Any:
        """The column if there is one, else the script's variable of that name."""
        found = self.added[name] if name in self.added else member(self.data, name)
        return variable if found is MISSING else found


masks: list[Mask] = []


def evaluated(expression: Any, data: Any, added: Mapping[str, Any] | None = None) -> Any:
    """The value of a masked argument. A constant is written without its lambda."""
    if not callable(expression):
        return expression
    masks.append(Mask(data, added or {}))
    try:
        return normal(expression(masks[-1]))
    finally:
        masks.pop()


def own_method(generic: str, x: Any) -> Any:
    """The script's S3 method for a value, such as its function `print.myclass`."""
    from rlearn.r.adapter.fields import class_of

    classes = x.classes if isinstance(x, Vector) else () if is_data(x) or isinstance(x, str) else class_of(x)
    found = (lookup(f"{generic}.{name}") for name in classes)
    return next(
        (method for method in found if callable(method) and method.__code__ is not user_frame()[0].f_code), None
    )


@base("UseMethod", shown="sometimes")
def use_method(generic: str) -> Any:
    import inspect

    from rlearn.language.properties import class_

    names, rest, options, values = inspect.getargvalues(user_frame()[0])
    for name in (*class_(values[names[0]]).values, "default"):
        if callable(method := lookup(f"{generic}.{name}")):
            given = [values[name] for name in names if values[name] is not MISSING]
            return method(*given, *values.get(rest or "", ()), **values.get(options or "", {}))
    raise RError(f"{generic} has no method for a value of class {class_(values[names[0]]).values[0]}.")


@base("options", shown="no")
def options(
    *old: Any,
    digits: int | None = None,
    width: int | None = None,
    scipen: int | None = None,
    warn: int | None = None,
    strings_as_factors: bool = False,
) -> Vector:
    if strings_as_factors:
        raise RError("R no longer has the option stringsAsFactors = TRUE. Pass it to read.csv or data.frame.")
    if warn is not None:
        warnings.simplefilter("ignore" if warn < 0 else "default" if warn < 2 else "error", RlearnWarning)
    restored = {name: int(value) for part in old for name, value in part.pairs()}
    return record_of(set_options(**{"digits": digits, "width": width, "scipen": scipen} | restored))


@base("getOption")
def get_option(x: str, default: Any = None) -> Any:
    return vars(settings).get(x, default)


def _sentence(parts: tuple[Any, ...]) -> str:
    return "".join(
        word
        for part in parts
        for word in (
            vec(part).take(np.arange(1)) if getattr(part, "classes", ())[-1:] == ("condition",) else vec(part)
        ).words()
    )


@base("stop", shown="no")
def stop(*parts: Any, call: bool = True) -> None:  # noqa: ARG001 (Python's traceback always shows the call)
    raise RError(_sentence(parts))


@base("warning", shown="no")
def warning(*parts: Any, call: bool = True) -> str:  # noqa: ARG001
    warn(_sentence(parts))
    return _sentence(parts)


@base("stopifnot", shown="no")
def stopifnot(*conditions: Any) -> None:
    for number, condition in enumerate(conditions, 1):
        if not (vec(condition).values == 1).all():
            raise RError(f"Condition {number} of stopifnot is not all TRUE.")


def _condition(kind: str, problem: BaseException) -> Vector:
    return record_of({"message": str(problem), "call": None}, classes=(f"simple{kind.title()}", kind, "condition"))


base("conditionMessage")(lambda c: c.values[0])


@contextmanager
def _warnings(action: Any) -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter(action, RlearnWarning)
        yield


@base("tryCatch", shown="sometimes")
def try_catch(expr: Lazy, *, error: Any = None, warning: Any = None, finally_: Lazy = None) -> Any:
    """A part that was not ported is never caught, or its handler would give a wrong result."""
    try:
        with _warnings("default" if warning is None else "error"):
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
    from rlearn.r.output.printing import invisible

    def failed(condition: Vector) -> Any:
        if not silent:
            print(f"Error: {condition.values[0]}", file=sys.stderr)
        return invisible(text([f"Error : {condition.values[0]}\n"], classes=("try-error",)))

    return try_catch(expr, error=failed)


@base("suppressWarnings suppressMessages suppressPackageStartupMessages", shown="sometimes")
def quietly(expr: Lazy) -> Any:
    with _warnings("ignore"):
        return expr()


@base("proc.time")
def proc_time() -> Vector:
    return Vector(np.round([time.process_time(), 0, time.perf_counter()], 3), names=["user", "system", "elapsed"])


@base("system.time")
def system_time(expr: Lazy) -> Vector:
    start = proc_time()
    expr()
    return start.shaped(np.round(proc_time().values - start.values, 3))


base("Sys.sleep", shown="no")(lambda time_: time.sleep(float(time_)))
base("interactive")(lambda: hasattr(sys, "ps1"))
base("quit q", shown="no")(lambda: sys.exit())
utils("flush.console", shown="no")(lambda: sys.stdout.flush())
