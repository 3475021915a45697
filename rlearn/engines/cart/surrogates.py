"""Splits on other variables that best imitate the chosen one (Breiman and others, 1984, section 5.3)."""

from typing import Any

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.engines.cart.nodes import LEFT, RIGHT, Split


def _rated(split: Split, sent: tuple[float, float]) -> Split | None:
    """The split with its agreement as a share of the weights `sent`, if it beats going with the majority."""
    total = sum(sent)
    if min(sent) <= 0:
        return None
    split.improve, majority = split.improve / total, max(sent) / total
    split.adj = (split.improve - majority) / (1 - majority)
    return split if split.adj > 1e-10 else None


def cut_surrogates(
    variables: Integers, values: Floats, signed: Floats, sent: tuple[float, float] | None
) -> list[Split | None]:
    """`values` has a sorted line for each variable, and `signed` the rows' weights, negative for those that go left.

    `sent` is the weight that went each way, or None to judge only by rows that have the variable.
    """
    signed = np.where(np.isnan(values), 0, signed)
    lead, seen = np.cumsum(signed, axis=1), np.cumsum(signed != 0, axis=1, dtype=np.int32)
    right = np.maximum(signed, 0).sum(axis=1)
    left = right - lead[:, -1]
    allowed = (values[:, :-1] < values[:, 1:]) & (seen[:, :-1] >= 2) & (seen[:, :-1] <= seen[:, -1:] - 2)
    # The agreement is `right - lead` if low values go left, and `left + lead` if they go right.
    margins = np.abs(lead[:, :-1] - lead[:, -1:] / 2) * allowed
    found = []
    for line, place in enumerate(margins.argmax(axis=1)):
        straight, crossed = right[line] - lead[line, place], left[line] + lead[line, place]
        if allowed[line, place] and max(straight, crossed) > max(left[line], right[line]):
            cut = (values[line, place] + values[line, place + 1]) / 2
            split = Split(int(variables[line]), max(straight, crossed), cut=cut, low_left=straight > crossed)
            found.append(_rated(split, sent or (left[line], right[line])))
    return found


def level_surrogate(
    variable: int, values: Floats, levels: int, signed: Floats, sent: tuple[float, float] | None
) -> Split | None:
    """Each level goes where most of its weight went, and a tied one with the majority."""
    known = ~np.isnan(values) & (signed != 0)
    cells, weights = 2 * values[known].astype(np.intp) + (signed[known] > 0), np.abs(signed[known])
    left, right = np.bincount(cells, weights, 2 * levels).reshape(-1, 2).T
    counts = np.bincount(cells, minlength=2 * levels).reshape(-1, 2)
    usual = LEFT if left.sum() > right.sum() else RIGHT
    sides: Any = (np.where(left == right, usual, np.sign(right - left)) * (left + right > 0)).astype(np.int8)
    if min(counts[sides == LEFT].sum(), counts[sides == RIGHT].sum()) < 2:
        return None
    return _rated(Split(variable, np.maximum(left, right).sum(), sides=sides), sent or (left.sum(), right.sum()))
