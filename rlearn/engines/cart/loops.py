"""Compiled forms of the two steps that dominate a large tree. Small trees use array operations, and never compile."""

import math

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.kernels import kernel


@kernel
def scan_lines(
    x: Floats,
    variables: Integers,
    order: Integers,
    least: int,
    y: np.ndarray,
    weights: Floats,
    classes: int,
    option: bool,
) -> Floats:
    """For each variable: its best gain, the place of that cut, whether low values go left, and its rows with a value.

    With no `classes`, `option` says whether the weights differ; with some, whether to use entropy.
    """
    found = np.zeros((len(order), 4))
    for line in range(len(order)):
        values, known = x[variables[line]], order.shape[1]
        while known and np.isnan(values[order[line, known - 1]]):
            known -= 1
        if known >= 2 * least:
            if classes:
                gain, place, low_left = scan_classes(values, order[line, :known], y, weights, least, classes, option)
            else:
                gain, place, low_left = scan_means(values, order[line, :known], y, weights, least, option)
            found[line, 0], found[line, 1], found[line, 2], found[line, 3] = gain, place, low_left, known
    return found


@kernel
def scan_means(
    x: Floats, rows: Integers, y: Floats, weights: Floats, least: int, weighted: bool
) -> tuple[float, int, bool]:
    """The best gain in squares along sorted rows, the last position before its cut, and whether low values go left."""
    total = weight = 0.0
    terms = np.empty(len(rows))
    for i in range(len(rows)):
        terms[i] = y[rows[i]]
        share = weights[rows[i]] if weighted else 1.0
        total += terms[i] * share
        weight += share
    mean, below, passed, best, where, low_left = total / weight, 0.0, 0.0, 0.0, 0, False
    for i in range(len(rows) - least):
        share = weights[rows[i]] if weighted else 1.0
        below += (terms[i] - mean) * share
        passed += share
        if below * below * weight < 0.999999 * best * passed * (weight - passed):
            continue  # clearly worse, which shows without dividing
        gain = below * below / passed + below * below / (weight - passed)
        if gain > best and i + 1 >= least and x[rows[i]] != x[rows[i + 1]]:
            best, where, low_left = gain, i, below < 0
    return best, where, low_left


@kernel
def scan_classes(
    x: Floats, rows: Integers, y: Integers, weights: Floats, least: int, classes: int, entropy: bool
) -> tuple[float, int, bool]:
    """As `scan_means`, for the impurity of classes."""
    left, right, passed, rest = np.zeros(classes), np.zeros(classes), 0.0, 0.0
    for row in rows:
        right[int(y[row])] += weights[row]
        rest += weights[row]
    whole = 0.0
    for k in range(classes):
        whole += rest * _impurity(right[k] / rest, entropy)
    best, where, low_left = whole, 0, False
    for i in range(len(rows) - least):
        row = rows[i]
        label, weight = int(y[row]), weights[row]
        left[label] += weight
        right[label] -= weight
        passed += weight
        rest -= weight
        if i + 1 < least:
            continue
        impurity = low = high = 0.0
        if not entropy:
            for k in range(classes):
                impurity += left[k] * left[k] * rest + right[k] * right[k] * passed
            if impurity < 0.999999 * (passed + rest - best) * passed * rest:
                continue  # clearly worse, which shows without dividing
            impurity = 0.0
        for k in range(classes):
            share, other = left[k] / passed, right[k] / rest
            impurity += passed * _impurity(share, entropy)
            impurity += rest * _impurity(other, entropy)
            low += share * k
            high += other * k
        if impurity < best and x[row] != x[rows[i + 1]]:
            best, where, low_left = impurity, i, low < high
    return whole - best, where, low_left


@kernel
def _impurity(share: float, entropy: bool) -> float:
    if entropy:
        return -share * math.log(share) if share > 0 else 0.0
    return share * (1 - share)


@kernel
def select(order: Integers, wanted: Booleans, count: int) -> Integers:
    """The `count` wanted rows of each line of `order`, still in order."""
    out = np.empty(len(order) * count + 1, order.dtype)
    filled = 0
    for line in order:
        for row in line:
            out[filled] = row
            filled += wanted[row]
    return out[:-1].reshape(len(order), count)
