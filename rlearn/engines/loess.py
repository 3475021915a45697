"""Local regression, after Cleveland and Grosse (1991), "Computational methods for local regression".

The surface is a weighted sum of local fits at the corners of a tree's cells, and each of those is a weighted sum of
the rows. So the exact trace and standard errors need no square matrix, and one method serves data of every size.
"""

import functools
import math
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.engines.cells import Cell, Point
from rlearn.engines.loess_freedom import approximate_trace, deltas
from rlearn.errors import DataError, LimitError, counted

MOST_DIRECT_PAIRS = 400_000_000
_WELL_CONDITIONED, _SINGULAR = 1e-6, 100 * np.finfo(float).eps
_REMEDY = "Use a larger span, a lower degree or fewer predictors."
_TOO_FEW = f"A local fit has too few distinct values of the predictors in its neighbourhood. {_REMEDY}"


class Statistics(NamedTuple):
    """What the smoother matrix says of a fit. `singular` marks a local fit that needed a pseudoinverse."""

    enp: float
    trace_hat: float
    one_delta: float
    two_delta: float
    singular: bool


def trimmed_deviations(x: Floats) -> Floats:
    """The standard deviation of each column without the lowest and the highest tenth of its values."""
    trim = math.ceil(0.1 * len(x))
    middle = np.sort(x, axis=0)[trim : len(x) - trim]
    return middle.std(axis=0, ddof=1) if len(middle) > 1 else np.zeros(x.shape[1])


class _LocalFit(NamedTuple):
    """The rows near a point, and their weights in the local fit's value there and then in each of its slopes."""

    near: Integers
    operator: Floats
    singular: bool

    def weights_of(self, rows: Integers) -> Floats:
        places = np.searchsorted(self.near, rows).clip(max=len(self.near) - 1)
        return self.operator.take(places, axis=1) * (self.near[places] == rows)


class _Pass(NamedTuple):
    """What one visit to each local fit finds. `corners` holds the value and slopes at each."""

    fitted: Floats
    trace: float
    singular: bool
    corners: dict[Point, Floats]


