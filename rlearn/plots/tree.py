"""A decision tree as boxes and branches."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotnine as p9
from matplotlib.colors import to_hex, to_rgb

from rlearn.errors import LimitError
from rlearn.plots.figure import Plot
from rlearn.plots.style import BARE, INK, LINE, MUTED, colours, in_order, plain, slide_theme

MAX_LEAVES = 128
_FONT = 9
# The width of a character and the height of a line at that size, and the room around a box, in inches.
_CHARACTER, _LINE, _PADDING, _GAP = 0.073, 0.15, 0.06, 0.1


@dataclass(frozen=True)
class TreeNode:
    """`lines` fill the box. An inner node has the `question` whose yes leads to its first child.

    `group` is the position of the predicted class, and `strength`, from 0 to 1, the depth of the colour.
    """

    lines: Sequence[str]
    group: int
    strength: float
    question: str = ""
    children: Sequence["TreeNode"] = ()


@dataclass
class _Placed:
    node: TreeNode
    depth: int
    question: list[str]
    parent: "_Placed | None"
    x: float = 0

    @property
    def box_width(self) -> float:
        return _CHARACTER * max(map(len, self.node.lines)) + 2 * _PADDING

    @property
    def width(self) -> float:
        return max(self.box_width, _CHARACTER * 1.1 * max(map(len, self.question), default=0))


def _arrange(placed: _Placed) -> tuple[list[_Placed], dict[int, tuple[float, float]]]:
    """Reingold and Tilford's layout: a subtree's nodes, and its extent at each depth. Subtrees slide together."""
    half = (placed.width + _GAP) / 2
    if not placed.node.children:
        return [placed], {placed.depth: (-half, half)}
    (left, left_edges), (right, right_edges) = (
        _arrange(_Placed(child, placed.depth + 1, _wrapped(child.question), placed)) for child in placed.node.children
    )
    shift = max(left_edges[depth][1] - right_edges[depth][0] for depth in left_edges.keys() & right_edges.keys()) / 2
    edges = {placed.depth: (-half, half)}
    for nodes, extents, by in ((left, left_edges, -shift), (right, right_edges, shift)):
        for node in nodes:
            node.x += by
        for depth, (low, high) in extents.items():
            known = edges.get(depth, (np.inf, -np.inf))
            edges[depth] = min(known[0], low + by), max(known[1], high + by)
    return [placed, *left, *right], edges


def _wrapped(question: str) -> list[str]:
    lines = textwrap.wrap(question.replace(",", ",\v"), 22, max_lines=4, placeholder=" …", replace_whitespace=False)
    return [line.replace("\v", "") for line in lines]


def _leaf_count(node: TreeNode) -> int:
    return sum(map(_leaf_count, node.children)) or 1


def _tint(colour: str, strength: float) -> str:
    return to_hex(1 - (0.12 + 0.53 * strength) * (1 - np.array(to_rgb(colour))))


def tree_plot(root: TreeNode, classes: Sequence[str] = (), title: str | None = None) -> p9.ggplot:
    """The figure grows with the tree, so that the text keeps its size. `classes` is empty for a regression."""
    if (leaves := _leaf_count(root)) > MAX_LEAVES:
        raise LimitError(f"The tree has {leaves:,} leaves; more than {MAX_LEAVES} cannot be read. Prune it first.")
    nodes, edges = _arrange(_Placed(root, 0, _wrapped(root.question), None))
    box = _LINE * max(len(placed.node.lines) for placed in nodes) + 2 * _PADDING
    asked = [max(len(p.question) for p in nodes if p.depth == depth) * _LINE + 0.08 for depth in range(len(edges))]
    tops = -np.cumsum([0, *(box + height + 0.3 for height in asked)])
    palette = colours(len(classes)) if classes else [LINE]
    boxes = pd.DataFrame(
        {
            "x": placed.x,
            "half": placed.box_width / 2,
            "top": tops[placed.depth],
            "bottom": tops[placed.depth] - box,
            "text": "\n".join(placed.node.lines),
            "question": "\n".join(placed.question),
            "tint": _tint(palette[placed.node.group], placed.node.strength),
            "group": placed.node.group,
        }
        for placed in nodes
    )
    low, high = min(e[0] for e in edges.values()), max(e[1] for e in edges.values())
    bottom = tops[-2] - box - 0.05
    # A small tree is drawn larger, and a huge one smaller, than the layout's own scale.
    zoom = min(max(1, min(1.6, 6.5 / (high - low), 4.5 / -bottom)), 23.5 / (high - low), 23 / -bottom)
    font = _FONT * zoom
    plot = Plot(boxes)
    if root.children:
        paths = []
        for number, placed in enumerate(nodes[1:]):
            assert placed.parent is not None
            fork = tops[placed.depth] + 0.22
            start = tops[placed.depth - 1] - box - len(placed.parent.question) * _LINE - 0.07
            paths += [(number, placed.parent.x, y) for y in (start, fork)]
            paths += [(number, placed.x, y) for y in (fork, fork - 0.22)]
        first, second = (placed for placed in nodes if placed.depth == 1)
        answers = pd.DataFrame({"x": [first.x - 0.05, second.x + 0.05], "y": tops[1] + 0.12, "text": ["yes", "no"]})
        branches = pd.DataFrame(paths, columns=["branch", "x", "y"])
        plot += p9.geom_path(p9.aes("x", "y", group="branch"), branches, color=MUTED)
        words = p9.aes("x", "y", label="text")
        plot += p9.geom_text(words, answers, ha=["right", "left"], size=font, fontstyle="italic")
        plot += p9.geom_text(p9.aes("x", "bottom - 0.05", label="question"), va="top", size=font, fontweight="bold")
    sides = p9.aes(xmin="x - half", xmax="x + half", ymin="bottom", ymax="top", fill="tint")
    plot = plot + p9.geom_rect(sides, color=INK, size=0.4) + p9.scale_fill_identity()
    plot += p9.geom_text(p9.aes("x", "(top + bottom) / 2", label="text"), size=font, lineheight=1.15)
    if classes:
        key = pd.DataFrame({"x": 0, "y": -box / 2, "name": in_order(classes, width=20)})
        plot += [p9.geom_point(p9.aes("x", "y", color="name"), key, alpha=0, shape="s"), p9.scale_color_manual(palette)]
        legend = p9.guide_legend(override_aes={"alpha": 0.7, "size": 5}, nrow=1 + (len(classes) - 1) // 6)
        plot += p9.guides(color=legend)
    width = max(5.5, (high - low) * zoom + 0.3)
    spare = ((width - 0.3) / zoom - (high - low)) / 2
    height = -bottom * zoom + 0.35 + 0.5 * bool(classes) + 0.35 * bool(title)
    blank = (*BARE, "legend_title", "legend_key")
    theme = slide_theme(width, height, blank, legend_position="bottom", plot_margin=0.1 / width)
    view = p9.coord_cartesian((low - spare, high + spare), (bottom, 0.05), expand=False)
    return plot + view + p9.labs(title=None if title is None else plain(title, 70)) + theme
