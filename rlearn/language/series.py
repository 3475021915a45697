"""The times of R's class `ts`: a vector or matrix whose `tsp` holds its first time, last time and frequency."""

from collections.abc import Sequence

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.language.registry import stats
from rlearn.language.values import RError, Vector, as_series, checked_length, common_kind, matrix_of

NEAR = 1e-5  # times that differ by less are the same
SEASONS: dict[float, list[str]] = {
    4: ["Qtr1", "Qtr2", "Qtr3", "Qtr4"],
    12: "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(),
}


def is_series(x: object) -> bool:
    return isinstance(x, Vector) and "tsp" in x.extras


def span(x: Vector) -> tuple[float, float, float]:
    """The first time, the last, and the frequency. Values without times count from 1."""
    first, last, per_unit = x.extras["tsp"].values.tolist() if is_series(x) else (1, x.rows, 1)
    return first, last, per_unit


def times(x: Vector) -> Floats:
    first, _, per_unit = span(x)
    return first + np.arange(x.rows) / per_unit


def timed_like(x: Vector, values: Vector, skipped: int = 0) -> Vector:
    """Other values on a series' clock, beginning `skipped` steps after it does."""
    first, _, per_unit = span(x)
    return as_series(values, first + skipped / per_unit, per_unit)


@stats("time")
def time(x: Vector) -> Vector:
    return timed_like(x, Vector(times(x)))


@stats("cycle")
def cycle(x: Vector) -> Vector:
    per_unit = span(x)[2]
    return timed_like(x, Vector(np.rint(times(x) * per_unit) % per_unit + 1))


def rows_at(x: Vector, rows: Integers) -> Vector:
    """Rows from 0, without times. One that is out of range is NA."""
    if not x.is_matrix:
        return x.take(rows)
    inside = (rows >= 0) & (rows < x.rows)
    grid = np.full((len(rows), x.grid.shape[1]), None if x.values.dtype == object else np.nan)
    grid[inside] = x.grid[rows[inside]]
    return matrix_of(grid, x.kind, columns=x.axis(1))


def aligned(parts: Sequence[Vector], union: bool) -> list[Vector]:
    """The series over the times that all of them have, or with `union` any."""
    firsts, lasts, frequencies = np.transpose([span(part) for part in parts])
    per_unit = frequencies[0]
    if np.ptp(frequencies) > NEAR:
        raise RError(f"The series must have one frequency, not {frequencies.min():g} and {frequencies.max():g}.")
    first, last = (firsts.min(), lasts.max()) if union else (firsts.max(), lasts.min())
    offsets = (first - firsts) * per_unit
    if np.abs(offsets - np.rint(offsets)).max() > NEAR * per_unit:
        raise RError("The times of one series fall between those of another.")
    if first > last + NEAR:
        raise RError("The series cover different times, with none in common.")
    rows = np.arange(checked_length(round((last - first) * per_unit) + 1))
    shifted = (rows_at(part, rows + round(offset)) for part, offset in zip(parts, offsets, strict=True))
    return [as_series(part, first, per_unit) for part in shifted]


def bound(pairs: Sequence[tuple[str, Vector]], union: bool = True) -> Vector:
    """Named series side by side, matched by time. Plain values take the times that the series come to."""
    timed = aligned([part for _, part in pairs if is_series(part)], union)
    if len(pairs) == 1:
        return timed[0]
    clock, remaining = timed[0], iter(timed)
    parts = [next(remaining) if is_series(part) else part for _, part in pairs]
    if any(part.rows not in (1, clock.rows) for part in parts):
        raise RError(f"Values without times must have the {clock.rows:,} rows of the series beside them.")
    kind = common_kind(parts)
    grids = [part.converted(kind).reshape(part.rows, -1, order="F") for part in parts]
    names = []
    for (name, part), grid in zip(pairs, grids, strict=True):
        inner = range(1, grid.shape[1] + 1) if part.axis(1) is None else part.axis(1)
        names += [name] if grid.shape[1] == 1 else [f"{name}.{column}" for column in inner]  # type: ignore[union-attr]
    whole = np.hstack([np.broadcast_to(grid, (clock.rows, grid.shape[1])) for grid in grids])
    return timed_like(clock, matrix_of(whole, kind, columns=names))


def season_names(per_unit: float) -> list[str]:
    return SEASONS.get(per_unit) or [f"p{step + 1}" for step in range(int(per_unit))]


def calendar(x: Vector, is_wanted: bool | None = None) -> tuple[list[str], list[str]] | None:
    """The year and the season of each row. Unless it `is_wanted`, only if they are months or quarters."""
    first, _, per_unit = span(x)
    if is_wanted is None:
        is_wanted = per_unit in SEASONS
    if (
        not is_wanted
        or per_unit < 2
        or per_unit % 1
        or abs(first * per_unit - round(first * per_unit)) > NEAR * per_unit
    ):
        return None
    years, seasons = np.divmod(np.rint(times(x) * per_unit).astype(int), int(per_unit))
    names = season_names(per_unit)
    return [str(year) for year in years], [names[season] for season in seasons]


def time_labels(x: Vector) -> list[str] | None:
    """Each row's month or quarter, such as "Jan 1974" or "1974 Q1"."""
    dates = calendar(x)
    pattern = "{1} {0}" if span(x)[2] == 12 else "{0} Q{1[3]}"
    return None if dates is None else list(map(pattern.format, *dates))
