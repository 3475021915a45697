"""The loss of a boosted model by iteration."""

import pandas as pd
import plotnine as p9

from rlearn.plots.style import MUTED, colours, slide_theme


def loss_plot(errors: pd.DataFrame, distribution: str, best: int | None) -> p9.ggplot:
    plot = (
        p9.ggplot(errors.melt("iteration"), p9.aes("iteration", "value", color="variable"))
        + p9.geom_line(size=1)
        + p9.scale_color_manual(values=colours(3))
        + p9.labs(x="Iteration", y=f"Loss ({distribution})", color="")
        + slide_theme()
    )
    return plot if best is None else plot + p9.geom_vline(xintercept=best, linetype="dashed", color=MUTED)
