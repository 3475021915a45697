"""Additive models by backfitting within local scoring (Hastie and Tibshirani, 1990, chapters 4 and 6).

All linear parts are fitted together by least squares, and each smoother adds only what is not linear. The stopping
rules, the pooling of ties and the range of the search for a spline's df were fitted to R's observed output.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_array

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.engines import splines
from rlearn.engines.least_squares import Solution, solve, triangular_factor
from rlearn.engines.loess import Smoother
from rlearn.engines.scoring import Fit, Problem
from rlearn.errors import DataError
from rlearn.report.numbers import signif

_TIE_DIGITS = 6


class Shape(Protocol):
    def values(self, at: Floats, /) -> Floats: ...


class Linear:
    """Weighted least squares on fixed columns, for many responses."""

    def __init__(self, columns: Floats, weights: Floats) -> None:
        self.columns, self.weights = columns, weights
        scaled = np.zeros((len(columns), columns.shape[1] + 1), order="F")
        np.multiply(columns, np.sqrt(weights)[:, None], out=scaled[:, :-1])
        self._solution = solve(triangular_factor([scaled]))
        self._root = self._solution.spread(self._solution.inverse)
        self._axes = np.asfortranarray(columns @ self._root)

    def effects(self, y: Floats) -> Floats:
        return (self.weights * y) @ self._axes

    def fitted(self, y: Floats) -> Floats:
        return self._axes @ self.effects(y)

    def coefficients(self, y: Floats) -> Floats:
        return self._root @ self.effects(y)

    def unit_leverages(self) -> Floats:
        return np.einsum("ij,ij->i", self._axes, self._axes)

    def solution(self, y: Floats) -> Solution:
        return replace(self._solution, effects=self.effects(y), rss=float(self.weights @ (y - self.fitted(y)) ** 2))


@dataclass(frozen=True, eq=False)
class Smooth:
    """The nonlinear part of a fitted term: a `shape` in the first `width` columns, less its `linear` part.

    `values` and their unscaled `variances` are those of the training rows. `chisq` is the score statistic.
    """

    shape: Shape
    width: int
    linear: Floats
    values: Floats
    variances: Floats
    df: float
    chisq: float

    def at(self, columns: Floats) -> Floats:
        return self.shape.values(columns[:, : self.width]).ravel() - self.linear[0] - columns @ self.linear[1:]


class Term:
    """A smooth term while it is fitted. It works on the distinct rows of its first `width` columns."""

    def __init__(self, columns: Floats, width: int) -> None:
        self.width = width
        rounded = np.column_stack([_rounded(column) for column in columns.T[:width]])
        self.group, first = _ties(rounded)
        self.at = rounded[first]
        self._columns = np.column_stack([np.ones(len(first)), self.at, columns[first, width:]])

    def weigh(self, weights: Floats) -> None:
        """Prepare to smooth under these weights of the rows."""
        self.weights = np.bincount(self.group, weights)
        self._linear = Linear(self._columns, self.weights)
        self._prepare()

    def nonlinear(self, weighted_y: Floats) -> Floats:
        self._totals = np.bincount(self.group, weighted_y)
        self._fitted = self._smoothed()
        return (self._fitted - self._linear.fitted(self._fitted))[self.group]

    def finished(self, values: Floats, chisq: float) -> Smooth:
        variances = self._unit_leverages() - self._linear.unit_leverages()
        df = float(self.weights @ variances)
        linear = self._linear.coefficients(self._fitted)
        return Smooth(self._shape(), self.width, linear, values, variances[self.group], df, chisq)

    def _prepare(self) -> None:
        raise NotImplementedError

    def _smoothed(self) -> Floats:
        raise NotImplementedError

    def _unit_leverages(self) -> Floats:
        raise NotImplementedError

    def _shape(self) -> Shape:
        raise NotImplementedError


def _rounded(column: Floats) -> Floats:
    """Six digits, as in R, except where a large mean would leave too few of them to tell values apart."""
    return column if np.abs(column).max() > 1000 * np.ptp(column) else signif(column, _TIE_DIGITS)


def _ties(x: Floats) -> tuple[Integers, Integers]:
    """Each row's place among the distinct rows in increasing order, and a row for each of those."""
    codes = np.zeros(len(x), np.intp)
    for column in x.T:
        distinct, places = np.unique(column, return_inverse=True)
        codes = np.unique(codes * len(distinct) + places, return_inverse=True)[1] if codes.any() else places
    first = np.empty(codes.max() + 1, np.intp)
    first[codes] = np.arange(len(x))
    return codes, first


