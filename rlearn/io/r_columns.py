"""R's vectors as columns, and the frames, matrices, series and lists that are made of them."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import TEXT, Floats
from rlearn.io.r_nodes import Node
from rlearn.language.clock import DAY, UNITS

NA_LEVEL = "<NA>"


def is_vector(node: Node) -> bool:
    return node.values is not None and (node.kind != "list" or "POSIXlt" in node.classes)


def flat(node: Node) -> Any:
    """A vector's values in the dtype that stands for its class, without names or dimensions."""
    classes = node.classes
    if "factor" in classes:
        return _factor(node)
    if "POSIXlt" in classes:
        return _from_clock_fields(node)
    if node.kind == "character":
        return pd.Series(node.values, dtype=TEXT).mask(pd.isna(node.values)).array
    if node.kind in ("complex", "raw"):
        return node.values
    if "integer64" in classes:
        whole = node.values.view(np.int64)
        return _with_gaps(whole, whole == np.iinfo(np.int64).min)
    missing = np.isnan(node.values) | _declared_missing(node)
    numbers = np.where(missing, np.nan, node.values)  # R's NA is a signalling NaN, of which numpy warns
    if "Date" in classes:
        return pd.array(_microseconds(np.floor(numbers) * DAY).view("M8[us]"))
    if "POSIXct" in classes:
        moments = pd.DatetimeIndex(_microseconds(numbers).view("M8[us]"), tz="UTC")
        return moments.tz_convert(_zone(node)).array
    if "difftime" in classes:
        return pd.array(_microseconds(numbers * UNITS[node.words("units")[0]]).view("m8[us]"))
    if node.kind == "double":
        return numbers
    return _with_gaps(np.nan_to_num(numbers).astype(bool if node.kind == "logical" else np.int64), missing)


def levels_of(factor: Node) -> list[str]:
    return [NA_LEVEL if level is None else level for level in factor.get("levels")]


def _factor(node: Node) -> pd.Categorical:
    positions, levels = pd.factorize(np.array(levels_of(node), object))  # old files may repeat a level
    codes = np.append(-1, positions)[np.nan_to_num(node.values).astype(np.intp)]
    return pd.Categorical.from_codes(codes, levels.tolist(), "ordered" in node.classes)


def _with_gaps(values: np.ndarray, missing: np.ndarray) -> Any:
    if not missing.any():
        return values
    return (pd.arrays.BooleanArray if values.dtype == bool else pd.arrays.IntegerArray)(values, missing)


def _declared_missing(node: Node) -> np.ndarray:
    """The codes that an SPSS file, read by haven, declares to be missing."""
    missing = np.zeros(len(node.values), bool)
    if node.get("na_values") is not None:
        missing |= np.isin(node.values, node.get("na_values"))
    if node.get("na_range") is not None:
        low, high = node.get("na_range")
        missing |= (node.values >= low) & (node.values <= high)
    return missing


def _microseconds(seconds: Floats) -> np.ndarray:
    """With pandas' mark for a missing time where there is no time that it can hold."""
    held = np.abs(seconds) < 9e12
    fraction, whole = np.modf(np.where(held, seconds, 0))
    count = whole.astype(np.int64) * 1_000_000 + np.rint(fraction * 1e6).astype(np.int64)
    return np.where(held, count, np.iinfo(np.int64).min)


def _zone(node: Node) -> str | None:
    """The time zone in which R shows a time, or None for UTC. As in R, no zone is the computer's, and a bad one UTC."""
    name = "".join(node.words("tzone")[:1])
    if not name:
        return "tzlocal()" if time.timezone or time.daylight else None
    try:
        pd.Timestamp(0, tz=name)
    except (KeyError, ValueError):
        return None
    return None if name in ("UTC", "GMT", "Etc/UTC") else name


def _from_clock_fields(node: Node) -> Any:
    fields = np.broadcast_arrays(*(member.values for member in node.values[:9]))
    second, minute, hour, day, month, year, _, _, summer = fields
    months = (year - 70) * 12 + month
    first_days = np.nan_to_num(months).astype(np.int64).view("M8[M]").astype("M8[D]").view(np.int64)
    days = np.where(np.isnan(months), np.nan, first_days + day - 1)
    seconds = ((days * 24 + hour) * 60 + minute) * 60 + np.where(np.isnan(second), np.nan, second)
    clock = pd.DatetimeIndex(_microseconds(seconds).view("M8[us]"))
    return clock.tz_localize(_zone(node), ambiguous=summer > 0, nonexistent="shift_forward").array


