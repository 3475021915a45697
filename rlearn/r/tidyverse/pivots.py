"""Between long frames and wide ones: tidyr's pivots, `gather` and `spread`, and reshape2's `dcast`."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.errors import warn
from rlearn.language.assigning import with_item
from rlearn.language.factors import factor
from rlearn.language.frames import column_at, frame_of, take_rows
from rlearn.language.looping import as_function, group_rows
from rlearn.language.registry import Selection, Symbol, normal, package
from rlearn.language.strings import paste, pattern_of
from rlearn.language.values import NA, Integer, RError, Vector, listed, text, vec
from rlearn.language.vectors import ordering
from rlearn.r.frames.reshaping import lengthened
from rlearn.r.frames.selecting import selected
from rlearn.r.tidyverse.columns import coalesce
from rlearn.r.tidyverse.groups import (
    combined,
    first_rows,
    group_codes,
    keys_of,
    named_column,
    names_in,
    regrouped,
    tagged,
)
from rlearn.r.tidyverse.strings import split_at

tidyr = package("tidyr", gives_frame="always")


@tidyr("gather")
def gather(
    data: Any,
    key: Symbol = "key",
    value: Symbol = "value",
    *columns: Selection,
    na_rm: bool = False,
    factor_key: bool = False,
) -> pd.DataFrame:
    gathered = selected(data, columns) if columns else list(range(data.shape[1]))
    long = lengthened(data, gathered, key, value)
    if factor_key:
        long = with_item(long, key, factor(column_at(long, -2), text(data.columns[gathered])))
    if na_rm:
        long = take_rows(long, np.flatnonzero(~column_at(long, -1).missing()))
    return regrouped(long, data)


def for_column(setting: Any, name: str) -> Any:
    """A setting that is the same for all columns, or a list of them by name."""
    if isinstance(setting, Vector) and setting.kind == "list":
        return dict(setting.pairs()).get(name)
    return setting


def _name_parts(name: str, count: int, sep: str | None, pattern: str | None) -> list[str | None]:
    parts: list[Any] = [name]
    if pattern is not None:
        found = pattern_of(pattern).search(name)
        parts = list(found.groups()) if found else []
    elif sep is not None:
        parts = split_at(pattern_of(sep), name)
    elif count > 1:
        raise RError("Several names_to need names_sep or names_pattern.")
    return (parts + [None] * count)[:count]


@tidyr("pivot_longer")
def pivot_longer(
    data: Any,
    cols: Selection,
    *,
    names_to: Vector = text(["name"]),
    names_prefix: str = "",
    names_sep: str | None = None,
    names_pattern: str | None = None,
    names_transform: Any = None,
    values_to: str = "value",
    values_drop_na: bool = False,
    values_transform: Any = None,
) -> pd.DataFrame:
    """Each column's name says which new row, and which column of values, it goes to."""
    gathered, targets = names_in(data, cols), names_to.texts().tolist()
    if not gathered:
        raise RError("cols must select at least one column.")
    labels = [target for target in targets if target not in (None, ".value")]
    sources: dict[str, dict[tuple[str | None, ...], Vector]] = {}
    new_rows: dict[tuple[str | None, ...], None] = {}
    for name in gathered:
        stem = pattern_of(f"^(?:{names_prefix})").sub("", name)
        parts = dict(zip(targets, _name_parts(stem, len(targets), names_sep, names_pattern), strict=True))
        row, value = tuple(parts[label] for label in labels), parts.get(".value") or values_to
        if row in sources.setdefault(value, {}):
            raise RError(f"The name {name!r} says the same as that of an earlier column.")
        sources[value][row] = _transformed(named_column(data, name), for_column(values_transform, value))
        new_rows[row] = None
    old, new = np.divmod(np.arange(len(data) * len(new_rows)), len(new_rows))
    columns = {name: named_column(data, name).take(old) for name in data.columns if name not in gathered}
    for place, label in enumerate(labels):
        columns[label] = _transformed(text(row[place] for row in new_rows), for_column(names_transform, label)).take(
            new
        )
    absent = NA.take(np.zeros(len(data), dtype=np.intp))
    for value, found in sources.items():
        _check_one_type(list(found.values()))
        columns[value] = combined(found.get(row, absent) for row in new_rows).take(new * len(data) + old)
    if len(columns) < data.shape[1] - len(gathered) + len(labels) + len(sources):
        raise RError("names_to and values_to must differ from the names of the other columns.")
    long = frame_of(columns, list(columns.values()))
    if values_drop_na:
        long = long.take(np.flatnonzero(np.any([~columns[value].missing() for value in sources], axis=0)))
    return tagged(long, [key for key in keys_of(data) if key in columns])


def _transformed(column: Vector, function: Any) -> Vector:
    return column if function is None else vec(as_function(function)(column))


def _check_one_type(columns: list[Vector]) -> None:
    if len({column.is_textual for column in columns if not column.missing().all()}) > 1:
        raise RError("Text and numbers cannot go in one column. Convert them first, or use values_transform.")


def _cells(values: Vector, cells: np.ndarray, count: int, summary: Any, fill: Any) -> Vector:
    """One value for each numbered cell. Those that no row falls in get `fill`."""
    codes, occupied = pd.factorize(cells)
    if summary is not None:
        results = [normal(summary(normal(values.take(rows)))) for rows in group_rows(codes, len(occupied))]
        values = combined(results) if all(vec(result).size == 1 for result in results) else listed(results)
    source = np.full(count, -1 if fill is None else len(occupied))
    source[occupied] = np.arange(len(occupied))
    if fill is not None:
        is_whole = values.kind == "integer" and vec(fill).kind == "double" and float(fill).is_integer()
        values = combined([values, Integer(fill) if is_whole else fill])
    return values.take(source)


