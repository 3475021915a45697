"""Clusters of the rows of a factor analysis, as FactoMineR's `HCPC`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Proportion, Range, checked
from rlearn.arrays import Data, Floats, Integers
from rlearn.core.model import Model
from rlearn.engines import centroids, distances, linkage
from rlearn.engines.inertia import group_means
from rlearn.errors import ArgumentError, DataError, counted, warn
from rlearn.formula.columns import as_frame
from rlearn.formula.variables import Factor
from rlearn.models.correspondence import descriptions
from rlearn.models.correspondence.base import FactorAnalysis
from rlearn.models.correspondence.descriptions import Description, Individuals
from rlearn.models.correspondence.pca import weighted_pca
from rlearn.models.correspondence.points import along_first_axis
from rlearn.models.correspondence.printing import contents
from rlearn.report.base import Block, Report, Text, record

if TYPE_CHECKING:
    from plotnine import ggplot

_MOST_SUGGESTED = 10
_BY_NUMBERS = {
    "$desc.var$quanti.var": "description of the cluster var. by the continuous var.",
    "$desc.var$quanti": "description of the clusters by the continuous var.",
}
_BY_CATEGORIES = {
    "$desc.var$test.chi2": "description of the cluster var. by the categorical var.",
    "$desc.axes$category": "description of the clusters by the categories.",
}
_LAST_CONTENTS = {
    "$desc.axes": "description of the clusters by the dimensions",
    "$desc.axes$quanti.var": "description of the cluster var. by the axes",
    "$desc.axes$quanti": "description of the clusters by the axes",
    "$desc.ind": "description of the clusters by the individuals",
    "$desc.ind$para": "parangons of each clusters",
    "$desc.ind$dist": "specific individuals",
    "$call": "summary statistics",
    "$call$t": "description of the tree",
}


@record
class WardTree(Report):
    """Ward's tree of the rows in `order`, with R's `merge`. Each `height` is the inertia that a merge loses."""

    merge: Integers
    height: Floats
    order: Integers

    @property
    def inert_gain(self) -> Floats:
        """The inertia gained by going from 1 to 2 clusters, from 2 to 3, and so on."""
        return self.height[::-1]

    @property
    def within(self) -> Floats:
        """The inertia within 1, 2, ... clusters."""
        return self.height.cumsum()[::-1]

    def blocks(self) -> Iterator[Block]:
        yield f"Ward's tree of {len(self.order):,} rows"


def _grown(points: Floats, masses: Floats) -> WardTree:
    count = len(points)
    distances.check_fits(count)
    order = np.argsort(points[:, 0], kind="stable")
    masses = masses[order]
    costs = distances.condensed(points[order], "euclidean")
    np.square(costs, out=costs)
    for row, start in enumerate(distances.offsets(count)[:-1]):
        later = masses[row + 1 :]
        costs[start + row + 1 : start + count] *= masses[row] * later / (masses[row] + later)
    merge, height = linkage.agglomerate(costs, count, "ward.D", masses)
    return WardTree(merge=merge, height=height, order=order)


def _suggested(tree: WardTree, least: int, most: int | None, distinct: int) -> int:
    """The number of clusters whose last split leaves the smallest share of the inertia within."""
    count = len(tree.order)
    if most is not None and most < least:
        raise ArgumentError(f"max must be at least min, which is {least}.")
    most = min(most or min(_MOST_SUGGESTED, round(count / 2)), count - 1, distinct)
    if most <= least:
        return min(least, distinct)
    within = tree.within
    return least + int(np.argmin(within[least - 1 : most] / within[least - 2 : most - 1]))


@record
class FactorClusters(Model):
    """Clusters on the axes of an `analysis`. `codes` numbers them from 0, and `settings` holds `hcpc`'s arguments.

    Attributes
    ----------
    cluster
        Each row's cluster, counted from 1.
    nb_clust
        The number of clusters.
    centers
        The clusters' centres on the axes.
    data_clust
        The data, with the cluster as a last column.
    desc_var
        The variables that mark each cluster.
    desc_axes
        The axes that do.
    desc_ind
        Its most typical and most distinctive individuals.
    tree
        Ward's tree, with its `inert_gain` and `within`.
    """

    analysis: FactorAnalysis
    tree: WardTree
    codes: Integers
    settings: dict[str, Any]

    @property
    def method(self) -> str:
        return "hcpc"

    @property
    def _side(self) -> str:
        return self.analysis.sides[self.settings["cluster_ca"] == "columns"]

    @property
    def _coord(self) -> pd.DataFrame:
        return getattr(self.analysis, self._side).coord

    @property
    def nb_clust(self) -> int:
        return int(self.codes.max()) + 1

    @property
    def cluster(self) -> pd.Series:
        """The cluster of each active row, from 1."""
        return pd.Series(self.codes + 1, self._coord.index, name="cluster")

    @property
    def centers(self) -> pd.DataFrame:
        """The mean coordinates of each cluster."""
        return self._coord.groupby(self.codes + 1).mean()

    def _with_clusters(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(clust=pd.Categorical.from_codes(self.codes, pd.RangeIndex(1, self.nb_clust + 1)))

    @property
    def placed(self) -> pd.DataFrame:
        """The coordinates, with each row's cluster in `clust`."""
        return self._with_clusters(self._coord.rename(columns=_dotted))

    @property
    def data_clust(self) -> pd.DataFrame:
        """The data, with each row's cluster in `clust`. As in R, the rows of a `ca` are in their order on axis 1."""
        table = self._with_clusters(self.analysis.described_for(self._side))
        return table if self._side == "ind" else table.iloc[self.tree.order]

    @cached_property
    def desc_var(self) -> Description:
        """The variables and categories that set each cluster apart."""
        return self.analysis.description_for(self._side, self.codes, self.settings["proba"])

    @cached_property
    def desc_axes(self) -> Description:
        """The axes that set each cluster apart."""
        weights = self.analysis.weights_for(self._side)
        return descriptions.by_numbers(self._coord.rename(columns=_dotted), self.codes, weights, self.settings["proba"])

    @cached_property
    def desc_ind(self) -> Individuals:
        """The most typical, and the most distinct, individuals of each cluster."""
        order = self.tree.order
        coord, centres = self._coord.iloc[order], self.centers.to_numpy()
        return descriptions.typical(coord.to_numpy(), coord.index, self.codes[order], centres, self.settings["nb_par"])

    def blocks(self) -> Iterator[Block]:
        described = {
            "$data.clust": "dataset with the cluster of the individuals",
            "$desc.var": "description of the clusters by the variables",
        }
        if self.desc_var.quanti_var is not None:
            described |= _BY_NUMBERS
        if self.desc_var.test_chi2 is not None:
            described |= _BY_CATEGORIES
        yield "**Results for the Hierarchical Clustering on Principal Components**"
        yield contents(described | _LAST_CONTENTS)

    def summary(self) -> Report:
        """The sizes of the clusters, and their description by the variables."""
        sizes = ", ".join(map(str, np.bincount(self.codes)))
        return Text(content=(f"{counted(self.nb_clust, 'cluster')} of sizes {sizes}", *self.desc_var.blocks()))

    def predict(self, newdata: Data | None = None) -> pd.Series:
        """Each row's cluster. A new or supplementary row goes to the nearest centre."""
        if self.settings["cluster_ca"] == "columns":
            if newdata is not None:
                raise ArgumentError("These are clusters of columns, which say nothing about new rows.")
            return self.cluster
        frame = self.analysis._new_frame(newdata)
        coordinates = self.analysis._coordinates(frame)
        labels = centroids.nearest(coordinates, self.centers.to_numpy()) + 1
        if newdata is None:
            labels[self.analysis.roles.rows] = self.codes + 1
        is_placed = ~np.isnan(coordinates).any(axis=1)
        return frame.label(labels if is_placed.all() else np.where(is_placed, labels, np.nan), "cluster")

    def augment(self, newdata: Data | None = None) -> pd.DataFrame:
        """The data with `.cluster`."""
        if self.settings["cluster_ca"] == "columns" and newdata is None:
            return self.analysis.described_for("col").assign(**{".cluster": self.codes + 1})
        return self._augmented(newdata, {".cluster": self.predict(newdata)})

    def tidy(self) -> pd.DataFrame:
        """Each cluster's size and mean coordinates."""
        table = self.centers.rename_axis("cluster").reset_index()
        table.insert(1, "size", np.bincount(self.codes))
        return table

    def nobs(self) -> int:
        return len(self.codes)

    def _figures(self) -> dict[str, Any]:
        return {"k": self.nb_clust}

    def update(self, formula: str | None = None, **changes: Any) -> "FactorClusters":
        """Cluster again with other settings. A formula, and any other argument, changes the analysis first."""
        settings = {name: changes.pop(name, value) for name, value in self.settings.items()}
        analysis = self.analysis.update(formula, **changes) if formula or changes else self.analysis
        return hcpc(analysis, **settings)

    def plot(self, which: Literal["map", "tree", "bar"] = "map", *, axes: Any = None) -> "ggplot":
        """The clusters on the "map" of two `axes`; the "tree" as it was cut; or the "bar" plot of inertia gains."""
        from rlearn.models.correspondence import pictures
        from rlearn.plots.factor_maps import gains_plot

        if which == "map":
            groups = Factor(self.codes, tuple(str(code + 1) for code in range(self.nb_clust)))
            return pictures.grouped_map(self.analysis, self._coord, groups, axes, "Factor map", "Cluster")
        if axes is not None:
            raise ArgumentError('axes belong to the plot "map".')
        if which == "bar":
            return gains_plot(self.tree.inert_gain, self.nb_clust)
        return pictures.tree(self.tree, self._coord, self.nb_clust)


