"""The type of a column of text cells. A column is converted only if every cell has one reading."""

import itertools
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from rlearn.arguments import choose
from rlearn.arrays import TEXT
from rlearn.errors import ArgumentError, DataError, suggest, warn
from rlearn.io.dates import ISO_DATE, date_readings
from rlearn.io.numbers import hints_at_thousands, plain_numbers, spelled_numbers
from rlearn.language.text import collation_key

Values: TypeAlias = np.ndarray | ExtensionArray
ColumnClasses = str | Sequence[str | None] | Mapping[str, str | None] | None
CLASSES = ("character", "factor", "numeric", "integer", "logical", "Date", "POSIXct", "NULL")
_LOGICAL = dict.fromkeys(("true", "vrai", "wahr"), True) | dict.fromkeys(("false", "faux", "falsch"), False)
_FORMULA = re.compile(r"(?![-+]?[\d.]*\Z)'*[-=+@\t\r]")
_WHOLE = re.compile(r"[-+]?\d+")
_UNTIDY = "^[ ']| $|[^ -~]"  # no other cell is changed by stripping, normalising or unguarding
_MANY_CELLS = 2_000


def is_formula_like(text: str) -> bool:
    """Whether `write_csv` puts an apostrophe before a text, so that no spreadsheet runs it."""
    return _FORMULA.match(text) is not None


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and is_formula_like(text[1:]) else text


def decimal_marks(sep: str | None) -> str:
    """The marks that a column may use, the usual one first. Only the separator has a say, never another column."""
    return {",": ".", ";": ",."}.get(sep or "", ".,")


def _is_answer_list(text: str) -> bool:
    """Whether a cell could list the boxes that someone ticked, as "1,3" does."""
    return re.fullmatch(r"[1-9](,[1-9])?", text) is not None and (len(text) == 1 or text[0] < text[2])


