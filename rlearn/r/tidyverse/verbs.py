"""dplyr's verbs for one frame. Its `attrs` hold its groups, and whether it is a tibble."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.assigning import replaced, with_item
from rlearn.language.frames import as_r_frame, column_at, frame_of, take_rows
from rlearn.language.indexing import positions
from rlearn.language.looping import as_function, group_rows
from rlearn.language.operators import binary
from rlearn.language.registry import (
    Key,
    Labels,
    Masked,
    Selection,
    items,
    normal,
    package,
)
from rlearn.language.values import NA, Integer, RError, Vector, listed, recycled, text, vec
from rlearn.language.vectors import duplicated, ifelse, joined, ordering, sort_key, unique
from rlearn.r.frames.binding import as_data_frame
from rlearn.r.frames.selecting import selected, where_of
from rlearn.r.frames.subsets import true_rows
from rlearn.r.session.state import current
from rlearn.r.session.variables import evaluated
from rlearn.random.stream import stream

verb, dplyr = package("dplyr", gives_frame="always"), package("dplyr")


def tagged(frame: pd.DataFrame, groups: Iterable[str] = (), tibble: bool | None = True) -> pd.DataFrame:
    frame = frame.reset_index(drop=True) if tibble else frame.copy(deep=False)
    frame.attrs = {"tibble": bool(tibble), "groups": tuple(groups)}
    return as_r_frame(frame)


def _keys(data: pd.DataFrame) -> tuple[str, ...]:
    return data.attrs.get("groups", ())


def _c_order(x: Vector) -> np.ndarray:
    """dplyr sorts text by code point."""
    if x.kind != "character":
        return x.values
    codes = pd.factorize(x.values, sort=True)[0]
    return np.where(codes < 0, np.nan, codes)


def _groups(data: pd.DataFrame) -> list[np.ndarray]:
    """The rows of each group, in the order of the keys."""
    codes = np.zeros(len(data), dtype=np.intp)
    for name in _keys(data):
        own, distinct = pd.factorize(_c_order(vec(data[name])), sort=True, use_na_sentinel=False)
        codes = pd.factorize(codes * len(distinct) + own, sort=True)[0]
    return group_rows(codes, int(codes.max(initial=0)) + 1)


def _parts(data: pd.DataFrame) -> list[tuple[np.ndarray, pd.DataFrame]]:
    return [(rows, data.take(rows) if _keys(data) else data) for rows in _groups(data)]


def kept(data: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    """dplyr keeps row names that are text, and numbers the others afresh."""
    taken = take_rows(data, rows)
    return taken.reset_index(drop=True) if data.index.dtype.kind == "i" else taken


def _column(data: pd.DataFrame, expression: Any) -> Any:
    """An expression's value for each row, worked out group by group."""
    if not _keys(data):
        return evaluated(expression, data)
    parts = [(rows, evaluated(expression, part)) for rows, part in _parts(data)]
    order = np.argsort(np.concatenate([rows for rows, _ in parts]))

    def whole(values: list[Any]) -> Vector:
        pieces = (vec(v).like(recycled(vec(v).values, len(rows))) for v, (rows, _) in zip(values, parts, strict=True))
        return joined([("", piece) for piece in pieces]).take(order)

    first = parts[0][1]
    if isinstance(first, pd.DataFrame):
        return frame_of(first.columns, [whole([value[name] for _, value in parts]) for name in first.columns])
    return None if first is None else whole([value for _, value in parts])


def _assigned(data: pd.DataFrame, name: str, value: Any) -> pd.DataFrame:
    if isinstance(value, pd.DataFrame):  # from across
        return replaced(data, (text(value.columns),), value)
    return with_item(data, name, value)


@verb("mutate", spelled="all")
def mutate(data: pd.DataFrame, /, *dots: Masked, called: Labels = None, **named: Masked) -> pd.DataFrame:
    for name, expression in items(dots, named, called):
        data = _assigned(data, name, _column(data, expression))
    return data


@verb("transmute", spelled="all")
def transmute(data: pd.DataFrame, /, *dots: Masked, called: Labels = None, **named: Masked) -> pd.DataFrame:
    return select(mutate(data, *dots, called=called, **named), *(name for name, _ in items(dots, named, called)))


@verb("filter")
def filter_(data: pd.DataFrame, /, *conditions: Masked) -> pd.DataFrame:
    truth = functools.reduce(functools.partial(binary, "&"), (_column(data, test) for test in conditions), True)
    return kept(data, true_rows(truth, len(data)))


@verb("select")
def select(data: pd.DataFrame, /, *dots: Selection, **named: Selection) -> pd.DataFrame:
    pairs = items(dots, named)
    chosen = selected(data, [part for _, part in pairs])
    chosen = [position for position in selected(data, list(_keys(data))) if position not in chosen] + chosen
    return rename(data, {name: part for name, part in pairs if name}).take(chosen, axis=1)


