"""The coding of factors."""

from typing import Any

import numpy as np

from rlearn.formula.contrasts import contrast, default_kinds
from rlearn.formula.variables import Factor
from rlearn.language.decompositions import qr, qr_q
from rlearn.language.factors import to_factor
from rlearn.language.indexing import field
from rlearn.language.matrices import as_matrix
from rlearn.language.registry import stats
from rlearn.language.values import RError, Vector, matrix_of, vec


def _matrix(levels: tuple[str, ...], request: Any) -> Vector:
    coding = contrast(Factor(np.arange(0), levels), request, "The factor")
    if coding.matrix is None:
        indicators = np.delete(np.eye(len(levels)), coding.baseline or 0, axis=1)
        return matrix_of(indicators, rows=levels, columns=coding.suffixes)
    if request.endswith("poly"):
        return matrix_of(coding.matrix, columns=coding.suffixes)
    return matrix_of(coding.matrix, rows=levels)


def _levels(n: Vector) -> tuple[str, ...]:
    """From their names, or their number."""
    if n.size == 1 and n.kind != "character":
        return tuple(str(level + 1) for level in range(int(n.values[0])))
    return tuple(n.words())


@stats("contrasts")
def contrasts(x: Any) -> Vector:
    x = to_factor(vec(x))
    own = x.extras.get("contrasts", default_kinds.of("ordered" in x.classes))
    return own if isinstance(own, Vector) else _matrix(tuple(x.levels or ()), own)


@stats("contrasts<-")
def set_contrasts(x: Vector, value: Any, *, how_many: int | None = None) -> Vector:
    """Too few columns are filled up with ones that are orthogonal to them."""
    x = to_factor(x)
    levels = x.levels or ()
    if value is None or isinstance(value, str):
        return x.but(extras={} if value is None else {"contrasts": value})
    given = as_matrix(value(len(levels)) if callable(value) else value)
    if given.rows != len(levels):
        raise RError(f"The contrasts need a row for each of the {len(levels)} levels, not {given.rows} rows.")
    count, grid, names = how_many or len(levels) - 1, given.grid, given.axis(1)
    if grid.shape[1] < count:
        decomposition = qr(matrix_of(np.column_stack([np.ones(len(levels)), grid])))
        if field(decomposition, "rank") <= grid.shape[1]:
            raise RError("The contrasts are singular: one follows from the others and the intercept.")
        grid = np.column_stack([grid, qr_q(decomposition, complete=True).grid[:, grid.shape[1] + 1 :]])
    titles = None if names is None else [*names, *[""] * count][:count]
    return x.but(extras={"contrasts": matrix_of(grid[:, :count], rows=levels, columns=titles)})


@stats("contr.treatment")
def contr_treatment(n: Vector, base: int = 1) -> Vector:
    return _matrix(_levels(n), int(base))


@stats("contr.SAS")
def contr_sas(n: Vector) -> Vector:
    return _matrix(_levels(n), "SAS")


@stats("contr.sum")
def contr_sum(n: Vector) -> Vector:
    return _matrix(_levels(n), "sum")


@stats("contr.helmert")
def contr_helmert(n: Vector) -> Vector:
    return _matrix(_levels(n), "helmert")


@stats("contr.poly")
def contr_poly(n: Vector) -> Vector:
    return _matrix(_levels(n), "poly")
