"""Bandwidths for a normal kernel: Scott's (1992) rule, cross-validation, and Sheather and Jones's (1991) choice."""

import math

import numpy as np
from numpy.polynomial.hermite_e import hermeval

from rlearn.arrays import Floats, quantiles
from rlearn.engines.roots import find_root
from rlearn.errors import DataError

_BINS = 1000


def _scale(values: Floats, quartile_gap: float) -> float:
    return min(float(values.std(ddof=1)), float(np.ptp(quantiles(values, [0.25, 0.75]))) / quartile_gap)


def scott(values: Floats) -> float:
    return 1.06 * _scale(values, 1.34) * len(values) ** -0.2


def _pairs(values: Floats) -> tuple[Floats, Floats]:
    """How many ordered pairs, each value with itself included, lie at each distance, once the values are binned."""
    gap = 1.01 * np.ptp(values) / _BINS
    if not gap:
        raise DataError("The values are all equal, so no bandwidth can be chosen from them. Give one.")
    bins = np.trunc(values / gap)
    counts = np.bincount((bins - bins.min()).astype(int))
    return np.correlate(counts, counts, "full").astype(float), gap * np.arange(1 - len(counts), len(counts))


def oversmoothed(values: Floats) -> float:
    return 1.144 * float(values.std(ddof=1)) * len(values) ** -0.2


def cross_validated(values: Floats, biased: bool) -> float:
    """Scott and Terrell's (1987) criteria, searched up to the oversmoothed bandwidth."""
    from scipy.optimize import fminbound

    n, (pairs, distances) = len(values), _pairs(values)
    others = (pairs - n * (distances == 0)) / 2

    def criterion(width: float) -> float:
        z = (distances / width) ** 2
        terms = np.exp(-z / 4) * (z**2 - 12 * z + 12) / 64 if biased else np.exp(-z / 4) - 8**0.5 * np.exp(-z / 2)
        return (0.5 + others @ terms / n) / width

    high = oversmoothed(values)
    return fminbound(criterion, high / 10, high, xtol=high / 100)


def sheather_jones(values: Floats, solve: bool = True, spread: float | None = None) -> float:
    """By solving their equation, in a range that `spread` scales, or by plugging in.

    The binning and the tolerance are fitted to R's observed output.
    """
    n, scale = len(values), _scale(values, 1.349)
    if not scale > 0:
        raise DataError("The values are too much alike to choose a bandwidth from. Give one.")
    pairs, distances = _pairs(values)

    def roughness(order: int, width: float) -> float:
        """The integral of the square of that derivative of the density."""
        z = distances / width
        total = pairs @ (hermeval(z, [0] * 2 * order + [1]) * np.exp(-(z**2) / 2))
        return (-1) ** order * total / (n * (n - 1) * width ** (2 * order + 1) * math.sqrt(2 * math.pi))

    def best(pilot: float) -> float:
        return (2 * math.sqrt(math.pi) * n * roughness(2, pilot)) ** -0.2

    third = roughness(3, 1.23 * scale * n ** (-1 / 9))
    if not solve:
        return best((2.394 / (n * third)) ** (1 / 7))
    factor = 1.357 * (roughness(2, 1.24 * scale * n ** (-1 / 7)) / third) ** (1 / 7)

    def excess(width: float) -> float:
        return best(factor * width ** (5 / 7)) - width

    high = 1.144 * (spread or scale) * n**-0.2
    low, tolerance = high / 10, high / 100
    for attempt in range(100):
        if excess(low) * excess(high) <= 0:
            return find_root(excess, low, high, tolerance)
        low, high = (low / 1.2, high) if attempt % 2 else (low, high * 1.2)
    raise DataError("No bandwidth solves Sheather and Jones's equation for these values. Give one.")
