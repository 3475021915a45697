"""dplyr's verbs for one frame."""

import functools
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.language.assigning import replaced, with_item
from rlearn.language.frames import column_at, columns_of, frame_of
from rlearn.language.looping import as_function
from rlearn.language.operators import binary
from rlearn.language.registry import Key, Labels, Masked, Selection, items
from rlearn.language.values import Integer, Number, RError, Vector, listed, recycled, text, vec
from rlearn.language.vectors import duplicated, ordering
from rlearn.r.frames.selecting import Columns, new_names, selected
from rlearn.r.frames.subsets import true_rows
from rlearn.r.session import own_method
from rlearn.r.session.state import current
from rlearn.r.session.variables import Mask, evaluated
from rlearn.r.tidyverse.groups import (
    by_group,
    c_order,
    combined,
    dplyr,
    grouped_by,
    kept,
    keys_of,
    named_column,
    names_in,
    parts_of,
    regrouped,
    tagged,
    verb,
)


@verb("mutate", spelled="all")
def mutate(
    data: pd.DataFrame,
    /,
    *dots: Masked,
    by: Selection = None,
    before: Selection = None,
    after: Selection = None,
    called: Labels = None,
    **named: Masked,
) -> pd.DataFrame:
    result, _ = _mutated(grouped_by(data, by), items(dots, named, called))
    if before is not None or after is not None:
        added = [name for name in result.columns if name not in data.columns]
        result = relocate(result, added, before=before, after=after)
    return result if by is None else regrouped(result, data)


def _mutated(data: pd.DataFrame, expressions: list[tuple[str, Any]]) -> tuple[pd.DataFrame, list[str]]:
    """The changed frame, and the names of the columns that were assigned."""
    assigned: list[str] = []
    for name, expression in expressions:
        value = by_group(data, expression)
        if not isinstance(value, pd.DataFrame):
            data = with_item(data, name, value)
            assigned.append(name)
        elif value.shape[1]:  # from across
            data = replaced(data, (text(value.columns),), value)
            assigned.extend(value.columns)
    return data, assigned


@verb("transmute", spelled="all")
def transmute(data: pd.DataFrame, /, *dots: Masked, called: Labels = None, **named: Masked) -> pd.DataFrame:
    result, assigned = _mutated(data, items(dots, named, called))
    return select(result, [name for name in assigned if name in result.columns])


@verb("filter")
def filter_(data: pd.DataFrame, /, *conditions: Masked, by: Selection = None) -> pd.DataFrame:
    grouped = grouped_by(data, by)
    truth = functools.reduce(functools.partial(binary, "&"), (by_group(grouped, test) for test in conditions), True)
    return kept(data, true_rows(truth, len(data)))


@verb("select")
def select(data: pd.DataFrame, /, *dots: Selection, **named: Selection) -> pd.DataFrame:
    if (method := own_method("select", data)) is not None:  # MASS has a generic of this name
        return method(data)
    pairs = items(dots, named)
    parts = [part for _, part in pairs]
    chosen = selected(data, parts)
    keys = [position for position in selected(data, list(keys_of(data))) if position not in chosen]
    columns: list[tuple[int, str | None]] = [(position, None) for position in (*keys, *chosen)]
    repeats = 0
    for number, pair in enumerate(pairs, 1):
        for position, new in new_names(data, [pair]):
            if (position, None) in columns:
                columns[columns.index((position, None))] = position, new
            elif position in chosen and (position, new) not in columns:  # a second name repeats the column
                columns.insert(len(keys) + len(selected(data, parts[:number])) + repeats, (position, new))
                repeats += 1
    return _renamed(data, columns)


@verb("rename")
def rename(data: pd.DataFrame, /, *dots: Selection, **named: Selection) -> pd.DataFrame:
    changes = dict(new_names(data, items(dots, named)))  # a column's last name holds
    return _renamed(data, [(position, changes.get(position)) for position in range(data.shape[1])])


