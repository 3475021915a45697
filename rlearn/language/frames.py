"""The frames and columns that a port holds, and the passage between columns and vectors."""

import functools
import inspect
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from rlearn.arrays import TEXT, snapshot
from rlearn.errors import DataError, suggest, warn
from rlearn.language.clock import is_time
from rlearn.language.periods import as_duration, is_period
from rlearn.language.text import level_text
from rlearn.language.time_columns import DurationType, from_times, time_column
from rlearn.language.values import RError, Vector, common_kind, factor_of, listed, matrix_of, objects, recycled, text
from rlearn.report.layout import pad_all, row_names
from rlearn.report.numbers import format_numbers

_KIND_OF_OBJECTS = dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal", "empty"), "double")
_KIND_OF_OBJECTS["boolean"] = "logical"
_CALLED_DIRECTLY = ("query", "eval", "pipe")  # these read their caller's variables, or pass their arguments on


class _Twinned:
    """A pandas object with R's operators, which shares all its state with a plain twin.

    pandas writes its methods with operators and `[]`, so each public one runs on the twin, where those are pandas' own.
    """

    __slots__ = ()
    _plain: Any
    loc = property(lambda self: _Indexer(self._plain.loc))
    iloc = property(lambda self: _Indexer(self._plain.iloc))

    def __init_subclass__(cls) -> None:
        pandas_class = cls.__bases__[-1]
        for name in dir(pandas_class):
            found = inspect.getattr_static(pandas_class, name)
            if name.startswith("_") or name in vars(_Twinned) or isinstance(found, classmethod):
                continue
            is_method = inspect.isfunction(found) and name not in _CALLED_DIRECTLY
            setattr(cls, name, _method_of_twin(found) if is_method else _attribute_of_twin(name))

    def __new__(cls, *_: Any, **__: Any) -> Self:
        return cls._sharing(object.__new__(cls.__bases__[-1]))

    @classmethod
    def _sharing(cls, plain: pd.DataFrame | pd.Series) -> Self:
        ours = object.__new__(cls)
        object.__setattr__(ours, "__dict__", vars(plain))
        object.__setattr__(ours, "_plain", plain)
        return ours

    def __setitem__(self, key: Any, value: Any) -> None:
        self._plain[_for_pandas(key)] = _for_pandas(value)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._sharing, (self._plain,)


class _Indexer:
    """`loc` or `iloc`, which also takes what R's operators give."""

    def __init__(self, plain: Any) -> None:
        self._plain = plain

    def __getitem__(self, key: Any) -> Any:
        return self._plain[_for_pandas(key)]

    __setitem__ = _Twinned.__setitem__

    def __call__(self, axis: int | str | None = None) -> "_Indexer":
        return _Indexer(self._plain(axis))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._plain, name)


def _attribute_of_twin(name: str) -> property:
    return property(operator.attrgetter(f"_plain.{name}"), lambda self, value: setattr(self._plain, name, value))


