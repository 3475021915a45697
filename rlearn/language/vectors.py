"""Making, rearranging and searching vectors and lists."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.errors import FormulaError
from rlearn.language.dates import as_time, on_one_scale
from rlearn.language.frames import columns_of, row_labels, take_rows
from rlearn.language.indexing import subset
from rlearn.language.properties import as_array, as_vector, length
from rlearn.language.ranks import average_ranks
from rlearn.language.registry import MISSING, base, helper, items, normal, stats, utils
from rlearn.language.series import is_series, rows_at, timed_like
from rlearn.language.strict import is_strict
from rlearn.language.text import collation_key
from rlearn.language.values import (
    Integer,
    Number,
    RError,
    Vector,
    check_lengths,
    checked_length,
    common_kind,
    factor_of,
    is_data,
    is_nan,
    kind_of,
    listed,
    matrix_of,
    recycled,
    vec,
)
from rlearn.random.stream import stream


def joined(pairs: list[tuple[str, Any]], recursive: bool = False, use_names: bool = True) -> Vector:
    """R's `c`, of values with their names."""
    parts = [(name, vec(value) if is_data(value) else listed([value])) for name, value in pairs if value is not None]
    if recursive:
        parts = [(name, _flattened(part, use_names)) for name, part in parts]
    vectors, names = [part for _, part in parts], None
    if use_names and any(name or part.labels is not None for name, part in parts):
        names = [label for name, part in parts for label in _element_names(name, part)]
    if vectors and all(part.levels is not None for part in vectors):
        levels = list(dict.fromkeys(level for part in vectors for level in part.levels or ()))
        codes = pd.Index(levels, dtype=object).get_indexer(np.concatenate([part.texts() for part in vectors]))
        return factor_of(codes, levels, all("ordered" in part.classes for part in vectors), names=names)
    kind = common_kind(vectors)
    plain = (Vector(part.values, part.kind) if part.classes and kind != "list" else part for part in vectors)
    values = np.concatenate([part.converted(kind) for part in plain]) if vectors else np.empty(0)
    is_time = vectors and kind == "double" and (vectors[0].is_time or vectors[0].is_duration)
    return vectors[0].like(values, names=names) if is_time else Vector(values, kind, names=names)


def _flattened(x: Vector, use_names: bool) -> Vector:
    if x.kind != "list" or not all(map(is_data, x.values)):
        return x
    return joined(x.pairs(), True, use_names)


def _element_names(name: str, part: Vector) -> list[str]:
    own = [""] * part.size if part.labels is None else part.labels.tolist()
    if not name:
        return own
    if own == [""]:
        return [name]
    return [f"{name}.{label}" if label else f"{name}{number}" for number, label in enumerate(own, 1)]


@base("c", pure="by row")
def c(*dots: Any, recursive: bool = False, use_names: bool = True, **named: Any) -> Vector:
    if not named and len(kinds := set(map(kind_of, dots))) == 1 and (kind := kinds.pop()):
        return Vector(dots, kind)
    pairs = items(dots, named)
    first = pairs[0][1] if pairs else None
    if isinstance(first, Vector) and first.classes and all(is_data(value) for _, value in pairs):
        parts = on_one_scale([vec(value) for _, value in pairs])
        pairs = [(name, part) for (name, _), part in zip(pairs, parts, strict=True) if part.kind != "NULL"]
    return joined(pairs, recursive, use_names)


@base("list")
def list_(*dots: Any, **named: Any) -> Vector:
    pairs = items(dots, named)
    return listed(
        (value for _, value in pairs), [name for name, _ in pairs] if any(name for name, _ in pairs) else None
    )


@base("unlist")
def unlist(x: Vector, recursive: bool = True, use_names: bool = True) -> Vector:
    if x.kind != "list":
        return x
    flat = joined(x.pairs(), recursive, use_names)
    return flat if flat.levels is not None else flat.but(classes=(), extras={})  # as in R, dates become numbers


