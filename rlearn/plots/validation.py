"""How well a regression on components predicts."""

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arrays import Floats
from rlearn.plots.figure import Plot
from rlearn.plots.style import LINE, MUTED, colours, evenly, in_order, point_alpha, slide_theme, titled


def validation_plot(errors: pd.DataFrame, measure: str) -> p9.ggplot:
    """A line for each estimate, and a panel for each response. A ring marks the best held-out value."""
    frame = errors.assign(response=in_order(errors["response"], width=30), estimate=in_order(errors["estimate"]))
    responses, estimates = frame["response"].cat.categories, frame["estimate"].cat.categories
    sizes = frame["ncomp"].unique()
    judge = next((name for name in estimates if name != "train"), None)
    ranked = frame[frame["estimate"] == judge].sort_values(measure, ascending=measure != "R2", kind="stable")
    plot = Plot(frame, p9.aes("ncomp", measure, color="estimate"))
    if len(sizes) > 1:
        plot += p9.geom_line(p9.aes(linetype="estimate"), size=1)
    if len(sizes) <= 40:
        plot += p9.geom_point(size=1.5)
    if judge is not None:
        best = ranked.drop_duplicates("response")
        plot += p9.geom_point(data=best, size=6, fill="none", stroke=0.8, show_legend=False)
    plot += p9.scale_x_continuous(breaks=sizes[:: 1 + len(sizes) // 11].tolist())
    plot += p9.scale_color_manual(colours(len(estimates)))
    titles = {"x": "Number of components", "y": measure, "color": "", "linetype": ""}
    if len(responses) == 1:
        return titled(plot, titles | {"title": responses[0]})
    return titled(plot + p9.facet_wrap("response", scales="free_y"), titles, slide_theme(width=9))


def prediction_plot(observed: Floats, predicted: Floats, responses: list[str], note: str) -> p9.ggplot:
    """Predictions against measurements, with the line on which they would agree."""
    rows = evenly(len(observed))
    labels = in_order(np.tile(responses, len(rows)), width=30)
    frame = pd.DataFrame({"x": observed[rows].ravel(), "y": predicted[rows].ravel(), "response": labels})
    plot = Plot(frame, p9.aes("x", "y")) + p9.geom_abline(color=MUTED, linetype="dashed")
    plot += p9.geom_point(color=LINE, alpha=point_alpha(len(rows)))
    titles = {"x": "Measured", "y": "Predicted"}
    if len(rows) < len(observed):
        titles["caption"] = f"A sample of the {len(observed):,} rows is drawn."
    if len(responses) == 1:
        return titled(plot, titles | {"title": f"{responses[0]}, {note}"})
    return titled(plot + p9.facet_wrap("response", scales="free"), titles | {"title": note}, slide_theme(width=9))
