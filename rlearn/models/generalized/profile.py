"""Profile-likelihood confidence limits, on the grid of Venables and Ripley (2002, section 8.4) that R uses."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rlearn.arrays import Floats
from rlearn.engines.interpolation import spline_through
from rlearn.engines.scoring import fisher_scoring
from rlearn.errors import DataError
from rlearn.models.generalized.submodels import scoring_design
from rlearn.models.linear.inference import quantile

if TYPE_CHECKING:
    from rlearn.models.generalized.model import GeneralizedModel

_MOST_STEPS = 9
UNCONVERGED = "The fit has not reached its maximum, so it has no profile intervals. Raise maxit, or simplify it."


def profile_reach(level: float, df: float | None = None) -> float:
    """How far a profile is followed, in standard errors. It gets there in about five steps."""
    return quantile(1 - (1 - level) / 4, df)


def crossings(roots: Mapping[float, float], cut: float) -> Floats:
    """The moves from an estimate at which the signed `roots` reach -cut and cut. NaN where they never do."""
    moves = np.array(sorted(roots))
    grid = np.linspace(moves[0], moves[-1], 3 * len(moves))
    curve = spline_through(moves, np.array([roots[move] for move in moves]), grid)
    order, cuts = np.argsort(curve), np.array([-cut, cut])
    found = np.interp(cuts, curve[order], grid[order], np.nan, np.nan)
    return np.where(found * cuts > 0, found, np.nan)


def likelihood_limits(
    rises_at: Callable[[Floats], Iterable[float]], estimate: float, error: float, level: float, df: float | None = None
) -> Floats:
    """Where the signed root of the rise in deviance reaches the normal quantiles.

    `rises_at` gives that rise with the coefficient held at each value in turn, for as long as it can.
    """
    if not error > 0:
        return np.full(2, np.nan)
    reach, roots = profile_reach(level, df), {0.0: 0.0}
    stride = error * reach / 5
    for sign in (-1, 1):
        steps = sign * np.arange(1.0, _MOST_STEPS + 1)
        for step, rise in zip(steps, rises_at(estimate + steps * stride), strict=False):
            if rise < -1e-3:
                raise DataError(UNCONVERGED)
            roots[step] = sign * math.sqrt(max(rise, 0))
            if abs(roots[step]) >= reach:
                break
    return estimate + stride * crossings(roots, quantile(level))


def profile_limits(model: "GeneralizedModel", column: int, level: float) -> Floats:
    if not model.converged:
        raise DataError(UNCONVERGED)
    frame, problem, others = model.frame, model.response.problem, np.setdiff1d(model.solution.kept, column)
    chunks, x = scoring_design(frame, columns=others), frame.times(np.eye(1, model.solution.width, column)[0])
    offset = 0 if frame.offset is None else frame.offset

    def rises_at(values: Floats) -> Iterator[float]:
        eta = model.scoring.eta
        for value in values:
            try:
                fit = fisher_scoring(replace(problem, offset=offset + x * value), chunks, len(others), eta)
            except DataError:
                return  # the edge of the means that the link allows
            eta = fit.eta
            yield (fit.deviance - model.deviance()) / model.dispersion

    df = len(frame) - model.solution.width if model.family.has_dispersion else None
    return likelihood_limits(rises_at, model.solution.coefficients[column], model._standard_errors()[column], level, df)
