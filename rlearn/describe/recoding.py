"""R's factors, quantiles and cross-tables, for pandas' values."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import Count, checked
from rlearn.arrays import Column, Data, PerRow
from rlearn.describe.inputs import as_column, numbers, variables
from rlearn.describe.tables import Table, cross_count
from rlearn.errors import ArgumentError, DataError
from rlearn.formula.columns import as_frame
from rlearn.formula.terms import Formula
from rlearn.formula.variables import Factor, Matrix, Value, as_factor, as_vector, to_vector
from rlearn.language import factors, maths
from rlearn.language.frames import from_column, to_column
from rlearn.language.values import Vector
from rlearn.syntax.nodes import Argument, Call


def _vector(values: Any, name: str) -> Vector:
    return from_column(as_column(values, name))


def _optional(values: Any, name: str) -> Vector | None:
    return None if values is None else _vector(values, name)


def _like(column: pd.Series, values: Vector) -> pd.Series:
    return pd.Series(to_column(values), column.index, name=column.name)


@checked
def factor(
    x: Column, levels: Column | None = None, labels: Column | None = None, ordered: bool | None = None
) -> pd.Series:
    """A categorical column whose levels are text, sorted as R sorts them.

    Use it when numbers stand for groups, or to set the order of the levels. By default a model
    compares each level of an unordered factor with the first.

    Parameters
    ----------
    x : column
        Text, numbers, booleans or a categorical. The result keeps a Series' index and name.
    levels : sequence
        The values to keep, in order; any other becomes missing. By default, those that occur.
    labels : sequence
        A new name for each level. Levels that are given the same name are merged.
    ordered : bool
        Whether the levels are ranked. By default, only if those of `x` are.

    Returns
    -------
    Series
        A categorical. As in R, its levels are text even where `x` held numbers: compare with "1",
        not with 1.

    Notes
    -----
    In R: `factor`.

    See Also
    --------
    relevel : Changes the baseline.
    cut : Groups numbers into intervals.

    References
    ----------
    R's help page for `factor`.

    Examples
    --------
    >>> table(factor(data("mtcars")["am"], levels=[1, 0], labels=["manual", "automatic"]))
    <BLANKLINE>
       manual automatic
           13        19
    """
    column = as_column(x)
    coded = factors.factor(
        from_column(column), _optional(levels, "levels"), _optional(labels, "labels"), ordered=ordered
    )
    return _like(column, coded)


@checked
def relevel(x: Column, ref: str) -> pd.Series:
    """A factor with one level moved to the front, where a model takes it as the baseline.

    The coefficients of the other levels are then differences from this one, such as a control
    group.

    Parameters
    ----------
    x : column
        Text, or a categorical that is not ordered.
    ref : str
        The name of the level to put first.

    Returns
    -------
    Series
        A categorical with the same values.

    Notes
    -----
    In R: `relevel`.

    See Also
    --------
    factor : Sets the order of all the levels.

    References
    ----------
    R's help page for `relevel`.

    Examples
    --------
    >>> list(relevel(data("iris")["Species"], "virginica").cat.categories)
    ['virginica', 'setosa', 'versicolor']
    """
    column = as_column(x)
    return _like(column, factors.relevel(from_column(column), _vector([ref], "ref")))


@checked
def cut(
    x: Column,
    breaks: Count | Column,
    labels: Column | bool | None = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: Count = 3,
    ordered_result: bool = False,
) -> pd.Series:
    """The interval that each number falls in, with R's breaks and labels.

    It turns a measurement into a factor, such as ages into age groups, to tabulate or to model.

    Parameters
    ----------
    x : column
        Numbers. One outside the breaks gives a missing value.
    breaks : int or sequence of float
        The ends of the intervals, or how many equal ones to divide the range into.
    labels : sequence of str, or False
        A name for each interval. False gives their numbers, from 1. By default they look like
        "(0,5]".
    include_lowest : bool
        Whether the one open outer end is closed too.
    right : bool
        Whether an interval holds its right end, and not its left.
    dig_lab : int
        The significant digits of the default labels.
    ordered_result : bool
        Whether the result is an ordered factor.

    Returns
    -------
    Series
        A categorical, or whole numbers with `labels=False`.

    Notes
    -----
    In R: `cut`.

    See Also
    --------
    quantile : Gives breaks for groups of equal size.
    table : Counts the rows in each interval.

    References
    ----------
    R's help page for `cut`.

    Examples
    --------
    >>> table(cut(data("mtcars")["mpg"], [10, 20, 35]))
    <BLANKLINE>
    (10,20] (20,35]
         18      14
    """
    if labels is True:
        raise ArgumentError("labels must be the intervals' names, or False for their numbers.")
    column = as_column(x)
    values, ends = Vector(numbers(column, "x")), Vector(numbers(as_column(breaks), "breaks"))
    coded = factors.cut(values, ends, _optional(labels, "labels"), include_lowest, right, dig_lab, ordered_result)
    return _like(column, coded)


@checked
def quantile(x: Column, probs: float | Sequence[float] | np.ndarray | None = None, na_rm: bool = False) -> pd.Series:
    """Sample quantiles, by R's default rule (type 7 of Hyndman and Fan, 1996).

    The quantile at 0.9 is the value that nine tenths of the data lie below. Between two data
    values, it is interpolated.

    Parameters
    ----------
    x : column
        Numbers.
    probs : float or sequence of float
        Shares from 0 to 1. By default, the least value, the quartiles and the greatest.
    na_rm : bool
        Whether to leave out missing values, which are otherwise refused.

    Returns
    -------
    Series
        Labelled by percentage.

    Notes
    -----
    In R: `quantile`.

    See Also
    --------
    summary : Gives the quartiles of every column.
    cut : Groups values by such breaks.

    References
    ----------
    Hyndman and Fan (1996), Sample quantiles in statistical packages, The American Statistician 50.

    Examples
    --------
    >>> quantile(data("mtcars")["mpg"], [0.1, 0.9]).round(2).to_dict()
    {'10%': 14.34, '90%': 30.09}
    """
    values = numbers(as_column(x), "x")
    if not na_rm and np.isnan(values).any():
        raise DataError("x has missing values. To leave them out, add na_rm=True.")
    found = maths.quantile(Vector(values), _optional(probs, "probs"), na_rm)
    return pd.Series(found.values, found.names)


@checked
def xtabs(
    formula: str, data: Data | None = None, subset: PerRow | None = None, *, na_rm: bool = False, add_na: bool = False
) -> Table:
    """A contingency table from a formula.

    It counts the rows that have each combination of levels, or adds up a column of counts.

    Parameters
    ----------
    formula : str
        "~ a + b" counts the rows of each combination. "n ~ a + b" adds up their `n`, and
        "cbind(n, m) ~ a" each of several columns.
    data : frame
        Holds the variables. A row without a level is left out, and a level without rows counts 0.
    subset : str or column
        The rows to use.
    na_rm : bool
        Whether to leave out missing values of `n`, each of which otherwise makes its sum missing.
    add_na : bool
        Whether rows without a level are counted, under a level `<NA>`.

    Returns
    -------
    Table
        As from `table`, with each dimension named after its variable.

    Notes
    -----
    In R: `xtabs`.

    See Also
    --------
    table : The same from columns.
    prop_table : Turns counts into shares.
    chisq_test : Tests independence.

    References
    ----------
    R's help page for `xtabs`.

    Examples
    --------
    >>> xtabs("~ am + cyl", data("mtcars"))
       cyl
    am   4  6  8
      0  3  4 12
      1  8  3  2
    """
    given = Formula.read(formula)
    # A frame drops the rows that lack their response, so each side is read as a right one.
    frame = variables(Formula(None, given.right), data, subset, whole=True)
    labels = given.terms(None if data is None else list(as_frame(data).columns)).predictors
    if not labels:
        raise ArgumentError('xtabs needs a variable to count by, as in "~ group".')
    groups = [_grouping(frame.columns[label], add_na) for label in labels]
    counts = cross_count(groups, labels)
    if given.left is None:
        return counts
    response = Formula(None, Call("I", (Argument(None, given.left),)))
    (amounts,) = variables(response, data, subset, whole=True).columns.values()
    columns = amounts.values.T if isinstance(amounts, Matrix) else [as_vector(amounts)]
    codes = np.array([group.codes for group in groups])
    counted = (codes >= 0).all(axis=0)
    cell = np.ravel_multi_index(tuple(codes[:, counted]), counts.shape)
    weights = [np.where(np.isnan(column) & na_rm, 0, column)[counted] for column in columns]
    sums = np.stack([np.bincount(cell, each, counts.values.size).reshape(counts.shape) for each in weights], axis=-1)
    if isinstance(amounts, Matrix) and len(columns) > 1:
        return Table(values=sums, levels=(*counts.levels, tuple(amounts.names)), names=(*labels, ""))
    is_whole = isinstance(amounts, np.ndarray) and amounts.dtype.kind == "i"
    return replace(counts, values=sums[..., 0].astype(np.int64 if is_whole else float))


def _grouping(value: Value, add_na: bool) -> Factor:
    if not add_na:
        return as_factor(value)
    coded = factors.add_na(to_vector(value), ifany=True)
    return Factor(factors.codes_of(coded), coded.levels or ())
