"""The array types that pass between layers, and the statistics that must round as in R."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Booleans: TypeAlias = NDArray[np.bool_]


class ForeignFrame(Protocol):
    """A Polars or Arrow frame."""

    @property
    def columns(self) -> object: ...


# What users may give: a table; a value for each row; and those values or an R expression in the table's columns.
Data: TypeAlias = pd.DataFrame | pd.Series | np.ndarray | Mapping[str, Any] | ForeignFrame
Column: TypeAlias = pd.Series | pd.Categorical | np.ndarray | Sequence[Any]
PerRow: TypeAlias = str | Column
Table = TypeVar("Table", pd.DataFrame, pd.Series)

# Before version 3, pandas holds text as objects, and a shallow copy changes with its original.
_IS_PANDAS_3 = int(pd.__version__.partition(".")[0]) >= 3
TEXT: Any = "str" if _IS_PANDAS_3 else object


def snapshot(table: Table) -> Table:
    """A copy that later changes to the original do not reach, nor its own the original."""
    if _IS_PANDAS_3:
        return table.copy(deep=False)
    copied = table.take(np.arange(len(table)))  # `copy` would also merge the blocks, in three times the memory
    copied.index = table.index.copy()
    if isinstance(table, pd.DataFrame):
        copied.columns = table.columns.copy()  # or naming one's axis would name the other's
    return copied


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


def plotting_positions(count: int, offset: float | None = None) -> Floats:
    """The share of a distribution below each of so many sorted values: R's `ppoints`."""
    if offset is None:
        offset = 3 / 8 if count <= 10 else 1 / 2
    return (np.arange(1, count + 1) - offset) / (count + 1 - 2 * offset)


def tukey_box(values: Floats) -> tuple[Floats, Floats]:
    """The five numbers of a box plot and its outliers (Tukey 1977): whiskers reach values within 1.5 box lengths."""
    ordered = np.sort(values)
    hinge = (len(values) + 3) // 2 / 2 - 1
    depths = np.array([hinge, (len(values) - 1) / 2, len(values) - 1 - hinge])
    lower, middle, upper = (ordered[np.floor(depths).astype(int)] + ordered[np.ceil(depths).astype(int)]) / 2
    reach = 1.5 * (upper - lower)
    inside = (values >= lower - reach) & (values <= upper + reach)
    return np.array([values[inside].min(), lower, middle, upper, values[inside].max()]), values[~inside]
