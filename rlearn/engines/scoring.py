"""Fisher scoring (iteratively reweighted least squares), with R's stopping rule and step-halving.

It follows McCullagh and Nelder (1989), section 2.5, and R's help page for `glm.control`.

Each iteration is one pass over the design in runs of rows. A large, well-conditioned problem is solved from its
cross-products, and any other by QR.
"""

import contextlib
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from rlearn.arrays import Floats
from rlearn.engines.least_squares import Solution, solve, triangular_factor, weighted
from rlearn.errors import DataError
from rlearn.running import one_blas_thread

if TYPE_CHECKING:
    from rlearn.engines.links import Link, Variance

# Column-major runs of the design, each with one spare column after it, that may be overwritten.
Chunks: TypeAlias = Callable[[], Iterable[tuple[slice, Floats]]]

_MANY_ROWS = 10_000
_MANY_COLUMNS = 200
_WORST_CONDITION = 300  # cross-products lose its square in accuracy, which leaves eleven digits
_OUT_OF_RANGE = (
    "The fit left the range of means that this family and link allow. "
    "Give starting coefficients with start=, or choose another link."
)


@dataclass(frozen=True, eq=False)
class Problem:
    """Everything but the design. `weights` are the prior ones."""

    y: Floats
    weights: Floats
    offset: Floats | None
    link: "Link"
    variance: "Variance"
    epsilon: float
    maxit: int

    def deviances(self, mu: Floats, rows: slice = slice(None)) -> Floats:
        return self.weights[rows] * self.variance.deviance(self.y[rows], mu)


@dataclass(frozen=True, eq=False)
class Fit:
    """`solution` and the working `weights` are those of the last solve. `residuals` are the working ones.

    A `drifting` fit still cut some row's weight sharply in its last step, as when an estimate heads for infinity.
    """

    solution: Solution
    eta: Floats
    residuals: Floats
    weights: Floats
    deviance: float
    iterations: int
    converged: bool
    boundary: bool
    drifting: bool


class _Point(NamedTuple):
    """The state at one linear predictor. `factor` is that of the next solve, or None if it needs QR."""

    eta: Floats
    residuals: Floats
    weights: Floats
    deviance: float
    factor: Floats | None


def _visit(problem: Problem, chunks: Chunks, start: Floats, is_eta: bool, by_products: bool) -> _Point | None:
    """One pass at these coefficients, or at this linear predictor. None if it is out of range."""
    eta, residuals, weights = (np.empty(len(problem.y)) for _ in range(3))
    deviance = 0.0
    folded: Floats | None = None
    for rows, chunk in chunks():
        offset = 0.0 if problem.offset is None else problem.offset[rows]
        eta[rows] = here = start[rows] if is_eta else chunk[:, :-1] @ start + offset
        mu, slope = problem.link.mean(here), problem.link.slope(here)
        deviance += float(problem.deviances(mu, rows).sum())
        if not (math.isfinite(deviance) and problem.link.allowed(here).all() and problem.variance.allowed(mu).all()):
            return None
        residuals[rows] = (problem.y[rows] - mu) / slope
        weights[rows] = problem.weights[rows] * slope**2 / problem.variance.at(mu)
        chunk[:, -1] = here - offset + residuals[rows]
        chunk *= np.sqrt(weights[rows])[:, None]
        if by_products:
            folded = chunk.T @ chunk + (0 if folded is None else folded)
        else:
            folded = triangular_factor([chunk], folded)
    assert folded is not None
    if not np.isfinite(folded).all():
        return _Point(eta, residuals, weights, deviance, None) if by_products else None
    return _Point(eta, residuals, weights, deviance, _factor_of(folded) if by_products else folded)


def _factor_of(products: Floats) -> Floats | None:
    """The rows of the triangular factor of [X, z] that a solve needs, unless X is ill-conditioned."""
    from scipy.linalg import lapack

    r, failed = lapack.dpotrf(products[:-1, :-1])
    if failed or np.linalg.cond(r / np.sqrt(products.diagonal()[:-1])) > _WORST_CONDITION:
        return None
    return np.column_stack([r, lapack.dtrtrs(r, products[:-1, -1], trans=1)[0]])


def fisher_scoring(problem: Problem, chunks: Chunks, width: int, start: Floats, is_eta: bool = True) -> Fit:
    """Fit from a starting linear predictor or, unless `is_eta`, from starting coefficients."""
    # Thousands of small products are faster on one thread, and many times faster on a busy machine.
    is_long = len(problem.y) >= _MANY_ROWS and width <= _MANY_COLUMNS
    with np.errstate(all="ignore"), one_blas_thread() if is_long else contextlib.nullcontext():
        return _iterate(problem, chunks, width, start, is_eta)


def _iterate(problem: Problem, chunks: Chunks, width: int, start: Floats, is_eta: bool) -> Fit:
    if not width:
        start, is_eta = np.empty(0), False
    by_products = bool(width) and len(problem.y) >= _MANY_ROWS
    previous = None if is_eta else start
    if (point := _visit(problem, chunks, start, is_eta, by_products)) is None:
        raise DataError(_OUT_OF_RANGE)
    iterations, converged, boundary = 0, False, False
    while not converged and iterations < problem.maxit:
        if point.factor is None:
            by_products, point = False, _visit(problem, chunks, point.eta, True, False)
            if point is None or point.factor is None:
                raise DataError(_OUT_OF_RANGE)
        solution = solve(point.factor, tolerance=min(1e-7, max(problem.epsilon / 1000, 1e-13)))
        coefficients, halvings = np.nan_to_num(solution.coefficients), 0
        weights, deviance = point.weights, point.deviance
        while (point := _visit(problem, chunks, coefficients, False, by_products)) is None:
            if previous is None or halvings == problem.maxit:
                raise DataError(_OUT_OF_RANGE)
            coefficients, halvings, boundary = (coefficients + previous) / 2, halvings + 1, True
        if halvings:
            solution = replace(solution, effects=solution.r @ coefficients[solution.kept])
        converged = abs(point.deviance - deviance) / (abs(point.deviance) + 0.1) < problem.epsilon
        previous, iterations = coefficients, iterations + 1
    drifting = bool((point.weights < weights / 2).any())
    iterations = iterations if width else 0
    return Fit(solution, point.eta, point.residuals, weights, point.deviance, iterations, converged, boundary, drifting)


def score_statistic(smaller: Fit, chunks: Chunks, intercept: bool) -> float:
    """Rao's statistic: how much of a fit's working residuals the columns of a larger design explain."""
    factor = triangular_factor(weighted(chunks(), smaller.residuals, smaller.weights))
    return float(np.sum(solve(factor).effects[intercept:] ** 2))
