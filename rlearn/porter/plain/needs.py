"""What rules commonly ask of a value, and the conversions that they share."""

import ast
from typing import Any

from rlearn.porter.plain.handing import for_helper
from rlearn.porter.plain.table import Need, matched
from rlearn.porter.plain.values import ARRAY, LIST, NUMPY, RANGE, SCALAR, SERIES, Form, R, Value, constant, plain


def numbers(forms: Form = NUMPY, kind: str = "", *, na: bool = False) -> Need:
    """Numbers or truth values in one of these forms, and with no NA unless `na`."""

    def need(x: Value) -> bool:
        is_kind = x.facts.is_number and kind in ("", x.facts.kind) and x.facts.classes == ()
        return x.form in forms and is_kind and (na or not x.facts.has_na)

    return need


def number(x: Value) -> bool:
    return numbers(SCALAR)(x)


def count(x: Value) -> bool:
    """One number that is not negative."""
    return number(x) and x.facts.low >= 0 and x.facts.type != "logical"


def truths(x: Value) -> bool:
    return numbers()(x) and x.facts.type == "logical"


def word(x: Value) -> bool:
    return x.form is SCALAR and x.facts.type == "character" and not x.facts.has_na


def spelled_out(x: Value) -> bool:
    return x.constant is not None


def as_int(x: Value) -> Value:
    """Whole numbers as Python's or numpy's integers. Others are cut, as R cuts a count or a subscript."""
    if x.dtype == "int":
        return x
    if x.constant is not None:
        return constant(int(x.constant))
    return x.but(node=plain("int(X)" if x.form is SCALAR else "X.astype(int)", X=x).node, dtype="int", variable=None)


def as_array(x: Value) -> Value:
    """Any vector or matrix as an ndarray, without its labels."""
    if x.form is ARRAY:
        return x
    if x.form is RANGE and (ends := matched("range(*ENDS)", x.node)):
        return x.but(node=plain("np.arange(*ENDS)", **ends).node, form=ARRAY)
    templates = {SERIES: "X.to_numpy()", LIST: "np.array(X)", SCALAR: "np.array([X])"}
    template = templates.get(x.form, "np.atleast_1d(X)" if SCALAR in x.form else "np.asarray(X)")
    return x.but(node=plain(template, X=x).node, form=ARRAY, index=None, variable=None)


def as_numpy(x: Value) -> Value:
    """A list or range of single values as an array, so that it has arithmetic and methods."""
    return as_array(x) if x.form in LIST | RANGE | ARRAY and x.facts.kind == "vector" else x


def as_r(x: Value) -> Value:
    """A value with R's operators."""
    x = for_helper(x, "")
    if x.form in R | SCALAR:
        return x
    return x.but(node=plain("r.value(X)", X=x).node, form=R, dtype="", variable=None)


def kept(x: Value) -> Value:
    """A value to store, which no later change in place may reach."""
    return copied(x) if any(variable.is_changed for variable in x.shares) else x


def copied(x: Value) -> Value:
    if x.form & (R | SCALAR | RANGE):
        return x
    return x.but(node=plain("X.copy()", X=x).node, shares=frozenset(), variable=None)


def shifted(x: Value, by: int) -> Value:
    """`x + by`, with the constant worked into the code where it can be: `n + 1` less 1 is `n`."""
    return x.but(node=_shifted(x.node, by) or _sum(x.node, by), variable=None)


def takes_shift(x: Value) -> bool:
    """Whether `x - 1` is as simple as `x`."""
    return _shifted(x.node, -1) is not None


def _sum(node: Any, by: int) -> Any:
    if by == 0:
        return node
    return ast.BinOp(node, ast.Add() if by > 0 else ast.Sub(), ast.Constant(abs(by)))


def _shifted(node: Any, by: int) -> Any:
    match node:
        case ast.Constant(int() as value):
            return constant(value + by).node
        case ast.BinOp(left, ast.Add(), ast.Constant(int() as value)):
            return _shifted(left, value + by) or _sum(left, value + by)
        case ast.BinOp(left, ast.Sub(), ast.Constant(int() as value)):
            return _shifted(left, by - value) or _sum(left, by - value)
        case ast.BinOp(left, ast.Add() | ast.Sub() as operator, right) if inner := _shifted(left, by):
            is_zero = getattr(inner, "value", None) == 0 and isinstance(operator, ast.Add)
            return right if is_zero else ast.BinOp(inner, operator, right)
        case ast.List(items) if items and all(isinstance(item, ast.Constant) for item in items):
            return ast.List([_shifted(item, by) or _sum(item, by) for item in items], ast.Load())
        case ast.Call(function, [first, *rest], keywords):
            return _shifted_call(function, first, rest, keywords, by)
        case ast.Subscript(inner, place) if moved := _shifted(inner, by):
            return ast.Subscript(moved, place, ast.Load())
    return None


def _shifted_call(function: Any, first: Any, rest: list[Any], keywords: list[Any], by: int) -> Any:
    name = ast.unparse(function)
    if name in ("range", "np.arange"):
        ends = [first, *rest[:1]] if rest else [ast.Constant(0), first]
        start, stop = (_shifted(end, by) or _sum(end, by) for end in ends)
        starts_at_zero = getattr(start, "value", None) == 0 and len(rest) < 2
        return ast.Call(function, [stop] if starts_at_zero else [start, stop, *rest[1:]], keywords)
    if name in ("rl.sample", "np.array", "np.sort") and (inner := _shifted(first, by)):
        return ast.Call(function, [inner, *rest], keywords)
    return None


def positions(i: Value, *, as_slice: bool = True) -> Value | None:
    """R's positive subscript as Python's, from 0: a number, a slice, a list or an array. None for any other."""
    facts = i.facts
    if not numbers(NUMPY | LIST | RANGE)(i) or facts.type == "logical" or facts.low < 1 or facts.kind != "vector":
        return None
    if i.form not in (SCALAR, ARRAY, RANGE):
        i = as_array(i)
    moved = shifted(as_int(i), -1)
    ends = matched("np.arange(*ENDS)", moved.node) or matched("range(*ENDS)", moved.node)
    if ends and as_slice and len(ends["ENDS"]) < 3:
        start, stop = [None, *ends["ENDS"]][-2:]
        return moved.but(node=ast.Slice(start, stop))
    listed = matched("np.array(ITEMS)", moved.node)
    return moved.but(node=listed["ITEMS"], form=LIST) if listed else moved
