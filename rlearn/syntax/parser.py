"""R text to a tree. Nothing here evaluates anything."""

import functools
import itertools
import math
import re
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from rlearn.errors import FormulaError, LimitError
from rlearn.syntax.nodes import (
    UNARY_PRECEDENCE,
    Argument,
    Binary,
    Call,
    Constant,
    Field,
    Group,
    Index,
    Name,
    Node,
    Unary,
    binary_precedence,
    children,
)

MAX_LENGTH = 500_000
MAX_DEPTH = 100

CONSTANTS: dict[str, Any] = {"TRUE": True, "FALSE": False, "NULL": None, "NA": math.nan, "Inf": math.inf}
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}
_ESCAPE = re.compile(
    r"\\(?:(u\{[0-9a-f]{1,6}\}|(?-i:U)[0-9a-f]{1,8}|u[0-9a-f]{1,4}|x[0-9a-f]{1,2})|([0-7]{1,3})|(.))", re.S | re.I
)
_BRACKET = re.compile(r"""([][()])|"[^"]*"|'[^']*'|`[^`]*`""")
_TOO_DEEP = f"The expression is nested more than {MAX_DEPTH} levels deep."


@functools.lru_cache(maxsize=256)
def parse(text: str) -> Node:
    """The tree of one R expression.

    >>> parse("-a^2")
    Unary(operator='-', operand=Binary(operator='^', left=Name(name='a'), right=Constant(value=2.0)))
    """
    if len(text) > MAX_LENGTH:
        raise LimitError(f"The expression has {len(text):,} characters; the limit is {MAX_LENGTH:,}. Use '.' for all.")
    nesting = itertools.accumulate((mark in "([") - (mark in ")]") for mark in _BRACKET.findall(text) if mark)
    if max(nesting, default=0) > MAX_DEPTH or re.search(rf"(?:[!~+-]\s*){{{MAX_DEPTH}}}", text):
        raise LimitError(_TOO_DEEP)
    try:
        tree: Any = _parser().parse(text)
    except UnexpectedInput as error:
        raise FormulaError(
            explain(text, error, " Is a + missing? A name with spaces needs backticks: `my column`.")
        ) from None
    level = [tree]
    for _ in range(MAX_DEPTH):
        if not (level := [child for node in level for child in children(node)]):
            return tree
    raise LimitError(_TOO_DEEP)


@functools.cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text("utf-8")
    return Lark(grammar, start="expression", parser="lalr", lexer="basic", transformer=TreeBuilder())


def explain(text: str, error: UnexpectedInput, hint: str) -> str:
    """What is wrong, above the line with a caret. `hint` is for a name or number that nothing led up to."""
    position = error.pos_in_stream or 0
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        position = len(text.rstrip())
        unclosed = "RPAR" in error.expected and text.count("(") > text.count(")")
        problem = "A parenthesis is never closed." if unclosed else "The text ends too early: something must follow."
    elif isinstance(error, UnexpectedCharacters):
        quote = error.char in "\"'`"
        problem = f"The quote {error.char} is never closed." if quote else f"Unexpected character {error.char!r}."
    else:
        token = getattr(error, "token", None)
        problem = f"Unexpected {str(token)[:40]!r}."
        if token is not None and token.type in ("NAME", "NUMBER"):
            problem += hint
    start = max(text.rfind("\n", 0, position) + 1, position - 60)
    line = text[start : position + 40].split("\n")[0].replace("\t", " ")
    return f"{problem}\n  {line}\n  {' ' * (position - start)}^"


def unquote(token: Token) -> str:
    def character(escape: re.Match[str]) -> str:
        if escape[3]:
            return ESCAPES.get(escape[3], escape[3])
        return chr(min(int(escape[1][1:].strip("{}"), 16) if escape[1] else int(escape[2], 8), 0x10FFFF))

    return str(token) if token.type == "NAME" else _ESCAPE.sub(character, token[1:-1])


class _Qualified(Name):
    """`package::function`, which only a call can follow."""


class TreeBuilder(Transformer[Token, Any]):
    """One method per rule of the grammar."""

    def expression(self, parts: list[Any]) -> Node:
        """Apply operator precedence to a flat run of operands and operators (the shunting-yard algorithm)."""
        operands: list[Node] = []
        waiting: list[tuple[str, int, bool]] = []

        def reduce_from(precedence: int) -> None:
            while waiting and waiting[-1][1] >= precedence:
                operator, _, is_prefix = waiting.pop()
                right = operands.pop()
                operands.append(Unary(operator, right) if is_prefix else self.combined(operator, operands.pop(), right))

        for part in parts:
            if isinstance(part, Token):
                operator = "^" if part == "**" else str(part)
                precedence = binary_precedence(operator)
                reduce_from(precedence + (operator in ("^", "<-", "<<-", "=")))  # these group to the right
                waiting.append((operator, precedence, False))
            elif isinstance(part, list):
                waiting += [(str(item), UNARY_PRECEDENCE[item], True) for item in part if isinstance(item, Token)]
                operands += [item for item in part if not isinstance(item, Token)]
            else:
                operands.append(part)
        reduce_from(min(UNARY_PRECEDENCE.values()))
        return operands[0]

    def combined(self, operator: str, left: Node, right: Node) -> Node:
        return Binary(operator, left, right)

    def prefixed(self, parts: list[Any]) -> list[Any]:
        return parts

    def name(self, parts: list[Token]) -> Node:
        return Constant(CONSTANTS[parts[0]]) if parts[0] in CONSTANTS else Name(unquote(parts[0]))

    def number(self, parts: list[Token]) -> Node:
        digits = parts[0].removesuffix("L")
        value = float.fromhex(digits[:250]) if digits[:2].lower() == "0x" else float(digits)
        return Constant(int(value) if parts[0].endswith("L") and value.is_integer() and value < 2**31 else value)

    def string(self, parts: list[Token]) -> Node:
        return Constant(unquote(parts[0]))

    def group(self, parts: list[Node]) -> Node:
        return Group(parts[0])

    def qualified(self, parts: list[Any]) -> Node:
        if type(parts[0]) is not Name:
            raise FormulaError("Only a package's name can stand before '::'.")
        return _Qualified(f"{parts[0].name}::{parts[1]}")

    def call(self, parts: list[Any]) -> Node:
        function, arguments = parts
        if not isinstance(function, Name):
            raise FormulaError("Only a function's name can stand before '('. Is an operator missing?")
        if isinstance(function, _Qualified):
            package, _, name = function.name.partition("::")
            return Call(name, arguments, package)
        return Call(function.name, arguments)

    def index(self, parts: list[Any]) -> Node:
        return Index(parts[0], parts[1], single=False)

    def element(self, parts: list[Any]) -> Node:
        return Index(parts[0], parts[1], single=True)

    def field(self, parts: list[Any]) -> Node:
        return Field(parts[0], unquote(parts[1]))

    def arguments(self, parts: list[Argument]) -> tuple[Argument, ...]:
        return () if len(parts) == 1 and parts[0] == (None, None) else tuple(parts)

    def argument(self, parts: list[Any]) -> Argument:
        return Argument(None if parts[0] is None else unquote(parts[0]), parts[1])
