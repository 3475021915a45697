"""Making, cutting and joining R's time series."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Integers
from rlearn.errors import warn
from rlearn.language.matrices import data_matrix
from rlearn.language.registry import Labels, items, stats
from rlearn.language.series import NEAR, SEASONS, bound, calendar, is_series, rows_at, span, timed_like, times
from rlearn.language.values import RError, Vector, as_series, checked_length, matrix_of, recycled, vec

__all__ = ["SEASONS", "calendar", "end", "frequency", "start", "times"]


def _moment(given: Vector, per_unit: float) -> float:
    """A time, given as one number or as a year and a season."""
    if given.size not in (1, 2) or given.missing().any():
        raise RError("A start or end is one number, or two such as c(1990, 3).")
    year, season = [*given.numbers(), 1][:2]
    return year + (season - 1) / per_unit


def _year_and_season(moment: float, per_unit: float) -> Vector:
    steps = round(moment * per_unit)
    if per_unit % 1 or abs(moment * per_unit - steps) > NEAR * per_unit:
        return Vector([moment])
    year, season = divmod(steps, per_unit)
    return Vector([year, season + 1])


def _per_unit(frequency: float, deltat: float | None) -> float:
    if not (frequency if deltat is None else deltat) > 0:
        raise RError("A frequency must be above 0.")
    per_unit = frequency if deltat is None else 1 / deltat
    return round(per_unit) if per_unit > 1 and abs(per_unit - round(per_unit)) < NEAR else per_unit


@stats("ts")
def ts(
    data: Any,
    start: Vector | None = None,
    end: Vector | None = None,
    frequency: float = 1,
    deltat: float | None = None,
    *,
    names: Vector | None = None,
) -> Vector:
    x = vec(data_matrix(data) if isinstance(data, pd.DataFrame) else data)
    if not x.size:
        raise RError("A time series needs at least one value.")
    x = x.but(levels=None, classes=(), extras={})
    if x.is_matrix:
        columns = x.axis(1) if names is None else names.words()
        numbered = [f"Series {i + 1}" for i in range(x.grid.shape[1])]
        x = matrix_of(x.grid, x.kind, columns=numbered if columns is None else columns)
    per_unit = _per_unit(frequency, deltat)
    first = 1 if start is None else _moment(start, per_unit)
    if end is None:
        return as_series(x, first, per_unit)
    last = _moment(end, per_unit)
    if start is None:
        first = last - (x.rows - 1) / per_unit
    if first > last:
        raise RError("A series cannot start after its end.")
    count = checked_length(math.floor((last - first) * per_unit + 1.01))
    return as_series(rows_at(x, np.arange(count) % x.rows), first, per_unit)


@stats("as.ts")
def as_ts(x: Any) -> Vector:
    return x if is_series(x) else ts(x)


stats("is.ts")(lambda x: is_series(x))
stats("is.mts")(lambda x: is_series(x) and "mts" in x.classes)
stats("tsp")(lambda x: x.extras["tsp"] if is_series(x) else None)
stats("deltat")(lambda x: 1 / span(vec(x))[2])


@stats("frequency")
def frequency(x: Vector) -> float:
    return float(span(x)[2])


@stats("start")
def start(x: Vector) -> Vector:
    return _year_and_season(span(x)[0], frequency(x))


@stats("end")
def end(x: Vector) -> Vector:
    return _year_and_season(span(x)[1], frequency(x))


def _window_rows(x: Vector, start: Vector | None, end: Vector | None, per_unit: float, extend: bool) -> Integers:
    """The rows from 0 between two times. With `extend` they may lie outside the series."""
    first, _, own = span(x)
    stride = own / per_unit
    if stride < 1 or abs(stride - round(stride)) > NEAR:
        raise RError(f"The new frequency must divide the series' own, which is {own:g}.")
    low = 0 if start is None else math.ceil((_moment(start, own) - first - NEAR) * own)
    high = x.rows - 1 if end is None else math.floor((_moment(end, own) - first + NEAR) * own)
    if not extend and (low < 0 or high >= x.rows):
        warn("The window reaches beyond the series, and is cut to it.")
        low, high = max(low, 0), min(high, x.rows - 1)
    if low > high:
        raise RError("The series has no times between start and end.")
    checked_length(high - low)
    return np.arange(low, high + 1, round(stride))


@stats("window")
def window(
    x: Vector,
    start: Vector | None = None,
    end: Vector | None = None,
    frequency: float | None = None,
    deltat: float | None = None,
    extend: bool = False,
) -> Vector:
    first, _, own = span(x)
    per_unit = _per_unit(frequency or own, deltat)
    rows = _window_rows(x, start, end, per_unit, extend)
    return as_series(rows_at(x, rows), first + rows[0] / own, per_unit)


@stats("window<-")
def set_window(x: Vector, *ends: Any, frequency: float | None = None, **options: Any) -> Vector:
    """The last of `ends` is the new value, unless that is named."""
    given = [*ends, options.pop("value")] if "value" in options else list(ends)
    value = vec(given.pop())
    limits = dict(zip(("start", "end"), given, strict=False)) | options
    if limits.keys() - {"start", "end"} or x.is_matrix:
        raise RError("window<- takes one series, with a start, an end and a frequency.")
    start, end = (vec(limits[name]) if name in limits else None for name in ("start", "end"))
    rows = _window_rows(x, start, end, frequency or span(x)[2], extend=True)
    if not value.size or len(rows) % value.size:
        raise RError(f"{value.size:,} values cannot fill a window of {len(rows):,}.")
    low = min(rows[0], 0)
    values = x.take(np.arange(low, max(rows[-1] + 1, x.rows))).numbers().copy()
    values[rows - low] = recycled(value.numbers(), len(rows))
    return timed_like(x, Vector(values), low)


@stats("stats::lag")
def lag(x: Any, k: int = 1) -> Vector:
    series = as_ts(x)
    return timed_like(series, series, -k)


def _joined(union: bool) -> Callable[..., Vector]:
    def join(*dots: Any, called: Labels = None, **named: Any) -> Vector:
        pairs = [(name, vec(part)) for name, part in items(dots, named, called) if part is not None]
        if not any(is_series(part) for _, part in pairs):
            raise RError("At least one time series is needed here.")
        return bound(pairs, union)

    return join


stats("ts.union", spelled="all")(_joined(union=True))
stats("ts.intersect", spelled="all")(_joined(union=False))


def aggregated(x: Vector, per_unit: float, statistic: Callable[[Vector], Any]) -> Vector:
    """A statistic of each whole run of rows, at a lower frequency."""
    first, _, own = span(x)
    if not 0 < per_unit <= own or abs(own / per_unit - round(own / per_unit)) > NEAR:
        raise RError(f"The frequency cannot change from {own:g} to {per_unit:g}.")
    size = round(own / per_unit)
    columns = x.numbers().reshape(-1, x.rows)[:, : x.rows // size * size]
    grid = np.array([[float(vec(statistic(Vector(run)))) for run in column.reshape(-1, size)] for column in columns])
    return as_series(matrix_of(grid.T, columns=x.axis(1)) if x.is_matrix else Vector(grid), first, per_unit)


@stats("na.contiguous")
def na_contiguous(object: Vector) -> Vector:
    """The first of the longest stretches without a missing value."""
    is_gap = object.missing().reshape(-1, object.rows).any(axis=0)
    if is_gap.all():
        raise RError("Every time has a missing value.")
    if not is_gap.any():
        return object
    stretches = np.cumsum(is_gap)
    is_kept = (stretches == np.bincount(stretches[~is_gap]).argmax()) & ~is_gap
    rows = np.flatnonzero(is_kept)
    kept = timed_like(object, rows_at(object, rows), rows[0]) if is_series(object) else rows_at(object, rows)
    omitted = Vector(np.flatnonzero(~is_kept) + 1, "integer", classes=("omit",))
    return kept.but(extras=kept.extras | {"na.action": omitted})
