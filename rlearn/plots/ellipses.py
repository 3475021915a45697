"""Ellipses of two-dimensional normal distributions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arrays import Column, Floats
from rlearn.formula.variables import Factor
from rlearn.plots.components import placed_labels, span_of
from rlearn.plots.figure import Plot
from rlearn.plots.style import INK, PALETTE, Titles, colours, evenly, in_order, point_alpha, titled

_MOST_NAMED = 30
_LEAST_MEMBERS = 20  # a name would hide too much of a smaller group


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
    plot += p9.guides(color=legend if len(groups.levels) <= _MOST_NAMED else "none")
    caption = f"A sample of the {len(points):,} rows." if len(rows) < len(points) else None
    return titled(plot, {"caption": caption, **titles})


def group_names(points: Floats, groups: Factor) -> list[p9.geom_label]:
    """Each group's name by its most central point, where there are too many colours to tell apart."""
    if not len(PALETTE) < len(groups.levels) <= _MOST_NAMED:
        return []
    span, middles = span_of(points), {}
    for code, level in enumerate(groups.levels):
        members = points[groups.codes == code]
        if len(members) >= _LEAST_MEMBERS:
            offsets = (members - np.median(members, axis=0)) / span
            middles[level] = members[np.square(offsets).sum(axis=1).argmin()]
    if not middles:
        return []
    labels = placed_labels(np.array(list(middles.values())), list(middles), span)
    style = {"size": 9, "color": INK, "alpha": 0.8, "label_size": 0, "label_padding": 0.1, "fontweight": "bold"}
    return [p9.geom_label(p9.aes("x", "y", label="text"), labels, inherit_aes=False, **style)]
