"""Algorithms at work: the merges of hierarchical clustering, and the steps of gradient descent."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotnine as p9
from scipy.spatial import ConvexHull

from rlearn.arrays import Floats, Integers
from rlearn.plots import style
from rlearn.plots.components import placed_labels, span_of
from rlearn.plots.figure import Plot
from rlearn.plots.style import ACCENT, INK, LINE, MUTED, few_breaks, in_order, slide_theme, titled

_PANEL_SHRINKING = 2.4  # how many times smaller a panel is than a whole plot
_CIRCLE = np.column_stack([np.cos(np.linspace(0, 2 * np.pi, 73)), np.sin(np.linspace(0, 2 * np.pi, 73))])


def _outline(points: Floats, pad: Floats) -> pd.DataFrame:
    """A rounded band around the points, however few or collinear."""
    around = (points[:, None] / pad + _CIRCLE[::4]).reshape(-1, 2)
    return pd.DataFrame(around[ConvexHull(around).vertices] * pad, columns=["x", "y"])


def _names(points: Floats, names: Sequence[str]) -> list[p9.geom_segment | p9.geom_text]:
    """Names that cover no other name and no point, with a line to the point from one that had to move away."""
    span = _PANEL_SHRINKING * span_of(points)
    labels = placed_labels(points, [style.plain(name, 12, 1) for name in names], span, reach=7)
    far = labels[(labels["y"] - labels["tip_y"]).abs() > 0.04 * span[1]]
    leaders = p9.geom_segment(p9.aes("edge_x", "edge_y", xend="tip_x", yend="tip_y"), far, color=MUTED, size=0.3)
    texts = p9.geom_text(p9.aes(label="text"), labels, size=8)
    return [leaders, texts] if len(far) else [texts]


def merges_plot(
    points: Floats, merges: Mapping[str, tuple[Integers, Integers]], names: Sequence[str] | None, titles: style.Titles
) -> p9.ggplot:
    """Each panel's title has each row's cluster before that merge, and after it."""
    pad = 0.04 * np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)
    bands: list[pd.DataFrame] = []
    for panel, (before, after) in merges.items():
        for cluster in np.flatnonzero(np.bincount(after) > 1):
            members, parts = after == cluster, np.unique(before[after == cluster])
            is_new = len(parts) > 1
            band = _outline(points[members], 1.5 * pad if is_new else pad)
            bands.append(band.assign(panel=panel, band=len(bands), colour=ACCENT if is_new else LINE))
            for part in parts if is_new else ():
                bands.append(_outline(points[before == part], pad).assign(panel=panel, band=len(bands), colour=ACCENT))
    outlines = pd.concat(bands, ignore_index=True)
    plot = Plot(outlines.assign(panel=in_order(outlines["panel"])), p9.aes("x", "y"))
    plot += p9.geom_polygon(p9.aes(group="band", fill="colour", color="colour"), alpha=0.15, size=0.5)
    dots = pd.DataFrame(points, columns=["x", "y"])
    plot += p9.geom_point(data=dots.iloc[style.evenly(len(dots), 1500)], color=INK, stroke=0, size=1.8)
    if names is not None:
        plot += _names(points, names)
    across = style.panels_across(len(merges))
    plot += [p9.facet_wrap("panel", ncol=across), p9.scale_fill_identity(), p9.scale_color_identity()]
    plot += [p9.scale_x_continuous(breaks=few_breaks), p9.scale_y_continuous(breaks=few_breaks, expand=(0.1, 0))]
    caption = "Orange: the two closest clusters, which are joined."
    theme = slide_theme(max(6, 1 + 3 * across), max(4.5, 1.3 + 2.5 * np.ceil(len(merges) / across)))
    return titled(plot, {**titles, "caption": caption}, theme)


def descent_plot(paths: Mapping[str, Floats], best: Floats, curvature: Floats, names: Sequence[str]) -> p9.ggplot:
    """Each path over the contours of a quadratic loss with its minimum at `best`. A wild path leaves the picture."""
    start = next(iter(paths.values()))[0]
    sizes, axes = np.linalg.eigh(curvature)
    height = np.sqrt((start - best) @ curvature @ (start - best))
    rings = [best + share * height * _CIRCLE / np.sqrt(sizes) @ axes.T for share in np.arange(1, 13) / 6]
    contours = pd.concat(pd.DataFrame(ring, columns=["x", "y"]).assign(ring=i) for i, ring in enumerate(rings))
    # No path that converges leaves the contour of its start.
    seen = np.vstack([best, *paths.values()]).clip(rings[5].min(axis=0), rings[5].max(axis=0))
    room = np.maximum(0.15 * np.ptp(seen, axis=0), 0.05 * np.ptp(rings[5], axis=0))
    steps = pd.concat(pd.DataFrame(path, columns=["x", "y"]).assign(panel=panel) for panel, path in paths.items())
    plot = Plot(steps.assign(panel=in_order(steps["panel"])).reset_index(drop=True), p9.aes("x", "y"))
    plot += p9.geom_path(p9.aes(group="ring"), contours.reset_index(drop=True), color="#BBBBBB", size=0.4)
    plot += [p9.geom_path(color=ACCENT, size=0.6), p9.geom_point(color=ACCENT, stroke=0, size=2)]
    ends = pd.DataFrame([start, best], columns=["x", "y"])
    plot += p9.geom_point(data=ends.iloc[:1], color=INK, fill="white", size=3)
    plot += p9.geom_point(data=ends.iloc[1:], color=INK, shape="x", size=3.5, stroke=1.3)
    limits = np.column_stack([seen.min(axis=0) - room, seen.max(axis=0) + room])
    across = style.panels_across(len(paths))
    plot += [p9.facet_wrap("panel", ncol=across), p9.coord_cartesian(*map(tuple, limits), expand=False)]
    plot += [p9.scale_x_continuous(breaks=few_breaks), p9.scale_y_continuous(breaks=few_breaks)]
    caption = "From the ring towards the cross, where the mean squared error is least."
    size = max(6.5, 1 + 3.3 * across), max(4.5, 1.3 + 2.7 * np.ceil(len(paths) / across))
    titles = {"title": "Gradient descent", "x": names[0], "y": names[1], "caption": caption}
    return titled(plot, titles, slide_theme(*size, ["panel_grid_major"]))


def descent_loss_plot(losses: Mapping[str, Floats], least: float) -> p9.ggplot:
    """The loss at each step. One that grows leaves the picture."""
    runs = [pd.DataFrame({"x": np.arange(len(loss)), "y": loss, "rate": rate}) for rate, loss in losses.items()]
    frame = pd.concat(runs, ignore_index=True)
    plot = Plot(frame.assign(rate=in_order(frame["rate"])), p9.aes("x", "y", color="rate"))
    plot += [p9.geom_hline(yintercept=least, color=MUTED, linetype="dashed"), p9.geom_line(size=1)]
    plot += p9.scale_color_manual(style.colours(len(losses)))
    plot += p9.coord_cartesian(ylim=(0, min(frame["y"].max(), 1.5 * frame["y"].iloc[0])))
    return titled(plot, {"title": "Gradient descent", "x": "Step", "y": "Mean squared error", "color": "Learning rate"})
