"""lubridate's periods of days, months and years, which move a date by the calendar."""

import numpy as np

from rlearn.language.clock import DAY
from rlearn.language.values import RError, Vector, recycled


def period(count: Vector, months: int) -> Vector:
    """`count` units, each of so many `months`, or of a day if that is 0."""
    if (count.numbers() % 1 > 0).any():
        raise RError("A period needs a whole number of days, months or years.")
    return Vector(count.numbers(), classes=("Period",), extras={"months": months})


def as_duration(x: Vector) -> Vector:
    """A period of days as a difftime, which is how it is added and compared. Any other value stays as it is."""
    if is_period(x) and not x.extras["months"]:
        return x.but(classes=("difftime",), extras={"units": "days"})
    return x


def period_seconds(x: Vector) -> np.ndarray:
    """A month is a twelfth of 365.25 days."""
    return x.values * (x.extras["months"] * 365.25 / 12 or 1) * DAY


def is_period(x: Vector) -> bool:
    return x.classes == ("Period",)


def first_days(months: np.ndarray) -> np.ndarray:
    """Days since 1970, from months since 1970."""
    days = np.nan_to_num(months).astype(np.int64).astype("datetime64[M]").astype("datetime64[D]").astype(float)
    return np.where(np.isnan(months), np.nan, days)


def with_period(symbol: str, a: Vector, b: Vector) -> Vector:
    """Arithmetic in which one side is a period."""
    span, other = (b, a) if is_period(b) else (a, b)
    size = max(a.size, b.size) if a.size and b.size else 0
    counts, values = (recycled(side.values, size) for side in (span, other))
    if symbol == "*" and other.is_plain and not other.is_textual:
        return period(Vector(counts * values), span.extras["months"])
    if not other.is_time or not (symbol == "+" or (symbol == "-" and span is b)):
        raise RError("A period of months or years can be added to a date, taken from one, or multiplied by a number.")
    sign = 1 if symbol == "+" else -1
    per_day = 1 if other.classes == ("Date",) else DAY
    return other.like(_moved(values, sign * counts * span.extras["months"], per_day))


def _moved(times: np.ndarray, months: np.ndarray, per_day: float) -> np.ndarray:
    """A day that the new month lacks gives NA."""
    days = np.floor(np.nan_to_num(times) / per_day).astype(np.int64).astype("datetime64[D]")
    start = days.astype("datetime64[M]").astype(float)
    moved = times + (first_days(start + months) - first_days(start)) * per_day
    return np.where(moved < first_days(start + months + 1) * per_day, moved, np.nan)
