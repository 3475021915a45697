"""Breiman's (2001) random trees, grown many at a time and level by level, so that small data need no compiler.

Targets are integers, so their sums are exact, and the array and compiled searches choose the very same splits.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.kernels import kernel

MOST_ROWS = 2**21 - 1  # a node, a rank and a position share one 63-bit sorting key
_FIELD, _MASK = 21, MOST_ROWS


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

    def predict(
        self, x: Floats, tree: Integers, rows: Integers, swap: tuple[int, Integers] | None = None, walks: int = 0
    ) -> Floats:
        """What each tree says of its row."""
        return self.value[self.leaves(x, tree, rows, swap, walks)]

    def leaves(
        self, x: Floats, tree: Integers, rows: Integers, swap: tuple[int, Integers] | None = None, walks: int = 0
    ) -> Integers:
        """Where each tree puts its row. `swap` names a variable, and other rows to read it from.

        `walks` is the size of the whole job, which decides whether compiling pays.
        """
        walk = _walk.sized(walks) if swap is None and not len(self.left_levels) else _walk.function
        if walk is not _walk.function:
            return walk(self.variable, self.threshold, self.left, x, tree, rows)
        node, active = tree.copy(), np.flatnonzero(self.variable[tree] >= 0)
        while len(active):
            at, source = node[active], rows[active]
            variable = self.variable[at]
            if swap is not None:
                source = np.where(variable == swap[0], swap[1][active], source)
            values = x.take(source * x.shape[1] + variable)
            right = values > self.threshold[at]
            if len(self.left_levels):
                sets = np.flatnonzero(self.unordered[variable])
                keys = at[sets] << _FIELD | values[sets].astype(np.int64)
                right[sets] = self.left_levels.take(self.left_levels.searchsorted(keys), mode="clip") != keys
            node[active] = at = self.left[at] + right
            active = active[self.variable[at] >= 0]
        return node


@kernel
def _walk(variable: Integers, threshold: Floats, left: Integers, x: Floats, tree: Integers, rows: Integers) -> Integers:
    """The compiled counterpart of `Trees.leaves`, where no split is by a set of levels."""
    node = tree.copy()
    for start in range(0, len(rows), 16):  # rows go down in step, so that their waits for memory overlap
        moving = True
        while moving:
            moving = False
            for i in range(start, min(start + 16, len(rows))):
                at = np.uint64(node[i])
                inner = variable[at] >= 0  # used as a number, since a branch on it cannot be predicted
                right = x[np.uint64(rows[i]), np.uint64(variable[at] * inner)] > threshold[at]
                node[i] += (left[at] + right - node[i]) * inner
                moving |= inner
    return node


@kernel
def _scan(keys: Integers, sums: Integers, totals: Integers, bounds: Integers, best: Floats, cuts: Integers) -> None:
    """The compiled counterpart of `_sweep`."""
    left = np.zeros(len(sums), np.int64)
    for node in range(len(best)):
        left[:] = 0
        weight, top, cut = 0, best[node], cuts[node]
        for i in range(bounds[node], bounds[node + 1] - 1):
            at = np.uint64(keys[i] & _MASK)  # unsigned, so that no index is checked for its sign
            below = above = 0.0
            weight += sums[0, at]
            for k in range(1, len(left)):
                left[k] += sums[k, at]
                a, b = float(left[k]), float(totals[k, node] - left[k])
                below, above = below + a * a, above + b * b
            score = below / weight + above / (totals[0, node] - weight)
            if score > top and keys[i] >> _FIELD != keys[i + 1] >> _FIELD:
                top, cut = score, i
        best[node], cuts[node] = top, cut


@kernel
def _numeric_keys(ranks: Integers, variables: Integers, node: Integers, rows: Integers) -> Integers:
    """The compiled counterpart of `Grower._keys`, where no predictor is an unordered factor."""
    keys = np.empty(len(rows), np.int64)
    for i in range(len(rows)):
        keys[i] = (node[i] << _FIELD | ranks[variables[node[i]], rows[i]]) << _FIELD | i
    return keys


def _sweep(keys: Integers, sums: Integers, totals: Integers, bounds: Integers, best: Floats, cuts: Integers) -> None:
    """Each node's best score and the sorted position of that cut. `sums` holds weights, then weighted targets."""
    starts, sizes = bounds[:-1], np.diff(bounds)
    left = sums.take(keys & _MASK, axis=1)
    left[:, starts[1:]] -= totals[:, :-1]
    left.cumsum(axis=1, out=left)
    right = totals.repeat(sizes, axis=1) - left
    score = _squares(left) / left[0] + _squares(right) / np.maximum(right[0], 1)
    score[:-1][np.diff(keys >> _FIELD) == 0] = -1
    score[bounds[1:] - 1] = -1
    best[:] = np.maximum.reduceat(score, starts)
    winners = np.flatnonzero(score == best.repeat(sizes))
    cuts[:] = winners[winners.searchsorted(starts)]


