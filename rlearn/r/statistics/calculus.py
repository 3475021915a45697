"""Roots and integrals of a script's own functions."""

import math
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from rlearn.arguments import choose
from rlearn.engines.roots import close_in
from rlearn.errors import warn
from rlearn.language.looping import as_function
from rlearn.language.matching import Lacking
from rlearn.language.registry import stats
from rlearn.language.values import Integer, RError, Vector, record_of, vec
from rlearn.r.session.dispatch import method
from rlearn.r.statistics.common import of_number
from rlearn.r.statistics.optimising import ends_of
from rlearn.report.numbers import format_number

# R's words for QUADPACK's failures, by a phrase of scipy's
_FAILURES = {
    "maximum number of subdivisions": "maximum number of subdivisions reached",
    "extrapolation table": "roundoff error is detected in the extrapolation table",
    "roundoff error": "roundoff error was detected",
    "Extremely bad": "extremely bad integrand behaviour",
    "divergent": "the integral is probably divergent",
}
_Refused = Annotated[Any, Lacking()]  # named, so that the porter does not pass it on to f
_End = tuple[float, float]  # a point and its value


def _widened(f: Callable[[float], float], ends: list[_End], extend: str, most: int) -> int:
    """Move the ends out, by steps that double, until the sign changes. Gives the number of steps."""
    moves = [sign * 0.01 * max(1e-4, abs(at)) for sign, (at, _) in zip((-1, 1), ends, strict=True)]
    rise = {"upX": 1, "downX": -1}.get(extend, 0)
    for step in range(most):
        wrong = [side for side, sign in enumerate((1, -1)) if sign * rise * ends[side][1] > 0][:1]
        if not rise and ends[0][1] * ends[1][1] > 0:
            wrong = [0, 1]
        if not wrong:
            return step
        for side in wrong:
            at = ends[side][0] + moves[side]
            ends[side] = at, f(at)
            moves[side] *= 2
    raise RError(f"No change of sign was found in {most} steps.")


@stats("uniroot")
def uniroot(
    f: Any,
    interval: Vector | None = None,
    *more: Any,
    lower: float | None = None,
    upper: float | None = None,
    extend_int: str = "no",
    tol: float = 2**-13,
    maxiter: int = 1000,
    trace: _Refused = 0,  # noqa: ARG001
    check_conv: _Refused = False,  # noqa: ARG001
    f_lower: _Refused = None,  # noqa: ARG001
    f_upper: _Refused = None,  # noqa: ARG001
    **options: Any,
) -> Vector:
    function = of_number(f, more, options)

    def value(x: float) -> float:
        if math.isnan(found := float(function(x))):
            raise RError(f"f is missing at {x:g}.")
        return float(np.clip(found, -1e300, 1e300))

    ends, widenings = [(at, value(at)) for at in ends_of(interval, lower, upper)], 0
    if (extend := choose("extendInt", extend_int, ("no", "yes", "downX", "upX"))) != "no":
        widenings = _widened(value, ends, extend, maxiter)
    if ends[0][1] * ends[1][1] > 0:
        raise RError('f has the same sign at both ends. Widen the interval, or add extendInt = "yes".')
    root = close_in(value, ends[0], ends[1], tol, maxiter)
    if root.steps > maxiter:
        warn(f"uniroot did not converge in {maxiter} iterations.")
    return record_of(
        {
            "root": Vector([root.at]),
            "f.root": function(root.at),
            "iter": Integer(widenings + root.steps),
            "init.it": Vector([widenings or np.nan], "integer"),
            "estim.prec": Vector([root.precision if root.steps else 0]),
        }
    )


def _inside(lower: float, upper: float) -> Vector:
    """Two points of an interval, which may be endless."""
    low, high = sorted((lower, upper))
    if low == -math.inf:
        low = min(high, 1) - 2
    if high == math.inf:
        high = low + 2
    return Vector([(low + high) / 2] * 2)


@stats("integrate")
def integrate(
    f: Any,
    lower: float,
    upper: float,
    *more: Any,
    subdivisions: int = 100,
    rel_tol: float = 2**-13,
    abs_tol: float | None = None,
    stop_on_error: bool = True,
    **options: Any,
) -> Vector:
    """QUADPACK's adaptive rules (Piessens and others, 1983)."""
    from scipy.integrate import quad

    if math.isnan(lower) or math.isnan(upper):
        raise RError("A limit of the integral is missing.")
    if vec(as_function(f)(_inside(lower, upper), *more, **options)).size != 2:
        raise RError("f must give a value for each of a vector of points. Wrap it in Vectorize.")
    function = of_number(f, more, options)

    def height(x: float) -> float:
        if not math.isfinite(found := float(function(x))):
            raise RError(f"f is not finite at {x:g}.")
        return found

    tolerances = {"epsabs": rel_tol if abs_tol is None else abs_tol, "epsrel": rel_tol}
    value, error, notes, *failure = quad(height, lower, upper, full_output=True, limit=subdivisions, **tolerances)
    message = next((words for phrase, words in _FAILURES.items() if phrase in " ".join(str(failure).split())), "OK")
    if failure and stop_on_error:
        raise RError(f"The integration failed: {message}.")
    fields = {"value": Vector([value]), "abs.error": Vector([error]), "subdivisions": Integer(notes["last"])}
    return record_of(fields | {"message": message}, classes=("integrate",))


@method("print.integrate")
def _print(x: Vector) -> None:
    value, error, _, message = x.values
    if message == "OK":
        print(f"{format_number(float(value))} with absolute error < {format_number(float(error), 2)}")
    else:
        print(f"failed with message '{message}'")
