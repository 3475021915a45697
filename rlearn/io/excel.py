"""Reading spreadsheets."""

import datetime
import io
import itertools
from collections.abc import Sequence
from typing import Any

import pandas as pd

from rlearn.arguments import NonNegativeInt, checked
from rlearn.errors import ArgumentError, DataError, LimitError, listing, suggest
from rlearn.io import layout
from rlearn.io.cells import Typing, decimal_marks, plainest
from rlearn.io.layout import filled, is_blank
from rlearn.io.sheets import make_names
from rlearn.io.sources import file_content, file_format
from rlearn.language.text import level_text

MAX_CELLS = 100_000_000


@checked
def read_excel(
    path: Any,
    sheet: str | int | None = None,
    *,
    col_names: bool | Sequence[str] = True,
    na: str | float | Sequence[str | float] = "NA",
    skip: NonNegativeInt | None = None,
    n_max: NonNegativeInt | None = None,
    keep_rows: bool = False,
    dec: str | None = None,
    date_format: str | None = None,
    check_names: bool = True,
    strings_as_factors: bool = False,
) -> pd.DataFrame:
    """Read a sheet of an .xlsx, .xls or .ods file.

    As in `read_csv`, titles and empty rows are passed over. Numbers and dates that were typed as
    text are read as numbers and dates.

    Parameters
    ----------
    path : path
        The workbook.
    sheet
        The sheet's name, or its number from 1. By default, the first that has a table.
    col_names : bool or list of str
        Whether the first row holds the columns' names; or the names, for a sheet that has none.
    na : str, number or list
        What stands for a missing value, beside an empty cell. It also applies to cells that hold
        numbers.
    n_max
        The most rows to read.

    Returns
    -------
    DataFrame
        The table. Check its types with `structure`.

    Notes
    -----
    In R: `read_excel`, of the readxl package.

    See Also
    --------
    read_csv : For text files.
    missing_values : Shows the gaps.

    Examples
    --------
    The first lines make a workbook to read. With your own, `read_excel("cars.xlsx")` is enough.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     data("cars").to_excel(f"{folder}/cars.xlsx", sheet_name="Trials", index=False)
    ...     cars = read_excel(f"{folder}/cars.xlsx", sheet="Trials")
    >>> cars.head(2)
       speed  dist
    0      4     2
    1      4    10
    """
    if dec not in (None, ".", ","):
        raise ArgumentError('dec must be "." or ",".')
    rows = _rows(path, sheet)[skip or 0 :]
    if skip is None:
        rows = rows[layout.first_table_row(rows[:300], col_names is True) :]
    rows = list(itertools.dropwhile(lambda row: not filled(row), rows))
    if not rows:
        raise DataError("The sheet has no table: it is empty.")
    used = [i for i, column in enumerate(zip(*rows, strict=True)) if not all(map(is_blank, column))]
    if len(used) < len(rows[0]):
        rows = [[row[i] for i in used] for row in rows]
    header = rows.pop(0) if col_names is True else []
    layout.warn_if_data(header, rows, "col_names=False")
    missing = ("", *map(_text, [na] if isinstance(na, str | int | float) else na))
    typing = Typing(dec or decimal_marks(None), missing, strings_as_factors, date_format, in_workbook=True)
    if not keep_rows:
        rows = layout.data_rows(rows, header, typing.floats)

    names = _names(col_names, typing.tidied(list(map(_text, header))), len(used))
    names = make_names(names) if check_names else names
    columns = [_column([row[i] for row in rows[:n_max]], name, typing) for i, name in enumerate(names)]
    return pd.DataFrame(dict(enumerate(columns))).set_axis(names, axis=1)


def _names(col_names: bool | Sequence[str], header: list[str], width: int) -> list[str]:
    if isinstance(col_names, bool):
        return header or [f"V{i + 1}" for i in range(width)]
    if len(col_names) != width:
        raise ArgumentError(f"col_names has {len(col_names)} names, but the sheet has {width} columns.")
    return list(col_names)


def _rows(path: Any, sheet: str | int | None) -> list[list[Any]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content = file_content(path)
    kind, reader = file_format(content)
    if reader != "read_excel" or isinstance(content, str):
        remedy = f"Use {reader}." if reader else "Save it as .xlsx or CSV."
        raise DataError(f"The file cannot be read as a spreadsheet: it is {kind}. {remedy}")
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            names = book.sheet_names
            if sheet is None:
                shown = (
                    s
                    for s in book.sheets_metadata
                    if s.visible == SheetVisibleEnum.Visible and s.typ == SheetTypeEnum.WorkSheet
                )
                sheets = [book.get_sheet_by_name(s.name, load_merged_cells=False) for s in shown]
                chosen = next((s for s in sheets if s.width > 1 and s.height > 1), max(sheets, key=lambda s: s.height))
            elif sheet in names or (isinstance(sheet, int) and 1 <= sheet <= len(names)):
                chosen = book.get_sheet_by_name(
                    sheet if isinstance(sheet, str) else names[sheet - 1], load_merged_cells=False
                )
            else:
                raise ArgumentError(
                    f"There is no sheet {sheet!r}.{suggest(sheet, names)} From 1, they are {listing(names)}."
                )
            if (cells := (chosen.total_height + 1) * (chosen.total_width + 1)) > MAX_CELLS:
                raise LimitError(f"The sheet spans {cells:,} cells; the limit is {MAX_CELLS:,}.")
            return chosen.to_python(skip_empty_area=False) if chosen.height else []
    except CalamineError as error:
        raise DataError(f"The file cannot be read as a spreadsheet: {error}") from None


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e15 else repr(cell)
    return level_text(cell).strip()


def _column(cells: list[Any], name: str, typing: Typing) -> pd.Series | pd.DatetimeIndex:
    codes = pd.to_numeric(pd.Series(typing.na_strings), errors="coerce").dropna().tolist()
    missing = {*typing.na_strings, *codes}
    cells = ["" if cell in missing and not isinstance(cell, bool) else cell for cell in cells]
    kinds = {type(cell) for cell in cells if not is_blank(cell)}
    if kinds and kinds <= {datetime.date, datetime.datetime}:
        return pd.to_datetime([None if is_blank(cell) else cell for cell in cells]).as_unit("us")
    if not kinds & {int, float}:
        return typing.column(pd.Series(list(map(_text, cells)), dtype=object), name)
    values = None if bool in kinds else typing.floats(cells, name)
    if values is None:
        texts = pd.Series(list(map(_text, cells)), dtype=object)
        return typing.column(texts, name, "factor" if typing.strings_as_factors else "character")
    numbers = pd.Series(values)
    whole = not (numbers % 1).any() and numbers.abs().max() < 2**53
    return plainest(numbers.astype("Int64")) if whole else numbers
