"""The probability of each class along one predictor."""

import pandas as pd
import plotnine as p9

from rlearn.arrays import Integers
from rlearn.plots.figure import Plot
from rlearn.plots.style import colours, evenly, in_order, long_form, plain, slide_theme, titled

_MOST_TICKS = 1_500


def class_probability_plot(
    curves: pd.DataFrame, observed: tuple[pd.Series, Integers] | None, names: dict[str, str], title: str, subtitle: str
) -> p9.ggplot:
    """`curves` has a column for each class, and the predictor as its index. `names` has "x" and "class".

    A numeric predictor gets curves, over a row of ticks for each class at its `observed` values and class codes. A
    discrete one, with no `observed`, gets stacked bars.
    """
    classes = in_order(curves.columns, width=24)
    long = long_form(curves, "x", "group", "y", width=24).dropna()
    palette, legend = colours(len(classes)), plain(names["class"], 20)
    elements, caption = {}, None
    if observed is None:
        long["x"] = in_order(long["x"], width=24)
        plot = Plot(long, p9.aes("x", "y", fill="group")) + p9.geom_col(width=0.7)
        plot += p9.scale_fill_manual(palette, name=legend)
        if sum(map(len, long["x"].cat.categories)) > 45:
            elements["axis_text_x"] = p9.element_text(angle=45, ha="right")
    else:
        rows = evenly(len(observed[1]), _MOST_TICKS)
        codes, height = observed[1][rows], min(0.04, 0.25 / len(classes))
        ticks = pd.DataFrame({"x": observed[0].array[rows], "y": -0.03 - height * codes, "group": classes[codes]})
        ticks["end"] = ticks["y"] - 0.8 * height
        plot = Plot(long, p9.aes("x", "y", color="group")) + p9.geom_line(size=1.1)
        plot += p9.geom_segment(p9.aes(xend="x", yend="end"), ticks.dropna(), alpha=0.6, show_legend=False)
        plot += p9.scale_color_manual(palette, name=legend)
        which = "a sample of the" if len(rows) < len(observed[1]) else "the"
        caption = f"Ticks mark {which} observed rows of each class."
    titles = {"title": title, "subtitle": subtitle, "caption": caption}
    plot += p9.scale_y_continuous(breaks=[0, 0.25, 0.5, 0.75, 1])
    return titled(plot + p9.labs(x=plain(names["x"], 45), y="Probability"), titles, slide_theme(**elements))
