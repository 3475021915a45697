"""factoextra's summaries and plots of components and clusters, on rlearn's own pictures."""

import functools
from typing import Any, Literal

import numpy as np
import pandas as pd

import rlearn
from rlearn.describe.inputs import MAX_TILES, check_count, factor
from rlearn.language.indexing import field
from rlearn.language.matrices import as_matrix
from rlearn.language.registry import VOCABULARY, package
from rlearn.language.values import RError, Vector, matrix_of, record_of, vec
from rlearn.r.adapter.functions import function_named
from rlearn.r.exchange import to_frame, to_rlearn
from rlearn.r.graphics.axes import first_given
from rlearn.r.graphics.formulas import as_groups
from rlearn.r.graphics.layers import titles

summaries, plots = package("factoextra"), package("factoextra", draws=True)


def _finished(picture: Any, title: Any = None) -> Any:
    from rlearn.ggplot.plot import with_r_mappings

    return with_r_mappings(picture + titles(main=title))


def _class_of(x: Any) -> str:
    return vec(VOCABULARY["class"].function(x)).words()[0]


def _is_base_pca(x: Any) -> bool:
    """Whether it has standard deviations, where FactoMineR's results have eigenvalues."""
    return "sdev" in vec(VOCABULARY["names"].function(x)).words()


def _eigenvalues(x: Any) -> np.ndarray:
    return vec(field(x, "sdev")).numbers() ** 2 if _is_base_pca(x) else as_matrix(field(x, "eig")).grid[:, 0]


def _dimensions(count: int) -> list[str]:
    return [f"Dim.{number}" for number in range(1, count + 1)]


@summaries("get_eigenvalue get_eig")
def get_eigenvalue(x: Any) -> Any:
    values = _eigenvalues(x)
    shares = 100 * values / values.sum()
    grid, rows = np.column_stack([values, shares, shares.cumsum()]), _dimensions(len(values))
    columns = ["eigenvalue", "variance.percent", "cumulative.variance.percent"]
    return pd.DataFrame(grid, rows, columns) if _is_base_pca(x) else matrix_of(grid, rows=rows, columns=columns)


@summaries("get_pca_var")
def get_pca_var(res_pca: Any) -> Any:
    if not _is_base_pca(res_pca):
        return field(res_pca, "var")
    loadings = as_matrix(field(res_pca, "rotation" if _class_of(res_pca) == "prcomp" else "loadings"))
    count = loadings.grid.shape[1]
    coord = loadings.grid * np.sqrt(_eigenvalues(res_pca)[:count])
    parts = {"coord": coord, "cor": coord, "cos2": coord**2, "contrib": 100 * coord**2 / (coord**2).sum(axis=0)}
    return record_of(
        {name: matrix_of(grid, "double", loadings.axis(0), _dimensions(count)) for name, grid in parts.items()}
    )


@summaries("get_pca_ind")
def get_pca_ind(res_pca: Any) -> Any:
    if not _is_base_pca(res_pca):
        return field(res_pca, "ind")
    scores = as_matrix(field(res_pca, "x" if _class_of(res_pca) == "prcomp" else "scores"))
    squares, count = scores.grid**2, scores.grid.shape[1]
    parts = {
        "coord": scores.grid,
        "cos2": squares / squares.sum(axis=1, keepdims=True),
        "contrib": 100 * squares / (scores.rows * _eigenvalues(res_pca)[:count]),
    }
    rows = first_given(scores.axis(0), [str(row + 1) for row in range(scores.rows)])
    return record_of({name: matrix_of(grid, "double", rows, _dimensions(count)) for name, grid in parts.items()})


def _part(x: Any, choice: str, name: str) -> pd.DataFrame:
    getters = {"var": get_pca_var, "ind": get_pca_ind}
    return pd.DataFrame(to_frame(field(getters[choice](x) if choice in getters else field(x, choice), name)))


def _plane(x: Any, choice: str, axes: Any) -> tuple[pd.DataFrame, list[str]]:
    """The coordinates on two axes, and the titles of these."""
    from rlearn.plots.components import axes_chosen

    coord, values = _part(x, choice, "coord"), _eigenvalues(x)
    chosen = axes_chosen(vec(axes).numbers(), coord.shape[1], "axes")
    return coord.iloc[:, chosen], [f"Dim{axis + 1} ({values[axis] / values.sum():.1%})" for axis in chosen]


@plots("fviz_eig fviz_screeplot")
def fviz_eig(x: Any, *, ncp: int = 10, main: Any = None) -> Any:
    from rlearn.plots.components import scree_plot

    values = _eigenvalues(x)
    return _finished(scree_plot((values / values.sum())[:ncp]), main)


