"""Tests of location that use ranks (Hollander and Wolfe, 1973; intervals from Bauer, 1972)."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import Level, checked, unpaired
from rlearn.arrays import Data, Floats, PerRow
from rlearn.describe import inputs
from rlearn.describe.correlations import tie_sizes
from rlearn.describe.hypotheses.result import (
    Alternative,
    HypothesisTest,
    Samples,
    named_groups,
    one_sided,
    p_value,
    tail_share,
)
from rlearn.engines.roots import find_root
from rlearn.errors import DataError, LimitError, warn
from rlearn.language.ranks import average_ranks
from rlearn.random import rank_distributions

MAX_EXACT = 300


@dataclass(frozen=True)
class _Wilcoxon:
    """The signed rank statistic of x or, with y, the rank sum statistic."""

    x: Floats
    y: Floats | None
    correction: float
    alternative: str

    def at(self, shift: float) -> tuple[float, float, bool]:
        """The statistic with x moved by `shift`, its normal score, and whether there are ties or zeros."""
        x = self.x - shift
        if self.y is None:
            x = x[x != 0]
            ranks, n = average_ranks(np.abs(x)), len(x)
            statistic, mean = ranks[x > 0].sum(), n * (n + 1) / 4
            ties = tie_sizes(ranks)
            variance = n * (n + 1) * (2 * n + 1) / 24 - (ties**3 - ties).sum() / 48
        else:
            ranks, m, n = average_ranks(np.concatenate([x, self.y])), len(x), len(self.y)
            statistic, mean = ranks[:m].sum() - m * (m + 1) / 2, m * n / 2
            ties = tie_sizes(ranks)
            variance = m * n / 12 * (m + n + 1 - (ties**3 - ties).sum() / ((m + n) * (m + n - 1)))
        if variance <= 0:
            raise DataError("All the values are tied, so there is nothing to rank.")
        side = {"less": -1, "greater": 1}.get(self.alternative, np.sign(statistic - mean))
        score = (statistic - mean - side * self.correction) / math.sqrt(variance)
        return float(statistic), float(score), len(ties) < len(ranks) or len(x) < len(self.x)

    def exact_interval(self, mass: Floats, share: float) -> tuple[float, float, float, float]:
        """The limits, the estimate, and the probability beyond each limit."""
        x, y = self.x, self.y
        pairs = (np.add.outer(x, x) / 2)[np.triu_indices(len(x))] if y is None else np.subtract.outer(x, y)
        shifts = np.sort(pairs, axis=None)
        cumulative = np.cumsum(mass)
        outside = max(1, int(np.searchsorted(cumulative, share - 1e-14)))
        return shifts[outside - 1], shifts[-outside], float(np.median(shifts)), cumulative[outside - 1]

    def normal_interval(self, share: float) -> tuple[float, float, float, float]:
        from scipy.special import ndtri

        x, y = self.x, np.zeros(1) if self.y is None else self.y
        low, high = float(x.min() - y.max()), float(x.max() - y.min())

        def shift_at(score: float, test: _Wilcoxon = self) -> float:
            if test.at(low)[1] <= score or test.at(high)[1] >= score:
                return low if test.at(low)[1] <= score else high
            return find_root(lambda shift: test.at(shift)[1] - score, low, high, 1e-4)

        return shift_at(-ndtri(share)), shift_at(ndtri(share)), shift_at(0, replace(self, correction=0)), share


@checked
@unpaired("y")
def wilcox_test(
    x: Any,
    y: Any = None,
    alternative: Alternative = "two.sided",
    mu: float = 0,
    paired: bool = False,
    exact: bool | None = None,
    correct: bool = True,
    conf_int: bool = False,
    conf_level: Level = 0.95,
    *,
    data: Data | None = None,
    subset: PerRow | None = None,
) -> HypothesisTest:
    """Wilcoxon's signed rank test of one sample or of pairs, or his rank sum test of two samples.

    Use it in place of a t test when the data have outliers or are far from normal. The test of two
    samples is also called the Mann-Whitney test.

    Parameters
    ----------
    x, y
        One or two samples of numbers; or a formula, "y ~ group", and its data.
    alternative
        "greater" looks for `x` shifted upwards, "less" for downwards, and "two.sided" for either.
    mu
        The centre, or the shift between the samples, under the null hypothesis.
    paired
        Whether `x` and `y` measure the same subjects, in the same order.
    exact
        Whether the p-value is exact. By default it is, for samples of under 50 values without ties.
    correct
        Whether an approximate p-value gets a continuity correction.
    conf_int
        Whether to estimate the centre or the shift, with a confidence interval.

    Returns
    -------
    HypothesisTest
        `statistic` is V for one sample or pairs, and W for two samples.

    Notes
    -----
    In R: `wilcox.test`.

    See Also
    --------
    t_test : Compares means.
    kruskal_test : For more groups.

    References
    ----------
    Wilcoxon (1945), Individual comparisons by ranking methods, Biometrics Bulletin 1.

    Examples
    --------
    >>> wilcox_test("len ~ supp", data("ToothGrowth"), exact=False).statistic
    575.5
    """
    from scipy.special import ndtr

    samples = Samples.read(x, y, data, subset, paired)
    first = inputs.present(samples.x, "x", 1, finite=conf_int)
    second = None if samples.y is None else inputs.present(samples.y, "y", 1, finite=conf_int)
    test = _Wilcoxon(first, second, 0.5 * correct, alternative)
    statistic, score, tied = test.at(mu)
    largest = max(len(first), 0 if second is None else len(second))
    exact = largest < 50 if exact is None else exact
    if exact and tied:
        warn("Ties or zeros rule out an exact p-value, so it is approximate. Pass exact=False to ask for that.")
    method = "Wilcoxon signed rank" if second is None else "Wilcoxon rank sum"
    share, interval = tail_share(conf_level, alternative), None
    if exact and not tied:
        if largest > MAX_EXACT:
            raise LimitError(f"The exact test takes at most {MAX_EXACT} values in a sample. Pass exact=False.")
        if second is None:
            mass = rank_distributions.signed_rank(len(first))
        else:
            mass = rank_distributions.rank_sum(len(first), len(second))
        method += " exact test"
        tails = mass[: int(statistic) + 1].sum(), mass[int(statistic) :].sum()
        interval = test.exact_interval(mass, share) if conf_int else None
    else:
        method += " test with continuity correction" if correct else " test"
        tails = ndtr(score), ndtr(-score)
        nonzero = replace(test, x=first[first != mu]) if second is None else test
        interval = nonzero.normal_interval(share) if conf_int else None
    result = HypothesisTest(
        method=method,
        data_name=samples.name,
        figures={"V" if second is None else "W": statistic},
        p_value=p_value(float(tails[0]), float(tails[1]), alternative),
        alternative=alternative,
        null=("location" if second is None and not paired else "location shift", mu),
    )
    if interval is None:
        return result
    low, high, estimate, achieved = interval
    if achieved > 1.5 * share:
        conf_level = 1 - float(f"{achieved * (1 - conf_level) / share:.2g}")
        warn(f"So few values allow a confidence level of only {conf_level:g}.")
    estimates = pd.Series({"(pseudo)median" if second is None else "difference in location": estimate})
    return replace(result, conf_int=one_sided(low, high, alternative), conf_level=conf_level, estimate=estimates)


@checked
def kruskal_test(x: Any, g: Any = None, *, data: Data | None = None, subset: PerRow | None = None) -> HypothesisTest:
    """The Kruskal-Wallis test of whether some groups tend to have larger values than others.

    It is a one-way analysis of variance on ranks, so it resists outliers and does not assume normal
    data. Missing values are left out.

    Parameters
    ----------
    x, g
        Values with their groups; a list of samples; or "y ~ group" and its data.

    Returns
    -------
    HypothesisTest
        `statistic` is chi-squared, and `parameter` its degrees of freedom.

    Notes
    -----
    In R: `kruskal.test`.

    See Also
    --------
    wilcox_test : For two groups.
    oneway_test : Compares means.

    References
    ----------
    Kruskal and Wallis (1952), Use of ranks in one-criterion variance analysis, Journal of the
    American Statistical Association 47.

    Examples
    --------
    >>> round(kruskal_test("weight ~ group", data("PlantGrowth")).p_value, 5)
    0.01842
    """
    from scipy.special import chdtrc

    groups, name = named_groups(x, g, data, subset)
    samples = [group[~np.isnan(group)] for group in groups.values() if not np.isnan(group).all()]
    pooled = np.concatenate([np.empty(0), *samples])
    ties = tie_sizes(pooled)
    if len(samples) < 2 or len(ties) < 2:
        raise DataError("The test needs at least two groups, and values that are not all equal.")
    sizes, n = np.array([len(sample) for sample in samples]), float(len(pooled))
    sums = np.add.reduceat(average_ranks(pooled), np.cumsum(sizes) - sizes)
    h = 12 / (n * (n + 1)) * (sizes @ (sums / sizes - (n + 1) / 2) ** 2) / (1 - (ties**3 - ties).sum() / (n**3 - n))
    figures = {"Kruskal-Wallis chi-squared": h, "df": len(samples) - 1}
    p = float(chdtrc(len(samples) - 1, h))
    return HypothesisTest(method="Kruskal-Wallis rank sum test", data_name=name, figures=figures, p_value=p)
