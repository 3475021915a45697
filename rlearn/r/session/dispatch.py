"""A script's own S3 methods."""

import inspect
from collections.abc import Callable
from typing import Any

from rlearn.core.scope import caller
from rlearn.language.host import Formula
from rlearn.language.properties import class_, mode, typeof
from rlearn.language.registry import MISSING, F, base, callable_from_r
from rlearn.language.values import RError, Vector, is_data
from rlearn.r.session.variables import lookup

_BUILT_IN: dict[str, Callable[..., Any]] = {}


def method(name: str) -> Callable[[F], F]:
    """Enter one of R's own S3 methods, such as "print.ecdf". A script's function of that name comes first."""

    def enter(function: F) -> F:
        _BUILT_IN[name] = callable_from_r(function, shown=True)
        return function

    return enter


def own_method(generic: str, x: Any) -> Callable[..., Any] | None:
    """The script's S3 method for a value, such as its function `print.myclass`, unless that is the caller."""
    if is_data(x) or isinstance(x, str):
        classes = x.classes if isinstance(x, Vector | Formula) else ()
    else:
        classes = tuple(class_(x).values)
    for name in classes:
        method = lookup(f"{generic}.{name}")
        if callable(method) and method.__code__ is not getattr(caller(), "f_code", None):
            return method
        if f"{generic}.{name}" in _BUILT_IN:
            return _BUILT_IN[f"{generic}.{name}"]
    return None


@base("UseMethod", shown="sometimes")
def use_method(generic: str) -> Any:
    frame = caller()
    if frame is None or not inspect.getargvalues(frame).args:
        raise RError("UseMethod belongs inside a function that has an argument.")
    names, rest, options, values = inspect.getargvalues(frame)
    classes = class_(values[names[0]]).values
    first = values[names[0]]
    implicit = [typeof(first), mode(first)] if is_data(first) and not getattr(first, "classes", ()) else []
    for name in (*classes, *(() if "data.frame" in classes else implicit), "default"):
        if callable(method := lookup(f"{generic}.{name}")):
            given = [values[name] for name in names if values[name] is not MISSING]
            return method(*given, *values.get(rest or "", ()), **values.get(options or "", {}))
    raise RError(f"{generic} has no method for a value of class {classes[0]}.")
