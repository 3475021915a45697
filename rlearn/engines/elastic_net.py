"""Elastic-net paths on R's scale of lambda, with the stopping rules that `glmnet.control` documents.

They follow Friedman, Hastie and Tibshirani (2010), and were fitted to R's observed output where that differs.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.engines.penalised_problems import LeastSquares, Logistic, Multinomial, Poisson, Problem
from rlearn.engines.sparse_predictors import SparsePredictors, is_worth_keeping_sparse
from rlearn.errors import DataError
from rlearn.running import progress

Family: TypeAlias = Literal["gaussian", "binomial", "multinomial", "poisson"]

_INFINITE_LAMBDA = 9.9e35
_LEAST_ALPHA = 1e-3  # ridge has no lambda that empties the model, so its path starts where this alpha's would
_FEWEST_LAMBDAS = 5
_MOST_EXPLAINED = 0.999
_SCREENED_WIDTH = 500
_ABSENT_CLASS = -700.0  # the intercept of a class without rows
_APPROACH = (300.0, 100.0, 30.0, 10.0, 3.0)


@dataclass(frozen=True, eq=False)
class Options:
    """glmnet's arguments. `lambdas` decrease. `approach` leads up to the first of them by rough warm starts."""

    family: Family
    alpha: float
    lambdas: Floats | None
    nlambda: int
    lambda_min_ratio: float | None
    standardize: bool
    intercept: bool
    penalty_factor: Floats
    thresh: float
    maxit: int
    approach: bool = False


class Path(NamedTuple):
    """`coefficients` is lambdas x linear predictors x (intercept and variables). `spread` is each variable's sd."""

    lambdas: Floats
    coefficients: Floats
    dev_ratio: Floats
    null_deviance: float
    spread: Floats
    passes: int
    complete: bool

    def at(self, wanted: Floats) -> Floats:
        """Coefficients interpolated linearly in lambda, and held constant beyond the ends."""
        # Places are shares of the whole range. That costs digits on a grid from 1e10, but they are the digits R prints.
        first, span = self.lambdas[0], self.lambdas[0] - self.lambdas[-1] or 1
        grid, places = (first - self.lambdas) / span, (first - wanted) / span
        left = np.interp(places, grid, np.arange(len(grid))).astype(int)
        right = np.minimum(left + 1, len(grid) - 1)
        gaps = grid[right] - grid[left]
        share = np.clip((places - grid[left]) / np.where(gaps > 0, gaps, np.inf), 0, 1)[:, None, None]
        return self.coefficients[left] * (1 - share) + self.coefficients[right] * share


def linear_predictors(x: Floats, coefficients: Floats, offset: Floats | None = None) -> Floats:
    """Rows x lambdas x linear predictors."""
    flat = coefficients.reshape(-1, coefficients.shape[2])
    link = x @ flat[:, 1:].T
    link += flat[:, 0]
    if offset is not None:
        link += offset[:, None]
    return link.reshape(len(x), *coefficients.shape[:2])


