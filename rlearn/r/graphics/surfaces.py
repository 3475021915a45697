"""Images, contours and heat maps of a matrix."""

from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.arguments import choose
from rlearn.describe.charts import pretty
from rlearn.language.indexing import field
from rlearn.language.matrices import as_matrix
from rlearn.language.registry import package
from rlearn.language.values import Vector, record_of, vec
from rlearn.r.exchange import to_frame, to_rlearn
from rlearn.r.graphics.axes import axes
from rlearn.r.graphics.device import graphics
from rlearn.r.graphics.layers import marks, titles
from rlearn.r.graphics.palettes import hexes
from rlearn.r.session.state import device
from rlearn.report.layout import row_names


def _surface(x: Any, y: Any, z: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if z is None and isinstance(x, Vector) and x.kind == "list":  # as kde2d gives
        x, y, z = (field(x, name) for name in "xyz")
    grid = as_matrix(x if z is None else z).grid
    xs = np.linspace(0, 1, len(grid)) if z is None or x is None else vec(x).numbers()
    ys = np.linspace(0, 1, grid.shape[1]) if z is None or y is None else vec(y).numbers()
    return xs, ys, grid


@graphics("image persp filled.contour")
def image(
    x: Any = None, y: Any = None, z: Any = None, *, col: Any = None, main: Any = None, xlab: Any = "", ylab: Any = ""
) -> None:
    """A surface is seen from above."""
    import plotnine as p9

    xs, ys, grid = _surface(x, y, z)
    cells = pd.DataFrame({"x": np.tile(xs, len(ys)), "y": np.repeat(ys, len(xs)), "z": grid.ravel("F")})
    colours = ["#FFFFC8", "#F39300", "#7D0025"] if vec(col).size < 2 else hexes(col)
    shades = p9.scale_fill_gradientn(colours)
    axes(xs, ys, None, None, [p9.geom_tile(p9.aes(fill="z"), cells), shades], main=main, xlab=xlab, ylab=ylab)


@graphics("contour")
def contour(
    x: Any = None,
    y: Any = None,
    z: Any = None,
    nlevels: int = 10,
    levels: Vector | None = None,
    *,
    add: bool = False,
    col: Any = 1,
    lty: Any = 1,
    lwd: Any = 1,
    main: Any = None,
    xlab: Any = "",
    ylab: Any = "",
) -> None:
    from contourpy import contour_generator

    xs, ys, grid = _surface(x, y, z)
    heights = pretty(np.nanmin(grid), np.nanmax(grid), nlevels) if levels is None else levels.numbers()
    tracer, gap = contour_generator(xs, ys, grid.T), np.full((1, 2), np.nan)
    lines = [np.asarray(line) for height in heights for line in tracer.lines(height)]
    path = np.vstack([gap, *(np.vstack([line, gap]) for line in lines)])
    layers = marks(Vector(path[:, 0]), Vector(path[:, 1]), "l", col, lty=lty, lwd=lwd)
    axes(xs, ys, None, None, layers, add=add, main=main, xlab=xlab, ylab=ylab)


def _heat_tree(rows: Vector, weights: Any, distfun: Any, hclustfun: Any) -> tuple[Any, np.ndarray]:
    """The merges and heights, with the branch of less weight first, and the order of the rows. NA means no tree."""
    if weights is not None and vec(weights).size == 1 and vec(weights).missing()[0]:
        return None, np.arange(rows.rows)
    distances = rlearn.dist(rows.grid) if distfun is None else distfun(rows)
    tree = rlearn.hclust(to_rlearn(distances)) if hclustfun is None else hclustfun(distances)
    sizes = np.zeros(rows.rows) if weights is False else np.nanmean(rows.grid, axis=1)
    if vec(weights).size == rows.rows:
        sizes = vec(weights).numbers()
    members = {-1 - row: [row] for row in range(rows.rows)}
    merge = np.array(tree.merge)
    for step, pair in enumerate(merge):
        pair[:] = sorted(pair, key=lambda branch: sizes[members[branch]].sum())
        members[step + 1] = members.pop(pair[0]) + members.pop(pair[1])
    return (merge, tree.height), np.array(members[len(merge)])


@package("stats", shown="no", draws=True)("heatmap")
def heatmap(
    x: Any,
    rowv: Any = None,
    colv: Any = None,
    distfun: Any = None,
    hclustfun: Any = None,
    *,
    symm: bool = False,
    scale: str | None = None,
    col: Any = None,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
) -> Vector:
    """As in R, the trees are those of the values before they are scaled."""
    import plotnine as p9

    from rlearn.plots.dendrograms import heatmap_plot

    usual = "none" if symm else "row"
    scale = choose("scale", scale or usual, ("row", "column", "none"))
    grid = as_matrix(x).grid
    rows = _heat_tree(as_matrix(x), rowv, distfun, hclustfun)
    columns = rows
    if not (isinstance(colv, str) or (symm and colv is None)):
        columns = _heat_tree(Vector(grid.T, dim=grid.T.shape), colv, distfun, hclustfun)
    if scale != "none":
        axis = int(scale == "row")
        grid = (grid - np.nanmean(grid, axis, keepdims=True)) / np.nanstd(grid, axis, ddof=1, keepdims=True)
    names = to_frame(x)
    table = pd.DataFrame(grid, row_names(names.index), names.columns)
    picture = heatmap_plot(table, rows[0], columns[0], centred=scale != "none", title=None)
    picture += None if vec(col).size < 2 else p9.scale_fill_gradientn(hexes(col))
    device().start(picture + titles(main=main, xlab=xlab, ylab=ylab), finished=True)
    orders = {"rowInd": Vector(rows[1] + 1, "integer"), "colInd": Vector(columns[1] + 1, "integer")}
    return record_of(orders | {"Rowv": None, "Colv": None})
