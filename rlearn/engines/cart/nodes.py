"""A grown tree, and the way of rows down it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rlearn.arrays import Floats, Integers

LEFT, RIGHT = -1, 1


@dataclass(eq=False)
class Split:
    """A cut of a numeric variable, or the `sides` of a factor's levels, with 0 for a level that was absent.

    For a surrogate, `improve` is its agreement, and `count` the rows that it sent.
    """

    variable: int
    improve: float
    count: int = 0
    cut: float = np.nan
    low_left: bool = True
    sides: Any = None
    adj: float = 0.0

    def send(self, x: Floats, rows: Integers) -> Integers:
        """LEFT, RIGHT, or 0 where this split cannot tell."""
        values = x[self.variable][rows]
        if self.sides is not None:
            return np.append(self.sides, np.int8(0))[np.nan_to_num(values, nan=-1).astype(np.intp)]
        sides = (values >= self.cut).view(np.int8) - (values < self.cut).view(np.int8)
        return sides if self.low_left else -sides


@dataclass(eq=False)
class Node:
    """`splits` holds the chosen split, then its competitors. It is a leaf for any penalty from `complexity` up."""

    number: int
    size: int
    value: float
    risk: float
    counts: Floats
    complexity: float
    splits: tuple[Split, ...] = ()
    surrogates: tuple[Split, ...] = ()
    children: tuple["Node", ...] = ()
    majority: int = 0

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in the order of R's printout."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += node.children[::-1]

    def pruned(self, cp: float) -> "Node":
        if self.complexity <= cp:
            return replace(self, splits=(), surrogates=(), children=())
        return replace(self, children=tuple(child.pruned(cp) for child in self.children))

    def send(self, x: Floats, rows: Integers, usesurrogate: int, majority: int, tally: bool = False) -> Integers:
        """The side of each row: by the split, else its surrogates, else the `majority`. With 0 a row stays here."""
        sides = self.splits[0].send(x, rows)
        if usesurrogate and np.count_nonzero(sides) < len(sides):
            for surrogate in self.surrogates:
                lost = np.flatnonzero(sides == 0)
                sides[lost] = surrogate.send(x, rows[lost])
                if tally:
                    surrogate.count = int(np.count_nonzero(sides[lost]))
            if usesurrogate == 2:
                sides[sides == 0] = majority
        return sides


def locate(root: Node, x: Floats, usesurrogate: int, as_grown: bool = False) -> Integers:
    """The place in `root.walk()` of the node where each row ends.

    R's majority is the heavier side of the split while growing, and the child with more rows when predicting.
    """
    places, reaching = np.zeros(x.shape[1], np.intp), {root.number: np.arange(x.shape[1])}
    for place, node in enumerate(root.walk()):
        rows = reaching.pop(node.number)
        if node.children:
            left, right = node.children
            sides = node.send(x, rows, usesurrogate, node.majority if as_grown else np.sign(right.size - left.size))
            reaching[left.number], reaching[right.number] = rows[sides == LEFT], rows[sides == RIGHT]
            rows = rows[sides == 0]
        places[rows] = place
    return places
