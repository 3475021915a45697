"""A decision tree as boxes and branches."""

import re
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
_FORK = 0.22  # the drop from a fork to the nodes below it


@dataclass(frozen=True)
class TreeNode:
    """`lines` fill the box, if there is one. `heading` stands above it, and `question` below.

    `group` is the position of the predicted class, and `strength`, from 0 to 1, the depth of the colour.
    A box without a `group` is white.
    """

    lines: Sequence[str]
    group: int | None
    strength: float
    question: str = ""
    children: Sequence["TreeNode"] = ()
    heading: str = ""


class _Placed:
    """A node with its text wrapped, and its place."""

    def __init__(self, node: TreeNode, parent: "_Placed | None") -> None:
        self.node, self.parent, self.x = node, parent, 0.0
        self.depth: int = 0 if parent is None else parent.depth + 1
        self.heading, self.question = _wrapped(node.heading), _wrapped(node.question)
        self.box_width = _CHARACTER * max(map(len, node.lines), default=0) + 2 * _PADDING
        self.width = max(self.box_width, _CHARACTER * 1.2 * max(map(len, self.heading + self.question), default=0))
        # The heights of the heading, the box and the question.
        self.heights = [
            _LINE * len(part) + 2 * _PADDING if part else 0 for part in (self.heading, node.lines, self.question)
        ]


def _arrange(placed: _Placed) -> tuple[list[_Placed], dict[int, tuple[float, float]]]:
    """Reingold and Tilford's layout: a subtree's nodes, and its extent at each depth. Subtrees slide together."""
    half = (placed.width + _GAP) / 2
    if not placed.node.children:
        return [placed], {placed.depth: (-half, half)}
    (left, left_edges), (right, right_edges) = (_arrange(_Placed(child, placed)) for child in placed.node.children)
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
    """Lines that break at spaces, and after the commas between levels, though not within a number."""
    marked = re.sub(r",(?!\d{3}\b)", ",\v", question)
    lines = textwrap.wrap(marked, 24, max_lines=10, placeholder=" …", replace_whitespace=False)
    return [line.replace("\v", "") for line in lines]


def _leaf_count(node: TreeNode) -> int:
    return sum(map(_leaf_count, node.children)) or 1


def _tint(colour: str, strength: float) -> str:
    return to_hex(1 - (0.12 + 0.53 * strength) * (1 - np.array(to_rgb(colour))))


def _boxes(nodes: Sequence[_Placed], palette: Sequence[str]) -> pd.DataFrame:
    """A row for each node. Downwards come its `entry`, its box from `top` to `bottom`, and its `exit`."""
    depths = np.array([placed.depth for placed in nodes])
    tallest = pd.DataFrame([placed.heights for placed in nodes]).groupby(depths).max()
    starts = -np.cumsum([0, *(tallest.sum(axis=1) + _FORK + 0.06)])
    rows = []
    for placed in nodes:
        node, (heading, box, question) = placed.node, placed.heights
        top = starts[placed.depth] - tallest.loc[placed.depth, 0]
        texts = {"heading": placed.heading, "text": node.lines, "question": placed.question}
        rows.append(
            {
                "x": placed.x,
                "half": placed.box_width / 2,
                "fork": starts[placed.depth] + _FORK,
                "entry": top + heading,
                "top": top,
                "bottom": top - box,
                "exit": top - box - question,
                "tint": "white" if node.group is None else _tint(palette[node.group], node.strength),
                **{name: "\n".join(lines) for name, lines in texts.items()},
            }
        )
    return pd.DataFrame(rows)


def _branches(nodes: list[_Placed], boxes: pd.DataFrame) -> p9.geom_path:
    row_of = dict(zip(nodes, boxes.itertuples(), strict=True))
    paths = []
    for number, placed in enumerate(nodes):
        if placed.parent is not None:
            above, own = row_of[placed.parent], row_of[placed]
            corners = [(above.x, above.exit), (above.x, own.fork), (own.x, own.fork), (own.x, own.entry)]
            paths += [(number, x, y) for x, y in corners]
    return p9.geom_path(
        p9.aes("x", "y", group="branch"), pd.DataFrame(paths, columns=["branch", "x", "y"]), color=MUTED
    )


def tree_plot(root: TreeNode, classes: Sequence[str] = (), title: str | None = None) -> p9.ggplot:
    """The figure grows with the tree, so that the text keeps its size. `classes` is empty for a regression."""
    if (leaves := _leaf_count(root)) > MAX_LEAVES:
        raise LimitError(f"The tree has {leaves:,} leaves; more than {MAX_LEAVES} cannot be read. Prune it first.")
    nodes, edges = _arrange(_Placed(root, None))
    palette = colours(len(classes)) if classes else [LINE]
    boxes = _boxes(nodes, palette)
    low, high = min(e[0] for e in edges.values()), max(e[1] for e in edges.values())
    bottom = boxes["exit"].min() - 0.05
    # A small tree is drawn larger, and a huge one smaller, than the layout's own scale.
    zoom = min(max(1, min(1.6, 6.5 / (high - low), 4.5 / -bottom)), 23.5 / (high - low), 23 / -bottom)
    font = _FONT * zoom
    plot = Plot(boxes[boxes["text"] != ""])
    if root.children:
        plot += _branches(nodes, boxes)
    if root.question or root.heading:  # else each branch has its own condition
        first = boxes[[placed.depth == 1 for placed in nodes]]
        answers = pd.DataFrame({"x": first["x"] + [-0.05, 0.05], "y": first["fork"] - 0.1, "text": ["yes", "no"]})
        plot += p9.geom_text(
            p9.aes("x", "y", label="text"), answers, ha=["right", "left"], size=font, fontstyle="italic"
        )
    for name, middle in (("heading", "(entry + top) / 2"), ("question", "(bottom + exit) / 2")):
        if (boxes[name] != "").any():
            words = p9.aes("x", middle, label=name)
            plot += p9.geom_text(words, boxes[boxes[name] != ""], size=font, fontweight="bold", lineheight=1.15)
    sides = p9.aes(xmin="x - half", xmax="x + half", ymin="bottom", ymax="top", fill="tint")
    plot = plot + p9.geom_rect(sides, color=INK, size=0.4) + p9.scale_fill_identity()
    plot += p9.geom_text(p9.aes("x", "(top + bottom) / 2", label="text"), size=font, lineheight=1.15)
    if classes:
        key = pd.DataFrame({"x": 0, "y": bottom / 2, "name": in_order(classes, width=20)})
        plot += [p9.geom_point(p9.aes("x", "y", color="name"), key, alpha=0, shape="s"), p9.scale_color_manual(palette)]
        legend = p9.guide_legend(override_aes={"alpha": 0.7, "size": 5}, nrow=1 + (len(classes) - 1) // 5)
        plot += p9.guides(color=legend)
    width = max(5.5, (high - low) * zoom + 0.3)
    spare = ((width - 0.3) / zoom - (high - low)) / 2
    height = -bottom * zoom + 0.35 + 0.4 * np.ceil(len(classes) / 5) + 0.35 * bool(title)
    blank = (*BARE, "legend_title", "legend_key")
    theme = slide_theme(width, height, blank, legend_position="bottom", plot_margin=0.1 / width)
    view = p9.coord_cartesian((low - spare, high + spare), (bottom, 0.05), expand=False)
    return plot + view + p9.labs(title=None if title is None else plain(title, 70)) + theme
