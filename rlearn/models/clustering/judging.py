"""How good a clustering is: by its own geometry, or against known labels.

Parameters
----------
clusters : model or values
    A clustering, such as the result of `kmeans`, or a label for each row.
truth : values
    The known class of each row, or another clustering's labels.
x : DataFrame or matrix
    The rows that the labels belong to. A model has its own.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import checked
from rlearn.arrays import Floats, Integers
from rlearn.core.call import variable_name
from rlearn.describe.distances import Dist, as_dist
from rlearn.describe.inputs import factor, numeric_frame, same_length
from rlearn.describe.summaries import summarise
from rlearn.engines import distances
from rlearn.errors import ArgumentError, DataError
from rlearn.formula.variables import Factor
from rlearn.models.clustering.base import Clustering, clusters_plot, profile
from rlearn.report.base import Block, Report, Text, record
from rlearn.report.layout import Grid, frame_layout, series_layout
from rlearn.running import each

if TYPE_CHECKING:
    from plotnine import ggplot


def _labels(clusters: Any, name: str = "clusters") -> Factor:
    groups = factor(clusters.codes + 1 if isinstance(clusters, Clustering) else clusters, name).without_unused()
    if not len(groups) or groups.codes.min() < 0:
        raise DataError(f"{name} needs a label for each row, and none missing.")
    return groups


def _with_rows(clusters: Any, x: Any) -> tuple[Factor, pd.DataFrame]:
    if x is None and not isinstance(clusters, Clustering):
        raise ArgumentError("Give a clustering model, or labels and the rows that they belong to.")
    groups, table = _labels(clusters), clusters._table() if x is None else numeric_frame(x)
    same_length(clusters=groups, x=table)
    if not np.isfinite(table.to_numpy()).all():
        raise DataError("x has missing or infinite values. Drop those rows, and their labels.")
    return groups, table


def _check_count(groups: Factor) -> None:
    if not 2 <= len(groups.levels) < len(groups):
        raise DataError(f"This needs at least 2 clusters, and fewer than the rows; there are {len(groups.levels):,}.")


def silhouette_widths(codes: Integers, d: Dist) -> tuple[Floats, Integers]:
    """Each row's width (Rousseeuw, 1987), and its nearest other cluster."""
    sizes, members = np.bincount(codes), np.eye(codes.max() + 1)[codes]
    sums = np.concatenate(each(lambda rows: d.block(rows) @ members, distances.blocks(d.size), "Silhouettes"))
    rows = np.arange(len(codes))
    own = sums[rows, codes] / np.maximum(sizes[codes] - 1, 1)
    others = np.where(members, np.inf, sums / sizes)
    nearest, neighbour = others.min(axis=1), others.argmin(axis=1)
    largest = np.maximum(own, nearest)
    return np.where(sizes[codes] > 1, (nearest - own) / np.where(largest == 0, 1, largest), 0), neighbour


@record
class Silhouette(Report):
    """How well each row lies in its cluster.

    Attributes
    ----------
    sil_width
        Each row's width, from -1 to 1.
    cluster
        Each row's own cluster.
    neighbor
        The nearest other one.
    avg_width
        The mean of the widths.
    """

    cluster: pd.Series
    neighbor: pd.Series
    sil_width: pd.Series
    call: str

    @property
    def avg_width(self) -> float:
        return float(self.sil_width.mean())

    def spelled_as(self, arguments: list[str]) -> "Silhouette":
        """With the call that a script's own words for the labels and the distances make."""
        if len(arguments) < 2:
            return self
        return replace(self, call=f"silhouette.default(x = {arguments[0]}, dist = {arguments[1]})")

    def tidy(self) -> pd.DataFrame:
        return pd.DataFrame({"cluster": self.cluster, "neighbor": self.neighbor, "sil_width": self.sil_width})

    def blocks(self) -> Iterator[Block]:
        grid, count = frame_layout(self.tidy().head(33_333)), len(self.cluster)
        rows = [f"[{i + 1},]".rjust(len(str(count)) + 3) for i in range(len(grid.rows))]
        yield from (Grid(rows, grid.headers, grid.columns), f"Average width: {self.avg_width:.4f}")

    def summary(self) -> Report:
        groups = self.sil_width.groupby(self.cluster.to_numpy())
        means = pd.Series(groups.mean().to_numpy(), groups.size().astype(str))
        heading = f"Silhouette of {len(self.cluster)} units in {len(means)} clusters from {self.call} :"
        sizes = (" Cluster sizes and average silhouette widths:", series_layout(means))
        return Text(content=(heading, *sizes, "Individual silhouette widths:", *summarise(self.sil_width).blocks()))

    def plot(self) -> "ggplot":
        from rlearn.plots.clusters import silhouette_plot

        return silhouette_plot(self.sil_width.to_numpy(), self.cluster.to_numpy())


