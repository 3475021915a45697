"""Names, dimensions, classes and types, and the conversions between them."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.frames import arrays_of, columns_of, frame_as_matrix, frame_of, has_row_names, index_of, row_labels
from rlearn.language.host import Formula, host
from rlearn.language.indexing import field
from rlearn.language.periods import is_period, period_seconds
from rlearn.language.registry import base, items, stats
from rlearn.language.values import (
    Integer,
    RError,
    Vector,
    checked_length,
    is_data,
    is_nan,
    listed,
    record_of,
    text,
    vec,
)

_MODES = {"numeric": "double"} | {kind: kind for kind in ("logical", "integer", "double", "character", "list")}
_DIFFERENT = "The values or their attributes differ"
_OLD_ATTRIBUTES = {".Names": "names", ".Dim": "dim", ".Dimnames": "dimnames", ".Label": "levels"}


def as_array(x: Any) -> Vector:
    """A frame as a matrix, and anything else as it is."""
    return frame_as_matrix(x) if isinstance(x, pd.DataFrame) else vec(x)


def _text_or_null(labels: Any) -> Vector | None:
    return None if labels is None else text(labels)


def _as_data(x: Any) -> Any:
    """A report, such as an analysis of variance, as the frame or matrix that it is in R."""
    return x if is_data(x) or callable(x) else host.as_data(x)


@base("length", pure="summary")
def length(x: Any) -> Integer:
    x = _as_data(x)
    if isinstance(x, pd.DataFrame):
        return Integer(x.shape[1])
    if isinstance(x, Vector) and "Surv" in x.classes:
        return Integer(x.rows)
    if is_data(x) or isinstance(x, Formula):
        return Integer(vec(x).size)
    return Integer(1 if callable(x) else len(host.field_names(x)))


@base("lengths")
def lengths(x: Vector) -> Vector:
    return Vector([length(part) for part in x], "integer", names=x.names)


@base("length<-")
def set_length(x: Vector, value: int) -> Vector:
    return x.take(np.arange(checked_length(value)))


@base("names")
def names(x: Any) -> Vector | None:
    if isinstance(x, pd.DataFrame):
        return text(x.columns)
    return _text_or_null(vec(x).labels if is_data(x) else host.field_names(x))


@base("names<- setNames", gives_frame="if given one")
def set_names(x: Any, value: Vector) -> Any:
    count = int(length(x))
    if value.size > count:
        raise RError(f"There are {value.size:,} names for {count:,} elements.")
    labels = None if value.kind == "NULL" else [*value.texts(), *[None] * (count - value.size)]
    if isinstance(x, pd.DataFrame):
        return frame_of(labels or [""] * count, arrays_of(x), x.index, x)
    x = vec(x)
    return x.but(dimnames=(labels,)) if len(x.dim or ()) == 1 else x.but(names=labels)


@base("unname")
def unname(obj: Any) -> Any:
    return (
        set_names(obj, vec(None))
        if isinstance(obj, pd.DataFrame)
        else vec(obj).but(names=None, dimnames=None, titles=None)
    )


def shape(x: Any) -> tuple[int, ...] | None:
    x = _as_data(x)
    if isinstance(x, pd.DataFrame):
        return x.shape
    return vec(x).dim if is_data(x) else None


@base("dim")
def dim(x: Any) -> Vector | None:
    return None if shape(x) is None else Vector(shape(x), "integer")


@base("dim<-")
def set_dim(x: Vector, value: Vector) -> Vector:
    extents = tuple(map(int, value.values)) or None
    if extents and math.prod(extents) != x.size:
        raise RError(f"The dimensions {extents} do not hold {x.size:,} values.")
    return x.but(dim=extents, dimnames=None, titles=None, names=None)


def _extent(axis: int, of_vectors: bool, x: Any) -> Integer | None:
    extents = shape(x) or ()
    if len(extents) > axis:
        return Integer(extents[axis])
    return (length(x), Integer(1))[axis] if of_vectors else None


def _axis_names(axis: int, x: Any) -> Vector | None:
    x = _as_data(x)
    if isinstance(x, pd.DataFrame):
        return text(x.columns if axis else row_labels(x))
    return _text_or_null(vec(x).axis(axis)) if len(shape(x) or ()) > axis else None


def _set_axis_names(axis: int, x: Any, value: Vector) -> Any:
    x = _as_data(x)
    if isinstance(x, pd.DataFrame) and axis:
        return set_names(x, value)
    extents = shape(x) or ()
    if len(extents) <= axis or value.size not in (0, extents[axis]):
        raise RError(
            f"{value.size:,} names do not fit the {('rows', 'columns')[axis]} of a value of dimensions {extents}."
        )
    if isinstance(x, pd.DataFrame):
        if len(set(value.texts())) < value.size:
            raise RError("A frame's row names must be distinct.")
        return x.set_axis(index_of(value.texts()) if value.size else pd.RangeIndex(len(x)))
    return x.but(dimnames=[value.texts() if i == axis else x.axis(i) for i in range(len(extents))])


for _axis, (_count, _labels) in enumerate((("nrow", "rownames row.names"), ("ncol", "colnames"))):
    base(_count)(functools.partial(_extent, _axis, False))
    base(_count.upper())(functools.partial(_extent, _axis, True))
    base(_labels)(functools.partial(_axis_names, _axis))
    base(" ".join(f"{name}<-" for name in _labels.split()), gives_frame="if given one")(
        functools.partial(_set_axis_names, _axis)
    )


@base("dimnames")
def dimnames(x: Any) -> Vector | None:
    x = _as_data(x)
    if isinstance(x, pd.DataFrame):
        return listed([_axis_names(0, x), _axis_names(1, x)])
    return None if (x := vec(x)).dimnames is None else listed(map(_text_or_null, x.dimnames), x.titles)


@base("dimnames<-", gives_frame="if given one")
def set_dimnames(x: Any, value: Vector) -> Any:
    if isinstance(x, pd.DataFrame):
        return _set_axis_names(0, set_names(x, vec(value.values[1])), vec(value.values[0]))
    labels = [None if part is None else vec(part).texts() for part in value.values]
    if labels and any(
        n is not None and len(n) != size for n, size in zip(labels, x.dim or [-1] * len(labels), strict=False)
    ):
        raise RError(f"The dimnames do not fit the dimensions {x.dim}.")
    labels += [None] * (len(x.dim or ()) - len(labels))
    return x.but(dimnames=labels if value.size else None, titles=None if value.names is None else tuple(value.names))


@base("class")
def class_(x: Any) -> Vector:
    if isinstance(x, pd.DataFrame):
        grouped = ["grouped_df"] if x.attrs.get("groups") else []
        tibble = ["tbl_df", "tbl"] if x.attrs.get("tibble") else []
        return text([*grouped, *tibble, "data.frame"])
    if isinstance(x, Formula):
        return text(x.classes)
    if not is_data(x):
        return text(["function"] if callable(x) else host.class_of(x))
    x = vec(x)
    if x.classes:
        return text(x.classes)
    if x.dim:
        return text(["matrix", "array"] if x.is_matrix else ["array"])
    return text(["numeric" if x.kind == "double" else x.kind])


@base("class<-")
def set_class(x: Vector, value: Vector) -> Vector:
    if value.size == 1 and value.values[0] in _MODES:
        return x.but(x.converted(kind := _MODES[value.values[0]]), kind, classes=(), levels=None)
    return x.but(classes=tuple(value.values))


@base("unclass", pure="by row")
def unclass(x: Any) -> Vector:
    x = vec(x) if is_data(x) else host.parts_of(x)
    return x.but(classes=(), levels=None, extras=x.extras | ({} if x.levels is None else {"levels": text(x.levels)}))


@base("inherits")
def inherits(x: Any, what: Vector) -> bool:
    return bool({*class_(x).values} & {*what.values})


@base("typeof")
def typeof(x: Any) -> str:
    if is_data(x):
        return vec(x).kind
    if isinstance(x, Formula):
        return "language"
    return "closure" if callable(x) else "list"


@base("mode")
def mode(x: Any) -> str:
    kind = typeof(x)
    return {"integer": "numeric", "double": "numeric", "closure": "function", "language": "call"}.get(kind, kind)


@base("attributes")
def attributes(x: Any) -> Vector | None:
    if isinstance(x, pd.DataFrame):
        numbered = x.index.dtype.kind == "i" or not has_row_names(x)
        rows = Vector(x.index + 1, "integer") if numbered else _axis_names(0, x)
        later = {"class": class_(x), "row.names": rows}
        return record_of({"names": names(x)} | (dict(reversed(later.items())) if has_row_names(x) else later))
    if isinstance(x, Formula):
        return record_of(x.attributes | {"class": text(x.classes)})
    if not is_data(x):
        return record_of({"names": names(x), "class": class_(x), **host.attributes_of(x)})
    x = vec(x)
    found = {"names": _text_or_null(x.names), "dim": dim(x), "dimnames": dimnames(x), "levels": _text_or_null(x.levels)}
    own_class = {"class": text(x.classes) if x.classes else None}
    found |= own_class | x.extras if x.is_time or x.is_duration else x.extras | own_class
    present = {name: value for name, value in found.items() if value is not None and name != "source"}
    return record_of(present) if present else None


def stored_attributes(x: Any) -> dict[str, Any]:
    """As R writes them out, with the row names 1 to n in their short form."""
    found = dict(vec(attributes(x)).pairs())
    if isinstance(x, pd.DataFrame) and np.array_equal(vec(found["row.names"]).values, np.arange(len(x)) + 1):
        found["row.names"] = Vector([np.nan, -len(x)], "integer")
    return found


@base("attr")
def attr(x: Any, which: str) -> Any:
    return field(attributes(x), which)


@base("attr<-", gives_frame="if given one")
def set_attr(x: Any, which: str, value: Any) -> Any:
    setters: dict[str, Any] = {"names": set_names, "dim": set_dim, "dimnames": set_dimnames, "class": set_class}
    if which in setters:
        return setters[which](x if isinstance(x, pd.DataFrame) and "names" in which else vec(x), vec(value))
    if which == "levels" and isinstance(x, Vector) and x.kind == "integer":
        return x.but(levels=tuple(vec(value).words()))
    if isinstance(x, pd.DataFrame) or which == "levels":
        raise RError(f"The attribute {which!r} cannot be set on this value.")
    extras = vec(x).extras | {which: value}
    return vec(x).but(extras={name: held for name, held in extras.items() if held is not None})


@base("structure")
def structure(data: Any, /, *dots: Any, **named: Any) -> Any:
    given = {_OLD_ATTRIBUTES.get(name, name): value for name, value in items(dots, named)}
    if "data.frame" in vec(given.get("class")).values.tolist() and not isinstance(data, pd.DataFrame):
        columns, rows = vec(data), vec(given.get("row.names"))
        labels = None if rows.missing().any() or not rows.size else index_of(rows.texts())
        frame = frame_of(vec(given.get("names", names(data))).values, [vec(part) for part in columns.values], labels)
        frame.attrs = {"tibble": True} if "tbl_df" in vec(given["class"]).values.tolist() else {}
        return frame
    for name, value in given.items():
        data = set_attr(data, name, value)
    return data


def _as_kind(kind: str, x: Vector) -> Vector:
    return Vector(period_seconds(x) if is_period(x) and kind == "double" else x.converted(kind), kind)


def _blank(kind: str, length: int = 0) -> Vector:
    blank = {"character": "", "list": None}.get(kind, 0)
    return Vector(np.full(checked_length(length), blank), kind)


for _name, _kind in _MODES.items():
    if _kind != "list":
        base(f"as.{_name}", pure="by row")(functools.partial(_as_kind, _kind))
        base(_name)(functools.partial(_blank, _kind))


@base("vector")
def vector(mode: str = "logical", length: int = 0) -> Vector:
    if mode not in _MODES:
        raise RError(f"There is no vector of the mode {mode!r}.")
    return _blank(_MODES[mode], length)


@base("as.vector", pure="by row")
def as_vector(x: Vector, mode: str = "any") -> Vector:
    if x.kind == "list" and mode in ("any", "list"):
        return x
    return _as_kind(_MODES.get(mode) or ("character" if x.levels is not None else x.kind), x)


base("I", pure="by row")(lambda x: x)
stats("offset", pure="by row")(lambda object: object)


@base("as.list")
def as_list(x: Any) -> Vector:
    x = vec(x) if is_data(x) else host.parts_of(x)
    return listed(x.converted("list"), x.labels)


def _is(test: Callable[[Vector], Any], x: Any) -> bool:
    return is_data(x) and not isinstance(x, pd.DataFrame) and bool(test(vec(x)))


_TESTS: dict[str, Callable[[Vector], Any]] = {
    "numeric": lambda x: x.kind in ("integer", "double") and not (x.levels is not None or x.is_time or x.is_duration),
    "integer": lambda x: x.kind == "integer" and x.levels is None,
    "double": lambda x: x.kind == "double",
    "character": lambda x: x.kind == "character",
    "logical": lambda x: x.kind == "logical",
    "null": lambda x: x.kind == "NULL",
    "factor": lambda x: x.levels is not None,
    "ordered": lambda x: "ordered" in x.classes,
    "matrix": lambda x: x.is_matrix,
    "array": lambda x: x.dim,
    "table": lambda x: "table" in x.classes,
    "atomic": lambda x: x.kind not in ("list", "NULL"),
    "vector": lambda x: x.kind != "NULL" and not (x.dim or x.classes or x.extras),
}
for _name, _test in _TESTS.items():
    base(f"is.{_name}")(functools.partial(_is, _test))
base("is.list")(lambda x: typeof(x) == "list")
base("is.function")(lambda x: callable(x))
base("is.data.frame")(lambda x: isinstance(x, pd.DataFrame))
base("isTRUE")(functools.partial(_is, lambda x: x.kind == "logical" and x.values.tolist() == [1]))
base("isFALSE")(functools.partial(_is, lambda x: x.kind == "logical" and x.values.tolist() == [0]))


@base("is.na", pure="by row")
def is_na(x: Any) -> Any:
    if isinstance(x, pd.DataFrame):
        return frame_as_matrix(x.isna())
    return vec(x).shaped(vec(x).missing(), "logical").but(classes=(), extras={}) if is_data(x) else False


@base("anyNA")
def any_na(x: Any) -> bool:
    return any(column.missing().any() for column in (columns_of(x) if isinstance(x, pd.DataFrame) else [vec(x)]))


def _each_number(test: Callable[[np.ndarray], Any], x: Vector) -> Vector:
    return x.shaped(np.zeros(x.size) if x.values.dtype == object else test(x.values), "logical")


_CHECKS: dict[str, Any] = {"nan": is_nan, "finite": np.isfinite, "infinite": np.isinf}
for _name, _check in _CHECKS.items():
    base(f"is.{_name}", pure="by row")(functools.partial(_each_number, _check))


@base("identical")
def identical(x: Any, y: Any) -> bool:
    if not (is_data(x) and is_data(y)):
        return x is y
    a, b = vec(x), vec(y)
    if (a.kind, a.size) != (b.kind, b.size) or (
        (a.attributes() or b.attributes() or shape(x)) and not _same_attributes(x, y)
    ):
        return False
    if a.kind == "list":
        return all(identical(u, v) for u, v in zip(a.values, b.values, strict=True))
    if a.kind == "double" and (is_nan(a.values) != is_nan(b.values)).any():
        return False
    return bool(((a.values == b.values) | (a.missing() & b.missing())).all())


def _same_attributes(x: Any, y: Any) -> bool:
    a, b = (dict(found.pairs()) if (found := attributes(v)) is not None else {} for v in (x, y))
    return a.keys() == b.keys() and all(identical(a[name], b[name]) for name in a)


@base("all.equal")
def all_equal(
    target: Any,
    current: Any,
    tolerance: float = 1.5e-8,
    scale: float | None = None,
    *,
    check_attributes: bool = True,
    check_names: bool = True,
) -> Any:
    a, b = vec(target), vec(current)
    if not check_names and not isinstance(target, pd.DataFrame):
        target, current = a.but(names=None), b.but(names=None)
    if a.size != b.size or (check_attributes and not _same_attributes(target, current)):
        return _DIFFERENT
    if a.kind == b.kind == "list":
        pairs = zip(a.values, b.values, strict=True)
        verdicts = (all_equal(u, v, tolerance, scale, check_attributes=check_attributes) for u, v in pairs)
        return all(verdict is True for verdict in verdicts) or _DIFFERENT
    if a.values.dtype == object or b.values.dtype == object:
        return a.values.tolist() == b.values.tolist() or _DIFFERENT
    apart = (a.values != b.values) & ~(a.missing() & b.missing())
    if not apart.any():
        return True
    kind, size = "scaled", scale
    if size is None:
        kind, size = "relative", np.abs(a.values[apart]).mean()
    if scale == 1 or (scale is None and not tolerance < size < np.inf):
        kind, size = "absolute", 1
    gap = np.abs(a.values - b.values)[apart].mean() / size
    return bool(gap <= tolerance) or f"Mean {kind} difference: {gap:.7g}"
