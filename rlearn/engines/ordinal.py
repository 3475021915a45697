"""The likelihood of cumulative link models (McCullagh, 1980), and its maximum by Newton's method or by BFGS."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from rlearn.arrays import Floats, Integers
from rlearn.engines.links import EPSILON
from rlearn.engines.variable_metric import Minimum, minimise

_FAR = 1e150  # stands for the infinite outer thresholds


class Latent(NamedTuple):
    """The distribution behind the classes: its cumulative probability, density, and slope of the log density."""

    below: Callable[[Floats], Floats]
    density: Callable[[Floats], Floats]
    bend: Callable[[Floats], Floats]


def _exp(z: Floats) -> Floats:
    return np.exp(np.clip(z, -700, 700))


def _logistic_density(z: Floats) -> Floats:
    odds = _exp(-np.abs(z))
    return odds / (1 + odds) ** 2


LATENTS = {
    "logistic": Latent(special.expit, _logistic_density, lambda z: -np.tanh(z / 2)),
    "probit": Latent(special.ndtr, lambda z: np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi), np.negative),
    "loglog": Latent(lambda z: np.exp(-_exp(-z)), lambda z: _exp(-z) * np.exp(-_exp(-z)), lambda z: _exp(-z) - 1),
    "cloglog": Latent(lambda z: -np.expm1(-_exp(z)), lambda z: _exp(z) * np.exp(-_exp(z)), lambda z: 1 - _exp(z)),
    "cauchit": Latent(
        lambda z: np.arctan2(1, -z) / np.pi, lambda z: 1 / (np.pi * (1 + z**2)), lambda z: -2 * z / (1 + z**2)
    ),
}


class Likelihood:
    """Minus the log-likelihood at a point: the slopes of the columns of `x`, then the thresholds.

    `gradient`, `scores` and `hessian` are at the point that `value` saw last.
    """

    def __init__(self, x: Floats, codes: Integers, weights: Floats, offset: Floats | float, latent: Latent) -> None:
        self.x, self.codes, self.weights, self.offset, self.latent = x, codes, weights, offset, latent
        self.width, self.classes = x.shape[1], int(codes.max()) + 1

    def value(self, point: Floats) -> float:
        eta = self.x @ point[: self.width] + self.offset
        edges = np.concatenate([[-_FAR], point[self.width :], [_FAR]])
        self._upper, self._lower = edges[1:][self.codes] - eta, edges[self.codes] - eta
        self._chances = self.latent.below(self._upper) - self.latent.below(self._lower)
        return float(-self.weights @ np.log(self._chances)) if self._chances.min() > 0 else math.inf

    def _shares(self) -> tuple[Floats, Floats]:
        """The slope of each row's log-likelihood in its upper edge, and minus that in its lower."""
        return self.latent.density(self._upper) / self._chances, self.latent.density(self._lower) / self._chances

    def _by_threshold(self, upper: Floats, lower: Floats) -> Floats:
        """Sums over the rows that have each threshold above them, and over those that have it below."""
        sums = np.bincount(self.codes, upper, self.classes)[:-1] + np.bincount(self.codes, lower, self.classes)[1:]
        return np.asarray(sums, dtype=float)

    def gradient(self) -> Floats:
        upper, lower = (self.weights * share for share in self._shares())
        return np.concatenate([(upper - lower) @ self.x, self._by_threshold(-upper, lower)])

    def scores(self) -> Floats:
        """The gradient of each row's weighted log-likelihood."""
        upper, lower = (self.weights[:, None] * share[:, None] for share in self._shares())
        own = self.codes[:, None] == np.arange(self.classes)
        return np.hstack([(lower - upper) * self.x, upper * own[:, :-1] - lower * own[:, 1:]])

    def hessian(self) -> Floats:
        upper, lower = self._shares()
        at_upper = self.weights * upper * (upper - self.latent.bend(self._upper))
        at_lower = self.weights * lower * (lower + self.latent.bend(self._lower))
        across = -self.weights * upper * lower
        by_upper, by_lower = -(at_upper + across), -(at_lower + across)
        slopes = self.x.T @ (self.x * -(by_upper + by_lower)[:, None])
        mixed = np.reshape(
            [self._by_threshold(column * by_upper, column * by_lower) for column in self.x.T], (-1, self.classes - 1)
        )
        beside = np.bincount(self.codes, across, self.classes)[1:-1]
        thresholds = np.diag(self._by_threshold(at_upper, at_lower)) + np.diag(beside, 1) + np.diag(beside, -1)
        return np.block([[slopes, mixed], [mixed.T, thresholds]])