@base("append")
def append(x: Vector, values: Any, after: int | None = None) -> Vector:
    cut = x.size if after is None else min(after, x.size)
    return joined([("", x.take(np.arange(cut))), ("", values), ("", x.take(np.arange(cut, x.size)))])


def _ends(first: Any, last: Any) -> tuple[float, int, int]:
    """The start, step and length of `first:last`."""
    ends = [vec(end).converted("double") for end in (first, last)]
    if not all(len(end) and math.isfinite(end[0]) for end in ends):
        raise RError("a:b needs two numbers, but one is missing or empty.")
    start, stop = float(ends[0][0]), float(ends[1][0])
    return start, 1 if stop >= start else -1, checked_length(abs(stop - start) + 1 + 1e-10)


@helper
def colon(first: Any, last: Any) -> Any:
    """R's `first:last`, which includes both ends and can count down."""
    start, step, count = _ends(first, last)
    return normal(Vector(start + step * np.arange(count, dtype=float), "integer" if start.is_integer() else "double"))


@helper
def span(first: Any, last: Any) -> Iterator[Number]:
    """The same, one number at a time, for a loop."""
    start, step, count = _ends(first, last)
    if start.is_integer():
        return map(Integer, range(int(start), int(start) + step * count, step))
    return (Number(start + step * i) for i in range(count))


@helper
def each(x: Any) -> Iterator[Any]:
    """What R's `for` runs over: a vector's or list's elements, a factor's labels, or a frame's columns."""
    x = vec(x)
    return iter(Vector(x.texts(), "character") if x.levels is not None else Vector(x.values, x.kind))


@base("seq_len")
def seq_len(length_out: int) -> Vector:
    return Vector(np.arange(1, checked_length(length_out) + 1), "integer")


@base("seq_along", pure="across rows")
def seq_along(along_with: Any) -> Vector:
    return seq_len(int(length(along_with)))


@base("seq seq.int", pure="by row")
def seq(
    from_: Any = MISSING,
    to: Any = MISSING,
    by: Any = MISSING,
    length_out: float | None = None,
    along_with: Any = MISSING,
) -> Any:
    if is_strict() and (along_with is not MISSING or (from_ is not MISSING and vec(from_).size != 1)):
        raise FormulaError("from must be a single value. To number the rows, use seq_along.")
    if along_with is not MISSING:
        length_out = length(along_with)
    if from_ is not MISSING and is_data(from_) and not isinstance(from_, pd.DataFrame) and vec(from_).is_time:
        return _dates(vec(from_), to, by, length_out)
    if length_out is None and by is MISSING:
        if to is not MISSING:
            return colon(1 if from_ is MISSING else from_, to)
        is_number = length(from_) == 1 and vec(from_).kind in ("integer", "double")
        return colon(1, from_) if is_number else seq_along(from_)
    start, stop, step = (None if x is MISSING else float(vec(x)) for x in (from_, to, by))
    if length_out is not None:
        values = _counted(start, stop, step, checked_length(math.ceil(length_out)))
        whole = step is None and (values % 1 == 0).all() and np.abs(values).max(initial=0) < 2**31
    else:
        values = _stepped(1 if start is None else start, 1 if stop is None else stop, float(vec(by)))
        whole = all(x is MISSING or vec(x).kind == "integer" for x in (from_, by))
    return Vector(values, "integer" if whole else "double")


def _stepped(start: float, stop: float, step: float) -> Floats:
    if start == stop:
        return np.array([start])
    if step == 0 or (stop - start) / step < 0:
        raise FormulaError("by has the wrong sign, or is zero.")
    values = start + step * np.arange(checked_length((stop - start) / step + 1 + 1e-10))
    return np.clip(values, min(start, stop), max(start, stop))


