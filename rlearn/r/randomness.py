"""Random draws and distributions, with R's reading of their arguments."""

import functools
import math
from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.r.indexing import subset
from rlearn.r.matrices import eigen
from rlearn.r.properties import length
from rlearn.r.registry import base, package, stats
from rlearn.r.values import Vector, marked, matrix_of, recycled, vec
from rlearn.r.vectors import seq_len


@base("sample sample.int")
def sample(x: Any, size: float | None = None, replace: bool = False, prob: Vector | None = None) -> Any:
    if (
        not isinstance(x, pd.DataFrame)
        and vec(x).size == 1
        and vec(x).kind in ("integer", "double")
        and vec(x).is_plain
        and float(vec(x)) >= 1
    ):
        x = seq_len(int(x))
    picks = rlearn.sample(range(1, int(length(x)) + 1), size, replace, None if prob is None else prob.numbers())
    return subset(x, Vector(picks))


def _draws(name: str, kind: str, n: Vector, *parameters: Vector) -> Vector:
    count = int(n) if n.size == 1 else n.size
    return Vector(
        getattr(rlearn, name)(
            count, *(p.numbers()[0] if p.size == 1 else recycled(p.numbers(), count) for p in parameters)
        ),
        kind,
    )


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


def _law(name: str, kind: str, defaults: dict[str, Any], arrange: Any) -> Any:
    """The d, p or q function of one of scipy's distributions."""
    import inspect

    def compute(*arguments: Any, **named: Any) -> Vector:
        from scipy import stats as laws

        given = signature.bind(*arguments, **named)
        given.apply_defaults()
        x, *parameters = (vec(value).numbers() for value in given.args)
        law = getattr(laws, name)(*arrange(*parameters))
        lower = bool(given.kwargs.get("lower_tail", True))
        density = getattr(law, "pmf", None) or law.pdf
        values = {"d": density, "p": law.cdf if lower else law.sf, "q": law.ppf if lower else law.isf}[kind](x)
        return Vector(marked(np.log(values) if given.kwargs.get("log") else values, x))

    parameter = functools.partial(inspect.Parameter, kind=inspect.Parameter.POSITIONAL_OR_KEYWORD)
    switch = inspect.Parameter(
        "log" if kind == "d" else "lower_tail", inspect.Parameter.KEYWORD_ONLY, default=kind != "d"
    )
    first = parameter({"d": "x", "p": "q", "q": "p"}[kind])
    signature = inspect.Signature([first, *(parameter(key, default=value) for key, value in defaults.items()), switch])
    compute.__signature__ = signature  # type: ignore[attr-defined]
    return compute


_LAWS: dict[str, Any] = {
    "unif": ("uniform", {"min": 0, "max": 1}, lambda low, high: (low, high - low)),
    "exp": ("expon", {"rate": 1}, lambda rate: (0, 1 / rate)),
    "pois": ("poisson", {"lambda_": None}, lambda mean: (mean,)),
    "gamma": ("gamma", {"shape": None, "rate": 1}, lambda shape, rate: (shape, 0, 1 / rate)),
    "beta": ("beta", {"shape1": None, "shape2": None}, lambda a, b: (a, b)),
}
for _name, (_scipy, _defaults, _arrange) in _LAWS.items():
    for _kind in "dpq":
        stats(_kind + _name)(_law(_scipy, _kind, _defaults, _arrange))


@package("MASS")("mvrnorm")
def mvrnorm(n: int, mu: Vector, sigma: Vector) -> Vector:
    """Standard normal draws, turned by the eigenvectors of `sigma`."""
    values, vectors = (vec(part).grid for part in eigen(sigma, symmetric=True).values)
    draws = rlearn.rnorm(n * mu.size).reshape(mu.size, n)
    grid = (mu.numbers()[:, None] + (vectors * np.sqrt(np.maximum(values, 0))) @ draws).T
    names = sigma.axis(0) if mu.names is None else mu.names
    return Vector(grid, names=names) if n == 1 else matrix_of(grid, columns=names)
