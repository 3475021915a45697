"""Partitioning around medoids (Kaufman and Rousseeuw, 1990, chapter 2).

One pass over the distances prices every swap (Schubert and Rousseeuw, 2019). Ties follow R's observed output.
"""

from collections.abc import Callable

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.engines.distances import blocks
from rlearn.running import each

_TIE = 1e-12  # relative to the total distance


def _by_blocks(square: Floats, work: Callable[[Floats], Floats]) -> Floats:
    return np.concatenate(each(lambda rows: work(square[rows]), blocks(len(square)), "Searching for medoids"))


def build(square: Floats, k: int) -> Integers:
    """Add, k times, the row that lowers the total distance most. Of equals, it is the last."""
    medoids: list[int] = []
    nearest = np.full(len(square), np.inf)
    for _ in range(k):
        totals = _by_blocks(square, lambda block: np.minimum(block, nearest).sum(axis=1))
        totals[medoids] = np.inf
        medoids.append(int(np.flatnonzero(totals <= totals.min() * (1 + _TIE))[-1]))
        np.minimum(nearest, square[medoids[-1]], out=nearest)
    return np.sort(medoids)


def _totals_after_swaps(square: Floats, medoids: Integers) -> Floats:
    """The total distance if each row took each medoid's place."""
    to_medoids = np.vstack([square[medoids], np.full(len(square), np.inf)])
    nearest, second = np.partition(to_medoids, 1, axis=0)[:2]
    members = np.eye(len(medoids))[to_medoids.argmin(axis=0)]
    others = 1 - members
    return _by_blocks(square, lambda block: np.minimum(block, nearest) @ others + np.minimum(block, second) @ members)


def swap(square: Floats, medoids: Integers) -> Integers:
    """Make the best swap of a medoid for another row, until none helps. Of equals, it is the first."""
    medoids = np.sort(medoids)
    while True:
        total = square[medoids].min(axis=0).sum()
        totals = _totals_after_swaps(square, medoids)
        totals[medoids] = np.inf
        if not totals.min() < total * (1 - _TIE):
            return medoids
        row, leaving = np.argwhere(totals <= totals.min() + total * _TIE)[0]
        medoids = np.sort(np.append(np.delete(medoids, leaving), row))


def assign(square: Floats, medoids: Integers) -> tuple[Integers, Integers]:
    """Each row's cluster, numbered in order of appearance, and the medoids in that order."""
    import pandas as pd

    nearest = square[medoids].argmin(axis=0)
    nearest[medoids] = np.arange(len(medoids))
    codes, order = pd.factorize(nearest)
    return codes, medoids[order]
