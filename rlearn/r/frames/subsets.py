"""Base R's ways to pick from, add to, join and group data frames."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.errors import suggest
from rlearn.language import indexing
from rlearn.language.assigning import with_item
from rlearn.language.frames import arrays_of, column_at, columns_of, frame_of, take_rows
from rlearn.language.looping import as_function
from rlearn.language.registry import Masked, Selection, base, helper, items, normal, package, stats, utils
from rlearn.language.strings import grepl, paste
from rlearn.language.values import RError, Vector, text, vec
from rlearn.language.vectors import joined, ordering
from rlearn.r.exchange import to_frame, to_series
from rlearn.r.session.variables import evaluated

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
        else:
            found = (
                selected(frame, part)
                if isinstance(part, list)
                else indexing.within_bounds(part, len(names), names, "column")
            )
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
selector("all_of one_of")(lambda *names: Columns(lambda frame: selected(frame, names)))
selector("any_of")(lambda x: Columns(lambda frame: selected(frame, [name for name in vec(x) if name in frame.columns])))


@selector("where")
def where_of(fn: Any) -> Columns:
    return Columns(lambda frame: [position for position, column in enumerate(columns_of(frame)) if fn(column)])


def true_rows(condition: Any, size: int) -> np.ndarray:
    truth = vec(condition)
    if truth.kind != "logical":
        raise RError("The condition must be TRUE or FALSE for each row.")
    found = indexing.positions(truth, size)
    return found[found >= 0]


@base("subset", gives_frame="if given one")
def subset(x: Any, subset: Masked = True, select: Selection = None, drop: bool = False, **named: Masked) -> Any:
    if named:
        from rlearn.errors import warn

        name = next(iter(named))
        warn(f"subset ignores {name} = ..., as in R. To compare, write {name} == ...")
    if not isinstance(x, pd.DataFrame) and not vec(x).is_matrix:
        return vec(x).take(true_rows(evaluated(subset, None), vec(x).size))
    rows = Vector(true_rows(evaluated(subset, x if isinstance(x, pd.DataFrame) else None), len(to_frame(x))) + 1)
    return indexing.subset(
        x, rows, True if select is None else Vector(np.add(selected(to_frame(x), select), 1)), drop=drop
    )


@helper
def within(data: Any, *dots: Masked, **named: Masked) -> pd.DataFrame:
    """R's `within`, of assignments in order. As in R, new columns come last to first."""
    old = data.shape[1]
    for name, expression in items(dots, named):
        data = with_item(data, name, evaluated(expression, data))
    return normal(data.take([*range(old), *range(data.shape[1] - 1, old - 1, -1)], axis=1))


@base("transform", gives_frame="always")
def transform(data: Any, /, *dots: Masked, **named: Masked) -> pd.DataFrame:
    data = to_frame(data)
    for name, value in [(name, evaluated(expression, data)) for name, expression in items(dots, named)]:
        data = with_item(data, name, value)
    return data


@helper
def rows(subset: Any, data: Any = None) -> Any:
    """A model's `subset=` as rlearn takes it: TRUE, FALSE and NA, or positions from 0."""
    x = vec(evaluated(subset, data))
    if x.kind == "logical":
        size = x.size if data is None else len(data)
        flags = np.isin(np.arange(size), true_rows(x, size))
        return pd.arrays.BooleanArray(flags, np.resize(x.missing(), size)) if x.missing().any() else flags
    if data is None and (x.kind == "character" or (x.values < 0).any()):
        raise RError("A subset by exclusion or by name needs the model's data argument.")
    from rlearn.language.frames import row_labels

    return indexing.positions(x, 0 if data is None else len(data), lambda: row_labels(data))


