"""Hierarchical clustering: `hclust`, `cutree` and the clustered heat map."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Count, checked
from rlearn.arrays import Floats, Integers
from rlearn.core.model import call_block
from rlearn.core.request import Training, call_text
from rlearn.core.unsupervised import Space, unsupervised
from rlearn.describe.distances import Dist, Metric, dist
from rlearn.describe.inputs import numeric_frame
from rlearn.describe.moments import scale as standardise
from rlearn.engines import linkage as engine
from rlearn.errors import ArgumentError, DataError, LimitError
from rlearn.models.clustering.base import Clustering, from_distances, plane
from rlearn.report.base import Block, Report, Text, record
from rlearn.report.layout import frame_layout, row_names
from rlearn.report.numbers import format_number
from rlearn.syntax.nodes import Constant

if TYPE_CHECKING:
    from plotnine import ggplot

Linkage: TypeAlias = Literal["ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "median", "centroid"]
_MOST_CELLS_DRAWN = 200_000
_MOST_STEPS = 9


@record
class Hierarchy(Clustering):
    """A tree of merges. Until it is given a `k`, all rows are in one cluster.

    Attributes
    ----------
    merge
        The pair joined at each step: rows are negative, from -1, and earlier merges positive.
    height
        The distance at which each pair was joined.
    order
        The positions, from 0, of the rows along the foot of the dendrogram.
    linkage
        R's `$method`.
    """

    merge: Integers
    height: Floats
    linkage: str
    dist_method: str | None

    @property
    def order(self) -> Integers:
        return engine.leaf_order(self.merge)

    @property
    def labels(self) -> pd.Index:
        return self.frame.index

    def _shown_call(self) -> str:
        request = self.training.request
        if "d" in request.spelled:
            shown = {"d": request.spelled["d"]} | ({"method": Constant(self.linkage)} if request.arguments else {})
            request = replace(request, spelled=shown)
        return call_text(request.call())

    def blocks(self) -> Iterator[Block]:
        yield call_block(self._shown_call())
        yield f"Cluster method   : {self.linkage} "
        if self.dist_method:
            yield f"Distance         : {self.dist_method} "
        yield f"Number of objects: {len(self.codes)} \n"

    def _cut(self, k: Any, h: Any) -> Integers:
        if (k is None) == (h is None):
            raise ArgumentError("Give either k, the number of clusters, or h, the height to cut at.")
        if k is None:
            if (np.diff(self.height) < -1e-12 * self.height.max()).any():
                raise DataError(f"The heights of {self.linkage} linkage go down as well as up here, so cut by k.")
            k = len(self.codes) - np.count_nonzero(self.height <= h)
        if not isinstance(k, int | float | np.number) or float(k) % 1 or not 1 <= k <= len(self.codes):
            raise ArgumentError(f"k must be a whole number from 1 to the {len(self.codes):,} rows, not {k!r}.")
        return engine.cut(self.merge, int(k))

    def _merges(self) -> pd.DataFrame:
        table = {"left": self.merge[:, 0], "right": self.merge[:, 1], "height": self.height}
        return pd.DataFrame(table | {"clusters": np.arange(len(self.height), 0, -1)})

    def summary(self) -> Report:
        """The last merges, where a jump in height suggests a number of clusters; and the clusters, if it was cut."""
        merges = self._merges().assign(jump=np.diff(self.height, prepend=0))
        clusters = ("", *super().summary().blocks()) if self.k > 1 else ()
        return Text(content=(*self.blocks(), "The last merges:", frame_layout(merges.iloc[:-9:-1, 2:], 4), *clusters))

    def tidy(self) -> pd.DataFrame:
        """Each cluster's size and means or, if the tree was not cut, each merge."""
        return super().tidy() if self.k > 1 else self._merges()

    def plot(
        self,
        k: Count | None = None,
        h: float | None = None,
        *,
        labels: Sequence[Any] | Literal[False] | None = None,
        main: str | None = None,
        which: Literal["tree", "steps"] = "tree",
        merges: Sequence[int] | None = None,
    ) -> "ggplot":
        """The dendrogram, coloured by the cut at `k` or `h`. Above 200 rows, only its top is drawn.

        `which="steps"` shows the clusters growing among the points, in a panel for each of `merges`, which count
        from 1. By default these are all the merges of up to ten rows, or else six from the first to the last.
        """
        from rlearn.plots.dendrograms import dendrogram_plot

        names = None
        if labels is not False:
            names = row_names(self.labels) if labels is None else list(map(str, labels))
        if names is not None and len(names) != len(self.codes):
            raise ArgumentError(f"labels needs one for each of the {len(self.codes):,} rows, or False.")
        if which == "steps" or merges is not None:
            if k is not None or h is not None:
                raise ArgumentError("k and h cut the dendrogram. Choose the steps with merges.")
            is_named = labels is not None or len(self.codes) <= _MOST_STEPS + 1
            return self._steps_plot(merges, names if is_named else None, main)
        codes = self.codes if k is None and h is None else self._cut(k, h)
        return dendrogram_plot(self.merge, self.height, codes, names, main or f"Dendrogram, {self.linkage} linkage")

    def _steps_plot(self, merges: Sequence[int] | None, names: list[str] | None, main: str | None) -> "ggplot":
        from rlearn.plots.processes import merges_plot

        last = len(self.height)
        if merges is None:
            merges = range(1, last + 1) if last <= _MOST_STEPS else (1, 2, last // 2, last - 3, last - 1, last)
        if not 1 <= len(merges) <= _MOST_STEPS or not all(number in range(1, last + 1) for number in merges):
            raise ArgumentError(f"merges must be up to {_MOST_STEPS} whole numbers from 1 to {last:,}.")
        if self.space is None:
            raise ArgumentError("The steps are drawn among the rows, so cluster the dist of a complete numeric table.")
        table = self._table()
        origin, axes, (x, y) = plane(table)
        panels = {}
        for number in map(int, merges):
            before, after = (engine.cut(self.merge, last + more - number) for more in (2, 1))
            panels[f"Merge {number}: height {format_number(self.height[number - 1], 3)}"] = before, after
        titles = {"title": main or f"Merge by merge, {self.linkage} linkage", "x": x, "y": y}
        return merges_plot((table.to_numpy() - origin) @ axes, panels, names, titles)


def _grown(training: Training, space: Space | None, d: Dist, linkage: str) -> Hierarchy:
    merge, height = engine.agglomerate(d.complete(), d.size, linkage)
    shape: dict[str, Any] = {"codes": np.zeros(d.size, np.intp), "merge": merge, "height": height}
    return Hierarchy(training=training, space=space, linkage=linkage, dist_method=d.method, **shape)


def _learn(
    training: Training,
    *,
    k: Count | None = None,
    linkage: Linkage = "complete",
    metric: Metric = "euclidean",
    scale: bool = False,
) -> Hierarchy:
    """Starts with each row alone, and merges the two closest clusters until one is left.

    Parameters
    ----------
    k
        The number of clusters to cut the tree into. By default it is not cut.
    linkage
        How far apart two clusters are: by their farthest rows for "complete", their nearest for
        "single", or the mean for "average". "ward.D2" keeps clusters compact.
    metric
        How the distance between two rows is measured, as in `dist`.
    scale
        Whether to standardise the columns first, so that their units do not matter.
    """
    space = Space.of(training, scale)
    tree = _grown(training, space, dist(space.points(training.frame), metric), linkage)
    return tree if k is None else replace(tree, codes=tree._cut(k, None))


HCLUST = unsupervised("hclust", "Hierarchical clustering", _learn, "clustering")


@checked
def hclust(d: Any, method: Linkage = "complete") -> Hierarchy:
    """Hierarchical clustering: merge the two closest clusters until one is left.

    Each row starts on its own. The tree of merges shows the groups at every level, so their number
    can be chosen afterwards. Scale columns whose units differ.

    Parameters
    ----------
    d : distances or DataFrame
        The result of `dist`. A frame stands for its Euclidean distances.
    method
        The linkage: how far apart two clusters are. "complete" takes their farthest rows, and gives
        compact clusters. "single" takes their nearest, and gives chains. "average" takes the mean
        over all pairs. "ward.D2" merges the two that add least to the sum of squares.

    Returns
    -------
    Hierarchy
        `plot` draws the dendrogram, and `cutree` cuts it into clusters.

    Notes
    -----
    In R: `hclust`.

    See Also
    --------
    cutree : Cuts the tree.
    dist : Measures the distances.
    heatmap : Shows the data beside the tree.

    Examples
    --------
    >>> hclust(dist(data("USArrests")), "average").height[-2:].round(1).tolist()
    [89.2, 152.3]
    """
    d = d if isinstance(d, Dist) else dist(d)
    return _grown(*from_distances(HCLUST, d, linkage=method), d, method)


@checked
def cutree(tree: Any, k: Any = None, h: Any = None) -> Any:
    """Cut a hierarchical clustering into groups.

    Parameters
    ----------
    tree : hierarchy
        The result of `hclust`.
    k : int or list of int
        The number of clusters wanted.
    h : number or list of numbers
        Instead of `k`, the height at which to cut. A lower one gives more clusters.

    Returns
    -------
    Series or DataFrame
        Each row's cluster, counted from 1. Several values of `k` or `h` give a column each.

    Notes
    -----
    In R: `cutree`.

    See Also
    --------
    hclust : Grows the tree.
    cluster_profile : Describes the clusters.

    Examples
    --------
    >>> cutree(hclust(dist(data("USArrests"))), 3).head(4).tolist()
    [1, 1, 1, 2]
    """
    if not isinstance(tree, Hierarchy):
        raise ArgumentError(f"cutree needs the result of hclust, not a {type(tree).__name__}.")
    if h is not None and np.asarray(h).dtype.kind not in "iuf":
        raise ArgumentError("h must be a height, or several.")
    values = h if k is None else k
    if np.ndim(values) == 0:
        return tree.frame.label(tree._cut(k, h) + 1, "cluster")
    cuts = [tree._cut(None, value) if k is None else tree._cut(value, h) for value in values]
    return tree.frame.label(np.column_stack(cuts) + 1, [f"{value:g}" for value in values])


def _is_correlation(values: Floats) -> bool:
    if values.shape[0] != values.shape[1] or np.abs(values).max() > 1 + 1e-8:
        return False
    return np.allclose(values, values.T, equal_nan=True) and np.allclose(np.diag(values), 1)


@checked
def heatmap(
    x: Any,
    scale: Literal["column", "row", "none"] | None = None,
    *,
    method: Linkage = "complete",
    metric: Metric = "euclidean",
    main: str | None = None,
) -> "ggplot":
    """Draw a table as coloured cells, with like rows and like columns side by side.

    Rows and columns are ordered by hierarchical clustering of the scaled values, and their trees are
    drawn at the edges. Blocks of one colour are groups of rows that agree on a group of columns.

    Parameters
    ----------
    x : DataFrame or matrix
        A numeric table of up to 200,000 cells, or a correlation matrix.
    scale
        Turn each "column" or each "row" into z-scores, or "none". By default columns are scaled, but
        a correlation matrix is left as it is, and coloured from -1 to 1.
    method
        The linkage, as in `hclust`.
    metric
        The distance between rows and between columns, as in `dist`.

    Returns
    -------
    ggplot
        A plotnine plot.

    Notes
    -----
    In R: `heatmap`, which scales rows by default, and clusters before it scales.

    See Also
    --------
    hclust : The clustering behind the order.

    References
    ----------
    Wilkinson and Friendly (2009). The history of the cluster heat map.

    Examples
    --------
    >>> picture = heatmap(data("mtcars"))
    >>> picture = heatmap(cor(data("mtcars")))
    """
    from rlearn.plots.colouring import as_correlations
    from rlearn.plots.dendrograms import heatmap_plot

    table = numeric_frame(x)
    if table.size > _MOST_CELLS_DRAWN:
        raise LimitError(f"A heat map can show {_MOST_CELLS_DRAWN:,} cells, not {table.size:,}. Draw a sample.")
    is_correlation = scale in (None, "none") and _is_correlation(table.to_numpy())
    scale = scale or ("none" if is_correlation else "column")
    if scale != "none":
        scaled = standardise(table if scale == "column" else table.to_numpy().T).to_numpy()
        table = pd.DataFrame(scaled if scale == "column" else scaled.T, table.index, table.columns)
    trees = [hclust(dist(side, metric), method) for side in (table.to_numpy(), table.to_numpy().T)]
    table = table.set_axis(row_names(table.index))
    picture = heatmap_plot(table, *((tree.merge, tree.height) for tree in trees), centred=scale != "none", title=main)
    return as_correlations(picture) if is_correlation else picture
