"""Loops, and the apply family as comprehensions and methods with an axis."""

import ast

from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.framing import is_numbered
from rlearn.porter.plain.needs import (
    as_int,
    count,
    member,
    numbers,
    shifted,
    takes_shift,
    vector,
)
from rlearn.porter.plain.table import matched, rule
from rlearn.porter.plain.values import ARRAY, DICT, FRAME, LIST, RANGE, SCALAR, SERIES, Value, plain

_BY_AXIS = {
    "sum": "X.sum(axis=AXIS)",
    "mean": "X.mean(axis=AXIS)",
    "min": "X.min(axis=AXIS)",
    "max": "X.max(axis=AXIS)",
    "sd": "X.std(axis=AXIS, ddof=1)",
    "var": "X.var(axis=AXIS, ddof=1)",
    "median": "np.median(X, axis=AXIS)",
    "which_min": "X.argmin(axis=AXIS) + 1",
    "which_max": "X.argmax(axis=AXIS) + 1",
    "any": "X.any(axis=AXIS)",
    "all": "X.all(axis=AXIS)",
}
_OF_FRAMES = {"nrow": ("len(X)", SCALAR), "col_means": ("X.mean()", SERIES), "col_sums": ("X.sum()", SERIES)}
_OF_MODELS = ("aic", "bic", "deviance")
_OF_ONE = {"sum": "np.sum(X)", "mean": "np.mean(X)", "min": "np.min(X)", "max": "np.max(X)", "median": "np.median(X)"}
_OF_ONE |= {"sd": "np.std(X, ddof=1)", "var": "np.var(X, ddof=1)", "length": "np.size(X)"}


def elements(x: Value) -> tuple[Value, Value] | None:
    """What Python runs over for R's elements, and what is known of each one."""
    if x.facts.kind == "list" and x.form in (LIST, DICT):
        return plain("X.values()" if x.form is DICT else "X", LIST, X=x), member(x, None)
    if not vector(x) or SCALAR in x.form or x.facts.has_na:
        return None
    items = matched("np.array(ITEMS)", x.node)
    over = x.but(node=items["ITEMS"], form=LIST) if items else x
    return over, Value(None, SCALAR, dtype=x.dtype)


@rule("r.each(X)")
def each(it: Site, x: Value) -> Value | None:
    found = elements(x)
    if found is None:
        return None
    over, element = found
    is_changed = x.variable is not None and x.variable.is_changed  # R's loop would not see the change
    if over.form is ARRAY and (is_changed or x.facts.total_size > 1000):  # Python's own numbers are the faster
        over = plain("X.tolist()", LIST, X=over)
    elif is_changed:
        over = plain("list(X)", LIST, X=over)
    it.engine.notes[it.node] = element
    return over.but(dtype=element.dtype, form=over.form if over.form is RANGE else LIST)


def _element_name(function: Value, usual: str) -> str:
    """That of the function's own parameter, where it has one."""
    definition = function.variable.function if function.variable else function.literal
    parameters = definition.args.args if isinstance(definition, ast.Lambda | ast.FunctionDef) else []
    return parameters[0].arg if parameters and parameters[0].arg != function.code else usual


def _each_result(
    it: Site, function: Value, over: Value, element: Value, usual: str, named: dict[str, Value]
) -> tuple[Value, Value] | None:
    """A list comprehension of a function's results, and one result."""
    name = ast.Name(_element_name(function, usual), ast.Load())
    element = element.but(node=name)
    if any(name.id in {getattr(node, "id", "") for node in ast.walk(x.node)} for x in named.values()):
        return None
    helper = function.literal.attr if isinstance(function.literal, ast.Attribute) else ""
    if helper in _OF_MODELS and element.facts.kind == "object" and not named:
        body: Value | None = plain(f"rl.{helper}(X)", SCALAR, dtype="float", X=element)
    elif helper in _OF_FRAMES and element.form is FRAME and not named and not it.facts.has_na:
        body = plain(*_OF_FRAMES[helper], X=element)
    elif helper in _OF_ONE and element.form is ARRAY and not named and not it.facts.has_na:
        body = plain(_OF_ONE[helper], SCALAR, X=element)
    else:
        body = None
        if over.form is RANGE and takes_shift(over) and isinstance(function.literal, ast.Lambda):
            body = _counting_from_zero(it, function, element, named)
        if body is not None:
            over = shifted(over, -1)
        else:
            body = it.applied(function, element, **named)
    if body is None or any(isinstance(node, ast.NamedExpr) for node in ast.walk(body.node)):
        return None
    return plain("[BODY for NAME in OVER]", LIST, BODY=body, NAME=name, OVER=over), body


def _counting_from_zero(it: Site, function: Value, element: Value, named: dict[str, Value]) -> Value | None:
    """The body for a number that is only ever a subscript."""
    from_one = ast.BinOp(element.node, ast.Add(), ast.Constant(1))
    body = it.applied(function, element.but(node=from_one), **named)
    return None if body is None or any(node is from_one for node in ast.walk(body.node)) else body


def _simplified(it: Site, results: Value, one: Value) -> Value | None:
    """Single values as a vector, and vectors as the columns of a matrix."""
    if it.facts.kind == "list":
        return results.but(members={"": one})
    if it.facts.kind == "vector" and one.form is SCALAR and not (it.facts.has_na and it.facts.type != "double"):
        return plain("np.array(RESULTS)", ARRAY, dtype=one.dtype, RESULTS=results)
    if it.facts.kind == "vector" and it.facts.is_number and one.form in ARRAY | SERIES | SCALAR:
        return plain("np.ravel(RESULTS)", ARRAY, dtype=one.dtype, RESULTS=results)
    if it.facts.kind == "matrix" and it.facts.is_number and one.form in ARRAY | SERIES and one.facts.kind != "matrix":
        return plain("np.column_stack(RESULTS)", ARRAY, dtype=one.dtype, RESULTS=results)
    return None