def _squares(sums: Integers) -> Any:
    return sum(np.square(row, dtype=float) for row in sums[1:])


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
        self.ranks = np.array([np.unique(column, return_inverse=True)[1] for column in x.T], dtype=np.int32)
        mass = np.ones(len(y))
        if classes:
            if priors is not None:
                mass = priors[y] / np.bincount(y)[y]
                mass = np.rint(mass / mass.max() * 2**30).clip(1)
            self.unit, targets = mass.mean() ** -0.5, mass * (y == np.arange(classes)[:, None])
        else:
            centred = y - y.mean()
            self.unit = (np.abs(centred).max() or 1.0) / 2**40
            targets = np.rint(centred / self.unit)
        self.targets = np.vstack([mass, targets]).astype(np.int64)

    def _keys(
        self, variables: Integers, node: Integers, rows: Integers, sums: Integers, guide: Integers, compiled: bool
    ) -> Any:
        """Keys that sort rows by node, then by its variable. Levels sort by the mean of the node's `guide` target."""
        if compiled and not self.unordered.any():
            return _numeric_keys.compiled(self.ranks, variables, node, rows)
        ranks = self.ranks.take((variables * len(self.y)).take(node) + rows)
        if self.unordered[variables].any():
            at = np.flatnonzero(self.unordered[variables][node])
            pairs, pair = np.unique(node[at] << _FIELD | ranks[at], return_inverse=True)
            means = np.bincount(pair, sums[guide[node[at]], at]) / np.bincount(pair, sums[0, at])
            ranks[at] = np.lexsort((means, pairs >> _FIELD)).argsort()[pair]
        return (node << _FIELD | ranks) << _FIELD | np.arange(len(rows))

    def grow(self, inbag: Integers, random: np.random.Generator, compiled: bool) -> tuple[Trees, Floats]:
        """A tree for each row of counts in `inbag`, and each variable's total decrease in impurity."""
        search, width = _scan.compiled if compiled else _sweep, self.x.shape[1]
        node, rows = np.nonzero(inbag)
        weights, tree, leaves = inbag[node, rows], np.arange(len(inbag)), np.ones(len(inbag), np.int64)
        levels, sets, purity, first = [], [np.empty(0, np.int64)], np.zeros(width), 0
        while count := len(tree):
            sums, sizes = self.targets.take(rows, axis=1) * weights, np.bincount(node)
            starts = sizes.cumsum() - sizes
            totals, y = np.add.reduceat(sums, starts, axis=1), self.y[rows]
            if self.classes:
                value = (totals[1:] + random.random(totals[1:].shape) / 2).argmax(axis=0).astype(float)
            else:
                value = np.add.reduceat(y * weights, starts) / totals[0]
            variable, threshold, left = np.full(count, -1, np.int32), np.zeros(count), np.zeros(count, np.int32)
            levels.append((variable, threshold, left, value))
            mixed = np.minimum.reduceat(y, starts) < np.maximum.reduceat(y, starts)
            is_open = mixed & (np.add.reduceat(weights, starts) > self.nodesize)
            opened = np.flatnonzero(is_open)
            if not len(opened):
                break
            kept, sizes = np.flatnonzero(is_open[node]), sizes[opened]
            rows, sums, totals = rows[kept], sums.take(kept, axis=1), totals.take(opened, axis=1)
            node, bounds = np.arange(len(opened)).repeat(sizes), np.append(0, sizes.cumsum())
            # Ordering levels by one class is exact for two classes; with more, a random row of the node picks it.
            guide = self.y[rows[bounds[:-1] + random.integers(sizes)]] + 1 if self.classes else np.ones_like(sizes)
            best, chosen, cut = np.full(len(opened), -1.0), np.zeros_like(opened), bounds[:-1].copy()
            for tried in random.random((len(opened), width)).argsort(axis=1).T[: self.mtry]:
                keys = self._keys(tried, node, rows, sums, guide, compiled)
                keys.sort()
                score, cuts = np.full(len(opened), -1.0), np.zeros_like(opened)
                search(keys, sums, totals, bounds, score, cuts)
                better = score > best
                best = np.maximum(best, score)
                chosen = np.where(better, tried, chosen)
                cut = np.where(better, cuts, cut)
            splits, tree = best >= 0, tree[opened]
            if self.maxnodes is not None:
                before = splits.cumsum() - splits
                splits &= leaves[tree] + before - before[tree.searchsorted(tree)] < self.maxnodes
                leaves += np.bincount(tree[splits], minlength=len(leaves))
            order = np.sort(self._keys(chosen, node, rows, sums, guide, compiled)) & _MASK
            rows, weights, right = rows[order], weights[kept[order]], np.arange(len(rows)) > cut[node]
            at, by, child = opened[splits], chosen[splits], 2 * (splits.cumsum() - 1)
            low, high = self.x[rows[cut[splits]], by], self.x[rows[cut[splits] + 1], by]
            middle = low / 2 + high / 2
            variable[at], threshold[at] = by, np.where(middle < high, middle, low)
            left[at] = first + count + child[splits]
            purity += np.bincount(by, (best - _squares(totals) / totals[0])[splits], width)
            if self.unordered.any():
                inside = np.flatnonzero((splits & self.unordered[chosen])[node] & ~right)
                codes = self.x[rows[inside], chosen[node[inside]]].astype(np.int64)
                sets.append(np.unique((first + opened[node[inside]]) << _FIELD | codes))
            kept = np.flatnonzero(splits[node])
            node, rows, weights = (child[node] + right)[kept], rows[kept], weights[kept]
            tree, first = tree[splits].repeat(2), first + count
        variable, threshold, left, value = map(np.concatenate, zip(*levels, strict=True))
        trees = Trees(variable, threshold, left, value, np.concatenate(sets), self.unordered, len(inbag))
        return trees, purity * self.unit**2


def permutation_losses(
    trees: Trees, x: Floats, y: np.ndarray, classes: int, out_of_bag: Booleans, random: np.random.Generator
) -> Floats:
    """The rise in out-of-bag loss when a variable is shuffled: by tree, variable, and class (last, all rows)."""
    tree, rows = np.nonzero(out_of_bag)

    def loss(swap: tuple[int, Integers] | None) -> Floats:
        said = trees.predict(x, tree, rows, swap)
        return (said != y[rows]).astype(float) if classes else (said - y[rows]) ** 2

    def means(values: Floats, group: Integers, width: int) -> Floats:
        size = trees.count * width
        return (np.bincount(group, values, size) / np.bincount(group, minlength=size).clip(1)).reshape(-1, width)

    base, rises = loss(None), np.zeros((trees.count, x.shape[1], classes + 1))
    for variable in range(x.shape[1]):
        rise = loss((variable, rows[(tree + random.random(len(rows)) / 2).argsort()])) - base
        rises[:, variable, -1:] = means(rise, tree, 1)
        if classes:
            rises[:, variable, :-1] = means(rise, tree * classes + y[rows], classes)
    return rises
