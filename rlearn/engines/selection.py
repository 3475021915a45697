"""Which of several correlated columns to remove, by the rule that caret documents."""

import numpy as np

from rlearn.arrays import Floats


def too_correlated(size: Floats, cutoff: float, exact: bool) -> list[int]:
    """Positions, from the absolute correlations. `exact` recomputes the mean correlations after each removal."""
    if exact:
        return _remove_in_turn(size, cutoff)
    later, earlier = np.nonzero(np.tril(size > cutoff, -1))
    worse = (means := size.mean(axis=0))[later] > means[earlier]
    return list(dict.fromkeys([*later[worse].tolist(), *earlier[~worse].tolist()]))


def _remove_in_turn(size: Floats, cutoff: float) -> list[int]:
    """Of each close pair, the first goes if it correlates more, on average, than the columns but for the second."""
    order = np.argsort(-(size.sum(axis=0) - size.diagonal()), kind="stable")
    size, kept = size[np.ix_(order, order)], np.ones(len(size), dtype=bool)
    np.fill_diagonal(size, 0)
    for i, j in zip(*np.nonzero(np.triu(size > cutoff, 1)), strict=True):
        if kept[i] and kept[j]:
            totals = size @ kept * kept
            kept[i if totals[i] * (kept.sum() - 1) > totals.sum() - totals[j] else j] = False
    return order[~kept].tolist()