def means(link: Floats, family: Family) -> Floats:
    """The inverse link. The last axis comes to hold the mean, or the probability of every class."""
    if family == "gaussian":
        return link
    if family == "poisson":
        with np.errstate(over="ignore"):
            return np.exp(link)
    if family == "binomial":
        link = np.concatenate([np.zeros_like(link), link], axis=-1)
    odds = np.exp(link - link.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def fit_path(x: Floats, y: Floats, weights: Floats, offset: Floats | None, options: Options) -> Path:
    """The path for `y`: one column of numbers, or an indicator for each class.

    `offset` is for the binomial and poisson families. A gaussian one is taken off y beforehand.
    """
    if _has_moments(x, options):
        origin = _origin(x, y)
        moments = _moments(x, y, weights, origin)
        return _from_moments(moments, moments, origin, len(x), options, _level(y, weights))
    return _from_rows(x, y, weights, offset, options)


def fold_fitter(
    x: Floats, y: Floats, weights: Floats, offset: Floats | None, folds: Sequence[Integers], options: Options
) -> Callable[[int | None], Path]:
    """A function that fits the path without one fold, or without None. Least squares reads each row only once."""
    if not _has_moments(x, options) or len(folds) * x.shape[1] ** 2 > max(x.size, 10**7):

        def from_rows(fold: int | None) -> Path:
            rows = slice(None) if fold is None else np.delete(np.arange(len(x)), folds[fold])
            return fit_path(x[rows], y[rows], weights[rows], None if offset is None else offset[rows], options)

        return from_rows
    origin = _origin(x, y)
    parts = [_moments(x[rows], y[rows], weights[rows], origin) for rows in folds]
    whole = np.sum(parts, axis=0)

    def from_moments(fold: int | None) -> Path:
        if fold is None:
            return _from_moments(whole, whole, origin, len(x), options, _level(y, weights))
        return _from_moments(whole - parts[fold], whole, origin, len(x) - len(folds[fold]), options)

    return from_moments


def _has_moments(x: Floats, options: Options) -> bool:
    return options.family == "gaussian" and x.shape[1] < max(_SCREENED_WIDTH, len(x))


def _origin(x: Floats, y: Floats) -> Floats:
    """A typical row. Measuring from it keeps sums of squares from cancelling."""
    step = len(x) // 64 + 1
    return np.median(np.column_stack([x[::step], y[::step]]), axis=0)


def _moments(x: Floats, y: Floats, weights: Floats, origin: Floats) -> Floats:
    """The weighted cross-products of x, y and a constant."""
    block = np.empty((len(x), x.shape[1] + 2))
    np.subtract(x, origin[:-1], out=block[:, :-2])
    block[:, -2], block[:, -1] = y[:, 0] - origin[-1], 1
    if (weights != 1).any():
        block *= np.sqrt(weights)[:, None]
    return block.T @ block


def _level(y: Floats, weights: Floats) -> float:
    """The mean response, added up in four interleaved sums, which is fitted to R's observed output.

    It is the path's first intercept, and the mean of rounded data often lies exactly between two printed values.
    """
    terms = y[:, 0] * (weights / (weights.sum() or 1))
    fours, pairs = len(terms) // 4 * 4, len(terms) // 2 * 2
    sums = terms[:fours].reshape(-1, 4).sum(axis=0)
    halves = sums[:2] + sums[2:] + terms[fours:pairs].reshape(-1, 2).sum(axis=0)
    return float(halves.sum() + terms[pairs:].sum())


def _from_moments(
    moments: Floats, whole: Floats, origin: Floats, rows: int, options: Options, level: float | None = None
) -> Path:
    total = moments[-1, -1]
    _check_weight(total)
    shift = moments[-1, :-1] / total
    products, centre = moments[:-1, :-1] / total - np.outer(shift, shift), origin + shift
    if level is not None:
        centre[-1] = level
    varies = products.diagonal() > 1e-12 * whole.diagonal()[:-1] / total
    spread = np.sqrt(np.where(varies, products.diagonal(), 0))
    _check_response(varies[-1] or (not options.intercept and centre[-1] != 0))
    if not options.intercept:
        products, centre = products + np.outer(centre, centre), np.zeros_like(centre)
    columns = _Columns.of(centre[:-1], spread[:-1], options)
    unit, kept, scale = np.sqrt(products[-1, -1]), columns.kept, columns.scale
    gram, gradient = products[np.ix_(kept, kept)] / np.outer(scale, scale), products[-1, :-1][kept] / scale / unit
    problem = LeastSquares(gram, gradient, None, len(kept) >= _SCREENED_WIDTH, centre[-1], unit)
    return _follow(problem, columns, rows, total, options)


def _from_rows(x: Floats, y: Floats, weights: Floats, offset: Floats | None, options: Options) -> Path:
    total = float(weights.sum())
    _check_weight(total)
    rows = len(x)
    if not weights.all():
        offset = None if offset is None else offset[weights > 0]
        x, y, weights = x[weights > 0], y[weights > 0], weights[weights > 0]
    shares = weights / total
    centre, average = shares @ x, shares @ y
    spread = np.sqrt(shares @ (x - centre) ** 2) * (np.ptp(x, axis=0) > 0)
    columns = _Columns.of(centre * options.intercept, spread, options)
    _check_response(bool(np.ptp(y, axis=0).any() or (not options.intercept and y.shape[1] == 1 and y.any())))
    problem: Problem
    if options.family == "gaussian":
        level = _level(y, weights) * options.intercept
        residuals = (y[:, 0] - level) * np.sqrt(shares)
        unit, z = float(np.linalg.norm(residuals)), columns.standardised(x) * np.sqrt(shares)
        problem = LeastSquares(z, z @ residuals / unit, residuals / unit, True, level, unit)
    elif options.family == "multinomial":
        problem = Multinomial(columns.predictors(x, options.intercept), y.T[average > 0], shares, options.intercept)
    else:
        kind = Poisson if options.family == "poisson" else Logistic
        problem = kind(columns.predictors(x, options.intercept), y.T[-1:], shares, options.intercept, offset)
    path = _follow(problem, columns, rows, total, options)
    if options.family != "multinomial" or average.all():
        return path
    coefficients = np.zeros((len(path.lambdas), len(average), x.shape[1] + 1))
    coefficients[:, average > 0], coefficients[:, average == 0, 0] = path.coefficients, _ABSENT_CLASS
    return path._replace(coefficients=coefficients)


def _check_weight(total: float) -> None:
    if not total > 0:
        raise DataError("All the rows to fit have a weight of zero. Give more rows a positive weight.")


def _check_response(varies: bool) -> None:
    if not varies:
        raise DataError(
            "The response has only one value or class in the rows to fit (or in those outside one fold), so there is "
            "nothing to learn. More rows with other values are needed."
        )


class _Columns(NamedTuple):
    """Which variables take part, and the centre, scale and penalty factor of those."""

    kept: Booleans
    centre: Floats
    scale: Floats
    factors: Floats
    spread: Floats

    @classmethod
    def of(cls, centre: Floats, spread: Floats, options: Options) -> "_Columns":
        allowed = np.isfinite(options.penalty_factor)
        factors, kept = np.where(allowed, options.penalty_factor, 1), allowed & (spread > 0)
        if not factors[kept].any():
            raise DataError("Every penalised predictor is constant in the rows to fit. Add one that varies.")
        scale = spread[kept] if options.standardize else np.ones(kept.sum())
        return cls(kept, centre[kept], scale, factors[kept] / factors.mean(), spread)

    def standardised(self, x: Floats) -> Floats:
        """A row for each variable that takes part."""
        return np.ascontiguousarray(((x[:, self.kept] - self.centre) / self.scale).T)

    def predictors(self, x: Floats, intercept: bool) -> Floats | SparsePredictors:
        """Those rows, and one of ones for an intercept."""
        if is_worth_keeping_sparse(x):
            return SparsePredictors(x, self.kept, self.centre, self.scale, self.spread, intercept)
        return np.vstack([self.standardised(x), np.ones(len(x))]) if intercept else self.standardised(x)


def _lambdas(problem: Problem, columns: _Columns, ratio: float, options: Options) -> Iterator[float]:
    """The lambdas on the problem's scale. The default ones are known once the unpenalised variables are fitted."""
    if options.lambdas is not None:
        yield from options.lambdas / problem.unit
        return
    at_null = problem.slopes()
    yield _INFINITE_LAMBDA
    # Observed in R: a screened ridge path starts from the null model's gradient, whatever is unpenalised.
    slopes = at_null if problem.screened and options.alpha == 0 else problem.slopes()
    penalised = columns.factors > 0
    top = (slopes[penalised] / columns.factors[penalised]).max() / max(options.alpha, _LEAST_ALPHA)
    yield from top * ratio ** np.linspace(0, 1, options.nlambda)[1:]


def _follow(problem: Problem, columns: _Columns, rows: int, total: float, options: Options) -> Path:
    descent = problem.start(columns.factors, options.alpha, options.maxit)
    ratio = options.lambda_min_ratio or (0.01 if rows < len(columns.kept) else 1e-4)
    automatic, previous = options.lambdas is None, 0.0
    if options.approach and options.lambdas is not None:
        for multiple in _APPROACH:
            value = multiple * options.lambdas[0] / problem.unit
            problem.solve(value, previous, 1e-5)
            previous = value
    lambdas: list[float] = []
    solutions, explained = [], []
    with progress(options.nlambda if options.lambdas is None else len(options.lambdas), "glmnet") as advance:
        for value in _lambdas(problem, columns, ratio, options):
            if automatic and len(lambdas) == 1:
                lambdas[0] = previous = value / ratio ** (1 / (options.nlambda - 1))
            problem.solve(value, previous, options.thresh)
            if descent.passes_left < 0:
                break
            previous = value
            lambdas.append(value)
            solutions.append(problem.solution())
            explained.append(problem.explained())
            advance(1)
            may_stop = automatic and len(lambdas) >= _FEWEST_LAMBDAS
            if may_stop and (explained[-1] > _MOST_EXPLAINED or problem.has_levelled(explained)):
                break
    if not lambdas:
        raise DataError(f"The fit did not converge in maxit={options.maxit:,} passes. Raise maxit, thresh or lambda_.")
    found = np.array(solutions)
    slopes = found[:, :, :-1] / columns.scale
    coefficients = np.zeros((*found.shape[:2], len(columns.kept) + 1))
    coefficients[:, :, 1:][:, :, columns.kept] = slopes
    coefficients[:, :, 0] = found[:, :, -1] - slopes @ columns.centre
    if options.family == "multinomial":
        coefficients[:, :, 0] -= coefficients[:, :, 0].mean(axis=1, keepdims=True)
    return Path(
        np.array(lambdas) * problem.unit if options.lambdas is None else options.lambdas[: len(lambdas)],
        coefficients,
        np.array(explained),
        float(problem.null_deviance * total),
        columns.spread,
        options.maxit - descent.passes_left,
        descent.passes_left >= 0,
    )
