"""Pieces of Python text. What the script says in strings and comments is only ever written through these."""

import math
import re
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple


class Binds(IntEnum):
    """Python's precedence, loosest first."""

    LAMBDA, CONDITIONAL, OR, AND, NOT, COMPARISON, BIT_OR, BIT_AND, SUM, PRODUCT, SIGN, POWER, ATOM = range(13)


class Code(NamedTuple):
    text: str
    binds: int = Binds.ATOM

    def within(self, binds: int) -> str:
        """The text as an operand, in parentheses if it binds less tightly than this."""
        return self.text if self.binds >= binds else f"({self.text})"


class NotPortedError(Exception):
    """The current statement cannot be translated. `word` helps to find the line."""

    def __init__(self, what: str, word: str = "") -> None:
        self.what, self.word = what, word


def call(function: str, *arguments: Code | str) -> Code:
    return Code(f"{function}({', '.join(getattr(argument, 'text', argument) for argument in arguments)})")


def literal(value: bool | int | float | str | None) -> Code:
    if isinstance(value, float) and not math.isfinite(value):
        return Code("r.NA" if math.isnan(value) else "r.Inf")
    if type(value) is int:
        return call("r.Integer", str(value))
    if isinstance(value, float) and value.is_integer() and value < 1e15:
        return Code(str(int(value)))
    return Code(repr(value))


def strings(words: Iterable[str]) -> str:
    return repr(list(words))


def comment(text: str) -> str:
    """One line, whatever line ends the text holds."""
    line = re.sub(r"[\x00-\x08\x0a-\x1f\x85\u2028\u2029\ud800-\udfff]", " ", text)
    return line if line.startswith("#") else f"# {line}"


def indented(lines: list[str]) -> list[str]:
    has_code = any(line.strip() and not line.lstrip().startswith("#") for line in lines)
    return [f"    {line}" if line else "" for line in (lines if has_code else [*lines, "pass"])]
