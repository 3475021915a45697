"""How an R function is declared, and how R's arguments reach its Python parameters."""

import functools
import inspect
import types
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import numpy as np

from rlearn.arrays import Floats
from rlearn.errors import FormulaError, listing, suggest
from rlearn.formula.variables import Factor, Value, as_character, as_vector

F = TypeVar("F", bound=Callable[..., Any])
Kind = Literal["plain", "summary", "learner", "across rows"]


@dataclass(frozen=True)
class RFunction:
    """An entry of the table.

    A "summary" (`mean`) is computed once, on the training data, and remembered. A "learner" (`poly`) returns a
    transform that is fitted to the training data and then applied to its variables, then and at every prediction.
    A function that works "across rows" (`rank`) cannot be replayed on new data.
    """

    name: str
    compute: Callable[..., Any]
    kind: Kind

    @functools.cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.compute).parameters.values())

    def match(self, arguments: Sequence[tuple[str | None, Any]]) -> tuple[list[Any], dict[str, Any]]:
        """Match arguments as R does: exact names, then unique prefixes, then positions."""
        ordinary = {p.name: p for p in self._parameters if p.kind is not p.VAR_POSITIONAL}
        named = {self._full_name(name, list(ordinary)): value for name, value in arguments if name is not None}
        unnamed = [value for name, value in arguments if name is None]
        positional = []
        for p in self._parameters:
            if p.kind is p.VAR_POSITIONAL:
                positional += [value for value in unnamed if value is not None]
                unnamed = []
            else:
                if p.name not in named and unnamed and p.kind is not p.KEYWORD_ONLY:
                    named[p.name] = unnamed.pop(0)
                given = named.pop(p.name, None)
                value = p.default if given is None else _convert(given, p.annotation, p.name)
                if value is p.empty:
                    raise FormulaError(f"the argument {p.name.replace('_', '.')} is missing.")
                if p.kind is p.KEYWORD_ONLY:
                    named[p.name] = value
                else:
                    positional.append(value)
        if unnamed:
            raise FormulaError(f"{self.name} takes at most {len(positional)} unnamed arguments.")
        return positional, named

    def _full_name(self, name: str, parameters: list[str]) -> str:
        spelled = name.replace(".", "_").lower()
        if spelled in parameters:
            return spelled
        longer = [parameter for parameter in parameters if parameter.startswith(spelled)]
        if len(longer) == 1:
            return longer[0]
        known = [parameter.replace("_", ".") for parameter in parameters]
        raise FormulaError(f"{self.name} has no argument {name!r}.{suggest(name, known)} It takes: {listing(known)}.")


FUNCTIONS: dict[str, RFunction] = {}


def r_function(*names: str, kind: Kind = "plain") -> Callable[[F], F]:
    """Enter a function in the table. Its annotations say how each R value is converted."""

    def register(compute: F) -> F:
        FUNCTIONS.update({name: RFunction(name, compute, kind) for name in names})
        return compute

    return register


def _convert(value: Value, annotation: Any, name: str) -> Any:
    options = get_args(annotation) if get_origin(annotation) in (Union, types.UnionType) else (annotation,)
    if Floats in options:
        return as_vector(value)
    if Factor in options and np.ndarray not in options:
        return as_character(value)
    if options[0] not in (bool, int, float, str):
        return value
    if len(value) != 1:
        raise FormulaError(f"{name} must be a single value, not {len(value)}.")
    if options[0] is str:
        return as_character(value).strings()[0]
    if not np.isfinite(number := as_vector(value)[0]):
        raise FormulaError(f"{name} must be a finite number.")
    return options[0](number)
