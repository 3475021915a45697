"""Fisher scoring (iteratively reweighted least squares), with R's stopping rule and step-halving.

It follows McCullagh and Nelder (1989), section 2.5, and R's help page for `glm.control`.

Each iteration is one pass over the design in runs of rows. A large, well-conditioned problem is solved from its
cross-products, and any other by QR.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

import numpy as np

from rlearn.arrays import Floats
from rlearn.engines.absorbed import Absorbed
from rlearn.engines.least_squares import (
    MANY_COLUMNS,
    MANY_ROWS,
    Solution,
    factor_from_products,
    solve,
    triangular_factor,
    weighted,
)
from rlearn.errors import DataError
from rlearn.running import one_blas_thread

if TYPE_CHECKING:
    from rlearn.engines.links import Link, Variance

# Column-major runs of the design, each with one spare column after it, that may be overwritten.
Chunks: TypeAlias = Callable[[], Iterable[tuple[slice, Floats]]]
Passes: TypeAlias = Chunks | Absorbed
# How a pass prepares the next solve, if at all.
_Folding: TypeAlias = Literal["qr", "products", "none"]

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
    """The state at one linear predictor. `factor` is that of the next solve, or None if it needs another pass."""

    eta: Floats
    residuals: Floats
    weights: Floats
    deviance: float
    factor: Floats | None


def _working(problem: Problem, eta: Floats, rows: slice) -> tuple[Floats, Floats, float] | None:
    """The working residuals, working weights and deviance of these rows. None if they are out of range."""
    mu, slope = problem.link.mean(eta), problem.link.slope(eta)
    deviance = float(problem.deviances(mu, rows).sum())
    if not (math.isfinite(deviance) and problem.link.allowed(eta).all() and problem.variance.allowed(mu).all()):
        return None
    return (problem.y[rows] - mu) / slope, problem.weights[rows] * slope**2 / problem.variance.at(mu), deviance


def _visit(problem: Problem, design: Passes, start: Floats, is_eta: bool, folding: _Folding) -> _Point | None:
    """One pass at these coefficients, or at this linear predictor. None if it is out of range."""
    if isinstance(design, Absorbed):
        return _visit_absorbed(problem, design, start, is_eta, folding)
    eta, residuals, weights = (np.empty(len(problem.y)) for _ in range(3))
    deviance = 0.0
    folded: Floats | None = None
    for rows, chunk in design():
        offset = 0.0 if problem.offset is None else problem.offset[rows]
        eta[rows] = here = start[rows] if is_eta else chunk[:, :-1] @ start + offset
        if (working := _working(problem, here, rows)) is None:
            return None
        residuals[rows], weights[rows], added = working
        deviance += added
        if folding == "none":
            continue
        chunk[:, -1] = here - offset + residuals[rows]
        chunk *= np.sqrt(weights[rows])[:, None]
        if folding == "products":
            folded = chunk.T @ chunk + (0 if folded is None else folded)
        else:
            folded = triangular_factor([chunk], folded)
    if folded is None or not np.isfinite(folded).all():
        return None if folding == "qr" else _Point(eta, residuals, weights, deviance, None)
    return _Point(eta, residuals, weights, deviance, _factor_of(folded) if folding == "products" else folded)


def _visit_absorbed(
    problem: Problem, design: Absorbed, start: Floats, is_eta: bool, folding: _Folding
) -> _Point | None:
    offset = 0.0 if problem.offset is None else problem.offset
    eta = start if is_eta else design.times(start) + offset
    if (working := _working(problem, eta, slice(None))) is None:
        return None
    residuals, weights, deviance = working
    factor = None if folding == "none" else design.factor(eta - offset + residuals, weights)
    if factor is not None and not np.isfinite(factor).all():
        return None
    return _Point(eta, residuals, weights, deviance, factor)


def _factor_of(products: Floats) -> Floats | None:
    """The rows of the triangular factor of [X, z] that a solve needs, unless X is ill-conditioned."""
    from scipy.linalg import lapack

    if (r := factor_from_products(products[:-1, :-1])) is None:
        return None
    return np.column_stack([r, lapack.dtrtrs(r, products[:-1, -1], trans=1)[0]])


def fisher_scoring(problem: Problem, design: Passes, width: int, start: Floats, is_eta: bool = True) -> Fit:
    """Fit from a starting linear predictor or, unless `is_eta`, from starting coefficients."""
    with np.errstate(all="ignore"), one_blas_thread(width <= MANY_COLUMNS):
        return _iterate(problem, design, width, start, is_eta)


def _iterate(problem: Problem, design: Passes, width: int, start: Floats, is_eta: bool) -> Fit:
    if not width:
        start, is_eta = np.empty(0), False
    is_long = bool(width) and len(problem.y) >= MANY_ROWS
    folding: _Folding = "products" if is_long else "qr"
    previous = None if is_eta else start
    if (point := _visit(problem, design, start, is_eta, folding)) is None:
        raise DataError(_OUT_OF_RANGE)
    iterations, converged, boundary, looks_last = 0, False, False, False
    while not converged and iterations < problem.maxit:
        if point.factor is None:
            folding = folding if looks_last else "qr"
            point = _visit(problem, design, point.eta, True, "qr")
            if point is None or point.factor is None:
                raise DataError(_OUT_OF_RANGE)
        solution = solve(point.factor, tolerance=min(1e-7, max(problem.epsilon / 1000, 1e-13)))
        coefficients, halvings = np.nan_to_num(solution.coefficients), 0
        weights, deviance = point.weights, point.deviance
        if is_long and previous is not None:  # the last pass only has to confirm that the deviance has settled
            promised = solution.r @ (coefficients - previous)[solution.kept]
            looks_last = bool(promised @ promised < problem.epsilon * abs(deviance) / 2)
        while (point := _visit(problem, design, coefficients, False, "none" if looks_last else folding)) is None:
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
