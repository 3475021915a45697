"""An overview of a frame's missing values."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rlearn.arguments import checked
from rlearn.arrays import Data
from rlearn.core.cleaning import pattern_codes
from rlearn.errors import DataError, counted
from rlearn.formula.columns import as_frame
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import Grid
from rlearn.report.numbers import format_numbers

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class MissingValues(Report):
    """Where a frame has gaps. See `missing_values`.

    Attributes
    ----------
    columns
        A row for each column: the count and `percent` that are `missing`, and the rows that lack it
        `alone`, which a model gains by leaving it out.
    patterns, counts
        A row for each combination of gaps, the commonest first, and how many rows have each.
    rows, complete
        The number of rows, and of those with no gap.
    """

    columns: pd.DataFrame
    patterns: pd.DataFrame
    counts: pd.Series

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def complete(self) -> int:
        return int(self.counts[~self.patterns.any(axis=1)].sum())

    def _tables(self) -> dict[str, pd.DataFrame]:
        return {"columns": self.columns}

    def to_frame(self) -> pd.DataFrame:
        return self.columns.copy()

    tidy = to_frame

    def blocks(self) -> Iterator[Block]:
        gappy = self.columns.loc[self.patterns.columns]
        if gappy.empty:
            yield f"No missing values in {counted(self.rows, 'row')} and {counted(len(self.columns), 'column')}."
            return
        yield f"Complete rows: {self.complete:,} of {self.rows:,}"
        yield f"Complete columns: {len(self.columns) - len(gappy):,} of {len(self.columns):,}\n"
        cells = [list(map(str, gappy["missing"])), format_numbers(gappy["percent"], 2, nsmall=1)]
        yield Grid(gappy.index.tolist(), list(gappy), [*cells, list(map(str, gappy["alone"]))])

    def plot(self) -> "ggplot":
        """Which columns are missing together, and in how many rows."""
        from rlearn.plots.missing import patterns_plot

        if self.patterns.empty:
            return patterns_plot(pd.DataFrame(False, [0], self.columns.index), self.counts, self.columns["missing"])
        return patterns_plot(self.patterns, self.counts, self.columns["missing"])


@checked
def missing_values(data: Data) -> MissingValues:
    """How many values each column lacks, and which are missing together.

    Most models leave out every row that has a gap, so look at this before fitting one.

    Parameters
    ----------
    data
        A frame.

    Returns
    -------
    MissingValues
        `plot` draws the patterns.

    Notes
    -----
    In R: `colSums(is.na(data))`, and `md.pattern` of the mice package.

    See Also
    --------
    pre_process : Fills the gaps.
    structure : Shows each column's type.

    References
    ----------
    van Buuren (2018), Flexible Imputation of Missing Data, chapter 4.

    Examples
    --------
    >>> missing_values(data("airquality"))
    Complete rows: 111 of 153
    Complete columns: 4 of 6
    <BLANKLINE>
            missing percent alone
    Ozone        37    24.2    35
    Solar.R       7     4.6     5
    """
    frame = as_frame(data)
    if frame.empty:
        raise DataError("The data are empty, so there are no values to look at.")
    gaps = frame.isna()
    missing = gaps.sum()
    alone = gaps[gaps.sum(axis=1) == 1].sum()
    columns = pd.DataFrame({"missing": missing, "percent": 100 * missing / len(frame), "alone": alone})
    gaps = gaps[missing[missing > 0].sort_values(ascending=False, kind="stable").index]
    codes = pattern_codes(gaps.to_numpy(bool))
    _, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return MissingValues(
        columns=columns.rename_axis("column"),
        patterns=gaps.iloc[firsts[order]].reset_index(drop=True),
        counts=pd.Series(counts[order], name="rows"),
    )
