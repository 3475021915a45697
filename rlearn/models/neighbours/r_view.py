"""Nearest neighbours, as R sees them."""

from typing import Any

import pandas as pd

import rlearn
from rlearn.core.r_values import to_series
from rlearn.core.r_view import CaretMethod
from rlearn.language.factors import factor, to_factor
from rlearn.language.matrices import as_numeric_matrix
from rlearn.language.registry import package
from rlearn.language.values import RError, Vector, text, vec

CARET = {"knn": CaretMethod("knn", renumbers_rows=True)}
RIVALS = {"FNN": "knn"}


@package("class")("knn")
def knn(train: Any, test: Any, cl: Any, k: int = 1, l: int = 0, prob: bool = False) -> Vector:  # noqa: E741
    classes = to_factor(vec(cl))
    points, queries = as_numeric_matrix(train).grid, as_numeric_matrix(test).grid
    if not isinstance(test, pd.DataFrame) and not vec(test).is_matrix:  # a vector is one row
        queries = queries.T
    if pd.isna(points).any() or pd.isna(queries).any():
        raise RError("knn needs numeric columns only, with no missing values.")
    labels = rlearn.knn(points, queries, to_series(classes), k, l, prob)
    extras = {"prob": Vector(labels.attrs["prob"])} if prob else {}
    return factor(vec(labels), text(classes.levels or ())).but(extras=extras)
