"""Random draws and distributions, with R's reading of their arguments."""

import math
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

import numpy as np

import rlearn
from rlearn.errors import ArgumentError, warn
from rlearn.language.indexing import subset
from rlearn.language.matrices import eigen
from rlearn.language.properties import length
from rlearn.language.registry import base, package, stats
from rlearn.language.values import Vector, marked, matrix_of, recycled, vec
from rlearn.language.vectors import seq_len


@base("sample sample.int")
def sample(x: Any, size: float | None = None, replace: bool = False, prob: Vector | None = None) -> Any:
    given = vec(x)
    if given.size == 1 and given.kind in ("integer", "double") and given.is_plain and float(given) >= 1:
        x = seq_len(int(x))
    picks = rlearn.sample(range(1, int(length(x)) + 1), size, replace, None if prob is None else prob.numbers())
    return subset(x, Vector(picks))


def _draws(name: str, kind: str, n: Vector, *parameters: Vector) -> Vector:
    count = int(n) if n.size == 1 else n.size
    numbers = (p.numbers()[0] if p.size == 1 else recycled(p.numbers(), count) for p in parameters)
    return Vector(getattr(rlearn, name)(count, *numbers), kind)


@stats("rnorm")
def rnorm(n: Vector, mean: Any = 0, sd: Any = 1) -> Vector:
    return _draws("rnorm", "double", n, vec(mean), vec(sd))


@stats("runif")
def runif(n: Vector, min: Any = 0, max: Any = 1) -> Vector:
    return _draws("runif", "double", n, vec(min), vec(max))


stats("rexp")(lambda n, rate=1: _draws("rexp", "double", vec(n), vec(rate)))
stats("rpois")(lambda n, lambda_: _draws("rpois", "integer", vec(n), vec(lambda_)))
stats("rbinom")(lambda n, size, prob: _draws("rbinom", "integer", vec(n), vec(size), vec(prob)))
stats("rlnorm")(lambda n, meanlog=0, sdlog=1: np.exp(rnorm(vec(n), meanlog, sdlog).values))


@base("jitter")
def jitter(x: Vector, factor: float = 1, amount: float | None = None) -> Vector:
    """Noise of a fifth of the smallest gap between the values, as R's help page describes it."""
    values = x.numbers()
    finite = values[np.isfinite(values)]
    spread = float(np.ptp(finite) or abs(finite[0]) or 1)
    if amount is None:
        distinct = np.unique(np.round(finite, int(3 - np.floor(np.log10(spread)))))
        amount = factor / 5 * math.fabs(np.diff(distinct).min() if len(distinct) > 1 else (distinct[0] or spread) / 10)
    amount = amount or factor * spread / 50
    return x.shaped(np.add(values, rlearn.runif(x.size, -amount, amount)))


def _distribution(name: str, arguments: list[Vector], lower: bool, log: bool) -> Vector:
    """As in R, arguments are recycled, the first of the longest gives the shape, and invalid ones give NaN."""
    from rlearn.random.edges import evaluate

    if not all(argument.size for argument in arguments):
        return Vector(np.empty(0))
    longest = max(arguments, key=lambda argument: argument.size)
    numbers = [recycled(argument.numbers(), longest.size) for argument in arguments]
    values = evaluate(name, numbers, lower, log)
    if (np.isnan(values) & ~np.isnan(numbers).any(axis=0)).any():
        warn("NaNs produced")
    for given in numbers:  # NA stays NA, and NaN stays NaN
        values = np.where(np.isnan(given), given, values)
    return longest.shaped(marked(values, *numbers))


def _with_signature(name: str, parameters: dict[str, Any]) -> Callable[..., Vector]:
    """A d, p or q function with R's arguments."""
    point = {"d": "x", "p": "q", "q": "p"}[name[0]]
    switches = {"log": False} if name[0] == "d" else {"lower_tail": True, "log_p": False}
    formals = {point: _REQUIRED} | parameters | switches
    signature = Signature([Parameter(key, Parameter.POSITIONAL_OR_KEYWORD, default=formals[key]) for key in formals])

    def compute(*arguments: Any, **named: Any) -> Vector:
        given = signature.bind(*arguments, **named).arguments
        values = {key: vec(value) for key, value in (formals | given).items()}
        if "scale" in values:  # gamma takes a rate or a scale
            if "rate" in given and "scale" in given:
                raise ArgumentError("Give rate or scale, but not both.")
            rate = values.pop("rate")
            if "scale" not in given:
                values["scale"] = rate.shaped(1 / rate.numbers())
        flags = {key: bool(values.pop(key)) for key in switches}
        log = flags["log" if name[0] == "d" else "log_p"]
        return _distribution(name, list(values.values()), flags.get("lower_tail", True), log)

    compute.__signature__ = signature  # type: ignore[attr-defined]
    return compute


_REQUIRED = Parameter.empty
_PARAMETERS: dict[str, dict[str, Any]] = {
    "norm": {"mean": 0, "sd": 1},
    "t": {"df": _REQUIRED, "ncp": 0},
    "chisq": {"df": _REQUIRED, "ncp": 0},
    "f": {"df1": _REQUIRED, "df2": _REQUIRED, "ncp": 0},
    "binom": {"size": _REQUIRED, "prob": _REQUIRED},
    "pois": {"lambda_": _REQUIRED},
    "unif": {"min": 0, "max": 1},
    "exp": {"rate": 1},
    "gamma": {"shape": _REQUIRED, "rate": 1, "scale": 1},
    "beta": {"shape1": _REQUIRED, "shape2": _REQUIRED, "ncp": 0},
}
for _family, _parameters in _PARAMETERS.items():
    for _kind in "dpq":
        stats(_kind + _family)(_with_signature(_kind + _family, _parameters))


@package("MASS")("mvrnorm")
def mvrnorm(n: int, mu: Vector, sigma: Vector) -> Vector:
    """Standard normal draws, turned by the eigenvectors of `sigma`."""
    values, vectors = (vec(part).grid for part in eigen(sigma, symmetric=True).values)
    draws = rlearn.rnorm(n * mu.size).reshape(mu.size, n)
    grid = (mu.numbers()[:, None] + (vectors * np.sqrt(np.maximum(values, 0))) @ draws).T
    names = sigma.axis(0) if mu.names is None else mu.names
    return Vector(grid, names=names) if n == 1 else matrix_of(grid, columns=names)
