"""Special functions, and operations on the bits of whole numbers."""

import functools
from typing import Any

import numpy as np

from rlearn.language.registry import base
from rlearn.language.values import Vector, check_lengths, marked, recycled


def _paired(a: Vector, b: Vector) -> tuple[Vector, np.ndarray, np.ndarray]:
    """The longer of two vectors, and the numbers of both at its length."""
    check_lengths(a, b)
    longer = a if a.size >= b.size or not a.size else b
    return longer, recycled(a.numbers(), longer.size), recycled(b.numbers(), longer.size)


@base("lbeta")
def lbeta(a: Vector, b: Vector) -> Vector:
    from scipy.special import betaln

    longer, first, second = _paired(a, b)
    return longer.shaped(marked(np.where((first < 0) | (second < 0), np.nan, betaln(first, second)), first, second))


@base("beta")
def beta(a: Vector, b: Vector) -> Vector:
    logarithm = lbeta(a, b)
    return logarithm.shaped(np.exp(logarithm.values))


@base("lchoose", pure="by row")
def lchoose(n: Vector, k: Vector) -> Vector:
    from scipy.special import betaln, binom

    longer, total, chosen = _paired(n, k)
    by_beta = -np.log1p(total) - betaln(total - chosen + 1, chosen + 1)
    ways = np.abs(binom(total, chosen))
    return longer.shaped(np.where(np.isfinite(ways), np.log(ways), by_beta))


@base("lfactorial", pure="by row")
def lfactorial(x: Vector) -> Vector:
    from scipy.special import gammaln

    return x.shaped(gammaln(x.numbers() + 1))


def _polygamma(order: int, x: Vector) -> Vector:
    from scipy.special import polygamma

    return x.shaped(marked(polygamma(order, x.numbers()), x.values))


def _bitwise(operation: Any, a: Vector, b: Vector) -> Vector:
    _, first, second = _paired(a, b)
    result = operation(np.nan_to_num(first).astype(np.int64), np.nan_to_num(second).astype(np.int64))
    return Vector(np.where(np.isnan(first + second), np.nan, result), "integer")


base("digamma")(functools.partial(_polygamma, 0))
base("trigamma")(functools.partial(_polygamma, 1))
base("bitwAnd")(functools.partial(_bitwise, np.bitwise_and))
base("bitwOr")(functools.partial(_bitwise, np.bitwise_or))
base("bitwXor")(functools.partial(_bitwise, np.bitwise_xor))
