"""Functions over a frame's columns, rows and groups."""

import ast
from typing import Any

from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.framing import (
    SUMMARIES,
    arguments,
    as_lambda,
    frame,
    function_name,
    in_order_of,
    is_all_numbers,
    is_flattened,
    is_numbered,
    is_true,
    listed,
    parameter_of,
    series,
    summary_method,
    tabular,
    takers,
)
from rlearn.porter.plain.needs import as_int, member, number, numbers
from rlearn.porter.plain.table import helper_name, matched, rule
from rlearn.porter.plain.values import ARRAY, DICT, FRAME, LIST, SCALAR, SERIES, Value, plain

_OF_EACH_COLUMN = {
    "r.sum(r.is_na(X))": "D.isna().sum()",
    "r.mean(r.is_na(X))": "D.isna().mean()",
    "r.any(r.is_na(X))": "D.isna().any()",
    "r.length(r.unique(X))": "D.nunique(dropna=False)",
}
_TAKING_PARTS = ("each", "sapply", "lapply", "field", "item", "length", "names")
_READING_ATTRIBUTES = ("show", "print", "attr", "attributes", "str")


def _numeric(x: Value) -> bool:
    return tabular(x) and is_all_numbers(x)


def _along(it: Site, d: Value, method: str, by_row: bool) -> Value:
    index = d.index if by_row else it.engine.observed.get(d.literal, d.facts).names or it.node
    return plain(f"D.{method}(axis=1)" if by_row else f"D.{method}()", SERIES, index=index, D=d)


def _enter_margin(helper: str, method: str, by_row: bool) -> None:
    @rule(f"r.{helper}(D, na_rm=NA_RM)", D=_numeric)
    def margin(it: Site, d: Value, na_rm: Value | None = None) -> Value | None:
        return _along(it, d, method, by_row) if is_true(na_rm) or not d.facts.has_na else None


_enter_margin("col_sums", "sum", by_row=False)
_enter_margin("col_means", "mean", by_row=False)
_enter_margin("row_sums", "sum", by_row=True)
_enter_margin("row_means", "mean", by_row=True)


@rule(["r.sapply(D, FUN, na_rm=NA_RM)", "r.apply(D, MARGIN, FUN, na_rm=NA_RM)"], D=tabular)
def each_column(
    it: Site, d: Value, fun: Value, margin: Value | None = None, na_rm: Value | None = None
) -> Value | None:
    by_row = margin is not None and margin.constant == 1
    if (margin is None and not frame(d)) or (margin is not None and margin.constant not in (1, 2)):
        return None
    if (method := summary_method(fun, d.facts, na_rm)) and is_all_numbers(d):
        return _along(it, d, method, by_row)
    if na_rm is not None:
        return None
    if by_row:
        return _applied_to_rows(it, d, fun)
    if function_name(fun) in ("skewness", "kurtosis") and is_all_numbers(d) and not d.facts.has_na:
        return plain(f"D.apply(rl.{function_name(fun)})", SERIES, index=it.node, D=d)
    if function_name(fun) == "is_numeric" and not any(part.type == "logical" for part in d.facts.parts.values()):
        return plain("D.dtypes.map(pd.api.types.is_numeric_dtype)", SERIES, index=it.node, D=d)
    for pattern, template in _OF_EACH_COLUMN.items() if isinstance(fun.literal, ast.Lambda) else ():
        found = matched(pattern, fun.literal.body)
        if found and getattr(found["X"], "id", "") == fun.literal.args.args[0].arg:
            return plain(template, SERIES, index=it.node, D=d)
    if it.facts.kind == "matrix" and not (d.facts.shape and it.facts.shape == d.facts.shape):
        return None
    return applied_to_columns(it, d, fun, FRAME if it.facts.kind == "matrix" else SERIES)


def _applied_to_rows(it: Site, d: Value, fun: Value) -> Value | None:
    """A lambda that gives one value for each row of numbers."""
    if not isinstance(fun.literal, ast.Lambda) or not is_all_numbers(d) or it.facts.kind != "vector":
        return None
    one_row = parameter_of(fun, d).but(form=SERIES, index=it.node, shares=frozenset())
    result = it.applied(fun, one_row)
    if result is None or result.form is not SCALAR:
        return None
    return plain("D.apply(FUN, axis=1)", SERIES, index=d.index, D=d, FUN=as_lambda(one_row, result))


