"""The tidyverse's own syntax, rewritten as ordinary R before it is translated."""

import re
import textwrap
from typing import Any

from rlearn.errors import RlearnError
from rlearn.language.registry import snake
from rlearn.porter.code import NotPortedError
from rlearn.porter.survey import nodes_in
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Argument, Binary, Call, Constant, Name, Unary
from rlearn.syntax.script import Function, parse_script

PACKAGES = (
    *("dplyr", "tidyr", "tibble", "tidyselect", "readr", "ggplot2"),
    *("stringr", "forcats", "purrr", "lubridate", "magrittr", "glue"),
)  # which offer one another's functions
_DOTTED = ("add", "after", "before", "by", "default", "drop", "groups", "id", "keep", "missing")
_GLUED = re.compile(r"\{\{|\}\}|\{((?:[^{}]|\{[^{}]*\})*)\}")


def option_name(name: str) -> str:
    """Among a verb's arguments `.by` is an option, and `by` the name of a column."""
    return f"{name} (a column)" if name in _DOTTED else snake(name)


def lambda_of(body: Any) -> Function:
    """The function that `~ .x + .y` stands for."""
    used = {part.name for part in nodes_in(body) if isinstance(part, Name)}
    first = next((name for name in (".x", "..1", ".") if name in used), ".x")
    parameters = [first]
    if used & {".y", "..2", "..3"}:
        parameters.append("..2" if "..2" in used else ".y")
    if "..3" in used:
        parameters.append("..3")
    return Function(tuple(Argument(name, None) for name in parameters), body)


def with_lambdas(node: Call) -> Call:
    """`list(avg = ~ mean(.x))`, as a list of functions."""

    def function(value: Any) -> Any:
        match value:
            case Unary("~", body):
                return lambda_of(body)
        return value

    return node._replace(arguments=tuple(Argument(name, function(value)) for name, value in node.arguments))


def in_place_target(node: Any) -> tuple[Any, Any] | None:
    """The `x` and the `x %>% f %>% g` of `x %<>% f %>% g`."""
    steps = []
    while isinstance(node, Binary) and node.operator == "%>%":
        steps.append(node.right)
        node = node.left
    if not (isinstance(node, Binary) and node.operator == "%<>%"):
        return None
    pipeline = node.left
    for step in (node.right, *reversed(steps)):
        pipeline = Binary("%>%", pipeline, step)
    return node.left, pipeline


def ordinary(node: Call) -> Call:
    """A call that reads its arguments as code, as one that reads their values."""
    rewrite = _REWRITES.get(node.function)
    return node if rewrite is None else rewrite(node)


def _tribble(node: Call) -> Call:
    headers, cells = [], []
    for argument in node.arguments:
        match argument.value:
            case Unary("~", Name(name) | Constant(name)):
                headers.append(Argument(None, Constant(name)))
            case _:
                cells.append(argument)
    return node._replace(arguments=(Argument(None, Call("c", tuple(headers))), *cells))


def _funs(node: Call) -> Call:
    """Each function is named after itself, unless it is alone."""
    functions = []
    for name, value in node.arguments:
        own = value.function if isinstance(value, Call) else deparse(value).strip('"')
        label = name or (own if len(node.arguments) > 1 else None)
        functions.append(Argument(label, value if isinstance(value, Name | Constant) else lambda_of(value)))
    return Call("list", tuple(functions))


def _join_by(node: Call) -> Call:
    keys = []
    for _, value in node.arguments:
        match value:
            case Name(name) | Constant(name):
                keys.append(Argument(None, Constant(name)))
            case Binary("==", Name(left) | Constant(str(left)), Name(right) | Constant(right)):
                keys.append(Argument(left, Constant(right)))
            case _:
                raise NotPortedError("a join by something other than equal keys", "join_by")
    return Call("c", tuple(keys))


def _glue(node: Call) -> Call:
    """The template's text and the expressions in its braces, in turn."""
    parts = [value.value if not name and isinstance(value, Constant) else None for name, value in node.arguments]
    if not all(isinstance(part, str) for part in parts):
        raise NotPortedError(f"{node.function} with more than a written template", node.function)
    template = _trimmed("".join(map(str, parts)))
    pieces: list[Any] = []
    done = 0
    for found in _GLUED.finditer(template):
        pieces.append(Constant(template[done : found.start()]))
        pieces.append(Constant(found[0][0]) if found[1] is None else _expression(found[1], node.function))
        done = found.end()
    pieces.append(Constant(template[done:]))
    return node._replace(arguments=tuple(Argument(None, piece) for piece in pieces if piece != Constant("")))


def _trimmed(template: str) -> str:
    """Without a blank first and last line, or the indentation that all lines after the first share."""
    first, newline, rest = template.partition("\n")
    if not newline:
        return template
    rest = textwrap.dedent(rest)
    whole = f"{first}\n{rest}" if first.strip() else rest
    return whole.removesuffix("\n")


def _expression(source: str, function: str) -> Any:
    try:
        (statement,) = parse_script(source).statements
    except (RlearnError, ValueError):
        raise NotPortedError(f"the braces {{{source[:40]}}} in a template", function) from None
    return statement.node


_REWRITES = {"tribble": _tribble, "funs": _funs, "join_by": _join_by, "glue": _glue, "str_glue": _glue}
