"""Minima of a script's own functions."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.engines import secant, simplex, variable_metric
from rlearn.errors import listing, warn
from rlearn.language.looping import as_function
from rlearn.language.matching import Lacking
from rlearn.language.registry import normal, stats
from rlearn.language.values import Integer, RError, Vector, matrix_of, record_of, recycled, vec
from rlearn.language.vectors import unlist
from rlearn.r.statistics.common import of_number

_CONTROL = {
    "fnscale": 1,
    "parscale": 1,
    "ndeps": 1e-3,
    "maxit": None,
    "abstol": -math.inf,
    "reltol": 2**-26,
    "lmm": 5,
    "factr": 1e7,
    "pgtol": 0,
    "trace": 0,
    "REPORT": 10,
}


def _of_vector(function: Any, names: Any, more: tuple[Any, ...], options: dict[str, Any]) -> Callable[[Floats], Vector]:
    function = as_function(function)
    return lambda point: vec(function(normal(Vector(point.copy(), names=names)), *more, **options))


@dataclass
class _Problem:
    """What `optim` minimises: the script's function over `fnscale`, of parameters over `parscale`."""

    function: Callable[[Floats], Vector]
    derivative: Callable[[Floats], Vector] | None
    control: dict[str, Any]
    lower: Floats
    upper: Floats

    def value(self, point: Floats) -> float:
        return float(self.function(point * self.control["parscale"])) / self.control["fnscale"]

    def gradient(self, point: Floats, bounded: bool = True) -> Floats:
        scale = self.control["parscale"]
        if self.derivative is not None:
            slope = self.derivative(point * scale).numbers()
            if len(slope) != len(point):
                raise RError(f"gr must give {len(point)} values, one for each parameter, not {len(slope)}.")
            return slope * scale / self.control["fnscale"]
        slope = np.empty(len(point))
        for j, move in enumerate(np.diag(self.control["ndeps"])):
            ahead, behind, width = point + move, point - move, 2 * move[j]
            if bounded and not (self.lower[j] <= behind[j] and ahead[j] <= self.upper[j]):
                ahead, behind = np.minimum(ahead, self.upper), np.maximum(behind, self.lower)
                width = ahead[j] - behind[j]
            slope[j] = (self.value(ahead) - self.value(behind)) / width
        if not np.isfinite(slope).all():
            raise RError("fn is not finite close to where the search went. Give bounds, or a better start.")
        return slope

    def hessian(self, point: Floats, names: Any) -> Vector:
        scale = self.control["parscale"]
        steps = self.control["ndeps"] / scale
        changes = [self.gradient(point + move, False) - self.gradient(point - move, False) for move in np.diag(steps)]
        second = self.control["fnscale"] * np.array(changes) / (2 * steps[:, None] * np.outer(scale, scale))
        return matrix_of((second + second.T) / 2, rows=names, columns=names)


def _read_control(control: Vector | None, count: int) -> dict[str, Any]:
    given = dict(vec(control).pairs())
    if unknown := given.keys() - _CONTROL.keys():
        raise RError(f"optim's control cannot set {listing(sorted(unknown))}. It takes: {listing(_CONTROL)}.")
    settings: dict[str, Any] = _CONTROL | {name: vec(value).numbers()[0] for name, value in given.items()}
    for name in ("parscale", "ndeps"):
        settings[name] = recycled(vec(given.get(name, _CONTROL[name])).numbers(), count)
    if settings["trace"]:
        warn("optim's log of its progress is not printed.")
    return settings


def _limit(problem: _Problem, default: int) -> int:
    return default if problem.control["maxit"] is None else int(problem.control["maxit"])


_Outcome = tuple[Floats, float, list[float], int, str | None]  # the point, its value, counts, R's code and a message


def _nelder_mead(problem: _Problem, start: Floats) -> _Outcome:
    tolerances = problem.control["abstol"], problem.control["reltol"]
    found = simplex.nelder_mead(problem.value, start, _limit(problem, 500), *tolerances)
    return found.point, found.value, [found.evaluations, np.nan], found.code, None


def _bfgs(problem: _Problem, start: Floats) -> _Outcome:
    seen = []

    def objective(point: Floats) -> float:
        seen.append(value := problem.value(point))
        return value if math.isfinite(value) else math.inf

    tolerances = {name: problem.control[name] for name in ("abstol", "reltol")}
    found = variable_metric.minimise(objective, problem.gradient, start, maxit=_limit(problem, 100), **tolerances)
    return found.point, found.value, [len(seen), found.iterations], int(not found.converged), None


def _bounded(problem: _Problem, start: Floats) -> _Outcome:
    from scipy.optimize import fmin_l_bfgs_b

    def both(point: Floats) -> tuple[float, Floats]:
        if not math.isfinite(value := problem.value(point)):
            raise RError("L-BFGS-B needs fn to be finite everywhere within the bounds.")
        return value, problem.gradient(point)

    control, bounds = problem.control, list(zip(problem.lower, problem.upper, strict=True))
    settings = {"m": int(control["lmm"]), "factr": control["factr"], "pgtol": control["pgtol"]}
    point, value, notes = fmin_l_bfgs_b(both, start, bounds=bounds, maxiter=_limit(problem, 100) + 1, **settings)
    code, message = {
        0: (0, "CONVERGENCE: REL_REDUCTION_OF_F <= FACTR*EPSMCH"),
        1: (1, "NEW_X"),
        2: (52, "ERROR: ABNORMAL_TERMINATION_IN_LNSRCH"),
    }[notes["warnflag"]]
    if "PROJECTED" in notes["task"]:
        message = "CONVERGENCE: NORM OF PROJECTED GRADIENT <= PGTOL"
    return point, value, [notes["funcalls"]] * 2, code, message


