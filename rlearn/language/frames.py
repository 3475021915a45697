"""Data frames: pandas frames whose operators have R's meaning, and the passage between columns and vectors."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlearn.errors import suggest, warn
from rlearn.formula.columns import as_value
from rlearn.formula.variables import Factor, Logical
from rlearn.language.clock import DAY, is_time, seconds, time_unit
from rlearn.language.text import level_text
from rlearn.language.values import RError, Vector, common_kind, factor_of, listed, matrix_of, objects, recycled, text
from rlearn.report.layout import pad_all, row_names
from rlearn.report.numbers import format_numbers


class Column(pd.Series):
    """A Series whose operators recycle, keep NA and do not align, as R's do."""

    __pandas_priority__ = 4500

    def __rlearn__(self) -> pd.Series:
        return pd.Series(self.array, name=self.name)


class Frame(pd.DataFrame):
    """A DataFrame with R's operators, on which `frame["x"]` is R's `frame$x`. pandas' methods give plain frames."""

    __pandas_priority__ = 4600

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(np.asarray(key) if isinstance(key, Vector) else key)
        position = partial_match(key, self.columns.tolist())
        if position is None:
            warn(f"There is no column {key!r}, so it is NULL, as in R.{suggest(key, self.columns)}")
            return None
        column = self._ixs(position, axis=1)
        column.__class__ = Column
        return column


def partial_match(name: str, names: Sequence[Any]) -> int | None:
    """The position of a name, or of the only one that it abbreviates."""
    if name in names:
        return names.index(name)
    longer = [position for position, full in enumerate(names) if str(full).startswith(name)]
    return longer[0] if len(longer) == 1 else None


def as_r_frame(frame: pd.DataFrame) -> Frame:
    if type(frame) is Frame:
        return frame
    ours = frame.copy(deep=False)
    ours.__class__ = Frame
    return ours


def from_column(column: Any) -> Vector:
    """A Series or pandas array as a vector, without its labels."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        array = getattr(column, "array", column)
        return factor_of(array.codes, [*map(level_text, dtype.categories.tolist())], bool(dtype.ordered))
    if dtype.kind in "fiub":
        numbers = column.to_numpy(float) if isinstance(dtype, np.dtype) else column.to_numpy(float, na_value=np.nan)
        return Vector(numbers, {"f": "double", "b": "logical"}.get(dtype.kind, "integer"))
    if isinstance(dtype, pd.StringDtype):
        return text(column.to_numpy(object, na_value=None))
    column = pd.Series(column)
    if is_time(column):
        unit = time_unit(elapsed := seconds(column))
        if dtype.kind == "m":
            return Vector(elapsed / unit, classes=("difftime",), extras={"units": "days" if unit == DAY else "secs"})
        return Vector(elapsed / unit, classes=("Date",) if unit == DAY else ("POSIXct", "POSIXt"))
    if any(isinstance(value, Vector) for value in column):
        return listed(column)
    return from_value(as_value(column, str(column.name)))


def from_value(value: Any) -> Vector:
    """A value of the formula engine."""
    if isinstance(value, Factor):
        if value.kind == "character":
            return text(value.strings())
        return factor_of(value.codes, value.levels, value.kind == "ordered")
    if isinstance(value, np.ndarray):
        return Vector(value, "integer" if value.dtype.kind == "i" else "double")
    return (
        Vector(value.values, "logical") if isinstance(value, Logical) else matrix_of(value.values, columns=value.names)
    )


def to_column(x: Vector) -> Any:
    """A vector as what a frame's column holds."""
    values = x.values
    if x.levels is not None:
        codes = np.nan_to_num(values).astype(np.int32) - 1
        return pd.Categorical.from_codes(
            codes, dtype=pd.CategoricalDtype(x.levels, "ordered" in x.classes), validate=False
        )
    if x.is_time:
        return pd.to_datetime(np.floor(values) * (DAY if x.classes[0] == "Date" else 1), unit="s").array
    if x.classes == ("difftime",) and x.extras["units"] == "days":
        return pd.to_timedelta(values, unit="D").array
    if x.kind == "character":
        return pd.array(values, dtype="str")
    if x.kind in ("double", "list"):
        return values
    missing = np.isnan(values)
    plain = np.where(missing, 0, values).astype(np.int64 if x.kind == "integer" else bool)
    return (
        (pd.arrays.IntegerArray if x.kind == "integer" else pd.arrays.BooleanArray)(plain, missing)
        if missing.any()
        else plain
    )


def column_at(frame: pd.DataFrame, position: int) -> Vector:
    return from_column(frame._ixs(position, axis=1))


