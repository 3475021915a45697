"""From a model frame to multinomial coefficients: R's search, then a check that it reached the optimum."""

from dataclasses import replace
from functools import partial

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.core.method import ByDoor
from rlearn.core.request import Training
from rlearn.engines import least_squares
from rlearn.engines.multinomial import Likelihood, Optimum, newton
from rlearn.engines.multinomial_search import search
from rlearn.engines.variable_metric import Minimum, minimise
from rlearn.errors import DataError, counted, listing, warn
from rlearn.formula.frame import ModelFrame
from rlearn.models.inference.estimates import Deviance

R_MAXIT, R_ABSTOL, R_RELTOL = 100, 1e-4, 1e-8
_MANY_ROWS = 2_000
_CARRIES_ON = ByDoor(r=False, fit=True)


def likelihood_of(training: Training, decay: float = 0) -> Likelihood:
    frame, outcome = training.frame, training.outcome
    frame.blueprint.design().check_size(len(frame))
    weights = np.ones(len(frame)) if frame.weights is None else frame.weights
    return Likelihood(frame.chunks(), outcome.codes, weights, len(outcome.levels), decay)


def orthonormal_basis(frame: ModelFrame) -> Floats:
    """The matrix that turns the design into orthonormal columns, as many as its rank. Warns of aliased columns."""
    if len(frame) >= _MANY_ROWS:
        factor = least_squares.factor_of_many_rows(lambda: (chunk for _, chunk in frame.chunks()))
    else:
        factor = least_squares.triangular_factor(chunk for _, chunk in frame.chunks())
    solution = least_squares.solve(np.column_stack([factor, np.zeros(len(factor))]))
    if solution.rank == solution.width:
        return solution.inverse
    if not solution.rank:
        raise DataError("Every predictor is zero in all rows, so there is nothing to estimate.")
    aliased = np.delete(frame.blueprint.design().names, solution.kept).tolist()
    warn(
        f"These columns are constant or combinations of earlier ones: {listing(aliased, 6)}. Their effects cannot be "
        "told apart, so the coefficients share them arbitrarily. Leave them out."
    )
    rows = solution.inverse.T @ (factor[:, solution.kept].T @ factor)
    return np.linalg.pinv(rows, rcond=0)


def deviance_with(training: Training, positions: Integers) -> Deviance:
    """The best fit with only the coefficients at these positions, which are the same columns in each class."""
    frame, likelihood = training.frame, likelihood_of(training)
    classes, width = likelihood.shape
    start, columns = np.zeros(classes * width), positions[positions < width]
    factor = least_squares.triangular_factor(chunk for _, chunk in frame.chunks())
    solution = least_squares.solve(np.column_stack([factor, np.zeros(len(factor))]), columns)
    if not solution.rank:
        return Deviance(2 * likelihood.value(start), 0)
    basis = np.zeros((width, solution.rank))
    basis[columns[solution.kept]] = solution.inverse
    return Deviance(2 * newton(likelihood, start, basis).value, classes * solution.rank)


def _warn_if_separated(best: Optimum) -> None:
    if best.separated:
        warn(
            "The predictors separate some classes perfectly, so the best coefficients are infinite. Predictions can "
            "be used, but not the coefficients, standard errors or p-values. Use fewer predictors, merge rare levels, "
            "or add a penalty such as decay=0.01."
        )


def estimate(
    training: Training, basis: Floats, *, decay: float, maxit: int | None, abstol: float, reltol: float, trace: bool
) -> Minimum:
    """R's estimates. Under `fit()` without `maxit`, the optimum instead wherever R's search falls short of it.

    With many rows, `fit()` goes straight to the optimum, unless it is asked to steer or show R's search.
    """
    likelihood = likelihood_of(training, decay)
    carries_on = _CARRIES_ON.of(training) and maxit is None
    if carries_on and likelihood.rows >= _MANY_ROWS and not trace and (abstol, reltol) == (R_ABSTOL, R_RELTOL):
        with np.errstate(over="ignore", invalid="ignore"):
            best = search(likelihood, basis)
        _warn_if_separated(best)
        return Minimum(best.point, best.value, iterations=0, converged=True)
    start = np.zeros(likelihood.shape).ravel()
    with np.errstate(over="ignore", invalid="ignore"):  # a trial step may be absurd, and is then refused
        found = minimise(
            partial(likelihood.trial_value, saturating=likelihood.shape[0] == 1),
            likelihood.gradient,
            start,
            maxit=R_MAXIT if maxit is None else maxit,
            abstol=abstol,
            reltol=reltol,
            trace=print if trace else None,
        )
        tolerance = 1e-3 * likelihood.total_weight / len(training.frame) + 1e-6 * found.value
        best = newton(likelihood, found.point, basis, 0 if carries_on and not found.converged else tolerance)
    # The search's own value counts too: with two classes it rounds extreme probabilities, for better or worse.
    short = abs(found.value - best.value) > tolerance
    if carries_on and (short or not found.converged):
        found, short = replace(found, point=best.point, value=best.value, converged=True), False
    _warn_if_separated(best)
    if not found.converged and (short or not best.separated):
        warn(
            f"The fit stopped after {counted(found.iterations, 'iteration')} without converging. Raise maxit, "
            "scale() the predictors, or use fit() without maxit, which carries on to the best fit."
        )
    elif short:
        warn(
            f"The search stalled at a deviance of {2 * found.value:.6g}, though {2 * best.value:.6g} is possible. "
            "scale() the predictors, or use fit() without maxit, which carries on to the best fit."
        )
    return found
