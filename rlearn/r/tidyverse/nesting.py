"""Columns that hold a frame or a vector in each row: tidyr's `nest` and `unnest`."""

import numpy as np
import pandas as pd

from rlearn.language.frames import columns_of, frame_of
from rlearn.language.looping import group_rows
from rlearn.language.registry import Selection
from rlearn.language.values import RError, Vector, listed, vec
from rlearn.r.tidyverse.building import bind_rows
from rlearn.r.tidyverse.groups import combined, first_rows, group_codes, keys_of, named_column, names_in, tagged
from rlearn.r.tidyverse.pivots import tidyr


@tidyr("nest")
def nest(frame: pd.DataFrame, /, *, data: Selection = None, by: Selection = None) -> pd.DataFrame:
    """A row for each group, in order of appearance, with its other columns in one called data."""
    keys = list(keys_of(frame)) if by is None else names_in(frame, by)
    inner = [name for name in frame.columns if name not in keys] if data is None else names_in(frame, data)
    if by is None:
        keys = [name for name in frame.columns if name not in inner]
    codes = group_codes(frame, keys, sort=False)
    firsts = first_rows(codes)
    parts = listed(tagged(frame[inner].take(rows)) for rows in group_rows(codes, len(firsts)))
    columns = [named_column(frame, key).take(firsts) for key in keys]
    return tagged(frame_of([*keys, "data"], [*columns, parts]), [key for key in keys_of(frame) if key in keys])


def _spread_out(name: str, cells: Vector) -> tuple[list[int], list[tuple[str, Vector]]]:
    """How many rows each cell gives, and the columns of all cells end to end."""
    sizes = [len(cell) if isinstance(cell, pd.DataFrame) else vec(cell).size for cell in cells]
    if any(isinstance(cell, pd.DataFrame) for cell in cells):
        return sizes, vec(bind_rows(cells)).pairs()
    return sizes, [(name, combined(cells))]


@tidyr("unnest")
def unnest(data: pd.DataFrame, cols: Selection) -> pd.DataFrame:
    spread = {name: _spread_out(name, named_column(data, name)) for name in names_in(data, cols)}
    sizes = {tuple(own) for own, _ in spread.values()}
    if len(sizes) != 1:
        raise RError("The columns must have as many values as one another in each row.")
    rows = np.repeat(np.arange(len(data)), sizes.pop())
    pairs: list[tuple[str, Vector]] = []
    for name, column in zip(data.columns, columns_of(data), strict=True):
        pairs += spread[name][1] if name in spread else [(name, column.take(rows))]
    if len(dict(pairs)) < len(pairs):
        raise RError("An inner column has the name of an outer one. Rename one of them first.")
    return tagged(frame_of(dict(pairs), [column for _, column in pairs]), keys_of(data))
