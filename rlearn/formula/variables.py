"""How a model frame stores its variables, compactly. `to_vector` and `to_variable` lead to and from R's values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arrays import TEXT, Booleans, Floats, Integers
from rlearn.errors import DataError
from rlearn.language.strict import MAX_LEVELS as MAX_LEVELS, check_level_count, strictly
from rlearn.language.text import collation_key, to_number
from rlearn.language.values import Coded, Vector, factor_of, labelled_factor, matrix_of, text
from rlearn.report.numbers import number_text


@dataclass(frozen=True, eq=False)
class Factor:
    """A factor, or a character vector stored like one. A code of -1 is NA."""

    codes: Integers
    levels: tuple[str, ...]
    kind: Literal["character", "factor", "ordered"] = "factor"

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Factor":
        return Factor(self.codes[rows], self.levels, self.kind)

    def counts(self) -> Integers:
        """How often each level occurs."""
        return np.bincount(self.codes.astype(np.intp) + 1, minlength=len(self.levels) + 1)[1:]

    def with_levels(self, levels: Sequence[str]) -> "Factor":
        """The same values under other levels. A value outside them becomes NA."""
        if tuple(levels) == self.levels:
            return self
        position = {level: code for code, level in enumerate(levels)}
        recode = np.array([*(position.get(level, -1) for level in self.levels), -1], dtype=np.int32)
        return Factor(recode[self.codes], tuple(levels), self.kind)

    def without_unused(self) -> "Factor":
        return self.with_levels([level for level, count in zip(self.levels, self.counts(), strict=True) if count])

    def strings(self) -> np.ndarray:
        """An object array of the values, with `None` for NA."""
        return np.array([*self.levels, None], dtype=object)[self.codes]


@dataclass(frozen=True, eq=False)
class Logical:
    """TRUE, FALSE and NA, stored as 1, 0 and NaN."""

    values: Floats

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> "Logical":
        return Logical(self.values[rows])


@dataclass(frozen=True, eq=False)
class Matrix:
    """Several numeric columns that act as one variable, such as a polynomial basis."""

    values: Floats
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> "Matrix":
        return Matrix(self.values[rows], self.names)


# A numeric vector is a one-dimensional array of float64, or of int64 until arithmetic touches it.
Value: TypeAlias = np.ndarray | Factor | Logical | Matrix


class _Identifiers(Vector):
    """Whole numbers too long for a double, which must stay distinct as levels."""

    exact: Integers

    def coded(self) -> tuple[Integers, Vector]:
        codes, pool = pd.factorize(self.exact, sort=True)
        return codes, factor_of(np.arange(len(pool)), [str(number) for number in pool])


def to_vector(value: Value) -> Vector:
    if isinstance(value, Factor):
        if value.kind == "character":
            return Coded(value.codes, text(value.levels))
        return labelled_factor(value.codes, value.levels, value.kind == "ordered")
    if isinstance(value, Logical):
        return Vector(value.values, "logical")
    if isinstance(value, Matrix):
        return matrix_of(value.values, columns=value.names)
    if value.dtype.kind != "i":
        return Vector(value)
    if len(value) and max(value.max(), -value.min()) > 2**53:
        return _Identifiers(value, "integer", exact=value)
    return Vector(value, "integer")


def to_variable(x: Vector) -> Value:
    if x.kind == "list" or (x.is_textual and x.size != x.rows):
        raise DataError("it must give one column, or a matrix of numbers.")
    if x.levels is not None:
        return Factor(x.coded()[0], x.levels, "ordered" if "ordered" in x.classes else "factor")
    if x.kind == "character":
        codes, pool = x.coded()
        return labelled(codes, pool.values, "character")
    if x.kind == "logical" and x.size == x.rows:
        return Logical(x.values)
    if x.is_matrix:
        names = x.axis(1)
        return Matrix(x.grid, tuple(map(str, range(1, x.grid.shape[1] + 1)) if names is None else names))
    if isinstance(x, _Identifiers):
        return x.exact
    return x.values.astype(np.int64) if x.kind == "integer" and (np.abs(x.values) <= 2**53).all() else x.values


def as_numbers(value: Value) -> Floats:
    """The numbers in a value, for arithmetic. Text and factors are refused, as in R."""
    if isinstance(value, Factor):
        with strictly():
            return to_vector(value).numbers()
    return np.asarray(value if isinstance(value, np.ndarray) else value.values, dtype=float)


def as_vector(value: Value) -> Floats:
    """`as_numbers` for a single column."""
    numbers = as_numbers(value)
    if numbers.ndim == 2 and numbers.shape[1] != 1:
        raise DataError(f"it needs one column, but got {numbers.shape[1]}.")
    return numbers.ravel()


def as_factor(value: Value) -> Factor:
    """R's `as.factor`: levels in increasing or dictionary order."""
    if isinstance(value, Factor):
        if value.kind != "character":
            return value
        check_level_count(len(value.levels))
        return replace(value.with_levels(sorted(value.levels, key=collation_key)), kind="factor")
    if isinstance(value, Logical):
        return Factor(np.nan_to_num(value.values, nan=-1).astype(np.int8), ("FALSE", "TRUE"))
    codes, distinct = pd.factorize(value if isinstance(value, np.ndarray) else as_vector(value), sort=True)
    check_level_count(len(distinct))
    return labelled(codes, map(number_text, distinct.tolist()))


