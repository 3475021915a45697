"""Dates in the spellings that people use."""

import datetime
import re
from collections.abc import Sequence

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?")
_YEAR = r"(?P<year>(?:1[6-9]|2[01])\d\d)"
_MONTH = r"(?P<month>[^\W\d]{3,9})\.?"
_CLOCK = r"(?:(?:T|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?P<second>:\d\d(?:\.\d+)?)? ?(?P<half>[AaPp][Mm])?)?"
_SPELLINGS = [
    re.compile(spelling + _CLOCK, re.ASCII if "month>[" not in spelling else 0)
    for spelling in (
        rf"{_YEAR}(?P<mark>[-/])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        rf"(?P<day>\d\d?)(?P<either>[-/])(?P<month>\d\d?)(?P=either){_YEAR}",
        rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}",  # nobody writes month.day.year
        rf"(?P<day>\d\d?)\.?[-/ ]{_MONTH}[-/ ]{_YEAR}",
        rf"{_MONTH} (?P<day>\d\d?),? {_YEAR}",
    )
]
_MONTH_NAMES = (
    "january janvier janv,february février févr fév,march mars,april avril avr,may mai,june juin,july juillet juil,"
    "august août,september septembre sept,october octobre,november novembre,december décembre déc"
)
_MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES.split(","), 1) for name in (*names.split(), names[:3])}


def date_readings(texts: Sequence[str]) -> list[list[str]]:
    """Each different way to read all the texts as dates, spelled year-month-day.

    >>> date_readings(["1/2/2024", "3 Feb 2024 1:05:00.25 PM"])
    [['2024-02-01', '2024-02-03 13:05:00.25'], ['2024-01-02', '2024-02-03 13:05:00.25']]
    """
    readings = []
    for day_first in (True, False):
        try:
            reading = [_iso(text, day_first) for text in texts]
        except ValueError:
            continue
        if reading not in readings:
            readings.append(reading)
    return readings


def _iso(text: str, day_first: bool) -> str:
    match = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    if match is None:
        raise ValueError(text)
    day = int(match["day"])
    month = int(_MONTHS.get(match["month"].lower(), match["month"]))
    if "either" in match.re.groupindex and not day_first:
        day, month = month, day
    date = datetime.date(int(match["year"]), month, day).isoformat()
    if match["hour"] is None:
        return date
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].lower() == "pm" else 0)
    return f"{date} {datetime.time(hour, int(match['minute'])):%H:%M}{match['second'] or ':00'}"
