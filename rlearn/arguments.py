"""Argument checks for public functions, driven by their own annotations.

`@checked` refuses unknown names with the right spelling, and enforces `Literal` choices, `bool`, `int`, `float`, `str`,
`Annotated[..., Range]`, and the outer kind of a `Mapping`, `Sequence` or `Callable`. Other annotations, and quoted
ones, are left to the function. Labelled arguments must have their rows in one order, unless marked `@unpaired`.
"""

import functools
import inspect
import math
import numbers
import types
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from typing import Annotated, Any, Literal, NamedTuple, ParamSpec, TypeAlias, TypeVar, Union, get_args, get_origin

import numpy as np

from rlearn.errors import ArgumentError, RlearnError, listing, shorten_traceback, suggest
from rlearn.pairing import by_position, check_same_rows, is_ported

P = ParamSpec("P")
T = TypeVar("T")


class Range(NamedTuple):
    """Bounds on a number. `strict` leaves the bounds themselves out."""

    low: float = -math.inf
    high: float = math.inf
    strict: bool = False

    def holds(self, value: float) -> bool:
        return self.low < value < self.high if self.strict else self.low <= value <= self.high

    def __str__(self) -> str:
        if self.high == math.inf:
            return f"above {self.low:g}" if self.strict else f"of at least {self.low:g}"
        return f"{'strictly ' if self.strict else ''}between {self.low:.10g} and {self.high:.10g}"


Count: TypeAlias = Annotated[int, Range(1)]
NonNegativeInt: TypeAlias = Annotated[int, Range(0)]
Positive: TypeAlias = Annotated[float, Range(0, strict=True)]
NonNegative: TypeAlias = Annotated[float, Range(0)]
Proportion: TypeAlias = Annotated[float, Range(0, 1)]
Level: TypeAlias = Annotated[float, Range(0, 1, strict=True)]

# R's habits that mean something else here.
_RENAMED = {"data": "newdata", "new_data": "newdata", "conf_level": "level", "level": "conf_level"}
_REFUSED = object()
_PLAIN = {bool: "True or False", int: "a whole number", float: "a number", str: "a string", type(None): "None"}
_CONTAINERS: dict[Any, str] = {Mapping: "a dict", Sequence: "a list", Callable: "a function"}
# Arguments whose rows are never set beside those of another argument.
_OWN_ROWS = ("newdata", "newx", "test", "rows", "centers", "tune_grid")


def checked(function: Callable[P, T]) -> Callable[P, T]:
    """Check each call of a public function against its signature."""
    rules = functools.cache(lambda: Rules(function))

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            with by_position() if any(map(is_ported, (*args, *kwargs.values()))) else nullcontext():
                positional, named = rules().check(args, kwargs)
                rules().check_rows(positional, named)
                return function(*positional, **named)
        except RlearnError as error:
            shorten_traceback(error)
            raise  # a bare raise adds no frame of its own

    return wrapper


def unpaired(*names: str) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Below `@checked`: the rows of these arguments need not match those of the others."""

    def mark(function: Callable[P, T]) -> Callable[P, T]:
        vars(function)["unpaired"] = names
        return function

    return mark


def passes_on(target: Callable[..., Any], *without: str) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Below `@checked`: its `**` stands for the optional parameters of `target`, which its help then lists."""

    def mark(function: Callable[P, T]) -> Callable[P, T]:
        vars(function)["passes_on"] = (target, without)
        return function

    return mark


def whole_signature(function: Callable[..., Any]) -> inspect.Signature:
    """The signature with its annotations, and with whatever the function `passes_on` spelled out."""
    own = getattr(function, "annotated_signature", None) or inspect.signature(function)
    target, without = getattr(function, "passes_on", (None, ()))
    if target is None:
        return own
    kept = {name: p for name, p in own.parameters.items() if p.kind is not p.VAR_KEYWORD}
    leading = {name: p for name, p in kept.items() if p.kind is not p.KEYWORD_ONLY}
    passed = {
        name: p.replace(kind=p.KEYWORD_ONLY)
        for name, p in whole_signature(target).parameters.items()
        if name not in without and (p.default is not p.empty or p.kind is p.KEYWORD_ONLY)
    }
    return own.replace(parameters=list((leading | passed | kept).values()))