def is_data(node: Node) -> bool:
    """False for functions and the like, and for a classed list that holds any, as a fitted model holds its call."""
    if node.kind != "list":
        return node.kind == "NULL" or node.values is not None
    if set(node.classes) <= {"list", "AsIs"} or "data.frame" in node.classes:
        return True
    return _holds_only_data(node)


def _holds_only_data(node: Node) -> bool:
    return all(map(_holds_only_data, node.values)) if node.kind == "list" else is_data(node)


def described(node: Node) -> str:
    return (node.classes or [node.kind])[0]


def converted(node: Node, path: str, skipped: list[str]) -> Any:
    """An object in Python. Each part that is not data is added to `skipped`, by its `path` in R's notation."""
    if not is_data(node):
        skipped.append(f"{path} ({described(node)})")
        return None
    if node.kind == "NULL":
        return None
    if "data.frame" in node.classes:
        return _frame(node, path, skipped)
    if not is_vector(node):
        return _list(node, path, skipped)
    value = _array(node) if node.shape else _vector(node)
    if node.get("tsp") is not None and not isinstance(value, np.ndarray):
        value.attrs["frequency"] = float(node.get("tsp")[2])
    return value


def _vector(node: Node) -> Any:
    values, labels = flat(node), _times(node)
    names = node.values[5].words("names") if "POSIXlt" in node.classes else node.words("names")
    if labels is None and names:
        labels = pd.Index(names)
    if labels is None and isinstance(values, np.ndarray | pd.Categorical):
        return values
    return pd.Series(values, labels)


def _list(node: Node, path: str, skipped: list[str]) -> Any:
    names = node.words("names")
    if not any(names):
        return [converted(member, f"{path}[[{i}]]", skipped) for i, member in enumerate(node.values, 1)]
    members, seen = {}, set()
    for position, (name, member) in enumerate(zip(names, node.values, strict=True), 1):
        key = name if name and name not in seen else f"{name}[[{position}]]"
        seen.add(name)
        value = converted(member, f"{path}${key}" if path else key, skipped)
        if is_data(member):
            members[key] = value
    return members


def _times(node: Node) -> pd.Index | None:
    """The times of a ts, zoo or xts series. Months and quarters are dates, as in the bundled series."""
    if "zoo" in node.classes:
        index = node.attributes["index"]
        if "xts" in node.classes:  # always seconds
            index = Node("double", index.values, index.attributes | {"class": Node("character", ["POSIXct"])})
        if {"yearmon", "yearqtr"} & set(index.classes):
            return _months(index.values)
        return pd.Index(flat(index), name="time")
    if node.get("tsp") is None:
        return None
    start, _, frequency = node.get("tsp")
    times = start + np.arange(node.shape[0] if node.shape else len(node.values)) / frequency
    if frequency in (4, 12) and np.allclose(times * 12, np.rint(times * 12), rtol=0) and 1 <= start <= times[-1] < 9999:
        return _months(times)
    return pd.Index(times if (times % 1).any() else times.astype(np.int64), name="time")


def _months(years: np.ndarray) -> pd.Index:
    months = np.rint((years - 1970) * 12).astype(np.int64)
    return pd.DatetimeIndex(months.view("M8[M]").astype("M8[us]"), name="time")


def _axes(node: Node) -> list[pd.Index | None]:
    """The labels along each dimension."""
    if node.get("dimnames") is None:
        return [None] * len(node.shape)
    titles = node.attributes["dimnames"].words("names") or [""] * len(node.shape)
    return [
        None
        if labels.values is None
        else pd.Index([NA_LEVEL if label is None else label for label in labels.values], name=title or None)
        for labels, title in zip(node.get("dimnames"), titles, strict=True)
    ]


def _array(node: Node) -> Any:
    """Labelled, it is a Series, a frame or, past two dimensions, a Series with an index of several levels."""
    values, shape, axes = flat(node), node.shape, _axes(node)
    if (times := _times(node)) is not None:
        axes[0] = times
    if len(shape) == 1:
        return pd.Series(values, axes[0])
    if all(axis is None for axis in axes):
        if node.kind == "character":
            values = node.values
        elif isinstance(values, pd.arrays.IntegerArray | pd.arrays.BooleanArray):
            values = values.to_numpy(float, na_value=np.nan)
        return np.asarray(values).reshape(shape, order="F")
    if len(shape) == 2:
        frame = pd.DataFrame(dict(enumerate(_split(values, shape[0], shape[1]))), pd.RangeIndex(shape[0]))
        frame.columns = [f"V{i + 1}" for i in range(shape[1])] if axes[1] is None else axes[1]
        return frame if axes[0] is None else frame.set_axis(axes[0])
    filled = [pd.RangeIndex(1, size + 1) if axis is None else axis for axis, size in zip(axes, shape, strict=True)]
    in_row_order = np.arange(len(values)).reshape(shape, order="F").ravel()
    return pd.Series(values[in_row_order], pd.MultiIndex.from_product(filled))