def _counted(start: float | None, stop: float | None, step: float | None, count: int) -> Floats:
    if step is None and start is not None and stop is not None:
        step = (stop - start) / max(1, count - 1)
    step = 1 if step is None else step
    if start is None:
        start = 1 if stop is None else stop - (count - 1) * step
    values = start + step * np.arange(count, dtype=float)
    if stop is not None and count > 1:
        values[-1] = stop
    return values


def _dates(first: Vector, to: Any, by: Any, count: float | None) -> Vector:
    if not isinstance(by, str):
        by = by if by is MISSING else as_time(vec(by), first)
        return first.like(vec(seq(float(first), to if to is MISSING else float(vec(to)), by, count)).values)
    size, _, unit = by.rpartition(" ")
    unit, size = unit.removesuffix("s"), int(size or 1)  # type: ignore[assignment]
    unit = {"sec": "second", "min": "minute", "DSTday": "day"}.get(unit, unit)
    offset = pd.DateOffset(**{"months": 3 * size} if unit == "quarter" else {f"{unit}s": size})
    tick = "D" if first.classes == ("Date",) else "s"
    start = pd.Timestamp(float(first), unit=tick)
    into_month = pd.Timedelta(days=start.day - 1)  # a day that a month lacks runs over into the next, as in R
    end = None if to is MISSING else pd.Timestamp(float(vec(to)), unit=tick) - into_month
    periods = None if count is None else int(count)
    moments = pd.date_range(start - into_month, end, periods=periods, freq=offset) + into_month
    return first.like((moments - pd.Timestamp(0)) / pd.Timedelta(1, tick))


@base("rep rep.int", pure="across rows")
def rep(x: Vector, times: Vector | None = None, length_out: int | None = None, each: int = 1) -> Vector:
    checked_length(x.size * each)
    order = np.repeat(np.arange(x.size), each)
    if length_out is not None:
        return x.take(recycled(order, checked_length(length_out)))
    counts = np.ones(1) if times is None else times.numbers()
    if len(counts) not in (1, len(order)) or not (counts >= 0).all():
        raise RError("times must be one count, or one for each element, and not negative.")
    checked_length(float(counts.sum()) * (len(order) if len(counts) == 1 else 1))
    return x.take(np.tile(order, int(counts[0])) if len(counts) == 1 else np.repeat(order, counts.astype(np.intp)))


@base("rep_len")
def rep_len(x: Vector, length_out: int) -> Vector:
    return rep(x, length_out=length_out).but(names=None)


@base("rev", pure="across rows")
def rev(x: Any) -> Any:
    return subset(x, Vector(np.arange(int(length(x)), 0, -1)))


def _end_places(last: bool, size: int, n: float) -> np.ndarray:
    """A negative `n` says how many to leave out, and NA leaves out none."""
    count = size if math.isnan(n) else int(min(n, size) if n >= 0 else max(size + n, 0))
    return np.arange(size - count, size) if last else np.arange(count)


def _end_columns(last: bool, x: Any, n: float) -> Any:
    is_frame = isinstance(x, pd.DataFrame)
    picked = _end_places(last, x.shape[1] if is_frame else x.dim[1], n)
    part = subset(x, slice(None), Vector(picked + 1), drop=False)
    if last and not is_frame and x.axis(1) is None:
        return part.but(dimnames=(x.axis(0), [f"[,{j + 1}]" for j in picked]))
    return part


def _end(last: bool, x: Any, n: Vector = Vector([6])) -> Any:
    is_table = isinstance(x, pd.DataFrame) or vec(x).is_matrix
    if not 1 <= n.size <= (2 if is_table else 1) or n.missing().all():
        raise RError("n must be one number, or two for the rows and columns of a matrix or a data frame.")
    if n.size == 2:
        x = _end_columns(last, x, n.numbers()[1])
    rows = len(x) if isinstance(x, pd.DataFrame) else vec(x).rows
    picked = _end_places(last, rows, n.numbers()[0])
    if isinstance(x, pd.DataFrame):
        return take_rows(x, picked)
    if is_series(x) and len(picked):
        return timed_like(x, rows_at(x, picked), picked[0])
    if not (x := vec(x)).is_matrix:
        return subset(x, Vector(picked + 1))
    part = subset(x, Vector(picked + 1), slice(None), drop=False)
    if last and x.axis(0) is None and not n.missing()[0]:
        return part.but(dimnames=([f"[{i + 1},]".rjust(len(str(rows)) + 3) for i in picked], x.axis(1)))
    return part


