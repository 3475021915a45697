"""How R lays out vectors, matrices and arrays of already formatted cells."""

import itertools
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np
import pandas as pd

from rlearn.report.markup import Cells
from rlearn.report.numbers import format_numbers
from rlearn.report.settings import settings

Side = Literal["left", "right", "centre"]


class Layout(Protocol):
    """A part of a report that is more than plain text."""

    def lines(self) -> list[str]: ...

    def as_cells(self) -> Cells: ...


def text_width(text: str) -> int:
    """The columns that text takes on a terminal."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def pad(text: str, width: int, side: Side = "right") -> str:
    """Text pushed to one side of a field."""
    spare = max(0, width - text_width(text))
    before = {"left": 0, "right": spare, "centre": spare // 2}[side]
    return " " * before + text + " " * (spare - before)


def pad_all(texts: Iterable[str], side: Side = "left") -> list[str]:
    """R's `format` of strings: all padded to the longest."""
    texts = list(texts)
    width = max(map(text_width, texts), default=0)
    return [pad(text, width, side) for text in texts]


@dataclass(frozen=True)
class Grid:
    """A matrix as R prints it: row labels, then as many columns as fit, then the next columns below.

    `columns` holds the cells column by column. `left` holds the positions of the left-aligned columns.
    `row_title` and `column_title` are R's names of the dimensions.
    """

    rows: Sequence[str]
    headers: Sequence[str]
    columns: Sequence[Sequence[str]]
    left: Sequence[int] = field(default=(), kw_only=True)
    gap: int = field(default=1, kw_only=True)
    row_title: str | None = field(default=None, kw_only=True)
    column_title: str | None = field(default=None, kw_only=True)

    def lines(self) -> list[str]:
        label_width = max(map(text_width, self.rows), default=0)
        indent = 0
        if self.row_title is not None:
            indent = max(2, text_width(self.row_title) - label_width)
        labels = [pad(self.row_title or "", label_width + indent, "left")]
        labels += [" " * indent + pad(row, label_width, "left") for row in self.rows]
        label_width += indent

        pages: list[list[list[str]]] = [[]]
        used = label_width
        for position, (header, cells) in enumerate(zip(self.headers, self.columns, strict=True)):
            column = pad_all([header, *cells], "left" if position in self.left else "right")
            width = text_width(column[0]) + self.gap
            if pages[-1] and used + width >= settings.width:
                pages.append([])
                used = label_width
            pages[-1].append(column)
            used += width

        title = [] if self.column_title is None else [" " * label_width + self.column_title]
        gap = " " * self.gap
        return [line for page in pages for line in (*title, *map(gap.join, zip(labels, *page, strict=True)))]

    def as_cells(self) -> Cells:
        corner = " \\ ".join(title for title in (self.row_title, self.column_title) if title)
        body = zip(self.rows, *self.columns, strict=True)
        return Cells([corner, *self.headers], body, labelled=True)


@dataclass(frozen=True)
class NamedVector:
    """A named vector as R prints it: names above values, all in one width, wrapped."""

    names: Sequence[str]
    cells: Sequence[str]
    gap: int = 1

    def lines(self) -> list[str]:
        width = max(map(text_width, (*self.names, *self.cells)), default=0)
        per_line = max(1, settings.width // (width + self.gap))
        return [
            "".join(pad(text, width) + " " * self.gap for text in part[start : start + per_line])
            for start in range(0, len(self.cells), per_line)
            for part in (self.names, self.cells)
        ]

    def as_cells(self) -> Cells:
        return Cells(self.names, [self.cells], labelled=False)


def vector_lines(cells: Sequence[str], side: Side = "right") -> list[str]:
    """An unnamed vector as R prints it, each line led by the position of its first value."""
    cells = pad_all(cells, side)
    label_width = len(str(len(cells))) + 2
    per_line = max(1, (settings.width - label_width) // (text_width(cells[0]) + 1)) if cells else 1
    return [
        " ".join([f"[{start + 1}]".rjust(label_width), *cells[start : start + per_line]])
        for start in range(0, len(cells), per_line)
    ]


def array_blocks(
    cells: np.ndarray,
    labels: Sequence[Sequence[str] | None],
    titles: Sequence[str] | None = None,
    *,
    side: Side = "right",
    most_rows: int | None = None,
) -> Iterator[str | Grid]:
    """A matrix, or an array page by page. Each dimension has its `labels`, or is numbered, and may have a title."""
    rows, columns = cells.shape[:2]
    width = len(f"[{rows + 1},]")  # R leaves room for one row more
    names = [f"[{i + 1},]".rjust(width) for i in range(rows)] if labels[0] is None else labels[0]
    shown = names[:most_rows]
    headers = [f"[,{j + 1}]" for j in range(columns)] if labels[1] is None else labels[1]
    left = range(columns) if side == "left" else ()
    row_title, column_title = titles[:2] if titles else (None, None)
    for page in itertools.product(*map(range, cells.shape[:1:-1])):
        if page:
            yield _page_heading(page[::-1], labels[2:], titles and titles[2:])
        body = cells.T[page][:, :most_rows].tolist()
        yield Grid(shown, headers, body, left=left, row_title=row_title, column_title=column_title)
        if len(shown) < rows:
            yield omission(rows - len(shown), "rows")
        if page:
            yield ""


def _page_heading(page: Sequence[int], labels: Sequence[Sequence[str] | None], titles: Sequence[str] | None) -> str:
    places = [str(i + 1) if names is None else names[i] for i, names in zip(page, labels, strict=True)]
    if titles:
        places = [f"{title} = {place}" for title, place in zip(titles, places, strict=True)]
    return f", , {', '.join(places)}\n"


def omission(count: int, parts: str) -> str:
    return f" [ reached 'max' / getOption(\"max.print\") -- omitted {count} {parts} ]"


def lines_of(blocks: Iterable[str | Layout]) -> Iterator[str]:
    for block in blocks:
        yield from [block] if isinstance(block, str) else block.lines()


def row_names(index: pd.Index) -> list[str]:
    """Row labels as R prints them. pandas numbers rows from 0 and R from 1, so an unnamed integer index gains one."""
    numbered = index.dtype.kind in "iu" and index.name is None
    return [str(label + 1 if numbered else label) for label in index.tolist()]


def series_layout(series: pd.Series, digits: int | None = None, gap: int = 1) -> NamedVector:
    """Labelled numbers, as R prints a named numeric vector."""
    return NamedVector(row_names(series.index), format_numbers(series, digits), gap)


def frame_layout(frame: pd.DataFrame, digits: int | None = None, *, na: str = "NA", gap: int = 1) -> Grid:
    """A frame, as R prints a data frame or a numeric matrix: each column formatted by itself."""

    def cells(column: pd.Series) -> list[str]:
        if column.dtype.kind == "f":
            return format_numbers(column, digits, na=na)
        if column.dtype.kind == "b":
            return [str(value).upper().strip("<>") for value in column]
        missing = "NA" if column.dtype.kind in "iu" else "<NA>"
        return [missing if pd.isna(value) else str(value) for value in column]

    columns = [cells(column) for _, column in frame.items()]
    return Grid(row_names(frame.index), [str(name) for name in frame.columns], columns, gap=gap)
