"""A tree's cross-validated error against its complexity."""

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.plots.figure import Plot
from rlearn.plots.style import LINE, MUTED, slide_theme


def complexity_plot(table: pd.DataFrame, minline: bool) -> p9.ggplot:
    """As in R, a subtree is labelled with the geometric mean of the range of cp for which it is best."""
    cp = table["CP"].clip(lower=0).to_numpy()
    typical = ["Inf", *(f"{value:.2g}" for value in np.sqrt(cp[1:] * cp[:-1]))]
    points = table.assign(place=np.arange(len(cp)), low=table.xerror - table.xstd, high=table.xerror + table.xstd)
    ticks = list(range(0, len(cp), -(-len(cp) // 9)))
    labels = [f"{typical[i]}\n({table['nsplit'].iloc[i] + 1})" for i in ticks]
    plot = Plot(points, p9.aes("place", "xerror"))
    if minline:
        plot += p9.geom_hline(yintercept=points["high"].iloc[np.argmin(table.xerror.to_numpy())], linetype="dotted")
    if len(cp) > 1:
        plot += p9.geom_line(color=LINE)
    plot = plot + p9.geom_linerange(p9.aes(ymin="low", ymax="high"), color=MUTED) + p9.geom_point(color=LINE, size=2)
    names = p9.labs(x="cp (number of leaves)", y="Cross-validated relative error")
    return plot + p9.scale_x_continuous(breaks=ticks, labels=labels) + names + slide_theme()