@checked
def silhouette(x: Any, dist: Any = None) -> Silhouette:
    """How much nearer each row is to its own cluster than to the next.

    A width near 1 is a row well inside its cluster, near 0 one on a border, and below 0 one that is
    nearer to another. The mean width compares clusterings of the same rows.

    Parameters
    ----------
    x : model or values
        A clustering, such as the result of `kmeans`, or a label for each row.
    dist : distances or DataFrame
        The distances between the rows, or the rows themselves. A model has its own.

    Returns
    -------
    Silhouette
        `plot` draws a bar for each row, and `summary` gives each cluster's mean.

    Notes
    -----
    In R: `silhouette`, of the cluster package.

    See Also
    --------
    choose_k : Finds the number of clusters with the best mean width.

    References
    ----------
    Rousseeuw (1987), Silhouettes: a graphical aid to the interpretation and validation of cluster
    analysis, Journal of Computational and Applied Mathematics 20.

    Examples
    --------
    >>> round(silhouette(kmeans(data("faithful"), 2, seed=1)).avg_width, 3)
    0.724
    """
    if dist is None and hasattr(x, "silinfo"):
        return replace(x.silinfo, call=x.call)
    if dist is None:
        dist = getattr(x, "diss", None)  # the distances that the model clustered
    if isinstance(dist, Dist):
        groups, d = _labels(x), as_dist(dist)
        same_length(x=groups, dist=d.labels)
        call = f"silhouette.default(x = {variable_name(x) or 'x'}, dist = {variable_name(dist) or 'dist'})"
    else:
        groups, table = _with_rows(x, dist)
        d = Dist(rows=table, method=getattr(x, "dist_method", None) or "euclidean")
        call = "the rows"
    _check_count(groups)
    widths, neighbours = silhouette_widths(groups.codes, d)
    numbered = all(level.isdecimal() for level in groups.levels)
    names = np.array(groups.levels).astype(int if numbered else object)
    return Silhouette(
        cluster=pd.Series(names[groups.codes], d.labels),
        neighbor=pd.Series(names[neighbours], d.labels),
        sil_width=pd.Series(widths, d.labels),
        call=call,
    )


def _scatter(clusters: Any, x: Any) -> tuple[Integers, Floats, Floats]:
    """The labels, the centres, and each row's distance from its own."""
    groups, table = _with_rows(clusters, x)
    _check_count(groups)
    centres = table.groupby(groups.codes).mean().to_numpy()
    return groups.codes, centres, np.linalg.norm(table.to_numpy() - centres[groups.codes], axis=1)


@checked
def davies_bouldin(clusters: Any, x: Any = None) -> float:
    """The mean likeness of each cluster to the one most like it.

    Two clusters are alike when their spreads are large beside the distance between their centres.
    Use it to compare clusterings of the same rows when no true classes are known.

    Returns
    -------
    float
        Lower is better, down to 0.

    Notes
    -----
    In R: `index.DB`, of the clusterSim package, with q=1.

    See Also
    --------
    silhouette, calinski_harabasz : Other measures that need no true classes.

    References
    ----------
    Davies and Bouldin (1979), A cluster separation measure, IEEE Transactions on Pattern Analysis
    and Machine Intelligence 1.

    Examples
    --------
    >>> round(davies_bouldin(kmeans(data("faithful"), 2, seed=1)), 3)
    0.369
    """
    codes, centres, gaps = _scatter(clusters, x)
    spreads, apart = np.bincount(codes, gaps) / np.bincount(codes), distances.between(centres, centres, "euclidean")
    return float(((spreads + spreads[:, None]) / np.where(apart > 0, apart, np.inf)).max(axis=1).mean())


@checked
def calinski_harabasz(clusters: Any, x: Any = None) -> float:
    """The variance between clusters, over that within them.

    Use it to compare clusterings of the same rows when no true classes are known.

    Returns
    -------
    float
        Higher is better.

    Notes
    -----
    In R: `calinhara`, of the fpc package.

    See Also
    --------
    silhouette, davies_bouldin : Other measures that need no true classes.

    References
    ----------
    Calinski and Harabasz (1974), A dendrite method for cluster analysis, Communications in
    Statistics 3.

    Examples
    --------
    >>> round(calinski_harabasz(kmeans(data("faithful"), 2, seed=1)))
    1260
    """
    codes, centres, gaps = _scatter(clusters, x)
    sizes, within = np.bincount(codes), gaps @ gaps
    between = sizes @ np.square(centres - sizes @ centres / len(codes)).sum(axis=1)
    return float(between / (len(sizes) - 1) / (within / (len(codes) - len(sizes)))) if within else np.inf