def _renamed(data: pd.DataFrame, columns: list[tuple[int, str | None]]) -> pd.DataFrame:
    """The columns at these positions, under their new names if they have any."""
    labels = pd.Index([new or data.columns[position] for position, new in columns], dtype=data.columns.dtype)
    if clashes := set(labels[labels.duplicated()]) & {new for _, new in columns}:
        raise RError(f"There is a column {clashes.pop()!r} already.")
    renamed = regrouped(data.take([position for position, _ in columns], axis=1).set_axis(labels, axis=1), data)
    changes = {data.columns[position]: new for position, new in reversed(columns) if new}
    renamed.attrs["groups"] = tuple(changes.get(key, key) for key in keys_of(data))
    return renamed


@verb("rename_with")
def rename_with(data: pd.DataFrame, /, fn: Any, cols: Selection = None, **options: Any) -> pd.DataFrame:
    old = data.columns.tolist() if cols is None else names_in(data, cols)
    new = vec(as_function(fn)(text(old), **options)).words()
    if len(new) != len(old) or len(set(new)) < len(new):
        raise RError("The function must give each column a name of its own.")
    return rename(data, dict(zip(new, old, strict=True)))


@verb("relocate")
def relocate(
    data: pd.DataFrame, /, *dots: Selection, before: Selection = None, after: Selection = None, **named: Selection
) -> pd.DataFrame:
    pairs = items(dots, named)
    moved, place = selected(data, [part for _, part in pairs]), 0
    if before is not None:
        place = min(selected(data, before))
    elif after is not None:
        place = max(selected(data, after)) + 1
    left = [position for position in range(place) if position not in moved]
    order, changes = dict.fromkeys((*left, *moved, *range(data.shape[1]))), dict(new_names(data, pairs))
    return _renamed(data, [(position, changes.get(position)) for position in order])


@dplyr("pull")
def pull(data: pd.DataFrame, /, var: Selection = None, name: Selection = None) -> Vector:
    if isinstance(var, Columns) and var.excludes:  # -2 counts from the right
        var = data.shape[1] - var.find(data)[0]
    column = column_at(data, -1 if var is None else selected(data, var)[0])
    return column if name is None else column.but(names=pull(data, name).texts())


@verb("arrange")
def arrange(data: pd.DataFrame, /, *keys: Key, by_group: bool = False) -> pd.DataFrame:
    keys = (*keys_of(data), *keys) if by_group else keys
    values = [column for key in keys for column in _key_columns(data, key)]
    return kept(data, ordering([Vector(c_order(value)) for value in values])) if keys else data


def _key_columns(data: pd.DataFrame, key: Any) -> list[Vector]:
    value = evaluated((lambda d: d[key]) if isinstance(key, str) else key, data)
    return columns_of(value) if isinstance(value, pd.DataFrame) else [vec(value)]


@dplyr("desc")
def desc(x: Vector) -> Vector:
    return Vector(-c_order(x))


@verb("group_by", spelled="all")
def group_by(data: pd.DataFrame, /, *dots: Key, add: bool = False, called: Labels = None, **named: Key) -> pd.DataFrame:
    keys = list(keys_of(data)) if add else []
    data = tagged(data)
    for name, key in items(dots, named, called):
        name = name or key
        if key == name and name in data.columns:
            keys.append(name)
        else:
            data, assigned = _mutated(data, [(name, (lambda d, key=key: d[key]) if isinstance(key, str) else key)])
            keys.extend(assigned)
    return tagged(data, dict.fromkeys(keys))


@verb("ungroup")
def ungroup(x: pd.DataFrame, *columns: Selection) -> pd.DataFrame:
    dropped = names_in(x, columns) if columns else keys_of(x)
    return tagged(x, [key for key in keys_of(x) if key not in dropped], x.attrs.get("tibble"))


@verb("rowwise")
def rowwise(data: pd.DataFrame) -> pd.DataFrame:
    result = tagged(data, keys_of(data))
    result.attrs["rowwise"] = True
    return result


dplyr("group_vars")(lambda x: text(keys_of(x)))
dplyr("n_groups")(lambda x: Integer(len(parts_of(x))))


@dplyr("group_split")
def group_split(tbl: pd.DataFrame, /, *keys: Selection) -> Vector:
    grouped = tagged(tbl, names_in(tbl, keys)) if keys else tbl
    return listed(tagged(part) for _, part in parts_of(grouped))


