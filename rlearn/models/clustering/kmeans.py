"""k-means, as R's `kmeans`."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Count, checked
from rlearn.arrays import Floats, Integers
from rlearn.core.request import Training
from rlearn.core.unsupervised import Space, unsupervised
from rlearn.describe.inputs import numeric_frame
from rlearn.engines import centroids
from rlearn.engines.centroids import Solution
from rlearn.errors import ArgumentError, DataError, LimitError, warn
from rlearn.models.clustering.base import Clustering, distinct_rows, plane
from rlearn.random.stream import Seed, Stream, stream
from rlearn.report.base import Block, record
from rlearn.report.layout import Grid, NamedVector, frame_layout, row_names, vector_lines
from rlearn.report.numbers import format_numbers
from rlearn.running import each

if TYPE_CHECKING:
    from plotnine import ggplot

Algorithm: TypeAlias = Literal["Hartigan-Wong", "Lloyd", "Forgy", "MacQueen"]
MAX_STARTS, _MOST_SHOWN = 100_000, 99_999
_COMPONENTS = ("cluster", "centers", "totss", "withinss", "tot.withinss", "betweenss", "size", "iter", "ifault")
_FAULTS = {
    centroids.EMPTY_CLUSTER: "A cluster is empty. Try other starting centres, or fewer.",
    centroids.OUT_OF_ITERATIONS: "k-means did not converge. Raise iter_max.",
    centroids.OUT_OF_TRANSFERS: "k-means stopped where R does, after 50 passes of quick transfers, with a few rows "
    'still moving. To go on, start from these centers, or use algorithm="MacQueen" with a larger iter_max.',
}


@record
class KMeans(Clustering):
    """Clusters round their means. `start` holds the centres that the best run began from.

    Attributes
    ----------
    centers
        The mean of each cluster.
    withinss
        Each cluster's sum of squared distances to its centre.
    tot_withinss
        Their total, which k-means makes small.
    totss
        The sum of squared distances to the overall mean.
    betweenss
        The part of it that the clusters explain.
    iter
        The number of iterations taken.
    """

    centers: pd.DataFrame
    withinss: Floats
    totss: float
    iter: int
    ifault: int
    start: Floats

    @property
    def k(self) -> int:
        return len(self.centers)

    @property
    def tot_withinss(self) -> float:
        return math.fsum(self.withinss)

    @property
    def betweenss(self) -> float:
        return self.totss - self.tot_withinss

    def _assign(self, x: Floats) -> Integers:
        return centroids.nearest(x, self.centers.to_numpy())

    def fitted(self) -> pd.DataFrame:
        """Each row's centre."""
        return self.frame.label(self.centers.to_numpy()[self.codes], list(self.centers.columns))

    def blocks(self) -> Iterator[Block]:
        yield f"K-means clustering with {self.k} clusters of sizes {', '.join(map(str, self.size))}\n\nCluster means:"
        means, cells = frame_layout(self.centers), list(map(str, self.codes[:_MOST_SHOWN] + 1))
        numbered = [f"V{j + 1}" for j in range(len(means.headers))] == list(means.headers)
        headers = [f"[,{name[1:]}]" for name in means.headers] if numbered else means.headers
        yield from (Grid(means.rows, headers, means.columns), "\nClustering vector:")
        if self.frame.index.equals(pd.RangeIndex(len(self.codes))):
            yield from vector_lines(cells)
        else:
            yield NamedVector(row_names(self.frame.index[:_MOST_SHOWN]), cells)
        yield from ("\nWithin cluster sum of squares by cluster:", *vector_lines(format_numbers(self.withinss)))
        share = round(100 * self.betweenss / self.totss, 9) + 0.0 if self.totss else math.nan
        yield f" (between_SS / total_SS = {share:5.1f} %)\n\nAvailable components:\n"
        yield from vector_lines([f'"{name}"' for name in _COMPONENTS], "left")

    def tidy(self) -> pd.DataFrame:
        """Each cluster's centre, size and sum of squares."""
        added = pd.DataFrame({"size": self.size, "withinss": self.withinss, "cluster": 1 + np.arange(self.k)})
        return pd.concat([self.centers.reset_index(drop=True), added], axis=1)

    def glance(self) -> pd.DataFrame:
        sums = {"totss": self.totss, "tot.withinss": self.tot_withinss, "betweenss": self.betweenss}
        return pd.DataFrame([sums | {"iter": self.iter}])

    def plot(self, which: Literal["clusters", "steps"] = "clusters") -> "ggplot":
        """The clusters and their centres; or the "steps" of Lloyd's algorithm from the same start."""
        from rlearn.plots.clusters import centre_marks, steps_plot

        table = self._table()
        origin, axes, titles = plane(table)
        if which == "clusters":
            return super().plot() + centre_marks((self.centers.to_numpy() - origin) @ axes)
        x, centres, steps = table.to_numpy(), self.start, list[tuple[Integers, Floats]]()
        while len(steps) < 100 and (len(steps) < 2 or (steps[-1][0] != steps[-2][0]).any()):
            moved = centroids.solve(x, centres, "Lloyd", 1)
            steps.append((moved.labels, (centres - origin) @ axes))
            centres = moved.centres
        return steps_plot((x - origin) @ axes, steps, titles)