@dataclass(frozen=True, eq=False)
class Smoother:
    """A least-squares loess of `y` on the columns of `x`. It is fitted when first used, and again after unpickling."""

    x: Floats
    y: Floats
    weights: Floats
    span: float
    degree: int
    surface: str
    trace_hat: str
    cell: float

    @property
    def neighbours(self) -> int:
        return min(math.floor(len(self.x) * self.span + 1e-5), len(self.x))

    @property
    def fitted_values(self) -> Floats:
        return self._pass.fitted

    @functools.cached_property
    def statistics(self) -> Statistics:
        rows, width = self.x.shape
        trace = self._pass.trace
        if self.trace_hat == "approximate" and self.surface == "interpolate":
            trace = approximate_trace(self.span, self.degree, width)
        one, two = deltas(trace, rows, self.degree, width)
        return Statistics(one + 2 * trace - rows, trace, one, two, self._pass.singular)

    def values(self, at: Floats) -> Floats:
        """The surface at these points. An interpolated one is NaN outside the range of the data."""
        if self.surface == "direct":
            self._check_pairs(len(at), 'Use surface="interpolate".')
            return np.array([fit.operator[0] @ self.y[fit.near] for fit in map(self._local_fit, at)])
        found, inside = np.full(len(at), np.nan), np.flatnonzero(self._covers(at))
        for rows, shares in self._tree.shares(at[inside]):
            found[inside[rows]] = sum(self._corner(point) @ share for point, share in shares.items())
        return found

    def unit_errors(self, at: Floats, weights: Floats) -> Floats:
        """Standard errors of the surface at these points, if the rows have variances 1 / `weights`."""
        variances = np.divide(1, weights, out=np.zeros(len(weights)), where=weights > 0)
        if self.surface == "direct":
            self._check_pairs(len(at), "Ask for standard errors at fewer points, such as a grid.")
            return np.sqrt([fit.operator[0] ** 2 @ variances[fit.near] for fit in map(self._local_fit, at)])
        found, inside = np.full(len(at), np.nan), np.flatnonzero(self._covers(at))
        local_fit = functools.lru_cache(2 << at.shape[1])(self._local_fit)  # successive leaves share corners
        deviations = np.sqrt(variances)
        for rows, shares in self._tree.shares(at[inside]):
            operators = np.zeros((len(shares), 1 + at.shape[1], len(self.x)))
            for operator, fit in zip(operators, map(local_fit, shares), strict=True):
                operator[:, fit.near] = fit.operator * deviations[fit.near]
            stacked, basis = operators.reshape(-1, len(self.x)), np.concatenate(list(shares.values()))
            found[inside[rows]] = np.sqrt(np.einsum("ij,ij->j", stacked @ stacked.T @ basis, basis).clip(0))
        return found

    @functools.cached_property
    def _tree(self) -> Cell:
        most = max(math.floor(len(self.x) * self.span * self.cell), 1)
        self._check_pairs(len(self.x) // most // 5, "Use a larger span or cell.")
        return Cell.around(self.x, most)

    @functools.cached_property
    def _columns(self) -> Floats:
        return np.ascontiguousarray(self.x.T)

    @functools.cached_property
    def _pass(self) -> _Pass:
        rows, width = self.x.shape
        if self.neighbours <= (terms := math.comb(width + self.degree, width)):
            raise DataError(
                f"A span of {self.span:g} leaves {counted(self.neighbours, 'row')} of {rows:,} for each local fit, "
                f"which needs more than {terms}. {_REMEDY if rows > terms else 'More rows are needed.'}"
            )
        fitted, trace, singular = np.zeros(rows), 0.0, False
        corners: dict[Point, Floats] = {}
        for point, uses in self._uses().items():
            fit = self._local_fit(point)
            corners[point] = fit.operator @ self.y[fit.near]
            singular |= fit.singular
            for served, share in uses:
                fitted[served] += corners[point] @ share
                trace += float(np.vdot(fit.weights_of(served), share))
        if not (np.isfinite(fitted).all() and trace > 0):
            raise DataError(_TOO_FEW)
        return _Pass(fitted, trace, singular, corners)

    def _uses(self) -> dict[Point, list[tuple[Integers, Floats]]]:
        """For each local fit, the rows whose fitted values it enters, and the shares of its value and slopes there."""
        uses: dict[Point, list[tuple[Integers, Floats]]] = defaultdict(list)
        if self.surface == "direct":
            self._check_pairs(len(self.x), 'Use surface="interpolate".')
            value_only = np.eye(1 + self.x.shape[1], 1)
            for row, place in enumerate(self.x.tolist()):
                uses[tuple(place)].append((np.array([row]), value_only))
            return uses
        for rows, shares in self._tree.shares(self.x):
            for point, share in shares.items():
                uses[point].append((rows, share))
        return uses

    def _corner(self, point: Point) -> Floats:
        """A value and slopes. The corners of a cell without rows are fitted when a prediction first needs them."""
        known = self._pass.corners
        if point not in known:
            fit = self._local_fit(point)
            known[point] = fit.operator @ self.y[fit.near]
        return known[point]

    def _covers(self, at: Floats) -> Booleans:
        return ((at >= self.x.min(axis=0)) & (at <= self.x.max(axis=0))).all(axis=1)

    def _local_fit(self, point: Point | Floats) -> _LocalFit:
        width = len(point)
        offsets = self._columns - np.array(point)[:, None]
        squares = np.einsum("ij,ij->j", offsets, offsets)
        reach = np.partition(squares, self.neighbours - 1)[self.neighbours - 1] * max(1, self.span)
        near = np.flatnonzero((squares < reach) & (self.weights > 0))
        if not len(near):
            return _LocalFit(np.zeros(1, np.intp), np.full((1 + width, 1), np.nan), True)
        shares = squares[near] / reach
        kernel = 1 - shares * np.sqrt(shares)
        roots = kernel * np.sqrt(kernel * self.weights[near])
        factors = [1.0, *offsets.take(near, axis=1)]
        terms = combinations_with_replacement(factors, self.degree)
        design = np.array([functools.reduce(np.multiply, term, roots) for term in terms])
        solution, singular = _leading_solution(design, 1 + width)
        operator = np.zeros((1 + width, len(near)))  # a local constant has no slopes
        operator[: len(solution)] = solution * roots
        return _LocalFit(near, operator, singular)

    def _check_pairs(self, points: int, remedy: str) -> None:
        if points * len(self.x) > MOST_DIRECT_PAIRS:
            raise LimitError(f"Weighing {len(self.x):,} rows for each of {points:,} points takes too long. {remedy}")


def _leading_solution(design: Floats, count: int) -> tuple[Floats, bool]:
    """The first rows of the pseudoinverse of `design.T` with columns of unit length, and whether it is singular."""
    gram = design @ design.T
    lengths = np.sqrt(gram.diagonal())[:, None]
    lengths[lengths == 0] = 1
    sizes, axes = np.linalg.eigh(gram / lengths / lengths.T)
    if sizes[0] > _WELL_CONDITIONED:
        axes /= lengths
        return (axes[:count] / sizes) @ axes.T @ design, False
    rows, sizes, axes = np.linalg.svd((design / lengths).T, full_matrices=False)
    kept = sizes > _SINGULAR * sizes[0]
    return (axes[kept].T / lengths / sizes[kept])[:count] @ rows[:, kept].T, bool(kept.sum() < len(design))


def smooth(first: Smoother, passes: int) -> tuple[Smoother, Floats, float]:
    """Fit again `passes - 1` times with bisquare weights. The scale then comes from Tukey's pseudovalues.

    Returns the last pass, its robustness weights, and the residual scale.
    """
    y, weights, last, robust = first.y, first.weights, first, np.ones(len(first.y))
    if not (first.statistics.one_delta > 0 and first.statistics.two_delta > 0):
        raise DataError(f"The local fits leave no degrees of freedom for the residuals. {_REMEDY}")
    residuals = y - first.fitted_values
    for _ in range(passes - 1):
        if (cutoff := 6 * np.median(np.abs(residuals))) <= 1e-12 * np.abs(y).max():
            break  # most rows are fitted exactly
        size = np.abs(residuals) / cutoff
        robust = np.where(size > 0.999, 0, np.where(size > 0.001, (1 - size**2) ** 2, 1))
        last = replace(first, weights=weights * robust)
        residuals = y - last.fitted_values
    if last is not first and (cutoff := 6 * np.median(np.abs(residuals) * np.sqrt(weights))) > 0:
        slope = np.mean(np.sqrt(robust) * (1 - 5 * weights * (residuals / cutoff) ** 2))
        pseudovalues = y - residuals + robust * residuals / slope
        residuals = pseudovalues - replace(first, y=pseudovalues).fitted_values
    return last, robust, math.sqrt(weights @ residuals**2 / first.statistics.one_delta)
