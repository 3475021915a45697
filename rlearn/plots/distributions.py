"""Charts of one or two variables: histograms, box plots, bars, pies and scatter plots."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arrays import Floats, tukey_box
from rlearn.plots import style
from rlearn.plots.figure import Plot
from rlearn.plots.style import BARE, INK, LINE, Titles, colours, in_order, plain, slanted, slide_theme, titled

_FILL = "#9ECAE1"


def histogram_plot(bins: pd.DataFrame, titles: Titles, shared_axes: bool) -> p9.ggplot:
    """`bins` has left, right, height and panel."""
    bins = bins.assign(panel=in_order(bins["panel"], width=26))
    plot = Plot(bins)
    plot += p9.geom_rect(p9.aes(xmin="left", xmax="right", ymin=0, ymax="height"), fill=_FILL, color=INK, size=0.3)
    count = len(bins["panel"].cat.categories)
    if count == 1:
        return titled(plot, titles)
    across = 1 if shared_axes and count <= 4 else min(4, int(np.ceil(np.sqrt(count))))
    plot += p9.facet_wrap("panel", ncol=across, scales="fixed" if shared_axes else "free")
    if across > 1:
        plot += p9.scale_x_continuous(breaks=style.few_breaks)
    return titled(plot, titles, slide_theme(max(7, 2.8 * across), max(4.8, 0.8 + 1.9 * np.ceil(count / across))))


def box_plot(samples: Mapping[str, Floats], titles: Titles, horizontal: bool) -> p9.ggplot:
    """Tukey's boxes, from hinges as in R: whiskers reach the last values within 1.5 box lengths."""
    boxes, outliers = [], []
    for label, x in samples.items():
        five, beyond = tukey_box(x)
        boxes.append((label, *five))
        far = np.unique(beyond)
        outliers.append(pd.DataFrame({"group": label, "y": far[style.thinned(far, most=300)]}))
    frame = pd.DataFrame(boxes, columns=["group", "ymin", "lower", "middle", "upper", "ymax"])
    points = pd.concat(outliers)
    order = list(samples)[:: -1 if horizontal else 1]
    frame["group"], points["group"] = (in_order(part["group"], order, width=24) for part in (frame, points))
    mapping = p9.aes("group", **{name: name for name in frame.columns[1:]})
    plot = Plot(frame) + p9.geom_boxplot(mapping, stat="identity", fill=_FILL, width=0.6)
    if len(points):
        plot += p9.geom_point(p9.aes("group", "y"), points, fill="none", color=INK, size=2)
    return _with_groups(plot, frame["group"], titles, horizontal)


def _with_groups(plot: p9.ggplot, groups: pd.Series, titles: Titles, horizontal: bool) -> p9.ggplot:
    labels = groups.cat.categories
    if horizontal:
        return titled(plot + p9.coord_flip(), titles, slide_theme(7, max(3.5, 1.2 + 0.25 * len(labels))))
    return titled(plot, titles, slide_theme(max(7, 0.22 * len(labels)), **slanted(labels)))


def bar_plot(heights: pd.DataFrame, titles: Titles, beside: bool, horizontal: bool) -> p9.ggplot:
    """A bar for each column; several rows are stacked, or set side by side."""
    frame = pd.DataFrame({"height": heights.to_numpy().ravel()})
    frame["group"] = in_order(np.tile(heights.columns, len(heights)), heights.columns[:: -1 if horizontal else 1], 24)
    frame["part"] = in_order(np.repeat(heights.index, heights.shape[1]), width=24)
    plot = Plot(frame, p9.aes("group", "height"))
    if len(heights) == 1:
        plot += p9.geom_col(fill=LINE, width=0.75)
    else:
        plot += p9.geom_col(p9.aes(fill="part"), position="dodge" if beside else "stack", width=0.75)
        plot += p9.scale_fill_manual(colours(len(heights)))
    return _with_groups(plot, frame["group"], titles, horizontal)


def pie_plot(sizes: pd.Series, title: str | None) -> p9.ggplot:
    """plotnine has no polar coordinates, so slices are polygons. The legend gives each share."""
    shares = sizes.to_numpy() / sizes.sum()
    ends = np.pi / 2 - 2 * np.pi * np.append(0, np.cumsum(shares))
    names = [f"{plain(label, 28, 1)} ({share:.1%})" for label, share in zip(sizes.index, shares, strict=True)]
    arcs = [np.linspace(ends[i], ends[i + 1], 3 + int(200 * share)) for i, share in enumerate(shares)]
    slices = pd.concat(
        pd.DataFrame({"x": np.append(0, np.cos(arc)), "y": np.append(0, np.sin(arc)), "slice": str(i).zfill(3)})
        for i, arc in enumerate(arcs)
    )
    large = shares >= 0.05
    middle = ((ends[:-1] + ends[1:]) / 2)[large]
    texts = [f"{share:.0%}" for share in shares[large]]
    labels = pd.DataFrame({"x": 0.65 * np.cos(middle), "y": 0.65 * np.sin(middle), "text": texts})
    plot = (
        Plot(slices, p9.aes("x", "y"))
        + p9.geom_polygon(p9.aes(fill="slice"), color="white", size=0.8)
        + p9.geom_label(p9.aes(label="text"), labels, size=10, label_size=0, alpha=0.85)
        + p9.scale_fill_manual(colours(len(shares)), labels=names)
        + p9.coord_fixed()
    )
    return titled(plot, {"title": title, "fill": ""}, slide_theme(blank=BARE))


def scatter_plot(x: Floats, y: Floats, titles: Titles) -> p9.ggplot:
    drawn = style.thinned(x, y)
    plot = Plot(pd.DataFrame({"x": x[drawn], "y": y[drawn]}), p9.aes("x", "y"))
    plot += p9.geom_point(color=INK, alpha=style.point_alpha(len(x)), stroke=0, size=2.2)
    return titled(plot, {"caption": style.thinning_note(len(x)), **titles})
