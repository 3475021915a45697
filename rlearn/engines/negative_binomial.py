"""The negative binomial likelihood in its shape, theta (Lawless, 1987; Venables and Ripley, 2002, section 7.4)."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from rlearn.arrays import Floats
from rlearn.engines.links import EPSILON, Variance


def variance_at(theta: float) -> Variance:
    def deviance(y: Floats, mu: Floats) -> Floats:
        return 2 * (y * np.log(np.where(y > 0, y, 1) / mu) - (y + theta) * np.log1p((y - mu) / (mu + theta)))

    return Variance(lambda mu: mu + mu**2 / theta, deviance, lambda mu: mu > 0)


class Shape(NamedTuple):
    theta: float
    error: float
    converged: bool


class Counts:
    """Counts with their weights. The gamma functions, which are slow, are taken once for each distinct count."""

    def __init__(self, y: Floats, weights: Floats) -> None:
        self.y, self.weights = y, np.ascontiguousarray(weights)
        self.distinct, places = np.unique(y, return_inverse=True)
        self.totals = np.bincount(places, self.weights)

    def log_lik(self, theta: float, mu: Floats) -> float:
        ways = special.gammaln(theta + self.distinct) - special.gammaln(theta) - special.gammaln(self.distinct + 1)
        chances = special.xlogy(self.y, mu / (theta + mu)) - theta * np.log1p(mu / theta)
        return float(self.totals @ ways + self.weights @ chances)

    def _score_and_information(self, theta: float, mu: Floats) -> tuple[float, float]:
        both = theta + mu
        excess = (self.y - mu) / both
        score = self.totals @ (special.digamma(theta + self.distinct) - special.digamma(theta))
        score -= self.weights @ (np.log1p(mu / theta) + excess)
        information = self.totals @ (special.zeta(2, theta) - special.zeta(2, theta + self.distinct))
        information -= self.weights @ ((mu / theta + excess) / both)
        return score, information

    @np.errstate(all="ignore")
    def shape(self, mu: Floats, maxit: int) -> Shape:
        """The likeliest theta at these means, by Newton's method from the estimate by moments."""
        theta = min(self.totals.sum() / (self.weights @ (self.y / mu - 1) ** 2), 1e8)
        information, change = math.nan, math.inf
        for _ in range(maxit - 1):
            score, information = self._score_and_information(theta, mu)
            change = score / information
            if not (information > 0 and theta + change > 0):  # Newton's step would lead downhill, or below zero
                change = theta if score > 0 else -theta / 2
            theta += change
            if abs(change) <= min(EPSILON**0.25, theta / 1000) or theta > 1e8:
                break
        error = 1 / math.sqrt(information) if information > 0 else math.nan
        return Shape(float(theta), error, bool(abs(change) <= EPSILON**0.25))
