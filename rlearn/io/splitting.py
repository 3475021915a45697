"""Splitting text into rows and cells."""

import csv
import io
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rlearn.errors import DataError

WHITESPACE = ""
# Before 3.1, pandas' parser may miss a float's last digit unless it is asked not to.
EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if re.match(r"2\.|3\.0", pd.__version__) else {}


class Row(list[str]):
    """The cells of a row, and where it starts in the text."""

    __slots__ = ("start",)
    start: int


@dataclass(frozen=True)
class Dialect:
    """How cells are set apart. A quote opens only at the start of a cell, unless `as_r`."""

    sep: str
    quote: str = '"'
    comment: str = ""
    strip: bool = True
    as_r: bool = False

    @cached_property
    def _quoted(self) -> str:
        inner = r"(?:[^{0}\\]|\\.)*+" if self.sep == WHITESPACE else "(?:[^{0}]++|{0}{0})*+"
        return "|".join(f"{{0}}{inner}{{0}}".format(re.escape(mark)) for mark in self.quote) or "(?!)"

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        """Matches a cell's indent, its quoted part, its bare part, and then a separator or the end of the row."""
        sep = re.escape(self.sep) or r" \t"
        stops = sep + r"\r\n" + re.escape(self.comment)
        indent = "(?!)" if self.sep == " " else "[ ]" if self.sep else r"[ \t]"
        bare = f"[^{stops}]*+"
        if self.as_r and self.sep:
            bare = f"(?:[^{stops}{re.escape(self.quote)}]++|{self._quoted})*+"
        remark = f"(?:{re.escape(self.comment)}[^\\n]*)?" if self.comment else ""
        padding = "" if self.sep else r"[ \t]*"
        ending = rf"{padding}{remark}(\r*\n|\r|\Z)|[{sep}]"
        return re.compile(f"((?:{indent})*+)({self._quoted})?+({bare})(?:{ending})", re.DOTALL)

    def rows(self, text: str, position: int = 0) -> Iterator[Row]:
        """Each row from `position` on. An empty line gives a row without cells."""
        special = re.compile(f"[{re.escape(self.quote + self.comment)}\r]")
        while position < len(text):
            row = Row()
            row.start = position
            end = text.find("\n", position) + 1 or len(text) + 1
            line = text[position : end - 1]
            if special.search(line):
                end = self._split_with_quotes(text, row)
            elif self.sep == WHITESPACE:
                row += re.findall(r"[^ \t]+", line)
            elif self.strip:
                row += map(str.strip, line.split(self.sep))
            else:
                row += line.split(self.sep)
            if row == [""] and (self.as_r or '"' not in line):
                row.clear()
            yield row
            position = end

    def _split_with_quotes(self, text: str, row: Row) -> int:
        position = row.start
        while True:
            match = self._cell.match(text, position)
            if match is None or self._is_unclosed(match[2], match[3]):
                raise DataError(
                    f"A quote on line {line_number(text, position)} is never closed. "
                    'If quotes are plain text, pass quote="".'
                )
            indent, quoted, bare, row_end = match.groups()
            if self.strip:
                indent, bare = "", bare.rstrip() if quoted else bare.strip()
            elif self.sep == WHITESPACE:
                indent = ""
            if self.as_r and self.sep:
                bare = re.sub(self._quoted, lambda part: self._unquoted(part[0]), bare)
            row.append(indent + (self._unquoted(quoted) if quoted else "") + bare)
            position = match.end()
            if row_end is not None:
                return position

    def _is_unclosed(self, quoted: str | None, bare: str) -> bool:
        if quoted is None:
            return bare.startswith(tuple(self.quote))
        # A stray quote runs on to the one that opens a later cell, and would swallow the rows between them.
        return not self.as_r and "\n" in quoted and bool(bare.strip())

    def _unquoted(self, quoted: str) -> str:
        mark = quoted[0]
        return quoted[1:-1].replace(mark + mark if self.sep else "\\" + mark, mark)

    def suits_pandas(self, text: str, start: int) -> bool:
        """Whether pandas' parser splits the text as `rows` does."""
        marks = [mark for mark in self.quote + self.comment if text.find(mark, start) >= 0]
        if not self.sep.isascii() or self.sep == " " or text.find("\r", start) >= 0:
            return False
        if self.sep == WHITESPACE:
            return not marks
        if marks not in ([], ['"']):
            return False
        if not self.as_r:
            return True
        sep = re.escape(self.sep)
        within_cell = re.compile(rf'"(?<=[^"\n{sep}]")[^"\n{sep}]|"(?<=[ \t]")(?<!{sep}")')
        blank_line = re.compile(r'\n(?:[ \t]+|"")(?:\n|\Z)')
        return not within_cell.search(text, start) and not blank_line.search(text, max(start - 1, 0))

    def _has_indents(self, content: bytes, start: int) -> bool:
        if content.find(b" ", start) < 0:
            return False
        codes = np.frombuffer(content, np.uint8, offset=start)
        before = codes[np.flatnonzero(codes == ord(" ")) - 1]
        return (
            content.startswith((b" ", b"\xef\xbb\xbf"), start)
            or not self.sep
            or bool(np.isin(before, [ord("\n"), ord(self.sep)]).any())
        )

    def parse(
        self,
        content: bytes,
        start: int,
        width: int,
        text_types: Mapping[int, Any],
        missing: Sequence[str],
        dec: str,
        nullable: bool,
    ) -> pd.DataFrame | None:
        """Split by pandas, which also reads the plain numbers. None if a row is too long or a quote is open.

        A text type of None is left to pandas. With `nullable`, whole numbers stay so where some are missing.
        """
        options: dict[str, Any] = {
            "sep": self.sep or r"\s+",
            "quoting": csv.QUOTE_MINIMAL if '"' in self.quote else csv.QUOTE_NONE,
            "skipinitialspace": self.strip and self._has_indents(content, start),  # which halves the speed
            "header": None,
            "names": range(width + 1),  # pandas lets the first row of each chunk be too long; a spare column shows it
            "dtype": {i: dtype for i, dtype in text_types.items() if dtype is not None},
            "keep_default_na": False,
            "na_values": {i: ["", *missing] for i in range(width) if i not in text_types} | {width: [""]},
            "decimal": dec,
        }
        if nullable:
            options["dtype_backend"] = "numpy_nullable"
        source = io.BytesIO(content)
        source.seek(start)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)
                frame = pd.read_csv(source, **options, **EXACT_FLOATS)
        except (ValueError, OverflowError):
            return None
        return frame if frame.pop(width).isna().all() and isinstance(frame.index, pd.RangeIndex) else None


def line_start(text: str, lines: int, position: int = 0) -> int:
    for _ in range(min(lines, len(text))):
        position = text.find("\n", position) + 1 or len(text)
    return position


def line_number(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def as_columns(rows: Sequence[Sequence[str]], width: int) -> pd.DataFrame:
    """Short rows are filled with empty cells."""
    cells = [row if len(row) == width else [*row, *[""] * width][:width] for row in rows]
    return pd.DataFrame(cells, columns=range(width), dtype=object)
