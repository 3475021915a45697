"""Choosing the number of clusters."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Range, checked
from rlearn.arrays import Floats
from rlearn.describe.distances import Dist
from rlearn.engines.centroids import Solution
from rlearn.models.clustering.base import distinct_rows
from rlearn.models.clustering.judging import silhouette_widths
from rlearn.models.clustering.kmeans import KMEANS, best_run, random_starts
from rlearn.random.stream import Seed, stream
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout
from rlearn.running import each

if TYPE_CHECKING:
    from plotnine import ggplot

_TITLES = {"elbow": "Within-cluster sum of squares", "silhouette": "Average silhouette width", "gap": "Gap statistic"}


@record
class ClusterCount(Report):
    """A choice of the number of clusters.

    Attributes
    ----------
    k
        The number chosen.
    table
        The criterion for each number of clusters.
    """

    k: int
    method: str
    table: pd.DataFrame

    def blocks(self) -> Iterator[Block]:
        yield from (f"The {self.method} method chooses k = {self.k}.\n", frame_layout(self.table, 4))

    def tidy(self) -> pd.DataFrame:
        return self.table.reset_index()

    def plot(self) -> "ggplot":
        from rlearn.plots.curves import curve_plot

        titles = {"title": f"The {self.method} method", "x": "Number of clusters", "y": _TITLES[self.method]}
        column = "withinss" if self.method == "elbow" else self.method
        errors = self.table[["se"]] if self.method == "gap" else None
        return curve_plot(self.table[[column]].dropna(), titles, self.k, errors)


@checked
def choose_k(
    x: Any,
    method: Literal["silhouette", "elbow", "gap"] = "silhouette",
    k_max: Annotated[int, Range(2, 100)] = 10,
    *,
    nstart: Count = 10,
    b: Annotated[int, Range(2, 1000)] = 20,
    sample: Annotated[int, Range(3)] | None = None,
    seed: Seed | None = None,
) -> ClusterCount:
    """Suggest a number of clusters, by running k-means for each.

    Criteria often disagree, so look at the plot too. Scale columns whose units differ.

    Parameters
    ----------
    method
        "silhouette" takes the largest mean silhouette width. "elbow" takes the bend in the sum of
        squares within clusters. "gap" compares that sum with those of uniform samples, and can find
        that there is just one cluster.
    k_max
        The most clusters to try.
    nstart
        The number of random starts of each k-means.
    b
        For "gap", the number of uniform samples.
    sample
        Judge only so many random rows, instead of all. A silhouette's time grows with the square of
        the rows.

    Returns
    -------
    ClusterCount
        `plot` draws the criterion against the number of clusters.

    Notes
    -----
    In R: `fviz_nbclust` of the factoextra package, or `clusGap` of cluster.

    See Also
    --------
    kmeans : Finds the clusters.
    silhouette : Judges them row by row.

    References
    ----------
    Tibshirani, Walther and Hastie (2001), Estimating the number of clusters in a data set via the
    gap statistic, Journal of the Royal Statistical Society B 63.

    Examples
    --------
    >>> choose_k(scale(data("faithful")), seed=1).k
    2
    """
    random = stream(seed)
    points = KMEANS.fit_xy(x, k=1, seed=1)._points()
    if sample is not None and sample < len(points):
        points = points[random.positions(len(points), sample)]
    counts = pd.RangeIndex(1, min(k_max + 1, len(distinct_rows(points, 3))), name="k")
    runs = len(counts) * (b if method == "gap" else 1)

    def solutions(rows: Floats) -> list[Solution]:
        return [best_run(rows, random_starts(rows, k, nstart, random), "Hartigan-Wong", 50, runs)[0] for k in counts]

    found = solutions(points)
    table = pd.DataFrame({"withinss": [solution.within.sum() for solution in found]}, counts)
    within = table["withinss"].to_numpy()
    if method == "elbow":  # the point farthest below the chord
        best = (np.linspace(within[0], within[-1], len(within)) - within).argmax()
    elif method == "silhouette":
        d = Dist(rows=pd.DataFrame(points), method="euclidean")
        table[method] = [np.nan, *(silhouette_widths(solution.labels, d)[0].mean() for solution in found[1:])]
        best = table[method].argmax()
    else:  # Tibshirani, Walther and Hastie (2001), with the reference box along the principal axes
        box = np.ptp(points @ np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2].T, axis=0)

        def reference(_: int) -> Floats:
            rows = random.uniform(len(points) * len(box)).reshape(-1, len(box)) * box
            return np.log([solution.within.sum() for solution in solutions(rows)])

        logs = np.array(each(reference, range(b), "Reference samples", parallel=False))
        table["gap"] = gap = logs.mean(axis=0) - np.log(within)
        table["se"] = errors = logs.std(axis=0, ddof=1) * np.sqrt(1 + 1 / b)
        best = np.argmax(gap >= gap.max() - errors[gap.argmax()])  # the fewest within one standard error of the top
    return ClusterCount(k=int(best) + 1, method=method, table=table)
