"""Tests of whether groups have the same variance."""

from collections.abc import Callable, Iterator
from typing import Annotated, Any

import numpy as np
import pandas as pd

from rlearn.arguments import Level, Positive, Range, checked, choose, unpaired
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.call import data_label
from rlearn.describe import inputs
from rlearn.describe.hypotheses.normal import equal_means_f
from rlearn.describe.hypotheses.regression import linear_fit
from rlearn.describe.hypotheses.result import (
    Alternative,
    HypothesisTest,
    Samples,
    compared_samples,
    crossed_groups,
    named_groups,
    one_sided,
    p_value,
    tail_share,
)
from rlearn.errors import ArgumentError, DataError, FormulaError
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor, Logical
from rlearn.report.base import Block, Report, record
from rlearn.report.coefficients import anova_blocks
from rlearn.report.numbers import number_text


def _variance(values: Floats, name: str) -> tuple[float, int]:
    """A sample's variance, and its degrees of freedom."""
    values = inputs.present(values, name, 2)
    return float(values.var(ddof=1)) if np.ptp(values) else 0.0, len(values) - 1


@checked
@unpaired("y")
def var_test(
    x: Any,
    y: Any = None,
    ratio: Positive = 1,
    alternative: Alternative = "two.sided",
    conf_level: Level = 0.95,
    *,
    data: Data | None = None,
    subset: PerRow | None = None,
) -> HypothesisTest:
    """The F test of the ratio of the variances of two normal samples.

    A small p-value says that the true ratio is not `ratio`. Long tails mislead the test.

    Parameters
    ----------
    x, y
        Two samples; two models from `lm`, whose residual variances are compared; or "y ~ group"
        with its data.
    ratio
        The ratio to test, of the first variance to the second.
    alternative
        "less" or "greater" for a one-sided test.
    conf_level
        The level of the interval.

    Returns
    -------
    HypothesisTest
        `estimate` is the ratio, `conf_int` its interval, and `parameter` holds the two degrees of
        freedom.

    Notes
    -----
    In R: `var.test`.

    See Also
    --------
    levene_test : Does not assume normal data.
    bartlett_test : For more groups.

    References
    ----------
    Snedecor and Cochran (1989), Statistical Methods.

    Examples
    --------
    >>> round(var_test("len ~ supp", data("ToothGrowth")).p_value, 4)
    0.2331
    """
    from scipy.special import fdtr, fdtrc, fdtri

    if hasattr(x, "training"):
        inputs.refuse_formula_arguments(data, subset)
        models = [linear_fit(model, None, "var_test") for model in (x, y)]
        (first, df1), (second, df2) = ((model.sigma() ** 2, model.df_residual) for model in models)
        name = f"{data_label(x, 'x')} and {data_label(y, 'y')}"
    else:
        samples = Samples.read(x, y, data, subset, paired=False)
        if samples.y is None:
            raise ArgumentError('var_test compares two samples. Give x and y, or "y ~ group" with its data.')
        (first, df1), (second, df2) = _variance(samples.x, "x"), _variance(samples.y, "y")
        name = samples.name
    if not second > 0:
        raise DataError("The second sample is constant, so the ratio of the variances is undefined.")
    estimate, share = first / second, tail_share(conf_level, alternative)
    f = estimate / ratio
    low, high = estimate / fdtri(df1, df2, [1 - share, share])
    return HypothesisTest(
        method="F test to compare two variances",
        data_name=name,
        figures={"F": f, "num df": df1, "denom df": df2},
        p_value=p_value(fdtr(df1, df2, f), fdtrc(df1, df2, f), alternative),
        alternative=alternative,
        null=("ratio of variances", ratio),
        conf_int=one_sided(low, high, alternative, (0, np.inf)),
        conf_level=conf_level,
        estimate=pd.Series({"ratio of variances": estimate}),
    )


@checked
def bartlett_test(x: Any, g: Any = None, *, data: Data | None = None, subset: PerRow | None = None) -> HypothesisTest:
    """Test whether normal samples have one variance.

    A small p-value says that the variances differ. Long tails mislead the test, so for data that
    may not be normal, use `levene_test`.

    Parameters
    ----------
    x, g
        Values with their groups; a list of samples; or "y ~ group" with its data.

    Returns
    -------
    HypothesisTest
        `statistic` is K-squared, and `parameter` its degrees of freedom.

    Notes
    -----
    In R: `bartlett.test`.

    See Also
    --------
    levene_test : Does not assume normal data.
    var_test : For two samples.

    References
    ----------
    Bartlett (1937), Proceedings of the Royal Society A 160, 268-282.

    Examples
    --------
    >>> round(bartlett_test("weight ~ group", data("PlantGrowth")).p_value, 4)
    0.2371
    """
    from scipy.special import chdtrc

    groups, name = named_groups(x, g, data, subset)
    variances, df = np.array([_variance(sample, "x") for sample in compared_samples(groups, 2)]).T
    if not variances.any():
        raise DataError("Every group is constant, so there are no variances to compare.")
    pooled, k = np.average(variances, weights=df), len(df)
    correction = 1 + ((1 / df).sum() - 1 / df.sum()) / (3 * (k - 1))
    with np.errstate(divide="ignore"):
        statistic = max(float(df @ np.log(pooled / variances) / correction), 0)
    return HypothesisTest(
        method="Bartlett test of homogeneity of variances",
        data_name=name,
        figures={"Bartlett's K-squared": statistic, "df": k - 1},
        p_value=float(chdtrc(k - 1, statistic)),
    )


