"""Fitting curves by nonlinear least squares, as R's `nls`."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, NonNegative, Positive, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.method import Method
from rlearn.core.parameters import with_parameters_of
from rlearn.core.request import Training
from rlearn.engines.gauss_newton import Problem, Search, gauss_newton
from rlearn.errors import ArgumentError, DataError, counted, listing, warn
from rlearn.formula.columns import as_value
from rlearn.formula.evaluate import Memory, naming
from rlearn.formula.variables import as_vector
from rlearn.models.nonlinear.curves import Curve, CurveFormula, read_curve, self_starting_arguments
from rlearn.models.nonlinear.model import Convergence, NonlinearModel, problem_of
from rlearn.models.nonlinear.self_starting import CURVES, starting_values
from rlearn.report.numbers import format_number
from rlearn.syntax.nodes import Call, walk

_BETTER_START = "Give a start that is closer: plot the curve at your guesses over the data, or fit a linearised form."


@checked
def nls(
    formula: str,
    data: Data | None = None,
    start: Mapping[str, Any] | pd.Series | None = None,
    *,
    trace: bool = False,
    subset: PerRow | None = None,
    weights: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    maxiter: Count = 50,
    tol: Positive = 1e-5,
    min_factor: Positive = 1 / 1024,
    warn_only: bool = False,
    scale_offset: NonNegative = 0,
    env: Mapping[str, Any] | None = None,
) -> NonlinearModel:
    """Fit a curve by least squares.

    Use it when theory gives the curve's form, such as growth or decay, and it is not linear in its
    parameters.

    Parameters
    ----------
    formula
        Its right side is ordinary arithmetic in columns and parameters, as in `"y ~ a * exp(b *
        x)"`.
    start
        A first guess for each parameter. A list makes a vector, so that `a[group]` gives each group
        its own value. These curves find their own: SSlogis, SSfpl, SSmicmen, SSasymp, SSasympOff,
        SSasympOrig, SSgompertz, SSweibull.
    trace
        Whether to print the sum of squares, the convergence criterion and the parameters at each
        step.
    maxiter, tol, min_factor, scale_offset
        R's `nls.control`. The search has converged when the next step is `tol` times smaller than
        the residuals, to which `scale_offset` is added. It fails after `maxiter` steps, or if a
        step is cut below `min_factor`.
    warn_only
        Whether a search that fails gives its last point with a warning, rather than an error.

    Returns
    -------
    NonlinearModel
        `summary` tests the parameters, `confint` gives their intervals, and `plot` draws the curve.

    Notes
    -----
    In R: `nls`.

    See Also
    --------
    loess : A curve of no given form.

    References
    ----------
    Bates and Watts (1988), Nonlinear Regression Analysis and Its Applications.

    Examples
    --------
    >>> coef(nls("mpg ~ a + b/wt", data("mtcars"), start={"a": 1, "b": 10})).round(2).to_dict()
    {'a': 4.39, 'b': 45.83}
    >>> coef(nls("rate ~ SSmicmen(conc, Vm, K)", data("Puromycin"))).round(2).to_dict()
    {'Vm': 190.81, 'K': 0.06}
    """
    if isinstance(start, pd.Series):  # such as another fit's coefficients
        start = start.to_dict()
    return NLS.fit(**locals())


def _guess(name: str, given: Any) -> Floats:
    with naming(f"the start of {name}"):
        values = as_vector(as_value([given] if np.isscalar(given) else given, name))
    if not len(values) or not np.isfinite(values).all():
        raise ArgumentError(f"The start of {name} must be a finite number, or a list of them.")
    return values


def _curve_and_start(training: Training, start: Mapping[str, Any] | None) -> tuple[Curve, Floats]:
    formula, frame, env = training.request.formula, training.frame, training.request.env
    assert isinstance(formula, CurveFormula)
    called = {node.function for node in walk(formula.right) if isinstance(node, Call)}
    memory = Memory(functions={name: env[name] for name in called if callable(env.get(name))})
    guesses = [_guess(name, start[name] if start else 1) for name in formula.parameters]
    point = np.concatenate(guesses)
    rows = len(frame) if frame.weights is None else np.count_nonzero(frame.weights)
    if rows <= len(point):
        raise DataError(f"nls needs more rows than its {counted(len(point), 'parameter')}, but has {rows}.")
    curve = Curve(formula, tuple(map(len, guesses)), memory).trained(frame, point)
    if not start:
        assert isinstance(formula.right, Call)
        x = curve.evaluator(frame, point).numbers(self_starting_arguments(formula.right)[0])
        if len(x) != len(frame) or not np.isfinite(x).all():
            raise DataError(f"The input of {formula.right.function} needs a finite value in every row.")
        point = starting_values(CURVES[formula.right.function], x, training.y)
    return curve, point


def _print_step(rss: float, offset: float, point: Floats) -> None:
    print(f"{rss:<#11.7g} ({offset:.2e}): par = ({' '.join(map(format_number, point))})")


def _failure(search: Search, problem: Problem, names: list[str]) -> tuple[str, str]:
    """Why a search failed, in R's words, and what to try."""
    place = listing(f"{name} = {value:.4g}" for name, value in zip(names, search.point, strict=True))
    if search.linear is None:
        return f"the curve is missing or infinite in some rows at {place}", "Give a start at which it has a value."
    if search.ending == "singular":
        idle = listing(np.delete(names, search.linear.kept).tolist())
        return (
            "singular gradient",
            f"At {place}, a change in {idle} does nothing that the other parameters cannot do. If that is so "
            f"everywhere, drop a parameter. Otherwise avoid guesses of zero. {_BETTER_START}",
        )
    if search.ending == "exhausted":
        reason = f"number of iterations exceeded maximum of {problem.maxiter}"
        return reason, f"It had got to {place}. Raise maxiter. {_BETTER_START}"
    reason = f"step factor {problem.min_factor / 2:g} reduced below 'minFactor' of {problem.min_factor:g}"
    return reason, f"It had got to {place}. {_BETTER_START} For data with next to no noise, set scale_offset=1."


@with_parameters_of(nls)
def _learn(training: Training, **given: Any) -> NonlinearModel:
    if training.frame.blueprint.source is not training.frame.blueprint:
        raise ArgumentError("nls cannot use pre_process, since its formula names the columns. Transform them there.")
    curve, start = _curve_and_start(training, given["start"])
    control = {name: given[name] for name in ("maxiter", "tol", "min_factor", "scale_offset")}
    problem = problem_of(curve, training.frame, training.y, **control)
    search = gauss_newton(problem, start, _print_step if given["trace"] else None)
    reason: str = search.ending
    if search.ending != "converged":
        reason, remedy = _failure(search, problem, curve.names)
        message = f"The fit did not converge: {reason}. {remedy}"
        if not given["warn_only"] or search.ending in ("undefined", "singular"):
            raise DataError(message)
        warn(message)
    ending = Convergence(
        is_conv=search.ending == "converged", fin_iter=search.iterations, fin_tol=search.offset, stop_message=reason
    )
    return NonlinearModel(training=training, curve=curve, search=search, conv_info=ending, control=control)


NLS = Method(
    "nls",
    "Nonlinear least squares",
    _learn,
    ("regression",),
    ("weights",),
    call_order=("formula", "data", "start", "trace", "subset", "weights", "na_action"),
    reads_formula=read_curve,
)
