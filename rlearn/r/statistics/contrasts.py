"""The coding of factors."""

from typing import Any

import numpy as np

from rlearn.formula.contrasts import contrast, default_kinds
from rlearn.formula.variables import Factor
from rlearn.language.factors import to_factor
from rlearn.language.registry import stats
from rlearn.language.values import Vector, matrix_of, vec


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
    return _matrix(tuple(x.levels or ()), default_kinds.of("ordered" in x.classes))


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
