"""`summary` and `str`."""

import inspect
import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.describe.dissimilarities import Dissimilarities
from rlearn.describe.structures import column_line
from rlearn.language.properties import attributes, class_, length, mode
from rlearn.language.registry import base, utils
from rlearn.language.time_columns import is_duration
from rlearn.language.values import Vector, is_data, matrix_of, vec
from rlearn.r import hosting  # noqa: F401 (fills the vocabulary)
from rlearn.r.adapter.fields import parts_of, summary_of
from rlearn.r.exchange import from_rlearn, to_frame, to_rlearn, to_series, to_table
from rlearn.r.session import own_method
from rlearn.report.layout import pad_all
from rlearn.report.numbers import format_number


@base("summary")
def summary(object: Any, **options: Any) -> Any:
    if (method := own_method("summary", object)) is not None:
        return method(object, **options)
    options = {name: to_rlearn(value) for name, value in options.items()}
    if isinstance(object, pd.DataFrame) or not is_data(object):
        result = summary_of(object, options)
        if result is not NotImplemented:
            return result
        object = parts_of(object)
    x = vec(object)
    if x.classes == ("table",):
        return to_table(x).summary()
    if x.classes == ("dist",) and isinstance(x.extras.get("source"), Dissimilarities):
        return to_rlearn(x).summary()
    if x.kind == "list":
        return _of_list(x)
    result = rlearn.summary(to_frame(x) if x.is_matrix else to_series(x), **options)
    if x.is_matrix or result.kind in ("dates", "words") or "digits" in options:
        return result
    classes = ("summaryDefault", "table") if result.kind == "numbers" else ()
    return vec(from_rlearn(result.values)).but(classes=classes, extras=x.extras if x.is_duration else {})


def _of_list(x: Vector) -> Vector:
    def own_class(part: Any) -> str:
        is_bare = is_data(part) and not isinstance(part, pd.DataFrame) and vec(part).is_plain
        return "-none-" if is_bare else class_(part).values[0]

    sizes = pad_all((str(length(part)) for part in x.values), "right")
    grid = np.array([sizes, [*map(own_class, x.values)], [*map(mode, x.values)]], dtype=object).T
    names = [name for name, _ in x.pairs()]
    return matrix_of(grid, "character", names, ["Length", "Class", "Mode"], classes=("noquote",))


@utils("str", shown="no")
def str_(object: Any, max_level: int | None = None, *, give_attr: bool = True) -> None:
    if hasattr(type(object), "outline"):  # a dendrogram
        print("\n".join(object.outline(math.inf if max_level is None else max_level)))
        return
    hidden_below = math.inf  # the depth of the attribute that is being left out
    for number, line in enumerate(_structure(object, " ")):
        margin, mark = re.match(r"([ .]*)(.?)", line).groups()  # type: ignore[union-attr]
        depth = margin.count("..") + 1 if number else 0
        if depth <= hidden_below:
            hidden_below = depth if mark == "-" and not give_attr else math.inf
        levels_down = depth - 1 if mark == "-" else depth
        if depth < hidden_below and (max_level is None or levels_down <= max_level):
            print(line)


def _structure(x: Any, indent: str) -> Iterator[str]:
    """The first line continues the caller's; the others begin with `indent`."""
    if not is_data(x) and not callable(x):
        classes = tuple(name for name in class_(x).words() if name != "list")
        x = parts_of(x)
        if x.kind == "list" and not x.classes and "data.frame" not in classes:
            x = x.but(classes=classes)
    if callable(x):
        yield f"function ({', '.join(inspect.signature(x).parameters)})  "
    elif isinstance(x, pd.DataFrame):
        yield from _frame(x, indent)
    elif (x := vec(x)).kind == "NULL":
        yield " NULL"
    elif x.classes == ("printout", "call"):
        yield f" language {x.extras['text']}"
    elif x.classes[:1] == ("printout",) and x.kind == "list":  # its text is no attribute in R
        yield from _structure(x.but(classes=x.classes[1:], extras={}), indent)
    elif x.classes == ("logLik",):
        yield f"Class 'logLik' : {format_number(float(x), 4)} (df={vec(x.extras['df']).words()[0]})"
    elif x.classes == ("ts",):
        first, last, _ = x.extras["tsp"].values
        _, _, values = _atomic(Vector(x.values, x.kind), indent).partition("]")
        yield f" Time-Series [1:{x.size}] from {format_number(first, 3)} to {format_number(last, 3)}:{values}"
    else:
        if x.kind == "list":
            yield from _members(x, f"List of {x.size}" if x.size else " list()", indent)
        else:
            yield _atomic(x, indent)
        hidden = ("dim", "levels", "tzone", "names" if x.kind == "list" else "class")
        if (found := attributes(x)) is not None:
            yield from _attributes({n: v for n, v in found.pairs() if n not in hidden}, indent)


def _attributes(found: dict[str, Any], indent: str) -> Iterator[str]:
    for name, value in found.items():
        first, *rest = _structure(value, indent + " ..")
        yield from (f'{indent}- attr(*, "{name}")={first}', *rest)


def _members(x: Vector, title: str, indent: str) -> Iterator[str]:
    yield title
    for name, value in zip(pad_all([""] * x.size if x.names is None else x.names), x.values, strict=True):
        first, *rest = _structure(value, indent + " ..")
        yield from (f"{indent}$ {name}:{first}", *rest)


def _atomic(x: Vector, indent: str) -> str:
    line = column_line(to_series(x.like(x.values)), "x", alone=True, nested=indent != " ")
    if x.dim is not None:
        extents = ", ".join(f"1:{size}" if size != 1 else "1" for size in x.dim)
        line = line.replace(f"[1:{x.size}]", f"[{extents}(1d)]" if len(x.dim) == 1 else f"[{extents}]", 1)
    if x.names is not None and x.levels is None:
        line = " Named" + line
    kind = f" '{x.classes[0]}'" if x.classes and x.levels is None and not x.is_time else ""
    return kind + line


def _frame(frame: pd.DataFrame, indent: str) -> Iterator[str]:
    if frame.attrs.get("tibble"):
        title = f"tibble [{len(frame):,} × {frame.shape[1]}] (S3: tbl_df/tbl/data.frame)"
        yield from _members(vec(frame), title, indent)
        return
    title, *columns = repr(rlearn.structure(frame)).split("\n")
    yield title
    for line, (_, column) in zip(columns, frame.items(), strict=True):
        if is_duration(column):
            label, _, values = line.rpartition(": num")
            yield f"{indent}{label[1:]}: 'difftime' num{values}"
            yield from _attributes(vec(column).extras, indent + " ..")
        else:
            yield indent + line[1:]
    if "omitted" in frame.attrs:
        yield from _attributes({"na.action": frame.attrs["omitted"]}, indent)
