"""The polytope search of Nelder and Mead, as in Nash, Compact Numerical Methods for Computers (1990), algorithm 19.

It stops well short of the optimum, so R's printed numbers depend on the path.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlearn.arrays import Floats

CONVERGED, EXHAUSTED, DEGENERATE = 0, 1, 10  # R's codes
_INADMISSIBLE = 1e35


class Search(NamedTuple):
    point: Floats
    value: float
    evaluations: int
    code: int


def nelder_mead(
    objective: Callable[[Floats], float], start: Floats, maxit: int, abstol: float, reltol: float
) -> Search:
    """Search until the corners' values agree to the share `reltol` of the first. `maxit` limits the evaluations."""
    evaluations = 0

    def value_at(point: Floats) -> float:
        nonlocal evaluations
        evaluations += 1
        value = objective(point)
        return value if math.isfinite(value) else _INADMISSIBLE

    corners = np.vstack([start, start + (0.1 * np.abs(start).max() or 0.1) * np.eye(len(start))])
    values = np.array([value_at(corner) for corner in corners])
    tolerance = reltol * (abs(values[0]) + reltol)
    best, code, unvalued = 0, EXHAUSTED, False
    while evaluations <= maxit:
        if unvalued:
            others = np.arange(len(corners)) != best
            values[others] = [value_at(corner) for corner in corners[others]]
        if values.min() < values[best]:
            best = int(values.argmin())
        if values.max() <= values[best] + tolerance or values[best] <= abstol:
            code = CONVERGED
            break
        unvalued = not _replace_worst(value_at, corners, values)
        if unvalued:
            corners, before = (corners - corners[best]) / 2 + corners[best], corners
            if (corners == before).all():
                code = DEGENERATE
                break
    return Search(corners[best], values[best], evaluations, code)


def _replace_worst(value_at: Callable[[Floats], float], corners: Floats, values: Floats) -> bool:
    """Reflect the worst corner, then go further or less far. False if nothing was gained."""
    worst = int(values.argmax())
    highest = values[worst]
    centre = sum(corners, -corners[worst]) / (len(corners) - 1)
    reflected = 2 * centre - corners[worst]
    reached = value_at(reflected)
    is_best = reached < values.min()
    if reached < highest:
        corners[worst], values[worst] = reflected, reached
    trial = 2 * reflected - centre if is_best else (corners[worst] + centre) / 2
    if (found := value_at(trial)) < values[worst]:
        corners[worst], values[worst] = trial, found
    return bool(values[worst] < highest)
