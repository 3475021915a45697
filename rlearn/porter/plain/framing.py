"""What the rules for frames and models share: columns, masked arguments, and where a value goes."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.facts import Facts
from rlearn.porter.plain.handing import as_frame
from rlearn.porter.plain.needs import as_array
from rlearn.porter.plain.table import helper_name, matched
from rlearn.porter.plain.values import ARRAY, FRAME, LIST, RANGE, SCALAR, SERIES, R, Value, plain
from rlearn.porter.plain.variables import Variable

SHOWING = ("show", "print")
SUMMARIES = {"mean": "mean", "median": "median", "sd": "std", "var": "var", "sum": "sum", "min": "min", "max": "max"}
# Older pandas warns of a change to rows that were picked from a frame, so they are copied if the script changes them.
PICKED = frozenset([Variable("the frame that they were picked from")])
_PASSING_ON = ("divide", "power", "operate", "abs", "sqrt", "log", "exp", "round", "ifelse")


def tabular(x: Value) -> bool:
    """A frame, or a matrix that is held as one. The methods of a helper's frame give plain values too."""
    return x.form is FRAME or (x.form in R | FRAME and x.facts.kind == "frame" and not x.facts.was_null)


def frame(x: Value) -> bool:
    return tabular(x) and x.facts.kind == "frame"


def series(x: Value) -> bool:
    return x.form is SERIES and x.facts.kind != "matrix"


def factor(x: Value) -> bool:
    return x.form is SERIES and x.facts.kind == "factor"


def is_true(x: Value | None) -> bool:
    return x is not None and x.constant is True


def spelled(node: Any) -> list[Any] | None:
    """The constants that the literal port lists, or the one that it gives."""
    match node:
        case ast.Constant(value) if value is not None:
            return [value]
        case ast.UnaryOp(ast.USub(), operand):
            inner = spelled(operand)
            is_numeric = inner is not None and not any(isinstance(item, str) for item in inner)
            return [-item for item in inner or ()] if is_numeric else None
        case ast.List(parts) | ast.Call(ast.Attribute(ast.Name("r"), "c"), parts, []):
            found = [spelled(part) for part in parts]
            return None if None in found or not found else [item for part in found for item in part or ()]
        case ast.Call(ast.Attribute(ast.Name("r"), "colon"), [first, last]):
            ends = [*(spelled(first) or [None]), *(spelled(last) or [None])]
            if len(ends) == 2 and all(type(end) is int for end in ends) and abs(ends[1] - ends[0]) < 1000:
                step = 1 if ends[0] <= ends[1] else -1
                return list(range(ends[0], ends[1] + step, step))
    return None


def spelled_names(x: Value) -> list[str] | None:
    names = spelled(x.literal)
    return names if names and all(isinstance(name, str) for name in names) else None


def one_or_list(items: list[Any]) -> Any:
    return items[0] if len(items) == 1 else items


def listed(x: Value) -> Value:
    """Values for pandas or rlearn, which take a list as well as an array."""
    if found := matched("np.array(ITEMS)", x.node):
        return x.but(node=found["ITEMS"], form=LIST) if isinstance(found["ITEMS"], ast.List) else x
    items = spelled(x.literal) if helper_name(x.node) == "c" else None
    return x if items is None else x.but(node=plain("X", X=items).node, form=LIST)


def arguments(given: dict[str, Value]) -> dict[str, Value]:
    return {name: listed(value) for name, value in given.items()}


def in_order_of(index: Any, x: Value) -> Value:
    """Values that pandas pairs by position with the rows of this index."""
    if SERIES not in x.form or (x.form is SERIES and index is not None and x.index == index):
        return x
    is_typed = x.form is SERIES and (x.facts.kind == "factor" or x.facts.has_na or x.facts.classes != ())
    return x.but(node=plain("X.array", X=x).node, form=ARRAY, index=None) if is_typed else as_array(x)


