"""Nearest neighbours, as R sees them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.core.r_list import RList
from rlearn.core.r_values import to_series
from rlearn.core.r_view import CaretMethod
from rlearn.errors import warn
from rlearn.language.factors import factor, to_factor
from rlearn.language.host import host
from rlearn.language.matrices import as_numeric_matrix
from rlearn.language.registry import package
from rlearn.language.values import Integer, RError, Vector, matrix_of, text, vec
from rlearn.report.base import Block, record
from rlearn.report.numbers import format_number

CARET = {"knn": CaretMethod("knn", renumbers_rows=True)}
RIVALS = {"FNN": "knn knn.cv"}


def _queries(test: Any) -> np.ndarray:
    """A vector is one row."""
    grid = as_numeric_matrix(test).grid
    return grid if isinstance(test, pd.DataFrame) or vec(test).is_matrix else grid.T


@package("class")("knn")
def knn(train: Any, test: Any, cl: Any, k: int = 1, l: int = 0, prob: bool = False) -> Vector:  # noqa: E741
    classes = to_factor(vec(cl))
    points, queries = as_numeric_matrix(train).grid, _queries(test)
    if pd.isna(points).any() or pd.isna(queries).any():
        raise RError("knn needs numeric columns only, with no missing values.")
    labels = rlearn.knn(points, queries, to_series(classes), k, l, prob)
    extras = {"prob": Vector(labels.attrs["prob"])} if prob else {}
    return factor(vec(labels), text(classes.levels or ())).but(extras=extras)


package("class")("knn1")(lambda train, test, cl: knn(train, test, cl))


@package("class")("knn.cv")
def knn_cv(train: Any, cl: Any, k: int = 1, l: int = 0, prob: bool = False) -> Vector:  # noqa: E741
    """Each row's class from the other rows."""
    classes, points = to_factor(vec(cl)), as_numeric_matrix(train).grid
    votes = []
    for row in range(len(points)):
        others = np.delete(np.arange(len(points)), row)
        votes.append(knn(matrix_of(points[others]), Vector(points[row]), classes.take(others), k, l, prob))
    extras = {"prob": Vector([float(vote.extras["prob"]) for vote in votes])} if prob else {}
    return classes.but([vote.values[0] for vote in votes], names=None, extras=extras)


@record
class NeighbourMeans(RList):
    CLASSES = "knnReg"
    LACKING = "call"

    def blocks(self) -> Iterator[Block]:
        if self.parts["PRESS"] is None:
            yield from ("Prediction:", *host.lines(self.parts["pred"]))
        else:
            yield f"PRESS =  {format_number(self.parts['PRESS'])} "
            yield f"R2-Predict =  {format_number(self.parts['R2Pred'])} "


@package("FNN")("knn.reg")
def knn_reg(train: Any, test: Any = None, y: Vector | None = None, k: int = 3) -> NeighbourMeans:
    """Exactly `k` neighbours, as in FNN. Without `test`, each row is predicted from the others."""
    from scipy.spatial import KDTree

    points = as_numeric_matrix(train).grid
    queries = points if test is None else _queries(test)
    if y is None or y.size != len(points) or queries.shape[1] != points.shape[1]:
        raise RError("knn.reg needs a y for each row of train, and the same columns in train and test.")
    if not 1 <= k < len(points) + (test is not None) or not np.isfinite([*points.ravel(), *queries.ravel()]).all():
        raise RError("knn.reg needs k other rows, and no missing values.")
    distances, near = KDTree(points).query(queries, k + 2)
    if test is None:  # a row's own place, or the last if copies of it came first
        others = np.argsort(near == np.arange(len(points))[:, None], axis=1, kind="stable")
        distances, near = (np.take_along_axis(table, others, axis=1) for table in (distances, near))
    if np.isclose(distances[:, k - 1], distances[:, k], rtol=1e-12, atol=0).any():
        warn("Some rows tie for the last of the k places, and R may choose other ones.")
    means = y.numbers()[near[:, :k]].mean(axis=1)
    parts: dict[str, Any] = {"k": k, "n": Integer(len(queries)), "pred": Vector(means)}
    parts |= dict.fromkeys(("residuals", "PRESS", "R2Pred"))
    if test is None:
        errors = y.numbers() - means
        press = float(errors @ errors)
        parts |= {"residuals": Vector(errors), "PRESS": press, "R2Pred": 1 - press / (y.size * y.numbers().var())}
    return NeighbourMeans(parts=parts)
