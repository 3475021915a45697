"""A tree in plain words: the rule of each leaf, and the boxes and questions of its picture."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.engines.cart.nodes import LEFT, RIGHT, Node, Split
from rlearn.errors import ArgumentError
from rlearn.models.trees.reports import levels_sent
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import pad_all
from rlearn.report.numbers import format_number

if TYPE_CHECKING:
    from rlearn.models.trees.base import BinaryTree
    from rlearn.plots.tree import TreeNode


_MOST_IN_A_LINE = 5  # classes


def _number(value: float, digits: int) -> str:
    """600000, where R's shortest form is 6e+05."""
    text = format_number(value, digits)
    return f"{float(text):.0f}" if "e+" in text and abs(value) < 1e15 else text


def _grouped(number: str) -> str:
    """600,000. Four digits may be a year, and stay together."""
    return f"{int(number):,}" if number.lstrip("-").isdigit() and abs(int(number)) >= 10_000 else number


def _short_cut(tree: "BinaryTree", split: Split, digits: int) -> str:
    """The cut with the fewest digits that leave every training value on its own side."""
    values = tree.lines[split.variable]
    below = np.count_nonzero(values < split.cut)
    for count in range(max(digits, tree.least_cut_digits), 16):
        text = _number(split.cut * (1 + 1e-15), count)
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
        return {node.number: [_number(node.value, digits + 1)] for node in nodes}
    lines = {}
    for node, shares in zip(nodes, tree.yprob, strict=True):
        cells = [f"{share:.{digits}f}" for share in shares]
        text = cells[1] if len(cells) == 2 else "  ".join(cell.removeprefix("0") for cell in cells)
        lines[node.number] = [tree.ylevels[int(node.value)], text]
    return lines


def _cover(tree: "BinaryTree", node: Node) -> str:
    share = node.counts.sum() / tree.root.counts.sum()
    return f"{share:.0%}" if share > 0.005 else "<1%"


def _condition(tree: "BinaryTree", split: Split, side: int, digits: int) -> str:
    [text], variable = _conditions(tree, [(split, side)], digits), tree.variables[split.variable]
    if variable.levels:
        return text
    start, _, cut = text.rpartition(" ")
    return f"{start} {_grouped(cut)}"


def _chosen_extra(tree: "BinaryTree", extra: int | str) -> int:
    classes = len(tree.ylevels)
    if extra == "auto":
        return {0: 100, 2: 106}.get(classes, 104 if classes <= _MOST_IN_A_LINE else 108)
    if extra not in (*range(12), *range(100, 112)):
        raise ArgumentError(
            f'extra must be "auto", or from 0 to 11, with 100 added for the share of rows; not {extra!r}.'
        )
    if not classes and int(extra) % 100 > 1:
        raise ArgumentError(f"extra={extra} describes classes. A regression tree takes 0, 1, 100 or 101.")
    return int(extra)


def _in_lines(cells: Sequence[str]) -> list[str]:
    return ["  ".join(cells[start : start + _MOST_IN_A_LINE]) for start in range(0, len(cells), _MOST_IN_A_LINE)]


def _class_figures(node: Node, shares: Floats, kind: int, digits: int) -> list[str]:
    """What rpart.plot's `extra`, less its hundred, tells of a node's classes."""
    total, right = node.counts.sum(), node.counts[int(node.value)]
    if kind == 0:
        return []
    if kind == 1:
        return _in_lines([_number(count, digits + 1) for count in node.counts])
    if kind in (2, 3):
        return [f"{_number(right if kind == 2 else total - right, digits + 1)} / {_number(total, digits + 1)}"]
    cells = [f"{share:.{digits}f}" for share in shares]
    if kind in (4, 5, 9):
        return _in_lines([cell.removeprefix("0") for cell in cells])
    return [cells[int(node.value) if kind == 8 else 1]]


def _box(tree: "BinaryTree", node: Node, shares: Floats | None, extra: int, digits: int) -> list[str]:
    kind, cover = extra % 100, [_cover(tree, node)] if extra >= 100 else []
    if shares is None:
        size = [f"n={node.size}"] if kind else []
        below = "  ".join(size + cover)
        mean = _grouped(_number(node.value, digits + 1))
        return [mean, below] if below else [mean]
    if kind >= 9:
        shares = shares * node.counts.sum() / tree.root.counts.sum()
    name = [] if kind in (5, 7, 11) else textwrap.wrap(tree.ylevels[int(node.value)], 18, max_lines=3, placeholder="…")
    return [*name, *_class_figures(node, shares, kind, digits), *cover]


def _strengths(tree: "BinaryTree", values: Floats) -> Floats:
    classes = len(tree.ylevels)
    if not classes:
        return (values - values.min()) / (np.ptp(values) or 1)
    return ((tree.yprob[np.arange(len(values)), values.astype(int)] * classes - 1) / (classes - 1)).clip(0, 1)


def picture(tree: "BinaryTree", digits: int, style: int = 2, extra: int | str = "auto") -> "TreeNode":
    """`style` and `extra` are rpart.plot's `type` and `extra`."""
    from rlearn.plots.tree import TreeNode

    if style not in range(6):
        raise ArgumentError(f"type must be a whole number from 0 to 5, not {style!r}.")
    nodes, extra = list(tree.root.walk()), _chosen_extra(tree, extra)
    strengths = _strengths(tree, np.array([node.value for node in nodes]))
    places = {node.number: place for place, node in enumerate(nodes)}

    def drawn(node: Node, heading: str) -> TreeNode:
        place = places[node.number]
        lines = _box(tree, node, tree.yprob[place] if tree.ylevels else None, extra, digits)
        group, strength = int(node.value) if tree.ylevels else 0, float(strengths[place])
        if not node.children:
            return TreeNode(lines, group, strength, heading=heading)
        name = tree.variables[node.splits[0].variable].name
        sides = [_condition(tree, node.splits[0], side, digits) for side in (LEFT, RIGHT)]
        question = sides[0] if style in (0, 2) else ""
        headings = sides if style >= 3 else ["", ""]
        if style == 5:
            headings = [side.removeprefix(f"{name} ").removeprefix("= ") for side in sides]
        children = [drawn(child, text) for child, text in zip(node.children, headings, strict=True)]
        if style == 5:
            return TreeNode(textwrap.wrap(name, 24), None, 0, "", children, heading)
        shown = [] if style in (0, 3) else lines
        return TreeNode(shown, group, strength, question, children, sides[0] if style == 1 else heading)

    return drawn(tree.root, "")


@record
class Rules(Report):
    """The rule of each leaf.

    Attributes
    ----------
    table
        The text, labelled by node number.
    """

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
