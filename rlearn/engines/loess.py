"""Local regression by the netlib routines of Cleveland, Grosse and Shyu (1992), which R and scikit-misc both wrap.

scikit-misc is trusted only for a least-squares fit and its interpolation. It scrambles a matrix of predictors, takes
one robustness pass more than R, mishandles weights in predictions, and crashes on an empty neighbourhood.
"""

import functools
import math
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from rlearn.arrays import Booleans, Floats
from rlearn.errors import DataError, LimitError, counted

MOST_ROWS_FOR_EXACT_ERRORS, MOST_WEIGHTED_ROWS_FOR_EXACT_ERRORS = 5_000, 2_000
MOST_DIRECT_PAIRS = 400_000_000
_CELLS_PER_RUN = 2**22
_REMEDY = "Use a larger span, a lower degree or fewer predictors."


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
        return {name: value for name, value in vars(self).items() if name != "_fitted"}

    @property
    def neighbours(self) -> int:
        return math.floor(len(self.x) * self.span + 1e-5)

    @functools.cached_property
    def _fitted(self) -> Any:
        from skmisc.loess import loess

        rows, width = self.x.shape
        if self.neighbours <= (terms := math.comb(width + self.degree, width)):
            raise DataError(
                f"A span of {self.span:g} leaves {counted(self.neighbours, 'row')} of {rows:,} for each local fit, "
                f"which needs more than {terms}. {_REMEDY if rows > terms else 'More rows are needed.'}"
            )
        if self.surface == "direct":
            self._check_pairs(rows, 'Use surface="interpolate".')
        options = {name: getattr(self, name) for name in ("span", "degree", "surface", "trace_hat", "cell")}
        fitted = loess(_by_columns(self.x), self.y.copy(), self.weights.copy(), normalize=False, **options)
        _guarded(fitted.fit)
        return fitted

    def output(self, name: str) -> Any:
        """One of scikit-misc's results. Arrays are copied, since their memory belongs to the fit."""
        value = getattr(self._fitted.outputs, name)
        return np.array(value) if np.ndim(value) else float(value)

    def refitted(self, y: Floats, weights: Floats) -> "Smoother":
        """The same smoother for other data, without the costly statistics."""
        return replace(self, y=y, weights=weights, trace_hat="approximate")

    def values(self, at: Floats) -> Floats:
        """The surface at these points. An interpolated one is NaN outside the range of the data."""
        if self.surface == "direct":
            self._check_pairs(len(at), 'Use surface="interpolate".')
            return np.array([self._operator(point) @ self.y for point in at])
        found, inside = np.full(len(at), np.nan), self._covers(at)
        if inside.any():
            result = _guarded(self._fitted.predict, _by_columns(at[inside]))
            found[inside] = result.values
        return found

    def unit_errors(self, at: Floats, weights: Floats) -> Floats:
        """Standard errors if the rows have variances 1 / `weights`. On many rows, those of the direct surface."""
        self._check_pairs(len(at), "Ask for standard errors at fewer points, such as a grid.")
        found, inside, rows = np.full(len(at), np.nan), self._covers(at), len(self.x)
        if not len(at := at[inside]):
            return found
        variances, plain = np.divide(1, weights, out=np.zeros(rows), where=weights > 0), (weights == 1).all()
        most = MOST_ROWS_FOR_EXACT_ERRORS if plain else MOST_WEIGHTED_ROWS_FOR_EXACT_ERRORS
        if self.surface == "direct" or rows > most:
            found[inside] = np.sqrt([self._operator(point) ** 2 @ variances for point in at])
        elif plain:
            runs = np.array_split(at, 1 + len(at) * rows // _CELLS_PER_RUN)
            results = (_guarded(self._fitted.predict, _by_columns(run), stderror=True) for run in runs)
            found[inside] = np.concatenate([np.divide(r.stderr, r.residual_scale or 1) for r in results])
        else:  # the smoother is linear, so smoothing each unit vector gives its matrix column by column
            columns = (self.refitted(np.eye(1, rows, row)[0], self.weights).values(at) for row in range(rows))
            found[inside] = np.sqrt(sum(column**2 * v for column, v in zip(columns, variances, strict=True)))
        return found

    def _covers(self, at: Floats) -> Booleans:
        return ((at >= self.x.min(axis=0)) & (at <= self.x.max(axis=0))).all(axis=1) | (self.surface == "direct")

    def _operator(self, point: Floats) -> Floats:
        """The weight of each row in the local fit at one point."""
        distances = np.sqrt(((self.x - point) ** 2).sum(axis=1))
        radius = np.partition(distances, self.neighbours - 1)[self.neighbours - 1]
        near = np.flatnonzero((distances < radius) & (self.weights > 0))
        if not len(near):
            return np.full(len(self.x), np.nan)
        kernel = self.weights[near] * (1 - (distances[near] / radius) ** 3) ** 3
        offsets = np.column_stack([self.x[near].T, point]) - self.x[near].mean(axis=0)[:, None]
        factors = [np.ones(len(near) + 1), *offsets / radius]
        basis = np.array([np.prod(f, axis=0) for f in combinations_with_replacement(factors, self.degree) if f] or factors[:1])
        basis /= np.maximum(np.sqrt(basis[:, :-1] ** 2 @ kernel), 1e-150)[:, None]
        weighted, operator = basis[:, :-1] * kernel, np.zeros(len(self.x))
        operator[near] = np.linalg.lstsq(weighted @ basis[:, :-1].T, basis[:, -1], rcond=1e-14)[0] @ weighted
        return operator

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
    if not (first.output("one_delta") > 0 and first.output("two_delta") > 0):
        raise DataError(f"The local fits leave no degrees of freedom for the residuals. {_REMEDY}")
    residuals = first.output("fitted_residuals")
    for _ in range(passes - 1):
        if (cutoff := 6 * np.median(np.abs(residuals))) <= 1e-12 * np.abs(y).max():
            break  # most rows are fitted exactly
        size = np.abs(residuals) / cutoff
        robust = np.where(size > 0.999, 0, np.where(size > 0.001, (1 - size**2) ** 2, 1))
        last = first.refitted(y, weights * robust)
        residuals = last.output("fitted_residuals")
    if last is not first and (cutoff := 6 * np.median(np.abs(residuals) * np.sqrt(weights))) > 0:
        slope = np.mean(np.sqrt(robust) * (1 - 5 * weights * (residuals / cutoff) ** 2))
        residuals = first.refitted(y - residuals + robust * residuals / slope, weights).output("fitted_residuals")
    return Smooth(last, robust, math.sqrt(weights @ residuals**2 / first.output("one_delta")))


def _by_columns(x: Floats) -> Floats:
    """scikit-misc hands a matrix over row by row to routines that read it column by column."""
    return x.flatten(order="F").reshape(x.shape)


def _guarded(function: Any, *arguments: Any, **options: Any) -> Any:
    try:
        return function(*arguments, **options)
    except ValueError as error:
        if "k-d tree" in str(error):
            raise DataError(f'The surface has too many cells to interpolate. {_REMEDY} Or use surface="direct".') from None
        raise DataError(
            f"A local fit is singular: its neighbourhood has too few distinct values of the predictors. {_REMEDY}"
        ) from None
