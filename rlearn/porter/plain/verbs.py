"""How a rule for one of dplyr's verbs is entered, and what those rules share.

A plain frame has no groups: they are among its facts, where the next verb finds them.
"""

import ast
import inspect
from collections.abc import Callable
from typing import Any

from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.framing import frame, spelled_names
from rlearn.porter.plain.handing import as_frame
from rlearn.porter.plain.table import matched, rule
from rlearn.porter.plain.values import FRAME, Value, plain

Verb = Callable[..., Value | None]


def verb(names: str) -> Callable[[Verb], Verb]:
    """Enter a function of the site, the frame and the verb's other arguments, for a call of it and for a `pipe`."""

    def enter(write: Verb) -> Verb:
        signature = inspect.signature(write)

        def bound(it: Site, d: Value, given: list[Value], named: dict[str, Value]) -> Value | None:
            try:
                signature.bind(it, d, *given, **named)
            except TypeError:  # an argument that the rule does not take
                return None
            is_understood = d.facts.attrs <= {"tibble", "groups", "omitted"}  # not a frame that is taken row by row
            return write(it, as_frame(d), *given, **named) if is_understood else None

        for name in names.split():
            rule([f"D.pipe(r.{name}, *GIVEN, **NAMED)", f"r.{name}(D, *GIVEN, **NAMED)"], D=frame)(bound)
        return write

    return enter


def without_renumbering(d: Value) -> Value:
    """A frame before its last step, if that only numbers the rows afresh."""
    found = matched("D.reset_index(drop=True)", d.node)
    return d if found is None else d.but(node=found["D"], index=d.literal)


def renumbered(it: Site, d: Value) -> Value:
    """dplyr keeps row names that are text, and numbers the others afresh."""
    return d if it.facts.has_labels else plain("D.reset_index(drop=True)", FRAME, D=d)


def by_step(it: Site, d: Value, step: Callable[[Value], Value | None]) -> Value | None:
    """A step that keeps the rows. A pipeline numbers them afresh only once, at its end."""
    before = without_renumbering(d)
    after = step(before)
    if after is None or before is d:
        return after and after.but(index=d.index)
    return renumbered(it, after)


def grouped_by(d: Value, keys: Any, **options: Any) -> Value:
    """dplyr has a group for NA, and none for a level that does not occur."""
    parts = [d.facts.parts.get(key) for key in keys]
    if any(part is None or part.kind == "factor" for part in parts):
        options["observed"] = True
    if any(part is None or part.has_na for part in parts):
        options["dropna"] = False
    return plain("D.groupby(KEYS, **OPTIONS)", D=d, KEYS=keys[0] if len(keys) == 1 else list(keys), OPTIONS=options)


def column_name(x: Value) -> str | None:
    """The column that an argument names, or that a masked one only reads."""
    return name_read(x.literal.body if isinstance(x.literal, ast.Lambda) else x.literal)


def name_read(node: Any) -> str | None:
    match node:
        case ast.Constant(str() as name) | ast.Subscript(ast.Name(), ast.Constant(str() as name)):
            return name
        case ast.Call(ast.Attribute(_, "get" | "column_or"), [ast.Constant(str() as name), _]):
            return name
    return None


def column_names(d: Value, selections: Any) -> list[str] | None:
    """The columns that some arguments name, one by one or in lists."""
    found: list[Any] = [[column_name(x)] if column_name(x) else spelled_names(x) or [None] for x in selections]
    names = [name for part in found for name in part]
    return names if all(name in (d.facts.names or ()) for name in names) else None


def named_arguments(it: Site, dots: Any, named: dict[str, Value]) -> dict[str, Value] | None:
    """Names that cannot be keywords come in dicts. None if an argument has no name, or is an option such as `.by`."""
    if not all(isinstance(x.literal, ast.Dict) for x in dots) or named.keys() & {"by", "before", "after", "keep"}:
        return None
    pairs = (pair for x in dots for pair in zip(x.literal.keys, x.literal.values, strict=True))
    return {key.value: it.value(node) for key, node in pairs} | named
