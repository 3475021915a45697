"""tidyr's verbs that split and unite columns, and that fill in missing values and rows."""

import itertools
import math
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.errors import counted, warn
from rlearn.language.assigning import with_item
from rlearn.language.frames import columns_of, frame_of
from rlearn.language.registry import Labels, Masked, Selection, Symbol, items, package
from rlearn.language.strings import pattern_of
from rlearn.language.values import RError, Vector, checked_length, text, vec
from rlearn.language.vectors import complete_cases, ordering
from rlearn.r.frames.binding import stacked
from rlearn.r.frames.joining import join
from rlearn.r.loading.scanning import type_convert
from rlearn.r.session.variables import evaluated
from rlearn.r.tidyverse.columns import coalesce
from rlearn.r.tidyverse.groups import (
    combined,
    first_rows,
    group_codes,
    kept,
    keys_of,
    named_column,
    names_in,
    parts_of,
    regrouped,
    tagged,
)
from rlearn.r.tidyverse.pivots import tidyr
from rlearn.r.tidyverse.strings import split_at
from rlearn.r.tidyverse.verbs import select

_NOT_A_WORD = "[^[:alnum:]]+"


def _in_place_of(data: pd.DataFrame, new: dict[str, Vector], place: int, dropped: list[str]) -> pd.DataFrame:
    old = list(zip(data.columns, columns_of(data), strict=True))
    before, after = ([pair for pair in part if pair[0] not in (*dropped, *new)] for part in (old[:place], old[place:]))
    columns = dict([*before, *new.items(), *after])
    return regrouped(frame_of(columns, list(columns.values()), data.index), data)


def _split_into(data: pd.DataFrame, name: str, into: Vector, rows: list[Any], remove: bool, convert: bool) -> Any:
    parts = {target: text(row[place] for row in rows) for place, target in enumerate(into.texts()) if target}
    new = {target: type_convert(part) if convert else part for target, part in parts.items()}
    return _in_place_of(data, new, data.columns.tolist().index(name) + 1, [name] if remove else [])


def _pieces(word: str, sep: Vector, most: float) -> list[Any]:
    if sep.kind == "character":
        return split_at(pattern_of(sep.values[0], perl=True), word, most)
    return [word[start:stop] for start, stop in itertools.pairwise([0, *map(int, sep.values), None])]


@tidyr("separate")
def separate(
    data: Any,
    col: Selection,
    into: Vector,
    sep: Vector = text([_NOT_A_WORD]),
    remove: bool = True,
    convert: bool = False,
    extra: str = "warn",
    fill: str = "warn",
) -> pd.DataFrame:
    extra, fill = choose("extra", extra, ("warn", "drop", "merge")), choose("fill", fill, ("warn", "right", "left"))
    name, count = names_in(data, col)[0], into.size
    most = count if extra == "merge" else math.inf
    rows = [[None] * count if word is None else _pieces(word, sep, most) for word in named_column(data, name).texts()]
    if extra == "warn" and (longer := sum(len(row) > count for row in rows)):
        warn(f"Pieces beyond {count} were left out in {counted(longer, 'row')}.")
    if fill == "warn" and (shorter := sum(len(row) < count for row in rows)):
        warn(f"Missing pieces are NA in {counted(shorter, 'row')}.")
    gaps = [[None] * (count - len(row)) for row in rows]
    rows = [gap + row if fill == "left" else row + gap for row, gap in zip(rows, gaps, strict=True)]
    return _split_into(data, name, into, rows, remove, convert)


@tidyr("extract")
def extract(
    data: Any, col: Selection, into: Vector, regex: str = "([[:alnum:]]+)", remove: bool = True, convert: bool = False
) -> pd.DataFrame:
    name, pattern = names_in(data, col)[0], pattern_of(regex, perl=True)
    if pattern.groups != into.size:
        raise RError(f"regex must have {counted(into.size, 'group')}, one for each new column.")
    matches = [None if word is None else pattern.search(word) for word in named_column(data, name).texts()]
    rows = [found.groups() if found else [None] * into.size for found in matches]
    return _split_into(data, name, into, rows, remove, convert)


@tidyr("separate_rows")
def separate_rows(data: Any, *columns: Selection, sep: str = "[^[:alnum:].]+", convert: bool = False) -> pd.DataFrame:
    names, pattern = names_in(data, columns), pattern_of(sep, perl=True)

    def cells(name: str) -> list[Any]:
        return [[None] if word is None else split_at(pattern, word) for word in named_column(data, name).texts()]

    pieces = {name: cells(name) for name in names}
    sizes = {tuple(map(len, column)) for column in pieces.values()}
    if len(sizes) != 1:
        raise RError("The columns must have as many pieces as one another in each row.")
    result = kept(tagged(data, keys_of(data)), np.repeat(np.arange(len(data)), sizes.pop()))
    for name, column in pieces.items():
        words = text(itertools.chain.from_iterable(column))
        result = with_item(result, name, type_convert(words) if convert else words)
    return result


