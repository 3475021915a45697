"""R's `[<-`, `[[<-` and `$<-`. Each returns a changed copy, so no other variable sees the change."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlearn.errors import warn
from rlearn.language.dates import on_one_scale, set_units, units_of
from rlearn.language.frames import (
    arrays_of,
    as_r_frame,
    column_at,
    columns_of,
    frame_of,
    from_column,
    index_of,
    row_labels,
)
from rlearn.language.host import host
from rlearn.language.indexing import Brackets, cells, flat_positions, one_cell, positions
from rlearn.language.registry import base, helper, normal
from rlearn.language.values import KINDS, RError, Vector, common_kind, is_data, kind_of, listed, objects, recycled, vec


class _Target(NamedTuple):
    to: Callable[[Any], Any]


@helper
def changed(x: Any) -> Brackets:
    """R's `x[i] <- value` is `x = changed(x)[i].to(value)`."""
    return Brackets(lambda *subscripts: _Target(lambda value: replaced(x, subscripts, value)))


@helper
def with_item(x: Any, *subscripts_and_value: Any) -> Any:
    """R's `x[[i]] <- value`, and `x$name <- value` on a frame or list."""
    *subscripts, value = subscripts_and_value
    value = normal(value)
    if isinstance(x, pd.DataFrame):
        whole = len(subscripts) == 1 and value is not None
        return replaced(x, tuple(subscripts), listed([_one_column(value)]) if whole else value)
    model = None if is_data(x) else host.with_part(x, subscripts[0], value)
    if model is not None:
        return model
    x = vec(x) if is_data(x) else host.parts_of(x)
    if value is not None and (x.kind == "list" or not is_data(value) or vec(value).size != 1 or x.kind == "NULL"):
        if x.kind not in ("list", "NULL") and is_data(value):
            raise RError("[[ can replace one element of a vector by one value only.")
        value = listed([value])
    return replaced(x, tuple(subscripts), value)


@helper
def with_field(x: Any, name: str, value: Any) -> Any:
    """R's `x$name <- value`."""
    is_atomic = is_data(x) and not isinstance(x, pd.DataFrame) and vec(x).kind != "list"
    return with_item(vec(x).but(vec(x).converted("list"), "list") if is_atomic else x, name, value)


def _one_column(value: Any) -> Vector:
    if isinstance(value, pd.DataFrame) and value.shape[1] == 1:
        return column_at(value, 0)
    if isinstance(value, pd.DataFrame) or (vec(value).is_matrix and vec(value).grid.shape[1] > 1):
        raise RError("A frame's column cannot hold several columns. Use cbind.")
    return vec(value)


def replaced(x: Any, subscripts: tuple[Any, ...], value: Any) -> Any:
    if isinstance(x, pd.DataFrame):
        return _in_frame(x, subscripts, value)
    x = vec(x)
    kind = kind_of(value)
    fits = kind and x.levels is None and (kind == x.kind or KINDS.index(kind) < KINDS.index(x.kind) <= 3)
    if fits and (position := one_cell(x, subscripts)) is not None:
        return x.with_item(position, value)
    mask = subscripts[0]
    if len(subscripts) == 1 and isinstance(mask, Vector) and mask.kind == "logical" and mask.size > x.size:
        x = (Vector([], "logical") if x.kind == "NULL" else x).take(np.arange(mask.size))
    added: list[str] = []
    picked = flat_positions(x, subscripts[0], added) if len(subscripts) == 1 else cells(x, subscripts)[0]
    if value is None and x.kind == "list":
        return x.take(np.setdiff1d(np.arange(x.size), picked)).but(classes=x.classes)
    return normal(_at_positions(x, picked, vec(value) if is_data(value) else listed([value]), added))


@base("replace", gives_frame="if given one")
def replace(x: Any, list: Any, values: Any) -> Any:
    return replaced(x, (list,), values)


def _at_positions(x: Vector, picked: np.ndarray, value: Vector, added: list[str] | None = None) -> Vector:
    if (picked < 0).any():
        if value.size > 1:
            raise RError("A subscript is missing, so R cannot tell which value goes where.")
        picked = picked[picked >= 0]
    if len(picked) and not value.size:
        raise RError("The replacement has no values.")
    if len(picked) and len(picked) % value.size:
        warn(f"{len(picked):,} elements are replaced by {value.size:,} values, which do not fit evenly.")
    if x.levels is not None:
        codes = pd.Index(x.levels, dtype=object).get_indexer(value.texts())
        if ((codes < 0) & ~value.missing()).any():
            warn("Some new values are not levels of the factor, and became NA.")
        value = Vector(np.where(codes < 0, np.nan, codes + 1), "integer")
    if x.is_time:
        x, value = on_one_scale([x, value])
    elif x.is_duration and value.is_duration:
        value = set_units(value, units_of(x))
    kind = common_kind((x, value))
    old = x.like(x.values, classes=()) if x.is_time else x
    values = old.converted(kind).copy()
    if (length := max(x.size, picked.max(initial=-1) + 1)) > x.size:
        values = np.append(values, np.full(length - x.size, None if values.dtype == object else np.nan))
        names = None
        if x.labels is not None or added:
            names = [*([""] * x.size if x.labels is None else x.labels), *(added or [""] * (length - x.size))]
        x = x.but(names=names, dim=None, dimnames=None, titles=None, classes=() if x.dim else x.classes)
    source = Vector(value.values, value.kind) if value.levels is not None and kind != "list" else value
    values[picked] = recycled(source.converted(kind), len(picked)) if len(picked) else values[:0]
    return x.but(values, kind)


