"""R's `summary` of a column and of a frame."""

import math
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike

from rlearn.arguments import Count, checked
from rlearn.arrays import mean, quantiles
from rlearn.describe.inputs import as_column, is_tabular
from rlearn.errors import ArgumentError
from rlearn.formula.columns import as_frame, as_value
from rlearn.formula.variables import Factor, Logical, as_vector
from rlearn.language.clock import DAY, is_time, time_unit
from rlearn.language.time_columns import from_times, is_duration
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import Grid, NamedVector, pad_all, text_width
from rlearn.report.numbers import format_numbers, signif, zap_small
from rlearn.report.settings import settings

_SIX = ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."]
_MISSING = "NA's"


@record
class ColumnSummary(Report):
    """`values` holds the figures, and `result["Mean"]` gives one."""

    values: pd.Series
    kind: Literal["numbers", "dates", "counts", "words"]
    digits: int
    units: str = ""  # of durations

    def _tables(self) -> dict[str, Any]:
        return {"values": pd.Series(self.values)}

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype=dtype)

    def cells(self) -> list[str]:
        if self.kind == "counts":
            return format_numbers(self.values, 15, scientific=False)
        figures, missing = self.values.iloc[:6], [str(int(count)) for count in self.values.iloc[6:]]
        if self.kind == "numbers":
            rounded = zap_small(self.values, self.digits + 4)[:6]  # as in R, the count of NAs sets the scale too
            cells = format_numbers(rounded, self.digits)
            cells[3] = "NaN".rjust(len(cells[3])) if math.isnan(rounded[3]) else cells[3]
            return [f"{cell} {self.units}".rstrip() for cell in pad_all(cells, "right")] + missing
        return pad_all(map(str, figures)) + missing

    def blocks(self) -> Iterator[Block]:
        cells = [f'"{cell}"' if self.kind == "dates" else cell.strip() for cell in self.cells()]
        yield NamedVector(list(self.values.index), cells)


@record
class FrameSummary(Report):
    """`columns` holds a summary for each column, and `result["mpg"]` gives one."""

    columns: list[tuple[str, ColumnSummary]]

    def __getitem__(self, name: str) -> ColumnSummary:
        return dict(self.columns)[name]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each figure, as in `.loc["Mean", "mpg"]`. It is missing in the columns that lack it."""
        if not self.columns:
            return pd.DataFrame()
        figures = [summary.values.rename(name) for name, summary in self.columns]
        return pd.concat(figures, axis=1, sort=False)

    def blocks(self) -> Iterator[Block]:
        if not self.columns:
            yield "< table of extent 0 x 0 >"
            return
        height = max(len(summary.values) for _, summary in self.columns)
        headers, columns = [], []
        for name, summary in self.columns:
            labels = pad_all(summary.values.index)
            cells = [f"{label}:{cell}  " for label, cell in zip(labels, summary.cells(), strict=True)]
            headers.append(" " * math.floor(max(map(text_width, labels), default=0) - text_width(name) / 2) + name)
            columns.append(cells + [""] * (height - len(cells)))
        yield Grid([""] * height, headers, columns, left=range(len(columns)))


@checked
def summarise(x: Any, maxsum: Count | None = None, digits: Count | None = None) -> ColumnSummary | FrameSummary:
    """`maxsum` is the most levels to list for a factor."""
    if isinstance(x, Report):
        raise ArgumentError(f"summary() is not defined for a {type(x).__name__}.")
    digits = digits or settings.fewer_digits()
    if not is_tabular(x):
        return _summarise_column(as_column(x), "x", maxsum or 100, digits, exact=True)
    columns = [(name, _summarise_column(column, name, maxsum or 7, digits)) for name, column in as_frame(x).items()]
    return FrameSummary(columns=columns)


def _summarise_column(column: pd.Series, name: str, maxsum: int, digits: int, exact: bool = False) -> ColumnSummary:
    def summary(kind: Any, figures: dict[str, Any], missing: int = 0) -> ColumnSummary:
        if missing:
            figures[_MISSING] = missing
        values = pd.Series(figures, dtype=object if kind == "dates" else None)
        units = from_times(column).extras["units"] if is_duration(column) else ""
        return ColumnSummary(values=values, kind=kind, digits=digits, units=units)

    value = None if isinstance(column.dtype, pd.StringDtype) else as_value(column, name)
    if value is None or (isinstance(value, Factor) and value.kind == "character"):
        return summary("words", {"Length": len(column), "Class": "character", "Mode": "character"})
    if isinstance(value, Factor):
        missing = int((value.codes < 0).sum())
        return summary("counts", _commonest(value, maxsum - bool(missing)), missing)
    x = as_vector(value)
    x = x[~np.isnan(x)]
    missing = len(column) - len(x)
    if isinstance(value, Logical):
        counts = {"FALSE": len(x) - int(x.sum()), "TRUE": int(x.sum())}
        return summary("words", {"Mode": "logical"} | {k: count for k, count in counts.items() if count}, missing)
    six = np.insert(quantiles(x, [0, 0.25, 0.5, 0.75, 1]), 3, mean(x))
    if is_time(column) and column.dtype.kind != "m":
        return summary("dates", dict(zip(_SIX, moments(six, column), strict=True)), missing)
    return summary("numbers", dict(zip(_SIX, six if exact else signif(six, 12), strict=True)), missing)


def moments(values: np.ndarray, column: pd.Series, briefly: bool = False) -> list[str]:
    """Numbers in the unit of a column of dates, spelled as R spells such dates. `briefly` omits midnight."""
    unit = time_unit(column)
    times = pd.to_datetime(np.floor(values) * unit, unit="s", utc=True).tz_convert(getattr(column.dtype, "tz", None))
    is_days = unit == DAY or (briefly and times.equals(times.normalize()))
    return times.strftime("%Y-%m-%d" if is_days else "%Y-%m-%d %H:%M:%S").fillna("NA").tolist()


def _commonest(factor: Factor, most: int) -> dict[str, int]:
    counts = factor.counts()
    if len(counts) <= most:
        return dict(zip(factor.levels, counts.tolist(), strict=True))
    order = np.argsort(-counts, kind="stable")
    listed = max(most - 1, 0)
    return {factor.levels[i]: int(counts[i]) for i in order[:listed]} | {"(Other)": int(counts[order[listed:]].sum())}
