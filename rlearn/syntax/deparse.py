"""A tree to text, spaced and broken into lines as R does it. Coefficient names and Call blocks come from here."""

import re
from collections.abc import Sequence

from rlearn.report.numbers import number_text
from rlearn.syntax.nodes import Argument, Binary, Call, Constant, Field, Group, Index, Name, Node, Unary, unchain
from rlearn.syntax.parser import CONSTANTS, ESCAPES

_KEYWORDS = {"if", "else", "repeat", "while", "function", "for", "in", "next", "break", "NaN", *CONSTANTS}
_SYNTACTIC = re.compile(r"([^\W\d_]|\.(?!\d))[\w.]*")
_ESCAPED = {ord(character): f"\\{letter}" for letter, character in ESCAPES.items()} | {ord("\\"): "\\\\"}
_TIGHT = ("/", "^", ":")
_UNBROKEN = ("/", "^", ":", "%")


def is_syntactic(name: str) -> bool:
    """Whether R accepts a name without backticks."""
    return _SYNTACTIC.fullmatch(name) is not None and name not in _KEYWORDS


def quote(text: str, mark: str = '"') -> str:
    """Text between quotes, with R's escapes."""
    return mark + text.translate(_ESCAPED).replace(mark, "\\" + mark) + mark


def quote_name(name: str) -> str:
    return name if is_syntactic(name) else quote(name, "`")


def deparse(node: Node, cutoff: int | None = None) -> str:
    """R's spelling of an expression. With `cutoff`, lines break at the first chance after that many bytes.

    >>> from rlearn.syntax.parser import parse
    >>> deparse(parse("I(wt*hp / 100)+log(x,base=2)"))
    'I(wt * hp/100) + log(x, base = 2)'
    """
    if isinstance(node, Name):
        return quote_name(node.name)
    writer = _Writer(cutoff)
    writer.node(node)
    return "".join(writer.parts)


def _constant(value: bool | int | float | str | None) -> str:
    if value is None or isinstance(value, bool):
        return {None: "NULL", True: "TRUE", False: "FALSE"}[value]
    if isinstance(value, str):
        return quote(value)
    return f"{value}L" if isinstance(value, int) else number_text(value)


class _Writer:
    def __init__(self, cutoff: int | None) -> None:
        self.cutoff = cutoff
        self.parts: list[str] = []
        self.length = 0
        self.depth = 0

    def write(self, text: str) -> None:
        self.parts.append(text)
        self.length += len(text)

    def break_if_long(self, indented: bool) -> bool:
        """Start a new line if this one is full. The first break in a construct indents it; returns whether it has."""
        if self.cutoff is None or self.length <= self.cutoff:
            return indented
        self.depth += not indented
        self.parts.append("\n")
        self.length = 0
        self.write("    " * min(self.depth, 4) + "  " * max(self.depth - 4, 0))
        return True

    def node(self, node: Node) -> None:
        match node:
            case Name(name):
                self.write(quote_name(name))
            case Constant(value):
                self.write(_constant(value))
            case Group(inner):
                self.write("(")
                self.node(inner)
                self.write(")")
            case Unary(operator, operand):
                self.write(operator)
                self.node(operand)
            case Binary():
                self.operators(node)
            case Call(function, arguments, package):
                self.write(f"{package}::" * (package is not None) + quote_name(function))
                self.arguments("(", arguments, ")")
            case Index(target, arguments, single):
                self.node(target)
                self.arguments("[" * (1 + single), arguments, "]" * (1 + single))
            case Field(target, name):
                self.node(target)
                self.write("$" + quote_name(name))
            case _:  # a script's function or block, which only a label ever shows
                self.write("...")

    def operators(self, node: Binary) -> None:
        first, steps = unchain(node)
        self.node(first)
        for operator, operand in steps:
            self.write(operator if operator in _TIGHT or operator in ("%%", "%/%") else f" {operator} ")
            indented = not operator.startswith(_UNBROKEN) and self.break_if_long(False)
            self.node(operand)
            self.depth -= indented

    def arguments(self, opening: str, arguments: Sequence[Argument], closing: str) -> None:
        self.write(opening)
        indented = False
        for position, (name, value) in enumerate(arguments):
            if position:
                self.write(", ")
                indented = self.break_if_long(indented)
            if name is not None:
                self.write(f"{quote_name(name)} = ")
            if value is not None:
                self.node(value)
        self.depth -= indented
        self.write(closing)
