"""The coefficient path and the cross-validation curve of a penalised model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arrays import Floats, Integers
from rlearn.plots.figure import Plot
from rlearn.plots.style import ACCENT, INK, PALETTE, in_order, slide_theme

_MOST_LABELS, _MOST_CURVES = 12, 300
_COLOURS = (*PALETTE[:6], INK)


def path_plot(
    along: Floats,
    slopes: Floats,
    names: Sequence[str],
    panels: Sequence[str] | None,
    axis: str,
    title: str,
    label: bool,
    marked: float | None,
) -> p9.ggplot:
    """`slopes` is steps x panels x variables. The largest curves are coloured, and named at the unpenalised end."""
    slopes, along = slopes[np.isfinite(along)], along[np.isfinite(along)]
    sizes = np.abs(slopes).max(axis=(0, 1))
    ranked = np.argsort(-sizes, kind="stable")[: max(min(np.count_nonzero(sizes), _MOST_CURVES), 1)]
    rows = -(-slopes.shape[1] // 3)
    named = ranked[: _MOST_LABELS if rows == 1 else 6]
    colour = np.full(len(ranked), "#BBBBBB")
    colour[: len(named)] = np.resize(_COLOURS, len(named))
    step, panel, rank = np.indices((*slopes.shape[:2], len(ranked))).reshape(3, -1)
    titles = in_order(panels or [""], width=24)
    curves = {"x": along[step], "y": slopes[step, panel, ranked[rank]], "curve": -rank, "colour": colour[rank]}
    picture = (
        Plot(pd.DataFrame(curves | {"panel": titles[panel]}), p9.aes("x", "y", colour="colour"))
        + p9.geom_line(p9.aes(group="curve"), size=0.8)
        + p9.scale_colour_identity()
        + p9.labs(x=axis, y="Coefficient", title=title)
        + slide_theme(10 if panels else 7, 4.8 if rows == 1 else min(3 * rows, 24))
    )
    if label:
        texts = np.array(in_order([names[j] for j in named], width=16))
        reach, gap = along[-1] - along[0], (np.ptp(np.append(slopes, 0)) or 1) / (20 if rows == 1 else 12)
        ends = slopes[-1][:, named]
        panel, rank = np.nonzero(np.abs(slopes[:, :, named]).max(axis=0))
        heights = np.concatenate([_spread_out(ends[k, rank[panel == k]], gap) for k in range(len(ends))])
        tags = pd.DataFrame({"y": heights, "end": ends[panel, rank], "text": texts[rank], "colour": colour[rank]})
        tags = tags.assign(panel=titles[panel], x=along[-1] + 0.05 * reach, start=along[-1])
        room = 0.08 + max(map(len, texts)) * (0.055 if panels else 0.022)
        picture += p9.geom_segment(p9.aes(xend="start", yend="end"), tags, size=0.3)
        picture += p9.geom_text(p9.aes(label="text"), tags, ha="left" if reach > 0 else "right", size=10)
        picture += p9.expand_limits(x=[along[-1] + room * reach])
    if marked is not None:
        picture += p9.geom_vline(xintercept=marked, linetype="dashed", colour=INK)
        picture += p9.labs(subtitle=f"The dashed line is the model's lambda, {np.exp(marked):.4g}")
    if np.count_nonzero(sizes) > _MOST_CURVES:
        picture += p9.labs(caption=f"The {_MOST_CURVES} largest coefficients are drawn.")
    return picture + p9.facet_wrap("panel", nrow=rows) if panels else picture


def _spread_out(heights: Floats, gap: float) -> Floats:
    """The nearest heights that keep their order and lie `gap` apart."""
    from scipy.optimize import isotonic_regression

    order, steps, spread = np.argsort(heights), gap * np.arange(len(heights)), heights.copy()
    if len(heights):
        spread[order] = isotonic_regression(heights[order] - steps).x + steps
    return spread


def validation_plot(
    along: Floats, mean: Floats, error: Floats, nonzero: Integers, chosen: Sequence[int], measure: str, title: str
) -> p9.ggplot:
    """`chosen` holds the positions of lambda.min and lambda.1se. The top row counts the nonzero coefficients."""
    points = pd.DataFrame({"x": along, "y": mean, "low": mean - error, "high": mean + error, "count": nonzero}).dropna()
    top = points["high"].max() + 0.07 * (points["high"].max() - points["low"].min())
    counts = points.iloc[np.unique(np.linspace(0, len(points) - 1, 12).round().astype(int))].assign(y=top)
    rules = [f"lambda.{rule} = {np.exp(along[at]):.4g}" for rule, at in zip(("min", "1se"), chosen, strict=True)]
    marks = pd.DataFrame({"x": along[list(chosen)], "rule": in_order(rules)}).dropna()
    return (
        Plot(points, p9.aes("x", "y"))
        + p9.geom_linerange(p9.aes(ymin="low", ymax="high"), colour="#AAAAAA")
        + p9.geom_vline(p9.aes(xintercept="x", linetype="rule"), marks, colour=INK)
        + p9.geom_point(colour=ACCENT, size=1.6)
        + p9.geom_label(p9.aes(label="count"), counts, size=9, label_size=0, colour="#555555")
        + p9.scale_linetype_manual(values=["dashed", "dotted"])
        + p9.labs(x="log(lambda)", y=measure, title=title, subtitle="Along the top: the number of nonzero coefficients")
        + slide_theme(legend_position="bottom", legend_title=p9.element_blank())
    )