utils("head", gives_frame="if given one")(functools.partial(_end, False))
utils("tail", gives_frame="if given one")(functools.partial(_end, True))


def sort_key(x: Vector) -> np.ndarray:
    """Numbers that sort as the values do."""
    if x.kind == "list":
        x = unlist(x)
    if x.kind != "character":
        return x.values
    codes, words = pd.factorize(x.values)
    ranks = np.argsort(sorted(range(len(words)), key=lambda i: collation_key(words[i])))
    return np.append(ranks, np.nan)[codes]


def ordering(keys: list[Vector], decreasing: Any = False, missing_first: bool = False) -> np.ndarray:
    """Stable, and by default with missing values last."""
    signs = 1 - 2 * recycled(vec(decreasing).values, len(keys))
    columns = [sign * sort_key(key) for sign, key in zip(signs, keys, strict=True)]
    if missing_first:
        columns = [part for column in columns for part in (~np.isnan(column), column)]
    return np.lexsort(columns[::-1])


@base("order sort.list")
def order(*keys: Any, na_last: Any = True, decreasing: Any = False) -> Vector:
    vectors = [vec(key) for key in keys]
    picked = ordering(vectors, decreasing, missing_first=na_last is False)
    if not isinstance(na_last, bool):
        picked = picked[~np.any([key.missing() for key in vectors], axis=0)[picked]]
    return Vector(picked + 1, "integer")


@base("sort sort.int", pure="across rows")
def sort(x: Vector, decreasing: bool = False, na_last: Any = None, index_return: bool = False) -> Any:
    picked = order(x, na_last=na_last, decreasing=decreasing)
    result = subset(x, picked)
    return listed([result, normal(picked)], ["x", "ix"]) if index_return else result


def _ranks(key: np.ndarray, ties_method: str) -> np.ndarray:
    if ties_method in ("last", "random"):
        tie_breakers = -np.arange(len(key)) if ties_method == "last" else stream().uniform(len(key))
        return np.argsort(np.lexsort([tie_breakers, key])) + 1
    return average_ranks(key) if ties_method == "average" else pd.Series(key).rank(method=ties_method).to_numpy()


@base("rank", pure="across rows")
def rank(x: Vector, na_last: Vector = Vector([1], "logical"), ties_method: str = "average") -> Vector:
    """Missing values never tie. They come last, come first, are dropped (NA) or stay missing ("keep")."""
    ties_method = choose("ties.method", ties_method, ("average", "first", "last", "random", "max", "min"))
    placing = choose("na.last", na_last.words()[0], ("TRUE", "FALSE", "NA", "keep"))
    missing, ranks = x.missing(), np.full(x.size, np.nan)
    places = np.arange(missing.sum()) + 1
    ranks[~missing] = _ranks(sort_key(x)[~missing], ties_method)
    if placing == "TRUE":
        ranks[missing] = x.size - len(places) + places
    elif placing == "FALSE":
        ranks += len(places)
        ranks[missing] = places
    ranked = Vector(ranks, "double" if ties_method == "average" else "integer", names=x.labels)
    return ranked.take(np.flatnonzero(~missing)) if placing == "NA" else ranked


