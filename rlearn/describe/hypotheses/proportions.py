"""Tests of proportions."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import Level, Proportion, checked
from rlearn.arrays import Floats
from rlearn.core.call import data_label
from rlearn.describe import inputs
from rlearn.describe.hypotheses.result import Alternative, HypothesisTest, one_sided, p_value, tail_share
from rlearn.describe.tables import as_table
from rlearn.errors import ArgumentError, DataError, warn
from rlearn.report.base import Block, record
from rlearn.report.layout import series_layout
from rlearn.report.numbers import number_text

_MOST_SPELLED = 10


@record
class ProportionsTest(HypothesisTest):
    """A test of proportions.

    Attributes
    ----------
    null_value
        The probability that each group is tested against, if they are not compared together.
    """

    null_value: pd.Series | None

    def _hypothesis(self) -> Iterator[Block]:
        yield from super()._hypothesis()
        if self.null_value is not None and len(self.null_value) > 1:
            yield from ("null values:", series_layout(self.null_value))

    def name_from(self, x: str, n: str | None = None, p: str | None = None) -> str:
        """R's name for the data, from the spelling of the arguments."""
        name = x if n is None else f"{x} out of {n}"
        if self.null_value is None:
            return name
        if len(self.null_value) == 1:
            return f"{name}, null probability {p or number_text(self.null_value.iloc[0])}"
        return f"{name}, null probabilities {p or _label(self.null_value.tolist(), 'p')}"


def _label(value: Any, fallback: str) -> str:
    """The name of a variable, or a few numbers as R spells them."""
    if isinstance(value, int | float | np.number):
        return number_text(float(value))
    if isinstance(value, list | tuple) and not inputs.is_tabular(value) and len(value) <= _MOST_SPELLED:
        fallback = f"c({', '.join(map(number_text, inputs.numbers(value, fallback)))})"
    return data_label(value, fallback)


def _successes_and_trials(x: Any, n: Any) -> tuple[Floats, Floats]:
    counts = as_table(x).values.astype(float)
    if n is None:
        if counts.shape[-1] != 2 or counts.ndim > 2:
            raise ArgumentError("Give the numbers of trials n, or a table with two columns: successes and failures.")
        counts = counts.reshape(-1, 2)
        return counts[:, 0], counts.sum(axis=1)
    if counts.ndim != 1:
        raise ArgumentError("A table of successes and failures holds the numbers of trials. Leave out n.")
    trials = as_table(n).values.astype(float).ravel()
    inputs.same_length(x=counts, n=trials)
    return counts, trials


def _check_counts(successes: Floats, trials: Floats) -> None:
    if not len(trials) or not (np.isfinite(trials) & (trials > 0)).all():
        raise DataError("Each number of trials n must be above 0.")
    if not ((successes >= 0) & (successes <= trials)).all():
        raise DataError("Each number of successes x must be from 0 to its number of trials n.")


def _score_limit(share: float, trials: float, z: float) -> float:
    """One end of Wilson's interval: the lower if z is negative."""
    if share <= 0 and z < 0:
        return 0
    if share >= 1 and z > 0:
        return 1
    pull = z**2 / (2 * trials)
    margin = z * math.sqrt((share * (1 - share) + pull / 2) / trials)
    return (share + pull + margin) / (1 + 2 * pull)


def _interval(shares: Floats, trials: Floats, yates: float, level: float, alternative: str) -> tuple[float, float]:
    """For one proportion, or the difference of two."""
    from scipy.special import ndtri

    z = -ndtri(tail_share(level, alternative))
    slack = yates * (1 / trials).sum()
    if len(shares) == 1:
        low = _score_limit(shares[0] - slack, trials[0], -z)
        high = _score_limit(shares[0] + slack, trials[0], z)
        return one_sided(low, high, alternative, (0, 1))
    difference = shares[0] - shares[1]
    margin = z * math.sqrt((shares * (1 - shares) / trials).sum()) + slack
    return one_sided(max(difference - margin, -1), min(difference + margin, 1), alternative, (-1, 1))


def _pearson(successes: Floats, trials: Floats, null: Floats, yates: float) -> float:
    expected = trials * null
    if min(expected.min(), (trials - expected).min()) < 5:
        warn("Some expected counts are below 5, so the p-value may be off. Try binom_test or fisher_test.")
    with np.errstate(invalid="ignore"):  # R too gives NaN if every trial ends alike
        return float(((np.abs(successes - expected) - yates) ** 2 / (expected * (1 - null))).sum())


def _complete_groups(x: Any, n: Any, p: Any) -> tuple[Floats, Floats, Floats | None]:
    """Successes, trials and any given probabilities, of the groups whose counts are known."""
    successes, trials = _successes_and_trials(x, n)
    known = ~np.isnan(successes + trials)
    _check_counts(successes[known], trials[known])
    if p is None:
        return successes[known], trials[known], np.array([0.5]) if known.sum() == 1 else None
    given = inputs.numbers(p, "p")
    if len(given) != len(trials) or not ((given > 0) & (given < 1)).all():
        raise ArgumentError(f"p needs a probability strictly between 0 and 1 for each of the {len(trials)} groups.")
    return successes[known], trials[known], given[known]


