"""The package dbscan (Ester, Kriegel, Sander and Xu, 1996)."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.arrays import Floats
from rlearn.core.r_list import RList
from rlearn.language.matrices import as_numeric_matrix
from rlearn.language.values import RError, Vector, matrix_of
from rlearn.report.base import Block, record
from rlearn.report.layout import NamedVector
from rlearn.report.numbers import number_text

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class DensityList(RList):
    CLASSES = "dbscan_fast dbscan"

    points: pd.DataFrame

    def blocks(self) -> Iterator[Block]:
        numbers, counts = np.unique(self.parts["cluster"].values.astype(int), return_counts=True)
        yield f"DBSCAN clustering for {counts.sum()} objects."
        yield f"Parameters: eps = {number_text(self.parts['eps'])}, minPts = {number_text(self.parts['minPts'])}"
        yield f"Using euclidean distances and borderpoints = {str(self.parts['borderPoints']).upper()}"
        yield f"The clustering contains {numbers.max()} cluster(s) and {counts[numbers == 0].sum()} noise points.\n"
        yield NamedVector([*map(str, numbers)], [*map(str, counts)])
        yield f"\nAvailable fields: {', '.join(self.parts)}"

    def plot(self) -> "ggplot":
        return rlearn.plot_clusters(pd.Series(np.asarray(self.parts["cluster"])), self.points)


def _points(x: Any) -> Floats:
    if getattr(x, "classes", ()) == ("dist",) or hasattr(type(x), "condensed"):
        raise RError("The rows themselves are needed here, not their distances.")
    points = as_numeric_matrix(x).grid
    if not np.isfinite(points).all():
        raise RError("The rows must have no missing values.")
    return points


def dbscan(x: Any, eps: float, min_pts: int = 5, *, border_points: bool = True) -> DensityList:
    """A border row joins the first cluster that reaches it, where rlearn's own `dbscan` picks the nearest."""
    from scipy.spatial import KDTree

    points = _points(x)
    model = rlearn.dbscan(points, eps, min_pts)
    numbers = np.where(model.core, model.codes + 1, 0)
    if border_points:
        border = np.flatnonzero(~model.core & (model.codes >= 0))
        cores = numbers[model.core]
        reached = KDTree(points[model.core]).query_ball_point(points[border], eps)
        numbers[border] = [min(cores[near], default=0) for near in reached]
    parts = {"cluster": Vector(numbers, "integer"), "eps": eps, "minPts": min_pts, "metric": "euclidean"}
    table = pd.DataFrame(points, columns=as_numeric_matrix(x).axis(1)).rename(columns=str)
    return DensityList(parts=parts | {"borderPoints": border_points}, points=table)


def neighbour_distances(x: Any, k: int, all: bool = False) -> Vector:
    from scipy.spatial import KDTree

    points, names = _points(x), as_numeric_matrix(x).axis(0)
    if not 1 <= k < len(points):
        raise RError(f"k must be from 1 to {len(points) - 1:,}.")
    distances = KDTree(points).query(points, k + 1)[0][:, 1:]
    if all:
        return matrix_of(distances, rows=names, columns=[str(rank + 1) for rank in range(k)])
    return Vector(distances[:, -1], names=names)
