"""Functions applied to several columns: `across`, and the verbs that end in _at, _if and _all."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rlearn.language.frames import columns_of, frame_of
from rlearn.language.looping import as_function
from rlearn.language.operators import binary
from rlearn.language.registry import Selection
from rlearn.language.values import Vector, vec
from rlearn.r.frames.selecting import new_names, where_of
from rlearn.r.session.variables import Mask
from rlearn.r.tidyverse.groups import combined, dplyr, keys_of, names_in, tagged, verb
from rlearn.r.tidyverse.verbs import current_mask, mutate, rename_with, select, summarise

Verb: TypeAlias = Callable[..., pd.DataFrame]


def _chosen(data: pd.DataFrame, cols: Any) -> dict[str, str]:
    """Among the columns that are not keys of groups. Each comes with the name that the selection gives it."""
    others = data.drop(columns=list(keys_of(data)))
    changes = {others.columns[position]: new for position, new in new_names(others, [("", cols)])}
    return {name: changes.get(name, name) for name in (others.columns if cols is None else names_in(others, cols))}


def _visible(mask: Mask) -> pd.DataFrame:
    """What a selection looks at: the columns, and the summaries made so far, recycled to one length."""
    if not mask.added:
        return mask.data
    columns = dict(vec(mask.data).pairs()) | {name: vec(value) for name, value in mask.added.items()}
    rows = np.arange(max(column.size for column in columns.values()))
    return frame_of(columns, [column.take(rows % max(column.size, 1)) for column in columns.values()], like=mask.data)


def _functions(fns: Any) -> list[tuple[str, Callable[..., Any]]]:
    pairs = fns.pairs() if isinstance(fns, Vector) else [("", fns)]
    return [(name, as_function(function)) for name, function in pairs]


def _applied(function: Callable[..., Any], column: str, *more: Any, **options: Any) -> Vector:
    return vec(function(current_mask()[column], *more, **options))


@dplyr("across")
def across(cols: Selection = None, fns: Any = None, *more: Any, names: str | None = None, **options: Any) -> Any:
    functions = _functions((lambda x: x) if fns is None else fns)
    template = names or ("{.col}_{.fn}" if isinstance(fns, Vector) else "{.col}")
    columns = {}
    for column, stem in _chosen(_visible(current_mask()), cols).items():
        for number, (label, function) in enumerate(functions, 1):
            name = template.replace("{.fn}", label or str(number)).replace("{fn}", label or str(number))
            name = name.replace("{.col}", stem).replace("{col}", stem)
            columns[name] = _applied(function, column, *more, **options)
    return frame_of(columns, list(columns.values()))


@dplyr("pick")
def pick(*cols: Selection) -> pd.DataFrame:
    return tagged(across(list(cols)))


@dplyr("c_across")
def c_across(cols: Selection) -> Vector:
    return combined(columns_of(across(cols)))


def _tested(operator: str, cols: Selection, fns: Any) -> Any:
    return functools.reduce(functools.partial(binary, operator), columns_of(across(cols, fns)), operator == "&")


dplyr("if_any")(functools.partial(_tested, "|"))
dplyr("if_all")(functools.partial(_tested, "&"))


def _scoped_at(action: Verb, tbl: pd.DataFrame, vars: Selection, funs: Any, *more: Any, **options: Any) -> Any:
    """Unlike `across`, these go function by function, and name the results as briefly as they can."""
    columns, functions = _chosen(tbl, vars), _functions(funs)
    expressions = {}
    for number, (label, function) in enumerate(functions, 1):
        label = label or (f"fn{number}" if len(functions) > 1 else "")
        for column in columns:
            name = f"{column}_{label}" if label and len(columns) > 1 else label or column
            expressions[name] = functools.partial(_applied, function, column, *more, **options)
    return action(tbl, lambda _: frame_of(expressions, [value() for value in expressions.values()]))


def _scoped_if(action: Verb, tbl: pd.DataFrame, predicate: Any, funs: Any, *more: Any, **options: Any) -> Any:
    return _scoped_at(action, tbl, where_of(predicate), funs, *more, **options)


def _scoped_all(action: Verb, tbl: pd.DataFrame, funs: Any, *more: Any, **options: Any) -> Any:
    return _scoped_at(action, tbl, None, funs, *more, **options)


_SCOPES: dict[str, Verb] = {"at": _scoped_at, "if": _scoped_if, "all": _scoped_all}
for _suffix, _scoped in _SCOPES.items():
    verb(f"mutate_{_suffix}")(functools.partial(_scoped, mutate))
    verb(f"summarise_{_suffix} summarize_{_suffix}")(functools.partial(_scoped, summarise))
verb("select_if")(lambda tbl, predicate: select(tbl, where_of(predicate)))
verb("rename_all")(lambda tbl, funs: rename_with(tbl, _functions(funs)[0][1]))


@verb("rename_at")
def rename_at(tbl: pd.DataFrame, vars: Selection, funs: Any) -> pd.DataFrame:
    return rename_with(tbl, _functions(funs)[0][1], vars)


@verb("group_by_at")
def group_by_at(tbl: pd.DataFrame, vars: Selection) -> pd.DataFrame:
    return tagged(tbl, names_in(tbl, vars))
