"""Many tests at once: adjusted p-values, and t tests of every pair of groups."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Count, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.call import data_label
from rlearn.describe import inputs
from rlearn.describe.hypotheses.normal import t_test
from rlearn.describe.hypotheses.result import Alternative, p_value
from rlearn.errors import ArgumentError, DataError, LimitError
from rlearn.pairing import check_same_rows
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import Grid
from rlearn.report.numbers import format_p_values
from rlearn.report.settings import settings

Adjustment: TypeAlias = Literal["holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none"]

_MOST_FOR_HOMMEL, _MOST_GROUPS = 50_000, 1_000


def _step_up(bounds: Floats) -> Floats:
    return np.minimum.accumulate(bounds[::-1])[::-1]


def _hommel(p: Floats, n: int) -> Floats:
    """The largest Simes p-value of any set that holds the hypothesis (Wright, 1992). Unseen p-values count as 1."""
    if n > _MOST_FOR_HOMMEL:
        raise LimitError(f'"hommel" takes at most {_MOST_FOR_HOMMEL:,} tests, not {n:,}. "hochberg" is nearly as good.')
    padded = np.concatenate([p, np.ones(n - len(p))])
    ranks, adjusted = np.arange(1.0, n + 1), p.copy()
    for size in range(2, n + 1):  # the hardest set of each size has the largest p-values
        simes = (padded[-size:] / ranks[:size]).min()
        np.maximum(adjusted, size * np.minimum(p, simes), out=adjusted)
    return adjusted


def _false_discovery(p: Floats, n: int) -> Floats:
    return _step_up(n / np.arange(1, len(p) + 1) * p)


def _dependent_false_discovery(p: Floats, n: int) -> Floats:
    from scipy.special import digamma

    harmonic_sum = digamma(n + 1) + np.euler_gamma
    return harmonic_sum * _false_discovery(p, n)


# Each takes p-values in rising order, and the number of tests.
_ADJUSTMENTS: dict[str, Callable[[Floats, int], Floats]] = {
    "holm": lambda p, n: np.maximum.accumulate((n - np.arange(len(p))) * p),
    "hochberg": lambda p, n: _step_up((n - np.arange(len(p))) * p),
    "hommel": _hommel,
    "bonferroni": lambda p, n: n * p,
    "BH": _false_discovery,
    "fdr": _false_discovery,
    "BY": _dependent_false_discovery,
    "none": lambda p, _: p,
}


def _adjusted(p: Floats, method: Adjustment, n: int | None = None) -> Floats:
    known = np.count_nonzero(~np.isnan(p))
    if n is not None and n < known:
        raise ArgumentError(f"n is the number of tests, so it must be at least {known:,}, the number of p-values.")
    order = np.argsort(p)[:known]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, _ADJUSTMENTS[method](p[order], n or int(known)))
    return adjusted


@checked
def p_adjust(p: Any, method: Adjustment = "holm", n: Count | None = None) -> Any:
    """Adjust p-values for making many tests.

    Of twenty tests of true null hypotheses, one is expected to fall below 0.05 by chance. Adjusted
    p-values are larger, and can be compared with 0.05 as usual.

    Parameters
    ----------
    p
        The p-values: a list, array, Series, dict or frame. Missing ones stay missing, and do not
        count as tests.
    method
        "holm", "hochberg", "hommel" and "bonferroni" limit the chance of any false rejection. "BH"
        (or "fdr") and "BY" limit the expected share of false ones among the rejections. "none"
        changes nothing.
    n
        The number of tests, if `p` holds only the smallest of their p-values.

    Returns
    -------
    Series, frame or array
        The adjusted values, in the order and under the labels of `p`.

    Notes
    -----
    In R: `p.adjust`.

    See Also
    --------
    pairwise_t_test : Tests every pair of groups, and adjusts.

    References
    ----------
    Wright (1992), "Adjusted p-values for simultaneous inference". Benjamini and Hochberg (1995),
    "Controlling the false discovery rate". Benjamini and Yekutieli (2001), "The control of the
    false discovery rate under dependency".

    Examples
    --------
    >>> p_adjust({"a": 0.01, "b": 0.04, "c": 0.03}, "BH").round(2).to_dict()
    {'a': 0.03, 'b': 0.04, 'c': 0.04}
    """
    if isinstance(p, dict):
        p = pd.Series(p)
    if inputs.is_tabular(p):
        values = inputs.numeric_frame(p, "p").to_numpy()
    else:
        values = inputs.numbers(inputs.as_column(p, "p"), "p") if np.size(p) else np.empty(0)
    outside = values[(values < 0) | (values > 1)]
    if len(outside):
        raise DataError(f"A p-value is from 0 to 1, but p holds {outside[0]:g}.")
    adjusted = _adjusted(values.ravel(), method, n).reshape(values.shape)
    if isinstance(p, pd.DataFrame):
        return pd.DataFrame(adjusted, p.index, p.columns)
    return pd.Series(adjusted, p.index, name=p.name) if isinstance(p, pd.Series) else adjusted


@record
class PairwiseTests(Report):
    """R's `pairwise.htest`.

    Attributes
    ----------
    p_value
        The adjusted p-value of each later group (row) against an earlier one (column).
    """

    method: str
    data_name: str
    p_value: pd.DataFrame
    p_adjust_method: str

    def blocks(self) -> Iterator[Block]:
        table = self.p_value
        cells = np.reshape(format_p_values(table, max(1, settings.digits - 5), na="-"), table.shape)
        yield f"\n\tPairwise comparisons using {self.method} \n\ndata:  {self.data_name} \n"
        yield Grid(list(table.index), list(table.columns), cells.T.tolist(), left=range(len(table)))
        yield f"\nP value adjustment method: {self.p_adjust_method} "

    def tidy(self) -> pd.DataFrame:
        """A row for each pair, under broom's names."""
        pairs = self.p_value.rename_axis(index="group1", columns="group2").stack().dropna()
        return pairs.rename("p.value").reset_index()


