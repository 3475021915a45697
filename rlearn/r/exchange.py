"""Values on their way to and from the rest of rlearn."""

import dataclasses
import math
from typing import Any

import numpy as np
import pandas as pd

from rlearn.describe.distances import Dist
from rlearn.describe.tables import Table
from rlearn.formula.columns import as_value
from rlearn.formula.variables import Logical, Matrix, Value
from rlearn.language.frames import (
    as_r_frame,
    columns_of,
    frame_as_matrix,
    from_column,
    has_row_names,
    index_of,
    matrix_as_frame,
    row_labels,
    to_column,
)
from rlearn.language.host import Formula
from rlearn.language.text import level_text
from rlearn.language.values import RError, Vector, common_kind, is_data, listed, record_of, simplest, text, vec

NA_LEVEL = "<NA>"


def as_vector(x: Any) -> Vector:
    """The less common cases of `vec`."""
    if isinstance(x, pd.DataFrame):
        return listed(columns_of(x), x.columns.tolist())
    if isinstance(x, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return from_column(x)
    if isinstance(x, np.ndarray | np.generic | range):
        x = np.asarray(x)
        flat = from_column(pd.Series(x.ravel("F")))
        return flat.but(dim=x.shape) if x.ndim > 1 else flat
    if isinstance(x, Table):
        dimnames = [[None if level == NA_LEVEL else level for level in levels] for levels in x.levels]
        kind = "double" if x.values.dtype.kind == "f" else "integer"
        return Vector(x.values, kind, dim=x.shape, dimnames=dimnames, titles=x.names, classes=("table",))
    if isinstance(x, Dist):
        return Vector(x.condensed(), classes=("dist",), extras={"source": x})
    if isinstance(x, Formula):
        left, _, right = x.partition("~")
        return text(["~", *filter(None, (left.strip(), right.strip()))])
    if isinstance(x, str | float):
        return vec(str(x) if isinstance(x, str) else float(x))
    if isinstance(x, dict):
        return record_of({str(name): from_rlearn(value) for name, value in x.items()})
    if isinstance(x, list | tuple):
        parts = [from_rlearn(part) for part in x]
        if not all(is_data(part) and vec(part).size == 1 for part in parts):
            return listed(parts)
        kind = common_kind(map(vec, parts))
        return Vector([vec(part).converted(kind)[0] for part in parts], kind)
    raise RError(f"Data are needed here, not a {'function' if callable(x) else type(x).__name__}.")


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
    if (
        isinstance(x, np.ndarray | np.generic | Table | dict | list | tuple | pd.Index | pd.Categorical)
        or type(x) is float
    ):
        return simplest(vec(x))
    return x


def to_table(x: Vector) -> Table:
    assert x.dim is not None
    levels = tuple(
        tuple(_letters(size) if (names := x.axis(axis)) is None else (NA_LEVEL if n is None else n for n in names))
        for axis, size in enumerate(x.dim)
    )
    return Table(values=np.asarray(x), levels=levels, names=x.titles or ("",) * len(x.dim))


def _letters(count: int) -> list[str]:
    return [chr(65 + i % 26) + (str(i // 26) if i >= 26 else "") for i in range(count)]


def to_rlearn(x: Any) -> Any:
    """What rlearn's functions take: arrays, Series, frames, dicts, tables and distances."""
    if not isinstance(x, Vector):
        return x.__rlearn__() if hasattr(type(x), "__rlearn__") else x
    if x.classes == ("table",):
        return to_table(x)
    if x.classes == ("dist",):
        return dataclasses.replace(x.extras["source"], given=x.values)
    if x.kind == "list":
        items = [to_rlearn(item) for item in x.values]
        return (
            items
            if x.names is None
            else {name or f"Group.{i}": item for i, (name, item) in enumerate(zip(x.names, items, strict=True), 1)}
        )
    if x.is_matrix:
        return pd.DataFrame(matrix_as_frame(x)) if x.dimnames is not None or x.kind == "character" else np.asarray(x)
    if x.size == 1 and x.is_plain:
        return math.nan if x.missing()[0] else to_rlearn(x.element(0))
    if x.kind == "character" and x.labels is None:
        return x.values.tolist()
    if x.labels is None and x.is_plain and (x.kind == "double" or not x.missing().any()):
        return np.asarray(x)
    return pd.Series(to_column(x), index_of(x.labels))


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


def to_value(x: Any) -> Value:
    """A value for the formula engine's functions."""
    x = frame_as_matrix(x) if isinstance(x, pd.DataFrame) else vec(x)
    if x.is_matrix and x.kind in ("integer", "double") and x.grid.shape[1] > 1:
        return Matrix(x.grid, tuple(matrix_as_frame(x, "").columns))
    if x.kind == "logical":
        return Logical(x.values)
    if x.is_plain and x.kind != "character":
        return x.values
    return as_value(to_series(x), "x")
