"""A forest's error curves and variable importance."""

import pandas as pd
import plotnine as p9

from rlearn.plots.figure import Plot
from rlearn.plots.style import INK, LINE, colours, in_order, long_form, plain, slide_theme


def error_plot(errors: pd.DataFrame, label: str) -> p9.ggplot:
    """A line for each column against the number of trees."""
    count, width = errors.shape
    long = long_form(errors.set_axis(range(1, count + 1)), "trees", "curve", "error", width=24)
    return (
        Plot(long.dropna(), p9.aes("trees", "error", colour="curve"))
        + (p9.geom_line if count > 1 else p9.geom_point)(size=0.8, show_legend=width > 1)
        + p9.scale_colour_manual(values=[INK, *colours(width - 1)])
        + p9.labs(x="Number of trees", y=label, colour="")
        + slide_theme()
    )


def importance_plot(table: pd.DataFrame, title: str | None) -> p9.ggplot:
    """A dot chart for each measure, with the first variable on top."""
    long = long_form(table, "variable", "measure", "value")
    long["variable"] = in_order(long["variable"], table.index[::-1], width=28)
    return (
        Plot(long, p9.aes("value", "variable"))
        + p9.geom_point(colour=LINE, size=3)
        + p9.facet_wrap("measure", scales="free_x")
        + p9.expand_limits(x=0)
        + p9.labs(x="Importance", y="", title=plain(title or "Variable importance", 60))
        + slide_theme(8, max(4, 1.5 + 0.22 * len(table)), panel_spacing_x=0.03)
    )
