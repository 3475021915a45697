"""Choosing a frame's columns by name, position, range or test."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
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
    named: Callable[[pd.DataFrame], list[tuple[str, Any]]] = lambda _: []  # see `named_parts`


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


def named_parts(frame: pd.DataFrame, selection: Any) -> list[tuple[str, Any]]:
    """The parts of a selection that bring new names, as `c(new = "old")` does."""
    if isinstance(selection, Columns):
        return selection.named(frame)
    if isinstance(selection, list | tuple):
        return [pair for part in selection for pair in named_parts(frame, part)]
    return [(name, part) for name, part in selection.pairs() if name] if isinstance(selection, Vector) else []


def new_names(data: pd.DataFrame, pairs: list[tuple[str, Any]]) -> list[tuple[int, str]]:
    """Positions with the names that a selection gives them. Several columns that are given one name are numbered."""
    found: list[tuple[int, str]] = []
    for new, selection in pairs:
        if new:
            old = selected(data, selection)
            found += [(place, f"{new}{number}" if len(old) > 1 else new) for number, place in enumerate(old, 1)]
        else:
            found += new_names(data, named_parts(data, selection))
    return found


def _among(selection_for: Callable[[pd.DataFrame], Any]) -> Columns:
    """A selection that depends on the frame."""
    return Columns(
        lambda frame: selected(frame, selection_for(frame)),
        named=lambda frame: named_parts(frame, selection_for(frame)),
    )


@helper
def under(name: str, selection: Any) -> Columns:
    """R's `c(name = x)` among columns."""
    return Columns(lambda frame: selected(frame, selection), named=lambda _: [(name, selection)])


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
    return _among(lambda frame: name if name in frame.columns else variable)


def _by_name(test: Callable[[str, str], Any], match: Vector, ignore_case: bool = True) -> Columns:
    """The columns of each word in turn."""
    spell = str.lower if ignore_case else str

    def find(frame: pd.DataFrame) -> list[int]:
        names = [spell(name) for name in frame.columns]
        return [place for word in match.words() for place, name in enumerate(names) if test(name, spell(word))]

    return Columns(find)


@selector("matches")
def matches(match: Vector, ignore_case: bool = True) -> Columns:
    return _by_name(lambda name, pattern: grepl(pattern, text([name]), ignore_case=ignore_case), match, False)


selector("starts_with")(functools.partial(_by_name, str.startswith))
selector("ends_with")(functools.partial(_by_name, str.endswith))
selector("contains")(functools.partial(_by_name, str.__contains__))
selector("everything")(lambda: Columns(lambda frame: range(frame.shape[1])))
selector("last_col")(lambda offset=0: Columns(lambda frame: [frame.shape[1] - 1 - int(offset)]))
selector("all_of one_of")(lambda *names: _among(lambda _: names))


@selector("any_of")
def _present(x: Vector) -> Columns:
    return _among(lambda frame: x.take(np.flatnonzero([name in frame.columns for name in x.texts()])))


@selector("where")
def where_of(fn: Any) -> Columns:
    return Columns(lambda frame: [position for position, column in enumerate(columns_of(frame)) if fn(column)])


selector("num_range")(lambda prefix, range: _present(paste0(prefix, range)))
