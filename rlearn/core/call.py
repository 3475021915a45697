"""R's spelling of the user's arguments, for the Call block and other labels."""

from typing import Any

import numpy as np
import pandas as pd

from rlearn.core.scope import Scope, Variables, mentioned_names
from rlearn.datasets import bundled_name
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Argument, Call, Constant, Field, Name, Node, Unary
from rlearn.syntax.parser import parse

EXPRESSION_ARGUMENTS = ("subset", "weights", "offset")
_LONGEST_LITERAL = 12


def spelling(name: str, value: Any, env: Variables) -> Node:
    """An argument as R would show it: a literal, else the variable that holds it, else the argument's own name.

    An object can spell itself by offering `r_expression()`.
    """
    if isinstance(value, str) and name in EXPRESSION_ARGUMENTS:
        return parse(value)
    if name == "na_action":
        return Name(f"na.{value}")
    if name == "subset" and _is_short(value) and all(type(item) is int for item in value):
        value = [position + 1 for position in value]  # R counts from 1
    return _literal(value) or Name(variable_name(value, env) or name.rstrip("_"))


def variable_name(value: object, env: Variables | None = None) -> str | None:
    """What the user calls an object. Of several names for it, the one in their call wins."""
    env = env or {}
    scope = Scope.capture()
    variables = (*env.items(), *scope.readable().items())
    names = [name for name, held in variables if held is value and name[:1].isalpha()]
    if not names:
        return bundled_name(value)
    chosen = names[0]
    if len(names) > 1:
        chosen = next((name for name in (*env, *mentioned_names()) if name in names), chosen)
    return scope.extension.original(chosen)


def data_label(value: object, fallback: str) -> str:
    """What R would call data in a printout: a variable's name, or `frame$column` for a column of the user's frame."""
    if name := variable_name(value):
        return name
    if not isinstance(value, pd.Series) or not isinstance(value.name, str):
        return fallback
    variables = Scope.capture().readable()
    for name in mentioned_names():
        frame = variables.get(name)
        if isinstance(frame, pd.DataFrame) and value.name in frame and value.equals(frame[value.name]):
            return deparse(Field(Name(name), value.name))
    return value.name


def _is_short(value: object) -> bool:
    return isinstance(value, list | tuple | dict) and len(value) <= _LONGEST_LITERAL


def _literal(value: Any) -> Node | None:
    if hasattr(type(value), "r_expression"):
        return value.r_expression()
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | str):
        return Constant(value)
    if isinstance(value, int | float):
        return Unary("-", Constant(float(-value))) if value < 0 else Constant(float(value))
    if _is_short(value):
        named = value.items() if isinstance(value, dict) else ((None, item) for item in value)
        arguments = tuple(Argument(None if key is None else str(key), _literal(item)) for key, item in named)
        if all(argument.value is not None for argument in arguments):
            return Call("list" if isinstance(value, dict) else "c", arguments)
    return None
