"""Additive models by backfitting within local scoring (Hastie and Tibshirani, 1990, chapters 4 and 6).

All linear parts are fitted together by least squares. The stopping rules were fitted to R's observed output.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlearn.arrays import Floats
from rlearn.engines.scoring import Fit, Problem
from rlearn.engines.smoothers import Linear, Local, Smooth, Spline, Term
from rlearn.errors import DataError


class Backfitted(NamedTuple):
    """`target` is what the linear parts were last fitted to: the response less the nonlinear parts."""

    target: Floats
    residuals: Floats
    passes: int
    converged: bool


def _backfit(linear: Linear, terms: Sequence[Term], parts: Floats, y: Floats, epsilon: float, most: int) -> Backfitted:
    """Update the nonlinear `parts` in place, each from what the others leave of `y`."""
    weights = linear.weights
    total = parts.sum(axis=0)
    passes, converged = 0, False
    while passes < most and not converged:
        target = y - total
        residuals = target - linear.fitted(target)
        change = 0.0
        for term, part in zip(terms, parts, strict=True):
            step = term.nonlinear(weights * (residuals + part)) - part
            part += step
            residuals -= step
            change += weights @ step**2
        total = parts.sum(axis=0)
        converged = change / weights.sum() <= epsilon**2 * (weights @ total**2)
        passes += 1
    return Backfitted(target, residuals, passes, converged)


class AdditiveFit(NamedTuple):
    """`scoring` has the linear coefficients, and the whole additive predictor. `passes` counts the last backfit's."""

    scoring: Fit
    smooths: list[Smooth]
    passes: int


def _deviance(problem: Problem, eta: Floats) -> float:
    mu = problem.link.mean(eta)
    deviance = float(problem.deviances(mu).sum())
    if not (math.isfinite(deviance) and problem.link.allowed(eta).all() and problem.variance.allowed(mu).all()):
        raise DataError("The fit left the range of means that this family and link allow. Choose another link.")
    return deviance


@np.errstate(all="ignore")
def local_scoring(
    problem: Problem, design: Floats, terms: Sequence[Term], eta: Floats, bf_epsilon: float, bf_maxit: int
) -> AdditiveFit:
    """Backfit the working response, from the predictor `eta`, until the deviance settles."""
    for term in terms:
        if isinstance(term, Spline):
            term.is_beside_loess = any(isinstance(other, Local) for other in terms)
    offset = 0.0 if problem.offset is None else problem.offset
    parts = np.zeros((len(terms), len(eta)))
    deviance, weights = _deviance(problem, eta), np.empty(0)
    iterations, converged = 0, False
    while iterations < problem.maxit and not converged:
        slope, mu = problem.link.slope(eta), problem.link.mean(eta)
        earlier, weights = weights, problem.weights * slope**2 / problem.variance.at(mu)
        if not np.array_equal(earlier, weights):
            linear = Linear(design, weights)
            for term in terms:
                term.weigh(weights)
        working = eta - offset + (problem.y - mu) / slope
        fit = _backfit(linear, terms, parts, working, bf_epsilon, bf_maxit)
        eta = working - fit.residuals + offset
        before, deviance = deviance, _deviance(problem, eta)
        converged = abs(before - deviance) / (before + 0.1) < problem.epsilon
        iterations += 1
    smooths = []
    for term, part in zip(terms, parts, strict=True):
        without = fit.residuals + part
        without -= linear.fitted(without)
        smooths.append(term.finished(part, float(weights @ (without**2 - fit.residuals**2))))
    drifting = bool(len(earlier) and (weights < earlier / 2).any())
    scoring = Fit(
        linear.solution(fit.target), eta, fit.residuals, weights, deviance, iterations, converged, False, drifting
    )
    return AdditiveFit(scoring, smooths, fit.passes)
