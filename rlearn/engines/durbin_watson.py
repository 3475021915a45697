"""The null distribution of the Durbin-Watson statistic (Durbin and Watson, 1950 and 1971; Pan, 1964).

`basis` has orthonormal columns that span the design. Tails are the probabilities of a value this low, and this high.
"""

import math

import numpy as np

from rlearn.arrays import Floats

_LARGEST_TERM = 1e8  # an alternating sum of larger terms keeps too few digits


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


def exact_tails(statistic: float, basis: Floats, points: int) -> tuple[float, float] | None:
    """By Pan's integrals, or None where rounding swamps them."""
    n, rank = basis.shape
    steps = np.diff(np.eye(n) - basis @ basis.T, axis=0)
    weights = np.linalg.eigvalsh(steps.T @ steps)[rank:] - statistic
    is_low = np.count_nonzero(weights < 0) <= np.count_nonzero(weights > 0)
    tail = _chance_positive(-weights if is_low else weights[::-1], points)
    if not 0 <= tail <= 1:
        return None
    return (tail, 1 - tail) if is_low else (1 - tail, tail)


def _chance_positive(weights: Floats, points: int) -> float:
    """The chance that a sum of chi-squares with these decreasing weights is positive.

    It is an alternating sum of integrals between pairs of the positive weights, each by Chebyshev's rule.
    """
    nodes = np.cos(np.pi * (np.arange(points) + 0.5) / points)
    positive = np.count_nonzero(weights > 0)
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
    if max(terms, default=0) > _LARGEST_TERM:
        return math.nan
    return float(sum(terms[::2]) - sum(terms[1::2]))