@rule(["r.as_data_frame(r.lapply(D, FUN))", "r.data_frame(r.lapply(D, FUN))"], D=frame)
def each_column_changed(it: Site, d: Value, fun: Value) -> Value | None:
    changed = applied_to_columns(it, d, fun, FRAME) if it.facts.shape == d.facts.shape else None
    if changed is None or is_numbered(d.facts):
        return changed
    return plain("X.reset_index(drop=True)", FRAME, X=changed)


def applied_to_columns(it: Site, d: Value, fun: Value, form: Any) -> Value | None:
    """pandas' `apply` of a conversion or, to columns of numbers, of a lambda or the script's own function."""
    if form is FRAME and function_name(fun) in ("factor", "as_factor"):
        return plain("D.apply(rl.factor)", FRAME, index=d.index, D=d)
    if form is FRAME and function_name(fun) == "as_numeric" and is_all_numbers(d):
        return plain("D.astype(float)", FRAME, index=d.index, D=d)
    is_own = isinstance(fun.literal, ast.Lambda) or (fun.variable is not None and fun.variable.function is not None)
    if not is_own or not is_all_numbers(d) or it.facts.kind not in ("vector", "matrix", "frame"):
        return None
    column = parameter_of(fun, d).but(form=SERIES, shares=frozenset())
    result = it.applied(fun, column)
    if result is None:
        return None
    if isinstance(fun.literal, ast.Lambda) and result.form is not (SERIES if form is FRAME else SCALAR):
        return None
    function = as_lambda(column, result) if isinstance(fun.literal, ast.Lambda) else result.node.func
    return plain("D.apply(FUN)", form, index=d.index if form is FRAME else it.node, D=d, FUN=function)


@rule(
    ["r.tapply(X, GROUPS, FUN, na_rm=NA_RM)", "r.sapply(r.split(X, GROUPS), FUN, na_rm=NA_RM)"],
    X=lambda x: series(x) or numbers(ARRAY, "vector", na=True)(x),
    GROUPS=lambda x: x.form in SERIES | ARRAY,
)
def by_group(it: Site, x: Value, groups: Value, fun: Value, na_rm: Value | None = None) -> Value | None:
    method = summary_method(fun, x.facts, na_rm)
    is_keyed = series(groups) and isinstance(groups.node, ast.Subscript) and groups.index == x.index
    if not method or it.facts.has_na or not _is_spelled_alike(groups):
        return None
    options = {"observed": True} if groups.facts.kind == "factor" else {}
    if not is_keyed and groups.facts.kind != "factor" and groups.facts.type != "character":
        return None  # numbers pass for names only in an index that has a name
    if not is_keyed:
        x, groups = x if series(x) else plain("pd.Series(X)", X=x), in_order_of(None, groups)
    both = matched("(D[NAME], D[KEY])", ast.Tuple([x.node, groups.node]))
    if both and all(isinstance(both[part], ast.Constant) for part in ("NAME", "KEY")):
        return plain(f"D.groupby(KEY, **OPTIONS)[NAME].{method}()", SERIES, index=it.node, OPTIONS=options, **both)
    return plain(f"X.groupby(KEY, **OPTIONS).{method}()", SERIES, index=it.node, X=x, KEY=groups, OPTIONS=options)


def _is_spelled_alike(groups: Value) -> bool:
    """Whether pandas' labels of the groups print as R's do."""
    return groups.facts.type != "logical" and (groups.facts.type in ("character", "integer") or groups.facts.is_whole)


@rule("r.tapply(X, r.list(ROWS, COLUMNS), FUN, na_rm=NA_RM)", X=series, ROWS=series, COLUMNS=series)
def by_two_groups(it: Site, x: Value, rows: Value, columns: Value, fun: Value, na_rm: Any = None) -> Value | None:
    method = summary_method(fun, x.facts, na_rm)
    found = matched("(D[NAME], D[ROWS], D[COLUMNS])", ast.Tuple([x.node, rows.node, columns.node]))
    are_words = all(key.facts.kind == "factor" or key.facts.type == "character" for key in (rows, columns))
    if not method or found is None or not are_words or it.facts.has_na:
        return None
    template = f"D.pivot_table(NAME, index=ROWS, columns=COLUMNS, aggfunc='{method}', observed=True)"
    return plain(template, FRAME, index=it.node, **found)