def interaction(factors: Iterable[Factor], sep: str) -> Factor:
    """A level for each combination of levels, the first factor's varying fastest."""
    from rlearn.language.factors import crossed

    return as_factor(to_variable(crossed([to_vector(factor) for factor in factors], sep, first_fastest=True)))


def labelled(codes: Integers, labels: Iterable[str], kind: Any = "factor") -> Factor:
    """A factor from codes and their labels. Labels that are spelled alike become one level."""
    factor = Factor(codes, tuple(labels), kind)
    return factor.with_levels(tuple(dict.fromkeys(factor.levels)))


def aligned(value: Value, levels: tuple[str, ...]) -> Factor:
    """A value as a factor that has these levels first, followed by any others that occur in it."""
    factor = as_character(value)
    if isinstance(value, np.ndarray):  # 100000 and 1e+05 are one level
        spelling = {to_number(level): level for level in levels}
        factor = labelled(factor.codes, (spelling.get(to_number(level), level) for level in factor.levels))
    if not set(levels).issuperset(factor.levels):
        levels = tuple(dict.fromkeys(levels + factor.without_unused().levels))
    return factor.with_levels(levels)


def emptied(value: Value) -> Value:
    """A value's type, levels and column names, without its rows."""
    return value[np.arange(0)]


def as_character(value: Value) -> Factor:
    return replace(value if isinstance(value, Factor) else as_factor(value), kind="character")


def is_missing(value: Value) -> Booleans:
    """For each row, whether any part of it is NA."""
    if isinstance(value, Factor):
        return value.codes < 0
    missing = np.isnan(value if isinstance(value, np.ndarray) else value.values)
    return np.any(missing, axis=1) if missing.ndim == 2 else missing


def to_pandas(value: Value) -> Any:
    """A value as something that a Series holds; a matrix stays a two-dimensional array."""
    if isinstance(value, Factor):
        if value.kind == "character":
            return pd.array(value.strings(), dtype=TEXT)
        return pd.Categorical.from_codes(value.codes, value.levels, ordered=value.kind == "ordered")
    if isinstance(value, Logical):
        missing = np.isnan(value.values)
        return pd.arrays.BooleanArray(value.values == 1, missing) if missing.any() else value.values == 1
    if isinstance(value, Matrix):
        return value.values[:, 0] if len(value.names) == 1 else value.values
    return value
