"""Tests on tables of counts."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Level, Positive, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.call import data_label
from rlearn.describe import inputs
from rlearn.describe.hypotheses.association import two_variables
from rlearn.describe.hypotheses.result import Alternative, HypothesisTest, one_sided, tail_share
from rlearn.describe.tables import Table, as_table, cross_count, expected_counts
from rlearn.engines.exact_tables import table_tail
from rlearn.engines.roots import EPSILON, find_root
from rlearn.errors import ArgumentError, DataError, warn
from rlearn.pairing import in_order_of
from rlearn.random import tables as random_tables
from rlearn.random.stream import Seed, stream
from rlearn.report.base import record
from rlearn.report.numbers import number_text


@record
class CountTest(HypothesisTest):
    """A chi-squared test of a table of counts.

    Attributes
    ----------
    observed, expected
        The counts, and those that the null hypothesis predicts.
    residuals, stdres
        Pearson's residuals, and those scaled to unit variance. A cell with `stdres` beyond about 2
        in size stands out.
    """

    observed: Table
    expected: Table
    residuals: Table
    stdres: Table


def _counts(x: Any, y: Any, data: Data | None, subset: PerRow | None, keep_unused: bool = False) -> tuple[Table, str]:
    if y is None and not inputs.is_formula(x):
        inputs.refuse_formula_arguments(data, subset)
        counts, name = as_table(x), data_label(x, "x")
    else:
        x, y, name = two_variables(x, y, data, subset)
        groups = inputs.factor(x, "x"), inputs.factor(y, "y")
        inputs.same_length(x=groups[0], y=groups[1])
        complete = (groups[0].codes >= 0) & (groups[1].codes >= 0)
        factors = [group[complete] for group in groups]
        if not keep_unused:
            factors = [factor.without_unused() for factor in factors]
        counts = cross_count(factors, name.split(" and ", 1))
        if min(counts.shape) < 2:
            raise DataError(f"{name} must each have at least two levels.")
    if not np.isfinite(counts.values).all() or (counts.values < 0).any() or not counts.values.any():
        raise DataError("The counts must be finite, not negative, and not all zero.")
    if len(counts.shape) > 2:
        raise DataError(f"The test takes a table of one or two dimensions, not {len(counts.shape)}.")
    return counts, name


def _whole(counts: Floats) -> np.ndarray:
    if (counts != np.rint(counts)).any():
        raise DataError("This test needs counts that are whole numbers.")
    return counts.astype(np.int64)


def _simulated(counts: Floats, expected: Floats, extremity: Callable[[Any], Any], b: int, seed: int | None) -> float:
    """The share of random tables with the same margins, or the same total, that are as extreme as this one."""
    whole = _whole(counts)
    if whole.ndim == 1:
        batches = random_tables.with_total(stream(seed), b, int(whole.sum()), expected / expected.sum())
    else:
        batches = random_tables.with_margins(stream(seed), b, whole.sum(axis=1), whole.sum(axis=0))
    threshold = extremity(whole).sum() * (1 - 64 * EPSILON)
    extreme = 0
    for tables in batches:
        scores = extremity(tables).reshape(len(tables), -1).sum(axis=1)
        extreme += int((scores >= threshold).sum())
    return (1 + extreme) / (b + 1)


def _simulation_note(b: int) -> str:
    return f" with simulated p-value (based on {number_text(float(b))} replicates)"


@checked
def chisq_test(
    x: Any,
    y: Any = None,
    correct: bool = True,
    p: Any = None,
    rescale_p: bool = False,
    simulate_p_value: bool = False,
    b: Count = 2000,
    *,
    data: Data | None = None,
    subset: PerRow | None = None,
    seed: Seed | None = None,
) -> CountTest:
    """Pearson's test of independence in a table, or of given probabilities for a row of counts.

    It compares the counts with those expected if the two factors were unrelated, or if `p` were
    true. The p-value is an approximation, and a warning says when an expected count is below 5.

    Parameters
    ----------
    x, y
        A table or a row of counts; two factors; or a formula, "~ a + b", and its data.
    correct
        Whether a 2 x 2 table gets Yates' continuity correction, which raises the p-value.
    p
        For a row of counts, the probability of each category. By default they are equal.
    rescale_p
        Whether to divide `p` by its sum, so that ratios such as [9, 3, 3, 1] will do.

    Returns
    -------
    CountTest
        A small `p_value` says that the counts are further from those expected than chance explains.

    Notes
    -----
    In R: `chisq.test`.

    See Also
    --------
    fisher_test : An exact test, for small counts.
    table : Counts the combinations.

    References
    ----------
    Agresti (2007), An Introduction to Categorical Data Analysis, chapter 2.

    Examples
    --------
    >>> round(chisq_test("~ am + vs", data("mtcars")).p_value, 4)
    0.5555
    """
    from scipy.special import chdtrc

    observed, name = _counts(x, y, data, subset)
    if len(observed.shape) == 2 and 1 in observed.shape:
        observed = as_table(observed.values.ravel())
    counts, total, yates = observed.values.astype(float), float(observed.values.sum()), 0.0
    if counts.ndim == 2:
        if p is not None:
            raise ArgumentError("p applies to a single row of counts, not to a table of two dimensions.")
        expected, df = expected_counts(counts), (counts.shape[0] - 1) * (counts.shape[1] - 1)
        if not expected.all():
            raise DataError("A row or column of the table has no counts. Drop the level that is not used.")
        variance = expected * np.outer(1 - counts.sum(axis=1) / total, 1 - counts.sum(axis=0) / total)
        if correct and df == 1 and not simulate_p_value:
            yates = min(0.5, np.abs(counts - expected).min())
        method = "Pearson's Chi-squared test" + (" with Yates' continuity correction" if yates else "")
    else:
        p = in_order_of(observed.levels[0], p)
        shares = np.full(len(counts), 1 / len(counts)) if p is None else inputs.numbers(p, "p")
        inputs.same_length(x=counts, p=shares)
        if len(counts) < 2 or not (shares > 0).all() or not (rescale_p or abs(shares.sum() - 1) < 1.5e-8):
            raise ArgumentError(
                "There must be at least two counts, and p must be positive and sum to 1 (or rescale_p=True)."
            )
        expected, df = total * shares / shares.sum(), len(counts) - 1
        variance, method = expected * (1 - expected / total), "Chi-squared test for given probabilities"
    statistic = float(((np.abs(counts - expected) - yates) ** 2 / expected).sum())
    if simulate_p_value:
        method += _simulation_note(b)
        p_value = _simulated(counts, expected, lambda tables: (tables - expected) ** 2 / expected, b, seed)
    else:
        p_value = float(chdtrc(df, statistic))
        if (expected < 5).any():
            warn(
                "Some expected counts are below 5, so the p-value may be off. Try fisher_test or simulate_p_value=True."
            )
    return CountTest(
        method=method,
        data_name=name,
        figures={"X-squared": statistic, "df": math.nan if simulate_p_value else df},
        p_value=p_value,
        observed=observed,
        expected=replace(observed, values=expected),
        residuals=replace(observed, values=(counts - expected) / np.sqrt(expected)),
        stdres=replace(observed, values=(counts - expected) / np.sqrt(variance)),
    )


@checked
def fisher_test(
    x: Any,
    y: Any = None,
    *,
    or_: Positive = 1,
    alternative: Alternative = "two.sided",
    conf_int: bool = True,
    conf_level: Level = 0.95,
    simulate_p_value: bool = False,
    b: Count = 2000,
    data: Data | None = None,
    subset: PerRow | None = None,
    seed: Seed | None = None,
) -> HypothesisTest:
    """Fisher's exact test of whether two factors are independent.

    It counts the tables that have the same totals, so it holds where counts are too small for
    `chisq_test`. A 2 x 2 table also gets its odds ratio.

    Parameters
    ----------
    x, y
        A table of counts; two factors; or a formula, "~ a + b", and its data.
    or_
        For a 2 x 2 table, the odds ratio to test. 1 means independence.
    alternative
        For a 2 x 2 table, whether to look for an odds ratio "greater" or "less" than `or_`, or
        either.
    conf_int
        Whether to give a confidence interval for the odds ratio.
    simulate_p_value
        For a table larger than 2 x 2, whether to find the p-value from random tables with the same
        totals.

    Returns
    -------
    HypothesisTest
        For a 2 x 2 table, `estimate` is the odds ratio, by conditional maximum likelihood.

    Notes
    -----
    In R: `fisher.test`.

    See Also
    --------
    chisq_test : For large counts.
    mcnemar_test : For paired answers.

    References
    ----------
    Fisher (1935), The logic of inductive inference, Journal of the Royal Statistical Society 98.

    Examples
    --------
    >>> round(fisher_test([[3, 1], [1, 3]]).p_value, 4)
    0.4857
    """
    from scipy.special import gammaln

    observed, name = _counts(x, y, data, subset)
    if len(observed.shape) != 2 or min(observed.shape) < 2:
        raise DataError("Fisher's test needs a table with at least two rows and two columns.")
    counts, method = _whole(observed.values), "Fisher's Exact Test for Count Data"
    if counts.shape != (2, 2):
        if or_ != 1 or alternative != "two.sided":
            raise ArgumentError("or_ and alternative apply to a 2 x 2 table.")
        counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
        if simulate_p_value:
            p = _simulated(counts, counts, lambda tables: gammaln(tables + 1), b, seed)
            method += _simulation_note(b)
        else:
            p = table_tail(counts) if min(counts.shape) > 1 else 1.0
        return HypothesisTest(method=method, data_name=name, p_value=p, alternative=alternative)

    # Given the margins, the first cell follows Fisher's noncentral hypergeometric distribution.
    (corner, right), (below, opposite) = counts.tolist()
    change = np.arange(-min(corner, opposite), min(right, below) + 1)
    log_mass = -gammaln(np.array([corner + change, right - change, below - change, opposite + change]) + 1).sum(axis=0)

    def mass(odds: float) -> Floats:
        logs = log_mass + change * math.log(max(odds, 1e-300))
        weights = np.exp(logs - logs.max())
        return weights / weights.sum()

    def odds_where(rising: Callable[[float], float]) -> float:
        if (at_one := rising(1)) == 0:
            return 1
        return find_root(rising, 0, 1) if at_one > 0 else 1 / find_root(lambda t: rising(1 / t), EPSILON, 1)

    null, share = mass(or_), tail_share(conf_level, alternative)
    extreme = {"less": change <= 0, "greater": change >= 0, "two.sided": null <= null[change == 0] * (1 + 1e-7)}
    lowest, highest = change[0] == 0, change[-1] == 0
    estimate = 0 if lowest else math.inf
    if not lowest and not highest:
        estimate = odds_where(lambda odds: float(mass(odds) @ change))
    low = 0 if lowest else odds_where(lambda odds: float(mass(odds)[change >= 0].sum()) - share)
    high = math.inf if highest else odds_where(lambda odds: share - float(mass(odds)[change <= 0].sum()))
    return HypothesisTest(
        method=method,
        data_name=name,
        p_value=min(1.0, float(null[extreme[alternative]].sum())),
        alternative=alternative,
        null=("odds ratio", or_),
        conf_int=one_sided(low, high, alternative, (0, math.inf)) if conf_int else None,
        conf_level=conf_level if conf_int else None,
        estimate=pd.Series({"odds ratio": float(estimate)}),
    )


@checked
def mcnemar_test(
    x: Any, y: Any = None, correct: bool = True, *, data: Data | None = None, subset: PerRow | None = None
) -> HypothesisTest:
    """Test whether paired answers change as often one way as the other.

    Use it when the same subjects answer before and after, or two classifiers label the same rows.
    Only the pairs that disagree count.

    Parameters
    ----------
    x, y
        A square table of counts; two factors with the same levels; or a formula "~ before + after"
        with its data.
    correct
        Apply the continuity correction to a 2 x 2 table.

    Returns
    -------
    HypothesisTest
        `statistic` is chi-squared, and `parameter` its degrees of freedom.

    Notes
    -----
    In R: `mcnemar.test`.

    See Also
    --------
    chisq_test : Tests whether the two answers are related at all.

    References
    ----------
    Agresti (1990), Categorical Data Analysis, pages 350-354.

    Examples
    --------
    >>> round(mcnemar_test([[794, 150], [86, 570]]).statistic, 3)
    16.818
    """
    from scipy.special import chdtrc

    observed, name = _counts(x, y, data, subset, keep_unused=True)
    counts = observed.values.astype(float)
    if counts.ndim != 2 or len(counts) != counts.shape[1] or len(counts) < 2:
        raise DataError("McNemar's test needs a square table: both variables must have the same two or more levels.")
    rows, columns = observed.levels
    if len(set(rows)) == len(rows) and set(rows) == set(columns):
        counts = counts[:, [columns.index(level) for level in rows]]
    above = np.triu_indices(len(counts), 1)
    gaps, changes = np.abs(counts - counts.T)[above], (counts + counts.T)[above]
    method = "McNemar's Chi-squared test"
    if correct and len(counts) == 2 and gaps.any():
        gaps -= 1
        method += " with continuity correction"
    if changes.all():
        statistic = float((gaps**2 / changes).sum())
    else:
        warn("Between two of the levels no pair changes either way, so the statistic is undefined.")
        statistic = math.nan
    figures = {"McNemar's chi-squared": statistic, "df": len(gaps)}
    return HypothesisTest(method=method, data_name=name, figures=figures, p_value=float(chdtrc(len(gaps), statistic)))
