"""Pictures of k-means and of silhouettes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arrays import Column, Floats, Integers
from rlearn.plots.figure import Plot
from rlearn.plots.style import INK, colours, evenly, few_breaks, in_order, point_alpha, slide_theme, titled


def centre_marks(centres: Floats, **columns: Any) -> p9.geom_point:
    marks = pd.DataFrame(centres, columns=["x", "y"]).assign(**columns)
    return p9.geom_point(p9.aes("x", "y"), marks, inherit_aes=False, shape="x", size=4.5, color=INK, stroke=1.8)


def steps_plot(points: Floats, steps: Sequence[tuple[Integers, Floats]], titles: Sequence[str]) -> p9.ggplot:
    """A panel for each of the first five passes and the last: the centres, and the rows nearest to each."""
    shown = sorted({*range(min(5, len(steps))), len(steps) - 1})
    rows, k = evenly(len(points), 1500), len(steps[0][1])
    panels = [f"Step {number + 1}" for number in shown]
    if len(steps) < 100:
        panels[-1] += ": no change"
    frame = pd.DataFrame(np.tile(points[rows], (len(shown), 1)), columns=["x", "y"])
    frame["cluster"] = pd.Categorical(np.concatenate([steps[number][0][rows] + 1 for number in shown]), range(1, k + 1))
    plot = (
        Plot(frame.assign(panel=in_order(np.repeat(panels, len(rows)))), p9.aes("x", "y", color="cluster"))
        + p9.geom_point(alpha=point_alpha(len(rows)), stroke=0, size=1.8, show_legend=False)
        + centre_marks(np.concatenate([steps[number][1] for number in shown]), panel=in_order(np.repeat(panels, k)))
        + p9.scale_color_manual(colours(k), drop=False)
        + p9.scale_x_continuous(breaks=few_breaks)
        + p9.facet_wrap("panel", ncol=3)
    )
    named = {"title": "Lloyd's algorithm: assign the rows, move the centres", "x": titles[0], "y": titles[1]}
    return titled(plot, named, slide_theme(9, 3.4 if len(shown) <= 3 else 5.8))


def silhouette_plot(widths: Floats, labels: Column) -> p9.ggplot:
    """A bar for each row, widest first within each cluster."""
    frame = pd.DataFrame({"width": widths, "label": labels}).sort_values(["label", "width"], ascending=[True, False])
    names = {label: f"{label}: n = {len(w):,}, mean {w.mean():.2f}" for label, w in frame.groupby("label")["width"]}
    frame = frame.iloc[np.unique(np.linspace(0, len(frame) - 1, 1500).astype(int))]
    frame = frame.assign(cluster=in_order(frame["label"].map(names), width=36), top=-np.arange(len(frame)))
    plot = (
        Plot(frame, p9.aes(xmin=0, xmax="width", ymin="top - 1", ymax="top", fill="cluster", color="cluster"))
        + p9.geom_rect(size=0.2)
        + p9.geom_vline(xintercept=widths.mean(), linetype="dashed", color=INK)
        + p9.scale_fill_manual(colours(len(names)))
        + p9.scale_color_manual(colours(len(names)), guide=None)
        + p9.scale_y_continuous(breaks=[])
    )
    titles = {"title": f"Silhouettes (average width {widths.mean():.2f})", "x": "Width", "y": "", "fill": "Cluster"}
    return titled(plot, titles, slide_theme(7.5))
