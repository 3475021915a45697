"""rlearn's results as R's values, and R's values as rlearn's arguments."""

from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from rlearn.language.frames import (
    as_r_frame,
    frame_as_matrix,
    from_column,
    has_row_names,
    matrix_as_frame,
    row_labels,
    to_column,
)
from rlearn.language.host import host
from rlearn.language.text import level_text
from rlearn.language.values import Vector, simplest, vec


@runtime_checkable
class _Table(Protocol):
    levels: Any
    names: Any
    values: Any


_DATA = (np.ndarray, np.generic, dict, list, tuple, pd.Index, pd.Categorical, _Table)


def from_rlearn(x: Any, automatic_names: bool = True) -> Any:
    """A result as R gives it: a Series has names, and a frame of numbers is a matrix.

    Without `automatic_names`, rows that are only numbered stay unnamed.
    """
    if isinstance(x, pd.Series | pd.DataFrame):
        labels = row_labels(x) if automatic_names or has_row_names(x) else None
        if isinstance(x, pd.Series):
            return simplest(from_column(x).but(names=labels))
        return frame_as_matrix(x).but(dimnames=(labels, [*map(level_text, x.columns)]))
    if isinstance(x, int | np.integer) and not isinstance(x, bool):
        return simplest(Vector([x], "integer"))
    if isinstance(x, _DATA) or type(x) is float:
        return simplest(vec(x))
    return x


def to_rlearn(x: Any) -> Any:
    """What rlearn's functions take."""
    return host.to_rlearn(x)


def to_series(x: Any) -> pd.Series:
    """A vector of any length as a column."""
    return pd.Series(to_column(vec(x)))


def to_frame(x: Any) -> pd.DataFrame:
    """A frame, a matrix, a list of columns or a single one, as a frame."""
    if isinstance(x, pd.DataFrame):
        return x
    x = vec(x)
    if x.kind == "list":
        return as_r_frame(pd.DataFrame({name: to_series(part) for name, part in x.pairs()}))
    return matrix_as_frame(x if x.is_matrix else x.like(x.values, dim=(x.size, 1), dimnames=(x.labels, None)))


def as_loadings(table: pd.DataFrame) -> Vector:
    """A matrix that prints as R's loadings do."""
    return vec(from_rlearn(table)).but(classes=("loadings",))