def _widened(
    data: pd.DataFrame,
    ids: list[str],
    rows: np.ndarray,
    columns: np.ndarray,
    names: list[str],
    blocks: Callable[[np.ndarray, int], list[Vector]],
) -> pd.DataFrame:
    """`rows` and `columns` number each row's place. `blocks` gives the values of all cells, column by column."""
    height, width = len(first_rows(rows)), len(first_rows(columns))
    parts = [named_column(data, name).take(first_rows(rows)) for name in ids]
    for block in blocks(columns * height + rows, height * width):
        parts += [block.take(np.arange(height) + height * column) for column in range(width)]
    if clashing := set(ids) & set(names):
        raise RError(f"The new column {clashing.pop()!r} has the name of another.")
    return frame_of([*ids, *names], parts)


def _labels(data: pd.DataFrame, keys: list[str], codes: np.ndarray, sep: str) -> list[str]:
    return paste(*(named_column(data, key).take(first_rows(codes)) for key in keys), sep=sep).words()


def _has_repeats(cells: np.ndarray) -> bool:
    return not pd.Index(cells).is_unique


@tidyr("pivot_wider")
def pivot_wider(
    data: Any,
    *,
    id_cols: Selection = None,
    names_from: Selection = "name",
    names_prefix: str = "",
    names_sep: str = "_",
    names_glue: str | None = None,
    names_sort: bool = False,
    values_from: Selection = "value",
    values_fill: Any = None,
    values_fn: Any = None,
) -> pd.DataFrame:
    keys, values = names_in(data, names_from), names_in(data, values_from)
    others = data.drop(columns=[*keys, *values])
    ids = others.columns.tolist() if id_cols is None else names_in(others, id_cols)
    columns = group_codes(data, keys, names_sort)
    labels = [names_prefix + label for label in _labels(data, keys, columns, names_sep)]
    names = labels if len(values) == 1 else [f"{value}{names_sep}{label}" for value in values for label in labels]
    if names_glue is not None:
        names = [_glued(names_glue, data, row, value) for value in values for row in first_rows(columns)]

    def block(name: str, cells: np.ndarray, count: int) -> Vector:
        summary, column = for_column(values_fn, name), named_column(data, name)
        if summary is None and _has_repeats(cells):
            warn(f"Several rows give {name} for one cell, so the cells hold lists. Use values_fn to summarise them.")
            codes, occupied = pd.factorize(cells)
            column, cells = listed(normal(column.take(rows)) for rows in group_rows(codes, len(occupied))), occupied
        return _cells(column, cells, count, summary and as_function(summary), for_column(values_fill, name))

    rows = group_codes(data, ids, sort=False)
    wide = _widened(data, ids, rows, columns, names, lambda *cells: [block(name, *cells) for name in values])
    return tagged(wide, [key for key in keys_of(data) if key in ids])


def _glued(template: str, data: pd.DataFrame, row: int, value: str) -> str:
    def filled(found: re.Match[str]) -> str:
        return value if found[1] == ".value" else named_column(data, found[1]).take(np.array([row])).words()[0]

    return re.sub(r"\{([^{}]*)\}", filled, template)


def collated_codes(data: pd.DataFrame, keys: list[str]) -> np.ndarray:
    """Each row's group, numbered as R's `order` sorts the keys."""
    codes = group_codes(data, keys, sort=False)
    if not keys:
        return codes
    return np.argsort(ordering([named_column(data, key).take(first_rows(codes)) for key in keys]))[codes]


@tidyr("spread")
def spread(data: Any, key: Selection, value: Selection, fill: Any = None, *, sep: str | None = None) -> pd.DataFrame:
    key, value = names_in(data, key)[0], names_in(data, value)[0]
    ids = [name for name in data.columns if name not in (key, value)]
    columns = collated_codes(data, [key])
    labels = named_column(data, key).take(first_rows(columns)).texts()
    names = [label or "<NA>" if sep is None else f"{key}{sep}{label or 'NA'}" for label in labels]

    def blocks(cells: np.ndarray, count: int) -> list[Vector]:
        if _has_repeats(cells):
            raise RError("Several rows have the same keys, so spread cannot give each a cell of its own.")
        block = _cells(named_column(data, value), cells, count, None, None)
        return [block if fill is None else coalesce(block, fill)]

    return regrouped(_widened(data, ids, collated_codes(data, ids), columns, names, blocks), data)


@package("reshape2", gives_frame="always")("dcast")
def dcast(
    data: Any,
    formula: Any,
    fun_aggregate: Any = None,
    *,
    fill: Any = None,
    value_var: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    value = value_var or ("value" if "value" in data.columns else data.columns[-1])
    sides = [[term.strip(" `") for term in side.split("+")] for side in str(formula).split("~")]
    rest = [name for name in data.columns if name not in (*sides[0], *sides[1], value)]
    ids, keys = ([name for term in side for name in {"...": rest, ".": []}.get(term, [term])] for side in sides)
    columns = collated_codes(data, keys)
    names = _labels(data, keys, columns, "_") if keys else ["."]

    def blocks(cells: np.ndarray, count: int) -> list[Vector]:
        column = named_column(data, value)
        if fun_aggregate is None and not _has_repeats(cells):
            return [_cells(column, cells, count, None, fill)]
        function = as_function(fun_aggregate or "length")
        empty = function(column.take(cells[:0]), **options) if fill is None else fill
        return [_cells(column, cells, count, lambda part: function(part, **options), empty)]

    return _widened(data, ids, collated_codes(data, ids), columns, names, blocks)
