"""What a node predicts and risks, and how much a split gains: for means, and for classes (Breiman and others, 1984)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers


def running(values: Any) -> Floats:
    """Sums are taken strictly in order, since their rounding decides between splits that tie."""
    return values.cumsum(axis=-1)


def _remaining(values: Floats) -> Floats:
    """The total, less each value in turn. The first place holds the total itself."""
    return running(np.concatenate([running(values)[..., -1:], -values], axis=-1))


@dataclass(frozen=True, eq=False)
class Means:
    """Least squares."""

    y: Floats
    weights: Floats
    width = 1

    @cached_property
    def _weighted(self) -> bool:
        return bool((self.weights != 1).any())

    def describe(self, rows: Integers) -> tuple[float, float, Floats]:
        """The prediction, its risk, and the weight of each class (here, of the one)."""
        y, weights = self.y[rows], self.weights[rows]
        weight = running(weights)[-1:]
        mean = running(y * weights)[-1] / weight[0]
        return mean, running((y - mean) ** 2 * weights)[-1] if np.ptp(y) else 0.0, weight

    def errors(self, rows: Integers, value: float) -> Floats:
        return (self.y[rows] - value) ** 2

    @cached_property
    def scanned(self) -> tuple[Any, ...]:
        """The last arguments of `loops.scan_lines`."""
        return self.y, self.weights, 0, self._weighted

    def along(self, order: Integers, present: Booleans) -> tuple[Floats, Booleans]:
        """For a cut after each place in each line: the gain, and whether low values go left."""
        y, weights = self.y[order], self.weights[order] * present
        passed = running(weights)
        below = running((y - running(y * weights)[:, -1:] / passed[:, -1:]) * weights)
        return below * below / passed + below * below / _remaining(weights)[:, 1:], below < 0

    def subsets(self, codes: Integers, rows: Integers, sizes: np.ndarray, least: int) -> tuple[float, Booleans]:
        """The best gain over sets of levels, and the levels that go left. `least` is in the unit of `sizes`."""
        y, weights = self.y[rows], self.weights[rows]
        totals = np.bincount(codes, weights)
        sums = np.bincount(codes, (y - running(y * weights)[-1] / running(weights)[-1]) * weights)
        ranked = np.argsort(sums / totals, kind="stable")
        below, passed, count = running(sums[ranked]), running(totals[ranked]), np.cumsum(sizes[ranked])
        gains = below * below / passed + below * below / (passed[-1] - passed)
        gains = np.where((count >= least) & (sizes.sum() - count >= least), gains, 0)
        return gains.max(), np.argsort(ranked) <= gains.argmax()


@dataclass(frozen=True, eq=False)
class Impurity:
    """Gini's index or entropy. `loss[i, j]` is the cost of calling class i class j."""

    y: Integers
    weights: Floats
    prior: Floats
    loss: Floats
    entropy: bool
    ranked_by = 0  # of two classes, the one whose rate orders the levels; it decides between sets that tie

    @property
    def width(self) -> int:
        return len(self.prior)

    @cached_property
    def _shares(self) -> Floats:
        shares = np.bincount(self.y, self.weights, self.width) / running(self.weights)[-1]
        return np.where(shares > 0, shares, np.inf)

    @cached_property
    def boost(self) -> Floats:
        """What the prior multiplies each class's weight by."""
        return self.prior / self._shares

    @cached_property
    def _altered(self) -> Floats:
        """Row weights under the priors that stand in for the loss matrix in the search for splits."""
        costs = self.prior[:, None] * self.loss
        return (running(costs)[:, -1] / (running(costs.ravel())[-1] * self._shares))[self.y] * self.weights

    def describe(self, rows: Integers) -> tuple[float, float, Floats]:
        counts: Any = np.bincount(self.y[rows], self.weights[rows], self.width)
        risks = running(counts * self.loss.T * self.boost)[:, -1].tolist()
        least = min(risks)
        return risks.index(least), least, counts

    def errors(self, rows: Integers, value: float) -> Floats:
        """R's cross-validation reads the loss matrix transposed."""
        return (self.loss[int(value)] * self.boost)[self.y[rows]]

    @cached_property
    def scanned(self) -> tuple[Any, ...]:
        return self.y, self._altered, self.width, self.entropy

    def _of(self, shares: Floats) -> Floats:
        return -shares * np.log(np.where(shares > 0, shares, 1)) if self.entropy else shares * (1 - shares)

    def _compare(self, left: Floats, right: Floats, passed: Floats, rest: Floats) -> tuple[Floats, Booleans]:
        """The impurity of two sides, with classes on the first axis, and whether the first has the lower classes."""
        impurity: Any = 0.0
        low = high = impurity
        for k, (share, other) in enumerate(zip(left / passed, right / rest, strict=True)):
            impurity = impurity + passed * self._of(share) + rest * self._of(other)
            low, high = low + share * k, high + other * k
        return impurity, low < high

    def along(self, order: Integers, present: Booleans) -> tuple[Floats, Booleans]:
        weights = self._altered[order] * present
        by_class = (self.y[order] == np.arange(self.width)[:, None, None]) * weights
        right, rest = _remaining(by_class), _remaining(weights)
        whole = sum(rest[:, :1] * self._of(right[..., :1] / rest[:, :1]))
        impurity, low_left = self._compare(running(by_class), right[..., 1:], running(weights), rest[:, 1:])
        return whole - impurity, low_left

    def subsets(self, codes: Integers, rows: Integers, sizes: np.ndarray, least: int) -> tuple[float, Booleans]:
        levels, weights, y = len(sizes), self._altered[rows], self.y[rows]
        table = np.bincount(y * levels + codes, weights, self.width * levels).reshape(-1, levels)
        totals, weight = np.bincount(y, weights, self.width), running(weights)[-1]
        if self.width == 2:  # the best set is a run of the levels in order of their rates
            rank = np.argsort(np.argsort(table[self.ranked_by] / np.bincount(codes, weights), kind="stable"))
            left, count = running(table[:, np.argsort(rank)]), np.cumsum(sizes[np.argsort(rank)])
        else:  # every set without the last level, in the order of the Gray code
            left, count = np.zeros((self.width, 1)), np.zeros(1, np.intp)
            for level in range(levels - 1):
                left = np.hstack([left, left[:, ::-1] + table[:, [level]]])
                count = np.concatenate([count, count[::-1] + sizes[level]])
        passed = left.sum(axis=0)
        impurity, low_left = self._compare(left, totals[:, None] - left, passed, weight - passed)
        gains = sum(weight * self._of(totals / weight)) - impurity
        gains = np.where((count >= least) & (sizes.sum() - count >= least) & np.isfinite(gains), gains, 0)
        best = int(gains.argmax())
        chosen = rank <= best if self.width == 2 else ((best ^ best >> 1) >> np.arange(levels)) % 2 == 1
        return gains[best], chosen == low_left[best]