@verb("rename")
def rename(data: pd.DataFrame, /, *dots: Selection, **named: Selection) -> pd.DataFrame:
    changes = {data.columns[selected(data, old)[0]]: new for new, old in items(dots, named)}
    groups = [changes.get(key, key) for key in _keys(data)]
    return tagged(data.rename(columns=changes), groups, data.attrs.get("tibble"))


@verb("relocate")
def relocate(data: pd.DataFrame, /, *columns: Selection) -> pd.DataFrame:
    return data.take(list(dict.fromkeys((*selected(data, columns), *range(data.shape[1])))), axis=1)


@dplyr("pull")
def pull(data: pd.DataFrame, /, var: Selection = None) -> Vector:
    return column_at(data, -1 if var is None else selected(data, var)[0])


@verb("arrange")
def arrange(data: pd.DataFrame, /, *keys: Key) -> pd.DataFrame:
    values = [vec(data[key] if isinstance(key, str) else evaluated(key, data)) for key in keys]
    return kept(data, ordering([Vector(_c_order(value)) for value in values]))


@dplyr("desc")
def desc(x: Vector) -> Vector:
    return Vector(-_c_order(x))


@verb("group_by", spelled="all")
def group_by(data: pd.DataFrame, /, *dots: Key, called: Labels = None, **named: Key) -> pd.DataFrame:
    data, keys = tagged(data), []
    for name, key in items(dots, named, called):
        name = name or key
        if key != name or name not in data.columns:
            data = with_item(data, name, evaluated((lambda d, key=key: d[key]) if isinstance(key, str) else key, data))
        keys.append(name)
    return tagged(data, keys)


verb("ungroup")(lambda x: tagged(x, (), x.attrs.get("tibble")))
verb("as_tibble as.tibble tbl_df")(lambda x: tagged(as_data_frame(x)))


@verb("tibble", spelled="all")
def tibble(*dots: Masked, called: Labels = None, **named: Masked) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    for name, expression in items(dots, named, called):
        columns[name] = evaluated(expression, listed(columns.values(), list(columns)))
    return tagged(frame_of(columns, [vec(value) for value in columns.values()]))


@verb("summarise summarize", spelled="all")
def summarise(
    data: pd.DataFrame, /, *dots: Masked, groups: str = "drop_last", called: Labels = None, **named: Masked
) -> pd.DataFrame:
    keys, parts, results = _keys(data), _parts(data), []
    for _, part in parts:
        row: dict[str, Any] = {}
        for name, expression in items(dots, named, called):
            value = evaluated(expression, part, row)
            row.update(vec(value).pairs() if isinstance(value, pd.DataFrame) else {name: value})
        if any(vec(value).size != 1 for value in row.values()):
            raise RError("summarise needs one value for each group.")
        results.append(row)
    firsts = np.array([rows[0] for rows, _ in parts] if keys else [], dtype=np.intp)
    columns = [vec(data[key]).take(firsts) for key in keys]
    columns += [joined([("", row[name]) for row in results]) for name in results[0]]
    remaining = {"drop_last": keys[:-1], "keep": keys}.get(groups, ())
    return tagged(frame_of([*keys, *results[0]], columns), remaining, data.attrs.get("tibble"))


@verb("count", spelled="all")
def count(
    data: pd.DataFrame, /, *dots: Key, sort: bool = False, name: str = "n", called: Labels = None, **named: Key
) -> pd.DataFrame:
    grouped = group_by(data, *dots, called=called, **named)
    counts = summarise(tagged(grouped, dict.fromkeys((*_keys(data), *_keys(grouped)))), {name: lambda _: n()})
    counts = tagged(counts, _keys(data), data.attrs.get("tibble"))
    return arrange(counts, lambda d: desc(vec(d[name]))) if sort else counts


@verb("tally")
def tally(x: Any, sort: bool = False) -> pd.DataFrame:
    return tagged(count(x, sort=sort), _keys(x)[:-1], x.attrs.get("tibble"))


@verb("distinct")
def distinct(data: pd.DataFrame, /, *columns: Selection, keep_all: bool = False) -> pd.DataFrame:
    chosen = select(data, *columns) if columns else data
    return kept(data if keep_all else chosen, np.flatnonzero(duplicated(chosen).values == 0))


def _sliced(data: pd.DataFrame, pick: Callable[[pd.DataFrame], Any]) -> pd.DataFrame:
    return kept(data, np.concatenate([rows[pick(part)] for rows, part in _parts(data)]))


@verb("slice")
def slice_(data: pd.DataFrame, /, *rows: Masked) -> pd.DataFrame:
    def pick(part: pd.DataFrame) -> np.ndarray:
        found = positions(joined([("", evaluated(expression, part)) for expression in rows]), len(part))
        return found[found < len(part)]

    return _sliced(data, pick)


verb("slice_head")(lambda data, *, n=1: _sliced(data, lambda _: slice(int(n))))
verb("slice_tail")(lambda data, *, n=1: _sliced(data, lambda _: slice(-int(n), None)))