def _paired(clusters: Any, truth: Any) -> tuple[Integers, Integers]:
    a, b = _labels(clusters), _labels(truth, "truth")
    same_length(clusters=a, truth=b)
    return a.codes, b.codes


@checked
def adjusted_rand_index(clusters: Any, truth: Any) -> float:
    """How well two labellings agree on which pairs of rows belong together.

    The names of the groups do not matter, and the agreement that chance would give is taken off.

    Returns
    -------
    float
        1 if they are the same but for names, and about 0 by chance. It can be negative.

    Notes
    -----
    In R: `adjustedRandIndex`, of the mclust package.

    See Also
    --------
    purity, mutual_information : Other measures against known classes.

    References
    ----------
    Hubert and Arabie (1985), Comparing partitions, Journal of Classification 2.

    Examples
    --------
    >>> adjusted_rand_index([1, 1, 2, 2], ["b", "b", "a", "a"])
    1.0
    """
    from sklearn.metrics import adjusted_rand_score

    return float(adjusted_rand_score(*_paired(clusters, truth)))


@checked
def mutual_information(clusters: Any, truth: Any, normalized: bool = False) -> float:
    """How much one labelling tells of another.

    Parameters
    ----------
    normalized
        Whether to divide by the mean of their entropies, so that 1 is full agreement.

    Returns
    -------
    float
        In nats, unless normalized. It is 0 if the labellings are independent.

    Notes
    -----
    In R: `mutinformation`, of the infotheo package.

    See Also
    --------
    adjusted_rand_index : Allows for agreement by chance.

    References
    ----------
    Cover and Thomas (2006), Elements of Information Theory, chapter 2.

    Examples
    --------
    >>> mutual_information([1, 1, 2, 2], ["b", "b", "a", "a"], normalized=True)
    1.0
    """
    from sklearn.metrics import mutual_info_score, normalized_mutual_info_score

    score = normalized_mutual_info_score if normalized else mutual_info_score
    return float(score(*_paired(clusters, truth)))


@checked
def purity(clusters: Any, truth: Any) -> float:
    """The share of rows that have their cluster's commonest class.

    Splitting clusters never lowers it, so compare only clusterings with the same number.

    Returns
    -------
    float
        Up to 1, when no cluster mixes classes.

    Notes
    -----
    In R: `sum(apply(table(clusters, truth), 1, max)) / length(truth)`.

    See Also
    --------
    adjusted_rand_index : Does not favour many clusters.

    References
    ----------
    Manning, Raghavan and Schütze (2008), Introduction to Information Retrieval, chapter 16.

    Examples
    --------
    >>> purity([1, 1, 2, 2], ["a", "a", "a", "b"])
    0.75
    """
    found, known = _paired(clusters, truth)
    cells = pd.Series(known).groupby(found).value_counts()
    return float(cells.groupby(level=0).max().sum() / len(found))


@checked
def cluster_profile(clusters: Any, x: Any = None) -> pd.DataFrame:
    """Describe each cluster by its size and its means.

    Parameters
    ----------
    x : DataFrame or matrix
        The numeric columns to describe, such as the data before scaling. By default, a model's own.

    Returns
    -------
    DataFrame
        A row for each cluster: its `size`, then the mean of each column.

    Notes
    -----
    In R: `aggregate(x, list(cluster), mean)`.

    See Also
    --------
    plot_clusters : Draws the clusters.

    Examples
    --------
    >>> cluster_profile(kmeans(data("faithful"), 2, seed=1))["size"].sort_values().tolist()
    [100, 172]
    """
    if x is None and isinstance(clusters, Clustering):
        return clusters._profile()
    _, table = _with_rows(clusters, x)
    return profile(table, clusters.codes + 1 if isinstance(clusters, Clustering) else clusters)


@checked
def plot_clusters(clusters: Any, x: Any = None, *, ellipses: bool = False) -> "ggplot":
    """Draw the rows of any clustering, coloured by cluster.

    More than two columns are shown on their first two principal components, so clusters that
    overlap in the picture may still be apart.

    Parameters
    ----------
    ellipses
        Whether to draw an ellipse round each cluster.

    Returns
    -------
    plot
        A plotnine plot.

    Notes
    -----
    In R: `fviz_cluster`, of the factoextra package.

    See Also
    --------
    cluster_profile : Describes the clusters by their means.

    Examples
    --------
    >>> arrests = scale(data("USArrests"))
    >>> picture = plot_clusters(cutree(hclust(dist(arrests)), 4), arrests)
    """
    groups, table = _with_rows(clusters, x)
    if isinstance(clusters, Clustering):
        groups = clusters._groups()
    return clusters_plot(table, groups, "Clusters", ellipses)
