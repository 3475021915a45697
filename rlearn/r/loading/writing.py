"""`write.table` and `write.csv`. As in R, writing replaces a file of the same name."""

import functools
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.language.frames import columns_of, matrix_as_frame, row_labels
from rlearn.language.registry import utils
from rlearn.language.values import NA, RError, Vector, objects, text
from rlearn.r.loading.connections import named_encoding, write_text

_TRUE = Vector([1], "logical")


def _cells(column: Vector, inner_quote: str | None, na: str, dec: str = ".") -> list[str]:
    """Text is put in quotes if `inner_quote` says how to write one within it. Each distinct value is spelled once."""
    from rlearn.io.cells import is_formula_like
    from rlearn.io.writing import spelled_numbers

    codes, pool = (text(column.texts()) if column.kind == "list" else column).coded()
    if column.kind == "double" and not column.is_time:
        words = [word.replace(".", dec) for word in spelled_numbers(pool.values.tolist(), exact=False)]
    else:
        words = pool.words()
    if pool.is_textual:
        words = [f"'{word}" if is_formula_like(word) else word for word in words]
    if pool.is_textual and inner_quote is not None:
        words = ['"' + word.replace('"', inner_quote) + '"' for word in words]
    return objects([*words, na])[np.where(column.missing(), -1, codes)].tolist()


def _labels(given: Vector, own: Any, what: str) -> Vector | None:
    """Names are asked for by TRUE, or are given."""
    if given.kind != "character":
        return text(own) if given.missing().all() or given else None
    if given.size != len(own):
        raise RError(f"{what} needs {len(own):,} names, not {given.size:,}.")
    return given


@utils("write.table", shown="no")
def write_table(
    x: Any,
    file: Any = "",
    append: bool = False,
    quote: Vector = _TRUE,
    sep: str = " ",
    eol: str = "\n",
    na: str = "NA",
    dec: str = ".",
    row_names: Vector = _TRUE,
    col_names: Vector = _TRUE,
    qmethod: str = "escape",
    file_encoding: str = "",
) -> None:
    """`quote` may number the columns to quote. With `col_names` NA, the row names get an empty heading."""
    from rlearn.r.frames.binding import as_data_frame

    if named_encoding(file_encoding) is not None:
        raise RError(f"rlearn writes text as UTF-8, not as {file_encoding}.")
    frame: pd.DataFrame = matrix_as_frame(x) if isinstance(x, Vector) and x.is_matrix else as_data_frame(x)
    inner: str | None = {"escape": '\\"', "double": '""'}[choose("qmethod", qmethod, ("escape", "double"))]
    if quote.kind == "logical" and not quote:
        inner = None
    columns = [
        _cells(column, inner if quote.kind == "logical" or number in quote.values else None, na, dec)
        for number, column in enumerate(columns_of(frame), 1)
    ]
    labels, header = _labels(row_names, row_labels(frame), "row.names"), _labels(col_names, frame.columns, "col.names")
    if labels is not None:
        columns.insert(0, _cells(labels, inner, na))
    rows: list[Any] = list(zip(*columns, strict=True))
    if header is not None:
        corner = [""] if labels is not None and col_names.missing().all() else []
        rows.insert(0, _cells(text([*corner, *header.values]), inner, na))
    write_text("".join(sep.join(row) + eol for row in rows), file, append)


def _write_csv(
    sep: str,
    dec: str,
    x: Any,
    file: Any = "",
    *,
    quote: Vector = _TRUE,
    eol: str = "\n",
    na: str = "NA",
    row_names: Vector = _TRUE,
    file_encoding: str = "",
) -> None:
    write_table(x, file, False, quote, sep, eol, na, dec, row_names, NA, "double", file_encoding)


utils("write.csv", shown="no")(functools.partial(_write_csv, ",", "."))
utils("write.csv2", shown="no")(functools.partial(_write_csv, ";", ","))
