"""pandas objects as plain arrays, which open under any version of pandas and without pyarrow."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray


def taken_apart(value: Any) -> tuple[Any, tuple[Any, ...]] | None:
    """A function and its arguments that make the value again, without its `attrs`. None if it is not pandas'."""
    match value:
        case pd.DataFrame():
            return plain_frame, ([_values(column) for _, column in value.items()], value.index, value.columns)
        case pd.Series():
            return plain_series, (_values(value), value.index, value.name)
        case pd.RangeIndex():
            return plain_index, ([range(value.start, value.stop, value.step)], [value.name], None)
        case pd.Index():
            levels = [_values(value.get_level_values(level)) for level in range(value.nlevels)]
            return plain_index, (levels, list(value.names), getattr(value, "freqstr", None))
        case pd.Categorical():
            return plain_factor, (value.codes, value.categories, value.ordered)
        case pd.arrays.NumpyExtensionArray() if not isinstance(value.dtype, pd.StringDtype):
            return plain_array, (value.to_numpy(), None)
        case pd.arrays.DatetimeArray() if value.tz is not None:
            return plain_times, (np.asarray(value.tz_convert(None)), value.tz)
        case pd.arrays.DatetimeArray() | pd.arrays.TimedeltaArray():
            return plain_array, (np.asarray(value), None)
        case pd.arrays.PeriodArray():
            return plain_array, (value.astype(str), value.dtype.name)
        case ExtensionArray():
            return plain_array, (value.to_numpy(dtype=object, na_value=None), value.dtype.name)
    return None


def _values(column: pd.Series | pd.Index) -> np.ndarray | ExtensionArray:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def plain_frame(columns: list[Any], index: pd.Index, names: pd.Index) -> pd.DataFrame:
    series = {place: pd.Series(column, dtype=column.dtype) for place, column in enumerate(columns)}
    return pd.DataFrame(series, pd.RangeIndex(len(index))).set_axis(index).set_axis(names, axis=1)


def plain_series(values: Any, index: pd.Index, name: Any) -> pd.Series:
    return pd.Series(values, index, values.dtype, name, copy=True)


def plain_index(levels: list[Any], names: list[Any], frequency: str | None) -> pd.Index:
    indexes = [pd.Index(level, dtype=getattr(level, "dtype", None)) for level in levels]
    if len(indexes) > 1:
        return pd.MultiIndex.from_arrays(indexes, names=names)
    index = indexes[0].rename(names[0])
    if frequency is not None and isinstance(index, pd.DatetimeIndex):
        return pd.DatetimeIndex(index, freq="infer")  # pandas' names of frequencies change
    return index


def plain_factor(codes: np.ndarray, categories: pd.Index, ordered: bool) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, categories, ordered)


def plain_times(universal: np.ndarray, zone: Any) -> ExtensionArray:
    return pd.DatetimeIndex(universal).tz_localize("UTC").tz_convert(zone).array


def plain_array(values: np.ndarray, dtype: str | None) -> ExtensionArray:
    if dtype == "str":  # whatever this pandas holds text in
        return pd.Series(values, dtype=pd.Series([""]).dtype).array
    try:
        return pd.array(values, dtype or values.dtype)
    except (ImportError, NameError, TypeError):  # a type of pyarrow's, which is absent
        return pd.array(values.tolist())
