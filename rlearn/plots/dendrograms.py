"""Dendrograms, alone and beside a heat map."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arrays import Floats, Integers
from rlearn.plots.figure import Plot
from rlearn.plots.style import ACCENT, INK, LINE, colours, plain, slide_theme, titled

_MOST_LEAVES, _LEAVES_OF_A_TOP = 200, 60


def _layout(merge: Integers, height: Floats, codes: Integers, leaves: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The segments of the last `leaves - 1` merges, and each tip's first row and size. Mixed branches have code -1."""
    count = len(merge) + 1
    nodes = np.where(merge < 0, -merge - 1, merge + count - 1).tolist()
    code, size, row, top = codes.tolist(), [1] * count, list(range(count)), [0.0] * count + height.tolist()
    for left, right in nodes:
        code.append(code[left] if code[left] == code[right] else -1)
        size.append(size[left] + size[right])
        row.append(row[left])
    tips, waiting = [], [2 * count - 2]
    while waiting:
        node = waiting.pop()
        if node < 2 * count - leaves:
            tips.append(node)
        else:
            waiting += nodes[node - count][::-1]
    x, lines = {node: float(place) for place, node in enumerate(tips)}, []
    for node in tips:
        top[node] = 0
    for node, (left, right) in list(enumerate(nodes, count))[count - leaves :]:
        x[node] = (x[left] + x[right]) / 2
        lines += [(x[side], x[side], top[side], top[node], code[side]) for side in (left, right)]
        lines.append((x[left], x[right], top[node], top[node], code[node]))
    ends = pd.DataFrame([(row[node], size[node]) for node in tips], columns=["row", "size"])
    return pd.DataFrame(lines, columns=["x", "xend", "y", "yend", "code"]), ends


def dendrogram_plot(
    merge: Integers, height: Floats, codes: Integers, names: Sequence[str] | None, title: str
) -> p9.ggplot:
    count, k = len(codes), int(codes.max()) + 1
    leaves = count if count <= _MOST_LEAVES else _LEAVES_OF_A_TOP
    lines, tips = _layout(merge, height, codes if k > 1 else codes - 1, leaves)
    labels = [f"({size:,})" if size > 1 else "" for size in tips["size"]]
    if names is not None:
        labels = [label or plain(names[row], 24, 1) for label, row in zip(labels, tips["row"], strict=True)]
    lines["cluster"] = pd.Categorical((lines["code"] + 1).where(lines["code"] >= 0), range(1, k + 1))
    segments = p9.aes("x", "y", xend="xend", yend="yend")
    plot = Plot(lines, segments) + p9.geom_segment(data=lines[lines["code"] < 0], color=INK, size=0.5)
    if (lines["code"] >= 0).any():
        plot += p9.geom_segment(p9.aes(color="cluster"), lines.dropna(), size=0.6, show_legend=k <= 12)
        plot += p9.scale_color_manual(colours(k), drop=False)
    note = f"The top of a tree of {count:,} rows. Brackets count the rows of a branch." if leaves < count else None
    plot += p9.scale_x_continuous(breaks=range(leaves), labels=labels, expand=(0, 1))
    width = min(18, max(7, 1.5 + 0.15 * leaves))
    text = p9.element_text(angle=90, size=min(10, 58 * (width - 1.5) / leaves), ha="center", va="top")
    theme = slide_theme(width, max(5.2, width / 2.6), ("axis_ticks_x", "panel_grid_major_x"), axis_text_x=text)
    return titled(plot, {"title": title, "x": "", "y": "Height", "color": "Cluster", "caption": note}, theme)


def heatmap_plot(
    table: pd.DataFrame, *trees: tuple[Integers, Floats] | None, centred: bool, title: str | None
) -> p9.ggplot:
    """`trees` are those of the rows and of the columns, drawn to the right and on top. None keeps the order."""
    (height, width), branches, orders = table.shape, [], []
    for tree, count, across in zip(trees, (height, width), (width, height), strict=True):
        if tree is None:
            branches.append(pd.DataFrame(columns=["x", "xend", "y", "yend", "code"], dtype=float))
            orders.append(np.arange(count))
            continue
        merge, heights = tree
        lines, tips = _layout(merge, heights, np.zeros(count, int), count)
        lines[["y", "yend"]] = across - 0.5 + lines[["y", "yend"]] / (heights.max() or 1) * 0.2 * across
        branches.append(lines)
        orders.append(tips["row"].to_numpy())
    branches[0].columns = ["y", "yend", "x", "xend", "code"]
    table = table.iloc[orders[0], orders[1]]
    y, x = np.divmod(np.arange(table.size), width)
    plot = Plot(pd.DataFrame({"x": x, "y": y, "value": table.to_numpy().ravel()}), p9.aes("x", "y"))
    plot += p9.geom_raster(p9.aes(fill="value"))
    plot += p9.geom_segment(p9.aes(xend="xend", yend="yend"), pd.concat(branches), color=INK, size=0.4)
    plot += p9.scale_fill_gradient2(LINE, "white", ACCENT) if centred else p9.scale_fill_gradient("white", LINE)
    for scale, names in ((p9.scale_y_continuous, table.index), (p9.scale_x_continuous, table.columns)):
        shown = [plain(name, 22, 1) for name in names] if len(names) <= 80 else []
        plot += scale(breaks=range(len(shown)), labels=shown, expand=(0.005, 0))
    texts = {"axis_text_x": p9.element_text(angle=90, size=9), "axis_text_y": p9.element_text(size=9)}
    wide, high = (max(6, 2.5 + 0.16 * count) if count <= 80 else 8 for count in (width, height))
    theme = slide_theme(wide + 1.5, high, ("panel_grid_major", "panel_border", "axis_ticks"), **texts)
    return titled(plot, {"title": title, "x": "", "y": "", "fill": "z-score" if centred else "Value"}, theme)
