"""The multinomial logit likelihood, and Newton's method on it (Agresti, Categorical Data Analysis, 2013, chapter 8).

Coefficients have a row for each class but the first, whose scores are zero. Scores and probabilities have a row for
each class and a column for each observation, which keeps every operation on long runs of memory.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rlearn.arrays import Floats, Integers

# As R's nnet is observed to do with two classes: a score past 15 is a certainty, and a wrong one costs -log(1e-80).
_CERTAIN, _LEAST_PROBABILITY = 15.0, 1e-80
_EPSILON = float(np.finfo(float).eps)
_FLAT = 1e-13  # information below this is rounding error
_MOST_NEWTON_STEPS, _FEW_ROWS = 200, 2_000


def probabilities(scores: Floats, saturating: bool = False) -> Floats:
    """The probabilities of all classes. `saturating` is R's rule for two classes."""
    shares = _shifted(scores)
    np.exp(shares, out=shares)
    shares /= shares.sum(axis=0)
    return np.where(np.abs(scores) > _CERTAIN, np.rint(shares), shares) if saturating else shares


def _shifted(scores: Floats) -> Floats:
    """The scores of all classes, less the largest."""
    shifted = np.empty((len(scores) + 1, scores.shape[1]))
    np.negative(scores.max(axis=0, initial=0), out=shifted[0])
    np.add(scores, shifted[0], out=shifted[1:])
    return shifted


class _Run:
    """Some observations that fit the cache. `x` has a row for each predictor."""

    def __init__(self, x: Floats, codes: Integers, weights: Floats, classes: int) -> None:
        self.x, self.codes, self.weights = x, codes, weights
        self.observed = codes.astype(np.intp) * len(codes) + np.arange(len(codes))
        self.counts = (codes == np.arange(1, classes)[:, None]) * weights
        self.shares: Floats = np.empty((0, 0))

    def loss(self, coefficients: Floats, saturating: bool) -> float:
        """The negative log-likelihood. It leaves the probabilities in `shares`."""
        if saturating:
            self.shares = probabilities(coefficients @ self.x, saturating)
            return -self._total(np.log(np.maximum(self.shares.take(self.observed), _LEAST_PROBABILITY)))
        self.shares = shares = _shifted(coefficients @ self.x)
        own = shares.take(self.observed)
        totals = np.exp(shares, out=shares).sum(axis=0)
        shares /= totals
        return self._total(np.log(totals) - own)

    def _total(self, losses: Floats) -> float:
        """Small data are summed in R's order, row by row: near the optimum, rounding decides the last step."""
        return float((losses * self.weights).cumsum()[-1] if len(losses) < _FEW_ROWS else losses @ self.weights)

    def gradient(self) -> Floats:
        return ((self.shares[1:] * self.weights - self.counts) @ self.x.T).ravel()

    def information(self, basis: Floats) -> Floats:
        z, shares = basis.T @ self.x * np.sqrt(self.weights), self.shares
        spread = (shares[1:, None] * z).reshape(-1, z.shape[1])
        information = -(spread @ spread.T)
        for k in range(1, len(shares)):
            own = slice((k - 1) * len(z), k * len(z))
            scaled = z * np.sqrt(shares[k] * (1 - shares[k]))
            information[own, own] = scaled @ scaled.T
        return information


