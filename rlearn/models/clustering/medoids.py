"""Partitioning around medoids, as `pam` in R's package cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Count, checked
from rlearn.arrays import Data, Floats, Integers
from rlearn.core.request import Training
from rlearn.core.unsupervised import Space, unsupervised
from rlearn.describe.dissimilarities import Dissimilarities, daisy, deviations
from rlearn.describe.distances import Dist, as_dist
from rlearn.describe.inputs import numeric_frame
from rlearn.engines import distances, medoids as engine
from rlearn.errors import ArgumentError, DataError
from rlearn.models.clustering.base import Clustering, from_distances
from rlearn.models.clustering.judging import Silhouette, silhouette
from rlearn.report.base import Block, Report, Text, record
from rlearn.report.layout import Grid, NamedVector, frame_layout, row_names, series_layout, vector_lines
from rlearn.report.numbers import format_numbers

if TYPE_CHECKING:
    from plotnine import ggplot

Metric: TypeAlias = Literal["euclidean", "manhattan"]
_ROWS_LISTED = 100  # as in R, the summary describes the dissimilarities of fewer rows than this


def _numbered(count: int) -> list[str]:
    return [f"[{number + 1},]".rjust(len(str(count)) + 3) for number in range(count)]


@record
class Medoids(Clustering):
    """Clusters round rows of their own.

    Attributes
    ----------
    medoids
        The central row of each cluster.
    id_med
        Their positions, from 0.
    clustering
        R's name for `cluster`.
    objective
        The mean distance to a medoid, before and after the swaps.
    clusinfo
        Each cluster's size, distances to its medoid, diameter and separation.
    isolation
        Whether each cluster stands clear of the others.
    silinfo
        The silhouette widths.
    """

    diss: Dist
    id_med: Integers
    objective: pd.Series
    rows: pd.DataFrame | None  # None where only distances were given

    @property
    def clustering(self) -> pd.Series:
        return self.cluster

    @property
    def medoids(self) -> pd.DataFrame | pd.Index:
        """The rows that stand for the clusters or, where only distances were given, their labels."""
        return self.frame.index[self.id_med] if self.rows is None else self.rows.iloc[self.id_med]

    @cached_property
    def _reach(self) -> pd.DataFrame:
        """Each row's distance to its medoid, to the farthest row of its cluster, and to the nearest of another."""
        parts = []
        for rows in distances.blocks(len(self.codes)):
            block = self.diss.block(rows)
            own = self.codes[rows, None] == self.codes
            to_medoid = block[np.arange(len(block)), self.id_med[self.codes[rows]]]
            farthest = block.max(axis=1, where=own, initial=0)
            parts.append(np.column_stack([to_medoid, farthest, block.min(axis=1, where=~own, initial=np.inf)]))
        return pd.DataFrame(np.concatenate(parts), columns=["medoid", "farthest", "other"])

    @property
    def clusinfo(self) -> pd.DataFrame:
        """Each cluster's size, its distances to the medoid, its diameter, and its distance from any other."""
        table = self._reach.groupby(self.codes).agg(
            size=("medoid", "size"),
            max_diss=("medoid", "max"),
            av_diss=("medoid", "mean"),
            diameter=("farthest", "max"),
            separation=("other", "min"),
        )
        return table.replace(np.inf, 0).set_axis(pd.RangeIndex(1, self.k + 1, name="cluster"))

    @property
    def isolation(self) -> pd.Series:
        """In an "L" cluster each row is nearer to all the others than to any stranger; in an "L*" one, all are."""
        info = self.clusinfo
        apart = (self._reach["farthest"] < self._reach["other"]).groupby(self.codes).all().to_numpy()
        kinds = np.where(info["diameter"] < info["separation"], "L*", "L")
        isolated = apart & (info["size"] > 1) & (self.k > 1)
        return pd.Series(pd.Categorical(np.where(isolated, kinds, "no"), ["no", "L", "L*"]), info.index)

    @cached_property
    def silinfo(self) -> Silhouette:
        """The silhouette widths, by the distances that were clustered."""
        return silhouette(self.codes + 1, self.diss)

    @property
    def widths(self) -> pd.DataFrame:
        """The same, sorted by cluster and then from the widest down."""
        return self.silinfo.tidy().sort_values(["cluster", "sil_width"], ascending=[True, False], kind="stable")

    @property
    def has_names(self) -> bool:
        return not self.frame.index.equals(pd.RangeIndex(len(self.codes)))

    def _assign(self, x: Floats) -> Integers:
        centres = self._points()[self.id_med]
        return distances.between(x, centres, str(self.diss.method), self.diss.p).argmin(axis=1)

    def _medoid_grid(self) -> Grid:
        numbers = [str(position + 1) for position in self.id_med]
        names = row_names(self.frame.index[self.id_med])
        if self.rows is not None:
            grid = frame_layout(self.rows.iloc[self.id_med])
            labels = names if self.has_names else _numbered(self.k)
            is_bare = list(grid.headers) == [f"V{i + 1}" for i in range(len(grid.headers))] and not self.has_names
            return Grid(
                labels, ["ID", *([""] * len(grid.headers) if is_bare else grid.headers)], [numbers, *grid.columns]
            )
        if not self.has_names:
            return Grid(_numbered(self.k), ["ID", ""], [numbers, numbers])
        quoted = [[f'"{text}"' for text in column] for column in (numbers, names)]
        return Grid(_numbered(self.k), ["ID", ""], quoted, left=(0, 1))

    def _opening(self) -> Iterator[Block]:
        yield from ("Medoids:", self._medoid_grid(), "Clustering vector:")
        numbers = [str(code + 1) for code in self.codes]
        yield from [NamedVector(row_names(self.frame.index), numbers)] if self.has_names else vector_lines(numbers)
        yield from ("Objective function:", series_layout(self.objective))

    @property
    def components(self) -> list[str]:
        """R's names of the fields."""
        names = "medoids id.med clustering objective isolation clusinfo silinfo diss call".split()
        return names if self.rows is None else [*names, "data"]

    def _closing(self) -> list[Block]:
        return ["\nAvailable components:", *vector_lines([f'"{name}"' for name in self.components], "left")]

    def blocks(self) -> Iterator[Block]:
        yield from self._opening()
        yield from self._closing()

    def _isolated(self, kind: str) -> str:
        numbers = [str(number) for number, found in self.isolation.items() if found == kind]
        return f" {kind}-clusters: " + "\n".join(vector_lines(numbers) or ["character(0)"])

    def summary(self) -> Report:
        """The printout, with each cluster's measures and the silhouette widths."""
        info = frame_layout(self.clusinfo)
        blocks = [*self._opening(), "\nNumerical information per cluster:", replace(info, rows=_numbered(self.k))]
        blocks += ["\nIsolated clusters:", self._isolated("L"), self._isolated("L*")]
        if self.k > 1:
            means = self.widths.groupby("cluster")["sil_width"].mean()
            blocks += ["\nSilhouette plot information:", frame_layout(self.widths)]
            blocks += ["Average silhouette width per cluster:", *vector_lines(format_numbers(means))]
            blocks += ["Average silhouette width of total data set:"]
            blocks += vector_lines(format_numbers([self.silinfo.avg_width]))
        if self.rows is not None and len(self.codes) < _ROWS_LISTED and isinstance(self.diss, Dissimilarities):
            blocks += ["", *self.diss.summary().blocks()]
        return Text(content=(*blocks, *self._closing()))

    def tidy(self) -> pd.DataFrame:
        """A row for each cluster, with its medoid and its measures."""
        return self.clusinfo.assign(medoid=self.frame.index[self.id_med]).reset_index()

    def _figures(self) -> dict[str, Any]:
        return {"k": self.k, "avg.silhouette.width": self.silinfo.avg_width if self.k > 1 else np.nan}

    def plot(self, which: Literal["clusters", "silhouette"] | None = None) -> "ggplot":
        """The rows coloured by cluster or, where only distances were given, the silhouettes."""
        if which == "silhouette" or (which is None and self.space is None):
            return self.silinfo.plot()
        return super().plot()


