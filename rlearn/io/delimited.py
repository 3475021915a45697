"""Reading tables from text files, as people really save them.

Parameters
----------
file : path or open file
    The file to read, compressed or not.
header
    Whether the first row holds the columns' names. If None, it does only if it is one cell short.
sep
    The character between cells. If None, it is found from the file.
quote
    The character around quoted text. By default it is found from the file.
row_names : str, int or list
    The column that labels the rows, by name or by number from 1; or the labels themselves.
col_names : list of str
    Names for the columns, in place of the file's.
na_strings : str, number or list
    What stands for a missing value, such as ["NA", -999]. In a column that is not text, so does an
    empty cell.
col_classes : dict, list or str
    R's classes for the columns, such as `{"zip": "character", "day": "Date"}`. "NULL" drops a
    column.
nrows
    The most rows to read.
check_names
    Whether to make the columns' names fit for a formula, as R does: "weight (kg)" becomes
    "weight..kg.". By default they are, unless `write_csv` wrote the file.
strip_white
    Whether to remove the spaces around a cell.
comment_char
    A character after which the rest of a line is ignored.
"""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from rlearn.arguments import NonNegativeInt, checked, passes_on
from rlearn.errors import ArgumentError, DataError, warn
from rlearn.io import layout
from rlearn.io.body import SAMPLE_ROWS, Body
from rlearn.io.cells import ColumnClasses, Typing, column_classes, decimal_marks, unguarded
from rlearn.io.sheets import from_row_names, make_names, with_row_names
from rlearn.io.sniffing import find_dialect
from rlearn.io.sources import table_text
from rlearn.io.splitting import WHITESPACE, Dialect, Row, as_columns, line_number, line_start
from rlearn.io.written import is_signed, written_columns
from rlearn.language.text import level_text


