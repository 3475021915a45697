"""Densities, tails and quantiles of single distributions, at points inside their support.

Densities follow Loader (2000), "Fast and accurate computation of binomial probabilities". Tails are scipy's, except
that one too small for a float is integrated in logs.
"""

# ruff: noqa: ARG002 (all laws have the same methods)
import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import special

from rlearn.arrays import Floats

_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


def _log_poisson(count: Floats, mean: Floats) -> Floats:
    """log(mean^count exp(-mean) / count!) for any real count above -1, with no cancellation when both are large."""
    direct = special.xlogy(count, mean) - mean - special.gammaln(count + 1)
    excess = (mean - count) / count
    deviance = count * (excess - np.log1p(excess))
    square = count**-2.0
    stirling = (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680))) / count
    saddle = -deviance - stirling - np.log(count) / 2 - _LOG_ROOT_TWO_PI
    return np.where((count > 15) & (np.abs(excess) < 0.9), saddle, direct)


def log_beta_density(x: Floats, rest: Floats, a: Floats, b: Floats) -> Floats:
    """`rest` is 1 - x, to full precision."""
    n = a + b
    return np.log(n) + _log_poisson(a - 1, n * x) + _log_poisson(b - 1, n * rest) - _log_poisson(n - 1, n)


def _beta_tail(x: Floats, rest: Floats, a: Floats, b: Floats, lower: bool) -> Floats:
    near, far = (special.betainc, special.betaincc) if lower else (special.betaincc, special.betainc)
    small = x <= rest
    tail = np.empty(len(x))
    tail[small] = near(a[small], b[small], x[small])
    tail[~small] = far(b[~small], a[~small], rest[~small])
    return tail


def _log_integral(log_height: Callable[[Floats], Floats], start: Floats, slope: Floats) -> Floats:
    """From `start` downhill. Far out, a log-concave density is nearly exponential, which suits Gauss-Laguerre."""
    nodes, weights = (part[:, None] for part in special.roots_laguerre(12))
    terms = log_height(start - nodes / slope) + nodes + np.log(weights)
    return np.logaddexp.reduce(terms) - np.log(np.abs(slope))


def _far_beta(log_odds: Floats, a: Floats, b: Floats) -> Floats:
    slope = a * special.expit(-log_odds) - b * special.expit(log_odds)
    area = _log_integral(lambda u: a * special.log_expit(u) + b * special.log_expit(-u), log_odds, slope)
    return area - special.betaln(a, b)


def _far_gamma(x: Floats, shape: Floats) -> Floats:
    return np.log(shape) + _log_integral(lambda u: _log_poisson(shape, x * np.exp(u)), 0 * x, shape - x)


class Law:
    """A subclass's fields are its parameters, each as long as the points that its methods get."""

    counts: ClassVar[bool] = False
    ends: ClassVar[tuple[float, float]] = 0, np.inf  # of the support, unless that depends on the parameters
    least_inverted: ClassVar[float] = 1e-30  # scipy's inverses can fail further out, so those are searched for

    def __getitem__(self, chosen: np.ndarray) -> "Law":
        if chosen.all():
            return self
        if self.is_shared:
            return self.first(int(np.count_nonzero(chosen)))
        return type(self)(*(values[chosen] for values in vars(self).values()))

    @property
    def is_shared(self) -> bool:
        """Whether each parameter is one number, broadcast to all points."""
        return all(values.strides == (0,) for values in vars(self).values())

    def first(self, count: int) -> "Law":
        return type(self)(*(values[:count] for values in vars(self).values()))

    def support(self) -> tuple[Floats | float, Floats | float]:
        return self.ends

    def log_density(self, x: Floats) -> Floats:
        raise NotImplementedError

    def tail(self, x: Floats, lower: bool) -> Floats:
        raise NotImplementedError

    def far_log_tail(self, x: Floats, lower: bool) -> Floats:
        """The log of a tail that may underflow."""
        return np.log(self.tail(x, lower))

    def inverse(self, p: Floats, lower: bool) -> Floats:
        """The point with a tail of `p`, which is at most a half. NaN asks for a search."""
        return np.full(len(p), np.nan)

    def near(self, score: Floats) -> Floats:
        """For counts, roughly the quantile with this normal score (Cornish and Fisher, 1938). A search starts there."""
        return np.zeros(len(score))