def _split(values: Any, rows: int, columns: int) -> list[Any]:
    return [values[column * rows : (column + 1) * rows] for column in range(columns)]


def _frame(node: Node, path: str, skipped: list[str]) -> pd.DataFrame:
    index = _row_labels(node)
    columns = list(_columns(node, "", path, skipped))
    arrays = {position: values for position, (_, values, _) in enumerate(columns)}
    frame = pd.DataFrame(arrays, pd.RangeIndex(len(index))).set_axis(index)
    frame.columns = [name for name, _, _ in columns]
    for name, _, source in columns:
        if "contrasts" in source.attributes and (stored := _contrasts(source)) is not None:
            frame.attrs.setdefault("contrasts", {})[name] = stored
        if "labels" in source.attributes and is_vector(labels := source.attributes["labels"]):
            meanings = dict(zip(labels.words("names"), labels.values.tolist(), strict=False))
            frame.attrs.setdefault("labels", {})[name] = meanings
    return frame


def _row_labels(frame: Node) -> pd.Index:
    """Rows that are only numbered from 1 get pandas' default index."""
    stored = frame.attributes.get("row.names")
    if stored is None or not len(stored.values):  # some packages leave them out
        lengths = [len(flat(column)) for column in frame.values if is_vector(column) and not column.shape]
        return pd.RangeIndex(max(lengths, default=0))
    if stored.kind == "character":
        labels = frame.words("row.names")
    elif np.isnan(stored.values[0]):
        return pd.RangeIndex(int(abs(stored.values[1])))
    else:
        labels = stored.values.astype(np.int64).astype(str).tolist()
    is_numbered = all(label == str(number) for number, label in enumerate(labels, 1))
    return pd.RangeIndex(len(labels)) if is_numbered else pd.Index(labels)


def _columns(frame: Node, prefix: str, path: str, skipped: list[str]) -> Iterator[tuple[str, Any, Node]]:
    """Each column's name, values and source. An inner matrix or frame is spread out, and named as R prints it."""
    names = frame.words("names") or [f"V{i + 1}" for i in range(len(frame.values))]
    for name, column in zip(names, frame.values, strict=True):
        label, place = prefix + name, f"{path}${name}"
        if "data.frame" in column.classes:
            yield from _columns(column, f"{label}.", place, skipped)
        elif column.values is None:
            skipped.append(f"{place} ({described(column)})")
        else:
            values = flat(column) if is_vector(column) else _cells(column, place, skipped)
            count = int(np.prod(column.shape[1:]))
            if count == 1:
                yield label, values, column
                continue
            headings = _axes(column)[1] if len(column.shape) == 2 else None
            for position, part in enumerate(_split(values, column.shape[0], count)):
                yield f"{label}.{position + 1 if headings is None else headings[position]}", part, column


def _cells(column: Node, path: str, skipped: list[str]) -> np.ndarray:
    cells = np.empty(len(column.values), object)
    for position, member in enumerate(column.values):
        cells[position] = converted(member, f"{path}[[{position + 1}]]", skipped)
    return cells


def _contrasts(factor: Node) -> dict[str, Any] | None:
    """The contrasts set on a factor, as plain values, since pandas compares and copies a frame's `attrs`."""
    stored = factor.attributes["contrasts"]
    if "factor" not in factor.classes or not is_vector(stored):
        return None
    levels = levels_of(factor)
    if stored.kind == "character":
        return {"levels": levels, "coding": stored.values[0]}
    columns = stored.values.reshape(-1, len(levels)).tolist()
    headings = _axes(stored)[1] if stored.shape else None
    suffixes = map(str, range(1, len(columns) + 1)) if headings is None else headings
    # R leaves the suffix of an unnamed column empty when others have names; a repeated one needs telling apart.
    coding: dict[str, list[float]] = {}
    for position, (suffix, column) in enumerate(zip(suffixes, columns, strict=True), 1):
        coding[f"{suffix}{position}" if suffix in coding else suffix] = column
    return {"levels": levels, "coding": coding}
