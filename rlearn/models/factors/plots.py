"""The picture of a factor analysis."""

import pandas as pd
import plotnine as p9

from rlearn.plots.figure import Plot
from rlearn.plots.style import ACCENT, INK, LINE, in_order, slide_theme

_MOST_VARIABLES = 30


def loadings_plot(loadings: pd.DataFrame) -> p9.ggplot:
    """A panel of bars for each factor. The variables are grouped by the factor on which they load most."""
    sizes = loadings.abs()
    strongest = sizes.max(axis=1).nlargest(_MOST_VARIABLES).index
    order = sorted(strongest, key=lambda name: sizes.loc[name].argmax())
    bars = loadings.loc[order].reset_index(names="variable").melt("variable", var_name="factor", value_name="loading")
    bars["variable"] = in_order(bars["variable"], order[::-1], width=24)
    bars["factor"] = pd.Categorical(bars["factor"], loadings.columns)
    bars["fill"] = [LINE if loading > 0 else ACCENT for loading in bars["loading"]]
    caption = f"The {len(order)} variables with the largest loadings" if len(order) < len(loadings) else None
    return (
        Plot(bars, p9.aes("variable", "loading", fill="fill"))
        + p9.geom_col(width=0.7)
        + p9.geom_hline(yintercept=0, color=INK)
        + p9.scale_fill_identity()
        + p9.scale_y_continuous(breaks=[-1, 0, 1], expand=(0.1, 0))
        + p9.expand_limits(y=[-1, 1])
        + p9.coord_flip()
        + p9.facet_wrap("factor", nrow=1)
        + p9.labs(title="Factor loadings", x="", y="Loading", caption=caption)
        + slide_theme(8, max(4.5, 1.5 + 0.25 * len(order)))
    )
