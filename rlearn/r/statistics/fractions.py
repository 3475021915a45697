"""MASS's `fractions` and `rational`: numbers as their continued fractions' convergents."""

import math
from fractions import Fraction

import numpy as np

from rlearn.language.registry import package
from rlearn.language.values import Vector
from rlearn.r.session.dispatch import method
from rlearn.report.layout import pad_all

mass = package("MASS")


def _convergent(number: float, cycles: int = 10, largest: float = 2000) -> Fraction:
    """It ends after so many partial denominators, or before one that is `largest` or more."""
    wholes = [math.floor(number)]
    rest = number - wholes[0]
    while len(wholes) <= cycles and rest > 1 / largest:
        wholes.append(math.floor(1 / rest))
        rest = 1 / rest - wholes[-1]
    value = Fraction(wholes.pop())
    for whole in reversed(wholes):
        value = whole + 1 / value
    return value


@mass("rational")
def rational(x: Vector, cycles: int = 10, max_denominator: float = 2000) -> Vector:
    numbers = x.numbers().tolist()
    return x.shaped([float(_convergent(n, cycles, max_denominator)) if math.isfinite(n) else n for n in numbers])


@mass("fractions as.fractions")
def fractions(x: Vector, cycles: int = 10, max_denominator: float = 2000) -> Vector:
    return rational(x, cycles, max_denominator).but(classes=("fractions",))


@method("print.fractions")
def print_fractions(x: Vector) -> None:
    from rlearn.r.output.printing import print_

    if x.kind != "double":
        print_(x.but(classes=()))
        return
    pairs = zip(x.values.tolist(), x.words(), strict=True)
    words = [str(_convergent(number)) if np.isfinite(number) else word for number, word in pairs]
    print_(x.but(pad_all(words, "right"), "character", classes=()), quote=False)
