"""Users' frames and columns, of any library and dtype, as R values."""

import math
import re
from collections.abc import Mapping
from types import MethodType
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from rlearn.arrays import snapshot
from rlearn.errors import DataError
from rlearn.formula.variables import Factor, Logical, Matrix, Value, labelled
from rlearn.language.clock import is_time, seconds, time_unit
from rlearn.language.text import level_text
from rlearn.pairing import check_same_rows

_NUMBER = re.compile(r"\s*[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?\s*")
_NUMERIC_KINDS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")


def as_frame(data: Any, name: str = "data") -> pd.DataFrame:
    """A pandas frame with string column names, from a pandas, Polars or Arrow frame, a dict or an array.

    The result never changes when the user later changes `data`.
    """
    if isinstance(data, pd.DataFrame):
        frame = snapshot(data)
    elif isinstance(data, pd.Series):
        frame = data.to_frame("V1" if data.name is None else data.name)
    elif isinstance(data, Mapping | np.ndarray | list):
        frame = _from_arrays(data, name)
    elif hasattr(type(data), "tidy") and hasattr(data, "levels"):  # a table of counts
        frame = data.tidy()
    else:
        frame = _from_other_library(data, name)
    if frame.columns.inferred_type != "string":
        frame.columns = [".".join(map(str, c)) if isinstance(c, tuple) else str(c) for c in frame.columns]
    return frame


def _from_arrays(data: Any, name: str) -> pd.DataFrame:
    if isinstance(data, Mapping) and any(np.iterable(c) and not isinstance(c, pd.Series | str) for c in data.values()):
        check_same_rows(data)  # pandas aligns Series by label, which leaves a plain list with no order to follow
    try:
        single_row = isinstance(data, Mapping) and not any(map(pd.api.types.is_list_like, data.values()))
        frame = pd.DataFrame([data] if single_row else data, copy=True)
    except (ValueError, TypeError) as error:
        raise DataError(f"{name} cannot be read as a table: {error}.") from None
    if isinstance(frame.columns, pd.RangeIndex) and not isinstance(data, Mapping):
        frame.columns = [f"V{position + 1}" for position in frame.columns]
    return frame


def _from_other_library(data: Any, name: str) -> pd.DataFrame:
    import narwhals.stable.v2 as nw

    foreign = nw.from_native(data, pass_through=True)
    if isinstance(foreign, nw.LazyFrame):
        foreign = foreign.collect()
    if not isinstance(foreign, nw.DataFrame):
        hint = f' For a bundled data set, pass data("{data}").' if isinstance(data, str) else ""
        raise DataError(f"{name} must be a data frame, a dict or an array, not a {type(data).__name__}.{hint}")
    try:
        return foreign.to_pandas()
    except ModuleNotFoundError:
        raise DataError(f"Reading {name} needs pyarrow: pip install pyarrow") from None


def _refuse_method(source: object) -> None:
    """`frame.rank` and `frame.count` are pandas' methods, even where a column has that name."""
    if isinstance(source, MethodType) and isinstance(source.__self__, pd.DataFrame):
        name = source.__name__
        raise DataError(f'.{name} is a method of every data frame. For a column of that name, write ["{name}"].')


def as_value(source: Any, name: str) -> Value:
    """An R value from a Series, an array, a list or a scalar."""
    if isinstance(source, Factor | Logical | Matrix):
        return source
    if isinstance(source, pd.DataFrame) or (isinstance(source, np.ndarray) and source.ndim > 1):
        return _matrix(source, name)
    if not isinstance(source, pd.Series):
        _refuse_method(source)
        if isinstance(source, Mapping | set) or not (
            pd.api.types.is_list_like(source) or pd.api.types.is_scalar(source)
        ):
            raise DataError(f"{name} is a {type(source).__name__}, which cannot be used as a variable.")
        source = pd.Series(source.item() if getattr(source, "ndim", 1) == 0 else source)
    dtype = source.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        kind = "ordered" if dtype.ordered else "factor"
        return labelled(source.array.codes, map(level_text, dtype.categories.tolist()), kind)
    if dtype.kind in "iu" and dtype != np.uint64 and (isinstance(dtype, np.dtype) or not source.hasnans):
        return source.to_numpy(dtype=np.int64)
    if dtype.kind in "iuf":
        return source.to_numpy(dtype=float) if isinstance(dtype, np.dtype) else _floats(source)
    if dtype.kind == "b":
        return Logical(_floats(source))
    if is_time(source):
        return seconds(source) / time_unit(source)
    if dtype.kind == "c":
        raise DataError(f"{name} holds complex numbers, which a model cannot use.")
    return _from_objects(source, name)


def _floats(column: pd.Series) -> np.ndarray:
    return column.to_numpy(dtype=float, na_value=np.nan)


def _matrix(source: Any, name: str) -> Matrix:
    try:
        values = np.array(source, dtype=float).reshape(len(source), source.shape[1])
    except (ValueError, TypeError):
        raise DataError(f"{name} must be a numeric matrix to be used as one variable.") from None
    names = source.columns if isinstance(source, pd.DataFrame) else range(1, values.shape[1] + 1)
    return Matrix(values, tuple(map(str, names)))


def _from_objects(column: pd.Series, name: str) -> Value:
    kind = infer_dtype(column)
    if kind in _NUMERIC_KINDS:
        return _floats(column)
    if kind == "boolean":
        return Logical(_floats(column))
    try:
        codes, distinct = pd.factorize(column)
    except (TypeError, NotImplementedError):
        raise DataError(f"{name} holds lists or other containers; a variable needs one value per row.") from None
    if kind == "string":
        return Factor(codes, tuple(distinct.tolist()), "character")
    if isinstance(column.dtype, pd.ArrowDtype) and hasattr(column.dtype.pyarrow_dtype, "ordered"):
        return as_value(column.array.__arrow_array__().to_pandas(), name)  # a dictionary array is a categorical
    return labelled(codes, map(level_text, distinct.tolist()), "character")


def refuse_numbers_as_text(text: Factor, name: str, index: pd.Index) -> None:
    """Stop a column of numbers that was read as text from becoming a factor with a level per number."""
    sample = text.levels[:: max(1, len(text.levels) // 50)]
    if sum(_NUMBER.fullmatch(level) is not None for level in sample) < max(3, math.ceil(0.6 * len(sample))):
        return
    words = [code for code, level in enumerate(text.levels) if not _NUMBER.fullmatch(level)]
    numbers = len(text.levels) - len(words)
    decimals = any(re.search(r"\d[.,]\d", level) for level in sample)
    remedy = f"If the values are categories, write factor({name})."
    if text.kind != "character" and numbers <= 20:
        return
    if words and (numbers > 10 or decimals or 2 * numbers > len(text)):
        rows = np.flatnonzero(np.isin(text.codes, words))
        if len(rows):
            cell = f"row {index[rows[0]]} holds the text {text.levels[text.codes[rows[0]]]!r}"
            others = f" (and {len(rows) - 1:,} more rows hold text)" if len(rows) > 1 else ""
            raise DataError(f"{name} looks numeric, but {cell}{others}. Correct it or make it missing. {remedy}")
    elif text.kind == "character" and decimals and numbers > 10:
        raise DataError(f"{name} holds numbers stored as text, such as {sample[0]!r}. Convert the column. {remedy}")
