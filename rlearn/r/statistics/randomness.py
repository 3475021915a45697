"""Random draws and distributions, with R's reading of their arguments."""

import functools
import math
from typing import Any

import numpy as np

import rlearn
from rlearn.arguments import choose
from rlearn.arrays import Floats, plotting_positions
from rlearn.errors import warn
from rlearn.language.distributions import PARAMETERS, REQUIRED, with_formals
from rlearn.language.indexing import subset
from rlearn.language.matrices import eigen
from rlearn.language.properties import length
from rlearn.language.registry import base, package, stats
from rlearn.language.values import RError, Vector, checked_length, listed, marked, matrix_of, recycled, vec
from rlearn.r.statistics.common import as_rows
from rlearn.r.statistics.spread import mahalanobis
from rlearn.random import tables, variates
from rlearn.random.stream import stream


@base("sample sample.int")
def sample(x: Any, size: float | None = None, replace: bool = False, prob: Vector | None = None) -> Any:
    given, weights = vec(x), None if prob is None else prob.numbers()
    if given.size == 1 and given.kind in ("integer", "double") and given.is_plain and float(given) >= 1:
        count = int(x)
        if size is None:
            checked_length(count)
        picks = rlearn.sample(range(1, count + 1), size, replace, weights)
        return Vector(picks, "integer" if count < 2**31 else "double")
    return subset(x, Vector(rlearn.sample(range(1, int(length(x)) + 1), size, replace, weights)))


def _count(n: Vector) -> int:
    return checked_length(float(n)) if n.size == 1 else n.size


def _draws(family: str, given: dict[str, Vector]) -> Vector:
    """As in R, parameters are recycled, and a draw with invalid ones is missing and uses no random numbers."""
    from rlearn.random.families import COUNTS, draw

    n, *parameters = (value for name, value in given.items() if name != "ncp" or value.kind != "NULL")
    count = _count(n)
    numbers = [p.numbers() if p.size == 1 else recycled(p.numbers(), count) for p in parameters]
    values = draw(family, count, numbers)
    if np.isnan(values).any():
        warn("NAs produced")
    if family not in COUNTS:
        return Vector(marked(values))
    is_double = (values >= 2**31).any() or ("mu" in given and (given["mu"].values >= 0).any())
    return Vector(values, "double" if is_double else "integer")


for _family, _parameters in PARAMETERS.items():
    if _family != "tukey":
        _formals = {"nn" if "n" in _parameters else "n": REQUIRED} | _parameters
        if _family in ("t", "f", "beta"):  # which draw in another way once ncp is given, even as 0
            _formals["ncp"] = None
        stats(f"r{_family}")(with_formals(_formals, functools.partial(_draws, _family)))


def _shares(prob: Vector) -> Floats:
    weights = prob.numbers()
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise RError("prob must be finite, not negative, and not all zero.")
    return weights / weights.sum()


@stats("rmultinom")
def rmultinom(n: int, size: int, prob: Vector) -> Vector:
    shares = _shares(prob)
    remaining = np.cumsum(shares[::-1])[::-1]
    conditional = np.divide(shares, remaining, out=np.zeros(len(shares)), where=remaining > 0)
    out = np.zeros(checked_length(n * len(shares)), dtype=np.int64)
    stream().consume(variates.multinomials, out, checked_length(size), conditional)
    return matrix_of(out.reshape(n, len(shares)).T, "integer", prob.labels)


@stats("dmultinom")
def dmultinom(x: Vector, size: int | None = None, prob: Vector | None = None, log: bool = False) -> float:
    from scipy.special import gammaln, xlogy

    counts = np.rint(x.numbers())
    if prob is None or prob.size != x.size:
        raise RError("dmultinom needs a prob that is as long as x.")
    if (counts < 0).any() or size not in (None, counts.sum()):
        raise RError("x must be counts that add up to size.")
    value = gammaln(counts.sum() + 1) + (xlogy(counts, _shares(prob)) - gammaln(counts + 1)).sum()
    return value if log else np.exp(value)


