"""Tests built on the normal distribution: of means, and of normality itself."""

import math
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import Level, checked, unpaired
from rlearn.arrays import Data, Floats, PerRow, mean
from rlearn.core.call import data_label
from rlearn.describe import inputs
from rlearn.describe.hypotheses.result import (
    Alternative,
    HypothesisTest,
    Samples,
    compared_samples,
    crossed_groups,
    one_sided,
    p_value,
    tail_share,
)
from rlearn.errors import ArgumentError, DataError, FormulaError
from rlearn.report.base import record
from rlearn.report.numbers import EPSILON
from rlearn.syntax.deparse import deparse


@record
class MeanTest(HypothesisTest):
    """A t test.

    Attributes
    ----------
    stderr
        The standard error of the mean, or of the difference.
    """

    stderr: float

    def _tidy_estimates(self) -> dict[str, float]:
        means = super()._tidy_estimates()
        if len(means) == 1:
            return means
        return {"estimate": means["estimate1"] - means["estimate2"]} | means


@checked
@unpaired("y")
def t_test(
    x: Any,
    y: Any = None,
    alternative: Alternative = "two.sided",
    mu: float = 0,
    paired: bool = False,
    var_equal: bool = False,
    conf_level: Level = 0.95,
    *,
    data: Data | None = None,
    subset: PerRow | None = None,
) -> MeanTest:
    """Student's t test of the mean of one sample, of pairs, or of two samples.

    It asks whether a mean, or a difference in means, is further from `mu` than chance explains. The
    data should be roughly normal, or the samples large. Missing values are left out.

    Parameters
    ----------
    x, y
        One or two samples of numbers; or a formula, "y ~ group" or "y ~ 1", and its data.
    alternative
        "greater" looks for a mean, or a first mean less the second, above `mu`; "less" for one
        below; and "two.sided" for either.
    mu
        The mean, or the difference in means, under the null hypothesis.
    paired
        Whether `x` and `y` measure the same subjects, in the same order. Their differences are
        tested.
    var_equal
        Whether two samples are taken to share one variance. Otherwise the test is Welch's.

    Returns
    -------
    MeanTest
        `estimate` holds the means, and `conf_int` is for the mean or the difference.

    Notes
    -----
    In R: `t.test`.

    See Also
    --------
    wilcox_test : Uses ranks.
    oneway_test : For more groups.
    power_t_test : Plans the sample size.

    References
    ----------
    Student (1908), The probable error of a mean, Biometrika 6.

    Examples
    --------
    >>> round(t_test("len ~ supp", data("ToothGrowth")).p_value, 5)
    0.06063
    """
    from scipy.special import stdtr, stdtrit

    samples = Samples.read(x, y, data, subset, paired)
    given = {"x": samples.x} if samples.y is None else {"x": samples.x, "y": samples.y}
    if var_equal and len(given) == 1:
        raise ArgumentError("var_equal applies to two independent samples.")
    names = [f"group {level}" for level in samples.groups] if samples.groups else list(given)
    values = [inputs.present(v, name, 2 - var_equal) for name, v in zip(names, given.values(), strict=True)]
    means, sizes = [mean(v) for v in values], [len(v) for v in values]
    squares = [float(v.var()) * len(v) for v in values]
    if var_equal:
        df: float = sum(sizes) - 2
        variance = sum(squares) / max(df, 1) * sum(1 / n for n in sizes)
    else:
        parts = [square / (n - 1) / n for square, n in zip(squares, sizes, strict=True)]
        variance = sum(parts)
        df = 1 / sum((part / variance) ** 2 / (n - 1) for part, n in zip(parts, sizes, strict=True)) if variance else 0
    if (error := math.sqrt(variance)) <= 10 * EPSILON * max(map(abs, means)):
        raise DataError("The data are constant, so a t test cannot be made.")

    if len(values) == 1:
        method, subject = ("Paired t-test", "mean difference") if paired else ("One Sample t-test", "mean")
        labels, df = ["mean difference" if paired else "mean of x"], sizes[0] - 1
    else:
        method = "Two Sample t-test" if var_equal else "Welch Two Sample t-test"
        subject = "difference in means" + (f" between {' and '.join(names)}" if samples.groups else "")
        labels = [f"mean {'in' if samples.groups else 'of'} {name}" for name in names]
    difference = means[0] - sum(means[1:])
    t, margin = (difference - mu) / error, -stdtrit(df, tail_share(conf_level, alternative)) * error
    return MeanTest(
        method=method,
        data_name=samples.name,
        figures={"t": t, "df": df},
        p_value=p_value(stdtr(df, t), stdtr(df, -t), alternative),
        alternative=alternative,
        null=(subject, mu),
        conf_int=one_sided(difference - margin, difference + margin, alternative),
        conf_level=conf_level,
        estimate=pd.Series(means, labels),
        stderr=error,
    )


