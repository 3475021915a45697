"""Calling a function over elements, margins and groups."""

import functools
import inspect
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.language import indexing
from rlearn.language.assigning import replaced
from rlearn.language.factors import Levels, codes_of, interaction, to_factor
from rlearn.language.frames import take_rows
from rlearn.language.host import host
from rlearn.language.operators import OPERATORS
from rlearn.language.properties import as_array, as_list
from rlearn.language.registry import VOCABULARY, Labels, Lazy, base, identifier, items, normal, stats, utils
from rlearn.language.strict import is_strict
from rlearn.language.values import (
    KINDS,
    NA,
    RError,
    Vector,
    checked_length,
    common_kind,
    is_data,
    learned,
    listed,
    recycled,
    vec,
)
from rlearn.language.vectors import ordering, seq_len, unlist

OPERATORS |= {"[": indexing.subset, "[[": indexing.element, "$": indexing.field}


@base("match.fun")
def as_function(fun: Any) -> Callable[..., Any]:
    """A function, or the one that a string names."""
    if is_strict():
        if not isinstance(fun, str) or fun not in VOCABULARY or VOCABULARY[fun].pure != "summary":
            raise RError(f"{fun} is not a summary such as mean or median.")
        return VOCABULARY[fun].function
    if isinstance(fun, str):
        fun = _named_function(fun)
    if not callable(fun):
        raise RError(f"A function is needed, and {fun if isinstance(fun, str) else 'this value'!r} is not one.")
    return fun


def _named_function(name: str) -> Any:
    own = host.lookup(name)
    if callable(own):
        return own
    if name in OPERATORS:
        return OPERATORS[name]
    return VOCABULARY[name].function if name in VOCABULARY else name


@base("lapply")
def lapply(x: Any, fun: Any, *more: Any, **options: Any) -> Vector:
    x, fun = as_list(x), as_function(fun)
    return listed((normal(fun(part, *more, **options)) for part in x.values), x.names)


def simplified(results: Vector) -> Vector:
    """Single values as a vector, and values of one length as the columns of a matrix."""
    sizes = {vec(result).size if is_data(result) else -1 for result in results.values}
    if sizes == {1}:
        return unlist(results, recursive=False)
    if len(sizes) != 1 or (rows := sizes.pop()) < 1:
        return results
    flat = unlist(results, recursive=False, use_names=False)
    values, kind = (flat.texts(), "character") if flat.levels is not None else (flat.values, flat.kind)
    return Vector(values, kind, dim=(rows, results.size), dimnames=(vec(results.values[0]).labels, results.names))


def _named_by(results: Vector, x: Any) -> Vector:
    by_text = results.names is None and is_data(x) and vec(x).kind == "character"
    return results.but(names=vec(x).values) if by_text else results


@base("sapply")
def sapply(x: Any, fun: Any, *more: Any, simplify: Any = True, use_names: bool = True, **options: Any) -> Vector:
    results = lapply(x, fun, *more, **options)
    results = _named_by(results, x) if use_names else results
    if isinstance(simplify, str) and results.size and len({vec(part).dim for part in results.values} - {None}) == 1:
        first = vec(results.values[0])
        labels = [*map(first.axis, range(len(first.dim or ()))), results.names]
        return simplified(results).but(dim=(*(first.dim or ()), results.size), dimnames=labels)
    return simplified(results) if simplify else results


@base("vapply")
def vapply(x: Any, fun: Any, fun_value: Vector, *more: Any, use_names: bool = True, **options: Any) -> Vector:
    results = lapply(x, fun, *more, **options)
    if any(vec(result).size != fun_value.size for result in results.values):
        raise RError(f"vapply expects each result to have length {fun_value.size}.")
    if KINDS.index(kind := common_kind(map(vec, results.values))) > KINDS.index(fun_value.kind):
        raise RError(f"vapply expects results of type {fun_value.kind}, not {kind}.")
    if fun_value.size == 1:
        results = listed((vec(result).but(names=None) for result in results.values), results.names)
    results = _named_by(results, x) if use_names else results.but(names=None)
    return simplified(results) if results.size else Vector([], fun_value.kind)


