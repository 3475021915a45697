"""Linear equations in a model's coefficients, read from text and written back."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from rlearn.arrays import Floats
from rlearn.errors import ArgumentError, listing, suggest
from rlearn.report.numbers import number_text

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_Token = int | float | str  # a coefficient's position, a number, or an operator


def _tokens(text: str, names: Sequence[str]) -> Iterator[_Token]:
    """A name may hold any character, so the longest that fits is taken. Spaces within it are optional."""
    places = {"".join(name.split()): place for place, name in enumerate(names)}
    squeezed = "".join(text.split())
    present = sorted((name for name in places if name in squeezed), key=len, reverse=True)
    spelled = "|".join(r"\s*".join(map(re.escape, name)) for name in present) or "(?!)"
    pattern = rf"(?P<name>{spelled})(?![\w.:])|(?P<number>{_NUMBER})|(?P<operator>==?|[-+*/])|[^-+*/=\s]+"
    for found in re.finditer(pattern, text):
        if found["name"]:
            name = "".join(found["name"].split())
            if sum("".join(other.split()) == name for other in names) > 1:
                raise ArgumentError(f"Several coefficients are called {name!r}. Give the hypothesis as a matrix.")
            yield places[name]
        elif found["number"]:
            yield float(found["number"])
        elif found["operator"]:
            yield found["operator"][0]
        else:
            hint = suggest(found[0], names) or f" The coefficients are {listing(names)}."
            raise ArgumentError(f"The hypothesis {text!r} has {found[0]!r}, which is not a coefficient.{hint}")


def read_equation(text: str, names: Sequence[str]) -> Floats:
    """The weight of each coefficient, and then the right side, of text such as "a - 2 * b = 1" or "a" (for "a = 0")."""
    tokens = list(_tokens(text, names))
    shape = "".join({int: "c", float: "n"}.get(type(token), str(token)) for token in tokens)
    scaled = r"(?:[*/]n)*"
    term = rf"(?:n{scaled}(?:\*?c{scaled})?|c{scaled})"
    side = rf"[-+]?{term}(?:[-+]{{1,2}}{term})*"
    if not re.fullmatch(rf"{side}(?:={side})?", shape):
        raise ArgumentError(f'The hypothesis {text!r} is not a linear equation such as "a - 2 * b = 1".')
    row = np.zeros(len(names) + 1)
    for found in re.finditer(rf"[-+]*{term}", shape):
        weight = -1.0 if "=" in shape[: found.start()] else 1.0
        place, previous = len(names), None
        for token in tokens[found.start() : found.end()]:
            if isinstance(token, int):
                place = token
            elif isinstance(token, float) and previous == "/":
                weight = weight / token if token else math.nan
            elif isinstance(token, float):
                weight *= token
            elif token == "-":
                weight = -weight
            previous = token
        row[place] += weight
    row[-1] = 0 - row[-1]
    return row


def written_equation(row: Floats, names: Sequence[str]) -> str:
    """A row of `read_equation` as car prints it."""
    text = ""
    for weight, name in zip(row[:-1], names, strict=True):
        if weight:
            sign = " - " if weight < 0 else "  + "
            size = "" if abs(weight) == 1 else f"{number_text(abs(weight))} "
            text += f"{sign}{size}{name}"
    sign = "- " if row[-1] < 0 else ""
    return f"{text.removeprefix('  + ').lstrip()} = {sign}{number_text(abs(row[-1]))}"
