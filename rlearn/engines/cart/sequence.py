"""Weakest-link pruning (Breiman and others, 1984, chapter 3), scored on any rows."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.engines.cart.nodes import LEFT, RIGHT, Node

RowLoss = Callable[[Node, Integers], Floats]
_TIED = 1e-4  # R is seen to take branches in one step if their savings differ by less than this share


def node_losses(root: Node, x: Floats, rows: Integers, loss: RowLoss) -> tuple[Floats, Floats]:
    """For each node: the loss of the rows that reach it, and of those among them that can go no further."""
    reaching, totals = {root.number: rows}, []
    for node in root.walk():
        rows = reaching.pop(node.number)
        losses = loss(node, rows)
        stuck = losses
        if node.children:
            sides = node.splits[0].send(x, rows)
            for child, side in zip(node.children, (LEFT, RIGHT), strict=True):
                reaching[child.number] = rows[sides == side]
            stuck = losses[sides == 0]
        totals.append((losses.sum(), stuck.sum()))
    whole, stopped = np.array(totals).T
    return whole, stopped


def snipped(node: Node, numbers: Collection[int]) -> Node:
    """The tree in which the nodes with these numbers are leaves."""
    if node.number in numbers:
        return replace(node, splits=(), children=())
    return replace(node, children=tuple(snipped(child, numbers) for child in node.children))


@dataclass(frozen=True, eq=False)
class Subtrees:
    """Nested subtrees, largest first. Each is the best from its penalty `k` up.

    `snips` lists, for each, the places of the nodes that become leaves. A node's branch stops before its `ends`.
    """

    k: Floats
    size: Integers
    snips: list[list[int]]
    ends: Integers

    def at(self, k: Floats) -> Integers:
        """Which subtree is best for each penalty."""
        return np.searchsorted(self.k, k, side="right") - 1

    def totals(self, whole: Floats, stopped: Floats) -> Floats:
        """The loss of each subtree, from those of `node_losses`."""
        current, totals = stopped.copy(), []
        for places in self.snips:
            for place in places:
                current[place : self.ends[place]] = 0
                current[place] = whole[place]
            totals.append(current.sum())
        return np.array(totals)


def weakest_links(root: Node, whole: Floats, stopped: Floats) -> Subtrees:
    """Snip, again and again, the branches that save the least loss for each leaf that they add."""
    nodes = list(root.walk())
    place_of = {node.number: place for place, node in enumerate(nodes)}
    leaves, below = np.ones(len(nodes), np.intp), stopped.copy()

    def recount(place: int) -> None:
        left, right = (place_of[child.number] for child in nodes[place].children)
        leaves[place] = leaves[left] + leaves[right]
        below[place] = stopped[place] + below[left] + below[right]

    for place in reversed(range(len(nodes))):
        if nodes[place].children:
            recount(place)
    ends = np.arange(len(nodes)) + 2 * leaves - 1
    penalties, sizes = [-np.inf], [leaves[0]]
    snips: list[list[int]] = [[]]
    while leaves[0] > 1:
        savings = np.where(leaves > 1, (whole - below) / np.maximum(leaves - 1, 1), np.inf)
        least = savings.min()
        snips.append([])
        tied = np.flatnonzero(savings <= least + _TIED * abs(least) + 1e-14 * whole[0]).tolist()
        for place in sorted(tied, key=lambda place: nodes[place].number):
            if leaves[place] == 1:  # its branch has just gone
                continue
            snips[-1].append(place)
            leaves[place : ends[place]] = 1
            below[place] = whole[place]
            number = nodes[place].number
            for up in range(1, number.bit_length()):
                recount(place_of[number >> up])
        penalties.append(least)
        sizes.append(leaves[0])
    return Subtrees(np.array(penalties), np.array(sizes), snips, ends)
