"""Maps that keep distances or neighbourhoods: classical scaling, Isomap and t-SNE.

References
----------
Cox and Cox (2001), Multidimensional Scaling, 2nd edition.
"""

from typing import Annotated, Any

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Positive, Range, checked, passes_on
from rlearn.arrays import Floats
from rlearn.core.request import Training
from rlearn.core.unsupervised import Space, unsupervised
from rlearn.describe.distances import Dist, Metric, as_dist, dist
from rlearn.describe.inputs import numeric_frame
from rlearn.engines import distances
from rlearn.engines.components import classical_scaling
from rlearn.errors import ArgumentError, DataError, LimitError, counted, warn
from rlearn.models.clustering.base import distinct_rows, from_distances
from rlearn.models.reduction.base import Embedding
from rlearn.random.stream import Seed, stream
from rlearn.report.base import record

MAX_TSNE_ROWS = 100_000
_ROWS_FOR_THREADS = 300  # with fewer, threads gain little, and on a busy machine they wait for each other at each step


@record
class Scaling(Embedding):
    """Classical scaling. Isomap also keeps its `geodesics` and `neighbours`.

    Attributes
    ----------
    eig
        The eigenvalues: how much of the squared distances each dimension holds.
    """

    eig: Floats
    mean_squares: Floats
    metric: str | None
    p: float = 2
    geodesics: Floats | None = None
    neighbours: int = 0

    def _placed(self, x: Floats) -> Floats:
        """Gower's (1968) formula for adding a point."""
        known, parts = self._points(), []
        for rows in np.array_split(x, 1 + len(x) * len(known) * max(self.neighbours, 1) // 2**22):
            apart = distances.between(rows, known, str(self.metric), self.p)
            if self.geodesics is not None:
                near = np.argpartition(apart, self.neighbours)[:, : self.neighbours]
                apart = (np.take_along_axis(apart, near, 1)[:, :, None] + self.geodesics[near]).min(axis=1)
            parts.append((self.mean_squares - apart**2) @ self.coordinates)
        return np.concatenate(parts) / (2 * self.eig[: self.coordinates.shape[1]])


def _scaled(training: Training, space: Space | None, square: Floats, k: int, **fields: Any) -> Scaling:
    if k >= len(square):
        raise ArgumentError(f"k must be below the {len(square):,} rows.")
    if not np.isfinite(square.max()) or not square.max() > 0:
        raise DataError("The distances must be known and finite, and not all zero.")
    values, vectors, means = classical_scaling(square, k)
    kept = int(np.sum(values[:k] > 1e-13 * values[0]))
    if kept < k:
        warn(f"These distances span only {counted(kept, 'dimension')}, not {k}.")
    points = vectors[:, :kept] * np.sqrt(values[:kept])
    quality = {"GOF": float(values[:kept].sum() / np.abs(values).sum())}
    return Scaling(
        training=training, space=space, coordinates=points, quality=quality, eig=values, mean_squares=means, **fields
    )


def _square(d: Dist) -> Floats:
    distances.check_fits(d.size, 2)
    return np.array(d.to_frame())


def _mds(training: Training, *, k: Count = 2, metric: Metric = "euclidean", scale: bool = False) -> Scaling:
    space = Space.of(training, scale)
    return _scaled(training, space, _square(dist(space.points(training.frame), metric)), k, metric=metric)


def _isomap(training: Training, *, k: Count = 2, neighbours: Count = 10, scale: bool = False) -> Scaling:
    from scipy.sparse import csgraph, csr_array
    from scipy.spatial import KDTree

    space = Space.of(training, scale)
    x = space.points(training.frame)
    distances.check_fits(len(x), 2)
    if neighbours >= len(x):
        raise ArgumentError(f"neighbours must be below the {len(x):,} rows.")
    lengths, ends = KDTree(x).query(x, neighbours + 1)
    starts, ends = np.repeat(np.arange(len(x)), neighbours + 1), ends.ravel()
    # Each edge once in each direction. The search would otherwise walk mutual neighbours twice.
    edges, first = np.unique(np.r_[starts * len(x) + ends, ends * len(x) + starts], return_index=True)
    places = np.array(np.divmod(edges, len(x)), np.int32)  # scipy 1.14 searches no graph with wider indices
    graph = csr_array((np.tile(lengths.ravel(), 2)[first], tuple(places)), (len(x), len(x)))
    count, part = csgraph.connected_components(graph, directed=False)
    paths = csgraph.shortest_path(graph, "D")
    if count > 1:
        warn(f"The neighbours form {count} separate groups, which were joined at their closest rows. Raise neighbours.")
    joined = part == part[0]
    while not joined.all():
        inside, outside = np.flatnonzero(joined), np.flatnonzero(~joined)
        gaps, partners = KDTree(x[inside]).query(x[outside])
        closest = gaps.argmin()
        start, end = inside[partners[closest]], outside[closest]
        added = np.flatnonzero(part == part[end])
        paths[np.ix_(inside, added)] = across = paths[inside, start, None] + gaps[closest] + paths[end, added]
        paths[np.ix_(added, inside)], joined[added] = across.T, True
    return _scaled(training, space, paths.copy(), k, metric="euclidean", geodesics=paths, neighbours=neighbours)


def _tsne(
    training: Training,
    *,
    k: Annotated[int, Range(1, 3)] = 2,
    perplexity: Positive | None = None,
    scale: bool = False,
    seed: Seed | None = None,
) -> Embedding:
    from sklearn.manifold import TSNE as Engine
    from threadpoolctl import ThreadpoolController

    space = Space.of(training, scale)
    x = space.points(training.frame)
    if len(x) > MAX_TSNE_ROWS:
        raise LimitError(f"t-SNE takes at most {MAX_TSNE_ROWS:,} rows. Use a sample.")
    perplexity = perplexity or min(30, (len(x) - 1) / 3)
    if len(distinct_rows(x, 1)) < 4 or 3 * perplexity > len(x) - 0.999:
        raise ArgumentError("t-SNE needs at least 4 distinct rows, and a perplexity below a third of the rows.")
    engine = Engine(k, perplexity=perplexity, init="pca" if x.shape[1] >= k else "random", n_jobs=-1)
    x -= x.mean(axis=0)  # the engine works in single precision
    engine.set_params(random_state=stream(seed).integer_seed())
    threads = 1 if len(x) < _ROWS_FOR_THREADS else None
    with ThreadpoolController().select(user_api="openmp").limit(limits=threads):
        coordinates = engine.fit_transform(x / np.abs(x).max())
    quality = {"perplexity": engine.perplexity, "KL divergence": float(engine.kl_divergence_)}
    return Embedding(training=training, space=space, coordinates=coordinates.astype(float), quality=quality)


MDS = unsupervised("mds", "Classical scaling", _mds, "reduction")
ISOMAP = unsupervised("isomap", "Isomap", _isomap, "reduction")
TSNE = unsupervised("tsne", "t-SNE", _tsne, "reduction")


@checked
def mds(x: Any, k: Count = 2) -> Scaling:
    """A map in a few dimensions that keeps the distances between rows as well as it can.

    This is classical scaling. Only distances on the map have meaning: it may be turned or mirrored.
    For Euclidean distances it gives the principal components.

    Parameters
    ----------
    x : distances or DataFrame
        The result of `dist`. A frame stands for its Euclidean distances.

    Returns
    -------
    Scaling
        `plot` draws the map, and `quality["GOF"]` is the share of the eigenvalues that it keeps.

    Notes
    -----
    In R: `cmdscale(d, eig = TRUE)`.

    See Also
    --------
    cmdscale : Gives the coordinates alone.
    isomap, tsne : Maps for curved structure.

    Examples
    --------
    >>> round(mds(data("USArrests")).quality["GOF"], 3)
    0.993
    """
    d = x if isinstance(x, Dist) else dist(x)
    return _scaled(*from_distances(MDS, d, k=k), _square(d), k, metric=d.method, p=d.p)


@checked
def cmdscale(d: Any, k: Count = 2, eig: bool = False) -> Scaling | pd.DataFrame:
    """Classical multidimensional scaling: coordinates that keep given distances as well as they can.

    It is `mds` in R's form, which gives the coordinates alone.

    Parameters
    ----------
    d : distances or matrix
        The result of `dist`, or a square matrix of distances.
    eig
        Whether to give the whole model, with its eigenvalues.

    Returns
    -------
    DataFrame or Scaling
        A row of coordinates for each point or, with `eig`, the model with these fields.

    Notes
    -----
    In R: `cmdscale`.

    See Also
    --------
    mds : Always gives the model, which `plot` draws.
    dist : Measures the distances.

    Examples
    --------
    >>> cmdscale(dist(data("swiss"))).shape
    (47, 2)
    """
    if not isinstance(d, Dist):
        table = numeric_frame(d, "d")
        if len(table) == table.shape[1] and not np.diag(table).any() and np.allclose(table, table.T):
            d = as_dist(table)
    return mds(d, k) if eig else mds(d, k).points


@checked
@passes_on(_isomap)
def isomap(x: Any, k: Count = 2, neighbours: Count = 10, **options: Any) -> Scaling:
    """A map that unrolls rows that lie on a curved sheet.

    It measures distances along the graph that joins each row to its nearest neighbours, and applies
    classical scaling to those.

    Parameters
    ----------
    neighbours
        How many rows each is joined to. Too few break the graph up, and too many cut across the
        folds.

    Returns
    -------
    Scaling
        `plot` draws the map.

    Notes
    -----
    In R: `isomap`, of the vegan package.

    See Also
    --------
    mds : Keeps straight distances.
    tsne : Keeps only near neighbours.

    References
    ----------
    Tenenbaum, de Silva and Langford (2000), A global geometric framework for nonlinear
    dimensionality reduction, Science 290.

    Examples
    --------
    >>> isomap(data("swiss")).points.shape
    (47, 2)
    """
    return ISOMAP.fit_xy(x, k=k, neighbours=neighbours, **options)


@checked
@passes_on(_tsne)
def tsne(x: Any, k: Count = 2, perplexity: Positive | None = None, **options: Any) -> Embedding:
    """A t-SNE map, which keeps each row close to its nearest neighbours.

    It is good at showing groups among many columns. The sizes of the groups on the map, and the
    distances between them, mean little.

    Parameters
    ----------
    k
        The number of dimensions of the map, up to 3.
    perplexity
        About how many neighbours each row keeps close: by default 30, or less with few rows. It
        must be below a third of the rows. Try several.

    Returns
    -------
    Embedding
        `plot` draws the map.

    Notes
    -----
    In R: `Rtsne`, of the Rtsne package, whose coordinates differ.

    See Also
    --------
    prcomp : A linear map, which can place new rows.
    mds : Keeps large distances too.

    References
    ----------
    van der Maaten and Hinton (2008), Visualizing data using t-SNE, Journal of Machine Learning
    Research 9.

    Examples
    --------
    >>> tsne(data("swiss"), seed=1).points.shape
    (47, 2)
    """
    return TSNE.fit_xy(x, k=k, perplexity=perplexity, **options)
