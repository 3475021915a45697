"""Linear filters, moving windows, filled gaps and simulated series."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.language.indexing import field
from rlearn.language.looping import as_function
from rlearn.language.registry import VOCABULARY, package, stats
from rlearn.language.series import is_series, rows_at, timed_like, times
from rlearn.language.values import RError, Vector, as_series, checked_length, matrix_of, recycled, vec
from rlearn.r.forecasting.inputs import columns_of, forecast_package, like_input, on_clock, one_series
from rlearn.r.statistics.series import as_ts

zoo = package("zoo")


def moving_sum(values: Floats, weights: Floats, ahead: int, circular: bool = False) -> Floats:
    """The first weight is for the value `ahead` steps later. Where the window leaves the series the sum is NA."""
    if not 0 < len(weights) <= len(values):
        raise RError("The filter is empty, or longer than the series.")
    margins = (len(weights) - 1 - ahead, ahead)
    padded = np.pad(values, margins, "wrap") if circular else np.pad(values, margins, constant_values=np.nan)
    return np.convolve(padded, weights, "valid")


def centred_average(values: Floats, order: int) -> Floats:
    """An even window is centred by halving its two ends."""
    weights = np.ones(order) if order % 2 else np.convolve(np.ones(order), [0.5, 0.5])
    return moving_sum(values, weights / order, order // 2)


def _recursion(values: Floats, weights: Floats, before: Floats) -> Floats:
    """`before` has the results before the start, latest first."""
    from scipy.signal import lfilter, lfiltic

    left = np.append(1, -weights)
    return lfilter([1], left, values, zi=lfiltic([1], left, before))[0]


@stats("stats::filter")
def linear_filter(
    x: Any,
    filter: Vector,
    method: str = "convolution",
    sides: int = 2,
    circular: bool = False,
    init: Vector | None = None,
) -> Vector:
    series, weights = as_ts(x), filter.numbers()
    columns = columns_of(series)
    if choose("method", method, ("convolution", "recursive")) == "recursive":
        if init is not None and init.rows != len(weights):
            raise RError("init needs a value for each weight of the filter.")
        starts = recycled(np.zeros(1) if init is None else init.numbers(), len(columns) * len(weights))
        results = [*map(_recursion, columns, [weights] * len(columns), starts.reshape(len(columns), -1))]
    elif sides in (1, 2):
        results = [moving_sum(column, weights, len(weights) // 2 if sides == 2 else 0, circular) for column in columns]
    else:
        raise RError("sides must be 1 or 2.")
    return like_input(series.but(dimnames=None), results)


@forecast_package("ma")
def ma(x: Any, order: int, centre: bool = True) -> Vector:
    series = one_series(x, "ma", complete=False)
    if order < 1:
        raise RError("The order of a moving average is 1 or more.")
    if centre:
        return on_clock(series, centred_average(series.values, order))
    return on_clock(series, moving_sum(series.values, np.ones(order) / order, order // 2))


@stats("embed")
def embed(x: Vector, dimension: int = 1) -> Vector:
    if not 1 <= dimension <= x.rows:
        raise RError(f"dimension must be from 1 to {x.rows:,}.")
    grid = x.values.reshape(x.rows, -1, order="F")
    return matrix_of(np.hstack([grid[dimension - 1 - lag : x.rows - lag] for lag in range(dimension)]), x.kind)


@stats("diffinv")
def diffinv(x: Vector, lag: int = 1, differences: int = 1, xi: Vector | None = None) -> Vector:
    if lag < 1 or differences < 1 or x.is_matrix:
        raise RError("diffinv takes one series, with a lag and differences of 1 or more.")
    first = np.zeros(checked_length(lag * differences)) if xi is None else xi.numbers()
    if len(first) != lag * differences:
        raise RError(f"xi needs the first {lag * differences} values of the result.")
    polynomial = np.ones(1)
    for _ in range(differences):
        polynomial = np.convolve(polynomial, [1, *np.zeros(lag - 1), -1])
    return like_input(x, [np.append(first, _recursion(x.numbers(), -polynomial[1:], first[::-1]))], -len(first))


def _terms(model: Vector, name: str) -> Floats:
    return vec(field(model, name)).numbers() if model.size else np.empty(0)


def _burn_in(ar: Floats, ma: Floats) -> int:
    """Enough steps for the slowest root to fade by a factor of e^6, as R's draws show."""
    slowest = np.abs(np.roots([1, *-ar])).max(initial=0)
    if slowest >= 1:
        raise RError("The ar part of the model is not stationary.")
    return len(ar) + len(ma) + (math.ceil(-6 / math.log(slowest)) if slowest else 0)


