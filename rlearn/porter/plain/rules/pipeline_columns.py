"""dplyr's verbs that compute columns, and the functions that are used within them."""

import ast
import copy
from typing import Any

from rlearn.language.registry import VOCABULARY, python_spelling
from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.framing import (
    SUMMARIES,
    as_column,
    as_lambda,
    fresh_name,
    function_name,
    is_true,
    masked,
    parameter_of,
    series,
    with_r_type,
)
from rlearn.porter.plain.needs import number, truths
from rlearn.porter.plain.rules.frame_subscripts import sorted_by
from rlearn.porter.plain.rules.frames import assigned
from rlearn.porter.plain.table import helper_name, matched, row, rule
from rlearn.porter.plain.values import ARRAY, FRAME, SCALAR, SERIES, R, Value, plain
from rlearn.porter.plain.verbs import (
    by_step,
    column_names,
    grouped_by,
    name_read,
    named_arguments,
    renumbered,
    verb,
    without_renumbering,
)

_BY_ROW = {python_spelling(name) for name, entry in VOCABULARY.items() if entry.pure == "by row"}
_BY_ROW |= {"divide", "power", "operate", "not_", "is_in", "c", "case_when", "if_else", "between", "coalesce", "colon"}
_PER_GROUP = {method: f"transform({method!r})" for method in SUMMARIES.values()} | {
    "cumsum": "cumsum()",
    "shift": "shift()",
}


def _ungrouped_calls(node: Any) -> list[ast.Call]:
    """The calls in an expression that may give something else for a group than for the whole frame."""
    found = (part for part in ast.walk(node) if isinstance(part, ast.Call) and not name_read(part))
    return [part for part in found if helper_name(part) not in _BY_ROW]


class _PerGroup(ast.NodeTransformer):
    """Turns the summaries of whole columns into those of each row's group."""

    def __init__(self, data: Value) -> None:
        self.data, self.count = data, 0

    def visit_Call(self, node: ast.Call) -> Any:
        keys = self.data.facts.groups
        match node:
            case ast.Call(ast.Attribute(ast.Subscript(d, name), method), [], []) if d is self.data.node:
                step = _PER_GROUP.get(method)
            case ast.Call(ast.Name("len"), [d]) if d is self.data.node:
                name, step = ast.Constant(keys[0]), "transform('size')"
            case _:
                step = None
        if step is None:
            return self.generic_visit(node)
        self.count += 1
        return plain(f"GROUPS[NAME].{step}", GROUPS=grouped_by(self.data, keys), NAME=name).node


def within_groups(it: Site, expression: Value, data: Value) -> Value | None:
    """A masked argument that dplyr works out group by group."""
    body = masked(it, expression, data)
    if body is None or not data.facts.groups:
        return body
    grouping = _PerGroup(data)
    body = body.but(node=grouping.visit(body.node))
    if grouping.count != len(_ungrouped_calls(expression.literal)):
        return None
    return body.but(form=SERIES, index=data.index) if grouping.count else body


def _new_column(it: Site, d: Value, expression: Value) -> Value | None:
    data = parameter_of(expression, d)
    body = within_groups(it, expression, data)
    column = body and as_column(it, body, d.index, None)
    return column and as_lambda(data, column)


def _with_columns(it: Site, d: Value, expressions: dict[str, Value]) -> Value | None:
    """Each expression sees the columns before it, as in pandas."""
    known = d.but(facts=copy.copy(d.facts))
    known.facts.names = d.facts.names and (*d.facts.names, *expressions)
    columns = {name: _new_column(it, known, expression) for name, expression in expressions.items()}
    return None if None in columns.values() else assigned(d, columns)


@verb("mutate_if mutate_at")
def converted(it: Site, d: Value, /, *given: Value, **named: Value) -> Value | None:
    arguments = [*given, *named.values()]
    return _as_factors(it, d, arguments[1]) if len(arguments) == 2 else None


