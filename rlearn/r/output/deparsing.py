"""Values as the R code that makes them: `deparse` and `dput`."""

from typing import Any

import numpy as np

from rlearn.language.host import Formula
from rlearn.language.properties import stored_attributes
from rlearn.language.registry import base
from rlearn.language.values import RError, Vector, is_data, text, vec
from rlearn.r.loading.connections import write_text
from rlearn.syntax.deparse import deparse, quote, quote_name
from rlearn.syntax.parser import parse

_TYPED_NA = {"integer": "NA_integer_", "double": "NA_real_", "character": "NA_character_", "logical": "NA"}


class _Writer:
    """A line breaks before an element once it has more than `cutoff` characters. Only lists indent."""

    def __init__(self, cutoff: int) -> None:
        self.cutoff, self.lines, self.depth = cutoff, [""], 0

    def write(self, words: str) -> None:
        self.lines[-1] += words

    def value(self, x: Any) -> None:
        if x is None:
            return self.write("NULL")
        if not is_data(x):
            raise RError(f"Only data can be written as R code, not a {type(x).__name__}.")
        found = {name: value for name, value in stored_attributes(x).items() if name != "names"}
        self.write("structure(" if found else "")
        (self.members if vec(x).kind == "list" else self.atoms)(vec(x))
        for name, value in found.items():
            self.write(f", {quote_name(name)} = ")
            self.value(value)
        return self.write(")" if found else "")

    def members(self, x: Vector) -> None:
        self.write("list(")
        depth = self.depth
        for place, (name, member) in enumerate(x.pairs()):
            self.write(", " if place else "")
            if len(self.lines[-1]) > self.cutoff:
                self.depth = depth + 1
                self.lines.append("    " * self.depth)
            self.write(f"{quote_name(name)} = " if name else "")
            self.value(member)
        self.depth = depth
        self.write(")")

    def atoms(self, x: Vector) -> None:
        if not x.size:
            return self.write(f"{x.kind.replace('double', 'numeric')}(0)")
        words = _atoms(Vector(x.values, x.kind))
        if x.names is not None:
            words = [
                f"{quote_name(name)} = {word}" if name else word for name, word in zip(x.names, words, strict=True)
            ]
        elif x.size == 1:
            return self.write(words[0])
        elif x.kind == "integer" and (np.diff(x.values) == 1).all():
            return self.write(f"{x.values[0]:.0f}:{x.values[-1]:.0f}")
        self.write("c(")
        for place, word in enumerate(words):
            self.write(", " if place else "")
            if place and len(self.lines[-1]) > self.cutoff:
                self.lines.append("    " * self.depth)
            self.write(word)
        return self.write(")")


def _atoms(x: Vector) -> list[str]:
    spell = {"character": quote, "integer": "{}L".format}.get(x.kind, str)
    absent = _TYPED_NA[x.kind] if x.missing().all() else "NA"
    return [absent if word is None else spell(word) for word in x.texts()]


@base("deparse")
def deparse_(expr: Any, width_cutoff: int = 60) -> Vector:
    if isinstance(expr, Formula):
        return text(deparse(parse(expr), width_cutoff).split("\n"))
    writer = _Writer(width_cutoff)
    writer.value(expr)
    return text(writer.lines)


base("deparse1")(lambda expr: " ".join(deparse_(expr, 500).values))


@base("dput", shown="no")
def dput(x: Any, file: Any = "") -> Any:
    write_text("".join(f"{line}\n" for line in deparse_(x, 60).values), file)
    return x
