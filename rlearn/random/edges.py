"""R's d, p and q functions on arrays: which law the parameters give, and what holds at its edges and in logs.

The conventions are fitted to R's observed output. Invalid parameters give NaN.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy.special import ndtri_exp

from rlearn.arrays import Floats, Integers
from rlearn.errors import warn
from rlearn.random import further_laws, laws
from rlearn.random.laws import Law, Point

# Rows of (where, law, *its parameters). The first row that holds is used; None marks invalid parameters.
Cases: TypeAlias = list[tuple[Any, ...]]

_TINY = 1e-280  # smaller tails are near underflow
_ENDLESS = 1e18  # degrees of freedom that stand in for infinity
_MAX_COUNT = 2**60
_LARGEST = np.finfo(float).max


def _is_whole(x: Floats) -> np.ndarray:
    return np.abs(x - np.rint(x)) <= 1e-9 * np.maximum(1, np.abs(x))


def _normal(mean: Floats, sd: Floats) -> Cases:
    return [(sd < 0, None), (sd == 0, Point, mean, -np.inf, np.inf, 1), (True, laws.Normal, mean, sd)]


def _uniform(low: Floats, high: Floats) -> Cases:
    return [(high < low, None), (high == low, Point, low, low, high, 1), (True, laws.Uniform, low, high)]


def _gamma(shape: Floats, scale: Floats) -> Cases:
    return [
        ((shape < 0) | (scale <= 0), None),
        (shape == 0, Point, 0, 0, np.inf, 0),
        (np.isinf(shape) | np.isinf(scale), Point, np.inf, 0, np.inf, 0),
        (True, laws.Gamma, shape, scale),
    ]


def _exponential(rate: Floats) -> Cases:
    return [(rate == np.inf, Point, 0, 0, 0, 1), *_gamma(np.ones(len(rate)), 1 / rate)]


def _beta(a: Floats, b: Floats, ncp: Floats) -> Cases:
    return [
        ((a < 0) | (b < 0) | (ncp < 0), None),
        (ncp > 0, laws.NoncentralBeta, a, b, ncp),
        (np.isinf(a) & np.isinf(b), Point, 0.5, 0, 1, 1),
        ((a == 0) & (b == 0), laws.Beta, 1e-15, 1e-15),  # half of the mass at each end
        (a / b == 0, Point, 0, 0, 1, 1),
        (b / a == 0, Point, 1, 0, 1, 1),
        (True, laws.Beta, a, b),
    ]


def _student(df: Floats, ncp: Floats) -> Cases:
    return [
        (df <= 0, None),
        (np.isinf(df), laws.Normal, ncp, 1),
        (ncp == 0, laws.Student, df),
        (True, laws.NoncentralStudent, df, ncp),
    ]


def _chi_squared(df: Floats, ncp: Floats) -> Cases:
    return [
        ((df < 0) | (ncp < 0), None),
        (ncp > 0, laws.NoncentralChiSquared, np.maximum(df, 1e-300), ncp, 0, 1),
        *_gamma(df / 2, np.full(len(df), 2.0)),
    ]


def _fisher(df1: Floats, df2: Floats, ncp: Floats) -> Cases:
    return [
        ((df1 <= 0) | (df2 <= 0) | (ncp < 0), None),
        (np.isinf(df1) & np.isinf(df2), Point, 1, 0, np.inf, 0.5),
        (np.isinf(df2) & (ncp == 0), laws.Gamma, df1 / 2, 2 / df1),
        (np.isinf(df2), laws.NoncentralChiSquared, df1, ncp, 0, 1 / df1),
        (np.isinf(df1) | (ncp == 0), laws.Fisher, np.minimum(df1, _ENDLESS), df2),
        (True, laws.NoncentralFisher, df1, df2, ncp),
    ]


def _binomial(size: Floats, prob: Floats) -> Cases:
    whole = np.rint(size)
    return [
        ((size < 0) | ~_is_whole(size) | (prob < 0) | (prob > 1), None),
        ((whole == 0) | (prob == 0) | (prob == 1), laws.CertainCount, whole * prob, 0, whole, 1),
        (True, laws.Binomial, whole, prob),
    ]


def _poisson(mean: Floats) -> Cases:
    return [
        (mean < 0, None),
        ((mean == 0) | np.isinf(mean), laws.CertainCount, mean, 0, mean, 1),
        (True, laws.Poisson, mean),
    ]


def _located(law: type[Law]) -> Callable[[Floats, Floats], Cases]:
    return lambda location, scale: [(scale <= 0, None), (True, law, location, scale)]


def _weibull(shape: Floats, scale: Floats) -> Cases:
    return [((shape <= 0) | (scale <= 0), None), (True, further_laws.Weibull, shape, 0, scale)]


def _log_normal(mean: Floats, sd: Floats) -> Cases:
    return [
        (sd < 0, None),
        (sd == 0, Point, np.exp(mean), 0, np.inf, 1),
        (True, further_laws.LogNormal, sd, 0, np.exp(mean)),
    ]


def _negative_binomial(size: Floats, prob: Floats, mu: Floats) -> Cases:
    """Of `prob` and `mu`, the one that was not given is -Inf."""
    by_mean = prob == -np.inf
    failure = np.where(by_mean, mu / (size + mu), 1 - prob)
    prob = np.where(by_mean, size / (size + mu), prob)
    return [
        ((size < 0) | np.where(by_mean, mu < 0, (prob <= 0) | (prob > 1)), None),
        (np.isinf(size) & (mu > 0), laws.Poisson, mu),
        ((size == 0) | (failure == 0), laws.CertainCount, 0, 0, 0, 1),
        (True, further_laws.NegativeBinomial, size, prob, failure),
    ]


def _hypergeometric(white: Floats, black: Floats, drawn: Floats) -> Cases:
    white, black, drawn = np.rint([white, black, drawn])
    return [
        ((white < 0) | (black < 0) | (drawn < 0) | (drawn > white + black), None),
        (drawn == 0, laws.CertainCount, 0, 0, 0, 1),
        (True, further_laws.Hypergeometric, white + black, white, drawn),
    ]


def _rank_sum(m: Floats, n: Floats) -> Cases:
    return [((m < 0.5) | (n < 0.5) | np.isinf(m + n), None), (True, further_laws.RankSum, np.rint(m), np.rint(n))]


def _signed_rank(n: Floats) -> Cases:
    return [((n < 0.5) | np.isinf(n), None), (True, further_laws.RankSum, 0, np.rint(n))]


def _tukey(means: Floats, df: Floats) -> Cases:
    return [((means < 2) | (df < 2), None), (True, further_laws.StudentizedRange, means, np.minimum(df, 1e10))]


FAMILIES: dict[str, Callable[..., Cases]] = {
    "norm": _normal,
    "unif": _uniform,
    "gamma": _gamma,
    "exp": _exponential,
    "beta": _beta,
    "t": _student,
    "chisq": _chi_squared,
    "f": _fisher,
    "binom": _binomial,
    "pois": _poisson,
    "cauchy": _located(further_laws.Cauchy),
    "logis": _located(further_laws.Logistic),
    "weibull": _weibull,
    "lnorm": _log_normal,
    "nbinom": _negative_binomial,
    "geom": lambda prob: _negative_binomial(np.ones(len(prob)), prob, np.full(len(prob), -np.inf)),
    "hyper": _hypergeometric,
    "wilcox": _rank_sum,
    "signrank": _signed_rank,
    "tukey": _tukey,
}


def evaluate(name: str, arguments: Sequence[Floats], lower: bool, log: bool) -> Floats:
    """R's function `name`, such as "pnorm". `arguments` are the points, then the parameters: flat, and equally long."""
    at, *parameters = arguments
    if all(values.strides == (0,) for values in parameters):  # single numbers, broadcast
        parameters = [values[:1] for values in parameters]
    result = np.full(len(at), np.nan)
    pending = ~np.isnan(at)
    for values in parameters:
        pending &= ~np.isnan(values)
    with np.errstate(all="ignore"):
        for where, kind, *fields in FAMILIES[name[1:]](*parameters):
            chosen = pending & where
            if not chosen.any():
                continue
            pending &= ~chosen
            if kind is None:
                continue
            if chosen.all():
                chosen = slice(None)  # which copies nothing
            law = kind(*(np.broadcast_to(np.asarray(field, float), len(at))[chosen] for field in fields))
            if name[0] == "d":
                result[chosen] = _density(law, at[chosen], log)
            elif name[0] == "p":
                result[chosen] = _probability(law, at[chosen], lower, log)
            else:
                result[chosen] = _quantile(law, at[chosen], lower, log)
    return result


