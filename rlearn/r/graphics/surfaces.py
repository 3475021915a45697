"""Images and contours of a matrix."""

from typing import Any

import numpy as np
import pandas as pd

from rlearn.describe.charts import pretty
from rlearn.language.matrices import as_matrix
from rlearn.language.values import Vector, vec
from rlearn.r.graphics.charts import axes
from rlearn.r.graphics.device import graphics
from rlearn.r.graphics.layers import marks
from rlearn.r.graphics.palettes import hexes
from rlearn.r.session.state import device


def _surface(x: Any, y: Any, z: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    grid = as_matrix(x if z is None else z).grid
    given = (None, None) if z is None else (x, y)
    return *(
        np.linspace(0, 1, size) if at is None else vec(at).numbers() for at, size in zip(given, grid.shape, strict=True)
    ), grid  # type: ignore[return-value]


@graphics("image persp filled.contour")
def image(
    x: Any = None, y: Any = None, z: Any = None, *, col: Any = None, main: Any = None, xlab: Any = "", ylab: Any = ""
) -> None:
    """A surface is seen from above."""
    import plotnine as p9

    xs, ys, grid = _surface(x, y, z)
    cells = pd.DataFrame({"x": np.tile(xs, len(ys)), "y": np.repeat(ys, len(xs)), "z": grid.ravel("F")})
    shades = p9.scale_fill_gradientn(
        ["#FFFFC8", "#F39300", "#7D0025"] if col is None or vec(col).size < 2 else hexes(col)
    )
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
    path = np.vstack(
        [gap, *(np.asarray(part) for height in heights for line in tracer.lines(height) for part in (line, gap))]
    )
    device().overlay = add
    axes(
        xs,
        ys,
        None,
        None,
        marks(Vector(path[:, 0]), Vector(path[:, 1]), "l", col, 1, 1, lty, lwd, 0),
        main=main,
        xlab=xlab,
        ylab=ylab,
    )