@base("mapply")
def mapply(
    fun: Any, *dots: Any, more_args: Vector | None = None, simplify: bool = True, use_names: bool = True, **named: Any
) -> Vector:
    pairs, fun = items(dots, named), as_function(fun)
    parts = [as_list(value) for _, value in pairs]
    size = max(part.size for part in parts)
    rows = zip(*(recycled(part.values, size) for part in parts), strict=True)
    fixed = [] if more_args is None else more_args.pairs()
    calls = (_called(fun, [*zip((name for name, _ in pairs), row, strict=True), *fixed]) for row in rows)
    results = _named_by(listed(calls, parts[0].names), pairs[0][1])
    results = results if use_names else results.but(names=None)
    return simplified(results) if simplify else results


@base("Map")
def map_(f: Any, *dots: Any, **named: Any) -> Vector:
    return mapply(f, *dots, simplify=False, **named)


def _called(fun: Callable[..., Any], pairs: list[tuple[str, Any]]) -> Any:
    if "named" in (parameters := inspect.signature(fun).parameters):  # the names are data, but for its own options
        own = {identifier(name): value for name, value in pairs if identifier(name) in parameters}
        return fun(*({name: value} if name else value for name, value in pairs if identifier(name) not in own), **own)
    return normal(
        fun(*(value for name, value in pairs if not name), **{identifier(n): value for n, value in pairs if n})
    )


@base("do.call", shown="sometimes")
def do_call(what: Any, args: Vector) -> Any:
    return _called(as_function(what), args.pairs())


@base("replicate")
def replicate(n: int, expr: Lazy, simplify: bool = True) -> Vector:
    results = listed(normal(expr()) for _ in range(checked_length(n)))
    return simplified(results) if simplify else results


@base("Reduce")
def reduce(f: Any, x: Any, init: Any = None, right: bool = False, accumulate: bool = False) -> Any:
    order, function = slice(None, None, -1 if right else 1), as_function(f)
    parts = [*([] if init is None else [init]), *as_list(x).values[order]]

    def step(so_far: Any, part: Any) -> Any:
        return function(*(so_far, part)[order])

    if not accumulate:
        return functools.reduce(step, parts) if parts else None
    steps = listed([*map(normal, itertools.accumulate(parts, step))][order])
    return simplified(steps) if all(is_data(step) and vec(step).size == 1 for step in steps.values) else steps


@base("Filter")
def filter_(f: Any, x: Any) -> Any:
    return indexing.subset(x, Vector(unlist(lapply(x, f)).converted("logical") == 1, "logical"))


base("Negate")(lambda f: lambda *arguments: OPERATORS["!"](as_function(f)(*arguments)))
base("Vectorize")(lambda fun: functools.partial(mapply, fun))
base("identity force")(lambda x: x)


@base("apply")
def apply(x: Any, margin: Vector, fun: Any, *more: Any, simplify: bool = True, **options: Any) -> Vector:
    x, fun = as_array(x), as_function(fun)
    if x.dim is None:
        raise RError("apply needs a matrix or a data frame. For a vector, use sapply.")
    kept = [int(axis) - 1 for axis in margin.values]
    rest = [axis for axis in range(len(x.dim)) if axis not in kept]
    inner, outer = (tuple(x.dim[axis] for axis in axes) for axes in (rest, kept))
    slices = x.grid.transpose(rest + kept).reshape(int(np.prod(inner)), int(np.prod(outer)), order="F").T
    labels = [x.axis(axis) for axis in rest]
    shape = {"dim": inner, "dimnames": labels} if len(rest) > 1 else {"names": labels[0] if rest else None}
    results = listed(normal(fun(normal(Vector(part, x.kind, **shape)), *more, **options)) for part in slices)
    flat = simplified(results) if simplify else results
    titles = x.titles and tuple(x.titles[axis] for axis in kept)
    outer_labels = [x.axis(axis) for axis in kept]
    if flat.is_matrix:
        titles = titles and (x.titles[rest[0]] if len(rest) == 1 and flat.axis(0) is not None else "", *titles)
        return flat.but(dim=(len(flat.grid), *outer), dimnames=(flat.axis(0), *outer_labels), titles=titles)
    if len(kept) == 1:
        return flat.but(names=outer_labels[0])
    return flat.but(names=None, dim=outer, dimnames=outer_labels, titles=titles)


def _grouping(by: Any) -> Vector:
    by = vec(by)
    return listed(map(to_factor, map(vec, by.values)), by.names) if by.kind == "list" else listed([to_factor(by)])


