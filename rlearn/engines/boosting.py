"""Friedman's stochastic gradient boosting on binned predictors. Bin 0 holds the missing values."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.kernels import kernel

_MANY_ROWS = 4_000


class Split(NamedTuple):
    """`branch` sends each bin left (0), right (1) or to the missing values' node (2)."""

    gain: float
    node: int
    variable: int
    branch: Integers


class Tree(NamedTuple):
    """Split k makes the nodes 3k + 1 to 3k + 3."""

    splits: list[Split]
    values: Floats


def cut_points(x: Floats, most: int = 255) -> Floats:
    """Midpoints between distinct values: all of a few, or those at even quantiles."""
    values, counts = np.unique(x[~np.isnan(x)], return_counts=True)
    cuts = values[:-1] / 2 + values[1:] / 2
    if len(cuts) <= most:
        return cuts
    chosen = np.searchsorted(counts.cumsum(), np.linspace(0, counts.sum(), most + 2)[1:-1])
    return cuts[np.unique(chosen.clip(max=len(cuts) - 1))]


@kernel
def _add_up(bins: Integers, rows: Integers, weighted: Floats, w: Floats, sums: Floats) -> None:
    for j in range(len(bins)):
        for i in range(len(rows)):
            cell = sums[j, bins[j, rows[i]]]
            cell[0] += weighted[i]
            cell[1] += w[i]
            cell[2] += 1


def _histograms(bins: Integers, rows: Integers, weighted: Floats, w: Floats, width: int) -> Floats:
    """For each predictor and bin, these rows' weighted gradient, weight and count. Both ways add in the same order."""
    if bins.shape[1] >= _MANY_ROWS:
        _add_up.compiled(bins, rows, weighted, w, sums := np.zeros((len(bins), width, 3)))
        return sums.transpose(2, 0, 1)
    cells = (bins.take(rows, axis=1) + np.arange(len(bins))[:, None] * width).ravel()
    parts = np.tile(weighted, len(bins)), np.tile(w, len(bins)), None
    return np.array([np.bincount(cells, part, len(bins) * width) for part in parts], float).reshape(3, -1, width)


def leaves(splits: list[Split], bins: Integers) -> Integers:
    nodes = np.zeros(bins.shape[1], np.intp)
    for k, split in enumerate(splits):
        reached = (split.branch + (3 * k + 1)).take(bins[split.variable])
        nodes = np.where(nodes == split.node, reached, nodes) if k else reached
    return nodes


def mean_response(distribution: str, link: Floats) -> Floats:
    """The inverse link, with a row of `link` for each class."""
    if distribution == "multinomial":
        return np.exp(link - np.logaddexp.reduce(link, axis=0))
    if distribution == "bernoulli":
        return 0.5 + 0.5 * np.tanh(link / 2)
    return np.exp(link) if distribution == "poisson" else link


def losses(distribution: str, y: Floats, link: Floats) -> Floats:
    """Each row's deviance, on R's scale."""
    if distribution == "multinomial":
        return np.logaddexp.reduce(link, axis=0) - (y * link).sum(axis=0)
    if distribution in ("gaussian", "laplace"):
        return np.abs(y - link)[0] ** (2 if distribution == "gaussian" else 1)
    return (
        2
        * (
            (np.exp(link) if distribution == "poisson" else np.maximum(link, 0) + np.log1p(np.exp(-np.abs(link))))
            - y * link
        )[0]
    )


def _median(x: Floats, weights: Floats) -> float:
    order = x.argsort()
    return float(x[order[np.searchsorted(weights[order].cumsum(), weights.sum() / 2)]])


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return top / np.where(bottom > 1e-12, bottom, np.inf)


