"""The laws that only ported scripts ask for: scipy's under R's parameters, and those of ranks and ranges."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from rlearn.arrays import Floats
from rlearn.errors import LimitError
from rlearn.random import rank_distributions, studentized_range
from rlearn.random.laws import Beta, FromScipy, Law, log_beta_density

MAX_RANK_SUM = 500_000


class _Explicit(FromScipy):
    """scipy has these in closed form, so its logs and inverses hold far out."""

    least_inverted = 1e-300

    def far_log_tail(self, x: Floats, lower: bool) -> Floats:
        return self._call("logcdf" if lower else "logsf", x)


@dataclass
class Cauchy(_Explicit):
    location: Floats
    scale: Floats
    name = "cauchy"
    ends = -np.inf, np.inf


@dataclass
class Logistic(Law):
    """Without scipy.stats, which is slow to load and to call, because regressions use it all the time."""

    location: Floats
    scale: Floats
    least_inverted = 1e-300
    ends = -np.inf, np.inf

    def _log_odds(self, x: Floats, lower: bool) -> Floats:
        return (x - self.location if lower else self.location - x) / self.scale

    def log_density(self, x: Floats) -> Floats:
        return self.far_log_tail(x, True) + self.far_log_tail(x, False) - np.log(self.scale)

    def tail(self, x: Floats, lower: bool) -> Floats:
        return special.expit(self._log_odds(x, lower))

    def far_log_tail(self, x: Floats, lower: bool) -> Floats:
        return special.log_expit(self._log_odds(x, lower))

    def inverse(self, p: Floats, lower: bool) -> Floats:
        distance = self.scale * special.logit(p)
        return self.location + distance if lower else self.location - distance


@dataclass
class Weibull(_Explicit):
    shape: Floats
    origin: Floats
    scale: Floats
    name = "weibull_min"


class LogNormal(Weibull):
    name = "lognorm"


@dataclass
class NegativeBinomial(Law):
    """`failure` is 1 - `prob`, to full precision."""

    size: Floats
    prob: Floats
    failure: Floats
    counts = True

    def log_density(self, x: Floats) -> Floats:
        return log_beta_density(self.prob, self.failure, self.size, x + 1) + np.log(self.prob / (self.size + x))

    def tail(self, x: Floats, lower: bool) -> Floats:
        return Beta(x + 1, self.size).tail(self.failure, not lower)

    def far_log_tail(self, x: Floats, lower: bool) -> Floats:
        return Beta(x + 1, self.size).far_log_tail(self.failure, not lower)


@dataclass
class Hypergeometric(_Explicit):
    total: Floats
    white: Floats
    drawn: Floats
    name = "hypergeom"
    counts = True
    least_inverted = np.inf

    def support(self) -> tuple[Floats, Floats]:
        return np.maximum(0, self.drawn + self.white - self.total), np.minimum(self.white, self.drawn)

    def log_density(self, x: Floats) -> Floats:
        mass = self._call("pmf", x)  # the more exact of the two
        return np.where(mass > 1e-300, np.log(mass), self._call("logpmf", x))


class _OneByOne(Law):
    def _each(self, compute: Callable[..., Floats], at: Floats) -> Floats:
        """`compute(points, *parameters)`, once for each distinct set of parameters."""
        result = np.empty(len(at))
        distinct, which = np.unique(np.column_stack(list(vars(self).values())), axis=0, return_inverse=True)
        for number, parameters in enumerate(distinct):
            chosen = which.ravel() == number
            result[chosen] = compute(at[chosen], *parameters)
        return result


@functools.lru_cache(8)
def _rank_masses(m: int, n: int) -> Floats:
    if (m * n or n * (n + 1) // 2) > MAX_RANK_SUM:
        raise LimitError(f"The exact distribution of a sum of ranks is limited to sums of {MAX_RANK_SUM:,}.")
    return rank_distributions.rank_sum(m, n) if m else rank_distributions.signed_rank(n)


@dataclass
class RankSum(_OneByOne):
    """Wilcoxon's statistic of two samples, or of the signed ranks of one if `m` is 0. Both are symmetric."""

    m: Floats
    n: Floats
    counts = True

    def support(self) -> tuple[float, Floats]:
        return 0, np.where(self.m > 0, self.m * self.n, self.n * (self.n + 1) / 2)

    def log_density(self, x: Floats) -> Floats:
        return np.log(self._each(lambda at, m, n: _rank_masses(int(m), int(n))[at.astype(int)], x))

    def tail(self, x: Floats, lower: bool) -> Floats:
        ends = x if lower else self.support()[1] - x - 1
        return self._each(lambda at, m, n: _rank_masses(int(m), int(n)).cumsum()[at.astype(int)], ends)


@dataclass
class StudentizedRange(_OneByOne):
    means: Floats
    df: Floats
    least_inverted = 0

    def tail(self, x: Floats, lower: bool) -> Floats:
        below = self._each(lambda at, means, df: studentized_range.cdf(at, means, df), x)
        return below if lower else 1 - below

    def inverse(self, p: Floats, lower: bool) -> Floats:
        def solve(shares: Floats, means: int, df: float) -> Floats:
            return np.array([studentized_range.quantile(share, means, df) if 0 < share < 1 else 0 for share in shares])

        return self._each(solve, p if lower else 1 - p)
