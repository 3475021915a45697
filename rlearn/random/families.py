"""R's r functions on arrays: for each family, which parameters are valid, and how draws are made from the stream.

The order in which the steps use random numbers is fitted to R's observed output.
"""

from collections.abc import Callable, Sequence

import numpy as np

from rlearn.arrays import Booleans, Floats
from rlearn.random import draws, variates
from rlearn.random.stream import stream

COUNTS = ("binom", "pois", "geom", "nbinom", "hyper", "wilcox", "signrank")


def _compound(law: int, n: int, *parameters: Floats) -> Floats:
    columns = np.zeros((3, n))
    for column, values in zip(columns, parameters, strict=False):
        column[:] = values
    return stream().consume(variates.compounds, np.empty(n), law, *columns)


def _inverted(n: int, origin: Floats, scale: Floats, quantile: Callable[[Floats], Floats]) -> Floats:
    """A draw with no spread uses no random number."""
    varies = np.broadcast_to(scale > 0, n)
    uniforms = np.full(n, 0.5)
    uniforms[varies] = stream().uniform(int(varies.sum()))
    return origin + scale * quantile(uniforms)


def _chi_squared(n: int, df: Floats, ncp: Floats) -> Floats:
    return _compound(variates.CHI_SQUARED, n, df, ncp)


def _student(n: int, df: Floats, ncp: Floats | None = None) -> Floats:
    if ncp is None:
        return _compound(variates.STUDENT, n, df)
    return draws.rnorm(n, ncp) / np.sqrt(_chi_squared(n, df, 0 * df) / df)


def _fisher(n: int, df1: Floats, df2: Floats, ncp: Floats | None = None) -> Floats:
    if ncp is None:
        return _compound(variates.FISHER, n, df1, df2)
    return _chi_squared(n, df1, ncp) / df1 / (_chi_squared(n, df2, 0 * df2) / df2)


def _beta(n: int, a: Floats, b: Floats, ncp: Floats | None = None) -> Floats:
    if ncp is None:
        return _compound(variates.BETA, n, a, b)
    share = _chi_squared(n, 2 * a, ncp)
    return share / (share + _chi_squared(n, 2 * b, 0 * b))


def _negative_binomial(n: int, size: Floats, prob: Floats, mu: Floats) -> Floats:
    scale = np.where(prob == -np.inf, mu / size, (1 - prob) / prob)
    return _compound(variates.NEGATIVE_BINOMIAL, n, size * (scale > 0), scale)


def _hypergeometric(n: int, white: Floats, black: Floats, drawn: Floats) -> Floats:
    white, black, drawn = np.rint(np.broadcast_arrays(white, black, drawn))
    rarer, left = np.minimum(white, black), white + black - drawn
    found = _compound(variates.HYPERGEOMETRIC, n, rarer, np.maximum(white, black), np.minimum(drawn, left))
    found = np.where(drawn >= left, rarer - found, found)
    return np.where(white > black, drawn - found, found)


def _rank_sum(count: int, m: Floats, n: Floats) -> Floats:
    sizes = np.rint([np.broadcast_to(m, count), np.broadcast_to(n, count)]).astype(int).T.tolist()
    return np.array([stream().positions(a + b, b).sum() - b * (b - 1) / 2 if a * b else 0 for a, b in sizes])


def _signed_rank(count: int, n: Floats) -> Floats:
    sizes = np.rint(np.broadcast_to(n, count)).astype(int).tolist()
    return np.array([(stream().uniform(size) >= 0.5) @ np.arange(1, size + 1) for size in sizes])


def _is_share(p: Floats) -> Booleans:
    return (p > 0) & (p <= 1)


def _sizes(*parameters: Floats) -> Booleans:
    """Whether all are finite, and none is negative."""
    return np.logical_and.reduce(np.broadcast_arrays(*((values >= 0) & (values < np.inf) for values in parameters)))


def _is_located(location: Floats, scale: Floats) -> Booleans:
    return np.isfinite(location) & _sizes(scale)


_FAMILIES: dict[str, tuple[Callable[..., Booleans], Callable[..., np.ndarray]]] = {
    "norm": (_is_located, draws.rnorm),
    "unif": (lambda low, high: _is_located(low, high - low), draws.runif),
    "exp": (lambda rate: _sizes(rate, 1 / rate), draws.rexp),
    "binom": (lambda size, prob: _sizes(size, prob, 1 - prob) & (size % 1 == 0), draws.rbinom),
    "pois": (_sizes, draws.rpois),
    "lnorm": (_is_located, lambda n, mean, sd: np.exp(draws.rnorm(n, mean, sd))),
    "cauchy": (_is_located, lambda n, at, scale: _inverted(n, at, scale, lambda u: np.tan(np.pi * u))),
    "logis": (_is_located, lambda n, at, scale: _inverted(n, at, scale, lambda u: np.log(u / (1 - u)))),
    "weibull": (
        lambda shape, scale: _sizes(shape, 1 / shape, scale),
        lambda n, shape, scale: _inverted(n, 0 * scale, scale, lambda u: (-np.log(u)) ** (1 / shape)),
    ),
    "gamma": (_sizes, lambda n, shape, scale: scale * _compound(variates.GAMMA, n, shape * (scale > 0))),
    "chisq": (_sizes, _chi_squared),
    "t": (lambda df, ncp=0: (df > 0) & np.isfinite(ncp), _student),
    "f": (lambda df1, df2, ncp=0: (df1 > 0) & (df2 > 0) & _sizes(ncp), _fisher),
    "beta": (lambda a, b, ncp=0: _sizes(a, b, 1 / a, 1 / b, ncp), _beta),
    "geom": (_is_share, lambda n, prob: _compound(variates.GEOMETRIC, n, prob, (1 - prob) / prob)),
    "nbinom": (lambda size, prob, mu: _sizes(size, 1 / size) & (_is_share(prob) | _sizes(mu)), _negative_binomial),
    "hyper": (lambda m, n, k: _sizes(m, n, k, m + n - k), _hypergeometric),
    "wilcox": (_sizes, _rank_sum),
    "signrank": (_sizes, _signed_rank),
}


def draw(family: str, count: int, parameters: Sequence[Floats]) -> Floats:
    """Each parameter has one value, or `count` of them. Invalid ones give NaN."""
    are_valid, make = _FAMILIES[family]
    with np.errstate(all="ignore"):
        valid = are_valid(*parameters)
        if count and valid.all():
            return np.asarray(make(count, *parameters), float)
        result = np.full(count, np.nan)
        if count and valid.any():
            result[valid] = make(int(valid.sum()), *(np.broadcast_to(values, count)[valid] for values in parameters))
    return result