@dataclass
class Point(Law):
    """All the mass is `at` one value, as the limit of laws from `low` to `high`. R's P(X <= at) is `share`."""

    at: Floats
    low: Floats
    high: Floats
    share: Floats
    least_inverted = 0

    def support(self) -> tuple[Floats, Floats]:
        return self.low, self.high

    def log_density(self, x: Floats) -> Floats:
        return np.where(x == self.at, 0 if self.counts else np.inf, -np.inf)

    def tail(self, x: Floats, lower: bool) -> Floats:
        below = np.where(x == self.at, self.share, x > self.at)
        return below if lower else 1 - below

    def inverse(self, p: Floats, lower: bool) -> Floats:
        return self.at


class CertainCount(Point):
    counts = True


@dataclass
class Normal(Law):
    mean: Floats
    sd: Floats
    least_inverted = 1e-300
    ends = -np.inf, np.inf

    def log_density(self, x: Floats) -> Floats:
        return -(((x - self.mean) / self.sd) ** 2) / 2 - np.log(self.sd) - _LOG_ROOT_TWO_PI

    def _score(self, x: Floats, lower: bool) -> Floats:
        return (x - self.mean if lower else self.mean - x) / self.sd

    def tail(self, x: Floats, lower: bool) -> Floats:
        return special.ndtr(self._score(x, lower))

    def far_log_tail(self, x: Floats, lower: bool) -> Floats:
        return special.log_ndtr(self._score(x, lower))

    def inverse(self, p: Floats, lower: bool) -> Floats:
        distance = np.where(p == 0.5, 0, self.sd * special.ndtri(p))
        return self.mean + distance if lower else self.mean - distance


@dataclass
class Uniform(Law):
    low: Floats
    high: Floats
    least_inverted = 0

    def support(self) -> tuple[Floats, Floats]:
        return self.low, self.high

    def log_density(self, x: Floats) -> Floats:
        return -np.log(self.high - self.low)

    def tail(self, x: Floats, lower: bool) -> Floats:
        return (x - self.low if lower else self.high - x) / (self.high - self.low)

    def inverse(self, p: Floats, lower: bool) -> Floats:
        distance = p * (self.high - self.low)
        return self.low + distance if lower else self.high - distance


@dataclass
class Gamma(Law):
    shape: Floats
    scale: Floats

    def log_density(self, x: Floats) -> Floats:
        return _log_poisson(self.shape - 1, x / self.scale) - np.log(self.scale)

    def tail(self, x: Floats, lower: bool) -> Floats:
        return (special.gammainc if lower else special.gammaincc)(self.shape, x / self.scale)

    def far_log_tail(self, x: Floats, lower: bool) -> Floats:
        return _far_gamma(x / self.scale, self.shape)

    def inverse(self, p: Floats, lower: bool) -> Floats:
        return self.scale * (special.gammaincinv if lower else special.gammainccinv)(self.shape, p)


@dataclass
class Beta(Law):
    a: Floats
    b: Floats
    ends = 0, 1

    def log_density(self, x: Floats) -> Floats:
        return log_beta_density(x, 1 - x, self.a, self.b)

    def tail(self, x: Floats, lower: bool) -> Floats:
        return _beta_tail(x, 1 - x, self.a, self.b, lower)

    def far_log_tail(self, x: Floats, lower: bool) -> Floats:
        return _far_beta(special.logit(x), self.a, self.b)

    def inverse(self, p: Floats, lower: bool) -> Floats:
        return (special.betaincinv if lower else special.betainccinv)(self.a, self.b, p)


@dataclass
class Student(Law):
    df: Floats
    ends = -np.inf, np.inf

    def _log_odds(self, x: Floats) -> Floats:
        """Of df / (df + x^2), which has a beta distribution."""
        return np.log(self.df) - 2 * np.log(np.abs(x))

    def log_density(self, x: Floats) -> Floats:
        peak = np.log(special.poch(self.df / 2, 0.5) / np.sqrt(np.pi * self.df))
        return peak + (self.df + 1) / 2 * special.log_expit(self._log_odds(x))

    def tail(self, x: Floats, lower: bool) -> Floats:
        return special.stdtr(self.df, x if lower else -x)

    def far_log_tail(self, x: Floats, lower: bool) -> Floats:
        return _far_beta(self._log_odds(x), self.df / 2, np.full(len(x), 0.5)) - math.log(2)

    def inverse(self, p: Floats, lower: bool) -> Floats:
        below = np.where(p == 0.5, 0, special.stdtrit(self.df, p))
        return below if lower else 0 - below


