"""The Kolmogorov-Smirnov tests."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

import rlearn
from rlearn.arguments import Count, checked, choose, unpaired
from rlearn.arrays import Data, Floats, Integers, PerRow
from rlearn.describe import inputs
from rlearn.describe.hypotheses.result import Alternative, HypothesisTest, Samples
from rlearn.errors import ArgumentError, LimitError, warn
from rlearn.random import tables as random_tables
from rlearn.random.stream import Seed, stream

MAX_EXACT_PAIRS = 100_000_000
_NAMES = {"two.sided": "D", "greater": "D^+", "less": "D^-"}

# R's names and parameters, for the distributions that rlearn has no function for. `s` is scipy.stats.
_DISTRIBUTIONS: dict[str, Callable[..., Any]] = {
    "punif": lambda s, min=0, max=1: s.uniform(min, max - min),
    "pexp": lambda s, rate=1: s.expon(scale=1 / rate),
    "pgamma": lambda s, shape, rate=1, scale=1: s.gamma(shape, scale=scale / rate),
    "pbeta": lambda s, shape1, shape2: s.beta(shape1, shape2),
    "plnorm": lambda s, meanlog=0, sdlog=1: s.lognorm(sdlog, scale=math.exp(meanlog)),
    "pweibull": lambda s, shape, scale=1: s.weibull_min(shape, scale=scale),
    "plogis": lambda s, location=0, scale=1: s.logistic(location, scale),
    "pcauchy": lambda s, location=0, scale=1: s.cauchy(location, scale),
}


def _probabilities(x: Floats, y: Any, parameters: tuple[Any, ...], named: dict[str, Any]) -> Floats:
    """The distribution function that y names, or is, at the sorted values x."""
    from scipy import stats

    if isinstance(y, str):
        y = choose("y", y, ("pnorm", "pt", "pchisq", "pf", *_DISTRIBUTIONS))
    try:
        if callable(y):
            found = y(x, *parameters, **named)
        elif y in _DISTRIBUTIONS:
            found = _DISTRIBUTIONS[y](stats, *parameters, **named).cdf(x)
        else:
            found = getattr(rlearn, y)(x, *parameters, **named)
    except (TypeError, ZeroDivisionError) as error:
        problem = str(error).replace("<lambda>", str(y))
        raise ArgumentError(f"The distribution cannot take these parameters: {problem}.") from None
    found = inputs.numbers(found, "y")
    if found.shape != x.shape or not ((found >= 0) & (found <= 1)).all() or (np.diff(found) < -1e-12).any():
        raise ArgumentError("y must be a distribution function, which rises from 0 to 1. Check it and its parameters.")
    return found


def _limiting_tail(distance: float, size: float, alternative: str) -> float:
    from scipy.special import kolmogorov

    z = math.sqrt(size) * distance
    if alternative != "two.sided":
        return math.exp(-2 * z**2)
    if 0 < z < 1:  # R's values show that it keeps one term of this series, which is good to 4e-5
        return 1 - math.sqrt(2 * math.pi) / z * math.exp(-(math.pi**2) / (8 * z**2))
    return float(kolmogorov(z))


def _one_sample(x: Floats, probabilities: Floats, alternative: str, exact: bool | None) -> tuple[str, float, float]:
    """The kind of p-value, the distance and the p-value."""
    from scipy.stats import ksone, kstwo

    n, tied = len(x), bool((x[1:] == x[:-1]).any())
    if tied:
        warn("x has ties, which a continuous distribution does not give, so the p-value is only approximate.")
    gaps = probabilities - np.arange(n) / n
    sides = {"less": gaps.max(), "greater": (1 / n - gaps).max()}
    distance = float(sides.get(alternative, max(sides.values())))
    if exact or (exact is None and n < 100 and not tied):
        return "Exact", distance, float((kstwo if alternative == "two.sided" else ksone).sf(distance, n))
    return "Asymptotic", distance, _limiting_tail(distance, n, alternative)


def _lead(from_x: Any, from_y: Any, m: int, n: int, alternative: str) -> Any:
    """The gap between two empirical distribution functions, times m n, after so many values of each sample."""
    gap = from_x * n - from_y * m
    if alternative == "two.sided":
        return np.abs(gap)
    return gap if alternative == "greater" else -gap


def _exact_tail(lead: int, m: int, n: int, ends: Integers, alternative: str) -> float:
    """The chance that a random order of the samples reaches `lead` at one of `ends`, where runs of ties end."""
    if m > n:
        return _exact_tail(lead, n, m, ends, {"less": "greater", "greater": "less"}.get(alternative, alternative))
    if m * n > MAX_EXACT_PAIRS:
        raise LimitError(f"The exact test takes sizes whose product is at most {MAX_EXACT_PAIRS:,}. Pass exact=False.")
    from_x, checked_steps = np.arange(m + 1), set(ends.tolist())
    mass, reached = np.zeros(m + 1), 0.0
    mass[0] = 1
    for step in range(1, m + n + 1):
        left = m + n - step + 1
        moving = mass * (m - from_x) / left
        mass *= (left - m + from_x) / left
        mass[1:] += moving[:-1]
        if step in checked_steps:
            beyond = _lead(from_x, step - from_x, m, n, alternative) >= lead
            reached += mass[beyond].sum()
            mass[beyond] = 0
    return min(float(reached), 1)


def _two_samples(
    x: Floats, y: Floats, alternative: str, exact: bool | None, replicates: int, seed: Seed | None
) -> tuple[str, float, float]:
    m, n = len(x), len(y)
    values, counts = np.unique(np.concatenate([x, y]), return_counts=True)
    ends, from_x = counts.cumsum(), x.searchsorted(values, "right")
    lead = int(_lead(from_x, ends - from_x, m, n, alternative).max())
    distance = lead / (m * n)
    if exact or (exact is None and m * n < 10_000):
        return "Exact", distance, _exact_tail(lead, m, n, ends, alternative)
    if replicates:
        extreme, side = 0, alternative
        if side == "less" and (m == n or len(values) == m + n):
            side = "greater"  # the two sides then have one distribution, and R draws from this one
        for tables in random_tables.with_margins(stream(seed), replicates, counts, np.array([m, n])):
            drawn = tables[:, :, 0].cumsum(axis=1)
            extreme += int((_lead(drawn, ends - drawn, m, n, side).max(axis=1) >= lead).sum())
        return "Monte-Carlo", distance, (1 + extreme) / (1 + replicates)
    if len(values) < m + n:
        warn("The samples have ties, so the p-value is approximate. Pass exact=True for the exact one.")
    return "Asymptotic", distance, _limiting_tail(distance, m * n / (m + n), alternative)


@checked
@unpaired("y")
def ks_test(
    x: Any,
    y: Any = None,
    *parameters: Any,
    alternative: Alternative = "two.sided",
    exact: bool | None = None,
    simulate_p_value: bool = False,
    b: Count = 2000,
    data: Data | None = None,
    subset: PerRow | None = None,
    seed: Seed | None = None,
    **named: Any,
) -> HypothesisTest:
    """Test whether a sample follows a given distribution, or two samples follow the same one.

    The Kolmogorov-Smirnov test compares whole distributions, so it can notice a difference in
    centre, spread or shape.

    Parameters
    ----------
    x
        A sample; or "y ~ group" or "y ~ 1" with its data.
    y
        A second sample, or a continuous distribution function, or R's name for one: "pnorm",
        "punif", "pexp", "pt", "pchisq", "pf", "pgamma", "pbeta", "plnorm", "pweibull", "plogis" or
        "pcauchy".
    *parameters, **named
        The distribution's parameters, such as `mean` and `sd`. The p-value is too large if they are
        estimated from x.
    alternative
        "greater" if the distribution function of x may lie above the other, so that x is smaller;
        "less" if below.
    exact
        By default the p-value is exact for one sample of fewer than 100 values without ties, and
        for two samples whose sizes have a product below 10,000, with ties or without.
    simulate_p_value, b, seed
        For two samples, replace an approximate p-value by one from `b` random permutations.

    Returns
    -------
    HypothesisTest
        `statistic` is the largest gap between the distribution functions.

    Notes
    -----
    In R: `ks.test`.

    See Also
    --------
    shapiro_test : Tests normality when the mean and spread are unknown.

    References
    ----------
    Schröer and Trenkler (1995), Computational Statistics and Data Analysis 20, 185-202.

    Examples
    --------
    >>> round(ks_test("len ~ supp", data("ToothGrowth")).p_value, 4)
    0.0617
    """
    is_distribution = isinstance(y, str) or callable(y)
    if not is_distribution and (parameters or named):
        extra = next(iter(named), "A third value")
        raise ArgumentError(f"{extra} is no argument of ks_test. Parameters go with a distribution, as in y='pnorm'.")
    samples = Samples.read(x, None if is_distribution else y, data, subset, paired=False)
    if is_distribution == (samples.y is not None):
        raise ArgumentError("ks_test needs either two samples, or one and a distribution, as in y='pnorm'.")
    first = np.sort(inputs.present(samples.x, "x", 1, finite=False))
    if samples.y is None:
        if simulate_p_value:
            raise ArgumentError("simulate_p_value applies to two samples.")
        kind, distance, p = _one_sample(first, _probabilities(first, y, parameters, named), alternative, exact)
        size, subject, other = "one", "x", "the null hypothesis"
    else:
        second = inputs.present(samples.y, "y", 1, finite=False)
        kind, distance, p = _two_samples(first, second, alternative, exact, b if simulate_p_value else 0, seed)
        subject, other = samples.groups or ("x", "y")
        size, other = "two", f"that of {other}"
    claims = {
        "two.sided": "two-sided",
        "greater": f"the CDF of {subject} lies above {other}",
        "less": f"the CDF of {subject} lies below {other}",
    }
    return HypothesisTest(
        method=f"{kind} {size}-sample Kolmogorov-Smirnov test",
        data_name=samples.name,
        figures={_NAMES[alternative]: distance},
        p_value=p,
        alternative=claims[alternative],
    )
