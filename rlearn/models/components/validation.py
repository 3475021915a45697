"""The segments of a cross-validation, and errors of prediction by the number of components."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, Integers
from rlearn.errors import ArgumentError
from rlearn.random.draws import sample
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout, series_layout
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from plotnine import ggplot

SegmentType: TypeAlias = Literal["random", "consecutive", "interleaved"]
Measure: TypeAlias = Literal["RMSEP", "MSEP", "R2"]


def size_names(sizes: Iterable[int]) -> list[str]:
    return [f"{size} comps" if size else "(Intercept)" for size in sizes]


def make_segments(rows: int, count: int, kind: SegmentType, seed: int | None) -> tuple[list[Integers], str]:
    """The positions of each segment's rows, and R's word for such segments. Fitted to R's observed output."""
    if count not in range(2, rows + 1):
        raise ArgumentError(f"segments must be a whole number from 2 to that of the rows, {rows:,}, not {count!r}.")
    count = int(count)
    order = sample(range(rows), seed=seed) if kind == "random" else np.arange(rows)
    name = "leave-one-out" if count == rows else kind
    if kind == "consecutive":
        return np.array_split(order, count), name
    return [order[first::count] for first in range(count)], name


def read_segments(rows: int, given: Iterable[Iterable[int]]) -> list[Integers]:
    """The user's own segments, in which rows count from 1."""
    segments = [np.array(list(part) if isinstance(part, Iterable) else [part]) for part in given]
    numbered = len(segments) > 1 and all(part.ndim == 1 and part.dtype.kind in "iuf" for part in segments)
    if not numbered or not np.array_equal(np.sort(np.concatenate(segments)), np.arange(1, rows + 1)):
        raise ArgumentError(
            f"segments must be a number, or several lists that together hold each row number from 1 to {rows:,} once."
        )
    return [part.astype(np.intp) - 1 for part in segments]


@record
class Validation(Report):
    """A cross-validation. `pred` holds the held-out predictions by row, response and number of components.

    `adj` is the mean squared error of the segments' models on all rows. `held_out` has each segment's positions.
    """

    method: str
    kind: str
    held_out: Sequence[Integers]
    pred: Floats
    adj: Floats

    @property
    def segments(self) -> list[Integers]:
        """The row numbers of each segment, from 1, as the argument `segments` takes them."""
        return [segment + 1 for segment in self.held_out]

    def blocks(self) -> Iterator[Block]:
        yield f"Cross-validated using {len(self.held_out)} {self.kind} segments."


@record
class PredictionErrors(Report):
    """What `rmsep`, `msep` and `r2` return: in `tables`, for each response, estimates by number of components.

    Attributes
    ----------
    val
        A frame of the numbers, with a row for each estimate.
    comps
        The number of components of each column.
    """

    type: Measure
    tables: dict[str, pd.DataFrame]
    comps: list[int]

    @property
    def val(self) -> pd.DataFrame:
        """A row for each estimate, or for each response and estimate, and a column for each number of components."""
        if len(self.tables) == 1:
            return next(iter(self.tables.values()))
        return pd.concat(self.tables, names=["response", "estimate"])

    def blocks(self, digits: int | None = None) -> Iterator[Block]:
        digits = digits or settings.fewer_digits()
        for response, table in self.tables.items():
            if len(self.tables) > 1:
                yield f"\nResponse: {response} "
            yield series_layout(table.iloc[0], digits, gap=2) if len(table) == 1 else frame_layout(table, digits, gap=2)

    def tidy(self) -> pd.DataFrame:
        """A row for each response, estimate and number of components."""
        wide = pd.concat(self.tables, names=["response", "estimate"]).set_axis(self.comps, axis=1)
        return wide.rename_axis(columns="ncomp").stack().rename(self.type).reset_index()

    def plot(self) -> "ggplot":
        """The estimates against the number of components, with a panel for each response."""
        from rlearn.plots.validation import validation_plot

        return validation_plot(self.tidy(), self.type)
