"""dplyr's verbs, and the reshaping of tidyr and reshape2. A frame's `attrs` hold its groups, and whether it is a
tibble.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.assigning import replaced, with_item
from rlearn.language.factors import factor
from rlearn.language.frames import as_r_frame, column_at, columns_of, frame_of, take_rows
from rlearn.language.indexing import positions
from rlearn.language.looping import as_function, group_rows
from rlearn.language.operators import binary
from rlearn.language.registry import Key, Labels, Masked, Selection, Symbol, items, normal, package
from rlearn.language.values import NA, Integer, RError, Vector, listed, recycled, text, vec
from rlearn.language.vectors import complete_cases, duplicated, ifelse, joined, ordering, sort_key, unique
from rlearn.r.exchange import to_table
from rlearn.r.frames.binding import as_data_frame
from rlearn.r.frames.subsets import Columns, joined_columns, joined_rows, lengthened, selected, true_rows, where_of
from rlearn.r.session.state import current
from rlearn.r.session.variables import evaluated
from rlearn.random.stream import stream

verb, dplyr = package("dplyr", gives_frame="always"), package("dplyr")
tidyr = package("tidyr", gives_frame="always")


def _tagged(frame: pd.DataFrame, groups: Any = (), tibble: Any = True) -> pd.DataFrame:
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


def _kept(data: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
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

    if isinstance(first := parts[0][1], pd.DataFrame):
        return frame_of(first.columns, [whole([value[name] for _, value in parts]) for name in first.columns])
    return None if first is None else whole([value for _, value in parts])


def _assigned(data: pd.DataFrame, name: str, value: Any) -> pd.DataFrame:
    if isinstance(value, pd.DataFrame):  # from across
        return replaced(data, (text(value.columns),), value)
    return with_item(data, name, value)


@verb("mutate", spelled="all")
def mutate(data: Any, /, *dots: Masked, called: Labels = None, **named: Masked) -> pd.DataFrame:
    for name, expression in items(dots, named, called):
        data = _assigned(data, name, _column(data, expression))
    return data


@verb("transmute", spelled="all")
def transmute(data: Any, /, *dots: Masked, called: Labels = None, **named: Masked) -> pd.DataFrame:
    return select(mutate(data, *dots, called=called, **named), *(name for name, _ in items(dots, named, called)))


@verb("filter")
def filter_(data: Any, /, *conditions: Masked) -> pd.DataFrame:
    truth = functools.reduce(functools.partial(binary, "&"), (_column(data, test) for test in conditions), True)
    return _kept(data, true_rows(truth, len(data)))


@verb("select")
def select(data: Any, /, *dots: Selection, **named: Selection) -> pd.DataFrame:
    pairs = items(dots, named)
    chosen = selected(data, [part for _, part in pairs])
    chosen = [position for position in selected(data, list(_keys(data))) if position not in chosen] + chosen
    return rename(data, {name: part for name, part in pairs if name}).take(chosen, axis=1)


@verb("rename")
def rename(data: Any, /, *dots: Selection, **named: Selection) -> pd.DataFrame:
    changes = {data.columns[selected(data, old)[0]]: new for new, old in items(dots, named)}
    return _tagged(
        data.rename(columns=changes), [changes.get(key, key) for key in _keys(data)], data.attrs.get("tibble")
    )


@verb("relocate")
def relocate(data: Any, /, *columns: Selection) -> pd.DataFrame:
    return data.take(list(dict.fromkeys((*selected(data, columns), *range(data.shape[1])))), axis=1)


@dplyr("pull")
def pull(data: Any, /, var: Selection = None) -> Vector:
    return column_at(data, -1 if var is None else selected(data, var)[0])


@verb("arrange")
def arrange(data: Any, /, *keys: Key) -> pd.DataFrame:
    values = [vec(data[key] if isinstance(key, str) else evaluated(key, data)) for key in keys]
    return _kept(data, ordering([Vector(_c_order(value)) for value in values]))


@dplyr("desc")
def desc(x: Vector) -> Vector:
    return Vector(-_c_order(x))


@verb("group_by", spelled="all")
def group_by(data: Any, /, *dots: Key, called: Labels = None, **named: Key) -> pd.DataFrame:
    data, keys = _tagged(data), []
    for name, key in items(dots, named, called):
        name = name or key
        if key != name or name not in data.columns:
            data = with_item(data, name, evaluated((lambda d, key=key: d[key]) if isinstance(key, str) else key, data))
        keys.append(name)
    return _tagged(data, keys)


verb("ungroup")(lambda x: _tagged(x, (), x.attrs.get("tibble")))
verb("as_tibble as.tibble tbl_df")(lambda x: _tagged(as_data_frame(x)))


@verb("tibble", spelled="all")
def tibble(*dots: Masked, called: Labels = None, **named: Masked) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    for name, expression in items(dots, named, called):
        columns[name] = evaluated(expression, listed(columns.values(), list(columns)))
    return _tagged(frame_of(columns, [vec(value) for value in columns.values()]))


@verb("summarise summarize", spelled="all")
def summarise(
    data: Any, /, *dots: Masked, groups: str = "drop_last", called: Labels = None, **named: Masked
) -> pd.DataFrame:
    keys, parts, results = _keys(data), _parts(data), []
    for _, part in parts:
        row: dict[str, Any] = {}
        for name, expression in items(dots, named, called):
            value = evaluated(expression, part, row)
            row |= (
                dict(zip(value.columns, columns_of(value), strict=True))
                if isinstance(value, pd.DataFrame)
                else {name: value}
            )
        if any(vec(value).size != 1 for value in row.values()):
            raise RError("summarise needs one value for each group.")
        results.append(row)
    firsts = np.array([rows[0] for rows, _ in parts] if keys else [], dtype=np.intp)
    columns = [vec(data[key]).take(firsts) for key in keys] + [
        joined([("", row[name]) for row in results]) for name in results[0]
    ]
    remaining = {"drop_last": keys[:-1], "keep": keys}.get(groups, ())
    return _tagged(frame_of([*keys, *results[0]], columns), remaining, data.attrs.get("tibble"))


@verb("count", spelled="all")
def count(
    data: Any, /, *dots: Key, sort: bool = False, name: str = "n", called: Labels = None, **named: Key
) -> pd.DataFrame:
    grouped = group_by(data, *dots, called=called, **named)
    counts = summarise(_tagged(grouped, dict.fromkeys((*_keys(data), *_keys(grouped)))), {name: lambda _: n()})
    counts = _tagged(counts, _keys(data), data.attrs.get("tibble"))
    return arrange(counts, lambda d: desc(vec(d[name]))) if sort else counts


@verb("tally")
def tally(x: Any, sort: bool = False) -> pd.DataFrame:
    return _tagged(count(x, sort=sort), _keys(x)[:-1], x.attrs.get("tibble"))


@verb("distinct")
def distinct(data: Any, /, *columns: Selection, keep_all: bool = False) -> pd.DataFrame:
    chosen = select(data, *columns) if columns else data
    return _kept(data if keep_all else chosen, np.flatnonzero(duplicated(chosen).values == 0))


def _sliced(data: pd.DataFrame, pick: Callable[[pd.DataFrame], Any]) -> pd.DataFrame:
    return _kept(data, np.concatenate([rows[pick(part)] for rows, part in _parts(data)]))


@verb("slice")
def slice_(data: Any, /, *rows: Masked) -> pd.DataFrame:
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


def _slice_extreme(sign: int, data: Any, order_by: Masked, *, n: int = 1) -> pd.DataFrame:
    return _sliced(data, lambda part: _best(part, order_by, sign, n))


verb("slice_min")(functools.partial(_slice_extreme, 1))
verb("slice_max")(functools.partial(_slice_extreme, -1))


@verb("top_n")
def top_n(x: Any, n: int, wt: Masked = None) -> pd.DataFrame:
    key = wt or (lambda d: d[x.columns[-1]])
    return _kept(x, np.sort(np.concatenate([rows[_best(part, key, -np.sign(n), abs(n))] for rows, part in _parts(x)])))


@verb("sample_n")
def sample_n(tbl: Any, size: int, replace: bool = False) -> pd.DataFrame:
    if size > len(tbl) and not replace:
        raise RError(f"{size:,} rows cannot be drawn from {len(tbl):,} without replace = TRUE.")
    return _sliced(tbl, lambda part: stream().positions(len(part), size, replace))


@verb("sample_frac")
def sample_frac(tbl: Any, size: float = 1, replace: bool = False) -> pd.DataFrame:
    return _sliced(tbl, lambda part: stream().positions(len(part), round(size * len(part)), replace))


@verb("slice_sample")
def slice_sample(data: Any, *, n: int = 1, prop: float | None = None, replace: bool = False) -> pd.DataFrame:
    def size(rows: int) -> int:
        return int(prop * rows) if prop is not None else n if replace else min(n, rows)

    return _sliced(data, lambda part: stream().positions(len(part), size(len(part)), replace))


def _join(
    all_x: bool, all_y: bool, x: Any, y: Any, by: Vector | None = None, *, suffix: Vector = text([".x", ".y"])
) -> pd.DataFrame:
    keys = _join_keys(x, y, by)
    columns = joined_columns(x, y, keys, joined_rows(x, y, keys, all_x, all_y), suffix.values)
    return frame_of(columns, list(columns.values()), like=x)


def _join_keys(x: Any, y: Any, by: Vector | None) -> tuple[list[str], list[str]]:
    right = [name for name in x.columns if name in y.columns] if by is None else by.words()
    return [
        name or own for name, own in zip(right if by is None or by.names is None else by.names, right, strict=True)
    ], right


def _filtering_join(matched: bool, x: Any, y: Any, by: Vector | None = None) -> pd.DataFrame:
    found = np.isin(np.arange(len(x)), joined_rows(x, y, _join_keys(x, y, by), False, False)[0])
    return _kept(x, np.flatnonzero(found == matched))


for _name, _sides in {
    "inner": (False, False),
    "left": (True, False),
    "right": (False, True),
    "full": (True, True),
}.items():
    verb(f"{_name}_join")(functools.partial(_join, *_sides))
verb("semi_join")(functools.partial(_filtering_join, True))
verb("anti_join")(functools.partial(_filtering_join, False))


@dplyr("across")
def across(cols: Selection, fns: Any, **options: Any) -> pd.DataFrame:
    data, functions = current().masked[-1], fns if isinstance(fns, Vector) else listed([fns], [""])
    chosen = [
        (data.columns[i], normal(column_at(data, i)))
        for i in selected(data, cols)
        if data.columns[i] not in _keys(data)
    ]
    pairs = list(zip(functions.names, map(as_function, functions.values), strict=True))  # type: ignore[arg-type]
    columns = {
        name + f"_{suffix}" * bool(suffix): vec(f(column, **options)) for name, column in chosen for suffix, f in pairs
    }
    return frame_of(columns, list(columns.values()))


def _scoped(action: Any, columns: Columns, data: Any, funs: Any, **options: Any) -> pd.DataFrame:
    return action(data, lambda _: across(columns, funs, **options))


for _names, _action in {"mutate{}": mutate, "summarise{0} summarize{0}": summarise}.items():
    verb(_names.format("_all"))(functools.partial(_scoped, _action, where_of(lambda _: True)))
    verb(_names.format("_if"))(
        lambda data, predicate, funs, *, _action=_action, **options: _scoped(
            _action, where_of(predicate), data, funs, **options
        )
    )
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


@tidyr("gather")
def gather(data: Any, key: Symbol = "key", value: Symbol = "value", *columns: Selection) -> pd.DataFrame:
    return lengthened(data, selected(data, columns) if columns else list(range(data.shape[1])), key, value)


@tidyr("pivot_longer")
def pivot_longer(data: Any, cols: Selection, *, names_to: str = "name", values_to: str = "value") -> pd.DataFrame:
    return _tagged(lengthened(data, selected(data, cols), names_to, values_to, by_row=True))


@tidyr("drop_na")
def drop_na(data: Any, *columns: Selection) -> pd.DataFrame:
    return _kept(data, np.flatnonzero(complete_cases(select(data, *columns) if columns else data).values))


@package("reshape2", gives_frame="always")("melt")
def melt(
    data: Any, id_vars: Any = None, measure_vars: Any = None, variable_name: str = "variable", value_name: str = "value"
) -> pd.DataFrame:
    if not isinstance(data, pd.DataFrame):
        return to_table(data).tidy().rename(columns={"Freq": value_name})
    if measure_vars is None:
        ids = (
            where_of(lambda column: column.kind == "character" or column.levels is not None)
            if id_vars is None
            else id_vars
        )
        gathered = sorted(set(range(data.shape[1])) - set(selected(data, ids)))
    else:
        gathered = selected(data, measure_vars)
        data = data if id_vars is None else data.take(selected(data, id_vars) + gathered, axis=1)
        gathered = (
            selected(data, measure_vars)
            if id_vars is None
            else list(range(data.shape[1] - len(gathered), data.shape[1]))
        )
    long = lengthened(data, gathered, variable_name, value_name)
    return with_item(long, variable_name, factor(vec(long[variable_name]), text(data.columns[gathered])))