class Spline(Term):
    """A smoothing spline with `df` degrees of freedom besides the constant or, without those, at `spar`.

    Beside a local regression, R fits at the last `spar` that its search tried, and otherwise at the best.
    """

    is_beside_loess = False

    def __init__(self, columns: Floats, df: float | None, spar: float | None) -> None:
        super().__init__(columns, 1)
        count = len(self.at)
        if count < 4:
            raise DataError(f"a spline needs four distinct values, but there are {count}. Use the variable as it is.")
        if df is not None and df > count - 1:
            raise DataError(f"df must be below the number of distinct values, which is {count}.")
        self._df, self._spar = df, spar
        knots = splines.knot_count(count)
        self._basis = splines.Basis(self.at[:, 0], np.arange(knots) * (count - 1) // (knots - 1))

    def _prepare(self) -> None:
        weighted = splines.Weighted(self._basis, self.weights)
        if self._df is None:
            assert self._spar is not None
            spar = self._spar
        else:
            search = weighted.search_for_df(self._df + 1, high=2)
            spar = search.last if self.is_beside_loess else search.best
        self._smoother = weighted.penalised(weighted.lambda_at(spar))

    def _smoothed(self) -> Floats:
        return self._basis.matrix @ self._smoother.coefficients(self._totals)

    def _unit_leverages(self) -> Floats:
        return self._smoother.unit_leverages()

    def _shape(self) -> Shape:
        return self._basis.curve(self._smoother.coefficients(self._totals))


@dataclass(frozen=True, eq=False)
class _Surface(Smoother):
    """A loess that goes on beyond its data, and that can be applied to many responses."""

    def _covers(self, at: Floats) -> Booleans:
        return np.ones(len(at), bool)

    def blending(self) -> dict[tuple[float, ...], tuple[Integers, Floats]]:
        """For each corner, the rows that it serves, and the shares of its value and slopes there."""
        joined = {}
        for point, uses in self._uses().items():
            joined[point] = np.concatenate([rows for rows, _ in uses]), np.hstack([shares for _, shares in uses])
        return joined

    def operators(self, points: Sequence[tuple[float, ...]]) -> list:
        return [self._local_fit(point) for point in points]


class Local(Term):
    """A local regression. Its cells do not depend on the weights, nor its local fits on the response."""

    def __init__(self, columns: Floats, width: int, span: float, degree: int) -> None:
        super().__init__(columns, width)
        ones = np.ones(len(self.at))
        self._surface = _Surface(self.at, ones, ones, span, degree, "interpolate", "exact", 0.2)
        if self._surface.neighbours <= columns.shape[1] + 1 or not np.ptp(self.at, axis=0).all():
            raise DataError(
                f"a span of {span:g} leaves too few of the {len(self.at):,} distinct values for each local fit. "
                "Use a larger span, a lower degree, or the variable as it is."
            )
        self._blending = self._surface.blending()

    def _prepare(self) -> None:
        self._surface = replace(self._surface, weights=self.weights)
        self._fits = self._surface.operators(list(self._blending))
        if not all(np.isfinite(fit.operator).all() for fit in self._fits):
            raise DataError("A local fit has no rows of positive weight near it. Use a larger span.")

    @functools.cached_property
    def _shares(self) -> csr_array:
        """From the values and slopes at all corners to the fitted values."""
        count = 1 + self.width
        rows = np.concatenate([np.tile(served, count) for served, _ in self._blending.values()])
        shares = np.concatenate([shares.ravel() for _, shares in self._blending.values()])
        lengths = np.repeat([len(served) for served, _ in self._blending.values()], count)
        return csr_array((shares, rows, np.append(0, lengths.cumsum())), (len(lengths), len(self.at))).T

    def _means(self) -> Floats:
        return np.divide(self._totals, self.weights, out=np.zeros(len(self.at)), where=self.weights > 0)

    def _smoothed(self) -> Floats:
        means = self._means()
        return self._shares @ np.concatenate([fit.operator @ means[fit.near] for fit in self._fits])

    def _unit_leverages(self) -> Floats:
        leverages = np.zeros(len(self.at))
        for fit, (served, shares) in zip(self._fits, self._blending.values(), strict=True):
            leverages[served] += np.einsum("ij,ij->j", fit.weights_of(served), shares)
        return np.divide(leverages, self.weights, out=np.zeros(len(self.at)), where=self.weights > 0)

    def _shape(self) -> Shape:
        return replace(self._surface, y=self._means())


class Backfitted(NamedTuple):
    """`target` is what the linear parts were last fitted to: the response less the nonlinear parts."""

    target: Floats
    residuals: Floats
    passes: int
    converged: bool


def _backfit(linear: Linear, terms: Sequence[Term], parts: Floats, y: Floats, epsilon: float, most: int) -> Backfitted:
    """Update the nonlinear `parts` in place, each from what the others leave of `y`."""
    weights = linear.weights
    total = parts.sum(axis=0)
    passes, converged = 0, False
    while passes < most and not converged:
        target = y - total
        residuals = target - linear.fitted(target)
        change = 0.0
        for term, part in zip(terms, parts, strict=True):
            step = term.nonlinear(weights * (residuals + part)) - part
            part += step
            residuals -= step
            change += weights @ step**2
        total = parts.sum(axis=0)
        converged = change / weights.sum() <= epsilon**2 * (weights @ total**2)
        passes += 1
    return Backfitted(target, residuals, passes, converged)


class AdditiveFit(NamedTuple):
    """`scoring` has the linear coefficients, and the whole additive predictor. `passes` counts the last backfit's."""

    scoring: Fit
    smooths: list[Smooth]
    passes: int


def _deviance(problem: Problem, eta: Floats) -> float:
    mu = problem.link.mean(eta)
    deviance = float(problem.deviances(mu).sum())
    if not (math.isfinite(deviance) and problem.link.allowed(eta).all() and problem.variance.allowed(mu).all()):
        raise DataError("The fit left the range of means that this family and link allow. Choose another link.")
    return deviance


@np.errstate(all="ignore")
def local_scoring(
    problem: Problem, design: Floats, terms: Sequence[Term], eta: Floats, bf_epsilon: float, bf_maxit: int
) -> AdditiveFit:
    """Backfit the working response, from the predictor `eta`, until the deviance settles."""
    for term in terms:
        if isinstance(term, Spline):
            term.is_beside_loess = any(isinstance(other, Local) for other in terms)
    offset = 0.0 if problem.offset is None else problem.offset
    parts = np.zeros((len(terms), len(eta)))
    deviance, weights = _deviance(problem, eta), np.empty(0)
    iterations, converged = 0, False
    while iterations < problem.maxit and not converged:
        slope, mu = problem.link.slope(eta), problem.link.mean(eta)
        earlier, weights = weights, problem.weights * slope**2 / problem.variance.at(mu)
        if not np.array_equal(earlier, weights):
            linear = Linear(design, weights)
            for term in terms:
                term.weigh(weights)
        working = eta - offset + (problem.y - mu) / slope
        fit = _backfit(linear, terms, parts, working, bf_epsilon, bf_maxit)
        eta = working - fit.residuals + offset
        before, deviance = deviance, _deviance(problem, eta)
        converged = abs(before - deviance) / (before + 0.1) < problem.epsilon
        iterations += 1
    smooths = []
    for term, part in zip(terms, parts, strict=True):
        without = fit.residuals + part
        without -= linear.fitted(without)
        smooths.append(term.finished(part, float(weights @ (without**2 - fit.residuals**2))))
    drifting = bool(len(earlier) and (weights < earlier / 2).any())
    scoring = Fit(
        linear.solution(fit.target), eta, fit.residuals, weights, deviance, iterations, converged, False, drifting
    )
    return AdditiveFit(scoring, smooths, fit.passes)