class Likelihood:
    """The negative log-likelihood plus `decay` times the sum of squared coefficients, which come as one vector.

    `gradient` and `information` refer to the point last given to `value`.
    """

    def __init__(
        self, chunks: Iterable[tuple[slice, Floats]], codes: Integers, weights: Floats, classes: int, decay: float
    ) -> None:
        self.runs = [_Run(chunk.T.copy(), codes[rows], weights[rows], classes) for rows, chunk in chunks]
        self.shape, self.decay, self.total_weight = (classes - 1, len(self.runs[0].x)), decay, float(weights.sum())
        self.rows = len(codes)
        self._losses = np.zeros(len(self.runs))
        self._tangents: tuple[Floats, float, Floats, Floats] | None = None

    def value(self, point: Floats, saturating: bool = False) -> float:
        self._tangents = None
        return self.trial_value(point, saturating)

    def trial_value(self, point: Floats, saturating: bool = False) -> float:
        """The value, or infinity as soon as it must exceed that at the last gradient.

        Each run's loss is convex, so it lies above its tangent there. Most trial steps of a line search are far too
        long, and the first few runs prove it.
        """
        coefficients, penalty = point.reshape(self.shape), self.decay * float(point @ point)
        ceiling, losses = math.inf, np.zeros(len(self.runs))
        if self._tangents is not None and not saturating and len(self.runs) > 1:
            origin, ceiling, heights, slopes = self._tangents
            losses = heights + slopes @ (point - origin)
        for position, run in enumerate(self.runs):
            losses[position] = run.loss(coefficients, saturating)
            if (value := float(losses.sum()) + penalty) > ceiling:
                return math.inf
        self._losses = losses
        return value

    def gradient(self, point: Floats) -> Floats:
        slopes = np.array([run.gradient() for run in self.runs])
        self._tangents = point, self._losses.sum() + self.decay * float(point @ point), self._losses, slopes
        return slopes.sum(axis=0) + 2 * self.decay * point

    def information(self, basis: Floats) -> Floats:
        """The Hessian without the penalty, for the predictors `x @ basis`."""
        return sum((run.information(basis) for run in self.runs[1:]), self.runs[0].information(basis))

    def sample(self, rows: int) -> "Likelihood":
        """The likelihood of about this many rows, evenly spread."""
        step = max(self.rows // rows, 1)
        parts = [(run.x[:, ::step], run.codes[::step], run.weights[::step]) for run in self.runs]
        x, codes, weights = (np.concatenate(part, axis=-1) for part in zip(*parts, strict=True))
        return Likelihood([(slice(None), x.T)], codes, weights, self.shape[0] + 1, 0)

    def covariance(self, basis: Floats) -> Floats:
        """The inverse of the information. Directions with none get a huge variance."""
        sizes, axes = np.linalg.eigh(self.information(basis))
        sizes = np.maximum(sizes, _EPSILON * max(sizes[-1], _FLAT))
        root = np.kron(np.eye(self.shape[0]), basis) @ axes / np.sqrt(sizes)
        return root @ root.T

    def truncated_covariance(self) -> tuple[Floats, int]:
        """R's generalised inverse of the information, which gives no variance to weak directions; and its rank."""
        sizes, axes = np.linalg.eigh(self.information(np.eye(self.shape[1])))
        kept = sizes > _EPSILON**0.5 * max(sizes[-1], 0)
        root = axes[:, kept] / np.sqrt(sizes[kept])
        return root @ root.T, int(kept.sum())

    def is_negligible(self, gain: float, value: float) -> bool:
        return gain < 1e-8 * self.total_weight / self.rows + 1e-13 * value

    def largest_score(self, point: Floats) -> float:
        return max(np.abs(point.reshape(self.shape) @ run.x[:, run.weights > 0]).max(initial=0) for run in self.runs)


@dataclass(frozen=True, eq=False)
class Optimum:
    """The best fit. If the classes are `separated` none exists, and `point` only comes close to the limiting value."""

    point: Floats
    value: float
    separated: bool


def damped(likelihood: Likelihood, point: Floats, value: float, step: Floats) -> tuple[Floats, float] | None:
    """The point and value after as much of the step as does no harm. None if even a tiny part does."""
    length = 1.0
    while length > 1e-15:
        found = likelihood.trial_value(point + length * step)
        if found <= value:
            return point + length * step, found
        length /= 4
    return None


def newton(likelihood: Likelihood, start: Floats, basis: Floats, enough: float = 0.0) -> Optimum:
    """Damped Newton steps, in a `basis` that makes the predictors orthonormal, so that their scales do not matter.

    Near a finite optimum the steps vanish. Under separation they keep moving some scores by about 1, for no gain.
    If a small first step promises to gain less than `enough`, `start` is returned.
    """
    expand = np.kron(np.eye(likelihood.shape[0]), basis)
    penalty = 2 * likelihood.decay * expand.T @ expand if likelihood.decay else 0
    point, value = start, likelihood.value(start)
    unit = likelihood.total_weight / likelihood.rows
    for _ in range(_MOST_NEWTON_STEPS):
        slope = expand.T @ likelihood.gradient(point)
        sizes, axes = np.linalg.eigh(likelihood.information(basis) + penalty)
        direction = -axes @ (slope @ axes / np.maximum(sizes, _FLAT * unit))
        gain, step = -float(slope @ direction) / 2, expand @ direction
        drifting = likelihood.largest_score(step) > 0.1 or sizes[0] < _FLAT * unit
        if gain < enough and not drifting:
            break
        enough = 0.0
        if (found := damped(likelihood, point, value, step)) is None:
            break
        point, value = found
        if likelihood.is_negligible(gain, value):
            break
    return Optimum(point, value, separated=bool(drifting) and not likelihood.decay)