def _method_of_twin(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def call(*arguments: Any, **named: Any) -> Any:
        return method(*map(_for_pandas, arguments), **{name: _for_pandas(value) for name, value in named.items()})

    return call


def _for_pandas(x: Any) -> Any:
    if isinstance(x, _Twinned):
        return x._plain
    if type(x) is tuple:
        return tuple(map(_for_pandas, x))
    if not isinstance(x, Vector):
        return x
    if x.is_matrix:
        return x.grid == 1 if x.kind == "logical" else np.asarray(x)
    return to_column(x)


class Column(_Twinned, pd.Series):
    """A Series whose operators recycle, keep NA and do not align, as R's do."""

    __slots__ = ("_plain",)
    __pandas_priority__ = 4500

    def __getitem__(self, key: Any) -> Any:
        return self._plain[_for_pandas(key)]

    def __rlearn__(self) -> pd.Series:
        plain = pd.Series(self.array, name=self.name)
        plain.attrs = {key: value for key, value in self.attrs.items() if key == "contrasts"}
        return plain


class Frame(_Twinned, pd.DataFrame):
    """A DataFrame with R's operators, on which `frame["x"]` is R's `frame$x`. pandas' methods give plain frames."""

    __slots__ = ("_plain",)
    __pandas_priority__ = 4600

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return self._plain[_for_pandas(key)]
        position = partial_match(key, self.columns.tolist())
        if position is None:
            warn(f"There is no column {key!r}, so it is NULL, as in R.{suggest(key, self.columns)}")
            return None
        return Column._sharing(self._plain._ixs(position, axis=1))


def partial_match(name: str, names: Sequence[Any]) -> int | None:
    """The position of a name, or of the only one that it abbreviates."""
    if name in names:
        return names.index(name)
    longer = [position for position, full in enumerate(names) if str(full).startswith(name)]
    return longer[0] if len(longer) == 1 else None


def as_r_frame(frame: pd.DataFrame) -> Frame:
    if isinstance(frame, Frame):
        return frame
    plain = pd.DataFrame(snapshot(frame), copy=False)
    plain.attrs = frame.attrs
    return Frame._sharing(plain)


def from_column(column: Any) -> Vector:
    """A Series or pandas array as a vector, without its labels."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        array = getattr(column, "array", column)
        factor = factor_of(array.codes, [*map(level_text, dtype.categories.tolist())], bool(dtype.ordered))
        stored = getattr(column, "attrs", {}).get("contrasts")
        return _with_contrasts(factor, stored.get(column.name)) if stored else factor
    if dtype.kind in "fiub" and not isinstance(dtype, DurationType):
        numbers = column.to_numpy(float) if isinstance(dtype, np.dtype) else column.to_numpy(float, na_value=np.nan)
        return Vector(numbers, {"f": "double", "b": "logical"}.get(dtype.kind, "integer"))
    if isinstance(dtype, pd.StringDtype):
        return text(column.to_numpy(object, na_value=None))
    column = pd.Series(column)
    return from_times(column) if is_time(column) or isinstance(dtype, DurationType) else _from_objects(column)


def _with_contrasts(factor: Vector, stored: dict[str, Any] | None) -> Vector:
    if stored is None or tuple(stored["levels"]) != factor.levels:
        return factor
    coding = stored["coding"]
    if not isinstance(coding, str):
        is_numbered = list(coding) == [str(number + 1) for number in range(len(coding))]
        grid = np.column_stack(list(coding.values()))
        coding = matrix_of(grid, rows=factor.levels, columns=None if is_numbered else list(coding))
    return factor.but(extras={"contrasts": coding})


def stored_contrasts(names: Iterable[Any], columns: Sequence[Any], earlier: dict[str, Any]) -> dict[str, Any]:
    """pandas' `attrs`, with the contrasts set on these factors, as plain values that pandas can compare and copy."""
    found = dict(earlier.get("contrasts", {}))
    for name, column in zip(names, columns, strict=False):
        if not isinstance(column, Vector):
            continue
        found.pop(name, None)
        coding = None if column.levels is None else column.extras.get("contrasts")
        if isinstance(coding, Vector):
            titles = [""] * coding.grid.shape[1] if coding.axis(1) is None else coding.axis(1)
            suffixes = [title or str(number) for number, title in enumerate(titles, 1)]  # type: ignore[arg-type]
            coding = dict(zip(make_unique(suffixes), coding.grid.T.tolist(), strict=True))
        if coding is not None:
            found[name] = {"levels": list(column.levels or ()), "coding": coding}
    others = {key: value for key, value in earlier.items() if key != "contrasts"}
    return others | {"contrasts": found} if found else others


def _is_list_element(kind: type) -> bool:
    """A vector, a frame or a model, which only a list column can hold."""
    return issubclass(kind, Vector | pd.DataFrame) or kind.__module__.startswith("rlearn.models")


def _from_objects(column: pd.Series) -> Vector:
    if any(map(_is_list_element, set(map(type, column)))):
        return listed(column)
    if isinstance(column.dtype, pd.ArrowDtype) and hasattr(column.dtype.pyarrow_dtype, "ordered"):
        return from_column(column.array.__arrow_array__().to_pandas())  # a dictionary array is a categorical
    if TEXT is object and column.isna().all():  # pandas 2 has no other sign of text
        return text([None] * len(column))
    if kind := _KIND_OF_OBJECTS.get(infer_dtype(column)):
        return Vector(column.to_numpy(float, na_value=np.nan), kind)
    if column.dtype.kind == "c" or not all(map(pd.api.types.is_scalar, column)):
        raise DataError(f"{column.name} holds complex numbers or containers; a vector needs one real value per row.")
    codes, distinct = pd.factorize(column)
    return text(objects([*map(level_text, distinct.tolist()), None])[codes])


def to_column(x: Vector) -> Any:
    """A vector as what a frame's column holds."""
    values = x.values
    if x.levels is not None:
        codes = np.nan_to_num(values).astype(np.int32) - 1
        return pd.Categorical.from_codes(
            codes, dtype=pd.CategoricalDtype(x.levels, "ordered" in x.classes), validate=False
        )
    if x.is_time or x.is_duration or is_period(x):
        return time_column(as_duration(x))
    if x.kind == "character":
        return pd.array(values, dtype=TEXT)
    if x.kind in ("double", "list"):
        return values
    missing = np.isnan(values)
    plain = np.where(missing, 0, values).astype(np.int64 if x.kind == "integer" else bool)
    if not missing.any():
        return plain
    masked = pd.arrays.IntegerArray if x.kind == "integer" else pd.arrays.BooleanArray
    return masked(plain, missing)


def column_at(frame: pd.DataFrame, position: int) -> Vector:
    return from_column(_for_pandas(frame)._ixs(position, axis=1))


def columns_of(frame: pd.DataFrame) -> list[Vector]:
    return [column_at(frame, position) for position in range(frame.shape[1])]


def arrays_of(frame: pd.DataFrame) -> list[Any]:
    """The columns as they are stored, for `frame_of`."""
    return [column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array for _, column in frame.items()]


def frame_of(
    names: Iterable[Any], columns: Sequence[Any], index: pd.Index | None = None, like: pd.DataFrame | None = None
) -> Frame:
    """From vectors, which are recycled, or stored columns. It is a tibble, with its groups, if `like` is."""
    rows = max(map(len, columns), default=0) if index is None else len(index)
    if uneven := [len(column) for column in columns if len(column) != rows and (not len(column) or rows % len(column))]:
        raise RError(f"A column of {uneven[0]:,} values does not fit a frame of {rows:,} rows.")
    arrays = [to_column(c.like(recycled(c.values, rows))) if isinstance(c, Vector) else c for c in columns]
    frame = pd.DataFrame(dict(enumerate(arrays)), pd.RangeIndex(rows) if index is None else index, copy=False)
    frame.columns = pd.Index(["NA" if name is None else name for name in names], dtype=TEXT)
    frame.attrs = stored_contrasts(frame.columns, columns, {} if like is None else like.attrs)
    return Frame._sharing(frame)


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
    return pd.Index(labels, dtype=TEXT)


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
        if column.is_duration:
            return objects(cell and f"{cell} {column.extras['units']}" for cell in values(Vector(column.values)))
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
