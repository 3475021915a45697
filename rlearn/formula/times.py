"""The clock of a table: which times its rows have, and whether they are evenly spaced."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlearn.arrays import Integers
from rlearn.errors import DataError, LimitError, suggest
from rlearn.language.clock import DAY, is_time

MAX_STEPS = 20_000_000
_NAMES = ("time", "date", "timestamp")
_PERIODS = {DAY: 7, 7 * DAY: 52}


class Clock(NamedTuple):
    """Each row's number of steps since the earliest, the usual steps in a season, and the time at any steps."""

    steps: Integers
    period: int
    at: Callable[[Integers], pd.Index]


def times_of(data: pd.DataFrame | pd.Series, time: str | None = None) -> pd.Series | None:
    """The column `time`; by default an index of dates, the only column of dates, or one called time or date."""
    index = data.index.to_timestamp() if isinstance(data.index, pd.PeriodIndex) else data.index
    frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame()
    if time is not None and time not in frame and time != index.name:
        raise DataError(f"time must name a column, and there is no {time!r}.{suggest(time, frame)}")
    if time not in frame and (
        isinstance(index, pd.DatetimeIndex) or str(index.name).lower() in (*_NAMES, "year") or time
    ):
        return as_times(pd.Series(index, name=index.name or "The index"))
    dated = [name for name, column in frame.items() if is_time(column) or isinstance(column.dtype, pd.PeriodDtype)]
    found = [time] if time else dated if len(dated) == 1 else [name for name in frame if name.lower() in _NAMES]
    return as_times(frame[found[0]].reset_index(drop=True)) if len(found) == 1 else None


def as_times(column: pd.Series) -> pd.Series:
    """Numbers, dates or durations. Text counts only as year-month-day, whose order cannot be mistaken."""
    if column.hasnans:
        raise DataError(f"{column.name} is missing in row {column.isna().argmax()}, so that row has no place in time.")
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if column.dtype.kind in "iufMm":
        return column
    dates = pd.to_datetime(column.astype(str), format="ISO8601", errors="coerce")
    if dates.hasnans:
        raise DataError(
            f"{column.name} has text such as {column[dates.isna()].iloc[0]!r}. Convert it to dates or numbers."
        )
    return dates


def clock_of(times: pd.Series) -> Clock:
    """Months and working days count as even steps. Repeated or uneven times are refused, but gaps are not."""
    if (repeated := times.duplicated()).any():
        raise DataError(
            f"{times.name} has {times[repeated].iloc[0]} twice. Keep one series, aggregate by time, or give lag a by=."
        )
    index, period = pd.Index(times), 1
    first = index.min()
    if (
        isinstance(index, pd.DatetimeIndex)
        and (index.is_month_end.all() or (index.day == first.day).all())
        and (index.time == first.time()).all()
    ):
        months = 12 * (index.year - first.year) + index.month - first.month
        size = int(np.gcd.reduce(months)) or 1
        offset = pd.offsets.MonthEnd if index.is_month_end.all() else lambda n: pd.DateOffset(months=n)
        return Clock(
            np.asarray(months // size),
            max(12 // size, 1),
            lambda steps: pd.Index([first + offset(int(size * step)) for step in steps], name=times.name),
        )
    if isinstance(index, pd.DatetimeIndex) and (index.time == first.time()).all() and index.tz is not None:
        return clock_of(times.dt.tz_localize(None))  # a day is a step, even when the clocks change
    elapsed = np.asarray((index - first).total_seconds() if index.dtype.kind in "Mm" else index - first, dtype=float)
    gaps = np.diff(np.sort(elapsed))
    step = float(np.median(gaps[gaps < 1.5 * gaps.min()])) if len(gaps) else 1.0
    if index.dtype.kind == "M" and step == DAY and len(index) > 10 and (index.day_of_week < 5).all():
        days = np.busday_count(first.date(), index.to_numpy("datetime64[D]"))
        return Clock(days, 5, lambda steps: pd.Index([first + pd.offsets.BDay(int(n)) for n in steps], name=times.name))
    if elapsed.max() / step > MAX_STEPS:
        raise LimitError(f"{times.name} spans more than {MAX_STEPS:,} of its smallest steps.")
    if (uneven := np.abs(gaps / step - np.rint(gaps / step)) > 0.05).any():
        raise DataError(f"{times.name} is not evenly spaced after {index.sort_values()[uneven.argmax()]}. Resample it.")
    steps = np.append(0, np.cumsum(np.rint(gaps / step))).astype(np.intp)[elapsed.argsort().argsort()]
    step = elapsed.max() / steps.max() if len(gaps) else step
    unit: Any = (
        pd.Timedelta(seconds=step) if index.dtype.kind in "Mm" else int(step) if index.dtype.kind in "iu" else step
    )
    if index.dtype.kind == "M":
        period = _PERIODS.get(int(step), round(DAY / step) if 900 <= step < DAY else 1)
    elif round(1 / step) in (4, 12) and first > 1000:  # years with fractions, as in R's ts
        period = round(1 / step)
    return Clock(steps, period, lambda steps: pd.Index(first + unit * steps, name=times.name))


def refuse_disorder(times: pd.Series) -> None:
    """A lag counts rows, so they must be one step apart, earliest first."""
    jumps = np.diff(clock_of(times).steps)
    if (jumps < 0).any():
        raise DataError(f"the rows are not in order of time. Sort them by {times.name} first.")
    if (jumps > 1).any():
        raise DataError(
            f"{times.name} has a gap after {times.iloc[(jumps > 1).argmax()]}. Add rows for the absent times."
        )
