"""dplyr's verbs that pick some rows of each group."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.indexing import positions
from rlearn.language.registry import Masked, Selection
from rlearn.language.values import RError, vec
from rlearn.language.vectors import sort_key
from rlearn.r.session.variables import evaluated
from rlearn.r.tidyverse.groups import combined, grouped_by, kept, parts_of, verb
from rlearn.random.stream import stream


def _sliced(data: pd.DataFrame, pick: Callable[[pd.DataFrame], Any], by: Any = None) -> pd.DataFrame:
    return kept(data, np.concatenate([rows[pick(part)] for rows, part in parts_of(grouped_by(data, by))]))


def _size(rows: int, n: int, prop: float | None) -> int:
    """A negative number says how many rows to leave out."""
    wanted = n if prop is None else int(prop * rows)
    return max(rows + wanted, 0) if (n if prop is None else prop) < 0 else wanted


@verb("slice")
def slice_(data: pd.DataFrame, /, *rows: Masked, by: Selection = None) -> pd.DataFrame:
    def pick(part: pd.DataFrame) -> np.ndarray:
        found = positions(combined(evaluated(expression, part) for expression in rows), len(part))
        return found[found < len(part)]

    return _sliced(data, pick, by)


@verb("slice_head")
def slice_head(data: pd.DataFrame, *, n: int = 1, prop: float | None = None, by: Selection = None) -> pd.DataFrame:
    return _sliced(data, lambda part: slice(_size(len(part), n, prop)), by)


@verb("slice_tail")
def slice_tail(data: pd.DataFrame, *, n: int = 1, prop: float | None = None, by: Selection = None) -> pd.DataFrame:
    return _sliced(data, lambda part: slice(max(len(part) - _size(len(part), n, prop), 0), None), by)


def _best(part: pd.DataFrame, key: Any, sign: int, count: int, with_ties: bool = True) -> np.ndarray:
    """The best rows in order. Missing values come last."""
    values = sign * sort_key(vec(evaluated(key, part)))
    order = np.argsort(values, kind="stable")
    if not with_ties or not 0 < count < len(order):
        return order[:count]
    worst = values[order[count - 1]]
    return order if np.isnan(worst) else order[values[order] <= worst]


def _slice_extreme(
    sign: int,
    data: pd.DataFrame,
    order_by: Masked,
    *,
    n: int = 1,
    prop: float | None = None,
    by: Selection = None,
    with_ties: bool = True,
) -> pd.DataFrame:
    return _sliced(data, lambda part: _best(part, order_by, sign, _size(len(part), n, prop), with_ties), by)


verb("slice_min")(functools.partial(_slice_extreme, 1))
verb("slice_max")(functools.partial(_slice_extreme, -1))


@verb("top_n")
def top_n(x: Any, n: int, wt: Masked = None) -> pd.DataFrame:
    key = wt or (lambda d: d[x.columns[-1]])
    best = np.concatenate([rows[_best(part, key, -np.sign(n), abs(n))] for rows, part in parts_of(x)])
    is_known = ~vec(evaluated(key, x)).missing()
    return kept(x, np.sort(best[is_known[best]]))


@verb("sample_n")
def sample_n(tbl: pd.DataFrame, size: int, replace: bool = False) -> pd.DataFrame:
    if size > len(tbl) and not replace:
        raise RError(f"{size:,} rows cannot be drawn from {len(tbl):,} without replace = TRUE.")
    return _sliced(tbl, lambda part: stream().positions(len(part), size, replace))


@verb("sample_frac")
def sample_frac(tbl: pd.DataFrame, size: float = 1, replace: bool = False) -> pd.DataFrame:
    return _sliced(tbl, lambda part: stream().positions(len(part), round(size * len(part)), replace))


@verb("slice_sample")
def slice_sample(
    data: pd.DataFrame, *, n: int = 1, prop: float | None = None, by: Selection = None, replace: bool = False
) -> pd.DataFrame:
    def draw(part: pd.DataFrame) -> np.ndarray:
        size = _size(len(part), n, prop)
        return stream().positions(len(part), size if replace else min(size, len(part)), replace)

    return _sliced(data, draw, by)
