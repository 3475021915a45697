"""lubridate: reading dates by the order of their parts, taking them apart, and rounding them."""

import calendar
import datetime
import functools
import re
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.errors import counted, warn
from rlearn.language.clock import DAY
from rlearn.language.dates import as_date, as_moment, date, now, today
from rlearn.language.periods import first_days, period
from rlearn.language.registry import package
from rlearn.language.values import RError, Vector, factor_of, recycled, text, vec
from rlearn.r.session.dispatch import method

lubridate = package("lubridate")
_MONTHS = "January February March April May June July August September October November December".split()
_DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split()
_MONTH_NUMBERS = {spelled.lower(): number for number, name in enumerate(_MONTHS, 1) for spelled in (name, name[:3])}
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": DAY, "week": 7 * DAY}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_AFTER_SECONDS = re.compile(
    r"(?<=:\d\d:\d\d)(?P<fraction>\.\d+)? ?(Z|UTC|(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?$"
)
_MOMENT = {"classes": ("POSIXct", "POSIXt"), "extras": {"tzone": "UTC"}}


def _fields(word: str, order: str) -> list[str]:
    """The numbers and the name of a month. Digits that are run together are cut by the widths of their parts."""
    tokens = [t for t in re.findall(r"\d+|[a-z]+", word.lower()) if t.isdigit() or t in _MONTH_NUMBERS]
    if len(tokens) == 1 and tokens[0].isdigit():
        year = 4 if len(tokens[0]) > 2 * len(order) else 2
        pattern = "".join(rf"(\d{{{year if part == 'y' else 2}}})" for part in order)
        found = re.fullmatch(pattern, tokens[0].zfill(2 * len(order) + year - 2))
        return list(found.groups()) if found else []
    return tokens


def _parsed(word: str, order: str, is_utc: bool) -> float:
    """Seconds since 1970. `order` has y, m and d, and H, M and S."""
    extra = 0.0
    if "S" in order and (end := _AFTER_SECONDS.search(word)) and (is_utc or not end["sign"]):
        word = word[: end.start()]
        offset = 3600 * int(end["hours"] or 0) + 60 * int(end["minutes"] or 0)
        extra = float(end["fraction"] or 0) + (offset if end["sign"] == "-" else -offset)
    try:
        fields = dict(zip(order, _fields(word, order), strict=True))
        parts = {part: _MONTH_NUMBERS.get(field) or int(field) for part, field in fields.items()}
        if len(fields["y"]) <= 2:
            parts["y"] += 2000 if parts["y"] <= 68 else 1900
        if half := re.search(r"(?i)(?<![a-z])([ap])m\b", word):
            parts["H"] = parts.get("H", 0) % 12 + (12 if half[1] in "pP" else 0)
        clock = [parts.get(part, 0) for part in "HMS"]
        moment = datetime.datetime(parts["y"], parts["m"], parts.get("d", 1), clock[0], clock[1], clock[2])
    except (ValueError, OverflowError):
        return np.nan
    return calendar.timegm(moment.timetuple()) + extra


def _read(order: str, x: Vector, *, quiet: bool = False, tz: str | None = None) -> Vector:
    codes, words = pd.factorize(x.texts())
    if x.kind == "double" and x.is_plain:
        words = [f"{float(word):.0f}" for word in words]
    seconds = np.array([*(_parsed(word, order, tz in (None, "UTC", "GMT")) for word in words), np.nan])[codes]
    if (failed := int(np.count_nonzero(np.isnan(seconds) & (codes >= 0)))) and not quiet:
        warn(f"{counted(failed, 'value')} could not be read as a date, and became NA.")
    if "H" in order or tz is not None:
        return Vector(seconds, classes=_MOMENT["classes"], extras={"tzone": tz or "UTC"})
    return Vector(seconds / DAY, classes=("Date",))


for _order in ("ymd", "mdy", "dmy"):
    for _suffix, _clock in {"": "", "_hm": "HM", "_hms": "HMS"}.items():
        lubridate(_order + _suffix)(functools.partial(_read, _order + _clock))
lubridate("ym")(functools.partial(_read, "ym"))
lubridate("as_date")(as_date)
lubridate("date")(date)
lubridate("as_datetime")(lambda x, tz="UTC": as_moment(vec(x), tz))
lubridate("today")(today)
lubridate("now")(now)


def _moments(x: Vector) -> Any:
    if x.kind in ("integer", "double") and x.is_plain:
        raise RError("A date or a time is needed, not a number. Read it with ymd or as.Date first.")
    return pd.to_datetime(as_moment(x).values, unit="s")