def _grouped(it: Site, x: Value, groups: Value) -> tuple[Value, Value] | None:
    """What `split` gives, as pandas' groups, and one of them. R also has a part for a level that does not occur."""
    are_words = groups.facts.type == "character" or groups.facts.kind == "factor"
    parts = it.facts.elements
    if not (series(x) or (x.form is FRAME and frame(x))) or parts is None or parts.shortest == 0:
        return None
    if not are_words or x.index is None or groups.index != x.index:
        return None
    options = {"observed": True} if groups.facts.kind == "factor" else {}
    own = matched("(D, D[NAME])", ast.Tuple([x.node, groups.node]))
    grouped = plain("X.groupby(KEY, **OPTIONS)", X=x, KEY=own["NAME"] if own else groups, OPTIONS=options)
    return grouped, Value(None, x.form, parts, dtype=x.dtype)


@rule("r.each(r.split(X, GROUPS))", GROUPS=series)
def each_part(it: Site, x: Value, groups: Value) -> Value | None:
    found = _grouped(it, x, groups)
    if found is None:
        return None
    grouped, it.engine.notes[it.node] = found
    return plain("[part for _, part in GROUPED]", LIST, GROUPED=grouped)


@rule("r.split(X, GROUPS)", GROUPS=series)
def parts_by_name(it: Site, x: Value, groups: Value) -> Value | None:
    found = _grouped(it, x, groups)
    if found is None or not all(helper_name(node) in _TAKING_PARTS for node in takers(it)):
        return None
    grouped, part = found
    return plain("{name: part for name, part in GROUPED}", DICT, GROUPED=grouped).but(members={"": part})


@rule("r.sapply(PARTS, FUN, na_rm=NA_RM)", PARTS=lambda x: x.form is DICT and member(x, None).form is SERIES)
def summary_of_each_part(it: Site, parts: Value, fun: Value, na_rm: Value | None = None) -> Value | None:
    method = parts.facts.elements and summary_method(fun, parts.facts.elements, na_rm)
    if not method or it.facts.has_na:
        return None
    return plain(f"pd.Series({{name: x.{method}() for name, x in PARTS.items()}})", SERIES, index=it.node, PARTS=parts)


@rule(
    "r.ifelse(r.is_na(X), r.ave(X, fun=FUN), X)",
    X=lambda x: series(x) and x.facts.is_number and x.is_cheap,
    FUN=lambda fun: isinstance(fun.literal, ast.Lambda),
)
def gaps_filled(x: Value, fun: Value) -> Value | None:
    """Without groups, `ave` gives one summary of all the values."""
    values = "X.astype(float)" if x.facts.type == "integer" else "X"
    for name in ("mean", "median"):
        if matched(f"r.{name}({fun.literal.args.args[0].arg}, na_rm=True)", fun.literal.body) is not None:
            return plain(f"{values}.fillna(X.{name}())", SERIES, dtype="float", index=x.index, X=x)
    return None


@rule("r.aggregate(X, BY, FUN, data=DATA, na_rm=NA_RM)")
def aggregated(
    it: Site, x: Value, by: Any = None, fun: Any = None, data: Any = None, na_rm: Any = None
) -> Value | None:
    if fun is None:
        by, fun = None, by
    name = function_name(fun) if fun else ""
    if it.facts.kind != "frame" or name not in (*SUMMARIES, "length") or (by is None) == (data is None):
        return None
    options, groups = {"na_rm": na_rm}, by or data
    if found := matched("r.list(*PARTS, **NAMED)", groups.literal):
        parts, named = [*map(it.value, found["PARTS"])], {key: it.value(node) for key, node in found["NAMED"].items()}
        groups = groups if parts and named else parts or named
    return plain("rl.aggregate(X, BY, FUN, **OPTIONS)", FRAME, X=x, BY=groups, FUN=name, OPTIONS=options)


@rule("r.round(D, DIGITS)", D=lambda d: d.form is FRAME and is_all_numbers(d), DIGITS=number)
def rounded(d: Value, digits: Value | None = None) -> Value:
    return plain("D.round(*DIGITS)", FRAME, index=d.index, D=d, DIGITS=[as_int(digits)] if digits else [])