def _groups(x: Any, g: Any, data: Data | None, subset: PerRow | None, paired: bool) -> tuple[dict[str, Floats], str]:
    """The values of each group, and R's name for these data."""
    if inputs.is_formula(x):
        if paired:
            raise ArgumentError("A formula does not say which rows are pairs. Pass the two columns as x and g.")
        return inputs.grouped(x, inputs.formula_data(g, data), subset)
    inputs.refuse_formula_arguments(data, subset)
    if g is None:
        raise ArgumentError('Give the groups as g, or a formula such as "y ~ group".')
    inputs.same_length(x=x, g=g)
    check_same_rows({"x": x, "g": g})
    groups = inputs.split(inputs.numbers(x, "x"), inputs.factor(g, "g"))
    return groups, f"{data_label(x, 'x')} and {data_label(g, 'g')}"


def _pooled_p_values(groups: dict[str, Floats], alternative: str) -> list[float]:
    from scipy.special import stdtr

    samples = [inputs.present(values, f"group {name}", 1) for name, values in groups.items()]
    sizes, means = np.array([len(values) for values in samples]), np.array([values.mean() for values in samples])
    df = (sizes - 1).sum()
    if not any(map(np.ptp, samples)):
        raise DataError("The values do not vary within any group, so t tests cannot be made.")
    variance = sizes @ [values.var() for values in samples] / df
    first, second = np.triu_indices(len(samples), 1)
    t = (means[second] - means[first]) / np.sqrt(variance * (1 / sizes[first] + 1 / sizes[second]))
    return [p_value(lower, upper, alternative) for lower, upper in zip(stdtr(df, t), stdtr(df, -t), strict=True)]


def _separate_p_values(groups: dict[str, Floats], alternative: Alternative, paired: bool, equal: bool) -> list[float]:
    found = []
    for first, second in itertools.combinations(groups, 2):
        try:
            found.append(t_test(groups[second], groups[first], alternative, paired=paired, var_equal=equal).p_value)
        except DataError as error:
            raise DataError(f"In the test of group {second} (x) against group {first} (y): {error}") from None
    return found


@checked
def pairwise_t_test(
    x: Any,
    g: Any = None,
    p_adjust_method: Adjustment = "holm",
    pool_sd: bool | None = None,
    paired: bool = False,
    alternative: Alternative = "two.sided",
    *,
    var_equal: bool = False,
    data: Data | None = None,
    subset: PerRow | None = None,
) -> PairwiseTests:
    """A t test of every pair of groups, with adjusted p-values.

    Use it after an analysis of variance has shown that some groups differ, to find which.

    Parameters
    ----------
    x, g
        The values and their groups; or a formula, "y ~ group", and its data.
    p_adjust_method
        A method of `p_adjust`.
    pool_sd
        Whether one standard deviation, from all groups, serves every test. It does by default,
        unless `paired`.
    paired
        Whether the groups hold the same subjects, in the same order.
    alternative
        "greater" and "less" say that a later group's mean is above, or below, an earlier one's.
    var_equal
        Without `pool_sd`, whether each pair shares a variance. Otherwise the tests are Welch's.

    Returns
    -------
    PairwiseTests
        It prints the table of p-values, and `tidy` gives a row for each pair.

    Notes
    -----
    In R: `pairwise.t.test`.

    See Also
    --------
    p_adjust : Explains the adjustments.
    oneway_test : One test of all the groups.

    References
    ----------
    Holm (1979), A simple sequentially rejective multiple test procedure, Scandinavian Journal of
    Statistics 6.

    Examples
    --------
    >>> tests = pairwise_t_test("Ozone ~ Month", data("airquality"))
    >>> tests.p_value.loc["8"].round(4).tolist()[:3]
    [0.0002, 0.0499, 1.0]
    """
    if paired and pool_sd:
        raise ArgumentError("Paired tests cannot pool the standard deviation. Leave out pool_sd.")
    groups, name = _groups(x, g, data, subset, paired)
    if len(groups) < 2:
        raise DataError(f"Comparing pairs needs at least 2 groups, but {name} has {len(groups)}.")
    if len(groups) > _MOST_GROUPS:
        raise LimitError(f"There are {len(groups):,} groups, and at most {_MOST_GROUPS:,} can be compared in pairs.")
    if paired or pool_sd is False:
        method = "paired t tests" if paired else "t tests with non-pooled SD"
        p = _separate_p_values(groups, alternative, paired, var_equal and not paired)
    else:
        method = "t tests with pooled SD"
        p = _pooled_p_values(groups, alternative)
    levels = list(groups)
    table = np.full((len(levels) - 1, len(levels) - 1), np.nan)
    table.T[np.triu_indices(len(table))] = _adjusted(np.array(p), p_adjust_method)
    p_values = pd.DataFrame(table, levels[1:], levels[:-1])
    return PairwiseTests(method=method, data_name=name, p_value=p_values, p_adjust_method=p_adjust_method)