def _density(law: Law, x: Floats, log: bool) -> Floats:
    possible = np.isfinite(x)
    if law.counts:
        if (fractions := x[possible & ~_is_whole(x)]).size:
            warn(f"x = {fractions[0]:.10g} is not a whole number, so its probability is 0.")
        possible &= _is_whole(x) & (x >= 0)
        x = np.rint(x)
    low, high = law.support()
    possible &= (x >= low) & (x <= high)
    logs = np.full(len(x), -np.inf)
    logs[possible] = law[possible].log_density(x[possible])
    return logs if log else np.exp(logs)


def _probability(law: Law, q: Floats, lower: bool, log: bool) -> Floats:
    if law.counts:
        q = np.where(q < 0, -1, np.floor(q + 1e-7))
    low, high = law.support()
    inside = (q >= low) & (q < high) & (q > -np.inf)
    tail = ((q >= high) == lower).astype(float)
    tail[inside] = law[inside].tail(q[inside], lower)
    if not log:
        return tail
    logs = np.log(tail)
    if (large := inside & (tail > 0.5)).any():
        logs[large] = np.log1p(0 - law[large].tail(q[large], not lower))
    if (tiny := inside & (tail < _TINY) & (law.counts | (q > low))).any():
        logs[tiny] = law[tiny].far_log_tail(q[tiny], lower)
    return logs