def _as_factors(it: Site, d: Value, fun: Value) -> Value | None:
    """The facts say which columns became factors."""
    before, after = d.facts.parts, it.facts.parts
    if function_name(fun) not in ("factor", "as_factor") or not before or before.keys() != after.keys():
        return None
    data = d if isinstance(d.node, ast.Name) else fresh_name(it, "d", "frame")
    names = [name for name in after if after[name].kind == "factor" and before[name].kind != "factor"]
    columns = {name: plain("rl.factor(D[NAME])", D=data, NAME=name) for name in names}
    return assigned(d, columns if data is d else {name: as_lambda(data, x) for name, x in columns.items()})


@verb("mutate")
def mutated(it: Site, d: Value, /, *dots: Value, **named: Value) -> Value | None:
    if (
        len(dots) == 1
        and not named
        and (found := matched("r.across(COLUMNS, FUN)", getattr(dots[0].literal, "body", None)))
    ):
        return _as_factors(it, d, it.value(found["FUN"]))
    expressions = named_arguments(it, dots, named)
    return by_step(it, d, lambda d: _with_columns(it, d, expressions)) if expressions else None


@verb("transmute")
def transmuted(it: Site, d: Value, /, *dots: Value, **named: Value) -> Value | None:
    expressions = named_arguments(it, dots, named)

    def step(d: Value) -> Value | None:
        wide = _with_columns(it, d, expressions or {})
        return wide and plain("D[NAMES]", FRAME, D=wide, NAMES=list(it.facts.names or ()))

    return by_step(it, d, step) if expressions and it.facts.names else None


@verb("transform")
def transformed(it: Site, d: Value, /, *dots: Value, **named: Value) -> Value | None:
    """R's expressions all see the old columns, and pandas' the new."""
    expressions = named_arguments(it, dots, named) or {}
    later = [x.literal for x in list(expressions.values())[1:]]
    if not expressions or any(name_read(part) in expressions for node in later for part in ast.walk(node)):
        return None
    return _with_columns(it, d, expressions)


def _columns_read(expression: Value, names: Any) -> set[str]:
    parts = (part for part in ast.walk(expression.literal) if not isinstance(part, ast.Constant))
    return {str(name_read(part)) for part in parts if name_read(part) in names}


def _aggregation(it: Site, d: Value, expression: Value) -> Any:
    """pandas' pair of a column and what to do with it."""
    body = getattr(expression.literal, "body", None)
    read = _columns_read(expression, d.facts.names or ())
    if helper_name(body) == "n":
        return ast.Tuple([ast.Constant(d.facts.groups[0]), ast.Constant("size")])
    if len(read) != 1:
        return None
    name = read.pop()
    method = _method(it, body)
    if method:
        return ast.Tuple([ast.Constant(name), ast.Constant(method)])
    data = parameter_of(expression, d)
    result = masked(it, expression, data)
    if result is None or result.form is not SCALAR:
        return None
    column = fresh_name(it, "x", "column")
    result = with_r_type(it, result.but(node=_AsColumn(data.node, column.node).visit(result.node)))
    return ast.Tuple([ast.Constant(name), as_lambda(column, result).node])


def _method(it: Site, body: Any) -> str:
    helper = helper_name(body)
    if not helper or len(body.args) != 1 or name_read(body.args[0]) is None:
        return ""
    options = {part.arg: getattr(part.value, "value", None) for part in body.keywords}
    if options != {"na_rm": True} and (options or it.engine.facts_of(body.args[0]).has_na):
        return ""
    return (SUMMARIES | {"n_distinct": "nunique", "first": "first", "last": "last", "length": "size"}).get(helper, "")


class _AsColumn(ast.NodeTransformer):
    """For an expression that reads one column of a frame, and maybe its length."""

    def __init__(self, frame: ast.AST, column: ast.AST) -> None:
        self.frame, self.column = frame, column

    def visit(self, node: Any) -> Any:
        is_read = node is self.frame or (isinstance(node, ast.Subscript) and node.value is self.frame)
        return self.column if is_read else self.generic_visit(node)


