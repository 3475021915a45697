"""Maps of several sets of points on two axes of inertia."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arrays import Floats
from rlearn.plots.components import placed_labels, span_of
from rlearn.plots.figure import Plot
from rlearn.plots.style import LINE, MUTED, Titles, in_order, point_alpha, slide_theme, thinned, thinning_note, titled

_MOST_LABELS, _MOST_BARS = 150, 15
_LABEL_SIZE, _PLACED_SIZE = 11, 8  # in points: that of the names, and that for which `placed_labels` makes room
_REACH, _HALF_LINE = 5, 0.014  # how many lines a name may move, and half of one as a share of the panel
_PANEL = np.array([1.0, 0.75])  # its width and height
_EXPANSION = 1.1  # plotnine adds 5% beyond the limits on each side


class Layer(NamedTuple):
    """Two columns of coordinates, under the names of the points."""

    points: pd.DataFrame
    legend: str
    colour: str
    marker: str
    is_named: bool = True


def _drawn(layer: Layer) -> pd.DataFrame:
    points = layer.points.dropna().set_axis(["x", "y"], axis=1)
    points = points.iloc[thinned(*points.to_numpy().T)]
    alpha = 1.0 if layer.is_named else 0.7 * point_alpha(len(points))
    return points.assign(set=layer.legend, is_named=layer.is_named, alpha=alpha).reset_index(names="name")


def _corners(points: pd.DataFrame) -> Floats:
    """The lowest and highest limits that hold the points and the origin, with one scale for both axes."""
    places = np.vstack([points[["x", "y"]].to_numpy(), [0.0, 0.0]])
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    span = (span_of(places) / _PANEL).max() * _PANEL / _EXPANSION
    return np.array([middle - span / 2, middle + span / 2])


def _labels(points: pd.DataFrame, span: Floats) -> pd.DataFrame:
    """Names that cover no other name and no named point. Small sets, and points far from the centre, choose first."""
    ranked = points.assign(count=points.groupby("set", observed=True)["x"].transform("size"))
    ranked["closeness"] = -np.hypot(points["x"], points["y"])
    named = ranked[ranked["is_named"]].sort_values(["count", "closeness"], kind="stable").head(_MOST_LABELS)
    labels = placed_labels(named[["x", "y"]].to_numpy(), named["name"].tolist(), span, reach=_REACH)
    owners = named.iloc[labels.index.to_numpy(int)].set_axis(labels.index)
    rise = labels["y"] - owners["y"]
    labels["edge"] = labels["y"] - np.sign(rise) * _HALF_LINE * span[1]
    labels["is_far"] = rise.abs() > 3 * _HALF_LINE * span[1]
    return labels.assign(set=owners["set"], xend=owners["x"], yend=owners["y"])


def factor_map(layers: Sequence[Layer], titles: Titles) -> p9.ggplot:
    points = pd.concat(map(_drawn, layers), ignore_index=True)
    points["set"] = in_order(points["set"], [layer.legend for layer in layers], 24)
    sets = list(points["set"].cat.categories)
    corners = _corners(points)
    plot = (
        Plot(points, p9.aes("x", "y", color="set"))
        + p9.geom_hline(yintercept=0, linetype="dashed", color=MUTED)
        + p9.geom_vline(xintercept=0, linetype="dashed", color=MUTED)
        + p9.geom_point(p9.aes(shape="set", alpha="alpha"), size=2.4, stroke=0, show_legend=1 < len(layers) <= 30)
        + p9.scale_alpha_identity()
        + p9.scale_color_manual([layer.colour for layer in layers], limits=sets)
        + p9.scale_shape_manual([layer.marker for layer in layers], limits=sets)
        + p9.expand_limits(x=corners[:, 0].tolist(), y=corners[:, 1].tolist())
        + p9.coord_fixed()
    )
    notes = [thinning_note(max(len(layer.points) for layer in layers))]
    if points["is_named"].any():
        labels = _labels(points, _EXPANSION * (corners[1] - corners[0]) * _LABEL_SIZE / _PLACED_SIZE)
        if labels["is_far"].any():
            leaders = p9.aes(y="edge", xend="xend", yend="yend")
            plot += p9.geom_segment(leaders, labels[labels["is_far"]], size=0.25, alpha=0.6, show_legend=False)
        plot += p9.geom_text(p9.aes(label="text"), labels, size=_LABEL_SIZE, show_legend=False)
        plot += p9.expand_limits(x=[(labels["x"] - labels["half"]).min(), (labels["x"] + labels["half"]).max()])
        unnamed = points["is_named"].sum() - len(labels)
        notes.append(f"Names without room: {unnamed:,}." if unnamed else None)
    legend = titles.get("color", "")
    named = {**titles, "color": legend, "shape": legend, "caption": " ".join(filter(None, notes)) or None}
    return titled(plot, named, slide_theme(8, 7, legend_position="bottom"))


def gains_plot(gains: Floats, clusters: int) -> p9.ggplot:
    """The inertia that each further cluster explains. The splits that were made are coloured."""
    bars = pd.DataFrame({"clusters": 2 + np.arange(len(gains)), "gain": gains}).head(_MOST_BARS)
    bars["fill"] = np.where(bars["clusters"] <= clusters, LINE, "#BBBBBB")
    plot = Plot(bars, p9.aes("clusters", "gain", fill="fill")) + p9.geom_col(width=0.7) + p9.scale_fill_identity()
    plot += p9.scale_x_continuous(breaks=bars["clusters"].tolist())
    return titled(plot, {"title": "Inertia gained by each split", "x": "Number of clusters", "y": "Inertia gain"})
