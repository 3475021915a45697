"""R's `read.table`, which finds nothing by itself. Fitted to R's help page and observed output."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rlearn.errors import DataError, warn
from rlearn.io.body import SAMPLE_ROWS, Body
from rlearn.io.cells import ColumnClasses, Typing, Values, column_classes, unguarded
from rlearn.io.numbers import plain_numbers
from rlearn.io.sheets import make_names, with_row_names
from rlearn.io.splitting import Dialect, Row, as_columns, line_number, line_start

_LINES_THAT_SET_THE_WIDTH = 5
_HEXADECIMAL = re.compile(r"[-+]?0[xX][\da-fA-F]+")


class RTyping(Typing):
    """R's `type.convert`."""

    def tidied(self, texts: list[str]) -> list[str]:
        return texts

    def _converted(self, texts: list[str], name: str, wanted: str | None) -> Values | list[str] | None:
        if wanted is not None:
            return super()._converted(texts, name, wanted)
        if all(text in ("T", "F", "TRUE", "FALSE") for text in texts):
            return pd.array([text[0] == "T" for text in texts], dtype="boolean")
        bare = [f"{int(text, 16)}e0" if _HEXADECIMAL.fullmatch(text) else text.strip() for text in texts]
        numbers = plain_numbers(bare, self.marks)
        if numbers is None:
            return None
        values = np.array(numbers, dtype=float)
        if all(re.fullmatch(r"\s*[-+]?\d+", text) for text in texts) and np.abs(values).max() < 2**31:
            return pd.array(values, dtype="Int64")
        return values


@dataclass(frozen=True)
class RTable:
    """The arguments of `read.table` that say where the cells are."""

    dialect: Dialect
    header: bool | None
    fill: bool
    skip: int = 0
    nrows: int | None = None
    blank_lines_skip: bool = True

    def read(
        self,
        text: str,
        typing: RTyping,
        col_names: Sequence[str] | None,
        col_classes: ColumnClasses,
        row_names: Any,
        check_names: bool,
    ) -> pd.DataFrame:
        """`row_names=False` is R's NULL, which numbers the rows."""
        names, body = self._head(text, col_names)
        if len(names) == body.width - 1:
            names = ["row.names", *names]
            row_names = 1 if row_names is None else row_names
        made = make_names(names) if check_names else names
        classes = column_classes(col_classes, made, names)
        cells = None
        if self.fill and self.blank_lines_skip and self.nrows is None:
            cells = body.parsed(lambda i: classes[i] is not None, typing.na_strings, typing.marks)
        if cells is None:
            cells = as_columns(self._rows(body), body.width)
        kept = [i for i in range(body.width) if classes[i] != "NULL"]
        columns = {i: _typed(cells[i], typing, made[i], classes[i]) for i in kept}
        frame = pd.DataFrame(columns).set_axis([made[i] for i in kept], axis=1)
        return frame if row_names is None or row_names is False else with_row_names(frame, row_names)

    def _head(self, text: str, col_names: Sequence[str] | None) -> tuple[list[str], Body]:
        start = line_start(text, self.skip)
        count = SAMPLE_ROWS if self.nrows is None else min(SAMPLE_ROWS, self.nrows + 1)
        rows = list(itertools.islice(filter(None, self.dialect.rows(text, start)), count))
        if not rows:
            raise DataError("The file has no table: it is empty.")
        width = max(map(len, rows[:_LINES_THAT_SET_THE_WIDTH]))
        header = len(rows[0]) == width - 1 if self.header is None else self.header
        names = [f"V{i + 1}" for i in range(width)]
        if header:
            top = rows.pop(0)
            stripping = Dialect(self.dialect.sep, self.dialect.quote, self.dialect.comment, as_r=True)
            source = stripping.rows(text, top.start)
            names = list(map(unguarded, next(source)))
            following = next(source, None)
            start = len(text) if following is None else following.start
        if col_names is not None:
            names = list(col_names)
        if len(names) < width - header:
            raise DataError(
                f"The file has more columns than column names: {width} and {len(names)}. "
                "Check sep=, or pass skip= if there is a title."
            )
        return names, Body(text, start, self.dialect, rows, max(width, len(names)))

    def _rows(self, body: Body) -> list[Sequence[str]]:
        source = self.dialect.rows(body.text, body.start)
        rows: list[Sequence[str]] = []
        wrapped: list[Row] = []
        for row in itertools.islice(filter(None, source) if self.blank_lines_skip else source, self.nrows):
            if not self.fill and len(row) % body.width:
                line = line_number(body.text, row.start)
                raise DataError(f"Line {line} did not have {body.width} elements. To fill short rows, pass fill=TRUE.")
            if len(row) == body.width + 1 and not row[-1]:
                row.pop()
            if len(row) > body.width:
                wrapped.append(row)
            rows += [row[i : i + body.width] for i in range(0, len(row) or 1, body.width)]
        if wrapped:
            line = line_number(body.text, wrapped[0].start)
            warn(f"Line {line} has more than {body.width} cells. As in R, the rest begin another row.")
        return rows[: self.nrows]


def _typed(cells: pd.Series, typing: RTyping, name: str, wanted: str | None) -> pd.Series:
    if cells.dtype.kind == "i" and cells.abs().max() >= 2**31:
        return cells.astype(float)
    if cells.dtype.kind in "if":
        return cells
    column = typing.column(cells, name, wanted)
    is_bare_time = wanted == "POSIXct" and column.dtype.kind == "M" and column.dt.tz is None
    return column.dt.tz_localize("UTC") if is_bare_time else column  # a zone tells a time from a date
