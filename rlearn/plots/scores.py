"""Pictures of how well models predict."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.plots.distributions import scatter_plot
from rlearn.plots.figure import Plot
from rlearn.plots.style import (
    LINE,
    MUTED,
    colours,
    in_order,
    long_form,
    plain,
    slanted,
    slide_theme,
    tile_texts,
    titled,
)


def subtitled(plot: p9.ggplot, note: str) -> p9.ggplot:
    """The plot with a note, if there is one, under its title."""
    return plot + p9.labs(subtitle=plain(note, 60)) if note else plot


def confusion_plot(counts: pd.DataFrame, title: str) -> p9.ggplot:
    """Rows are predictions. The colour is each cell's share of its observed class."""
    size = len(counts)
    frame = long_form(counts / counts.sum().clip(1), "said", "truth", "share", width=20)
    frame["said"] = in_order(frame["said"], counts.index[::-1], 20)
    frame["text"] = [f"{count:g}" for count in counts.to_numpy().ravel()]
    plot = Plot(frame, p9.aes("truth", "said")) + p9.geom_tile(p9.aes(fill="share"), color="#DDDDDD")
    if size <= 25:
        plot += tile_texts(frame, frame["share"] > 0.6, size=14 if size < 7 else 9)
    plot += [p9.scale_fill_gradient("white", LINE, limits=(0, 1)), p9.coord_fixed(expand=False)]
    side = min(14, max(4.8, 1.5 + 0.42 * size))
    theme = slide_theme(side + 1.7, side, ["panel_grid_major"], **slanted(frame["truth"].cat.categories, 40))
    titles = {"title": title, "x": "Observed", "y": "Predicted", "fill": "Share of the observed class"}
    return titled(plot, titles, theme)


def threshold_plot(tables: Mapping[str, pd.DataFrame], precision: bool, subtitle: str) -> p9.ggplot:
    """ROC or precision-recall curves, over the dashed line of guessing."""
    lines = []
    for name, table in tables.items():
        table = table.iloc[np.unique(np.linspace(0, len(table) - 1, 3000).astype(int))]
        if precision:  # steps, since precision does not change linearly between thresholds
            x = table["sensitivity"].repeat(2).to_numpy()[1:]
            y = table["precision"].ffill().repeat(2).to_numpy()[:-1]
        else:
            x, y = 1 - table["specificity"], table["sensitivity"]
        lines.append(pd.DataFrame({"x": x, "y": y, "curve": name}))
    frame = pd.concat(lines, ignore_index=True)
    chance = {table["precision"].iloc[0] for table in tables.values()}
    plot = Plot(frame.assign(curve=in_order(frame["curve"])), p9.aes("x", "y", color="curve"))
    if precision:
        titles = {"title": "Precision-recall", "x": "Recall", "y": "Precision", "color": "Average precision"}
        if len(chance) == 1:
            plot += p9.geom_abline(intercept=chance.pop(), slope=0, linetype="dashed", color=MUTED)
    else:
        titles = {"title": "ROC", "color": "Area under the curve"}
        titles |= {"x": "False positive rate (1 - specificity)", "y": "True positive rate (sensitivity)"}
        plot += p9.geom_abline(intercept=0, slope=1, linetype="dashed", color=MUTED)
    plot += [p9.geom_path(size=1), p9.scale_color_manual(colours(len(tables)))]
    plot += p9.coord_fixed(xlim=(0, 1), ylim=(0, 1))
    return titled(plot + p9.labs(subtitle=plain(subtitle, 50)), titles, slide_theme(7.5, 5.2))


def fold_plot(scores: pd.DataFrame, metric: str, title: str) -> p9.ggplot:
    """For each column, its score in each fold, and their mean with one standard error on either side."""
    order = scores.columns[::-1]
    points = long_form(scores, "fold", "model", "score")
    points["model"] = in_order(np.tile(scores.columns, len(scores)), order, 36)
    means = pd.DataFrame({"score": scores.mean().to_numpy(), "error": scores.sem().fillna(0).to_numpy()})
    means["model"] = in_order(scores.columns, order, 36)
    plot = Plot(means, p9.aes("score", "model"))
    spread = p9.position_jitter(0, 0.15, random_state=1)  # plotnine takes 0 for no seed
    plot += p9.geom_point(data=points.dropna(), color=MUTED, alpha=0.5, stroke=0, size=2.2, position=spread)
    plot += p9.geom_segment(p9.aes(x="score - error", xend="score + error", yend="model"), color=LINE, size=1.3)
    plot += p9.geom_point(color=LINE, size=3.5)
    plot += p9.labs(caption="Grey: each fold. Blue: the mean, with one standard error.")
    return titled(plot, {"title": title, "x": metric, "y": ""}, slide_theme(7, max(3, 1.6 + 0.45 * len(order))))


def score_plot(scores: pd.Series, title: str) -> p9.ggplot:
    """One score of each model."""
    frame = pd.DataFrame({"score": scores.to_numpy(), "model": in_order(scores.index, scores.index[::-1], 36)})
    plot = Plot(frame, p9.aes("score", "model")) + p9.geom_point(color=LINE, size=3.5)
    return titled(plot, {"title": title, "x": scores.name, "y": ""}, slide_theme(7, max(3, 1.6 + 0.45 * len(frame))))


def calibration_plot(bins: pd.DataFrame, subtitle: str) -> p9.ggplot:
    """For each curve and bin, the observed share with its interval, against the mean predicted probability."""
    bins = bins.assign(curve=in_order(bins["curve"], width=24))
    count = len(bins["curve"].cat.categories)
    plot = Plot(bins, p9.aes("predicted", "observed", color="curve"))
    plot += p9.geom_abline(intercept=0, slope=1, linetype="dashed", color=MUTED)
    plot += p9.geom_linerange(p9.aes(ymin="low", ymax="high"), alpha=0.45, size=0.7, show_legend=False)
    if bins["curve"].duplicated().any():
        plot += p9.geom_line(size=1, show_legend=count > 1)
    plot += p9.geom_point(size=2.5, show_legend=count > 1)
    plot += [p9.scale_color_manual(colours(count)), p9.coord_fixed(xlim=(0, 1), ylim=(0, 1))]
    titles = {"title": "Calibration", "subtitle": subtitle, "x": "Predicted probability", "y": "Observed share"}
    titles |= {"color": "", "caption": "Bars: 95% confidence intervals."}
    return titled(plot, titles, slide_theme(7.5 if count > 1 else 5.6, 5.2))


def agreement_plot(table: pd.DataFrame) -> p9.ggplot:
    """Observed against predicted values, over the line of perfect prediction."""
    titles = {"title": "Predictions on the test rows", "x": "Predicted", "y": "Observed"}
    plot = scatter_plot(table["predicted"].to_numpy(float), table["observed"].to_numpy(float), titles)
    return plot + p9.geom_abline(intercept=0, slope=1, linetype="dashed", color=MUTED)
