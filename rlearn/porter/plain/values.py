"""A rewritten expression: its code, the Python form of its value, and what the literal port's value was."""

import ast
import functools
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import TYPE_CHECKING, Any

from rlearn.porter.plain.facts import Facts

if TYPE_CHECKING:
    from rlearn.porter.plain.variables import Variable


class Form(Flag):
    """Several together mean "one of these", so `value.form in ARRAY | SERIES` asks whether both have a method."""

    SCALAR = auto()  # a number, bool or str, of Python or numpy
    ARRAY = auto()  # with the dimensions that R's value has
    SERIES = auto()
    FRAME = auto()  # a plain DataFrame
    LIST = auto()  # for R's list without names, or for a vector
    DICT = auto()
    RANGE = auto()
    R = auto()  # whatever the literal port holds: a Vector, a Frame or Column with R's operators, a model


SCALAR, ARRAY, SERIES, FRAME, LIST, DICT, RANGE, R = Form
NUMPY = SCALAR | ARRAY | SERIES  # what numpy's functions and Python's operators take element by element


@dataclass(frozen=True)
class Value:
    node: Any  # an expression, or a list of statements
    form: Form = R
    facts: Facts = field(default_factory=Facts)
    dtype: str = ""  # "int", "float" or "object", where Python's type is certain
    index: Hashable = None  # two Series with the same one, other than None, are aligned
    shares: frozenset["Variable"] = frozenset()  # variables whose memory this may be, or be a view of
    literal: Any = None  # the literal port's node
    variable: "Variable | None" = None
    members: Mapping[str, "Value"] = field(default_factory=dict)  # of a dict or list; "" stands for any

    def but(self, **changes: Any) -> "Value":
        return replace(self, **changes)

    @property
    def code(self) -> str:
        return ast.unparse(self.node)

    @property
    def constant(self) -> Any:
        """The number, string or truth value that the code spells out, or else None."""
        match self.node:
            case ast.Constant(value):
                return value
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
                return -value
        return None

    @property
    def is_cheap(self) -> bool:
        """Whether the code may be written twice."""
        return not any(isinstance(part, ast.Call | ast.NamedExpr) for part in ast.walk(self.node))

    @property
    def is_everything(self) -> bool:
        """Whether this is the empty subscript of `x[i, ]`."""
        return isinstance(self.node, ast.Slice) and self.node.lower is self.node.upper is None


def plain(template: str, form: Form = R, *, dtype: str = "", index: Hashable = None, **parts: Any) -> Value:
    """Code from a template, whose upper-case names are `parts`: Values, nodes or Python constants.

    `*NAME` takes a list of them and `**NAME` a dict, in a call or a display. A template may be statements: then `form`
    is that of the variable which the literal statement assigned, and "pass" leaves the statement out.
    """
    tree = ast.parse(template).body
    node = tree[0].value if len(tree) == 1 and isinstance(tree[0], ast.Expr) else tree
    return Value(_Filling(parts).visit(node), form, dtype=dtype, index=index)


@functools.cache
def parsed(template: str) -> Any:
    body = ast.parse(template).body
    return body[0].value if len(body) == 1 and isinstance(body[0], ast.Expr) else body


def node_of(part: Any) -> Any:
    if isinstance(part, Value):
        return part.node
    if isinstance(part, ast.AST):
        return part
    if isinstance(part, list | tuple):
        return ast.List([node_of(item) for item in part], ast.Load())
    if isinstance(part, dict):
        return ast.Dict([node_of(key) for key in part], [node_of(item) for item in part.values()])
    if isinstance(part, int | float) and part < 0:
        return ast.UnaryOp(ast.USub(), ast.Constant(-part))
    return ast.Constant(part)


class _Filling(ast.NodeTransformer):
    def __init__(self, parts: dict[str, Any]) -> None:
        self.parts = parts

    def visit(self, node: Any) -> Any:
        return [self.visit(step) for step in node] if isinstance(node, list) else super().visit(node)

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id in self.parts:
            return node_of(self.parts[node.id])
        node.is_from_rule = True  # type: ignore[attr-defined]
        return node

    def visit_Starred(self, node: ast.Starred) -> Any:
        items = self.parts.get(getattr(node.value, "id", ""))
        return [node_of(item) for item in items] if isinstance(items, list | tuple) else self.generic_visit(node)

    def visit_keyword(self, node: ast.keyword) -> Any:
        items = self.parts.get(getattr(node.value, "id", ""))
        if node.arg is None and isinstance(items, dict):
            return [ast.keyword(name, node_of(item)) for name, item in items.items() if item is not None]
        return self.generic_visit(node)


@functools.lru_cache(maxsize=1000, typed=True)
def _facts_of(value: Any) -> Facts:
    facts = Facts()
    facts.see(value)
    return facts


def constant(value: Any) -> Value:
    dtype = {int: "int", float: "float"}.get(type(value), "")
    return Value(node_of(value), R if value is None else SCALAR, _facts_of(value), dtype)


def joined(values: list[Value]) -> Value:
    """What is known of a value that may be any of these."""
    first = values[0]
    names = {name for value in values for name in value.members}
    numbers = [value for value in values if value.facts.longest or not value.facts.runs] or values
    return Value(
        None,
        functools.reduce(Form.__or__, (value.form for value in values)),
        max((value.facts for value in values), key=lambda facts: facts.longest),
        dtype=numbers[0].dtype if all(value.dtype == numbers[0].dtype for value in numbers) else "",
        index=first.index if all(value.index == first.index for value in values) else None,
        shares=frozenset().union(*(value.shares for value in values)),
        members={name: joined([value.members[name] for value in values if name in value.members]) for name in names},
    )
