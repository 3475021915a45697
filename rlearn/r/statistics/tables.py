"""Tables of counts."""

from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.arguments import choose
from rlearn.core.call import variable_name
from rlearn.describe import tables
from rlearn.formula.variables import Factor
from rlearn.language.factors import add_na, codes_of, to_factor
from rlearn.language.properties import as_array
from rlearn.language.registry import Labels, Masked, base, items, stats
from rlearn.language.values import NA_LEVEL, RError, Vector, marked, vec
from rlearn.language.vectors import complete_cases, unlist
from rlearn.r.exchange import to_frame, to_table
from rlearn.r.frames.subsets import rows
from rlearn.r.session.dispatch import method, own_method
from rlearn.report.base import Text

_UNSTATED = Vector([np.nan])  # which, unlike a written NA, leaves a factor its level for NA


def engine_factor(x: Any) -> Factor:
    x = to_factor(vec(x))
    return Factor(codes_of(x), x.levels or ())


def _counted(x: Vector, use_na: str, exclude: Vector) -> Factor:
    """The levels that a table shows. An excluded value is not counted, even as NA."""
    excluded = {word for word in exclude.texts() if word is not None}
    drops_na = use_na == "no" and exclude.missing().any()
    if drops_na and exclude is not _UNSTATED:
        excluded.add(NA_LEVEL)
    elif drops_na and x.kind == "double":
        excluded.add("NaN")
    if use_na != "no" or (x.levels is None and not drops_na):
        x = add_na(x, ifany=use_na != "always")
    group = engine_factor(x)
    if not excluded:
        return group
    kept = [level for level in group.levels if level not in excluded]
    places = pd.Index(kept, dtype=object).get_indexer(list(group.levels))
    return Factor(np.append(places, -1)[group.codes], tuple(kept))


@base("table", spelled="names")
def table(
    *dots: Any,
    exclude: Vector = _UNSTATED,
    use_na: str | None = None,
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
    if use_na is None:
        use_na = "no" if exclude.missing().any() else "ifany"
    use_na = choose("useNA", use_na, ("no", "ifany", "always"))
    groups = [_counted(vec(x), use_na, exclude) for _, x in pairs]
    return vec(tables.cross_count(groups, [name for name, _ in pairs] if dnn is None else unlist(dnn).words()))


@base("tabulate")
def tabulate(bin: Vector, nbins: int | None = None) -> Vector:
    return Vector(
        np.bincount(bin.values[bin.values >= 1].astype(np.intp), minlength=(nbins or 1) + 1)[1:][:nbins], "integer"
    )


@stats("xtabs")
def xtabs(
    formula: str, data: Any = None, subset: Masked = None, *, na_rm: bool = False, add_na: bool = False
) -> Vector:
    source = None if data is None else to_frame(to_table(data).tidy() if vec(data).classes == ("table",) else data)
    kept = None if subset is None else rows(subset, source)
    counts = vec(rlearn.xtabs(formula, source, kept, na_rm=na_rm, add_na=add_na))
    source_name = "" if data is None else f", data = {variable_name(data) or 'data'}"
    return counts.but(extras={"call": f"xtabs(formula = {formula}{source_name})"})


@method("summary.table")
def _summary(x: Vector) -> Any:
    """That of `xtabs` begins with its call."""
    summary = to_table(x).summary()
    return Text(content=(f"Call: {x.extras['call']}", *summary.blocks())) if "call" in x.extras else summary


@stats("na.fail", gives_frame="if given one")
def na_fail(object: Any) -> Any:
    if not complete_cases(object).values.all():
        raise RError("The data have missing values.")
    return object


@stats("na.action")
def na_action(object: Any) -> Any:
    if isinstance(object, pd.DataFrame):
        return object.attrs.get("omitted")
    return vec(object).extras.get("na.action")


@base("as.table")
def as_table(x: Vector) -> Vector:
    if (own := own_method("as.table", x)) is not None:
        return own(x)
    x = x if x.dim else x.but(dim=(x.size,), dimnames=(x.names,), names=None)
    return vec(to_table(x)).but(titles=x.titles)


def _margin_sums(x: Vector, margin: Vector | None) -> tuple[np.ndarray, list[int]]:
    kept = [(x.titles or ()).index(m) if isinstance(m, str) else int(m) - 1 for m in vec(margin)]
    if any(axis >= x.grid.ndim for axis in kept):
        raise RError(f"margin must be at most {x.grid.ndim}, the number of the table's dimensions.")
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
