"""Tables of counts."""

import dataclasses
from typing import Any

import numpy as np

from rlearn.describe import tables
from rlearn.describe.inputs import variables
from rlearn.formula.variables import Factor, as_factor, as_vector
from rlearn.language.factors import codes_of, factor, to_factor
from rlearn.language.properties import as_array
from rlearn.language.registry import Labels, base, items, stats
from rlearn.language.values import NA, RError, Vector, marked, vec
from rlearn.language.vectors import unlist
from rlearn.r.exchange import to_table


def engine_factor(x: Any) -> Factor:
    x = to_factor(vec(x))
    return Factor(codes_of(x), x.levels or ())


@base("table", spelled="names")
def table(
    *dots: Any,
    exclude: Vector = NA,
    use_na: str = "no",
    dnn: Vector | None = None,
    deparse_level: int = 1,
    called: Labels = None,
    **named: Any,
) -> Vector:
    pairs = items(dots, named, called if deparse_level else None)
    if len(pairs) == 1 and (only := vec(pairs[0][1])).kind == "list":
        pairs = only.pairs()
    if len({vec(value).size for _, value in pairs}) != 1:
        raise RError(f"table needs arguments of one length, not {[vec(value).size for _, value in pairs]}.")
    use_na = "ifany" if use_na == "no" and not exclude.missing().any() else use_na
    groups = [engine_factor(x if exclude is NA else factor(vec(x), exclude=exclude)) for _, x in pairs]
    use_na = next((choice for choice in ("ifany", "always") if choice.startswith(use_na)), "no")
    groups = [tables.with_missing(group, use_na) for group in groups]
    return vec(tables.cross_count(groups, [name for name, _ in pairs] if dnn is None else unlist(dnn).words()))


@base("tabulate")
def tabulate(bin: Vector, nbins: int | None = None) -> Vector:
    return Vector(
        np.bincount(bin.values[bin.values >= 1].astype(np.intp), minlength=(nbins or 1) + 1)[1:][:nbins], "integer"
    )


@stats("xtabs")
def xtabs(formula: str, data: Any = None) -> Vector:
    frame = variables(formula, data)
    groups = [as_factor(value) for value in frame.columns.values()]
    counts = tables.cross_count(groups, list(frame.columns))
    if frame.response is not None:
        cell = np.ravel_multi_index([group.codes for group in groups], counts.shape)
        sums = np.bincount(cell, as_vector(frame.response), counts.values.size).reshape(counts.shape)
        counts = dataclasses.replace(counts, values=sums)
    return vec(counts)


@base("as.table")
def as_table(x: Vector) -> Vector:
    x = x if x.dim else x.but(dim=(x.size,), dimnames=(x.names,), names=None)
    return vec(to_table(x)).but(titles=x.titles)


def _margin_sums(x: Vector, margin: Vector | None) -> tuple[np.ndarray, list[int]]:
    kept = [(x.titles or ()).index(m) if isinstance(m, str) else int(m) - 1 for m in vec(margin)]
    return x.grid.sum(tuple(axis for axis in range(x.grid.ndim) if axis not in kept), keepdims=True), kept


@base("prop.table proportions")
def prop_table(x: Any, margin: Vector | None = None) -> Vector:
    x = as_array(x)
    sums, _ = _margin_sums(x, margin)
    return x.shaped(marked(x.grid / sums, sums))


@base("margin.table marginSums")
def margin_table(x: Vector, margin: Vector | None = None) -> Vector:
    sums, kept = _margin_sums(x, margin)
    if not kept:
        return Vector(sums, x.kind)
    values = np.moveaxis(sums, kept, range(len(kept)))
    titles = x.titles and tuple(x.titles[axis] for axis in kept)
    return x.but(values, dim=values.shape[: len(kept)], dimnames=[x.axis(axis) for axis in kept], titles=titles)


@stats("addmargins")
def addmargins(a: Vector, margin: Vector | None = None) -> Vector:
    result = vec(tables.addmargins(to_table(a), None if margin is None else margin.values.tolist()))
    return result.but(kind="double", classes=a.classes, titles=a.titles)
