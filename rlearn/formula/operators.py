"""R's operators and indexing, on the values of `values`."""

from typing import Any

import numpy as np

from rlearn.errors import FormulaError
from rlearn.formula.functions.factors import crossed
from rlearn.formula.functions.vectors import as_logical, recycled, seq
from rlearn.formula.variables import Factor, Logical, Matrix, Value, as_character, as_numbers, as_vector, is_missing
from rlearn.language.text import collation_key

ARITHMETIC: dict[str, Any] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
COMPARISONS: dict[str, Any] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


def unary(operator: str, value: Value) -> Value:
    if operator == "!":
        return Logical(1 - as_logical(as_vector(value)).values)
    return binary(operator, np.zeros(1), value)


def binary(operator: str, left: Value, right: Value) -> Value:
    if operator == "%in%":
        return _is_in(left, right)
    if operator == ":":
        return _colon(left, right)
    if len(left) != 1 and len(right) != 1:
        recycled(left, right)
    if operator in ARITHMETIC:
        return _arithmetic(ARITHMETIC[operator], left, right)
    if operator in COMPARISONS:
        textual = isinstance(left, Factor) or isinstance(right, Factor)
        a, b = _ranks(operator, left, right) if textual else (as_vector(left), as_vector(right))
        return Logical(np.where(np.isnan(a) | np.isnan(b), np.nan, COMPARISONS[operator](a, b)))
    if operator in ("&", "|"):
        return Logical(three_valued(operator, *(as_logical(as_vector(side)).values for side in (left, right))))
    hint = f" To combine columns row by row, write {operator[0]}." if operator in ("&&", "||") else ""
    raise FormulaError(f"the operator {operator} cannot be used here.{hint}")


def three_valued(operator: str, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """`&` or `|` on 1, 0 and NaN. TRUE | NA is TRUE, and FALSE & NA is FALSE."""
    decisive = float(operator == "|")
    return np.where((a == decisive) | (b == decisive), decisive, a * b)


def _arithmetic(operation: Any, left: Value, right: Value) -> Value:
    a, b = as_numbers(left), as_numbers(right)
    matrix = next((value for value in (left, right) if isinstance(value, Matrix)), None)
    if matrix is None:
        return operation(a, b)
    if a.ndim == b.ndim and a.shape != b.shape:
        raise FormulaError(f"the matrices have {a.shape[1]} and {b.shape[1]} columns.")
    return Matrix(operation(a.T, b.T).T, matrix.names)


def _ranks(operator: str, left: Value, right: Value) -> tuple[np.ndarray, np.ndarray]:
    """Text or factors as numbers that compare as they do."""
    kinds = {value.kind: value for value in (left, right) if isinstance(value, Factor)}
    texts = as_character(left), as_character(right)
    levels = tuple(dict.fromkeys(texts[0].levels + texts[1].levels))
    if operator not in ("==", "!="):
        if "factor" in kinds:
            raise FormulaError(f"{operator} has no meaning for an unordered factor.")
        levels = kinds["ordered"].levels if "ordered" in kinds else tuple(sorted(levels, key=collation_key))
    a, b = (text.with_levels(levels).codes for text in texts)
    return np.where(a < 0, np.nan, a), np.where(b < 0, np.nan, b)


def _is_in(left: Value, right: Value) -> Logical:
    if isinstance(left, Factor) or isinstance(right, Factor):
        found = as_character(left).with_levels(as_character(right).without_unused().levels).codes >= 0
    else:
        found = np.isin(as_vector(left), as_vector(right))
    return Logical((found | (is_missing(left) & is_missing(right).any())).astype(float))


def _colon(left: Value, right: Value) -> Value:
    if isinstance(left, Factor) and isinstance(right, Factor):
        return crossed(recycled(left, right), ":", first_fastest=False)
    ends = np.concatenate([as_vector(left), as_vector(right)])
    if len(left) != 1 or len(right) != 1 or not np.isfinite(ends).all():
        raise FormulaError("inside a function, a:b is the sequence from a to b, and needs two single numbers.")
    return seq(*ends)


def positions(subscript: Value | None, size: int, names: tuple[str, ...] = ()) -> np.ndarray:
    """The 0-based positions that an R subscript picks: empty, logical, names, positive or negative numbers."""
    everything = np.arange(size)
    if subscript is None:
        return everything
    if isinstance(subscript, Factor):
        if unknown := [name for name in subscript.strings() if name not in names]:
            raise FormulaError(f"there is no column {unknown[0]!r}.")
        return np.array([names.index(name) for name in subscript.strings()], dtype=int)
    if isinstance(subscript, Logical):
        return everything[recycled(subscript, everything)[0].values == 1]
    numbers = np.trunc(as_vector(subscript))
    if not (np.abs(numbers) <= size).all() or (numbers < 0).any() & (numbers > 0).any():
        raise FormulaError(f"positions must be all positive or all negative, and at most {size}.")
    picked = np.abs(numbers[numbers != 0]).astype(int) - 1
    return np.delete(everything, picked) if (numbers < 0).any() else picked