class Rules:
    """What a function's signature allows. `title` is how messages name the function."""

    def __init__(self, function: Callable[..., Any], title: str | None = None) -> None:
        self.title = title or f"{function.__name__}()"
        everything = inspect.signature(function).parameters.values()
        self.parameters = {p.name: p for p in everything if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
        self.positional = [p.name for p in self.parameters.values() if p.kind is not p.KEYWORD_ONLY]
        self.required = [p.name for p in self.parameters.values() if p.default is p.empty]
        self.any_count = any(p.kind is p.VAR_POSITIONAL for p in everything)
        self.any_name = any(p.kind is p.VAR_KEYWORD for p in everything)
        self.unpaired = {*_OWN_ROWS, *getattr(function, "unpaired", ())}
        self.types = {name: p.annotation for name, p in self.parameters.items() if is_checkable(p.annotation)}

    def check(self, args: Sequence[Any], kwargs: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """The arguments in their normal form: choices spelled out, whole floats as integers."""
        args, kwargs = [_plain(value) for value in args], {name: _plain(value) for name, value in kwargs.items()}
        given = self.positional[: len(args)]
        if len(args) > len(given) and not self.any_count:
            raise ArgumentError(f"{self.title} got too many unnamed arguments. It takes: {self._offered()}.")
        for name in kwargs:
            if name in given:
                raise ArgumentError(self._given_twice(name, args[given.index(name)]))
            if name not in self.parameters and (not self.any_name or self._is_in_camel_case(name)):
                hint = suggest(_RENAMED[name] if _RENAMED.get(name) in self.parameters else name, self.parameters)
                raise ArgumentError(f"{self.title} has no argument {name!r}.{hint} It takes: {self._offered()}.")
        if missing := [name for name in self.required if name not in given and name not in kwargs]:
            raise ArgumentError(f"{self.title} needs {listing(missing)}.")
        if not args and self.positional and self.positional[0] in kwargs:  # a generic takes it only by position
            given, args = self.positional[:1], [kwargs.pop(self.positional[0])]
        positional = [self._value(name, value) for name, value in zip(given, args, strict=False)]
        return [*positional, *args[len(given) :]], {name: self._value(name, value) for name, value in kwargs.items()}

    def check_rows(self, args: Sequence[Any], kwargs: dict[str, Any]) -> None:
        if len(args) + len(kwargs) < 2:
            return
        further = (f"argument {number}" for number in range(len(self.positional) + 1, len(args) + 1))
        given = dict(zip((*self.positional, *further), args, strict=False)) | kwargs
        paired = {name: value for name, value in given.items() if name not in self.unpaired}
        check_same_rows({"the model" if name == "self" else name: value for name, value in paired.items()})

    def _given_twice(self, name: str, unnamed: Any) -> str:
        order = listing((each for each in self.positional if each not in ("self", "training")), 6)
        return (
            f"{self.title} got {name} twice: by name, and by position as {_shown(unnamed)}. "
            f"Unnamed arguments are taken in this order: {order}."
        )

    def _is_in_camel_case(self, name: str) -> bool:
        """Whether it is R's spelling of a parameter, such as trControl, which `**` should not pass on."""
        joined = [own.replace("_", "") for own in self.parameters if "_" in own.strip("_")]
        return not name.islower() and name.lower() in joined

    def _offered(self) -> str:
        return listing((name for name in self.parameters if name not in ("self", "training")), 30) or "no arguments"

    def _value(self, name: str, value: Any) -> Any:
        if name not in self.types:
            return value
        accepted = _accept(self.types[name], value)
        if accepted is _REFUSED:
            hint = _hint(self.types[name], value)
            raise ArgumentError(f"{name} must be {describe(self.types[name])}, not {_shown(value)}.{hint}")
        return accepted


def _hint(annotation: Any, refused: Any) -> str:
    """The nearest choice, or the share that a percentage stands for."""
    if isinstance(refused, str):
        return suggest(refused, _choices(annotation))
    is_share = any(kind in (Level, Proportion) for kind in (annotation, *get_args(annotation)))
    if is_share and isinstance(refused, int | float) and 5 <= refused < 100:
        return f" For {refused:g}%, write {refused / 100:g}."
    return ""


def _plain(value: Any) -> Any:
    """The R values of a ported script convert themselves."""
    return value.__rlearn__() if hasattr(type(value), "__rlearn__") else value


def choose(name: str, value: Any, choices: Iterable[str]) -> str:
    """The choice that `value` names or uniquely abbreviates, as R's `match.arg` finds it."""
    choices = list(choices)
    if (found := _match(value, choices)) is _REFUSED:
        options = listing(map(repr, choices), 40)
        raise ArgumentError(f"{name} must be one of {options}, not {_shown(value)}.{suggest(value, choices)}")
    return found


def describe(annotation: Any) -> str:
    """The values that a checkable annotation allows, in words."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return " or ".join(map(repr, parts)) if len(parts) < 3 else f"one of {listing(map(repr, parts), 40)}"
    if origin is Annotated:
        return f"{describe(parts[0])} {parts[1]}"
    if origin in _CONTAINERS:
        return _CONTAINERS[origin]
    return " or ".join(map(describe, parts)) if parts else _PLAIN[annotation]


def _shown(value: Any) -> str:
    return repr(value) if isinstance(value, str | int | float | None) else f"a {type(value).__name__}"


def is_checkable(annotation: Any) -> bool:
    origin = get_origin(annotation)
    if origin in (Union, types.UnionType):
        return all(map(is_checkable, get_args(annotation)))
    return origin in (Literal, Annotated, *_CONTAINERS) or annotation in _PLAIN


def _choices(annotation: Any) -> list[Any]:
    parts = get_args(annotation)
    return list(parts) if get_origin(annotation) is Literal else [c for part in parts for c in _choices(part)]


def _match(value: Any, choices: Sequence[Any]) -> Any:
    if not isinstance(value, str | numbers.Number):
        return _REFUSED
    if value in choices:
        return value
    longer = [c for c in choices if isinstance(c, str) and isinstance(value, str) and value and c.startswith(value)]
    return longer[0] if len(longer) == 1 else _REFUSED


def _is_kind(container: Any, value: Any) -> bool:
    """An array or a Series will do for a list."""
    if container is Sequence:
        return isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0 and not hasattr(value, "columns")
    return isinstance(value, container)


def _accept(annotation: Any, value: Any) -> Any:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return _match(value, parts)
    if origin is Annotated:
        number = _accept(parts[0], value)
        return number if number is not _REFUSED and parts[1].holds(number) else _REFUSED
    if origin in _CONTAINERS:
        return value if _is_kind(origin, value) else _REFUSED
    if parts:
        return next((found for part in parts if (found := _accept(part, value)) is not _REFUSED), _REFUSED)
    if annotation is bool:
        return bool(value) if isinstance(value, int | np.integer | np.bool_) and value in (0, 1) else _REFUSED
    if annotation in (int, float):
        if not isinstance(value, numbers.Real) or math.isnan(value):
            return _REFUSED
        return annotation(value) if annotation is float or float(value).is_integer() else _REFUSED
    return value if isinstance(value, annotation) else _REFUSED