def _brent(problem: _Problem, start: Floats) -> _Outcome:
    if len(start) != 1:
        raise RError('method = "Brent" is for a single parameter.')
    ends = problem.lower[0], problem.upper[0]
    point = np.array([_least(lambda x: problem.value(np.array([x])), *ends, problem.control["reltol"])])
    return point, problem.value(point), [np.nan, np.nan], 0, None


_METHODS = {"Nelder-Mead": _nelder_mead, "BFGS": _bfgs, "L-BFGS-B": _bounded, "Brent": _brent}


@stats("optim")
def optim(
    par: Vector,
    fn: Any,
    gr: Any = None,
    *more: Any,
    method: Annotated[Any, Lacking(('"CG"', '"SANN"'))] = "Nelder-Mead",
    lower: Vector = Vector([-np.inf]),
    upper: Vector = Vector([np.inf]),
    control: Vector | None = None,
    hessian: bool = False,
    **options: Any,
) -> Vector:
    par, method = vec(unlist(par)), choose("method", vec(method).words()[0], _METHODS)
    if np.isfinite([*lower.numbers(), *upper.numbers()]).any() and method not in ("L-BFGS-B", "Brent"):
        warn("Only L-BFGS-B takes bounds, so it is used, as in R.")
        method = "L-BFGS-B"
    settings = _read_control(control, par.size)
    start, low, high = (recycled(x.numbers(), par.size) / settings["parscale"] for x in (par, lower, upper))
    derivative = None if gr is None else _of_vector(gr, par.names, more, options)
    problem = _Problem(_of_vector(fn, par.names, more, options), derivative, settings, low, high)
    if method in ("Nelder-Mead", "BFGS") and not math.isfinite(problem.value(start)):
        raise RError("fn is not finite at the starting values in par.")
    point, value, counts, code, message = _METHODS[method](problem, start)
    fields = {
        "par": par.shaped(point * settings["parscale"]),
        "value": Vector([value * settings["fnscale"]]),
        "counts": Vector(counts, "integer", names=["function", "gradient"]),
        "convergence": Integer(code),
        "message": message,
    }
    if hessian:
        fields["hessian"] = problem.hessian(point, par.names)
    return record_of(fields)


def _least(f: Callable[[float], float], lower: float, upper: float, tolerance: float) -> float:
    """Brent's (1973) search by parabolas and golden sections."""
    from scipy.optimize import fminbound

    def finite(x: float) -> float:
        value = f(x)
        return value if math.isfinite(value) else np.finfo(float).max

    if not -math.inf < lower < upper < math.inf:
        raise RError("The search needs a finite lower end that is below its finite upper end.")
    return fminbound(finite, lower, upper, xtol=tolerance, disp=0)


def ends_of(interval: Vector | None, lower: float | None, upper: float | None) -> tuple[float, float]:
    if interval is not None:
        lower = interval.numbers().min() if lower is None else lower
        upper = interval.numbers().max() if upper is None else upper
    if lower is None or upper is None:
        raise RError("Give an interval, or both lower and upper.")
    return lower, upper


@stats("optimize optimise")
def optimize(
    f: Any,
    interval: Vector | None = None,
    *more: Any,
    lower: float | None = None,
    upper: float | None = None,
    maximum: bool = False,
    tol: float = 2**-13,
    **options: Any,
) -> Vector:
    function, sign = of_number(f, more, options), -1 if maximum else 1
    best = _least(lambda x: sign * float(function(x)), *ends_of(interval, lower, upper), tol)
    return record_of({"maximum" if maximum else "minimum": Vector([best]), "objective": function(best)})


@stats("nlm")
def nlm(
    f: Any,
    p: Vector,
    *more: Any,
    hessian: bool = False,
    typsize: Vector = Vector([1]),
    fscale: float = 1,
    ndigit: int = 12,
    gradtol: float = 1e-6,
    stepmax: float | None = None,
    steptol: float = 1e-6,
    iterlim: int = 100,
    print_level: Annotated[Any, Lacking(("1", "2"))] = 0,
    **options: Any,
) -> Vector:
    if print_level:
        warn("nlm's log of its progress is not printed.")
    function, sizes = _of_vector(f, None, more, options), recycled(np.abs(typsize.numbers()), p.size)
    start, first = p.numbers() / sizes, function(p.numbers())
    if not math.isfinite(float(first)):
        raise RError("f is not finite at the starting values in p.")

    def gradient(point: Floats) -> Floats:
        return vec(function(point * sizes).extras["gradient"]).numbers() * sizes

    search = secant.SecantSearch(
        lambda point: float(function(point * sizes)),
        gradient if "gradient" in first.extras else None,
        noise=10.0**-ndigit,
        scale=abs(fscale),
        gradtol=gradtol,
        steptol=steptol,
        stepmax=stepmax or max(1000 * float(np.linalg.norm(start)), 1000),
    )
    found = search.run(start, iterlim)
    fields = {
        "minimum": Vector([found.value]),
        "estimate": Vector(found.point * sizes),
        "gradient": Vector(found.gradient / sizes),
    }
    if hessian:
        fields["hessian"] = matrix_of(search.hessian(found.point, found.value) / np.outer(sizes, sizes))
    return record_of(fields | {"code": Integer(found.code), "iterations": Integer(found.iterations)})
