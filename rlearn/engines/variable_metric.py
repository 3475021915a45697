"""The variable-metric (BFGS) minimiser of Nash, Compact Numerical Methods for Computers (1990), algorithm 21.

R's nnet stops this search early, so its printed numbers depend on the path and not only on the optimum.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rlearn.arrays import Floats

_SHRINK, _SUFFICIENT_DECREASE = 0.2, 1e-4
_NEGLIGIBLE_BESIDE = 10.0  # a step that vanishes when added to this is no step


@dataclass(frozen=True, eq=False)
class Minimum:
    """Where a search ended. `converged` is False if it ran out of iterations."""

    point: Floats
    value: float
    iterations: int
    converged: bool


def minimise(
    objective: Callable[[Floats], float],
    gradient: Callable[[Floats], Floats],
    start: Floats,
    *,
    maxit: int = 100,
    abstol: float = -math.inf,
    reltol: float = 1e-8,
    trace: Callable[[str], object] | None = None,
) -> Minimum:
    """Search until the value is below `abstol`, or a steepest-descent step gains less than the share `reltol`.

    `gradient` is only asked about the point that `objective` saw last, so the two may share their work. `objective`
    may answer infinity for a point that is worse than the last one whose gradient was taken. `trace` gets R's lines
    of progress.
    """
    point = np.array(start, dtype=float)
    value = objective(point)
    if maxit == 0:
        return Minimum(point, value, 0, converged=False)
    report = trace or (lambda _: None)
    report(f"initial  value {value:f} ")
    slope, inverse_hessian = gradient(point), np.eye(len(point))
    iteration = restarted = 1
    while True:
        if restarted == iteration:
            inverse_hessian = np.eye(len(point))
        direction = -(inverse_hessian @ slope)
        before = value
        point, value, step = _backtrack(objective, point, value, direction, float(direction @ slope))
        stalled = value <= abstol or abs(value - before) <= reltol * (abs(before) + reltol)
        finished = stalled and restarted == iteration
        if not stalled:
            iteration += 1
            previous, slope = slope, gradient(point)
        if stalled or not _update(inverse_hessian, step, slope - previous) or iteration - restarted > 2 * len(point):
            restarted = iteration
        if iteration % 10 == 0:
            report(f"iter{iteration:4d} value {value:f}")
        if finished or iteration >= maxit:
            break
    converged = iteration < maxit
    report(f"final  value {value:f} ")
    report("converged" if converged else f"stopped after {iteration} iterations")
    return Minimum(point, value, iteration, converged)


def _backtrack(
    objective: Callable[[Floats], float], point: Floats, value: float, direction: Floats, descent: float
) -> tuple[Floats, float, Floats]:
    """The first of ever shorter steps that gains enough: the new point, its value and the step. Else no step."""
    length, unmoved = 1.0, _NEGLIGIBLE_BESIDE + point
    while -math.inf < descent < 0:
        step = length * direction
        trial = point + step
        if (_NEGLIGIBLE_BESIDE + trial == unmoved).all():
            break
        if (found := objective(trial)) <= value + descent * length * _SUFFICIENT_DECREASE:
            return trial, found, step
        length *= _SHRINK
    return point, value, np.zeros_like(point)


def _update(inverse_hessian: Floats, step: Floats, change: Floats) -> bool:
    """The BFGS update, in place, for a step and the change of gradient along it. False if it has no curvature."""
    curvature = step @ change
    if not curvature > 0:
        return False
    image = inverse_hessian @ change
    stretched = (1 + image @ change / curvature) * step
    inverse_hessian += ((stretched - image)[:, None] * step - step[:, None] * image) / curvature
    return True
