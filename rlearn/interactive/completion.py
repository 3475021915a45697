"""Tab completion inside the quotes of a call: methods, data sets, an argument's choices, and a formula's columns."""

import inspect
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

import pandas as pd

import rlearn
from rlearn.datasets import bundled
from rlearn.syntax.deparse import quote_name

# The cursor's cell is unfinished Python, which `ast` and `tokenize` refuse.
_TOKEN = re.compile(
    r"""\#.* | "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*' | ["'](?P<open>.*)\Z
    | (?P<function>[\w.]*)\( | (?P<keyword>\w+)\s*=(?!=) | [\w.]+ | \S""",
    re.VERBOSE,
)


@dataclass
class _Call:
    """An open bracket, and the argument that is being written in it. A list has no `function`."""

    function: str
    position: int = 0
    keyword: str | None = None


def _open_string(before: str) -> tuple[str, _Call] | None:
    """The text of the string that the cursor is in, and the innermost call around it."""
    calls = [_Call("")]
    for token in _TOKEN.finditer(before):
        if token["open"] is not None:
            return token["open"], next((call for call in reversed(calls) if call.function), calls[0])
        if token["function"] is not None or token[0] in "[{":
            calls.append(_Call(token["function"] or ""))
        elif token[0] in ")]}" and len(calls) > 1:
            calls.pop()
        elif token[0] == ",":
            calls[-1] = _Call(calls[-1].function, calls[-1].position + 1)
        elif token["keyword"]:
            calls[-1].keyword = token["keyword"]
    return None


def _parameters(function: str, namespace: Mapping[str, Any]) -> Mapping[str, inspect.Parameter]:
    """Those of the function so spelled, if it is rlearn's. Nothing of the user's is evaluated."""
    owner, _, name = function.rpartition(".")
    if name not in dir(rlearn):
        return {}
    ours = getattr(rlearn, name)
    is_ours = namespace.get(owner) is rlearn if owner else namespace.get(name) is ours
    signature = getattr(ours, "annotated_signature", None)
    return signature.parameters if is_ours and signature else {}


def _literals(annotation: object) -> Iterator[str]:
    for part in get_args(annotation):
        if get_origin(annotation) is Literal and isinstance(part, str):
            yield part
        else:
            yield from _literals(part)


def _choices(function: str, parameter: inspect.Parameter, takes_formula: bool) -> list[str]:
    from rlearn.models.registry import METHODS

    if literals := list(_literals(parameter.annotation)):
        return literals
    if (function, parameter.name) == ("data", "name"):
        return list(bundled())
    if parameter.name in ("method", "methods") and (takes_formula or function == "methods"):
        return list(METHODS)
    return []


def _columns(after: str, namespace: Mapping[str, Any]) -> list[str]:
    """Those of the frame that follows the formula. It is usually typed later, and until then every frame counts."""
    frames = {name: value for name, value in namespace.items() if isinstance(value, pd.DataFrame) and name[0] != "_"}
    named = re.match(r"""[^"']*["'][^)]*?,\s*(?:data\s*=\s*)?(\w+)""", after)
    chosen = [frames[named[1]]] if named and named[1] in frames else frames.values()
    return [quote_name(column) for frame in chosen for column in frame.columns if isinstance(column, str)]


def completions(before: str, after: str, namespace: Mapping[str, Any]) -> tuple[str, list[str]]:
    """The fragment that ends at the cursor, and what could replace it. `before` and `after` make up the cell."""
    found = _open_string(before)
    if found is None:
        return "", []
    text, call = found
    parameters = _parameters(call.function, namespace)
    name = call.keyword or dict(enumerate(parameters)).get(call.position, "")
    if name == "formula" or "~" in text.replace("~/", ""):
        in_backticks = text.count("`") % 2 == 1
        fragment = text[text.rfind("`") :] if in_backticks else re.split(r"[^\w.]", text)[-1]
        columns = dict.fromkeys(_columns(after, namespace))
        return fragment, [column for column in columns if column.startswith((fragment, f"`{fragment}"))]
    if name not in parameters:
        return "", []
    choices = _choices(call.function.rpartition(".")[2], parameters[name], "formula" in parameters)
    return text, [choice for choice in choices if choice.startswith(text)]
