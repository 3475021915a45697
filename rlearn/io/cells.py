"""The type of a column of text cells: logical, numbers in any common spelling, dates, or text."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rlearn.errors import ArgumentError, DataError, warn
from rlearn.formula.values import collation_key

_LOGICAL = dict.fromkeys(("true", "vrai", "wahr"), True) | dict.fromkeys(("false", "faux", "falsch"), False)
_SPACES = " \u00a0\u202f'’"
_NUMBERS = {
    dec: re.compile(
        rf"[-+−]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{_SPACES}{other}]\d{{3}})+)(?:[{dec}]\d*)?|[{dec}]\d+)(?:[eE][-+]?\d+)?|[-+]?[Ii]nf|NaN"
    )
    for dec, other in (".,", ",.")
}
_EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_DATE = re.compile(r"(\d{1,4})([-/. ])(\d{1,2}|[^\W\d]{3,9}\.?)\2(\d{1,4})|([^\W\d]{3,9})\.? (\d{1,2}),? (\d{4})")
_TIME = re.compile(r"(.*?)[ T](\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?)")
_MONTH_NAMES = (
    "january janvier janv,february février févr fév,march mars,april avril avr,may mai,june juin,july juillet juil,"
    "august août,september septembre sept,october octobre,november novembre,december décembre déc"
)
_MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES.split(","), 1) for name in (*names.split(), names[:3])}
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
CLASSES = ("character", "factor", "numeric", "integer", "logical", "Date", "POSIXct", "NULL")


def decimal_mark(cells: Iterable[str], sep: str | None) -> str:
    """The decimal mark that a file's numbers use. Where "1,234" is the only evidence, the separator must settle it."""
    votes, doubtful = {".": 0, ",": 0}, {}
    for cell in (_bare(cell.strip(" %€$£"), "") for cell in cells if "." in cell or "," in cell):
        if max(votes.values()) > 100:
            break
        if _EITHER.fullmatch(cell):
            doubtful[cell[-4]] = cell
        elif len(marks := [dec for dec, number in _NUMBERS.items() if number.fullmatch(cell)]) == 1:
            votes[marks[0]] += 1
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    usual = "," if sep == ";" else "."
    if unusual := [cell for mark, cell in doubtful.items() if mark != usual and usual not in doubtful]:
        raise DataError(f'{unusual[0]} could have three decimals or be in the thousands. Pass dec="." or dec=",".')
    return usual


