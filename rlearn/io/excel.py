"""Reading spreadsheets."""

import datetime
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import NonNegativeInt, checked
from rlearn.errors import ArgumentError, DataError, LimitError, listing, suggest
from rlearn.formula.columns import level_text
from rlearn.io.cells import Typing, decimal_mark, plainest
from rlearn.io.sheets import (
    ends_in_total,
    existing_file,
    filled,
    first_table_row,
    is_blank,
    is_units_row,
    make_names,
    notes_below,
)

MAX_CELLS = 100_000_000


@checked
def read_excel(
    path: Any,
    sheet: str | int | None = None,
    *,
    col_names: bool | Sequence[str] = True,
    na: str | Sequence[str] = "NA",
    skip: NonNegativeInt | None = None,
    n_max: NonNegativeInt | None = None,
    dec: str | None = None,
    date_format: str | None = None,
    check_names: bool = True,
    strings_as_factors: bool = False,
) -> pd.DataFrame:
    """Read a sheet of an .xlsx, .xls or .ods file, by name or by number from 1; by default the first that has a table.

    As in `read_csv`, titles and empty rows are passed over, and names are made syntactic. Numbers and dates that were
    typed as text are read as numbers and dates.

    >>> read_excel("no such book.xlsx")
    Traceback (most recent call last):
    rlearn.errors.DataError: There is no file 'no such book.xlsx' in ...
    """
    if dec not in (None, ".", ","):
        raise ArgumentError('dec must be "." or ",".')
    rows = _rows(path, sheet)[skip or 0 :]
    rows = rows[first_table_row(rows[:1000], col_names is True) if skip is None else 0 :]
    notes = notes_below(rows, max(map(filled, rows[:50]), default=0))
    rows = [row for row in rows[: len(rows) - notes] if filled(row)]
    if col_names is True and is_units_row(rows[1:]):
        del rows[1]
    if not rows:
        raise DataError("The sheet has no table: it is empty.")
    columns = [column for column in zip(*rows, strict=True) if filled(column)]
    if col_names is True:
        names = [unicodedata.normalize("NFC", _text(column[0])) for column in columns]
        columns = [column[1:] for column in columns]
    elif len(names := [f"V{i + 1}" for i in range(len(columns))] if col_names is False else list(col_names)) != len(
        columns
    ):
        raise ArgumentError(f"col_names has {len(names)} names, but the sheet has {len(columns)} columns.")
    names = make_names(names) if check_names else names
    dec = dec or decimal_mark((cell for column in columns for cell in column[:1000] if isinstance(cell, str)), None)
    typing = Typing(
        dec, ("", *([na] if isinstance(na, str) else na)), strings_as_factors, date_format, dates_as_text=False
    )

    def typed(count: int | None) -> pd.DataFrame:
        parts = [_column(column[:count], name, typing) for name, column in zip(names, columns, strict=True)]
        return pd.DataFrame(dict(enumerate(parts))).set_axis(names, axis=1)

    frame = typed(n_max)
    return typed(len(frame) - 1) if ends_in_total(frame) else frame


def _rows(path: Any, sheet: str | int | None) -> list[list[Any]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    file = existing_file(path)
    try:
        with CalamineWorkbook.from_path(file) as book:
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
        raise DataError(f"{file.name} cannot be read as a spreadsheet ({error}). For text, use read_csv.") from None


def _text(cell: Any, dec: str = ".") -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e15 else repr(cell).replace(".", dec)
    return level_text(cell).strip()


def _column(cells: Sequence[Any], name: str, typing: Typing) -> Any:
    values = [None if is_blank(cell) else cell for cell in cells]
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float}:
        numbers = pd.Series(np.array(values, dtype=float))
        whole = bool(kinds) and not (numbers % 1).any() and numbers.abs().max() < 2**53
        return plainest(numbers.astype("Int64")) if whole else numbers
    if kinds <= {datetime.date, datetime.datetime}:
        return pd.to_datetime(values).as_unit("us")
    return typing.column(pd.Series([_text(cell, typing.dec) for cell in cells]), name)
