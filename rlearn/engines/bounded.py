"""A quasi-Newton search within bounds, for few variables.

It is L-BFGS-B as first published (Byrd, Lu, Nocedal and Zhu, 1995), which R names as its method. scipy has the revision
of 2011, which takes other steps at a bound, and so stops at a slightly different point.
"""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from rlearn.arrays import Floats

Objective = Callable[[Floats], tuple[float, Floats]]  # the value and the gradient
_MEMORY, _MOST_STEPS = 5, 1000
_EPSILON = np.finfo(float).eps
_TOLERANCE, _DECREASE, _CURVATURE = 1e7 * _EPSILON, 1e-3, 0.9


def _hessian(pairs: Sequence[tuple[Floats, Floats]], count: int) -> Floats:
    """From the latest steps, and the changes of the gradient over them."""
    matrix = np.eye(count)
    if pairs:
        step, change = pairs[-1]
        matrix *= change @ change / (step @ change)
    for step, change in pairs:
        image = matrix @ step
        matrix += np.outer(change, change) / (step @ change) - np.outer(image, image) / (step @ image)
    return matrix


def _reach(x: Floats, direction: Floats, lower: float, upper: float) -> Floats:
    """The length of step at which each variable meets its bound."""
    room = np.where(direction > 0, upper, lower) - x
    return np.divide(room, direction, out=np.full(len(x), np.inf), where=direction != 0)


def _target(x: Floats, gradient: Floats, hessian: Floats, lower: float, upper: float) -> Floats:
    """The model's first minimum along the projected gradient, and then over the variables that are still free."""
    reach = _reach(x, -gradient, lower, upper)
    point, free, travelled = x, reach > 0, 0.0
    while (direction := np.where(free, -gradient, 0)).any():
        slope = (gradient + hessian @ (point - x)) @ direction
        best = travelled + max(0.0, float(-slope / (direction @ hessian @ direction)))
        travelled = min(best, reach[free].min())
        point, free = np.clip(x - travelled * gradient, lower, upper), reach > travelled
        if travelled == best:
            break
    direction = np.zeros(len(x))
    direction[free] = -np.linalg.solve(hessian[np.ix_(free, free)], (gradient + hessian @ (point - x))[free])
    return point + min(1, _reach(point, direction, lower, upper).min()) * direction


def _step_length(objective: Objective, x: Floats, direction: Floats, slope: float, longest: float) -> float:
    """By Moré and Thuente (1994): that line search is all that scipy's L-BFGS-B does in one step on one variable."""
    from scipy.optimize import minimize

    def along(length: Floats) -> tuple[float, float]:
        value, gradient = objective(x + min(length[0], longest) * direction)
        return value / -slope, float(gradient @ direction) / -slope

    bounds = [(0, 1)] if longest <= 1 + _TOLERANCE else None
    found = minimize(along, [0.0], jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 1, "gtol": 0})
    return float(min(found.x[0], longest))


def minimise(objective: Objective, start: Floats, lower: float, upper: float) -> tuple[Floats, bool]:
    """The point at which the value stopped falling, and whether it did."""
    x = np.clip(start, lower, upper)
    value, gradient = objective(x)
    pairs: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY)
    for number in range(_MOST_STEPS):
        direction = _target(x, gradient, _hessian(pairs, len(x)), lower, upper) - x
        slope = float(gradient @ direction)
        if not slope < 0:
            return x, True
        reached = objective(x + direction)
        if reached[0] > value + _DECREASE * slope or abs(reached[1] @ direction) > _CURVATURE * -slope:
            longest = _reach(x, direction, lower, upper).min() if number else 1
            direction *= _step_length(objective, x, direction, slope, longest)
            reached = objective(x + direction)
        change, gain = reached[1] - gradient, value - reached[0]
        if change @ direction > _EPSILON * -(gradient @ direction):
            pairs.append((direction, change))
        x = np.clip(x + direction, lower, upper)
        if gain <= _TOLERANCE * max(abs(value), abs(reached[0]), 1):
            return x, True
        value, gradient = reached
    return x, False
