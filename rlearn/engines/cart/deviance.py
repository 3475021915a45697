"""Trees grown by deviance (Clark and Pregibon, 1992; Ripley, 1996, chapter 7).

The rules for ties, sizes and missing values are fitted to the observed output of R's tree package.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.engines.cart.criteria import Impurity
from rlearn.engines.cart.nodes import LEFT, RIGHT, Node, Split
from rlearn.engines.cart.search import Search
from rlearn.running import progress

MOST_DEPTH = 30
_NOISE = 1e-11  # gains that differ by this share of a node's deviance are tied


@dataclass(frozen=True, eq=False)
class Multinomial(Impurity):
    """Classes without priors or losses, where a node's risk is its deviance."""

    ranked_by = 1

    @classmethod
    def of(cls, y: Integers, weights: Floats, classes: int, entropy: bool) -> "Multinomial":
        return cls(y, weights, np.ones(classes), 1 - np.eye(classes), entropy)

    @cached_property
    def _altered(self) -> Floats:
        return self.weights

    def describe(self, rows: Integers) -> tuple[float, float, Floats]:
        counts = np.bincount(self.y[rows], self.weights[rows], self.width).astype(float)
        seen = counts[counts > 0]
        return int(counts.argmax()), float(2 * seen @ np.log(seen.sum() / seen)), counts


def row_deviances(node: Node, y: np.ndarray, eps: float = 1e-3) -> Floats:
    """The deviance of each response under the node's prediction. `eps` stands in for a probability of zero."""
    if len(node.counts) == 1:
        return (y - node.value) ** 2
    shares = node.counts / node.counts.sum()
    return -2 * np.log(np.where(shares > 0, shares, eps))[y]


class DevianceGrower(Search):
    """A row stays at the first node whose variable it lacks. `least` counts rows for a cut, and weight for levels."""

    @property
    def _by_gini(self) -> bool:
        return isinstance(self.criterion, Multinomial) and not self.criterion.entropy

    def _impurity(self, node: Node) -> float:
        """What splits lower: the deviance, or Gini's index times the weight."""
        return float(node.counts.sum() - node.counts @ node.counts / node.counts.sum()) if self._by_gini else node.risk

    def _cut(self, variable: int, rows: Integers, gain: float, place: int, low_left: bool) -> Split:  # noqa: ARG002
        """Low values go left. The cut is the one printed, with six digits, unless that would move a training row."""
        split = super()._cut(variable, rows, gain, place, True)
        low, high = self.x[variable, rows[place : place + 2]]
        printed = float(f"{split.cut:g}")
        if low < printed <= high:
            split.cut = printed
        return split

    def _fall(self, node: Node, rows: Integers, split: Split) -> float:
        """The fall in impurity. Rows that lack the variable keep the node's prediction."""
        in_halves = isinstance(self.criterion, Multinomial) and self.criterion.entropy
        fall = 2 * split.improve if in_halves else split.improve
        if split.count < len(rows):
            known = rows[~np.isnan(self.x[split.variable, rows])]
            before = row_deviances(node, self.criterion.y[known]) @ self.weights[known]
            fall += before - self.criterion.describe(known)[1]
        return fall

    def _best_split(self, node: Node, rows: Integers, order: Integers, least_fall: float) -> Split | None:
        found = self._cut_splits(order)
        found += [split for variable in self.factors if (split := self._level_split(variable, rows, weighed=True))]
        best = None
        for split in sorted(found, key=lambda split: split.variable):
            if split.improve <= 0:
                continue
            split.improve = self._fall(node, rows, split)
            if split.improve > least_fall + _NOISE * node.risk:
                best, least_fall = split, split.improve
        if best is not None and best.sides is not None:
            seen = best.sides[best.sides != 0]
            if (len(seen) == 2 or self.criterion.width > 2) and seen[0] == RIGHT:
                best.sides = -best.sides
        return best

    def _node(self, number: int, rows: Integers) -> Node:
        return Node(number, len(rows), *self.criterion.describe(rows), complexity=np.inf)

    def grow(self, wanted: Booleans, minsize: float, mindev: float) -> Node:
        """The tree of the `wanted` rows. A split must lower the impurity by the share `mindev` of the root's."""
        rows = np.flatnonzero(wanted & (self.weights > 0))
        root = self._node(1, rows)
        waiting, least_fall = [(root, rows, self.order)], mindev * self._impurity(root)
        with np.errstate(divide="ignore", invalid="ignore"), progress(len(rows), "Growing the tree") as advance:
            while waiting:
                node, rows, order = waiting.pop()
                split = None
                is_large = len(rows) > 1 and node.counts.sum() >= minsize
                if is_large and self._impurity(node) > least_fall and node.number < 2**MOST_DEPTH:
                    order = self._narrowed(order, rows)
                    split = self._best_split(node, rows, order, least_fall)
                if split is None:
                    advance(len(rows))
                    continue
                sides = split.send(self.x, rows)
                parts = rows[sides == LEFT], rows[sides == RIGHT]
                node.splits = (split,)
                node.children = tuple(self._node(2 * node.number + i, part) for i, part in enumerate(parts))
                waiting += [(child, part, order) for child, part in zip(node.children, parts, strict=True)]
        if self.criterion.width > 1:
            _settle_ties(root, self.criterion.y[wanted])
        return root


def _settle_ties(root: Node, y: np.ndarray) -> None:
    """Between classes that tie in a child of the i-th node, R prefers that of the i-th row, and else the first."""
    for node, preferred in zip(root.walk(), y, strict=False):
        for child in node.children:
            if child.counts[preferred] == child.counts.max():
                child.value = int(preferred)
