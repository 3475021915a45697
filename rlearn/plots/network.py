"""A network's diagram, and the perceptron's steps."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arrays import Floats
from rlearn.plots.figure import Plot
from rlearn.plots.style import (
    ACCENT,
    BARE,
    INK,
    LINE,
    colours,
    evenly,
    few_breaks,
    in_order,
    plain,
    slide_theme,
    titled,
)

_MOST_UNITS = 16


def network_plot(layers: Sequence[Floats], inputs: Sequence[str], outputs: Sequence[str]) -> p9.ggplot:
    """Each layer has a row for each unit, bias first. Width shows a weight's size, and colour its sign."""
    sizes = [len(inputs), *map(len, layers)]
    heights = [(min(size, _MOST_UNITS) - 1) / 2 - np.arange(min(size, _MOST_UNITS)) for size in sizes]
    units = pd.concat(pd.DataFrame({"x": depth, "y": y}) for depth, y in enumerate(heights))
    links = pd.DataFrame(
        (depth, start, depth + 1, end, layer[j, i + 1])
        for depth, layer in enumerate(layers)
        for i, start in enumerate(heights[depth])
        for j, end in enumerate(heights[depth + 1])
    ).set_axis(["x", "y", "xend", "yend", "weight"], axis=1)
    links = links.assign(size=links["weight"].abs(), sign=np.where(links["weight"] < 0, "negative", "positive"))
    plot = Plot(units, p9.aes("x", "y"))
    strokes = p9.aes(xend="xend", yend="yend", size="size", color="sign")
    plot += p9.geom_segment(strokes, links.sort_values("size"), alpha=0.6)
    plot += p9.geom_point(size=8, fill="white", color=INK, stroke=0.8)
    room = []
    for names, depth, side, direction in ((inputs, 0, "right", -1), (outputs, len(layers), "left", 1)):
        labels = [plain(name, 22, 1) for name in names[:_MOST_UNITS]]
        words = pd.DataFrame({"x": depth + direction * 0.11, "y": heights[depth], "text": labels})
        plot += p9.geom_text(p9.aes(label="text"), words, ha=side, size=10)
        room.append(0.15 + 0.045 * max(map(len, labels)))
    plot += p9.scale_size_continuous(range=(0.1, 2.2), guide=None)
    plot += p9.scale_color_manual({"negative": ACCENT, "positive": LINE})
    upright = units["y"].min() - 0.6, units["y"].max() + 0.6
    plot += p9.coord_cartesian((-room[0], len(layers) + room[1]), upright, expand=False)
    hidden = f"Biases, and units past {_MOST_UNITS}," if max(sizes) > _MOST_UNITS else "Biases"
    plot += p9.labs(caption=f"{hidden} are not drawn.")
    width = min(24, max(6, 1.3 + 2.1 * (len(layers) + sum(room))))
    theme = slide_theme(width, max(3.5, 1 + 0.42 * min(max(sizes), _MOST_UNITS)), BARE)
    return titled(plot, {"title": f"A {'-'.join(map(str, sizes))} network", "color": "Weight"}, theme)


def _view(points: Floats, normals: Floats, biases: Floats) -> Floats:
    """The lower and upper corners of a view of the points that also holds a stretch of each line."""
    low, high = points.min(axis=0), points.max(axis=0)
    for normal, bias in zip(normals, biases, strict=True):
        if normal.any():
            centre, towards = (low + high) / 2, np.sign(normal) * np.where(high > low, high - low, 1)
            nearest = centre - towards * (bias + normal @ centre) / (normal @ towards)
            low, high = np.minimum(low, nearest), np.maximum(high, nearest)
    pad = 0.1 * np.where(high > low, high - low, 1)
    return np.array([low - pad, high + pad])


def _halves(view: Floats, normal: Floats, bias: float) -> tuple[list[list[Floats]], list[Floats]]:
    """The corners of the view's part on each side of the line, and the ends of the line."""
    corners = np.column_stack([view[[0, 1, 1, 0], 0], view[[0, 0, 1, 1], 1]])
    scores = bias + corners @ normal
    sides: list[list[Floats]] = [[], []]
    ends = []
    for here, there in ((0, 1), (1, 2), (2, 3), (3, 0)):
        sides[int(scores[here] > 0)].append(corners[here])
        if (scores[here] > 0) != (scores[there] > 0):
            share = scores[here] / (scores[here] - scores[there])
            ends.append(corners[here] + share * (corners[there] - corners[here]))
            for side in sides:
                side.append(ends[-1])
    return sides, ends


def steps_plot(points: pd.DataFrame, steps: pd.DataFrame, names: Sequence[str]) -> p9.ggplot:
    """`points` has x, y and label. A step has a panel, the line b + u x + v y = 0, and its example's x and y."""
    normals, biases = steps[["u", "v"]].to_numpy(), steps["b"].to_numpy()
    view = _view(points[["x", "y"]].to_numpy(), normals, biases)
    points, steps = points.iloc[evenly(len(points), 1000)], steps.assign(panel=in_order(steps["panel"]))
    points = points.assign(label=in_order(points["label"], points["label"].cat.categories, 24))
    corners, ends = [], []
    for panel, bias, normal in zip(steps["panel"], biases, normals, strict=True):
        sides, line = _halves(view, normal, bias)
        ends += [(*end, panel) for end in line]
        for label, side in zip(points["label"].cat.categories, sides, strict=True):
            corners += [(*corner, panel, label) for corner in side]
    kinds = {"panel": steps["panel"].dtype}
    regions = pd.DataFrame(corners, columns=["x", "y", "panel", "label"]).astype(
        kinds | {"label": points["label"].dtype}
    )
    plot = Plot(points, p9.aes("x", "y", fill="label")) + p9.geom_polygon(data=regions, alpha=0.2, show_legend=False)
    if ends:
        lines = pd.DataFrame(ends, columns=["x", "y", "panel"]).astype(kinds)
        plot += p9.geom_path(p9.aes("x", "y"), lines, inherit_aes=False, size=0.8)
    plot = plot + p9.geom_point(size=2.2, stroke=0.2) + p9.geom_point(data=steps, fill="none", size=6.5, stroke=0.7)
    across = min(3, len(steps))
    plot += [p9.facet_wrap("panel", ncol=across), p9.scale_fill_manual(colours(2))]
    plot += [p9.scale_x_continuous(breaks=few_breaks), p9.scale_y_continuous(breaks=few_breaks)]
    plot += p9.coord_cartesian(expand=False)
    plot += p9.labs(caption="The ring marks the example that was just corrected for.")
    height = max(4.5, 1.2 + 2.2 * np.ceil(len(steps) / across))
    theme = slide_theme(max(6, 1.8 + 2.4 * across), height, ["panel_grid_major"])
    return titled(
        plot, {"title": "The perceptron, step by step", "x": names[0], "y": names[1], "fill": names[2]}, theme
    )
