"""Operators and constants, where Python's agree with R's."""

import ast
import functools
from typing import Any

from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.needs import as_array, as_numpy, number, truths
from rlearn.porter.plain.table import helper_name, row, rule
from rlearn.porter.plain.values import ARRAY, NUMPY, SCALAR, SERIES, Form, Value, plain

_ARITHMETIC = ("+", "-", "*", "/", "**", "%", "//")
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")

row("r.pi", "np.pi", SCALAR, "float")
row("r.Inf", "np.inf", SCALAR, "float")
row(["r.NA_real_", "r.NA_integer_"], "np.nan", SCALAR, "float")


@rule("r.Integer(X)")
def integer(it: Site, x: Value) -> Value | None:
    """To a helper, a Python int is a double. That shows where the type is asked for, and in 1e+05."""
    is_inspected = helper_name(it.parent) in ("class_", "typeof", "identical", "is_integer", "str", "list")
    return None if is_inspected or x.constant >= 100_000 else x


def elementwise(template: str, it: Site, dtype: str = "", **operands: Value) -> Value | None:
    """A template over operands that numpy pairs as R does: single values, or all of one shape."""
    parts = {name: as_numpy(value) for name, value in operands.items()}
    for name, value in parts.items():
        if value.form not in NUMPY:
            return None
        if value.facts.is_single or value.facts.is_shaped_like(it.facts):
            continue
        is_by_row = value.facts.kind == "vector" and value.facts.total_size == it.facts.total_rows
        if it.facts.kind == "matrix" and is_by_row:  # R runs a vector down each column
            parts[name] = plain("X[:, None]", ARRAY, X=as_array(value))
        elif value.facts.longest == 1 and value.form is ARRAY:
            parts[name] = plain("X.item()", SCALAR, X=value)
        else:
            return None
    series = [value for value in parts.values() if SERIES in value.form]
    index = series[0].index if series else None
    for name, value in parts.items():
        if SERIES in value.form and value is not series[0] and (index is None or value.index != index):
            parts[name] = as_array(value)  # R pairs by position, and pandas by label
    form = _common_form([value.form for value in parts.values()])
    return plain(template, form, dtype=dtype, index=index, **parts)


def _common_form(forms: list[Form]) -> Form:
    """A Series outranks an array, and an array a single value."""
    possible = functools.reduce(Form.__or__, forms)
    if SERIES in forms:
        return SERIES
    return possible & ~SCALAR if any(SCALAR not in form for form in forms) else possible


def _is_numeric(x: Value) -> bool:
    return x.facts.is_number and x.facts.classes == () and not (x.facts.has_na and x.facts.type == "logical")


def arithmetic(symbol: str, it: Site, a: Value, b: Value) -> Value | None:
    if not (_is_numeric(a) and _is_numeric(b)):
        return None
    is_finite = it.facts.is_finite
    if symbol in ("/", "%", "//", "**") and a.form is b.form is SCALAR and not is_finite:
        return None  # Python refuses, or gives a complex number
    if symbol in ("%", "//") and b.facts.low <= 0 <= b.facts.high and not is_finite:
        return None
    if a.facts.type == b.facts.type == "logical":
        a = a.but(node=plain("int(X)" if a.form is SCALAR else "X.astype(int)", X=as_numpy(a)).node)
    dtypes = {"int" if x.facts.type == "logical" else x.dtype for x in (a, b)}
    is_huge = max(-it.facts.low, it.facts.high) > 2**53
    if "float" not in dtypes and symbol != "/" and (is_huge or (symbol == "**" and b.facts.low < 0)):
        a, dtypes = as_float(as_numpy(a)), {"float"}  # numpy's integers wrap round, and have no negative powers
    dtype = "int" if dtypes == {"int"} else ""
    if symbol == "/" or "float" in dtypes:
        dtype = "float"
    return elementwise(f"A {symbol} B", it, dtype, A=a, B=b)


def as_float(x: Value) -> Value:
    if x.constant is not None:
        return x.but(node=plain("X", X=float(x.constant)).node, dtype="float")
    template = {SCALAR: "float(X)", ARRAY: "X.astype(float)", SERIES: "X.astype(float)"}.get(x.form, "1.0 * X")
    return x.but(node=plain(template, X=x).node, dtype="float")


def comparison(symbol: str, it: Site, a: Value, b: Value) -> Value | None:
    are_words = all(x.facts.type == "character" or x.facts.kind == "factor" for x in (a, b))
    are_two_factors = a.facts.kind == b.facts.kind == "factor"
    if it.facts.has_na or (are_two_factors and a.facts.levels != b.facts.levels):
        return None
    if (_is_numeric(a) and _is_numeric(b)) or (are_words and symbol in ("==", "!=")):
        return elementwise(f"A {symbol} B", it, A=a, B=b)
    return None


def _enter(symbol: str, write: Any, *others: str) -> None:
    rule([f"A {symbol} B", *others])(lambda it, a, b: write(symbol, it, a, b))


for _symbol in _ARITHMETIC:
    _helpers = {"/": ["r.divide(A, B)"], "**": ["r.power(A, B)"]}.get(_symbol, [])
    _enter(_symbol, arithmetic, *_helpers, f"r.operate(A, '{ {'%': '%%', '//': '%/%'}.get(_symbol, _symbol) }', B)")
for _symbol in _COMPARISONS:
    _enter(_symbol, comparison)


def _logical(symbol: str, it: Site, a: Value, b: Value) -> Value | None:
    if not (truths(a) and truths(b)):
        return None
    if a.form is b.form is SCALAR and isinstance(it.parent, ast.If | ast.While):
        return plain("A and B" if symbol == "&" else "A or B", SCALAR, A=a, B=b)
    return elementwise(f"A {symbol} B", it, A=a, B=b)


for _symbol in "&|":
    _enter(_symbol, _logical, f"r.operate(A, '{_symbol}', B)")


@rule("-X", X=_is_numeric)
def negative(x: Value) -> Value | None:
    x = as_numpy(x)
    if x.form not in NUMPY or x.facts.type == "logical":
        return None
    return plain("-X", x.form, dtype=x.dtype, index=x.index, X=x)


row("r.not_(X)", "not X", SCALAR, X=number)
row("r.not_(X)", "~X", "X", X=lambda x: truths(x) and x.form in ARRAY | SERIES)
row("r.as_logical(r.not_(r.not_(X)))", "bool(X)", SCALAR, X=number)
rule("r.xor(A, B)", A=truths, B=truths)(lambda it, a, b: elementwise("A != B", it, A=a, B=b))
