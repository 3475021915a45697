"""Friedman's (2001, 2002) stochastic gradient boosting. The bags and the steps are fitted to R's observed output."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.engines.boosted_splits import Predictors, best_cuts, best_levels, codes_of, first_best, tally
from rlearn.kernels import kernel
from rlearn.random.stream import Stream

_COURSE_SIZED = 1_000
_MANY_CELLS = 40_000


class Split(NamedTuple):
    """Sends a row left (0), right (1) or to the missing values' node (2).

    Numbers below `threshold` go left. A factor has a `branch` for missing values, then one for each level.
    """

    gain: float
    node: int
    variable: int
    branch: Integers | None
    threshold: float = np.nan

    def sides(self, values: Floats) -> Integers:
        if self.branch is not None:
            return self.branch.take(codes_of(values), mode="clip")
        return (values >= self.threshold).view(np.int8) + 2 * np.isnan(values).view(np.int8)


class Tree(NamedTuple):
    """Split k makes the nodes 3k + 1 to 3k + 3."""

    splits: list[Split]
    values: Floats


@kernel
def _draw_bag(uniforms: Floats | list[float], size: int, chosen: Booleans) -> None:
    """Selection sampling (Knuth's Algorithm S), with one uniform for every row."""
    count = len(uniforms)
    for i in range(count):
        taken = int(uniforms[i] * (count - i)) < size  # as integers, so that each step waits less for the last
        chosen[i] = taken
        size -= int(taken)


def _roots(count: int, depth: int) -> Integers:
    """Every row at node 0, in the narrowest type that can number the nodes of a tree."""
    return np.zeros(count, np.min_scalar_type(-3 * depth - 1))


def _descend(nodes: Integers, split: Split, first: int, x: Floats) -> None:
    """Move the rows of the split's node to its children, which are numbered from `first`."""
    moves = np.add(split.sides(x[split.variable]), first - split.node, dtype=nodes.dtype)
    moves *= nodes == split.node
    nodes += moves


def leaves(splits: list[Split], x: Floats) -> Integers:
    nodes = _roots(x.shape[1], len(splits))
    for k, split in enumerate(splits):
        _descend(nodes, split, 3 * k + 1, x)
    return nodes


def mean_response(distribution: str, link: Floats) -> Floats:
    """The inverse link, with a row of `link` for each class."""
    if distribution == "multinomial":
        return np.exp(link - np.logaddexp.reduce(link, axis=0))
    if distribution == "bernoulli":
        return 0.5 + 0.5 * np.tanh(link / 2)
    if distribution == "adaboost":
        return 0.5 + 0.5 * np.tanh(link)
    return np.exp(link) if distribution == "poisson" else link


def losses(distribution: str, y: Floats, link: Floats) -> Floats:
    """Each row's deviance, on R's scale."""
    if distribution == "multinomial":
        return np.logaddexp.reduce(link, axis=0) - (y * link).sum(axis=0)
    if distribution in ("gaussian", "laplace"):
        return np.square(y - link)[0] if distribution == "gaussian" else np.abs(y - link)[0]
    if distribution == "adaboost":
        return np.exp((1 - 2 * y) * link)[0]
    if distribution == "poisson":
        return 2 * (np.exp(link) - y * link)[0]
    return 2 * (np.maximum(link, 0) + np.log1p(np.exp(-np.abs(link))) - y * link)[0]


def _median(x: Floats, weights: Floats) -> float:
    order = x.argsort()
    running = weights[order].cumsum()
    low, high = running.searchsorted(running[-1] / 2), running.searchsorted(running[-1] / 2, "right")
    return float(x[order[low]] + x[order[high]]) / 2


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return top / np.where(bottom > 1e-12, bottom, np.inf)


class Booster(NamedTuple):
    """The settings of a fit."""

    distribution: str
    depth: int
    least: int
    shrinkage: float
    bag_fraction: float

    def start(self, y: Floats, weights: Floats) -> float:
        """The best constant."""
        mean = float(np.average(y[0], weights=weights))
        if self.distribution == "laplace":
            return _median(y[0], weights)
        if self.distribution in ("bernoulli", "adaboost", "poisson"):
            rest = 1 if self.distribution == "poisson" else 1 - mean
            link = float(np.log(max(mean, 1e-9) / max(rest, 1e-9)))
            return link / 2 if self.distribution == "adaboost" else link
        return mean if self.distribution == "gaussian" else 0.0

    def run(
        self, data: Predictors, y: Floats, weights: Floats, rows: Integers, random: Stream
    ) -> Iterator[tuple[list[Tree], Floats]]:
        """Learn from `rows`. Each iteration yields a tree for each row of `y`, and the loss of all observations."""
        link = np.full(y.shape, self.start(y[:, rows], weights[rows]))
        compiled = len(weights) > _COURSE_SIZED and data.x.size > _MANY_CELLS
        size = int(len(rows) * self.bag_fraction)
        chosen, in_bag = np.empty(len(rows), bool), np.zeros(len(weights), bool)
        pairs = np.column_stack([weights, weights])
        while True:
            uniforms = random.uniform(len(rows))
            if compiled:
                _draw_bag.compiled(uniforms, size, chosen)
            else:
                _draw_bag(uniforms.tolist(), size, chosen)
            in_bag[rows] = chosen
            bag = np.flatnonzero(in_bag)
            trees = []
            for k, mean in enumerate(mean_response(self.distribution, link)):
                residual, gradient = self._residuals(y[k], link[k], mean)
                np.multiply(gradient, weights, out=pairs[:, 0])
                splits, nodes = self._grow(data, in_bag, pairs, compiled)
                counts, total, mass = tally(nodes, bag, pairs, 3 * len(splits) + 1, compiled)
                steps = _ratio(total, mass)
                if self.distribution != "gaussian":
                    steps = self._steps(total, nodes.take(bag), residual.take(bag), mean.take(bag), weights.take(bag))
                self._fill_steps(steps, splits, counts, mass)
                trees.append(Tree(splits, self.shrinkage * steps))
                link[k] += trees[-1].values.take(nodes)
            yield trees, losses(self.distribution, y, link)

    def _residuals(self, y: Floats, link: Floats, mean: Floats) -> tuple[Floats, Floats]:
        """What the steps are taken from, and what the splits are fitted to."""
        if self.distribution == "adaboost":
            sign = 2 * y - 1
            residual = sign * np.exp(-sign * link)
            return residual, -residual  # R's sign, which sends a level that a bag lacks to the side of the 0s
        residual = y - mean
        return residual, np.where(residual > 0, 1.0, -1.0) if self.distribution == "laplace" else residual

    def _grow(self, data: Predictors, in_bag: Booleans, pairs: Floats, compiled: bool) -> tuple[list[Split], Integers]:
        """Best first: each split goes to the leaf that gains most. Also gives the leaf of every row, bagged or not."""
        nodes = _roots(len(in_bag), min(self.depth, len(in_bag)))
        splits: list[Split] = []
        candidates: list[Split] = []
        fresh = [0]
        while len(splits) < self.depth:
            for node in fresh:
                if split := self._best(data, node, in_bag & (nodes == node), pairs, compiled):
                    candidates.append(split)
            if not candidates:
                break
            split = candidates.pop(first_best(np.array([split.gain for split in candidates])))
            first = 3 * len(splits) + 1
            _descend(nodes, split, first, data.x)
            splits.append(split)
            fresh = [first, first + 1, first + 2]
        return splits, nodes

    def _best(self, data: Predictors, node: int, inside: Booleans, pairs: Floats, compiled: bool) -> Split | None:
        (rows,) = inside.nonzero()
        if len(rows) < 2 * self.least:
            return None
        gains, left_levels = np.zeros(len(data.x)), {}
        gains[data.ordered], neighbours = best_cuts(data, inside, rows, pairs, self.least, compiled)
        for j, codes, size in zip(data.unordered.tolist(), data.codes, data.sizes, strict=True):
            gains[j], left_levels[j] = best_levels(tally(codes, rows, pairs, size, compiled), self.least)
        variable = first_best(gains)
        gain = float(gains[variable])
        if not gain > 0:
            return None
        if variable in left_levels:
            branch = np.ones(left_levels[variable].max() + 2, np.int8)  # the last entry serves all later levels
            branch[0] = 2
            branch[left_levels[variable]] = 0
            return Split(gain, node, variable, branch)
        line = data.ordered.searchsorted(variable)
        return Split(gain, node, variable, None, data.threshold(variable, neighbours[line]))

    def _steps(self, total: Floats, nodes: Integers, residual: Floats, mean: Floats, w: Floats) -> Floats:
        """The step in each leaf, for a loss other than squared error. `total` sums each leaf's weighted gradients."""
        size = len(total)
        if self.distribution == "laplace":
            steps = np.zeros(size)
            for leaf in np.flatnonzero(np.bincount(nodes)):
                steps[leaf] = _median(residual[nodes == leaf], w[nodes == leaf])
            return steps
        if self.distribution == "adaboost":
            scale = np.bincount(nodes, w * np.abs(residual), size)
            return -total / np.where(scale > 0, scale, np.inf)
        if self.distribution == "poisson":
            return np.log(np.maximum(1 + _ratio(total, np.bincount(nodes, w * mean, size).astype(float)), np.exp(-19)))
        return _ratio(total, np.bincount(nodes, w * mean * (1 - mean), size).astype(float))

    def _fill_steps(self, steps: Floats, splits: list[Split], counts: Floats, mass: Floats) -> None:
        """An inner node takes the mean step of its children, and so does its child of too few missing values."""
        for k, split in reversed(list(enumerate(splits))):
            first = 3 * k + 1
            used = slice(first, first + 2 + int(counts[first + 2] >= self.least))
            mass[split.node], counts[split.node] = mass[first : first + 3].sum(), counts[first : first + 3].sum()
            steps[split.node] = steps[used] @ mass[used] / mass[used].sum()
            if counts[first + 2] < self.least:
                steps[first + 2] = steps[split.node]
