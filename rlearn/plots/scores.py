"""Pictures of how well models predict."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.plots.distributions import scatter_plot, slanted, titled
from rlearn.plots.figure import Plot
from rlearn.plots.style import INK, LINE, MUTED, colours, in_order, plain, slide_theme


def subtitled(plot: p9.ggplot, note: str) -> p9.ggplot:
    """The plot with a note, if there is one, under its title."""
    return plot + p9.labs(subtitle=plain(note, 60)) if note else plot


def confusion_plot(counts: pd.DataFrame, title: str) -> p9.ggplot:
    """Rows are predictions. The colour is each cell's share of its observed class."""
    size, values = len(counts), counts.to_numpy()
    frame = pd.DataFrame(
        {"text": [f"{count:g}" for count in values.ravel()], "share": (values / values.sum(axis=0).clip(1)).ravel()}
    )
    frame["said"] = in_order(counts.index.repeat(size), counts.index[::-1], 20)
    frame["truth"] = in_order(np.tile(counts.columns, size), width=20)
    plot = Plot(frame, p9.aes("truth", "said")) + p9.geom_tile(p9.aes(fill="share"), color="#DDDDDD")
    if size <= 25:
        inks = frame.assign(ink=np.where(frame["share"] > 0.6, "white", INK))
        plot = (
            plot
            + p9.geom_text(p9.aes(label="text", color="ink"), inks, size=14 if size < 7 else 9)
            + p9.scale_color_identity()
        )
    plot = plot + p9.scale_fill_gradient("white", LINE, limits=(0, 1)) + p9.coord_fixed(expand=False)
    side = min(14, max(4.8, 1.5 + 0.42 * size))
    theme = slide_theme(
        side + 1.7, side, panel_grid_major=p9.element_blank(), **slanted(frame["truth"].cat.categories, 40)
    )
    return titled(
        plot, {"title": title, "x": "Observed", "y": "Predicted", "fill": "Share of the observed class"}, theme
    )


def threshold_plot(tables: Mapping[str, pd.DataFrame], precision: bool, subtitle: str) -> p9.ggplot:
    """ROC or precision-recall curves, over the dashed line of guessing."""
    lines = []
    for name, table in tables.items():
        table = table.iloc[np.unique(np.linspace(0, len(table) - 1, 3000).astype(int))]
        x, y = (
            (table["sensitivity"], table["precision"].ffill())
            if precision
            else (1 - table["specificity"], table["sensitivity"])
        )
        if precision:  # steps, since precision does not change linearly between thresholds
            x, y = x.repeat(2).to_numpy()[1:], y.repeat(2).to_numpy()[:-1]
        lines.append(pd.DataFrame({"x": x, "y": y, "curve": name}))
    frame = pd.concat(lines, ignore_index=True)
    chance = {table["precision"].iloc[0] for table in tables.values()}
    plot = Plot(frame.assign(curve=in_order(frame["curve"])), p9.aes("x", "y", color="curve"))
    if not precision or len(chance) == 1:
        plot += p9.geom_abline(
            intercept=chance.pop() if precision else 0, slope=int(not precision), linetype="dashed", color=MUTED
        )
    plot = (
        plot
        + p9.geom_path(size=1)
        + p9.scale_color_manual(colours(len(tables)))
        + p9.coord_fixed(xlim=(0, 1), ylim=(0, 1))
    )
    names = (
        ("Precision-recall", "Recall", "Precision", "Average precision")
        if precision
        else (
            "ROC",
            "False positive rate (1 - specificity)",
            "True positive rate (sensitivity)",
            "Area under the curve",
        )
    )
    return titled(
        plot + p9.labs(subtitle=plain(subtitle, 50)),
        dict(zip(("title", "x", "y", "color"), names, strict=True)),
        slide_theme(7.5, 5.2),
    )


def fold_plot(scores: pd.DataFrame, metric: str, title: str) -> p9.ggplot:
    """For each column, its score in each fold, and their mean with one standard error on either side."""
    order = scores.columns[::-1]
    points = pd.DataFrame(
        {"score": scores.to_numpy().ravel(), "model": in_order(np.tile(scores.columns, len(scores)), order, 36)}
    )
    means = pd.DataFrame(
        {
            "score": scores.mean().to_numpy(),
            "error": scores.sem().fillna(0).to_numpy(),
            "model": in_order(scores.columns, order, 36),
        }
    )
    plot = Plot(means, p9.aes("score", "model"))
    plot += p9.geom_point(
        data=points.dropna(), color=MUTED, alpha=0.5, stroke=0, size=2.2, position=p9.position_jitter(0, 0.15, 0)
    )
    plot += p9.geom_segment(p9.aes(x="score - error", xend="score + error", yend="model"), color=LINE, size=1.3)
    plot = (
        plot
        + p9.geom_point(color=LINE, size=3.5)
        + p9.labs(caption="Grey: each fold. Blue: the mean, with one standard error.")
    )
    return titled(plot, {"title": title, "x": metric, "y": ""}, slide_theme(7, max(3, 1.6 + 0.45 * len(order))))


def agreement_plot(table: pd.DataFrame) -> p9.ggplot:
    """Observed against predicted values, over the line of perfect prediction."""
    titles = {"title": "Predictions on the test rows", "x": "Predicted", "y": "Observed"}
    plot = scatter_plot(table["predicted"].to_numpy(float), table["observed"].to_numpy(float), titles)
    return plot + p9.geom_abline(intercept=0, slope=1, linetype="dashed", color=MUTED)
