"""How the levels of a factor become columns."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.errors import ArgumentError, DataError, FormulaError, LimitError
from rlearn.formula.variables import Factor
from rlearn.language.values import NA_LEVEL
from rlearn.pairing import in_order_of
from rlearn.syntax.nodes import Argument, Call, Constant, Name, Node

MAX_POLYNOMIAL_LEVELS = 95
MAX_CONTRAST_LEVELS = 5_000


@dataclass
class DefaultKinds:
    """R's `options(contrasts =)`, which only a ported script changes. A fit records them, so it outlasts a change."""

    unordered: str = "contr.treatment"
    ordered: str = "contr.poly"

    def of(self, is_ordered: bool) -> str:
        return self.ordered if is_ordered else self.unordered


default_kinds = DefaultKinds()


@dataclass(frozen=True, eq=False)
class Coding:
    """A `matrix` with a row per level; without one, an indicator for each level but `baseline`."""

    suffixes: tuple[str, ...]
    matrix: Floats | None = None
    baseline: int | None = None

    def columns(self, factor: Factor) -> np.ndarray:
        """A factor's columns, one to a row of the result. A missing value is missing in all of them."""
        if self.matrix is None:
            levels = np.arange(len(factor.levels), dtype=np.int32)
            columns = levels[levels != self.baseline, None] == factor.codes
        else:
            columns = self.matrix.T.take(factor.codes, axis=1)
        missing = factor.codes < 0
        return np.where(missing, np.nan, columns) if missing.any() else columns


def indicators(levels: tuple[str, ...], baseline: int | None = None) -> Coding:
    names = ("NA" if level == NA_LEVEL else level for code, level in enumerate(levels) if code != baseline)
    return Coding(tuple(names), baseline=baseline)


def requested_in(node: Node) -> str | int | None:
    """The contrasts that a variable such as `C(g, sum)` or `C(g, base = 2)` asks for."""
    if not isinstance(node, Call) or node.function != "C":
        return None
    match node.arguments[1:]:
        case ():
            return None
        case (Argument(None | "contr", Name(name) | Constant(str(name))),):
            return name
        case (*kind, Argument("base", Constant(float(base) | int(base)))) if all(
            isinstance(value, Name) and value.name.endswith("treatment") for _, value in kind
        ):
            return int(base)
    raise FormulaError("C() takes a factor and a kind of contrasts, as in C(g, sum) or C(g, treatment, base = 2).")


def contrast(factor: Factor, request: Any, label: str) -> Coding:
    """A factor's contrasts. `request` is a name such as "contr.sum", a 1-based baseline, a matrix, or None."""
    levels, count = factor.levels, len(factor.levels)
    if count < 2:
        held = f"only one level, {levels[0]!r}," if levels else "no levels"
        raise DataError(f"{label} has {held} in the rows used. A factor needs two or more; leave it out.")
    if request is None:
        request = "poly" if factor.kind == "ordered" else "treatment"
    if isinstance(request, int):
        if not 1 <= request <= count:
            raise FormulaError(f"In {label}: base must be from 1 to {count}.")
        return indicators(levels, request - 1)
    if not isinstance(request, str):
        return _own_contrast(request, levels, label)
    names = ("treatment", "SAS", "sum", "helmert", "poly")
    kind = choose(f"The contrasts of {label}", re.sub(r"^contr[._]", "", request), names)
    if kind in ("treatment", "SAS"):
        return indicators(levels, 0 if kind == "treatment" else count - 1)
    limit = MAX_POLYNOMIAL_LEVELS if kind == "poly" else MAX_CONTRAST_LEVELS
    if count > limit:
        raise LimitError(
            f"{label} has {count:,} levels, and {kind} contrasts allow {limit:,}. Use treatment contrasts."
        )
    suffixes = [str(position) for position in range(1, count)]
    if kind == "poly":
        suffixes = [".L", ".Q", ".C", *(f"^{power}" for power in range(4, count))][: count - 1]
    from rlearn.formula.matrix import contrast_matrix

    return Coding(tuple(suffixes), contrast_matrix(kind, count))


def _own_contrast(request: Any, levels: tuple[str, ...], label: str) -> Coding:
    count = len(levels)
    if isinstance(request, pd.DataFrame | pd.Series) and not isinstance(request.index, pd.RangeIndex):
        request = in_order_of(levels, request.T).T
    try:
        matrix = np.array(request, dtype=float).reshape(len(request), -1)
    except (TypeError, ValueError):
        matrix = np.empty((0, 0))
    if len(matrix) != count or not 0 < matrix.shape[1] < count or not np.isfinite(matrix).all():
        raise ArgumentError(
            f'The contrasts of {label} must be a name such as "contr.sum", or a numeric matrix with {count} rows '
            "and fewer columns."
        )
    names = list(range(1, matrix.shape[1] + 1))
    if isinstance(request, pd.DataFrame) and list(request) != [f"V{number}" for number in names]:  # R's for no names
        names = list(request)
    return Coding(tuple(map(str, names)), matrix)
