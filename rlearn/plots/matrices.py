"""Charts of every pair of variables: scatter plots and heat maps."""

import itertools

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.plots import style
from rlearn.plots.figure import Plot
from rlearn.plots.style import ACCENT, INK, LINE, colours, few_breaks, in_order, long_form, slide_theme, titled

_MOST_POINTS = 1500


def pairs_plot(frame: pd.DataFrame, groups: pd.Series | None, title: str | None) -> p9.ggplot:
    """Each column against each other, with a histogram of each on the diagonal."""
    rows, count = style.evenly(len(frame), _MOST_POINTS), frame.shape[1]
    values, names = frame.to_numpy()[rows], in_order(frame.columns, width=max(8, 70 // count)).categories
    colour = {} if groups is None else {"group": in_order(groups.iloc[rows], groups.cat.categories, 24)}
    points = pd.concat(
        pd.DataFrame({"row": names[i], "column": names[j], "x": values[:, j], "y": values[:, i], **colour})
        for i, j in itertools.permutations(range(count), 2)
    ).dropna()
    bars = []
    for name, x in zip(names, values.T, strict=True):
        heights, edges = np.histogram(x[np.isfinite(x)], 12)
        top = edges[0] + heights / heights.max(initial=1) * (edges[-1] - edges[0])
        bar = pd.DataFrame({"a": edges[:-1], "b": edges[1:], "c": edges[0], "d": top})
        bars.append(bar.assign(row=name, column=name))
    diagonal = pd.concat(bars)
    for part, side in itertools.product((points, diagonal), ("row", "column")):
        part[side] = pd.Categorical(part[side], names)
    dots = {"alpha": style.point_alpha(len(rows)), "stroke": 0, "size": 2 if count < 6 else 1.3}
    plot = Plot(points) + p9.facet_grid("row", "column", scales="free")
    plot += p9.geom_rect(
        p9.aes(xmin="a", xmax="b", ymin="c", ymax="d"), diagonal, fill="#BBBBBB", color="white", size=0.2
    )
    plot += [p9.scale_x_continuous(breaks=few_breaks), p9.scale_y_continuous(breaks=few_breaks)]
    if len(rows) < len(frame):
        plot += p9.labs(caption=f"A sample of {len(rows):,} of the {len(frame):,} rows.")
    if groups is None:
        plot += p9.geom_point(p9.aes("x", "y"), color=INK, **dots)
    else:
        plot += p9.geom_point(p9.aes("x", "y", color="group"), **dots)
        plot += p9.scale_color_manual(colours(len(groups.cat.categories)))
        plot += p9.guides(color=p9.guide_legend(override_aes={"size": 3, "alpha": 1}))
    side = max(6.5, 1.15 * count)
    small = {"axis_text": p9.element_text(size=8), "strip_text": p9.element_text(size=9)}
    titles = {"title": title, "x": "", "y": "", "color": None if groups is None else groups.name or ""}
    return titled(plot, titles, slide_theme(side + 1.3 * (groups is not None), side, **small))


def correlation_plot(matrix: pd.DataFrame, title: str | None) -> p9.ggplot:
    """Tiles from orange (-1) to blue (1), with the numbers on them while they fit."""
    width = matrix.shape[1]
    frame = long_form(matrix, "row", "column", "r", width=22)
    frame["row"] = in_order(frame["row"], matrix.index[::-1], 22)
    plot = (
        Plot(frame, p9.aes("column", "row"))
        + p9.geom_tile(p9.aes(fill="r"), color="white" if width <= 40 else "none")
        + p9.scale_fill_gradient2(ACCENT, "white", LINE, limits=(-1, 1), na_value="#DDDDDD")
        + p9.coord_fixed(expand=False)
    )
    if max(matrix.shape) <= 16:
        shown = frame.dropna()
        texts = [f"{r + 0:.2f}" for r in shown["r"].round(2)]
        plot += style.tile_texts(shown.assign(text=texts), shown["r"].abs() > 0.7, size=9)
    side = min(14, max(5, 1.8 + (0.45 if max(matrix.shape) <= 16 else 0.2) * max(matrix.shape)))
    labels = style.slanted(frame["column"].cat.categories, 40) if width <= 60 else {"axis_text": p9.element_blank()}
    theme = slide_theme(side + 1.2, side, ("panel_grid_major", "axis_ticks"), **labels)
    return titled(plot, {"title": title, "x": "", "y": "", "fill": "r"}, theme)
