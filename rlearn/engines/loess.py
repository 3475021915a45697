"""Local regression by the netlib routines of Cleveland, Grosse and Shyu (1992), which R and scikit-misc both wrap.

scikit-misc is trusted only for a least-squares fit and its interpolation. It scrambles a matrix of predictors, takes
one robustness pass more than R, mishandles weights in predictions, and ends the process on an empty neighbourhood or
when it cannot reserve a square matrix of the rows. So large data are fitted here, by the same method.
"""

import functools
import math
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.engines.cells import Cell
from rlearn.errors import DataError, LimitError, counted

MOST_ROWS_FOR_EXACT_ERRORS, MOST_WEIGHTED_ROWS_FOR_EXACT_ERRORS = 5_000, 2_000
MOST_NETLIB_ROWS, MOST_DIRECT_PAIRS = 10_000, 400_000_000
_SAMPLE_ROWS = 5_000
_CELLS_PER_RUN = 2**22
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

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_netlib"}

    @property
    def neighbours(self) -> int:
        return math.floor(len(self.x) * self.span + 1e-5)

    @property
    def is_large(self) -> bool:
        return len(self.x) > MOST_NETLIB_ROWS

    @functools.cached_property
    def _netlib(self) -> tuple[Any, bool]:
        """scikit-misc's fit, and whether a local fit was singular. It raises R's warnings after it has finished."""
        from skmisc.loess import loess

        rows, width = self.x.shape
        if self.neighbours <= (terms := math.comb(width + self.degree, width)):
            raise DataError(
                f"A span of {self.span:g} leaves {counted(self.neighbours, 'row')} of {rows:,} for each local fit, "
                f"which needs more than {terms}. {_REMEDY if rows > terms else 'More rows are needed.'}"
            )
        options = {name: getattr(self, name) for name in ("span", "degree", "surface", "trace_hat", "cell")}
        fitted = loess(_by_columns(self.x), self.y.copy(), self.weights.copy(), normalize=False, **options)
        complaint = ""
        try:
            fitted.fit()
        except ValueError as error:
            complaint = str(error)
        if "k-d tree" in complaint:
            raise DataError(f'The surface has too many cells to interpolate. {_REMEDY} Or use surface="direct".')
        singular = "singularities" in complaint or "condition number" in complaint
        harmless = singular or not complaint or "trL<k" in complaint or "degree must be at least 1" in complaint
        if not (harmless and np.isfinite(fitted.outputs.fitted_values).all()):
            raise DataError(_TOO_FEW)
        return fitted, singular

    @functools.cached_property
    def fitted_values(self) -> Floats:
        found = self.values(self.x) if self.is_large else np.array(self._netlib[0].outputs.fitted_values)
        if np.isnan(found).any():
            raise DataError(_TOO_FEW)
        return found

    @functools.cached_property
    def statistics(self) -> "Statistics":
        """Those of large data come from a sample of the rows: they hardly depend on how many there are."""
        rows = len(self.x)
        if not self.is_large:
            fitted, singular = self._netlib
            found = fitted.outputs
            return Statistics(found.enp, found.trace_hat, found.one_delta, found.two_delta, singular)
        count = _SAMPLE_ROWS if self.span >= 0.05 else MOST_NETLIB_ROWS
        kept = np.argsort(self.x[:, 0])[np.linspace(0, rows - 1, count).astype(np.intp)]
        parts = {"x": self.x[kept], "y": self.y[kept], "weights": self.weights[kept]}
        small = Smoother(
            **parts, span=self.span, degree=self.degree, surface="interpolate", trace_hat="exact", cell=self.cell
        ).statistics
        return small._replace(one_delta=small.one_delta + rows - count, two_delta=small.two_delta + rows - count)

    @functools.cached_property
    def _cells(self) -> tuple[Cell, dict[tuple[float, ...], Floats]]:
        """The tree for large data, and the corners that have been fitted so far."""
        most = max(math.floor(len(self.x) * self.span * self.cell), 1)
        self._check_pairs(len(self.x) // most // 5, "Use a larger span or cell.")
        return Cell.around(self.x, most), {}

    def _corner(self, point: tuple[float, ...]) -> Floats:
        if point not in (known := self._cells[1]):
            near, operator = self._operator(np.array(point))
            known[point] = operator @ self.y[near]
        return known[point]

    def refitted(self, y: Floats, weights: Floats) -> "Smoother":
        """The same smoother for other data, without the costly statistics."""
        return replace(self, y=y, weights=weights, trace_hat="approximate")

    def values(self, at: Floats) -> Floats:
        """The surface at these points. An interpolated one is NaN outside the range of the data."""
        if self.surface == "direct":
            self._check_pairs(len(at), 'Use surface="interpolate".')
            return np.array([operator[0] @ self.y[near] for near, operator in map(self._operator, at)])
        found, inside = np.full(len(at), np.nan), self._covers(at)
        if self.is_large:
            found[inside] = self._cells[0].interpolate(at[inside], self._corner)
        elif inside.any():
            found[inside] = self._from_netlib(at[inside], errors=False)
        return found

    def _from_netlib(self, at: Floats, errors: bool) -> Floats:
        parts = []
        for run in np.array_split(at, 1 + len(at) * len(self.x) // _CELLS_PER_RUN):
            try:
                result = self._netlib[0].predict(_by_columns(run), stderror=errors)
            except ValueError:
                raise DataError(_TOO_FEW) from None
            parts.append(np.divide(result.stderr, result.residual_scale or 1) if errors else np.array(result.values))
        return np.concatenate(parts)

    def unit_errors(self, at: Floats, weights: Floats) -> Floats:
        """Standard errors if the rows have variances 1 / `weights`. On many rows, those of the direct surface."""
        self._check_pairs(len(at), "Ask for standard errors at fewer points, such as a grid.")
        found, inside, rows = np.full(len(at), np.nan), self._covers(at), len(self.x)
        if not len(at := at[inside]):
            return found
        variances = np.divide(1, weights, out=np.zeros(rows), where=weights > 0)
        plain = (weights == 1).all() and self.degree > 0 and not self.statistics.singular
        most = MOST_ROWS_FOR_EXACT_ERRORS if plain else MOST_WEIGHTED_ROWS_FOR_EXACT_ERRORS
        if self.surface == "direct" or rows > most:
            found[inside] = np.sqrt([row[0] ** 2 @ variances[near] for near, row in map(self._operator, at)])
        elif plain:
            found[inside] = self._from_netlib(at, errors=True)
        else:  # the smoother is linear, so smoothing each unit vector gives its matrix column by column
            columns = (self.refitted(np.eye(1, rows, row)[0], self.weights).values(at) for row in range(rows))
            found[inside] = np.sqrt(sum(column**2 * v for column, v in zip(columns, variances, strict=True)))
        return found

    def _covers(self, at: Floats) -> Booleans:
        return ((at >= self.x.min(axis=0)) & (at <= self.x.max(axis=0))).all(axis=1) | (self.surface == "direct")

    def _operator(self, point: Floats) -> tuple[Integers, Floats]:
        """The rows near a point, and their weights in the local fit's value there and then in each of its slopes."""
        distances, width = np.sqrt(((self.x - point) ** 2).sum(axis=1)), len(point)
        radius = np.partition(distances, self.neighbours - 1)[self.neighbours - 1]
        near = np.flatnonzero((distances < radius) & (self.weights > 0))
        if not len(near):
            return np.zeros(1, np.intp), np.full((1 + width, 1), np.nan)
        shares, x = distances[near] / radius, self.x[near].T
        kernel = 1 - shares * shares * shares
        kernel *= kernel * kernel * self.weights[near]
        centre, steps = x.mean(axis=1, keepdims=True), radius * np.eye(width)
        basis, here = self._monomials(x - centre), point[:, None] - centre
        slopes = (self._monomials(here + steps) - self._monomials(here - steps)) / (2 * radius)  # exact to degree 2
        weighted = basis * kernel
        gram, targets = weighted @ basis.T, np.hstack([self._monomials(here), slopes])
        lengths = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1))[:, None]
        solved = np.linalg.lstsq(gram / lengths / lengths.T, targets / lengths, rcond=1e-14)[0]
        return near, (solved / lengths).T @ weighted

    def _monomials(self, coordinates: Floats) -> Floats:
        ones = np.ones(coordinates.shape[1])
        terms = combinations_with_replacement([ones, *coordinates], self.degree)
        return np.array([functools.reduce(np.multiply, factors, ones) for factors in terms])

    def _check_pairs(self, points: int, remedy: str) -> None:
        if points * len(self.x) > MOST_DIRECT_PAIRS:
            raise LimitError(f"Weighing {len(self.x):,} rows for each of {points:,} points takes too long. {remedy}")


