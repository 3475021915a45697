"""The table of marginal means or contrasts. Its digits were fitted to the observed output of R's emmeans."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, Integers
from rlearn.errors import ArgumentError, listing, suggest
from rlearn.models.means.families import level_texts
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import Grid, pad_all
from rlearn.report.numbers import format_numbers, round_decimals, signif, zap_small

if TYPE_CHECKING:
    from plotnine import ggplot

_BROOM = {"emmean": "estimate", "SE": "std.error", "t.ratio": "statistic", "z.ratio": "statistic"}
_BROOM |= {"lower.CL": "conf.low", "asymp.LCL": "conf.low", "upper.CL": "conf.high", "asymp.UCL": "conf.high"}


def by_groups(labels: pd.DataFrame, by: tuple[str, ...]) -> list[Integers]:
    """The positions of the rows of each group. The first variable varies fastest."""
    if not by:
        return [np.arange(len(labels))]
    codes = np.array([pd.factorize(labels[name], sort=True)[0] for name in reversed(by)])
    groups = np.unique(codes, axis=1, return_inverse=True)[1].ravel()
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])


@record
class MeansTable(Report):
    """The summary of marginal means or contrasts. `table` is a frame with R's columns, which `[name]` also reads.

    `labels` has the columns that name the rows, `values` the numbers, and `notes` the lines below the table.
    """

    labels: pd.DataFrame
    values: pd.DataFrame
    by: tuple[str, ...]
    notes: tuple[str, ...]
    is_adjusted: bool

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat([self.labels, self.values], axis=1)

    def __getitem__(self, name: str) -> pd.Series:
        table = self.table
        if name not in table:
            raise ArgumentError(f"There is no column {name!r}.{suggest(name, table)} They are: {listing(table)}.")
        return table[name]

    def tidy(self) -> pd.DataFrame:
        """The table, with broom's names."""
        names = _BROOM | ({"p.value": "adj.p.value"} if self.is_adjusted else {})
        return pd.concat([self.labels, self.values.rename(columns=names)], axis=1)

    def plot(self) -> "ggplot":
        """The estimates with their intervals, in a panel for each by-group."""
        from rlearn.plots.means import means_plot

        within = self.labels.drop(columns=list(self.by))
        limits = self.values.rename(columns=_BROOM).filter(["conf.low", "conf.high"])
        table = limits.assign(estimate=self.values.iloc[:, 0])
        table["term"] = [" ".join(row) for row in zip(*(_short_texts(within[name]) for name in within), strict=True)]
        if self.by:
            table["panel"] = self._headings({name: _short_texts(self.labels[name]) for name in self.by})
        notes = [note for note in self.notes if note.startswith(("Conf", "Results are given"))]
        return means_plot(table, str(self.values.columns[0]), ":".join(within.columns), notes)

    def _headings(self, cells: dict[str, list[str]]) -> list[str]:
        return [", ".join(f"{name} = {cells[name][row]}" for name in self.by) for row in range(len(self.labels))]

    def blocks(self) -> Iterator[Block]:
        estimates = self.values.iloc[:, 0].to_numpy()
        digits = _digits(estimates, signif(self.values["SE"], 3))
        labels = {str(name): _label_cells(column, digits) for name, column in self.labels.items()}
        numbers = [_number_cells(str(name), column.to_numpy(), digits) for name, column in self.values.items()]
        numbers[0] = ["nonEst" if np.isnan(value) else cell for value, cell in zip(estimates, numbers[0], strict=True)]
        shown = [name for name in labels if name not in self.by]
        left = [place for place, name in enumerate(shown) if self.labels[name].dtype.kind not in "iuf"]
        columns = [pad_all(labels[name]) for name in shown] + [pad_all(cells, "right") for cells in numbers]
        headings = self._headings(labels)
        for rows in by_groups(self.labels, self.by):
            if self.by:
                yield f"{headings[rows[0]]}:"
            cells = [[column[row] for row in rows] for column in columns]
            yield Grid([""] * len(rows), [*shown, *self.values.columns], cells, left=left)
            yield ""
        yield from (f"{note} " for note in self.notes)


def _short_texts(column: pd.Series) -> list[str]:
    return level_texts(pd.Series(signif(column, 4)) if column.dtype.kind == "f" else column)


def _digits(estimates: Floats, errors: Floats) -> int:
    """Enough to tell apart the ends of each estimate plus and minus two standard errors."""
    with np.errstate(all="ignore"):
        widths = np.round(4 * errors / (np.abs(estimates) + 2 * errors), 8)
    return max(3, math.ceil(1.01 - math.log10(widths[widths > 0].min(initial=1))))


def _label_cells(column: pd.Series, digits: int) -> list[str]:
    if column.dtype.kind in "iuf":
        return format_numbers(column, digits if column.dtype.kind == "f" else 15)
    return pad_all(level_texts(column), "right") if column.dtype.kind == "b" else level_texts(column)


def _number_cells(name: str, values: Floats, digits: int) -> list[str]:
    if name == "p.value":
        return ["<0.0001" if p < 0.0001 else f"{p:.4f}".replace("nan", "NA") for p in values]
    if name in ("t.ratio", "z.ratio"):
        return format_numbers(round_decimals(values, 3), nsmall=3, scientific=False)
    if name == "df":
        values = round_decimals(values, 2)
    if name == "SE":
        values = signif(values, 3)
    return format_numbers(zap_small(values) if np.isfinite(values).all() else values, digits)
