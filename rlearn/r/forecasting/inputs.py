"""R's series on their way to rlearn's engines and plots."""

from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.language.registry import Labels, package
from rlearn.language.series import is_series, span, timed_like, times
from rlearn.language.values import RError, Vector, matrix_of
from rlearn.r.statistics.series import as_ts

forecast_package = package("forecast")


def spelling(called: Labels, default: str = "x") -> str:
    return called[0] if called else default


def one_series(x: Any, function: str, complete: bool = True) -> Vector:
    """A single series of numbers, with times."""
    series = as_ts(x)
    if series.size != series.rows:
        raise RError(f"{function} takes one series at a time, not a matrix of them.")
    values = series.numbers()
    if np.isinf(values).any() or (complete and np.isnan(values).any()):
        raise RError(f"{function} needs every value, but the series has missing or infinite ones.")
    return timed_like(series, Vector(values))


def period_of(x: Vector) -> int:
    return max(1, round(span(x)[2]))


def on_clock(x: Vector, values: Floats, skipped: int = 0) -> Vector:
    return timed_like(x, Vector(values), skipped)


def columns_on_clock(x: Vector, columns: dict[str, Floats], skipped: int = 0) -> Vector:
    return timed_like(x, matrix_of(np.column_stack(list(columns.values())), columns=list(columns)), skipped)


def like_input(x: Vector, columns: list[Floats], skipped: int = 0) -> Vector:
    """Results for each of x's columns, in its shape, and with times if it has them."""
    result = matrix_of(np.column_stack(columns), columns=x.axis(1)) if x.is_matrix else Vector(columns[0])
    return timed_like(x, result, skipped) if is_series(x) else result


def columns_of(x: Vector) -> Floats:
    """A row for each column."""
    return x.numbers().reshape(-1, x.rows)


def lines_of(x: Vector, name: str = "x") -> dict[str, pd.Series]:
    """Each column against time, for a plot."""
    columns = columns_of(x)
    numbered = [name] if len(columns) == 1 else [f"Series {i + 1}" for i in range(len(columns))]
    names = numbered if x.axis(1) is None else x.axis(1)
    return {title: pd.Series(column, times(x)) for title, column in zip(names, columns, strict=True)}  # type: ignore[arg-type]


def steps_ahead(h: float) -> int:
    from rlearn.timeseries.base import check_horizon

    if not h >= 1:
        raise RError("A forecast reaches at least one step ahead.")
    check_horizon(int(h))
    return int(h)
