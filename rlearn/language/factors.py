"""Factors and tables."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd

from rlearn.describe import tables
from rlearn.describe.inputs import variables
from rlearn.formula.contrasts import contrast
from rlearn.formula.functions import factors as engine
from rlearn.formula.variables import Factor, as_factor, as_vector
from rlearn.language.frames import columns_of, frame_of, from_value
from rlearn.language.properties import as_array
from rlearn.language.registry import Labels, base, items, stats
from rlearn.language.values import NA, Integer, RError, Vector, factor_of, marked, matrix_of, recycled, text, vec
from rlearn.language.vectors import ordering, unlist
from rlearn.r.exchange import NA_LEVEL, to_table, to_value

_EMPTY = text([])


def codes_of(x: Vector) -> np.ndarray:
    """A factor's codes from 0, with -1 for NA."""
    return np.nan_to_num(x.values).astype(np.intp) - 1


@base("factor")
def factor(
    x: Vector = _EMPTY,
    levels: Vector | None = None,
    labels: Vector | None = None,
    exclude: Vector = NA,
    ordered: bool | None = None,
) -> Vector:
    x = unlist(x)
    codes, distinct = pd.factorize(x.values)
    found = x.like(distinct)
    chosen = [*dict.fromkeys((found.take(ordering([found])) if levels is None else levels).texts())]
    chosen = [level for level in chosen if level is not None and level not in set(exclude.texts())]
    recode = np.append(pd.Index(chosen, dtype=object).get_indexer(found.texts()), -1)
    ordered = "ordered" in x.classes if ordered is None else ordered
    result = factor_of(recode[codes], chosen, ordered, names=x.labels)
    if labels is None:
        return result
    if labels.size == 1 and len(chosen) > 1:
        labels = text(f"{labels.texts()[0]}{i + 1}" for i in range(len(chosen)))
    if labels.size != len(chosen):
        raise RError(f"There are {labels.size} labels for {len(chosen)} levels.")
    return set_levels(result, labels)


@base("as.factor")
def to_factor(x: Vector) -> Vector:
    return x if x.levels is not None else factor(x)


@base("ordered as.ordered")
def ordered(x: Vector, levels: Vector | None = None, labels: Vector | None = None) -> Vector:
    return factor(x, levels, labels, ordered=True)


@base("levels")
def levels(x: Any) -> Vector | None:
    return text(x.levels) if isinstance(x, Vector) and x.levels is not None else None


@base("nlevels")
def nlevels(x: Any) -> Integer:
    return Integer(len(vec(levels(x))))


@base("levels<-")
def set_levels(x: Vector, value: Vector) -> Vector:
    if x.levels is None:
        return x.but(extras=x.extras | {"levels": value})
    if value.kind == "list":
        renamed = {old: new for new, olds in value.pairs() for old in vec(olds).texts()}
        new, wanted = [renamed.get(level) for level in x.levels], list(value.names)  # type: ignore[arg-type]
    elif value.size < len(x.levels):
        raise RError(f"There are {value.size} names for {len(x.levels)} levels.")
    else:
        new = value.texts().tolist()
        wanted = [level for level in dict.fromkeys(new) if level is not None]
    recode = np.append(pd.Index(wanted, dtype=object).get_indexer(new), -1)
    return factor_of(recode[codes_of(x)], wanted, "ordered" in x.classes, names=x.names)


@base("droplevels", gives_frame="if given one")
def droplevels(x: Any) -> Any:
    if not isinstance(x, pd.DataFrame):
        return factor(vec(x))
    return frame_of(x.columns, [c if c.levels is None else factor(c) for c in columns_of(x)], x.index, x)


@base("gl")
def gl(n: int, k: int, length: int | None = None, labels: Vector | None = None, ordered: bool = False) -> Vector:
    codes = recycled(np.repeat(np.arange(n), k), n * k if length is None else length)
    return factor_of(codes, (Vector(np.arange(1, n + 1)) if labels is None else labels).words(), ordered)


@base("cut")
def cut(
    x: Vector,
    breaks: Vector,
    labels: Any = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Vector:
    names = None if labels is None else to_value(labels)
    cutter = engine.cut(x.numbers(), breaks.numbers(), names, include_lowest, right, dig_lab, ordered_result)
    return from_value(cutter(x.numbers())).but(kind="integer")


@base("findInterval")
def find_interval(x: Vector, vec: Vector) -> Vector:
    return Vector(np.where(x.missing(), np.nan, np.searchsorted(vec.numbers(), x.numbers(), side="right")), "integer")


@stats("relevel")
def relevel(x: Vector, ref: Any) -> Vector:
    return from_value(engine.relevel(to_value(x), to_value(ref))(to_value(x))).but(names=x.names)


@stats("reorder")
def reorder(x: Vector, by: Vector, fun: Any = None, *, decreasing: bool = False) -> Vector:
    from rlearn.language.looping import tapply

    x = to_factor(x)
    return factor(x, text(x.levels or ()).take(ordering([tapply(by, x, fun or "mean")], decreasing)))


def engine_factor(x: Any) -> Factor:
    x = to_factor(vec(x))
    return Factor(codes_of(x), x.levels or ())


@base("interaction")
def interaction(*factors: Any, drop: bool = False, sep: str = ".") -> Vector:
    parts = [part for x in factors for part in (vec(x).values if vec(x).kind == "list" else [x])]
    crossed = from_value(engine.crossed([engine_factor(part) for part in parts], sep, first_fastest=True))
    return factor(crossed) if drop else crossed


@base("table", spelled="names")
def table(
    *dots: Any, exclude: Vector = NA, use_na: str = "no", dnn: Vector | None = None, called: Labels = None, **named: Any
) -> Vector:
    pairs = items(dots, named, called)
    if len(pairs) == 1 and (only := vec(pairs[0][1])).kind == "list":
        pairs = only.pairs()
    if len({vec(value).size for _, value in pairs}) != 1:
        raise RError(f"table needs arguments of one length, not {[vec(value).size for _, value in pairs]}.")
    use_na = "ifany" if use_na == "no" and not exclude.missing().any() else use_na
    groups = [engine_factor(x if exclude is NA else factor(vec(x), exclude=exclude)) for _, x in pairs]
    for position, group in enumerate(groups):
        if "always".startswith(use_na) or ("ifany".startswith(use_na) and (group.codes < 0).any()):
            groups[position] = Factor(
                np.where(group.codes < 0, len(group.levels), group.codes), (*group.levels, NA_LEVEL)
            )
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
    kept = [] if margin is None else [(x.titles or ()).index(m) if isinstance(m, str) else int(m) - 1 for m in margin]
    return x.grid.sum(tuple(axis for axis in range(x.grid.ndim) if axis not in kept), keepdims=True), kept


@base("prop.table proportions")
def prop_table(x: Any, margin: Vector | None = None) -> Vector:
    x = as_array(x)
    return x.shaped(marked(x.grid / (sums := _margin_sums(x, margin)[0]), sums))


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


@stats("contrasts")
def contrasts(x: Vector) -> Vector:
    levels = engine_factor(x).levels
    ordered = "ordered" in x.classes
    coding = contrast(Factor(np.arange(0), levels), "poly" if ordered else None, "The factor")
    matrix = np.eye(len(levels))[:, 1:] if coding.matrix is None else coding.matrix
    return matrix_of(matrix, rows=None if ordered else levels, columns=coding.suffixes)
