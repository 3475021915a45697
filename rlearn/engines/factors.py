"""Maximum-likelihood factor analysis and its rotations.

The fit follows Lawley and Maxwell (1971, Factor Analysis as a Statistical Method), varimax Kaiser (1958), and promax
Hendrickson and White (1964). The search's units and stopping rules are those that best match R's observed output.
"""

from typing import NamedTuple

import numpy as np

from rlearn.arrays import Floats
from rlearn.engines.bounded import minimise

_UNIT = 0.01  # the search measures uniquenesses in these
_VARIMAX_TOLERANCE = 1e-5


class Solution(NamedTuple):
    uniquenesses: Floats
    loadings: Floats
    objective: float
    converged: bool


def _given(uniquenesses: Floats, correlation: Floats, factors: int) -> tuple[Floats, float]:
    """The best loadings for these uniquenesses, and the discrepancy that remains."""
    roots = np.sqrt(uniquenesses)
    values, vectors = np.linalg.eigh(correlation / np.outer(roots, roots))
    values, vectors = values[::-1], vectors[:, ::-1]
    loadings = roots[:, None] * vectors[:, :factors] * np.sqrt(np.maximum(values[:factors] - 1, 0))
    rest = values[factors:]
    return loadings, float(np.sum(rest - np.log(rest) - 1))


def maximum_likelihood(correlation: Floats, factors: int, lower: float) -> Solution:
    def discrepancy(position: Floats) -> tuple[float, Floats]:
        uniquenesses = position * _UNIT
        loadings, value = _given(uniquenesses, correlation, factors)
        excess = np.square(loadings).sum(axis=1) + uniquenesses - 1
        return value, _UNIT * excess / uniquenesses**2

    count = len(correlation)
    start = (1 - factors / (2 * count)) / np.diag(np.linalg.inv(correlation))  # Jöreskog's
    position, converged = minimise(discrepancy, start / _UNIT, lower / _UNIT, 1 / _UNIT)
    uniquenesses = position * _UNIT
    loadings, objective = _given(uniquenesses, correlation, factors)
    return Solution(uniquenesses, loadings, objective, converged or objective < 1e-10)


def varimax(loadings: Floats) -> Floats:
    """The orthogonal rotation that spreads each factor's squared loadings most, with rows scaled to unit length."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    unit = loadings / np.where(lengths > 0, lengths, 1)
    rotation = np.eye(unit.shape[1])
    previous = 0.0
    for _ in range(1000):
        rotated = unit @ rotation
        gradient = unit.T @ (rotated * (rotated**2 - np.mean(rotated**2, axis=0)))
        left, sizes, right = np.linalg.svd(gradient)
        rotation = left @ right
        if sizes.sum() < previous * (1 + _VARIMAX_TOLERANCE):
            break
        previous = sizes.sum()
    return rotation


def promax(loadings: Floats) -> Floats:
    """The oblique rotation nearest to the fourth powers of the varimax loadings, with factors of unit variance."""
    orthogonal = varimax(loadings)
    rotated = loadings @ orthogonal
    oblique = np.linalg.lstsq(rotated, rotated * np.abs(rotated) ** 3)[0]
    return orthogonal @ oblique * np.linalg.norm(np.linalg.pinv(oblique), axis=1)


def arrangement(loadings: Floats) -> Floats:
    """The signed permutation that puts the strongest factor first, and makes each one's loadings mostly positive."""
    order = np.argsort(-np.square(loadings).sum(axis=0), kind="stable")
    signs = np.where(loadings.sum(axis=0) < 0, -1.0, 1.0)
    return np.diag(signs)[:, order]
