"""Pictures that guide the form of a regression: powers of the response, and added variables."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arrays import Floats
from rlearn.plots import style
from rlearn.plots.figure import Plot
from rlearn.plots.style import ACCENT, INK, LINE, MUTED, in_order, plain, slide_theme, titled
from rlearn.report.layout import row_names


def power_plot(
    table: pd.DataFrame, best: float, limits: Sequence[float], cutoff: float, formula: str, note: str
) -> p9.ggplot:
    """`table` has the columns lambda and logLik."""
    plot = Plot(table.rename(columns={"lambda": "power"}), p9.aes("power", "logLik"))
    plot += p9.geom_hline(yintercept=cutoff, color=MUTED, linetype="dashed")
    if limits:
        plot += p9.geom_vline(xintercept=list(limits), color=MUTED, linetype="dashed")
    plot += p9.geom_vline(xintercept=best, color=ACCENT)
    plot += p9.geom_line(color=LINE, size=1)
    return titled(plot, {"title": f"Box-Cox: {formula}", "subtitle": note, "x": "lambda", "y": "Log-likelihood"})


def _notable(x: Floats, residuals: Floats, count: int) -> np.ndarray:
    sizes = (np.abs(residuals), np.abs(x - x.mean()))
    return np.unique([np.argsort(-size)[:count] for size in sizes])


def added_variable_plot(x: Floats, residuals: pd.Series, slopes: pd.Series, id_n: int, response: str) -> p9.ggplot:
    """`x` has a column for each of the `slopes`. The points lie off its line by the model's `residuals`."""
    names, errors = in_order(slopes.index, width=28), residuals.to_numpy()
    points, labels = [], []
    for place, (column, slope) in enumerate(zip(x.T, slopes, strict=True)):
        panel = pd.DataFrame({"x": column, "y": slope * column + errors, "term": names[np.full(len(x), place)]})
        points.append(panel.iloc[style.thinned(column, errors)])
        rows = _notable(column, errors, id_n)
        texts = [f" {plain(name, 20, lines=1)} " for name in row_names(residuals.index[rows])]
        sides = np.where(column[rows] > (column.min() + column.max()) / 2, "right", "left")
        labels.append(_apart(panel.iloc[rows].assign(label=texts, side=sides), panel))
    lines = pd.DataFrame({"term": names, "slope": slopes.to_numpy(), "intercept": 0.0})
    plot = Plot(pd.concat(points, ignore_index=True), p9.aes("x", "y"))
    plot += p9.geom_point(color=INK, alpha=style.point_alpha(len(x)), stroke=0, size=2)
    plot += p9.geom_abline(p9.aes(slope="slope", intercept="intercept"), lines, color=LINE, size=1)
    if id_n:
        plot += p9.geom_text(p9.aes(label="label", ha="side"), pd.concat(labels), size=8, color=ACCENT)
    across = 2 if len(slopes) == 4 else min(len(slopes), 3 if len(slopes) <= 12 else 5)
    plot += p9.facet_wrap("term", ncol=across, scales="free")
    plot += p9.scale_x_continuous(breaks=style.few_breaks)
    titles = {
        "title": "Added-variable plots",
        "x": "The predictor, given the others",
        "y": f"{response}, given the others",
        "caption": style.thinning_note(len(x)),
    }
    return titled(plot, titles, slide_theme(max(7, 3.4 * across), 1.6 + 2.8 * math.ceil(len(slopes) / across)))


def _apart(labels: pd.DataFrame, panel: pd.DataFrame) -> pd.DataFrame:
    """Labels moved down, where they would cover one above them."""
    labels = labels.sort_values("y", ascending=False)
    x, y = labels["x"].to_numpy(), labels["y"].to_numpy(copy=True)
    width, height = 0.7 * np.ptp(panel["x"]), 0.06 * np.ptp(panel["y"])
    for place in range(1, len(y)):
        above = y[:place][np.abs(x[:place] - x[place]) < width]
        y[place] = min(y[place], above.min(initial=math.inf) - height)
    return labels.assign(y=y)