def _summaries(data: pd.DataFrame, expressions: list[tuple[str, Any]], single: bool) -> pd.DataFrame:
    """The keys of each group, beside what the expressions give for it."""
    parts, results, sizes = parts_of(data), [], []
    for _, part in parts:
        row: dict[str, Any] = {}
        for name, expression in expressions:
            value = evaluated(expression, part, row)
            row.update(vec(value).pairs() if isinstance(value, pd.DataFrame) else {name: value})
        lengths = {vec(value).size for value in row.values()} - {1}
        if len(lengths) > 1 or (single and lengths):
            raise RError("summarise needs one value for each group, and reframe values of one length.")
        results.append(row)
        sizes.append(lengths.pop() if lengths else 1)
    if keys_of(data) and not len(data):
        sizes = [0]
    firsts = np.repeat([rows[0] if len(rows) else 0 for rows, _ in parts], sizes)
    columns = [named_column(data, key).take(firsts) for key in keys_of(data)]
    for name in results[0]:
        values = [vec(row[name]) for row in results]
        columns.append(combined(v.like(recycled(v.values, size)) for v, size in zip(values, sizes, strict=True)))
    return frame_of([*keys_of(data), *results[0]], columns)


@verb("summarise summarize", spelled="all")
def summarise(
    data: pd.DataFrame,
    /,
    *dots: Masked,
    by: Selection = None,
    groups: str = "drop_last",
    called: Labels = None,
    **named: Masked,
) -> pd.DataFrame:
    remaining = {"drop_last": keys_of(data)[:-1], "keep": keys_of(data), "drop": ()}
    groups = choose(".groups", groups, list(remaining))
    result = _summaries(grouped_by(data, by), items(dots, named, called), single=True)
    return tagged(result, remaining[groups], data.attrs.get("tibble"))


@verb("reframe", spelled="all")
def reframe(
    data: pd.DataFrame, /, *dots: Masked, by: Selection = None, called: Labels = None, **named: Masked
) -> pd.DataFrame:
    result = _summaries(grouped_by(data, by), items(dots, named, called), single=False)
    return tagged(result, (), data.attrs.get("tibble"))


def _counter(wt: Any) -> Any:
    if wt is None:
        return lambda _: n()

    def total(mask: Any) -> Number:
        weights = vec(wt(mask))
        return (Number if weights.kind == "double" else Integer)(np.nansum(weights.numbers()))

    return total


def _count_name(name: str | None, taken: Any) -> str:
    if name is not None:
        return name
    name = "n"
    while name in taken:
        name += "n"
    return name


def _largest_first(data: pd.DataFrame, name: str) -> pd.DataFrame:
    return arrange(data, lambda d: desc(vec(d[name])))


@verb("count", spelled="all")
def count(
    data: pd.DataFrame,
    /,
    *dots: Key,
    wt: Masked = None,
    sort: bool = False,
    name: str | None = None,
    called: Labels = None,
    **named: Key,
) -> pd.DataFrame:
    grouped = group_by(data, *dots, add=True, called=called, **named)
    return regrouped(tally(grouped, wt, sort, name), data)


@verb("tally")
def tally(x: Any, wt: Masked = None, sort: bool = False, name: str | None = None) -> pd.DataFrame:
    name = _count_name(name, keys_of(x))
    counts = summarise(x, {name: _counter(wt)})
    return _largest_first(counts, name) if sort else counts


@verb("add_count add_tally", spelled="all")
def add_count(
    data: pd.DataFrame,
    /,
    *dots: Key,
    wt: Masked = None,
    sort: bool = False,
    name: str | None = None,
    called: Labels = None,
    **named: Key,
) -> pd.DataFrame:
    grouped = group_by(data, *dots, add=True, called=called, **named)
    name = _count_name(name, data.columns)
    counted = regrouped(mutate(grouped, {name: _counter(wt)}), data)
    counted.index = data.index
    return _largest_first(counted, name) if sort else counted


@verb("distinct")
def distinct(data: pd.DataFrame, /, *columns: Selection, keep_all: bool = False) -> pd.DataFrame:
    chosen = select(data, *columns) if columns else data
    return kept(data if keep_all else chosen, np.flatnonzero(duplicated(chosen).values == 0))


def current_mask() -> Mask:
    if not current().masked:
        raise RError("n(), across() and their kin belong inside summarise, mutate or filter.")
    return current().masked[-1]


@dplyr("n")
def n() -> Integer:
    return Integer(len(current_mask().data))
