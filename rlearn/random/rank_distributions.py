"""Exact null distributions of rank statistics. Each array gives the probability of 0, 1, 2 and so on."""

import functools
import itertools
import math

import numpy as np

from rlearn.arrays import Floats


def signed_rank(n: int) -> Floats:
    """Each rank is in the sum or not."""
    mass = np.zeros(n * (n + 1) // 2 + 1)
    mass[0] = 1
    for rank in range(1, n + 1):
        mass[rank:] += mass[:-rank].copy()
        mass /= 2
    return mass


def rank_sum(m: int, n: int) -> Floats:
    """Mann and Whitney's U, from the Gaussian binomial coefficient, in whole numbers so that nothing cancels."""
    m, n = sorted((m, n))
    ways = np.zeros(m * n + 1, dtype=object)
    ways[0] = 1
    for i in range(1, m + 1):
        ways[n + i :] = ways[n + i :] - ways[: max(0, len(ways) - n - i)]
        for start in range(i):
            ways[start::i] = np.cumsum(ways[start::i])
    return (ways / math.comb(m + n, m)).astype(float)


def concordant_pairs(n: int) -> Floats:
    """Kendall's T: the k-th element adds 0 to k - 1 pairs with equal probability."""
    return functools.reduce(np.convolve, (np.full(k, 1 / k) for k in range(1, n + 1)))


def spearman_upper_tail(s: float, n: int) -> float:
    """P(S >= s): by enumeration up to nine pairs, then by the Edgeworth series of algorithm AS 89."""
    from scipy.special import ndtr

    if not 0 < s <= n * (n * n - 1) / 3:
        return float(s <= 0)
    if n <= 9:
        orders = np.array(list(itertools.permutations(range(n))), dtype=np.int16)
        return float(np.mean(((orders - np.arange(n, dtype=np.int16)) ** 2).sum(axis=1) >= s))
    b = 1 / n
    x = (6 * (s - 1) * b / (n * n - 1) - 1) * math.sqrt(n - 1)
    y = x * x
    inner = 0.0879 + 0.0151 * b - y * (0.0072 - 0.0831 * b + y * b * (0.0131 - 0.00046 * y))
    series = x * b * (0.2274 + b * (0.2531 + 0.1745 * b) + y * (-0.0758 + b * (0.1033 + 0.3932 * b) - y * b * inner))
    return min(1.0, max(0.0, series * math.exp(-y / 2) + float(ndtr(-x))))
