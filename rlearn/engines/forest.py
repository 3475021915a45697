"""Breiman's (2001) random trees, grown many at a time and level by level, so that small data need no compiler."""

from dataclasses import dataclass

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.engines.forest_splits import FIELD, Nodes, Rows, best_splits, squares, weighted_sums
from rlearn.engines.ranks import dense_ranks
from rlearn.kernels import kernel

MOST_ROWS = 2**FIELD - 1
_WALKS_IN_STEP = 256


@dataclass(frozen=True, eq=False)
class Trees:
    """Nodes of several trees, roots first. A leaf has variable -1; a right child follows its `left` sibling.

    `left_levels` holds the sorted keys of (node, level) that go left where an unordered factor splits.
    """

    variable: Integers
    threshold: Floats
    left: Integers
    value: Floats
    left_levels: Integers
    unordered: Booleans
    count: int

    def predict(self, x: Floats, tree: Integers, rows: Integers, walks: int = 0) -> Floats:
        """What each tree says of its row."""
        return self.value.take(self.leaves(x, tree, rows, walks))

    def leaves(self, x: Floats, tree: Integers, rows: Integers, walks: int = 0) -> Integers:
        """Where each tree puts its row. `walks` is the size of the whole job, which decides whether compiling pays."""
        node = tree.copy()
        walk = _walk.sized(walks)
        if walk is not _walk.function:
            sets = None
            if len(self.left_levels):
                sets = np.bincount((self.left_levels >> FIELD) + 1, minlength=len(self.left) + 1).cumsum()
            walk(self.variable, self.threshold, self.left, self.left_levels, sets, x, node, rows)
            return node
        active = np.flatnonzero(self.variable[tree] >= 0)
        while len(active):
            at = node[active]
            variable = self.variable[at]
            values = x.take(rows[active] * x.shape[1] + variable)
            right = values > self.threshold[at]
            if len(self.left_levels):
                sets = np.flatnonzero(self.unordered[variable])
                keys = at[sets] << FIELD | values[sets].astype(np.int64)
                right[sets] = self.left_levels.take(self.left_levels.searchsorted(keys), mode="clip") != keys
            node[active] = at = self.left[at] + right
            active = active[self.variable[at] >= 0]
        return node


@kernel
def _walk(
    variable: Integers,
    threshold: Floats,
    left: Integers,
    left_levels: Integers,
    sets: Integers | None,
    x: Floats,
    node: Integers,
    rows: Integers,
) -> None:
    """Move each `node` down to its row's leaf. Node k's own `left_levels` lie from `sets[k]` to `sets[k + 1]`.

    Rows go down in step, so that their waits for memory overlap, and drop out with no branch to mispredict.
    """
    active = np.empty(_WALKS_IN_STEP, np.uint64)
    for start in range(0, len(rows), _WALKS_IN_STEP):
        count = 0
        for first in range(start, min(start + _WALKS_IN_STEP, len(rows))):
            active[count] = first
            count += int(variable[node[first]] >= 0)
        while count:
            moving, count = count, 0
            for place in range(moving):
                i = active[place]
                at = np.uint64(node[i])
                value = x[np.uint64(rows[i]), np.uint64(variable[at])]
                right = value > threshold[at]
                if sets is not None:
                    low, size = sets[at], sets[node[i] + 1] - sets[at]
                    key = node[i] << FIELD | int(value)
                    while size > 1:
                        low += size // 2 * (left_levels[low + size // 2] <= key)
                        size -= size // 2
                    if size:
                        right = left_levels[low] != key
                child = left[at] + right
                node[i] = child
                active[np.uint64(count)] = i
                count += int(variable[np.uint64(child)] >= 0)


