"""The distribution of the studentized range, by quadrature. scipy's takes a hundred times as long."""

import math

import numpy as np
from numpy.typing import ArrayLike

from rlearn.arrays import Floats

_Z = np.arange(-68, 69) / 8


def cdf(q: ArrayLike, means: int, df: float) -> Floats:
    """P(range of `means` standard normals / s <= q), where df * s^2 is chi-squared.

    Both integrands are smooth and vanish at their ends, so the trapezoidal rule converges geometrically.
    """
    from scipy.special import ndtr

    spread = 1 / math.sqrt(2 * df)
    log_s = np.arange(-9 * spread - 30 / df, 9 * spread, min(spread / 2, 0.1))
    density = np.exp(df * (log_s - np.expm1(2 * log_s) / 2))
    normal = means * np.exp(-(_Z**2) / 2) / (8 * math.sqrt(2 * math.pi))

    def probability(width: float) -> float:
        within = ndtr(_Z) - ndtr(_Z - width * np.exp(log_s)[:, None])
        return min(1.0, density @ within ** (means - 1) @ normal / density.sum())

    return np.vectorize(probability, otypes=[float])(q)


def quantile(p: float, means: int, df: float) -> float:
    """Solved between the two-sample quantile and Bonferroni's bound."""
    from scipy.optimize import brentq
    from scipy.special import stdtrit

    low, high = math.sqrt(2) * stdtrit(df, [(1 + p) / 2, 1 - (1 - p) / (means * (means - 1))])
    return low if means == 2 else brentq(lambda q: cdf(q, means, df) - p, low, high, xtol=1e-12)
