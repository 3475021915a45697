"""What rules commonly ask of a value, and the conversions that they share."""

import ast
from dataclasses import replace
from typing import Any

from rlearn.porter.plain.handing import for_helper
from rlearn.porter.plain.table import Need, matched
from rlearn.porter.plain.values import (
    ARRAY,
    LIST,
    NUMPY,
    RANGE,
    SCALAR,
    SERIES,
    Form,
    R,
    Value,
    constant,
    joined,
    plain,
)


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


def vector(x: Value) -> bool:
    """A plain form of R's vector of numbers, truth values or text."""
    is_plain = x.facts.kind == "vector" and x.facts.classes == () and x.facts.type != "mixed"
    return is_plain and x.form in NUMPY | LIST | RANGE


def is_set(flag: Value | None) -> bool | None:
    """An optional TRUE or FALSE, or None if the script works it out."""
    if flag is None:
        return False
    return None if flag.constant is None else bool(flag.constant)


def word(x: Value) -> bool:
    return x.form is SCALAR and x.facts.type == "character" and not x.facts.has_na


def spelled_out(x: Value) -> bool:
    return x.constant is not None


def as_int(x: Value) -> Value:
    """Whole numbers as Python's or numpy's integers. Others are cut, as R cuts a count or a subscript."""
    if x.dtype == "int":
        return x
    x = as_numpy(x)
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
    if x.form is LIST and x.facts.kind == "list":
        return x.but(node=plain("r.list(*X)", X=x).node, form=R, variable=None)
    if x.form in R | SCALAR:
        return x
    return x.but(node=plain("r.value(X)", X=x).node, form=R, dtype="", variable=None)


def or_nan(x: Value) -> Value:
    """Among numbers, R's bare NA is numpy's NaN."""
    is_na = matched("r.NA", x.node) is not None
    return plain("np.nan", SCALAR, dtype="float").but(facts=x.facts) if is_na else x


def listed(x: Value) -> Value:
    """An argument for a function of numpy, which takes a list as well as an array."""
    items = matched("np.array(ITEMS)", x.node)
    if items:
        return x.but(node=items["ITEMS"])
    return as_array(x) if SERIES in x.form else x


def negated(x: Value) -> Value | None:
    """The positions that a negative subscript leaves out."""
    facts = replace(x.facts, low=-x.facts.high, high=-x.facts.low)
    if isinstance(x.node, ast.UnaryOp) and isinstance(x.node.op, ast.USub):
        return x.but(node=x.node.operand, facts=facts)
    items = matched("np.array([*ITEMS])", x.node)
    if items and all(isinstance(item, ast.UnaryOp) for item in items["ITEMS"]):
        return x.but(node=plain("np.array(ITEMS)", ITEMS=[item.operand for item in items["ITEMS"]]).node, facts=facts)
    return x.but(node=plain("-X", X=as_numpy(x)).node, facts=facts) if x.form in NUMPY else None


def member(x: Value, name: str | None) -> Value:
    """What is known of one element of a dict or list, or of any."""
    found = [value for key, value in x.members.items() if name is None or key in (name, "")]
    known = joined(found) if found else Value(None, R | ARRAY)
    return known.but(shares=x.shares, variable=None, index=None)


def kept(x: Value) -> Value:
    """A value to store, which no later change in place may reach."""
    return copied(x) if any(variable.may_change for variable in x.shares) else x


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
    if name == "np.setdiff1d" and (inner := _shifted(first, by)):
        return ast.Call(function, [inner, _shifted(rest[0], by) or _sum(rest[0], by)], keywords)
    if name in ("rl.sample", "np.array", "np.sort") and (inner := _shifted(first, by)):
        return ast.Call(function, [inner, *rest], keywords)
    return None


def positions(i: Value, *, as_slice: bool = True) -> Value | None:
    """R's positive subscript as Python's, from 0: a number, a slice, a list or an array. None for any other."""
    facts = i.facts
    if not numbers(NUMPY | LIST | RANGE | R)(i) or facts.type == "logical" or facts.low < 1 or facts.kind != "vector":
        return None
    if R in i.form and not (isinstance(i.node, ast.Name) and facts.shortest > 1):
        return None
    if i.form not in (SCALAR, ARRAY, RANGE):
        i = i.but(dtype="int") if i.form is R and facts.type == "integer" else i
        i = as_array(i)
    moved = shifted(as_int(i), -1)
    ends = matched("np.arange(*ENDS)", moved.node) or matched("range(*ENDS)", moved.node)
    if ends and as_slice and len(ends["ENDS"]) < 3:
        start, stop = [None, *ends["ENDS"]][-2:]
        return moved.but(node=ast.Slice(start, stop))
    items = matched("np.array(ITEMS)", moved.node)
    return moved.but(node=items["ITEMS"], form=LIST) if items else moved