@stats("r2dtable")
def r2dtable(n: int, r: Vector, c: Vector) -> Vector:
    rows, columns = r.numbers().astype(np.int64), c.numbers().astype(np.int64)
    if min(r.size, c.size) < 2 or min(*rows, *columns) < 0 or rows.sum() != columns.sum():
        raise RError("r and c must each be two or more counts, with the same sum.")
    batches = tables.with_margins(stream(), checked_length(n), rows, columns)
    return listed(matrix_of(table, "integer") for batch in batches for table in batch)


@package("MASS")("rnegbin")
def rnegbin(n: Vector, mu: Vector | None = None, theta: Vector | None = None) -> Vector:
    """Poisson counts about means that are drawn first."""
    if theta is None:
        raise RError("rnegbin needs theta.")
    count = vec(_count(n))
    multiples = _draws("gamma", {"n": count, "shape": theta, "scale": vec(1)})
    means, shapes = (recycled(given.numbers(), multiples.size) for given in (n if mu is None else mu, theta))
    return _draws("pois", {"n": count, "lambda": Vector(means * multiples.values / shapes)})


@stats("ppoints")
def ppoints(n: Vector, a: float | None = None) -> Vector:
    return Vector(plotting_positions(_count(n), a))


@base("jitter")
def jitter(x: Vector, factor: float = 1, amount: float | None = None) -> Vector:
    """Noise of a fifth of the smallest gap between the values, as R's help page describes it."""
    values = x.numbers()
    finite = values[np.isfinite(values)]
    if not len(finite):
        return x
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
    if values[-1] < -1e-6 * abs(values[0]):
        raise RError("Sigma is not positive definite, so it cannot be a covariance matrix.")
    draws = rlearn.rnorm(n * mu.size).reshape(mu.size, n)
    grid = (mu.numbers()[:, None] + (vectors * np.sqrt(np.maximum(values, 0))) @ draws).T
    names = sigma.axis(0) if mu.names is None else mu.names
    return Vector(grid, names=names) if n == 1 else matrix_of(grid, columns=names)


def _normal_parameters(mean: Vector | None, sigma: Vector | None, width: int) -> tuple[Floats, Floats]:
    centre = np.zeros(width) if mean is None else mean.numbers()
    spread = np.eye(width) if sigma is None else sigma.grid
    if len(centre) != width or spread.shape != (width, width) or not np.allclose(spread, spread.T):
        raise RError(f"mean must have {width} values, and sigma must be a symmetric matrix with as many rows.")
    return centre, spread


@package("mvtnorm")("rmvnorm")
def rmvnorm(n: int, mean: Vector | None = None, sigma: Vector | None = None, method: str = "eigen") -> Vector:
    """Rows of standard normal draws, times the symmetric root of `sigma`, or its pivoted Cholesky factor."""
    from scipy.linalg.lapack import dpstrf

    centre, spread = _normal_parameters(mean, sigma, vec(sigma).rows if mean is None else mean.size)
    values, vectors = np.linalg.eigh(spread)
    if values[0] < -1e-8 * abs(values[-1]):
        warn("sigma is not positive semidefinite.")
    root = (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T
    if choose("method", method, ("eigen", "svd", "chol")) == "chol":
        factor, pivots, *_ = dpstrf(spread)
        root = np.triu(factor)[:, np.argsort(pivots)]
    draws = rlearn.rnorm(n * len(centre)).reshape(n, len(centre))
    return matrix_of(draws @ root + centre, columns=vec(mean).names)


@package("mvtnorm")("dmvnorm")
def dmvnorm(x: Any, mean: Vector | None = None, sigma: Vector | None = None, log: bool = False) -> Vector:
    rows = as_rows(x)
    centre, spread = _normal_parameters(mean, sigma, rows.grid.shape[1])
    distances = mahalanobis(rows, Vector(centre), matrix_of(spread))
    logs = -(distances.values + np.linalg.slogdet(2 * np.pi * spread)[1]) / 2
    return distances.but(logs if log else np.exp(logs))