class Smooth(NamedTuple):
    """The last pass of a fit, its robustness weights, and the residual scale."""

    smoother: Smoother
    robust: Floats
    scale: float


def smooth(first: Smoother, passes: int) -> Smooth:
    """Fit again `passes - 1` times with bisquare weights. The scale then comes from Tukey's pseudovalues."""
    y, weights, last, robust = first.y, first.weights, first, np.ones(len(first.y))
    if not (first.statistics.one_delta > 0 and first.statistics.two_delta > 0):
        raise DataError(f"The local fits leave no degrees of freedom for the residuals. {_REMEDY}")
    residuals = y - first.fitted_values
    for _ in range(passes - 1):
        if (cutoff := 6 * np.median(np.abs(residuals))) <= 1e-12 * np.abs(y).max():
            break  # most rows are fitted exactly
        size = np.abs(residuals) / cutoff
        robust = np.where(size > 0.999, 0, np.where(size > 0.001, (1 - size**2) ** 2, 1))
        last = first.refitted(y, weights * robust)
        residuals = y - last.fitted_values
    if last is not first and (cutoff := 6 * np.median(np.abs(residuals) * np.sqrt(weights))) > 0:
        slope = np.mean(np.sqrt(robust) * (1 - 5 * weights * (residuals / cutoff) ** 2))
        pseudovalues = y - residuals + robust * residuals / slope
        residuals = pseudovalues - first.refitted(pseudovalues, weights).fitted_values
    return Smooth(last, robust, math.sqrt(weights @ residuals**2 / first.statistics.one_delta))


def _by_columns(x: Floats) -> Floats:
    """scikit-misc hands a matrix over row by row to routines that read it column by column."""
    return x.flatten(order="F").reshape(x.shape)
