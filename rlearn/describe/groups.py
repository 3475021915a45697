"""A statistic for each group."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import checked, choose
from rlearn.arrays import Data, Integers, PerRow
from rlearn.describe.inputs import as_column, factor, is_formula, is_tabular, numeric_frame, same_length, variables
from rlearn.describe.summaries import ColumnSummary
from rlearn.errors import ArgumentError, DataError, FormulaError
from rlearn.formula.columns import as_frame, as_value
from rlearn.formula.terms import Formula
from rlearn.formula.variables import Factor, Matrix, to_pandas, to_vector
from rlearn.language.clock import is_time
from rlearn.language.time_columns import is_duration
from rlearn.language.values import vec
from rlearn.pairing import check_same_rows
from rlearn.syntax.nodes import Argument, Call, Name, names_in

_IN_PANDAS = {"mean": "mean", "median": "median", "sum": "sum", "min": "min", "max": "max", "var": "var", "sd": "std"}
_IN_R = ("range", "IQR", "quantile")


@checked
def aggregate(
    x: Any,
    by: Any = None,
    fun: Any = None,
    *,
    data: Data | None = None,
    subset: PerRow | None = None,
    na_rm: bool = False,
) -> pd.DataFrame:
    """A summary, such as the mean, of each variable in each group.

    Call it with a formula and its data, which uses complete rows, or with a frame and `by`.

    Parameters
    ----------
    x
        A formula such as "y ~ g + h", "cbind(a, b) ~ g" or ". ~ g"; or a frame or column to
        summarise.
    by
        After a formula, its data. Otherwise a list or dict of groupings, each with a value for each
        row.
    fun
        R's name of a summary, such as "mean", "sd" or "quantile", or a function of a Series.
    na_rm
        Whether to leave out missing values before summarising.

    Returns
    -------
    DataFrame
        A row for each group that occurs, in R's order: the first grouping varies fastest.

    Notes
    -----
    In R: `aggregate`.

    See Also
    --------
    table : Counts the rows of each group.
    boxplot : Draws the groups.

    References
    ----------
    R's help page for `aggregate`.

    Examples
    --------
    >>> aggregate("len ~ supp", data("ToothGrowth"), "mean").round(2)
      supp    len
    0   OJ  20.66
    1   VC  16.96
    """
    if is_formula(x):
        if data is not None and fun is None:  # aggregate("y ~ g", "mean", data=frame)
            by, fun = None, by
        values, groups, factors = _from_formula(Formula.read(x), by if data is None else data, subset, callable(fun))
    elif data is not None or subset is not None or by is None:
        raise ArgumentError("aggregate takes a formula with its data, or a frame with by.")
    else:
        values = as_frame(x) if is_tabular(x) else as_column(x).to_frame("x")
        groups = _named(by)
        same_length(x=values, **groups)
        check_same_rows({"x": values, **groups})
        factors = [factor(group, name) for name, group in groups.items()]
    rows = np.arange(len(values))
    if any(group.codes.min(initial=0) < 0 for group in factors):
        rows = np.flatnonzero(np.all([group.codes >= 0 for group in factors], axis=0))
        values, factors = values.iloc[rows], [group[rows] for group in factors]
    if not len(rows):
        raise DataError("There are no rows to aggregate.")
    cell, count = _cells(factors, len(rows))
    examples = np.empty(count, dtype=np.intp)
    examples[cell] = rows
    keys = pd.DataFrame({name: group.array[examples] for name, group in groups.items()}, range(count))
    return pd.concat([keys, _statistics(values, cell, count, fun, na_rm, complete=is_formula(x))], axis=1)


def _cells(factors: list[Factor], rows: int) -> tuple[Integers, int]:
    """Each row's combination of levels, numbered so that the first grouping varies fastest; and how many occur."""
    cell, count = np.zeros(rows, dtype=np.intp), 1
    for group in reversed(factors):
        cell *= len(group.levels)
        cell += group.codes
        count *= len(group.levels)
        if count > rows:
            cell, occurring = pd.factorize(cell, sort=True)
            count = len(occurring)
        elif not (occurs := np.bincount(cell, minlength=count) > 0).all():
            cell, count = (occurs.cumsum() - 1)[cell], int(occurs.sum())
    return cell, count


