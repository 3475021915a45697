"""The decision regions of a classifier, under the data."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arrays import Floats
from rlearn.plots.figure import Plot
from rlearn.plots.raster import Raster
from rlearn.plots.style import INK, Titles, colours, evenly, in_order, plain, point_alpha, slide_theme, titled


def region_plot(
    cells: pd.DataFrame, points: pd.DataFrame, classes: Sequence[str], titles: Titles, subtitle: str
) -> p9.ggplot:
    """`cells` is a full grid of x and y with the predicted label, and perhaps its probability.

    `points` has x, y and the true label.
    """
    count, points = len(points), points.iloc[evenly(len(points), 3000)]
    scales = []
    jitter: dict[str, Floats] = {}
    for axis, scale in (("x", p9.scale_x_continuous), ("y", p9.scale_y_continuous)):
        if isinstance(cells[axis].dtype, pd.CategoricalDtype):  # levels stand at 0, 1, 2 and so on
            names = [plain(level, 16, 1) for level in cells[axis].cat.categories]
            scales.append(scale(breaks=list(range(len(names))), labels=names))
            cells, points = (part.assign(**{axis: part[axis].cat.codes.astype(float)}) for part in (cells, points))
            jitter[axis] = np.random.default_rng(len(jitter)).uniform(-0.3, 0.3, len(points))
    points = points.assign(**{axis: points[axis] + shift for axis, shift in jitter.items()})
    cells, points = (part.assign(label=in_order(part["label"], classes, 24)) for part in (cells, points))
    plot = Plot(cells, p9.aes("x", "y", fill="label"))
    if "probability" in cells:
        plot += _shading(cells.dropna(), len(classes))
    else:
        plot += Raster(data=cells.dropna(), alpha=0.25, interpolation="nearest", show_legend=False)
    size = 2.4 if count < 1000 else 1.4
    plot += p9.geom_point(data=points, color=INK, stroke=0.3, size=size, alpha=min(1, 0.3 + point_alpha(count)))
    plot += p9.scale_fill_manual(colours(len(classes)), limits=list(cells["label"].cat.categories))
    plot += [p9.coord_cartesian(expand=False), *scales]
    notes = {"subtitle": subtitle, "caption": f"A sample of the {count:,} rows." if count > 3000 else None}
    return titled(plot, {**notes, **titles}, slide_theme(blank=["panel_grid_major"]))


def _shading(cells: pd.DataFrame, classes: int) -> list[Any]:
    """White where all classes are equally likely, and deepest where one is certain."""
    breaks = [share for share in (0.4, 0.6, 0.8, 1) if share > 1 / classes]
    depth = p9.scale_alpha_continuous(name="Probability", range=(0, 0.6), limits=(1 / classes, 1), breaks=breaks)
    cells = cells.assign(probability=cells["probability"].clip(1 / classes, 1))
    raster = Raster(p9.aes(alpha="probability"), cells, interpolation="nearest", show_legend=False)
    # plotnine cannot draw a raster's key, so a point of no size stands in for it.
    mapping = p9.aes("x", "y", alpha="probability")
    key = p9.geom_point(mapping, cells.head(1), inherit_aes=False, shape="s", size=0, stroke=0)
    return [raster, key, depth, p9.guides(alpha=p9.guide_legend(override_aes={"size": 6}))]


def margin_layers(cells: pd.DataFrame, vectors: pd.DataFrame) -> list[Any]:
    """Dashed lines where the grid's `lead` is 1, and rings round the support vectors, on numeric axes."""
    from contourpy import contour_generator

    if any(isinstance(vectors[axis].dtype, pd.CategoricalDtype) for axis in "xy"):
        return []
    grid = cells.pivot_table("lead", "y", "x")
    lines = contour_generator(grid.columns, grid.index, np.ma.masked_invalid(grid.to_numpy())).lines(1)
    ringed = vectors.iloc[evenly(len(vectors), 500)]
    layers = [p9.geom_point(p9.aes("x", "y"), ringed, inherit_aes=False, fill="none", size=5, stroke=0.4)]
    if lines:
        paths = pd.concat(pd.DataFrame(line, columns=["x", "y"]).assign(line=i) for i, line in enumerate(lines))
        mapping = p9.aes("x", "y", group="line")
        layers.append(p9.geom_path(mapping, paths, inherit_aes=False, linetype="dashed", color=INK))
    return [*layers, p9.labs(caption="Dashed lines are the margins, and rings mark support vectors.")]


def tube_layers(curve: pd.DataFrame, half_width: float) -> list[Any]:
    """Dashed lines on either side of a fitted curve."""
    if isinstance(curve["x"].dtype, pd.CategoricalDtype):
        return []
    sides = (curve.assign(fit=curve["fit"] + shift) for shift in (-half_width, half_width))
    lines = [p9.geom_line(data=side, linetype="dashed") for side in sides]
    return [*lines, p9.labs(caption="Errors within the dashed tube cost nothing.")]