def _quantile(law: Law, p: Floats, lower: bool, log: bool) -> Floats:
    """Solved in the smaller tail, which is the one known to full precision."""
    given = np.exp(p) if log else p
    other = -np.expm1(p) if log else 1 - p
    result = np.full(len(p), np.nan)
    smaller = (given >= 0) & (given <= 0.5)
    places = np.flatnonzero(smaller)  # far quicker than a mask that picks at random
    tails = given[places]
    result[places] = _solve(law[smaller], tails, p[places] if log else np.log(tails), lower, 0)
    if (larger := (given > 0.5) & (other >= 0)).any():
        rounding = 0 if log else 2e-15
        places = np.flatnonzero(larger)
        tails = other[places]
        result[places] = _solve(law[larger], tails, np.log(tails), not lower, rounding)
    return result


def _solve(law: Law, p: Floats, log_p: Floats, lower: bool, rounding: float) -> Floats:
    """`rounding` is the absolute error that `p` may have. It must not push a count's own tail on to the next count."""
    x = np.full(len(p), np.nan)
    direct = p >= law.least_inverted
    x[direct] = law[direct].inverse(p[direct], lower)
    np.copyto(x, law.support()[0 if lower else 1], where=log_p == -np.inf)
    if (unsolved := np.isnan(x)).any():
        if law.counts:
            slack = np.minimum(1e-12 - 2e-15 * log_p + rounding / np.maximum(p, _TINY), 1e-3)
            log_p = log_p - slack if lower else log_p + slack
        x[unsolved] = _search(law[unsolved], log_p[unsolved], lower)
    return x


def _search(law: Law, log_p: Floats, lower: bool) -> Floats:
    """The least point that reaches a tail, by bisection over the counts, or over all floats in their order."""

    def point(place: Integers) -> Floats:
        return place.astype(float) if law.counts else np.copysign(np.abs(place).view(float), place)

    def reached(place: Integers, chosen: np.ndarray) -> np.ndarray:
        logs = _log_tails(law[chosen], point(place[chosen]), lower)
        enough = np.zeros(len(place), dtype=bool)
        enough[chosen] = logs >= log_p[chosen] if lower else logs <= log_p[chosen]
        return enough

    if law.counts:
        score = ndtri_exp(log_p) if lower else -ndtri_exp(log_p)
        low, high = _bracket(np.rint(np.clip(law.near(score), 0, _MAX_COUNT)).astype(np.int64), reached)
    else:
        high = np.full(len(log_p), math.inf).view(np.int64)
        low = -high
    while (wide := high > low + 1).any():
        middle = (low >> 1) + (high >> 1) + (low & high & 1)
        enough = reached(middle, wide)
        low = np.where(enough, low, middle)
        high = np.where(enough, middle, high)
    x = point(high)
    x[np.abs(x) <= math.ulp(0)] = 0
    x[x == -_LARGEST] = -np.inf
    return x


def _log_tails(law: Law, q: Floats, lower: bool) -> Floats:
    """Many searches of one law visit the same few counts, and each is worked out once."""
    if not (law.counts and law.is_shared):
        return _probability(law, q, lower, log=True)
    distinct, places = np.unique(q, return_inverse=True)
    return _probability(law.first(len(distinct)), distinct, lower, log=True)[places]


def _bracket(guess: Integers, reached: Callable[[Integers, np.ndarray], np.ndarray]) -> tuple[Integers, Integers]:
    """A count that falls short and one that is enough, by ever longer steps from a guess."""
    low, high = guess - 1, guess
    short = np.ones(len(guess), dtype=bool)
    beyond = short.copy()
    for power in range(_MAX_COUNT.bit_length()):
        short &= ~reached(high, short)
        beyond = reached(low, beyond & ~short)
        if not (short | beyond).any():
            break
        high[short] += 2**power
        low[beyond] -= 2**power
    return low, high
