"""Joining two frames by their keys: `merge`, and dplyr's joins."""

import functools
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rlearn.errors import suggest
from rlearn.language.assigning import with_item
from rlearn.language.frames import frame_of, row_labels
from rlearn.language.registry import MISSING, base
from rlearn.language.strings import paste
from rlearn.language.values import RError, Vector, text, vec
from rlearn.language.vectors import joined, match, ordering
from rlearn.r.exchange import to_frame
from rlearn.r.frames.selecting import selected
from rlearn.r.tidyverse.groups import kept, verb

Keys: TypeAlias = tuple[list[str], list[str]]  # the columns of x and of y that must match
Picks: TypeAlias = tuple[np.ndarray, np.ndarray]  # the rows of x and of y, with -1 for none


def _joined_rows(x: pd.DataFrame, y: pd.DataFrame, keys: Keys, all_x: bool, all_y: bool) -> Picks:
    """The rows of x and of y that match, in x's order, then y's unmatched ones."""
    for frame, names in zip((x, y), keys, strict=True):
        if absent := [name for name in names if name not in frame.columns]:
            raise RError(f"There is no column {absent[0]!r} to join by.{suggest(absent[0], frame.columns)}")

    left = pd.DataFrame({"x": range(len(x)), "every row": 0})
    right = pd.DataFrame({"y": range(len(y)), "every row": 0})
    for number, (own, other) in enumerate(zip(*keys, strict=True)):  # a value is known by its first row in x
        known = vec(x[own])
        left[f"key {number}"] = match(known, known, 0).values
        right[f"key {number}"] = match(vec(y[other]), known, 0).values
    pairs = left.merge(right, "left" if all_x else "inner").fillna(-1)
    rest = np.setdiff1d(np.arange(len(y)), pairs["y"]) if all_y else np.arange(0)
    return np.append(pairs["x"], np.full(len(rest), -1)).astype(np.intp), np.append(pairs["y"], rest).astype(np.intp)


def _joined_columns(x: pd.DataFrame, y: pd.DataFrame, keys: Keys, picks: Picks, suffixes: Any) -> dict[str, Vector]:
    shared = (set(x.columns) - set(keys[0])) & (set(y.columns) - set(keys[1]))
    columns = {}
    for name, column in vec(x).pairs():
        rows = picks[0]
        if name in keys[0] and (rows < 0).any():  # a row that only y has takes its key from y
            both = [column, vec(y[keys[1][keys[0].index(name)]])]
            if (both[0].levels is None) != (both[1].levels is None):
                both = [text(part.texts()) for part in both]
            column = joined([("", part) for part in both])
            rows = np.where(rows < 0, len(x) + picks[1], rows)
        columns[name + suffixes[0] if name in shared else name] = column.take(rows)
    for name, column in vec(y).pairs():
        if name not in keys[1]:
            columns[name + suffixes[1] if name in shared else name] = column.take(picks[1])
    return columns


def _merged_order(keys: list[Vector], picks: Picks) -> np.ndarray:
    """As observed of R: where every row has a match, several keys or a factor sort as text."""
    if not keys:
        return np.lexsort(picks)
    has_unmatched = bool((np.concatenate(picks) < 0).any())
    if has_unmatched or (len(keys) == 1 and keys[0].levels is None):
        return ordering(keys)
    return ordering([paste(*keys, sep="\r")])


@base("merge", gives_frame="always")
def merge(
    x: Any,
    y: Any,
    by: Any = MISSING,
    by_x: Any = None,
    by_y: Any = None,
    all: bool = False,
    all_x: bool = False,
    all_y: bool = False,
    *,
    suffixes: Vector = text([".x", ".y"]),
) -> pd.DataFrame:
    frames, keys = [to_frame(x), to_frame(y)], []
    common = [name for name in frames[0].columns if name in frames[1].columns]
    for side, given in enumerate((by if by_x is None else by_x, by if by_y is None else by_y)):
        if given is not MISSING and vec(given).words() in (["0"], ["row.names"]):
            frames[side], given = with_item(frames[side], "Row.names", text(row_labels(frames[side]))), "Row.names"
        keys.append(common if given is MISSING else frames[side].columns[selected(frames[side], given)].tolist())
    picks = _joined_rows(frames[0], frames[1], (keys[0], keys[1]), all or all_x, all or all_y)
    columns = _joined_columns(frames[0], frames[1], (keys[0], keys[1]), picks, suffixes.values)
    order = _merged_order([columns[name] for name in keys[0]], picks)
    names = list(dict.fromkeys((*keys[0], *columns)))
    return frame_of(names, [columns[name].take(order) for name in names])


def join(
    all_x: bool, all_y: bool, x: Any, y: Any, by: Vector | None = None, *, suffix: Vector = text([".x", ".y"])
) -> pd.DataFrame:
    keys = _join_keys(x, y, by)
    columns = _joined_columns(x, y, keys, _joined_rows(x, y, keys, all_x, all_y), suffix.values)
    return frame_of(columns, list(columns.values()), like=x)


def _join_keys(x: Any, y: Any, by: Vector | None) -> Keys:
    right = [name for name in x.columns if name in y.columns] if by is None else by.words()
    left = right if by is None or by.names is None else by.names
    return [name or own for name, own in zip(left, right, strict=True)], right


def _filtering_join(matched: bool, x: Any, y: Any, by: Vector | None = None) -> pd.DataFrame:
    found = np.isin(np.arange(len(x)), _joined_rows(x, y, _join_keys(x, y, by), False, False)[0])
    return kept(x, np.flatnonzero(found == matched))


verb("inner_join")(functools.partial(join, False, False))
verb("left_join")(functools.partial(join, True, False))
verb("right_join")(functools.partial(join, False, True))
verb("full_join")(functools.partial(join, True, True))
verb("semi_join")(functools.partial(_filtering_join, True))
verb("anti_join")(functools.partial(_filtering_join, False))
