"""A frame's groups, and expressions worked out within them. Its `attrs` hold the groups, and whether it is a tibble."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.dates import on_one_scale
from rlearn.language.frames import as_r_frame, column_at, frame_of, take_rows
from rlearn.language.looping import group_rows
from rlearn.language.registry import package
from rlearn.language.values import RError, Vector, is_nan, recycled, text, vec
from rlearn.language.vectors import joined
from rlearn.r.frames.selecting import selected
from rlearn.r.session.variables import evaluated

verb, dplyr = package("dplyr", gives_frame="always"), package("dplyr")


def tagged(frame: pd.DataFrame, groups: Iterable[str] = (), tibble: bool | None = True) -> pd.DataFrame:
    frame = frame.reset_index(drop=True) if tibble else frame.copy(deep=False)
    frame.attrs = {"tibble": bool(tibble), "groups": tuple(groups)}
    return as_r_frame(frame)


def regrouped(frame: pd.DataFrame, like: pd.DataFrame) -> pd.DataFrame:
    """As a tibble if `like` is one, and with those of its groups that remain."""
    result = tagged(frame, [key for key in keys_of(like) if key in frame.columns], like.attrs.get("tibble"))
    if like.attrs.get("rowwise"):
        result.attrs["rowwise"] = True
    return result


def keys_of(data: pd.DataFrame) -> tuple[str, ...]:
    return data.attrs.get("groups", ())


def names_in(data: pd.DataFrame, selection: Any) -> list[str]:
    return data.columns[selected(data, selection)].tolist()


def repaired(names: list[str]) -> list[str]:
    """A name that is absent or repeated gets its position after three dots."""
    given = Counter(names)
    return [name if name and given[name] == 1 else f"{name}...{place}" for place, name in enumerate(names, 1)]


def named_column(data: pd.DataFrame, name: str) -> Vector:
    return column_at(data, selected(data, name)[0])


def c_order(x: Vector) -> np.ndarray:
    """dplyr sorts text by code point."""
    if x.kind != "character":
        return x.values
    codes = pd.factorize(x.values, sort=True)[0]
    return np.where(codes < 0, np.nan, codes)


def group_codes(data: pd.DataFrame, keys: Iterable[str], sort: bool) -> np.ndarray:
    """Each row's group, numbered in the order of the keys or else of first appearance."""
    codes = np.zeros(len(data), dtype=np.intp)
    for name in keys:
        key = c_order(named_column(data, name))
        own, distinct = pd.factorize(key, sort=True)
        if (missing := own < 0).any():  # NaN is a group, and NA the last
            own[missing] = len(distinct) + ~is_nan(key.astype(float))[missing]
        codes = pd.factorize(codes * (len(distinct) + 2) + own, sort=sort)[0]
    return codes


def first_rows(codes: np.ndarray) -> np.ndarray:
    return np.unique(codes, return_index=True)[1]


def grouped_by(data: pd.DataFrame, by: Any) -> pd.DataFrame:
    """The groups of a verb's `.by`, which stay in the order of their first rows."""
    if by is None:
        return data
    if keys_of(data):
        raise RError(".by cannot be used on a frame that has groups. Use ungroup first.")
    grouped = tagged(data, names_in(data, by), data.attrs.get("tibble"))
    grouped.attrs["unsorted"] = True
    return grouped


def is_split(data: pd.DataFrame) -> bool:
    return bool(keys_of(data) or data.attrs.get("rowwise"))


def parts_of(data: pd.DataFrame) -> list[tuple[np.ndarray, pd.DataFrame]]:
    """The rows of each group, and those rows as a frame."""
    if not is_split(data) or not len(data):
        return [(np.arange(len(data)), data)]
    if data.attrs.get("rowwise"):
        codes = np.arange(len(data))
    else:
        codes = group_codes(data, keys_of(data), sort=not data.attrs.get("unsorted"))
    return [(rows, data.take(rows)) for rows in group_rows(codes, int(codes.max()) + 1)]


def kept(data: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    """dplyr keeps row names that are text, and numbers the others afresh."""
    taken = take_rows(data, rows)
    return taken.reset_index(drop=True) if data.index.dtype.kind == "i" else taken


def combined(values: Iterable[Any]) -> Vector:
    """End to end. A factor beside text becomes text, and plain NAs take the type of the others."""
    parts = [vec(value) for value in values]
    typed = [part for part in parts if part.kind != "logical" or not part.missing().all()]
    if any(part.kind == "character" for part in typed):
        parts = [text(part.texts()) if part.classes else part for part in parts]
    elif typed and typed[0].classes:
        parts = [typed[0].like(part.values) if part.kind == "logical" else part for part in parts]
    return joined([("", part) for part in on_one_scale(parts)], use_names=False)


def _for_each_row(expression: Any, data: pd.DataFrame) -> Any:
    """Unlike base R, dplyr recycles only a single value."""
    value = evaluated(expression, data)
    if isinstance(value, Vector) and value.rows not in (1, len(data)):
        raise RError(f"An expression gives {value.rows:,} values, where 1 or {len(data):,} are needed.")
    return value


def by_group(data: pd.DataFrame, expression: Any) -> Any:
    """An expression's value for each row, worked out group by group."""
    if not is_split(data):
        return _for_each_row(expression, data)
    parts = [(rows, _for_each_row(expression, part)) for rows, part in parts_of(data)]
    order = np.argsort(np.concatenate([rows for rows, _ in parts]))

    def whole(values: list[Any]) -> Vector:
        pieces = (vec(v).like(recycled(vec(v).values, len(rows))) for v, (rows, _) in zip(values, parts, strict=True))
        return combined(pieces).take(order)

    first = parts[0][1]
    if isinstance(first, pd.DataFrame):
        return frame_of(first.columns, [whole([value[name] for _, value in parts]) for name in first.columns])
    return None if first is None else whole([value for _, value in parts])
