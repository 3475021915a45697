"""Growing a tree (Breiman and others, 1984), and cross-validating its penalty.

The order of sums and of rival splits is fitted to R's observed output.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.engines.cart.criteria import Impurity, Means
from rlearn.engines.cart.nodes import LEFT, RIGHT, Node, Split
from rlearn.engines.cart.pruning import affordable, prune
from rlearn.engines.cart.search import Search
from rlearn.engines.cart.surrogates import cut_surrogates, level_surrogate
from rlearn.running import each, progress


@dataclass(frozen=True)
class Limits:
    minsplit: int
    minbucket: int
    maxcompete: int
    maxsurrogate: int
    usesurrogate: int
    surrogatestyle: int
    maxdepth: int


class Grower(Search):
    """Grows rpart's tree, with rival and surrogate splits."""

    def __init__(self, x: Floats, levels: Integers, criterion: Means | Impurity, limits: Limits) -> None:
        super().__init__(x, levels, criterion, max(limits.minbucket, 1))
        self.limits = limits
        # Below the root, sums in the order of the first variable give R's last digit.
        self.rows: Integers = np.arange(x.shape[1]) if levels[0] else np.argsort(np.nan_to_num(x[0]), kind="stable")

    def _splits(self, node: Node, rows: Integers, order: Integers) -> tuple[Split, ...]:
        """The best split of each variable, best first. Rows without weight have no say."""
        if self.weighty is not None:
            rows = rows[self.weighty[rows]]
            order = self._select(order, self.weighty, len(rows))
        scale = node.risk if isinstance(self.criterion, Means) else 1
        if len(rows) < 2 * self.least or not scale:
            return ()
        found = self._cut_splits(order, bool(self.limits.maxcompete))
        found += [split for v in self.factors if (split := self._level_split(v, rows))]
        for split in found:
            split.improve /= scale
        noise = 1e-10 * max([0, *[split.improve for split in found]]) + 1e-14 * node.risk / scale
        return _best([split for split in found if split.improve > noise], 1 + self.limits.maxcompete)

    def _surrogates(self, node: Node, rows: Integers, order: Integers, signed: Floats) -> tuple[Split, ...]:
        sent = None
        if not self.limits.surrogatestyle:
            sent = float(-signed[signed < 0].sum()), float(signed[signed > 0].sum())
        by_row = np.empty(len(self.weights))
        by_row[rows] = signed
        found = [level_surrogate(int(v), self.x[v][rows], self.levels[v], signed, sent) for v in self.factors]
        for variables, lines, values in self._blocks(order):
            found += cut_surrogates(variables, values, by_row[lines], sent)
        others = [split for split in found if split and split.variable != node.splits[0].variable]
        return _best(others, self.limits.maxsurrogate)

    def grow(self, cp: float) -> Node:
        """The tree of all rows, with complexities as shares of the root's risk."""
        everything = np.ones(len(self.weights), bool)
        with progress(len(everything), "Growing the tree") as advance:
            risk = self.criterion.describe(np.arange(len(everything)))[1]
            root = self._tree(everything, cp * risk, advance)
            self._complete(root, self.rows, self.order)
        for node in root.walk():
            node.complexity = cp if node.complexity == cp * risk else node.complexity / risk
        return root

    def _tree(self, wanted: Booleans, penalty: float, advance: Callable[[int], None] = lambda _: None) -> Node:
        """Split the `wanted` rows wherever that might pay the penalty, and then prune what did not."""

        def new_node(number: int, rows: Integers) -> Node:
            return Node(number, len(rows), *self.criterion.describe(rows), complexity=penalty)

        root = new_node(1, np.flatnonzero(wanted))
        waiting = [(root, self.rows[wanted[self.rows]], self.order, self.limits.maxdepth)]
        with np.errstate(divide="ignore", invalid="ignore"):
            while waiting:
                node, rows, order, levels = waiting.pop()
                levels = min(levels, affordable(node.risk, penalty))
                if levels and len(rows) >= self.limits.minsplit:
                    order = self._narrowed(order, rows)
                    node.splits = self._splits(node, rows, order)
                if not node.splits:
                    advance(len(rows))
                    continue
                if self._leaves_rows_undecided(node):
                    self._add_surrogates(node, rows, order)
                parts = self._parts(node, rows)
                node.children = (new_node(2 * node.number, parts[0]), new_node(2 * node.number + 1, parts[1]))
                waiting += [(child, part, order, levels - 1) for child, part in zip(node.children, parts, strict=True)]
        prune(root, penalty)
        return root

    def _leaves_rows_undecided(self, node: Node) -> bool:
        split = node.splits[0]
        return self.incomplete[split.variable] or (split.sides is not None and not split.sides.all())

    def _parts(self, node: Node, rows: Integers) -> tuple[Integers, Integers]:
        sides = node.send(self.x, rows, self.limits.usesurrogate, node.majority, tally=True)
        return rows.compress(sides == LEFT), rows.compress(sides == RIGHT)

    def _complete(self, node: Node, rows: Integers, order: Integers) -> None:
        """Add the surrogates that no training row needed. Only what is left of a tree that is shown gets them."""
        if not node.children:
            return
        if self.limits.maxsurrogate:
            order = self._narrowed(order, rows)
        if not self._leaves_rows_undecided(node):
            self._add_surrogates(node, rows, order)
        for child, part in zip(node.children, self._parts(node, rows), strict=True):
            self._complete(child, part, order)

    def _add_surrogates(self, node: Node, rows: Integers, order: Integers) -> None:
        sides = node.splits[0].send(self.x, rows)
        signed = sides * self.weights.take(rows)
        node.majority = int(np.sign(signed.sum()))
        if self.limits.maxsurrogate:
            node.surrogates = self._surrogates(node, rows, order, signed)

    def cross_validate(self, folds: Integers, penalties: Floats) -> tuple[Floats, Floats]:
        """The held-out risk, and its standard error, between each of the falling `penalties` and the one before."""
        unit = 2.0 ** np.frexp(penalties[0])[1]  # keeps the products in range, and changes no digit
        typical = np.append(10 * penalties[0], unit * np.sqrt(penalties[:-1] / unit * (penalties[1:] / unit)))
        weight = self.weights.sum()

        def held_out(fold: int) -> Floats:
            share = self.weights[folds != fold].sum() / weight
            root = self._tree(folds != fold, penalties[-1] * share)
            sums, waiting = np.zeros((2, len(typical))), [(root, np.flatnonzero(folds == fold), 0)]
            while waiting:
                node, rows, first = waiting.pop()
                errors = self.criterion.errors(rows, node.value) / unit
                terms = self.weights[rows] * np.array([errors, errors**2])
                last = int(np.sum(typical * share >= node.complexity)) if node.children else len(typical)
                sums[:, first:last] += terms.sum(axis=1, keepdims=True)
                if last < len(typical):
                    sides = node.send(self.x, rows, self.limits.usesurrogate, node.majority)
                    sums[:, last:] += terms[:, sides == 0].sum(axis=1, keepdims=True)
                    waiting += [(c, rows[sides == s], last) for c, s in zip(node.children, (LEFT, RIGHT), strict=True)]
            return sums

        risk, squares = np.sum(each(held_out, np.unique(folds), "Cross-validating", self.compiled), axis=0)
        return unit * risk, unit * np.sqrt(np.maximum(squares - risk**2 / weight, 0))


def _best(splits: list[Split], count: int) -> tuple[Split, ...]:
    """The best, taking the variables in turn. In R a new best that meets a full list of two is left alone in it."""
    if len(splits) < 2:
        return tuple(splits)
    kept: list[Split] = []
    for split in sorted(splits, key=lambda split: split.variable):
        if len(kept) == count == 2 and split.improve > kept[0].improve:
            kept = []
        kept = sorted([*kept, split], key=lambda split: -split.improve)[:count]
    return tuple(kept)
