"""A script's own S3 methods."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from rlearn.core.scope import caller
from rlearn.language.host import Formula
from rlearn.language.matching import matched
from rlearn.language.properties import class_, mode, typeof
from rlearn.language.registry import MISSING, F, base, callable_from_r, helper
from rlearn.language.values import RError, Vector, is_data, vec
from rlearn.r.session.state import current, pushed
from rlearn.r.session.variables import lookup, python_name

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


class _Call(NamedTuple):
    """A running call of a generic function, with its arguments as they were given."""

    subject: Any
    arguments: tuple[Any, ...]
    named: dict[str, Any]


class _Dispatched(Exception):
    """Carries a method's value out of its generic, which ends at `UseMethod`."""


def _bound(function: Callable[..., Any], arguments: tuple[Any, ...], named: dict[str, Any]) -> tuple[list[Any], Any]:
    """The arguments of a script's function, matched as R matches them, as a Python call takes them."""
    parameters = inspect.signature(function).parameters.values()
    leading = [p for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD]
    later = [p.name for p in parameters if p.kind is p.KEYWORD_ONLY]
    given = [*((None, [value]) for value in arguments), *((name, [value]) for name, value in named.items())]
    bound, _, rest = matched(given, [p.name for p in leading], (), later, spell=python_name)
    if rest and all(p.kind is not p.VAR_POSITIONAL for p in parameters):
        raise RError(f"The function {function.__name__} has no place for the argument {rest[0][0] or 'at the end'}.")
    values = [bound.pop(p.name, [MISSING if p.default is p.empty else p.default])[0] for p in leading]
    values += [value for name, (value,) in rest if name is None]
    return values, {name: value for name, (value,) in (*bound.items(), *rest) if name is not None}


@helper
def generic(function: Callable[..., Any]) -> Callable[..., Any]:
    """Marks a function that calls `UseMethod`, which hands a method the arguments as they were given."""

    @functools.wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        values, options = _bound(function, arguments, named)
        subject = next((value for value in (*values[:1], *arguments, *named.values()) if value is not MISSING), None)
        with pushed(current().generic_calls, _Call(subject, arguments, named)):
            try:
                return function(*values, **options)
            except _Dispatched as ended:
                return ended.args[0]

    return call


def _dispatch_classes(x: Any) -> list[str]:
    """A value without a class of its own is known by its shape, then its type, then its mode."""
    classes = class_(x).words()
    if not is_data(x) or "data.frame" in classes or not vec(x).is_plain:
        return classes
    return [*(name for name in classes if name in ("matrix", "array")), typeof(x), mode(x)]


@base("UseMethod", shown="sometimes")
def use_method(generic: str, object: Any = MISSING) -> NoReturn:
    if not current().generic_calls:
        raise RError("UseMethod belongs inside a function that r.generic marks.")
    subject, arguments, named = current().generic_calls[-1]
    classes = _dispatch_classes(subject if object is MISSING else object)
    for name in (*classes, "default"):
        if callable(method := lookup(f"{generic}.{name}")):
            values, options = _bound(method, arguments, named)
            raise _Dispatched(method(*values, **options))
    raise RError(f"{generic} has no method for a value of class {classes[0]}.")