@plots("fviz_contrib")
def fviz_contrib(x: Any, choice: str = "row", axes: Any = 1, *, top: float = np.inf, title: Any = None) -> Any:
    from rlearn.plots.components import axes_chosen, contributions_plot

    shares = _part(x, choice, "contrib")
    chosen = axes_chosen(vec(axes).numbers(), shares.shape[1], "axes")
    return _finished(contributions_plot(shares, _eigenvalues(x), chosen, top), title)


@plots("fviz_pca_var")
def fviz_pca_var(x: Any, axes: Any = (1, 2), *, title: Any = None) -> Any:
    from rlearn.plots.components import circle_plot

    coord, names = _plane(x, "var", axes)
    spreads = np.sqrt((_part(x, "var", "coord") ** 2).sum(axis=1)) if _is_base_pca(x) else None
    correlations = _part(x, "var", "cor")[coord.columns] if spreads is None else coord.div(spreads, axis=0)
    return _finished(circle_plot(correlations, names), title)


def _individuals(
    has_arrows: bool,
    x: Any,
    axes: Any = (1, 2),
    *,
    geom: Any = ("point", "text"),
    geom_ind: Any = None,
    label: Any = "all",
    habillage: Any = None,
    col_ind: Any = None,
    add_ellipses: bool = False,
    title: Any = None,
) -> Any:
    import plotnine as p9

    from rlearn.plots import components
    from rlearn.plots.ellipses import grouped_scatter

    coord, names = _plane(x, "ind", axes)
    points = coord.to_numpy()
    is_named = "text" in vec(first_given(geom_ind, geom)).words() and bool({"all", "ind"} & {*vec(label).words()})
    colour = vec(first_given(habillage, col_ind))
    sides = {"x": names[0], "y": names[1]}
    if colour.size == len(points) and (colour.is_textual or habillage is not None):
        picture = grouped_scatter(
            points, factor(as_groups(colour), "groups"), sides | {"color": "Groups"}, add_ellipses
        )
    else:
        picture = components.map_plot(points, None, sides)
        if colour.size == len(points) or colour.words() in (["cos2"], ["contrib"]):
            name = colour.words()[0] if colour.is_textual else ""
            shades = _part(x, "ind", name)[coord.columns].sum(axis=1) if name else colour.numbers()
            shaded = pd.DataFrame({"x": points[:, 0], "y": points[:, 1], "shade": np.asarray(shades)})
            picture += [p9.geom_point(p9.aes(color="shade"), shaded, size=2.5), p9.labs(color=name or " ")]
    arrows = _plane(x, "var", axes)[0] if has_arrows else None
    picture += components.annotations(points, list(coord.index) if is_named else None, arrows)
    return _finished(picture, first_given(title, "PCA - Biplot" if has_arrows else "Individuals - PCA"))


plots("fviz_pca_ind")(functools.partial(_individuals, False))
plots("fviz_pca_biplot fviz_pca")(functools.partial(_individuals, True))


def _clusters_of(result: Any) -> Vector:
    names = vec(VOCABULARY["names"].function(result)).words()
    for name in ("cluster", "clustering", "classification"):
        if name in names:
            return vec(field(result, name))
    raise RError("A clustering is needed, such as that of kmeans or pam, or list(data = , cluster = ).")


@plots("fviz_cluster")
def fviz_cluster(
    object: Any,
    data: Any = None,
    *,
    stand: bool = True,
    geom: Any = ("point", "text"),
    ellipse: bool = True,
    ellipse_type: str = "convex",
    main: Any = "Cluster plot",
    xlab: Any = None,
    ylab: Any = None,
) -> Any:
    """More than two columns are shown on their first two principal components."""
    import plotnine as p9

    from rlearn.plots.components import annotations
    from rlearn.plots.ellipses import grouped_scatter

    rows = field(object, "data") if data is None else data
    if rows is None:
        raise RError("fviz_cluster needs the data that were clustered. Give them as data.")
    table = pd.DataFrame(to_frame(rows))
    points, names = table.to_numpy(dtype=float), list(table.columns)
    if stand:
        points = (points - points.mean(axis=0)) / points.std(axis=0, ddof=1)
    if points.shape[1] > 2:
        coord, names = _plane(rlearn.prcomp(points), "ind", (1, 2))
        points = coord.to_numpy()
    groups = factor(as_groups(_clusters_of(object)).cat.rename_categories({"0": "noise"}), "cluster")
    is_convex = ellipse_type == "convex"
    picture = grouped_scatter(
        points, groups, {"x": names[0], "y": names[1], "color": "cluster"}, ellipse and not is_convex
    )
    if ellipse and is_convex:
        members = picture.data.groupby("label", observed=True).filter(_has_hull)
        picture += p9.stat_hull(data=members, show_legend=False) if len(members) else None
    if "text" in vec(geom).words():
        picture += annotations(points, list(to_frame(rows).index), None)
    return _finished(picture + titles(xlab=xlab, ylab=ylab), main)