def _part(attribute: str, kind: str, x: Vector) -> Vector:
    return Vector(getattr(_moments(x), attribute), kind)


lubridate("year")(functools.partial(_part, "year", "double"))
lubridate("quarter")(functools.partial(_part, "quarter", "integer"))
lubridate("day mday")(functools.partial(_part, "day", "integer"))
lubridate("yday")(functools.partial(_part, "day_of_year", "double"))
lubridate("hour")(functools.partial(_part, "hour", "integer"))
lubridate("minute")(functools.partial(_part, "minute", "integer"))
lubridate("second")(lambda x: Vector(as_moment(vec(x)).values % 60))
lubridate("week")(lambda x: Vector((_part("day_of_year", "double", vec(x)).values - 1) // 7 + 1))
lubridate("isoweek")(lambda x: Vector(_moments(vec(x)).isocalendar()["week"].to_numpy(float, na_value=np.nan)))
lubridate("is.Date")(lambda x: isinstance(x, Vector) and x.classes == ("Date",))


def _labelled(numbers: np.ndarray, names: list[str], label: bool, abbr: bool) -> Vector:
    if not label:
        return Vector(numbers)
    return factor_of(np.nan_to_num(numbers) - 1, [name[:3] if abbr else name for name in names], ordered=True)


@lubridate("month")
def month(x: Vector, label: bool = False, abbr: bool = True) -> Vector:
    is_number = x.is_plain and not x.is_textual
    if is_number and not np.isin(x.values[~x.missing()], range(1, 13)).all():
        raise RError("The number of a month must be from 1 to 12.")
    return _labelled(x.values if is_number else _part("month", "double", x).values, _MONTHS, label, abbr)


@lubridate("wday")
def wday(x: Vector, label: bool = False, abbr: bool = True, week_start: int = 7) -> Vector:
    numbers = (_part("day_of_week", "double", x).values + 1 - week_start) % 7 + 1
    return _labelled(numbers, _DAYS[week_start % 7 :] + _DAYS[: week_start % 7], label, abbr)


@lubridate("make_date")
def make_date(year: Vector = Vector([1970]), month: Vector = Vector([1]), day: Vector = Vector([1])) -> Vector:
    size = max(year.size, month.size, day.size)
    years, months, days = (recycled(part.converted("double"), size) for part in (year, month, day))
    count = (years - 1970) * 12 + months - 1
    dates = first_days(count) + days - 1
    exists = (months >= 1) & (months <= 12) & (days >= 1) & (dates < first_days(count + 1))
    return Vector(np.where(exists, dates, np.nan), classes=("Date",))


def _rounded(up: bool, x: Vector, unit: str = "second", week_start: int = 7) -> Vector:
    """A date that is on a boundary moves up to the next one, and a moment does not."""
    if not x.is_time:
        raise RError("A date or a time is needed. Read text with ymd or as.Date first.")
    unit = choose("unit", unit.removesuffix("s"), [*_SECONDS, *_MONTHS_IN])
    seconds, is_date = as_moment(x).values, x.classes == ("Date",)
    if unit in _SECONDS:
        origin = (week_start - 4) * DAY if unit == "week" else 0  # 1970 began on a Thursday
        floor = seconds - (seconds - origin) % _SECONDS[unit]
        ceiling = floor + _SECONDS[unit]
    else:
        months = (_part("year", "double", x).values - 1970) * 12 + _part("month", "double", x).values - 1
        months -= months % _MONTHS_IN[unit]
        floor, ceiling = first_days(months) * DAY, first_days(months + _MONTHS_IN[unit]) * DAY
    result = np.where(is_date | (floor < seconds), ceiling, floor) if up else floor
    if is_date and _SECONDS.get(unit, DAY) < DAY:
        return Vector(result, **_MOMENT)  # type: ignore[arg-type]
    return x.like(result / DAY if is_date else result)


lubridate("floor_date")(functools.partial(_rounded, False))
lubridate("ceiling_date")(functools.partial(_rounded, True))


lubridate("days")(lambda x=1: period(vec(x), 0))
lubridate("weeks")(lambda x=1: period(Vector(7 * vec(x).numbers()), 0))
lubridate("years")(lambda x=1: period(vec(x), 12))


@method("print.Period")
def _print_period(x: Vector) -> None:
    rest = {12: "y 0m 0d", 1: "m 0d", 0: "d"}[x.extras["months"]] + " 0H 0M 0S"
    words = {None: None, "0": "0S"}
    print(repr(text(words.get(count, f"{count}{rest}") for count in Vector(x.values).texts())))
