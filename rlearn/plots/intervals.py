"""Estimates with their intervals, one to a line."""

import numpy as np
import pandas as pd
import plotnine as p9
from mizani.breaks import breaks_log

from rlearn.arrays import Floats
from rlearn.plots.figure import Plot
from rlearn.plots.style import LINE, MUTED, in_order, plain, slide_theme

MOST_LINES = 50


def interval_plot(table: pd.DataFrame, axis: str, title: str, reference: float = 0) -> p9.ggplot:
    """`table` has broom's term, estimate and, optionally, conf.low, conf.high and a panel."""
    caption = None
    if len(table) > MOST_LINES:
        caption = f"The {MOST_LINES} of {len(table):,} that lie farthest from {reference:g}."
        table = table.loc[(table["estimate"] - reference).abs().nlargest(MOST_LINES).index.sort_values()]
    frame = table.rename(columns={"conf.low": "low", "conf.high": "high"})
    frame["term"] = in_order(table["term"], table["term"].unique()[::-1], width=40)
    plot = Plot(frame, p9.aes("estimate", "term")) + p9.geom_vline(xintercept=reference, color=MUTED, linetype="dashed")
    if "low" in frame:
        plot += p9.geom_segment(p9.aes(x="low", xend="high", yend="term"), color=LINE, size=0.9, na_rm=True)
    if "panel" in frame:
        frame["panel"] = in_order(table["panel"], width=24)
        plot += p9.facet_grid("panel", scales="free_y", space="free_y")
    plot += p9.geom_point(color=LINE, size=2.5)
    plot += p9.labs(x=axis, y="", title=plain(title, 55), caption=caption)
    return plot + slide_theme(7, max(3.2, 1.5 + 0.26 * len(frame)), strip_text_y=p9.element_text(angle=0))


def ratio_axis() -> p9.scale_x_continuous:
    """An axis of logarithms, marked with the round ratios that they stand for."""

    def breaks(limits: tuple[float, float]) -> Floats:
        ratios = np.asarray(breaks_log(5)(tuple(np.exp(np.clip(limits, -300, 300)))), dtype=float)
        return np.log(np.union1d(ratios[ratios > 0], 1))

    return p9.scale_x_continuous(breaks=breaks, labels=lambda logs: [f"{ratio:,g}" for ratio in np.exp(logs)])
