"""Pictures of designed experiments."""

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.plots.figure import Plot
from rlearn.plots.style import LINE, MUTED, Titles, colours, few_breaks, in_order, slanted, slide_theme, titled

_SHAPES = "o^sDvP*X"


def traces_plot(cells: pd.DataFrame, titles: Titles, trace_label: str, kind: str, legend: bool) -> p9.ggplot:
    """`cells` has the categorical x and trace, and y. A line breaks at a cell without data."""
    levels = {axis: cells[axis].cat.remove_unused_categories().cat.categories for axis in ("x", "trace")}
    frame = cells.assign(**{axis: in_order(cells[axis], order, width=20) for axis, order in levels.items()})
    count = len(levels["trace"])
    gaps_before = frame["x"].cat.codes - frame.groupby("trace", observed=True).cumcount()
    frame["run"] = gaps_before * count + frame["trace"].cat.codes
    is_joined = frame["run"].duplicated(keep=False)
    plot = Plot(frame, p9.aes("x", "y", color="trace")) + p9.scale_color_manual(colours(count))
    if kind != "p" and is_joined.any():
        plot += p9.geom_line(p9.aes(group="run"), frame[is_joined], size=1, show_legend=legend)
    if kind != "l" or not is_joined.all():
        points = frame[~is_joined] if kind == "l" else frame
        plot += p9.geom_point(p9.aes(shape="trace"), points, size=3, show_legend=legend)
        plot += p9.scale_shape_manual(np.resize(list(_SHAPES), count).tolist(), drop=False)
    plot = titled(plot, {**titles, "color": trace_label}, slide_theme(**slanted(frame["x"].cat.categories, 45)))
    return plot + p9.labs(shape=plot.labels.color)


def _bars(table: pd.DataFrame, value: str, titles: Titles, lines: int, **facets: object) -> p9.ggplot:
    """A bar for each of broom's terms, in grey for the residuals."""
    terms = [*table["term"][table["term"] != "Residuals"].unique(), "Residuals"]
    frame = table.assign(term=in_order(table["term"], terms[::-1], width=30))
    frame["ink"] = np.where(table["term"] == "Residuals", MUTED, LINE)
    for name in {"stratum", "response"} & set(table):
        frame[name] = in_order(table[name], width=20)
    plot = Plot(frame, p9.aes(y="term", yend="term", xend=value, color="ink")) + p9.geom_segment(p9.aes(x=0), size=5)
    plot += [p9.scale_color_identity(), p9.scale_x_continuous(breaks=few_breaks), p9.facet_grid(**facets)]
    theme = slide_theme(7.5, max(3.4, 1.8 + 0.38 * lines), strip_text_y=p9.element_text(angle=0))
    return titled(plot, {"y": "", **titles}, theme)


def strata_plot(table: pd.DataFrame, error: str) -> p9.ggplot:
    """The root of each mean square, by stratum."""
    frame = table.assign(root=np.sqrt(table["meansq"]))
    lines = len(frame.drop_duplicates(["stratum", "term"]))
    titles = {"title": error, "x": "Root mean square"}
    beside = {"cols": "response", "scales": "free"} if "response" in table else {"scales": "free_y"}
    return _bars(frame, "root", titles, lines, rows="stratum", space="free_y", **beside)


def shares_plot(table: pd.DataFrame) -> p9.ggplot:
    """Each term's share of the sum of squares, by response."""
    frame = table.assign(share=100 * table["sumsq"] / table.groupby("response")["sumsq"].transform("sum"))
    return _bars(frame, "share", {"x": "Share of the sum of squares (%)"}, table["term"].nunique(), cols="response")