def _dotted(name: str) -> str:
    return name.replace(" ", ".")


def _consolidated(points: Floats, codes: Integers, iter_max: int) -> Integers:
    centres, _ = group_means(points, codes, codes.max() + 1, np.ones(len(codes)))
    solution = centroids.solve(np.ascontiguousarray(points), centres, "Hartigan-Wong", iter_max)
    if solution.fault:
        warn(f"The consolidation did not settle in {counted(iter_max, 'iteration')}. Raise iter_max.")
    return np.unique(solution.labels, return_inverse=True)[1]


@checked
def hcpc(
    res: Any,
    nb_clust: Annotated[int, Range(-1)] = 0,
    consol: bool = True,
    iter_max: Count = 10,
    min: Annotated[int, Range(2)] = 3,
    max: Count | None = None,
    *,
    nb_par: Count = 5,
    proba: Proportion = 0.05,
    cluster_ca: Literal["rows", "columns"] = "rows",
) -> FactorClusters:
    """Hierarchical clustering on principal components, with a description of each cluster.

    It grows Ward's tree on the axes that the analysis kept, cuts it, and improves the cut by
    k-means. Clusters are numbered along the first axis.

    Parameters
    ----------
    res : analysis or DataFrame
        The result of `pca`, `weighted_pca`, `ca` or `mca`. A frame stands for its unscaled
        `weighted_pca`.
    nb_clust
        The number of clusters. With 0 or -1, it is that with the largest relative fall of the
        inertia within clusters.
    consol
        Whether k-means improves the clusters after the cut.
    iter_max
        The most iterations that it may take.
    min
        The fewest clusters that the automatic choice may give.
    max
        The most: by default 10, or half of the rows if that is fewer.
    nb_par
        How many typical individuals to list for each cluster.
    proba
        The p-value up to which a variable or category describes a cluster.
    cluster_ca
        Whether to cluster the "rows" or the "columns" of a correspondence analysis.

    Returns
    -------
    FactorClusters
        Read `desc_var` to see what sets each cluster apart.

    Notes
    -----
    In R: `HCPC`, of the FactoMineR package.

    See Also
    --------
    weighted_pca, ca, mca : Find the axes.
    hclust : Clusters on any distances.

    References
    ----------
    Husson, Lê and Pagès (2017), Exploratory Multivariate Analysis by Example Using R, chapter 4.

    Examples
    --------
    >>> clusters = hcpc(weighted_pca(data("USArrests")))
    >>> clusters.nb_clust, clusters.desc_var.quanti_var.index[0]
    (4, 'Assault')
    """
    settings = {name: value for name, value in locals().items() if name != "res"}
    analysis = _analysis(res)
    if cluster_ca == "columns" and "col" not in analysis.sides:
        raise ArgumentError('cluster_ca="columns" needs the result of ca.')
    side = analysis.sides[cluster_ca == "columns"]
    points, weights = getattr(analysis, side).coord.to_numpy(), analysis.weights_for(side)
    distinct = len(np.unique(np.round(points / np.abs(points).max(), 12) + 0.0, axis=0))
    if nb_clust == 1 or nb_clust > distinct:
        raise DataError(f"nb_clust must be from 2 to the {counted(distinct, 'distinct row')}, not {nb_clust:,}.")

    tree = _grown(points, weights / weights.sum())
    count = nb_clust if nb_clust > 0 else _suggested(tree, min, max, distinct)
    codes = linkage.cut(tree.merge, count)
    if consol and count < len(points):
        codes = _consolidated(points[tree.order], codes, iter_max)
    codes = along_first_axis(codes[np.argsort(tree.order)], points)
    training = replace(analysis.training, task="clustering")
    return FactorClusters(training=training, analysis=analysis, tree=tree, codes=codes, settings=settings)


def _analysis(res: Any) -> FactorAnalysis:
    if isinstance(res, FactorAnalysis):
        return res
    if hasattr(type(res), "analysis_for"):
        return res.analysis_for()
    if isinstance(res, Report):
        raise ArgumentError(f"hcpc needs the result of pca, ca or mca, or a frame, not a {type(res).__name__}.")
    table = as_frame(res, "res")
    return weighted_pca(table, scale_unit=False, ncp=max(table.shape[1], 1))
