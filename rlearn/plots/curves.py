"""Curves of a loss or a score against an iteration or a parameter."""

from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.plots.figure import Plot
from rlearn.plots.style import MUTED, Titles, colours, in_order, long_form, slanted, slide_theme, titled


def curve_plot(
    curves: pd.DataFrame, titles: Titles, mark: Any = None, spreads: pd.DataFrame | None = None
) -> p9.ggplot:
    """A line for each column against the index, with a band of ± `spreads`, and a dashed line at `mark`.

    An index that is positive and spans two powers of ten in few steps gets a logarithmic axis.
    """
    count, x = curves.shape[1], curves.index
    numeric = x.dtype.kind in "iuf"
    frame = long_form(curves.astype(float), "x", "curve", "y", width=30)
    if not numeric:
        frame["x"] = in_order(frame["x"], width=20)
    plot = Plot(frame.dropna(), p9.aes("x", "y", color="curve", group="curve"))
    if spreads is not None:
        band = frame.assign(spread=spreads.to_numpy(float).ravel()).dropna()
        limits = p9.aes(ymin="y - spread", ymax="y + spread", fill="curve")
        plot += p9.geom_ribbon(limits, band, alpha=0.15, color="none", show_legend=False)
        plot += p9.scale_fill_manual(colours(count))
    if mark is not None and numeric:
        plot += p9.geom_vline(xintercept=mark, linetype="dashed", color=MUTED)
    if len(x) > 1:
        plot += p9.geom_line(size=1, show_legend=count > 1)
    if len(x) <= 40:
        plot += p9.geom_point(size=2, show_legend=count > 1)
    if numeric and 2 < len(x) <= 40 and x.min() > 0 and x.max() >= 100 * x.min() and np.median(x) < x.max() / 5:
        plot += p9.scale_x_log10(labels=lambda ticks: [f"{tick:g}" for tick in ticks])
    elif x.dtype.kind in "iu" and 0 < len(x) <= 12:
        plot += p9.scale_x_continuous(breaks=x.tolist())
    theme = slide_theme(**slanted(() if numeric else frame["x"].cat.categories))
    return titled(plot + p9.scale_color_manual(colours(count)), {"color": "", **titles}, theme)
