"""The distribution of the studentized range, by quadrature. scipy's takes a hundred times as long."""

import math

import numpy as np
from numpy.typing import ArrayLike

from rlearn.arrays import Floats

_Z = np.arange(-68, 69) / 8
_WIDTHS = np.arange(14 * 256 + 1) / 256  # a spline through these is good to 1e-10, and no range is wider
_FEW_WIDTHS = 20_000


def cdf(q: ArrayLike, means: int, df: float) -> Floats:
    """P(range of `means` standard normals / s <= q), where df * s^2 is chi-squared.

    Both integrands are smooth and vanish at their ends, so the trapezoidal rule converges geometrically.
    """
    q = np.asarray(q, dtype=float)
    spread = 1 / math.sqrt(2 * df)
    log_s = np.arange(-9 * spread - 30 / df, 9 * spread, min(spread / 2, 0.1))
    density = np.exp(df * (log_s - np.expm1(2 * log_s) / 2))
    scales, shares = np.exp(log_s), density / density.sum()
    if q.size * len(scales) <= _FEW_WIDTHS:
        return np.clip(_range_cdf(q[..., None] * scales, means) @ shares, 0, 1)

    from scipy.interpolate import CubicSpline

    tabulated = CubicSpline(_WIDTHS, _range_cdf(_WIDTHS, means))
    total = np.zeros(q.shape)
    for scale, share in zip(scales, shares, strict=True):
        total += share * tabulated(np.minimum(q * scale, _WIDTHS[-1]))
    return np.clip(total, 0, 1)


def _range_cdf(widths: Floats, means: int) -> Floats:
    """P(range of `means` standard normals <= width)."""
    from scipy.special import ndtr

    normal = means * np.exp(-(_Z**2) / 2) / (8 * math.sqrt(2 * math.pi))
    within = ndtr(_Z) - ndtr(_Z - widths[..., None])
    return within ** (means - 1) @ normal


def quantile(p: float, means: int, df: float) -> float:
    """Solved between the two-sample quantile and Bonferroni's bound."""
    from scipy.optimize import brentq
    from scipy.special import stdtrit

    low, high = math.sqrt(2) * stdtrit(df, [(1 + p) / 2, 1 - (1 - p) / (means * (means - 1))])
    return low if means == 2 else brentq(lambda q: cdf(q, means, df) - p, low, high, xtol=1e-12)
