"""The null distribution of the Durbin-Watson statistic (Durbin and Watson, 1950 and 1971; Imhof, 1961; Pan, 1964).

`basis` has orthonormal columns that span the design. Tails are the probabilities of a value this low, and this high.
"""

import math

import numpy as np

from rlearn.arrays import Floats
from rlearn.engines.roots import find_root

_AGREEMENT = 1e-3


def normal_tails(statistic: float, basis: Floats) -> tuple[float, float]:
    """From the exact mean and variance."""
    from scipy.special import ndtr

    n, df = len(basis), len(basis) - basis.shape[1]
    steps = np.diff(basis, axis=0)
    bends = np.diff(steps, axis=0, prepend=0, append=0)
    inner = steps.T @ steps
    trace = 2 * (n - 1) - inner.trace()
    trace_of_square = 2 * (3 * n - 4) - 2 * (bends**2).sum() + (inner**2).sum()
    variance = 2 * (trace_of_square - trace**2 / df) / (df * (df + 2))
    z = (statistic - trace / df) / math.sqrt(variance)
    return float(ndtr(z)), float(ndtr(-z))


def exact_tails(statistic: float, basis: Floats, points: int) -> tuple[float, float]:
    """By Pan's integrals, which give R's digits, unless inversion shows that these are off.

    From about 60 rows, too few points or the rounding of an alternating sum can spoil even their first digit.
    """
    n, rank = basis.shape
    steps = np.diff(np.eye(n) - basis @ basis.T, axis=0)
    weights = np.linalg.eigvalsh(steps.T @ steps)[rank:] - statistic
    is_low = np.count_nonzero(weights < 0) <= np.count_nonzero(weights > 0)
    weights = -weights if is_low else weights[::-1]
    tail = _chance_positive(weights, points)
    accurate = _by_inversion(weights)
    if not math.isclose(tail, accurate, rel_tol=_AGREEMENT):
        tail = accurate
    return (tail, 1 - tail) if is_low else (1 - tail, tail)


def _by_inversion(weights: Floats) -> float:
    """`_chance_positive` from the characteristic function, along the line through its saddle point."""
    from scipy.integrate import quad

    if weights[0] <= 0:
        return 0
    pole = 1 / (2 * weights[0])
    saddle = find_root(lambda s: (weights / (1 - 2 * s * weights)).sum() - 1 / s, 1e-9 * pole, (1 - 1e-9) * pole)

    def height(t: float) -> float:
        s = saddle * complex(1, t)
        return float((np.exp(-np.log(1 - 2 * s * weights).sum() / 2) / complex(1, t)).real)

    return quad(height, 0, np.inf, epsabs=1e-12 * height(0), epsrel=1e-9, limit=200)[0] / math.pi


def _chance_positive(weights: Floats, points: int) -> float:
    """The chance that a sum of chi-squares with these decreasing weights is positive.

    It is an alternating sum of integrals between pairs of the positive weights, each by Chebyshev's rule.
    """
    nodes = np.cos(np.pi * (np.arange(points) + 0.5) / points)
    positive = int(np.count_nonzero(weights > 0))
    terms = []
    for first in range(0, positive, 2):
        ends = list(range(first, min(first + 2, positive)))
        high = weights[first]
        low = weights[first + 1] if len(ends) == 2 else 0
        y = (high + low + (high - low) * nodes) / 2
        others = np.delete(weights, ends)
        with np.errstate(divide="ignore", over="ignore"):
            heights = np.exp(-np.log(np.abs(1 - others / y[:, None])).sum(axis=1) / 2)
        terms.append(heights.mean())
    return float(sum(terms[::2]) - sum(terms[1::2]))
