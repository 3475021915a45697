"""R's `[`, `[[` and `$`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.errors import suggest
from rlearn.language.frames import (
    as_r_frame,
    column_at,
    frame_as_matrix,
    make_unique,
    partial_match,
    row_labels,
    take_rows,
)
from rlearn.language.host import host
from rlearn.language.registry import helper, normal
from rlearn.language.strict import is_strict
from rlearn.language.values import (
    Integer,
    Number,
    RError,
    Vector,
    as_series,
    checked_length,
    is_data,
    labelled_factor,
    objects,
    recycled,
    scalar,
    simplest,
    vec,
)

NUMBERS = (int, float, Number, Integer)
MISSING_POSITION = -1


def positions(subscript: Any, size: int, names: Any = None, added: list[str] | None = None) -> np.ndarray:
    """The positions, from 0, that a subscript picks. NA gives -1. Unknown names are `added` past the end."""
    if isinstance(subscript, slice):
        return np.arange(size)
    x = frame_as_matrix(subscript) if isinstance(subscript, pd.DataFrame) else vec(subscript)
    if x.kind == "list":
        raise RError("A list cannot be a subscript.")
    if x.kind == "character":
        names = names() if callable(names) else names
        known = {name: i for i, name in reversed(list(enumerate(() if names is None else names))) if name}
        if added is not None:
            added += [name for name in dict.fromkeys(x.values) if name not in known]
            known |= {name: size + i for i, name in enumerate(added)}
        return np.array([known.get(name, MISSING_POSITION) for name in x.values], dtype=np.intp)
    if x.kind == "logical":
        if is_strict() and x.size not in (1, size):
            raise RError(f"its parts have different lengths: {x.size} and {size}.")
        truth = recycled(x.values, max(size, x.size)) if x.size else x.values
        picked = np.flatnonzero(truth)
        return np.where(np.isnan(truth[picked]), MISSING_POSITION, picked)
    numbers = np.trunc(x.values)
    if (numbers < 0).any():
        if not (numbers <= 0).all():
            raise RError("Negative subscripts cannot be mixed with positive or missing ones.")
        kept = np.ones(size + 1, dtype=bool)
        kept[-numbers[numbers >= -size].astype(np.intp)] = False
        return np.flatnonzero(kept[1:])
    numbers = numbers[numbers != 0]
    if added is not None:
        checked_length(np.nanmax(numbers, initial=0))
    return np.where(np.isfinite(numbers), np.minimum(numbers, 2.0**62), 0).astype(np.intp) - 1


def within_bounds(subscript: Any, size: int, names: Any, what: str) -> np.ndarray:
    picked = positions(subscript, size, names)
    if len(picked) and not isinstance(subscript, slice):
        if vec(subscript).kind == "character" and picked.min() < 0:
            name = vec(subscript).values[picked.argmin()]
            raise RError(f"There is no {what} {name!r}.{suggest(name, () if names is None else names)}")
        if picked.max() >= size:
            raise RError(f"There is no {what} {picked.max() + 1}: the last is {size}.")
    return picked


def cells(x: Vector, subscripts: tuple[Any, ...]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The flat position of each cell that an array's subscripts pick, and the positions along each axis."""
    if x.dim is None or len(subscripts) != len(x.dim):
        raise RError(f"There are {len(subscripts)} subscripts, but the value has {len(x.dim or [0])} dimension(s).")
    words = ("row", "column", *["layer"] * len(x.dim))
    picks = [within_bounds(s, x.dim[axis], x.axis(axis), words[axis]) for axis, s in enumerate(subscripts)]
    strides = np.cumprod((1, *x.dim[:-1]))
    flat = sum(np.ix_(*(np.where(p < 0, -x.size - 1, p * s) for p, s in zip(picks, strides, strict=True))))
    return np.ravel(flat, "F"), picks


