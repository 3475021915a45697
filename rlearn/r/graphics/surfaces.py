"""Images and contours of a matrix."""

from typing import Any

import numpy as np
import pandas as pd

from rlearn.describe.charts import pretty
from rlearn.language.matrices import as_matrix
from rlearn.language.values import Vector, vec
from rlearn.r.graphics.axes import axes
from rlearn.r.graphics.device import graphics
from rlearn.r.graphics.layers import marks
from rlearn.r.graphics.palettes import hexes


def _surface(x: Any, y: Any, z: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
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
