"""Marginal means or their contrasts, with intervals."""

import pandas as pd
import plotnine as p9

from rlearn.errors import DataError, LimitError
from rlearn.plots.figure import Plot
from rlearn.plots.style import LINE, MUTED, in_order, plain, slide_theme, titled

_MOST_LINES = 120
_NO_EFFECT = {"estimate": 0, "ratio": 1, "odds.ratio": 1}


def means_plot(table: pd.DataFrame, quantity: str, variables: str, notes: list[str]) -> p9.ggplot:
    """`table` has term, estimate and, optionally, conf.low, conf.high and a panel."""
    if len(table) > _MOST_LINES:
        raise LimitError(f"The plot has room for {_MOST_LINES} estimates, not {len(table):,}. Choose levels with at=.")
    if table["estimate"].isna().all():
        raise DataError("None of the estimates is determined by the data, so there is nothing to plot.")
    frame = table.rename(columns={"conf.low": "low", "conf.high": "high"})
    frame["term"] = in_order(table["term"], table["term"].unique()[::-1], width=40)
    panels = table["panel"].nunique() if "panel" in table else 0
    if panels:
        frame["panel"] = in_order(table["panel"], width=50)
    plot = Plot(frame, p9.aes("estimate", "term"))
    if quantity in _NO_EFFECT:
        plot += p9.geom_vline(xintercept=_NO_EFFECT[quantity], color=MUTED, linetype="dashed")
    if "low" in frame:
        plot += p9.geom_segment(p9.aes(x="low", xend="high", yend="term"), color=LINE, size=3, alpha=0.35, na_rm=True)
    plot += p9.geom_point(color=LINE, size=2.5, na_rm=True)
    if panels:
        plot += p9.facet_wrap("panel", ncol=1)
    plot += p9.labs(caption="\n".join(plain(note, 48) for note in notes))
    height = max(3.2, 1.5 + 0.26 * len(frame) + 0.35 * panels)
    return titled(plot, {"x": quantity, "y": variables}, slide_theme(7, height))