def flat_positions(x: Vector, subscript: Any, added: list[str] | None = None) -> np.ndarray:
    """One subscript, which for an array may be a matrix with a column for each dimension."""
    is_table = isinstance(subscript, Vector) and subscript.is_matrix and subscript.kind in ("integer", "double")
    if is_table and x.dim and subscript.grid.shape[1] == len(x.dim):
        if not ((subscript.grid >= 1) & (subscript.grid <= x.dim)).all():
            raise RError("A row of the matrix of subscripts is out of bounds.")
        return np.ravel_multi_index(tuple(subscript.grid.T.astype(np.intp) - 1), x.dim, order="F")
    return positions(subscript, x.size, x.labels, added)


def one_cell(x: Vector, subscripts: tuple[Any, ...]) -> int | None:
    """The flat position, if the subscripts are plain numbers within bounds: the common case in a loop."""
    extents = (x.size,) if len(subscripts) == 1 else x.dim or ()
    if len(extents) != len(subscripts):
        return None
    position, stride = 0, 1
    for subscript, extent in zip(subscripts, extents, strict=True):
        if type(subscript) not in NUMBERS or not 1 <= float(subscript) < extent + 1:
            return None
        position, stride = position + (int(subscript) - 1) * stride, stride * extent
    return position


def subset(x: Any, *subscripts: Any, drop: bool | None = None) -> Any:
    """R's `[`."""
    if not isinstance(x, Vector):
        x = host.as_data(x)
    if isinstance(x, pd.DataFrame):
        return _frame_subset(x, subscripts, drop)
    x = vec(x) if is_data(x) else host.parts_of(x)
    is_bare = x.names is None and x.dimnames is None and not x.classes and x.kind != "list" and drop is None
    if is_bare and (position := one_cell(x, subscripts)) is not None:
        return scalar(x.item(position), x.kind)
    if x.kind == "NULL" or (len(subscripts) == 1 and isinstance(subscripts[0], slice)):
        return simplest(x)
    if "Surv" in x.classes and all(isinstance(columns, slice) for columns in subscripts[1:]):  # its elements are rows
        rows = vec(_array_subset(x, (subscripts[0], slice(None)), False))
        return rows.but(classes=x.classes, extras=x.extras)
    if len(subscripts) > 1:
        part = _array_subset(x, subscripts, drop is not False)
        if "mts" in x.classes and isinstance(subscripts[0], slice):  # whole columns keep their times
            first, _, frequency = x.extras["tsp"].values
            return as_series(vec(part), first, frequency)
        return part
    taken = x.take(flat_positions(x, subscripts[0]))
    if x.dim is not None and len(x.dim) == 1 and taken.size > 1:
        classes = () if x.classes == ("by",) else x.classes
        return x.but(taken.values, dim=(taken.size,), dimnames=(taken.names,), classes=classes)
    if x.classes == ("summaryDefault", "table"):
        return taken
    if drop and x.levels is not None:
        codes = taken.coded()[0]
        used = np.isin(np.arange(len(x.levels)), codes)
        return labelled_factor(
            codes, np.where(used, objects(x.levels), objects([None])), "ordered" in x.classes, taken.names
        )
    return simplest(taken)


def _array_subset(x: Vector, subscripts: tuple[Any, ...], drop: bool) -> Any:
    flat, picks = cells(x, subscripts)
    values = x.like(x.values).take(flat).values
    labels = [None if (names := x.axis(axis)) is None else np.append(names, [None])[p] for axis, p in enumerate(picks)]
    kept = [axis for axis, picked in enumerate(picks) if len(picked) != 1 or not drop]
    if len(kept) < 2:
        named = [labels[axis] for axis in kept] or [names for names in labels if names is not None]
        return simplest(x.like(values, names=named[0] if len(named) == 1 and len(values) else None))
    return x.like(
        values,
        dim=tuple(len(picks[axis]) for axis in kept),
        dimnames=[labels[axis] for axis in kept],
        titles=x.titles and tuple(x.titles[axis] for axis in kept),
        classes=x.classes if x.classes in (("table",), ("dgCMatrix",)) or x.levels is not None else (),
    )


