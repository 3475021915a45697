"""Predictors as small integers. Forests and boosting rank each one once, and search for splits among the ranks."""

import numpy as np

from rlearn.arrays import Floats, Integers


def dense_ranks(lines: Floats) -> Integers:
    """Each value's place among the distinct values of its line, from 1. A missing value has rank 0."""
    ranks = np.empty(lines.shape, np.int32)
    for ranked, line in zip(ranks, lines, strict=True):
        ranked[:] = np.unique(line, return_inverse=True)[1] + 1
        ranked[np.isnan(line)] = 0
    return ranks
