"""Values on their way to and from the rest of rlearn."""

import dataclasses
import math
from typing import Any

import numpy as np
import pandas as pd

from rlearn.core.call import variable_name
from rlearn.core.r_values import from_rlearn, to_frame, to_series
from rlearn.describe.distances import Dist, HandMadeDist
from rlearn.describe.tables import Table
from rlearn.language.frames import (
    columns_of,
    from_column,
    index_of,
    matrix_as_frame,
    stored_contrasts,
    to_column,
)
from rlearn.language.host import Formula
from rlearn.language.values import (
    NA_LEVEL,
    RError,
    Vector,
    common_kind,
    is_data,
    level_texts,
    listed,
    record_of,
    text,
    vec,
)

__all__ = ["Formula", "as_vector", "from_rlearn", "to_frame", "to_rlearn", "to_series", "to_table"]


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
        dimnames = [level_texts(levels) for levels in x.levels]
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


def to_table(x: Vector) -> Table:
    assert x.dim is not None
    given = [_letters(size) if x.axis(axis) is None else x.axis(axis) for axis, size in enumerate(x.dim)]
    levels = tuple(tuple(NA_LEVEL if name is None else name for name in names) for names in given)  # type: ignore[union-attr]
    return Table(values=np.asarray(x), levels=levels, names=x.titles or ("",) * len(x.dim))


def _letters(count: int) -> list[str]:
    return [chr(65 + i % 26) + (str(i // 26) if i >= 26 else "") for i in range(count)]


def _to_dist(x: Vector) -> Dist:
    """A script can make one from numbers, by giving them a class and R's attributes."""
    if "source" in x.extras:
        return dataclasses.replace(x.extras["source"], given=x.values)
    size = int(vec(x.extras.get("Size", 0)))
    if size * (size - 1) // 2 != x.size:
        raise RError(f"A dist needs the attribute Size: the number of rows that make its {x.size:,} pairs.")
    labels = vec(x.extras["Labels"]).words() if "Labels" in x.extras else range(size)
    diag, upper = (bool(x.extras.get(name, False)) for name in ("Diag", "Upper"))
    rows, name = pd.DataFrame(index=labels), variable_name(x) or "d"
    return HandMadeDist(rows=rows, method=None, given=x.numbers(), diag=diag, upper=upper, source=name)


def to_rlearn(x: Any) -> Any:
    """What rlearn's functions take: arrays, Series, frames, dicts, tables and distances."""
    if not isinstance(x, Vector):
        return x.__rlearn__() if hasattr(type(x), "__rlearn__") else x
    if x.classes == ("table",):
        return to_table(x)
    if x.classes == ("logLik",):
        from rlearn.models.linear.tables import LogLik

        return LogLik(float(x), float(x.extras["df"]), float(x.extras["nobs"]))
    if x.classes == ("dist",):
        return _to_dist(x)
    if x.kind == "list":
        if x.names is None:
            return [to_rlearn(item) for item in x.values]
        return {name or f"Group.{i}": to_rlearn(item) for i, (name, item) in enumerate(x.pairs(), 1)}
    if x.is_matrix:
        return pd.DataFrame(matrix_as_frame(x)) if x.dimnames is not None or x.kind == "character" else np.asarray(x)
    if x.size == 1 and x.is_plain:
        return math.nan if x.missing()[0] else to_rlearn(x.element(0))
    if x.kind == "character" and x.labels is None:
        return x.values.tolist()
    if x.labels is None and x.is_plain and (x.kind == "double" or not x.missing().any()):
        return np.asarray(x)
    column = pd.Series(to_column(x), index_of(x.labels))
    column.attrs = stored_contrasts([None], [x], {})
    return column
