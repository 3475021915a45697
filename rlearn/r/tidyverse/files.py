"""readr's readers and writers, JSON, and Excel workbooks. As in R, writing replaces a file of the same name."""

import functools
import io
import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.language.dates import as_date
from rlearn.language.frames import columns_of, frame_of, from_column, row_labels
from rlearn.language.registry import items, normal, package
from rlearn.language.strings import mapped
from rlearn.language.values import NA, Integer, RError, Vector, listed, matrix_of, text, time_text, vec
from rlearn.r.loading.files import write_text
from rlearn.r.tidyverse.factors import as_factor
from rlearn.r.tidyverse.groups import combined, repaired, tagged

readr = package("readr")
_GUESSED_ROWS = 1000
_LEADING_ZERO = re.compile(r"0\d")
_SWAPPED_MARKS = str.maketrans(",.", ".,")
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?Z?)?")


def _first_number(word: str) -> float:
    """A minus that stands apart from the digits, as in -$5, gives NA."""
    found = re.search(r"-?(\d[\d,]*\.?\d*|\.\d+)([eE][-+]?\d+)?|-", word)
    return float(found[0].replace(",", "")) if found and found[1] else np.nan


@readr("parse_number")
def parse_number(x: Vector) -> Vector:
    return mapped(x, _first_number, "double")


_CONVERSIONS = {
    "c": lambda words: words,
    "d": lambda words: Vector(words.converted("double")),
    "i": lambda words: Vector(words.converted("integer"), "integer"),
    "l": lambda words: Vector(words.converted("logical"), "logical"),
    "n": parse_number,
    "f": as_factor,
    "D": as_date,
}
_LETTERS = {"character": "c", "double": "d", "integer": "i", "logical": "l", "number": "n", "factor": "f"}
for _kind, _letter in (_LETTERS | {"date": "D", "skip": "_"}).items():
    readr(f"col_{_kind}")(functools.partial(lambda letter: letter, _letter))


@readr("cols")
def cols(*dots: Any, default: str = "?", **named: Any) -> Vector:
    """A type is held as its letter, and the default under the empty name."""
    types = dict(items(dots, named)) | {"": default}
    return text(types.values(), names=list(types))


def _letters(col_types: Vector | None, names: list[str]) -> list[str]:
    if col_types is None:
        return ["?"] * len(names)
    by_name = dict(col_types.pairs())
    if col_types.names is None:
        letters = list("".join(col_types.words()))
    else:
        letters = [by_name.get(name, by_name.get("", "?")) for name in names]
    if len(letters) != len(names) or not set(letters) <= {*_CONVERSIONS, *"?_-"}:
        raise RError(f"col_types needs one of the letters {''.join(_CONVERSIONS)}?_ for each of {len(names)} columns.")
    return letters


def _for_codes(letter: str, guessed: Vector, words: Vector) -> str:
    """Digits with a leading zero, such as a postcode, stay text."""
    is_number = letter == "?" and guessed.kind in ("integer", "double")
    return "c" if is_number and any(map(_LEADING_ZERO.match, words.words())) else letter


def _as_guessed(column: Vector) -> Vector:
    """readr guesses no integers, and reads ISO dates and times."""
    if column.kind != "character":
        return column.but(kind="double") if column.kind == "integer" else column
    known = column.values[~column.missing()]
    if not all(_ISO_TIME.fullmatch(word) for word in known):
        return column
    moments = pd.to_datetime(pd.Series(column.values), format="ISO8601", errors="coerce", utc=True)
    if moments.count() < len(known):
        return column
    has_clock = any(":" in word for word in known)
    return from_column(moments if has_clock else moments.dt.tz_localize(None))


def _read(
    layout: dict[str, Any],
    file: str,
    col_names: Vector = vec(True),
    col_types: Vector | None = None,
    *,
    na: Vector = text(["", "NA"]),
    comment: str = "",
    trim_ws: bool = True,
    skip: int | None = None,
    n_max: float = np.inf,
    show_col_types: bool = True,  # noqa: ARG001 (R's message is not part of the printout)
) -> pd.DataFrame:
    has_header = col_names.kind == "logical" and bool(col_names)
    options: dict[str, Any] = layout | {
        "na_strings": na.words(),
        "skip": skip,
        "comment_char": comment,
        "strip_white": trim_ws,
    }
    options |= {"nrows": int(n_max) if np.isfinite(n_max) else None, "keep_rows": True, "check_names": False}

    def table(**more: Any) -> pd.DataFrame:
        return rlearn.read_csv(io.StringIO(file) if "\n" in file else file, has_header, **options | more)

    frame = table()
    names = frame.columns.tolist() if has_header else [f"X{place + 1}" for place in range(frame.shape[1])]
    if col_names.kind == "character":
        names = (col_names.words() + names[col_names.size :])[: len(names)]
    names = repaired(names)
    first_rows = table(col_classes="character", nrows=min(len(frame), _GUESSED_ROWS))
    letters = list(map(_for_codes, _letters(col_types, names), columns_of(frame), columns_of(first_rows)))
    as_written = frame if set(letters) <= {*"?_-"} else table(col_classes="character")
    columns = []
    for name, letter, guessed, words in zip(names, letters, columns_of(frame), columns_of(as_written), strict=True):
        if letter in "dn" and layout.get("dec") == ",":
            words = mapped(words, lambda word: word.translate(_SWAPPED_MARKS))
        if letter in _CONVERSIONS:
            columns.append((name, _CONVERSIONS[letter](words)))
        elif letter == "?":
            columns.append((name, _as_guessed(guessed)))
    return tagged(frame_of([name for name, _ in columns], [column for _, column in columns]))


