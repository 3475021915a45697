"""R's self-starting curves (Pinheiro and Bates, 2000, appendix C), with a search for where to start.

Each curve is linear in some parameters. The others are tried on a grid across the data, and the best are refined with
the linear ones solved out (Golub and Pereyra, 1973).
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rlearn.arrays import Floats

_MOST_ROWS = 2_000


class SelfStarting(NamedTuple):
    """`curve` takes x and the `parameters`, of which the first `linear` enter linearly. `grid` tries the others."""

    parameters: tuple[str, ...]
    linear: int
    curve: Callable[..., Floats]
    grid: Callable[[Floats], Iterable[Sequence[float]]]


def _lengths(x: Floats) -> Floats:
    return (np.ptp(x) or 1) * np.geomspace(0.01, 10, 10)


def _middles_and_scales(x: Floats) -> Iterable[Sequence[float]]:
    return itertools.product(np.linspace(x.min(), x.max(), 7), np.outer([1, -1], _lengths(x)[1:7]).ravel())


def _log_rates(x: Floats) -> Iterable[Sequence[float]]:
    return zip(-np.log(_lengths(x)))


def _gompertz_grid(x: Floats) -> Iterable[Sequence[float]]:
    return ((np.exp(middle / scale), np.exp(-1 / scale)) for middle, scale in _middles_and_scales(x))


def _weibull_grid(x: Floats) -> Iterable[Sequence[float]]:
    return ((-power * np.log(length), power) for length in _lengths(x) for power in (0.5, 1, 2, 4))


def _rise(x: Floats, lrc: Floats) -> Floats:
    return 1 - np.exp(-np.exp(lrc) * x)


CURVES = {
    "SSlogis": SelfStarting(
        ("Asym", "xmid", "scal"),
        1,
        lambda x, top, mid, scale: top / (1 + np.exp((mid - x) / scale)),
        _middles_and_scales,
    ),
    "SSfpl": SelfStarting(
        ("A", "B", "xmid", "scal"),
        2,
        lambda x, left, right, mid, scale: left + (right - left) / (1 + np.exp((mid - x) / scale)),
        lambda x: (pair for pair in _middles_and_scales(x) if pair[1] > 0),
    ),
    "SSmicmen": SelfStarting(("Vm", "K"), 1, lambda x, top, half: top * x / (half + x), lambda x: zip(_lengths(x))),
    "SSasymp": SelfStarting(
        ("Asym", "R0", "lrc"), 2, lambda x, top, first, lrc: first + (top - first) * _rise(x, lrc), _log_rates
    ),
    "SSasympOrig": SelfStarting(("Asym", "lrc"), 1, lambda x, top, lrc: top * _rise(x, lrc), _log_rates),
    "SSasympOff": SelfStarting(
        ("Asym", "lrc", "c0"),
        1,
        lambda x, top, lrc, zero: top * _rise(x - zero, lrc),
        lambda x: itertools.product(-np.log(_lengths(x)), x.min() - _lengths(x)[:7]),
    ),
    "SSgompertz": SelfStarting(
        ("Asym", "b2", "b3"), 1, lambda x, top, b2, b3: top * np.exp(-b2 * b3**x), _gompertz_grid
    ),
    "SSweibull": SelfStarting(
        ("Asym", "Drop", "lrc", "pwr"),
        2,
        lambda x, top, drop, lrc, power: top - drop * (1 - _rise(x**power, lrc)),
        _weibull_grid,
    ),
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
