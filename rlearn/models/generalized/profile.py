"""Profile-likelihood confidence limits, on the grid of Venables and Ripley (2002, section 8.4) that R uses."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rlearn.arrays import Floats
from rlearn.engines.scoring import fisher_scoring
from rlearn.errors import DataError
from rlearn.models.generalized.submodels import design_chunks

if TYPE_CHECKING:
    from rlearn.models.generalized.model import GeneralizedModel

_MOST_STEPS = 9
_UNCONVERGED = "The fit has not reached its maximum, so it has no profile intervals. Raise maxit, or simplify it."


def profile_limits(model: "GeneralizedModel", column: int, level: float) -> Floats:
    """Where the signed root of the rise in deviance reaches the normal quantiles. NaN where it never does."""
    from scipy.special import ndtri, stdtrit

    if not model.converged:
        raise DataError(_UNCONVERGED)
    estimate, error = model.solution.coefficients[column], model._standard_errors()[column]
    if not error > 0:
        return np.full(2, np.nan)
    share = 1 - (1 - level) / 8
    reach = stdtrit(len(model.frame) - model.solution.width, share) if model.family.has_dispersion else ndtri(share)
    frame, problem, others = model.frame, model.response.problem, np.setdiff1d(model.solution.kept, column)
    chunks, x = design_chunks(frame, columns=others), frame.times(np.eye(1, model.solution.width, column)[0])
    offset, roots = 0 if frame.offset is None else frame.offset, {0: 0.0}
    for sign in (-1, 1):
        eta = model.scoring.eta
        for step in range(sign, sign * (_MOST_STEPS + 1), sign):
            held = replace(problem, offset=offset + x * (estimate + step * error * reach / 5))
            try:
                fit = fisher_scoring(held, chunks, len(others), eta)
            except DataError:
                break  # the edge of the means that the link allows
            if (rise := (fit.deviance - model.deviance()) / model.dispersion) < -1e-3:
                raise DataError(_UNCONVERGED)
            eta, roots[step] = fit.eta, sign * math.sqrt(max(rise, 0))
            if abs(roots[step]) >= reach:
                break
    steps = sorted(roots)
    grid = np.linspace(steps[0], steps[-1], 3 * len(steps))
    curve = _spline(np.array([roots[step] for step in steps]), grid - steps[0])
    order, cuts = np.argsort(curve), ndtri([(1 - level) / 2, (1 + level) / 2])
    moves = np.interp(cuts, curve[order], grid[order], np.nan, np.nan) * error * reach / 5
    return estimate + np.where(moves * cuts > 0, moves, np.nan)


def _spline(y: Floats, at: Floats) -> Floats:
    """The cubic spline through y at 0, 1, ..., with the ends of Forsythe, Malcolm and Moler (1977)."""
    if (n := len(y)) < 4:
        return np.polyval(np.polyfit(np.arange(n), y, n - 1), at)
    system = 4 * np.eye(n) + np.eye(n, k=1) + np.eye(n, k=-1)
    system[0, :2] = system[-1, -2:] = -1, 1
    third = np.diff(y, 3)
    bends = np.linalg.solve(system, np.r_[third[0], 6 * np.diff(y, 2), third[-1]])
    left = np.minimum(at.astype(int), n - 2)
    t, u = at - left, 1 - (at - left)
    return u * y[left] + t * y[left + 1] + ((u**3 - u) * bends[left] + (t**3 - t) * bends[left + 1]) / 6