def _start(medoids: Sequence[int], k: int, rows: int) -> Integers:
    chosen = np.unique(np.asarray(medoids))
    if len(chosen) != k or len(medoids) != k or not np.isin(chosen, np.arange(rows)).all():
        raise ArgumentError(f"medoids must be {k} different positions from 0 to {rows - 1}.")
    return chosen.astype(np.intp)


def _partition(
    training: Training,
    space: Space | None,
    d: Dist,
    rows: pd.DataFrame | None,
    k: int,
    medoids: Sequence[int] | None,
    do_swap: bool,
) -> Medoids:
    from scipy.spatial.distance import squareform

    if k >= d.size:
        raise DataError(f"{k:,} clusters need more than {d.size:,} rows. Ask for fewer.")
    distances.check_fits(d.size, 1.5)
    square = squareform(d.complete(), checks=False)
    first = engine.build(square, k) if medoids is None else _start(medoids, k, d.size)
    last = engine.swap(square, first) if do_swap else first
    objective = pd.Series([square[stage].min(axis=0).mean() for stage in (first, last)], ["build", "swap"])
    codes, chosen = engine.assign(square, last)
    return Medoids(training=training, space=space, codes=codes, diss=d, id_med=chosen, objective=objective, rows=rows)


def _learn(
    training: Training,
    *,
    k: Count,
    metric: Metric = "euclidean",
    medoids: Sequence[int] | None = None,
    stand: bool = False,
    do_swap: bool = True,
) -> Medoids:
    space = Space.of(training)
    rows = pd.DataFrame(space.points(training.frame), training.frame.index, space.names)
    if stand:
        space = replace(space, center=rows.mean().to_numpy(), scale=deviations(rows))
    return _partition(training, space, daisy(rows, metric, stand), rows, k, medoids, do_swap)