def as_column(it: Site, x: Value, index: Any, rows: Facts | None) -> Value | None:
    """What pandas can store as a column of a frame with this index, and as long as the frame or vector `rows`."""
    facts = x.facts
    if facts.kind not in ("vector", "factor") or facts.was_null or (facts.kind == "factor" and facts.has_attributes):
        return None
    if not facts.is_single and rows is not None and not has_rows_of(facts, rows):
        return None
    if R in x.form:
        return None if facts.is_single else x.but(node=plain("r.column(X)", X=x).node, form=ARRAY)
    if facts.is_single and x.form is not SCALAR and rows is not None and not has_rows_of(facts, rows):
        return None
    return with_r_type(it, listed(in_order_of(index, x)))


def has_rows_of(x: Facts, other: Facts) -> bool:
    if x.shape and other.shape:
        return x.shape[0] == other.shape[0]
    return x.total_rows == other.total_rows


def with_r_type(it: Site, x: Value) -> Value:
    """R's whole doubles as floats, if a printout names the columns' types."""
    if x.facts.type != "double" or x.dtype == "float" or not x.facts.is_whole or not shows_types(it):
        return x
    if x.form in LIST | SCALAR and (items := spelled(x.node)):
        floats = [float(item) for item in items]
        return x.but(node=plain("X", X=floats if x.form is LIST else floats[0]).node, dtype="float")
    if x.form in LIST | RANGE:
        x = as_array(x)
    if (whole := matched("X.astype(int)", x.node)) and isinstance(whole["X"], ast.Compare):
        x = x.but(node=whole["X"])
    return x.but(node=plain("float(X)" if x.form is SCALAR else "X.astype(float)", X=x).node, dtype="float")


def shows_types(it: Site) -> bool:
    def shows(node: ast.Call) -> bool:
        facts = it.engine.facts_of(node.args[0])
        names_types = helper_name(node) in ("str", "glimpse", "sapply") or facts.is_tibble
        return names_types and facts.kind == "frame" and (node.end_lineno or 0) >= it.node.lineno

    return any(shows(node) for node in calls(it, "str", "glimpse", *SHOWING) if node.args)


def calls(it: Site, *helpers: str) -> list[ast.Call]:
    """The literal port's calls of these functions of `r`."""
    if "calls" not in it.engine.notes:
        it.engine.notes["calls"] = [node for node in it.engine.parents if helper_name(node)]
    return [node for node in it.engine.notes["calls"] if helper_name(node) in helpers]


def function_name(x: Value) -> str:
    """The function of `r` that an argument such as FUN stands for, or ""."""
    match x.literal:
        case ast.Attribute(ast.Name("r"), name) | ast.Constant(str() as name):
            return name
        case ast.Subscript(ast.Name(), ast.Constant(str() as name)) | ast.Call(
            ast.Attribute(_, "get"), [ast.Constant(name)]
        ):
            return str(name) if x.facts.kind == "function" else ""
    return ""


def summary_method(fun: Value, data: Facts, na_rm: Value | None) -> str:
    """pandas' method for R's summary. pandas leaves out missing values, which R does only if asked."""
    return SUMMARIES.get(function_name(fun), "") if is_true(na_rm) or not data.has_na else ""


def is_all_numbers(x: Value) -> bool:
    parts = x.facts.parts.values() if x.facts.kind == "frame" else [x.facts]
    return bool(parts) and all(part.is_number and part.classes == () for part in parts)


def is_simple(x: Value) -> bool:
    return isinstance(x.node, ast.Name)


def parameter_of(function: Value, data: Value) -> Value:
    """The `d` of a masked argument's `lambda d:`, as the frame that pandas will pass."""
    name = function.literal.args.args[0].arg if isinstance(function.literal, ast.Lambda) else "d"
    return data.but(node=ast.Name(name, ast.Load()), form=FRAME, variable=None)


def as_lambda(parameter: Value, body: Value) -> Value:
    """A function of the parameter, unless the body does not read it."""
    if not any(node is parameter.node for node in ast.walk(body.node)):
        return body
    function = plain("lambda _: BODY", BODY=body).node
    function.args.args[0].arg = parameter.node.id
    return body.but(node=function)


def masked(it: Site, expression: Value, data: Value) -> Value | None:
    """A masked argument, with its columns taken from `data`."""
    if not isinstance(expression.literal, ast.Lambda):
        return expression
    outer = it.engine.notes.get("masked")
    it.engine.notes["masked"] = data = as_frame(data)
    body = it.applied(expression, data)
    it.engine.notes["masked"] = outer
    if body is None or any(_needs_mask(node) for node in ast.walk(body.node)):
        return None
    return body