@tidyr("unite")
def unite(
    data: Any, col: Symbol, *columns: Selection, sep: str = "_", remove: bool = True, na_rm: bool = False
) -> pd.DataFrame:
    names = names_in(data, columns) if columns else data.columns.tolist()
    parts = [named_column(data, name) for name in names]
    rows = zip(*(part.texts() if na_rm else part.words() for part in parts), strict=True)
    united = text(sep.join(word for word in row if word is not None) for row in rows)
    place = min(map(data.columns.tolist().index, names))
    return _in_place_of(data, {col: united}, place, names if remove else [])


@tidyr("drop_na")
def drop_na(data: Any, *columns: Selection) -> pd.DataFrame:
    return kept(data, np.flatnonzero(complete_cases(select(tagged(data), *columns) if columns else data).values))


@tidyr("fill")
def fill(data: Any, *columns: Selection, direction: str = "down") -> pd.DataFrame:
    passes = {"down": ["ffill"], "up": ["bfill"], "downup": ["ffill", "bfill"], "updown": ["bfill", "ffill"]}
    direction = choose(".direction", direction, list(passes))
    groups = group_codes(data, keys_of(data), sort=False)
    for name in names_in(data, columns):
        column = named_column(data, name)
        source = pd.Series(np.where(column.missing(), np.nan, np.arange(len(data))))
        for step in passes[direction]:
            source = source.groupby(groups).transform(step)
        data = with_item(data, name, column.take(source.fillna(-1).to_numpy(np.intp)))
    return data


@package("tidyr", gives_frame="if given one")("replace_na")
def replace_na(data: Any, replace: Vector) -> Any:
    if isinstance(data, pd.DataFrame):
        for name, value in replace.pairs():
            if name in data.columns:
                data = with_item(data, name, replace_na(named_column(data, name), vec(value)))
        return data
    column = vec(data)
    if column.levels is not None and replace.words()[0] in column.levels:
        replace = column.like([column.levels.index(replace.words()[0]) + 1])
    elif column.kind == "integer" and replace.kind == "double" and float(replace).is_integer():
        replace = replace.but(kind="integer")
    return coalesce(column, replace).but(names=column.names) if column.missing().any() else column


def _crossed(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Every combination of rows, with the first table's changing slowest."""
    sizes = [len(table) for table in tables]
    checked_length(math.prod(sizes))
    picks = np.indices(sizes).reshape(len(sizes), -1)
    columns = [column.take(rows) for table, rows in zip(tables, picks, strict=True) for column in columns_of(table)]
    return tagged(frame_of([name for table in tables for name in table.columns], columns))


def _as_table(name: str, value: Any) -> pd.DataFrame:
    return value if isinstance(value, pd.DataFrame) else frame_of([name], [vec(value)])


def _sorted_distinct(name: str, value: Any) -> pd.DataFrame:
    """A factor gives all its levels."""
    if isinstance(value, Vector) and value.levels is not None:
        value = combined([value.coded()[1], value])
    table = _as_table(name, value)
    table = kept(tagged(table), first_rows(group_codes(table, table.columns, sort=False)))
    return kept(table, ordering(columns_of(table)))


@tidyr("expand_grid", spelled="all")
def expand_grid(*dots: Any, called: Labels = None, **named: Any) -> pd.DataFrame:
    return _crossed([_as_table(*pair) for pair in items(dots, named, called)])


@tidyr("crossing", spelled="all")
def crossing(*dots: Any, called: Labels = None, **named: Any) -> pd.DataFrame:
    return _crossed([_sorted_distinct(*pair) for pair in items(dots, named, called)])


@tidyr("nesting", spelled="all")
def nesting(*dots: Any, called: Labels = None, **named: Any) -> pd.DataFrame:
    columns = dict(items(dots, named, called))
    return _sorted_distinct("", frame_of(columns, [vec(column) for column in columns.values()]))


@tidyr("expand", spelled="all")
def expand(data: pd.DataFrame, /, *dots: Masked, called: Labels = None, **named: Masked) -> pd.DataFrame:
    grids = []
    for _, part in parts_of(data):
        keys = {key: vec(part[key]).take(np.zeros(1, np.intp)) for key in keys_of(data)}
        tables = [_sorted_distinct(name, evaluated(value, part)) for name, value in items(dots, named, called)]
        grids.append(("", _crossed([*itertools.starmap(_as_table, keys.items()), *tables])))
    return tagged(stacked(grids), keys_of(data))


@tidyr("complete", spelled="all")
def complete(
    data: pd.DataFrame, /, *dots: Masked, fill: Vector | None = None, called: Labels = None, **named: Masked
) -> pd.DataFrame:
    grid = expand(data, *dots, called=called, **named)
    for name in grid.columns:  # of the type that holds both the grid's values and the data's
        grid = with_item(grid, name, combined([named_column(data, name).take(np.arange(0)), grid[name]]))
    completed = join(True, True, grid, data)
    return completed if fill is None else replace_na(completed, fill)