def _row_keys(x: Any) -> pd.DataFrame:
    if isinstance(x, pd.DataFrame):
        keys = pd.DataFrame(x).set_axis(range(x.shape[1]), axis=1)
    elif (x := vec(x)).kind == "list" and not x.is_matrix:
        keys = pd.DataFrame({"text": x.texts(), "kind": [vec(part).kind for part in x.values]})
    else:
        keys = pd.DataFrame(x.grid)
    undefined = {name: is_nan(column.to_numpy()) for name, column in keys.items() if column.dtype == float}
    return keys.assign(**{f"{name} is NaN": flags for name, flags in undefined.items() if flags.any()})


@base("duplicated", pure="across rows")
def duplicated(x: Any, *, from_last: bool = False) -> Vector:
    return Vector(_row_keys(x).duplicated(keep="last" if from_last else "first") if length(x) else [], "logical")


@base("anyDuplicated")
def any_duplicated(x: Any) -> Integer:
    return Integer(next(iter(np.flatnonzero(duplicated(x).values) + 1), 0))


@base("unique", pure="across rows", gives_frame="if given one")
def unique(x: Any, *, from_last: bool = False) -> Any:
    first = np.flatnonzero(duplicated(x, from_last=from_last).values == 0)
    if isinstance(x, pd.DataFrame):
        return take_rows(x, first)
    x = vec(x)
    return subset(x, Vector(first + 1), slice(None), drop=False) if x.is_matrix else x.like(x.values[first])


def _matched(x: Vector, table: Vector) -> np.ndarray:
    if x.is_textual and x.size > 100:  # each word is looked up once
        codes, pool = x.coded()
        return _first_places(pool.take(np.arange(pool.size + 1)), table)[codes]
    return _first_places(x, table)


def _first_places(x: Vector, table: Vector) -> np.ndarray:
    textual = any(v.values.dtype == object or v.levels is not None for v in (x, table))
    as_text = textual or is_nan(x.values).any() or is_nan(table.values).any()
    both = np.concatenate([side.texts() if as_text else side.values for side in (table, x)])
    codes = pd.factorize(both, use_na_sentinel=False)[0]
    first = np.full(len(both) + 1, -1)
    first[codes[: table.size][::-1]] = np.arange(table.size)[::-1]
    return first[codes[table.size :]]


@base("match", pure="by row")
def match(x: Vector, table: Vector, nomatch: float = math.nan) -> Vector:
    found = _matched(x, table)
    return Vector(np.where(found < 0, nomatch, found + 1), "integer")


@base("is.element", pure="by row")
def is_element(el: Vector, table: Vector) -> Vector:
    return Vector(_matched(el, table) >= 0, "logical")


@helper
def is_in(x: Any, table: Any) -> Any:
    """R's `%in%`."""
    return normal(is_element(vec(x), vec(table)))


@base("union")
def union(x: Vector, y: Vector) -> Any:
    if (x.levels is None) != (y.levels is None):
        x, y = as_vector(x), as_vector(y)
    return unique(c(x, y))


base("intersect")(lambda x, y: unique(subset(x, is_in(x, y))))
base("setdiff")(lambda x, y: unique(subset(x, Vector(_matched(vec(x), vec(y)) < 0, "logical"))))
base("setequal")(lambda x, y: bool(vec(is_in(x, y)).values.all() and vec(is_in(y, x)).values.all()))


@base("which", pure="across rows")
def which(x: Vector, arr_ind: bool = False) -> Vector:
    if x.kind not in ("logical", "NULL"):
        raise RError("which needs TRUE and FALSE values.")
    found = np.flatnonzero(x.values == 1)
    if arr_ind and x.is_matrix:
        cells = np.column_stack(np.unravel_index(found, x.grid.shape, order="F"))
        return matrix_of(
            cells + 1, "integer", None if (rows := x.axis(0)) is None else rows[cells[:, 0]], ["row", "col"]
        )
    return _places(x, found)


def _places(x: Vector, found: Any) -> Vector:
    return Vector(np.add(found, 1), "integer", names=None if x.labels is None else x.labels[found])


def _which_extreme(find: Any, x: Vector) -> Vector:
    values = x.converted("double")
    return _places(x, [] if np.isnan(values).all() else [find(values)])


