"""Random draws and distributions, with R's reading of their arguments."""

import math
from typing import Any

import numpy as np

import rlearn
from rlearn.language.indexing import subset
from rlearn.language.matrices import eigen
from rlearn.language.properties import length
from rlearn.language.registry import base, package, stats
from rlearn.language.values import Vector, matrix_of, recycled, vec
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


@package("MASS")("mvrnorm")
def mvrnorm(n: int, mu: Vector, sigma: Vector) -> Vector:
    """Standard normal draws, turned by the eigenvectors of `sigma`."""
    values, vectors = (vec(part).grid for part in eigen(sigma, symmetric=True).values)
    draws = rlearn.rnorm(n * mu.size).reshape(mu.size, n)
    grid = (mu.numbers()[:, None] + (vectors * np.sqrt(np.maximum(values, 0))) @ draws).T
    names = sigma.axis(0) if mu.names is None else mu.names
    return Vector(grid, names=names) if n == 1 else matrix_of(grid, columns=names)
