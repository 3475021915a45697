"""Small tools of the packages e1071 and randomForest."""

import itertools
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.language.matrices import as_numeric_matrix
from rlearn.language.registry import package
from rlearn.language.values import Integer, RError, Vector, checked_length, matrix_of, vec

e1071 = package("e1071")


@e1071("moment")
def moment(x: Vector, order: float = 1, center: bool = False, absolute: bool = False, na_rm: bool = False) -> float:
    values = x.numbers()[~x.missing()] if na_rm else x.numbers()
    if center:
        values = values - values.mean()
    return float(np.mean((np.abs(values) if absolute else values) ** order))


@e1071("sigmoid")
def sigmoid(x: Vector) -> Vector:
    return x.shaped(1 / (1 + np.exp(-x.numbers())))


@e1071("dsigmoid")
def dsigmoid(x: Vector) -> Vector:
    return x.shaped(sigmoid(x).values * (1 - sigmoid(x).values))


@e1071("d2sigmoid")
def d2sigmoid(x: Vector) -> Vector:
    return x.shaped(dsigmoid(x).values * (1 - 2 * sigmoid(x).values))


@e1071("bincombinations")
def bincombinations(p: int) -> Vector:
    checked_length(p * 2.0 ** min(p, 64))
    return matrix_of(np.array(list(itertools.product((0, 1), repeat=p))))


@e1071("hamming.distance")
def hamming_distance(x: Vector, y: Vector | None = None) -> Any:
    if x.is_matrix:
        counts = np.array([(x.grid != row).sum(axis=1) for row in x.grid])
        return matrix_of(counts, rows=x.axis(0), columns=x.axis(0))
    if y is None or y.size != x.size:
        raise RError("hamming.distance needs a matrix, or two vectors of one length.")
    return Integer(np.sum(x.texts() != y.texts()))


@e1071("impute")
def impute(x: Any, what: str = "median") -> Vector:
    what = choose("what", what, ("median", "mean"))
    matrix = as_numeric_matrix(x)
    table = pd.DataFrame(matrix.grid)
    return matrix.but(table.fillna(table.agg(what)).to_numpy(), "double")


@package("randomForest")("na.roughfix", gives_frame="if given one")
def na_roughfix(object: Any) -> Any:
    """A missing number becomes its column's median, and a missing level the commonest."""
    if not isinstance(object, pd.DataFrame):
        return vec(object).but(impute(object).values, "double")
    filled = {}
    for name, column in object.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            filled[name] = column.fillna(column.mode().iloc[0])
        elif column.dtype.kind not in "iuf":
            raise RError(f"na.roughfix works on numbers and factors, and {name} is neither.")
        elif column.isna().any():
            filled[name] = column.astype(float).fillna(column.median())
    return object.assign(**filled)
