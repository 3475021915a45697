"""Nonlinear least squares by Gauss-Newton steps, with the relative offset criterion (Bates and Watts, 1988, ch. 2)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from rlearn.arrays import Floats
from rlearn.engines.least_squares import Solution, solve, triangular_factor

_DIFFERENCE = math.sqrt(np.finfo(float).eps)
Ending: TypeAlias = Literal["converged", "undefined", "singular", "stalled", "exhausted"]


@dataclass(frozen=True, eq=False)
class Problem:
    """`curve` gives the fitted values at a point. `roots` are those of the weights. The rest is R's `nls.control`."""

    curve: Callable[[Floats], Floats]
    y: Floats
    roots: Floats | float
    maxiter: int = 50
    tol: float = 1e-5
    min_factor: float = 1 / 1024
    scale_offset: float = 0


class Search(NamedTuple):
    """Where a search ended, and why. `linear` is the last linear approximation, and `offset` the criterion there."""

    point: Floats
    rss: float
    linear: Solution | None
    offset: float
    iterations: int
    ending: Ending


def slopes(curve: Callable[[Floats], Floats], point: Floats, fitted: Floats, spare: int = 0) -> Floats:
    """The Jacobian by forward differences, with `spare` unset columns after it."""
    jacobian = np.empty((len(fitted), len(point) + spare), order="F")
    for place, value in enumerate(point):
        moved, step = point.copy(), _DIFFERENCE * (abs(value) or 1)
        moved[place] += step
        jacobian[:, place] = (curve(moved) - fitted) / step
    return jacobian


def _linearised(problem: Problem, point: Floats, fitted: Floats) -> Solution | None:
    matrix = slopes(problem.curve, point, fitted, spare=1)
    matrix[:, -1] = problem.y - fitted
    matrix *= np.reshape(problem.roots, (-1, 1))
    return solve(triangular_factor([matrix])) if np.isfinite(matrix).all() else None


@np.errstate(all="ignore")
def gauss_newton(
    problem: Problem, start: Floats, trace: Callable[[float, float, Floats], None] | None = None
) -> Search:
    """Each step is halved until it gains. The next then starts at twice that share."""

    def visit(point: Floats) -> tuple[Floats, float]:
        fitted = problem.curve(point)
        residuals = (problem.y - fitted) * problem.roots
        return fitted, float(residuals @ residuals)

    point, factor, iterations = start, 1.0, 0
    fitted, rss = visit(point)
    rounding = 1e-28 * float(np.sum((problem.y * problem.roots) ** 2))
    floor = (len(problem.y) - len(point)) * problem.scale_offset**2
    while True:
        linear = _linearised(problem, point, fitted)
        if linear is None or linear.rank < len(point):
            return Search(point, rss, linear, math.nan, iterations, "undefined" if linear is None else "singular")
        offset = 0.0 if rss <= rounding else float(np.sqrt(linear.effects @ linear.effects / (linear.rss + floor)))
        if trace:
            trace(rss, offset, point)
        if offset <= problem.tol or iterations == problem.maxiter:
            return Search(point, rss, linear, offset, iterations, "converged" if offset <= problem.tol else "exhausted")
        while True:
            if factor < problem.min_factor:
                return Search(point, rss, linear, offset, iterations, "stalled")
            trial = point + factor * linear.coefficients
            fitted, found = visit(trial)
            if found <= rss:
                break
            factor /= 2
        point, rss, factor, iterations = trial, found, min(2 * factor, 1), iterations + 1
