"""Tables for documents: `kable` in Markdown and `xtable` in LaTeX, fitted to R's observed output."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.describe.summaries import FrameSummary
from rlearn.language.frames import columns_of, frame_of, index_of, matrix_columns, row_labels
from rlearn.language.host import host
from rlearn.language.registry import VOCABULARY, package, snake
from rlearn.language.values import NA, RError, Vector, is_data, recycled, text, vec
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
    if isinstance(x, FrameSummary):
        (grid,) = x.blocks()
        columns = [text(cell or None for cell in column) for column in grid.columns]  # type: ignore[union-attr]
        return frame_of(grid.headers, columns, pd.Index([""] * len(columns[0])))  # type: ignore[union-attr]
    if not is_data(x):
        return as_data_frame(x)
    x = vec(x)
    if x.is_matrix:
        columns = matrix_columns(x.but(classes=()))
        names = [""] * len(columns) if x.axis(1) is None else x.axis(1)
        return frame_of(names, columns, index_of(x.axis(0)))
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


_LATEX = {"\\": r"$\backslash$", "^": r"\verb|^|", "~": r"\~{}", **{mark: f"${mark}$" for mark in "<>|"}}
_MODEL_DIGITS = {"Estimate": 4, "Std. Error": 4, "Df": 0}


def _escaped(words: str) -> str:
    return re.sub(r"[\\^~<>|$&%#_{}]", lambda found: _LATEX.get(found[0], f"\\{found[0]}"), words)


def _latex_cells(column: Vector, digits: int) -> list[str]:
    words = column.words()
    if _is_number(column):
        style = f"{digits + 1}.0f" if column.kind == "integer" else f".{digits}f"
        words = [format(value, style) for value in column.values]
    return ["" if is_missing else _escaped(word) for word, is_missing in zip(words, column.missing(), strict=True)]


@dataclass(frozen=True)
class Latex:
    """`sides` and `digits` start with those of the row names."""

    frame: pd.DataFrame
    sides: str
    digits: tuple[int, ...]
    caption: str | None
    label: str | None

    def __repr__(self) -> str:
        return "\n".join(self.printout())

    def printout(self, include_rownames: bool = True, comment: bool = True) -> Iterator[str]:
        columns = [text(row_labels(self.frame)), *columns_of(self.frame)]
        parts = zip(["", *self.frame.columns], columns, self.digits, strict=True)
        cells = [[_escaped(title), *_latex_cells(column, digits)] for title, column, digits in parts]
        sides = self.sides
        if not include_rownames:
            cells, sides = cells[1:], re.sub("[lcr]", "", sides, count=1)
        head, *body = (" & ".join(row) + " \\\\ " for row in zip(*cells, strict=True))
        if comment:
            yield "% latex table generated by rlearn"
        yield from (r"\begin{table}[ht]", r"\centering", rf"\begin{{tabular}}{{{sides}}}", r"  \hline", head)
        yield from (r"  \hline", "\n  ".join([*body, r" \hline"]), r"\end{tabular}")
        if self.caption is not None:
            yield rf"\caption{{{self.caption}}} "
        if self.label is not None:
            yield rf"\label{{{self.label}}}"
        yield r"\end{table}"


def _is_summary(x: Any) -> bool:
    return vec(host.field_of(x, "coefficients")).is_matrix


@package("xtable")("xtable")
def xtable(
    x: Any,
    caption: str | None = None,
    label: str | None = None,
    align: Vector | None = None,
    digits: Vector | None = None,
) -> Latex:
    """A model gives its table of coefficients."""
    is_model = not is_data(x) and "coefficients" in host.field_names(x)
    if is_model:
        x = host.field_of(x if _is_summary(x) else VOCABULARY["summary"].function(x), "coefficients")
    frame = _as_frame(x)
    if isinstance(x, Vector) and x.classes == ("table",) and not x.is_matrix:
        frame = frame_of([x.titles[0] if x.titles and x.titles[0] else "V1"], [x.like(x.values)], index_of(x.labels))
    sides = ["r" if _is_number(column) else "l" for column in columns_of(frame)]
    places = [0, *(4 if title.startswith("Pr(") else _MODEL_DIGITS.get(title, 2) for title in frame.columns)]
    if digits is not None:
        places = recycled(digits.values, len(places)).astype(int).tolist()
    elif not is_model and "Df" not in frame.columns:
        places = [2] * len(places)
    corner = "l" if "Df" in frame.columns else "r"
    return Latex(frame, "".join([corner, *sides] if align is None else align.words()), tuple(places), caption, label)
