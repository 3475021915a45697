"""Tables for documents: knitr's `kable` in Markdown. The layout was fitted to R's observed output."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.language.frames import columns_of, frame_of, index_of, matrix_columns, row_labels
from rlearn.language.registry import package, snake
from rlearn.language.values import NA, RError, Vector, is_data, recycled, vec
from rlearn.r.frames.binding import as_data_frame
from rlearn.r.output.formatting import format_
from rlearn.report.layout import pad, text_width
from rlearn.report.numbers import round_decimals
from rlearn.report.settings import settings


@dataclass(frozen=True)
class Markdown:
    """Text that prints as it is, and that a notebook renders."""

    text: str

    def __repr__(self) -> str:
        return f"\n\n{self.text}"

    def _repr_markdown_(self) -> str:
        return self.text.replace("<", "&lt;")


def _as_frame(x: Any) -> pd.DataFrame:
    if isinstance(x, pd.DataFrame):
        return x
    if not is_data(x):
        return as_data_frame(x)
    x = vec(x)
    if x.is_matrix:
        columns = matrix_columns(x.but(classes=()))
        names = [""] * len(columns) if x.axis(1) is None else x.axis(1)
        return frame_of(names, columns, index_of(x.axis(0)))  # type: ignore[arg-type]
    if x.classes == ("table",):
        return as_data_frame(x)
    return frame_of(["x"], [x.like(x.values)], index_of(x.labels))


def _is_number(column: Vector) -> bool:
    return column.kind in ("integer", "double") and column.is_plain


def _cells(column: Vector, digits: float, style: dict[str, Any]) -> list[str]:
    if _is_number(column):
        column = vec(format_(column.but(round_decimals(column.values, int(digits))), **style))
    return [word.strip() for word in column.words()]


def _justified(cell: str, width: int, side: str) -> str:
    if side == "c":
        cell = " " * ((width - text_width(cell)) // 2) + cell
    return pad(cell, width, "right" if side == "r" else "left")


def _grid(columns: list[list[str]], sides: list[str], piped: bool) -> list[str]:
    """Each column starts with its title."""
    laid_out = []
    for cells, side in zip(columns, sides, strict=True):
        if piped:
            cells = [cell.replace("|", "&#124;") for cell in cells]
        margin = 2 if side == "c" else 1
        width = max(max(map(text_width, cells)) + margin, 3)
        rule = "-" * width
        if piped:
            rule = {"l": f":{rule[1:]}", "r": f"{rule[1:]}:", "c": f":{rule[2:]}:"}[side]
        title, *body = (_justified(cell, width, side) for cell in cells)
        laid_out.append([title, rule, *body])
    return [f"|{'|'.join(row)}|" if piped else "  ".join(row) for row in zip(*laid_out, strict=True)]


@package("knitr")("kable")
def kable(
    x: Any,
    format: str = "pipe",
    digits: Vector | None = None,
    row_names: Vector = NA,
    col_names: Vector | None = None,
    align: Vector | None = None,
    caption: str | None = None,
    *,
    format_args: Vector | None = None,
) -> Markdown:
    piped = choose("format", format, ("pipe", "markdown", "simple", "pandoc")) in ("pipe", "markdown")
    frame = _as_frame(x)
    columns = columns_of(frame)
    titles = frame.columns.tolist() if col_names is None else col_names.words()
    labels = row_labels(frame).tolist()
    has_labels = labels != [str(row + 1) for row in range(len(frame))] if row_names.missing()[0] else bool(row_names)
    corner = titles.pop(0) if has_labels and len(titles) == len(columns) + 1 else ""
    if len(titles) != len(columns):
        raise RError(f"col.names needs {len(columns)} names, not {len(titles)}.")
    sides = ["r" if _is_number(column) else "l" for column in columns]
    if align is not None:
        letters = np.array([choose("align", letter, ("l", "c", "r")) for letter in "".join(align.words())])
        sides = recycled(letters, len(columns)).tolist()
    places = recycled(np.array([settings.digits]) if digits is None else digits.values, len(columns))
    style = {snake(name): value for name, value in vec(format_args).pairs()}
    body = [
        [title, *_cells(column, place, style)] for title, column, place in zip(titles, columns, places, strict=True)
    ]
    if has_labels:
        body, sides = [[corner, *labels], *body], ["l", *sides]
    heading = [] if caption is None else [f"Table: {caption}", ""]
    return Markdown("\n".join([*heading, *_grid(body, sides, piped)]))
