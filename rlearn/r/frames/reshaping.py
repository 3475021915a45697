"""From wide frames to long ones, as base R and reshape2 do it."""

from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.assigning import with_item
from rlearn.language.factors import factor
from rlearn.language.frames import arrays_of, column_at, frame_of, take_rows
from rlearn.language.registry import package, utils
from rlearn.language.values import Vector, factor_of, text, vec
from rlearn.language.vectors import joined, seq_len
from rlearn.r.frames.selecting import selected, where_of, without
from rlearn.r.loading.scanning import type_convert


def lengthened(data: pd.DataFrame, gathered: list[int], key: str, value: str, by_row: bool = False) -> pd.DataFrame:
    """The columns at these positions under one another, beside their names."""
    others = [position for position in range(data.shape[1]) if position not in gathered]
    which, rows = np.divmod(np.arange(len(gathered) * len(data)), len(data))
    order = np.argsort(rows, kind="stable") if by_row else np.arange(len(rows))
    parts = [column_at(data, position) for position in gathered]
    values = joined([("", part if part.levels is None else text(part.texts())) for part in parts])
    rest = take_rows(data.take(others, axis=1).reset_index(drop=True), rows[order]) if others else pd.DataFrame()
    columns = [*arrays_of(rest), text(data.columns[gathered]).take(which[order]), values.take(order)]
    return frame_of([*data.columns[others], key, value], columns, like=data)


@utils("stack", gives_frame="always")
def stack(x: Vector) -> pd.DataFrame:
    x = x.take(np.flatnonzero([vec(part).is_plain for part in x.values]))  # R leaves out factors and dates
    sizes = [vec(part).size for part in x.values]
    source = factor_of(np.repeat(np.arange(x.size), sizes), [name for name, _ in x.pairs()])
    return frame_of(["values", "ind"], [joined([("", part) for part in x.values]), source])


def _melted_array(x: Vector, value_name: str) -> pd.DataFrame:
    """A row for each cell. Labels that are numbers, and the positions along an axis without labels, stay numbers."""
    shape = x.dim or ()
    names, columns = [], []
    for axis, places in enumerate(np.unravel_index(np.arange(x.size), shape, order="F") if shape else ()):
        labels = seq_len(shape[axis]) if x.axis(axis) is None else type_convert(text(x.axis(axis)))  # type: ignore[arg-type]
        names.append((x.titles and x.titles[axis]) or f"Var{axis + 1}")
        columns.append((factor(labels, labels) if labels.kind == "character" else labels).take(places))
    return frame_of([*names, value_name], [*columns, x.like(x.values)])


@package("reshape2", gives_frame="always")("melt")
def melt(
    data: Any,
    id_vars: Any = None,
    measure_vars: Any = None,
    variable_name: str = "variable",
    value_name: str = "value",
    *,
    na_rm: bool = False,
) -> pd.DataFrame:
    if not isinstance(data, pd.DataFrame):
        long = _melted_array(vec(data), value_name)
        return take_rows(long, np.flatnonzero(~vec(data).missing())) if na_rm else long
    if measure_vars is None:
        labels = where_of(lambda column: column.kind == "character" or column.levels is not None)
        gathered = selected(data, without(labels if id_vars is None else id_vars))
    elif id_vars is None:
        gathered = selected(data, measure_vars)
    else:
        ids = selected(data, id_vars)
        data = data.take(ids + selected(data, measure_vars), axis=1)
        gathered = list(range(len(ids), data.shape[1]))
    long = lengthened(data, gathered, variable_name, value_name)
    if na_rm:
        long = take_rows(long, np.flatnonzero(~column_at(long, -1).missing()))
    return with_item(long, variable_name, factor(vec(long[variable_name]), text(data.columns[gathered])))
