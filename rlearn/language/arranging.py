"""Putting parts back together, and other ways to rearrange vectors, lists and arrays."""

from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.assigning import replaced, with_item
from rlearn.language.factors import codes_of, factor, interaction
from rlearn.language.frames import columns_of, frame_of, index_of, row_labels
from rlearn.language.indexing import element
from rlearn.language.looping import as_function, group_rows, simplified
from rlearn.language.matrices import as_matrix, t
from rlearn.language.properties import as_array, as_list, class_, dimnames, names, set_attr, set_class, typeof
from rlearn.language.registry import base, package, utils
from rlearn.language.values import NA, Integer, RError, Vector, is_data, matrix_of, recycled, text, vec
from rlearn.language.vectors import joined, rep, sort_key, unique


@base("aperm")
def aperm(a: Vector, perm: Vector | None = None) -> Vector:
    if perm is None:
        return t(a)
    titles = list(a.titles or ())
    axes = [titles.index(axis) if axis in titles else axis for axis in perm.values]
    axes = axes if perm.kind == "character" else [int(axis) - 1 for axis in axes]
    if set(axes) != set(range(len(a.dim or ()))) or len(axes) != len(a.dim or ()):
        raise RError("perm must name each of the array's dimensions once.")
    grid, labels = a.grid.transpose(axes), [a.axis(axis) for axis in axes]
    return a.but(grid, dim=grid.shape, dimnames=labels, titles=a.titles and tuple(titles[axis] for axis in axes))


@base("unsplit")
def unsplit(value: Vector, f: Any, drop: bool = False) -> Any:
    back = np.argsort(np.argsort(codes_of(interaction(f, drop=drop)), kind="stable"))
    parts = list(value.values)
    if sum(len(part) if isinstance(part, pd.DataFrame) else vec(part).size for part in parts) != len(back):
        raise RError("The parts must hold one value or row for each element of f, which must not be missing.")

    def whole(pieces: Any) -> Vector:
        return joined([("", piece) for piece in pieces], use_names=False).take(back)

    if not isinstance(parts[0], pd.DataFrame):
        return whole(parts)
    columns = [whole(pieces) for pieces in zip(*map(columns_of, parts), strict=True)]
    labels = np.concatenate([row_labels(part) for part in parts])[back]
    return frame_of(parts[0].columns, columns, index_of(labels))


@base("split<-")
def set_split(x: Any, f: Any, value: Vector) -> Any:
    groups = interaction(f)
    rows = group_rows(codes_of(groups), len(groups.levels or ()))
    for part, new in zip(rows, recycled(value.converted("list"), len(rows)), strict=True):
        x = replaced(x, (Vector(part + 1), slice(None)) if isinstance(x, pd.DataFrame) else (Vector(part + 1),), new)
    return x


@base("rowsum")
def rowsum(x: Any, group: Vector, reorder: bool = True, *, na_rm: bool = False) -> Any:
    table = as_matrix(x)
    if group.size != table.rows:
        raise RError(f"group needs a value for each of the {table.rows:,} rows.")
    groups = factor(group, None if reorder else unique(group))
    labels, codes = [*(groups.levels or ()), None], codes_of(groups)
    grid = table.numbers().reshape(table.rows, -1, order="F")
    sums = np.zeros((len(labels), len(grid.T)))
    np.add.at(sums, codes, np.where(np.isnan(grid), 0, grid) if na_rm else grid)
    count = len(labels) if (codes < 0).any() else len(labels) - 1
    if not isinstance(x, pd.DataFrame):
        return matrix_of(sums[:count], table.kind, labels[:count], table.axis(1))
    columns = [Vector(total[:count], column.kind) for total, column in zip(sums.T, columns_of(x), strict=True)]
    return frame_of(x.columns, columns, index_of(labels[:count]))


@base("is.na<-", gives_frame="if given one")
def set_is_na(x: Any, value: Any) -> Any:
    return replaced(x, (value,), NA)


@base("attributes<-")
def set_attributes(x: Vector, value: Vector) -> Any:
    result = Vector(x.values, x.kind)
    for name, held in sorted(value.pairs(), key=lambda pair: pair[0] != "dim"):
        result = set_attr(result, name, held)
    return result


@base("mode<- storage.mode<-")
def set_mode(x: Vector, value: str) -> Vector:
    if value not in ("numeric", "double", "integer", "logical", "character", "list"):
        raise RError(f"There is no vector of the mode {value!r}.")
    return set_class(x, text([value])).but(classes=x.classes if x.levels is None else ())


@base("data.class")
def data_class(x: Any) -> str:
    first = class_(x).values[0]
    return "numeric" if first == "integer" else first


@base("labels")
def labels(object: Any) -> Any:
    if hasattr(type(object), "leaf_labels"):  # a dendrogram
        return object.leaf_labels()
    if is_data(object) and vec(object).classes == ("dist",):
        return text(as_matrix(object).axis(0))  # type: ignore[arg-type]
    if as_array(object).dim:
        return dimnames(object)
    return text(name or str(number) for number, (name, _) in enumerate(vec(object).pairs(), 1))


@utils("modifyList")
def modify_list(x: Any, val: Vector) -> Any:
    for name, value in val.pairs():
        old = element(x, name)
        x = with_item(x, name, modify_list(old, vec(value)) if typeof(old) == typeof(value) == "list" else value)
    return x


@base("Position")
def position(f: Any, x: Any, right: bool = False) -> Any:
    parts, test = as_list(x).values, as_function(f)
    places = range(len(parts))[:: -1 if right else 1]
    return next((Integer(place + 1) for place in places if test(parts[place])), Vector([np.nan], "integer"))


@base("Find")
def find(f: Any, x: Any, right: bool = False) -> Any:
    place = position(f, x, right)
    return element(x, place) if isinstance(place, Integer) else None


@base("is.unsorted")
def is_unsorted(x: Vector, na_rm: bool = False, strictly: bool = False) -> Any:
    if x.missing().any() and not na_rm:
        return NA
    steps = np.diff(sort_key(x)[~x.missing()])
    return bool((steps <= 0 if strictly else steps < 0).any())


@base("arrayInd")
def array_ind(ind: Vector, dim: Vector) -> Vector:
    places = np.unravel_index(ind.values.astype(np.intp) - 1, dim.values.astype(np.intp), order="F")
    return matrix_of(np.column_stack(places) + 1, "integer")


@base("as.array")
def to_array(x: Vector) -> Vector:
    return x if x.dim else x.but(dim=(x.size,), dimnames=(x.names,), names=None)


package("methods")("is")(lambda object, class2: class2 in {*class_(object).values, data_class(object)})
base("simplify2array")(lambda x: simplified(vec(x)))
base("sequence")(lambda nvec: Vector([i + 1 for count in vec(nvec).values for i in range(int(count))], "integer"))
base("inverse.rle")(lambda x: rep(vec(element(x, "values")), vec(element(x, "lengths"))))
base("storage.mode")(lambda x: "function" if callable(x) else typeof(x))
utils("hasName")(lambda x, name: Vector(np.isin(vec(name).values, vec(names(x)).values.astype(object)), "logical"))
