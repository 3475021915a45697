"""Choosing a frame's columns by name, position, range or test."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from rlearn.language import indexing
from rlearn.language.frames import columns_of
from rlearn.language.registry import (
    helper,
    package,
)
from rlearn.language.strings import grepl, paste0
from rlearn.language.values import Vector, text, vec

selector = package("dplyr")


@dataclass(frozen=True)
class Columns:
    """Finds positions in a frame, which are kept or left out."""

    find: Callable[[pd.DataFrame], Any]
    excludes: bool = False


def selected(frame: pd.DataFrame, selection: Any) -> list[int]:
    """The positions of the columns that a selection picks, in its order."""
    names = frame.columns.tolist()
    parts = selection if isinstance(selection, list | tuple) else [selection]
    chosen: dict[int, None] = {}
    for number, part in enumerate(parts):
        if isinstance(part, Vector | int | float) and vec(part).kind != "character" and (vec(part).values < 0).any():
            part = without(Vector(-vec(part).values))
        if isinstance(part, Columns):
            found = part.find(frame)
        elif isinstance(part, list):
            found = selected(frame, part)
        else:
            found = indexing.within_bounds(part, len(names), names, "column")
        if isinstance(part, Columns) and part.excludes:
            chosen = {position: None for position in (chosen if number else range(len(names))) if position not in found}
        else:
            chosen |= dict.fromkeys(map(int, found))
    return list(chosen)


@helper
def without(selection: Any) -> Columns:
    """R's `-x` among columns."""
    return Columns(lambda frame: selected(frame, selection), excludes=True)


@helper
def through(first: Any, last: Any) -> Columns:
    """R's `a:b` among columns."""

    def find(frame: pd.DataFrame) -> range:
        start, stop = (selected(frame, end)[0] for end in (first, last))
        return range(start, stop + 1) if start <= stop else range(start, stop - 1, -1)

    return Columns(find)


@helper
def in_both(first: Any, second: Any) -> Columns:
    """R's `a & b` among columns."""
    return Columns(lambda frame: [place for place in selected(frame, first) if place in selected(frame, second)])


@helper
def in_either(first: Any, second: Any) -> Columns:
    """R's `a | b` among columns."""
    return Columns(lambda frame: selected(frame, first) + selected(frame, second))


@helper
def column_or(name: str, variable: Any) -> Columns:
    """The column of this name if there is one, else those that the script's variable picks."""
    return Columns(lambda frame: selected(frame, name if name in frame.columns else variable))


def _by_name(test: Callable[[str], Any]) -> Columns:
    return Columns(lambda frame: [position for position, name in enumerate(frame.columns) if test(name.lower())])


selector("starts_with")(lambda match: _by_name(lambda name: name.startswith(match.lower())))
selector("ends_with")(lambda match: _by_name(lambda name: name.endswith(match.lower())))
selector("contains")(lambda match: _by_name(lambda name: match.lower() in name))
selector("matches")(lambda match: _by_name(lambda name: grepl(match, text([name]), ignore_case=True)))
selector("everything")(lambda: _by_name(lambda _: True))
selector("last_col")(lambda offset=0: Columns(lambda frame: [frame.shape[1] - 1 - int(offset)]))
selector("all_of one_of")(lambda *names: Columns(lambda frame: selected(frame, names)))


@selector("any_of")
def _present(x: Vector) -> Columns:
    return Columns(lambda frame: selected(frame, [name for name in x if name in frame.columns]))


@selector("where")
def where_of(fn: Any) -> Columns:
    return Columns(lambda frame: [position for position, column in enumerate(columns_of(frame)) if fn(column)])


selector("num_range")(lambda prefix, range: _present(paste0(prefix, range)))