def _in_frame(frame: pd.DataFrame, subscripts: tuple[Any, ...], value: Any) -> pd.DataFrame:
    if len(subscripts) == 1 and isinstance(subscripts[0], Vector) and subscripts[0].is_matrix:
        return _where(frame, subscripts[0], vec(value))
    if len(subscripts) > 2:
        raise RError(f"A data frame takes one or two subscripts, not {len(subscripts)}.")
    rows, columns = (slice(None), *subscripts)[-2:]
    names, arrays, index = frame.columns.tolist(), arrays_of(frame), frame.index
    added: list[str] = []
    targets = positions(columns, len(names), names, added).tolist()
    if value is None and not isinstance(rows, slice):
        value = Vector([], "NULL")
    if value is None:
        return frame.take(np.setdiff1d(np.arange(len(names)), targets), axis=1).pipe(as_r_frame)
    value = vec(value) if is_data(value) else listed([value])
    fresh = range(len(names), max(targets, default=-1) + 1)
    if set(fresh) - set(targets):
        raise RError("New columns must follow the last one, without a gap.")
    names += added or [f"V{position + 1}" for position in fresh]
    arrays += [None] * len(fresh)
    new_rows: list[str] = []
    picked = positions(rows, len(index), lambda: row_labels(frame), new_rows)
    if not len(index) and not frame.shape[1] and isinstance(rows, slice):
        picked = np.arange(max(len(vec(part)) for part in _parts(value, len(targets), value.size)))
    if (count := picked.max(initial=-1) + 1) > len(index):
        numbered = [str(number + 1) for number in range(len(index), count)]
        automatic = isinstance(index, pd.RangeIndex) and not new_rows
        index = pd.RangeIndex(count) if automatic else index_of([*row_labels(frame), *(new_rows or numbered)])
        arrays = [None if a is None else from_column(pd.Series(a)).take(np.arange(count)) for a in arrays]
    for target, part in zip(targets, _parts(value, len(targets), len(picked)), strict=True):
        if isinstance(rows, slice) or not (len(picked) or arrays[target] is None):
            arrays[target] = part if isinstance(rows, slice) else arrays[target]
            continue
        old = arrays[target]
        if old is None:
            old = part.take(np.full(len(index), -1))
        elif not isinstance(old, Vector):
            old = from_column(pd.Series(old))
        arrays[target] = _at_positions(old, picked, part)
    return frame_of(names, arrays, index, frame)


def _parts(value: Vector, count: int, rows: int) -> list[Vector]:
    """The new values of each of `count` columns."""
    if value.kind == "list":
        return [vec(part) for part in recycled(value.values, count)]
    if count == 1 or value.size == 1:
        return [value] * count
    if value.size and (rows * count) % value.size:
        raise RError(f"{value.size:,} values do not fit {rows:,} rows of {count:,} columns.")
    return [value.like(column) for column in recycled(value.values, rows * count).reshape(count, rows)]


def _where(frame: pd.DataFrame, mask: Vector, value: Vector) -> pd.DataFrame:
    """`frame[mask] <- value`, as in `frame[is.na(frame)] <- 0`."""
    if mask.kind != "logical" and mask.grid.shape[1] == 2:  # a row and a column for each cell
        for number, (row, column) in enumerate(mask.grid.tolist()):
            frame = _in_frame(frame, (row, column), value.element(number % value.size))
        return frame
    if mask.kind != "logical" or mask.dim != frame.shape:
        raise RError("A matrix as a frame's subscript must be logical, and of the frame's size.")
    chosen, columns = mask.grid == 1, columns_of(frame)
    parts = np.split(recycled(value.values, int(chosen.sum())), np.cumsum(chosen.sum(axis=0))[:-1])
    for position, part in enumerate(parts):
        if len(part):
            new = value.like(objects(part) if part.dtype == object else part)
            columns[position] = _at_positions(columns[position], np.flatnonzero(chosen[:, position]), new)
    return frame_of(frame.columns, columns, frame.index, frame)