@rule(["r.sapply(X, FUNCTION, **NAMED)", "r.lapply(X, FUNCTION, **NAMED)", "r.vapply(X, FUNCTION, LIKE, **NAMED)"])
def applied(it: Site, x: Value, function: Value, named: dict[str, Value], **_: Value) -> Value | None:
    found = elements(x)
    if found is None or {"simplify", "use_names"} & named.keys():
        return None
    written = _each_result(it, function, *found, usual="i" if x.form is RANGE else "value", named=named)
    return written and (_by_name(it, x, *written) if it.facts.has_labels else _simplified(it, *written))


def _by_name(it: Site, x: Value, results: Value, one: Value) -> Value | None:
    """Results under the keys of a dict, or under the very words that they were made from."""
    loop = results.node.generators[0]
    if x.form is DICT and "name" not in {getattr(node, "id", "") for node in ast.walk(one.node)} | {loop.target.id}:
        groups = matched("{name: part for name, part in GROUPS}", x.node)
        items = groups["GROUPS"] if groups else plain("X.items()", X=x)
        pairs = plain("{name: ONE for name, PART in ITEMS}", DICT, ONE=one, PART=loop.target, ITEMS=items)
    elif x.facts.type == "character" and x.facts.is_bare and not x.facts.has_repeats:
        pairs = plain("{WORD: ONE for WORD in WORDS}", DICT, ONE=one, WORD=loop.target, WORDS=loop.iter)
    else:
        return None
    if it.facts.kind == "list":
        return pairs.but(members={"": one})
    if it.facts.kind == "vector" and one.form is SCALAR and it.facts.is_number and not it.facts.has_na:
        return plain("pd.Series(PAIRS)", SERIES, index=it.node, PAIRS=pairs)
    if it.facts.kind == "matrix" and one.form is SERIES and it.facts.has_row_labels and it.facts.is_number:
        return plain("pd.DataFrame(PAIRS)", FRAME, index=it.node, PAIRS=pairs)
    return None


@rule("r.unlist(X)", X=lambda x: x.form is LIST and x.facts.kind == "list")
def unlisted(it: Site, x: Value) -> Value | None:
    one = member(x, None)
    if it.facts.kind != "vector" or one.form not in SCALAR | ARRAY or not it.facts.is_number:
        return None
    is_flat = x.facts.elements is not None and x.facts.elements.kind == "vector"
    return (
        plain("np.array(X)" if one.form is SCALAR else "np.hstack(X)", ARRAY, dtype=one.dtype, X=x) if is_flat else None
    )


@rule(["r.do_call(r.rbind, X)", "r.do_call('rbind', X)"], X=lambda x: x.form is LIST and x.facts.kind == "list")
def stacked(it: Site, x: Value) -> Value | None:
    one = member(x, None)
    if one.form is FRAME and it.facts.kind == "frame" and is_numbered(it.facts):
        return plain("pd.concat(X, ignore_index=True)", FRAME, X=x)
    return plain("np.vstack(X)", ARRAY, dtype=one.dtype, X=x) if numbers(ARRAY, na=True)(one) else None


@rule(["r.do_call(r.rbind, X)", "r.do_call('rbind', X)"], X=lambda x: x.form is DICT)
def stacked_by_name(it: Site, x: Value) -> Value | None:
    """Frames of one row each take the names of their places."""
    if member(x, None).form is not FRAME or it.facts.kind != "frame" or it.facts.total_rows != x.facts.total_size:
        return None
    return plain("pd.concat(X).droplevel(1)", FRAME, index=it.facts.index, X=x)


@rule("r.unlist(X)", X=lambda x: x.form is DICT and member(x, None).form is SCALAR)
def unlisted_by_name(it: Site, x: Value) -> Value | None:
    is_alike = it.facts.is_number and it.facts.type != "logical" and it.facts.names == x.facts.names
    return plain("pd.Series(X)", SERIES, index=it.facts.names, X=x) if is_alike else None


@rule("r.replicate(N, FUNCTION)", N=count)
def replicated(it: Site, n: Value, function: Value) -> Value | None:
    body = None if it.facts.has_labels else it.applied(function)
    if body is None or any(isinstance(node, ast.NamedExpr) for node in ast.walk(body.node)):
        return None
    return _simplified(it, plain("[BODY for _ in range(N)]", LIST, BODY=body, N=as_int(n)), body)


@rule("r.apply(X, MARGIN, FUNCTION, **NAMED)", X=numbers(ARRAY, "matrix"))
def by_margin(it: Site, x: Value, margin: Value, function: Value, named: dict[str, Value]) -> Value | None:
    if margin.constant not in (1, 2) or it.facts.has_labels:
        return None
    helper = function.literal.attr if isinstance(function.literal, ast.Attribute) else ""
    if helper in _BY_AXIS and not named:
        dtype = "int" if helper.startswith("which") else ""
        return plain(_BY_AXIS[helper], ARRAY, dtype=dtype, X=x, AXIS=2 - margin.constant)
    over, usual = (x, "row") if margin.constant == 1 else (plain("X.T", ARRAY, X=x), "column")
    written = _each_result(it, function, over, Value(None, ARRAY, dtype=x.dtype, shares=x.shares), usual, named=named)
    return written and _simplified(it, *written)