def _needs_mask(node: ast.AST) -> bool:
    """Whether code reads the columns through R's mask, or through a formula."""
    if helper_name(node) in ("n", "row_number", "across", "if_any", "if_all", "c_across", "cur_group_id", "pick"):
        return True
    match node:
        case ast.Subscript(ast.Call(ast.Attribute(ast.Name("r"), "value"))) | ast.Attribute(_, "get"):
            return True
        case ast.Constant(str() as text):
            return "~" in text
    return False


def fresh_name(it: Site, *wishes: str) -> Value:
    """A name for a lambda's parameter that hides none of the script's."""
    names = (*wishes, *(f"{wishes[0]}_{number}" for number in range(2, len(it.engine.taken) + 3)))
    return Value(ast.Name(next(name for name in names if name not in it.engine.taken), ast.Load()))


def taker(it: Site, node: ast.AST) -> Any:
    """The call or other code that takes a value."""
    parent = it.engine.parents[node]
    return it.engine.parents[parent] if isinstance(parent, ast.keyword | ast.Tuple) else parent


def holders(it: Site, node: ast.AST) -> Iterator[ast.AST]:
    """A node and, if it is assigned, the places where the variable is read instead."""
    match it.engine.parents[node]:
        case ast.Assign([ast.Name() as target]):
            yield from it.engine.variables[target].loads
        case _:
            yield node


def takers(it: Site) -> list[Any]:
    return [taker(it, node) for node in holders(it, it.node)]


def is_only_shown(it: Site) -> bool:
    return all(helper_name(node) in SHOWING for node in takers(it))


def reached_by(it: Site, is_end: Callable[[Any, ast.AST], bool]) -> set[Any] | None:
    """The code that a value reaches through variables and operators. None if a taker is one that `is_end` refuses."""
    reached, waiting = set(), [it.node]
    while waiting:
        node = waiting.pop()
        reached.add(node)
        after = taker(it, node)
        if isinstance(after, ast.Assign):
            if len(it.engine.variables[after.targets[0]].stores) > 1:
                return None
            waiting += [load for load in holders(it, node) if load not in reached]
        elif isinstance(after, ast.BinOp | ast.UnaryOp | ast.Compare) or helper_name(after) in _PASSING_ON:
            waiting.append(after)
        elif not is_end(after, node):
            return None
    return reached


def is_flattened(it: Site, is_end: Callable[[Any, ast.AST], bool]) -> bool:
    """Take a matrix of one column for a vector, if it only reaches takers that `is_end` accepts, and operators.

    This changes the facts, and so holds from the next pass on.
    """
    facts = it.engine.facts
    if it.facts.kind != "matrix":
        return True
    if it.facts.total_rows != it.facts.total_size:
        return False
    for node in (reached_by(it, is_end) or set()) & facts.keys():
        shape = (facts[node].shape or ())[:1] or None
        facts[node] = replace(facts[node], kind="vector", shape=shape, names=None, was_matrix=False)
        facts[node] = replace(facts[node], has_labels=False, has_row_labels=False, has_attributes=False)
    return False


def is_numbered(facts: Facts) -> bool:
    """Whether a frame's rows always counted from the first, with no gaps."""
    return facts.is_tibble or (facts.index is not None and facts.index == numbering(facts))


def numbering(facts: Facts) -> int | None:
    """The `index` of as many rows, numbered from the first."""
    if facts.shape is None or facts.runs > 100:
        return None
    numbered, rows = Facts(), pd.DataFrame(index=pd.RangeIndex(facts.shape[0]))
    for _ in range(facts.runs):
        numbered.see(rows)
    return numbered.index


def labels_called(it: Site) -> list[str] | None:
    """How the R script spelled the call's arguments."""
    return next((ast.literal_eval(part.value) for part in it.node.keywords if part.arg == "called"), None)


def callee(node: Any) -> str:
    return ast.unparse(node.func) if isinstance(node, ast.Call) else ""