class Grower:
    """Grows trees on one data set. `classes` is 0 for a regression; otherwise `y` holds class codes.

    With `priors`, the rows of each class are weighted so that together they have that share of the whole.
    """

    def __init__(
        self,
        x: Floats,
        unordered: Booleans,
        y: np.ndarray,
        classes: int,
        mtry: int,
        nodesize: int,
        maxnodes: int | None,
        priors: Floats | None = None,
    ) -> None:
        self.x, self.unordered, self.y, self.classes = x, unordered, y, classes
        self.mtry, self.nodesize, self.maxnodes = mtry, nodesize, maxnodes
        mass = np.ones(len(y), np.int64)
        if classes:
            if priors is not None:
                shares = priors[y] / np.bincount(y)[y]
                mass = np.rint(shares / shares.max() * 2**30).clip(1).astype(np.int64)
            self.unit, amount, line = mass.mean() ** -0.5, mass, y + 1
        else:
            centred = y - y.mean()
            self.unit = (np.abs(centred).max() or 1.0) / 2**40
            amount, line = np.rint(centred / self.unit).astype(np.int64), np.ones(len(y), np.int64)
        self.data = Rows(dense_ranks(x.T), unordered, np.column_stack([mass, amount, line]))

    def _tried(self, count: int, random: np.random.Generator) -> Integers:
        """For each node, the `mtry` variables with the least draws. A draw's last bits carry its variable."""
        width = self.x.shape[1]
        last_bits = 2 ** width.bit_length() - 1
        keys = random.random((count, width)).view(np.int64)
        keys &= ~last_bits
        keys |= np.arange(width)
        keys.sort(axis=1)
        return keys[:, : self.mtry] & last_bits

    def grow(self, inbag: Integers, random: np.random.Generator, compiled: bool) -> tuple[Trees, Floats]:
        """A tree for each row of counts in `inbag`, and each variable's total decrease in impurity."""
        drawn = np.flatnonzero(inbag > 0)
        rows, weights, sizes = drawn % len(self.y), inbag.take(drawn), np.count_nonzero(inbag, axis=1)
        sums = weighted_sums(self.data, rows, weights, 1 + (self.classes or 1))
        totals = np.add.reduceat(sums, sizes.cumsum() - sizes, axis=1)
        tree, leaves = np.arange(len(inbag)), np.ones(len(inbag), np.int64)
        sets: list[Integers] = [np.empty(0, np.int64)]
        levels, purity, first = [], np.zeros(self.x.shape[1]), 0
        while count := len(tree):
            starts = sizes.cumsum() - sizes
            if self.classes:
                value = (totals[1:] + random.random(totals[1:].shape) / 2).argmax(axis=0).astype(float)
                mixed = totals[1:].max(axis=0) < totals[0]
            else:
                y = self.y.take(rows)
                value = np.add.reduceat(y * weights, starts) / totals[0]
                mixed = np.minimum.reduceat(y, starts) < np.maximum.reduceat(y, starts)
            variable, threshold, left = np.full(count, -1, np.int32), np.zeros(count), np.zeros(count, np.int32)
            levels.append((variable, threshold, left, value))
            opened = np.flatnonzero(mixed & (np.add.reduceat(weights, starts) > self.nodesize))
            if not len(opened):
                break
            starts, sizes, totals, tree = starts[opened], sizes[opened], totals.take(opened, axis=1), tree[opened]
            # Ordering levels by one class is exact for two classes; with more, a random row of the node picks it.
            guide = self.y[rows[starts + random.integers(sizes)]] + 1 if self.classes else np.ones_like(sizes)
            nodes = Nodes(rows, weights, starts, sizes, totals, self._tried(len(opened), random), guide)
            found = best_splits(self.data, nodes, compiled)
            splits = found.score >= 0
            if self.maxnodes is not None:
                before = splits.cumsum() - splits
                splits &= leaves[tree] + before - before[tree.searchsorted(tree)] < self.maxnodes
                leaves += np.bincount(tree[splits], minlength=len(leaves))
            order = found.order if splits.all() else found.order[splits.repeat(sizes)]
            rows, weights = rows.take(order), weights.take(order)
            at, by = opened[splits], found.variable[splits]
            purity += np.bincount(by, (found.score - squares(totals) / totals[0])[splits], len(purity))
            sizes = _children(sizes, found.left_sizes, splits)
            totals = _children(totals, found.left_totals, splits)
            cuts = sizes.cumsum()[::2]
            low, high = self.x[rows[cuts - 1], by], self.x[rows[cuts], by]
            middle = low / 2 + high / 2
            variable[at], threshold[at] = by, np.where(middle < high, middle, low)
            left[at] = first + count + 2 * np.arange(len(at))
            if self.unordered.any():
                sets.append(self._left_levels(first + at, by, rows, sizes[::2], cuts))
            tree, first = tree[splits].repeat(2), first + count
        variable, threshold, left, value = map(np.concatenate, zip(*levels, strict=True))
        trees = Trees(variable, threshold, left, value, np.concatenate(sets), self.unordered, len(inbag))
        return trees, purity * self.unit**2

    def _left_levels(self, nodes: Integers, by: Integers, rows: Integers, sizes: Integers, cuts: Integers) -> Integers:
        """The keys of the levels in the `sizes` rows before each cut that is `by` an unordered factor."""
        sizes = sizes * self.unordered[by]
        inside = np.arange(sizes.sum()) + (cuts - sizes.cumsum()).repeat(sizes)
        keys = nodes.repeat(sizes) << FIELD | self.x[rows[inside], by.repeat(sizes)].astype(np.int64)
        return np.sort(keys[np.diff(keys, prepend=-1) != 0])  # the rows of a level lie together


def _children(whole: Integers, left: Integers, splits: Booleans) -> Integers:
    """The left part and the rest of each node that splits, side by side."""
    left = left.compress(splits, axis=-1)
    both = left.repeat(2, axis=-1)
    both[..., 1::2] = whole.compress(splits, axis=-1) - left
    return both


def permutation_losses(
    trees: Trees, x: Floats, y: np.ndarray, classes: int, out_of_bag: Booleans, random: np.random.Generator
) -> Floats:
    """The rise in out-of-bag loss when a variable is shuffled: by tree, variable, and class (last, all rows)."""
    tree, rows = np.nonzero(out_of_bag)
    asked = x[rows]

    def loss() -> Floats:
        said = trees.predict(asked, tree, np.arange(len(rows)))
        return (said != y[rows]).astype(float) if classes else (said - y[rows]) ** 2

    def means(values: Floats, group: Integers, width: int) -> Floats:
        size = trees.count * width
        return (np.bincount(group, values, size) / np.bincount(group, minlength=size).clip(1)).reshape(-1, width)

    base, rises = loss(), np.zeros((trees.count, x.shape[1], classes + 1))
    for variable in range(x.shape[1]):
        asked[:, variable] = x[rows[(tree + random.random(len(rows)) / 2).argsort()], variable]
        rise = loss() - base
        asked[:, variable] = x[rows, variable]
        rises[:, variable, -1:] = means(rise, tree, 1)
        if classes:
            rises[:, variable, :-1] = means(rise, tree * classes + y[rows], classes)
    return rises