class Booster(NamedTuple):
    """The settings of a fit. `width` is the most bins of any predictor."""

    distribution: str
    unordered: Booleans
    width: int
    depth: int
    least: int
    shrinkage: float
    bag_fraction: float

    def start(self, y: Floats, weights: Floats) -> float:
        """The best constant."""
        mean = float(np.average(y[0], weights=weights))
        if self.distribution == "laplace":
            return _median(y[0], weights)
        if self.distribution in ("bernoulli", "poisson"):
            rest = 1 - mean if self.distribution == "bernoulli" else 1
            return float(np.log(max(mean, 1e-9) / max(rest, 1e-9)))
        return mean if self.distribution == "gaussian" else 0.0

    def run(
        self, bins: Integers, y: Floats, weights: Floats, rows: Integers, seed: int
    ) -> Iterator[tuple[list[Tree], Floats]]:
        """Learn from `rows`. Each iteration yields a tree for each row of `y`, and the loss of all observations."""
        random, link = np.random.default_rng(seed), np.full(y.shape, self.start(y[:, rows], weights[rows]))
        while True:
            keys, size = random.random(len(rows)), int(len(rows) * self.bag_fraction)
            bag = rows[np.flatnonzero(keys <= np.partition(keys, size - 1)[size - 1])]
            w, trees = weights[bag], []
            for k, mean in enumerate(mean_response(self.distribution, link.take(bag, axis=1))):
                residual = y[k].take(bag) - mean
                splits, nodes = self._grow(
                    bins, bag, np.sign(residual) if self.distribution == "laplace" else residual, w
                )
                trees.append(Tree(splits, self.shrinkage * self._steps(splits, nodes, residual, mean, w)))
                link[k] += trees[-1].values[leaves(splits, bins)]
            yield trees, losses(self.distribution, y, link)

    def _grow(self, bins: Integers, bag: Integers, gradient: Floats, w: Floats) -> tuple[list[Split], Integers]:
        """Best first: each split goes to the leaf that gains most."""
        nodes, weighted = np.zeros(len(w), np.intp), gradient * w
        splits: list[Split] = []
        candidates: list[Split] = []
        fresh = [0]
        while len(splits) < self.depth:
            for node in fresh:
                if len(rows := np.flatnonzero(nodes == node)) >= 2 * self.least:
                    candidates.append(
                        self._best(node, _histograms(bins, bag[rows], weighted[rows], w[rows], self.width))
                    )
            candidates.sort(key=lambda split: split.gain)
            if not candidates or candidates[-1].gain <= 0:
                break
            split, first = candidates.pop(), 3 * len(splits) + 1
            nodes = np.where(nodes == split.node, (first + split.branch).take(bins[split.variable].take(bag)), nodes)
            splits.append(split)
            fresh = [first, first + 1, first + 2]
        return splits, nodes

    def _best(self, node: int, sums: Floats) -> Split:
        missing, known = sums[:, :, :1], sums[:, :, 1:]
        orders = {}
        for j in np.flatnonzero(self.unordered).tolist():  # the best set of levels is a run in the order of their means
            orders[j] = np.where(known[2, j] > 0, _ratio(known[0, j], known[1, j]), np.inf).argsort(kind="stable")
            known[:, j] = known[:, j, orders[j]]
        left = known.cumsum(axis=2)
        right = left[:, :, -1:] - left
        a, b, c = (_ratio(side[0], side[1]) for side in (left, right, missing))
        gain = left[1] * right[1] * (a - b) ** 2 + missing[1] * (left[1] * (a - c) ** 2 + right[1] * (b - c) ** 2)
        gain = _ratio(gain, left[1, :, -1:] + missing[1]) * (np.minimum(left[2], right[2]) >= self.least)
        variable, cut = divmod(int(gain.argmax()), self.width - 1)
        branch = np.ones(self.width, np.intp)
        branch[0] = 2
        if variable in orders:
            branch[1 + orders[variable][: cut + 1]] = 0
        else:  # cut in the middle of any empty bins
            empty = int((known[2, variable, cut + 1 :] > 0).argmax()) if cut + 2 < self.width else 0
            branch[1 : cut + 2 + empty // 2] = 0
        return Split(float(gain[variable, cut]), node, variable, branch)

    def _steps(self, splits: list[Split], nodes: Integers, residual: Floats, mean: Floats, w: Floats) -> Floats:
        """The step in each leaf. A node of too few missing values takes the mean step of its siblings."""
        size = 3 * len(splits) + 1
        mass, total = np.bincount(nodes, w, size).astype(float), np.bincount(nodes, w * residual, size).astype(float)
        counts = np.bincount(nodes, minlength=size)
        if self.distribution == "laplace":
            steps = np.array([_median(residual[nodes == k], w[nodes == k]) if counts[k] else 0.0 for k in range(size)])
        elif self.distribution == "gaussian":
            steps = _ratio(total, mass)
        elif self.distribution == "poisson":
            steps = np.log(np.maximum(1 + _ratio(total, np.bincount(nodes, w * mean, size).astype(float)), np.exp(-19)))
        else:
            steps = _ratio(total, np.bincount(nodes, w * mean * (1 - mean), size).astype(float))
        for k, split in reversed(list(enumerate(splits))):
            first = 3 * k + 1
            used = slice(first, first + 2 + int(counts[first + 2] >= self.least))
            mass[split.node], counts[split.node] = mass[used].sum(), counts[used].sum()
            steps[split.node] = steps[used] @ mass[used] / mass[split.node]
            if counts[first + 2] < self.least:
                steps[first + 2] = steps[split.node]
        return steps
