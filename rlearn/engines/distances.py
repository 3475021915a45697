"""R's distances between rows, and the layout of a distance matrix stored by its upper triangle, row after row.

The measures follow the help page of `dist`, and R's observed output.
"""

import os
from collections.abc import Callable

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.errors import LimitError
from rlearn.running import each

_SCIPY_NAMES = {"euclidean": "euclidean", "manhattan": "cityblock", "maximum": "chebyshev"}
_CELLS_PER_BLOCK = 2**19


def check_fits(rows: int, copies: float = 0.5) -> None:
    """Refuse `copies` square matrices that would take more than half of this machine's memory."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else 2**34
    if (size := 8 * copies * rows**2) > memory / 2:
        raise LimitError(
            f"The distances between {rows:,} rows need {size / 1e9:,.1f} GB, over half of this machine's "
            f"{memory / 1e9:,.0f} GB. Use a sample of the rows, or a method that needs no distances, such as kmeans."
        )


def offsets(count: int) -> Integers:
    """The pair i < j is stored at `offsets[i] + j`."""
    rows = np.arange(count)
    return rows * (2 * count - rows - 3) // 2 - 1


def between(a: Floats, b: Floats, metric: str, power: float = 2) -> Floats:
    """From each row of `a` to each of `b`. Columns that a pair lacks are left out, and the sum scaled up for them."""
    if metric in _SCIPY_NAMES and np.isfinite(a).all() and np.isfinite(b).all():
        from scipy.spatial.distance import cdist

        return cdist(a, b, _SCIPY_NAMES[metric])
    total, used, present = np.zeros((3, len(a), len(b)))
    with np.errstate(invalid="ignore", divide="ignore"):
        for u, v in zip(a.T[:, :, None], b.T, strict=True):
            term = np.abs(u - v)
            if metric == "canberra":
                term = np.where(np.isinf(term), 1, term / (np.abs(u) + np.abs(v)))
            known = np.isfinite(term) if metric == "binary" else ~np.isnan(term)
            used += known
            if metric == "binary":
                present += known & ((u != 0) | (v != 0))
                term = (u != 0) != (v != 0)
            term = np.where(known, term ** {"euclidean": 2, "minkowski": power}.get(metric, 1), 0)
            total = np.maximum(total, term) if metric == "maximum" else total + term
        if metric in ("maximum", "binary"):
            return np.where(used > 0, total / np.maximum(present, 1), np.nan)
        return (total / (used / a.shape[1])) ** {"euclidean": 0.5, "minkowski": 1 / power}.get(metric, 1)


def blocks(count: int) -> list[slice]:
    """Runs of rows whose distances to all the others fit the cache."""
    step = max(1, _CELLS_PER_BLOCK // count)
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def condensed(x: Floats, metric: str, power: float = 2) -> Floats:
    return gathered(len(x), lambda rows: between(x[rows], x[rows.start :], metric, power))


def gathered(count: int, onward: Callable[[slice], Floats]) -> Floats:
    """All the distances, given those from a run of rows to the rows from its first on."""
    starts = offsets(count)
    out = np.empty(count * (count - 1) // 2)

    def fill(rows: slice) -> None:
        for i, line in enumerate(onward(rows), rows.start):
            out[starts[i] + i + 1 : starts[i] + count] = line[i - rows.start + 1 :]

    each(fill, blocks(count), "Distances")
    return out
