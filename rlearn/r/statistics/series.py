"""R's class `ts`: a vector or matrix whose `tsp` holds its first time, last time and frequency."""

import numpy as np

from rlearn.arrays import Floats
from rlearn.language.registry import stats
from rlearn.language.values import RError, Vector, as_series, matrix_of

_NEAR = 1e-5  # times that differ by less are the same
SEASONS: dict[float, list[str]] = {
    4: ["Qtr1", "Qtr2", "Qtr3", "Qtr4"],
    12: "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(),
}


def _span(x: Vector) -> Floats:
    if "tsp" not in x.extras:
        raise RError("A time series is needed here, and these values have no times.")
    return x.extras["tsp"].values


def times(x: Vector) -> Floats:
    first, _, per_unit = _span(x)
    return first + np.arange(x.rows) / per_unit


def _moment(given: Vector, per_unit: float) -> float:
    """A time, given as one number or as a year and a season."""
    if given.size not in (1, 2):
        raise RError("A start or end is one number, or two such as c(1990, 3).")
    year, season = [*given.numbers(), 1][:2]
    return year + (season - 1) / per_unit


def _year_and_season(moment: float, per_unit: float) -> Vector:
    steps = round(moment * per_unit)
    if per_unit % 1 or abs(moment * per_unit - steps) > _NEAR * per_unit:
        return Vector([moment])
    year, season = divmod(steps, per_unit)
    return Vector([year, season + 1])


def calendar(x: Vector) -> tuple[list[str], list[str]] | None:
    """The year and the season of each row, if they are months or quarters."""
    per_unit = frequency(x)
    if per_unit not in SEASONS:
        return None
    years, seasons = np.divmod(np.rint(times(x) * per_unit).astype(int), int(per_unit))
    return [str(year) for year in years], [SEASONS[per_unit][season] for season in seasons]


@stats("frequency")
def frequency(x: Vector) -> float:
    return float(_span(x)[2])


@stats("start")
def start(x: Vector) -> Vector:
    return _year_and_season(_span(x)[0], frequency(x))


@stats("end")
def end(x: Vector) -> Vector:
    return _year_and_season(_span(x)[1], frequency(x))


@stats("time")
def time(x: Vector) -> Vector:
    return as_series(Vector(times(x)), _span(x)[0], frequency(x))


@stats("cycle")
def cycle(x: Vector) -> Vector:
    seasons = np.rint(times(x) * frequency(x)) % frequency(x) + 1
    return as_series(Vector(seasons), _span(x)[0], frequency(x))


@stats("window")
def window(x: Vector, start: Vector | None = None, end: Vector | None = None) -> Vector:
    moments, per_unit = times(x), frequency(x)
    first = -np.inf if start is None else _moment(start, per_unit)
    last = np.inf if end is None else _moment(end, per_unit)
    rows = np.flatnonzero((moments > first - _NEAR) & (moments < last + _NEAR))
    if not len(rows):
        raise RError("The series has no times between start and end.")
    part = matrix_of(x.grid[rows], x.kind, columns=x.axis(1)) if x.is_matrix else x.take(rows)
    return as_series(part, moments[rows[0]], per_unit)
