"""Clusters of any shape, from the graph of neighbouring rows: spectral clustering and DBSCAN."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Positive, checked, passes_on
from rlearn.arrays import Booleans, Floats, Integers
from rlearn.core.request import Training
from rlearn.core.unsupervised import Space, unsupervised
from rlearn.errors import ArgumentError, LimitError, counted
from rlearn.models.clustering.base import Clustering, distinct_rows
from rlearn.random.stream import Seed, stream
from rlearn.report.base import Block, record
from rlearn.report.numbers import format_number

MAX_SPECTRAL_ROWS, MAX_PAIRS = 50_000, 200_000_000


def _spectral(
    training: Training, *, k: Count, neighbours: Count = 10, scale: bool = False, seed: Seed | None = None
) -> Clustering:
    from sklearn.cluster import SpectralClustering

    space = Space.of(training, scale)
    x = space.points(training.frame)
    distinct_rows(x, k)
    if len(x) > MAX_SPECTRAL_ROWS:
        raise LimitError(f"Spectral clustering takes at most {MAX_SPECTRAL_ROWS:,} rows. Use a sample, or dbscan.")
    if max(neighbours, k) >= len(x):
        raise ArgumentError(f"k and neighbours must be below the {len(x):,} rows.")
    engine = SpectralClustering(k, affinity="nearest_neighbors", n_neighbors=neighbours + 1)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a graph that falls apart is the best case here
        labels = engine.set_params(random_state=stream(seed).integer_seed()).fit_predict(x)
    return Clustering(training=training, space=space, codes=pd.factorize(labels)[0])


@record
class DensityClusters(Clustering):
    """Clusters of dense regions. Noise is cluster 0.

    Attributes
    ----------
    eps
        The radius that was used.
    core
        Marks the rows with `min_pts` rows, themselves included, within `eps`.
    """

    eps: float
    min_pts: int
    core: Booleans

    def blocks(self) -> Iterator[Block]:
        yield from super().blocks()
        noise = counted(int(np.sum(self.codes < 0)), "row")
        yield f"Noise: {noise}. eps = {format_number(self.eps, 4)}, min_pts = {self.min_pts}"

    def _assign(self, x: Floats) -> Integers:
        return _nearest_core(self._points()[self.core], self.codes[self.core], x, self.eps)

    def glance(self) -> pd.DataFrame:
        return super().glance().assign(noise=np.sum(self.codes < 0), eps=self.eps)


def _nearest_core(cores: Floats, codes: Integers, x: Floats, eps: float) -> Integers:
    from scipy.spatial import KDTree

    return np.append(codes, -1)[KDTree(cores).query(x, distance_upper_bound=eps * (1 + 1e-12), workers=-1)[1]]


def _dbscan(
    training: Training, *, eps: Positive | None = None, min_pts: Count = 5, scale: bool = False
) -> DensityClusters:
    from scipy.sparse import coo_array, csgraph
    from scipy.spatial import KDTree

    space = Space.of(training, scale)
    x = space.points(training.frame)
    tree = KDTree(x)
    if min_pts > len(x):
        raise ArgumentError(f"min_pts must be at most the {len(x):,} rows.")
    if eps is None:  # a little above the knee of the sorted distances to each row's min_pts-th neighbour
        reach = np.sort(tree.query(x, [max(min_pts, 2)], workers=-1)[0][:, 0])
        eps = 1.3 * float(reach[(np.linspace(reach[0], reach[-1], len(x)) - reach).argmax()] or reach[-1] or 1)
    probes = x[:: 1 + len(x) // 300]
    if tree.query_ball_point(probes, eps, return_length=True).mean() * len(x) / 2 > MAX_PAIRS:
        raise LimitError(f"Over {MAX_PAIRS:,} pairs of rows lie within eps = {eps:g}. Use a smaller eps.")
    pairs = tree.query_pairs(eps, output_type="ndarray")
    core = np.bincount(pairs.ravel(), minlength=len(x)) + 1 >= min_pts
    links = pairs[core[pairs[:, 0]] & core[pairs[:, 1]]].T
    graph = coo_array((np.ones(links.shape[1], bool), tuple(links)), (len(x), len(x)))
    codes = np.empty(len(x), np.intp)
    codes[core] = pd.factorize(csgraph.connected_components(graph, directed=False)[1][core])[0]
    codes[~core] = _nearest_core(x[core], codes[core], x[~core], eps)
    return DensityClusters(training=training, space=space, codes=codes, eps=eps, min_pts=min_pts, core=core)


SPECTRAL = unsupervised("spectral", "Spectral clustering", _spectral, "clustering")
DBSCAN = unsupervised("dbscan", "DBSCAN", _dbscan, "clustering")


@checked
@passes_on(_spectral)
def spectral(x: Any, k: Count, neighbours: Count = 10, **options: Any) -> Clustering:
    """Cluster rows by cutting the graph that joins each to its nearest neighbours.

    It follows chains of near rows, so it finds rings and other shapes that k-means splits.

    Parameters
    ----------
    neighbours
        How many rows each is joined to. Too few break a cluster up, and too many bridge the gaps.

    Returns
    -------
    Clustering
        `plot` draws the clusters.

    Notes
    -----
    In R: the nearest is `specc`, of the kernlab package.

    See Also
    --------
    dbscan : Finds the number of clusters itself.
    kmeans : For compact, round clusters.

    References
    ----------
    von Luxburg (2007), A tutorial on spectral clustering, Statistics and Computing 17.

    Examples
    --------
    >>> spectral(scale(data("faithful")), 2, seed=1).k
    2
    """
    return SPECTRAL.fit_xy(x, k=k, neighbours=neighbours, **options)


@checked
@passes_on(_dbscan)
def dbscan(x: Any, eps: Positive | None = None, min_pts: Count = 5, **options: Any) -> DensityClusters:
    """Find clusters as dense regions, and leave the other rows out as noise.

    A row with enough others close by is a core, and cores that are close join up. Clusters can have
    any shape, and their number need not be known, but they should be about equally dense.

    Parameters
    ----------
    eps
        The radius that counts as close. A larger one merges clusters and leaves less noise. By
        default, the knee of the distances that rows need to reach `min_pts` rows.
    min_pts
        How many rows, itself included, a core needs within `eps`.

    Returns
    -------
    DensityClusters
        Noise is cluster 0.

    Notes
    -----
    In R: `dbscan`, of the dbscan package.

    See Also
    --------
    spectral : Also finds odd shapes, given their number.
    plot_clusters : Draws the clusters.

    References
    ----------
    Ester, Kriegel, Sander and Xu (1996), A density-based algorithm for discovering clusters in
    large spatial databases with noise, KDD.

    Examples
    --------
    >>> dbscan(scale(data("faithful")), 0.3).k
    2
    """
    return DBSCAN.fit_xy(x, eps=eps, min_pts=min_pts, **options)
