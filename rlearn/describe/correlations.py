"""Covariance and correlation, and choosing features by them.

Parameters
----------
y : column or DataFrame
    What to pair `x` with. Without it, the columns of `x` are paired with each other.
use
    What to do about missing values. By default, as in R, one gives NaN. "complete.obs" keeps the
    rows that have every column, and "pairwise.complete.obs" those that have the two in hand.
method
    "pearson" uses the values. "spearman" and "kendall" use their order, so they resist outliers.
"""

from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Proportion, checked
from rlearn.arrays import Data, Floats
from rlearn.describe.inputs import is_tabular, numeric_frame, same_length
from rlearn.engines.selection import too_correlated
from rlearn.errors import ArgumentError, DataError, listing, warn
from rlearn.language.ranks import average_ranks

Use: TypeAlias = Literal["everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs"]
Kind: TypeAlias = Literal["pearson", "kendall", "spearman"]
_CHUNK = 8192


@checked
def cor(x: Any, y: Any = None, use: Use = "everything", method: Kind = "pearson") -> Any:
    """The correlation of two columns, or of every pair of a frame's columns.

    It runs from -1, for points on a falling line, to 1, for a rising one. A value near 0 rules out
    a straight-line relation, but not a curved one.

    Parameters
    ----------
    x : column or DataFrame
        Numbers.

    Returns
    -------
    float or DataFrame
        A number for two columns, and otherwise a labelled matrix.

    Notes
    -----
    In R: `cor`.

    See Also
    --------
    cor_test : Gives a p-value and an interval.
    corrplot : Draws the matrix.

    References
    ----------
    R's help page for `cor`.

    Examples
    --------
    >>> cor(data("cars")).round(3)
           speed   dist
    speed  1.000  0.807
    dist   0.807  1.000
    """
    return _association(x, y, use, method, scaled=True)


@checked
def cov(x: Any, y: Any = None, use: Use = "everything", method: Kind = "pearson") -> Any:
    """The covariance of two columns, or of every pair of a frame's columns.

    It is positive if the two tend to be large together, and its size depends on their units. The
    divisor is n - 1, so a column's covariance with itself is its sample variance.

    Parameters
    ----------
    x : column or DataFrame
        Numbers.

    Returns
    -------
    float or DataFrame
        A number for two columns, and otherwise a labelled matrix.

    Notes
    -----
    In R: `cov`.

    See Also
    --------
    cor : The same, free of units.

    References
    ----------
    R's help page for `cov`.

    Examples
    --------
    >>> cars = data("cars")
    >>> round(cov(cars["speed"], cars["dist"]), 2)
    109.95
    """
    return _association(x, y, use, method, scaled=False)


def _association(x: Any, y: Any, use: str, method: str, scaled: bool) -> Any:
    if y is None and not is_tabular(x):
        raise ArgumentError("Give two columns, or a frame.")
    left = numeric_frame(x)
    right = left if y is None else numeric_frame(y, "y")
    same_length(x=left, y=right)
    a = left.to_numpy()
    b = a if y is None else right.to_numpy()
    incomplete = np.False_ if use == "everything" else np.isnan(a).any(axis=1) | np.isnan(b).any(axis=1)
    if incomplete.any():
        if use == "all.obs" or (use == "complete.obs" and incomplete.all()):
            raise DataError(f"{incomplete.sum():,} of the {len(a):,} rows have missing values.")
        if use != "pairwise.complete.obs":
            a = a[~incomplete]
            b = a if y is None else b[~incomplete]
    with np.errstate(invalid="ignore", divide="ignore"):
        one_by_one = method == "kendall" or (use == "pairwise.complete.obs" and incomplete.any())
        values = _pairs(a, b, method, scaled, use) if one_by_one else _moments(a, b, method, scaled)
    if scaled and y is None and use != "pairwise.complete.obs" and len(a) > 1:
        np.fill_diagonal(values, 1)
    if scaled and np.isnan(values).any():
        constant = [name for frame in (left, right) for name, column in frame.items() if column.nunique() == 1]
        if constant:
            warn(f"A constant column has no correlation: {listing(dict.fromkeys(constant), 5)}.")
    return pd.DataFrame(values, left.columns, right.columns) if is_tabular(x) or is_tabular(y) else values.item()


def _ranked(matrix: Floats) -> Floats:
    return np.array([np.full(len(x), np.nan) if np.isnan(x).any() else average_ranks(x) for x in matrix.T]).T


