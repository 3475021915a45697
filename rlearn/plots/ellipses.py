"""Ellipses of two-dimensional normal distributions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arrays import Column, Floats
from rlearn.formula.variables import Factor
from rlearn.plots.figure import Plot
from rlearn.plots.style import Titles, colours, evenly, in_order, point_alpha, titled


def ellipse(centre: Floats, covariance: Floats, level: float = 0.95) -> pd.DataFrame:
    """The outline, in columns x and y, that holds the share `level` of the distribution."""
    angles = np.linspace(0, 2 * np.pi, 101)
    variances, axes = np.linalg.eigh(covariance)
    radii = np.sqrt(-2 * np.log1p(-level) * variances.clip(0))
    return pd.DataFrame(centre + np.column_stack([np.cos(angles), np.sin(angles)]) * radii @ axes.T, columns=["x", "y"])


def outlines(shapes: Mapping[str, pd.DataFrame], levels: Column) -> p9.geom_path:
    """A layer of ellipses for `grouped_scatter`, each in the colour of its level."""
    lines = pd.concat(shape.assign(label=level) for level, shape in shapes.items())
    return p9.geom_path(data=lines.assign(label=in_order(lines["label"], levels, 24)), size=0.7, show_legend=False)


def grouped_scatter(points: Floats, groups: Factor, titles: Titles, ellipses: bool = True) -> p9.ggplot:
    """Two columns of points coloured by group, each group with its 95% ellipse."""
    rows = evenly(len(points))
    frame = pd.DataFrame(points[rows], columns=["x", "y"])
    frame["label"] = in_order(groups[rows].strings(), groups.levels, 24)
    plot = Plot(frame.dropna(), p9.aes("x", "y", color="label"))
    plot += p9.geom_point(alpha=point_alpha(len(points)), stroke=0, size=2.4 if len(points) < 1000 else 1.4)
    parts = {level: points[groups.codes == code] for code, level in enumerate(groups.levels)} if ellipses else {}
    if shapes := {level: ellipse(p.mean(axis=0), np.cov(p.T)) for level, p in parts.items() if len(p) > 2}:
        plot += outlines(shapes, groups.levels)
    shades = colours(len(groups.levels))
    if "noise" in groups.levels:
        shades[groups.levels.index("noise")] = "#BBBBBB"
    plot += p9.scale_color_manual(shades, limits=list(frame["label"].cat.categories))
    legend = p9.guide_legend(override_aes={"size": 3, "alpha": 1})
    plot += p9.guides(color=legend if len(groups.levels) <= 30 else "none")
    caption = f"A sample of the {len(points):,} rows." if len(rows) < len(points) else None
    return titled(plot, {"caption": caption, **titles})
