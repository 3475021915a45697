"""R's printouts of a tree."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arrays import Integers
from rlearn.core.model import missing_note
from rlearn.engines.cart.nodes import LEFT, RIGHT, Node, Split
from rlearn.language.text import collation_key
from rlearn.models.trees.inputs import Variable
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import NamedVector, frame_layout, pad_all, vector_lines
from rlearn.report.numbers import format_number, format_numbers, round_decimals, signif
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from rlearn.models.trees.model import Tree


def level_sides(split: Split, variable: Variable) -> Integers:
    """The side of each level of a factor, ordered or not."""
    if split.sides is not None:
        return split.sides
    return np.where((np.arange(len(variable.levels)) < split.cut) == split.low_left, LEFT, RIGHT)


def levels_sent(split: Split, variable: Variable, side: int) -> list[str]:
    return [level for level, goes in zip(variable.levels, level_sides(split, variable), strict=True) if goes == side]


def split_labels(tree: "Tree") -> list[str]:
    """The condition that leads to each node."""
    labels = {1: "root"}
    for node in tree.root.walk():
        for child, side in zip(node.children, (LEFT, RIGHT), strict=False):
            split = node.splits[0]
            variable = tree.variables[split.variable]
            if variable.levels:
                condition = "=" + ",".join(levels_sent(split, variable, side))
            else:
                condition = f"{'< ' if split.low_left == (side == LEFT) else '>='}{split.cut:.{settings.digits}g}"
            labels[child.number] = variable.name + condition
    return [labels[node.number] for node in tree.root.walk()]


def _rounded(values: Any, digits: int) -> list[str]:
    return format_numbers(signif(values, digits), max(digits, settings.digits))


def _size(tree: "Tree") -> str:
    missing = tree.frame.n_missing
    return f"n={tree.root.size} ({missing_note(missing)})" if missing else f"n= {tree.root.size} "


def _rows(cells: Sequence[str], width: int) -> list[str]:
    return [" ".join(cells[start : start + width]) for start in range(0, len(cells), width)]


def outline(tree: "Tree") -> Iterator[Block]:
    nodes, digits, classes = list(tree.root.walk()), settings.digits, tree.ylevels
    if classes:
        shares = tree.yprob.ravel()
        if len(classes) < 5:
            cells = format_numbers(shares, digits, nsmall=digits)
        else:
            cells = [f"{share:.2g}" for share in shares]
        values = [f"{classes[int(n.value)]} ({row})" for n, row in zip(nodes, _rows(cells, len(classes)), strict=True)]
    else:
        values = _rounded([node.value for node in nodes], digits)
    yield f"{_size(tree)}\n\nnode), split, n, {'loss, yval, (yprob)' if classes else 'deviance, yval'}"
    yield "      * denotes terminal node\n"
    numbers, risks = pad_all([str(n.number) for n in nodes], "right"), _rounded([n.risk for n in nodes], digits)
    for node, number, label, risk, value in zip(nodes, numbers, split_labels(tree), risks, values, strict=True):
        indent = "  " * (node.number.bit_length() - 1)
        yield f"{indent}{number}) {label} {node.size} {risk} {value} {' ' if node.children else '*'}"


@record
class ComplexityTable(Report):
    """What `printcp` shows.

    Attributes
    ----------
    table
        A row for each subtree, with the columns that are printed.
    """

    tree: "Tree"
    digits: int

    @property
    def table(self) -> pd.DataFrame:
        return self.tree.cptable

    def blocks(self) -> Iterator[Block]:
        tree, root = self.tree, self.tree.root
        yield f"\n{'Classification' if tree.ylevels else 'Regression'} tree:\n{tree.call}\n"
        yield "Variables actually used in tree construction:"
        used = sorted(set(tree.nodes["var"]) - {"<leaf>"}, key=collation_key)
        yield from vector_lines(used, "left") or ["character(0)"]
        risk, mean = (format_number(value, self.digits) for value in (root.risk, root.risk / root.size))
        yield f"\nRoot node error: {risk}/{root.size} = {mean}\n\n{_size(tree)}\n"
        yield frame_layout(tree.cptable, self.digits, na="NaN")


@record
class TreeSummary(Report):
    """A tree in full: its cp table, importances, and the competing and surrogate splits of each node."""

    tree: "Tree"
    cp: float
    digits: int | None

    def blocks(self) -> Iterator[Block]:
        tree, digits = self.tree, self.digits or settings.digits
        yield f"Call:\n{tree.call}\n  {_size(tree)}\n"
        yield frame_layout(tree.cptable, digits, na="NaN")
        importance = tree.variable_importance
        if len(importance):
            shares = (100 * importance / importance.sum()).round()
            yield "\nVariable importance"
            yield NamedVector(list(shares.index[shares > 0]), format_numbers(shares[shares > 0]))
        nodes, wording = list(tree.root.walk()), self._wording(digits)
        complexity = {node.number: node.complexity for node in nodes}
        shown = [i for i, node in enumerate(nodes) if node.number == 1 or complexity[node.number // 2] > self.cp]
        shown.sort(key=lambda place: nodes[place].number)
        for place, prediction in zip(shown, self._predictions(nodes, shown, digits), strict=True):
            node = nodes[place]
            opening = f"\nNode number {node.number}: {node.size} observations"
            if not node.children or node.complexity < self.cp:
                yield from (opening, prediction)
                continue
            yield f"{opening},    complexity param={_rounded(node.complexity, digits)[0]}\n{prediction}"
            yield from self._splits(node, wording, digits)
        yield ""

    def _wording(self, digits: int) -> dict[Split, str]:
        wording, cuts = {}, {}
        for node in self.tree.root.walk():
            for split in (*node.splits, *node.surrogates):
                variable = self.tree.variables[split.variable]
                if variable.levels:
                    wording[split] = f"splits as  {''.join('L-R'[s + 1] for s in level_sides(split, variable))},"
                else:
                    cuts[split] = f"< {_rounded(split.cut, digits)[0]}"
        for split, cut in zip(cuts, pad_all(cuts.values()), strict=True):
            wording[split] = f"{cut} to the {'left, ' if split.low_left else 'right,'}"
        return wording

    def _predictions(self, nodes: list[Node], shown: list[int], digits: int) -> list[str]:
        tree, classes = self.tree, self.tree.ylevels
        nodes = [nodes[place] for place in shown]
        if not classes:
            return [f"  mean={n.value:.{digits}g}, MSE={n.risk / n.counts[0]:.{digits}g} " for n in nodes]
        names, reach = pad_all(classes[int(node.value)] for node in nodes), tree.yval2[shown, -1]
        counts = _rows(pad_all([f"{count:5g}" for node in nodes for count in node.counts], "right"), len(classes))
        shares = _rows([f"{share:5.3f}" for share in tree.yprob[shown].ravel()], len(classes))
        losses = np.array([node.risk for node in nodes]) / (tree.root.counts.sum() * np.where(reach, reach, np.nan))
        return [
            f"  predicted class={names[i]}  expected loss={losses[i]:.{digits}g}  P(node) ={reach[i]:.{digits}g}\n"
            f"    class counts: {counts[i]}\n   probabilities: {shares[i]} "
            for i in range(len(nodes))
        ]

    def _splits(self, node: Node, wording: dict[Split, str], digits: int) -> Iterator[str]:
        def leads(splits: Sequence[Split]) -> list[str]:
            names, texts = pad_all(self.tree.variables[s.variable].name for s in splits), [wording[s] for s in splits]
            texts = pad_all(texts) if max(map(len, texts)) < 25 else texts
            return [f"      {name} {text}" for name, text in zip(names, texts, strict=True)]

        left, right = node.children
        stay = node.size - left.size - right.size
        rest = {0: "", 1: ", 1 observation remains"}.get(stay, f", {stay} observations remain")
        yield f"  left son={left.number} ({left.size} obs) right son={right.number} ({right.size} obs){rest}"
        yield "  Primary splits:"
        gains = _rounded([split.improve for split in node.splits], digits)
        for split, lead, gain in zip(node.splits, leads(node.splits), gains, strict=True):
            yield f"{lead} improve={gain}, ({node.size - split.count} missing)"
        if surrogates := node.surrogates:
            yield "  Surrogate splits:"
            agree = format_numbers(round_decimals([split.improve for split in surrogates], 3))
            adj = format_numbers(round_decimals([split.adj for split in surrogates], 3))
            for i, lead in enumerate(leads(surrogates)):
                yield f"{lead} agree={agree[i]}, adj={adj[i]}, ({surrogates[i].count} split)"