@dataclass
class Fisher(Law):
    df1: Floats
    df2: Floats

    def _as_beta(self, x: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        ratio = self.df2 / self.df1
        return x / (x + ratio), ratio / (x + ratio), self.df1 / 2, self.df2 / 2

    def log_density(self, x: Floats) -> Floats:
        share, rest, a, b = self._as_beta(x)
        return log_beta_density(share, rest, a, b) + 2 * np.log(rest) + np.log(a / b)

    def tail(self, x: Floats, lower: bool) -> Floats:
        return _beta_tail(*self._as_beta(x), lower)

    def far_log_tail(self, x: Floats, lower: bool) -> Floats:
        return _far_beta(np.log(x) + np.log(self.df1 / self.df2), self.df1 / 2, self.df2 / 2)

    def inverse(self, p: Floats, lower: bool) -> Floats:
        share = Beta(self.df1 / 2, self.df2 / 2).inverse(p, lower)
        rest = Beta(self.df2 / 2, self.df1 / 2).inverse(p, not lower)
        return share / rest * self.df2 / self.df1


@dataclass
class Binomial(Law):
    size: Floats
    prob: Floats
    counts = True

    def support(self) -> tuple[float, Floats]:
        return 0, self.size

    def log_density(self, x: Floats) -> Floats:
        n = self.size
        return _log_poisson(x, n * self.prob) + _log_poisson(n - x, n * (1 - self.prob)) - _log_poisson(n, n)

    def tail(self, x: Floats, lower: bool) -> Floats:
        return Beta(x + 1, self.size - x).tail(self.prob, not lower)

    def far_log_tail(self, x: Floats, lower: bool) -> Floats:
        return Beta(x + 1, self.size - x).far_log_tail(self.prob, not lower)

    def near(self, score: Floats) -> Floats:
        mean = self.size * self.prob
        return mean + score * np.sqrt(mean * (1 - self.prob)) + (1 - 2 * self.prob) * (score**2 - 1) / 6


@dataclass
class Poisson(Law):
    mean: Floats
    counts = True

    def log_density(self, x: Floats) -> Floats:
        return _log_poisson(x, self.mean)

    def tail(self, x: Floats, lower: bool) -> Floats:
        return (special.gammaincc if lower else special.gammainc)(x + 1, self.mean)

    def far_log_tail(self, x: Floats, lower: bool) -> Floats:
        return _far_gamma(self.mean, x + 1)

    def near(self, score: Floats) -> Floats:
        return self.mean + score * np.sqrt(self.mean) + (score**2 - 1) / 6


class FromScipy(Law):
    """The distribution of that `name` in scipy.stats, whose parameters are the fields."""

    name: ClassVar[str]
    least_inverted = 1e-10

    def _call(self, method: str, at: Floats) -> Floats:
        from scipy import stats

        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # about series that underflow
            return getattr(getattr(stats, self.name), method)(at, *vars(self).values())

    def log_density(self, x: Floats) -> Floats:
        return self._call("logpdf", x)

    def tail(self, x: Floats, lower: bool) -> Floats:
        return self._call("cdf" if lower else "sf", x)

    def inverse(self, p: Floats, lower: bool) -> Floats:
        return self._call("ppf" if lower else "isf", p)


@dataclass
class NoncentralStudent(FromScipy):
    df: Floats
    ncp: Floats
    name = "nct"
    ends = -np.inf, np.inf


@dataclass
class NoncentralChiSquared(FromScipy):
    df: Floats
    ncp: Floats
    origin: Floats
    scale: Floats
    name = "ncx2"

    def tail(self, x: Floats, lower: bool) -> Floats:
        has_atom = self.df < 1e-200  # with no degrees of freedom, 0 has a mass of its own
        return super().tail(np.where(has_atom, np.maximum(x, 1e-200), x), lower)


@dataclass
class NoncentralFisher(FromScipy):
    df1: Floats
    df2: Floats
    ncp: Floats
    name = "ncf"


@dataclass
class NoncentralBeta(Law):
    """Its odds, scaled, have a noncentral F distribution."""

    a: Floats
    b: Floats
    ncp: Floats
    least_inverted = FromScipy.least_inverted
    ends = 0, 1

    def _fisher(self) -> NoncentralFisher:
        return NoncentralFisher(2 * self.a, 2 * self.b, self.ncp)

    def log_density(self, x: Floats) -> Floats:
        scale = self.b / self.a / (1 - x)
        at_one = np.log(self.a + self.ncp / 2) + special.xlogy(self.b - 1, 0)
        return np.where(x == 1, at_one, self._fisher().log_density(x * scale) + np.log(scale / (1 - x)))

    def tail(self, x: Floats, lower: bool) -> Floats:
        return self._fisher().tail(x / (1 - x) * self.b / self.a, lower)

    def inverse(self, p: Floats, lower: bool) -> Floats:
        return 1 / (1 + self.b / self.a / self._fisher().inverse(p, lower))