base("which.max")(functools.partial(_which_extreme, np.nanargmax))
base("which.min")(functools.partial(_which_extreme, np.nanargmin))


@base("ifelse", pure="by row")
def ifelse(test: Any, yes: Vector, no: Vector) -> Vector:
    test = as_array(test)
    check_lengths(test, yes, no)
    if is_strict() and test.size == 1:
        test = test.take(np.zeros(max(yes.size, no.size), dtype=np.intp))
    truth = test.converted("logical")
    branches = [(truth == 1, Vector(yes.values, yes.kind)), (truth == 0, Vector(no.values, no.kind))]
    # A model's variable has one type, whichever rows are at hand.
    used = [(rows, branch) for rows, branch in branches if is_strict() or rows.any()]
    kind = common_kind([Vector([], "logical"), *(branch for _, branch in used)])
    values = np.full(test.size, None if kind in ("character", "list") else np.nan)
    for rows, branch in used:
        values[rows] = (
            branch.converted(kind)[0]
            if branch.size == 1 and kind != "list"
            else recycled(branch.converted(kind), test.size)[rows]
        )
    return test.shaped(values, kind)


@stats("complete.cases")
def complete_cases(*parts: Any) -> Vector:
    columns = [column for x in parts for column in (columns_of(x) if isinstance(x, pd.DataFrame) else [vec(x)])]
    missing = [c.missing().reshape(c.rows, -1, order="F").any(axis=1) for c in columns if c.size]
    return Vector(~np.any(missing, axis=0) if missing else [], "logical")


@stats("na.omit na.exclude", gives_frame="if given one")
def na_omit(object: Any) -> Any:
    complete = complete_cases(object)
    if complete.values.all():
        return object
    if isinstance(object, pd.DataFrame):
        kept = take_rows(object, np.flatnonzero(complete.values))
        dropped = np.flatnonzero(complete.values == 0)
        kept.attrs = kept.attrs | {"omitted": _Omitted(dropped + 1, row_labels(object)[dropped])}
        return kept
    x = vec(object)
    if is_series(x):
        return _trimmed(x, complete.values == 1)
    rest = vec(subset(x, complete, slice(None), drop=False) if x.is_matrix else subset(x, complete))
    places = _places(x, np.flatnonzero(complete.values == 0))
    return rest.but(extras=rest.extras | {"na.action": places.but(classes=("omit",))})


def _trimmed(x: Vector, is_complete: np.ndarray) -> Vector:
    """A series may lose its ends, but no time within."""
    rows = np.flatnonzero(is_complete)
    if not len(rows) or rows[-1] - rows[0] >= len(rows):
        raise RError("The series has missing values between its ends, which cannot be left out.")
    kept = timed_like(x, rows_at(x, rows), rows[0])
    omitted = Vector(np.flatnonzero(~is_complete) + 1, "integer", classes=("omit",))
    return kept.but(extras=kept.extras | {"na.action": omitted})


class _Omitted(Vector):
    """The rows that `na.omit` left out of a frame. pandas would copy them with every operation."""

    def __init__(self, numbers: np.ndarray, names: np.ndarray) -> None:
        super().__init__(numbers, "integer", names=names, classes=("omit",))

    def __deepcopy__(self, _: Any) -> "_Omitted":
        return self

    def __eq__(self, other: object) -> bool:
        return self is other


@base("rle")
def rle(x: Vector) -> Vector:
    """A value has the name of its run's last element, and a length that of the next run's first."""
    is_last = (x.values[1:] != x.values[:-1]) | x.missing()[1:]
    ends = np.flatnonzero(np.append(is_last, True)[: x.size])
    following = None if x.names is None else np.append(x.names, "")[ends + 1]
    lengths = Vector(np.diff(ends, prepend=-1), "integer", names=following)
    return listed([normal(lengths), normal(x.take(ends))], ["lengths", "values"], classes=("rle",))