def group_rows(codes: np.ndarray, count: int) -> list[np.ndarray]:
    """The positions of each code from 0 to `count`."""
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes + 1, minlength=count + 1))[:-1])[1:]


def _parts(x: Any, groups: Vector) -> list[Any]:
    size = len(x) if isinstance(x, pd.DataFrame) else vec(x).size
    rows = group_rows(recycled(codes_of(groups), size), len(groups.levels or ()))
    return [take_rows(x, part) if isinstance(x, pd.DataFrame) else normal(vec(x).take(part)) for part in rows]


@base("split")
def split(x: Any, f: Any, drop: bool = False) -> Vector:
    groups = interaction(_grouping(f), drop=drop)
    return listed(_parts(x, groups), groups.levels)


@base("tapply")
def tapply(
    x: Any, index: Any, fun: Any = None, *more: Any, default: Vector = NA, simplify: bool = True, **options: Any
) -> Vector:
    if fun is None:
        return Vector(interaction(_grouping(index)).values, "integer")
    factors, fun = _grouping(index), as_function(fun)
    if any(factor.size != (len(x) if isinstance(x, pd.DataFrame) else vec(x).size) for factor in factors.values):
        raise RError("The values and their groups must have the same length.")
    parts = _parts(x, interaction(factors))
    filled = np.array([len(part if isinstance(part, pd.DataFrame) else vec(part)) > 0 for part in parts])
    results = listed(
        normal(fun(part, *more, **options)) for part, has_rows in zip(parts, filled, strict=True) if has_rows
    )
    if simplify and all(
        is_data(result) and not isinstance(result, pd.DataFrame) and vec(result).size == 1 for result in results.values
    ):
        results = unlist(results, recursive=False, use_names=False)
    values = results.take(np.where(filled, np.cumsum(filled) - 1, -1))
    if values.kind != "list" and default is not NA:
        values = vec(replaced(values, (Vector(~filled, "logical"),), default))
    levels = [factor.levels for factor in factors.values]
    titles = None if factors.names is None else tuple(factors.names)
    return Vector(values.values, values.kind, dim=tuple(map(len, levels)), dimnames=levels, titles=titles)


@base("by", spelled="all")
def by(data: Any, indices: Any, fun: Any, *more: Any, called: Labels = None, **options: Any) -> Vector:
    result = tapply(data, indices, fun, *more, **options)
    return result.but(classes=("by",), titles=result.titles or ((called or ["", "INDICES"])[1],))


@stats("ave")
def ave(x: Vector, *groups: Any, fun: Any = "mean") -> Vector:
    factor = interaction(*groups or [Vector(np.ones(x.size))])
    rows = [part for part in group_rows(codes_of(factor), len(factor.levels or ())) if len(part)]
    results = [vec(as_function(fun)(normal(x.take(part)))) for part in rows]
    kind = common_kind([x, *results])
    values = x.converted(kind).copy()
    for part, result in zip(rows, results, strict=True):
        values[part] = result.converted(kind)
    return x.but(values) if x.is_time or x.is_duration else x.shaped(values, kind)


@stats("reorder", pure="learner")
def reorder(
    x: Any, by: Vector, fun: Any = None, *, decreasing: bool = False, na_rm: bool = False, **options: Any
) -> Any:
    if na_rm:  # named here, since a formula or a mapping passes on no other names
        options["na_rm"] = True
    if hasattr(type(x), "reordered"):  # a dendrogram
        combine = as_function(options.pop("agglo_FUN", None) or fun or "sum")
        return x.reordered(by, lambda weights: combine(weights, **options))
    x = vec(x)
    groups = to_factor(x)
    levels = groups.levels or ()
    scores = tapply(by, groups, fun or "mean", **options)
    order = ordering([scores], decreasing)
    kind = "ordered" if "ordered" in x.classes and not is_strict() else "factor"
    return learned(Levels(tuple(levels[place] for place in order), kind, ranked=True), x, scores=scores)


@utils("combn")
def combn(x: Vector, m: int, fun: Any = None, simplify: bool = True) -> Any:
    x = seq_len(int(x)) if x.size == 1 and x.kind != "character" else x
    checked_length(math.comb(x.size, m) * m)
    parts = [normal(x.like(x.values[list(picks)])) for picks in itertools.combinations(range(x.size), m)]
    results = listed(parts if fun is None else map(fun, parts))
    return simplified(results) if simplify else results
