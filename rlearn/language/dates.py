"""Dates and times. Every time is stored as its clock reads, and its zone counts only beside another."""

import re
import time
import zoneinfo
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.arrays import TEXT
from rlearn.language.clock import DAY, UNITS, seconds
from rlearn.language.periods import as_duration, period
from rlearn.language.registry import base
from rlearn.language.strings import paste
from rlearn.language.values import RError, Vector, text, time_text

_DAY_STYLES = ("%Y-%m-%d", "%Y/%m/%d")
_STYLES = (*(f"{day} {clock}" for clock in ("%H:%M:%S", "%H:%M") for day in _DAY_STYLES), *_DAY_STYLES)
_FIELDS = {"%Y": r"\d{4}", "%j": r"\d{1,3}", " ": r"\s+"} | {f"%{code}": r"\d{1,2}" for code in "ymdHIMS"}
_FIELDS |= {f"%{code}": r"[^\W\d]+" for code in "aAbBp"}


def _seconds(x: Vector, style: str | None = None) -> np.ndarray:
    if x.kind != "character" and x.levels is None:
        return x.values * (DAY if x.classes == ("Date",) else 1)
    codes, pool = x.coded()
    words = pd.Series(pool.texts(), dtype=TEXT).fillna("").str.strip()
    if style:
        return np.append(_read(words, style.replace("%F", "%Y-%m-%d").replace("%T", "%H:%M:%S")), np.nan)[codes]
    given = codes[np.append(words != "", False)[codes]]
    fullest = np.full(len(words), np.nan)
    for candidate in _STYLES:
        fullest = min(fullest, _read(words, candidate), key=lambda found: np.isnan(found[given]).sum())
        if not np.isnan(fullest[given]).any():
            break
    if np.isnan(fullest[given[:1]]).any():
        raise RError(f"{words[given[0]]!r} is not spelled year-month-day. Give its format.")
    return np.append(fullest, np.nan)[codes]


def _read(words: pd.Series, style: str) -> np.ndarray:
    """As in R, a time begins its text, and what follows is ignored. pandas would find 3/25 within "13/25"."""
    pattern = ""
    for part in re.findall("%?.", style):
        pattern += _FIELDS.get(part, r"\S+" if part[0] == "%" else re.escape(part))
    beginnings = words.str.extract(f"^({pattern})", re.IGNORECASE, expand=False)
    return seconds(pd.to_datetime(beginnings, format=style, errors="coerce"))


def _zone(label: str | None) -> zoneinfo.ZoneInfo | None:
    try:
        return zoneinfo.ZoneInfo(label) if label else None
    except (KeyError, ValueError, OSError):
        return None


def _in_zone(x: Vector, label: str | None) -> Vector:
    """The same moments as the clocks of another zone show them, if both zones are known."""
    own, other = _zone(x.extras.get("tzone")), _zone(label)
    if own is None or other is None or own is other:
        return x
    clocks = pd.to_datetime(x.values, unit="s").tz_localize(own, np.ones(x.size, bool), "shift_forward")
    return x.but(seconds(pd.Series(clocks.tz_convert(other).tz_localize(None))), extras={"tzone": label})


@base("as.Date")
def as_date(x: Vector, format: str | None = None, origin: Vector | None = None, tz: str = "") -> Vector:
    if x.kind in ("integer", "double") and x.is_plain:
        days = x.values + (0 if origin is None else _seconds(origin) / DAY)
    else:
        days = np.floor(_seconds(_in_zone(x, tz), format) / DAY)
    return Vector(days, classes=("Date",), names=x.names)


@base("as.POSIXct as.POSIXlt")
def as_moment(x: Vector, tz: str = "", format: str | None = None, origin: Vector | None = None) -> Vector:
    start = 0 if origin is None or not x.is_plain or x.kind == "character" else _seconds(origin)
    zone = tz or x.extras.get("tzone", "")
    return Vector(_seconds(x, format) + start, classes=("POSIXct", "POSIXt"), extras={"tzone": zone}, names=x.names)


@base("strptime")
def strptime(x: Vector, format: str, tz: str = "") -> Vector:
    return as_moment(x, tz, format)


@base("strftime")
def strftime(x: Vector, format: str = "") -> Vector:
    x = x if x.is_time else as_moment(x)
    return text(time_text(x.values, x.classes[0], format), names=x.names)


@base("weekdays")
def weekdays(x: Vector, abbreviate: bool = False) -> Vector:
    return strftime(x, "%a" if abbreviate else "%A")


@base("months")
def months(x: Vector, abbreviate: bool = False) -> Vector:
    """Of numbers, lubridate's periods."""
    if x.is_plain and not x.is_textual:
        return period(x, 1)
    return strftime(x, "%b" if abbreviate else "%B")


@base("Sys.time")
def now() -> Vector:
    return as_moment(Vector([time.time() + time.localtime().tm_gmtoff]))


@base("Sys.Date")
def today() -> Vector:
    return as_date(now())


@base("difftime")
def difftime(time1: Vector, time2: Vector, units: str = "auto", *, tz: str = "") -> Vector:
    time1, time2 = (side if side.is_time else as_moment(side, tz) for side in (time1, time2))
    gap = _seconds(time1) - _seconds(_in_zone(time2, time1.extras.get("tzone")))
    named = time1 if time1.names is not None and time1.size == len(gap) else time2
    return _duration(gap, units).but(names=named.names if named.size == len(gap) else None)


