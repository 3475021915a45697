"""From wide frames to long ones, as base R, tidyr and reshape2 do it."""

from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.assigning import with_item
from rlearn.language.factors import factor
from rlearn.language.frames import arrays_of, column_at, frame_of, take_rows
from rlearn.language.registry import (
    Selection,
    Symbol,
    package,
    utils,
)
from rlearn.language.values import Vector, factor_of, text, vec
from rlearn.language.vectors import complete_cases, joined
from rlearn.r.exchange import to_table
from rlearn.r.frames.selecting import selected, where_of, without
from rlearn.r.tidyverse.verbs import kept, select, tagged

tidyr = package("tidyr", gives_frame="always")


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
    sizes = [vec(part).size for part in x.values]
    source = factor_of(np.repeat(np.arange(x.size), sizes), [name for name, _ in x.pairs()])
    return frame_of(["values", "ind"], [joined([("", part) for part in x.values]), source])


@tidyr("gather")
def gather(data: Any, key: Symbol = "key", value: Symbol = "value", *columns: Selection) -> pd.DataFrame:
    return lengthened(data, selected(data, columns) if columns else list(range(data.shape[1])), key, value)


@tidyr("pivot_longer")
def pivot_longer(data: Any, cols: Selection, *, names_to: str = "name", values_to: str = "value") -> pd.DataFrame:
    return tagged(lengthened(data, selected(data, cols), names_to, values_to, by_row=True))


@tidyr("drop_na")
def drop_na(data: Any, *columns: Selection) -> pd.DataFrame:
    return kept(data, np.flatnonzero(complete_cases(select(data, *columns) if columns else data).values))


@package("reshape2", gives_frame="always")("melt")
def melt(
    data: Any, id_vars: Any = None, measure_vars: Any = None, variable_name: str = "variable", value_name: str = "value"
) -> pd.DataFrame:
    if not isinstance(data, pd.DataFrame):
        return to_table(data).tidy().rename(columns={"Freq": value_name})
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
    return with_item(long, variable_name, factor(vec(long[variable_name]), text(data.columns[gathered])))