def _moments(a: Floats, b: Floats, method: str, scaled: bool) -> Floats:
    if len(a) < 2:
        return np.full((a.shape[1], b.shape[1]), np.nan)
    alone = a is b
    if method == "spearman":
        a = _ranked(a)
        b = a if alone else _ranked(b)
    mean_a = a.mean(axis=0)
    mean_b = mean_a if alone else b.mean(axis=0)
    products, squares_a, squares_b = np.zeros((a.shape[1], b.shape[1])), np.zeros(a.shape[1]), np.zeros(b.shape[1])
    for start in range(0, len(a), _CHUNK):
        u = a[start : start + _CHUNK] - mean_a
        v = u if alone else b[start : start + _CHUNK] - mean_b
        products += u.T @ v
        if not alone:
            squares_a += np.einsum("ij,ij->j", u, u)
            squares_b += np.einsum("ij,ij->j", v, v)
    if not scaled:
        return products / (len(a) - 1)
    if alone:
        squares_a = squares_b = products.diagonal()
    noise = 4e-16 * len(a) ** 0.5  # what is left of a constant column is only the rounding error of its mean
    u = np.where(np.sqrt(squares_a) > noise * np.abs(mean_a), np.sqrt(squares_a), np.nan)
    v = np.where(np.sqrt(squares_b) > noise * np.abs(mean_b), np.sqrt(squares_b), np.nan)
    return np.clip(products / np.outer(u, v), -1, 1)


def _pairs(a: Floats, b: Floats, method: str, scaled: bool, use: str) -> Floats:
    values = np.full((a.shape[1], b.shape[1]), np.nan)
    for i, j in np.ndindex(values.shape):
        complete = ~(np.isnan(a[:, i]) | np.isnan(b[:, j]))
        if a is b and j < i:
            values[i, j] = values[j, i]
        elif complete.sum() > 1 and (use != "everything" or complete.all()):
            u, v = a[complete, i], b[complete, j]
            if method == "kendall":
                values[i, j] = kendall(u, v)[0 if scaled else 1]
            else:
                values[i, j] = _moments(u[:, None], v[:, None], method, scaled).item()
    return values


def tie_sizes(x: Floats) -> Floats:
    return np.unique(x, return_counts=True)[1].astype(float)


def kendall(x: Floats, y: Floats) -> tuple[float, float]:
    """Kendall's tau-b, and twice the number of concordant less discordant pairs."""
    from scipy.stats import kendalltau

    untied = [len(x) ** 2 - tie_sizes(values) @ tie_sizes(values) for values in (x, y)]
    if not all(untied):
        return np.nan, 0.0
    tau = float(kendalltau(x, y, method="asymptotic" if len(x) > 2 else "exact").statistic)
    return tau, float(np.rint(tau * np.sqrt(untied[0] * untied[1])))


@checked
def find_correlation(x: Data, cutoff: Proportion = 0.9, names: bool = False, exact: bool | None = None) -> list[Any]:
    """The columns to remove so that no two of the rest correlate above `cutoff`.

    Of two columns that nearly repeat each other, the one that correlates more with the others goes,
    as caret picks them.

    Parameters
    ----------
    x : DataFrame
        A correlation matrix, from `cor`.
    cutoff
        The largest correlation, in size, to allow. A lower one removes more columns.
    names
        Whether to give names, and not positions.
    exact
        Whether to recompute the mean correlations after each removal: the default below 100
        columns.

    Returns
    -------
    list
        Positions counted from 0, or names, ready for `data.drop(columns=...)`.

    Notes
    -----
    In R: `findCorrelation`, of the caret package.

    See Also
    --------
    pre_process : Its step "corr" removes such columns.
    corrplot : Draws the correlations.

    References
    ----------
    Kuhn and Johnson (2013), Applied Predictive Modeling, chapter 3.

    Examples
    --------
    >>> find_correlation(cor(data("mtcars")), 0.85, names=True)
    ['cyl', 'disp', 'mpg']
    """
    frame = numeric_frame(x)
    size = np.abs(frame.to_numpy())
    if np.isnan(size).any():
        raise DataError('The correlation matrix has missing values. Use cor(data, use="complete.obs").')
    if size.shape[0] != size.shape[1] or not np.allclose(size, size.T):
        raise ArgumentError("x must be a correlation matrix: pass cor(data).")
    found = too_correlated(size, cutoff, len(size) < 100 if exact is None else exact)
    return frame.columns[found].tolist() if names else found
