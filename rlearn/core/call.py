"""The user's side of a call: their variables, and R's spelling of their arguments for the Call block."""

from collections import ChainMap
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rlearn.datasets import bundled_name
from rlearn.errors import user_frame
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Argument, Call, Constant, Field, Name, Node, Unary
from rlearn.syntax.parser import parse

EXPRESSION_ARGUMENTS = ("subset", "weights", "offset")
_LONGEST_LITERAL = 12


def workspace() -> Mapping[str, Any]:
    """The variables at the user's own line. A ported script shows them under their R names."""
    frame = user_frame()[0]
    if getattr(ported := frame.f_globals.get("r"), "__name__", None) == "rlearn.r":
        return ported.Workspace()  # type: ignore[union-attr]
    return ChainMap(frame.f_locals, frame.f_globals)


def spelling(name: str, value: Any, env: Mapping[str, Any]) -> Node:
    """An argument as R would show it: a literal, else the variable that holds it, else the argument's own name.

    An object can spell itself by offering `r_expression()`.
    """
    if isinstance(value, str) and name in EXPRESSION_ARGUMENTS:
        return parse(value)
    if name == "subset" and isinstance(value, list | tuple) and all(type(item) is int for item in value):
        value = [position + 1 for position in value] if len(value) <= _LONGEST_LITERAL else value  # R counts from 1
    if name == "na_action":
        return Name(f"na.{value}")
    return _literal(value) or Name(variable_name(value, env) or name.rstrip("_"))


def variable_name(value: Any, env: Mapping[str, Any] | None = None) -> str | None:
    """What the user calls an object. Of several names for it, one that their code mentions wins."""
    frame = user_frame()[0]
    namespaces = (env or {}, frame.f_locals, frame.f_globals)
    names = [name for space in namespaces for name, held in list(space.items()) if held is value and name[:1].isalpha()]
    mentioned = (*(env or ()), *frame.f_code.co_names, *frame.f_code.co_varnames)
    return next((name for name in names if name in mentioned), names[0] if names else bundled_name(value))


def data_label(value: Any, fallback: str) -> str:
    """What R would call data in a printout: a variable's name, or `frame$column` for a column of the user's frame."""
    if name := variable_name(value):
        return name
    if not isinstance(value, pd.Series) or not isinstance(value.name, str):
        return fallback
    code, variables = user_frame()[0].f_code, workspace()
    for name in (*code.co_names, *code.co_varnames):
        frame = variables.get(name)
        if isinstance(frame, pd.DataFrame) and value.name in frame and value.equals(frame[value.name]):
            return deparse(Field(Name(name), value.name))
    return value.name


def _literal(value: Any) -> Node | None:
    if hasattr(type(value), "r_expression"):
        return value.r_expression()
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | str):
        return Constant(value)
    if isinstance(value, int | float):
        return Unary("-", Constant(float(-value))) if value < 0 else Constant(float(value))
    if isinstance(value, list | tuple | dict) and len(value) <= _LONGEST_LITERAL:
        named = value.items() if isinstance(value, dict) else ((None, item) for item in value)
        arguments = tuple(Argument(None if key is None else str(key), _literal(item)) for key, item in named)
        if all(argument.value is not None for argument in arguments):
            return Call("list" if isinstance(value, dict) else "c", arguments)
    return None
