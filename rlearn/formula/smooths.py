"""`s` and `lo`, which mark the smooth terms of an additive model. Their values are the linear parts of those terms."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlearn.errors import DataError, FormulaError
from rlearn.language.registry import items
from rlearn.language.values import Vector, learned, matrix_of, vec


def _numbers(x: Vector) -> np.ndarray:
    if x.is_textual:
        raise DataError("only numbers can be smoothed. Put a factor in the formula as it is.")
    return x.numbers().reshape(x.rows, x.grid.shape[1] if x.is_matrix else 1, order="F")


@dataclass(frozen=True)
class SplineTerm:
    """What `s` was given."""

    df: float | None
    spar: float | None

    def __call__(self, x: Vector) -> Vector:
        columns = _numbers(x)
        if columns.shape[1] != 1:
            raise DataError("s smooths one variable. For several at once, use lo.")
        return Vector(columns[:, 0])


@dataclass(frozen=True)
class LocalTerm:
    """What `lo` was given. Its value has the variables first, then any squares and products."""

    span: float | None
    degree: int
    names: tuple[str, ...]

    def __call__(self, *variables: Vector) -> Vector:
        x = np.column_stack([_numbers(variable) for variable in variables])
        if self.degree == 1:
            return matrix_of(x, columns=list(self.names))
        count = x.shape[1]
        pairs = [(i, i) for i in range(count)] + [(i, j) for j in range(count) for i in range(j)]
        powers = np.vstack([np.eye(count, dtype=int), [np.bincount(pair, minlength=count) for pair in pairs]])
        columns = np.column_stack([x, *(x[:, i] * x[:, j] for i, j in pairs)])
        return matrix_of(columns, columns=["".join(map(str, row)) for row in powers])


def s(
    x: Vector,
    df: Vector | None = None,
    spar: float | None = None,
    *,
    k: Vector | None = None,
    bs: Vector | None = None,
    by: Vector | None = None,
) -> Vector:
    if any(value is not None for value in (k, bs, by)):
        raise FormulaError("k, bs and by belong to mgcv, whose gam is another method. Here, write s(x, df).")
    if df is not None and df.size != 1:
        raise FormulaError("s takes one variable, then one number as df. For several variables at once, use lo.")
    target = None if df is None else float(df)
    if target is not None and not 1 <= target < np.inf:
        raise FormulaError("df must be at least 1, which is a straight line.")
    if spar is not None and not -1.5 <= spar <= 2:
        raise FormulaError("spar must be from -1.5 to 2. It is usually between 0 and 1.")
    return learned(SplineTerm(target, spar), x)


def lo(*dots: Any, span: float | None = None, degree: int = 1) -> Vector:
    given = [(name, vec(value)) for name, value in items(dots, {})]
    if len({value.rows for _, value in given}) != 1:
        raise FormulaError("lo needs variables of one length. Write the other arguments by name, as in span = 0.5.")
    if degree not in (1, 2) or not (span is None or 0 < span < np.inf):
        raise FormulaError("lo needs a positive span, and a degree of 1 or 2.")
    names: list[str] = []
    for name, value in given:
        names += [name] if not value.is_matrix else [""] * value.grid.shape[1]
    if len(names) > 4:
        raise FormulaError("lo takes one to four variables.")
    numbered = tuple(name or str(place) for place, name in enumerate(names, 1))
    return learned(LocalTerm(span, degree, numbered), *(value for _, value in given))


def smooth_terms(recipes: Mapping[str, object]) -> dict[str, SplineTerm | LocalTerm]:
    """Those of a formula's learned transforms that are smooth terms."""
    return {label: recipe for label, recipe in recipes.items() if isinstance(recipe, SplineTerm | LocalTerm)}


def refuse_smooths(recipes: Mapping[str, object], method: str) -> None:
    """Any method but `gam` would silently fit only the linear part."""
    for label in smooth_terms(recipes):
        raise FormulaError(f"The method {method!r} cannot smooth {label}. Use gam, or a basis such as ns(x, 4).")