def _has_hull(members: pd.DataFrame) -> bool:
    return members.name != "noise" and np.linalg.matrix_rank(members[["x", "y"]] - members[["x", "y"]].mean()) == 2


@plots("fviz_nbclust")
def fviz_nbclust(
    x: Any, funcluster: Any, method: Literal["silhouette", "wss"] = "silhouette", *, k_max: int = 10, **options: Any
) -> Any:
    """`options` go to the clustering function, which is called once for each k, as in R."""
    import plotnine as p9

    from rlearn.plots.style import LINE, titled

    if method not in ("silhouette", "wss"):
        raise RError(f'fviz_nbclust has the methods "silhouette" and "wss", but not {method!r}.')
    points = as_matrix(x).grid
    distances = rlearn.dist(points) if method == "silhouette" else None
    scores = [0.0] * k_max
    for k in range(1 if distances is None else 2, k_max + 1):
        labels = _clusters_of(funcluster(x, k, **options)).numbers()
        if distances is None:
            centres = pd.DataFrame(points).groupby(labels).transform("mean").to_numpy()
            scores[k - 1] = float(np.square(points - centres).sum())
        else:
            scores[k - 1] = float(rlearn.silhouette(labels.astype(int), distances).sil_width.mean())
    curve = pd.DataFrame({"clusters": np.arange(1, k_max + 1), "y": scores})
    picture = p9.ggplot(curve, p9.aes("clusters", "y")) + p9.geom_line(color=LINE) + p9.geom_point(color=LINE, size=2)
    picture += p9.scale_x_continuous(breaks=curve["clusters"].tolist())
    if distances is not None:
        picture += p9.geom_vline(xintercept=1 + np.argmax(scores), linetype="dashed", color=LINE)
    score = "Total Within Sum of Square" if distances is None else "Average silhouette width"
    return _finished(titled(picture, {"title": "Optimal number of clusters", "x": "Number of clusters k", "y": score}))


@plots("fviz_dend")
def fviz_dend(
    x: Any, k: int | None = None, h: float | None = None, *, show_labels: bool = True, main: Any = None
) -> Any:
    return _finished(x.plot(k, h, labels=None if show_labels else False), main)


@plots("fviz_silhouette")
def fviz_silhouette(sil_obj: Any, *, print_summary: bool = True) -> Any:
    widths = getattr(sil_obj, "silinfo", sil_obj)
    if print_summary:
        clusters = pd.Series(widths.sil_width.to_numpy()).groupby(widths.cluster.to_numpy())
        table = pd.DataFrame({"size": clusters.size(), "ave.sil.width": clusters.mean().round(2)})
        VOCABULARY["print"].function(table.rename_axis("cluster").reset_index())
    return _finished(widths.plot())


@plots("fviz_dist")
def fviz_dist(dist_obj: Any, order: bool = True, show_labels: bool = True) -> Any:
    """The distances as tiles, in the order of Ward's tree."""
    import plotnine as p9

    from rlearn.plots.style import ACCENT, LINE, in_order, long_form, slide_theme, titled

    table = pd.DataFrame(to_frame(VOCABULARY["as.matrix"].function(dist_obj)))
    check_count(len(table), 4 * MAX_TILES, "rows of tiles")
    table.index = table.columns
    if order:
        places = vec(field(rlearn.hclust(to_rlearn(dist_obj), "ward.D2"), "order")).numbers().astype(int) - 1
        table = table.iloc[places, places]
    tiles = long_form(table, "row", "column", "value")
    tiles["row"] = in_order(tiles["row"])
    picture = p9.ggplot(tiles, p9.aes("column", "row", fill="value")) + p9.geom_raster()
    picture += p9.scale_fill_gradient2(ACCENT, "white", LINE, tiles["value"].mean())
    size = min(9, 380 / len(table))
    texts = {"axis_text_x": p9.element_text(angle=90, size=size), "axis_text_y": p9.element_text(size=size)}
    theme = slide_theme(8, 7, **texts) if show_labels and size > 4 else slide_theme(8, 7, ("axis_text", "axis_ticks"))
    return _finished(titled(picture, {"x": "", "y": "", "fill": "Distance"}, theme))


@summaries("get_dist")
def get_dist(x: Any, method: str = "euclidean", stand: bool = False) -> Any:
    rows = VOCABULARY["scale"].function(x) if stand else x
    if method not in ("pearson", "spearman", "kendall"):
        return _r("dist", rows, method=method)
    return _r("as.dist", 1 - _r("cor", _r("t", rows), method=method))


def _r(name: str, *arguments: Any, **named: Any) -> Any:
    function = function_named(name)
    assert function is not None
    return function(*arguments, **named)