def joined_rows(
    x: pd.DataFrame, y: pd.DataFrame, keys: tuple[list[str], list[str]], all_x: bool, all_y: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of x and of y that match, in x's order, then y's unmatched ones. -1 stands for none."""
    for frame, names in zip((x, y), keys, strict=True):
        if absent := [name for name in names if name not in frame.columns]:
            raise RError(f"There is no column {absent[0]!r} to join by.{suggest(absent[0], frame.columns)}")
    left, right = (
        pd.DataFrame(
            {"key": paste(*(frame[name] for name in names), sep="\r").values if names else "", side: range(len(frame))}
        )
        for frame, names, side in zip((x, y), keys, "xy", strict=True)
    )
    pairs = left.merge(right, "left" if all_x else "inner", "key").fillna(-1)
    rest = np.setdiff1d(np.arange(len(y)), pairs["y"]) if all_y else np.arange(0)
    return np.append(pairs["x"], np.full(len(rest), -1)).astype(np.intp), np.append(pairs["y"], rest).astype(np.intp)


def joined_columns(
    x: pd.DataFrame,
    y: pd.DataFrame,
    keys: tuple[list[str], list[str]],
    picks: tuple[np.ndarray, np.ndarray],
    suffixes: Any,
) -> dict[str, Vector]:
    shared = (set(x.columns) - set(keys[0])) & (set(y.columns) - set(keys[1]))
    columns = {}
    for name, column in zip(x.columns, columns_of(x), strict=True):
        if name in keys[0] and (picks[0] < 0).any():
            other = vec(y[keys[1][keys[0].index(name)]])
            both = [
                part if (column.levels is None) == (other.levels is None) else text(part.texts())
                for part in (column, other)
            ]
            columns[name] = joined([("", part) for part in both]).take(
                np.where(picks[0] < 0, len(x) + picks[1], picks[0])
            )
        else:
            columns[name + suffixes[0] * (name in shared)] = column.take(picks[0])
    others = zip(y.columns, columns_of(y), strict=True)
    return columns | {
        name + suffixes[1] * (name in shared): column.take(picks[1]) for name, column in others if name not in keys[1]
    }


@base("merge", gives_frame="always")
def merge(
    x: Any,
    y: Any,
    by: Any = None,
    by_x: Any = None,
    by_y: Any = None,
    all: bool = False,
    all_x: bool = False,
    all_y: bool = False,
    *,
    suffixes: Vector = text([".x", ".y"]),
) -> pd.DataFrame:
    from rlearn.language.frames import row_labels

    frames, keys = [to_frame(x), to_frame(y)], []
    common = [name for name in frames[0].columns if name in frames[1].columns]
    for side, given in enumerate((by if by_x is None else by_x, by if by_y is None else by_y)):
        if given is not None and vec(given).words() in (["0"], ["row.names"]):
            frames[side], given = with_item(frames[side], "Row.names", text(row_labels(frames[side]))), "Row.names"
        keys.append(common if given is None else frames[side].columns[selected(frames[side], given)].tolist())
    picks = joined_rows(frames[0], frames[1], (keys[0], keys[1]), all or all_x, all or all_y)
    columns = joined_columns(frames[0], frames[1], (keys[0], keys[1]), picks, suffixes.values)
    if not keys[0]:
        order = np.lexsort(picks)
    elif len(keys[0]) == 1 or all or all_x or all_y:
        order = ordering([columns[name] for name in keys[0]])
    else:
        order = ordering([paste(*(columns[name] for name in keys[0]), sep="\r")])
    names = list(dict.fromkeys((*keys[0], *columns)))
    return frame_of(names, [columns[name].take(order) for name in names])


@stats("aggregate", gives_frame="always")
def aggregate(x: Any, by: Any = None, fun: Any = None, *more: Any, data: Any = None, **options: Any) -> pd.DataFrame:
    if data is not None and fun is None:
        by, fun = None, by
    function = as_function(fun)

    def statistic(column: pd.Series) -> Any:
        result = vec(function(normal(column), *more, **options))
        series = to_series(result)
        return (
            series.iloc[0] if result.size == 1 else series if result.labels is None else series.set_axis(result.labels)
        )

    if isinstance(x, str):
        return rlearn.aggregate(x, to_frame(by if data is None else data), statistic)
    groups = vec(by)
    names = [
        name or f"Group.{i}" for i, name in enumerate([""] * groups.size if groups.names is None else groups.names, 1)
    ]
    values = to_frame(x) if isinstance(x, pd.DataFrame) or vec(x).is_matrix else to_series(x)
    return rlearn.aggregate(values, dict(zip(names, map(to_series, groups.values), strict=True)), statistic)


def lengthened(data: pd.DataFrame, gathered: list[int], key: str, value: str, by_row: bool = False) -> pd.DataFrame:
    """The columns at these positions under one another, beside their names."""
    kept = [position for position in range(data.shape[1]) if position not in gathered]
    which, rows = np.divmod(np.arange(len(gathered) * len(data)), len(data))
    order = np.argsort(rows, kind="stable") if by_row else np.arange(len(rows))
    parts = [column_at(data, position) for position in gathered]
    values = joined([("", part if part.levels is None else text(part.texts())) for part in parts])
    rest = take_rows(data.take(kept, axis=1).reset_index(drop=True), rows[order]) if kept else pd.DataFrame()
    columns = [*arrays_of(rest), text(data.columns[gathered]).take(which[order]), values.take(order)]
    return frame_of([*data.columns[kept], key, value], columns, like=data)


@utils("stack", gives_frame="always")
def stack(x: Vector) -> pd.DataFrame:
    from rlearn.language.values import factor_of

    sizes = [vec(part).size for part in x.values]
    return frame_of(
        ["values", "ind"],
        [
            joined([("", part) for part in x.values]),
            factor_of(np.repeat(np.arange(x.size), sizes), [name for name, _ in x.pairs()]),
        ],
    )
