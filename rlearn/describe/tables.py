"""Contingency tables."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import checked
from rlearn.core.call import variable_name
from rlearn.describe.inputs import MAX_GROUPS, MAX_SLICES, check_count, factor, is_tabular, same_length
from rlearn.errors import ArgumentError, DataError, LimitError, listing, suggest
from rlearn.formula.columns import as_frame
from rlearn.formula.variables import Factor
from rlearn.language.text import level_text
from rlearn.language.values import is_nan
from rlearn.report.base import Block, Report, Text, record
from rlearn.report.layout import NamedVector, array_blocks, pad_all
from rlearn.report.numbers import format_number, format_numbers, format_p_values, round_decimals, zap_small

if TYPE_CHECKING:
    from plotnine import ggplot

MAX_CELLS = 10_000_000


@record
class Table(Report, np.lib.mixins.NDArrayOperatorsMixin):
    """Counts or shares, with `levels` and a name for each dimension.

    Index it by levels (`t["yes", "no"]`). Arithmetic keeps the labels.

    Attributes
    ----------
    values
        The plain array, to index by position.
    levels, names
        The labels along each dimension, and the name of each dimension.
    """

    values: np.ndarray
    levels: tuple[tuple[str, ...], ...]
    names: tuple[str, ...]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.array(self.values, dtype=dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        result = getattr(ufunc, method)(*(x.values if isinstance(x, Table) else x for x in inputs), **options)
        return replace(self, values=result) if getattr(result, "shape", None) == self.shape else result

    def __round__(self, digits: int = 0) -> "Table":
        return replace(self, values=round_decimals(self.values, digits))

    def __getitem__(self, key: Any) -> Any:
        keys = key if isinstance(key, tuple) else (key,)
        if len(keys) > len(self.shape):
            raise ArgumentError(f"The table has {len(self.shape)} dimensions, not {len(keys)}.")
        picks: list[Any] = [slice(None)] * len(self.shape)
        for axis, wanted in enumerate(keys):
            if isinstance(wanted, slice):
                picks[axis] = wanted
                continue
            level, levels = level_text(wanted), self.levels[axis]
            if level not in levels:
                raise ArgumentError(
                    f"The table has no level {level!r}.{suggest(level, levels)} It has {listing(levels)}. "
                    "For positions, index its .values."
                )
            picks[axis] = levels.index(level)
        kept = [axis for axis, pick in enumerate(picks) if isinstance(pick, slice)]
        if not kept:
            return self.values[tuple(picks)].item()
        labels = tuple(self.levels[axis][picks[axis]] for axis in kept)
        return Table(values=self.values[tuple(picks)], levels=labels, names=tuple(self.names[axis] for axis in kept))

    def __iter__(self) -> Iterator[Any]:
        return iter(self.values)

    def __len__(self) -> int:
        return len(self.values)

    def sum(self, axis: int | None = None, **options: Any) -> Any:
        """The total, or the totals along an axis."""
        return self.values.sum(axis, **options)

    def sort_values(self, *, ascending: bool = True) -> "Table":
        """A table of one dimension in the order of its counts, as R's `sort` gives it. Ties keep their order."""
        if len(self.shape) != 1:
            raise ArgumentError(f"Only a table of one dimension can be sorted, and this has {len(self.shape)}.")
        order = np.argsort(self.values if ascending else -self.values, kind="stable")
        return replace(self, values=self.values[order], levels=(tuple(self.levels[0][i] for i in order),))

    def to_pandas(self) -> pd.Series | pd.DataFrame:
        """A frame for two dimensions, else a Series."""
        axes = [pd.Index(levels, name=name or None) for levels, name in zip(self.levels, self.names, strict=True)]
        if len(axes) == 2:
            return pd.DataFrame(self.values, *axes)
        return pd.Series(self.values.ravel(), axes[0] if len(axes) == 1 else pd.MultiIndex.from_product(axes))

    def _tables(self) -> dict[str, Any]:
        return {"to_pandas()": self.to_pandas()}

    def tidy(self) -> pd.DataFrame:
        """R's `as.data.frame`: a row for each cell, with its `Freq`."""
        cells = np.unravel_index(np.arange(self.values.size), self.shape, order="F")
        names = [name or f"Var{axis + 1}" for axis, name in enumerate(self.names)]
        columns = {
            n: pd.Categorical.from_codes(c, levels) for n, c, levels in zip(names, cells, self.levels, strict=True)
        }
        return pd.DataFrame(columns | {"Freq": self.values.ravel(order="F")})

    @property
    def quantity(self) -> str:
        """What the cells hold, for an axis."""
        return "Count" if self.values.dtype.kind == "i" else ""

    @checked
    def plot(
        self,
        *,
        beside: bool = False,
        horiz: bool = False,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "ggplot":
        """A bar chart; see `barplot`."""
        return self.bars(self.quantity, beside, horiz, main, xlab, ylab)

    def bars(
        self, name: str, beside: bool, horiz: bool, main: str | None, xlab: str | None, ylab: str | None
    ) -> "ggplot":
        from rlearn.plots.distributions import bar_plot

        if len(self.shape) > 2 or not self.values.size:
            raise DataError("A bar chart shows one or two factors, with at least one level each.")
        check_count(self.shape[-1], MAX_GROUPS, "bars")
        parts = self.levels[0] if len(self.shape) == 2 else [""]
        heights = pd.DataFrame(np.atleast_2d(self.values), parts, self.levels[-1])
        check_count(len(heights), MAX_SLICES, "colours")
        across, along = (ylab, xlab) if horiz else (xlab, ylab)
        titles = {"title": main, "x": across or self.names[-1], "y": along or name, "fill": self.names[0]}
        return bar_plot(heights, titles, beside, horiz)

    def summary(self) -> Text:
        """The number of cases, and the test that all the factors are independent."""
        from scipy.special import chdtrc

        lines = [f"Number of cases in table: {self.values.sum():.7g} ", f"Number of factors: {len(self.shape)} "]
        if len(self.shape) > 1:
            expected = expected_counts(self.values)
            with np.errstate(invalid="ignore"):
                statistic = ((self.values - expected) ** 2 / expected).sum()
            df = self.values.size - 1 - sum(size - 1 for size in self.shape)
            p = format_p_values([chdtrc(df, statistic)], 4, eps=0)[0]
            lines += [
                "Test for independence of all factors:",
                f"\tChisq = {format_number(zap_small(statistic, 4).item())}, df = {df}, p-value = {p}",
            ]
            if (expected < 5).any():
                lines.append("\tChi-squared approximation may be incorrect")
        return Text(content=tuple(lines))

    def blocks(self) -> Iterator[Block]:
        if not self.values.size:
            yield f"< table of extent {' x '.join(map(str, self.shape))} >"
            return
        if self.values.dtype.kind == "f":
            flat = format_numbers(self.values, na="")
            widths = np.select([is_nan(self.values.ravel()), np.isnan(self.values.ravel())], [len("NaN"), len("NA")])
            flat = [cell.rjust(widths.max()) for cell in flat]  # R blanks what it has spelled out
        else:
            flat = [str(value).upper() for value in self.values.ravel().tolist()]
        if len(self.shape) == 1:
            yield from (self.names[0], NamedVector(self.levels[0], flat))
        else:
            cells = np.array(pad_all(flat, "right"), dtype=object).reshape(self.shape)
            yield from array_blocks(cells, self.levels, self.names)


def expected_counts(counts: np.ndarray) -> np.ndarray:
    """The counts of independent factors that have the same margins."""
    axes, total = range(counts.ndim), float(counts.sum())
    margins = [counts.sum(tuple(other for other in axes if other != axis), keepdims=True, dtype=float) for axis in axes]
    return np.asarray(math.prod(margins)) / total ** (counts.ndim - 1)


@checked
def table(
    *factors: Any, use_na: Literal["no", "ifany", "always"] = "no", dnn: Sequence[str] | None = None, **named: Any
) -> Table:
    """Count each combination of levels.

    One column gives its frequencies. Two give a cross-table, with the first down the side.

    Parameters
    ----------
    *factors
        Columns of the same length; or one frame, which gives a dimension for each column.
    use_na
        Whether missing values are counted as a level: never, if there are any, or always.
    dnn
        A name for each dimension.
    **named
        Columns whose keywords name their dimensions.

    Returns
    -------
    Table
        Index it by levels, as in `t["4", "1"]`. `to_pandas` converts it, and `plot` draws it.

    Notes
    -----
    In R: `table`.

    See Also
    --------
    xtabs : The same from a formula.
    prop_table : Turns counts into shares.
    chisq_test : Tests independence.

    References
    ----------
    R's help page for `table`.

    Examples
    --------
    >>> mtcars = data("mtcars")
    >>> table(cyl=mtcars["cyl"], am=mtcars["am"])
       am
    cyl  0  1
      4  3  8
      6  4  3
      8 12  2
    """
    if mistaken := [name for name, value in named.items() if np.isscalar(value)]:
        raise ArgumentError(f"table() has no argument {mistaken[0]!r}.{suggest(mistaken[0], ['use_na', 'dnn'])}")
    if len(factors) == 1 and not named and is_tabular(factors[0]):
        given = list(as_frame(factors[0]).items())
    else:
        given = [*((variable_name(x) or "", x) for x in factors), *named.items()]
    names = [name for name, _ in given] if dnn is None else np.ravel(dnn).tolist()
    if not given or len(names) != len(given):
        raise ArgumentError("table() needs at least one column, and as many names in dnn as there are columns.")
    groups = {f"{name or 'column'} ({i + 1})": factor(x, name or "table") for i, (name, x) in enumerate(given)}
    same_length(**groups)
    return cross_count([with_missing(group, use_na) for group in groups.values()], names)


def cross_count(groups: Sequence[Factor], names: Sequence[str]) -> Table:
    """The table of factors of one length. A row with a missing value is left out."""
    shape = [len(group.levels) for group in groups]
    if math.prod(shape) > MAX_CELLS:
        raise LimitError(f"The table would have {' x '.join(map(str, shape))} cells; the limit is {MAX_CELLS:,}.")
    cell, complete = np.zeros(len(groups[0]), dtype=np.intp), np.ones(len(groups[0]), dtype=bool)
    for group, size in zip(groups, shape, strict=True):
        cell = cell * size + group.codes
        complete &= group.codes >= 0
    counts = np.bincount(cell if complete.all() else cell[complete], minlength=math.prod(shape)).reshape(shape)
    return Table(values=counts, levels=tuple(group.levels for group in groups), names=tuple(names))


def with_missing(group: Factor, use_na: str) -> Factor:
    if use_na == "no" or (use_na == "ifany" and (group.codes >= 0).all()):
        return group
    return Factor(np.where(group.codes < 0, len(group.levels), group.codes.astype(np.intp)), (*group.levels, "<NA>"))


def as_table(x: Any) -> Table:
    """Counts that are already tabulated, from a table, a frame, a Series or an array."""
    if isinstance(x, Table):
        return x
    try:
        values, axes = _cells_and_axes(x)
    except (TypeError, ValueError):
        raise ArgumentError("x must be counts. To count the levels of a column, use table() first.") from None
    levels = tuple(tuple(map(level_text, axis)) for axis in axes)
    return Table(values=values, levels=levels, names=tuple(str(axis.name or "") for axis in axes))


def _cells_and_axes(x: Any) -> tuple[np.ndarray, list[pd.Index]]:
    if isinstance(x, dict):
        x = pd.Series(x)
    elif is_tabular(x) and not isinstance(x, list | tuple | np.ndarray):
        x = as_frame(x)
    if isinstance(x, pd.Series) and isinstance(x.index, pd.MultiIndex):
        axes = [x.index.unique(level) for level in range(x.index.nlevels)]
        cells = x.reindex(pd.MultiIndex.from_product(axes), fill_value=0)
        return cells.to_numpy(float).reshape([len(axis) for axis in axes]), axes
    values = np.array(x, dtype=float, ndmin=1)
    if isinstance(x, pd.Series | pd.DataFrame):
        return values, x.axes
    return values, [pd.RangeIndex(1, size + 1) for size in values.shape]


def _axes(counts: Table, margin: Any) -> list[int]:
    """R's margins, by number from 1 or by name, as axes."""
    margins = np.ravel(margin).tolist()
    if not all(m in range(1, len(counts.shape) + 1) or (m and m in counts.names) for m in margins):
        raise ArgumentError(f"margin must be 1 for rows, 2 for columns, or the name of a dimension; not {margin!r}.")
    return [counts.names.index(m) if isinstance(m, str) else int(m) - 1 for m in margins]


@checked
def prop_table(x: Any, margin: Any = None) -> Table:
    """Turn a table of counts into shares.

    Shares within rows or columns let you compare groups of different sizes.

    Parameters
    ----------
    x : table
        Counts, as from `table` or `xtabs`.
    margin
        As in R, 1 makes each row add up to 1, and 2 each column. By default the whole table does.

    Returns
    -------
    Table
        The shares, under the same labels. `round(shares, 2)` shortens them.

    Notes
    -----
    In R: `prop.table`, or `proportions`.

    See Also
    --------
    table : Makes the counts.
    addmargins : Adds totals.

    References
    ----------
    R's help page for `proportions`.

    Examples
    --------
    >>> round(prop_table(table(data("mtcars")["am"])), 2)
    <BLANKLINE>
       0    1
    0.59 0.41
    """
    counts = as_table(x)
    kept = [] if margin is None else _axes(counts, margin)
    totals = counts.values.sum(tuple(axis for axis in range(len(counts.shape)) if axis not in kept), keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        return counts / totals


@checked
def addmargins(x: Any, margin: Any = None) -> Table:
    """Add totals to a table.

    Each dimension gains a level "Sum".

    Parameters
    ----------
    x : table
        Counts or shares, as from `table` or `prop_table`.
    margin
        The dimensions to extend, counted from 1, and by default all. 1 adds a row of totals, and 2
        a column.

    Returns
    -------
    Table
        The larger table. It is for reading: give tests the one without totals.

    Notes
    -----
    In R: `addmargins`.

    See Also
    --------
    table : Makes the counts.
    prop_table : Turns them into shares.

    References
    ----------
    R's help page for `addmargins`.

    Examples
    --------
    >>> addmargins(table(data("mtcars")["am"]))["Sum"]
    32
    """
    counts = as_table(x)
    values, levels = counts.values, list(counts.levels)
    for axis in range(values.ndim) if margin is None else _axes(counts, margin):
        values = np.concatenate([values, values.sum(axis, keepdims=True)], axis)
        levels[axis] += ("Sum",)
    return replace(counts, values=values, levels=tuple(levels))