@dataclass(frozen=True)
class Typing:
    """How cells become values."""

    marks: str  # the decimal marks that a column may use, the usual one first
    na_strings: tuple[str, ...]
    strings_as_factors: bool = False
    date_format: str | None = None
    in_workbook: bool = False  # where dates are dates, and no decimal mark is the usual one
    strip: bool = True

    def column(self, cells: pd.Series, name: str, wanted: str | None = None) -> pd.Series:
        """The typed column. Each distinct cell is read once."""
        if wanted is None and not self.strings_as_factors and self._stays_text(cells):
            return self._all_at_once(cells)
        if isinstance(cells.dtype, pd.CategoricalDtype):
            codes, distinct = cells.array.codes, cells.array.categories
        else:
            codes, distinct = pd.factorize(cells)
        texts = self.tidied(distinct.tolist())
        missing = {"", *self.na_strings}
        given = np.array([text.strip() not in missing and text not in missing for text in texts], dtype=bool)
        values = self._converted(list(itertools.compress(texts, given)), name, wanted)
        if values is not None and not isinstance(values, list):
            places = np.append(np.where(given, given.cumsum() - 1, -1), -1)
            return plainest(pd.Series(pd.api.extensions.take(values, places[codes], allow_fill=True)))
        words = self._words(texts)
        if values is not None:
            words[given] = values
        if wanted == "factor" or (wanted is None and self.strings_as_factors):
            levels = sorted(set(words) - {None}, key=collation_key)
            return pd.Series(pd.Categorical(words, levels).take(codes, allow_fill=True))
        return pd.Series(pd.array(words, dtype=TEXT).take(codes.astype(np.intp), allow_fill=True), copy=False)

    def _stays_text(self, cells: pd.Series) -> bool:
        """Quick proof for a long column that Arrow holds: it begins with a word, or is all year-month-day."""
        if len(cells) < _MANY_CELLS or getattr(cells.dtype, "storage", None) != "pyarrow" or self.date_format:
            return False
        missing = ["", *self.na_strings]
        first = [text for text in self.tidied(cells[:20].tolist()) if not {text, text.strip()} & set(missing)]
        words = [text for text in first if text[0].isalpha() and len(text.strip()) > 1]
        if words:
            return self._converted(words[:1], "", None) is None
        if not first or not ISO_DATE.fullmatch(first[0]):
            return False
        return bool((cells.str.fullmatch(ISO_DATE.pattern) | cells.isin(missing)).all())

    def _all_at_once(self, cells: pd.Series) -> pd.Series:
        untidy = cells.str.contains(_UNTIDY)
        words = cells.mask(cells.isin(self.na_strings))
        if untidy.any():
            words[untidy] = self._words(self.tidied(cells[untidy].tolist()))
        return words

    def _words(self, texts: list[str]) -> np.ndarray:
        return np.array([None if text in self.na_strings else unguarded(text) for text in texts], dtype=object)

    def tidied(self, texts: list[str]) -> list[str]:
        if self.strip:
            texts = list(map(str.strip, texts))
        return [text if text.isascii() else unicodedata.normalize("NFC", text) for text in texts]

    def _converted(self, texts: list[str], name: str, wanted: str | None) -> Values | list[str] | None:
        """An array of values, a list of respelled texts, or None to leave the texts as they are."""
        if wanted in ("character", "factor", "NULL"):
            return None
        texts = list(map(str.strip, texts))
        if wanted is None:
            return self._inferred(texts, name)
        values = self._demanded(texts, name, wanted)
        if values is None:
            bad = next((text for text in texts if self._demanded([text], name, wanted) is None), "several spellings")
            raise DataError(f"{name} cannot be read as {wanted}: it holds {bad!r}.")
        return values

    def _inferred(self, texts: list[str], name: str) -> Values | list[str] | None:
        if not texts:
            return np.array([], dtype=float)
        # R also reads a column that is all "F" as logical, though it is far more often a sex.
        if (truths := self._logical(texts, letters=set(texts[:3]) == {"T", "F"})) is not None:
            return truths
        if (numbers := self.numbers(texts, name)) is not None:
            return number_array(numbers)
        if self.date_format == "":
            return None
        if not self.in_workbook and not self.date_format and all(map(ISO_DATE.fullmatch, texts)):
            return None
        dates = self._dates(texts, name, demanded=False)
        return dates if dates is None or not self.in_workbook else _timestamps(dates)

    def _demanded(self, texts: list[str], name: str, wanted: str) -> Values | None:
        if wanted == "logical":
            return self._logical(texts, letters=True)
        if wanted in ("Date", "POSIXct"):
            dates = self._dates(texts, name, demanded=True)
            return None if dates is None else _timestamps(dates)
        numbers = self.numbers(texts, name)
        if numbers is None:
            return None
        values = np.array(numbers, dtype=float)
        if wanted == "numeric":
            return values
        if all(map(_WHOLE.fullmatch, numbers)):
            return number_array(numbers)
        return pd.array(values, dtype="Int64") if all(value.is_integer() for value in values) else None

    def _logical(self, texts: list[str], letters: bool) -> Values | None:
        meanings = _LOGICAL | {"t": True, "f": False} if letters else _LOGICAL
        if all(text.lower() in meanings for text in texts):
            return pd.array([meanings[text.lower()] for text in texts], dtype="boolean")
        return None

    def numbers(self, texts: list[str], name: str | None = None) -> list[str] | None:
        """The one reading of the texts as numbers. A column that has a `name` is warned of if it is in doubt."""
        plain = plain_numbers(texts, self.marks[0])
        if plain is not None and (len(self.marks) == 1 or not (self.in_workbook or hints_at_thousands(texts))):
            return plain
        readings = [spelled_numbers(texts, dec) for dec in self.marks]
        found = [reading for reading in readings if reading is not None]
        if len(found) == 2 and found[0] != found[1]:
            example = next(text for text, a, b in zip(texts, *found, strict=True) if a != b)
            problem = f'{example} could have three decimals or be in the thousands. Pass dec="." or dec=",".'
        elif found and not (self.marks == ".," and plain is None and all(map(_is_answer_list, texts))):
            return found[0]
        elif spelled_numbers(texts, ",") and any("," in text for text in texts):
            example = next(text for text in texts if "," in text)
            problem = f'{example} could be a list or a number. If it is a number, pass dec=",".'
        else:
            return None
        if name is not None:
            warn(f"{name} stays as it was written: {problem}")
        return None

    def floats(self, cells: Sequence[object], name: str | None = None) -> np.ndarray | None:
        """The values of a column of numbers, some of which may be text."""
        texts = [cell.strip() for cell in cells if isinstance(cell, str)]
        texts = [text for text in dict.fromkeys(texts) if text not in ("", *self.na_strings)]
        if any(text.startswith("(") for text in texts) and not all(isinstance(cell, str) for cell in cells):
            texts.append("0")  # beside other numbers, brackets mark a debt
        numbers = self.numbers(texts, name)
        if numbers is None or not all(isinstance(cell, str | int | float) for cell in cells):
            return None
        read = dict(zip(texts, numbers, strict=True))
        return np.array([read.get(cell.strip()) if isinstance(cell, str) else cell for cell in cells], dtype=float)

    def _dates(self, texts: list[str], name: str, demanded: bool) -> list[str] | None:
        if self.date_format:
            try:
                dates = pd.to_datetime(texts, format=self.date_format, errors="coerce")
            except ValueError as error:
                raise ArgumentError(f"date_format is not valid: {error}") from None
            if not dates.hasnans:
                return dates.astype(str).tolist()
        if demanded and all(map(ISO_DATE.fullmatch, texts)):
            return texts
        readings = date_readings(texts)
        if len(readings) < 2:
            return readings[0] if readings else None
        example = next(text for text, a, b in zip(texts, *readings, strict=True) if a != b)
        problem = f"{name} has dates such as {example}, whose day could be first or second. "
        problem += 'Pass date_format="%d/%m/%Y" or the like.'
        if demanded:
            raise DataError(problem)
        warn(f"{problem} Until then the column stays as it was written.")
        return None


