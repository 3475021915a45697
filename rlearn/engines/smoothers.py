"""The smoothers that backfitting calls (Hastie, 1992, in Statistical Models in S). Each gives only what is not linear.

The handling of ties, and the range of the search for a spline's df, were fitted to R's observed output.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.engines import splines
from rlearn.engines.cells import Cell, Point
from rlearn.engines.least_squares import Solution, solve, triangular_factor
from rlearn.engines.loess import Smoother, _LocalFit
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
    """A smooth term while it is fitted. It smooths its first `width` columns. Ties in a single one are pooled."""

    def __init__(self, columns: Floats, width: int) -> None:
        self.width = width
        rounded = np.column_stack([_rounded(column) for column in columns.T[:width]])
        if width == 1:
            _, first, self.group = np.unique(rounded[:, 0], return_index=True, return_inverse=True)
        else:
            first = self.group = np.arange(len(columns))
        self.at = rounded[first]
        self._columns = np.column_stack([np.ones(len(first)), self.at, columns[first, width:]])

    def weigh(self, weights: Floats) -> None:
        """Prepare to smooth under these weights of the rows."""
        self.weights = np.bincount(self.group, weights).astype(float, copy=False)
        self._linear = Linear(self._columns, self.weights)
        self._prepare()

    def nonlinear(self, weighted_y: Floats) -> Floats:
        self._totals = np.bincount(self.group, weighted_y).astype(float, copy=False)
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


def _around_median(values: list[float]) -> list[int]:
    """An order with the median in its place, by Floyd and Rivest's (1975) partition, which decides where ties fall."""
    order = list(range(len(values)))
    middle, left, right = (len(values) - 1) // 2, 0, len(values) - 1

    def swap(one: int, other: int) -> None:
        order[one], order[other] = order[other], order[one]

    while left < right:
        pivot, up, down = values[order[middle]], left, right
        swap(left, middle)
        if values[order[right]] > pivot:
            swap(left, right)
        while up < down:
            swap(up, down)
            up, down = up + 1, down - 1
            while values[order[up]] < pivot:
                up += 1
            while values[order[down]] > pivot:
                down -= 1
        if values[order[left]] == pivot:
            swap(left, down)
        else:
            down += 1
            swap(down, right)
        if down <= middle:
            left = down + 1
        if down >= middle:
            right = down - 1
    return order


def _cells(columns: Floats, low: Floats, high: Floats, most: int) -> Cell:
    """Cells cut at medians. Unlike in `loess`, rows that tie with a median fall on both sides of it."""
    if columns.shape[1] <= most:
        return Cell(low, high)
    axis = int(np.ptp(columns, axis=1).argmax())
    columns = columns.take(_around_median(columns[axis].tolist()), axis=1)
    count = (columns.shape[1] + 1) // 2
    cut = float(columns[axis, count - 1])
    if cut in (low[axis], high[axis]):
        return Cell(low, high)
    while count > 1 and columns[axis, count - 2] == cut:
        count -= 1
    along = np.arange(len(low)) == axis
    lower = _cells(columns[:, :count], low, np.where(along, cut, high), most)
    upper = _cells(columns[:, count:], np.where(along, cut, low), high, most)
    return Cell(low, high, axis, cut, (lower, upper))


@dataclass(frozen=True, eq=False)
class _Surface(Smoother):
    """A loess that goes on beyond its data, and that can be applied to many responses."""

    @functools.cached_property
    def _tree(self) -> Cell:
        tree = super()._tree
        if self.x.shape[1] == 1:
            return tree
        return _cells(self.x.T, tree.low, tree.high, max(math.floor(len(self.x) * self.span * self.cell), 1))

    def _covers(self, at: Floats) -> Booleans:
        return np.ones(len(at), bool)

    def blending(self) -> dict[Point, tuple[Integers, Floats]]:
        """For each corner, the rows that it serves, and the shares of its value and slopes there."""
        joined = {}
        for point, uses in self._uses().items():
            joined[point] = np.concatenate([rows for rows, _ in uses]), np.hstack([shares for _, shares in uses])
        return joined

    def operators(self, points: Sequence[Point]) -> list[_LocalFit]:
        return [self._local_fit(point) for point in points]


class Local(Term):
    """A local regression. Its cells do not depend on the weights, nor its local fits on the response."""

    def __init__(self, columns: Floats, width: int, span: float, degree: int) -> None:
        super().__init__(columns, width)
        ones = np.ones(len(self.at))
        self._surface = _Surface(self.at, ones, ones, span, degree, "interpolate", "exact", 0.2)
        if self._surface.neighbours <= columns.shape[1] + 1 or not np.ptp(self.at, axis=0).all():
            raise DataError(
                f"a span of {span:g} leaves too few of the {len(self.at):,} values for each local fit. "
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
