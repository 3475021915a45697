"""The tree of an R expression, and the precedence of R's operators."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias


class Name(NamedTuple):
    name: str


class Constant(NamedTuple):
    """A literal. `None` is NULL, NaN is NA, and an `int` was written with an L."""

    value: bool | int | float | str | None


class Group(NamedTuple):
    """Parentheses, which R keeps when it prints an expression."""

    inner: "Node"


class Unary(NamedTuple):
    operator: str
    operand: "Node"


class Binary(NamedTuple):
    operator: str
    left: "Node"
    right: "Node"

    def __reduce__(self) -> tuple[Any, ...]:
        return chain, unchain(self)


class Argument(NamedTuple):
    """An argument of a call or an index. `value` is `None` where it is left empty, as in `x[, 1]`."""

    name: str | None
    value: Any  # a Node, a part of a script, or None


class Call(NamedTuple):
    """`package` is the optional `splines` of `splines::ns(x)`."""

    function: str
    arguments: tuple[Argument, ...]
    package: str | None = None


class Index(NamedTuple):
    """`x[...]`, or `x[[...]]` when `single`."""

    target: "Node"
    arguments: tuple[Argument, ...]
    single: bool


class Field(NamedTuple):
    """`x$name`."""

    target: "Node"
    name: str


Node: TypeAlias = Name | Constant | Group | Unary | Binary | Call | Index | Field

# Loosest first, from R's help page on Syntax. "%" stands for every %op%.
_BINARY_ORDER = ("~", "| ||", "& &&", "", "== != < > <= >=", "+ -", "* /", "%", ":", "", "^")
_BINARY = {operator: rank for rank, operators in enumerate(_BINARY_ORDER) for operator in operators.split()}
_BINARY |= {"?": -4, "=": -3, "<-": -2, "<<-": -2, ":=": -2, "->": -1, "->>": -1, "|>": _BINARY["%"]}
UNARY_PRECEDENCE = {"?": -4, "~": 0, "!": 3, "+": 9, "-": 9}


def binary_precedence(operator: str) -> int:
    return _BINARY[operator[0] if operator.startswith("%") else operator]


def unchain(node: Node) -> tuple[Node, list[tuple[str, Node]]]:
    """`a + b * c - d` as `a` and its steps. Tree walks loop over these, so a sum of any length needs no recursion."""
    steps = []
    while isinstance(node, Binary):
        steps.append((node.operator, node.right))
        node = node.left
    return node, steps[::-1]


def chain(first: Node, steps: Iterable[tuple[str, Node]]) -> Node:
    """The reverse of `unchain`."""
    for operator, operand in steps:
        first = Binary(operator, first, operand)
    return first


def children(node: Node) -> list[Node]:
    match node:
        case Binary():
            first, steps = unchain(node)
            return [first, *(operand for _, operand in steps)]
        case Group(inner) | Unary(_, inner) | Field(inner, _):
            return [inner]
        case Call() | Index():
            values = [argument.value for argument in node.arguments if argument.value is not None]
            return [node.target, *values] if isinstance(node, Index) else values
    return getattr(node, "parts", list)()  # the nodes of a script name their own


def walk(node: Node) -> Iterator[Node]:
    """A node and everything below it, in reading order."""
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending += reversed(children(current))


def names_in(node: Node) -> list[str]:
    """R's `all.vars`."""
    return list(dict.fromkeys(part.name for part in walk(node) if isinstance(part, Name | Field)))