def columns_of(frame: pd.DataFrame) -> list[Vector]:
    return [column_at(frame, position) for position in range(frame.shape[1])]


def arrays_of(frame: pd.DataFrame) -> list[Any]:
    """The columns as they are stored, for `frame_of`."""
    return [frame._ixs(position, axis=1).values for position in range(frame.shape[1])]


def frame_of(names: Iterable[Any], columns: Sequence[Any], index: pd.Index | None = None, like: Any = None) -> Frame:
    """From vectors, which are recycled, or stored columns. It is a tibble, with its groups, if `like` is."""
    rows = max(map(len, columns), default=0) if index is None else len(index)
    if uneven := [len(column) for column in columns if len(column) != rows and (not len(column) or rows % len(column))]:
        raise RError(f"A column of {uneven[0]:,} values does not fit a frame of {rows:,} rows.")
    arrays = [to_column(c.like(recycled(c.values, rows))) if isinstance(c, Vector) else c for c in columns]
    frame = Frame(dict(enumerate(arrays)), pd.RangeIndex(rows) if index is None else index, copy=False)
    frame.columns = pd.Index(["NA" if name is None else name for name in names], dtype="str")
    if like is not None:
        frame.attrs = like.attrs
    return frame


def has_row_names(frame: pd.DataFrame) -> bool:
    """R's automatic row names, 1 to n, are a RangeIndex."""
    return not (isinstance(frame.index, pd.RangeIndex) and frame.index.start == 0 and frame.index.step == 1)


def row_labels(frame: pd.DataFrame | pd.Series) -> np.ndarray:
    return objects(row_names(frame.index))


def index_of(labels: Any) -> pd.Index | None:
    """Row names as an index. Whole numbers are stored less 1, as pandas counts."""
    if labels is None:
        return None
    labels = make_unique(["NA" if label is None else label for label in labels])
    if all(label.isascii() and label.isdigit() and label[0] != "0" and len(label) < 10 for label in labels):
        return pd.Index(np.array(labels, dtype=np.int64) - 1)
    return pd.Index(labels, dtype="str")


def make_unique(names: list[str], sep: str = ".") -> list[str]:
    taken = set(names)
    if len(taken) == len(names):
        return names
    counts: dict[str, int] = {}
    result = []
    for name in names:
        unique = name
        while name in counts and unique in taken:
            counts[name] += 1
            unique = f"{name}{sep}{counts[name]}"
        counts.setdefault(name, 0)
        taken.add(unique)
        result.append(unique)
    return result


def take_rows(frame: pd.DataFrame, positions: np.ndarray) -> Frame:
    """Rows by position from 0. One out of range is a row of NA, and a repeated one gets a new name."""
    absent = (positions < 0) | (positions >= len(frame))
    if absent.any():
        labels = np.append(row_labels(frame), "NA")[np.where(absent, len(frame), positions)]
        taken = frame_of(
            frame.columns, [column.take(positions) for column in columns_of(frame)], index_of(labels), frame
        )
    else:
        taken = as_r_frame(frame.take(positions))
        index = pd.Index(frame.index.to_numpy()[positions]) if isinstance(taken.index, pd.RangeIndex) else taken.index
        taken.index = index if index.is_unique else index_of(row_labels(taken))
    if frame.attrs.get("tibble"):
        taken.index = pd.RangeIndex(len(taken))
    return taken


def frame_as_matrix(frame: pd.DataFrame) -> Vector:
    """R's `as.matrix`: text, if any column is not numeric."""
    columns, rows = columns_of(frame), row_labels(frame) if has_row_names(frame) else None
    kind = "character" if any(column.classes for column in columns) else common_kind(columns)
    kind = "logical" if kind == "NULL" else kind

    def values(column: Vector) -> np.ndarray:
        if kind == "character" and column.kind in ("integer", "double") and column.is_plain:
            return np.where(column.missing(), objects([None]), objects(pad_all(format_numbers(column.values), "right")))
        return column.converted(kind)

    flat = np.concatenate([values(column) for column in columns]) if columns else np.empty(0)
    return Vector(flat, kind, dim=frame.shape, dimnames=(rows, frame.columns.tolist()))


def matrix_columns(x: Vector) -> list[Vector]:
    return [x.like(column) for column in x.grid.T]


def matrix_as_frame(x: Vector, prefix: str = "V") -> Frame:
    assert x.dim is not None
    given = [""] * x.dim[1] if x.axis(1) is None else x.axis(1)
    names = [name or f"{prefix}{number}" for number, name in enumerate(given, 1)]  # type: ignore[arg-type]
    index = index_of(x.axis(0))
    return frame_of(names, matrix_columns(x), pd.RangeIndex(x.dim[0]) if index is None else index)
