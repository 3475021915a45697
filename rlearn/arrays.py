"""The array types that pass between layers, and the two statistics that must round as in R."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Booleans: TypeAlias = NDArray[np.bool_]


def mean(values: Floats) -> float:
    """The mean from an extended-precision sum, as in R, so that one halfway between two printouts rounds alike."""
    with np.errstate(invalid="ignore"):
        return float(values.sum(dtype=np.longdouble) / len(values))


def quantiles(values: Floats, shares: ArrayLike) -> Floats:
    """R's default quantiles (Hyndman and Fan's type 7). numpy's differ in the last bit, which can change a printout."""
    ordered = np.sort(values)
    if not len(ordered) or np.isnan(ordered[-1]):
        return np.full(np.shape(shares), np.nan)
    position = 1 + (len(ordered) - 1) * np.asarray(shares, dtype=float)
    low, high = ordered[np.floor(position).astype(int) - 1], ordered[np.ceil(position).astype(int) - 1]
    with np.errstate(invalid="ignore"):
        return np.where(low == high, low, (1 - position % 1) * low + position % 1 * high)