@record
class LeveneTest(Report):
    """An F test on the distances from each group's `center`. `result["Pr(>F)"]` gives a column of `table`.

    Attributes
    ----------
    statistic
        The F ratio.
    df, df_residual
        Its two degrees of freedom.
    p_value
        A small one says that the variances differ.
    """

    center: str
    statistic: float
    df: int
    df_residual: int
    p_value: float

    @property
    def table(self) -> pd.DataFrame:
        rows = [[self.df, self.statistic, self.p_value], [self.df_residual, np.nan, np.nan]]
        return pd.DataFrame(rows, ["group", " "], ["Df", "F value", "Pr(>F)"])

    def __getitem__(self, column: str) -> pd.Series:
        return self.table[column]

    def blocks(self) -> Iterator[Block]:
        yield f"Levene's Test for Homogeneity of Variance (center = {self.center})"
        yield from anova_blocks(self.table)

    def tidy(self) -> pd.DataFrame:
        """One row, under broom's names."""
        row = {"statistic": self.statistic, "p.value": self.p_value, "df": self.df, "df.residual": self.df_residual}
        return pd.DataFrame([row])


def _cells(frame: ModelFrame) -> dict[str, Floats]:
    for label, value in frame.columns.items():
        if not isinstance(value, Factor | Logical):
            raise DataError(f"Levene's test needs groups, but {label} is numeric. Write factor({label}).")
    if len(frame.columns) > 1 and max(map(len, frame.terms.terms)) < len(frame.columns):
        raise FormulaError('Levene\'s test compares every combination of the groups. Cross them, as in "y ~ a * b".')
    return crossed_groups(frame)


def _centre_of(sample: Floats, center: str | Callable[[Floats], float], trim: float) -> float:
    if callable(center):
        return float(center(sample))
    if center == "median":
        return float(np.median(sample))
    cut = int(trim * len(sample))
    return float(np.sort(sample)[cut : len(sample) - cut].mean())


@checked
def levene_test(
    y: Any,
    group: Any = None,
    center: Any = "median",
    *,
    trim: Annotated[float, Range(0, 0.49)] = 0,
    data: Data | None = None,
    subset: PerRow | None = None,
) -> LeveneTest:
    """Test whether groups have one variance, without assuming that they are normal.

    It is an analysis of variance of each value's distance from the centre of its group.

    Parameters
    ----------
    y, group
        Values with their groups; "y ~ a" or "y ~ a * b" with its data; or such a model from `lm` or
        `aov`.
    center
        What distances are measured from in each group: "median" (the Brown-Forsythe test), "mean"
        (Levene's own), or a function of the group's values.
    trim
        The share that "mean" leaves out at each end.

    Returns
    -------
    LeveneTest
        It prints as a table of an analysis of variance.

    Notes
    -----
    In R: `leveneTest`, of the car package.

    See Also
    --------
    bartlett_test : For normal data.
    oneway_test : Compares means when the variances differ.

    References
    ----------
    Brown and Forsythe (1974), Journal of the American Statistical Association 69, 364-367.

    Examples
    --------
    >>> round(levene_test("breaks ~ tension", data("warpbreaks")).p_value, 5)
    0.06905
    """
    from scipy.special import fdtrc

    if getattr(center, "__name__", None) in ("median", "mean"):
        center = center.__name__
    if not callable(center):
        center = choose("center", center, ("median", "mean"))
    if trim and center != "mean":
        raise ArgumentError('trim goes with center="mean".')
    if inputs.is_formula(y):
        groups = _cells(inputs.variables(y, inputs.formula_data(group, data), subset))
    elif hasattr(y, "training"):
        if group is not None or subset is not None:
            raise ArgumentError("A model has its own groups and rows. Leave out group and subset.")
        groups = _cells(linear_fit(y, data, "levene_test").frame)
    else:
        groups = named_groups(y, group, data, subset)[0]
    distances = [np.abs(sample - _centre_of(sample, center, trim)) for sample in compared_samples(groups, 1)]
    f, df_residual = equal_means_f(distances)
    name = getattr(center, "__name__", str(center))
    return LeveneTest(
        center=f"{name}: {number_text(trim)}" if trim else name,
        statistic=f,
        df=len(distances) - 1,
        df_residual=int(df_residual),
        p_value=float(fdtrc(len(distances) - 1, df_residual, f)),
    )
