"""Base R's ways to pick from, add to and group data frames."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.errors import FormulaError, warn
from rlearn.language import indexing
from rlearn.language.assigning import replaced, with_item
from rlearn.language.frames import row_labels, to_column
from rlearn.language.looping import as_function
from rlearn.language.properties import names
from rlearn.language.registry import (
    Masked,
    Selection,
    base,
    helper,
    items,
    normal,
    stats,
)
from rlearn.language.series import is_series
from rlearn.language.values import RError, Vector, listed, vec
from rlearn.language.vectors import c
from rlearn.r.exchange import to_frame, to_series
from rlearn.r.frames.selecting import selected
from rlearn.r.session.variables import evaluated
from rlearn.r.statistics.series import aggregated
from rlearn.syntax.nodes import Name, Node
from rlearn.syntax.parser import parse


def true_rows(condition: Any, size: int) -> np.ndarray:
    truth = vec(condition)
    if truth.kind != "logical":
        raise RError("The condition must be TRUE or FALSE for each row.")
    found = indexing.positions(truth, size)
    return found[found >= 0]


@base("subset", gives_frame="if given one")
def subset(x: Any, subset: Masked = True, select: Selection = None, drop: bool = False, **named: Masked) -> Any:
    if named:
        name = next(iter(named))
        warn(f"subset ignores {name} = ..., as in R. To compare, write {name} == ...")
    if not isinstance(x, pd.DataFrame) and not vec(x).is_matrix:
        return vec(x).take(true_rows(evaluated(subset, None), vec(x).size))
    rows = Vector(true_rows(evaluated(subset, x if isinstance(x, pd.DataFrame) else None), len(to_frame(x))) + 1)
    columns = True if select is None else Vector(np.add(selected(to_frame(x), select), 1))
    return indexing.subset(x, rows, columns, drop=drop)


@helper
def within(data: Any, *dots: Masked, **named: Masked) -> Any:
    """R's `within`, of assignments in order. As in R, new columns come last to first."""
    old = vec(names(data)).words()
    assigned: dict[str, Any] = {}  # as they were given: a single value fills its column only at the end
    for name, expression in items(dots, named):
        assigned[name] = evaluated(expression, data, assigned)
        if isinstance(data, pd.DataFrame):
            data = with_item(data, name, assigned[name])
        else:  # a list keeps a NULL
            data = replaced(data, (name,), listed([assigned[name]]))
    now = vec(names(data)).words()
    kept = sum(name in old for name in now)
    order = np.array([*range(kept), *range(len(now) - 1, kept - 1, -1)], int)
    return normal(data.take(order, axis=1)) if isinstance(data, pd.DataFrame) else vec(data).take(order)


@base("transform", gives_frame="always", lacks="stringsAsFactors check.names row.names")
def transform(data: Any, /, *dots: Masked, **named: Masked) -> pd.DataFrame:
    data = to_frame(data)
    for name, value in [(name, evaluated(expression, data)) for name, expression in items(dots, named)]:
        data = with_item(data, name, value)
    return data


class _SpelledRows(np.ndarray):
    """A subset that a Call block shows as the script wrote it."""

    called: str

    def r_expression(self) -> Node:
        try:
            return parse(self.called)
        except FormulaError:  # more than a formula can hold, such as a function's definition
            return Name("subset")

    def copy(self, order: Any = "C") -> Any:
        """A model keeps a copy, which is a plain array so that it can be stored."""
        return np.array(self, order=order)


@helper
def rows(subset: Any, data: Any = None, called: str | None = None) -> Any:
    """A model's `subset=` as rlearn takes it: TRUE, FALSE and NA, or positions from 0. `called` is its R source."""
    chosen = _chosen_rows(subset, data)
    if called is None:
        return chosen
    spelled = np.asarray(chosen).view(_SpelledRows)
    spelled.called = called
    return spelled


@helper
def data_of(model: Any) -> Any:
    """All the data that a model was given, among whose columns `update` reads `subset` and `weights`."""
    request = getattr(getattr(model, "training", None), "request", None)
    return None if request is None else normal(request.data)


def _chosen_rows(subset: Any, data: Any) -> Any:
    x = vec(evaluated(subset, data))
    if x.kind == "logical":
        size = x.size if data is None else len(data)
        flags = np.isin(np.arange(size), true_rows(x, size))
        return pd.arrays.BooleanArray(flags, np.resize(x.missing(), size)) if x.missing().any() else flags
    if data is None and (x.kind == "character" or (x.values < 0).any()):
        raise RError("A subset by exclusion or by name needs the model's data argument.")
    return indexing.positions(x, 0 if data is None else len(data), lambda: row_labels(data))


@stats("aggregate", gives_frame="if given one", lacks="na.action drop simplify")
def aggregate(
    x: Any, by: Any = None, fun: Any = None, *more: Any, data: Any = None, subset: Masked = None, **options: Any
) -> Any:
    if is_series(x) and (by is None or vec(by).kind != "list"):
        per_unit = float(vec(options.pop("nfrequency", 1 if by is None else by)))
        of_run = as_function("sum" if fun is None else fun)
        return aggregated(x, per_unit, lambda run: of_run(run, *more, **options))
    if data is not None and fun is None:
        by, fun = None, by
    if isinstance(by, str) and not isinstance(x, str):  # the data come first, as from a pipe
        x, by = by, x
    function = as_function(fun)

    def statistic(column: pd.Series) -> Any:
        result = vec(function(normal(column), *more, **options))
        if result.size == 1 and (result.is_time or result.is_duration):
            return _Timed(result)
        series = to_series(result)
        if result.size == 1:
            return series.iloc[0]
        return series if result.labels is None else series.set_axis(result.labels)

    if isinstance(x, str):
        frame = to_frame(by if data is None else data)
        return _with_times(
            rlearn.aggregate(x, frame, statistic, subset=None if subset is None else rows(subset, frame))
        )
    if subset is not None:
        raise RError("aggregate takes subset only with a formula.")
    groups = {name or f"Group.{i}": to_series(group) for i, (name, group) in enumerate(vec(by).pairs(), 1)}
    values = to_frame(x) if isinstance(x, pd.DataFrame) or vec(x).is_matrix else to_series(x)
    return _with_times(rlearn.aggregate(values, groups, statistic))


@dataclass(frozen=True)
class _Timed:
    """Takes a date or a duration through pandas, with its class and units."""

    value: Vector


def _with_times(frame: pd.DataFrame) -> pd.DataFrame:
    for place, (_, column) in enumerate(frame.items()):
        if isinstance(column.iloc[0], _Timed):
            frame.isetitem(place, to_column(c(*(cell.value for cell in column))))
    return frame


@stats("na.pass")
def na_pass(object: Any) -> Any:
    return object
