"""The residuals and random effects of mixed models."""

import numpy as np
import pandas as pd
import plotnine as p9
from scipy.special import ndtri

from rlearn.arrays import Floats
from rlearn.plots import style
from rlearn.plots.figure import Plot

_MOST_NAMED = 30


def _scatter(x: Floats, y: Floats, slope: float, titles: style.Titles) -> p9.ggplot:
    drawn = style.thinned(x, y)
    plot = Plot(pd.DataFrame({"x": x[drawn], "y": y[drawn]}), p9.aes("x", "y"))
    plot += p9.geom_abline(intercept=0, slope=slope, color=style.MUTED, linetype="dashed")
    plot += p9.geom_point(color=style.LINE, alpha=style.point_alpha(len(drawn)))
    return style.titled(plot, {**titles, "caption": style.thinning_note(len(x))})


def residual_plot(fitted: Floats, residuals: Floats, formula: str) -> p9.ggplot:
    titles = {"title": "Residuals vs Fitted", "subtitle": formula, "x": "Fitted values", "y": "Pearson residuals"}
    return _scatter(fitted, residuals, 0, titles)


def quantile_plot(scaled: Floats, formula: str) -> p9.ggplot:
    expected = ndtri((np.arange(len(scaled)) + 0.5) / len(scaled))
    titles = {"title": "Q-Q Residuals", "subtitle": formula, "x": "Theoretical quantiles", "y": "Scaled residuals"}
    return _scatter(expected, np.sort(scaled), 1, titles)


def effects_plot(effects: pd.DataFrame) -> p9.ggplot:
    """A panel for each effect. The groups are ordered by their first effect, and named if they are few."""
    parts: list[pd.DataFrame] = []
    names: dict[int, str] = {}
    for name, rows in effects.groupby("grpvar", sort=False):
        order = rows.drop_duplicates("grp").sort_values("condval")["grp"].to_numpy()
        order = order[np.unique(np.linspace(0, len(order) - 1, style.MOST_POINTS).round().astype(int))]
        places = pd.Series(np.arange(len(order)) + 2 * style.MOST_POINTS * len(parts), order)
        if len(order) <= _MOST_NAMED:
            names |= {place: style.plain(label, 20, 1) for label, place in places.items()}
        parts.append(rows.assign(place=rows["grp"].map(places), panel=rows["term"] + f" | {name}").dropna())
    frame = pd.concat(parts)
    frame["panel"] = style.in_order(frame["panel"], width=30)
    frame["low"], frame["high"] = (frame["condval"] + side * ndtri(0.975) * frame["condsd"] for side in (-1, 1))
    panels = len(frame["panel"].cat.categories)
    columns = style.panels_across(panels)
    plot = Plot(frame, p9.aes("condval", "place"))
    plot += p9.geom_vline(xintercept=0, color=style.MUTED, linetype="dashed")
    plot += p9.geom_segment(p9.aes(x="low", xend="high", yend="place"), color=style.LINE, alpha=0.5)
    plot += p9.geom_point(color=style.LINE, size=2 if names else 0.7)
    plot += p9.facet_wrap("panel", ncol=columns, scales="free")
    plot += p9.scale_y_continuous(breaks=list(names), labels=list(names.values()))
    plot += p9.scale_x_continuous(breaks=style.few_breaks)
    height = 1.2 + (5 if names else 3.6) * -(-panels // columns)
    titles = {"title": "Random effects", "x": "Conditional mode, with 95% interval", "y": "Group"}
    return style.titled(plot, titles, style.slide_theme(max(7, 3.5 * columns), min(height, 24)))