@checked
def prop_test(
    x: Any,
    n: Any = None,
    p: Any = None,
    alternative: Alternative = "two.sided",
    conf_level: Level = 0.95,
    correct: bool = True,
) -> ProportionsTest:
    """Test whether groups have the same proportion of successes, or given ones.

    It is a chi-squared approximation, so each group should expect at least about five successes and
    five failures.

    Parameters
    ----------
    x, n
        The numbers of successes and of trials in each group. Or `x` alone: a table with a row for
        each group, whose first column counts the successes and whose second counts the failures.
    p
        The probability to test in each group. For a single group it is 0.5 by default.
    alternative
        "less" or "greater" for a one-sided test of one proportion, or of the first of two against
        the second.
    conf_level
        The level of the interval.
    correct
        Apply Yates' continuity correction to one or two groups.

    Returns
    -------
    ProportionsTest
        `estimate` holds the proportions. `conf_int` is for a single one (Wilson's), or the
        difference of two.

    Notes
    -----
    In R: `prop.test`.

    See Also
    --------
    binom_test, fisher_test : Exact tests, for small counts.

    References
    ----------
    Newcombe (1998), Statistics in Medicine 17, 857-872 and 873-890.

    Examples
    --------
    >>> round(prop_test([15, 25], [50, 50]).p_value, 5)
    0.06619
    """
    from scipy.special import chdtrc, ndtr

    successes, trials, given = _complete_groups(x, n, p)
    k, shares = len(trials), successes / trials
    has_direction = k == 1 or (k == 2 and given is None)
    if alternative != "two.sided" and not has_direction:
        raise ArgumentError("A one-sided alternative is for one proportion, or for two that are compared without p.")
    null = np.full(k, successes.sum() / trials.sum()) if given is None else given
    gap = successes[0] - trials[0] * null[0]
    yates = 0.5 if correct and k <= 2 else 0
    if has_direction:
        yates = min(yates, abs(gap)) if k == 1 else min(yates, abs(shares[0] - shares[1]) / (1 / trials).sum())
    statistic = _pearson(successes, trials, null, yates)
    df = k - 1 if given is None else k
    z = math.copysign(math.sqrt(statistic), gap)
    subject = "test for equality of proportions" if given is None else "test for given proportions"
    if k == 1:
        subject = "proportions test"
    labels = ["p"] if k == 1 else [f"prop {i + 1}" for i in range(k)]
    result = ProportionsTest(
        method=f"{k}-sample {subject} {'with' if yates else 'without'} continuity correction",
        data_name="",
        figures={"X-squared": statistic, "df": df},
        p_value=p_value(ndtr(z), ndtr(-z), alternative) if has_direction else float(chdtrc(df, statistic)),
        alternative=alternative,
        null=("p", null[0]) if k == 1 else None,
        null_value=None if given is None else pd.Series(given, labels),
        conf_int=_interval(shares, trials, yates, conf_level, alternative) if has_direction else None,
        conf_level=conf_level if has_direction else None,
        estimate=pd.Series(shares, labels),
    )
    spelled = {name: _label(value, name) for name, value in {"x": x, "n": n, "p": p}.items() if value is not None}
    return replace(result, data_name=result.name_from(**spelled))


@checked
def binom_test(
    x: Any, n: Any = None, p: Proportion = 0.5, alternative: Alternative = "two.sided", conf_level: Level = 0.95
) -> HypothesisTest:
    """The exact test of one probability of success.

    It asks whether so many successes, in independent trials, are plausible if the chance of each is
    `p`. It holds for any number of trials.

    Parameters
    ----------
    x, n
        The numbers of successes and of trials. Or `x` alone: the numbers of successes and of
        failures.
    p
        The probability to test.
    alternative
        "less" or "greater" for a one-sided test.
    conf_level
        The level of the interval.

    Returns
    -------
    HypothesisTest
        `estimate` is the proportion of successes, and `conf_int` its exact interval.

    Notes
    -----
    In R: `binom.test`.

    See Also
    --------
    prop_test : Compares several groups.
    pbinom : The probabilities behind it.

    References
    ----------
    Clopper and Pearson (1934), Biometrika 26, 404-413.

    Examples
    --------
    >>> round(binom_test(7, 20).p_value, 4)
    0.2632
    """
    from scipy.special import betaincinv
    from scipy.stats import binomtest

    counts = np.concatenate(_successes_and_trials(x, n))
    if len(counts) != 2:
        raise ArgumentError("binom_test takes one group. To compare several, use prop_test.")
    _check_counts(counts[:1], counts[1:])
    if not np.allclose(counts, np.rint(counts), rtol=0, atol=1e-7):
        raise DataError("x and n must be whole numbers: counts, not proportions.")
    successes, trials = map(round, counts)
    share = tail_share(conf_level, alternative)
    low = betaincinv(successes, trials - successes + 1, share) if successes else 0
    high = betaincinv(successes + 1, trials - successes, 1 - share) if successes < trials else 1
    return HypothesisTest(
        method="Exact binomial test",
        data_name=_label(x, "x") if n is None else f"{_label(x, 'x')} and {_label(n, 'n')}",
        figures={"number of successes": successes, "number of trials": trials},
        p_value=float(binomtest(successes, trials, p, alternative.replace(".", "-")).pvalue),
        alternative=alternative,
        null=("probability of success", p),
        conf_int=one_sided(low, high, alternative, (0, 1)),
        conf_level=conf_level,
        estimate=pd.Series({"probability of success": successes / trials}),
    )
