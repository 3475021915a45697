"""Columns that are the cells of an image or a window: `red_3_5` is a channel, a row and a column; `x_12` a step."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlearn.arrays import Floats, Integers

_CELL = re.compile(r"`?(.+?)((?:_\d+){1,2})`?")


class Layout(NamedTuple):
    """`positions` are those of the columns, arranged as (channel, step) or (channel, row, column)."""

    channels: list[str]
    positions: Integers

    def arranged(self, rows: Floats) -> Floats:
        return rows[:, self.positions]


def layout_of(names: Sequence[str]) -> Layout | None:
    """The arrangement of the names that spell cells, if they fill one."""
    found = {position: cell for position, name in enumerate(names) if (cell := _CELL.fullmatch(name))}
    channels = list(dict.fromkeys(cell[1] for cell in found.values()))
    places = [(channels.index(cell[1]), *map(int, cell[2][1:].split("_"))) for cell in found.values()]
    if len(set(map(len, places))) != 1:
        return None
    shape = tuple(1 + max(axis) for axis in zip(*places, strict=True))
    if math.prod(shape) != len(set(places)):
        return None
    positions = np.empty(shape, dtype=np.intp)
    positions[tuple(zip(*places, strict=True))] = list(found)
    return Layout(channels, positions)


def cell_names(channels: Sequence[str], height: int, width: int) -> list[str]:
    return [f"{channel}_{row}_{column}" for channel in channels for row in range(height) for column in range(width)]
