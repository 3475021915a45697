"""Exact null distributions of rank statistics and of tables. Each array gives the probability of 0, 1, 2 and so on."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.errors import LimitError

MAX_TABLE_WORK = 20_000_000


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


def table_tail(counts: Integers) -> float:
    """Fisher's p-value: the probability of the tables with these margins that are no likelier than this one.

    Columns are filled in turn through Mehta and Patel's (1983) network, whose nodes are the row totals still to
    place. Paths that reach a node with one weight are merged, and bounds on what lies ahead settle most of them early.
    """
    from scipy.special import gammaln

    counts = counts if len(counts) <= counts.shape[1] else counts.T
    sizes = sorted(counts.sum(axis=0).tolist(), reverse=True)
    log_factorial = gammaln(np.arange(counts.sum() + 1) + 1)
    work = 0

    def spend(amount: int) -> None:
        nonlocal work
        if (work := work + amount) > MAX_TABLE_WORK:
            raise LimitError(
                "The table is too large for the exact test. Pass simulate_p_value=True, or use chisq_test."
            )

    def branches(left: tuple[int, ...], size: int) -> tuple[Floats, Integers]:
        """Each way to fill a column: its log weight, and the row totals that remain."""
        fills = np.zeros((1, 0), dtype=np.intp)
        for total in left[:-1]:
            spend(len(fills) * (options := min(total, size) + 1))
            fills = np.column_stack([np.repeat(fills, options, axis=0), np.tile(np.arange(options), len(fills))])
            fills = fills[fills.sum(axis=1) <= size]
        fills = np.column_stack([fills, size - fills.sum(axis=1)])
        fills = fills[fills[:, -1] <= left[-1]]
        return -log_factorial[fills].sum(axis=1), np.sort(np.subtract(left, fills), axis=1)

    def log_total(left: tuple[int, ...], stage: int) -> float:
        return log_factorial[sum(left)] - log_factorial[list(left)].sum() - log_factorial[sizes[stage:]].sum()

    start = tuple(sorted(counts.sum(axis=1).tolist()))
    observed, scale, p = 1e-7 - log_factorial[counts].sum(), log_total(start, 0), 0.0
    nodes: dict[tuple[int, ...], list[tuple[Floats, Floats]]] = {start: [(np.zeros(1), np.ones(1))]}
    for stage, size in enumerate(sizes[:-1]):
        following = defaultdict(list)
        for left, weights, paths in _merged(nodes):
            steps, remainders = branches(left, size)
            if stage == len(sizes) - 2:  # the last column is forced
                steps = np.sort(steps - log_factorial[remainders].sum(axis=1))
                below = np.append(-np.inf, np.logaddexp.accumulate(steps))[
                    np.searchsorted(steps, observed - weights, "right")
                ]
                p += paths @ np.exp(weights + below - scale)
                continue
            spend(len(steps) * (len(weights) + 30))
            for step, rest in zip(steps.tolist(), map(tuple, remainders.tolist()), strict=True):
                ahead = log_total(rest, stage + 1)
                cut = np.searchsorted(weights, observed - step - ahead, "right")  # no completion outweighs their total
                p += paths[:cut] @ np.exp(weights[:cut] + step + ahead - scale)
                if cut < len(weights):
                    following[rest].append((weights[cut:] + step, paths[cut:]))
        nodes = following
    return min(1.0, float(p))


def _merged(
    nodes: dict[tuple[int, ...], list[tuple[Floats, Floats]]],
) -> Iterator[tuple[tuple[int, ...], Floats, Floats]]:
    for left, arrivals in nodes.items():
        weights, paths = map(np.concatenate, zip(*arrivals, strict=True))
        _, first, same = np.unique(weights.round(9), return_index=True, return_inverse=True)
        yield left, weights[first], np.bincount(same, paths).astype(float)