@dataclass(frozen=True)
class Typing:
    """How cells become values."""

    dec: str
    na_strings: tuple[str, ...]
    strings_as_factors: bool
    date_format: str | None = None
    dates_as_text: bool = True

    def column(self, cells: pd.Series, name: str, wanted: str | None = None) -> Any:
        """The typed column. Each distinct cell is read once."""
        codes, distinct = pd.factorize(cells)
        texts = [None if text in self.na_strings else unicodedata.normalize("NFC", text) for text in distinct.tolist()]
        given = [None if text is None or text.strip() in ("", *self.na_strings) else text.strip() for text in texts]
        readers = {"logical": self._logical, "numeric": self._numbers, "Date": self._dates}
        kind = {"integer": "numeric", "POSIXct": "Date"}.get(wanted or "", wanted)
        for reader in readers if kind is None else [kind] if kind in readers else []:
            if (values := readers[reader](given, name, kind is not None)) is None:
                continue
            if reader == "Date" and kind is None and self.dates_as_text:
                clock = "" if (values.dropna() == values.dropna().normalize()).all() else " %H:%M:%S"
                iso = all(re.match(r"\d{4}-\d\d-\d\d($| )", text) for text in given if text)
                spelled = texts if iso else values.strftime("%Y-%m-%d" + clock).tolist()
                texts = [new if text else old for old, text, new in zip(texts, given, spelled, strict=True)]
                break
            column = pd.Series(pd.api.extensions.take(getattr(values, "array", values), codes, allow_fill=True))
            return column.astype(float) if wanted == "numeric" else plainest(column)
        else:
            if kind in readers:
                bad = next((text for text in given if text and readers[kind]([text], name, True) is None), "its values")
                raise DataError(f"{name} cannot be read as {wanted}: it holds {bad!r}.")
        texts = [text[1:] if text and text[0] == "'" and text[1:2] in FORMULA_STARTS else text for text in texts]
        values = pd.array(texts, dtype="str").take(codes, allow_fill=True)
        if wanted == "factor" or (wanted is None and self.strings_as_factors):
            return pd.Categorical(values, sorted({text for text in texts if text is not None}, key=collation_key))
        return values

    def _logical(self, given: list[str | None], _: str, demanded: bool) -> Any:
        # R also reads a column that is all "F" as logical, though it is far more often a sex.
        letters = {"t": True, "f": False} if demanded or set(given) - {None} == {"T", "F"} else {}
        meanings = _LOGICAL | letters
        if any(given) and all(text is None or text.lower() in meanings for text in given):
            return pd.array([None if text is None else meanings[text.lower()] for text in given], dtype="boolean")
        return None

    def _numbers(self, given: list[str | None], *_: Any) -> Any:
        first = next(filter(None, given), "")
        unit = next((symbol for symbol in "%€$£" if symbol in first), "")
        for dec in (self.dec, ".,".replace(self.dec, "")):
            spelling = str.maketrans({",": None, ".": None, "−": "-"} | dict.fromkeys(_SPACES) | {dec: "."})
            texts = []
            for text in given:
                bare = "NaN" if text is None else _bare(text, unit)
                if not _NUMBERS[dec].fullmatch(bare):
                    break
                texts.append(bare.translate(spelling))
            else:
                if first and unit != "%" and all(re.fullmatch(r"[-+]?\d{1,18}|NaN", text) for text in texts):
                    return pd.array([None if text == "NaN" else int(text) for text in texts], dtype="Int64")
                return np.array([text + "e-2" * (unit == "%" and text[-1].isdigit()) for text in texts], dtype=float)
        return None

    def _dates(self, given: list[str | None], name: str, demanded: bool) -> pd.DatetimeIndex | None:
        if self.date_format == "" and not demanded:
            return None
        if self.date_format:
            try:
                dates = pd.to_datetime(given, format=self.date_format, errors="coerce")
            except ValueError as error:
                raise ArgumentError(f"date_format is not valid: {error}") from None
            if dates.isna().sum() == given.count(None):
                return dates
        readings = [dates for day_first in (True, False) if (dates := _read_dates(given, day_first)) is not None]
        if len(readings) == 2 and not readings[0].equals(readings[1]):
            example = next(text for text, a, b in zip(given, *readings, strict=True) if text and a != b)
            problem = f"{name} has dates such as {example}, whose day could be first or second. "
            problem += 'Pass date_format="%d/%m/%Y" or the like.'
            if demanded:
                raise DataError(problem)
            warn(f"{problem} Until then the column stays as it was written.")
            return None
        return readings[0] if readings else None


def _bare(text: str, unit: str) -> str:
    """A number without its currency or percent sign, and with an accountant's "(5)" or "5-" as "-5"."""
    text = unicodedata.normalize("NFKC", text.replace(unit, "", 1)).strip()
    negative = re.fullmatch(r"\((.*)\)|(.*\d)-", text)
    return "-" + (negative[1] or negative[2] or "").strip() if negative else text


def _read_dates(given: list[str | None], day_first: bool) -> pd.DatetimeIndex | None:
    spelled: list[str | None] = []
    for text in given:
        timed = _TIME.fullmatch(text or "")
        if text is None:
            spelled.append(None)
            continue
        if not (match := _DATE.fullmatch(timed[1] if timed else text)):
            return None
        first, mark, month, year = match.group(1, 2, 3, 4) if match[1] else (match[6], " ", match[5], match[7])
        if len(first) == 4:
            first, year = year, first
        elif month.isdigit() and not day_first and mark != ".":  # nobody writes month.day.year
            first, month = month, first
        number = int(month) if month.isdigit() else _MONTHS.get(month.lower().rstrip("."), 0)
        short_year = len(year) == 2 and (mark == "/" or not month.isdigit() or len(first) == len(month) == 2)
        if (
            len(first) > 2
            or not (len(year) == 4 or short_year)
            or not 1 <= number <= 12
            or (mark == " " and month.isdigit())
        ):
            return None
        century = "" if len(year) == 4 else "19" if int(year) > 68 else "20"
        spelled.append(f"{century}{year}-{number:02}-{int(first):02}" + (f" {timed[2]}" if timed else ""))
    clocks = any(text and " " in text for text in spelled)
    dates = pd.to_datetime(spelled, format="mixed" if clocks else "%Y-%m-%d", errors="coerce")
    return dates if dates.isna().sum() == given.count(None) else None


def plainest(column: pd.Series) -> pd.Series:
    """numpy's dtypes wherever they can hold the values. Whole numbers with gaps stay nullable integers."""
    if isinstance(column.dtype, pd.Int32Dtype | pd.Int64Dtype):
        return column.astype("Int64" if column.hasnans else "int64")
    return column.astype(bool) if column.dtype == "boolean" and not column.hasnans else column