def _duration(gap: np.ndarray, units: str) -> Vector:
    if units == "auto":
        least = np.nanmin(np.abs(gap)) if np.isfinite(gap).any() else 0
        units = max((unit for unit in list(UNITS)[:4] if UNITS[unit] <= max(least, 1)), key=UNITS.__getitem__)
    unit = next((name for name in UNITS if name.startswith(units)), None)
    if unit is None:
        raise RError(f"units must be one of {', '.join(UNITS)}.")
    return Vector(gap / UNITS[unit], classes=("difftime",), extras={"units": unit})


@base("as.difftime")
def as_difftime(tim: Vector, *, units: str) -> Vector:
    unit = _duration(np.empty(0), units)
    return unit.like(tim.numbers())


@base("units<-")
def set_units(x: Vector, value: str) -> Vector:
    return _duration(x.values * UNITS[units_of(x)], value).but(names=x.names)


@base("units")
def units_of(x: Vector) -> str:
    if not x.is_duration:
        raise RError("Only a difference of times has units.")
    return x.extras["units"]


def zone_names(x: Vector) -> list[str]:
    """What follows each time in print: "EST" or "EDT", where the zone is America/New_York."""
    label = x.extras.get("tzone") or "UTC"
    if (zone := _zone(label)) is None:
        return [label] * x.size
    clocks = pd.to_datetime(np.floor(np.nan_to_num(x.values)), unit="s").to_pydatetime()
    return [zone.tzname(clock) or label for clock in clocks]


def clock_field(x: Vector, name: str) -> Vector:
    """A field of R's POSIXlt, such as `$year`, which counts from 1900."""
    moments = pd.to_datetime(_seconds(x), unit="s")
    fields = {
        "sec": moments.second,
        "min": moments.minute,
        "hour": moments.hour,
        "mday": moments.day,
        "mon": moments.month - 1,
        "year": moments.year - 1900,
        "wday": (moments.dayofweek + 1) % 7,
        "yday": moments.dayofyear - 1,
    }
    return Vector(fields[choose("A time's field", name, tuple(fields))], "double" if name == "sec" else "integer")


@base("quarters")
def quarters(x: Vector) -> Vector:
    return text(f"Q{month // 3 + 1:.0f}" if month >= 0 else "QNA" for month in clock_field(x, "mon").values)


@base("julian")
def julian(x: Vector, origin: Vector = Vector([0], classes=("Date",))) -> Vector:
    return Vector((_seconds(x) - _seconds(origin)) / DAY, extras={"origin": origin})


@base("ISOdatetime")
def iso_datetime(year: Any, month: Any, day: Any, hour: Any, min: Any, sec: Any, tz: str = "") -> Vector:
    return as_moment(paste(year, month, day, hour, min, sec, sep="-"), tz, "%Y-%m-%d-%H-%M-%S")


@base("ISOdate")
def iso_date(year: Any, month: Any, day: Any, hour: Any = 12, min: Any = 0, sec: Any = 0, tz: str = "GMT") -> Vector:
    return iso_datetime(year, month, day, hour, min, sec, tz)


@base("date")
def date(x: Vector | None = None) -> Any:
    """The present moment in words or, as in lubridate, the day of a time."""
    return time.ctime() if x is None else as_date(x)


def periods_of(x: Vector, unit: str) -> tuple[np.ndarray, list[str]]:
    """R's `cut` of dates: the period of each from 0, and the first day of every period in their range."""
    codes = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
    periods = pd.to_datetime(_seconds(x), unit="s").to_period(codes[choose("breaks", unit.rstrip("s"), tuple(codes))])
    span = pd.period_range(periods.min(), periods.max())
    return span.get_indexer(periods), span.start_time.strftime("%Y-%m-%d").tolist()


def as_time(x: Vector, other: Vector) -> Vector:
    """Text or a duration in the unit of the date that it meets in an operation."""
    x = as_duration(x)
    if x.is_duration:
        elapsed = x.values * UNITS[x.extras["units"]]
        return Vector(np.rint(elapsed / DAY) if other.classes == ("Date",) else elapsed)
    if x.kind == "character":
        return as_date(x) if other.classes == ("Date",) else as_moment(x)
    return _in_zone(x, other.extras.get("tzone"))


def on_one_scale(parts: list[Vector]) -> list[Vector]:
    """Values that go into one vector. A leading date or time sets the class, and unlike durations become seconds."""
    if parts and parts[0].is_time:
        convert = as_date if parts[0].classes == ("Date",) else as_moment
        is_unlike = [part.is_textual or (part.is_time and part.classes != parts[0].classes) for part in parts]
        parts = [convert(part) if unlike else part for part, unlike in zip(parts, is_unlike, strict=True)]
        return [_in_zone(part, parts[0].extras.get("tzone")) for part in parts]
    if all(part.is_duration for part in parts) and len(set(map(units_of, parts))) > 1:
        return [set_units(part, "secs") for part in parts]
    return parts


def time_result(symbol: str, a: Vector, b: Vector, result: Vector) -> Any:
    """The class that arithmetic on dates and durations gives."""
    if a.is_time and b.is_time and symbol == "-":
        return difftime(a, b, "days" if a.classes == ("Date",) else "auto")
    timed = [side for side in (a, b) if side.is_time or side.is_duration]
    if not timed or (len(timed) == 2 and symbol == "/"):
        return result
    return result.but(classes=timed[0].classes, extras=timed[0].extras)
