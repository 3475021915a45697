"""Ranks of plain numbers, for `rank` and for the statistics that rest on them."""

import numpy as np

from rlearn.arrays import Floats


def average_ranks(x: Floats) -> Floats:
    """Ranks from 1, with ties averaged and missing values last."""
    _, group, sizes = np.unique(x, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(sizes) - (sizes - 1) / 2)[group]
    missing = np.isnan(x)
    ranks[missing] = np.arange(len(x) - missing.sum(), len(x)) + 1
    return ranks
