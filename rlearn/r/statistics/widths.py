"""Bandwidths by cross-validation (Scott and Terrell, 1987), and MASS's widths, each of which is four bandwidths."""

import functools

import numpy as np

from rlearn.arguments import choose
from rlearn.engines import bandwidths
from rlearn.errors import warn
from rlearn.language.registry import package, stats
from rlearn.language.values import RError, Vector

mass = package("MASS")


def _varied(x: Vector) -> np.ndarray:
    values = x.numbers()
    if x.size < 2 or not np.isfinite(values).all() or not np.ptp(values):
        raise RError("A bandwidth needs finite values that are not all the same.")
    return values


def _cross_validated(biased: bool, factor: float, x: Vector) -> float:
    values = _varied(x)
    best, widest = bandwidths.cross_validated(values, biased), bandwidths.oversmoothed(values)
    if not 0.11 * widest <= best <= 0.99 * widest:
        warn("The best bandwidth lies at one end of the range that was searched.")
    return factor * best


mass("ucv")(functools.partial(_cross_validated, False, 4))
mass("bcv")(functools.partial(_cross_validated, True, 4))
stats("bw.ucv")(functools.partial(_cross_validated, False, 1))
stats("bw.bcv")(functools.partial(_cross_validated, True, 1))


@mass("width.SJ")
def width_sj(x: Vector, *, method: str = "ste") -> float:
    values = _varied(x)
    return 4 * bandwidths.sheather_jones(
        values, choose("method", method, ("ste", "dpi")) == "ste", float(values.std(ddof=1))
    )
