"""R's operators: recycling, NA logic, integer results and kept attributes. Importing this installs them."""

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.errors import warn
from rlearn.language.dates import as_time, on_one_scale, time_result
from rlearn.language.frames import Column, Frame, columns_of, frame_as_matrix, frame_of
from rlearn.language.periods import as_duration, is_period, with_period
from rlearn.language.registry import base, helper
from rlearn.language.series import aligned, is_series
from rlearn.language.strict import is_strict, tolerate
from rlearn.language.text import collation_key
from rlearn.language.values import Integer, Number, RError, Vector, check_lengths, marked, recycled, simplest, vec

ARITHMETIC: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
COMPARISONS: dict[str, np.ufunc] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
_KEEPS_INTEGERS = ("+", "-", "*", "%%", "%/%")
_METHODS = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "^": "pow", "%%": "mod", "%/%": "floordiv"}
_METHODS |= {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge", "&": "and", "|": "or"}


def binary(symbol: str, left: Any, right: Any) -> Any:
    if isinstance(left, pd.DataFrame) or isinstance(right, pd.DataFrame):
        return _on_frames(symbol, left, right)
    a, b = vec(left), vec(right)
    if symbol != "*":
        a, b = as_duration(a), as_duration(b)
    if is_period(a) or is_period(b):
        return with_period(symbol, a, b)
    if a.is_time or b.is_time:
        b = as_time(b, a)
        a = as_time(a, b)
    elif a.is_duration and b.is_duration:
        a, b = on_one_scale([a, b])
    if is_series(a) and is_series(b):  # paired by time
        a, b = aligned([a, b], union=False)
    check_lengths(a, b)
    if a.dim and b.dim and a.dim != b.dim and a.size != 1 and b.size != 1:
        raise RError(f"The two sides of {symbol} have different dimensions: {a.dim} and {b.dim}.")
    with np.errstate(all="ignore"):
        if symbol in ARITHMETIC:
            values, kind = _arithmetic(symbol, a, b)
        else:
            values, kind = _truth(symbol, a, b), "logical"
    result = _in_shape(values, kind, a, b)
    if kind == "logical" and not is_series(result):
        return simplest(result.but(classes=(), extras={}) if result.classes or result.extras else result)
    if result.size == 1 and (likelihoods := [side for side in (a, b) if side.classes == ("logLik",)]):
        return result.but(classes=("logLik",), extras=likelihoods[0].extras)
    owners = [side for side in (a, b) if side.has_own_class and side.size == result.size]
    if owners and kind != "logical":
        return result.but(classes=owners[0].classes, extras=owners[0].extras)
    return simplest(time_result(symbol, a, b, result) if a.classes or b.classes else result)


def _in_shape(values: np.ndarray, kind: str, a: Vector, b: Vector) -> Vector:
    """A result with the dimensions of a side that is as long, or else with its names."""
    whole = [side for side in (a, b) if side.size == len(values)]
    sources = [side for side in whole if side.dim] or [side for side in whole if side.names is not None or side.extras]
    result = sources[0].shaped(values, kind) if sources else Vector(values, kind)
    if a.dim == b.dim and a.dimnames is None and b.dimnames is not None:
        return result.but(dimnames=b.dimnames, titles=b.titles, classes=a.classes or b.classes)
    return result


def _truth(symbol: str, a: Vector, b: Vector) -> np.ndarray:
    """A comparison, `&` or `|`, as 1, 0 and NaN. TRUE | NA is TRUE, and FALSE & NA is FALSE."""
    if symbol in COMPARISONS:
        x, y = paired(*_comparable(symbol, a, b))
        return np.where(np.isnan(x) | np.isnan(y), np.nan, COMPARISONS[symbol](x, y))
    x, y = paired(*(np.abs(np.sign(side.numbers())) for side in (a, b)))
    decisive = float(symbol == "|")
    return np.where((x == decisive) | (y == decisive), decisive, x * y)


def paired(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if len(x) == len(y) or 1 in (len(x), len(y)):
        return x, y
    length = max(len(x), len(y))
    if not (shorter := min(len(x), len(y))):
        return x[:0], y[:0]
    if length % shorter:
        warn(f"The lengths {len(x):,} and {len(y):,} are not multiples; the shorter is recycled, as in R.")
    return recycled(x, length), recycled(y, length)


def _arithmetic(symbol: str, a: Vector, b: Vector) -> tuple[np.ndarray, str]:
    if (a.levels is not None or b.levels is not None) and not is_strict():
        warn(f"{symbol} has no meaning for a factor, so the result is NA.")
        return np.full(max(a.size, b.size), np.nan), "logical"
    if "list" in (a.kind, b.kind):
        raise RError(f"{symbol} needs numbers, not a list.")
    x, y = paired(a.numbers(), b.numbers())
    values = ARITHMETIC[symbol](x, y[0] if len(y) == 1 else y)
    if symbol in _KEEPS_INTEGERS and "double" not in (a.kind, b.kind) and not is_strict():
        if (np.abs(values) >= 2**31).any():
            if symbol != "%/%":
                warn("Some results are too large for R's integers, and became NA.")
            values = np.where(np.abs(values) < 2**31, values, np.nan)
        return values, "integer"
    return marked(values, x, y), "double"


def _comparable(symbol: str, a: Vector, b: Vector) -> tuple[np.ndarray, np.ndarray]:
    """Both sides as numbers that compare as they do."""
    a, b = _unlisted(a), _unlisted(b)
    if not a.is_textual and not b.is_textual:
        return a.values, b.values
    (left_codes, left_pool), (right_codes, right_pool) = a.coded(), b.coded()
    words = [left_pool.texts(), right_pool.texts()]
    factor = a if a.levels is not None else b
    order: Iterable[str]
    if symbol in ("==", "!="):
        order = np.concatenate(words)
    elif "ordered" in factor.classes:
        order = factor.levels or ()
    elif factor.levels is not None:
        tolerate(f"{symbol} has no meaning for an unordered factor")
        order = ()
    else:
        order = sorted(np.concatenate(words), key=collation_key)
    rank = {word: position for position, word in enumerate(order)}
    ranks = [np.array([*(rank.get(word, np.nan) for word in side), np.nan]) for side in words]
    return ranks[0][left_codes], ranks[1][right_codes]


def _unlisted(x: Vector) -> Vector:
    if x.kind != "list" or not x.size:
        return x
    kind = vec(x.values[0]).kind
    return Vector(x.converted(kind), kind)


def _on_frames(symbol: str, left: Any, right: Any) -> Any:
    """Column by column. Arithmetic gives a frame, and a comparison a logical matrix."""
    frame = left if isinstance(left, pd.DataFrame) else right

    def parts(side: Any) -> list[Any]:
        if isinstance(side, pd.DataFrame):
            if side.shape != frame.shape:
                raise RError(f"{symbol} needs frames of one size, not {left.shape} and {right.shape}.")
            return columns_of(side)
        side = vec(side)
        if side.kind == "list" or side.size == 1:
            return list(recycled(side.converted("list"), frame.shape[1]))
        return [side.like(column) for column in recycled(side.values, frame.size).reshape(frame.shape[::-1])]

    columns = [vec(binary(symbol, a, b)) for a, b in zip(parts(left), parts(right), strict=True)]
    result = frame_of(frame.columns, columns, frame.index)
    return result if symbol in ARITHMETIC else frame_as_matrix(result)


@helper
def not_(x: Any) -> Any:
    """R's `!`."""
    return not x if type(x) is bool else binary("==", x, 0)


@helper
def divide(left: Any, right: Any) -> Any:
    """R's `/`, for two plain Python numbers, which refuse to divide by zero."""
    return (Number(left) if type(left) in (int, float, bool) else left) / right


@helper
def power(left: Any, right: Any) -> Any:
    """R's `^`, for two plain Python numbers, whose power can be complex."""
    return (Number(left) if type(left) in (int, float, bool) else left) ** right


@helper
def operate(left: Any, symbol: str, right: Any) -> Any:
    """Any of R's operators, where Python's own would differ, as when text is ordered."""
    if symbol in ("|", "&") and type(left).__module__.startswith(("plotnine", "rlearn.ggplot")):  # patchwork's
        return left | right if symbol == "|" else left & right
    return binary(symbol, left, right)


def _matrix_product(left: Any, right: Any) -> Vector:
    a, b = (frame_as_matrix(x) if isinstance(x, pd.DataFrame) else vec(x) for x in (left, right))
    x, y = (v.numbers().reshape(v.dim if v.is_matrix else -1, order="F") for v in (a, b))
    if x.ndim == 1:
        x = x[None, :] if len(x) == len(y) else x[:, None]
    if y.ndim == 1:
        y = y[:, None] if len(y) == x.shape[1] else y[None, :]
    if x.shape[1] != len(y):
        raise RError(f"%*% cannot multiply a {len(x)} x {x.shape[1]} matrix by a {len(y)} x {y.shape[1]} one.")
    dimnames = (a.axis(0) if a.is_matrix else None, b.axis(1) if b.is_matrix else None)
    return Vector(x @ y, dim=(len(x), y.shape[1]), dimnames=dimnames)


def _method(symbol: str, flipped: bool) -> Callable[[Any, Any], Any]:
    return lambda self, other: binary(symbol, other, self) if flipped else binary(symbol, self, other)


def _number_method(symbol: str, name: str, flipped: bool) -> Callable[[Any, Any], Any]:
    """The same, with a short path for two scalars, which loops spend their time on."""
    as_in_r, direct, whole = _method(symbol, flipped), getattr(float, name), symbol in _KEEPS_INTEGERS

    def general(self: Number, other: Any) -> Any:
        """With a plain array, Series or frame, a number is a plain number."""
        return NotImplemented if type(other) in (np.ndarray, pd.Series, pd.DataFrame) else as_in_r(self, other)

    def compare(self: Number, other: Any) -> Any:
        return direct(self, other) if isinstance(other, int | float) else general(self, other)

    def compute(self: Number, other: Any) -> Any:
        try:
            result = direct(self, other)
        except ArithmeticError:
            return general(self, other)
        if type(result) is not float or result != result:
            return general(self, other)
        if whole and type(self) is Integer and type(other) in (Integer, bool):
            return Integer(result) if -(2**31) < result < 2**31 else general(self, other)
        return Number(result)

    return compute if symbol in ARITHMETIC else compare


def _install() -> None:
    for symbol, word in _METHODS.items():
        for flipped in (False,) if symbol in COMPARISONS else (False, True):
            name = f"__r{word}__" if flipped else f"__{word}__"
            for cls in (Vector, Column, Frame, Number):
                quick = cls is Number and hasattr(float, name)
                setattr(cls, name, _number_method(symbol, name, flipped) if quick else _method(symbol, flipped))
    for cls in (Vector, Column, Frame, Number):
        others = {
            "__neg__": lambda self: binary("*", self, Integer(-1)),
            "__pos__": lambda self: self,
            "__invert__": not_,
            "__matmul__": _matrix_product,
            "__rmatmul__": lambda self, other: _matrix_product(other, self),
        }
        for name, method in others.items():
            setattr(cls, name, method)
    setattr(Number, "__neg__", lambda self: type(self)(operator.neg(float(self))))  # noqa: B010
    setattr(Column, "__bool__", lambda self: bool(vec(self)))  # noqa: B010


_install()
OPERATORS: dict[str, Callable[..., Any]] = {symbol: functools.partial(binary, symbol) for symbol in _METHODS}
OPERATORS |= {"%*%": _matrix_product, "!": not_}


@base("xor", pure="by row")
def xor(x: Vector, y: Vector) -> Any:
    return binary("!=", not_(x), not_(y))
