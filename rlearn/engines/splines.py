"""Cubic smoothing splines, after R's help page for `smooth.spline`.

Leverages come from the band of an inverse (Hutchinson and de Hoog, 1985), and the smoothing parameter from Brent's
(1973) search. The count of knots, the ratio of traces and the penalty's third were fitted to R's observed output.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.interpolate import BSpline
from scipy.linalg import lapack
from scipy.sparse import csr_array

from rlearn.arrays import Floats, Integers
from rlearn.errors import DataError

_THIRD = 0.333  # with the exact third, lambda differs from R's in the fourth digit
_GOLDEN = (3 - math.sqrt(5)) / 2
_TOLERANCE, _RELATIVE, _MOST_STEPS = 1e-4, 2e-8, 500
_WORST = 1e300


def knot_count(n: int) -> int:
    """The knots for `n` distinct values, by a rule fitted to the sizes at which R was observed to gain a knot.

    Every value is a knot up to 49. Between the landmarks, the size that gains a knot is linear in the log of the
    knot's number. After the last, the gains come 1, 32, 243, ... values later, which are the fifth powers.
    """
    landmarks = {50: 50.001, 100: 200.001, 140: 800, 200: 3200}  # the first two gains come just after a round size
    early = np.arange(1, 50)
    middle = np.interp(np.log(np.arange(50, 201)), np.log(list(landmarks)), list(landmarks.values()))
    late = middle[-1] + np.arange(1, 100) ** 5
    return int(np.count_nonzero(np.concatenate([early, middle, late]) <= n))


@dataclass(frozen=True, eq=False)
class Curve:
    """A cubic spline on `low` to `low + width`, whose knots are scaled to 0 to 1. Beyond that, it goes on straight."""

    knots: Floats
    coefficients: Floats
    low: float
    width: float

    def values(self, x: Floats, deriv: int = 0) -> Floats:
        spline = BSpline(self.knots, self.coefficients, 3)
        unit = (x.ravel() - self.low) / self.width
        inside = np.clip(unit, 0, 1)
        found = spline(inside, nu=deriv)
        beyond = np.flatnonzero((unit < 0) | (unit > 1))
        if deriv == 0:
            found[beyond] += (unit - inside)[beyond] * spline(inside[beyond], nu=1)
        elif deriv > 1:
            found[beyond] = 0
        return found / self.width**deriv


def _band(first: Integers, left: Floats, right: Floats, size: int) -> Floats:
    """The sum of outer products of runs of four values that start at `first`. Row d holds the d-th subdiagonal."""
    band = np.zeros((4, size))
    for row in range(4):
        for column in range(row + 1):
            band[row - column] += np.bincount(first + column, left[row] * right[column], size)
    return band


class Basis:
    """The B-splines at increasing, distinct values `at`, of which those in the places `chosen` are knots."""

    def __init__(self, at: Floats, chosen: Integers) -> None:
        self.low, self.width = float(at[0]), float(at[-1] - at[0])
        unit = (at - self.low) / self.width
        self.knots = np.concatenate([np.zeros(3), unit[chosen], np.ones(3)])
        self.size = len(chosen) + 2
        self.matrix: csr_array = BSpline.design_matrix(unit, self.knots, 3, extrapolate=True)
        self.transposed = self.matrix.T
        self.first = self.matrix.indices[::4].astype(np.intp)
        self.runs = np.ascontiguousarray(self.matrix.data.reshape(-1, 4).T)
        self.penalty = self._penalty()

    def _penalty(self) -> Floats:
        """The integrals of products of second derivatives, which are straight between knots."""
        inner = self.knots[3:-3]
        gaps, first = np.diff(inner), np.arange(len(inner) - 1)
        # Splines four apart never overlap, so four sums of them give every second derivative.
        bends = BSpline(self.knots, np.eye(4)[np.arange(self.size) % 4], 3)(inner, nu=2)
        which = (first + np.arange(4)[:, None]) % 4
        start = bends[first, which]
        change = bends[first + 1, which] - start
        from_start = _band(first, start * gaps, start + change / 2, self.size)
        return from_start + _band(first, change * gaps, start / 2 + change * _THIRD, self.size)

    def curve(self, coefficients: Floats) -> Curve:
        return Curve(self.knots, coefficients, self.low, self.width)


class Weighted:
    """A basis with a weight for each of its values."""

    def __init__(self, basis: Basis, weights: Floats) -> None:
        self.basis, self.weights = basis, weights
        self.gram = _band(basis.first, basis.runs * weights, basis.runs, basis.size)
        self.ratio = float(self.gram[0, 2:-3].sum() / basis.penalty[0, 2:-3].sum())

    def lambda_at(self, spar: float) -> float:
        return self.ratio * 256 ** (3 * spar - 1)

    def search(self, criterion: Callable[["Penalised"], float], high: float = 1.5) -> "Search":
        """The `spar` that minimises a criterion."""

        def at(spar: float) -> float:
            try:
                value = criterion(self.penalised(self.lambda_at(spar)))
            except DataError:
                return _WORST
            return value if value < _WORST else _WORST

        return minimise(at, -1.5, high)

    def search_for_df(self, df: float, high: float = 1.5) -> "Search":
        return self.search(lambda smoother: 3 + (smoother.trace - df) ** 2, high)

    def penalised(self, lambda_: float) -> "Penalised":
        factor, failed = lapack.dpbtrf(self.gram + lambda_ * self.basis.penalty, lower=1)
        if failed:
            raise DataError("The smoothing parameter is too small or too large for these values. Give another df.")
        return Penalised(self, lambda_, factor)


@dataclass(frozen=True, eq=False)
class Penalised:
    """The smoother at one `lambda_`. `factor` is the banded Cholesky factor of its equations."""

    weighted: Weighted
    lambda_: float
    factor: Floats

    def coefficients(self, totals: Floats) -> Floats:
        """The spline for these weighted sums of the response at each value."""
        return lapack.dpbtrs(self.factor, self.weighted.basis.transposed @ totals, lower=1)[0]

    @functools.cached_property
    def _inverse(self) -> Floats:
        """The band of the inverse. Its recurrence is itself a banded triangular system, so LAPACK runs the loop."""
        size = self.factor.shape[1]
        system = np.zeros((13, 4 * size + 12), order="F")
        for distance in range(4):
            for step in range(4):
                column = 4 * min(step, distance) + abs(step - distance)
                count = size - step
                system[12 + distance - column, column : column + 4 * count : 4] = self.factor[step, :count]
        known = np.zeros(4 * size)
        known[::4] = 1 / self.factor[0]
        return lapack.dtbtrs(system[:, : 4 * size], known)[0].reshape(size, 4).T

    @property
    def trace(self) -> float:
        products = (self._inverse * self.weighted.gram).sum(axis=1)
        return float(2 * products.sum() - products[0])

    def unit_leverages(self) -> Floats:
        """The leverage of each value for each unit of its weight."""
        basis = self.weighted.basis
        found = np.zeros(len(basis.first))
        for row in range(4):
            for column in range(row + 1):
                entries = self._inverse[row - column, column:].take(basis.first)
                found += (1 if row == column else 2) * entries * basis.runs[row] * basis.runs[column]
        return found


class Search(NamedTuple):
    """The `best` place found and its `value`. R's fit is at the place tried `last`, a hair's breadth off."""

    best: float
    value: float
    last: float
    steps: int


def _parabola_step(best: tuple[float, float], second: tuple[float, float], third: tuple[float, float]) -> float:
    """From the best point to the vertex of the parabola through all three."""
    near = (best[0] - second[0]) * (best[1] - third[1])
    far = (best[0] - third[0]) * (best[1] - second[1])
    if near == far:
        return math.inf
    return ((best[0] - second[0]) * near - (best[0] - third[0]) * far) / (2 * (far - near))


def minimise(criterion: Callable[[float], float], low: float, high: float) -> Search:
    """Brent's search by golden sections and parabolas. scipy's has another precision, and stops elsewhere."""
    tried = low + _GOLDEN * (high - low)
    best = second = third = (tried, criterion(tried))
    step = earlier = 0.0
    steps = 1
    while steps < _MOST_STEPS:
        x, middle = best[0], (low + high) / 2
        least = _RELATIVE * abs(x) + _TOLERANCE / 3
        if abs(x - middle) <= 2 * least - (high - low) / 2:
            break
        leap = _parabola_step(best, second, third) if abs(earlier) > least else math.inf
        if abs(leap) < abs(earlier) / 2 and low < x + leap < high:
            earlier, step = step, leap
            if min(x + leap - low, high - x - leap) < 2 * least:
                step = math.copysign(least, middle - x)
        else:
            earlier = (low if x >= middle else high) - x
            step = _GOLDEN * earlier
        tried = x + math.copysign(max(abs(step), least), step)
        point = (tried, criterion(tried))
        steps += 1
        if point[1] <= best[1]:
            low, high = (x, high) if tried >= x else (low, x)
            best, second, third = point, best, second
            continue
        low, high = (tried, high) if tried < x else (low, tried)
        if point[1] <= second[1] or second[0] == x:
            second, third = point, second
        elif point[1] <= third[1] or third[0] in (x, second[0]):
            third = point
    return Search(*best, tried, steps)