def _enter_elementwise(helper: str) -> None:
    @rule(f"r.{helper}(D)", D=lambda d: d.form is FRAME and is_all_numbers(d))
    def elementwise(d: Value) -> Value:
        return plain(f"np.{helper}(D)", FRAME, index=d.index, D=d)


for _helper in ("exp", "log", "sqrt", "abs"):
    _enter_elementwise(_helper)


def _enter_arithmetic(symbol: str, *others: str) -> None:
    @rule([f"A {symbol} B", *others])
    def with_a_number(a: Value, b: Value) -> Value | None:
        table, other = (a, b) if a.form is FRAME else (b, a)
        if table.form is not FRAME or not is_all_numbers(table):
            return None
        if other.form is FRAME and is_all_numbers(other) and a.facts.is_shaped_like(b.facts):
            is_aligned = a.index is not None and a.index == b.index and a.facts.names == b.facts.names
            b = b if is_aligned else plain("X.to_numpy()", ARRAY, X=b)
        elif not number(other):
            return None
        return plain(f"A {symbol} B", FRAME, index=table.index, A=a, B=b)


for _symbol in ("+", "-", "*", "**"):
    _enter_arithmetic(_symbol)
_enter_arithmetic("/", "r.divide(A, B)")


@rule("r.t(D)", D=lambda d: _numeric(d) and (d.facts.has_row_labels or (frame(d) and d.facts.has_labels)))
def transposed(it: Site, d: Value) -> Value:
    return plain("D.T", FRAME, index=it.node, D=d)


def _enter_association(helper: str, function: str) -> None:
    @rule(f"r.{helper}(X, Y, **OPTIONS)")
    def association(it: Site, x: Value, options: dict[str, Value], y: Value | None = None) -> Value | None:
        given = [x, y] if y else [x]
        if "na_rm" in options or (helper == "var" and not tabular(x)):
            return None
        if any(part.facts.classes == ("dist",) or part.facts.kind == "object" for part in given):
            return None
        if it.facts.is_single and y is not None:
            given[1] = in_order_of(x.index, y) if series(x) else y
            return plain(f"rl.{function}(*GIVEN, **OPTIONS)", SCALAR, dtype="float", GIVEN=given, OPTIONS=options)
        if not all(map(_numeric, given)):
            return None
        return plain(f"rl.{function}(*GIVEN, **OPTIONS)", FRAME, index=it.node, GIVEN=given, OPTIONS=options)


_enter_association("cor", "cor")
_enter_association("cov", "cov")
_enter_association("var", "cov")


@rule("r.scale(X, **OPTIONS)", X=lambda x: _numeric(x) or series(x))
def scaled(it: Site, x: Value, options: dict[str, Value]) -> Value | None:
    """R's result carries its centres and scales, and prints them."""
    if any(helper_name(node) in _READING_ATTRIBUTES for node in takers(it)):
        return None
    if series(x) and not is_flattened(
        it, lambda node, _: helper_name(node) in ("with_field", "as_numeric", "as_vector")
    ):
        return None
    form = SERIES if series(x) else FRAME
    return plain("rl.scale(X, **OPTIONS)", form, index=x.index, X=x, OPTIONS=arguments(options))


@rule("r.quantile(X, PROBS, na_rm=NA_RM)", X=lambda x: x.form in SERIES | ARRAY and x.facts.kind == "vector")
def quantiles(it: Site, x: Value, probs: Value | None = None, na_rm: Value | None = None) -> Value | None:
    given = [x, listed(probs)] if probs else [x]
    if it.facts.is_single and it.facts.is_bare:
        return plain("X.quantile(P)" if series(x) else "np.nanquantile(X, P)", SCALAR, dtype="float", X=x, P=probs)
    if it.facts.is_single and helper_name(it.parent) not in ("show", "print"):
        return None
    options = {"na_rm": na_rm}
    return plain("rl.quantile(*GIVEN, **OPTIONS)", SERIES, dtype="float", index=it.node, GIVEN=given, OPTIONS=options)


@rule("r.iqr(X)", X=lambda x: series(x) and isinstance(x.node, ast.Name | ast.Subscript) and not x.facts.has_na)
def spread(x: Value) -> Value:
    return plain("X.quantile(0.75) - X.quantile(0.25)", SCALAR, dtype="float", X=x)
