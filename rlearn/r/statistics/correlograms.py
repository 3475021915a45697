"""The correlations of a series with its own past."""

from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.language.registry import Labels, stats
from rlearn.language.values import Integer, RError, Vector, record_of
from rlearn.r.graphics.layers import titles
from rlearn.r.session.state import device, invisible
from rlearn.report.layout import NamedVector
from rlearn.report.numbers import format_numbers, round_decimals


def _correlogram(kind: str, x: Vector, lag_max: int | None, plot: bool, main: Any, called: Labels) -> Vector:
    if x.size != x.rows:
        raise RError("One series at a time is supported, not a matrix of them.")
    name = called[0] if called else "x"
    report = (rlearn.pacf if kind == "partial" else rlearn.acf)(pd.Series(x.numbers(), name=name), lag_max)
    frequency = x.extras["tsp"].values[2] if "tsp" in x.extras else 1
    values, lags = report.acf.to_numpy(), np.asarray(report.acf.index) / frequency
    shown = NamedVector(format_numbers(lags, 3), format_numbers(round_decimals(values, 3)))
    printout = "\n".join([f"\n{report.acf.name} of series '{name}', by lag\n", *shown.lines()])
    shape = (len(values), 1, 1)
    fields = {"acf": Vector(values, dim=shape), "type": kind, "n.used": Integer(x.size)}
    fields |= {"lag": Vector(lags, dim=shape), "series": name, "snames": None}
    result = record_of(fields, classes=("printout", "acf"), extras={"text": printout})
    if not plot:
        return result
    device().start(report.plot() + titles(main=main))
    return invisible(result)


@stats("acf", shown="sometimes", spelled="all")
def acf(
    x: Vector,
    lag_max: int | None = None,
    type: str = "correlation",
    plot: bool = True,
    *,
    main: Any = None,
    called: Labels = None,
) -> Vector:
    if type not in ("correlation", "partial"):
        raise RError('acf supports type = "correlation" or "partial".')
    return _correlogram(type, x, lag_max, plot, main, called)


@stats("pacf", shown="sometimes", spelled="all")
def pacf(
    x: Vector, lag_max: int | None = None, plot: bool = True, *, main: Any = None, called: Labels = None
) -> Vector:
    return _correlogram("partial", x, lag_max, plot, main, called)