PAM = unsupervised("pam", "Partitioning around medoids", _learn, "clustering")


@checked
def pam(
    x: Data | Dist,
    k: Count,
    diss: bool | None = None,
    *,
    metric: Metric = "euclidean",
    medoids: Sequence[int] | None = None,
    stand: bool = False,
    do_swap: bool = True,
) -> Medoids:
    """Cluster rows round k of their own number, the medoids.

    Outliers sway this less than they do k-means, and it works with any distance.

    Parameters
    ----------
    x : DataFrame or distances
        A frame of numeric columns, which may have gaps, or distances from `dist` or, for mixed
        columns, `daisy`.
    k
        The number of clusters.
    diss
        Whether a frame or matrix holds distances rather than rows.
    metric
        For a frame, how the distance between two rows is measured.
    stand
        For a frame, whether to divide each column by its mean absolute deviation first.
    medoids
        The positions, from 0, of the rows to start from. By default they are chosen one by one.
    do_swap
        Whether to improve the first choice by swapping medoids for other rows.

    Returns
    -------
    Medoids
        Each medoid is a real row that is typical of its cluster.

    Notes
    -----
    In R: `pam`, of the cluster package.

    See Also
    --------
    daisy : Distances for mixed columns.
    silhouette : Judges the clusters.

    References
    ----------
    Kaufman and Rousseeuw (1990), Finding Groups in Data, chapter 2.

    Examples
    --------
    >>> pam(data("USArrests"), 3).medoids.index.tolist()
    ['Michigan', 'Missouri', 'Nebraska']
    """
    search = {"k": k, "medoids": medoids, "do_swap": do_swap}
    if diss:
        x = as_dist(x)
    elif diss is not None and isinstance(x, Dist):
        raise ArgumentError("x holds distances, so diss cannot be False.")
    if isinstance(x, Dist):
        if stand or metric != "euclidean":
            raise ArgumentError("metric and stand are for a frame. These distances are already made.")
        return _partition(*from_distances(PAM, x, **search), x, None, k, medoids, do_swap)
    rows = numeric_frame(x)
    if not rows.isna().any(axis=None):
        return PAM.fit_xy(x, metric=metric, stand=stand, **search)
    d = daisy(rows, metric, stand)
    return _partition(*from_distances(PAM, d, **search), d, rows, k, medoids, do_swap)
