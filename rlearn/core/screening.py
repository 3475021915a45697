"""The steps of pre-processing that drop predictors: constant, correlated or unrelated to the response."""

from typing import Any

import numpy as np

from rlearn.arrays import Floats
from rlearn.core.cleaning import Columns
from rlearn.engines.selection import too_correlated
from rlearn.errors import ArgumentError
from rlearn.formula.variables import Factor, Matrix, Value, as_numbers, as_vector, is_missing


def unwanted(step: str, setting: Any, used: Columns, numeric: dict[str, Floats], response: Any) -> set[str]:
    single = {label: value for label, value in used.items() if not isinstance(value, Matrix) or len(value.names) == 1}
    if step in ("zv", "nzv"):
        return {label for label, value in single.items() if _is_nearly_constant(value, step == "nzv")}
    if step == "select":
        if response is None:
            raise ArgumentError("The step 'select' ranks predictors by the response, so it needs one.")
        return set(sorted(used, key=lambda label: -_association(used[label], response))[int(setting) :])
    labels = [label for label in numeric if label in single and not _is_nearly_constant(used[label], False)]
    x = np.array([numeric[label].ravel() for label in labels]).T
    if len(labels) < 2:
        return set()
    x = x[~np.isnan(x).any(axis=1)]
    if len(x) < 3:
        return set()
    return {labels[i] for i in too_correlated(np.abs(np.nan_to_num(np.corrcoef(x.T))), setting, len(labels) < 100)}


def _is_nearly_constant(value: Value, nearly: bool) -> bool:
    """caret's rule: the commonest value is over 19 times as frequent as the next, and at most a tenth are distinct."""
    known = value[~is_missing(value)]
    counts = np.sort(np.unique(known.codes if isinstance(known, Factor) else as_vector(known), return_counts=True)[1])
    return len(counts) < 2 or (nearly and counts[-1] > 19 * counts[-2] and len(counts) <= 0.1 * len(value))


def _association(value: Value, response: Value) -> float:
    """The adjusted share of variance that one variable and the response have in common."""
    known = ~is_missing(value)
    count = int(known.sum())
    if count < 3:
        return -1.0
    x, y = value[known], response[known]
    if isinstance(y, Factor):
        sizes = y.counts()
        total = count - np.square(sizes, dtype=float).sum() / count
    else:
        total = np.square(_centred(y)).sum()
    if isinstance(x, Factor):
        rank = np.count_nonzero(x.counts()) - 1
        explained = _between_levels(x, y)
    else:
        axes, lengths, _ = np.linalg.svd(_centred(x), full_matrices=False)
        axes = axes[:, lengths > lengths[0] * count * np.finfo(float).eps]
        rank = axes.shape[1]
        if isinstance(y, Factor):
            explained = sum(np.square(np.bincount(y.codes, axis)).sum() for axis in axes.T)
        else:
            explained = np.square(axes.T @ _centred(y)).sum()
    if rank >= count - 1:  # an identifier fits anything, and predicts nothing
        return -1.0
    return 1 - (total - explained) / (total or 1) * (count - 1) / (count - 1 - rank)


def _centred(value: Value) -> Floats:
    columns = as_numbers(value).reshape(len(value), -1)
    return columns - columns.mean(axis=0)


def _between_levels(x: Factor, y: Value) -> float:
    """The sum of squares of `y`, or of its indicators, between the levels of `x`. No indicators are built."""
    sizes = x.counts().clip(1)
    if not isinstance(y, Factor):
        return sum((np.bincount(x.codes, column, len(sizes)) ** 2 / sizes).sum() for column in _centred(y).T)
    cells, counts = np.unique(x.codes.astype(np.int64) * len(y.levels) + y.codes, return_counts=True)
    return (counts**2 / sizes[cells // len(y.levels)]).sum() - np.square(y.counts(), dtype=float).sum() / len(y)