@checked
def read_csv(
    file: Any,
    header: bool | None = True,
    sep: str | None = None,
    quote: str | None = None,
    dec: str | None = None,
    *,
    row_names: Any = None,
    col_names: Sequence[str] | None = None,
    na_strings: str | float | Sequence[str | float] = "NA",
    col_classes: Any = None,
    nrows: NonNegativeInt | None = None,
    skip: NonNegativeInt | None = None,
    keep_rows: bool = False,
    check_names: bool | None = None,
    strip_white: bool = True,
    comment_char: str = "",
    strings_as_factors: bool = False,
    date_format: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a table from a text file, with R's arguments and column names.

    Unless they are given, the separator, the quote, the decimal mark, the encoding and the rows
    above the header are found from the file. A column is converted only if every cell has one
    reading. Dates stay text, as in R, spelled year-month-day, unless `col_classes` makes them
    dates. A file that `write_csv` wrote gives back its frame.

    Returns
    -------
    DataFrame
        The table. Check its types with `structure`.

    Notes
    -----
    In R: `read.csv`.

    See Also
    --------
    read_excel : For spreadsheets.
    write_csv : Writes a frame.
    missing_values : Shows the gaps.

    Examples
    --------
    >>> from io import StringIO
    >>> read_csv(StringIO("Mesures\\n\\nnom;poids (kg)\\nA;68,5\\nB;\\n"))
      nom  poids..kg.
    0   A        68.5
    1   B         NaN
    """
    if len(sep or "") > 1 or dec not in (None, ".", ",") or len(comment_char) > 1:
        raise ArgumentError('sep and comment_char must be single characters, and dec "." or ",".')
    text = table_text(file, encoding)
    missing = tuple(map(level_text, [na_strings] if isinstance(na_strings, str | int | float) else na_strings))
    as_written = header and sep in (None, ",") and quote in (None, '"') and dec != "," and not skip
    if as_written and is_signed(text) and (written := written_columns(text, missing, nrows)) is not None:
        typing = Typing(".", (), strings_as_factors, date_format, strip=False)
        return _written_frame(text, written, typing, col_names, col_classes, row_names, bool(check_names))
    start = line_start(text, skip or 0)
    announced = re.match(r'"?sep=(.)"?[,;\t]*\n', text)  # Excel's way to state the separator
    if announced and not skip:
        sep, start = sep or announced[1], announced.end()
    given = Dialect(",", comment=comment_char, strip=strip_white)
    dialect = find_dialect(text, start, sep, quote, given, header is not False)
    top, body = _find_table(text, start, dialect, header, skip is None, nrows)
    typing = Typing(dec or decimal_marks(dialect.sep), missing, strings_as_factors, date_format, strip=strip_white)

    names = [unguarded(name) for name in typing.tidied(top)]
    if top and _has_row_names(top, body.sample):
        names.insert(0, "row.names")
        row_names = 1 if row_names is None else row_names
    elif top and col_names is None:
        layout.warn_if_data(top, body.sample, "header=False")
    if not names:
        widths = [len(row) for row in body.sample if not layout.is_remark(row)]
        names = [f"V{i + 1}" for i in range(max(widths, default=1))]
    names = _renamed(names, col_names)
    body = replace(body, width=len(names))
    classes = column_classes(col_classes, make_names(names), names)
    cells = _parsed(body, top, typing, classes, keep_rows) if nrows is None else None
    if cells is None:
        cells = _split(body, top, typing, keep_rows, nrows)

    kept = [i for i, name in enumerate(names) if classes[i] != "NULL" and (name or not _is_empty(cells[i]))]
    labels = make_names(names[i] for i in kept) if check_names is not False else [names[i] for i in kept]
    columns = {i: cells[i] for i in kept}
    for i, label in zip(kept, labels, strict=True):
        if columns[i].dtype.kind not in "if":
            columns[i] = typing.column(columns[i], label, classes[i])
    frame = pd.DataFrame(columns, copy=False).set_axis(labels, axis=1)
    return frame if row_names is None else with_row_names(frame, row_names)


@checked
@passes_on(read_csv)
def read_csv2(
    file: Any, header: bool = True, sep: str = ";", quote: str | None = None, dec: str = ",", **options: Any
) -> pd.DataFrame:
    """Read a table with semicolons between its cells, and decimal commas.

    Spreadsheets save such files in much of Europe. It is `read_csv` with those two settled, so that
    "1,250" is never in doubt.

    Returns
    -------
    DataFrame
        The table. Check its types with `structure`.

    Notes
    -----
    In R: `read.csv2`.

    See Also
    --------
    read_csv : Finds the separator and the decimal mark itself.

    Examples
    --------
    >>> from io import StringIO
    >>> read_csv2(StringIO("x;y\\n1,250;2\\n"))["x"].tolist()
    [1.25]
    """
    return read_csv(file, header, sep, quote, dec, **options)


@checked
@passes_on(read_csv)
def read_table(
    file: Any,
    header: bool | None = None,
    sep: str = WHITESPACE,
    quote: str | None = None,
    dec: str | None = None,
    *,
    comment_char: str = "#",
    **options: Any,
) -> pd.DataFrame:
    """Read a table whose columns are set apart by white space.

    It is `read_csv` with other defaults. As in R, the first row is a header only if it is one cell
    short, so give `header=True` for a file with names. Without names, the columns are V1, V2 and so
    on.

    Parameters
    ----------
    sep
        The character between cells. By default, any run of spaces or tabs.

    Returns
    -------
    DataFrame
        The table. Check its types with `structure`.

    Notes
    -----
    In R: `read.table`.

    See Also
    --------
    read_csv : Finds the separator itself.

    Examples
    --------
    >>> from io import StringIO
    >>> read_table(StringIO("1  2.5\\n3  4  # a remark\\n")).to_dict("list")
    {'V1': [1, 3], 'V2': [2.5, 4.0]}
    """
    return read_csv(file, header, sep, quote, dec, comment_char=comment_char, **options)


def _written_frame(
    text: str,
    written: list[pd.Series],
    typing: Typing,
    col_names: Sequence[str] | None,
    col_classes: ColumnClasses,
    row_names: object,
    check_names: bool,
) -> pd.DataFrame:
    """The frame that `write_csv` was given, changed only as the arguments ask."""
    header = next(Dialect(",").rows(text))
    names = _renamed(list(map(unguarded, header)), col_names)
    labels = make_names(names) if check_names else names
    if not names[0] and "X" not in labels:  # R's name for the column of row names
        labels = ["X", *labels[1:]]
    columns = {}
    for i, wanted in enumerate(column_classes(col_classes, make_names(names), names)):
        column = written[i]
        is_text = column.dtype.kind == "O"
        if wanted is None and is_text and typing.strings_as_factors:
            wanted = "factor"
        if wanted is not None or (is_text and typing.date_format):
            column = typing.column(column.astype(object).map(level_text, na_action="ignore"), labels[i], wanted)
        if wanted != "NULL":
            columns[i] = column
    frame = pd.DataFrame(columns).set_axis([labels[i] for i in columns], axis=1)
    if row_names is None and not names[0] and 0 in columns:
        index = pd.Index(columns[0]).rename(None)
        index = index - 1 if index.dtype.kind in "iu" else from_row_names(index)
        return frame.iloc[:, 1:].set_axis(index)
    return frame if row_names is None else with_row_names(frame, row_names)


def _find_table(
    text: str, start: int, dialect: Dialect, header: bool | None, titles: bool, nrows: int | None
) -> tuple[list[str], Body]:
    """The header, which is empty if there is none, and what is under it."""
    source = dialect.rows(text, start)
    rows: list[Row] = []
    wanted = SAMPLE_ROWS if nrows is None else min(SAMPLE_ROWS, nrows + layout.MOST_TITLE_ROWS)
    for row in source:  # remarks may run on for longer than any sample
        rows.append(row)
        if row and not layout.is_remark(row):
            break
    rows += itertools.islice(source, wanted)
    if titles:
        rows = rows[layout.first_table_row(rows, header is not False) :]
    rows = [row for row in rows if row]
    if not rows:
        raise DataError("The file has no table: it is empty.")
    if header is None:
        header = _has_row_names(rows[0], rows[1:])
    top = rows.pop(0) if header else []
    if header and dialect.sep == WHITESPACE and top[0] == "#" and len(top) > layout.most_common(map(len, rows)):
        del top[0]
    return top, Body(text, rows[0].start if rows else len(text), dialect, rows[:nrows], len(top))


def _has_row_names(header: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """R leaves the column of row names without a header."""
    named = False
    for row in rows:
        if layout.filled(row) > 1 and not layout.is_remark(row):
            if len(row) != len(header) + 1:
                return False
            named = named or bool(row[-1].strip())
    return named


def _renamed(names: list[str], col_names: Sequence[str] | None) -> list[str]:
    if col_names is None:
        return names
    if len(col_names) != len(names):
        raise ArgumentError(f"col_names has {len(col_names)} names, but the file has {len(names)} columns.")
    return list(map(str, col_names))


def _parsed(
    body: Body, header: list[str], typing: Typing, classes: list[str | None], keep_rows: bool
) -> pd.DataFrame | None:
    """The quick way to the cells. None if any row calls for a closer look."""
    frame = body.parsed(lambda i: classes[i] is not None, typing.na_strings, typing.marks[0])
    if frame is None or frame.empty:
        return None
    texts = {i: _spellings(frame[i]) for i, dtype in enumerate(frame.dtypes) if dtype.kind not in "if"}
    has_quotes = body.text.find('"', body.start) >= 0
    if has_quotes and any(cells.str.contains("\n", regex=False).any() for cells in texts.values()):
        return None  # a stray quote may have swallowed rows
    if body.dialect.sep == WHITESPACE and _are_empty(frame[body.width - 1]).any():
        return None
    if keep_rows:
        return frame
    if 0 in texts and _may_hold_remarks_or_headers(texts[0], header):
        return None
    last = ["" if pd.isna(cell) else cell for cell in frame.iloc[-1]]
    if layout.may_hold_other_rows(body.sample, last) or _has_empty_row(frame, body):
        return None
    return frame


def _spellings(cells: pd.Series) -> pd.Series:
    return pd.Series(cells.cat.categories) if isinstance(cells.dtype, pd.CategoricalDtype) else cells


def _may_hold_remarks_or_headers(first_cells: pd.Series, header: list[str]) -> bool:
    suspects = first_cells.str.contains("#", regex=False)
    if header:
        suspects |= first_cells.str.contains(header[0], regex=False)
    return any(cell.lstrip().startswith("#") or [cell.strip()] == header[:1] for cell in first_cells[suspects].tolist())


def _split(body: Body, header: list[str], typing: Typing, keep_rows: bool, nrows: int | None) -> pd.DataFrame:
    """The cells, row by row."""
    source = body.dialect.rows(body.text, body.start)
    if nrows is not None:
        source = itertools.islice(filter(None if keep_rows else any, source), nrows)
    rows = list(source)
    rows = list(filter(None, rows)) if keep_rows else layout.data_rows(rows, header, typing.floats)
    for row in rows:
        if len(row) > body.width and layout.filled(row[body.width :]):
            raise DataError(
                f"Line {line_number(body.text, row.start)} has {len(row)} cells, but the header has {body.width}. Is "
                f"there an unquoted {body.dialect.sep or 'space'!r} in a value? "
                "If the header is further down, pass skip=."
            )
    short = next((row for row in rows if len(row) < body.width), None)
    if short is not None and body.dialect.sep == WHITESPACE:
        warn(
            f"Line {line_number(body.text, short.start)} has {len(short)} of {body.width} cells. White space cannot "
            "show which are missing, so the last were taken to be. If tabs set the cells apart, pass sep='\\t'."
        )
    return as_columns(rows, body.width)


def _are_empty(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind in "if":
        return cells.isna()
    return cells.isin([cell for cell in cells.unique() if not cell.strip()])


def _is_empty(cells: pd.Series) -> bool:
    return len(cells) > 0 and bool(_are_empty(cells).all())


def _has_empty_row(frame: pd.DataFrame, body: Body) -> bool:
    dtypes = frame.dtypes.tolist()
    has_gaps = any(isinstance(dtype, pd.Int64Dtype) for dtype in dtypes)
    for i in sorted(range(len(dtypes)), key=lambda i: dtypes[i].kind not in "if"):
        frame = frame[_are_empty(frame[i])]
        if frame.empty:
            return False
    empty_line = re.compile(rf'\n(?:[^\S\n]|["{re.escape(body.dialect.sep)}])++(?:\n|\Z)')
    # Among whole numbers, a row of NA is common, and is not empty.
    return not has_gaps or empty_line.search(body.text, max(body.start - 1, 0)) is not None