@checked
def oneway_test(
    formula: str, data: Data | None = None, subset: PerRow | None = None, *, var_equal: bool = False
) -> HypothesisTest:
    """Test whether several groups have one mean, without assuming one variance.

    It extends Welch's t test to more than two groups, each of which should be roughly normal.

    Parameters
    ----------
    formula
        "y ~ group". Several groupings are crossed.
    var_equal
        Assume one variance, which gives the F test of `anova`.

    Returns
    -------
    HypothesisTest
        `statistic` is F, and `parameter` holds its two degrees of freedom.

    Notes
    -----
    In R: `oneway.test`.

    See Also
    --------
    kruskal_test : Uses ranks.
    pairwise_t_test : Finds which groups differ.

    References
    ----------
    Welch (1951), Biometrika 38, 330-336.

    Examples
    --------
    >>> round(oneway_test("weight ~ group", data("PlantGrowth")).p_value, 5)
    0.01739
    """
    from scipy.special import fdtrc

    frame = inputs.variables(formula, data, subset)
    samples = compared_samples(crossed_groups(frame), 2)
    f, df = equal_means_f(samples) if var_equal else _welch_f(samples)
    return HypothesisTest(
        method="One-way analysis of means" + ("" if var_equal else " (not assuming equal variances)"),
        data_name=f"{frame.terms.response} and {deparse(frame.terms.formula.right)}",
        figures={"F": f, "num df": len(samples) - 1, "denom df": df},
        p_value=float(fdtrc(len(samples) - 1, df, f)),
    )


def equal_means_f(samples: list[Floats]) -> tuple[float, float]:
    """The F of a one-way analysis of variance, and its residual degrees of freedom."""
    sizes = np.array([len(sample) for sample in samples])
    means = np.array([sample.mean() for sample in samples])
    within = sizes @ [sample.var() for sample in samples]
    if within <= sizes @ (10 * EPSILON * means) ** 2:
        raise DataError("Nothing varies within the groups, so an F test cannot be made. They need more values.")
    between = sizes @ (means - np.average(means, weights=sizes)) ** 2
    df = int(sizes.sum()) - len(samples)
    return float(between / (len(samples) - 1) / (within / df)), df


def _welch_f(samples: list[Floats]) -> tuple[float, float]:
    if not all(np.ptp(sample) for sample in samples):
        raise DataError("A group is constant, so Welch's test cannot weight it. Try var_equal=True or kruskal_test.")
    k = len(samples)
    sizes = np.array([len(sample) for sample in samples])
    means = np.array([sample.mean() for sample in samples])
    weights = sizes / [sample.var(ddof=1) for sample in samples]
    between = weights @ (means - np.average(means, weights=weights)) ** 2 / (k - 1)
    imbalance = ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum() / (k**2 - 1)
    return float(between / (1 + 2 * (k - 2) * imbalance)), float(1 / (3 * imbalance))


@checked
def shapiro_test(x: Any, data: Data | None = None, *, subset: PerRow | None = None) -> HypothesisTest:
    """The Shapiro-Wilk test of whether a sample comes from a normal distribution.

    A small p-value says that it does not. Small samples seldom fail, and large ones fail for
    departures too slight to matter, so look at a plot too.

    Parameters
    ----------
    x
        From 3 to 5,000 numbers, or a formula, "~ y". Missing values are left out.

    Returns
    -------
    HypothesisTest
        `statistic` is W, which is near 1 for normal data.

    Notes
    -----
    In R: `shapiro.test`.

    See Also
    --------
    hist : Shows the shape.
    ks_test : Tests other distributions.

    References
    ----------
    Shapiro and Wilk (1965), An analysis of variance test for normality, Biometrika 52.

    Examples
    --------
    >>> round(shapiro_test(data("mtcars")["mpg"]).p_value, 4)
    0.1229
    """
    from scipy.stats import shapiro

    if inputs.is_formula(x):
        columns = inputs.variables(x, data, subset).to_pandas()
        if columns.shape[1] != 1:
            raise FormulaError('shapiro_test takes one variable, as in "~ y".')
        x, name = columns.iloc[:, 0], columns.columns[0]
    else:
        inputs.refuse_formula_arguments(data, subset)
        name = data_label(x, "x")
    values = inputs.present(inputs.numbers(x, name), name, 3)
    if len(values) > 5000:
        raise DataError(f"The test's p-value holds for at most 5,000 values, not {len(values):,}. Test a sample.")
    if not (spread := values.max() - values.min()):
        raise DataError(f"All values of {name} are identical.")
    w, p = shapiro(values / spread)
    return HypothesisTest(method="Shapiro-Wilk normality test", data_name=name, figures={"W": w}, p_value=float(p))