def _best(part: pd.DataFrame, key: Any, sign: int, count: int) -> np.ndarray:
    """The best rows in order, with ties."""
    values = sign * sort_key(vec(evaluated(key, part)))
    order = np.argsort(values, kind="stable")
    return order[values[order] <= np.nanmax(values[order[:count]])]


def _slice_extreme(sign: int, data: pd.DataFrame, order_by: Masked, *, n: int = 1) -> pd.DataFrame:
    return _sliced(data, lambda part: _best(part, order_by, sign, n))


verb("slice_min")(functools.partial(_slice_extreme, 1))
verb("slice_max")(functools.partial(_slice_extreme, -1))


@verb("top_n")
def top_n(x: Any, n: int, wt: Masked = None) -> pd.DataFrame:
    key = wt or (lambda d: d[x.columns[-1]])
    return kept(x, np.sort(np.concatenate([rows[_best(part, key, -np.sign(n), abs(n))] for rows, part in _parts(x)])))


@verb("sample_n")
def sample_n(tbl: pd.DataFrame, size: int, replace: bool = False) -> pd.DataFrame:
    if size > len(tbl) and not replace:
        raise RError(f"{size:,} rows cannot be drawn from {len(tbl):,} without replace = TRUE.")
    return _sliced(tbl, lambda part: stream().positions(len(part), size, replace))


@verb("sample_frac")
def sample_frac(tbl: pd.DataFrame, size: float = 1, replace: bool = False) -> pd.DataFrame:
    return _sliced(tbl, lambda part: stream().positions(len(part), round(size * len(part)), replace))


@verb("slice_sample")
def slice_sample(data: pd.DataFrame, *, n: int = 1, prop: float | None = None, replace: bool = False) -> pd.DataFrame:
    def size(rows: int) -> int:
        if prop is not None:
            return int(prop * rows)
        return n if replace else min(n, rows)

    return _sliced(data, lambda part: stream().positions(len(part), size(len(part)), replace))


@dplyr("across")
def across(cols: Selection, fns: Any, **options: Any) -> pd.DataFrame:
    data = current().masked[-1]
    functions = fns.pairs() if isinstance(fns, Vector) else [("", fns)]
    columns = {}
    for position in selected(data, cols):
        name, column = data.columns[position], normal(column_at(data, position))
        for suffix, function in [] if name in _keys(data) else functions:
            columns[f"{name}_{suffix}" if suffix else name] = vec(as_function(function)(column, **options))
    return frame_of(columns, list(columns.values()))


def _scoped_if(
    action: Callable[..., pd.DataFrame], data: pd.DataFrame, predicate: Any, funs: Any, **options: Any
) -> Any:
    return action(data, lambda _: across(where_of(predicate), funs, **options))


def _scoped_all(action: Callable[..., pd.DataFrame], data: pd.DataFrame, funs: Any, **options: Any) -> Any:
    return _scoped_if(action, data, lambda _: True, funs, **options)


verb("mutate_if")(functools.partial(_scoped_if, mutate))
verb("mutate_all")(functools.partial(_scoped_all, mutate))
verb("summarise_if summarize_if")(functools.partial(_scoped_if, summarise))
verb("summarise_all summarize_all")(functools.partial(_scoped_all, summarise))
verb("select_if")(lambda data, predicate: select(data, where_of(predicate)))


@dplyr("n")
def n() -> Integer:
    if not current().masked:
        raise RError("n() belongs inside summarise, mutate or filter.")
    return Integer(len(current().masked[-1]))


dplyr("row_number")(lambda: Vector(np.arange(1, n() + 1), "integer"))
dplyr("n_distinct")(lambda x: Integer(len(unique(x))))
dplyr("first")(lambda x: vec(x).element(0))
dplyr("last")(lambda x: vec(x).element(vec(x).size - 1))
dplyr("between")(lambda x, left, right: binary("&", binary(">=", x, left), binary("<=", x, right)))
dplyr("if_else")(lambda condition, true, false: ifelse(condition, vec(true), vec(false)))
dplyr("coalesce")(lambda x, y: ifelse(Vector(vec(x).missing(), "logical"), vec(y), vec(x)))


def _shifted(sign: int, x: Vector, n: int = 1, default: Any = NA) -> Any:
    source = np.arange(x.size) + sign * n
    return replaced(x.like(x.take(source).values), (Vector((source < 0) | (source >= x.size), "logical"),), default)


dplyr("lag")(functools.partial(_shifted, -1))
dplyr("lead")(functools.partial(_shifted, 1))


@dplyr("case_when")
def case_when(*cases: Any, default: Any = NA) -> Vector:
    """The porter writes each `test ~ value` as a pair."""
    size = max(vec(part).size for case in cases for part in case)
    result = vec(default)
    for test, value in reversed(cases):
        result = ifelse(Vector(recycled(vec(test).values, size) == 1, "logical"), vec(value), result)
    return result
