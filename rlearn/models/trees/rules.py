"""A tree in plain words: the rule of each leaf, and the boxes and questions of its picture."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rlearn.engines.cart.nodes import LEFT, RIGHT, Node, Split
from rlearn.models.trees.reports import levels_sent
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import pad_all
from rlearn.report.numbers import format_number

if TYPE_CHECKING:
    from rlearn.models.trees.base import BinaryTree
    from rlearn.plots.tree import TreeNode


def _short_cut(tree: "BinaryTree", split: Split, digits: int) -> str:
    """The cut with the fewest digits that leave every training value on its own side."""
    values = tree.lines[split.variable]
    below = np.count_nonzero(values < split.cut)
    for count in range(max(digits, tree.least_cut_digits), 16):
        text = format_number(split.cut * (1 + 1e-15), count)
        if np.count_nonzero(values < float(text)) == below:
            return text
    return repr(float(split.cut))


def _conditions(tree: "BinaryTree", path: list[tuple[Split, int]], digits: int) -> list[str]:
    """What a path asks of each variable. A later split of a variable narrows an earlier one."""
    asked: dict[tuple[int, str], list[str]] = {}
    for split, side in path:
        variable, low = tree.variables[split.variable], split.low_left == (side == LEFT)
        if variable.levels:
            before = asked.get((split.variable, "="), variable.levels)
            asked[split.variable, "="] = [level for level in levels_sent(split, variable, side) if level in before]
        elif variable.logical:
            asked[split.variable, "="] = [str(not low).upper()]
        else:
            asked[split.variable, "<" if low else ">="] = [_short_cut(tree, split, digits)]
    return [f"{tree.variables[variable].name} {sign} {','.join(values)}" for (variable, sign), values in asked.items()]


def _predictions(tree: "BinaryTree", digits: int) -> dict[int, list[str]]:
    """For each node: its mean, or its class and probabilities (of two classes, only the second's)."""
    nodes = list(tree.root.walk())
    if not tree.ylevels:
        return {node.number: [format_number(node.value, digits + 1)] for node in nodes}
    lines = {}
    for node, shares in zip(nodes, tree.yprob, strict=True):
        cells = [f"{share:.{digits}f}" for share in shares]
        text = cells[1] if len(cells) == 2 else "  ".join(cell.removeprefix("0") for cell in cells)
        lines[node.number] = [tree.ylevels[int(node.value)], text]
    return lines


def _cover(tree: "BinaryTree", node: Node) -> str:
    share = node.counts.sum() / tree.root.counts.sum()
    return f"{share:.0%}" if share > 0.005 else "<1%"


def picture(tree: "BinaryTree", digits: int) -> "TreeNode":
    from rlearn.plots.tree import TreeNode

    nodes, lines, classes = list(tree.root.walk()), _predictions(tree, digits), len(tree.ylevels)
    values = np.array([node.value for node in nodes])
    if classes:
        strengths = (tree.yprob[np.arange(len(nodes)), values] * classes - 1) / (classes - 1)
    else:
        strengths = (values - values.min()) / (np.ptp(values) or 1)
    drawn: dict[int, TreeNode] = {}
    for node, strength in zip(nodes[::-1], strengths.clip(0, 1)[::-1], strict=True):
        drawn[node.number] = TreeNode(
            [*lines[node.number], _cover(tree, node)],
            int(node.value) if classes else 0,
            float(strength),
            _conditions(tree, [(node.splits[0], LEFT)], digits)[0] if node.children else "",
            [drawn[child.number] for child in node.children],
        )
    return drawn[1]


@record
class Rules(Report):
    """The rule of each leaf. `table` holds the text, labelled by node number."""

    table: pd.DataFrame

    def blocks(self) -> Iterator[Block]:
        columns = [pad_all([str(name), *column]) for name, column in self.table.items()]
        for cells in zip(*columns, strict=True):  # a rule stays on one line, however long
            yield "  ".join(cells).rstrip()


def leaf_rules(tree: "BinaryTree", cover: bool, digits: int) -> Rules:
    lines, rows = _predictions(tree, digits), {}
    paths: dict[int, list[tuple[Split, int]]] = {1: []}
    for node in tree.root.walk():
        for child, side in zip(node.children, (LEFT, RIGHT), strict=False):
            paths[child.number] = [*paths[node.number], (node.splits[0], side)]
    for node in sorted((node for node in tree.root.walk() if not node.children), key=lambda node: node.value):
        rule = " & ".join(_conditions(tree, paths[node.number], digits))
        rows[node.number] = [*lines[node.number], _cover(tree, node), f"when {rule}" if rule else "always"]
    names = [str(tree.frame.terms.response)]
    if tree.ylevels:
        names.append(f"P({tree.ylevels[1]})" if len(tree.ylevels) == 2 else "probabilities")
    table = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="node"), [*names, "cover", "rule"])
    return Rules(table=table if cover else table.iloc[:, [*range(len(names)), -1]])
