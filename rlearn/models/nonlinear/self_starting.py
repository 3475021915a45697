"""Where R's self-starting curves start.

Each curve is linear in some parameters. The others are tried on a grid across the data, and the best are refined with
the linear ones solved out (Golub and Pereyra, 1973).
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rlearn.arrays import Floats
from rlearn.language import curves

_MOST_ROWS = 2_000


class SelfStarting(NamedTuple):
    """`curve` takes x and the parameters, of which the first `linear` enter linearly. `grid` tries the others."""

    curve: Callable[..., Floats]
    linear: int
    grid: Callable[[Floats], Iterable[Sequence[float]]]


def _lengths(x: Floats) -> Floats:
    return (np.ptp(x) or 1) * np.geomspace(0.01, 10, 10)


def _middles_and_scales(x: Floats) -> Iterable[Sequence[float]]:
    scales = np.outer([1, -1], _lengths(x)[1:7]).ravel()
    return itertools.product(np.linspace(x.min(), x.max(), 7).tolist(), scales.tolist())


def _log_rates(x: Floats) -> Iterable[Sequence[float]]:
    return zip(-np.log(_lengths(x)))


def _gompertz_grid(x: Floats) -> Iterable[Sequence[float]]:
    return ((np.exp(middle / scale), np.exp(-1 / scale)) for middle, scale in _middles_and_scales(x))


def _weibull_grid(x: Floats) -> Iterable[Sequence[float]]:
    return ((-power * np.log(length), power) for length in _lengths(x) for power in (0.5, 1, 2, 4))


def _rising_middles_and_scales(x: Floats) -> Iterable[Sequence[float]]:
    return (pair for pair in _middles_and_scales(x) if pair[1] > 0)


def _log_rates_and_zeros(x: Floats) -> Iterable[Sequence[float]]:
    return itertools.product(-np.log(_lengths(x)), x.min() - _lengths(x)[:7])


CURVES = {
    "SSlogis": SelfStarting(curves.logistic, 1, _middles_and_scales),
    "SSfpl": SelfStarting(curves.four_parameter_logistic, 2, _rising_middles_and_scales),
    "SSmicmen": SelfStarting(curves.michaelis_menten, 1, lambda x: zip(_lengths(x))),
    "SSasymp": SelfStarting(curves.asymptotic, 2, _log_rates),
    "SSasympOrig": SelfStarting(curves.asymptotic_from_origin, 1, _log_rates),
    "SSasympOff": SelfStarting(curves.asymptotic_from_offset, 1, _log_rates_and_zeros),
    "SSgompertz": SelfStarting(curves.gompertz, 1, _gompertz_grid),
    "SSweibull": SelfStarting(curves.weibull, 2, _weibull_grid),
}


@np.errstate(all="ignore")
def starting_values(model: SelfStarting, x: Floats, y: Floats) -> Floats:
    from scipy.optimize import leastsq

    rows = np.argsort(x)[np.linspace(0, len(x) - 1, min(len(x), _MOST_ROWS)).astype(int)]
    x, y, units = x[rows], y[rows], np.eye(model.linear)[:, :, None]

    def solved(others: Sequence[float]) -> tuple[Floats, Floats]:
        """The best linear parameters beside these others, and the residuals."""
        basis = model.curve(x, *units, *others).T
        if not np.isfinite(basis).all():
            return np.ones(model.linear), y
        linear = np.linalg.lstsq(basis, y)[0]
        return linear, y - basis @ linear

    best = min(model.grid(x), key=lambda others: np.sum(solved(others)[1] ** 2))
    refined = leastsq(lambda others: solved(others)[1], best, ftol=1e-14, xtol=1e-12, full_output=True)[0]
    return np.concatenate([solved(refined)[0], refined])