def _named(by: Any) -> dict[str, pd.Series]:
    if isinstance(by, Mapping | pd.DataFrame):
        return {str(name): as_column(group, "by") for name, group in by.items()}
    listed = by if isinstance(by, list | tuple) and is_tabular(by) else [by]
    return {f"Group.{number}": as_column(group, "by") for number, group in enumerate(listed, 1)}


def _from_formula(
    formula: Formula, data: Data | None, subset: PerRow | None, keeps_times: bool
) -> tuple[pd.DataFrame, dict[str, pd.Series], list[Factor]]:
    if isinstance(formula.left, Name) and formula.left.name == "." and data is not None:
        rest = [name for name in as_frame(data) if name not in names_in(formula.right)]
        formula = Formula(Call("cbind", tuple(Argument(None, Name(name)) for name in rest)), formula.right)
    frame = variables(formula, data, subset)
    if frame.response is None:
        raise FormulaError('aggregate needs a response, as in "y ~ group".')
    if isinstance(frame.response, Matrix):
        names = [name if name and not name.isdigit() else f"V{i}" for i, name in enumerate(frame.response.names, 1)]
        values = pd.DataFrame(frame.response.values, columns=names, copy=False)
    else:
        values = pd.DataFrame({str(frame.terms.response).strip("`"): to_pandas(frame.response)})
    source = as_frame({} if data is None else data)
    rows = slice(None) if frame.positions is None else frame.positions
    if keeps_times and isinstance(formula.left, Name) and formula.left.name in source:
        column = source[formula.left.name]
        values = (
            pd.DataFrame({formula.left.name: column.array[rows]}) if is_time(column) or is_duration(column) else values
        )
    groups, factors = {}, []
    for label, value in frame.columns.items():
        name = label.strip("`")
        groups[name] = source[name].iloc[rows] if name in source else pd.Series(to_pandas(value))
        factors.append(factor(value if isinstance(value, Factor) else groups[name], name))
    return values, groups, factors


def _statistics(
    values: pd.DataFrame, cell: Integers, count: int, fun: Any, na_rm: bool, complete: bool
) -> pd.DataFrame:
    if not callable(fun):
        fun = choose("fun", fun, [*_IN_PANDAS, *_IN_R, "length"])
        values = values if fun == "length" else numeric_frame(values)
        cells = pd.Categorical.from_codes(cell, range(count), validate=False)  # spares pandas a search
        groups = values.groupby(cells, observed=False)
        if fun == "length":
            sizes = np.bincount(cell)[:, None].repeat(values.shape[1], axis=1)
            return pd.DataFrame(groups.count().to_numpy(np.int64) if na_rm else sizes, columns=values.columns)
        if fun in _IN_PANDAS:
            statistics = getattr(groups, _IN_PANDAS[fun])()
            if not na_rm and not complete and values.isna().to_numpy().any():
                statistics = statistics.where(groups.count().eq(groups.size(), axis=0))
            return statistics.reset_index(drop=True)
        fun = _by_name(fun)
    parts = []
    for name, column in values.items():
        results = [fun(group.dropna() if na_rm else group) for _, group in column.groupby(cell)]
        part = pd.DataFrame([result.values if isinstance(result, ColumnSummary) else result for result in results])
        suffixes = part.columns + 1 if isinstance(part.columns, pd.RangeIndex) else part.columns
        names = [name] if len(suffixes) == 1 else [f"{name}.{suffix}" for suffix in suffixes]
        parts.append(part.set_axis(names, axis=1).reset_index(drop=True))
    return pd.concat(parts, axis=1)


def _by_name(name: str) -> Callable[[pd.Series], pd.Series]:
    from rlearn.formula.calling import FUNCTIONS

    def statistic(x: pd.Series) -> pd.Series:
        result = vec(FUNCTIONS[name].function(to_vector(as_value(x, str(x.name)))))
        return pd.Series(np.asarray(result), result.names)

    return statistic
