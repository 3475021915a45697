"""Weakest-link pruning (Breiman, Friedman, Olshen and Stone, 1984, chapter 3), as a pass over a grown tree.

A branch is worth the risk that it removes for each of its splits, and goes once the penalty reaches that worth. Two
departures from the book are fitted to R's observed output, and noted where they are made. See also section 4 of
Therneau and Atkinson, "An Introduction to Recursive Partitioning Using the RPART Routines".
"""

import math
from itertools import product
from typing import NamedTuple

from rlearn.engines.cart.nodes import Node

_ANY_DEPTH = 64


class _Branch(NamedTuple):
    """The risk of a branch's leaves, and the number of its splits."""

    risk: float
    splits: int = 0

    def worth(self, top: Node) -> float:
        return (top.risk - self.risk) / self.splits


def affordable(gain: float, penalty: float) -> int:
    """The most splits that `gain` more than pays for. No path of a branch that gains so much can be longer."""
    if gain <= penalty:
        return 0
    if gain > _ANY_DEPTH * penalty:
        return _ANY_DEPTH
    return math.ceil(gain / penalty) - 1


def prune(root: Node, penalty: float) -> None:
    """Cut off what is worth no more than `penalty`, and give each node the penalty at which it becomes a leaf."""
    _strongest_branch(root, penalty, _ANY_DEPTH)
    for node in root.walk():
        for child in node.children:
            child.complexity = min(child.complexity, node.complexity)  # a node goes with its parent, at the latest


def _strongest_branch(node: Node, penalty: float, levels: int) -> _Branch:
    """The branch of at most so many `levels` that is the last to stand at this node as the penalty rises."""
    if node.children and levels > 0:
        first, second = node.children
        below_first = _strongest_branch(first, penalty, levels - 1)
        # R follows the second child only as deep as this node could pay for, were that child to lose all its risk.
        hopes = [_Branch(part.risk, part.splits + 1).worth(node) for part in (below_first, _Branch(first.risk))]
        second_levels = min(levels, affordable(max(hopes), penalty))
        below_second = _strongest_branch(second, penalty, second_levels - 1)
        # The book tries every subtree. R's values are those of four: each child has its own branch, or is a leaf.
        pairs = product((below_first, _Branch(first.risk)), (below_second, _Branch(second.risk)))
        candidates = [_Branch(a.risk + b.risk, a.splits + b.splits + 1) for a, b in pairs]
        strongest = max(candidates, key=lambda branch: branch.worth(node))
        node.complexity = strongest.worth(node)
        if node.complexity > penalty:
            return strongest
    node.splits = node.surrogates = node.children = ()
    return _Branch(node.risk)
