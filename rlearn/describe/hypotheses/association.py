"""Tests of the correlation between two variables."""

import math
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import Level, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.call import data_label
from rlearn.describe import inputs
from rlearn.describe.correlations import Kind, cor, kendall, tie_sizes
from rlearn.describe.hypotheses.result import Alternative, HypothesisTest, one_sided, p_value, tail_share
from rlearn.errors import ArgumentError, DataError, FormulaError, LimitError, warn
from rlearn.random import rank_distributions

MAX_EXACT_KENDALL = 170
_NAMES = {
    "pearson": ("Pearson's product-moment correlation", "cor"),
    "kendall": ("Kendall's rank correlation tau", "tau"),
    "spearman": ("Spearman's rank correlation rho", "rho"),
}


def two_variables(x: Any, y: Any, data: Data | None, subset: PerRow | None) -> tuple[Any, Any, str]:
    """x and y, or the two variables of a formula, with R's name for them."""
    if not inputs.is_formula(x):
        inputs.refuse_formula_arguments(data, subset)
        if y is None:
            raise ArgumentError('Give two columns, or a formula such as "~ a + b" with its data.')
        return x, y, f"{data_label(x, 'x')} and {data_label(y, 'y')}"
    columns = inputs.variables(x, inputs.formula_data(y, data), subset).to_pandas()
    if columns.shape[1] != 2:
        raise FormulaError('The formula must have two variables, as in "~ a + b".')
    return columns.iloc[:, 0], columns.iloc[:, 1], " and ".join(columns)


@checked
def cor_test(
    x: Any,
    y: Any = None,
    alternative: Alternative = "two.sided",
    method: Kind = "pearson",
    exact: bool | None = None,
    conf_level: Level = 0.95,
    continuity: bool = False,
    *,
    data: Data | None = None,
    subset: PerRow | None = None,
) -> HypothesisTest:
    """Test whether two variables are correlated.

    The null hypothesis is that the true correlation is 0. Pairs with a missing value are left out.

    Parameters
    ----------
    x, y
        Two columns of numbers; or a formula, "~ a + b", and its data.
    alternative
        "greater" looks for a positive correlation, "less" for a negative, and "two.sided" for
        either.
    method
        "pearson" measures a straight-line relation. "kendall" and "spearman" use ranks, so they
        suit any steady rise or fall, and resist outliers.
    exact
        For the rank methods, whether to seek an exact p-value, which ties rule out. By default it
        is sought for Spearman's, and for Kendall's below 50 pairs.
    conf_level
        The confidence level of the interval, which only Pearson's method gives.
    continuity
        For the rank methods, whether an approximate p-value gets a continuity correction.

    Returns
    -------
    HypothesisTest
        `estimate` is the correlation.

    Notes
    -----
    In R: `cor.test`.

    See Also
    --------
    cor : The correlations of many columns at once.
    lm : Fits the line.

    References
    ----------
    Hollander and Wolfe (1973), Nonparametric Statistical Methods, chapter 8.

    Examples
    --------
    >>> cor_test("~ mpg + wt", data("mtcars")).estimate.round(4).to_dict()
    {'cor': -0.8677}
    """
    from scipy.special import ndtri

    x, y, name = two_variables(x, y, data, subset)
    a, b = inputs.numbers(x, "x"), inputs.numbers(y, "y")
    inputs.same_length(x=a, y=b)
    complete = ~(np.isnan(a) | np.isnan(b))
    a, b = (inputs.present(values[complete], name, 3, finite=method == "pearson") for values in (a, b))
    if a.min() == a.max() or b.min() == b.max():
        raise DataError(f"One of {name} is constant, so they have no correlation.")
    r, n, interval = cor(a, b, method=method), len(a), None
    if method == "pearson":
        if exact is not None or continuity:
            raise ArgumentError('exact and continuity apply to method="kendall" and "spearman".')
        t, tails = _t_tails(r, n)
        figures = {"t": t, "df": n - 2}
        if n > 3:
            z = math.atanh(r) if abs(r) < 1 else r * math.inf
            margin = -ndtri(tail_share(conf_level, alternative)) / math.sqrt(n - 3)
            interval = one_sided(math.tanh(z - margin), math.tanh(z + margin), alternative, (-1, 1))
    else:
        exact = (n < 50 or method == "spearman") if exact is None else exact
        if exact and min(len(tie_sizes(a)), len(tie_sizes(b))) < n:
            warn("Ties rule out an exact p-value, so an approximation is used. Pass exact=False to ask for it.")
            exact = False
        if method == "kendall":
            figures, tails = _kendall(a, b, exact, continuity)
        else:
            figures, tails = _spearman(r, n, exact, continuity)
    title, symbol = _NAMES[method]
    return HypothesisTest(
        method=title,
        data_name=name,
        figures=figures,
        p_value=p_value(*tails, alternative),
        alternative=alternative,
        null=("correlation" if method == "pearson" else symbol, 0),
        conf_int=interval,
        conf_level=conf_level if interval else None,
        estimate=pd.Series({symbol: r}),
    )


def _t_tails(r: float, n: int) -> tuple[float, tuple[float, float]]:
    from scipy.special import stdtr

    t = r * math.sqrt((n - 2) / (1 - r * r)) if abs(r) < 1 else r * math.inf
    return t, (stdtr(n - 2, t), stdtr(n - 2, -t))


def _spearman(rho: float, n: int, exact: bool, continuity: bool) -> tuple[dict[str, float], tuple[float, float]]:
    mean = (n**3 - n) / 6
    s, tail = mean * (1 - rho), rank_distributions.spearman_upper_tail
    if exact and n <= 1290:  # S is symmetric about its mean, and large when rho is small
        return {"S": s}, (tail(round(s), n), tail(2 * mean - round(s), n))
    return {"S": s}, _t_tails(1 - s / (mean + continuity), n)[1]


def _kendall(a: Floats, b: Floats, exact: bool, continuity: bool) -> tuple[dict[str, float], tuple[float, float]]:
    from scipy.special import ndtr

    n, score = float(len(a)), kendall(a, b)[1] / 2
    if exact:
        if n > MAX_EXACT_KENDALL:
            raise LimitError(f"The exact test takes at most {MAX_EXACT_KENDALL} pairs. Pass exact=False.")
        pairs, mass = round((score + n * (n - 1) / 2) / 2), rank_distributions.concordant_pairs(len(a))
        return {"T": pairs}, (float(mass[: pairs + 1].sum()), float(mass[pairs:].sum()))
    t, u = tie_sizes(a), tie_sizes(b)
    pairs_t, pairs_u = t * (t - 1), u * (u - 1)
    variance = (n * (n - 1) * (2 * n + 5) - pairs_t @ (2 * t + 5) - pairs_u @ (2 * u + 5)) / 18
    variance += pairs_t.sum() * pairs_u.sum() / (2 * n * (n - 1))
    variance += (pairs_t @ (t - 2)) * (pairs_u @ (u - 2)) / (9 * n * (n - 1) * (n - 2))
    z = (score - continuity * np.sign(score)) / math.sqrt(variance)
    return {"z": z}, (ndtr(z), ndtr(-z))