def _across(it: Site, d: Value, call: Any) -> Value | None:
    found = matched("r.across(COLUMNS, FUN, na_rm=NA_RM)", call, frozenset(["NA_RM"]))
    if found is None:
        return None
    na_rm = it.value(found["NA_RM"]) if "NA_RM" in found else None
    return _summary_of_several(it, d, it.value(found["FUN"]), na_rm)


@verb("summarise_if summarize_if summarise_at summarize_at")
def _summary_of_chosen(it: Site, d: Value, /, *given: Value, **named: Value) -> Value | None:
    na_rm = named.pop("na_rm", None)
    arguments = [*given, *named.values()]
    return _summary_of_several(it, d, arguments[1], na_rm) if len(arguments) == 2 else None


@verb("summarise_all summarize_all")
def _summary_of_several(it: Site, d: Value, /, funs: Value, na_rm: Value | None = None) -> Value | None:
    d = without_renumbering(d)
    names = [name for name in it.facts.names or () if name not in d.facts.groups]
    method = SUMMARIES.get(function_name(funs))
    if not method or not set(names) <= d.facts.parts.keys():
        return None
    if any(d.facts.parts[name].has_na for name in names) and not is_true(na_rm):
        return None
    if not d.facts.groups:
        return plain(f"D[NAMES].{method}().to_frame().T", FRAME, D=d, NAMES=names)
    is_all = len(names) + len(d.facts.groups) == len(d.facts.parts)
    groups = grouped_by(d, d.facts.groups, as_index=False)
    return plain(f"GROUPS.{method}()" if is_all else f"GROUPS[NAMES].{method}()", FRAME, GROUPS=groups, NAMES=names)


@verb("summarise summarize")
def summarised(it: Site, d: Value, /, *dots: Value, groups: Any = None, **named: Value) -> Value | None:  # noqa: ARG001
    """Summaries that are computed from earlier ones follow as new columns."""
    d = without_renumbering(d)
    if len(dots) == 1 and not named and isinstance(dots[0].literal, ast.Lambda):
        return _across(it, d, dots[0].literal.body)
    expressions = named_arguments(it, dots, named)
    if not expressions:
        return None
    names = list(expressions)
    first = {n: x for place, (n, x) in enumerate(expressions.items()) if not _columns_read(x, names[:place])}
    later = {name: x for name, x in expressions.items() if name not in first}
    if any(
        _columns_read(x, set(d.facts.names or ()) - {*names}) or _ungrouped_calls(x.literal) for x in later.values()
    ):
        return None
    table = _by_group(it, d, first) if d.facts.groups else _in_one_row(it, d, first)
    if table is None or not later:
        return table
    facts = copy.copy(it.facts)
    facts.groups = ()
    table = _with_columns(it, table.but(facts=facts, index=it.node), later)
    return (
        table
        if [*first, *later] == names
        else table and plain("D[NAMES]", FRAME, D=table, NAMES=list(it.facts.names or ()))
    )


def _by_group(it: Site, d: Value, expressions: dict[str, Value]) -> Value | None:
    pairs = {name: _aggregation(it, d, x) for name, x in expressions.items()}
    groups = grouped_by(d, d.facts.groups, as_index=False)
    if None not in pairs.values():
        table = assigned(groups, pairs)
        table.node.func.attr = "agg"
        return table.but(index=None)
    data, values = _values(it, d, expressions, is_named=False)
    if values is None:
        return None
    summary = as_lambda(data, plain("pd.Series(VALUES)", VALUES=values))
    table = plain("GROUPS.apply(SUMMARY, include_groups=False)", FRAME, GROUPS=groups, SUMMARY=summary)
    counts = {name: ast.Name("int") for name, x in values.items() if x.facts.type == "integer"}
    return plain("D.astype(COUNTS)", FRAME, D=table, COUNTS=counts) if counts else table


def _values(it: Site, d: Value, expressions: dict[str, Value], is_named: bool) -> tuple[Value, Any]:
    data = d if is_named else parameter_of(next(iter(expressions.values())), d)
    values = {name: masked(it, x, data) for name, x in expressions.items()}
    return data, values if all(x is not None and x.form is SCALAR for x in values.values()) else None


