"""dplyr's functions of vectors: choices, ranks and shifts."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.assigning import replaced
from rlearn.language.factors import factor
from rlearn.language.frames import frame_of
from rlearn.language.operators import binary
from rlearn.language.registry import items
from rlearn.language.text import to_number
from rlearn.language.values import NA, Integer, RError, Vector, labelled_factor, recycled, text, vec
from rlearn.language.vectors import complete_cases, duplicated, is_element
from rlearn.r.tidyverse.groups import c_order, combined, dplyr
from rlearn.r.tidyverse.verbs import n


def first_that_holds(cases: Sequence[tuple[np.ndarray, Any]], default: Any) -> Vector:
    """For each row, the value of the first case whose test is true."""
    values = [vec(value) for _, value in cases] + [vec(default)]
    lengths = {len(test) for test, _ in cases} | {value.size for value in values}
    if len(lengths - {1}) > 1:
        raise RError(f"The tests and values must have one length, not {' and '.join(map(str, sorted(lengths)))}.")
    size = min(lengths - {1}, default=1)
    starts = np.cumsum([0, *(value.size for value in values)])
    places = [start + np.arange(size) % max(value.size, 1) for start, value in zip(starts, values, strict=False)]
    chosen = np.select([recycled(test, size) for test, _ in cases], places[:-1], places[-1]) if cases else places[-1]
    return combined(values).take(chosen)


@dplyr("case_when")
def case_when(*cases: Any, default: Any = NA) -> Vector:
    """The porter writes each `test ~ value` as a pair."""
    return first_that_holds([(vec(test).values == 1, value) for test, value in cases], default)


@dplyr("case_match")
def case_match(x: Vector, *cases: Any, default: Any = NA) -> Vector:
    return first_that_holds([(is_element(x, vec(old)).values == 1, new) for old, new in cases], default)


@dplyr("if_else")
def if_else(condition: Vector, true: Any, false: Any, missing: Any = NA) -> Vector:
    return first_that_holds([(condition.values == 1, true), (condition.values == 0, false)], missing)


@dplyr("coalesce")
def coalesce(*values: Any) -> Vector:
    return first_that_holds([(~vec(value).missing(), value) for value in values], NA)


@dplyr("na_if")
def na_if(x: Vector, y: Vector) -> Vector:
    return first_that_holds([(vec(binary("==", x, y)).values == 1, NA)], x)


@dplyr("recode")
def recode(x: Any, /, *dots: Any, default: Any = None, missing: Any = None, **named: Any) -> Vector:
    """A value that is not named stays if it is of the same type as the new ones, and otherwise becomes NA."""
    x = vec(x)
    pairs = [(old or str(number), new) for number, (old, new) in enumerate(items(dots, named), 1)]
    is_text = any(vec(new).kind == "character" for _, new in pairs)
    if x.levels is not None and is_text:
        levels = recode(text(x.levels), dict(pairs), default=default)
        return labelled_factor(x.coded()[0], levels.values)
    if default is None:
        default = x if is_text == x.is_textual else NA
    if x.kind == "double" and x.is_plain:
        cases = [(x.values == to_number(old), new) for old, new in pairs]
    else:
        words = x.texts()
        cases = [(words == old, new) for old, new in pairs]
    return first_that_holds([*cases, (x.missing(), NA if missing is None else missing)], default)


@dplyr("recode_factor")
def recode_factor(x: Any, /, *dots: Any, default: Any = None, ordered: bool = False, **named: Any) -> Vector:
    recoded = recode(x, *dots, default=default, **named)
    levels = combined([*(new for _, new in items(dots, named)), recoded]).texts()
    return factor(text(recoded.texts()), text(pd.unique(levels[pd.notna(levels)])), ordered=ordered)


def _ranks(method: Any, x: Vector) -> Vector:
    return Vector(pd.Series(c_order(x)).rank(method=method).to_numpy(), "integer")


def _known(x: Vector) -> int:
    return int(np.count_nonzero(~x.missing()))


dplyr("min_rank")(functools.partial(_ranks, "min"))
dplyr("dense_rank")(functools.partial(_ranks, "dense"))
dplyr("percent_rank")(lambda x: Vector((_ranks("min", vec(x)).values - 1) / (_known(vec(x)) - 1)))
dplyr("cume_dist")(lambda x: Vector(_ranks("max", vec(x)).values / _known(vec(x))))


@dplyr("row_number")
def row_number(x: Vector | None = None) -> Vector:
    return Vector(np.arange(1, n() + 1), "integer") if x is None else _ranks("first", x)


@dplyr("ntile")
def ntile(x: Vector, n: int) -> Vector:
    """Groups whose sizes differ by one at most, with the larger ones first."""
    if n < 1:
        raise RError("ntile needs at least one group.")
    size, larger = divmod(_known(x), n)
    ends = np.cumsum(size + (np.arange(n) < larger))
    return Vector(np.where(x.missing(), np.nan, np.searchsorted(ends, row_number(x).values) + 1), "integer")


@dplyr("n_distinct")
def n_distinct(*columns: Any, na_rm: bool = False) -> Integer:
    rows = columns[0]
    if len(columns) > 1:
        rows = frame_of(map(str, range(len(columns))), [vec(column) for column in columns])
    is_new = duplicated(rows).values == 0
    return Integer(np.count_nonzero(is_new & (complete_cases(rows).values == 1) if na_rm else is_new))


def _nth(n: int, x: Any, order_by: Vector | None = None, default: Any = NA, na_rm: bool = False) -> Any:
    if isinstance(x, pd.DataFrame):
        raise RError("first, last and nth take a column here. For a row of a frame, use slice.")
    x = vec(x)
    rows = np.arange(x.size) if order_by is None else np.argsort(c_order(order_by), kind="stable")
    if na_rm:
        rows = rows[~x.missing()[rows]]
    if not 0 < abs(n) <= len(rows):
        return combined([x.take(rows[:0]), default])
    return x.element(rows[n - 1 if n > 0 else n])


dplyr("first")(functools.partial(_nth, 1))
dplyr("last")(functools.partial(_nth, -1))


@dplyr("nth")
def nth(x: Any, n: int, order_by: Vector | None = None, default: Any = NA, na_rm: bool = False) -> Any:
    return _nth(n, x, order_by, default, na_rm)


dplyr("between")(lambda x, left, right: binary("&", binary(">=", x, left), binary("<=", x, right)))
dplyr("near")(lambda x, y, tol=2**-26: Vector(np.abs(vec(binary("-", x, y)).values)) < tol)
dplyr("cummean")(lambda x: Vector(np.cumsum(vec(x).numbers()) / np.arange(1, vec(x).size + 1)))


def _shifted(sign: int, x: Vector, n: int = 1, default: Any = NA) -> Any:
    if n < 0:
        raise RError("n must not be negative. lag and lead shift in opposite directions.")
    source = np.arange(x.size) + sign * n
    return replaced(x.like(x.take(source).values), (Vector((source < 0) | (source >= x.size), "logical"),), default)


dplyr("lag")(functools.partial(_shifted, -1))
dplyr("lead")(functools.partial(_shifted, 1))