def inverse_of(information: Floats) -> Floats:
    """The inverse, whatever the scales of the columns, with any negative curvature taken as positive."""
    scales = np.sqrt(np.maximum(np.abs(information.diagonal()), 1e-300))
    values, vectors = np.linalg.eigh(information / scales / scales[:, None])
    vectors = vectors / scales[:, None]
    return (vectors / np.maximum(np.abs(values), EPSILON)) @ vectors.T


@np.errstate(all="ignore")
def newton(likelihood: Likelihood, start: Floats, maxit: int) -> Minimum:
    """The maximum likelihood, by steps that are halved until they gain."""
    point, value = start, likelihood.value(start)
    for iteration in range(maxit if value < math.inf else 0):
        gradient = likelihood.gradient()
        step = -inverse_of(likelihood.hessian()) @ gradient
        if -gradient @ step <= 1e-13 * value:
            return Minimum(point + step, value, iteration, converged=True)
        for _ in range(40):
            found = likelihood.value(point + step)
            if found < value:
                break
            step /= 2
        else:
            return Minimum(point, value, iteration, converged=bool(-gradient @ step < 1e-15))
        point, value = point + step, found
    return Minimum(point, value, maxit, converged=False)


class LogGaps:
    """The likelihood as R searches it: each threshold after the first is the log of its gap from the one before."""

    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood, self.gaps = likelihood, slice(likelihood.width + 1, None)

    def _free(self, point: Floats) -> Floats:
        return np.concatenate([point[: self.gaps.start], np.log(np.diff(point[self.likelihood.width :]))])

    def _point(self, free: Floats) -> Floats:
        point, width = free.copy(), self.likelihood.width
        point[self.gaps] = np.exp(free[self.gaps])
        point[width:] = point[width:].cumsum()
        return point

    def _value(self, free: Floats) -> float:
        return self.likelihood.value(self._point(free))

    def _gradient(self, free: Floats) -> Floats:
        gradient, width = self.likelihood.gradient(), self.likelihood.width
        gradient[width:] = gradient[width:][::-1].cumsum()[::-1]
        gradient[self.gaps] *= np.exp(free[self.gaps])
        return gradient

    @np.errstate(all="ignore")
    def search(self, start: Floats, maxit: int) -> Minimum:
        found = minimise(self._value, self._gradient, self._free(start), maxit=maxit, reltol=math.sqrt(EPSILON))
        return Minimum(self._point(found.point), found.value, found.iterations, found.converged)

    @np.errstate(all="ignore")
    def covariance(self, point: Floats) -> Floats:
        """From central differences of the gradient over 0.001, the default of R's `optim`. NaN where those fail."""
        free, width = self._free(point), self.likelihood.width

        def gradient_at(free: Floats) -> Floats:
            self._value(free)
            return self._gradient(free)

        steps = 1e-3 * np.eye(len(free))
        hessian = np.array([gradient_at(free + step) - gradient_at(free - step) for step in steps]) / 2e-3
        if not np.isfinite(hessian).all():
            return np.full_like(hessian, np.nan)
        jacobian = np.eye(len(free))
        jacobian[width:, width:] = np.tri(len(free) - width) * np.r_[1, np.exp(free[self.gaps])]
        return jacobian @ inverse_of((hessian + hessian.T) / 2) @ jacobian.T