@stats("arima.sim")
def arima_sim(
    model: Vector,
    n: int,
    rand_gen: Any = None,
    innov: Vector | None = None,
    n_start: int | None = None,
    start_innov: Vector | None = None,
    **options: Any,
) -> Vector:
    ar, ma, order = (_terms(model, name) for name in ("ar", "ma", "order"))
    if len(order) and (len(order) != 3 or (order[0], order[2]) != (len(ar), len(ma))):
        raise RError("The model's order must be three numbers that agree with its ar and ma terms.")
    skipped = _burn_in(ar, ma)
    skipped = skipped if n_start is None else n_start
    draw = VOCABULARY["rnorm"].function if rand_gen is None else rand_gen
    early = vec(draw(skipped, **options)) if start_innov is None else start_innov
    shocks = vec(draw(n, **options)) if innov is None else innov
    if n < 1 or skipped < len(ar) + len(ma) or early.size < skipped or shocks.size < n:
        raise RError("arima.sim needs n innovations, after at least as many as the model has terms.")
    values = np.append(early.numbers()[:skipped], shocks.numbers()[:n])
    values = np.pad(np.convolve(values, [1, *ma], "valid"), (len(ma), 0))
    values = (_recursion(values, ar, np.zeros(len(ar))) if len(ar) else values)[skipped:]
    for _ in range(int(order[1]) if len(order) else 0):
        values = np.append(0, values.cumsum())
    return as_series(Vector(values), 1, 1)


def _rolled(x: Vector, width: int, statistic: Callable[[Floats], Floats], fill: Any, align: str) -> Vector:
    """`statistic` takes a row for each window."""
    if not 1 <= width <= x.rows:
        raise RError(f"The window must hold from 1 to {x.rows:,} values.")
    leads = {"center": (width - 1) // 2, "left": 0, "right": width - 1}
    before = leads[choose("align", align, leads)]
    results = [statistic(sliding_window_view(column, width)) for column in columns_of(x)]
    if fill is None:
        return like_input(x, results, before)
    ends = recycled(vec(fill).numbers(), 3)[::2]
    return like_input(
        x, [np.pad(result, (before, width - 1 - before), constant_values=tuple(ends)) for result in results]
    )


def _rolling(statistic: Callable[..., Floats], side: str) -> Callable[..., Vector]:
    def roll(x: Vector, k: int, fill: Any = None, na_pad: bool = False, align: str = side) -> Vector:
        return _rolled(x, k, lambda windows: statistic(windows, axis=1), np.nan if na_pad else fill, align)

    return roll


for _name, _statistic in {"mean": np.mean, "sum": np.sum, "max": np.max, "median": np.median}.items():
    zoo(f"roll{_name}")(_rolling(_statistic, "center"))  # type: ignore[arg-type]


@zoo("rollapply")
def rollapply(
    data: Vector, width: int, fun: Any, *, fill: Any = None, align: str = "center", na_rm: bool | None = None
) -> Vector:
    function, options = as_function(fun), {} if na_rm is None else {"na_rm": na_rm}

    def statistic(windows: Floats) -> Floats:
        return np.array([float(vec(function(Vector(window), **options))) for window in windows])

    return _rolled(data, width, statistic, fill, align)


def _without_gaps(x: Vector, filled: Vector, na_rm: bool) -> Vector:
    """With `na_rm`, less the rows at the ends that stayed empty."""
    rows = np.flatnonzero(~filled.missing().reshape(-1, x.rows).all(axis=0))
    if not na_rm or len(rows) == x.rows:
        return filled
    return timed_like(x, rows_at(filled, rows), rows[0]) if is_series(x) and len(rows) else rows_at(filled, rows)


@zoo("na.locf", gives_frame="if given one")
def na_locf(object: Any, na_rm: bool = True, from_last: bool = False) -> Any:
    if isinstance(object, pd.DataFrame):
        filled = object.bfill() if from_last else object.ffill()
        return filled.dropna() if na_rm else filled
    x = vec(object)
    known = pd.DataFrame(np.where(x.missing(), np.nan, np.arange(x.size)).reshape(x.rows, -1, order="F"))
    sources = (known.bfill() if from_last else known.ffill()).fillna(-1).to_numpy(int).ravel("F")
    return _without_gaps(x, x.but(x.take(sources).values), na_rm)


@zoo("na.approx")
def na_approx(object: Vector, *, na_rm: bool = True) -> Vector:
    filled = pd.DataFrame(columns_of(object).T).interpolate(limit_area="inside").to_numpy()
    return _without_gaps(object, object.but(filled, "double"), na_rm)


zoo("coredata")(lambda x: x.but(classes=(), extras={}) if is_series(x) else x)
zoo("index")(lambda x: Vector(times(vec(x)), "double" if is_series(x) else "integer"))
