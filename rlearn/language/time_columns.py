"""Dates, times and durations in a frame. The dtype holds the class, zone and units, so they follow a column about."""

import datetime
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rlearn.language.clock import DAY, UNITS, seconds, time_unit
from rlearn.language.periods import is_period
from rlearn.language.values import RError, Vector

_LOCAL = "local"  # the zone that R spells ""


class DurationType(pd.Float64Dtype):
    """Numbers in one of difftime's units. pandas' own durations have none."""

    _metadata = ("units",)

    def __init__(self, units: str) -> None:
        self.units = units

    def construct_array_type(self) -> type["_Durations"]:
        return _ARRAYS[self.units]


class _Durations(pd.arrays.FloatingArray):
    """pandas keeps only the class of an array, so each unit has its own."""

    dtype: ClassVar[DurationType]

    def __reduce__(self) -> tuple[Any, ...]:
        return _durations, (self.to_numpy(float, na_value=np.nan), self.dtype.units)


_ARRAYS = {units: type("Durations", (_Durations,), {"dtype": DurationType(units)}) for units in UNITS}


def _durations(values: np.ndarray, units: str) -> _Durations:
    return _ARRAYS[units](values, np.isnan(values))


def is_duration(column: pd.Series) -> bool:
    return column.dtype.kind == "m" or isinstance(column.dtype, DurationType)


def time_column(x: Vector) -> Any:
    """A Date has no zone, and a POSIXct has one that only labels it. Whole days are pandas' own durations."""
    if is_period(x):
        raise RError("A column cannot hold a period of months or years. Add it to the dates in the same step.")
    if x.is_duration:
        is_in_days = x.extras["units"] == "days" and not np.nansum(x.values % 1) and not np.isinf(x.values).any()
        return pd.to_timedelta(x.values, unit="D").array if is_in_days else _durations(x.values, x.extras["units"])
    if x.classes[0] == "Date":
        return pd.to_datetime(np.floor(x.values) * DAY, unit="s").array
    label = x.extras.get("tzone") or _LOCAL
    zone = datetime.UTC if label == "UTC" else datetime.timezone(datetime.timedelta(0), label)
    return pd.DatetimeIndex(np.rint(x.values * 1e6).astype("datetime64[us]")).tz_localize(zone).array


def from_times(column: pd.Series) -> Vector:
    if isinstance(column.dtype, DurationType):
        numbers = column.to_numpy(float, na_value=np.nan)
        return Vector(numbers, classes=("difftime",), extras={"units": column.dtype.units})
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        label = str(column.dtype.tz)
        extras = {"tzone": "" if label in (_LOCAL, "tzlocal()") else label}
        return Vector(seconds(column.dt.tz_localize(None)), classes=("POSIXct", "POSIXt"), extras=extras)
    unit = time_unit(column)
    values = seconds(column) / unit
    if column.dtype.kind == "m":
        return Vector(values, classes=("difftime",), extras={"units": "days" if unit == DAY else "secs"})
    return Vector(values, classes=("Date",) if unit == DAY else ("POSIXct", "POSIXt"))