def _in_one_row(it: Site, d: Value, expressions: dict[str, Value]) -> Value | None:
    is_named = isinstance(d.node, ast.Name)
    data, values = _values(it, d, expressions, is_named)
    if values is None:
        return None
    table = plain("pd.DataFrame([VALUES])", FRAME, VALUES={name: with_r_type(it, x) for name, x in values.items()})
    return table if is_named else plain("D.pipe(SUMMARY)", FRAME, D=d, SUMMARY=as_lambda(data, table))


@verb("count tally")
def counted(it: Site, d: Value, /, *columns: Value, sort: Value | None = None, name: Any = None) -> Value | None:  # noqa: ARG001
    if column_names(d, columns) is None or not it.facts.names or len(it.facts.names) < 2:
        return None
    *keys, count = it.facts.names
    groups = grouped_by(without_renumbering(d), keys)
    table = plain("GROUPS.size().reset_index(name=NAME)", FRAME, GROUPS=groups, NAME=count)
    return renumbered(it, sorted_by(table, [count], [False])) if is_true(sort) else table


@rule("r.n()")
def size(it: Site) -> Value | None:
    data = it.engine.notes.get("masked")
    return data and plain("len(D)", SCALAR, dtype="int", D=data)


@rule("r.row_number()")
def row_numbers(it: Site) -> Value | None:
    data = it.engine.notes.get("masked")
    return data and plain("np.arange(1, len(D) + 1)", ARRAY, dtype="int", D=data)


@rule("r.case_when(*CASES, default=DEFAULT)")
def first_case(it: Site, cases: list[Value], default: Value | None = None) -> Value | None:
    pairs = [[it.value(part) for part in getattr(case.literal, "elts", ())] for case in cases]
    if pairs and len(pairs[-1]) == 2 and pairs[-1][0].constant is True:
        default = pairs.pop()[1]
    if not pairs or any(len(pair) != 2 for pair in pairs) or it.facts.kind != "vector":
        return None
    tests, values = map(list, zip(*pairs, strict=True))
    if not all(x.form in SERIES | ARRAY for x in tests) or not all(x.form in SERIES | ARRAY | SCALAR for x in values):
        return None
    if default is None or (default.facts.is_single and default.facts.has_na):
        default = plain("None" if it.facts.type == "character" else "np.nan", SCALAR)
    tests = [plain("X.fillna(False).astype(bool)", X=x) if x.facts.has_na else x for x in tests]
    if R in default.form:
        return None
    return plain("np.select(TESTS, VALUES, default=DEFAULT)", ARRAY, TESTS=tests, VALUES=values, DEFAULT=default)


@rule("r.if_else(TEST, YES, NO)", TEST=truths)
def either(test: Value, yes: Value, no: Value) -> Value | None:
    is_plain = all(x.form in SERIES | ARRAY | SCALAR and x.facts.kind == "vector" for x in (yes, no))
    return (
        plain("np.where(TEST, YES, NO)", ARRAY, TEST=test, YES=yes, NO=no)
        if is_plain and test.form is not SCALAR
        else None
    )


def _complete(x: Value) -> bool:
    return series(x) and not x.facts.has_na


row("r.between(X, LOW, HIGH)", "X.between(LOW, HIGH)", "X", X=_complete, LOW=number, HIGH=number)
row("r.n_distinct(X)", "X.nunique()", SCALAR, "int", X=_complete)
row("r.first(X)", "X.iloc[0]", SCALAR, X=_complete)
row("r.last(X)", "X.iloc[-1]", SCALAR, X=_complete)
row("r.lag(X)", "X.shift()", "X", X=series)
row("r.lead(X)", "X.shift(-1)", "X", X=series)
row(["r.coalesce(X, V)", "r.replace_na(X, V)"], "X.fillna(V)", "X", X=series, V=lambda v: v.form is SCALAR)
