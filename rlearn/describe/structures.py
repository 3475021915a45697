"""R's `str`: a line about each column."""

import itertools

import numpy as np
import pandas as pd

from rlearn.arguments import checked
from rlearn.arrays import Column, Data
from rlearn.describe.inputs import as_column, is_tabular
from rlearn.describe.summaries import moments
from rlearn.formula.columns import as_frame, as_value
from rlearn.formula.variables import Factor, Logical, as_vector
from rlearn.language.clock import DAY, is_time, seconds, time_unit
from rlearn.language.time_columns import is_duration
from rlearn.language.values import NA_LEVEL
from rlearn.report.base import Text
from rlearn.report.layout import pad_all, text_width
from rlearn.report.numbers import format_numbers, number_text, signif
from rlearn.report.settings import settings
from rlearn.syntax.deparse import quote


@checked
def structure(x: Data | Column) -> Text:
    """Show the type and first values of each column.

    Use it just after reading a file, to check that numbers were read as numbers, and groups as text
    or factors.

    Parameters
    ----------
    x : DataFrame or column
        What to describe.

    Returns
    -------
    Text
        It prints a line for each column.

    Notes
    -----
    In R: `str`.

    See Also
    --------
    summary : Summarises each column's values.
    missing_values : Shows the gaps.

    References
    ----------
    R's help page for `str`.

    Examples
    --------
    >>> structure(data("ToothGrowth"))
    'data.frame':       60 obs. of  3 variables:
     $ len : num  4.2 11.5 7.3 5.8 6.4 10 11.2 11.2 5.2 7 ...
     $ supp: Factor w/ 2 levels "OJ","VC": 2 2 2 2 2 2 2 2 2 2 ...
     $ dose: num  0.5 0.5 0.5 0.5 0.5 0.5 0.5 0.5 0.5 0.5 ...
    """
    if not is_tabular(x):
        return Text(content=(column_line(as_column(x), "x", alone=True),))
    frame = as_frame(x)
    rows, count = frame.shape
    noun = "variable" if count == 1 else "variables"
    title = f"'data.frame':\t{rows} obs. of  {count} {noun}{':' if count else ''}"
    lines = [column_line(column, name, alone=False) for name, column in frame.items()]
    return Text(content=(title, *(f" $ {name}:{line}" for name, line in zip(pad_all(frame), lines, strict=True))))


def column_line(column: pd.Series, name: str, alone: bool, nested: bool = False) -> str:
    rows = len(column)
    extent = {0: "(0) ", 1: " "}.get(rows, f" [1:{rows}] " if alone else "  ")

    def first(cells: list[str], count: int) -> str:
        return " ".join(cells[:count]) + (" ..." if rows > count else "")

    value = as_value(column if column.dtype == object else column.iloc[:30], name)
    if isinstance(value, Factor) and value.kind != "character":
        return _levels(value) + first([str(code + 1) if code >= 0 else "NA" for code in value.codes[:10]], 10)
    if isinstance(value, Factor):
        cells = ["NA" if text is None else quote(text[:128]) for text in value[:30].strings()]
        widths = itertools.accumulate(text_width(cell) + 1 for cell in cells)
        fitting = max(1, sum(width < settings.width - 7 - len(extent) for width in widths))
        return f" chr{extent}{first(cells, fitting if alone and not nested else 4)}"
    if isinstance(value, Logical):
        return f" logi{extent}" + first([{0: "FALSE", 1: "TRUE"}.get(x, "NA") for x in value.values[:6]], 6)
    if is_time(column) and column.dtype.kind != "m":
        elapsed = seconds(column)
        unit, count = time_unit(column), 5 if alone else 2
        cells = [text if text == "NA" else quote(text) for text in moments(elapsed[:count] / unit, column, True)]
        kind = "Date" if unit == DAY else "POSIXct"
        return f" {kind}{extent.strip() if alone else ''}, format: {first(cells, count)}"
    x = as_vector(value)[:10]
    if is_duration(column):
        return f" num{extent}" + first(["NA" if np.isnan(number) else number_text(number) for number in x], 4)
    if column.dtype.kind in "iu":
        return f" int{extent}" + first(["NA" if np.isnan(number) else str(int(number)) for number in x], 10)
    sizes = np.abs(x[np.isfinite(x) & (x != 0)])
    short = ((sizes > 1e-10) & (sizes < 1e10) & (np.abs(sizes - signif(sizes, 3)) <= 9e-16 * sizes)).all()
    count = 10 if short else 5
    cells = [cell.strip() for cell in format_numbers(x[:count], 3)]
    cells = [cell.rstrip("0").rstrip(".") if "." in cell and "e" not in cell else cell for cell in cells]
    cells = [cell.removesuffix("e+00") if "." in cell else cell for cell in cells]
    return f" num{extent}{first(cells, count)}"


def _levels(factor: Factor) -> str:
    """As many levels as fit in about thirteen characters."""
    count, joint = len(factor.levels), "<" if factor.kind == "ordered" else ","
    widths = itertools.accumulate(3 + text_width(level) for level in factor.levels[:14])
    shown = next((position for position, width in enumerate(widths, 1) if width > 13), count)
    quoted = ("NA" if level == NA_LEVEL else quote(level) for level in factor.levels[:shown])
    levels = joint.join(quoted) + (f"{joint}.." if shown < count else "")
    kind = "Ord.factor" if factor.kind == "ordered" else "Factor"
    noun = "level" if count == 1 else "levels"
    return f" {kind} w/ {count} {noun} {levels}".rstrip() + ": "
