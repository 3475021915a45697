"""Clusterings, as R sees them."""

from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.core.r_values import from_rlearn, to_frame, to_series
from rlearn.core.r_view import Link, Options, Picture, RClass, unchanged, unnamed, unnumbered
from rlearn.language.matrices import data_matrix
from rlearn.language.registry import package
from rlearn.language.values import Vector, record_of, text, vec
from rlearn.models.clustering import r_density, r_mixtures, r_trees
from rlearn.report.layout import row_names


def _centers(model: Any) -> Vector:
    numbers = [str(i + 1) for i in range(model.k)]
    return vec(from_rlearn(model.centers)).but(dimnames=(numbers, model.centers.columns))


def _leaf_labels(tree: Any) -> Vector | None:
    names = r_trees.leaf_names(tree)
    return None if names is None else text(names)


def _dendrogram_options(_: Any, named: Options) -> Options:
    if isinstance(named.get("labels", True), bool):
        return named
    return named | {"labels": vec(named["labels"]).words()}


def _widths(silhouette: Any) -> Vector:
    """Those of `pam` are sorted, under their rows' names."""
    table, is_sorted = silhouette.tidy(), silhouette.call.startswith("pam(")
    if is_sorted:
        table = table.sort_values(["cluster", "sil_width"], ascending=[True, False], kind="stable")
    matrix = vec(from_rlearn(table) if is_sorted else unnumbered(table))
    return matrix.but(classes=("silhouette",), extras={"Ordered": is_sorted, "call": _language(silhouette.call)})


def _language(call: str) -> Vector:
    return Vector([0], classes=("printout", "call"), extras={"text": call})


def _medoids(model: Any) -> Any:
    if model.rows is not None:
        return unnumbered(model.medoids if model.has_names else model.medoids.reset_index(drop=True))
    return text(row_names(model.medoids)) if model.has_names else unnamed(model.id_med + 1)


def _silinfo(model: Any) -> Vector:
    means = model.widths.groupby("cluster")["sil_width"].mean()
    widths = from_rlearn(model.widths)
    return record_of({"widths": widths, "clus.avg.widths": unnamed(means), "avg.width": model.silinfo.avg_width})


def _distance_curve(x: Any, k: int | None = None, min_pts: int | None = None) -> Any:
    from rlearn.plots.curves import curve_plot

    rank = int(k or (min_pts or 0) - 1)
    distances = np.sort(r_density.neighbour_distances(x, rank).values)
    titles = {"x": "Points sorted by distance", "y": f"{rank}-NN distance"}
    return curve_plot(pd.DataFrame({"distance": distances}, np.arange(1, len(distances) + 1)), titles)


package("dbscan")("dbscan")(r_density.dbscan)
package("dbscan")("kNNdist")(r_density.neighbour_distances)
package("mclust")("Mclust")(r_mixtures.best_mixture)
package("mclust")("mclustBIC")(r_mixtures.mclust_bic)
package("mclust")("adjustedRandIndex")(lambda x, y: rlearn.adjusted_rand_index(to_series(x), to_series(y)))


def _clusplot(x: Any, clus: Vector) -> Any:
    points = to_frame(data_matrix(x)).reset_index(drop=True)
    return rlearn.plot_clusters(to_series(clus), points, ellipses=True)


CLASSES = {
    "KMeans": RClass(
        "kmeans",
        "cluster centers totss withinss tot.withinss betweenss size iter ifault",
        read={"cluster": lambda m: unnumbered(m.cluster), "centers": _centers},
        fitted=lambda m, **options: m.fitted(**options).set_axis(m.cluster.astype(str)),
        summarised_as_list=True,
    ),
    "Hierarchy": RClass(
        "hclust",
        "merge height order labels method call dist.method",
        read={
            "order": lambda m: unnamed(m.order + 1),
            "method": lambda m: m.linkage,
            "labels": _leaf_labels,
            "call": lambda m: _language(m._shown_call()),
        },
        coef=r_trees.coefficient,
        plot_options=_dendrogram_options,
    ),
    "Medoids": RClass(
        "pam partition",
        "medoids id.med clustering objective isolation clusinfo silinfo diss call data",
        read={
            "medoids": _medoids,
            "id.med": lambda m: unnamed(m.id_med + 1),
            "clustering": lambda m: unnumbered(m.cluster),
            "clusinfo": lambda m: unnumbered(m.clusinfo.reset_index(drop=True)),
            "silinfo": _silinfo,
            "data": lambda m: unnumbered(m.rows),
        },
    ),
    "Silhouette": RClass("silhouette", as_data=_widths),
}
FUNCTIONS = [
    Link("kmeans", "stats", "x centers iter.max nstart algorithm trace", ignored="trace"),
    Link("hclust", "stats", "d method members", unnamed=1, unsupported="members"),
    Link(
        "pam",
        "cluster",
        "x k diss metric medoids nstart stand cluster.only do.swap keep.diss keep.data",
        ignored="keep.diss keep.data",
        unsupported="medoids nstart cluster.only",
    ),
    Link("cutree", "stats", "tree k h", result=unnumbered),
    Link("silhouette", "cluster", "x dist", result=unchanged, names_its_data=True),
    Picture("kNNdistplot", "dbscan", _distance_curve),
    Picture("clusplot", "cluster", _clusplot),
]
RIVALS = {"fpc": "dbscan"}