def random_starts(x: Floats, k: int, count: int, random: Stream) -> list[Floats]:
    """R's draws: from all rows for a single start, unless that repeats a centre; otherwise from the distinct rows."""
    if count == 1 and k <= len(x):
        start = x[random.positions(len(x), k)]
        if len(np.unique(start, axis=0)) == k:
            return [start]
    rows = distinct_rows(x, k)
    return [x[rows[random.positions(len(rows), k)]] for _ in range(count)]


def best_run(x: Floats, starts: list[Floats], algorithm: str, most: int, runs: int = 1) -> tuple[Solution, Floats]:
    """The run with the least sum of squares, and its start. `runs` counts the calls like this one."""
    runs *= len(starts)

    def run(start: Floats) -> Solution:
        return centroids.solve(x, start, algorithm, most, runs)

    solutions = each(run, starts, "k-means", parallel=x.size > 100_000)
    best = min(range(len(starts)), key=lambda i: math.fsum(solutions[i].within))
    return solutions[best], starts[best]


def _learn(
    training: Training,
    *,
    k: Count | None = None,
    centers: Any = None,
    iter_max: Count = 10,
    nstart: Count = 1,
    algorithm: Algorithm = "Hartigan-Wong",
    scale: bool = False,
    seed: Seed | None = None,
) -> KMeans:
    """Splits the rows into clusters, so that each row is near the mean of its own.

    Parameters
    ----------
    k
        The number of clusters.
    centers : DataFrame or matrix
        In place of `k`, a row for each centre to start from.
    scale
        Whether to standardise the columns first, so that their units do not matter.
    """
    space = Space.of(training, scale)
    x = space.points(training.frame)
    if (k is None) == (centers is None):
        raise ArgumentError("Give either the number of clusters, such as k=3, or the centers to start from.")
    if nstart > MAX_STARTS:
        raise LimitError(f"nstart may be at most {MAX_STARTS:,}.")
    if k is not None:
        starts = random_starts(x, k, nstart, stream(seed))
    else:
        given = numeric_frame(centers, "centers")
        starts = [np.array(given[space.names] if set(space.names) == set(given) else given, order="C")]
        if given.shape[1] != x.shape[1] or given.duplicated().any() or not np.isfinite(starts[0]).all() or nstart > 1:
            raise DataError(f"centers must be distinct, complete rows of {x.shape[1]} columns, for a single start.")
        distinct_rows(x, len(given))
    best, start = best_run(x, starts, "Lloyd" if algorithm == "Forgy" else algorithm, iter_max)
    if best.fault == centroids.EMPTY_CLUSTER and algorithm == "Hartigan-Wong":
        raise DataError(_FAULTS[best.fault])
    if best.fault:
        warn(_FAULTS[best.fault])
    total = (len(x) - 1) * x.shape[1] if scale else sum(map(np.var, space.columns(training.frame))) * len(x)
    return KMeans(
        training=training,
        space=space,
        codes=best.labels,
        centers=pd.DataFrame(best.centres, pd.RangeIndex(1, len(start) + 1, name=""), space.names),
        withinss=best.within,
        totss=float(total),
        iter=best.iterations,
        ifault=best.fault,
        start=start,
    )


KMEANS = unsupervised(
    "kmeans", "K-means clustering", _learn, "clustering", updating="rlearn.models.clustering.online:more_rows"
)


@checked
def kmeans(
    x: Any,
    centers: Any,
    iter_max: Count = 10,
    nstart: Count = 1,
    algorithm: Algorithm = "Hartigan-Wong",
    *,
    seed: Seed | None = None,
) -> KMeans:
    """Split rows into k clusters, each round its mean.

    It moves rows between clusters so as to lower their squared distances to the centres. It suits
    compact, round clusters. Scale columns whose units differ. R's seed gives R's clusters.

    Parameters
    ----------
    centers : int, DataFrame or matrix
        The number of clusters, or the centres to start from.
    iter_max
        The most iterations of one run.
    nstart
        The number of random starts, of which the best is kept. One start often ends in a poor
        solution, so 25 is usual.
    algorithm
        "Lloyd" assigns all rows and then moves the centres, as textbooks do. "MacQueen" moves them
        after each row. "Hartigan-Wong" moves a row whenever that lowers the sum of squares, and
        often ends lower.

    Returns
    -------
    KMeans
        `plot` draws the clusters, and `predict` gives new rows their nearest centre.

    Notes
    -----
    In R: `kmeans`.

    See Also
    --------
    choose_k : Suggests the number of clusters.
    pam : Is swayed less by outliers.
    gmm : Allows stretched and overlapping clusters.

    References
    ----------
    Hartigan and Wong (1979), A k-means clustering algorithm, Applied Statistics 28.

    Examples
    --------
    >>> kmeans(data("iris").iloc[:, :4], 3, nstart=10, seed=1).size.tolist()
    [62, 38, 50]
    """
    wanted = {"k" if np.ndim(centers) == 0 else "centers": centers}
    return KMEANS.fit_xy(x, **wanted, iter_max=iter_max, nstart=nstart, algorithm=algorithm, seed=seed)