reader = package("readr", gives_frame="always")
reader("read_csv")(functools.partial(_read, {}))
reader("read_csv2")(functools.partial(_read, {"sep": ";", "dec": ","}))
reader("read_tsv")(functools.partial(_read, {"sep": "\t"}))
reader("read_table")(functools.partial(_read, {"sep": ""}))


@reader("read_delim")
def read_delim(
    file: str,
    delim: str | None = None,
    *,
    col_names: Vector = vec(True),
    col_types: Vector | None = None,
    na: Vector = text(["", "NA"]),
    trim_ws: bool = False,
    skip: int | None = None,
    show_col_types: bool = True,
) -> pd.DataFrame:
    settings: dict[str, Any] = {"na": na, "trim_ws": trim_ws, "skip": skip, "show_col_types": show_col_types}
    return _read({"sep": delim}, file, col_names, col_types, **settings)


def _written(column: Vector, na: str, sep: str) -> list[str]:
    """Numbers in full, and quotes only where they are needed."""
    words = column.texts().tolist()
    if column.is_time and column.classes != ("Date",):
        words = time_text(column.values, "POSIXct", "%Y-%m-%dT%H:%M:%SZ")
    if column.kind == "double" and column.is_plain:
        numbers = zip(column.values.tolist(), words, strict=True)
        words = [repr(x).removesuffix(".0") if np.isfinite(x) else word for x, word in numbers]

    def field(word: str) -> str:
        return '"' + word.replace('"', '""') + '"' if set(word) & {sep, '"', "\n", "\r"} else word

    return [na if word is None else field(word) for word in words]


def _write(sep: str, x: Any, file: str, na: str = "NA", append: bool = False, col_names: bool | None = None) -> Any:
    rows = list(zip(*(_written(column, na, sep) for column in columns_of(x)), strict=True))
    if not append if col_names is None else col_names:
        rows.insert(0, tuple(_written(text(x.columns), na, sep)))
    write_text("".join(sep.join(row) + "\n" for row in rows), file, append)
    return x


readr("write_csv", shown="no")(functools.partial(_write, ","))
readr("write_tsv", shown="no")(functools.partial(_write, "\t"))


def _from_json(value: Any) -> Any:
    """An array of single values is a vector, of objects a frame, and of equal arrays a matrix."""
    if isinstance(value, dict):
        return listed(map(_from_json, value.values()), list(value))
    if not isinstance(value, list):
        return Integer(value) if type(value) is int and abs(value) < 2**31 else normal(value)
    if value and all(isinstance(part, dict) for part in value):
        records = [_flat(part) for part in value]
        names = list(dict.fromkeys(name for record in records for name in record))
        return frame_of(names, [_json_column([record.get(name) for record in records]) for name in names])
    column = _json_column(value)
    rows: Any = column.values if column.kind == "list" and all(isinstance(part, list) for part in value) else []
    if len({vec(row).size for row in rows}) == 1 and all(vec(row).kind != "list" and not vec(row).dim for row in rows):
        cells = combined(rows)
        return matrix_of(cells.values.reshape(len(rows), -1), cells.kind)
    return column


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """A frame's column cannot be a frame, so inner objects give columns named `outer.inner`."""
    flat = {}
    for name, value in record.items():
        flat.update(_flat(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value})
    return flat


def _json_column(values: list[Any]) -> Vector:
    parts = [normal(_from_json(value)) for value in values]
    if not values or any(isinstance(value, list | dict) for value in values):
        return listed(parts)
    return combined(NA if part is None else part for part in parts)


@package("jsonlite")("fromJSON")
def from_json(txt: str) -> Any:
    from rlearn.io.sources import file_text

    try:
        return _from_json(json.loads(txt if txt.lstrip()[:1] in ("[", "{") else file_text(txt, None)))
    except json.JSONDecodeError as error:
        raise RError(f"This is not valid JSON: {error}.") from None
    except RecursionError:
        raise RError("The JSON is nested too deeply.") from None


def _excel_values(column: Vector) -> list[Any]:
    if column.is_time:
        values = pd.to_datetime(column.texts()).to_pydatetime().tolist()
    elif column.is_textual or column.kind == "list":
        values = column.texts().tolist()
    else:
        values = (column.values == 1 if column.kind == "logical" else column.values).tolist()
    return [None if is_missing else value for value, is_missing in zip(values, column.missing(), strict=True)]


@package("openxlsx")("write.xlsx", shown="no")
def write_xlsx(x: Any, file: str, *, sheet_name: str = "Sheet 1", row_names: bool = False) -> None:
    """A list of frames gives a sheet for each."""
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for place, (name, frame) in enumerate([(sheet_name, x)] if isinstance(x, pd.DataFrame) else vec(x).pairs(), 1):
        sheet = book.create_sheet(name or f"Sheet {place}")
        columns = [("", text(row_labels(frame)))] if row_names else []
        columns += zip(frame.columns, columns_of(frame), strict=True)
        for number, (title, column) in enumerate(columns, 1):
            for row, value in enumerate([title, *_excel_values(column)], 1):
                cell = sheet.cell(row, number, value)
                if isinstance(value, str):
                    cell.data_type = "s"  # text that starts with = is no formula
    content = io.BytesIO()
    book.save(content)
    try:
        Path(file).expanduser().write_bytes(content.getvalue())
    except OSError as error:
        raise RError(f"{file} cannot be written: {error.strerror}.") from None


@package("xlsx")("xlsx::write.xlsx", shown="no")
def write_with_row_names(x: Any, file: str, sheet_name: str = "Sheet1", *, row_names: bool = True) -> None:
    write_xlsx(x, file, sheet_name=sheet_name, row_names=row_names)