def _frame_subset(frame: pd.DataFrame, subscripts: tuple[Any, ...], drop: bool | None) -> Any:
    if len(subscripts) > 2:
        raise RError(f"A data frame takes one or two subscripts, not {len(subscripts)}.")
    if len(subscripts) == 1 and isinstance(subscripts[0], Vector) and subscripts[0].is_matrix:
        return subset(frame_as_matrix(frame), subscripts[0])
    rows, columns = (slice(None), *subscripts)[-2:]
    if not isinstance(rows, slice) and type(columns) in NUMBERS and columns > frame.shape[1]:
        return None
    picked = within_bounds(columns, frame.shape[1], frame.columns, "column")
    if (picked < 0).any():
        raise RError("A subscript of columns is missing.")
    wanted = None if isinstance(rows, slice) else positions(rows, len(frame), lambda: row_labels(frame))
    if len(picked) == 1 and len(subscripts) == 2 and (not frame.attrs.get("tibble") if drop is None else drop):
        column = column_at(frame, picked[0])
        return simplest(column if wanted is None else column.take(wanted))
    chosen = frame if isinstance(columns, slice) else frame.take(picked, axis=1)
    if chosen is not frame:
        chosen.attrs.pop("omitted", None)
    if chosen is not frame and not chosen.columns.is_unique:
        chosen.columns = make_unique(chosen.columns.tolist())
    return as_r_frame(chosen) if wanted is None else take_rows(chosen, wanted)


def element(x: Any, *subscripts: Any) -> Any:
    """R's `[[`."""
    x = host.as_data(x)
    if isinstance(x, pd.DataFrame):
        if len(subscripts) == 2:
            return subset(x, *subscripts, drop=True)
        position = _position(subscripts[0], x.shape[1], x.columns)
        return None if position is None else simplest(column_at(x, position))
    if not is_data(x) and isinstance(subscripts[0], str):
        return host.field_of(x, subscripts[0])
    x = vec(x) if is_data(x) else host.parts_of(x)
    if (position := one_cell(x, subscripts)) is None and x.kind != "NULL":
        position = cells(x, subscripts)[0].item() if len(subscripts) > 1 else _position(subscripts[0], x.size, x.labels)
        if position is None and x.kind != "list":
            raise RError(f"There is no element {subscripts[0]!r}.")
    return None if position is None else x.element(position)


def _position(subscript: Any, size: int, names: Any) -> int | None:
    picked = positions(subscript, size, names)
    if len(picked) != 1 or picked[0] >= size:
        raise RError(f"[[ needs one subscript from 1 to {size}, or one name.")
    return None if picked[0] < 0 else int(picked[0])


class Brackets:
    """Lets Python's brackets pass subscripts to a function. A colon stands for R's empty subscript."""

    __slots__ = ("_use",)

    def __init__(self, use: Callable[..., Any]) -> None:
        self._use = use

    def __getitem__(self, subscripts: Any) -> Any:
        return self._use(*subscripts) if type(subscripts) is tuple else self._use(subscripts)


@helper
def at(x: Any, drop: Any = None) -> Brackets:
    """R's `[`: `at(x)[-1]`, `at(frame)[rows, :]`. Positions count from 1."""
    return Brackets(lambda *subscripts: subset(x, *subscripts, drop=None if drop is None else bool(drop)))


@helper
def item(x: Any, *subscripts: Any) -> Any:
    """R's `[[`."""
    return element(x, *subscripts)


@helper
def field(x: Any, name: str) -> Any:
    """R's `$`, on a frame, a list or a model."""
    if isinstance(x, pd.DataFrame):
        return normal(as_r_frame(x)[name])
    if not is_data(x):
        return host.field_of(x, name)
    if (x := vec(x)).is_time and x.classes != ("Date",):
        from rlearn.language.dates import clock_field

        return normal(clock_field(x, name))
    if x.kind not in ("list", "NULL"):
        raise RError(f"${name} needs a list or a data frame. For a vector or matrix, use brackets.")
    position = None if x.names is None else partial_match(name, x.names.tolist())
    return None if position is None else x.values[position]