def _timestamps(dates: list[str]) -> Values | None:
    try:
        return pd.to_datetime(dates, format="ISO8601").array
    except ValueError:
        return None


def number_array(numbers: list[str]) -> Values | None:
    """Integers or floats; None for whole numbers too long to hold, which are identifiers."""
    if not all(map(_WHOLE.fullmatch, numbers)):
        return np.array(numbers, dtype=float)
    try:
        return pd.array(np.array(numbers, dtype=np.int64), dtype="Int64")
    except (OverflowError, ValueError):
        return None


def column_classes(col_classes: ColumnClasses, made: list[str], written: list[str]) -> list[str | None]:
    """The class that R's `colClasses` asks for each column, whose name may be given as made or as written."""
    if isinstance(col_classes, Mapping):
        if unknown := [name for name in col_classes if name not in (*made, *written)]:
            raise ArgumentError(f"col_classes names {unknown[0]!r}, which is not a column.{suggest(unknown[0], made)}")
        wanted = [col_classes.get(a, col_classes.get(b)) for a, b in zip(made, written, strict=True)]
    else:
        listed = [col_classes] if isinstance(col_classes, str) else col_classes or [None]
        wanted = list(itertools.islice(itertools.cycle(listed), len(made)))
    return [None if kind is None else choose("col_classes", kind, CLASSES) for kind in wanted]


def plainest(column: pd.Series) -> pd.Series:
    """numpy's dtypes wherever they can hold the values. Whole numbers with gaps stay nullable integers."""
    if isinstance(column.dtype, pd.Int32Dtype | pd.Int64Dtype):
        return column.astype("Int64" if column.hasnans else "int64")
    return column.astype(bool) if column.dtype == "boolean" and not column.hasnans else column
